/* Watches the world file and all that it names but scripts. A change is first read in full on another thread, so that a
 * fault changes nothing, and slow work is done before the tick that applies it. */
#pragma once

#include "base/log.h"
#include "server/sim/sim.h"

typedef struct LevelWatch LevelWatch;

/* For a resumed world, `input` gets the edits that were made since its save. It is NULL if the world file is
 * itself a save, and nothing is watched then. */
LevelWatch *level_watch_create(const Sim *sim, const char *world_path, const Log *log, SimInput *input);
void level_watch_destroy(LevelWatch *watch);
/* Call before every tick. With `reloads` it looks for changes by itself. */
void level_watch_poll(LevelWatch *watch, bool reloads, SimInput *input);

/* ---- On demand ---- */

/* Begins a reading. False while another is under way. */
bool level_watch_begin(LevelWatch *watch);
bool level_watch_has_ended(const LevelWatch *watch);
/* These two are for a reading that has ended. The second ends it: unless `input` is NULL that gets what has changed,
 * and `changed`, if it is not NULL, the names of those files. */
bool level_watch_is_good(const LevelWatch *watch, Error *err);
void level_watch_finish(LevelWatch *watch, SimInput *input, Json *changed);
