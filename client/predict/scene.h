/* All that is predicted beside the player's own character: owned mechanisms, and what shared modules do. It all lives
 * in the copy of the colliders, and goes back and forth in step with the character. */
#pragma once

#include "client/predict/modules.h"
#include "client/predict/owned.h"
#include "client/present/smoothing.h"

enum { SCENE_TICKS = 64 }; /* the most that it runs ahead of the server's word */

/* All zero is empty. */
typedef struct PredictedScene {
    PlayerInput inputs[SCENE_TICKS]; /* by number, around a ring */
    struct {
        PhysMemory *memory;
        uint64_t number;
    } steps[SCENE_TICKS]; /* the same: the solver as each left it */
    Owned owned;
    PasserArray passers; /* of the character, in the last tick */
    Smoothing smoothing;
    Modules *modules;     /* NULL until a shared module comes, and without Lua */
    bool live;            /* it was rolled back to the last own state */
    uint64_t loaded_tick; /* of that */
    Bytes script_error;
} PredictedScene;

/* False, for up to half a second, while the own state and the reliable messages are not of one moment. */
bool scene_is_ready(const TumbleClient *client);
/* Goes back to the own state. Steps follow scene_recall, up to where it was; then comes scene_settle. */
void scene_roll_back(TumbleClient *client);
/* Once all else stands as it did then. */
void scene_recall(TumbleClient *client);
void scene_settle(TumbleClient *client);
/* Goes back to interpolating everything. */
void scene_stop(TumbleClient *client);
/* Before the copy of the colliders is dropped. */
void scene_reset(TumbleClient *client);
/* All of a tick that comes before the character's step. `character` may be NULL. Returns what that did to it. */
Push scene_step(TumbleClient *client, uint64_t number, Character *character, MoverState *state);
/* At the start and the end of a poll's predicting. */
void scene_begin_frame(TumbleClient *client, double elapsed);
void scene_end_frame(TumbleClient *client);
/* What to draw of anything but the own character. `node` may be NULL. */
bool scene_pose(const TumbleClient *client, const Node *node, Pose *pose);
void scene_free(PredictedScene *scene);
