#include "server/game/scene.h"

#include "world/assembly.h"
#include "world/character/crowd.h"

/* In radii. A client's own controller rounds corners in its own way, and sees moving parts only roughly. */
#define MOVING_CONTACT_GAP 0.75f
#define WALL_DEPTH 0.5f
#define TREMBLE 0.1f

#define ESCAPE_DEPTHS 8.0f /* the way out of a round part may be many times as long as the overlap is deep */
#define LEAST_LEAN 0.05f   /* the Y of a normal that is no longer a wall's */

enum { SPEED_TICKS = 2, STILL_TICKS = 20, MAX_CONTACTS = 16 };

static bool past_pose(const Scene *scene, const Part *part, double tick, Pose *pose) {
    return part && rewind_part(scene->rewind, scene->mover->world, part, tick, pose);
}

/* One that is awake but only trembles has not. */
static bool has_moved(const Scene *scene, const Part *part) {
    const Mover *mover = scene->mover;
    if (!part || !part->body.generation) return !part;
    Pose now = probe_pose(mover->world, part), then;
    for (int age = 0; age <= STILL_TICKS; age += STILL_TICKS / 2) {
        if (!past_pose(scene, part, scene->tick - age, &then)) return !world_part_sleeping(mover->world, part);
        Vec3 turn = quat_vector(quat_mul(now.orientation, quat_inverse(then.orientation)));
        if (vec3_distance(now.position, then.position) + vec3_length(turn) * vec3_length(part->size) >
            TREMBLE * mover->capsule.half.x)
            return true;
    }
    return false;
}

void scene_gather(const Scene *scene, Aabb box, float travel) {
    Mover *mover = scene->mover;
    probe_cover(mover, aabb_grown(box, travel));
    uint32_t kept = 0;
    array_each(Obstacle, obstacle, &mover->obstacles) {
        if (past_pose(scene, obstacle->part, scene->tick, &obstacle->placed.pose))
            obstacle->bounds = phys_shape_bounds(&obstacle->placed.shape, obstacle->placed.pose);
        if (aabb_overlaps(obstacle->bounds, box)) mover->obstacles.items[kept++] = *obstacle;
    }
    mover->obstacles.count = kept;
    mover->region = (Aabb){vec3_splat(-INFINITY), vec3_splat(INFINITY)};
}

/* A jump of the part carries nobody. */
static void note_motion(const Scene *scene, const Part *part, Pose pose, Vec3 point, Footing *footing) {
    if (!part) return;
    Vec3 velocity = quat_rotate(pose.orientation, part_rare(part)->surface_velocity);
    Pose before;
    if (past_pose(scene, part, scene->tick - SPEED_TICKS, &before)) {
        Vec3 way = vec3_sub(point, pose_apply(before, pose_unapply(pose, point)));
        if (vec3_length(way) <= SPEED_TICKS * PART_MAX_TRAVEL * world_stud(scene->mover->world))
            velocity = vec3_add_scaled(velocity, way, (float)TICKS_PER_SECOND / SPEED_TICKS);
    }
    footing->drift = max_f(footing->drift, vec3_length(level(velocity)));
    footing->lift = max_f(footing->lift, fabsf(velocity.y));
}

static uint32_t find_contacts(const Scene *scene, Vec3 position, float doubt, Bump contacts[MAX_CONTACTS],
                              Footing *footing) {
    const Mover *mover = scene->mover;
    uint32_t count = 0;
    array_each(const Obstacle, obstacle, &mover->obstacles) {
        if (!obstacle->solid && !part_rare(obstacle->part)->climbable) continue;
        float margin =
            doubt + mover->capsule.half.x * (has_moved(scene, obstacle->part) ? MOVING_CONTACT_GAP : CONTACT_GAP);
        if (!aabb_overlaps(obstacle->bounds, aabb_grown(aabb_around(position, mover->capsule.half), margin))) continue;
        PhysGap gaps[PHYS_MAX_GAPS];
        uint32_t found = phys_placed_gaps(mover->world->physics, &obstacle->placed, &mover->capsule,
                                          (Pose){position, QUAT_IDENTITY}, margin, gaps);
        for (const PhysGap *gap = gaps; gap < gaps + found; gap++) {
            note_motion(scene, obstacle->part, obstacle->placed.pose, gap->point, footing);
            if (obstacle->solid && count < MAX_CONTACTS)
                contacts[count++] = (Bump){obstacle->part, gap->point, gap->normal, gap->distance};
        }
    }
    return count;
}

/* Something else keeps it from sliding down this slope. */
static bool is_propped(const Bump *slope, const Bump *contacts, uint32_t count) {
    for (const Bump *other = contacts; other < contacts + count; other++)
        if (vec3_dot(level(other->normal), level(slope->normal)) < 0) return true;
    return false;
}

Footing scene_footing(const Scene *scene, Vec3 position, float doubt) {
    Mover *mover = scene->mover;
    const Part *water = probe_water(mover, vec3_add_scaled(position, UP, -mover->capsule.half.y / 2));
    Footing footing = {.water = water};
    if (water) note_motion(scene, water, probe_pose(mover->world, water), position, &footing);
    Bump contacts[MAX_CONTACTS], ladder;
    uint32_t count = find_contacts(scene, position, doubt, contacts, &footing);
    const Bump *floor = NULL;
    for (const Bump *contact = contacts; contact < contacts + count; contact++) {
        float lean = contact->normal.y;
        if (lean < 0) footing.glance = max_f(footing.glance, -lean * vec3_length(level(contact->normal)));
        if (lean < LEAST_LEAN) continue;
        footing.tilt = max_f(footing.tilt, lean * vec3_length(level(contact->normal)));
        if (!is_floor(mover, contact->normal)) footing.steep = max_f(footing.steep, lean);
        if ((!floor || contact->distance < floor->distance) &&
            (slide_can_stand(mover, contact) || is_propped(contact, contacts, count)))
            floor = contact;
    }
    footing.ladder = probe_ladder(mover, position, &ladder);
    footing.floor = floor;
    footing.on_edge = floor && !is_floor(mover, floor->normal);
    footing.ground = floor ? floor->part : footing.ladder ? ladder.part : NULL;
    return footing;
}

bool scene_floor_below(const Scene *scene, Vec3 position, float reach, float *distance) {
    Bump floor;
    if (!probe_sweep(scene->mover, position, vec3(0, -reach, 0), &floor)) return false;
    *distance = max_f(floor.distance, 0);
    return slide_can_stand(scene->mover, &floor);
}

static bool is_news(const Scene *scene, const Part *part, Aabb box) {
    array_each(const Alteration, alteration, &scene->mover->world->crowd->alterations)
        if (instance_id_equal(alteration->part, part->instance.id) && aabb_overlaps(alteration->bounds, box))
            return true;
    return false;
}

/* One that it begins in has come upon it, or it was put there. */
static bool cuts(const Scene *scene, const Obstacle *obstacle, Vec3 start, const Vec3 *points, uint32_t count) {
    const PhysWorld *physics = scene->mover->world->physics;
    Vec3 half = scene->mover->capsule.half;
    PhysShape core = {PHYS_CAPSULE, vec3_sub(half, vec3_splat(WALL_DEPTH * half.x))};
    Pose pose = {start, QUAT_IDENTITY};
    for (uint32_t i = 1; i < count; pose.position = points[i++]) {
        Vec3 way = vec3_sub(points[i], pose.position);
        /* A position within the skin is refused, since the next move would count as beginning in the wall. */
        Aabb box = aabb_grown(aabb_swept(aabb_around(pose.position, core.half), way), scene->mover->skin);
        PhysHit hit;
        if (vec3_is_zero(way) || !aabb_overlaps(box, obstacle->bounds)) continue;
        if (phys_placed_cast(physics, &obstacle->placed, &core, pose, way, &hit) ||
            phys_placed_distance(physics, &obstacle->placed, &core, (Pose){points[i], QUAT_IDENTITY},
                                 scene->mover->skin) < scene->mover->skin)
            return phys_placed_distance(physics, &obstacle->placed, &core, (Pose){start, QUAT_IDENTITY},
                                        scene->mover->skin) > 0 &&
                   !is_news(scene, obstacle->part, box);
    }
    return false;
}

/* A small loose thing, such as the plank of a bridge, moves too quickly for a client to draw it where it was. */
static bool flutters(const Scene *scene, const Part *root) {
    return !root->anchored &&
           aabb_half(phys_body_bounds(scene->mover->world->physics, root->body)).x < scene->mover->params->height;
}

bool scene_blocks(const Scene *scene, const Vec3 *points, uint32_t count, const Part *ridden, Vec3 ridden_start) {
    array_each(const Obstacle, obstacle, &scene->mover->obstacles) {
        if (!obstacle->solid || !obstacle->part) continue;
        bool moved = has_moved(scene, obstacle->part);
        if (moved && (world_part_root(scene->mover->world, obstacle->part) != ridden || flutters(scene, ridden)))
            continue;
        if (cuts(scene, obstacle, moved ? ridden_start : points[0], points, count)) return true;
    }
    return false;
}

Vec3 scene_escape(const Scene *scene, Vec3 position, bool placed) {
    const Mover *mover = scene->mover;
    Vec3 half = mover->capsule.half, escape = VEC3_ZERO;
    Aabb box = aabb_around(position, half);
    array_each(const Obstacle, obstacle, &mover->obstacles) {
        if (!obstacle->solid || !aabb_overlaps(obstacle->bounds, aabb_grown(box, -mover->skin))) continue;
        if (!placed && !has_moved(scene, obstacle->part) && !is_news(scene, obstacle->part, box)) continue;
        PhysGap gaps[PHYS_MAX_GAPS];
        uint32_t found = phys_placed_gaps(mover->world->physics, &obstacle->placed, &mover->core,
                                          (Pose){position, QUAT_IDENTITY}, 0, gaps);
        for (const PhysGap *gap = gaps; gap < gaps + found; gap++) {
            float depth = -ESCAPE_DEPTHS * gap->distance;
            escape = vec3_max(escape, vec3(min_f(depth, half.y), min_f(depth, obstacle->bounds.max.y - box.min.y), 0));
        }
    }
    return escape;
}

bool scene_moves_near(const Scene *scene, Vec3 position, float reach) {
    const Mover *mover = scene->mover;
    array_each(const Obstacle, obstacle, &mover->obstacles)
        if (obstacle->solid && obstacle->part && has_moved(scene, obstacle->part) &&
            phys_placed_distance(mover->world->physics, &obstacle->placed, &mover->capsule,
                                 (Pose){position, QUAT_IDENTITY}, reach) < reach)
            return true;
    return false;
}

bool scene_lost_floor(const Scene *scene, Aabb box, float *top) {
    *top = -INFINITY;
    array_each(const Alteration, alteration, &scene->mover->world->crowd->alterations)
        if (aabb_overlaps(alteration->bounds, box)) *top = max_f(*top, min_f(alteration->bounds.max.y, box.max.y));
    return *top > -INFINITY;
}
