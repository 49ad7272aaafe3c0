#include "world/constraints/freedoms.h"

static void describe(World *world, Jointed *jointed, PhysJointDef *def, bool fresh) {
    const Pivoted *own = &jointed->pivoted;
    def->kind = PHYS_RIGID;
    if (!fresh) return;
    bool attached[2] = {own->attachments[0].generation, own->attachments[1].generation};
    if (attached[0] && attached[1]) {
        def->frame_a = pivoted_local_frame(world, own, 0);
        def->frame_b = pivoted_local_frame(world, own, 1);
    } else if (!attached[0] && !attached[1] && vec3_is_zero(own->pivots[0]) && vec3_is_zero(own->pivots[1])) {
        Pose a = pivoted_world_frame(world, own, 0), b = pivoted_world_frame(world, own, 1);
        def->frame_a.position = pose_unapply(a, b.position);
    }
}

const ConstraintClass rigid_class = {
    {
        .name = "RigidConstraint",
        .base = &jointed_class,
        .size = sizeof(Jointed),
        .doc = "Holds two bodies as one: attachment on attachment, pivot on pivot, or without either as they lie.",
    },
    .excludes = true,
    .describe = describe,
};
