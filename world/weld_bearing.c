#include "world/weld_bearing.h"

#include "world/assembly_state.h"

/* The solver shares a load well enough among fewer. */
enum { FEWEST_CONTACTS = 4 };

/* Which of the six axis directions a vector is nearest to. */
static uint32_t side_of(Vec3 v) {
    Vec3 size = vec3_abs(v);
    int axis = size.x == vec3_greatest(size) ? 0 : size.y >= size.z ? 1 : 2;
    return 2 * (uint32_t)axis + (vec3_at(v, axis) < 0);
}

static uint64_t bearing_of(const World *world, const Blow *blow) {
    const Part *part = world_part(world, blow->part), *other = world_part(world, blow->other);
    if (!other || !part_is_loose(part)) return map_key(0, 0);
    uint32_t support = part_is_loose(other) ? other->body.index + 1 : 0;
    return map_key(part->body.index + 1, 8 * support + side_of(blow->normal));
}

static int compare_bearings(const void *first, const void *second) {
    const Blow *a = first, *b = second;
    if (a->bearing != b->bearing) return a->bearing < b->bearing ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

/* As in a group of bolts: each takes force / n + turn × arm, where turn = J⁻¹ · moment. Each contact is a patch whose
 * radius is about a third of its part's thickness, so that a straight row of them also bears a moment. */
static void even_out(const World *world, Blow *blows, uint32_t count) {
    Vec3 center = VEC3_ZERO;
    for (uint32_t i = 0; i < count; i++)
        center = vec3_add_scaled(center, vec3_sub(blows[i].point, blows->point), 1 / (float)count);
    center = vec3_add(center, blows->point);
    float patch = vec3_least(world_part(world, blows->part)->size) / 3;
    Wrench sum = {0};
    PhysMass springs = {0};
    for (uint32_t i = 0; i < count; i++) {
        Vec3 arm = vec3_sub(blows[i].point, center);
        wrench_add(&sum, blows[i].wrench, arm, 1);
        springs = mass_sum(springs, (PhysMass){1, arm, mat3_diagonal(vec3_splat(patch * patch))});
    }
    Vec3 turn = mass_spin(&springs, sum.angular), mean = vec3_scale(sum.linear, 1 / (float)count);
    /* Where that would pull, the body is tipping, and the few contacts that bear it are the right ones. */
    for (uint32_t i = 0; i < count; i++) {
        Vec3 share = vec3_add(mean, vec3_cross(turn, vec3_sub(blows[i].point, center)));
        if (vec3_dot(vec3_add_scaled(share, mean, 0.5f), blows[i].normal) < 0) return;
    }
    for (uint32_t i = 0; i < count; i++)
        blows[i].wrench = (Wrench){vec3_add(mean, vec3_cross(turn, vec3_sub(blows[i].point, center))),
                                   vec3_scale(turn, patch * patch)};
}

void weld_bearing_even_out(const World *world, BlowArray *blows, uint32_t first) {
    if (blows->count < first + FEWEST_CONTACTS) return;
    for (uint32_t i = first; i < blows->count; i++) {
        blows->items[i].bearing = bearing_of(world, &blows->items[i]);
        blows->items[i].place = i;
    }
    qsort(blows->items + first, blows->count - first, sizeof(Blow), compare_bearings);
    for (uint32_t end; first < blows->count; first = end) {
        uint64_t bearing = blows->items[first].bearing;
        for (end = first + 1; end < blows->count && blows->items[end].bearing == bearing;) end++;
        if (bearing && end - first >= FEWEST_CONTACTS) even_out(world, blows->items + first, end - first);
    }
}
