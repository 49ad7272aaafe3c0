/* The classes that have to do with a player's device: their keys and their camera. */
#pragma once

#include "world/world.h"

enum { KEY_MAX_BYTES = 23, ACTION_MAX_KEYS = 8 };

typedef struct InputAction {
    Instance instance;
    const char *keys, *label;
    bool enabled;
} InputAction;

typedef struct InputContext {
    Instance instance;
    bool enabled;
} InputContext;

typedef struct Camera {
    Instance instance;
    Pose pose;
    float field_of_view;
    Vec3 viewport;
    bool scriptable;
} Camera;

extern const Class input_action_class, input_context_class, camera_class;

/* The number of a key by its name in any case, from 0 to below KEY_LIMIT; or -1. */
enum { KEY_LIMIT = 128 };
int key_find(const char *name, size_t length);

typedef struct KeyList {
    uint32_t count;
    uint8_t keys[ACTION_MAX_KEYS];
} KeyList;

/* Reads names between commas. */
bool keys_parse(const char *text, KeyList *list, Error *err);
