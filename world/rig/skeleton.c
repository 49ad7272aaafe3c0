#include "world/rig/skeleton.h"

#include "world/classes/containers.h"
#include "world/rig/motor.h"

#include <string.h>

enum { MAX_VISITS = 1024 };

/* The parts and joints of a template. */
typedef struct Pieces {
    const Part *parts[RIG_MAX_LIMBS];
    const Constraint *joints[2 * RIG_MAX_LIMBS];
    uint32_t part_count, joint_count, visits;
} Pieces;

static void gather(Pieces *pieces, const World *world, const Instance *parent) {
    world_each_child(world, child, parent) {
        if (++pieces->visits > MAX_VISITS) return;
        if (child->class == &animation_class) continue;
        if (class_is(child->class, &part_class)) {
            if (pieces->part_count < COUNT_OF(pieces->parts)) pieces->parts[pieces->part_count++] = (const Part *)child;
        } else if (child->class == &motor_class.class || child->class == &weld_class.class) {
            if (pieces->joint_count < COUNT_OF(pieces->joints))
                pieces->joints[pieces->joint_count++] = (const Constraint *)child;
        }
        gather(pieces, world, child);
    }
}

/* NULL if it is none of them, or has been taken. */
static const Part *take_part(Pieces *pieces, InstanceId id) {
    for (uint32_t i = 0; i < pieces->part_count; i++) {
        const Part *part = pieces->parts[i];
        if (!part || !instance_id_equal(part->instance.id, id)) continue;
        pieces->parts[i] = NULL;
        return part;
    }
    return NULL;
}

/* Its `primaryPart`, or else where the motors lead back to from its first part. */
static const Part *take_root(Pieces *pieces, const Model *template) {
    const Part *primary = take_part(pieces, template->primary_part);
    if (primary) return primary;
    InstanceId root = pieces->parts[0]->instance.id, first = root;
    for (uint32_t steps = 0, i = 0; i < pieces->joint_count && steps < RIG_MAX_LIMBS; i++) {
        const Constraint *joint = pieces->joints[i];
        if (constraint_as_motor(joint) && instance_id_equal(joint->part1, root))
            root = joint->part0, steps++, i = UINT32_MAX;
    }
    primary = take_part(pieces, root);
    return primary ? primary : take_part(pieces, first);
}

static Limb *add_limb(Skeleton *skeleton, const World *world, const Part *part, int32_t parent) {
    Limb *limb = &skeleton->limbs[skeleton->count++];
    *limb = (Limb){part->instance.name, NULL,          parent,        part->shape, part->size,
                   part->color,         POSE_IDENTITY, POSE_IDENTITY, part};
    if (parent >= 0)
        limb->c0 = pose_within(world_part_pose(world, skeleton->limbs[parent].part), world_part_pose(world, part));
    return limb;
}

/* Adds all that is joined to the limbs from `first` on. */
static void add_joined(Skeleton *skeleton, const World *world, Pieces *pieces, uint32_t first) {
    for (uint32_t i = first; i < skeleton->count; i++) {
        InstanceId id = skeleton->limbs[i].part->instance.id;
        for (uint32_t j = 0; j < pieces->joint_count; j++) {
            const Constraint *joint = pieces->joints[j];
            const Motor *motor = constraint_as_motor(joint);
            const Part *part = instance_id_equal(joint->part0, id)             ? take_part(pieces, joint->part1)
                               : !motor && instance_id_equal(joint->part1, id) ? take_part(pieces, joint->part0)
                                                                               : NULL;
            Limb *limb = part ? add_limb(skeleton, world, part, (int32_t)i) : NULL;
            if (!limb || !motor) continue;
            limb->joint = joint->instance.name;
            limb->c0 = pose_mul(motor->c0, motor->transform);
            limb->mount = pose_inverse(motor->c1);
        }
    }
}

/* A part that nothing joins is welded to the root. */
static void build(Skeleton *skeleton, const World *world, const Model *template) {
    Pieces pieces;
    pieces.part_count = pieces.joint_count = pieces.visits = 0;
    gather(&pieces, world, &template->instance);
    if (!pieces.part_count) return;
    add_limb(skeleton, world, take_root(&pieces, template), -1)->joint = "Root";
    add_joined(skeleton, world, &pieces, 0);
    for (uint32_t i = 0; i < pieces.part_count; i++) {
        if (!pieces.parts[i]) continue;
        add_limb(skeleton, world, take_part(&pieces, pieces.parts[i]->instance.id), 0);
        add_joined(skeleton, world, &pieces, skeleton->count - 1);
    }
}

static void build_default(Skeleton *skeleton) {
    float scale = skeleton->height / DEFAULT_RIG_HEIGHT;
    for (; skeleton->count < DEFAULT_RIG_LIMBS; skeleton->count++) {
        Limb *limb = &skeleton->limbs[skeleton->count];
        *limb = default_rig[skeleton->count];
        limb->size = vec3_scale(limb->size, scale);
        limb->c0.position = vec3_scale(limb->c0.position, scale);
        limb->mount.position = vec3_scale(limb->mount.position, scale);
    }
}

void skeleton_take(Skeleton *skeleton, const World *world, const Character *character) {
    const Instance *template = world_instance(world, character->settings.rig_template);
    float height = character->settings.params.height;
    if (skeleton->count && skeleton->template == template && (template || skeleton->height == height)) return;
    skeleton->count = 0;
    skeleton->template = template;
    skeleton->height = height;
    if (template) build(skeleton, world, (const Model *)template);
    if (!skeleton->count) build_default(skeleton);
    float ways[RIG_MAX_LIMBS];
    skeleton->reach = 0;
    for (uint32_t i = 0; i < skeleton->count; i++) {
        const Limb *limb = &skeleton->limbs[i];
        ways[i] = (i ? ways[limb->parent] : 0) + vec3_length(limb->c0.position) + vec3_length(limb->mount.position);
        skeleton->reach = max_f(skeleton->reach, ways[i] + vec3_length(limb->size) / 2);
    }
}

const Limb *skeleton_find(const Skeleton *skeleton, const char *name) {
    for (const Limb *limb = skeleton->limbs; limb < skeleton->limbs + skeleton->count; limb++)
        if (strcmp(limb->name, name) == 0) return limb;
    return NULL;
}

/* Triangles and height fields cannot be those of a loose body, and count as their box. */
PhysShape limb_shape(const Limb *limb) {
    PhysShape shape =
        part_shape(limb->part ? limb->part : &(Part){{.class = &part_class}, .size = limb->size, .shape = limb->shape});
    bool is_solid = shape.kind != PHYS_MESH && shape.kind != PHYS_HEIGHT_FIELD;
    return is_solid ? shape : (PhysShape){PHYS_BOX, .half = vec3_scale(limb->size, 0.5f)};
}

static Pose within_parent(const World *world, const Layers *layers, const Limb *limb) {
    Pose joint = limb->joint ? pose_mul(limb->c0, layers_blend(world, layers, limb->joint)) : limb->c0;
    return pose_mul(joint, limb->mount);
}

Pose skeleton_limb_pose(const Skeleton *skeleton, const World *world, const Layers *layers, const Limb *limb) {
    Pose own = within_parent(world, layers, limb);
    return limb->parent < 0
               ? own
               : pose_mul(skeleton_limb_pose(skeleton, world, layers, &skeleton->limbs[limb->parent]), own);
}

void skeleton_pose(const Skeleton *skeleton, const World *world, const Layers *layers, Pose poses[RIG_MAX_LIMBS]) {
    for (uint32_t i = 0; i < skeleton->count; i++) {
        Pose own = within_parent(world, layers, &skeleton->limbs[i]);
        poses[i] = i ? pose_mul(poses[skeleton->limbs[i].parent], own) : own;
    }
}
