/* What the files of this folder share. To bind a class, write its ClassApi and add that to api_list.c. */
#pragma once

#include "script/bindings.h"
#include "server/game/tweens.h"
#include "server/script/api_list.h"
#include "server/script/scripts.h"

/* What only the server's scripts have. */
typedef struct ServerScripts {
    Players *players;
    Tweens tweens;
    bool shutdown;
    int stepped; /* the signal, in the registry */
    Array(RemotePost) posts;
    Array(RemoteValue) flattened; /* scratch */
} ServerScripts;

/* ---- part_events.c ---- */

void part_deliver_events(Scripts *scripts, const GameEvents *events);

/* ---- tween_api.c ---- */

int tween_start(lua_State *lua);
void tween_deliver_ends(Scripts *scripts);
/* Those of the actors in `stopped`. */
void tween_cancel_stopped(Scripts *scripts);
