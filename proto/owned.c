#include "proto/owned.h"

#include "proto/messages.h"

/* Steps to a stud, to a quaternion's length, to a stud a second and to a radian a second. */
#define POSITION_STEPS 1024.0f
#define TURN_STEPS 8191.0f
#define SPEED_STEPS 64.0f
#define SPIN_STEPS 128.0f
#define ANCHOR_STEPS 256.0f /* to a unit */
#define MOST_STEPS 1e12f

static void wire_position(Wire *w, Vec3 *position) {
    wire_vec3(w, position);
    w->failed |= !w->out && vec3_greatest(vec3_abs(*position)) > 4 * PART_MAX_COORDINATE;
}

static void wire_frame(Wire *w, Pose *frame) {
    wire_position(w, &frame->position);
    wire_quat(w, &frame->orientation);
    w->failed |= !w->out && !(fabsf(quat_dot(frame->orientation, frame->orientation) - 1) < 0.01f);
}

void wire_owned_member(Wire *w, OwnedMember *member) {
    wire_id(w, &member->id);
    wire_u32(w, &member->kind, MEMBER_KIND_COUNT - 1);
    if (member->kind == MEMBER_WELDED || member->kind == MEMBER_JOINT) wire_frame(w, &member->frames[0]);
    if (member->kind == MEMBER_JOINT) wire_frame(w, &member->frames[1]);
}

static void wire_steps(Wire *w, float *value, float steps) {
    int64_t count = w->out ? llroundf(clamp_f(*value * steps, -MOST_STEPS, MOST_STEPS)) : 0;
    wire_i64(w, &count);
    if (w->out) return;
    w->failed |= fabsf((float)count) > MOST_STEPS;
    *value = (float)count / steps;
}

static void wire_vector_steps(Wire *w, Vec3 *v, float steps) {
    wire_steps(w, &v->x, steps), wire_steps(w, &v->y, steps), wire_steps(w, &v->z, steps);
}

/* `first` is NULL for the first of its mechanism, which the others' positions count from. */
static void wire_body(Wire *w, OwnedBody *body, const OwnedBody *first, float stud) {
    if (first) {
        Vec3 way = vec3_sub(body->pose.position, first->pose.position);
        wire_vector_steps(w, &way, POSITION_STEPS / stud);
        if (!w->out) body->pose.position = vec3_add(first->pose.position, way);
    } else {
        wire_position(w, &body->pose.position);
    }
    Quat *turn = &body->pose.orientation;
    float *components[] = {&turn->x, &turn->y, &turn->z, &turn->w};
    for (size_t i = 0; i < COUNT_OF(components); i++) wire_steps(w, components[i], TURN_STEPS);
    w->failed |= !w->out && !(fabsf(quat_dot(*turn, *turn) - 1) < 0.01f);
    if (!w->out && !w->failed) *turn = quat_unit(*turn);
    wire_vector_steps(w, &body->velocity.linear, SPEED_STEPS / stud);
    wire_vector_steps(w, &body->velocity.angular, SPIN_STEPS);
}

void wire_owned_state(Wire *w, OwnedState *state) {
    wire_u64(w, &state->tree_bytes, PROTOCOL_MAX_COUNTER);
    wire_u64(w, &state->messages, PROTOCOL_MAX_COUNTER);
    wire_u32(w, &state->run_count, MECHANISM_MAX_BODIES);
    if (state->run_count) wire_bool(w, &state->metric);
    float stud = state->metric ? METERS_PER_STUD : 1;
    uint32_t bodies = 0, joints = 0;
    for (OwnedRun *run = state->runs; run < state->runs + state->run_count && !w->failed; run++) {
        wire_u32(w, &run->serial, UINT32_MAX);
        wire_u32(w, &run->jumps, UINT8_MAX);
        wire_u32(w, &run->body_count, MECHANISM_MAX_BODIES - bodies);
        wire_u32(w, &run->joint_count, MECHANISM_MAX_JOINTS - joints);
        for (uint32_t i = 0; i < run->body_count; i++)
            wire_body(w, &state->bodies[bodies + i], i ? &state->bodies[bodies] : NULL, stud);
        for (uint32_t i = 0; i < run->joint_count; i++) wire_steps(w, &state->angles[joints + i], 1);
        bodies += run->body_count, joints += run->joint_count;
    }
}

void wire_owned_riders(Wire *w, OwnedRiders *riders) {
    wire_u32(w, &riders->count, OWNED_MAX_RIDERS);
    for (OwnedRider *rider = riders->items; rider < riders->items + riders->count && !w->failed; rider++) {
        wire_id(w, &rider->id);
        wire_id(w, &rider->base);
        wire_vector_steps(w, &rider->anchor, ANCHOR_STEPS);
        wire_float(w, &rider->mass);
        w->failed |= !w->out && !(rider->mass >= 0 && rider->mass <= 1e15f &&
                                  vec3_length(rider->anchor) < 4 * PART_MAX_COORDINATE);
    }
}
