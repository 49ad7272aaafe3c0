#include "physics/dynamics/sleep.h"
#include "physics/dynamics/world.h"

enum { STEPS_OF_REST = 30 };

/* Below this share of the speed that would leave the resting distance in time, speeding up is noise. */
#define NOISE_SHARE 0.05f

static void add_awake(PhysWorld *physics, uint32_t index) {
    if (body_is_awake(physics, index)) return;
    physics->statuses.items[index].place = physics->awake.count;
    physics->bodies.items[index].rest_steps = 0;
    array_push(&physics->awake, index);
    array_push(&physics->wake_stack, index);
}

static void add_awake_if_loose(PhysWorld *physics, uint32_t collider) {
    uint32_t body = collider == NO_INDEX ? GROUND : physics->colliders.items[collider].body;
    if (body_is_loose(physics, body)) add_awake(physics, body);
}

void body_wake(PhysWorld *physics, uint32_t index) {
    add_awake(physics, index);
    while (physics->wake_stack.count) {
        const Body *body = &physics->bodies.items[array_pop(&physics->wake_stack)];
        each_collider(physics, i, body) {
            each_edge(&physics->pair_index.edges, edge, physics->colliders.items[i].first_pair) {
                const Pair *pair = &physics->pairs.items[edge / 2];
                pair_activate(physics, edge / 2);
                if (pair->contact_count) add_awake_if_loose(physics, pair->colliders[!(edge & 1)]);
            }
            each_edge(&physics->joint_edges, edge, physics->colliders.items[i].first_joint) {
                if (physics->joint_statuses.items[edge / 2].broken) continue;
                joint_activate(physics, edge / 2);
                add_awake_if_loose(physics, physics->joints.items[edge / 2].colliders[!(edge & 1)]);
            }
        }
    }
}

void body_edit(PhysWorld *physics, uint32_t index, BodyChange edit) {
    if (index == GROUND) return;
    Body *body = &physics->bodies.items[index];
    body_wake(physics, index);
    body->rest_steps = 0;
    if (body->edit == CHANGED_NOTHING) array_push(&physics->broadphase.edited_bodies, index);
    if (edit > body->edit) body->edit = (uint8_t)edit;
}

void body_sleep(PhysWorld *physics, uint32_t index) {
    BodyStatus *status = &physics->statuses.items[index];
    physics->awake.items[status->place] = NO_INDEX;
    status->place = NO_INDEX;
    physics->bodies.items[index].velocity = (PhysVelocity){0};
    physics->motions.items[index] = (BodyMotion){0};
}

/* As a ball does through its turning point on a slope: its last step is a fair sample of all since it seemed to rest.
 */
static bool accelerates_steadily(const Body *body, float noise) {
    Vec3 gained = vec3_sub(body->velocity.linear, body->rest_velocity);
    Vec3 expected = vec3_scale(vec3_sub(body->velocity.linear, body->previous_velocity.linear), STEPS_OF_REST - 1);
    return vec3_length(gained) > noise && vec3_distance(gained, expected) < 0.3f * vec3_length(gained);
}

/* Rest is staying in one place, which jitter does not spoil and a slow drift does, without picking up speed. */
bool body_rests(const PhysWorld *physics, Body *body) {
    if (!body->def.can_sleep || physics->def.never_sleep) return false;
    float rest = physics->tolerances.rest, reach_squared = body->reach * body->reach;
    Vec3 half_turn = quat_vector(quat_mul(body->pose.orientation, quat_inverse(body->rest_pose.orientation)));
    float drift_squared = vec3_length_squared(vec3_sub(body->center, body->rest_pose.position)) +
                          4 * reach_squared * vec3_length_squared(half_turn);
    float speed_squared =
        vec3_length_squared(body->velocity.linear) + reach_squared * vec3_length_squared(body->velocity.angular);
    float noise = NOISE_SHARE * rest / (STEPS_OF_REST * physics->def.step_seconds);
    bool moving = speed_squared > noise * noise;
    if (!body->rest_steps || drift_squared > rest * rest || (moving && body->flying && !body->wet)) {
        body->rest_pose = (Pose){body->center, body->pose.orientation};
        body->rest_velocity = body->velocity.linear;
        body->rest_speed_squared = 0;
        body->rest_steps = 1;
        return false;
    }
    if (body->rest_steps < STEPS_OF_REST) body->rest_steps++;
    if (body->rest_steps <= STEPS_OF_REST / 2)
        body->rest_speed_squared = max_f(body->rest_speed_squared, speed_squared);
    if (body->rest_steps < STEPS_OF_REST) return false;
    if ((moving && speed_squared > 1.5f * body->rest_speed_squared) || accelerates_steadily(body, noise))
        body->rest_steps = 0;
    return body->rest_steps != 0;
}

void awake_compact(PhysWorld *physics) {
    uint32_t kept = 0;
    array_each(uint32_t, body, &physics->awake) {
        if (*body == NO_INDEX) continue;
        if (body != &physics->awake.items[kept]) {
            physics->statuses.items[*body].place = kept;
            physics->awake.items[kept] = *body;
        }
        kept++;
    }
    physics->awake.count = kept;
}
