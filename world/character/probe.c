#include "world/character/probe.h"

#include "base/rotation.h"
#include "world/assembly.h"
#include "world/character/crowd.h"
#include "world/classes/collision_group.h"

#define SKIN_STUDS 0.01f
#define SKIN_PER_COORDINATE 5e-7f /* a few roundings of a float */
#define SLOPE_SLACK 1e-3f         /* a slope of exactly the limit is walkable, however it is turned */
#define STILL_SPEED 1.0f /* studs/s of an anchored part. A loose one may be a bridge that shakes under a guard: */
#define DRIFTING_SPEED 4.0f
#define BOBBING_SPEED 30.0f
#define LADDER_REACH 0.25f /* in radii */

static PhysShape thinner(PhysShape capsule, float by) {
    return (PhysShape){PHYS_CAPSULE, vec3_sub(capsule.half, vec3_splat(by))};
}

Pose probe_pose(const World *world, const Part *part) {
    const Part *root = world_part_root(world, part);
    Pose pose = world_part_pose(world, root);
    return world_flatten_pose(world, root == part ? pose : pose_mul(pose, world_part_offset(world, part)));
}

bool probe_is_moving(const World *world, const Part *part) {
    if (world_part_sleeping(world, part)) return false;
    PhysVelocity velocity = world_part_velocity(world, part);
    float swing = vec3_length(velocity.angular) * vec3_length(part->size) / 2, stud = world_stud(world);
    if (world_part_root(world, part)->anchored) return vec3_length(velocity.linear) + swing > STILL_SPEED * stud;
    return vec3_length(level(velocity.linear)) > DRIFTING_SPEED * stud ||
           fabsf(velocity.linear.y) + swing > BOBBING_SPEED * stud;
}

void probe_begin(Mover *mover, InstanceId self, const MoverParams *params, Vec3 position) {
    const Character *character = world_character(mover->world, self);
    mover->self = self;
    mover->proxy = character ? character->proxy : NULL;
    mover->passer_count = 0;
    mover->pushed = VEC3_ZERO;
    mover->params = params;
    mover->filter = mover_filter(mover->world, params);
    mover->capsule = mover_capsule(params);
    float skin = max_f(SKIN_STUDS * world_stud(mover->world), SKIN_PER_COORDINATE * vec3_greatest(vec3_abs(position)));
    mover->skin = min_f(skin, mover->capsule.half.x / 4);
    mover->core = thinner(mover->capsule, mover->skin);
    mover->least_floor_y = (float)maths_cos(params->slope_limit * RADIANS_PER_DEGREE) - SLOPE_SLACK;
    mover->shove = (Shove){0};
    probe_rewind(mover, 0);
}

void probe_rewind(Mover *mover, float share) {
    mover->rewound = share;
    mover->obstacles.count = mover->holds.count = 0;
    mover->region = (Aabb){vec3_splat(INFINITY), vec3_splat(-INFINITY)};
}

static const Passer *pusher_of(const Mover *mover, const Part *part) {
    for (uint32_t i = 0; i < mover->passer_count; i++)
        if (mover->passers[i].pushes && instance_id_equal(mover->passers[i].part, part->instance.id))
            return &mover->passers[i];
    return NULL;
}

/* The parts of an assembly swing about its root, so that the end of an arm does not cut the corner. */
static Pose rewound_pose(const Mover *mover, const Part *part, const Passer *passer) {
    Pose offset = world_part_offset(mover->world, part),
         now = probe_pose(mover->world, world_part_root(mover->world, part));
    Pose before = pose_mul(passer->before, pose_inverse(offset));
    Pose root = {vec3_lerp(now.position, vec3_add(before.position, mover->ridden), mover->rewound),
                 quat_slerp(now.orientation, before.orientation, mover->rewound)};
    return world_flatten_pose(mover->world, pose_mul(root, offset));
}

/* Trees differ between the two ends, so what they find is checked against exact bounds. */
static void add_obstacle(void *context, const PhysPlaced *placed) {
    Mover *mover = context;
    uint32_t index = instance_id_unpack(placed->user).index;
    if (mover->self.generation && index == mover->self.index) return;
    Obstacle obstacle = {*placed, .key = mover->keys ? mover->keys->items[index] : index,
                         .solid = placed->filter.flags & PHYS_SOLID, .loose = true};
    const Instance *instance = world_at(mover->world, index);
    if (instance->class != &character_class) {
        const Part *part = obstacle.part = (const Part *)instance;
        if (mover->surveys && probe_is_moving(mover->world, part)) return;
        obstacle.loose = mover->keys ? part->mirrors_loose : !world_part_root(mover->world, part)->anchored;
        if (mover->proxy && part->assembly && part->assembly == mover->proxy->assembly) return;
        if (part->assembly) obstacle.placed.pose = probe_pose(mover->world, part);
        obstacle.surface = mover->swims && (placed->filter.flags & PHYS_FLUID);
        if (obstacle.surface) obstacle.placed.pose.position.y -= mover->capsule.half.y;
        const Passer *passer = pusher_of(mover, part);
        if (passer && mover->ignores_pushers) return;
        obstacle.pushes = passer || !obstacle.loose;
        if (passer && mover->rewound > 0) obstacle.placed.pose = rewound_pose(mover, part, passer);
    }
    if (obstacle.loose && mover->ignores_loose) return;
    obstacle.bounds = phys_shape_bounds(&placed->shape, obstacle.placed.pose);
    if (placed->shape.kind == PHYS_HEIGHT_FIELD) obstacle.bounds.min.y = -INFINITY;
    if (obstacle.surface) obstacle.bounds.max.y += mover->capsule.half.y;
    if (aabb_overlaps(obstacle.bounds, mover->region)) array_push(&mover->obstacles, obstacle);
}

static void add_unless_rewound(void *context, const PhysPlaced *placed) {
    const Mover *mover = context;
    if (!pusher_of(mover, world_part(mover->world, instance_id_unpack(placed->user)))) add_obstacle(context, placed);
}

/* The trees hold the passers only where they are now. */
static void gather_rewound(Mover *mover) {
    phys_gather(mover->world->physics, mover->region, mover->filter, add_unless_rewound, mover);
    for (const Passer *passer = mover->passers; passer < mover->passers + mover->passer_count; passer++) {
        const Part *part = passer->pushes ? world_part(mover->world, passer->part) : NULL;
        if (!part || !part->collider.generation) continue;
        PhysPlaced placed = phys_collider_placed(mover->world->physics, part->collider);
        add_obstacle(mover, &placed);
    }
}

static void gather_characters(Mover *mover) {
    uint32_t near[CROWD_MAX_NEAR];
    uint32_t count = crowd_find_blockers(mover->world, mover->region, mover->filter,
                                         mover->params->collide_with_characters, 0, near);
    for (uint32_t i = 0; i < count; i++) add_obstacle(mover, &mover->world->crowd->shapes.items[near[i]]);
}

static int compare_keys(const void *a, const void *b) {
    uint32_t first = ((const Obstacle *)a)->key, second = ((const Obstacle *)b)->key;
    return (first > second) - (first < second);
}

void probe_cover(Mover *mover, Aabb box) {
    if (aabb_contains(mover->region, box)) return;
    mover->region = aabb_union(mover->region, box);
    mover->obstacles.count = 0;
    if (mover->rewound > 0)
        gather_rewound(mover);
    else
        phys_gather(mover->world->physics, mover->region, mover->filter, add_obstacle, mover);
    mover->work += MOVER_WORK_GATHER + 2 * mover->obstacles.count;
    if (!mover->surveys && mover->world->crowd->blocker_count) gather_characters(mover);
    if (mover->obstacles.count > 1)
        qsort(mover->obstacles.items, mover->obstacles.count, sizeof(Obstacle), compare_keys);
}

static Bump bump_of(const Mover *mover, const Obstacle *obstacle, Vec3 point, Vec3 normal, float distance) {
    if (mover->world->def.flat) normal = vec3_unit_or(vec3(normal.x, normal.y, 0), UP);
    return (Bump){obstacle->part, point, normal, distance, obstacle->loose, obstacle->pushes, obstacle->placed.user};
}

static bool is_in_the_way(const Mover *mover, const Obstacle *obstacle) {
    return obstacle->solid && (obstacle->part || !mover->ignores_characters);
}

/* Nothing overhangs on an upright height field. */
static bool meets_only_feet(const Obstacle *obstacle) {
    Quat turn = obstacle->placed.pose.orientation;
    return obstacle->placed.shape.kind == PHYS_HEIGHT_FIELD && turn.x == 0 && turn.z == 0;
}

/* Swaps a capsule for the ball at its lower end, which is far cheaper. */
static void keep_feet(PhysShape *shape, Pose *pose) {
    pose->position.y -= shape->half.y - shape->half.x;
    *shape = (PhysShape){PHYS_SPHERE, vec3_splat(shape->half.x)};
}

static void count_test(Mover *mover, const Obstacle *obstacle) {
    mover->work += obstacle->placed.shape.kind >= PHYS_HULLS ? MOVER_WORK_SURFACE_TEST : MOVER_WORK_TEST;
}

static bool cast_at(Mover *mover, const Obstacle *obstacle, const PhysShape *shape, Vec3 from, Vec3 way, PhysHit *hit) {
    count_test(mover, obstacle);
    Pose pose = {from, QUAT_IDENTITY};
    PhysShape used = shape ? *shape : (PhysShape){0};
    if (shape && (meets_only_feet(obstacle) || (way.x == 0 && way.z == 0 && way.y < 0))) keep_feet(&used, &pose);
    return phys_placed_cast(mover->world->physics, &obstacle->placed, shape ? &used : NULL, pose, way, hit);
}

/* `shape` is NULL for a ray. It stops `gap` short of the surface. */
static bool cast(Mover *mover, const PhysShape *shape, Vec3 from, Vec3 motion, float gap, Bump *bump) {
    float length = vec3_length(motion), reach = length + 2 * gap;
    if (!(length > 1e-9f)) return false;
    Vec3 direction = vec3_scale(motion, 1 / length), way = vec3_scale(direction, reach);
    Aabb box = aabb_swept(aabb_around(from, shape ? shape->half : VEC3_ZERO), way);
    probe_cover(mover, box);
    bump->distance = length;
    mover->work += 1 + mover->obstacles.count / 16;
    array_each(const Obstacle, obstacle, &mover->obstacles) {
        PhysHit hit;
        if (!(is_in_the_way(mover, obstacle) || obstacle->surface) || !aabb_overlaps(obstacle->bounds, box) ||
            !cast_at(mover, obstacle, shape, from, way, &hit) || (obstacle->surface && hit.normal.y < 0.9f))
            continue;
        float distance = hit.fraction * reach - gap / max_f(-vec3_dot(hit.normal, direction), 0.05f);
        if (distance < bump->distance) *bump = bump_of(mover, obstacle, hit.point, hit.normal, distance);
    }
    return bump->distance < length;
}

bool probe_sweep(Mover *mover, Vec3 from, Vec3 motion, Bump *bump) {
    return cast(mover, &mover->core, from, motion, mover->skin, bump);
}

bool probe_ray(Mover *mover, Vec3 from, Vec3 motion, Bump *bump) { return cast(mover, NULL, from, motion, 0, bump); }

static uint32_t gaps_to(Mover *mover, const Obstacle *obstacle, const PhysShape *shape, Vec3 position, float margin,
                        PhysGap gaps[PHYS_MAX_GAPS]) {
    if (!aabb_overlaps(obstacle->bounds, aabb_grown(aabb_around(position, shape->half), margin))) return 0;
    count_test(mover, obstacle);
    Pose pose = {position, QUAT_IDENTITY};
    PhysShape used = *shape;
    if (meets_only_feet(obstacle)) keep_feet(&used, &pose);
    return phys_placed_gaps(mover->world->physics, &obstacle->placed, &used, pose, margin, gaps);
}

uint32_t probe_overlaps(Mover *mover, Vec3 position, Bump bumps[MOVER_MAX_PLANES]) {
    float slack = mover->skin / 2;
    PhysShape inner = thinner(mover->capsule, slack);
    probe_cover(mover, aabb_around(position, inner.half));
    uint32_t count = 0;
    array_each(const Obstacle, obstacle, &mover->obstacles) {
        PhysGap gaps[PHYS_MAX_GAPS];
        uint32_t found = is_in_the_way(mover, obstacle) ? gaps_to(mover, obstacle, &inner, position, 0, gaps) : 0;
        for (const PhysGap *gap = gaps; gap < gaps + found; gap++) {
            /* With no room left, what pushes it counts for more. */
            if (count == MOVER_MAX_PLANES && obstacle->pushes) count--;
            if (count < MOVER_MAX_PLANES)
                bumps[count++] = bump_of(mover, obstacle, gap->point, gap->normal, gap->distance - slack);
        }
    }
    return count;
}

bool probe_is_buried(Mover *mover, Vec3 position) {
    Bump bumps[MOVER_MAX_PLANES];
    bool ignored = mover->ignores_characters;
    mover->ignores_characters = true;
    uint32_t count = probe_overlaps(mover, position, bumps);
    mover->ignores_characters = ignored;
    return count;
}

bool probe_ladder(Mover *mover, Vec3 position, Bump *ladder) {
    return probe_ladder_within(mover, position, LADDER_REACH * mover->capsule.half.x, ladder);
}

bool probe_ladder_within(Mover *mover, Vec3 position, float reach, Bump *ladder) {
    probe_cover(mover, aabb_grown(aabb_around(position, mover->capsule.half), reach));
    ladder->distance = INFINITY;
    array_each(const Obstacle, obstacle, &mover->obstacles) {
        if (!obstacle->part || !part_rare(obstacle->part)->climbable) continue;
        PhysGap gaps[PHYS_MAX_GAPS];
        uint32_t found = gaps_to(mover, obstacle, &mover->capsule, position, reach, gaps);
        for (const PhysGap *gap = gaps; gap < gaps + found; gap++)
            if (gap->distance < ladder->distance && !is_floor(mover, vec3_abs(gap->normal)))
                *ladder = bump_of(mover, obstacle, gap->point, gap->normal, gap->distance);
    }
    return ladder->distance < INFINITY;
}

const Part *probe_water(Mover *mover, Vec3 point) {
    PhysShape drop = {PHYS_SPHERE, vec3_splat(mover->skin)};
    Aabb box = aabb_around(point, drop.half);
    probe_cover(mover, box);
    array_each(const Obstacle, obstacle, &mover->obstacles) {
        Pose pose = {vec3_add_scaled(point, UP, obstacle->surface ? -mover->capsule.half.y : 0), QUAT_IDENTITY};
        if ((obstacle->placed.filter.flags & PHYS_FLUID) && aabb_overlaps(obstacle->bounds, box) &&
            phys_placed_distance(mover->world->physics, &obstacle->placed, &drop, pose, 0) <= 0)
            return obstacle->part;
    }
    return NULL;
}

void mover_free(Mover *mover) { array_free(&mover->obstacles); }
