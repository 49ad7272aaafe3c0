/* Where a motor puts its second part. The server and each client work this out for themselves. */
#include "world/rig/animator.h"
#include "world/rig/motor.h"

static const Layers *layers_of(Posing *posing, const Instance *animated) {
    if (posing->animated == animated) return &posing->layers;
    posing->animated = animated;
    if (animated->class->flags & CLASS_CHARACTER)
        character_layers(posing->world, (const Character *)animated, posing->tick, &posing->layers);
    else
        animator_layers(posing->world, animator_of(posing->world, animated), posing->tick, &posing->layers);
    return &posing->layers;
}

static Pose animation_of(Posing *posing, const Instance *motor) {
    const World *world = posing->world;
    for (const Instance *above = world_at(world, motor->parent); above; above = world_at(world, above->parent))
        if (animator_of(world, above)) return layers_blend(world, layers_of(posing, above), motor->name);
    return POSE_IDENTITY;
}

Pose motor_relation(Posing *posing, const Motor *motor, Pose joint) {
    Pose relation =
        pose_mul(pose_mul(joint, animation_of(posing, &motor->weld.constraint.instance)), pose_inverse(motor->c1));
    const Character *character =
        motor->limb[0] ? world_character(posing->world, motor_class.first_end(posing->world, &motor->weld.constraint))
                       : NULL;
    if (!character) return relation;
    skeleton_take(&posing->skeleton, posing->world, character);
    const Limb *limb = skeleton_find(&posing->skeleton, motor->limb);
    if (!limb) return relation;
    const Layers *layers = layers_of(posing, &character->settings.instance);
    return pose_mul(skeleton_limb_pose(&posing->skeleton, posing->world, layers, limb), relation);
}
