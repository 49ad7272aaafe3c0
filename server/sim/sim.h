/* One running world and the order of its tick. Nothing but sim_tick changes it. */
#pragma once

#include "server/game/events.h"
#include "server/script/scripts.h"
#include "server/sim/hull_cache.h"
#include "server/sim/input.h"
#include "server/worldfile/worldfile.h"

typedef struct Sim Sim;

/* What bears on the outcome also has a field in server/recording/format.c. */
typedef struct SimDef {
    const char *world_path;
    const char *project; /* the folder of its files, if that is not the world file's own */
    ProjectTap tap;
    Jobs *jobs;
    uint64_t seed;
    uint64_t script_budget, script_memory_mib; /* 0 for the defaults */
    bool never_sleep;
    bool replaying; /* each tick's input says where the clock stopped a script */
    bool caches_on_disk;
} SimDef;

/* The stages of a tick, in their order. */
typedef enum SimStage {
    STAGE_SCRIPTS_BEFORE,
    STAGE_BLASTS, /* and what characters do to parts */
    STAGE_STEP,
    STAGE_EVENTS,
    STAGE_CHARACTERS,
    STAGE_SCRIPTS_AFTER,
    SIM_STAGES
} SimStage;

/* What the last tick did. It lasts until the next. */
typedef struct SimReport {
    uint64_t step_ns;      /* the physics step: collision, solving, finding touches */
    uint64_t script_ns;    /* scripts and tweens, and bringing the simulation up to date with their edits */
    uint64_t character_ns; /* moving them, their touches, and noting the past for `asSeenBy` */
    ScriptsReport scripts;
    const Kick *kicks; /* the host ends these sessions, and then tells of their leaving */
    uint32_t kick_count;
    uint64_t stage_began[SIM_STAGES + 1]; /* by clock_now_ns; the last is the tick's end */
} SimReport;

/* NULL if the world is refused. TUMBLE_SIMD=baseline in the environment turns the AVX2 and AVX-512 kernels off. */
Sim *sim_create(const SimDef *def, Error *err);
void sim_destroy(Sim *sim);
/* `input` may be NULL. Afterwards the world is flushed. */
void sim_tick(Sim *sim, const SimInput *input);
const World *sim_world(const Sim *sim);
/* For a test, which adds its script and its functions before the first tick. */
Scripts *sim_scripts(Sim *sim);
const Players *sim_players(const Sim *sim);
/* Its messages are the world file's warnings. */
const WorldSource *sim_source(const Sim *sim);
/* The host has each of the world's open orders worked out in this, between ticks or on another thread. */
HullCache *sim_hull_cache(const Sim *sim);
/* Those of the last tick. */
const GameEvents *sim_events(const Sim *sim);
const SimReport *sim_report(const Sim *sim);
void sim_observe(Sim *sim, WorldObserver observer);
void sim_unobserve(Sim *sim, const void *context);
/* Times scripts and islands from the next tick on, until it is given NULL. */
void sim_measure(Sim *sim, ScriptCosts *costs);
/* The tap of its SimDef is told of no more reads. */
void sim_untap(Sim *sim);
/* Of the bits of every part's and character's pose and velocity. */
uint64_t sim_hash(const Sim *sim);
