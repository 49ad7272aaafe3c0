/* An island while the direct solver has it. */
#pragma once

#include "physics/direct/system.h"
#include "physics/dynamics/surfaces.h"
#include "physics/solver/spin.h"

/* What one solve is for. */
typedef enum Purpose {
    TO_MOVE,    /* the velocities that end a sub-step with no error of position */
    TO_SETTLE,  /* those that suit the present poses, as at the end of the step */
    TO_STRIKE,  /* those at the deepest moment of a bounce */
    TO_REBOUND, /* and after it */
    TO_PLACE,   /* not velocities, but a move that undoes errors too large for the springs */
    TO_WEIGH,   /* nothing but the matrix of the joints, for the inertia that each servo has to stop */
} Purpose;

typedef struct Stance {
    Vec3 travel; /* of its centre, since the step began */
    Quat axes;   /* of inertia */
} Stance;

/* The loose bodies come first, then the ground, then each moved body once for each use. */
typedef struct Member {
    Body *body;
    Vec3 start, start_residual; /* of its centre */
    Stance now, next;           /* the latter as the sub-step will end */
    PhysVelocity velocity;
    Vec3 next_spin, turned;
    Mat3 inverse_inertia;
    bool pushed; /* by a contact, in this step */
} Member;

/* Pointers to blocks are NULL for what the present solve leaves out. */
typedef struct CoordinateBlocks {
    Block *power, *limits[2], *spring;
    float value;
    float mobility; /* with all that it moves; 0 until that is known */
    float most_effort;
} CoordinateBlocks;

typedef struct MemberJoint {
    JointRecord *record;
    const JointStatus *status;
    uint16_t members[2];
    Block *held[2]; /* its locked linear and angular rows */
    Block *friction;
    CoordinateBlocks coordinates[MAX_FREE_ROWS];
    Vec3 axes[MAX_ROWS];
    float values[MAX_ROWS];
    float most_drive;
    float tension;                 /* its force in the last solve */
    float quiver;                  /* for each unit of that, the square of the rate at which its bodies quiver */
    Vec3 impulse, angular_impulse; /* over the step */
} MemberJoint;

typedef struct ContactBlocks {
    Block *points[CONTACT_POINTS], *slide, *twist, *roll;
    Vec3 center, tangents[2];
    float struck[CONTACT_POINTS]; /* the impulses that stopped a bounce */
    float gained[CONTACT_POINTS]; /* in separation, over the sub-step */
    uint8_t bouncing;             /* a bit for each point that bounces now, or as the sub-step ends */
} ContactBlocks;

typedef struct MemberPair {
    Pair *pair;
    IndexRange links;
    uint16_t members[2];
    ContactBlocks *contacts;
    float restitution;
    float swung;              /* since its contacts were found */
    bool pushed, found_again; /* in this step */
    bool fresh;               /* found again just now */
    PairImpulse sum;
} MemberPair;

typedef struct DirectIsland {
    PhysWorld *physics;
    System system;
    Member *members;
    MemberJoint *joints;
    MemberPair *pairs;
    uint32_t loose_count, member_count, joint_count, pair_count;

    float stiffness, size; /* of every constraint, as a force for each length; and across the island */
    float max_push_speed;
    uint32_t work, bounces; /* so far in this step */
    float elapsed;          /* the share of the step */
    Purpose purpose;
    bool cautious; /* this solve must not add energy */
    bool torn;     /* its joints could not be brought together, and may be fighting each other */
    float h;       /* the sub-step, in seconds */
    float kick;    /* for how long forces act in this solve */
    float owed;    /* the seconds of force that velocities lag behind poses */
} DirectIsland;

/* A spring yields up to this many studs or radians. What is beyond is undone by placing, which adds no speed. */
#define CONTACT_GIVE 0.005f
#define JOINT_GIVE 0.02f
#define LIMIT_GIVE 0.002f

/* ---- rows.c ---- */

/* A block with no rows and no bounds, between two members. */
Block *block_add(DirectIsland *island, const uint16_t members[2]);
/* B gets `linear` and `angular[1]` for each unit of impulse, and A the opposite of `linear` and `angular[0]`. */
Row *row_add(DirectIsland *island, Block *block, const uint16_t members[2], Vec3 linear, const Vec3 angular[2]);
/* One that pushes along `axis` at `arms` from the centres, or with no `arms` one that turns about it. */
Row *row_add_along(DirectIsland *island, Block *block, const uint16_t members[2], Vec3 axis, const Vec3 *arms);
/* Makes a block rigid, starting from `forces`, which it last had. */
void block_hold(const DirectIsland *island, Block *block, bool linear, const float *errors, const float *forces);
/* Makes a block of one row keep `room` from falling below 0. */
void block_stop(const DirectIsland *island, Block *block, bool linear, float room, float force, float most_speed);
/* Makes a block reach its rows' goals with at most `most_force`. */
void block_resist(const DirectIsland *island, Block *block, bool linear, float most_force, const float *forces);
/* For how long a limited force may act in this solve. */
float effort_seconds(const DirectIsland *island);
/* Tells a row how much its value will really change. Returns whether the last solve was too far off. */
bool row_follow(const DirectIsland *island, Row *row, float change, bool linear);
/* Whether a stop pushes, or would have to if it were solved again. */
static inline bool block_is_near(const Block *block) {
    const Row *row = block->rows;
    return row->impulse > 0 || row->speed + row->curve < row->goal;
}

/* ---- energy.c ---- */

/* Kinetic and in springs, less the work that gravity and forces have done since the step began. */
double island_energy(const DirectIsland *island);
/* Slows it, if it has more energy than it had. */
void island_give_up_gain(DirectIsland *island, double before);
/* Joints that fight each other can give any speed. This leaves no body faster than the fastest was, or than joints
 * close. */
void island_calm_fight(DirectIsland *island);

/* ---- joints.c ---- */

/* The most rows that one joint adds. */
enum { JOINT_MOST_ROWS = 28 };

/* Sets how hard each motor may push in this step, and returns the sum as a force. */
float joints_grant_effort(DirectIsland *island, float weight);
double joints_spring_energy(const DirectIsland *island);
bool joints_need_weighing(const DirectIsland *island);
bool joints_need_placing(const DirectIsland *island);
/* These two are in radians a second: the fastest that a lever turns, and that a spring or tension makes a body quiver.
 */
float joints_lever_rate(const DirectIsland *island);
float joints_quiver(DirectIsland *island);
/* After a solve: whether it showed far more tension than it was set up for. If so, that is now expected. */
bool joints_raise_tension(DirectIsland *island);
void joints_add_blocks(DirectIsland *island);
/* These two and their twins below return whether the system must be solved again. */
bool joints_follow(DirectIsland *island);
void joints_take_mobilities(DirectIsland *island);
void joints_take_impulses(DirectIsland *island);
/* `omega` is how stiff iteration would make the joints, in radians a second. */
void joints_finish(DirectIsland *island, float omega);

/* ---- contacts.c ---- */

enum { CONTACT_MOST_ROWS = CONTACT_POINTS + 5 };

/* Finds contacts again where the pair has moved, or will within `seconds`. */
void pairs_collide(DirectIsland *island, float seconds);
bool pairs_need_placing(const DirectIsland *island);
/* Seconds until the first impact that a sub-step should end at, up to `seconds`. Marks those that bounce by then. */
float pairs_find_impact(DirectIsland *island, float seconds, float soonest);
/* Marks the points that bounce within `seconds`, and says whether there are any. */
bool pairs_mark_bounces(DirectIsland *island, float seconds);
void pairs_add_blocks(DirectIsland *island);
bool pairs_follow(DirectIsland *island);
/* Unless `exactly`, a bound that is near enough stays. */
bool pairs_limit_friction(DirectIsland *island, bool exactly);
void pairs_take_impulses(DirectIsland *island);
void pairs_finish(DirectIsland *island, const StepPlan *plan, const Task *task);
