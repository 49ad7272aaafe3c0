#include "world/rig/tool.h"

#include "world/classes/part.h"
#include "world/rig/rigs.h"

static void note(World *world, Instance *instance) {
    Tool *tool = (Tool *)instance;
    if (!tool->listed) rigs_list(world, &world->rigs->tools, instance->id);
    tool->listed = true;
}

static void activate(World *world, Instance *instance) {
    world->rigs->tool_count++;
    note(world, instance);
}

static void deactivate(World *world, Instance *instance) {
    world->rigs->tool_count--;
    note(world, instance);
}

static void flush(World *world, Instance *instance, uint32_t effects) {
    (void)effects;
    note(world, instance);
}

static const Property properties[] = {
    {FIELD("handle", TYPE_REFERENCE, Tool, handle), .target = &part_class, .flags = PROPERTY_REPLICATED,
     .effects = EFFECT_GRIP, .doc = "The part that the hand holds. Without one it is the child named Handle."},
    {FIELD("grip", TYPE_POSE, Tool, grip), .initial.pose.orientation.w = 1, RANGE(-PART_MAX_SIZE, PART_MAX_SIZE),
     .effects = EFFECT_GRIP, .doc = "The hand's place within the handle. Its -Z points ahead."},
    {FIELD("enabled", TYPE_BOOL, Tool, enabled), .initial.boolean = true, .flags = PROPERTY_REPLICATED,
     .doc = "Off, it does not fire `activated`."},
    {FIELD("canBePickedUp", TYPE_BOOL, Tool, can_be_picked_up), .initial.boolean = true,
     .doc = "A player who touches it while nobody holds it gets it."},
};

const Class tool_class = {
    .name = "Tool",
    .base = &model_class,
    .size = sizeof(Tool),
    .flags = CLASS_TOOL,
    PROPERTIES(properties),
    .activate = activate,
    .deactivate = deactivate,
    .flush = flush,
    .doc = "Something to hold and use. It is equipped while its parent is a Character.",
};

const Class backpack_class = {
    .name = "Backpack",
    .base = &instance_class,
    .size = sizeof(Instance),
    .flags = CLASS_BUILT_IN,
    .doc = "Holds a player's Tools, whose scripts run there. It lies in `storage`, and only that player is sent it.",
};
