/* Touches, impacts and loads, found once the step has moved everything. */
#include "base/prefetch.h"
#include "physics/dynamics/contacts.h"
#include "physics/dynamics/prefetch.h"
#include "physics/dynamics/world.h"

enum { SENSORS_PER_JOB = 128, SENSORS_AHEAD = 3, MOST_ADVANCES = 256 };

/* A touch begins at contact and ends a little farther out, so that a resting part does not flicker. */
static float touch_distance(const PhysWorld *physics, bool touching) {
    return touching ? physics->tolerances.release : physics->tolerances.slop;
}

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

void pair_impulse_add(const PhysWorld *physics, PairImpulse *sum, const Contact *contact) {
    float pressure = 0;
    Vec3 weighted = VEC3_ZERO;
    for (uint32_t i = 0; i < contact->point_count; i++) {
        pressure += contact->points[i].impulse;
        weighted = vec3_add_scaled(weighted, contact->points[i].anchor, contact->points[i].impulse);
    }
    if (pressure < 1e-20f) return;
    Vec3 impulse = vec3_add_scaled(contact->friction_impulse, contact->normal, pressure);
    sum->moment = vec3_add(sum->moment, vec3_add_scaled(vec3_cross(vec3_scale(weighted, 1 / pressure), impulse),
                                                        contact->normal, contact->twist_impulse));
    sum->anchor = vec3_add(sum->anchor, weighted);
    sum->normal = vec3_add_scaled(sum->normal, contact->normal, pressure);
    sum->impulse = vec3_add(sum->impulse, impulse);
    sum->offset = contact->offset;
    sum->pressure += pressure;
    sum->area += patch_area(physics, contact);
}

static PairImpulse sum_links(const PhysWorld *physics, const ContactLink *first, const ContactLink *end) {
    PairImpulse sum = {0};
    for (const ContactLink *link = first; link < end; link++)
        if (!(link->flags & LINK_INTERNAL_EDGE))
            pair_impulse_add(physics, &sum, &physics->contacts.items[link->contact]);
    return sum;
}

static void report(PhysWorld *physics, const ContactLink *first, PairImpulse sum) {
    /* A step that the solver lost has been taken back, and struck nothing. */
    if (sum.pressure == 0 || !isfinite(sum.pressure + vec3_length_squared(sum.impulse))) return;
    sum.anchor = vec3_scale(sum.anchor, 1 / sum.pressure);
    const Pair *pair = &physics->pairs.items[first->pair];
    const PhysColliderDef *a = &pair_collider(physics, pair, 0)->def, *b = &pair_collider(physics, pair, 1)->def;
    const Body *body_a = &physics->bodies.items[first->bodies[0]], *body_b = &physics->bodies.items[first->bodies[1]];
    unsigned wanted = a->filter.flags | b->filter.flags;
    PhysVelocity of_a = body_a->previous_velocity;
    Vec3 at_a = phys_velocity_at(of_a, vec3_add(sum.anchor, sum.offset));
    Vec3 at_b = phys_velocity_at(body_b->previous_velocity, sum.anchor);
    Vec3 relative = vec3_sub(at_b, at_a), normal = vec3_unit(sum.normal);
    if (wanted & PHYS_REPORTS_LOADS) {
        Vec3 on_a = vec3_add(vec3_add(physics->bodies.items[pair->bodies[0]].center, sum.offset), sum.anchor);
        Vec3 twist = vec3_sub(sum.moment, vec3_cross(sum.anchor, sum.impulse));
        float speed = max_f(vec3_length(at_a), vec3_length(at_b));
        array_push(
            &physics->events.loads,
            (PhysLoad){
                a->user, b->user, {on_a, vec3_add(body_b->center, sum.anchor)}, sum.impulse, twist, normal, speed});
    }
    if (!(wanted & PHYS_REPORTS_IMPACTS)) return;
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

void events_from_links(PhysWorld *physics, const ContactLink *links, uint32_t count, const PairImpulse *sums) {
    for (uint32_t first = 0, end; first < count; first = end) {
        float closest = closest_of(physics, &links[first]);
        for (end = first + 1; end < count && links[end].pair == links[first].pair; end++)
            closest = min_f(closest, closest_of(physics, &links[end]));
        bool was = links[first].flags & LINK_TOUCHING, is = closest <= touch_distance(physics, was);
        if (is != was && (links[first].flags & LINK_SENSES)) pair_set_touching(physics, links[first].pair, is);
        if (!(links[first].flags & LINK_REPORTS)) continue;
        bool followed = links[first].flags & LINK_FOLLOWED;
        report(physics, &links[first],
               followed ? sums[links[first].contact] : sum_links(physics, &links[first], &links[end]));
    }
}

typedef enum Sensed { SENSED_SAME, SENSED_CHANGE, SENSED_OUT_OF_RANGE } Sensed;

static Pose pose_during_step(const PhysWorld *physics, const Collider *collider, float share) {
    const Body *body = &physics->bodies.items[collider->body];
    const BodyMotion *motion = &physics->motions.items[collider->body];
    if (motion->swung == 0 && vec3_is_zero(motion->moved)) return collider_pose(physics, collider);
    return pose_mul(body_pose_between(body, body->previous_pose, body->pose, share), collider->local);
}

/* Whether one turned so far against the other that it could have been more than grazed. */
static bool turned_past(const PhysWorld *physics, const Pair *pair, const PairFrame *frame) {
    float thinner = min_f(shape_inner_radius(frame->shapes.a), shape_inner_radius(frame->shapes.b)), reach = 0;
    Quat turns[2] = {QUAT_IDENTITY, QUAT_IDENTITY};
    for (int side = 0; side < 2; side++) {
        const Body *body = &physics->bodies.items[pair->bodies[side]];
        if (physics->motions.items[pair->bodies[side]].swung == 0) continue;
        turns[side] = quat_mul(body->pose.orientation, quat_inverse(body->previous_pose.orientation));
        reach = max_f(reach, body->reach);
    }
    return 2 * vec3_length(quat_vector(quat_mul(turns[1], quat_inverse(turns[0])))) * reach > thinner;
}

/* Neighbours in a chain turn against each other all the time, and always lie close. They are solid, yet do not collide.
 */
static bool are_linked(const PhysWorld *physics, const Pair *pair) {
    return physics->statuses.items[pair->bodies[0]].jointed && physics->statuses.items[pair->bodies[1]].jointed &&
           (pair_collider(physics, pair, 0)->def.filter.flags & pair_collider(physics, pair, 1)->def.filter.flags &
            PHYS_SOLID);
}

/* Conservative advancement, back from the end of the step. No point of either moves farther than `way` in all of it. */
static bool turned_through(const PhysWorld *physics, const Pair *pair, const PairFrame *frame, float way) {
    const Collider *first = pair_collider(physics, pair, frame->swapped),
                   *second = pair_collider(physics, pair, !frame->swapped);
    ShapePair shapes = frame->shapes;
    for (float share = 1; share > 0;) {
        shapes.pose = pose_within(pose_during_step(physics, first, share), pose_during_step(physics, second, share));
        float distance = collide_distance(&shapes, way * share);
        if (distance <= physics->tolerances.slop) return true;
        share -= max_f(distance / way, 1.0f / MOST_ADVANCES);
    }
    return false;
}

/* For a pair that was apart as the step began, and is `distance` apart at its end. */
static bool went_through(const PhysWorld *physics, const Pair *pair, PairFrame *frame, Vec3 sweep, float distance) {
    float path = vec3_length(sweep), margin = physics->tolerances.margin;
    float swung = physics->motions.items[pair->bodies[0]].swung + physics->motions.items[pair->bodies[1]].swung;
    /* An arc is at most π/2 times its chord. */
    if (swung > margin && !are_linked(physics, pair) && turned_past(physics, pair, frame))
        return turned_through(physics, pair, frame, (path + swung) * (PI_F / 2));
    if (pair->cache.apart || distance >= path || path <= margin) return false;
    frame->shapes.pose.position = vec3_sub(frame->shapes.pose.position, sweep);
    ShapeHit hit;
    return collide_cast(&frame->shapes, sweep, 1, &hit);
}

static Sensed sense(const PhysWorld *physics, Pair *pair) {
    const BodyMotion *a = &physics->motions.items[pair->bodies[0]], *b = &physics->motions.items[pair->bodies[1]];
    Vec3 moved = vec3_sub(b->moved, a->moved);
    pair->slack -= vec3_length(moved) + a->swung + b->swung;
    if (pair->slack > 0) return SENSED_SAME;
    pair->flags &= (uint16_t)~PAIR_EDITED;
    bool was = pair->flags & PAIR_TOUCHING;
    if (!was && !(pair->flags & PAIR_MAY_BEGIN)) return SENSED_OUT_OF_RANGE;

    PairFrame frame = pair_frame(physics, pair, 0);
    float reach = touch_distance(physics, was);
    Vec3 sweep = quat_unrotate(frame.frame.orientation, frame.swapped ? vec3_neg(moved) : moved);
    float distance = collide_distance_after(&frame.shapes, sweep, reach, &pair->cache);
    bool is = distance <= reach;
    /* Each overlap bounds how far it is from ending only within one convex piece. */
    pair->slack = is && (pair->flags & PAIR_COMPOUND) ? 0 : fabsf(distance - touch_distance(physics, is));
    if (!is && !was && went_through(physics, pair, &frame, sweep, distance)) {
        /* The next step ends the touch, even if all is asleep by then. */
        is = true;
        pair->slack = 0;
        pair->flags |= PAIR_EDITED;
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
