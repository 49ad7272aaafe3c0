/* Convex pieces, and the two questions that the narrow phase asks about a pair of them: along which direction are
 * they furthest apart, and which patch of their surfaces faces across it. */
#pragma once

#include "physics/narrowphase/collide.h"
#include "physics/shapes/geometry.h"

/* In slops: bodies at rest overlap by less. */
#define SHALLOW 16.0f

/* In the order of PhysShapeKind. */
typedef enum ConvexKind {
    CONVEX_SPHERE,
    CONVEX_CAPSULE,
    CONVEX_BOX,
    CONVEX_CYLINDER,
    CONVEX_CONE,
    CONVEX_HULL,
    CONVEX_TRIANGLE, /* never turned or moved */
} ConvexKind;

/* A core, grown by `radius`. The core of a sphere is a point, and that of a capsule a segment. */
typedef struct Convex {
    ConvexKind kind;
    float radius;
    Vec3 half; /* of the core */
    Vec3 position;
    Mat3 axes;
    union {
        const Hull *hull;
        const Triangle *triangle;
    };
} Convex;

/* A is neither turned nor moved and its kind is not before B's, unless it is a ridge: an edge of a surface, as a
 * capsule with no radius that is turned to lie along it. */
typedef struct ConvexPair {
    Convex a, b;
    float slop;
    Vec3 locked_axis;
} ConvexPair;

typedef struct Separation {
    Vec3 normal;      /* from A to B */
    float gap;        /* between the two shapes' extremes along the normal */
    Vec3 point;       /* midway between the nearest points; not set with a feature */
    uint32_t feature; /* which axis parts two boxes, from 1; otherwise 0 */
} Separation;

typedef struct Segment {
    Vec3 from, to;
} Segment;

/* A polygon or a disc. */
typedef struct Face {
    Vec3 normal, origin; /* the origin is a point of its plane, and a disc's centre */
    float radius;        /* of a disc; otherwise 0 */
    uint32_t count;
    Vec3 corners[HULL_MAX_POINTS]; /* counter-clockwise about the normal */
} Face;

/* Room for a wedge as a hull. */
typedef struct WedgeHull {
    Hull hull;
    Vec3 points[6];
    HullFace faces[5];
} WedgeHull;

/* ---- One piece (convex.c) ---- */

const Hull *wedge_hull(Vec3 half, WedgeHull *room);
/* The farthest point of the core, from `position`. */
Vec3 convex_support(const Convex *convex, Vec3 direction);
/* The normal of the flat face that looks most nearly along `direction`; zero for round shapes. */
Vec3 convex_face_normal(const Convex *convex, Vec3 direction);
/* The face that looks most nearly along `direction`, among a hull's faces at its farthest point. Not for round shapes.
 */
void convex_face(const Convex *convex, Vec3 direction, Face *face);
/* The straight line of the surface, from its farthest point, that is most nearly at right angles to `direction`. */
Segment convex_line(const Convex *convex, Vec3 direction);
/* The unit direction at right angles to the Y axis of `convex` that is nearest to `direction`. */
Vec3 convex_radial(const Convex *convex, Vec3 direction);
Vec3 convex_center(const Convex *convex); /* of mass */
Aabb convex_bounds(const Convex *convex);
/* Whether a line through `point` along the face's normal meets the face. */
bool face_covers(const Face *face, Vec3 point);
/* The shares of two segments at which they are nearest. */
void segments_nearest(Segment a, Segment b, float *share_a, float *share_b);

static inline Vec3 segment_at(Segment segment, float share) { return vec3_lerp(segment.from, segment.to, share); }
static inline Vec3 segment_span(Segment segment) { return vec3_sub(segment.to, segment.from); }
static inline Vec3 vec3_across(Vec3 v, Vec3 unit) { return vec3_add_scaled(v, unit, -vec3_dot(v, unit)); }
static inline bool convex_is_round(const Convex *convex) { return convex->kind <= CONVEX_CAPSULE; }

/* By arithmetic, since a branch here could not be predicted. */
static inline int greatest_axis(Vec3 v) {
    int last = v.z > max_f(v.x, v.y);
    return 2 * last + ((v.y >= v.x) & (1 - last));
}

static inline Vec3 mat3_column(const Mat3 *m, int axis) {
    const Vec3 *columns[3] = {&m->x, &m->y, &m->z};
    return *columns[axis];
}

static inline Vec3 box_corner(Vec3 half, Vec3 direction) {
    return vec3(copysignf(half.x, direction.x), copysignf(half.y, direction.y), copysignf(half.z, direction.z));
}

/* The axis of a capsule or cylinder. */
static inline Segment convex_stem(const Convex *convex) {
    Vec3 arm = vec3_scale(convex->axes.y, convex->half.y);
    return (Segment){vec3_sub(convex->position, arm), vec3_add(convex->position, arm)};
}

/* How far the piece reaches from its position along a unit direction. */
static inline float convex_reach(const Convex *convex, Vec3 direction) {
    if (convex->kind == CONVEX_SPHERE) return convex->radius;
    if (convex->kind > CONVEX_CYLINDER) return vec3_dot(convex_support(convex, direction), direction);
    Vec3 local = mat3_apply_transposed(convex->axes, direction);
    if (convex->kind != CONVEX_CYLINDER) return vec3_dot(vec3_abs(local), convex->half) + convex->radius;
    return fabsf(local.y) * convex->half.y + sqrtf(local.x * local.x + local.z * local.z) * convex->half.x;
}

static inline float convex_gap(const ConvexPair *pair, Vec3 normal) {
    return vec3_dot(pair->b.position, normal) - convex_reach(&pair->a, normal) -
           convex_reach(&pair->b, vec3_neg(normal));
}

/* Whether a gap along `axis` stays above `limit` while B moves by `sweep`. */
static inline bool gap_holds(float gap, Vec3 axis, Vec3 sweep, float limit) {
    return gap + min_f(vec3_dot(axis, sweep), 0) > limit;
}

/* ---- Separations. Any direction with a gap above `limit` will do, and then `point` is not set. ---- */

/* The way out of a core from a point, in the core's own frame: `distance` is negative inside. Not for hulls. */
typedef struct Nearest {
    Vec3 normal;
    float distance;
} Nearest;
Nearest convex_nearest(const Convex *convex, Vec3 point);

/* The way from a box or cylinder to a segment, and the segment's point there. For a deep overlap it may be wrong. */
typedef struct Approach {
    Vec3 normal;
    float gap;
    Vec3 point;
} Approach;
Approach segment_approach(const Convex *shape, Segment segment);

/* These four are false where they have no closed form. The first two are named for B, and the others for A. */
bool sphere_separate(const ConvexPair *pair, Separation *out);
bool capsule_separate(const ConvexPair *pair, Separation *out);
bool ridge_separate(const ConvexPair *pair, Separation *out);
/* B is a box or cylinder. `guess` may be zero. It finds a way out of an overlap, but not always the shortest. */
bool cylinder_separate(const ConvexPair *pair, float limit, Vec3 guess, Separation *out);
/* The best of the fifteen axes, so while the boxes are apart the gap may be less than their distance.
 * A face, and the `previous` feature, are preferred by up to `bias`. */
void boxes_separate(const ConvexPair *pair, float limit, uint32_t previous, float bias, Separation *out);
/* Any two pieces. `guess` may be zero. An overlap of less than `shallow` is left by the nearest way out from the guess,
 * which is not always the shortest. */
void general_separate(const ConvexPair *pair, float limit, Vec3 guess, float shallow, Separation *out);
/* The best direction at right angles to the locked axis. */
void planar_separate(const ConvexPair *pair, Separation *out);

/* ---- Patches ---- */

/* A face gives a patch points that may touch soon if the cosine between their normals is above this. */
#define LEANING 0.9f

enum { PATCH_POINTS = 2 * HULL_MAX_POINTS + 16 };

/* Candidates for a manifold's points. */
typedef struct ContactPatch {
    Vec3 normal;
    float margin; /* points further apart are left out */
    float slop;
    uint32_t count;
    Vec3 points[PATCH_POINTS];
    float separations[PATCH_POINTS];
} ContactPatch;

static inline void patch_begin(ContactPatch *patch, Vec3 normal, float margin, float slop) {
    patch->normal = normal;
    patch->margin = margin;
    patch->slop = slop;
    patch->count = 0;
}

static inline void patch_add(ContactPatch *patch, Vec3 point, float separation) {
    if (!(separation <= patch->margin) || patch->count == PATCH_POINTS) return;
    patch->points[patch->count] = point;
    patch->separations[patch->count++] = separation;
}

/* Fills only the corners of `tips`, with the points of the surface that are first to meet a plane along `direction`. */
void convex_tips(const Convex *convex, Vec3 direction, float slop, Face *tips);
/* Adds all that faces across the separation, whose normal is the patch's. */
void patch_add_pair(ContactPatch *patch, const ConvexPair *pair, const Separation *separation);
/* The same for two boxes and an empty patch, which may stay empty. Returns the least separation. */
float patch_fill_boxes(ContactPatch *patch, const ConvexPair *pair, const Separation *separation);
/* Keeps the deepest point and those that span the most with it, touching ones first. */
void patch_reduce(const ContactPatch *patch, Manifold *manifold);

/* ---- Motion (sweep.c) ---- */

/* Where a sweep brings a pair closest to touching. */
typedef struct TimeOfImpact {
    Separation separation; /* with B moved on */
    float time;
    float margin; /* points within this, with B moved on, belong to the contact */
} TimeOfImpact;

/* False if no contact is needed; otherwise B is left moved on. Either way `gap` is at most the distance at the start.
 */
bool convex_time_of_impact(ConvexPair *pair, Vec3 sweep, float margin, CollideCache *cache, TimeOfImpact *impact,
                           float *gap);
bool impact_manifold(const ConvexPair *pair, Vec3 sweep, TimeOfImpact *impact, Manifold *manifold);
/* collide_shapes, collide_distance and collide_cast for two pieces. They may move B. */
bool convex_collide(ConvexPair *pair, Vec3 sweep, float margin, CollideCache *cache, Manifold *manifold, float *gap);
Separation convex_distance(const ConvexPair *pair, float limit);
typedef enum CastResult { CAST_MISS, CAST_HIT, CAST_INSIDE } CastResult;
CastResult convex_cast(ConvexPair *pair, Vec3 sweep, float limit, ShapeHit *hit);
