/* Which colliders have to do with each other, and in what way. */
#include "physics/dynamics/contacts.h"
#include "physics/dynamics/sleep.h"
#include "physics/dynamics/world.h"

/* A touch that has begun goes on when its parts are anchored or welded together. */
static unsigned relation(const PhysWorld *physics, uint32_t first, uint32_t second, bool touching) {
    const Collider *a = &physics->colliders.items[first], *b = &physics->colliders.items[second];
    unsigned both = a->def.filter.flags & b->def.filter.flags, either = a->def.filter.flags | b->def.filter.flags;
    if (!filters_meet(physics, a->def.filter, b->def.filter) || (both & PHYS_PROXY)) return 0;
    if (a->def.shape.kind >= PHYS_MESH && b->def.shape.kind >= PHYS_MESH) return 0;
    bool apart =
        a->body != b->body || (a->body == GROUND && (!a->def.structure || a->def.structure != b->def.structure));
    bool loose = apart && (body_is_loose(physics, a->body) || body_is_loose(physics, b->body));
    unsigned flags = 0;
    if (loose && (both & PHYS_SOLID) &&
        map_get(&physics->pair_index.exclusions, map_key_unordered(first, second)) == NO_INDEX)
        flags |= PAIR_SOLID;
    if (!(both & PHYS_TOUCHES)) return flags;
    if (loose || (apart && (either & PHYS_ROAMS))) return flags | PAIR_SENSES | PAIR_MAY_BEGIN;
    return touching ? flags | PAIR_SENSES : flags;
}

bool pair_is_wanted(const PhysWorld *physics, uint32_t first, uint32_t second) {
    return relation(physics, first, second, false) != 0;
}

static unsigned surface_flags(const PhysWorld *physics, const Collider *collider) {
    const PhysSurface *surface = &collider->def.surface;
    bool moved = collider->body != GROUND && !body_is_loose(physics, collider->body);
    bool slips = !vec3_is_zero(surface->velocity) || moved;
    return (surface->restitution > 0 ? PAIR_BOUNCES : 0) | (slips ? PAIR_SLIPS : 0) |
           (surface->rolling_friction > 0 ? PAIR_ROLLS : 0) |
           (collider->def.filter.flags & (PHYS_REPORTS_IMPACTS | PHYS_REPORTS_LOADS) ? PAIR_REPORTS : 0);
}

void pair_release_contacts(PhysWorld *physics, Pair *pair) {
    if (pair->first_contact != NO_INDEX)
        array_push(&physics->pair_index.vacant_contacts[!!(pair->flags & PAIR_COMPOUND)], pair->first_contact);
    pair->first_contact = NO_INDEX;
    pair->contact_count = 0;
}

void pair_forget_forces(PhysWorld *physics, const Pair *pair) {
    for (uint32_t i = 0; i < pair->contact_count; i++) {
        Contact *contact = &physics->contacts.items[pair->first_contact + i];
        contact->friction_force = contact->rolling_torque = VEC3_ZERO;
        contact->twist_torque = 0;
        for (uint32_t k = 0; k < CONTACT_POINTS; k++) contact->points[k].force = 0;
    }
}

uint32_t contacts_take(PhysWorld *physics, bool pieces) {
    if (physics->pair_index.vacant_contacts[pieces].count)
        return array_pop(&physics->pair_index.vacant_contacts[pieces]);
    uint32_t first = physics->contacts.count, end = first + (pieces ? PAIR_MANIFOLDS : 1);
    array_resize(&physics->contacts, end);
    return first;
}

static void describe(PhysWorld *physics, uint32_t index, unsigned flags) {
    Pair *pair = &physics->pairs.items[index];
    const Collider *a = &physics->colliders.items[pair->colliders[0]],
                   *b = &physics->colliders.items[pair->colliders[1]];
    bool flipped = !body_is_loose(physics, b->body);
    flags |= surface_flags(physics, a) | surface_flags(physics, b) | (flipped ? PAIR_FLIPPED : 0) | PAIR_EDITED;
    if (shape_has_pieces(&a->def.shape) || shape_has_pieces(&b->def.shape)) flags |= PAIR_COMPOUND;
    if ((flags ^ pair->flags) & (PAIR_SOLID | PAIR_FLIPPED | PAIR_COMPOUND)) pair_release_contacts(physics, pair);

    pair->flags = (uint16_t)(flags | (pair->flags & (PAIR_TOUCHING | PAIR_LISTED)));
    pair->bodies[flipped] = a->body;
    pair->bodies[!flipped] = b->body;
    pair->slack = 0;
    pair->cache = (CollideCache){0};
    pair_activate(physics, index);
}

static void count_crowding(PhysWorld *physics, const Pair *pair, int change) {
    for (int side = 0; side < 2; side++) {
        if (!(pair->crowding & CROWDS_FIRST << side)) continue;
        Collider *collider = &physics->colliders.items[pair->colliders[side]];
        collider->peers += change;
        if (pair->crowding & CROWDS_INSIDE) collider->intruders += change;
    }
}

void pair_create(PhysWorld *physics, uint32_t first, uint32_t second, unsigned crowding) {
    uint32_t index = ids_take(&physics->pair_index.ids);
    array_resize(&physics->pairs, physics->pair_index.ids.generations.count);
    array_resize(&physics->pair_index.edges, 2 * physics->pairs.count);
    physics->pairs.items[index] =
        (Pair){.colliders = {first, second}, .first_contact = NO_INDEX, .crowding = (uint8_t)crowding};
    edge_link(&physics->pair_index.edges, &physics->colliders.items[first].first_pair, 2 * index);
    edge_link(&physics->pair_index.edges, &physics->colliders.items[second].first_pair, 2 * index + 1);
    count_crowding(physics, &physics->pairs.items[index], 1);
    map_put(&physics->pair_index.by_colliders, map_key_unordered(first, second), index);
    describe(physics, index, relation(physics, first, second, false));
}

static void wake_if_in_contact(PhysWorld *physics, const Pair *pair) {
    for (int side = 0; side < 2 && pair->contact_count; side++) {
        uint32_t body = physics->colliders.items[pair->colliders[side]].body;
        if (!body_is_loose(physics, body)) continue;
        body_wake(physics, body);
        physics->bodies.items[body].rest_steps = 0;
    }
}

void pair_destroy(PhysWorld *physics, uint32_t index) {
    Pair *pair = &physics->pairs.items[index];
    wake_if_in_contact(physics, pair);
    pair_set_touching(physics, index, false);
    for (uint32_t side = 0; side < 2; side++)
        edge_unlink(&physics->pair_index.edges, &physics->colliders.items[pair->colliders[side]].first_pair,
                    2 * index + side);
    count_crowding(physics, pair, -1);
    map_remove(&physics->pair_index.by_colliders, map_key_unordered(pair->colliders[0], pair->colliders[1]));
    pair_release_contacts(physics, pair);
    if (!(pair->flags & PAIR_LISTED)) ids_release(&physics->pair_index.ids, index);
    pair->flags = PAIR_DEAD;
}

void pair_refresh(PhysWorld *physics, uint32_t index) {
    const Pair *pair = &physics->pairs.items[index];
    unsigned flags = relation(physics, pair->colliders[0], pair->colliders[1], pair->flags & PAIR_TOUCHING);
    if (!flags) {
        pair_destroy(physics, index);
        return;
    }
    wake_if_in_contact(physics, pair);
    if (!(flags & PAIR_SENSES)) pair_set_touching(physics, index, false);
    describe(physics, index, flags);
}

void pair_set_touching(PhysWorld *physics, uint32_t index, bool touching) {
    Pair *pair = &physics->pairs.items[index];
    if (touching == !!(pair->flags & PAIR_TOUCHING)) return;
    pair->flags ^= PAIR_TOUCHING;
    const Collider *colliders = physics->colliders.items;
    array_push(&physics->events.touches,
               (PhysTouch){colliders[pair->colliders[0]].def.user, colliders[pair->colliders[1]].def.user, touching});
}

bool pair_boxes_overlap(const PhysWorld *physics, const Pair *pair) {
    return aabb_overlaps(physics->broadphase.fat_boxes.items[pair->colliders[0]],
                         physics->broadphase.fat_boxes.items[pair->colliders[1]]);
}

PairFrame pair_frame(const PhysWorld *physics, const Pair *pair, float elapsed) {
    const Collider *a = pair_collider(physics, pair, 0), *b = pair_collider(physics, pair, 1);
    bool swapped = a->def.shape.kind < b->def.shape.kind;
    const Collider *first = swapped ? b : a, *second = swapped ? a : b;
    Pose frame = collider_pose_at(physics, first, elapsed), other = collider_pose_at(physics, second, elapsed);
    /* Added to the positions themselves, the residuals would be rounded away again. */
    Vec3 residuals = vec3_sub(physics->bodies.items[second->body].center_residual,
                              physics->bodies.items[first->body].center_residual);
    other.position = vec3_add(vec3_sub(other.position, frame.position), residuals);
    Pose within = pose_within((Pose){VEC3_ZERO, frame.orientation}, other);
    Vec3 locked = physics->def.flat ? quat_unrotate(frame.orientation, vec3(0, 0, 1)) : VEC3_ZERO;
    return (PairFrame){
        {&first->def.shape, &second->def.shape, within, physics->tolerances.slop, locked}, frame, swapped};
}

void pairs_free(PairIndex *index) {
    array_free(&index->edges);
    array_free(&index->active);
    array_free(&index->vacant_contacts[0]);
    array_free(&index->vacant_contacts[1]);
    ids_free(&index->ids);
    map_free(&index->by_colliders);
    map_free(&index->exclusions);
}
