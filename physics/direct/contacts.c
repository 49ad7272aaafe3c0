/* Contacts as blocks of the direct solver: a stop for each point, and one friction for the patch. */
#include "physics/dynamics/contacts.h"
#include "physics/direct/island.h"

/* Friction's bound may differ by this share from what the normal impulses give. */
#define FRICTION_ERROR 0.02
/* In studs/s². A contact that presses harder supports its bodies through a blow. */
#define LEAST_BEARING 20.0f

// NOLINTBEGIN(bugprone-macro-parentheses): declared names take no parentheses
#define each_pair(island, pair)                                                                                        \
    for (MemberPair *pair = (island)->pairs; pair < (island)->pairs + (island)->pair_count; pair++)
/* Those that are solved. */
#define each_contact(own, i)                                                                                           \
    for (uint32_t i = 0; i < (own)->pair->contact_count; i++)                                                          \
        if (!((own)->pair->internal_edges >> i & 1))
// NOLINTEND(bugprone-macro-parentheses)

static Contact *contact_at(const DirectIsland *island, const MemberPair *own, uint32_t i) {
    return &island->physics->contacts.items[own->pair->first_contact + i];
}

static const Member *member_at(const DirectIsland *island, const MemberPair *own, int side) {
    return &island->members[own->members[side]];
}

static Vec3 shift_within(const DirectIsland *island, const MemberPair *own, float seconds) {
    return vec3_scale(vec3_sub(member_at(island, own, 1)->velocity.linear, member_at(island, own, 0)->velocity.linear),
                      seconds);
}

static float swing_within(const DirectIsland *island, const MemberPair *own, float seconds) {
    float swing = 0;
    for (int side = 0; side < 2; side++) {
        const Member *member = member_at(island, own, side);
        if (own->members[side] != island->loose_count)
            swing += swing_of(member->body, vec3_scale(member->velocity.angular, seconds));
    }
    return swing;
}

static bool is_stale(const DirectIsland *island, const MemberPair *own, Vec3 shift, float swing, float seconds) {
    const Tolerances *tolerances = &island->physics->tolerances;
    /* The step began with contacts for all of its way. They do for the first sub-step, unless they lie far ahead. */
    if (island->elapsed == 0 && !island->bounces) return own->pair->slack <= 0 && !own->found_again;
    if (seconds == 0) return own->swung > tolerances->slop || (own->restitution > 0 && own->pair->slack <= 0);
    return own->pair->slack <= vec3_length(shift) + swing;
}

void pairs_collide(DirectIsland *island, float seconds) {
    PhysWorld *physics = island->physics;
    each_pair(island, own) {
        Sweep sweep = {shift_within(island, own, seconds), swing_within(island, own, seconds), island->elapsed};
        own->fresh = is_stale(island, own, sweep.shift, sweep.swing, seconds);
        if (!own->fresh) continue;
        pair_collide(physics, own->pair, &sweep, NULL);
        own->found_again = true;
        own->swung = 0;
    }
    each_pair(island, own) {
        if (!own->fresh || !own->pair->contact_count) continue;
        Sweep sweep = {shift_within(island, own, seconds), swing_within(island, own, seconds), island->elapsed};
        if (pair_may_meet_seam(physics, own->pair, sweep.shift)) pair_pass_seams(physics, own->pair, &sweep);
    }
}

bool pairs_need_placing(const DirectIsland *island) {
    each_pair(island, own)
        each_contact(own, i)
            for (uint32_t k = 0; k < CONTACT_POINTS; k++)
                if (contact_at(island, own, i)->points[k].separation < -CONTACT_GIVE * island->physics->def.length_unit)
                    return true;
    return false;
}

/* ---- Impacts ---- */

static Approach approach_at(const DirectIsland *island, const MemberPair *own, const Contact *contact, uint32_t k) {
    const Member *a = member_at(island, own, 0), *b = member_at(island, own, 1);
    Vec3 anchor = contact->points[k].anchor, pull = VEC3_ZERO;
    Vec3 relative = vec3_sub(phys_velocity_at(b->velocity, anchor),
                             phys_velocity_at(a->velocity, vec3_add(anchor, contact->offset)));
    for (int side = 0; side < 2; side++) {
        const Member *member = side ? b : a;
        if (own->members[side] < island->loose_count && member->body->flying && !member->pushed)
            pull = vec3_add_scaled(pull, acceleration_of(island->physics, member->body, true), side ? -1 : 1);
    }
    float toward = vec3_dot(contact->normal, pull);
    /* Between two sub-steps, velocities are those of the middle of the last. */
    return approach_of(contact->points[k].separation, -vec3_dot(contact->normal, relative) + toward * island->owed,
                       toward);
}

static bool would_bounce(const DirectIsland *island, const MemberPair *own, const Contact *contact, Approach approach) {
    return own->restitution > 0 && approach.speed >= pair_bounce_speed(island->physics, own->pair, contact);
}

bool pairs_mark_bounces(DirectIsland *island, float seconds) {
    bool any = false;
    each_pair(island, own)
        each_contact(own, i) {
            const Contact *contact = contact_at(island, own, i);
            own->contacts[i].bouncing = 0;
            for (uint32_t k = 0; k < contact->point_count && own->restitution > 0 && seconds >= 0; k++) {
                Approach approach = approach_at(island, own, contact, k);
                if (approach.seconds > seconds || !would_bounce(island, own, contact, approach)) continue;
                own->contacts[i].bouncing |= (uint8_t)(1 << k);
                any = true;
            }
        }
    return any;
}

/* A contact's plane stands for a turning body only until that gets there. */
float pairs_find_impact(DirectIsland *island, float seconds, float soonest) {
    const Tolerances *tolerances = &island->physics->tolerances;
    each_pair(island, own) {
        bool turns = swing_within(island, own, seconds) > 2 * tolerances->margin;
        if (!turns && own->restitution == 0) continue;
        each_contact(own, i) {
            const Contact *contact = contact_at(island, own, i);
            for (uint32_t k = 0; k < contact->point_count; k++) {
                Approach approach = approach_at(island, own, contact, k);
                bool far = turns && contact->points[k].separation > tolerances->margin;
                if (approach.seconds < seconds && (far || would_bounce(island, own, contact, approach)))
                    seconds = min_f(seconds, max_f(approach.seconds, soonest));
            }
        }
    }
    return seconds;
}

/* ---- Blocks ---- */

static bool is_solved(const DirectIsland *island, const MemberPair *own, const ContactBlocks *blocks,
                      const Contact *contact, uint32_t k) {
    const ContactPoint *point = &contact->points[k];
    bool bears = own->restitution > 0 &&
                 pair_strain(island->physics, own->pair, contact) > LEAST_BEARING * island->physics->def.length_unit;
    bool bouncing = blocks->bouncing >> k & 1;
    bool touching = point->separation <= (point->force > 0 ? 4 : 0.25f) * island->physics->tolerances.slop;
    switch (island->purpose) {
    case TO_MOVE:
        return !bouncing;
        /* What could bounce across a gap is left to do so. */
    case TO_SETTLE:
        return touching && !bouncing && (own->restitution == 0 || point->separation <= 0 || point->force > 0);
    /* What could bounce waits for a later round, so that a blow passes from one ball to the next. */
    case TO_STRIKE:
    case TO_REBOUND: return bouncing || (touching && (own->restitution == 0 || bears));
    case TO_PLACE: return true;
    case TO_WEIGH: break;
    }
    return false;
}

/* The middle of the load, or of the nearest points while there is none. */
static Vec3 friction_center(const DirectIsland *island, const Contact *contact, const ContactBlocks *blocks) {
    float closest = FAR_APART, load = 0, weights = 0, depth = BEARING_DEPTH * island->physics->def.length_unit;
    for (uint32_t k = 0; k < contact->point_count; k++) {
        if (!blocks->points[k]) continue;
        closest = min_f(closest, max_f(contact->points[k].separation, 0));
        load += contact->points[k].force;
    }
    Vec3 sum = VEC3_ZERO;
    for (uint32_t k = 0; k < contact->point_count; k++) {
        if (!blocks->points[k]) continue;
        const ContactPoint *point = &contact->points[k];
        float weight = load > 0 ? point->force : clamp_f(1 - (point->separation - closest) / depth, 0, 1);
        sum = vec3_add_scaled(sum, point->anchor, weight);
        weights += weight;
    }
    return vec3_scale(sum, 1 / weights);
}

/* The bounds of sliding, twisting and rolling that these normal impulses or forces give. */
static void friction_bounds(const Contact *contact, const ContactBlocks *blocks, const float loads[CONTACT_POINTS],
                            float bounds[3]) {
    float pressure = 0, moment = 0, least = LEAST_PATCH_SHARE * vec3_length(blocks->center);
    for (uint32_t k = 0; k < contact->point_count; k++) {
        pressure += loads[k];
        moment += loads[k] * max_f(vec3_distance(contact->points[k].anchor, blocks->center), least);
    }
    bounds[0] = contact->friction * pressure;
    bounds[2] = contact->rolling_reach * pressure;
    bounds[1] = contact->friction * moment + bounds[2];
}

static Block *add_resistance(DirectIsland *island, const uint16_t members[2], const Vec3 *axes, int count,
                             const Vec3 *arms, Vec3 last, float bound) {
    Block *block = block_add(island, members);
    float forces[2];
    for (int i = 0; i < count; i++) {
        row_add_along(island, block, members, axes[i], arms);
        forces[i] = vec3_dot(axes[i], last);
    }
    block_resist(island, block, arms, island->kick > 0 ? bound : 0, forces);
    return block;
}

static void add_friction(DirectIsland *island, const MemberPair *own, const Contact *contact, ContactBlocks *blocks) {
    /* The friction of a body that pushes and does not drag is that of a still surface. */
    bool still = member_at(island, own, 0)->body->def.motion == PHYS_PUSHING;
    const uint16_t members[2] = {still ? (uint16_t)island->loose_count : own->members[0], own->members[1]};
    blocks->center = friction_center(island, contact, blocks);
    blocks->tangents[0] = vec3_perpendicular(contact->normal);
    blocks->tangents[1] = vec3_cross(contact->normal, blocks->tangents[0]);
    float loads[CONTACT_POINTS], bounds[3];
    for (uint32_t k = 0; k < CONTACT_POINTS; k++) loads[k] = blocks->points[k] ? contact->points[k].force : 0;
    friction_bounds(contact, blocks, loads, bounds);
    if (contact->friction > 0) {
        const Vec3 arms[2] = {vec3_add(blocks->center, contact->offset), blocks->center};
        blocks->slide = add_resistance(island, members, blocks->tangents, 2, arms, contact->friction_force, bounds[0]);
        Vec3 belt = own->pair->flags & PAIR_SLIPS ? pair_belt_velocity(island->physics, own->pair) : VEC3_ZERO;
        for (int i = 0; i < 2; i++) blocks->slide->rows[i].goal = vec3_dot(belt, blocks->tangents[i]);
    }
    if (contact->friction > 0 || contact->rolling_reach > 0)
        blocks->twist = add_resistance(island, members, &contact->normal, 1, NULL,
                                       vec3_scale(contact->normal, contact->twist_torque), bounds[1]);
    if (contact->rolling_reach > 0)
        blocks->roll = add_resistance(island, members, blocks->tangents, 2, NULL, contact->rolling_torque, bounds[2]);
}

static void add_contact(DirectIsland *island, const MemberPair *own, const Contact *contact, ContactBlocks *blocks) {
    bool any = false;
    blocks->slide = blocks->twist = blocks->roll = NULL;
    for (uint32_t k = 0; k < CONTACT_POINTS; k++) {
        const ContactPoint *point = &contact->points[k];
        blocks->points[k] = NULL;
        if (k >= contact->point_count || !is_solved(island, own, blocks, contact, k)) continue;
        Block *block = blocks->points[k] = block_add(island, own->members);
        row_add_along(island, block, own->members, contact->normal,
                      (Vec3[]){vec3_add(point->anchor, contact->offset), point->anchor});
        block_stop(island, block, true, point->separation, point->force, island->max_push_speed);
        /* Poisson's law: a bounce gives back a share of the impulse that stopped it. */
        if (island->purpose == TO_REBOUND && (blocks->bouncing >> k & 1))
            block->lower = block->rows->start = own->restitution * blocks->struck[k];
        any = true;
    }
    if (any && island->purpose != TO_PLACE) add_friction(island, own, contact, blocks);
}

void pairs_add_blocks(DirectIsland *island) {
    each_pair(island, own)
        each_contact(own, i) add_contact(island, own, contact_at(island, own, i), &own->contacts[i]);
}

/* How a point of one side moves in the sub-step. On a round shape the place of contact does not go round with the
 * surface: only the centre, or the point on the axis, takes the curve. */
static Vec3 point_move(const DirectIsland *island, const MemberPair *own, int side, Vec3 arm) {
    if (own->members[side] == island->loose_count) return VEC3_ZERO;
    const Member *member = member_at(island, own, side);
    const Collider *collider = pair_collider(island->physics, own->pair, side);
    PhysShapeKind kind = collider->def.shape.kind;
    Vec3 core = quat_unrotate(member->now.axes, arm);
    if (kind == PHYS_SPHERE || kind == PHYS_CAPSULE || kind == PHYS_CYLINDER || kind == PHYS_CONE) {
        Pose shape = pose_within((Pose){member->body->local_center, member->body->principal}, collider->local);
        Vec3 axis = kind == PHYS_SPHERE ? VEC3_ZERO : quat_rotate(shape.orientation, vec3(0, 1, 0));
        float along = vec3_dot(vec3_sub(core, shape.position), axis), half = collider->def.shape.half.y;
        if (kind == PHYS_CAPSULE) half = max_f(half - collider->def.shape.half.x, 0);
        core = vec3_add_scaled(shape.position, axis, clamp_f(along, -half, half));
    }
    Vec3 now = quat_rotate(member->now.axes, core), turned = vec3_sub(quat_rotate(member->next.axes, core), now);
    return vec3_add_scaled(vec3_add(vec3_sub(member->next.travel, member->now.travel), turned),
                           vec3_cross(member->velocity.angular, vec3_sub(arm, now)), island->h);
}

static Vec3 relative_move(const DirectIsland *island, const MemberPair *own, const Contact *contact, Vec3 anchor,
                          bool with_a) {
    Vec3 move = point_move(island, own, 1, anchor);
    return with_a ? vec3_sub(move, point_move(island, own, 0, vec3_add(anchor, contact->offset))) : move;
}

bool pairs_follow(DirectIsland *island) {
    bool off = false;
    each_pair(island, own) {
        bool drags = member_at(island, own, 0)->body->def.motion != PHYS_PUSHING;
        each_contact(own, i) {
            const Contact *contact = contact_at(island, own, i);
            ContactBlocks *blocks = &own->contacts[i];
            for (uint32_t k = 0; k < contact->point_count; k++) {
                blocks->gained[k] =
                    vec3_dot(contact->normal, relative_move(island, own, contact, contact->points[k].anchor, true));
                if (blocks->points[k])
                    off |= row_follow(island, blocks->points[k]->rows, blocks->gained[k], true) &&
                           block_is_near(blocks->points[k]);
            }
            if (!blocks->slide) continue;
            Vec3 move = relative_move(island, own, contact, blocks->center, drags);
            for (int k = 0; k < 2; k++)
                off |= row_follow(island, &blocks->slide->rows[k], vec3_dot(move, blocks->tangents[k]), true) &&
                       !blocks->slide->bound;
        }
    }
    return off;
}

static bool set_bound(const DirectIsland *island, Block *block, double bound, bool exactly) {
    if (!block) return false;
    double squared = 0, before = block->upper;
    for (int i = 0; i < block->count; i++) squared += block->rows[i].impulse * block->rows[i].impulse;
    double error = block->bound ? fabs(bound - before) : sqrt(squared) - bound;
    if (!exactly && (error <= FRICTION_ERROR * bound || error * block->mobility <= island->system.tolerance))
        return false;
    block->upper = bound;
    block->lower = -bound;
    return true;
}

static void read_loads(const ContactBlocks *blocks, float loads[CONTACT_POINTS]) {
    for (uint32_t k = 0; k < CONTACT_POINTS; k++)
        loads[k] = blocks->points[k] ? (float)blocks->points[k]->rows->impulse : 0;
}

bool pairs_limit_friction(DirectIsland *island, bool exactly) {
    bool changed = false;
    each_pair(island, own)
        each_contact(own, i) {
            const ContactBlocks *blocks = &own->contacts[i];
            if (!blocks->twist) continue;
            float loads[CONTACT_POINTS], bounds[3];
            read_loads(blocks, loads);
            friction_bounds(contact_at(island, own, i), blocks, loads, bounds);
            changed |= set_bound(island, blocks->slide, bounds[0], exactly);
            changed |= set_bound(island, blocks->twist, bounds[1], exactly);
            changed |= set_bound(island, blocks->roll, bounds[2], exactly);
        }
    return changed;
}

static Vec3 in_tangents(const ContactBlocks *blocks, const Block *block) {
    if (!block) return VEC3_ZERO;
    return vec3_add_scaled(vec3_scale(blocks->tangents[0], (float)block->rows[0].impulse), blocks->tangents[1],
                           (float)block->rows[1].impulse);
}

static void take_contact(DirectIsland *island, MemberPair *own, Contact *contact, ContactBlocks *blocks) {
    float loads[CONTACT_POINTS];
    read_loads(blocks, loads);
    for (uint32_t k = 0; k < contact->point_count; k++) {
        contact->points[k].impulse = loads[k];
        if (island->purpose == TO_STRIKE) blocks->struck[k] = loads[k];
        if (loads[k] > 0)
            own->pushed = island->members[own->members[0]].pushed = island->members[own->members[1]].pushed = true;
    }
    contact->friction_impulse = in_tangents(blocks, blocks->slide);
    contact->twist_impulse = blocks->twist ? (float)blocks->twist->rows->impulse : 0;
    if (own->pair->flags & PAIR_REPORTS) {
        float area = own->sum.area;
        own->sum.area = 0;
        pair_impulse_add(island->physics, &own->sum, contact);
        own->sum.area = max_f(own->sum.area, area);
    }
    if (island->kick == 0) return;
    float to_force = 1 / island->kick;
    for (uint32_t k = 0; k < contact->point_count; k++) contact->points[k].force = loads[k] * to_force;
    contact->friction_force = vec3_scale(contact->friction_impulse, to_force);
    contact->twist_torque = contact->twist_impulse * to_force;
    contact->rolling_torque = vec3_scale(in_tangents(blocks, blocks->roll), to_force);
}

void pairs_take_impulses(DirectIsland *island) {
    bool moves = island->purpose == TO_MOVE || island->purpose == TO_PLACE;
    each_pair(island, own) {
        each_contact(own, i) {
            Contact *contact = contact_at(island, own, i);
            if (island->purpose != TO_PLACE) take_contact(island, own, contact, &own->contacts[i]);
            for (uint32_t k = 0; moves && k < contact->point_count; k++)
                contact->points[k].separation += own->contacts[i].gained[k];
        }
        if (!moves) continue;
        float swing = swing_within(island, own, island->h);
        own->swung += swing;
        own->pair->slack -= vec3_length(shift_within(island, own, island->h)) + swing;
    }
}

void pairs_finish(DirectIsland *island, const StepPlan *plan, const Task *task) {
    each_pair(island, own) {
        uint32_t sum = task->first_sum + own->links.first - task->common.links.first;
        float closest = own->pushed ? 0 : FAR_APART, force = 0;
        for (uint32_t i = 0; i < own->pair->contact_count; i++) {
            const Contact *contact = contact_at(island, own, i);
            for (const ContactPoint *point = contact->points; point < contact->points + contact->point_count; point++) {
                closest = min_f(closest, point->separation);
                force += point->force;
            }
        }
        float mobility = member_at(island, own, 1)->body->inverse_mass;
        if (own->members[0] < island->loose_count) mobility += member_at(island, own, 0)->body->inverse_mass;
        for (uint32_t i = 0; i < own->links.count; i++) {
            ContactLink *link = &plan->links[own->links.first + i];
            link->flags = (link->flags & (uint16_t)~LINK_INTERNAL_EDGE) | LINK_FOLLOWED;
            link->contact = sum;
            link->closest = closest;
            link->force = i ? 0 : force;
            link->strain = link->force * mobility;
        }
        plan->sums[sum] = own->sum;
        if (own->found_again) own->pair->slack = 0;
    }
}
