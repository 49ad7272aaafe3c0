/* Being moved by other things: parts that sweep through the capsule, other characters, and being crushed. */
#include "base/rotation.h"
#include "world/assembly.h"
#include "world/character/probe.h"

enum { MAX_SWEEP_STEPS = 64, ESCAPE_TRIES = 28 };

#define SWEEP_STRIDE 0.4f /* radii that a part may come in before it is looked at again */
#define CRUSHED 0.1f      /* radii that an anchored part may stay in it */
#define ESCAPE_GROWTH 1.25f

Vec3 pushed_aside(Mover *mover, Vec3 position, Vec3 way) {
    mover->ignores_characters = true;
    position = slide_freely(mover, position, VEC3_ZERO, way, false).position;
    mover->ignores_characters = false;
    return position;
}

/* A short way is left to the pushing out, which cannot take it out on the wrong side. */
Vec3 pushed_by_still_parts(Mover *mover, Vec3 position, Vec3 ridden) {
    if (vec3_length(ridden) < SWEEP_STRIDE * mover->capsule.half.x) return position;
    Vec3 start = vec3_sub(position, ridden);
    Bump wall;
    mover->ignores_pushers = mover->ignores_loose = true;
    probe_rewind(mover, 0);
    if (probe_sweep(mover, start, ridden, &wall))
        position = slide_freely(mover, start, VEC3_ZERO, ridden, false).position;
    mover->ignores_pushers = mover->ignores_loose = false;
    probe_rewind(mover, 0);
    return position;
}

/* How far the nearest surface of a passer may have moved against the capsule. */
static float travel_of(const Mover *mover, const Passer *passer, Vec3 position) {
    const Part *part = world_part(mover->world, passer->part);
    if (!passer->pushes || !part || !part->collider.generation) return 0;
    Pose now = probe_pose(mover->world, part);
    Vec3 start = vec3_sub(position, mover->ridden);
    float turn = 2 * vec3_length(quat_vector(quat_mul(now.orientation, quat_inverse(passer->before.orientation))));
    float travel = vec3_distance(pose_unapply(now, position), pose_unapply(passer->before, start));
    return travel + turn * min_f(mover->capsule.half.y, vec3_length(part->size) / 2);
}

Vec3 pushed_by_passers(Mover *mover, Vec3 position, Vec3 ridden, bool airborne) {
    mover->ridden = ridden;
    float travel = 0;
    for (uint32_t i = 0; i < mover->passer_count; i++)
        travel = max_f(travel, travel_of(mover, &mover->passers[i], position));
    int steps = (int)min_f(ceilf(travel / (SWEEP_STRIDE * mover->capsule.half.x)), MAX_SWEEP_STEPS);
    for (int step = 1; step < steps; step++) {
        probe_rewind(mover, 1 - (float)step / (float)steps);
        position = slide_out(mover, position, airborne).position;
    }
    if (steps > 1) probe_rewind(mover, 0);
    return position;
}

/* A small loose part cannot hold it, and a character without mass is held by none. */
static bool crushes(const Mover *mover, const Bump *bump) {
    if (!bump->part) return false;
    Vec3 size = bump->part->size, half = mover->capsule.half;
    if (!bump->loose) return -bump->distance > CRUSHED * half.x;
    return mover->params->mass > 0 && -bump->distance > CRUSHED_BY_LOOSE * half.x &&
           (bump->pushes || size.x * size.y * size.z > 8 * half.x * half.y * half.z);
}

static bool is_crushed(Mover *mover, Vec3 position) {
    Bump bumps[MOVER_MAX_PLANES];
    uint32_t count = probe_overlaps(mover, position, bumps);
    for (uint32_t i = 0; i < count; i++)
        if (crushes(mover, &bumps[i])) return true;
    return false;
}

/* A sweep passes out of what it starts in, so it finds only the other walls on the way. */
static bool can_reach(Mover *mover, Vec3 from, Vec3 way) {
    Bump bump;
    return !probe_sweep(mover, from, way, &bump) && !probe_is_buried(mover, vec3_add(from, way));
}

Vec3 pushed_free(Mover *mover, Vec3 position) {
    static const Vec3 ways[] = {{0, 1, 0},       {1, 0, 0},        {-1, 0, 0},       {0, 0, 1},        {0, 0, -1},
                                {0.7f, 0, 0.7f}, {-0.7f, 0, 0.7f}, {0.7f, 0, -0.7f}, {-0.7f, 0, -0.7f}};
    if (!is_crushed(mover, position)) return position;
    mover->ignores_characters = true;
    Vec3 found = VEC3_ZERO;
    float distance = mover->capsule.half.x / 2;
    for (int tried = 0; tried < ESCAPE_TRIES && vec3_is_zero(found); tried++, distance *= ESCAPE_GROWTH)
        for (size_t i = 0; i < (mover->world->def.flat ? 3 : COUNT_OF(ways)) && vec3_is_zero(found); i++)
            if (can_reach(mover, position, vec3_scale(ways[i], distance))) found = vec3_scale(ways[i], distance);
    /* Shut in on all sides, it goes up through whatever is there. */
    for (distance = mover->capsule.half.x; vec3_is_zero(found) && distance < 2 * PART_MAX_SIZE;
         distance *= ESCAPE_GROWTH)
        if (!probe_is_buried(mover, vec3_add_scaled(position, UP, distance))) found = vec3(0, distance, 0);
    mover->ignores_characters = false;
    mover->holds.count = 0;
    return vec3_add(position, found);
}

/* Toward `wish` if it can, else to the front, a side or the back: the first that is free and has a floor. */
Vec3 pushed_off_seat(Mover *mover, Vec3 position, const Part *seat, Vec3 wish) {
    Pose pose = probe_pose(mover->world, seat);
    Vec3 half = part_shape(seat).half, own = mover->capsule.half;
    const Vec3 ways[] = {quat_unrotate(pose.orientation, wish), {0, 0, -1}, {-1, 0, 0}, {1, 0, 0}, {0, 0, 1}};
    for (const Vec3 *local = ways; local < ways + COUNT_OF(ways); local++) {
        Vec3 way = vec3_unit(world_flatten(mover->world, level(quat_rotate(pose.orientation, *local))));
        float extent = vec3_dot(vec3_abs(quat_unrotate(pose.orientation, way)), half);
        way = vec3_scale(way, extent + 1.25f * own.x);
        Vec3 down = vec3(0, -(2 * half.y + own.y + mover->params->step_height + own.x), 0);
        Bump floor;
        if (!vec3_is_zero(way) && can_reach(mover, vec3_add_scaled(position, UP, mover->skin), way) &&
            probe_ray(mover, vec3_add(position, way), down, &floor) && is_floor(mover, floor.normal))
            return vec3_add(position, way);
    }
    return position;
}

void mover_displace(Mover *mover, InstanceId self, const MoverParams *params, Vec3 way, const Push *cause,
                    MoverState *state) {
    probe_begin(mover, self, params, state->position);
    mover->passers = cause->passers, mover->passer_count = cause->passer_count;
    mover->ignores_pushers = true;
    Vec3 position = pushed_aside(mover, state->position, way);
    mover->ignores_pushers = false;
    state->anchor =
        vec3_add(state->anchor, quat_unrotate(state->ground_pose.orientation, vec3_sub(position, state->position)));
    state->position = position;
}
