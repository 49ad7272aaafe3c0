#include "physics/solver/spin.h"

#define SLICE 0.06f /* radians */

enum { MOST_SLICES = 32 };

/* Turns about one axis of inertia by what its moment differs from the middle one's. */
static void precess(Quat *axes, Vec3 *momentum, Vec3 rates) {
    if (vec3_is_zero(rates)) return;
    Quat turn = turn_by(vec3_mul(*momentum, rates));
    *axes = quat_mul(*axes, turn);
    *momentum = quat_unrotate(turn, *momentum);
}

/* The rotation is split into turns that are each exact (McLachlan, 1993). That keeps the angular momentum, the energy
 * does not drift, and for a body with two equal moments it is exact. */
void spin_freely(Vec3 moments, Quat *axes, Vec3 *spin, float seconds) {
    float middle = middle_of(moments);
    bool round = vec3_least(moments) == middle || middle == vec3_greatest(moments);
    float slices = round ? 1 : min_f(ceilf(vec3_length(*spin) * seconds / SLICE), MOST_SLICES);
    Vec3 rates =
        vec3_scale(vec3_sub(divided(vec3_splat(1), moments), vec3_splat(1 / middle)), seconds / max_f(slices, 1));
    Vec3 light = vec3_scale(vec3_max(rates, VEC3_ZERO), 0.5f), heavy = vec3_min(rates, VEC3_ZERO);
    Vec3 momentum = vec3_mul(quat_unrotate(*axes, *spin), moments);
    for (int slice = 0; slice < (int)slices; slice++) {
        precess(axes, &momentum, light);
        precess(axes, &momentum, heavy);
        precess(axes, &momentum, light);
    }
    *axes = quat_unit(quat_mul(*axes, turn_by(vec3_scale(momentum, seconds / middle))));
    /* Both turned together: the last turn was about the momentum, and so left it as the body sees it. */
    *spin = quat_rotate(*axes, divided(momentum, moments));
}
