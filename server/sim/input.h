/* All that comes from outside during one tick, in the order that it came. A SimInput owns copies of what it is given.
 */
#pragma once

#include "server/script/scripts.h"
#include "world/mesh_library.h"

typedef enum SimEventKind {
    SIM_JOIN,
    SIM_LEAVE,
    SIM_REMOTE,
    SIM_RELOAD,
    SIM_PLAY,
    SIM_EVALUATE,
    SIM_HTTP_RESPONSE,
    SIM_CLOSING,
    SIM_ALLOCATED,
    SIM_JOINING,
    SIM_DATA_ANSWER,
    SIM_LEVEL,
    SIM_HULLS,
    SIM_EVENT_KINDS
} SimEventKind;

typedef struct SimEvent {
    SimEventKind kind;
    uint32_t session; /* the host's number for a player; it may be used again after a leave */
    uint64_t user_id;
    const char *name; /* of the player, or of the reloaded file within the project */
    const char *text;
    const char *claims; /* of a joining player, whose data is the `text`; both are JSON, or empty */
    int64_t version;    /* of a stored entry */
    RemoteMessage message;
    const PlayerInput *input;
    float ping;
    bool has_position; /* a join may say where the character appears */
    Vec3 position;
    InstanceId spawn; /* or at which SpawnLocation */
    uint32_t request; /* which line of Lua or join this is, which request it answers, or a player's lease */
    uint32_t status;  /* of an HTTP response, or 0 if none came; a DataOutcome; 1 if a spectator is joining */
    uint32_t size;    /* of an HTTP response's `text`, which may hold zero bytes; one more follows it */
} SimEvent;

/* All zero is empty. */
typedef struct SimInput {
    Array(SimEvent) events;
    Array(uint64_t) time_stops; /* in a replay, those of the tick's ScriptsReport, and then 0 */
    uint64_t clock_ms;          /* since 1970; with 0 the clock goes on by one tick */
    Arena memory;
} SimInput;

void sim_input_join(SimInput *input, uint32_t session, uint64_t user_id, const char *name);
/* Both are of the join that was just added. Saves are made under `lease`, and not at all with 0. */
void sim_input_place_join(SimInput *input, Vec3 position);
void sim_input_identify_join(SimInput *input, uint32_t lease, const char *data, const char *claims);
/* The report of this tick or a later one has the verdict. */
void sim_input_joining(SimInput *input, const JoinRequest *join);
void sim_input_data_answer(SimInput *input, const DataAnswer *answer);
/* It holds until the next. `ping` is in seconds. */
void sim_input_play(SimInput *input, uint32_t session, const PlayerInput *played, float ping);
void sim_input_leave(SimInput *input, uint32_t session);
/* The caller has made sure that the client may see every instance that the message names. */
void sim_input_remote(SimInput *input, uint32_t session, const RemoteMessage *message);
void sim_input_reload(SimInput *input, const char *file, const char *text);
/* Has the world file of that name, in the project's folder, read again and applied; see level_reload. `meshes` is kept
 * as `text`, and `game_wins` as `status`. */
void sim_input_level(SimInput *input, const char *file, const char *meshes, bool game_wins);
/* Has parts take up a decomposition, which should be in the cache by now. The precision is kept as `status`. */
void sim_input_hulls(SimInput *input, const HullOrder *order);
/* An operator's Lua, as `text`. The report of some later tick has its outcome under the same `request`. */
void sim_input_evaluate(SimInput *input, uint32_t request, const char *source);
/* `headers`, kept as `name`, are lines of "name: value". With a status of 0 the body says what went wrong. */
void sim_input_http_response(SimInput *input, uint32_t request, uint32_t status, const char *headers, const char *body,
                             uint32_t size);
/* The server has begun to shut down. `cause` is kept as `text`. */
void sim_input_closing(SimInput *input, const char *cause);
/* A match has been given this server. Both lists alternate key and value, and their counts are of pairs. The strings
 * are kept in `text`, each with its zero byte, and `label_count` as `request`. */
void sim_input_allocated(SimInput *input, const char *const *labels, uint32_t label_count,
                         const char *const *annotations, uint32_t annotation_count);
void sim_input_clear(SimInput *input);
void sim_input_free(SimInput *input);
