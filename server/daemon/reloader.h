/* Watches the Lua files of a world, and puts their new text into the input when they are saved. */
#pragma once

#include "base/log.h"
#include "server/sim/sim.h"

typedef struct Reloader Reloader;

Reloader *reloader_create(const Sim *sim, const Log *log);
void reloader_destroy(Reloader *reloader);
/* Adds every file whose text has changed; or none, if one cannot be read or has a syntax error. */
bool reloader_take_all(Reloader *reloader, SimInput *input, Error *err);
/* Call before every tick; it looks ten times a second. */
void reloader_poll(Reloader *reloader, SimInput *input);
