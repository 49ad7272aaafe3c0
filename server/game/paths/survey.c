#include "server/game/paths/survey.h"

#include "world/assembly.h"

/* In radii. */
#define STRIDE 0.71f
#define NEAR 0.05f
#define LADDER_REACH 1.6f
#define LADDER_DROP 256.0f
#define LOCATE_REACH 2000.0f

#define DROP_HEIGHTS 4.0f
#define SQUARELY 0.97f     /* the cosine within which it faces a ladder that it takes */
#define SAFE_PERCH_Y 0.85f /* of the normal on an edge: its centre is about half a radius beyond */

enum { MAX_CLIMB_STEPS = 300, MAX_IDLE_STEPS = 20, WORK_MOVER_STEP = 8 };

void survey_begin(Surveyor *surveyor, World *world, const MoverParams *params, uint16_t disabled) {
    surveyor->mover.world = world;
    surveyor->mover.surveys = true;
    surveyor->mover.swims = !(disabled >> STATE_SWIMMING & 1) && params->swim_speed > 0;
    surveyor->params = *params;
    surveyor->params.follow_slopes = true;
    surveyor->disabled = disabled;
    surveyor->radius = mover_capsule(params).half.x;
}

static bool allows(const Surveyor *surveyor, CharacterState state) { return !(surveyor->disabled >> state & 1); }

static void look_afresh(Surveyor *surveyor, Vec3 position) {
    probe_begin(&surveyor->mover, NO_INSTANCE, &surveyor->params, position);
}

float survey_level_gap(const Surveyor *surveyor) {
    return clamp_f(surveyor->params.step_height, surveyor->radius / 2, surveyor->params.height / 2);
}

bool survey_stand(Surveyor *surveyor, Vec3 position, float reach, Stand *stand) {
    Mover *mover = &surveyor->mover;
    look_afresh(surveyor, position);
    position.y += 2 * mover->skin;
    if (!probe_sweep(mover, position, vec3(0, -reach - 2 * mover->skin, 0), &stand->floor)) return false;
    stand->position = vec3_add_scaled(position, UP, -max_f(stand->floor.distance, 0));
    return true;
}

static bool is_ladder(const Obstacle *obstacle) { return part_rare(obstacle->part)->climbable; }

static bool is_plain(const Mover *mover, Aabb box) {
    array_each(const Obstacle, obstacle, &mover->obstacles)
        if ((is_ladder(obstacle) || obstacle->placed.filter.flags & PHYS_FLUID) && aabb_overlaps(obstacle->bounds, box))
            return false;
    return true;
}

/* A flat face of a convex part has no holes between two points on it, so one sweep does for the whole way. */
static bool cross_face(Surveyor *surveyor, const Stand *from, Vec3 way, Stand *end) {
    Mover *mover = &surveyor->mover;
    Vec3 normal = from->floor.normal;
    if (!from->floor.part || !is_floor(mover, normal)) return false;
    PhysPlaced floor = phys_collider_placed(mover->world->physics, from->floor.part->collider);
    way.y = -vec3_dot(way, normal) / normal.y;
    Vec3 point = vec3_add(from->floor.point, way), lift = vec3(0, 4 * mover->skin, 0);
    PhysHit hit;
    Bump bump;
    mover->work += MOVER_WORK_TEST;
    if (floor.shape.kind >= PHYS_HULLS ||
        !phys_placed_cast(mover->world->physics, &floor, NULL, (Pose){vec3_add(point, lift), QUAT_IDENTITY},
                          vec3_scale(lift, -2), &hit) ||
        vec3_dot(hit.normal, normal) < 0.9999f ||
        probe_sweep(mover, vec3_add_scaled(from->position, lift, 0.5f), way, &bump))
        return false;
    *end = *from;
    end->position = vec3_add(from->position, way);
    end->floor.point = point;
    return true;
}

static bool is_safe(Surveyor *surveyor, Vec3 position, const Bump *floor) {
    float reach = surveyor->params.height / 2 + surveyor->params.step_height + surveyor->radius;
    Bump below;
    return floor->normal.y >= SAFE_PERCH_Y || probe_ray(&surveyor->mover, position, vec3(0, -reach, 0), &below);
}

/* The mover takes hold of a ladder that it walks into. */
static bool would_grip(Surveyor *surveyor, Vec3 position, Vec3 way) {
    Bump ladder;
    return allows(surveyor, STATE_CLIMBING) && probe_ladder(&surveyor->mover, position, &ladder) &&
           vec3_dot(vec3_unit(way), vec3_unit(level(ladder.normal))) < -0.2f;
}

Trial survey_walk(Surveyor *surveyor, const Stand *from, Vec3 goal, bool slides) {
    Mover *mover = &surveyor->mover;
    Trial trial = {OUTCOME_THERE, *from};
    Vec3 way = level(vec3_sub(goal, from->position));
    float stride = STRIDE * surveyor->radius, near = NEAR * surveyor->radius + 2 * mover->skin;
    Aabb box = aabb_grown(aabb_swept(aabb_around(from->position, mover->capsule.half), way), surveyor->radius);
    box.min.y -= surveyor->params.step_height, box.max.y += surveyor->params.step_height;
    probe_cover(mover, box);
    bool plain = is_plain(mover, box);
    if (plain && cross_face(surveyor, from, way, &trial.end)) return trial;
    for (int left = (int)(vec3_length(way) / stride) + 3; vec3_length(way) > near; left--) {
        Stand *at = &trial.end;
        Vec3 step = vec3_limit_length(way, stride);
        float foothold = max_f(at->floor.point.y - (at->position.y - mover->capsule.half.y), 0);
        Slide slide = slide_on_foot(mover, at->position, foothold, VEC3_ZERO, step);
        Vec3 gone = level(vec3_sub(slide.position, at->position));
        trial.outcome = OUTCOME_BRINK;
        if (!slide.grounded || !is_safe(surveyor, slide.position, &slide.floor)) return trial;
        trial.outcome = OUTCOME_BLOCKED;
        plain = is_plain(mover, aabb_grown(aabb_around(slide.position, mover->capsule.half), surveyor->radius));
        if (!left || (!plain && would_grip(surveyor, slide.position, step))) return trial;
        bool deflected = vec3_distance(gone, step) > near;
        if (deflected && !slides) return trial;
        *at = (Stand){slide.position, slide.floor};
        trial.wet |= !plain && mover->swims && (survey_is_afloat(at) || probe_water(mover, at->position));
        if (deflected && vec3_dot(gone, step) < 0.2f * vec3_length_squared(step)) return trial;
        way = level(vec3_sub(goal, at->position));
    }
    trial.outcome = OUTCOME_THERE;
    return trial;
}

bool survey_joins(Surveyor *surveyor, Vec3 from, Vec3 to, bool *wet) {
    Stand stand;
    if (!survey_stand(surveyor, from, surveyor->radius, &stand)) return false;
    Trial trial = survey_walk(surveyor, &stand, to, false);
    if (wet) *wet = trial.wet;
    return trial.outcome == OUTCOME_THERE && fabsf(trial.end.position.y - to.y) <= survey_level_gap(surveyor);
}

bool survey_is_by_ladder(Surveyor *surveyor, Vec3 position) {
    Mover *mover = &surveyor->mover;
    Aabb box = aabb_grown(aabb_around(position, mover->capsule.half), 2 * surveyor->radius);
    probe_cover(mover, box);
    array_each(const Obstacle, obstacle, &mover->obstacles)
        if (is_ladder(obstacle) && aabb_overlaps(obstacle->bounds, box)) return true;
    return false;
}

bool survey_drop(Surveyor *surveyor, const Stand *from, Vec3 way, Vec3 *landing) {
    Mover *mover = &surveyor->mover;
    float reach = DROP_HEIGHTS * surveyor->params.height;
    if (survey_is_by_ladder(surveyor, from->position)) reach = max_f(reach, LADDER_DROP * surveyor->radius);
    Vec3 start = vec3_add_scaled(from->position, UP, surveyor->radius / 4);
    for (int radii = 2; radii <= 3; radii++) {
        Vec3 out = vec3_scale(way, (float)radii * surveyor->radius), over = vec3_add(start, out);
        Bump bump;
        if (probe_sweep(mover, start, out, &bump) || !probe_sweep(mover, over, vec3(0, -reach, 0), &bump)) return false;
        *landing = vec3_add_scaled(over, UP, -bump.distance);
        if (is_floor(mover, bump.normal) && from->position.y - landing->y > surveyor->params.step_height)
            return is_safe(surveyor, *landing, &bump);
    }
    return false;
}

bool survey_ladder(Surveyor *surveyor, Vec3 position, Vec3 *way) {
    Mover *mover = &surveyor->mover;
    float nearest = LADDER_REACH * surveyor->radius;
    *way = VEC3_ZERO;
    if (!allows(surveyor, STATE_CLIMBING) || surveyor->params.climb_speed <= 0) return false;
    probe_cover(mover, aabb_grown(aabb_around(position, mover->capsule.half), nearest));
    array_each(const Obstacle, obstacle, &mover->obstacles) {
        if (!is_ladder(obstacle)) continue;
        PhysGap gaps[PHYS_MAX_GAPS];
        uint32_t found = phys_placed_gaps(mover->world->physics, &obstacle->placed, &mover->capsule,
                                          (Pose){position, QUAT_IDENTITY}, nearest, gaps);
        mover->work += MOVER_WORK_TEST;
        for (const PhysGap *gap = gaps; gap < gaps + found; gap++) {
            if (gap->distance >= nearest || is_floor(mover, vec3_abs(gap->normal))) continue;
            nearest = gap->distance;
            *way = vec3_unit(world_flatten(mover->world, level(vec3_neg(gap->normal))));
        }
    }
    return !vec3_is_zero(*way);
}

/* The middle of an upright ladder needs no simulating. */
static void skip_rungs(Surveyor *surveyor, MoverState *state) {
    Vec3 up = vec3(0, surveyor->params.height / 2, 0);
    Bump bump;
    if (!probe_sweep(&surveyor->mover, state->position, up, &bump) &&
        probe_ladder(&surveyor->mover, vec3_add_scaled(state->position, up, 2), &bump))
        state->position = vec3_add(state->position, up);
}

Vec3 survey_climbing_move(Vec3 foot, Vec3 way, Vec3 position, float radius) {
    Vec3 side = vec3_cross(way, UP);
    return vec3_unit(vec3_add_scaled(way, side, clamp_f(2 * vec3_dot(vec3_sub(foot, position), side) / radius, -1, 1)));
}

bool survey_climb(Surveyor *surveyor, Vec3 position, Vec3 way, Vec3 *top) {
    MoverParams params = surveyor->params;
    params.walk_speed = max_f(params.walk_speed, 10 * surveyor->radius);
    params.auto_rotate = true;
    MoverState state = {position, .facing = way, .disabled = surveyor->disabled, .grounded = true};
    bool swims = surveyor->mover.swims;
    surveyor->mover.swims = false;
    MoverInput input = {0};
    float highest = position.y;
    bool climbed = false, landed = false;
    for (int step = 0, idle = 0; step < MAX_CLIMB_STEPS && idle < (climbed ? 3 : 1) * MAX_IDLE_STEPS && !landed;
         step++) {
        input_set_move(&input, survey_climbing_move(position, way, state.position, surveyor->radius));
        mover_step(&surveyor->mover, NO_INSTANCE, &params, &input, NULL, &state);
        surveyor->mover.work += WORK_MOVER_STEP;
        if (!climbed && state.state == STATE_CLIMBING && vec3_dot(state.facing, way) < SQUARELY) break;
        if (state.state == STATE_CLIMBING) climbed = true, skip_rungs(surveyor, &state);
        idle = state.position.y > highest + surveyor->mover.skin ? 0 : idle + 1;
        highest = max_f(highest, state.position.y);
        landed = climbed && state.grounded && state.foothold < surveyor->radius / 20 + surveyor->mover.skin;
        if (climbed && state.grounded && !landed) {
            Bump below;
            landed = probe_ray(&surveyor->mover, state.position, vec3(0, -params.height / 2 - surveyor->radius / 2, 0),
                               &below);
        }
    }
    surveyor->mover.swims = swims;
    look_afresh(surveyor, position);
    *top = state.position;
    return landed && top->y > position.y + survey_level_gap(surveyor);
}

bool survey_is_open(Surveyor *surveyor, const Stand *stand, float reach) {
    Mover *mover = &surveyor->mover;
    Vec3 half = vec3_add(mover->capsule.half, vec3(reach, -surveyor->radius / 8, mover->world->def.flat ? 0 : reach));
    Aabb box = aabb_around(stand->position, half);
    probe_cover(mover, aabb_grown(box, surveyor->radius + surveyor->params.step_height));
    if (!is_plain(mover, aabb_grown(box, surveyor->radius))) {
        array_each(const Obstacle, obstacle, &mover->obstacles)
            if (is_ladder(obstacle)) return false;
    }
    array_each(const Obstacle, obstacle, &mover->obstacles) {
        PhysShapeKind kind = obstacle->placed.shape.kind;
        if (!obstacle->solid || kind == PHYS_HEIGHT_FIELD ||
            (obstacle->part == stand->floor.part && kind < PHYS_HULLS) || !aabb_overlaps(obstacle->bounds, box))
            continue;
        mover->work += MOVER_WORK_TEST;
        if (phys_placed_distance(mover->world->physics, &obstacle->placed, &(PhysShape){PHYS_BOX, half},
                                 (Pose){stand->position, QUAT_IDENTITY}, mover->skin) <= 0)
            return false;
    }
    return true;
}

static bool holds_point(const Mover *mover, const Part *part, Vec3 point) {
    PhysPlaced placed = phys_collider_placed(mover->world->physics, part->collider);
    return phys_placed_distance(mover->world->physics, &placed, &(PhysShape){PHYS_SPHERE, vec3_splat(mover->skin)},
                                (Pose){point, QUAT_IDENTITY}, mover->skin) <= mover->skin;
}

bool survey_locate(Surveyor *surveyor, Vec3 point, const Part *beside, Vec3 *position) {
    Mover *mover = &surveyor->mover;
    Vec3 over = vec3(0, surveyor->params.height, 0), far = vec3(0, LOCATE_REACH * surveyor->radius, 0);
    Bump above, floor;
    look_afresh(surveyor, point);
    bool covered = probe_ray(mover, vec3_add(point, over), vec3_scale(over, -1.01f), &above);
    if (covered && above.part != beside && !part_rare(above.part)->water && holds_point(mover, above.part, point)) {
        floor = above;
    } else if (!probe_ray(mover, point, vec3_neg(far), &floor)) {
        if (covered) floor = above;
        if (!covered && !probe_ray(mover, vec3_add(point, far), vec3_neg(far), &floor)) return false;
    }
    *position = vec3(point.x, floor.point.y + surveyor->params.height / 2, point.z);
    return true;
}

Vec3 survey_surface(Surveyor *surveyor, Vec3 position) {
    enum { MAX_LAYERS = 8 }; /* of water parts on top of each other */
    Mover *mover = &surveyor->mover;
    Vec3 top = position;
    look_afresh(surveyor, position);
    const Part *water;
    for (int i = 0;
         mover->swims && i < MAX_LAYERS && (water = probe_water(mover, vec3_add_scaled(top, UP, 3 * mover->skin)));
         i++) {
        PhysPlaced placed = phys_collider_placed(mover->world->physics, water->collider);
        Vec3 above = vec3(top.x, phys_shape_bounds(&placed.shape, placed.pose).max.y + surveyor->radius, top.z);
        PhysHit hit;
        if (!phys_placed_cast(mover->world->physics, &placed, NULL, (Pose){above, QUAT_IDENTITY}, vec3_sub(top, above),
                              &hit))
            break;
        top = hit.point;
    }
    Bump roof;
    return probe_sweep(mover, position, vec3_sub(top, position), &roof) ? position : top;
}
