/* Moves parts within their assemblies, to where their motors put them.
 *
 * A cluster is walked from what holds it. Parts that welds reach stay, and each motor leads to a further group of
 * parts, which it drives. A motor whose other end has been reached already is a weld. */
#include "world/assembly_state.h"
#include "world/character/crowd.h"
#include "world/rig/motor.h"
#include "world/rig/rigs.h"

/* A motor that leads on from a part that has been placed. */
typedef struct Crossing {
    const Motor *motor;
    const Part *near;
    Part *far;
} Crossing;

typedef struct Walk {
    World *world;
    bool regrouped;
    PartArray reached; /* each has `visited` set */
    Array(Crossing) crossings;
} Walk;

/* `mount` is its pose within the part that the motor holds. Clients are told when that changes, and of nothing else. */
static void set_driver(Walk *walk, Part *part, InstanceId motor, Pose mount) {
    const PartRare *now = part_rare(part);
    if (instance_id_equal(now->motor, motor) && (!motor.generation || pose_equal(now->mount, mount))) return;
    PartRare *rare = world_own_rare(&part->instance);
    rare->motor = motor;
    rare->mount = mount;
    if (motor.generation && !rare->listed_as_driven)
        rigs_list(walk->world, &walk->world->rigs->driven, part->instance.id);
    rare->listed_as_driven |= motor.generation != 0;
    world_notify(walk->world, (Change){CHANGE_ASSEMBLY, .instance = &part->instance});
}

/* A snap into place, or a long way, is a jump and takes no rider along. */
static void put(World *world, Part *part, Pose offset, bool snaps) {
    offset.orientation = quat_unit(offset.orientation);
    if (world->def.flat) {
        Pose frame = assembly_frame(world, part->assembly);
        offset.position = pose_unapply(frame, world_flatten(world, pose_apply(frame, offset.position)));
    }
    if (pose_equal(offset, part->pose)) return;
    crowd_note_alteration(world, part, NULL);
    part->jumps += snaps || vec3_distance(offset.position, part->pose.position) > PART_MAX_TRAVEL * world_stud(world);
    part->pose = offset;
    part_place_collider(world, part);
    if (world->def.flat) part_configure_collider(world, part);
}

static void reach(Walk *walk, Part *part) {
    if (part->visited) return;
    part->visited = true;
    array_push(&walk->reached, part);
}

/* Reaches all that is welded to those from `first` on. */
static void spread(Walk *walk, uint32_t first) {
    for (uint32_t i = first; i < walk->reached.count; i++) {
        const Part *part = walk->reached.items[i];
        for (const ConstraintLink *link = part->links; link; link = link->next) {
            Part *other = link_welded_part(link);
            const Motor *motor = constraint_as_motor(link->constraint);
            if (!other || other->anchored || other->visited) continue;
            if (motor)
                array_push(&walk->crossings, (Crossing){motor, part, other});
            else
                reach(walk, other);
        }
    }
}

/* Mounts are measured only when the group changes, so that rounding does not add up. */
static void drive(Walk *walk, Crossing crossing) {
    InstanceId id = crossing.motor->weld.constraint.instance.id;
    bool forward = crossing.motor->weld.constraint.ends[1] == crossing.far;
    Pose before = crossing.far->pose;
    Pose after =
        pose_mul(crossing.near->pose, forward ? crossing.motor->relation : pose_inverse(crossing.motor->relation));
    uint32_t first = walk->reached.count;
    reach(walk, crossing.far);
    spread(walk, first);
    for (uint32_t i = first; i < walk->reached.count; i++) {
        Part *part = walk->reached.items[i];
        bool is_new = !instance_id_equal(part_rare(part)->motor, id);
        if (walk->regrouped || is_new)
            set_driver(walk, part, id, part == crossing.far ? POSE_IDENTITY : pose_within(before, part->pose));
        put(walk->world, part, pose_mul(after, part_rare(part)->mount), is_new);
    }
}

/* An anchored part may hold many clusters, so the walk begins at this one's links to it. */
static void begin_at_anchors(Walk *walk, Part *start) {
    Assemblies *all = walk->world->assemblies;
    cluster_find(all, start);
    array_each(Part *, part, &all->found) (*part)->visited = false;
    array_each(Part *, part, &all->found) {
        for (const ConstraintLink *link = (*part)->links; link; link = link->next) {
            const Part *anchor = link_welded_part(link);
            const Motor *motor = constraint_as_motor(link->constraint);
            if (!anchor || !anchor->anchored) continue;
            if (motor && anchor == start->assembly->root)
                array_push(&walk->crossings, (Crossing){motor, anchor, *part});
            else
                reach(walk, *part);
        }
    }
}

static void pose_cluster(Walk *walk, Part *start) {
    if (!start || start->anchored || start->visited || !start->assembly || !start->assembly->root) return;
    World *world = walk->world;
    Assembly *assembly = start->assembly;
    uint32_t first = walk->reached.count;
    walk->crossings.count = 0;
    if (assembly->anchored)
        begin_at_anchors(walk, start);
    else
        reach(walk, assembly->root);
    spread(walk, first);
    for (uint32_t i = first; i < walk->reached.count; i++)
        set_driver(walk, walk->reached.items[i], NO_INSTANCE, POSE_IDENTITY);
    /* A loose root may lie beyond a part1. It is then the root that has to move, and `base` that stays. */
    const Part *base = assembly->root;
    Pose base_before = POSE_IDENTITY;
    for (uint32_t i = 0; i < walk->crossings.count; i++) {
        Crossing crossing = walk->crossings.items[i];
        if (crossing.far->visited) continue;
        if (crossing.motor->weld.constraint.ends[0] == crossing.far &&
            instance_id_equal(part_rare(crossing.near)->motor, part_rare(base)->motor))
            base = crossing.far, base_before = base->pose;
        drive(walk, crossing);
    }
    if (assembly->anchored || assembly->root->is_character || pose_equal(base->pose, base_before)) return;
    Pose frame = pose_mul(pose_mul(assembly_frame(world, assembly), base_before), pose_inverse(base->pose));
    phys_body_teleport(world->physics, assembly->body,
                       world_flatten_pose(world, (Pose){frame.position, quat_unit(frame.orientation)}));
}

static Motor *acting_motor(const World *world, InstanceId id) {
    Motor *motor = (Motor *)world_instance(world, id);
    return motor && motor->weld.constraint.ends[0] ? motor : NULL;
}

static void pose_listed(World *world) {
    Rigs *rigs = world->rigs;
    Walk walk = {world, .regrouped = true};
    array_each(const InstanceId, id, &rigs->regrouped) pose_cluster(&walk, world_part(world, *id));
    walk.regrouped = false;
    array_each(const InstanceId, id, &rigs->changed) {
        const Motor *motor = acting_motor(world, *id);
        for (int end = 0; motor && end < 2; end++) pose_cluster(&walk, motor->weld.constraint.ends[end]);
    }
    array_each(Part *, part, &walk.reached) (*part)->visited = false;
    array_free(&walk.reached);
    array_free(&walk.crossings);
    rigs->changed.count = rigs->regrouped.count = 0;
}

/* True if it has changed. */
static bool take_relation(Posing *posing, Motor *motor) {
    Pose before = motor->relation;
    motor->relation = motor_relation(posing, motor, pose_mul(motor->c0, motor->transform));
    return !pose_equal(before, motor->relation);
}

void motors_flush(World *world) {
    if (!world->rigs->has_had_motors) return;
    Posing posing;
    posing_begin(&posing, world, (double)world->tick);
    array_each(const InstanceId, id, &world->rigs->changed)
        if (acting_motor(world, *id)) take_relation(&posing, acting_motor(world, *id));
    pose_listed(world);
}

static void forget_undriven(World *world) {
    InstanceIds *driven = &world->rigs->driven;
    uint32_t kept = 0;
    array_each(const InstanceId, id, driven) {
        Part *part = world_part(world, *id);
        if (part && part_is_driven(part))
            driven->items[kept++] = *id;
        else if (part)
            ((PartRare *)world_own_rare(&part->instance))->listed_as_driven = false;
    }
    driven->count = kept;
}

void motors_before_step(World *world) {
    Rigs *rigs = world->rigs;
    if (!rigs->has_had_motors) return;
    Posing posing;
    posing_begin(&posing, world, (double)world->tick + 1);
    uint32_t kept = 0;
    array_each(const InstanceId, id, &rigs->motors) {
        Motor *motor = (Motor *)world_instance(world, *id);
        if (!motor || !(motor->listed = motor->weld.constraint.instance.active)) continue;
        rigs->motors.items[kept++] = *id;
        if (motor->weld.constraint.ends[0] && take_relation(&posing, motor)) array_push(&rigs->changed, *id);
    }
    rigs->motors.count = kept;
    pose_listed(world);
    forget_undriven(world);
}
