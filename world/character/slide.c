/* Moving the capsule as far as it gets, and on along what it meets. */
#include "world/character/probe.h"

enum { MAX_BUMPS = 5, MAX_PUSHES = 4 };

#define LEAST_PERCH_Y 0.05f /* of the normal where it stands on an edge */

static bool planes_allow(const Planes *planes, Vec3 v, float slack) {
    for (uint32_t i = 0; i < planes->count; i++)
        if (vec3_dot(v, planes->normals[i]) < -slack) return false;
    return true;
}

/* The nearest vector that goes against none: itself, along one plane, along the crease of two, or zero. */
static Vec3 planes_clip(const Planes *planes, Vec3 v) {
    if (planes_allow(planes, v, 0)) return v;
    float slack = 1e-5f * vec3_length(v);
    Vec3 best = VEC3_ZERO;
    for (uint32_t i = 0; i < planes->count; i++) {
        Vec3 normal = planes->normals[i];
        for (uint32_t j = i; j < planes->count; j++) {
            Vec3 crease = vec3_unit(vec3_cross(normal, planes->normals[j]));
            Vec3 tried =
                i == j ? vec3_add_scaled(v, normal, -vec3_dot(v, normal)) : vec3_scale(crease, vec3_dot(v, crease));
            if (vec3_length_squared(tried) > vec3_length_squared(best) && planes_allow(planes, tried, slack))
                best = tried;
        }
    }
    return best;
}

/* Moves up to a bump, and returns the share of the motion that is left. */
static float advance(Vec3 *position, Vec3 motion, const Bump *bump) {
    float share = max_f(bump->distance, 0) / vec3_length(motion);
    *position = vec3_add_scaled(*position, motion, share);
    return 1 - share;
}

static void note_shove(Mover *mover, const Bump *bump, Vec3 velocity) {
    Vec3 direction = vec3_unit(level(vec3_neg(bump->normal)));
    float speed = vec3_dot(velocity, direction);
    if (bump->loose && !is_floor(mover, vec3_abs(bump->normal)) && speed > mover->shove.speed)
        mover->shove = (Shove){instance_id_unpack(bump->user), bump->point, direction, speed};
}

/* Running at a slope that is too steep to stand on gains no height. */
static Vec3 without_ramping(Vec3 v, Vec3 normal) {
    Vec3 wall = vec3_unit(level(normal));
    bool rises = normal.y > 0 && v.y - normal.y * vec3_dot(v, normal) > max_f(v.y, 0);
    return rises ? vec3_add_scaled(v, wall, -min_f(vec3_dot(v, wall), 0)) : v;
}

/* Steep slopes hold it if the way down between them is gentle enough. */
static bool is_wedged(const Mover *mover, const Planes *planes) {
    return planes->count > 1 &&
           1 + planes_clip(planes, vec3(0, -1, 0)).y >= mover->least_floor_y * mover->least_floor_y;
}

Slide slide_freely(Mover *mover, Vec3 position, Vec3 velocity, Vec3 motion, bool lands) {
    Slide slide = {position, velocity, motion};
    Planes planes = mover->holds;
    for (int i = 0; i < MAX_BUMPS; i++) {
        Vec3 way = planes_clip(&planes, slide.left);
        Bump bump;
        if (!probe_sweep(mover, slide.position, way, &bump)) {
            slide.position = vec3_add(slide.position, way);
            break;
        }
        slide.left = vec3_scale(slide.left, advance(&slide.position, way, &bump));
        note_shove(mover, &bump, slide.velocity);
        bool floor = is_floor(mover, bump.normal);
        if (!floor) {
            slide.left = without_ramping(slide.left, bump.normal);
            slide.velocity = without_ramping(slide.velocity, bump.normal);
        }
        planes_add(&planes, bump.normal);
        if (bump.normal.y > slide.floor.normal.y) slide.floor = bump;
        if (lands && motion.y <= 0 && (floor || (slide.floor.normal.y > 0 && is_wedged(mover, &planes)))) {
            slide.grounded = true;
            return slide;
        }
    }
    slide.velocity = planes_clip(&planes, slide.velocity);
    return slide;
}

/* A loose part that has not come at it pushes it nowhere, but for a floor that comes up under it. */
static const Bump *deepest_push(const Mover *mover, const Bump *bumps, uint32_t count, bool airborne) {
    const Bump *deepest = NULL;
    for (const Bump *bump = bumps; bump < bumps + count; bump++) {
        bool pushes = bump->pushes || (airborne && is_floor(mover, bump->normal));
        if (pushes && (!deepest || bump->distance < deepest->distance)) deepest = bump;
    }
    return deepest;
}

Slide slide_out(Mover *mover, Vec3 position, bool airborne) {
    Slide slide = {position};
    Bump bumps[MOVER_MAX_PLANES];
    uint32_t count = probe_overlaps(mover, position, bumps);
    const Bump *push;
    for (int i = 0; i < MAX_PUSHES && (push = deepest_push(mover, bumps, count, airborne)); i++) {
        Vec3 way = vec3_scale(push->normal, -push->distance);
        if (is_floor(mover, push->normal)) {
            way = vec3(0, -push->distance / max_f(push->normal.y, 0.5f), 0);
            slide.floor = *push;
            slide.grounded = true;
        }
        bool ignored = mover->ignores_characters;
        mover->ignores_characters = true;
        slide.position = slide_freely(mover, slide.position, VEC3_ZERO, way, false).position;
        mover->ignores_characters = ignored;
        count = probe_overlaps(mover, slide.position, bumps);
    }
    for (uint32_t i = 0; i < count; i++) planes_add(&mover->holds, bumps[i].normal);
    return slide;
}

float slide_steepest_rise(const Mover *mover) {
    float cosine = max_f(mover->least_floor_y, 0.1f);
    return sqrtf(1 - cosine * cosine) / cosine;
}

/* On an edge the capsule's normal is steep, so what counts is the surface just beyond. */
bool slide_can_stand(Mover *mover, const Bump *bump) {
    if (is_floor(mover, bump->normal)) return true;
    if (bump->normal.y < LEAST_PERCH_Y) return false;
    float inset = 2 * mover->skin, lift = inset * (slide_steepest_rise(mover) + 1);
    Vec3 outside = vec3_add_scaled(bump->point, bump->normal, lift);
    Vec3 above = vec3_add_scaled(vec3_add_scaled(bump->point, UP, lift), vec3_unit(level(bump->normal)), -inset);
    Bump top;
    return !probe_ray(mover, outside, vec3_sub(above, outside), &top) &&
           probe_ray(mover, above, vec3(0, -2 * lift, 0), &top) && is_floor(mover, top.normal);
}

typedef struct Stride {
    Vec3 position;
    Planes walls; /* level: those that take its speed */
    Bump blocker; /* the first wall, if `blocked` */
    bool blocked;
} Stride;

static Vec3 lifted(Vec3 way, const Planes *floors) {
    for (const Vec3 *floor = floors->normals; floor < floors->normals + floors->count; floor++)
        way.y = max_f(way.y, -(way.x * floor->x + way.z * floor->z) / floor->y);
    return way;
}

/* Goes up the floors that it meets below `top`, and along all else as along an upright wall. */
static Stride stride(Mover *mover, Vec3 position, Vec3 motion, float top) {
    Stride result = {position};
    Planes walls = {0}, floors = {0};
    for (const Vec3 *hold = mover->holds.normals; hold < mover->holds.normals + mover->holds.count; hold++)
        if (!is_floor(mover, vec3_abs(*hold))) planes_add(&walls, vec3_unit(level(*hold)));
    for (int i = 0; i < MAX_BUMPS; i++) {
        Vec3 way = lifted(planes_clip(&walls, motion), &floors);
        Bump bump;
        if (!probe_sweep(mover, result.position, way, &bump)) {
            result.position = vec3_add(result.position, way);
            break;
        }
        motion = vec3_scale(motion, advance(&result.position, way, &bump));
        if (is_floor(mover, bump.normal) && bump.point.y <= top) {
            planes_add(&floors, bump.normal);
            continue;
        }
        Vec3 under = way.y > 0 ? floors.normals[floors.count - 1] : UP;
        Vec3 wall = vec3_unit(level(vec3_add_scaled(bump.normal, under, -bump.normal.y / under.y)));
        planes_add(&walls, wall);
        /* It keeps leaning on what may give way. */
        if (!bump.loose || (!bump.part && mover->params->mass <= 0) || mover->params->push_force <= 0)
            planes_add(&result.walls, wall);
        if (!result.blocked) result.blocker = bump;
        result.blocked = true;
    }
    return result;
}

static void stand(const Mover *mover, Slide *slide, const Bump *floor) {
    /* Rounding must not make it tremble. */
    if (fabsf(floor->distance) > mover->skin / 10) slide->position.y -= max_f(floor->distance, -4 * mover->skin);
    slide->floor = *floor;
    slide->grounded = true;
}

/* Up, across and down again. It counts if it gets further than `low` did, onto something that is not above `top`. */
static bool step_up(Mover *mover, Slide *slide, Vec3 motion, const Stride *low, float top) {
    Vec3 raised = slide->position, rise = vec3(0, top - (raised.y - mover->capsule.half.y), 0);
    Bump ceiling, floor;
    if (probe_sweep(mover, raised, rise, &ceiling)) rise.y = max_f(ceiling.distance, 0);
    raised.y += rise.y;
    Stride high = stride(mover, raised, motion, top);
    if (vec3_dot(vec3_sub(high.position, low->position), motion) <= 1e-3f * vec3_length_squared(motion)) return false;
    float drop = rise.y + vec3_length(motion) * slide_steepest_rise(mover) + 4 * mover->skin;
    if (!probe_sweep(mover, high.position, vec3(0, -drop, 0), &floor) || floor.point.y > top ||
        !slide_can_stand(mover, &floor))
        return false;
    if (high.blocked) note_shove(mover, &high.blocker, slide->velocity);
    slide->position = high.position;
    slide->velocity = planes_clip(&high.walls, slide->velocity);
    stand(mover, slide, &floor);
    return true;
}

/* Down onto a floor that it touches no lower than `bottom`. */
static void step_down(Mover *mover, Slide *slide, float bottom) {
    Vec3 way = vec3(0, min_f(bottom - (slide->position.y - mover->capsule.half.y), 0) - mover->capsule.half.x, 0);
    Bump floor;
    if (!probe_sweep(mover, slide->position, way, &floor) || floor.point.y < bottom) return;
    if (slide_can_stand(mover, &floor)) {
        stand(mover, slide, &floor);
        return;
    }
    /* A steep side may be met just before the floor beside it. */
    Slide past = slide_freely(mover, slide->position, VEC3_ZERO, way, true);
    if (!past.grounded || past.floor.point.y < bottom ||
        vec3_length(level(vec3_sub(past.position, slide->position))) > mover->capsule.half.x / 4)
        return;
    slide->position = past.position;
    slide->floor = past.floor;
    slide->grounded = true;
}

Slide slide_on_foot(Mover *mover, Vec3 position, float foothold, Vec3 velocity, Vec3 motion) {
    const MoverParams *params = mover->params;
    Slide slide = {position, velocity};
    float footing = position.y - mover->capsule.half.y + foothold;
    Stride low = stride(mover, position, motion, INFINITY);
    if (low.blocked && params->step_height > 0 &&
        step_up(mover, &slide, motion, &low, footing + params->step_height + mover->skin))
        return slide;
    if (low.blocked) note_shove(mover, &low.blocker, velocity);
    slide.position = low.position;
    slide.velocity = planes_clip(&low.walls, velocity);
    float descent = max_f(params->step_height, vec3_length(motion) * slide_steepest_rise(mover) + foothold);
    step_down(mover, &slide, footing - (params->follow_slopes ? descent : 0) - 4 * mover->skin);
    return slide;
}
