/* What characters do to each other: they touch, and if they collide they shove, part and push each other along. */
#include "base/hash.h"
#include "server/game/characters.h"
#include "world/assembly.h"
#include "world/character/forces.h"

#include <assert.h>

enum { MAX_MEETINGS = 8, ROW_PUSHES_PER_MEMBER = 8, LONGEST_ROW = 256 };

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

/* One that is being shoved has moved on a little by the end of the tick. */
static bool is_shoving(const Character *own, const Character *other) {
    return own->state.shove.speed > 0 && instance_id_equal(own->state.shove.other, other->settings.instance.id);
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

typedef struct Row {
    Characters *characters;
    World *world;
    const Push *cause;
    Vec3 way; /* that a part pushed the first. The grid has those that were pushed since at most so far back */
} Row;

/* The nearest goes first and pushes the rest, so that the row keeps its order. */
static void push_those_ahead(const Row *row, uint32_t member, Vec3 from, Vec3 way, int depth) {
    World *world = row->world;
    const Crowd *crowd = world->crowd;
    const PhysPlaced *own = &crowd->shapes.items[member];
    Aabb box = aabb_swept(aabb_swept(aabb_around(from, own->shape.half), way), vec3_neg(row->way));
    uint32_t near[CROWD_MAX_NEAR];
    uint32_t count = crowd_find_blockers(world, box, own->filter, crowd->blocks.items[member], member, near);
    crowd->members.items[member]->pushing_row = true;
    while (depth < LONGEST_ROW && row->characters->row_pushes < ROW_PUSHES_PER_MEMBER * crowd->members.count) {
        uint32_t next = NO_INDEX;
        float most = OVERLAP * world_stud(world);
        for (uint32_t i = 0; i < count; i++) {
            const Character *other = crowd->members.items[near[i]];
            float needed = push_needed(vec3_sub(other->state.position, from), way, own->shape.half,
                                       crowd->shapes.items[near[i]].shape.half);
            if (needed > most && !other->pushing_row && can_be_moved(other)) next = i, most = needed;
        }
        if (next == NO_INDEX) break;
        uint32_t pushed = near[next];
        near[next] = near[--count];
        Character *other = crowd->members.items[pushed];
        Vec3 start = other->state.position;
        mover_displace(&row->characters->mover, other->settings.instance.id, &other->settings.params,
                       vec3_scale(vec3_unit(way), most), row->cause, &other->state);
        crowd_follow(world, pushed);
        proxy_follow(world, other, mover_velocity(&other->state));
        row->characters->row_pushes++;
        Vec3 gone = level(vec3_sub(other->state.position, start));
        if (vec3_length(gone) > OVERLAP * world_stud(world)) push_those_ahead(row, pushed, start, gone, depth + 1);
    }
    crowd->members.items[member]->pushing_row = false;
}

void characters_push_row(Characters *characters, World *world, uint32_t member, const Push *cause, Vec3 from,
                         Vec3 way) {
    push_those_ahead(&(Row){characters, world, cause, way}, member, from, way, 0);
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
            (gap_between(a, b) <= RELEASE_GAP * world_stud(world) || is_shoving(a, b) || is_shoving(b, a))) {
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

/* Lists those that it touches, and moves it out of those that it overlaps. It writes to no other character. */
static void find_neighbors(const World *world, uint32_t member, Neighbors *neighbors) {
    const Crowd *crowd = world->crowd;
    const PhysPlaced *placed = &crowd->shapes.items[member];
    float stud = world_stud(world);
    Aabb box = aabb_grown(aabb_around(placed->pose.position, placed->shape.half), TOUCH_GAP * stud);
    uint32_t near[CROWD_MAX_NEAR];
    uint32_t count = crowd_grid_find(&crowd->grid, crowd->shapes.items, box, 0, member + (uint32_t)world->tick, near,
                                     CROWD_MAX_NEAR);
    Character *own = crowd->members.items[member];
    Vec3 parting = VEC3_ZERO;
    neighbors->count = 0;
    for (const uint32_t *index = near; index < near + count; index++) {
        const Character *other = crowd->members.items[*index];
        float gap = *index == member ? INFINITY : gap_between(own, other);
        if (gap > TOUCH_GAP * stud ||
            !phys_filters_meet(world->physics, placed->filter, crowd->shapes.items[*index].filter))
            continue;
        neighbors->members[neighbors->count++] = *index;
        bool collide = own->settings.params.collide_with_characters || other->settings.params.collide_with_characters;
        if (collide && gap < -OVERLAP * stud && !character_is_dead(own) && !character_is_dead(other))
            parting = vec3_add_scaled(parting, way_apart(world, own, other),
                                      min_f(-gap, MOST_PARTING * placed->shape.half.x) * share_of(own, other));
    }
    if (!vec3_is_zero(parting))
        own->jostled = vec3_add(own->jostled, vec3_limit_length(parting, MOST_PARTING * placed->shape.half.x));
}

static void find_some_neighbors(void *context, uint32_t begin, uint32_t end, uint32_t thread) {
    (void)thread;
    const Characters *characters = context;
    for (uint32_t i = begin; i < end; i++) find_neighbors(characters->mover.world, i, &characters->neighbors.items[i]);
}

void characters_meet(Characters *characters, World *world, GameEvents *events) {
    enum { MEMBERS_PER_JOB = 128 };
    const Crowd *crowd = world->crowd;
    assert(characters->mover.world == world);
    end_meetings(characters, world, events);
    crowd_refresh(world);
    array_resize(&characters->neighbors, crowd->members.count);
    jobs_run(world->def.jobs, find_some_neighbors, characters, crowd->members.count, MEMBERS_PER_JOB);
    for (uint32_t i = 0; i < crowd->members.count; i++) {
        Character *own = crowd->members.items[i];
        Character *shoved = own->state.shove.speed > 0 ? world_character(world, own->state.shove.other) : NULL;
        if (shoved) begin_meeting(characters, own, shoved, events);
        const Neighbors *neighbors = &characters->neighbors.items[i];
        for (uint32_t k = 0; k < neighbors->count && own->meetings < MAX_MEETINGS; k++)
            begin_meeting(characters, own, crowd->members.items[neighbors->members[k]], events);
    }
}
