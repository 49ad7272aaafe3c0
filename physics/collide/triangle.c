/* A convex piece against one triangle of a surface. The triangle's face meets only the piece's tips: corners, ends and
 * rim points. Anything else must first touch a ridge, an edge that juts out; flat and hollow edges are never tested,
 * and so give no ghosts. */
#include "physics/collide/pieces.h"

#define FLAT_SINE 1e-3f /* an edge that bends by less is flat */

typedef struct Border {
    Vec3 along[3], outward[3]; /* unit, in the triangle's plane */
    float lengths[3];
    float slack[3]; /* how far beyond an edge a tip still counts */
    bool juts[3];
} Border;

static inline void border_measure(Border *border, const Facing *facing) {
    const Triangle *triangle = facing->pair.a.triangle;
    float slop = facing->pair.slop;
    for (int i = 0; i < 3; i++) {
        Vec3 span = vec3_sub(triangle->corners[i == 2 ? 0 : i + 1], triangle->corners[i]),
             next = triangle->neighbors[i];
        border->lengths[i] = vec3_length(span);
        border->along[i] = vec3_scale(span, 1 / (border->lengths[i] + 1e-30f));
        border->outward[i] = vec3_cross(border->along[i], triangle->normal);
        float bend = vec3_dot(next, border->outward[i]);
        /* An open edge has no neighbour, and a sheet folded flat has one that looks the other way. */
        border->juts[i] = bend > FLAT_SINE || (bend > -FLAT_SINE && vec3_dot(next, triangle->normal) < SHARP_COSINE);
        border->slack[i] = 0.1f * slop + (border->juts[i] ? 0 : FLAT_SINE * facing->size - 8 * slop * min_f(bend, 0));
    }
}

static inline bool border_holds(const Border *border, const Triangle *triangle, Vec3 point) {
    float beyond = -INFINITY;
    for (int i = 0; i < 3; i++)
        beyond = max_f(beyond, vec3_dot(vec3_sub(point, triangle->corners[i]), border->outward[i]) - border->slack[i]);
    return beyond <= 0;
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
    if (shallow && !border_holds(border, triangle, tip)) return false;
    if (shallow ? facing->solid || height > -facing->pair.slop : facing->solid && triangle_spans(triangle, tip))
        return true;
    Vec3 entry = vec3_lerp(tip, facing->center, height / (height - height_over(triangle, facing->center)));
    if (!shallow) return border_holds(border, triangle, entry);
    for (int i = 0; i < 3; i++)
        if (vec3_dot(triangle->neighbors[i], triangle->normal) < SHARP_COSINE &&
            vec3_dot(vec3_sub(entry, triangle->corners[i]), border->outward[i]) > border->slack[i])
            return false;
    return true;
}

static void collide_tips(const Facing *facing, const Border *border, const Face *tips, float gap,
                         Gathering *gathering) {
    const Triangle *triangle = facing->pair.a.triangle;
    float slop = gathering->slop, closing = -vec3_dot(triangle->normal, gathering->sweep), first = 1;
    Patch patch;
    patch_begin(&patch, triangle->normal, gathering->margin + max_f(closing, 0), slop);
    for (uint32_t i = 0; i < tips->count; i++) {
        Vec3 tip = tips->corners[i];
        float height = height_over(triangle, tip);
        if (height > patch.margin) continue;
        bool lands = height > slop && height < closing;
        float time = lands ? height / closing : 0;
        if (!tip_is_in(facing, border, vec3_add_scaled(tip, gathering->sweep, time), height)) {
            /* It may slide on to the triangle, as at the foot of a slope. */
            if (lands || closing <= 0 || height < -SHALLOW * slop) continue;
            if (!border_holds(border, triangle, vec3_add(tip, gathering->sweep))) continue;
            height = max_f(height, 0);
        }
        patch_add(&patch, tip, height);
        if (lands || height <= gathering->margin) first = min_f(first, time);
    }
    if (patch.count == 0) return;
    Manifold manifold;
    patch_reduce(&patch, &manifold);
    manifold.time = first < 1 ? first : 0;
    gathering_add(gathering, &facing->pair.a, &manifold, gap);
}

void triangle_lift(const Facing *facing, Gathering *gathering) {
    const Triangle *triangle = facing->pair.a.triangle;
    Face tips;
    convex_tips(&facing->pair.b, vec3_neg(triangle->normal), gathering->slop, &tips);
    Patch patch;
    patch_begin(&patch, triangle->normal, INFINITY, gathering->slop);
    for (uint32_t i = 0; i < tips.count; i++)
        patch_add(&patch, tips.corners[i], height_over(triangle, tips.corners[i]));
    Manifold manifold;
    patch_reduce(&patch, &manifold);
    manifold.time = 0;
    gathering_add(gathering, &facing->pair.a, &manifold, -INFINITY);
}

/* Two triangles that both face B run along their edge in opposite ways, so one of them can leave it to the other. */
static inline bool owns_ridge(const Facing *facing, const Ridge *ridge) {
    Vec3 from = ridge->edge.from, to = ridge->edge.to;
    bool first = from.x != to.x ? from.x < to.x : from.z != to.z ? from.z < to.z : from.y < to.y;
    return first || ridge_is_sharp(ridge) ||
           vec3_dot(vec3_sub(facing->center, from), ridge->normals[1]) < facing->pair.slop;
}

void triangle_collide(const Facing *facing, float gap, Gathering *gathering) {
    const Triangle *triangle = facing->pair.a.triangle;
    Border border;
    border_measure(&border, facing);
    Face tips;
    convex_tips(&facing->pair.b, vec3_neg(triangle->normal), gathering->slop, &tips);
    collide_tips(facing, &border, &tips, gap, gathering);
    for (int i = 0; i < 3; i++) {
        if (!border.juts[i]) continue;
        Ridge ridge = {{triangle->corners[i], triangle->corners[i == 2 ? 0 : i + 1]},
                       border.along[i],
                       border.lengths[i],
                       {triangle->normal, triangle->neighbors[i]}};
        if (owns_ridge(facing, &ridge)) ridge_collide(facing, &ridge, gap, gathering);
    }
}
