/* The classes of game logic. Clients run only shared modules. */
#pragma once

#include "world/world.h"

/* Also a ModuleScript. */
typedef struct Script {
    Instance instance;
    const char *file, *source;
    bool enabled;
} Script;

typedef struct RemoteEvent {
    Instance instance;
    bool reliable;
} RemoteEvent;

extern const Class lua_source_class, script_class, module_script_class, remote_event_class;
