/* Touches, impacts and loads, found once the step has moved everything. */
#include "base/prefetch.h"
#include "physics/dynamics/contacts.h"
#include "physics/dynamics/prefetch.h"
#include "physics/dynamics/world.h"

enum { SENSORS_PER_JOB = 128, SENSORS_AHEAD = 3 };

/* A touch begins at contact and ends a little farther out, so that a resting part does not flicker. */
static float touch_distance(const PhysWorld *physics, bool touching) {
    return touching ? physics->tolerances.release : physics->tolerances.slop;
}

/* The sum of what a pair's contacts did, about B's centre. */
typedef struct PairImpulse {
    Vec3 anchor, normal, impulse, moment, offset;
    float pressure, area;
} PairImpulse;

static float patch_area(const PhysWorld *physics, const Contact *contact) {
    Vec3 p[CONTACT_POINTS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < contact->point_count; i++)
        if (contact->points[i].impulse > 0 || contact->points[i].separation < physics->tolerances.release)
            p[count++] = contact->points[i].anchor;
    if (count < 3) return 0;
    if (count == 3) p[3] = p[0];
    /* Half the cross product of the diagonals, whichever those are. */
    float twice = 0;
    for (int across = 1; across < 4; across++)
        twice = max_f(twice, vec3_length(vec3_cross(vec3_sub(p[across], p[0]),
                                                    vec3_sub(p[across % 3 + 1], p[(across + 1) % 3 + 1]))));
    return twice / 2;
}

static PairImpulse sum_links(const PhysWorld *physics, const ContactLink *first, const ContactLink *end) {
    PairImpulse sum = {0};
    for (const ContactLink *link = first; link < end; link++) {
        if (link->flags & LINK_INTERNAL_EDGE) continue;
        const Contact *contact = &physics->contacts.items[link->contact];
        float pressure = 0;
        Vec3 weighted = VEC3_ZERO;
        for (uint32_t i = 0; i < contact->point_count; i++) {
            pressure += contact->points[i].impulse;
            weighted = vec3_add_scaled(weighted, contact->points[i].anchor, contact->points[i].impulse);
        }
        if (pressure < 1e-20f) continue;
        Vec3 impulse = vec3_add_scaled(contact->friction_impulse, contact->normal, pressure);
        sum.moment = vec3_add(sum.moment, vec3_add_scaled(vec3_cross(vec3_scale(weighted, 1 / pressure), impulse),
                                                          contact->normal, contact->twist_impulse));
        sum.anchor = vec3_add(sum.anchor, weighted);
        sum.normal = vec3_add_scaled(sum.normal, contact->normal, pressure);
        sum.impulse = vec3_add(sum.impulse, impulse);
        sum.offset = contact->offset;
        sum.pressure += pressure;
        sum.area += patch_area(physics, contact);
    }
    if (sum.pressure > 0) sum.anchor = vec3_scale(sum.anchor, 1 / sum.pressure);
    return sum;
}

static void report(PhysWorld *physics, const ContactLink *first, const ContactLink *end) {
    PairImpulse sum = sum_links(physics, first, end);
    if (sum.pressure == 0) return;
    const Pair *pair = &physics->pairs.items[first->pair];
    const PhysColliderDef *a = &pair_collider(physics, pair, 0)->def, *b = &pair_collider(physics, pair, 1)->def;
    const Body *body_a = &physics->bodies.items[first->bodies[0]], *body_b = &physics->bodies.items[first->bodies[1]];
    unsigned wanted = a->filter.flags | b->filter.flags;
    if (wanted & PHYS_REPORTS_LOADS) {
        Vec3 on_a = vec3_add(vec3_add(physics->bodies.items[pair->bodies[0]].center, sum.offset), sum.anchor);
        Vec3 on_b = vec3_add(body_b->center, sum.anchor);
        array_push(&physics->events.loads, (PhysLoad){a->user,
                                                      b->user,
                                                      {on_a, on_b},
                                                      sum.impulse,
                                                      vec3_sub(sum.moment, vec3_cross(sum.anchor, sum.impulse))});
    }
    if (!(wanted & PHYS_REPORTS_IMPACTS)) return;
    PhysVelocity of_a = body_a->previous_velocity, of_b = body_b->previous_velocity;
    Vec3 relative = vec3_sub(vec3_add(of_b.linear, vec3_cross(of_b.angular, sum.anchor)),
                             vec3_add(of_a.linear, vec3_cross(of_a.angular, vec3_add(sum.anchor, sum.offset))));
    Vec3 normal = vec3_unit(sum.normal);
    if (-vec3_dot(relative, normal) < physics->tolerances.impact_speed) return;
    const Body *carrier = &physics->bodies.items[pair->bodies[0]];
    Vec3 center = vec3_sub(carrier->center, physics->motions.items[pair->bodies[0]].moved);
    Vec3 point = vec3_add(vec3_add_scaled(center, of_a.linear, pair->impact_time), vec3_add(sum.offset, sum.anchor));
    array_push(&physics->events.impacts,
               (PhysImpact){a->user, b->user, point, normal, relative, sum.pressure, sum.area, pair->impact_time});
}

/* The solver skipped an internal edge, so its distance stands as the narrow phase left it. */
static float closest_of(const PhysWorld *physics, const ContactLink *link) {
    if (!(link->flags & LINK_INTERNAL_EDGE)) return link->closest;
    const Contact *contact = &physics->contacts.items[link->contact];
    float closest = FAR_APART;
    for (uint32_t i = 0; i < contact->point_count; i++) closest = min_f(closest, contact->points[i].separation);
    return closest;
}

void events_from_links(PhysWorld *physics, const ContactLink *links, uint32_t count) {
    for (uint32_t first = 0, end; first < count; first = end) {
        float closest = closest_of(physics, &links[first]);
        for (end = first + 1; end < count && links[end].pair == links[first].pair; end++)
            closest = min_f(closest, closest_of(physics, &links[end]));
        bool was = links[first].flags & LINK_TOUCHING, is = closest <= touch_distance(physics, was);
        if (is != was && (links[first].flags & LINK_SENSES)) pair_set_touching(physics, links[first].pair, is);
        if (links[first].flags & LINK_REPORTS) report(physics, &links[first], &links[end]);
    }
}

typedef enum Sensed { SENSED_SAME, SENSED_CHANGE, SENSED_OUT_OF_RANGE } Sensed;

static Sensed sense(const PhysWorld *physics, Pair *pair) {
    const BodyMotion *a = &physics->motions.items[pair->bodies[0]], *b = &physics->motions.items[pair->bodies[1]];
    Vec3 moved = vec3_sub(b->moved, a->moved);
    pair->slack -= vec3_length(moved) + a->swung + b->swung;
    if (pair->slack > 0) return SENSED_SAME;
    pair->flags &= (uint16_t)~PAIR_EDITED;
    bool was = pair->flags & PAIR_TOUCHING;
    if (!was && !(pair->flags & PAIR_MAY_BEGIN)) return SENSED_OUT_OF_RANGE;

    PairFrame frame = pair_frame(physics, pair);
    float path = vec3_length(moved), reach = touch_distance(physics, was);
    Vec3 sweep = quat_unrotate(frame.frame.orientation, frame.swapped ? vec3_neg(moved) : moved);
    float distance = collide_distance_after(&frame.shapes, sweep, reach, &pair->cache);
    bool is = distance <= reach;
    /* Each overlap bounds how far it is from ending only within one convex piece. */
    pair->slack = is && (pair->flags & PAIR_COMPOUND) ? 0 : fabsf(distance - touch_distance(physics, is));
    if (!is && !was && !pair->cache.apart && distance < path && path > physics->tolerances.margin) {
        frame.shapes.pose.position = vec3_sub(frame.shapes.pose.position, sweep);
        ShapeHit hit;
        is = collide_cast(&frame.shapes, sweep, 1, &hit);
        /* It went right through: the next step ends the touch, even if all is asleep by then. */
        if (is) pair->slack = 0;
        if (is) pair->flags |= PAIR_EDITED;
    }
    if (is != was) return SENSED_CHANGE;
    return is || pair_boxes_overlap(physics, pair) ? SENSED_SAME : SENSED_OUT_OF_RANGE;
}

typedef struct Sensing {
    PhysWorld *physics;
    uint8_t *results;
} Sensing;

static void sense_pairs(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const Sensing *sensing = context;
    PhysWorld *physics = sensing->physics;
    const uint32_t *sensors = physics->sensors.items;
    Pair *pairs = physics->pairs.items;
    for (uint32_t i = begin; i < end; i++) {
        if (i + 3 * SENSORS_AHEAD < end) prefetch_bytes(&pairs[sensors[i + 3 * SENSORS_AHEAD]], sizeof(Pair));
        if (i + SENSORS_AHEAD < end) prefetch_pair(physics, &pairs[sensors[i + SENSORS_AHEAD]]);
        sensing->results[i] = (uint8_t)sense(physics, &pairs[sensors[i]]);
    }
}

void events_from_sensors(PhysWorld *physics) {
    Sensing sensing = {physics, arena_take(&physics->arena, physics->sensors.count, 1)};
    jobs_run(physics->def.jobs, sense_pairs, &sensing, physics->sensors.count, SENSORS_PER_JOB);
    for (uint32_t i = 0; i < physics->sensors.count; i++) {
        uint32_t index = physics->sensors.items[i];
        if (sensing.results[i] == SENSED_CHANGE)
            pair_set_touching(physics, index, !(physics->pairs.items[index].flags & PAIR_TOUCHING));
        if (sensing.results[i] == SENSED_OUT_OF_RANGE) pair_destroy(physics, index);
    }
}

PhysEvents phys_world_events(const PhysWorld *physics) {
    return (PhysEvents){physics->events.touches.items, physics->events.impacts.items, physics->events.loads.items,
                        physics->events.moves.items,   physics->events.broken.items,  physics->events.touches.count,
                        physics->events.impacts.count, physics->events.loads.count,   physics->events.moves.count,
                        physics->events.broken.count};
}

void phys_world_clear_touches(PhysWorld *physics) { physics->events.touches.count = 0; }

void events_free(Events *events) {
    array_free(&events->touches);
    array_free(&events->impacts);
    array_free(&events->loads);
    array_free(&events->moves);
    array_free(&events->broken);
}
