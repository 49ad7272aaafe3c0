/* A simulation and its players' clients, joined by simulated links. Time is the world's tick. */
#pragma once

#include "client/core.h"
#include "net/link.h"
#include "server/host/pilot.h"
#include "server/replicate/replicator.h"
#include "server/sim/sim.h"
#include "tests/expect.h"

#define FLOOR "{'class': 'Part', 'name': 'Floor', 'size': [2000, 2, 2000], 'position': [0, -1, 0]}"
/* A round trip of 150 ms, and 5% lost each way. */
#define BAD_LINK ((LinkFaults){.loss = 0.05, .latency = 0.075})

typedef struct Contestant {
    struct Match *match;
    uint32_t session;
    TumbleClient *client;
    Viewer *viewer;
    Pilot pilot;
    Link down, up;
    Array(LinkDatagram) reliable; /* in order; a lost one comes a round trip late */
    double clock_rate;
} Contestant;

typedef struct Match {
    Sim *sim;
    SimInput input;
    Replicator *replicator;
    Contestant players[4];
    uint32_t count;
    double now;
    Random random;
    char printed[1 << 12]; /* a line for each print */
} Match;

/* The texts are JSON with ' for " and ` for ': the workspace's keys, and the objects. `mesh`, if any, is the file
 * shape.obj. */
Match *match_create(const char *workspace, const char *objects, const char *mesh, uint64_t seed);
void match_destroy(Match *match);
/* Returns once the world has arrived, and the character has been idle at `position` for a while. */
Contestant *match_join(Match *match, LinkFaults faults, Vec3 position);
/* Each tick is one frame of every client. */
void match_run(Match *match, uint32_t ticks);
const Character *character_of(const Contestant *player);
void steer(Contestant *player, float x, float z, uint32_t buttons);
Vec3 drawn_position(const Contestant *player);
uint32_t count_printed(const Match *match, const char *line);
