/* What characters do to each other: they touch, and if they collide they shove, part and push each other along. */
#include "base/hash.h"
#include "server/game/characters.h"
#include "world/character/proxy.h"

enum { MAX_MEETINGS = 8, ROW_PUSHES_PER_MEMBER = 8 };

/* In studs. A touch ends a little farther out than it begins, so that it does not flicker. */
#define TOUCH_GAP 0.02f
#define RELEASE_GAP 0.08f
#define OVERLAP 0.02f /* less is rounding */

#define MOST_PARTING 0.4f /* radii in a tick */

static float mass_of(const Character *character) { return character->settings.params.mass; }

static bool can_be_moved(const Character *character) {
    return character->state.state != STATE_SEATED && character->state.state != STATE_CLIMBING &&
           !character->client_moved;
}

/* Between the surfaces of two upright capsules; negative for an overlap. */
static float gap_between(const Character *a, const Character *b) {
    Vec3 first = mover_capsule(&a->settings.params).half, second = mover_capsule(&b->settings.params).half;
    Vec3 way = vec3_sub(a->state.position, b->state.position);
    way.y = max_f(fabsf(way.y) - (first.y - first.x) - (second.y - second.x), 0);
    return vec3_length(way) - first.x - second.x;
}

/* Both go on at the speed that their momenta add up to, so the heavier wins when they push against each other. */
void characters_shove_other(World *world, const Character *character) {
    const Shove *shove = &character->state.shove;
    Character *other = world_character(world, shove->other);
    if (!other || mass_of(character) <= 0 || mass_of(other) <= 0 || character->settings.params.push_force <= 0) return;
    Vec3 wish = vec3_scale(input_move(&other->used), other->settings.params.walk_speed);
    float own = shove->speed,
          theirs = min_f(vec3_dot(other->state.velocity, shove->direction), vec3_dot(wish, shove->direction));
    float common = (mass_of(character) * own + mass_of(other) * theirs) / (mass_of(character) + mass_of(other));
    float gained = common - max_f(theirs, 0);
    if (gained > 0) other->jostled = vec3_add_scaled(other->jostled, shove->direction, gained * TICK_SECONDS);
}

/* How far along `way` one at `offset` from the start of the way has to go, to stay ahead of one that goes all of it. */
static float push_needed(Vec3 offset, Vec3 way, Vec3 first, Vec3 second) {
    float length = vec3_length(way), ahead = vec3_dot(offset, way) / length, reach = first.x + second.x;
    offset.y = max_f(fabsf(offset.y) - (first.y - first.x) - (second.y - second.x), 0);
    float room = reach * reach - (vec3_length_squared(offset) - ahead * ahead);
    return ahead > 0 && room > 0 ? min_f(length + sqrtf(room) - ahead, length) : 0;
}

void characters_push_row(Characters *characters, World *world, uint32_t member, Vec3 from, Vec3 way) {
    const Crowd *crowd = world->crowd;
    characters->row.count = 0;
    array_push(&characters->row, (RowPush){member, from, way});
    while (characters->row.count && characters->row_pushes < ROW_PUSHES_PER_MEMBER * crowd->members.count) {
        RowPush push = array_pop(&characters->row);
        const PhysPlaced *own = &crowd->shapes.items[push.member];
        uint32_t near[CROWD_MAX_NEAR];
        uint32_t count = crowd_find_blockers(
            world, aabb_swept(aabb_around(push.from, own->shape.half), push.way), own->filter,
            crowd->members.items[push.member]->settings.params.collide_with_characters, push.member, near);
        for (uint32_t i = 0; i < count; i++) {
            Character *other = crowd->members.items[near[i]];
            Vec3 start = other->state.position;
            float needed = push_needed(vec3_sub(start, push.from), push.way, own->shape.half,
                                       crowd->shapes.items[near[i]].shape.half);
            if (near[i] == push.member || near[i] == member || needed < OVERLAP * world_stud(world) ||
                !can_be_moved(other))
                continue;
            mover_displace(&characters->mover, other->settings.instance.id, &other->settings.params,
                           vec3_scale(vec3_unit(push.way), needed), &other->state);
            crowd_follow(world, near[i]);
            proxy_follow(world, other, mover_velocity(&other->state));
            characters->row_pushes++;
            Vec3 gone = level(vec3_sub(other->state.position, start));
            if (vec3_length(gone) > OVERLAP * world_stud(world))
                array_push(&characters->row, (RowPush){near[i], start, gone});
        }
    }
}

/* Two that stand in one spot part along a line that their ids give. */
static Vec3 way_apart(const World *world, const Character *own, const Character *other) {
    uint32_t a = own->settings.instance.id.index, b = other->settings.instance.id.index;
    uint64_t bits = hash_mix(map_key_unordered(a, b));
    Vec3 drawn = world_flatten(world, vec3((float)(int16_t)bits + 0.5f, 0, (float)(int16_t)(bits >> 16)));
    drawn = vec3_scale(vec3_unit(drawn), (a < b ? 1e-2f : -1e-2f) * own->settings.params.radius);
    Vec3 way = level(vec3_sub(own->state.position, other->state.position));
    return vec3_unit(vec3_length_squared(way) > vec3_length_squared(drawn) ? way : drawn);
}

/* The share of an overlap that it gives way by. Without mass, each takes half. */
static float share_of(const Character *own, const Character *other) {
    if (!can_be_moved(other)) return 1;
    return mass_of(own) > 0 && mass_of(other) > 0 ? mass_of(other) / (mass_of(own) + mass_of(other)) : 0.5f;
}

static void tell(GameEvents *events, GameEventKind kind, Meeting meeting) {
    array_push(&events->queue, (GameEvent){kind, meeting.a, meeting.b});
    array_push(&events->queue, (GameEvent){kind, meeting.b, meeting.a});
}

static void begin_meeting(Characters *characters, Character *a, Character *b, GameEvents *events) {
    Meeting meeting = {a->settings.instance.id, b->settings.instance.id};
    uint64_t key = map_key_unordered(meeting.a.index, meeting.b.index);
    if (a->meetings == MAX_MEETINGS || b->meetings == MAX_MEETINGS || map_get(&characters->met, key) != NO_INDEX)
        return;
    map_put(&characters->met, key, 0);
    array_push(&characters->meetings, meeting);
    a->meetings++, b->meetings++;
    tell(events, EVENT_TOUCHED, meeting);
}

static void end_meetings(Characters *characters, const World *world, GameEvents *events) {
    uint32_t kept = 0;
    array_each(const Meeting, meeting, &characters->meetings) {
        Character *a = world_character(world, meeting->a), *b = world_character(world, meeting->b);
        if (a && b && a->settings.instance.active && b->settings.instance.active &&
            gap_between(a, b) <= RELEASE_GAP * world_stud(world)) {
            characters->meetings.items[kept++] = *meeting;
            continue;
        }
        map_remove(&characters->met, map_key_unordered(meeting->a.index, meeting->b.index));
        if (a) a->meetings--;
        if (b) b->meetings--;
        tell(events, EVENT_TOUCH_ENDED, *meeting);
    }
    characters->meetings.count = kept;
}

void characters_meet(Characters *characters, World *world, GameEvents *events) {
    const Crowd *crowd = world->crowd;
    float stud = world_stud(world);
    end_meetings(characters, world, events);
    crowd_refresh(world);
    for (uint32_t i = 0; i < crowd->members.count; i++) {
        const PhysPlaced *placed = &crowd->shapes.items[i];
        Aabb box = aabb_grown(aabb_around(placed->pose.position, placed->shape.half), TOUCH_GAP * stud);
        uint32_t near[CROWD_MAX_NEAR];
        uint32_t count =
            crowd_grid_find(&crowd->grid, crowd->shapes.items, box, 0, i + (uint32_t)world->tick, near, CROWD_MAX_NEAR);
        Character *own = crowd->members.items[i];
        Vec3 parting = VEC3_ZERO;
        for (const uint32_t *index = near; index < near + count; index++) {
            Character *other = crowd->members.items[*index];
            float gap = *index == i ? INFINITY : gap_between(own, other);
            if (gap > TOUCH_GAP * stud ||
                !phys_filters_meet(world->physics, placed->filter, crowd->shapes.items[*index].filter))
                continue;
            begin_meeting(characters, own, other, events);
            bool collide =
                own->settings.params.collide_with_characters || other->settings.params.collide_with_characters;
            if (collide && gap < -OVERLAP * stud && !character_is_dead(own) && !character_is_dead(other))
                parting = vec3_add_scaled(parting, way_apart(world, own, other), -gap * share_of(own, other));
        }
        if (!vec3_is_zero(parting))
            own->jostled = vec3_add(own->jostled, vec3_limit_length(parting, MOST_PARTING * placed->shape.half.x));
    }
}
