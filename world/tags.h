/* Tags are words that mark instances. Few instances have any, so the world keeps them in a list of its own. */
#pragma once

#include "world/world.h"

enum { WORLD_MAX_TAGS = 32 };

typedef struct Tagged {
    Instance *instance;
    StringList tags; /* owned, interned and without repeats */
} Tagged;

typedef struct Tags {
    Array(Tagged) all;
    Map places; /* in `all`, by the instance's index */
} Tags;

/* Borrowed. */
StringList world_tags(const World *world, const Instance *instance);
bool world_has_tag(const World *world, const Instance *instance, const char *tag);

/* Instance's hooks. */
Value tags_get(const World *world, const Instance *instance);
bool tags_set(World *world, Instance *instance, Value value, Error *err);
void tags_activate(World *world, Instance *instance);
void tags_deactivate(World *world, Instance *instance);
void tags_release(World *world, Instance *instance);
void tags_free(World *world);
