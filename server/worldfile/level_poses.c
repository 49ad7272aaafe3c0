/* Putting parts where a changed file has them. A constraint is set up from how its parts lie, so loose parts that are
 * joined are put back all together, with their constraints off meanwhile. */
#include "server/worldfile/level.h"

#include "world/constraint.h"

#define SETTLING_STUDS 0.2f  /* a loose part that has moved no more than this, */
#define SETTLING_DOT 0.9997f /* and turned less than 3°, has only come to rest */

typedef struct Group {
    uint32_t leader;
    bool file_moved, game_moved;
    bool rejoined; /* it has a new part or constraint, or hangs on something that has moved */
    bool placed;   /* of the object itself */
} Group;

typedef struct Placing {
    World *world;
    const World *fresh;
    const Level *next;
    LevelMatch *matches;
    Group *groups;
    LevelReader read;
} Placing;

static Group *group_of(const Placing *placing, uint32_t index) {
    Group *groups = placing->groups;
    while (groups[index].leader != index) index = groups[index].leader = groups[groups[index].leader].leader;
    return &groups[index];
}

static Part *part_of(const LevelMatch *match) {
    return match->live && class_is(match->live->class, &part_class) ? (Part *)match->live : NULL;
}

static void compare_poses(const Placing *placing, uint32_t index) {
    const LevelMatch *match = &placing->matches[index];
    const Part *part = part_of(match);
    Group *group = &placing->groups[index];
    *group = (Group){index, .rejoined = part && !match->before};
    if (!part || !match->before) return;
    Pose before = match->before->pose, now = world_part_pose(placing->world, part);
    group->file_moved = !pose_equal(before, placing->next->objects.items[index].pose);
    group->game_moved = vec3_distance(before.position, now.position) > SETTLING_STUDS * world_stud(placing->world) ||
                        fabsf(quat_dot(before.orientation, now.orientation)) < SETTLING_DOT;
}

/* The object of a constraint's part in the new file; or NO_INDEX. */
static uint32_t end_of(Placing *placing, const Constraint *constraint, int end) {
    const Instance *attachment = class_is(constraint->instance.class, &pivoted_class)
                                     ? world_instance(placing->fresh, ((const Pivoted *)constraint)->attachments[end])
                                     : NULL;
    InstanceId id = attachment ? world_at(placing->fresh, attachment->parent)->id
                    : end      ? constraint->part1
                               : constraint->part0;
    uint32_t object = level_reader_object(&placing->read, id);
    return object != NO_INDEX && part_of(&placing->matches[object]) ? object : NO_INDEX;
}

static bool is_due(const Group *group, bool game_wins) {
    return group->rejoined || (group->file_moved && !(game_wins && group->game_moved));
}

/* An anchored part joins no group, or the floor would make one of all that is fixed to it. */
static void join_ends(Placing *placing, const LevelMatch *match, bool game_wins) {
    const Constraint *constraint = (const Constraint *)match->fresh;
    uint32_t ends[2] = {end_of(placing, constraint, 0), end_of(placing, constraint, 1)};
    if (ends[0] == NO_INDEX || ends[1] == NO_INDEX) return;
    bool anchored[2] = {part_of(&placing->matches[ends[0]])->anchored, part_of(&placing->matches[ends[1]])->anchored};
    for (int i = 0; i < 2; i++)
        if (!anchored[i])
            group_of(placing, ends[i])->rejoined |=
                !match->before || (anchored[!i] && is_due(&placing->groups[ends[!i]], game_wins));
    Group *a = group_of(placing, ends[0]), *b = group_of(placing, ends[1]);
    if (anchored[0] || anchored[1] || a == b) return;
    b->leader = a->leader;
    a->file_moved |= b->file_moved, a->game_moved |= b->game_moved, a->rejoined |= b->rejoined;
}

static bool is_constraint(const LevelMatch *match) {
    return match->live && class_is(match->live->class, &constraint_class);
}

static void switch_off_constraints(const Placing *placing, IndexArray *switched) {
    Map placed = {0};
    uint32_t count = placing->next->objects.count;
    for (uint32_t i = 0; i < count; i++)
        if (placing->groups[i].placed) map_put(&placed, (uintptr_t)placing->matches[i].live, i);
    for (uint32_t i = 0; i < count; i++) {
        Constraint *constraint = is_constraint(&placing->matches[i]) ? (Constraint *)placing->matches[i].live : NULL;
        if (constraint && constraint->enabled &&
            (map_get(&placed, (uintptr_t)constraint->ends[0]) != NO_INDEX ||
             map_get(&placed, (uintptr_t)constraint->ends[1]) != NO_INDEX))
            array_push(switched, i);
    }
    array_each(const uint32_t, i, switched)
        world_set_named(placing->world, placing->matches[*i].live, "enabled", value_bool(false), NULL);
    map_free(&placed);
}

static void place(const Placing *placing, uint32_t index) {
    static const char *const motions[] = {"velocity", "angularVelocity"};
    LevelMatch *match = &placing->matches[index];
    match->changed = true;
    world_part_teleport(placing->world, part_of(match), placing->next->objects.items[index].pose);
    for (size_t i = 0; !part_of(match)->anchored && i < COUNT_OF(motions); i++) {
        const Property *motion = class_find_property(&part_class, motions[i], NULL);
        world_set(placing->world, match->live, motion, world_get(placing->fresh, match->fresh, motion), NULL);
    }
}

void level_place_parts(World *world, const Level *next, LevelMatch *matches, const World *fresh, bool game_wins) {
    uint32_t count = next->objects.count;
    Placing placing = {world, fresh, next, matches, memory_new(count, sizeof(Group)), {fresh, next}};
    IndexArray switched = {0};
    world_flush(world);
    for (uint32_t i = 0; i < count; i++) compare_poses(&placing, i);
    for (uint32_t i = 0; i < count; i++)
        if (is_constraint(&matches[i])) join_ends(&placing, &matches[i], game_wins);
    for (uint32_t i = 0; i < count; i++)
        placing.groups[i].placed =
            part_of(&matches[i]) && matches[i].before && is_due(group_of(&placing, i), game_wins);
    switch_off_constraints(&placing, &switched);
    world_flush(world);
    for (uint32_t i = 0; i < count; i++)
        if (placing.groups[i].placed) place(&placing, i);
    array_each(const uint32_t, i, &switched)
        world_set_named(world, matches[*i].live, "enabled", value_bool(true), NULL);
    array_free(&switched);
    level_reader_free(&placing.read);
    free(placing.groups);
}
