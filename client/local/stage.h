/* The world that LocalScripts see. It is a second copy of the server's, posed as it is drawn and never stepped, since
 * the one that prediction uses goes back and forth in time. What they make and change in it is shown to the program. */
#pragma once

#include "client/client.h"
#include "script/bindings.h"
#include "script/sandbox/task.h"

enum { LOCAL_GROUPS = 16 };

/* An instance that a LocalScript has made. */
typedef struct OwnInstance {
    InstanceId local, id; /* in the stage, and as the program knows it */
    bool edited;
} OwnInstance;

typedef struct LocalCall {
    uint32_t number;
    ParkedThread thread;
} LocalCall;

struct LocalScripts {
    Scripts scripts; /* with no `sandbox` until they have started */
    TumbleClient *client;
    Colliders stage;
    bool has_scripts;
    bool posed;     /* in this frame */
    bool mirroring; /* the edits that are being made to the stage are the server's */
    Array(OwnInstance) own;
    Map own_places; /* by local index */

    Player *player;
    Camera *camera;
    uint32_t camera_holder;         /* the actor that wrote to it last */
    uint64_t sources[LOCAL_GROUPS]; /* a hash of the source that each group is for */
    InstanceId used_tool;           /* from `activated` until `deactivated` */
    int frame, began, ended;        /* signals, in the registry */
    double now, due;                /* of the last frame, and the ticks that have yet to be run */
    uint32_t sent;                  /* messages in this frame */
    Arena early_memory;             /* of the messages that came before the scripts started */
    Array(RemoteMessage) early;
    Array(LocalCall) calls;
    InstanceIds died, newcomers; /* since the last frame */
};

static inline LocalScripts *local_of(Scripts *scripts) { return (LocalScripts *)scripts; }

/* ---- stage.c ---- */

/* Takes in what the server has sent. False until there is a workspace. */
bool stage_sync(LocalScripts *local);
/* Shows the program what scripts have made and moved. */
void stage_publish(LocalScripts *local);
void stage_notice_change(void *context, const World *world, const Change *change);
/* The ScriptsEnd's functions of the same names. */
void stage_made(Scripts *scripts, const Instance *instance);
void stage_cloned(Scripts *scripts, const Instance *original, Instance *copy);
bool stage_may(Scripts *scripts, const Instance *instance, Deed deed, Error *err);
bool stage_read(lua_State *lua, const Instance *instance, const Property *property, Value *value);
void stage_refresh(Scripts *scripts);

/* ---- local_api.c ---- */

extern const ClassApi *const local_class_apis[];
extern const ApiType local_game_api, input_api, local_globals_api;
