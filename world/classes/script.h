/* The classes of game logic. Clients run LocalScripts and shared modules. */
#pragma once

#include "world/world.h"

/* Also a LocalScript or a ModuleScript. */
typedef struct Script {
    Instance instance;
    const char *file, *source;
    bool enabled;
} Script;

typedef struct RemoteEvent {
    Instance instance;
    bool reliable;
} RemoteEvent;

typedef struct RemoteFunction {
    Instance instance;
    float timeout;
} RemoteFunction;

extern const Class lua_source_class, script_class, local_script_class, module_script_class, remote_event_class,
    remote_function_class;
