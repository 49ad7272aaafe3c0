/* What a character can hold. The game follows where each is in the tree; see server/game/tools.c. */
#pragma once

#include "world/classes/containers.h"

typedef struct Tool {
    Model model;
    InstanceId handle;
    Pose grip;
    bool enabled, can_be_picked_up;
    bool listed;
    InstanceId holder, joint; /* the Character that has it equipped, and the Motor6D that holds it */
    InstanceId user;          /* the Player, from `activated` until `deactivated` */
    InstanceId dropper;       /* who does not pick it up again */
    uint64_t dropped_tick;    /* for a while after this */
} Tool;

enum { EFFECT_GRIP = 1 };

extern const Class tool_class, backpack_class;

/* The nearest Tool above it, or NULL. */
static inline Tool *tool_around(const World *world, const Instance *instance) {
    do instance = world_at(world, instance->parent);
    while (instance && !(instance->class->flags & CLASS_TOOL));
    return (Tool *)instance;
}
