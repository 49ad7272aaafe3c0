#include "server/game/allowance.h"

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
#define FAR_STUDS 64.0f    /* beyond its allowance, where nothing that it may have met would explain a move */

enum { MAX_SAMPLES = 8 }; /* along one stretch */

static float pull(const Allowance *allowance) { return -allowance->limits[LIMIT_GRAVITY] / LEEWAY; }

static float height_gained(const Allowance *allowance, float speed) {
    return speed > 0 ? speed * speed / (2 * max_f(pull(allowance), 1e-6f)) : 0;
}

static float speed_gained(const Allowance *allowance, float drop) {
    return sqrtf(2 * max_f(pull(allowance), 0) * max_f(drop, 0)) * LEEWAY;
}

static float jump_height(const Allowance *allowance) {
    return height_gained(allowance, allowance->limits[LIMIT_JUMP] * LEEWAY);
}

static float floating_speed(const Allowance *allowance, const Footing *footing) {
    const float *limits = allowance->limits;
    return max_f(limits[LIMIT_FLY],
                 max_f(footing->ladder ? limits[LIMIT_CLIMB] : 0, footing->water ? limits[LIMIT_SWIM] : 0));
}

/* It is at `height`, and may jump from `floor`. That takes nothing from one that was thrown upward. */
static void support(Allowance *allowance, const Mover *mover, float height, float floor, float lift) {
    float jump = (allowance->limits[LIMIT_JUMP] + lift) * LEEWAY;
    float thrown = min_f(allowance->apex, height + height_gained(allowance, allowance->thrown));
    allowance->rise = max_f(jump, allowance->thrown);
    allowance->apex = max_f(floor + height_gained(allowance, jump), max_f(thrown, height));
    allowance->ceiling = allowance->mark = height;
    allowance->floor = floor;
    allowance->coyote = mover->params->coyote_time + JITTER;
    allowance->marked = 0;
    allowance->stalled = false;
}

static void take_footing(Allowance *allowance, const Mover *mover, const Footing *footing) {
    float height = allowance->position.y, floating = floating_speed(allowance, footing);
    allowance->on_floor = footing->floor;
    allowance->afloat = floating > 0;
    allowance->peak = max_f(allowance->peak, height);
    if (footing->floor || allowance->afloat) {
        support(allowance, mover, height, height, footing->lift + floating);
        allowance->dive = max_f(allowance->dive, footing->lift + floating);
    } else if (footing->steep > 0) {
        /* It may slide slowly, or be turned upward, but gains no energy. */
        if (allowance->rise < 0) allowance->apex = min_f(allowance->apex, height + jump_height(allowance));
        allowance->rise = max_f(allowance->rise, speed_gained(allowance, allowance->apex - height));
        allowance->ceiling = allowance->mark = height;
        allowance->marked = 0;
    }
    if (!footing->floor) return;
    allowance->ascent = max_f(allowance->ascent, 2 * jump_height(allowance) + mover->params->step_height);
    if (!footing->on_edge) allowance->peak = height, allowance->dive = footing->lift + floating;
}

void allowance_begin(Allowance *allowance, const Mover *mover, Vec3 position, Vec3 velocity, const Footing *footing) {
    Allowance fresh = {.position = position, .ceiling = position.y, .apex = position.y, .peak = position.y};
    for (int i = 0; i < LIMIT_COUNT; i++) fresh.limits[i] = allowance->limits[i];
    *allowance = fresh;
    allowance->mark = position.y;
    allowance->ascent = jump_height(allowance) + mover->params->step_height;
    take_footing(allowance, mover, footing);
    allowance_launch(allowance, velocity);
}

void allowance_launch(Allowance *allowance, Vec3 velocity) {
    float height = allowance->position.y, rise = max_f(velocity.y, 0) * LEEWAY;
    allowance->speed = max_f(allowance->speed, vec3_length(level(velocity)));
    allowance->dive = max_f(allowance->dive, -velocity.y);
    allowance->rise = max_f(allowance->rise, rise);
    allowance->thrown = max_f(allowance->thrown, rise);
    allowance->ceiling = max_f(allowance->ceiling, height);
    allowance->apex = max_f(allowance->apex, height + height_gained(allowance, rise));
    allowance->ascent += height_gained(allowance, rise);
    if (rise > 0) allowance->coyote = max_f(allowance->coyote, STALL); /* it may take effect at any time in a frame */
    allowance->mark = height;
    allowance->marked = 0;
}

static bool keeps_speed(Allowance *allowance, const Mover *mover, const Stretch *stretch, const Footing *footing,
                        float distance) {
    const float *limits = allowance->limits;
    float floating = floating_speed(allowance, footing), own = max_f(limits[LIMIT_WALK], floating);
    if ((allowance->on_floor && footing->floor && stretch->seconds < STALL) || floating > 0) {
        const MoverParams *params = mover->params;
        float braking = BRAKING * min_f(params->ground_deceleration, params->ground_acceleration);
        allowance->speed -= braking * stretch->air_seconds;
    } else {
        Vec3 gravity = vec3_scale(world_workspace(mover->world)->gravity, mover->params->gravity_scale);
        allowance->speed = max_f(allowance->speed, limits[LIMIT_AIR]) + vec3_length(level(gravity)) * stretch->seconds;
    }
    float share = max_f(footing->steep, allowance->on_floor ? 0 : footing->tilt);
    float turned = share * (speed_gained(allowance, allowance->peak - stretch->to.y) + allowance->dive) +
                   (allowance->on_floor && footing->floor ? 0 : footing->glance * max_f(allowance->rise, 0));
    allowance->speed = max_f(allowance->speed, own + footing->drift + turned);
    float left = allowance->slack + allowance->speed * LEEWAY * stretch->seconds - distance;
    allowance->slack = min_f(left, allowance->speed * SLACK);
    return left >= -CONTACT_GAP * mover->capsule.half.x;
}

/* Between two claims it may have glanced off something, or landed and jumped again. Adds the first to `footing`, and
 * returns the height of the second, or -INFINITY. */
static float look_between(const Allowance *allowance, const Scene *scene, const Stretch *stretch, float reach,
                          Footing *footing) {
    Vec3 from = allowance->position;
    float floor = -INFINITY, distance;
    if (allowance->on_floor && footing->floor) return floor;
    float length = vec3_distance(from, stretch->to), radius = scene->mover->capsule.half.x;
    int count = (int)min_f(1 + 2 * length / radius, MAX_SAMPLES);
    for (int i = allowance->on_floor; i < count; i++) {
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
    return min_f(floor, allowance->apex);
}

/* It may as well have passed over that floor on its way up. */
static void allow_footfall(Allowance *allowance, const Mover *mover, float floor, float lift) {
    float apex = allowance->rise > 0 ? allowance->apex : -INFINITY;
    support(allowance, mover, max_f(allowance->position.y, floor), floor, lift);
    allowance->apex = max_f(allowance->apex, apex);
}

/* Returns the highest that the ceiling has been meanwhile. */
static float let_fall(Allowance *allowance, const Mover *mover, const Stretch *stretch) {
    float seconds = stretch->air_seconds, free = min_f(allowance->coyote, seconds), rest = seconds - free;
    float highest = allowance->ceiling + max_f(allowance->rise, 0) * stretch->seconds, before = allowance->rise;
    allowance->coyote -= free;
    allowance->thrown = max_f(allowance->thrown - max_f(pull(allowance), 0) * seconds, 0);
    allowance->rise -= pull(allowance) * rest;
    if (allowance->rise < 0 && mover->params->fall_drag < 1)
        allowance->rise *= (float)maths_pow(mover->params->fall_drag, rest);
    allowance->ceiling += before * free + (before + allowance->rise) / 2 * rest;
    allowance->ceiling += max_f(before, 0) * (stretch->seconds - seconds);
    if (pull(allowance) <= 0) return allowance->ceiling;
    allowance->ceiling = min_f(allowance->ceiling, allowance->apex);
    return max_f(min_f(highest, allowance->apex), allowance->ceiling);
}

/* Its last moments show how much of a jump it has left, which tells hovering long before a whole jump is over. */
static void follow_trend(Allowance *allowance, const Mover *mover, const Stretch *stretch) {
    float height = stretch->to.y;
    allowance->marked += stretch->air_seconds;
    bool unsure = allowance->coyote > 0 || stretch->air_seconds < stretch->seconds;
    if (height > allowance->position.y && height > allowance->floor + mover->capsule.half.x) allowance->coyote = 0;
    if (!unsure && allowance->marked < (height > allowance->mark ? 2 * TREND : TREND)) return;
    if (!unsure) {
        float gain = height - allowance->mark, least = allowance->marked - JITTER;
        float rise = gain / (gain > 0 ? least : least + 2 * JITTER) - pull(allowance) * least / 2;
        if (rise < 0 && mover->params->fall_drag < 1) rise *= (float)maths_pow(mover->params->fall_drag, least);
        allowance->rise = min_f(allowance->rise, rise);
        allowance->ceiling = min_f(allowance->ceiling, height + max_f(rise, 0) * JITTER);
    }
    allowance->mark = height;
    allowance->marked = 0;
}

static float ledge_allowed(const Mover *mover, float distance) {
    return mover->params->step_height + distance * slide_steepest_rise(mover);
}

static bool keeps_height(Allowance *allowance, const Mover *mover, const Stretch *stretch, const Footing *footing,
                         float distance) {
    float height = stretch->to.y, floating = floating_speed(allowance, footing);
    float leeway = HEIGHT_LEEWAY * mover->capsule.half.x + (footing->lift + floating) * (stretch->seconds + JITTER);
    bool held = footing->floor || floating > 0 || footing->steep > 0;
    float highest = let_fall(allowance, mover, stretch);
    float ceiling = held ? highest : allowance->ceiling;
    ceiling += fabsf(allowance->rise) * JITTER;
    if (pull(allowance) > 0) ceiling = min_f(ceiling, allowance->apex);
    if (allowance->on_floor && footing->floor)
        ceiling = max_f(ceiling, allowance->position.y + ledge_allowed(mover, distance));
    if (height > ceiling + leeway) return false;
    if (!held) follow_trend(allowance, mover, stretch);
    if (floating <= 0 && !allowance->afloat) return true;
    float most = max_f(allowance->ascent, 2 * jump_height(allowance) + mover->params->step_height);
    float gain = (floating + footing->lift) * LEEWAY * stretch->seconds - (height - allowance->position.y);
    allowance->ascent = min_f(allowance->ascent + gain, most);
    return allowance->ascent >= -leeway;
}

static float deepest_drop(const Allowance *allowance, const Mover *mover, const Stretch *stretch, float distance) {
    float speed = speed_gained(allowance, allowance->peak - stretch->to.y) + allowance->dive;
    return speed * (stretch->seconds + JITTER) + ledge_allowed(mover, distance) + mover->capsule.half.x;
}

/* Two claims may be far enough apart for it to have gone over something, or around it. */
static bool finds_a_way(const Allowance *allowance, const Scene *scene, const Stretch *stretch, float hop,
                        float spare) {
    Vec3 from = allowance->position, to = stretch->to, way = level(vec3_sub(to, from));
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
static bool excuse_height(Allowance *allowance, const Scene *scene, const Stretch *stretch, float far) {
    Vec3 half = scene->mover->capsule.half, feet = vec3_add_scaled(stretch->to, UP, -half.y);
    Aabb below = aabb_swept(aabb_around(feet, vec3_splat(half.x)), vec3(0, -min_f(jump_height(allowance), far), 0));
    float top = feet.y;
    bool lifted =
        stretch->to.y < allowance->position.y + 2 * half.y && scene_moves_near(scene, allowance->position, half.x);
    if (!lifted && !scene_lost_floor(scene, below, &top)) return false;
    support(allowance, scene->mover, stretch->to.y, top + half.y, 0);
    return true;
}

Foul allowance_spend(Allowance *allowance, const Scene *scene, const Stretch *given, Footing *footing) {
    Mover *mover = scene->mover;
    Stretch stretch = *given;
    Vec3 from = allowance->position, way = vec3_sub(stretch.to, from);
    float distance = vec3_length(level(way)), radius = mover->capsule.half.x;
    float far = FAR_STUDS * max_f(world_stud(mover->world), radius);
    for (int i = 0; i < LIMIT_GRAVITY; i++) far += allowance->limits[i] * stretch.seconds;
    if (distance > far + 2 * allowance->speed * stretch.seconds) return FOUL_SPEED;
    if (way.y > far + 2 * max_f(allowance->rise, 0) * stretch.seconds) return FOUL_FLIGHT;
    if (-way.y > deepest_drop(allowance, mover, &stretch, distance)) return FOUL_SPEED;

    float bounce = min_f(allowance->limits[LIMIT_JUMP] * stretch.seconds, jump_height(allowance));
    float hop = bounce / 2 + min_f(mover->params->step_height, distance);
    float reach = min_f(bounce + max_f(-way.y, 0) + CONTACT_GAP * radius, far);
    Aabb box = aabb_swept(aabb_around(from, mover->capsule.half), way);
    box = aabb_grown(box, radius + distance / 2);
    box.min.y -= reach, box.max.y += hop;
    scene_gather(scene, box, stretch.travel);
    *footing = scene_footing(scene, stretch.to, 0);
    float footfall = look_between(allowance, scene, &stretch, reach, footing);

    /* A controller may get out of what has come upon it by any side. */
    Vec3 escape = scene_escape(scene, from, stretch.placed);
    float in_hand = allowance->slack += escape.x;
    if (escape.y > 0) support(allowance, mover, from.y + escape.y, from.y + escape.y, footing->lift);
    if (!keeps_speed(allowance, mover, &stretch, footing, distance)) return FOUL_SPEED;
    if (!finds_a_way(allowance, scene, &stretch, hop, in_hand + allowance->speed * stretch.seconds - distance))
        return FOUL_WALL;
    if (footfall > -INFINITY) allow_footfall(allowance, mover, footfall, max_f(footing->lift, allowance->dive));
    if (stretch.air_seconds > STALL && !allowance->stalled) allowance->stalled = true, stretch.air_seconds = 0;
    if (!keeps_height(allowance, mover, &stretch, footing, distance) && !excuse_height(allowance, scene, &stretch, far))
        return FOUL_FLIGHT;
    allowance->position = stretch.to;
    take_footing(allowance, mover, footing);
    return FOUL_NONE;
}
