/* Two boxes: the separating axis test, and the clipping of one's face to the other's.
 * Features 1 to 3 are A's faces, 4 to 6 B's, and 7 + 3i + j is edge i of A across edge j of B. */
#include "physics/collide/convex.h"

/* One box as seen from the other. */
typedef struct BoxView {
    float axes[3][3]; /* [its axis][our coordinate] */
    float center[3], own_half[3], half[3];
} BoxView;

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

static inline Vec3 column(const Mat3 *m, uint32_t axis) { return axis == 0 ? m->x : axis == 1 ? m->y : m->z; }

static Vec3 feature_normal(const ConvexPair *pair, uint32_t feature) {
    Vec3 axis;
    if (feature <= 3)
        axis = column(&pair->a.axes, feature - 1);
    else if (feature <= BOX_FACE_FEATURES)
        axis = column(&pair->b.axes, feature - 4);
    else
        axis =
            vec3_unit(vec3_cross(column(&pair->a.axes, (feature - 7) / 3), column(&pair->b.axes, (feature - 7) % 3)));
    return vec3_scale(axis, copysignf(1, vec3_dot(axis, pair->b.position)));
}

/* The edge axis whose gap is greatest, if that is above `*best`; otherwise 0. */
static uint32_t best_edge_feature(const ConvexPair *pair, float *best) {
    BoxView v;
    view_from(&v, pair->a.half, pair->b.axes, pair->b.position, pair->b.half);
    uint32_t feature = 0;
    float signed_square = *best * fabsf(*best); /* compares like the gap, and needs no root */
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
#pragma GCC unroll 3
        for (int j = 0; j < 3; j++) {
            int i1 = NEXT[i], i2 = NEXT[i + 1], j1 = NEXT[j], j2 = NEXT[j + 1];
            float p = v.axes[j][i1], q = v.axes[j][i2], squared = p * p + q * q;
            float gap = fabsf(v.center[i2] * p - v.center[i1] * q) - v.own_half[i1] * fabsf(q) -
                        v.own_half[i2] * fabsf(p) - v.half[j1] * fabsf(v.axes[j2][i]) -
                        v.half[j2] * fabsf(v.axes[j1][i]);
            if (gap * fabsf(gap) <= signed_square * squared || squared < 1e-5f) continue;
            signed_square = gap * fabsf(gap) / squared;
            feature = (uint32_t)(7 + 3 * i + j);
        }
    }
    if (feature) *best = copysignf(sqrtf(fabsf(signed_square)), signed_square);
    return feature;
}

static Segment edge_along(const Convex *box, uint32_t axis, Vec3 direction) {
    Vec3 corner = convex_support(box, direction), along = column(&box->axes, axis);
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

void boxes_separate(const ConvexPair *pair, float limit, uint32_t previous, float bias, Separation *out) {
    const Convex *a = &pair->a, *b = &pair->b;
    Mat3 spread = {vec3_abs(b->axes.x), vec3_abs(b->axes.y), vec3_abs(b->axes.z)};
    float gaps[BOX_FACE_FEATURES + 1];
    unpack(gaps + 1, vec3_sub(vec3_sub(vec3_abs(b->position), a->half), mat3_apply(spread, b->half)));
    unpack(gaps + 4, vec3_sub(vec3_sub(vec3_abs(mat3_apply_transposed(b->axes, b->position)), b->half),
                              mat3_apply_transposed(spread, a->half)));
    uint32_t of_a = gaps[1] > gaps[2] ? 1 : 2, of_b = gaps[4] > gaps[5] ? 4 : 5;
    of_a = gaps[3] > gaps[of_a] ? 3 : of_a;
    of_b = gaps[6] > gaps[of_b] ? 6 : of_b;
    /* The larger box lends its face, since clipping that face would lose digits. */
    float lead = vec3_length_squared(b->half) > vec3_length_squared(a->half) ? bias : -bias;
    uint32_t feature = gaps[of_b] + 0.25f * lead > gaps[of_a] ? of_b : of_a;
    if (previous - 1 < BOX_FACE_FEATURES && gaps[previous] + 0.5f * bias > gaps[feature]) feature = previous;
    float gap = gaps[feature];
    if (gap <= limit) {
        float to_beat = gap + (previous > BOX_FACE_FEATURES ? 0.5f * bias : bias);
        uint32_t edges = best_edge_feature(pair, &to_beat);
        if (edges) feature = edges, gap = to_beat;
    }
    out->normal = feature_normal(pair, feature);
    out->gap = gap;
    out->feature = feature;
    if (feature > BOX_FACE_FEATURES && gap <= limit) out->point = edges_point(pair, feature, out->normal);
}

/* Keeps the part of a polygon where sign × x is at most `half`, and swaps x with y, ready for the next side. */
static inline uint32_t clip_side(const Vec3 *from, uint32_t count, float sign, float half, Vec3 *to) {
    if (count == 0) return 0;
    uint32_t kept = 0;
    Vec3 last = from[count - 1];
    float last_out = sign * last.x - half;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 point = from[i];
        float out = sign * point.x - half;
        if (out * last_out < 0) {
            Vec3 cut = vec3_lerp(last, point, last_out / (last_out - out));
            to[kept++] = vec3(cut.y, sign * half, cut.z);
        }
        to[kept] = vec3(point.y, point.x, point.z);
        kept += out <= 0;
        last = point;
        last_out = out;
    }
    return kept;
}

/* A side adds one corner at most; the rest is room for rounding, by which it could add half as many again. */
enum { CLIP_ROOM = 24 };

/* The other box's face, over our face `axis`: x and y run along the next two axes, and z is the height above it. */
static uint32_t clip_facing(const BoxView *v, int axis, Vec3 corners[CLIP_ROOM]) {
    int u = NEXT[axis], w = NEXT[axis + 1];
    float sign = copysignf(1, v->center[axis]);
    int facing = fabsf(v->axes[0][axis]) > fabsf(v->axes[1][axis]) ? 0 : 1;
    facing = fabsf(v->axes[2][axis]) > fabsf(v->axes[facing][axis]) ? 2 : facing;
    Vec3 arms[3];
    for (int i = 0; i < 3; i++)
        arms[i] = vec3_scale(vec3(v->axes[i][u], v->axes[i][w], sign * v->axes[i][axis]), v->half[i]);
    Vec3 center = vec3(v->center[u], v->center[w], fabsf(v->center[axis]) - v->own_half[axis]);
    center = vec3_add_scaled(center, arms[facing], -copysignf(1, arms[facing].z));
    Vec3 p = arms[NEXT[facing]], q = arms[NEXT[facing + 1]];
    corners[0] = vec3_add(center, vec3_add(p, q));
    corners[1] = vec3_add(center, vec3_sub(p, q));
    corners[2] = vec3_sub(center, vec3_add(p, q));
    corners[3] = vec3_sub(center, vec3_sub(p, q));
    Vec3 reach = vec3_add(vec3_abs(center), vec3_add(vec3_abs(p), vec3_abs(q)));
    if (reach.x <= v->own_half[u] && reach.y <= v->own_half[w]) return 4;
    Vec3 spare[CLIP_ROOM];
    uint32_t count = clip_side(corners, 4, 1, v->own_half[u], spare);
    count = clip_side(spare, count, 1, v->own_half[w], corners);
    count = clip_side(corners, count, -1, v->own_half[u], spare);
    return clip_side(spare, count, -1, v->own_half[w], corners);
}

void patch_add_boxes(Patch *patch, const ConvexPair *pair, uint32_t feature) {
    bool of_b = feature > 3;
    const Convex *own = of_b ? &pair->b : &pair->a;
    int axis = (int)feature - (of_b ? 4 : 1);
    BoxView view;
    if (of_b)
        view_from(&view, own->half, mat3_transposed(own->axes),
                  vec3_neg(mat3_apply_transposed(own->axes, own->position)), pair->a.half);
    else
        view_from(&view, own->half, pair->b.axes, pair->b.position, pair->b.half);
    Vec3 corners[CLIP_ROOM];
    uint32_t count = clip_facing(&view, axis, corners);
    Vec3 up = of_b ? vec3_neg(patch->normal) : patch->normal;
    Mat3 frame = {column(&own->axes, NEXT[axis]), column(&own->axes, NEXT[axis + 1]), vec3_scale(up, 0.5f)};
    Vec3 origin = vec3_add_scaled(own->position, up, view.own_half[axis]);
    for (uint32_t i = 0; i < count; i++)
        if (corners[i].z <= patch->margin)
            patch_add(patch, vec3_add(origin, mat3_apply(frame, corners[i])), corners[i].z);
}
