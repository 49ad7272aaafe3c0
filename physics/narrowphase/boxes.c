/* Two boxes: the separating axis test, and the clipping of one's face to the other's.
 * Features 1 to 3 are A's faces, 4 to 6 B's, and 7 + 3i + j is edge i of A across edge j of B. */
#include "physics/narrowphase/convex.h"

/* One box as seen from the other. */
typedef struct BoxView {
    float axes[3][3]; /* [its axis][our coordinate] */
    float center[3], own_half[3], half[3];
} BoxView;

enum { BOX_FACE_FEATURES = 6 };

static const int NEXT[4] = {1, 2, 0, 1};

static inline void unpack(float to[3], Vec3 v) { to[0] = v.x, to[1] = v.y, to[2] = v.z; }

static inline void view_from(BoxView *view, Vec3 own_half, Mat3 axes, Vec3 center, Vec3 half) {
    unpack(view->axes[0], axes.x);
    unpack(view->axes[1], axes.y);
    unpack(view->axes[2], axes.z);
    unpack(view->center, center);
    unpack(view->own_half, own_half);
    unpack(view->half, half);
}

static Vec3 feature_normal(const ConvexPair *pair, uint32_t feature) {
    Vec3 axis;
    if (feature <= 3)
        axis = mat3_column(&pair->a.axes, feature - 1);
    else if (feature <= BOX_FACE_FEATURES)
        axis = mat3_column(&pair->b.axes, feature - 4);
    else
        axis = vec3_unit(
            vec3_cross(mat3_column(&pair->a.axes, (feature - 7) / 3), mat3_column(&pair->b.axes, (feature - 7) % 3)));
    return vec3_scale(axis, copysignf(1, vec3_dot(axis, pair->b.position)));
}

/* The edge axis whose gap is greatest, if that is above `*best`; otherwise 0.
 * Along L = A_i × B_j the gap is (|c·L| − Σ a_k |A_k·L| − Σ b_k |B_k·L|) / |L|, with c from centre to centre and a, b
 * the half sizes. In A's frame L has only two components, p and q, so |L|² = p² + q². All nine are worked out without a
 * branch, since which wins differs from pair to pair and would be mispredicted. */
static uint32_t best_edge_feature(const ConvexPair *pair, float *best) {
    const Convex *b = &pair->b;
    const Mat3 *m = &b->axes;
    /* Lanes are B's axes; the fourth is spare. */
    const float in_a[3][4] = {{m->x.x, m->y.x, m->z.x, 1}, {m->x.y, m->y.y, m->z.y, 1}, {m->x.z, m->y.z, m->z.z, 1}};
    float center[3], half[3], scores[3][4], top[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    unpack(center, b->position);
    unpack(half, pair->a.half);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        int i1 = NEXT[i], i2 = NEXT[i + 1];
        Vec3 spread = vec3_abs(vec3(in_a[i][0], in_a[i][1], in_a[i][2])), h = b->half;
        const float reaches[4] = {h.y * spread.z + h.z * spread.y, h.z * spread.x + h.x * spread.z,
                                  h.x * spread.y + h.y * spread.x, 0};
#pragma GCC unroll 1
        for (int j = 0; j < 4; j++) {
            float p = in_a[i1][j], q = in_a[i2][j];
            float gap = fabsf(center[i2] * p - center[i1] * q) - half[i1] * fabsf(q) - half[i2] * fabsf(p) - reaches[j];
            /* The signed square orders like the gap and needs no root. Parallel edges have no axis, and lose. */
            float squared = p * p + q * q, unfit = squared < 1e-5f ? -1e20f : 0;
            scores[i][j] = (gap * fabsf(gap) + unfit) / (squared + 1e-12f);
            top[j] = max_f(top[j], scores[i][j]);
        }
    }
    float most = max_f(top[0], max_f(top[1], top[2]));
    if (!(most > *best * fabsf(*best))) return 0;
    int j = greatest_axis(vec3(top[0], top[1], top[2])),
        i = greatest_axis(vec3(scores[0][j], scores[1][j], scores[2][j]));
    *best = copysignf(sqrtf(fabsf(most)), most);
    return (uint32_t)(7 + 3 * i + j);
}

static Segment edge_along(const Convex *box, uint32_t axis, Vec3 direction) {
    Vec3 corner = convex_support(box, direction), along = mat3_column(&box->axes, axis);
    Vec3 from = vec3_add(box->position, corner);
    return (Segment){from, vec3_add_scaled(from, along, -2 * vec3_dot(corner, along))};
}

static Vec3 edges_point(const ConvexPair *pair, uint32_t feature, Vec3 normal) {
    Segment a = edge_along(&pair->a, (feature - 7) / 3, normal);
    Segment b = edge_along(&pair->b, (feature - 7) % 3, vec3_neg(normal));
    float share_a, share_b;
    segments_nearest(a, b, &share_a, &share_b);
    return vec3_lerp(segment_at(a, share_a), segment_at(b, share_b), 0.5f);
}

/* Along a face normal the gap is |c| − the box's own half size − the other's projected one. A feature has to beat the
 * previous one by a share of `bias`, and an edge to beat a face, or a resting contact would flicker between them.
 * `x + (y − x) × condition` chooses y or x without a branch. */
void boxes_separate(const ConvexPair *pair, float limit, uint32_t previous, float bias, Separation *out) {
    const Convex *a = &pair->a, *b = &pair->b;
    Mat3 spread = {vec3_abs(b->axes.x), vec3_abs(b->axes.y), vec3_abs(b->axes.z)};
    float gaps[BOX_FACE_FEATURES + 1];
    unpack(gaps + 1, vec3_sub(vec3_sub(vec3_abs(b->position), a->half), mat3_apply(spread, b->half)));
    unpack(gaps + 4, vec3_sub(vec3_sub(vec3_abs(mat3_apply_transposed(b->axes, b->position)), b->half),
                              mat3_apply_transposed(spread, a->half)));
    uint32_t of_a = 1 + greatest_axis(vec3(gaps[1], gaps[2], gaps[3])),
             of_b = 4 + greatest_axis(vec3(gaps[4], gaps[5], gaps[6]));
    /* The larger box gives the reference face, since clipping that face would lose digits. */
    float b_bias = vec3_length_squared(b->half) > vec3_length_squared(a->half) ? bias : -bias;
    uint32_t feature = of_a + (of_b - of_a) * (gaps[of_b] + 0.25f * b_bias > gaps[of_a]);
    gaps[0] = -INFINITY;
    uint32_t kept = previous * (previous <= BOX_FACE_FEATURES);
    feature += (kept - feature) * (gaps[kept] + 0.5f * bias > gaps[feature]);
    float gap = gaps[feature];
    if (gap <= limit) {
        float to_beat = gap + bias * (0.5f + 0.5f * (float)(previous <= BOX_FACE_FEATURES));
        uint32_t edges = best_edge_feature(pair, &to_beat);
        if (edges) feature = edges, gap = to_beat;
    }
    out->normal = feature_normal(pair, feature);
    out->gap = gap;
    out->feature = feature;
}

/* A face of the other box over one of ours: x and y run along our next two axes, and z is the height above it. */
typedef struct Quad {
    Vec3 center, p, q;    /* its corners are center ± p ± q */
    Vec3 back;            /* from it to the opposite face */
    float half_x, half_y; /* ours */
} Quad;

/* Candidates for the corners of the overlap; those that are none are infinitely high. */
typedef struct Corners {
    float x[16], y[16], z[16];
} Corners;

static const float SIGNS_P[4] = {1, 1, -1, -1}, SIGNS_Q[4] = {1, -1, -1, 1};

static inline Quad facing_quad(const BoxView *v, int axis, float sign) {
    int u = NEXT[axis], w = NEXT[axis + 1];
    int facing = greatest_axis(vec3_abs(vec3(v->axes[0][axis], v->axes[1][axis], v->axes[2][axis])));
    Vec3 arms[3];
    for (int i = 0, k = facing; i < 3; i++, k = NEXT[k])
        arms[i] = vec3_scale(vec3(v->axes[k][u], v->axes[k][w], sign * v->axes[k][axis]), v->half[k]);
    Vec3 center = vec3(v->center[u], v->center[w], sign * v->center[axis] - v->own_half[axis]);
    Vec3 up = vec3_scale(arms[0], copysignf(1, arms[0].z));
    return (Quad){vec3_sub(center, up), arms[1], arms[2], vec3_scale(up, 2), v->own_half[u], v->own_half[w]};
}

/* Where each of its edges comes on to our face, and where it leaves if that is before its end. */
static inline void clip_edges(Quad quad, Corners *out) {
    static const float SPANS_P[4] = {0, -2, 0, 2}, SPANS_Q[4] = {-2, 0, 2, 0};
#pragma GCC unroll 1
    for (int i = 0; i < 4; i++) {
        Vec3 from = vec3_add_scaled(vec3_add_scaled(quad.center, quad.p, SIGNS_P[i]), quad.q, SIGNS_Q[i]);
        Vec3 span = vec3_add_scaled(vec3_scale(quad.p, SPANS_P[i]), quad.q, SPANS_Q[i]);
        float per_x = 1 / (span.x + copysignf(1e-20f, span.x)), per_y = 1 / (span.y + copysignf(1e-20f, span.y));
        float x = copysignf(quad.half_x, span.x), y = copysignf(quad.half_y, span.y);
        float enter = max_f(max_f((-x - from.x) * per_x, (-y - from.y) * per_y), SPANS_P[i] * SPANS_Q[i]);
        float leave = min_f((x - from.x) * per_x, (y - from.y) * per_y);
        float none = ((enter > leave) | (enter >= 1)) ? INFINITY : 0, uncut = leave >= 1 ? INFINITY : 0;
        out->x[i] = from.x + enter * span.x, out->x[4 + i] = from.x + leave * span.x;
        out->y[i] = from.y + enter * span.y, out->y[4 + i] = from.y + leave * span.y;
        out->z[i] = from.z + enter * span.z + none, out->z[4 + i] = from.z + leave * span.z + none + uncut;
    }
}

/* Our corners that are under it. */
static inline void cover_corners(Quad quad, Corners *out) {
    float inverse = 1 / (quad.p.x * quad.q.y - quad.p.y * quad.q.x);
#pragma GCC unroll 1
    for (int i = 0; i < 4; i++) {
        float x = SIGNS_P[i] * quad.half_x, y = SIGNS_Q[i] * quad.half_y, dx = x - quad.center.x,
              dy = y - quad.center.y;
        float s = (dx * quad.q.y - dy * quad.q.x) * inverse, t = (dy * quad.p.x - dx * quad.p.y) * inverse;
        float none = max_f(fabsf(s), fabsf(t)) < 1 ? 0 : INFINITY;
        out->x[8 + i] = x;
        out->y[8 + i] = y;
        out->z[8 + i] = quad.center.z + s * quad.p.z + t * quad.q.z + none;
    }
}

/* The far end of the edge that rises from its lowest corner, which a fast rod may bring down within the step. */
static inline void add_far_corner(Quad quad, Corners *out) {
    Vec3 corner = vec3_add_scaled(vec3_add(quad.center, quad.back), quad.p, -copysignf(1, quad.p.z));
    corner = vec3_add_scaled(corner, quad.q, -copysignf(1, quad.q.z));
    out->x[12] = corner.x;
    out->y[12] = corner.y;
    out->z[12] = fabsf(corner.x) <= quad.half_x && fabsf(corner.y) <= quad.half_y ? corner.z : INFINITY;
}

/* Heights count by `cosine`, which is between the face's normal and the patch's. Returns the least. */
static float add_face(ContactPatch *patch, const ConvexPair *pair, bool of_b, int axis, float cosine, float gap) {
    const Convex *own = of_b ? &pair->b : &pair->a;
    BoxView view;
    if (of_b)
        view_from(&view, own->half, mat3_transposed(own->axes),
                  vec3_neg(mat3_apply_transposed(own->axes, own->position)), pair->a.half);
    else
        view_from(&view, own->half, pair->b.axes, pair->b.position, pair->b.half);
    float sign = copysignf(1, of_b ? -cosine : cosine);
    Quad quad = facing_quad(&view, axis, sign);
    /* A hair wider, so that rounding does not choose which corners of equal faces count. */
    quad.half_x += 0.01f * patch->slop;
    quad.half_y += 0.01f * patch->slop;
    Corners corners;
    clip_edges(quad, &corners);
    cover_corners(quad, &corners);
    uint8_t kept[13];
    uint32_t count = 0;
    for (uint8_t i = 0; i < 12; i++) kept[count] = i, count += corners.z[i] <= patch->margin;
    if (quad.back.z < patch->margin && count && quad.back.z < LEANING * vec3_length(quad.back)) {
        add_far_corner(quad, &corners);
        kept[count] = 12, count += corners.z[12] <= patch->margin;
    }
    Vec3 up = vec3_scale(mat3_column(&own->axes, axis), sign);
    Mat3 frame = {mat3_column(&own->axes, NEXT[axis]), mat3_column(&own->axes, NEXT[axis + 1]), vec3_scale(up, 0.5f)};
    Vec3 origin = vec3_add_scaled(own->position, up, view.own_half[axis]);
    float least = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 corner = {corners.x[kept[i]], corners.y[kept[i]], corners.z[kept[i]]};
        patch->points[i] = vec3_add(origin, mat3_apply(frame, corner));
        patch->separations[i] = max_f(corner.z * fabsf(cosine), gap);
        least = min_f(least, patch->separations[i]);
    }
    patch->count = count;
    return least;
}

float patch_fill_boxes(ContactPatch *patch, const ConvexPair *pair, const Separation *separation) {
    bool edges = separation->feature > BOX_FACE_FEATURES;
    const Vec3 along[2] = {patch->normal, mat3_apply_transposed(pair->b.axes, patch->normal)};
    bool of_b = edges ? vec3_greatest(vec3_abs(along[1])) > vec3_greatest(vec3_abs(along[0])) : separation->feature > 3;
    float cosines[3];
    unpack(cosines, along[of_b]);
    int axis = greatest_axis(vec3_abs(along[of_b]));
    if (!edges) return add_face(patch, pair, of_b, axis, copysignf(1, cosines[axis]), -INFINITY);
    /* Edges that cross at a slight angle are nearly two faces, whose other corners may touch soon. */
    float least =
        fabsf(cosines[axis]) > LEANING ? add_face(patch, pair, of_b, axis, cosines[axis], separation->gap) : INFINITY;
    if (least > separation->gap + 0.02f * patch->slop)
        patch_add(patch, edges_point(pair, separation->feature, patch->normal), separation->gap);
    return separation->gap;
}
