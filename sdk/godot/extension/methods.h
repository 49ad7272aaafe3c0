/* The class TumbleConnection, which the addon's scripts are built on. */
#pragma once

#include "sdk/godot/extension/batches.h"
#include "sdk/godot/extension/variants.h"

typedef struct Connection {
    TumbleClient *client; /* never NULL: until it is opened, one that is closed */
    Batches batches;
} Connection;

typedef struct Method {
    const char *name;
    Variant (*run)(Call *call);
} Method;

typedef struct Constant {
    const char *name;
    int64_t value;
} Constant;

/* Each ends with an empty one. */
extern const Method own_methods[], generated_methods[];
extern const Constant generated_constants[];

void read_options(Call *call, const Variant *given, TumbleOptions *raw);
