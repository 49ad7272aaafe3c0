/* A convex piece against one triangle of a surface. The triangle's face meets only the piece's tips: corners, ends and
 * rim points. Anything else must first touch a ridge, which is a convex or open edge. Flat and concave edges are
 * internal: they are never tested, so nothing catches on them. */
#include "physics/narrowphase/pieces.h"

#define FLAT_SINE 1e-3f /* an edge that bends by less is flat */

/* The three edges, side by side so that they are measured together; the fourth repeats the first. */
typedef struct Border {
    float x[4], y[4], z[4], offsets[4]; /* a plane through each, at right angles to the triangle, facing out */
    float lengths[4];
    float slack[4]; /* how far beyond it a tip still counts */
    int32_t is_ridge[4];
    Vec3 origin;
} Border;

static inline void border_measure(Border *border, const Facing *facing) {
    const Triangle *t = facing->pair.a.triangle;
    Vec3 u = vec3_sub(t->corners[1], t->corners[0]), v = vec3_sub(t->corners[2], t->corners[1]),
         w = vec3_sub(t->corners[0], t->corners[2]);
    const Vec3 *n = t->neighbors, normal = t->normal;
    const float spans[3][4] = {{u.x, v.x, w.x, u.x}, {u.y, v.y, w.y, u.y}, {u.z, v.z, w.z, u.z}};
    const float nexts[3][4] = {
        {n[0].x, n[1].x, n[2].x, n[0].x}, {n[0].y, n[1].y, n[2].y, n[0].y}, {n[0].z, n[1].z, n[2].z, n[0].z}};
    static const float OPPOSITE[4] = {0, 1, 0, 0};
    float slop = facing->pair.slop, crack = FLAT_SINE * facing->size;
    border->origin = t->corners[0];
#pragma GCC unroll 1
    for (int i = 0; i < 4; i++) {
        Vec3 span = {spans[0][i], spans[1][i], spans[2][i]}, next = {nexts[0][i], nexts[1][i], nexts[2][i]};
        float length = vec3_length(span);
        Vec3 outward = vec3_scale(vec3_cross(span, normal), 1 / (length + 1e-30f));
        float bend = vec3_dot(next, outward);
        /* An open edge has no neighbour, and a sheet folded flat has one that looks the other way. */
        float least_bend = vec3_dot(next, normal) < SHARP_COSINE ? -FLAT_SINE : FLAT_SINE;
        border->x[i] = outward.x, border->y[i] = outward.y, border->z[i] = outward.z;
        border->offsets[i] = OPPOSITE[i] * vec3_dot(u, outward);
        border->lengths[i] = length;
        border->is_ridge[i] = bend > least_bend;
        border->slack[i] = 0.1f * slop + (float)(1 - border->is_ridge[i]) * (crack + 8 * slop * fabsf(bend));
    }
}

static inline float border_beyond(const Border *border, int i, Vec3 point) {
    return vec3_dot(vec3_sub(point, border->origin), vec3(border->x[i], border->y[i], border->z[i])) -
           border->offsets[i] - border->slack[i];
}

static inline bool border_holds(const Border *border, Vec3 point) {
    float beyond[4];
#pragma GCC unroll 1
    for (int i = 0; i < 4; i++) beyond[i] = border_beyond(border, i, point);
    return max_f(beyond[0], max_f(beyond[1], beyond[2])) <= 0;
}

bool triangle_spans(const Triangle *triangle, Vec3 point) {
    for (int i = 0, j = 2; i < 3; j = i++) {
        Vec3 from = vec3_sub(triangle->corners[j], point), to = vec3_sub(triangle->corners[i], point);
        if (from.z * to.x < from.x * to.z) return false;
    }
    return true;
}

static inline float height_over(const Triangle *triangle, Vec3 point) {
    return vec3_dot(vec3_sub(point, triangle->corners[0]), triangle->normal);
}

/* A tip that is in the surface belongs to the triangle through which it went in. It may be far behind the plane and
 * in nothing: the end of a plank that leans on a table's edge. */
static bool tip_is_in(const Facing *facing, const Border *border, Vec3 tip, float height) {
    const Triangle *triangle = facing->pair.a.triangle;
    bool shallow = height > -SHALLOW * facing->pair.slop;
    if (shallow && !border_holds(border, tip)) return false;
    if (shallow ? facing->solid || height > -facing->pair.slop : facing->solid && triangle_spans(triangle, tip))
        return true;
    Vec3 entry = vec3_lerp(tip, facing->center, height / (height - height_over(triangle, facing->center)));
    if (!shallow) return border_holds(border, entry);
    for (int i = 0; i < 3; i++)
        if (vec3_dot(triangle->neighbors[i], triangle->normal) < SHARP_COSINE && border_beyond(border, i, entry) > 0)
            return false;
    return true;
}

static void collide_tips(const Facing *facing, const Border *border, const Face *tips, float gap,
                         Collector *collector) {
    const Triangle *triangle = facing->pair.a.triangle;
    float slop = collector->slop, closing = -vec3_dot(triangle->normal, collector->sweep), first = 1;
    ContactPatch patch;
    patch_begin(&patch, triangle->normal, collector->margin + max_f(closing, 0), slop);
    uint8_t near[HULL_MAX_POINTS] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < tips->count; i++)
        near[count] = (uint8_t)i, count += height_over(triangle, tips->corners[i]) <= patch.margin;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 tip = tips->corners[near[i]];
        float height = height_over(triangle, tip);
        bool lands = height > slop && height < closing;
        float time = lands ? height / closing : 0;
        if (!tip_is_in(facing, border, vec3_add_scaled(tip, collector->sweep, time), height)) {
            /* It may slide on to the triangle, as at the foot of a slope. */
            if (lands || closing <= 0 || height < -SHALLOW * slop) continue;
            if (!border_holds(border, vec3_add(tip, collector->sweep))) continue;
            height = max_f(height, 0);
        }
        patch_add(&patch, tip, height);
        if (lands || height <= collector->margin) first = min_f(first, time);
    }
    if (patch.count == 0) return;
    Manifold manifold;
    patch_reduce(&patch, &manifold);
    manifold.time = first < 1 ? first : 0;
    collector_add(collector, &facing->pair.a, &manifold, gap);
}

void triangle_lift(const Facing *facing, Collector *collector) {
    const Triangle *triangle = facing->pair.a.triangle;
    Face tips;
    convex_tips(&facing->pair.b, vec3_neg(triangle->normal), collector->slop, &tips);
    ContactPatch patch;
    patch_begin(&patch, triangle->normal, INFINITY, collector->slop);
    for (uint32_t i = 0; i < tips.count; i++)
        patch_add(&patch, tips.corners[i], height_over(triangle, tips.corners[i]));
    Manifold manifold;
    patch_reduce(&patch, &manifold);
    manifold.time = 0;
    collector_add(collector, &facing->pair.a, &manifold, -INFINITY);
}

/* Two triangles that both face B run along their edge in opposite ways, so one of them can leave it to the other. */
static inline uint32_t owns_edge(const Facing *facing, Segment edge, Vec3 neighbor) {
    Vec3 span = segment_span(edge);
    uint32_t first = (span.x > 0) | ((span.x == 0) & ((span.z > 0) | ((span.z == 0) & (span.y > 0))));
    uint32_t sharp = vec3_dot(neighbor, facing->pair.a.triangle->normal) < SHARP_COSINE;
    return first | sharp | (vec3_dot(vec3_sub(facing->center, edge.from), neighbor) < facing->pair.slop);
}

static inline Segment triangle_edge(const Triangle *triangle, uint32_t i) {
    return (Segment){triangle->corners[i], triangle->corners[(i + 1) % 3]};
}

void triangle_collide(const Facing *facing, float gap, Collector *collector) {
    const Triangle *triangle = facing->pair.a.triangle;
    Border border;
    border_measure(&border, facing);
    Face tips;
    convex_tips(&facing->pair.b, vec3_neg(triangle->normal), collector->slop, &tips);
    collide_tips(facing, &border, &tips, gap, collector);
    uint32_t ridges[3] = {0}, count = 0;
    for (uint32_t i = 0; i < 3; i++) {
        ridges[count] = i;
        count += (uint32_t)border.is_ridge[i] & owns_edge(facing, triangle_edge(triangle, i), triangle->neighbors[i]);
    }
    for (uint32_t k = 0; k < count; k++) {
        uint32_t i = ridges[k];
        Segment edge = triangle_edge(triangle, i);
        Ridge ridge = {edge,
                       vec3_scale(segment_span(edge), 1 / border.lengths[i]),
                       border.lengths[i],
                       {triangle->normal, triangle->neighbors[i]}};
        ridge_collide(facing, &ridge, gap, collector);
    }
}
