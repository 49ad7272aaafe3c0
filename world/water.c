#include "world/water.h"

#include "world/assembly_state.h"

static const PhysFilter anything = {UINT32_MAX, UINT32_MAX, .flags = PHYS_IN_EVERY_GROUP};

/* Waking changes no tree, so it is safe during a search. */
static void wake_floater(void *context, const PhysPlaced *placed) {
    World *world = context;
    const Part *part = world_part(world, instance_id_unpack(placed->user));
    if (part_is_loose(part) && !(placed->filter.flags & PHYS_FLUID) && world_part_sleeping(world, part))
        phys_body_wake(world->physics, part->body);
}

/* Wakes what lies in it, if it has changed. `part` is NULL once it is gone. */
static void review_pool(World *world, Pool *pool, const Part *part) {
    bool edited = !part || pool->is_new || part->alterations != pool->alterations;
    if (!edited && world_part_sleeping(world, part)) return;
    if (!pool->is_new) phys_gather(world->physics, pool->bounds, anything, wake_floater, world);
    if (!part) return;
    PhysPlaced placed = phys_collider_placed(world->physics, part->collider);
    *pool = (Pool){pool->part, phys_shape_bounds(&placed.shape, placed.pose), part->alterations};
    phys_gather(world->physics, pool->bounds, anything, wake_floater, world);
}

/* Returns the bounds of all the water. */
static Aabb review_pools(World *world) {
    Waters *waters = world->waters;
    Aabb all = {vec3_splat(INFINITY), vec3_splat(-INFINITY)};
    uint32_t kept = 0;
    array_each(Pool, pool, &waters->pools) {
        Part *part = world_part(world, pool->part);
        bool stays = part && part->collider.generation && part_rare(part)->water;
        if (part && !stays) ((PartRare *)world_own_rare(&part->instance))->pooled = false;
        review_pool(world, pool, stays ? part : NULL);
        if (!stays) continue;
        all = aabb_union(all, pool->bounds);
        waters->pools.items[kept++] = *pool;
    }
    waters->pools.count = kept;
    return all;
}

static void note_liquid(void *context, const PhysPlaced *placed) {
    World *world = context;
    if (!(placed->filter.flags & PHYS_FLUID)) return;
    const Part *water = world_part(world, instance_id_unpack(placed->user));
    Vec3 current = water_current(water, placed->pose.orientation);
    if (part_is_loose(water)) current = vec3_add(current, world_part_velocity(world, water).linear);
    array_push(&world->waters->near, (Liquid){*placed, water->density, world_flatten(world, current)});
}

/* Sums must not depend on the order of the trees. */
static int compare_liquids(const void *a, const void *b) {
    uint64_t first = ((const Liquid *)a)->placed.user, second = ((const Liquid *)b)->placed.user;
    return (first > second) - (first < second);
}

/* Water parts that lie side by side add up. Where they overlap, no more counts than is under the highest surface. */
static void discount_overlaps(const World *world, PhysImmersion *pieces, uint32_t count, PhysPlaced highest,
                              const PhysShape *shape, Pose pose) {
    float sum = 0, wide = vec3_distance(highest.pose.position, pose.position) + vec3_length(shape->half);
    for (uint32_t i = 0; i < count; i++) sum += pieces[i].volume;
    Aabb bounds = phys_shape_bounds(&highest.shape, highest.pose);
    PhysPlaced sea = {{PHYS_BOX, vec3_splat(2 * wide)},
                      {{pose.position.x, bounds.max.y - 2 * wide, pose.position.z}, QUAT_IDENTITY}};
    float most = phys_placed_immersion(world->physics, &sea, shape, pose).volume;
    for (uint32_t i = 0; i < count && sum > most; i++) pieces[i].volume *= most / sum;
}

static float top_of(const PhysPlaced *placed) { return phys_shape_bounds(&placed->shape, placed->pose).max.y; }

static void immerse_part(World *world, const Part *part) {
    Waters *waters = world->waters;
    PhysPlaced own = phys_collider_placed(world->physics, part->collider);
    if (own.filter.flags & PHYS_FLUID) return;
    PhysShape shape = part_shape(part);
    uint32_t first = waters->pieces.count;
    const PhysPlaced *highest = NULL;
    array_each(const Liquid, liquid, &waters->near) {
        const Part *water = world_part(world, instance_id_unpack(liquid->placed.user));
        if (water->assembly == part->assembly || !phys_filters_meet(world->physics, own.filter, liquid->placed.filter))
            continue;
        PhysImmersion piece = phys_placed_immersion(world->physics, &liquid->placed, &shape, own.pose);
        if (piece.volume <= 0) continue;
        piece.density = liquid->density, piece.current = liquid->current;
        array_push(&waters->pieces, piece);
        if (!highest || top_of(&liquid->placed) > top_of(highest)) highest = &liquid->placed;
    }
    if (highest && waters->pieces.count > first + 1)
        discount_overlaps(world, waters->pieces.items + first, waters->pieces.count - first, *highest, &shape,
                          own.pose);
}

static void float_assembly(World *world, const Part *root, Aabb all) {
    Waters *waters = world->waters;
    Aabb bounds = phys_body_bounds(world->physics, root->body);
    waters->near.count = waters->pieces.count = 0;
    if (aabb_overlaps(bounds, all)) phys_gather(world->physics, bounds, anything, note_liquid, world);
    if (waters->near.count > 1) qsort(waters->near.items, waters->near.count, sizeof(Liquid), compare_liquids);
    for (const Part *part = root; part && waters->near.count; part = world_part_next(root, part))
        if (!part->weightless) immerse_part(world, part);
    phys_body_immerse(world->physics, root->body, waters->pieces.items, waters->pieces.count);
}

static void note_awake(void *context, uint64_t user) { array_push(&((Waters *)context)->awake, user); }

void waters_before_step(World *world) {
    Waters *waters = world->waters;
    if (!waters->pools.count) return;
    Aabb all = review_pools(world);
    waters->awake.count = 0;
    phys_visit_awake(world->physics, note_awake, waters);
    array_each(const uint64_t, user, &waters->awake) {
        const Part *root = world_part(world, instance_id_unpack(*user));
        /* A swimmer is kept up by its mover. */
        if (root && !root->is_character) float_assembly(world, root, all);
    }
}

void waters_free(World *world) {
    Waters *waters = world->waters;
    if (!waters) return;
    array_free(&waters->pools);
    array_free(&waters->near);
    array_free(&waters->pieces);
    array_free(&waters->awake);
    memory_free(waters);
}
