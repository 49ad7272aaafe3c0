/* What a player is told about the mechanisms that their client predicts. See docs/internals/protocol.md. */
#pragma once

#include "proto/records.h"
#include "world/ownership.h"

enum {
    OWNED_SECTION_STATE = 1, /* these three are the blocks that follow an own state */
    OWNED_SECTION_FORCES = 2,
    OWNED_SECTION_RIDERS = 3,
    OWNED_MAX_RIDERS = 24,
    OWNED_RIDER_BYTES = 16,
    OWNED_BODY_BYTES = 28, /* about what each takes in a state */
    OWNED_JOINT_BYTES = 2,
    OWNED_MAX_MEMBERS = MECHANISM_MAX_PARTS + MECHANISM_MAX_CONSTRAINTS,
    OWNED_MAX_PROPERTY_BYTES = 2048, /* of one member */
};

/* The blocks of MESSAGE_OWNED. All but the first begin with a mechanism's serial. */
typedef enum OwnedRecord {
    OWNED_PLAYER = 1,     /* the Player's name */
    OWNED_MEMBER = 2,     /* the mechanism's next; a new serial begins one */
    OWNED_PROPERTIES = 3, /* a member's number, and a block for each of its properties that is not at its default */
    OWNED_END = 4,
} OwnedRecord;

typedef enum MemberKind { MEMBER_ROOT, MEMBER_WELDED, MEMBER_JOINT, MEMBER_OTHER, MEMBER_KIND_COUNT } MemberKind;

typedef struct OwnedMember {
    InstanceId id;
    uint32_t kind;
    Pose frames[2]; /* a welded part's place within the last root; or a joint's on its two parts */
} OwnedMember;

typedef struct OwnedBody {
    Pose pose;
    PhysVelocity velocity;
} OwnedBody;

typedef struct OwnedRun {
    uint32_t serial, jumps, body_count, joint_count;
} OwnedRun;

/* A character, or a loose assembly that is not simulated, on one that is. */
typedef struct OwnedRider {
    InstanceId id, base; /* the second is a root */
    Vec3 anchor;         /* where it weighs on that, in its frame */
    float mass;
} OwnedRider;

typedef struct OwnedRiders {
    uint32_t count;
    OwnedRider items[OWNED_MAX_RIDERS];
} OwnedRiders;

typedef struct OwnedState {
    uint64_t tree_bytes, messages; /* of the tree stream and of MESSAGE_OWNED, sent before it */
    bool metric;
    uint32_t run_count;
    OwnedRun runs[MECHANISM_MAX_BODIES]; /* one for each mechanism, in the order of the next two */
    OwnedBody bodies[MECHANISM_MAX_BODIES];
    float angles[MECHANISM_MAX_JOINTS]; /* only to the nearest radian, which tells how many turns were made */
} OwnedState;

void wire_owned_member(Wire *w, OwnedMember *member);
/* A reader starts from all zero. */
void wire_owned_state(Wire *w, OwnedState *state);
void wire_owned_riders(Wire *w, OwnedRiders *riders);
