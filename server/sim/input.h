/* All that comes from outside during one tick, in the order that it came. A SimInput owns copies of what it is given.
 */
#pragma once

#include "world/character/input.h"
#include "world/remote.h"

typedef enum SimEventKind { SIM_JOIN, SIM_LEAVE, SIM_REMOTE, SIM_RELOAD, SIM_PLAY } SimEventKind;

typedef struct SimEvent {
    SimEventKind kind;
    uint32_t session; /* the host's number for a player; it may be used again after a leave */
    uint64_t user_id;
    const char *name; /* of the player, or of the reloaded file within the project */
    const char *text;
    RemoteMessage message;
    const PlayerInput *input;
    float ping;
    bool has_position; /* a join may say where the character appears */
    Vec3 position;
    InstanceId spawn; /* or at which SpawnLocation */
} SimEvent;

/* All zero is empty. */
typedef struct SimInput {
    Array(SimEvent) events;
    Arena memory;
} SimInput;

void sim_input_join(SimInput *input, uint32_t session, uint64_t user_id, const char *name);
/* Of the join that was just added. */
void sim_input_place_join(SimInput *input, Vec3 position);
/* It holds until the next. `ping` is in seconds. */
void sim_input_play(SimInput *input, uint32_t session, const PlayerInput *played, float ping);
void sim_input_leave(SimInput *input, uint32_t session);
/* The caller has made sure that the client may see every instance that the message names. */
void sim_input_remote(SimInput *input, uint32_t session, const RemoteMessage *message);
void sim_input_reload(SimInput *input, const char *file, const char *text);
void sim_input_clear(SimInput *input);
void sim_input_free(SimInput *input);
