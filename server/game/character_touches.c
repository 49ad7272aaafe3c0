/* Characters' touches, found in the tick that they move in, among the colliders that the mover has gathered. */
#include "server/game/characters.h"
#include "world/character/probe.h"

/* In skins. A touch ends a little farther out than it begins, so that it does not flicker. */
#define TOUCH_GAP 1.0f
#define RELEASE_GAP 4.0f

static void tell(GameEvents *events, GameEventKind kind, InstanceId character, InstanceId part) {
    array_push(&events->queue, (GameEvent){kind, part, character});
    array_push(&events->queue, (GameEvent){kind, character, part});
}

/* One in a crowd may touch hundreds of others' tools. Each tick lists them in much the same order, so a search goes on
 * from the last find. */
typedef struct TouchSearch {
    const InstanceId *ids;
    uint32_t count, next;
} TouchSearch;

static bool holds(TouchSearch *search, InstanceId id) {
    for (uint32_t left = search->count; left; left--) {
        if (search->next == search->count) search->next = 0;
        if (instance_id_equal(search->ids[search->next++], id)) return true;
    }
    return false;
}

/* `motion` is the character's during this tick, as seen from the part. */
static bool was_crossed(const Mover *mover, const PhysPlaced *placed, Vec3 position, Vec3 motion) {
    PhysHit hit;
    return vec3_length_squared(motion) > mover->skin * mover->skin &&
           phys_placed_cast(mover->world->physics, placed, &mover->core,
                            (Pose){vec3_sub(position, motion), QUAT_IDENTITY}, motion, &hit);
}

static const Passer *passer_of(const Passer *passers, uint32_t count, InstanceId part) {
    for (uint32_t i = 0; i < count; i++)
        if (instance_id_equal(passers[i].part, part)) return &passers[i];
    return NULL;
}

static bool touches(const Mover *mover, const Character *character, TouchSearch *before, const Obstacle *obstacle,
                    Vec3 motion) {
    const MoverState *state = &character->state;
    InstanceId id = obstacle->part->instance.id;
    if (instance_id_equal(id, state->ground) && (state->grounded || character->seat.generation)) return true;
    Aabb box = aabb_grown(aabb_around(state->position, mover->capsule.half), RELEASE_GAP * mover->skin);
    if (!aabb_overlaps(aabb_swept(box, vec3_neg(motion)), obstacle->bounds)) return false;
    bool was = holds(before, id);
    float gap = (was ? RELEASE_GAP : TOUCH_GAP) * mover->skin, travel = vec3_length(motion);
    float distance = phys_placed_distance(mover->world->physics, &obstacle->placed, &mover->capsule,
                                          (Pose){state->position, QUAT_IDENTITY}, gap + travel);
    return distance <= gap ||
           (!was && distance < travel && was_crossed(mover, &obstacle->placed, state->position, motion));
}

void characters_find_touches(Characters *characters, World *world, Character *character, Vec3 from,
                             const Passer *passers, uint32_t passer_count, GameEvents *events) {
    Mover *mover = &characters->mover;
    Vec3 position = character->state.position, motion = vec3_sub(position, from);
    Aabb box = aabb_grown(aabb_around(position, mover->capsule.half), RELEASE_GAP * mover->skin);
    probe_cover(mover, aabb_swept(box, vec3_neg(motion)));
    TouchSearch before = {character->touches.items, character->touches.count};
    characters->touched.count = 0;
    array_each(const Obstacle, obstacle, &mover->obstacles) {
        if (!obstacle->part || !obstacle->part->can_touch) continue;
        InstanceId id = obstacle->part->instance.id;
        if (touches(mover, character, &before, obstacle, passer_of(passers, passer_count, id) ? VEC3_ZERO : motion))
            array_push(&characters->touched, id);
    }
    for (const Passer *passer = passers; passer < passers + passer_count; passer++) {
        const Part *part = world_part(world, passer->part);
        TouchSearch so_far = {characters->touched.items, characters->touched.count};
        if (!part || !part->can_touch || holds(&so_far, passer->part) || holds(&before, passer->part)) continue;
        PhysPlaced placed = phys_collider_placed(world->physics, part->collider);
        if (was_crossed(mover, &placed, position,
                        vec3_sub(motion, vec3_sub(placed.pose.position, passer->before.position))))
            array_push(&characters->touched, passer->part);
    }

    InstanceId own = character->settings.instance.id;
    TouchSearch now = {characters->touched.items, characters->touched.count};
    array_each(const InstanceId, id, &character->touches)
        if (!holds(&now, *id)) tell(events, EVENT_TOUCH_ENDED, own, *id);
    array_each(const InstanceId, id, &characters->touched)
        if (!holds(&before, *id)) tell(events, EVENT_TOUCHED, own, *id);
    character->touches.count = 0;
    array_each(const InstanceId, id, &characters->touched) array_push(&character->touches, *id);
}

void characters_drop_touches(Character *character, GameEvents *events) {
    array_each(const InstanceId, id, &character->touches)
        tell(events, EVENT_TOUCH_ENDED, character->settings.instance.id, *id);
    character->touches.count = 0;
}

void characters_end_touches(World *world, GameEvents *events) {
    array_each(const EndedTouch, touch, &world->crowd->ended)
        tell(events, EVENT_TOUCH_ENDED, touch->character, touch->part);
    world->crowd->ended.count = 0;
}
