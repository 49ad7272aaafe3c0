/* A simulation and its players' clients, joined by simulated links. Time is the world's tick. */
#pragma once

#include "server/match/own_state.h"
#include "tests/expect.h"
#include "tests/local_server.h"

#define FLOOR "{'class': 'Part', 'name': 'Floor', 'size': [2000, 2, 2000], 'position': [0, -1, 0]}"
/* A round trip of 150 ms, and 5% lost each way. */
#define BAD_LINK ((LinkFaults){.loss = 0.05, .latency = 0.075})

/* Parts of every shape, turned at random, with ladders, water, belts, ghosts and a welded pair among them. */
#define CLUTTER                                                                                                        \
    "{'class': 'Terrain', 'size': [256, 12, 256], 'position': [0, -3, 0], 'generate': {'seed': 3}}, "                  \
    "{'class': 'CollisionGroup', 'name': 'ghosts', 'ignores': ['default']}, {'class': 'Script', 'source': '"           \
    "local V, shapes = Vector3.new, {`box`, `box`, `sphere`, `cylinder`, `capsule`, `cone`, `wedge`} "                 \
    "local function r(a, b) return a + (b - a) * math.random() end "                                                   \
    "local last for i = 1, 120 do "                                                                                    \
    "local p = workspace:add(`Part`, {shape = shapes[i % 7 + 1], size = V(r(1, 9), r(1, 6), r(1, 9)), "                \
    "position = V(r(-40, 40), r(-1, 4), r(-40, 40)), rotation = V(r(-30, 30), r(0, 360), r(-30, 30)), "                \
    "climbable = i % 5 == 0, water = i % 11 == 0, surfaceVelocity = V(i % 13 == 0 and 5 or 0, 0, 0), "                 \
    "collisionGroup = i % 17 == 0 and `ghosts` or `default`, anchored = i % 19 ~= 0 or workspace.dimensions == 2}) "   \
    "if not p.anchored then workspace:add(`WeldConstraint`, {part0 = last, part1 = p}) end last = p end'}"

typedef struct Listener {
    void (*take)(void *context, const TumbleEvent *event); /* may be NULL */
    void *context;
} Listener;

typedef struct Contestant {
    struct Game *game;
    Session *session;
    TumbleClient *client;
    Link *up;
    double clock_start, clock_rate;
    Listener listener;
} Contestant;

typedef struct Game {
    LocalServer server;
    Contestant players[4];
    uint32_t count;
    Random random;
    Listener listener;     /* that those who join begin with */
    char printed[1 << 12]; /* a line for each print */
} Game;

/* The texts are JSON with ' for " and ` for ': the workspace's keys, and the objects. `mesh`, if any, is the file
 * shape.obj. */
Game *game_create(const char *workspace, const char *objects, const char *mesh, uint64_t seed);
Game *game_open(const char *world_path, uint64_t seed);
void game_destroy(Game *game);
/* Returns once the world has arrived, and the character has been idle at `position` for a while. */
Contestant *game_join(Game *game, LinkFaults faults, Vec3 position);
/* Each tick is one frame of every client. */
void game_run(Game *game, uint32_t ticks);
const Character *character_of(const Contestant *player);
void steer(Contestant *player, float x, float z, uint32_t buttons);
Vec3 drawn_position(const Contestant *player);
/* Of what the server has at that path. */
TumbleId id_named(const Game *game, const char *path);
Pose true_pose(const Game *game, TumbleId part);
Pose drawn_pose(const Contestant *player, TumbleId part);
uint32_t count_printed(const Game *game, const char *line);
