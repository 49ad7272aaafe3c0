/* When constraints act, and the properties that all of them have. */
#include "world/constraint.h"

#include "world/assembly_state.h"
#include "world/character/proxy.h"
#include "world/classes/containers.h"
#include "world/weld_loads.h"

static void link_add(ConstraintLink *link, Constraint *constraint, ConstraintLink **list) {
    *link = (ConstraintLink){*list, list, constraint};
    if (*list) (*list)->back = &link->next;
    *list = link;
}

static Pivoted *as_pivoted(const Constraint *constraint) {
    return class_is(constraint->instance.class, &pivoted_class) ? (Pivoted *)constraint : NULL;
}

static void deactivate(World *world, Instance *instance) {
    Constraint *constraint = (Constraint *)instance;
    constraint_stop(world, constraint);
    Pivoted *pivoted = as_pivoted(constraint);
    for (int end = 0; end < 2; end++) {
        link_remove(&constraint->links[end]);
        if (pivoted) link_remove(&pivoted->attachment_links[end]);
    }
}

/* A Part or a Character. `named` tells one that is gone from one that was never given. */
static Instance *find_end(const World *world, const Constraint *constraint, int end, bool *named) {
    const Pivoted *pivoted = as_pivoted(constraint);
    InstanceId id = end ? constraint->part1 : constraint->part0;
    if (!end && constraint_kind(constraint)->first_end) id = constraint_kind(constraint)->first_end(world, constraint);
    const Instance *child = NULL;
    *named = id.generation || (pivoted && pivoted->attachments[end].generation);
    if (pivoted && pivoted->attachments[end].generation)
        child = world_instance(world, pivoted->attachments[end]);
    else if (id.generation)
        return world_instance(world, id);
    else if (end == 0 && constraint_kind(constraint)->mover)
        child = &constraint->instance;
    Instance *parent = child ? world_at(world, child->parent) : NULL;
    if (!parent) return NULL;
    bool joins = constraint_kind(constraint)->takes_characters && world_character(world, parent->id);
    return joins || world_part(world, parent->id) ? parent : NULL;
}

static bool can_act(const World *world, const Constraint *constraint, Instance *ends[2], Error *why) {
    bool named[2];
    for (int end = 0; end < 2; end++) ends[end] = find_end(world, constraint, end, &named[end]);
    for (int end = 0; end < 2; end++) {
        if (!ends[end] && (end == 0 || named[1] || !constraint_kind(constraint)->mover))
            return fail(why, "it has no part%d", end);
        if (ends[end] && !ends[end]->active) return fail(why, "its part%d is not under workspace", end);
    }
    return ends[0] != ends[1] || fail(why, "its part0 and part1 are the same part");
}

static Part *part_of_end(World *world, Instance *end) {
    Character *character = end ? world_character(world, end->id) : NULL;
    return character ? proxy_of(world, character) : (Part *)end;
}

static void set_up(World *world, Constraint *constraint) {
    deactivate(world, &constraint->instance);
    Instance *named[2];
    bool acts = can_act(world, constraint, named, NULL) && constraint->enabled;
    Part *ends[2] = {part_of_end(world, named[0]), part_of_end(world, named[1])};
    acts &= ends[0] && (ends[1] || !named[1]);
    Pivoted *pivoted = as_pivoted(constraint);
    for (int end = 0; end < 2; end++) {
        if (ends[end]) link_add(&constraint->links[end], constraint, &ends[end]->links);
        Attachment *attachment =
            pivoted ? world_instance_of(world, pivoted->attachments[end], &attachment_class) : NULL;
        if (attachment) link_add(&pivoted->attachment_links[end], constraint, &attachment->links);
        if (!acts) continue;
        constraint->ends[end] = ends[end];
        if (ends[end] && ends[end]->is_character) proxy_activate(world, (Character *)named[end]);
        if (constraint_kind(constraint)->welds) assemblies_unsettle(world, ends[end]);
    }
}

static void activate(World *world, Instance *instance) { world_mark(world, instance, EFFECT_SET_UP); }

static void flush(World *world, Instance *instance, uint32_t effects) {
    Constraint *constraint = (Constraint *)instance;
    bool anew = (effects & EFFECT_SET_UP) || ((effects & EFFECT_REPARENTED) && constraint_kind(constraint)->mover);
    if (anew) set_up(world, constraint);
    if ((anew || (effects & EFFECT_TUNE)) && !constraint_kind(constraint)->welds)
        array_push(&world->constraints->pending, instance->id);
}

static Constraint *acting(const World *world, InstanceId id) {
    Constraint *constraint = (Constraint *)world_instance(world, id);
    return constraint && constraint->ends[0] ? constraint : NULL;
}

typedef void ConstraintStep(World *world, Constraint *constraint);

/* NULL if it needs nothing before a step. */
static ConstraintStep *step_of(const Constraint *constraint) {
    const ConstraintClass *kind = constraint_kind(constraint);
    return kind->describe && ((const Jointed *)constraint)->seat.generation ? jointed_follow : kind->step;
}

void constraints_flush(World *world) {
    Constraints *all = world->constraints;
    array_each(InstanceId, id, &all->pending) {
        Constraint *constraint = acting(world, *id);
        if (!constraint) continue;
        const ConstraintClass *kind = constraint_kind(constraint);
        if (kind->excludes && !constraint->excludes)
            phys_colliders_exclude(world->physics, constraint->ends[0]->collider, constraint->ends[1]->collider);
        constraint->excludes = kind->excludes;
        if (kind->describe) jointed_update(world, (Jointed *)constraint);
        if (kind->describe) weld_loads_bear(world, constraint);
        if (!step_of(constraint) || constraint->stepping) continue;
        array_push(&all->stepping, *id);
        constraint->stepping = true;
    }
    all->pending.count = 0;
}

void constraints_before_step(World *world) {
    Constraints *all = world->constraints;
    uint32_t kept = 0;
    array_each(InstanceId, id, &all->stepping) {
        Constraint *constraint = (Constraint *)world_instance(world, *id);
        if (!constraint) continue;
        constraint->stepping = constraint->ends[0] && step_of(constraint);
        if (!constraint->stepping) continue;
        all->stepping.items[kept++] = *id;
        step_of(constraint)(world, constraint);
    }
    all->stepping.count = kept;
}

void constraint_break(World *world, Constraint *constraint) {
    const Property *enabled = class_find_property(&constraint_class, "enabled", NULL);
    world_set(world, &constraint->instance, enabled, value_bool(false), NULL);
    array_push(&world->broken, constraint->instance.id);
}

void constraints_after_step(World *world) {
    PhysEvents events = phys_world_events(world->physics);
    for (uint32_t i = 0; i < events.broken_count; i++) {
        Constraint *constraint = acting(world, instance_id_unpack(events.broken[i]));
        if (constraint) constraint_break(world, constraint);
    }
}

void constraints_free(World *world) {
    if (!world->constraints) return;
    array_free(&world->constraints->pending);
    array_free(&world->constraints->stepping);
    memory_free(world->constraints);
}

static bool advise(const World *world, const Instance *instance, Error *warning) {
    Instance *ends[2];
    const Constraint *constraint = (const Constraint *)instance;
    if (!constraint->enabled) return true;
    if (!can_act(world, constraint, ends, warning)) return fail_in(warning, "it does nothing: ");
    const Part *a = world_part(world, ends[0]->id), *b = ends[1] ? world_part(world, ends[1]->id) : NULL;
    if (constraint_kind(constraint)->welds && !(a && b) && (a ? a->anchored : !b || b->anchored))
        return fail(warning, "it does nothing: a character carries only parts that are not anchored");
    bool held = constraint_kind(constraint) != &weld_class && constraint_kind(constraint) != &no_collision_class && a &&
                a->anchored && (!ends[1] || (b && b->anchored));
    return !held || fail(warning, "it does nothing while its parts are anchored, as parts are by default");
}

static Value get_active(const World *world, const Instance *instance) {
    (void)world;
    return value_bool(((const Constraint *)instance)->ends[0] != NULL);
}

static bool set_end(const World *world, Constraint *constraint, InstanceId *end, Value value, Error *err) {
    InstanceId id = value.type == TYPE_REFERENCE ? value.reference : NO_INSTANCE;
    if (world_character(world, id) && !constraint_kind(constraint)->takes_characters)
        return fail(err, "only welds, Motor6Ds, ropes, rods and springs can be joined to a Character");
    *end = id;
    return true;
}
static bool set_part0(World *world, Instance *instance, Value value, Error *err) {
    return set_end(world, (Constraint *)instance, &((Constraint *)instance)->part0, value, err);
}
static bool set_part1(World *world, Instance *instance, Value value, Error *err) {
    return set_end(world, (Constraint *)instance, &((Constraint *)instance)->part1, value, err);
}

static const Property properties[] = {
    {FIELD("part0", TYPE_REFERENCE, Constraint, part0), .set = set_part0, .target = &part_class,
     .flags = PROPERTY_REPLICATED | PROPERTY_OR_CHARACTER, .effects = EFFECT_SET_UP,
     .doc = "The first part. A mover acts on it, and takes its parent if this is not set."},
    {FIELD("part1", TYPE_REFERENCE, Constraint, part1), .set = set_part1, .target = &part_class,
     .flags = PROPERTY_REPLICATED | PROPERTY_OR_CHARACTER, .effects = EFFECT_SET_UP, .doc = "The second part."},
    {FIELD("enabled", TYPE_BOOL, Constraint, enabled), .initial.boolean = true, .flags = PROPERTY_REPLICATED,
     .effects = EFFECT_SET_UP, .doc = "Off, it does nothing. Breaking turns it off."},
    {COMPUTED("active", TYPE_BOOL, get_active, NULL), .flags = PROPERTY_READING,
     .doc = "Whether it is enabled, and it and its parts are under workspace."},
};

const Class constraint_class = {
    .name = "Constraint",
    .base = &instance_class,
    .size = sizeof(Constraint),
    .flags = CLASS_ABSTRACT,
    PROPERTIES(properties),
    .activate = activate,
    .deactivate = deactivate,
    .flush = flush,
    .advise = advise,
    .doc = "Joins two parts, or moves one.",
};
