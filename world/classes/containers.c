#include "world/classes/containers.h"

#include "world/assembly.h"
#include "world/audience.h"
#include "world/tags.h"
#include "world/weld_loads.h"

static Value get_name(const World *world, const Instance *instance) {
    (void)world;
    return value_string(instance->name);
}

static bool set_name(World *world, Instance *instance, Value value, Error *err) {
    return world_rename(world, instance, value.string, err);
}

static Value get_saved(const World *world, const Instance *instance) {
    (void)world;
    return value_bool(!instance->unsaved);
}

static bool set_saved(World *world, Instance *instance, Value value, Error *err) {
    (void)world;
    if (!value.boolean && (instance->class->flags & CLASS_BUILT_IN))
        return fail(err, "it cannot be set on a %s", instance->class->name);
    instance->unsaved = !value.boolean;
    return true;
}

static Value get_owner_id(const World *world, const Instance *instance) {
    (void)world;
    return value_integer((int64_t)world_owner(instance));
}

static Value get_prediction_key(const World *world, const Instance *instance) {
    (void)world;
    return value_integer((int64_t)world_prediction_key(instance));
}

static const char *const replication_names[] = {"auto", "always", "chosen", "never", NULL};

static const Property instance_properties[] = {
    {COMPUTED("name", TYPE_STRING, get_name, set_name), .flags = PROPERTY_REPLICATED, .effects = EFFECT_RENAMED,
     .doc = "At first the name of its class. It holds no / or #; siblings may share it."},
    {FIELD("shared", TYPE_BOOL, Instance, shared),
     .doc = "On a child of `storage` or of a Player: clients get it and all that it holds, but for scripts. On a "
            "Player or `Players`: they get all its attributes. On a ModuleScript: they get and run its source."},
    {FIELD("replication", TYPE_STRING, Instance, replication), .initial.string = "auto", .choices = replication_names,
     .doc = "Who gets it and all that it holds: `always` ignores the streaming radius, `chosen` is only for the "
            "players given to `showTo`, and `never` keeps it on the server."},
    {COMPUTED("saved", TYPE_BOOL, get_saved, set_saved), .initial.boolean = true,
     .doc = "Off, saves leave out it and all that it holds."},
    {COMPUTED("ownerId", TYPE_INTEGER, get_owner_id, NULL), .flags = PROPERTY_REPLICATED | PROPERTY_READ_ONLY,
     .doc = "The `userId` of the player given to `setOwner`, or 0."},
    {COMPUTED("predictionKey", TYPE_INTEGER, get_prediction_key, NULL),
     .flags = PROPERTY_REPLICATED | PROPERTY_READ_ONLY,
     .doc = "Tells a client which of the instances that it predicted this is. 0 unless a function bound to the "
            "simulation made it."},
    {COMPUTED("tags", TYPE_STRINGS, tags_get, tags_set), .flags = PROPERTY_REPLICATED,
     .doc = "Up to 32 words that mark it, for `workspace:getTagged`."},
};

const Class instance_class = {
    .name = "Instance",
    .size = sizeof(Instance),
    .flags = CLASS_ABSTRACT,
    PROPERTIES(instance_properties),
    .activate = tags_activate,
    .deactivate = tags_deactivate,
    .release = tags_release,
    .doc = "Anything in the tree.",
};

enum { EFFECT_GRAVITY = 1 << 0, EFFECT_FALL_HEIGHT = 1 << 1 };

static Value get_units(const World *world, const Instance *instance) {
    (void)instance;
    return value_string(world->def.metric ? "meters" : "studs");
}

static Value get_dimensions(const World *world, const Instance *instance) {
    (void)instance;
    return value_integer(world->def.flat ? 2 : 3);
}

static const char *const unit_names[] = {"studs", "meters", NULL};

static const Property workspace_properties[] = {
    {FIELD("gravity", TYPE_VECTOR, Workspace, gravity), .initial.vector = {0, -196.2f, 0},
     .metric.vector = {0, -9.81f, 0}, RANGE(-1e5, 1e5), .effects = EFFECT_GRAVITY,
     .flags = PROPERTY_REPLICATED | PROPERTY_METRIC | PROPERTY_OR_NUMBER,
     .doc = "A number pulls down; a vector pulls its way."},
    {FIELD("fallenPartsDestroyHeight", TYPE_NUMBER, Workspace, fallen_parts_destroy_height), .initial.number = -500,
     .metric.number = -140, .effects = EFFECT_FALL_HEIGHT, .flags = PROPERTY_REPLICATED | PROPERTY_METRIC,
     .doc = "Unanchored parts below it are destroyed, and characters die."},
    {FIELD("maxRewind", TYPE_NUMBER, Workspace, max_rewind), .initial.number = 0.5, RANGE(0, 1),
     .doc = "The most seconds that a query with `asSeenBy` goes back."},
    {FIELD("streamingRadius", TYPE_NUMBER, Workspace, streaming_radius), RANGE(0, 1e7), .flags = PROPERTY_POSITIVE,
     .doc = "Players get only the parts this near to them, or all with 0. It counts as at least 16 studs."},
    {FIELD("predictionRadius", TYPE_NUMBER, Workspace, prediction_radius), .initial.number = 4, .metric.number = 1.12,
     RANGE(0, 1000), .flags = PROPERTY_POSITIVE | PROPERTY_METRIC,
     .doc = "A predicting client simulates the small loose parts this near to the way of its character or vehicle, or "
            "none with 0."},
    {COMPUTED("units", TYPE_STRING, get_units, NULL), .choices = unit_names,
     .flags = PROPERTY_REPLICATED | PROPERTY_READ_ONLY | PROPERTY_FILE_ONLY,
     .doc = "A stud is 0.28 m. With meters, lengths and speeds have metric defaults."},
    {COMPUTED("dimensions", TYPE_INTEGER, get_dimensions, NULL), .initial.integer = 3, RANGE(2, 3),
     .flags = PROPERTY_REPLICATED | PROPERTY_READ_ONLY | PROPERTY_FILE_ONLY,
     .doc = "With 2 the simulation is flat: z only orders drawing, and all spin is about Z."},
    {FIELD("levelVersion", TYPE_INTEGER, Workspace, level_version), .flags = PROPERTY_REPLICATED | PROPERTY_READ_ONLY,
     .doc = "How often a changed level, or changed art, has been applied since the server started."},
};

static void flush_workspace(World *world, Instance *instance, uint32_t effects) {
    if (effects & EFFECT_GRAVITY) {
        phys_world_set_gravity(world->physics, world_flatten(world, world_workspace(world)->gravity));
        weld_loads_review_all(world);
    }
    if (!(effects & EFFECT_FALL_HEIGHT)) return;
    /* Only what moves is checked against the height. */
    world_each_descendant(world, below, instance) {
        const Part *part = world_part(world, below->id);
        if (part && part->body.generation && !part->anchored &&
            world_part_pose(world, part).position.y < world_workspace(world)->fallen_parts_destroy_height)
            phys_body_wake(world->physics, part->body);
    }
}

const Class workspace_class = {
    .name = "Workspace",
    .base = &instance_class,
    .size = sizeof(Workspace),
    .flags = CLASS_BUILT_IN,
    PROPERTIES(workspace_properties),
    .flush = flush_workspace,
    .doc = "Holds all that is simulated.",
};

const Class storage_class = {
    .name = "Storage",
    .base = &instance_class,
    .size = sizeof(Instance),
    .flags = CLASS_BUILT_IN,
    .doc = "Holds templates and modules, which are not simulated.",
};

const Class folder_class = {
    .name = "Folder",
    .base = &instance_class,
    .size = sizeof(Instance),
    .doc = "Groups things.",
};

static const Property model_properties[] = {
    {FIELD("primaryPart", TYPE_REFERENCE, Model, primary_part), .target = &part_class, .flags = PROPERTY_REPLICATED,
     .doc = "The part whose pose is the model's pivot."},
};

const Class model_class = {
    .name = "Model",
    .base = &instance_class,
    .size = sizeof(Model),
    PROPERTIES(model_properties),
    .doc = "Groups things that are moved or copied as one.",
};
