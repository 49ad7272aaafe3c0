#include "server/game/move_bounds.h"

#include "world/assembly.h"
#include "world/classes/containers.h"

/* Seconds. */
#define JITTER 0.02f /* by which a position may be ahead of its clock or behind, as with a fixed step */
#define SLACK 0.08f  /* of level motion that can be saved up */
#define TREND 0.045f /* over which a fall is measured, and half as long as a rise is */
#define STALL 0.12f  /* a frame so long that a game may have stepped only a part of it */

#define LEEWAY 1.03f       /* on speeds and gravity, for other ways of integrating */
#define HEIGHT_LEEWAY 0.5f /* radii */
#define BRAKING 0.33f      /* the share of groundDeceleration by which it is sure to lose extra speed */
#define FAR_STUDS 64.0f    /* beyond its bounds, where nothing that it may have met would explain a move */

enum { MAX_SAMPLES = 8 }; /* along one stretch */

static float pull(const MoveBounds *bounds) { return -bounds->limits[LIMIT_GRAVITY] / LEEWAY; }

static float height_gained(const MoveBounds *bounds, float speed) {
    return speed > 0 ? speed * speed / (2 * max_f(pull(bounds), 1e-6f)) : 0;
}

static float speed_gained(const MoveBounds *bounds, float drop) {
    return sqrtf(2 * max_f(pull(bounds), 0) * max_f(drop, 0)) * LEEWAY;
}

static float jump_height(const MoveBounds *bounds) {
    return height_gained(bounds, bounds->limits[LIMIT_JUMP] * LEEWAY);
}

static float floating_speed(const MoveBounds *bounds, const Footing *footing) {
    const float *limits = bounds->limits;
    return max_f(limits[LIMIT_FLY],
                 max_f(footing->ladder ? limits[LIMIT_CLIMB] : 0, footing->water ? limits[LIMIT_SWIM] : 0));
}

/* It is at `height`, and may jump from `floor`. That takes nothing from one that was thrown upward. */
static void support(MoveBounds *bounds, const Mover *mover, float height, float floor, float lift) {
    float jump = (bounds->limits[LIMIT_JUMP] + lift) * LEEWAY;
    float thrown = min_f(bounds->apex, height + height_gained(bounds, bounds->thrown));
    bounds->rise = max_f(jump, bounds->thrown);
    bounds->apex = max_f(floor + height_gained(bounds, jump), max_f(thrown, height));
    bounds->ceiling = bounds->mark = height;
    bounds->floor = floor;
    bounds->coyote = mover->params->coyote_time + JITTER;
    bounds->marked = 0;
    bounds->stalled = false;
}

static void take_footing(MoveBounds *bounds, const Mover *mover, const Footing *footing) {
    float height = bounds->position.y, floating = floating_speed(bounds, footing);
    bounds->on_floor = footing->floor;
    bounds->afloat = floating > 0;
    bounds->peak = max_f(bounds->peak, height);
    if (footing->floor || bounds->afloat) {
        support(bounds, mover, height, height, footing->lift + floating);
        bounds->dive = max_f(bounds->dive, footing->lift + floating);
    } else if (footing->steep > 0) {
        /* It may slide slowly, or be turned upward, but gains no energy. */
        if (bounds->rise < 0) bounds->apex = min_f(bounds->apex, height + jump_height(bounds));
        bounds->rise = max_f(bounds->rise, speed_gained(bounds, bounds->apex - height));
        bounds->ceiling = bounds->mark = height;
        bounds->marked = 0;
    }
    if (!footing->floor) return;
    bounds->ascent = max_f(bounds->ascent, 2 * jump_height(bounds) + mover->params->step_height);
    if (!footing->on_edge) bounds->peak = height, bounds->dive = footing->lift + floating;
}

void move_bounds_begin(MoveBounds *bounds, const Mover *mover, Vec3 position, Vec3 velocity, const Footing *footing) {
    MoveBounds fresh = {.position = position, .ceiling = position.y, .apex = position.y, .peak = position.y};
    for (int i = 0; i < LIMIT_COUNT; i++) fresh.limits[i] = bounds->limits[i];
    *bounds = fresh;
    bounds->mark = position.y;
    bounds->ascent = jump_height(bounds) + mover->params->step_height;
    take_footing(bounds, mover, footing);
    move_bounds_launch(bounds, velocity);
}

void move_bounds_launch(MoveBounds *bounds, Vec3 velocity) {
    float height = bounds->position.y, rise = max_f(velocity.y, 0) * LEEWAY;
    bounds->speed = max_f(bounds->speed, vec3_length(level(velocity)));
    bounds->dive = max_f(bounds->dive, -velocity.y);
    bounds->rise = max_f(bounds->rise, rise);
    bounds->thrown = max_f(bounds->thrown, rise);
    bounds->ceiling = max_f(bounds->ceiling, height);
    bounds->apex = max_f(bounds->apex, height + height_gained(bounds, rise));
    bounds->ascent += height_gained(bounds, rise);
    if (rise > 0) bounds->coyote = max_f(bounds->coyote, STALL); /* it may take effect at any time in a frame */
    bounds->mark = height;
    bounds->marked = 0;
}

static bool keeps_speed(MoveBounds *bounds, const Mover *mover, const Stretch *stretch, const Footing *footing,
                        float distance) {
    const float *limits = bounds->limits;
    float floating = floating_speed(bounds, footing), own = max_f(limits[LIMIT_WALK], floating);
    if ((bounds->on_floor && footing->floor && stretch->seconds < STALL) || floating > 0) {
        const MoverParams *params = mover->params;
        float braking = BRAKING * min_f(params->ground_deceleration, params->ground_acceleration);
        bounds->speed -= braking * stretch->air_seconds;
    } else {
        Vec3 gravity = vec3_scale(world_workspace(mover->world)->gravity, mover->params->gravity_scale);
        bounds->speed = max_f(bounds->speed, limits[LIMIT_AIR]) + vec3_length(level(gravity)) * stretch->seconds;
    }
    float share = max_f(footing->steep, bounds->on_floor ? 0 : footing->tilt);
    float turned = share * (speed_gained(bounds, bounds->peak - stretch->to.y) + bounds->dive) +
                   (bounds->on_floor && footing->floor ? 0 : footing->glance * max_f(bounds->rise, 0));
    bounds->speed = max_f(bounds->speed, own + footing->drift + turned);
    float left = bounds->slack + bounds->speed * LEEWAY * stretch->seconds - distance;
    bounds->slack = min_f(left, bounds->speed * SLACK);
    return left >= -CONTACT_GAP * mover->capsule.half.x;
}

/* Between two claims it may have glanced off something, or landed and jumped again. Adds the first to `footing`, and
 * returns the height of the second, or -INFINITY. */
static float look_between(const MoveBounds *bounds, const Scene *scene, const Stretch *stretch, float reach,
                          Footing *footing) {
    Vec3 from = bounds->position;
    float floor = -INFINITY, distance;
    if (bounds->on_floor && footing->floor) return floor;
    float length = vec3_distance(from, stretch->to), radius = scene->mover->capsule.half.x;
    int count = (int)min_f(1 + 2 * length / radius, MAX_SAMPLES);
    for (int i = bounds->on_floor; i < count; i++) {
        Vec3 at = vec3_lerp(from, stretch->to, (float)i / (float)count);
        Footing met = i ? scene_footing(scene, at, min_f(length / 5, radius / 2)) : (Footing){0};
        footing->steep = max_f(footing->steep, met.steep);
        footing->tilt = max_f(footing->tilt, met.tilt);
        footing->glance = max_f(footing->glance, met.glance);
        footing->drift = max_f(footing->drift, met.drift);
        footing->lift = max_f(footing->lift, met.lift);
        if (met.floor) floor = max_f(floor, at.y);
        if (scene_floor_below(scene, at, reach, &distance)) floor = max_f(floor, at.y - distance);
    }
    return min_f(floor, bounds->apex);
}

/* It may as well have passed over that floor on its way up. */
static void allow_footfall(MoveBounds *bounds, const Mover *mover, float floor, float lift) {
    float apex = bounds->rise > 0 ? bounds->apex : -INFINITY;
    support(bounds, mover, max_f(bounds->position.y, floor), floor, lift);
    bounds->apex = max_f(bounds->apex, apex);
}

/* Returns the highest that the ceiling has been meanwhile. */
static float let_fall(MoveBounds *bounds, const Mover *mover, const Stretch *stretch) {
    float seconds = stretch->air_seconds, free = min_f(bounds->coyote, seconds), rest = seconds - free;
    float highest = bounds->ceiling + max_f(bounds->rise, 0) * stretch->seconds, before = bounds->rise;
    bounds->coyote -= free;
    bounds->thrown = max_f(bounds->thrown - max_f(pull(bounds), 0) * seconds, 0);
    bounds->rise -= pull(bounds) * rest;
    if (bounds->rise < 0 && mover->params->fall_drag < 1)
        bounds->rise *= (float)maths_pow(mover->params->fall_drag, rest);
    bounds->ceiling += before * free + (before + bounds->rise) / 2 * rest;
    bounds->ceiling += max_f(before, 0) * (stretch->seconds - seconds);
    if (pull(bounds) <= 0) return bounds->ceiling;
    bounds->ceiling = min_f(bounds->ceiling, bounds->apex);
    return max_f(min_f(highest, bounds->apex), bounds->ceiling);
}

/* Its last moments show how much of a jump it has left, which tells hovering long before a whole jump is over. */
static void follow_trend(MoveBounds *bounds, const Mover *mover, const Stretch *stretch) {
    float height = stretch->to.y;
    bounds->marked += stretch->air_seconds;
    bool unsure = bounds->coyote > 0 || stretch->air_seconds < stretch->seconds;
    if (height > bounds->position.y && height > bounds->floor + mover->capsule.half.x) bounds->coyote = 0;
    if (!unsure && bounds->marked < (height > bounds->mark ? 2 * TREND : TREND)) return;
    if (!unsure) {
        float gain = height - bounds->mark, least = bounds->marked - JITTER;
        float rise = gain / (gain > 0 ? least : least + 2 * JITTER) - pull(bounds) * least / 2;
        if (rise < 0 && mover->params->fall_drag < 1) rise *= (float)maths_pow(mover->params->fall_drag, least);
        bounds->rise = min_f(bounds->rise, rise);
        bounds->ceiling = min_f(bounds->ceiling, height + max_f(rise, 0) * JITTER);
    }
    bounds->mark = height;
    bounds->marked = 0;
}

static float ledge_allowed(const Mover *mover, float distance) {
    return mover->params->step_height + distance * slide_steepest_rise(mover);
}

static bool keeps_height(MoveBounds *bounds, const Mover *mover, const Stretch *stretch, const Footing *footing,
                         float distance) {
    float height = stretch->to.y, floating = floating_speed(bounds, footing);
    float leeway = HEIGHT_LEEWAY * mover->capsule.half.x + (footing->lift + floating) * (stretch->seconds + JITTER);
    bool held = footing->floor || floating > 0 || footing->steep > 0;
    float highest = let_fall(bounds, mover, stretch);
    float ceiling = held ? highest : bounds->ceiling;
    ceiling += fabsf(bounds->rise) * JITTER;
    if (pull(bounds) > 0) ceiling = min_f(ceiling, bounds->apex);
    if (bounds->on_floor && footing->floor)
        ceiling = max_f(ceiling, bounds->position.y + ledge_allowed(mover, distance));
    if (height > ceiling + leeway) return false;
    if (!held) follow_trend(bounds, mover, stretch);
    if (floating <= 0 && !bounds->afloat) return true;
    float most = max_f(bounds->ascent, 2 * jump_height(bounds) + mover->params->step_height);
    float gain = (floating + footing->lift) * LEEWAY * stretch->seconds - (height - bounds->position.y);
    bounds->ascent = min_f(bounds->ascent + gain, most);
    return bounds->ascent >= -leeway;
}

static float deepest_drop(const MoveBounds *bounds, const Mover *mover, const Stretch *stretch, float distance) {
    float speed = speed_gained(bounds, bounds->peak - stretch->to.y) + bounds->dive;
    return speed * (stretch->seconds + JITTER) + ledge_allowed(mover, distance) + mover->capsule.half.x;
}

/* Two claims may be far enough apart for it to have gone over something, or around it. */
static bool finds_a_way(const MoveBounds *bounds, const Scene *scene, const Stretch *stretch, float hop, float spare) {
    Vec3 from = bounds->position, to = stretch->to, way = level(vec3_sub(to, from));
    if (!scene_blocks(scene, (Vec3[]){from, to}, 2, stretch->ridden, stretch->ridden_start)) return true;
    for (int i = 0; i <= 2; i++) {
        float top = max_f(from.y, to.y) + hop * (float)i / 2;
        Vec3 over[] = {from, vec3(from.x, top, from.z), vec3(to.x, top, to.z), to};
        if (!scene_blocks(scene, over, COUNT_OF(over), stretch->ridden, stretch->ridden_start)) return true;
    }
    if (scene->mover->world->def.flat) return false;
    static const float bends[] = {0.25f, -0.25f, 0.5f, -0.5f};
    for (const float *bend = bends; bend < bends + COUNT_OF(bends); bend++) {
        Vec3 around[] = {from, vec3_add_scaled(vec3_lerp(from, to, 0.5f), vec3_cross(way, UP), *bend), to};
        if (vec3_length(way) * (sqrtf(1 + 4 * *bend * *bend) - 1) <= spare &&
            !scene_blocks(scene, around, COUNT_OF(around), stretch->ridden, stretch->ridden_start))
            return true;
    }
    return false;
}

/* A part that has since moved on may have lifted it, or the client still has a floor that is gone. */
static bool excuse_height(MoveBounds *bounds, const Scene *scene, const Stretch *stretch, float far) {
    Vec3 half = scene->mover->capsule.half, feet = vec3_add_scaled(stretch->to, UP, -half.y);
    Aabb below = aabb_swept(aabb_around(feet, vec3_splat(half.x)), vec3(0, -min_f(jump_height(bounds), far), 0));
    float top = feet.y;
    bool lifted = stretch->to.y < bounds->position.y + 2 * half.y && scene_moves_near(scene, bounds->position, half.x);
    if (!lifted && !scene_lost_floor(scene, below, &top)) return false;
    support(bounds, scene->mover, stretch->to.y, top + half.y, 0);
    return true;
}

Foul move_bounds_check(MoveBounds *bounds, const Scene *scene, const Stretch *given, Footing *footing) {
    Mover *mover = scene->mover;
    Stretch stretch = *given;
    Vec3 from = bounds->position, way = vec3_sub(stretch.to, from);
    float distance = vec3_length(level(way)), radius = mover->capsule.half.x;
    float far = FAR_STUDS * max_f(world_stud(mover->world), radius);
    for (int i = 0; i < LIMIT_GRAVITY; i++) far += bounds->limits[i] * stretch.seconds;
    if (distance > far + 2 * bounds->speed * stretch.seconds) return FOUL_SPEED;
    if (way.y > far + 2 * max_f(bounds->rise, 0) * stretch.seconds) return FOUL_FLIGHT;
    if (-way.y > deepest_drop(bounds, mover, &stretch, distance)) return FOUL_SPEED;

    float bounce = min_f(bounds->limits[LIMIT_JUMP] * stretch.seconds, jump_height(bounds));
    float hop = bounce / 2 + min_f(mover->params->step_height, distance);
    float reach = min_f(bounce + max_f(-way.y, 0) + CONTACT_GAP * radius, far);
    Aabb box = aabb_swept(aabb_around(from, mover->capsule.half), way);
    box = aabb_grown(box, radius + distance / 2);
    box.min.y -= reach, box.max.y += hop;
    scene_gather(scene, box, stretch.travel);
    *footing = scene_footing(scene, stretch.to, 0);
    float footfall = look_between(bounds, scene, &stretch, reach, footing);

    /* A controller may get out of what has come upon it by any side. */
    Vec3 escape = scene_escape(scene, from, stretch.placed);
    float in_hand = bounds->slack += escape.x;
    if (escape.y > 0) support(bounds, mover, from.y + escape.y, from.y + escape.y, footing->lift);
    if (!keeps_speed(bounds, mover, &stretch, footing, distance)) return FOUL_SPEED;
    if (!finds_a_way(bounds, scene, &stretch, hop, in_hand + bounds->speed * stretch.seconds - distance))
        return FOUL_WALL;
    if (footfall > -INFINITY) allow_footfall(bounds, mover, footfall, max_f(footing->lift, bounds->dive));
    if (stretch.air_seconds > STALL && !bounds->stalled) bounds->stalled = true, stretch.air_seconds = 0;
    if (!keeps_height(bounds, mover, &stretch, footing, distance) && !excuse_height(bounds, scene, &stretch, far))
        return FOUL_FLIGHT;
    bounds->position = stretch.to;
    take_footing(bounds, mover, footing);
    return FOUL_NONE;
}
