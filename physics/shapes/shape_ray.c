/* Rays against shapes. A convex shape is the meeting of a few simple solids, each of which cuts the ray shorter.
 * Curved ones are solved in double precision, which keeps a small shape sharp at the end of a long ray. */
#include "physics/shapes/geometry_data.h"

/* The stretch of a line that is inside all solids so far. */
typedef struct Passage {
    Vec3 origin, motion;
    float enter, leave;
    Vec3 normal; /* where it enters; of any length */
} Passage;

static inline void miss(Passage *passage) { passage->enter = INFINITY, passage->leave = -INFINITY; }

static inline void cut_to(Passage *passage, float enter, float leave, Vec3 normal) {
    if (enter > passage->enter) passage->enter = enter, passage->normal = normal;
    passage->leave = min_f(passage->leave, leave);
}

static inline void cut_by_plane(Passage *passage, Vec3 normal, float offset) {
    float depth = offset - vec3_dot(normal, passage->origin), rate = vec3_dot(normal, passage->motion);
    if (rate < 0)
        cut_to(passage, depth / rate, INFINITY, normal);
    else if (rate > 0)
        passage->leave = min_f(passage->leave, depth / rate);
    else if (depth < 0)
        miss(passage);
}

static inline void cut_by_slab(Passage *passage, int axis, float half) {
    float start = vec3_at(passage->origin, axis), rate = vec3_at(passage->motion, axis);
    if (rate == 0) {
        if (fabsf(start) > half) miss(passage);
        return;
    }
    float near = copysignf(half, -rate);
    cut_to(passage, (near - start) / rate, (-near - start) / rate,
           vec3(axis == 0 ? -rate : 0, axis == 1 ? -rate : 0, axis == 2 ? -rate : 0));
}

/* The solid is x² + stretch × (y - level)² ≤ radius² - z²: a ball at a stretch of 1, an endless cylinder at 0, and
 * below that, with no radius, the cone that opens downward from `level`. */
static void cut_by_quadric(Passage *passage, double stretch, double level, double radius) {
    double x = passage->origin.x, y = passage->origin.y - level, z = passage->origin.z;
    double dx = passage->motion.x, dy = passage->motion.y, dz = passage->motion.z;
    double a = dx * dx + stretch * dy * dy + dz * dz, b = x * dx + stretch * y * dy + z * dz;
    double c = x * x + stretch * y * y + z * z - radius * radius, square = b * b - a * c;
    if (a < 0 && square < 0) square = 0; /* a steep line always meets a cone, if only at its tip */
    if (square < 0 || (a == 0 && b == 0)) {
        if (square < 0 || c > 0) miss(passage);
        return;
    }
    double q = -(b + copysign(sqrt(square), b));
    double one = q != 0 ? c / q : 0, other = a != 0 ? q / a : copysign(INFINITY, q);
    if (square == 0) one = other;
    double enter = one < other ? one : other, leave = one < other ? other : one;
    if (a < 0 && dy < 0) enter = leave, leave = INFINITY;
    if (a < 0 && dy > 0) leave = enter, enter = -INFINITY;
    double t = isfinite(enter) ? enter : 0;
    Vec3 normal = {(float)(x + t * dx), (float)(stretch * (y + t * dy)), (float)(z + t * dz)};
    cut_to(passage, (float)enter, (float)leave, normal);
}

static Passage through_hull(const Hull *hull, Passage passage) {
    for (uint32_t i = 0; i < hull->face_count && passage.enter <= passage.leave; i++)
        cut_by_plane(&passage, hull->faces[i].normal, hull->faces[i].offset);
    return passage;
}

/* Of two pieces of one shape, keeps the first that the ray is in. */
static void keep_earlier(Passage *best, Passage other) {
    if (other.enter <= other.leave && other.leave > 0 && other.enter < best->enter) *best = other;
}

static Passage through_pieces(const PhysShape *shape, Passage whole) {
    Passage best = whole;
    miss(&best);
    if (shape->kind == PHYS_HULLS) {
        const HullSet *set = &shape->geometry->hulls;
        for (uint32_t i = 0; i < set->count; i++) keep_earlier(&best, through_hull(&set->hulls[i], whole));
        return best;
    }
    float radius = shape->half.x, stem = shape->half.y - radius;
    Passage tube = whole, top = whole, bottom = whole;
    cut_by_quadric(&tube, 0, 0, radius);
    if (tube.enter > tube.leave) return best;
    cut_by_slab(&tube, 1, stem);
    cut_by_quadric(&top, 1, stem, radius);
    cut_by_quadric(&bottom, 1, -stem, radius);
    keep_earlier(&best, top);
    keep_earlier(&best, bottom);
    keep_earlier(&best, tube);
    return best;
}

static bool convex_cast_ray(const PhysShape *shape, Vec3 origin, Vec3 motion, float limit, ShapeHit *hit) {
    Passage passage = {origin, motion, -INFINITY, INFINITY};
    Vec3 h = shape->half;
    switch (shape->kind) {
    case PHYS_SPHERE: cut_by_quadric(&passage, 1, 0, h.x); break;
    case PHYS_BOX:
    case PHYS_WEDGE:
        cut_by_slab(&passage, 0, h.x);
        cut_by_slab(&passage, 1, h.y);
        cut_by_slab(&passage, 2, h.z);
        if (shape->kind == PHYS_WEDGE) cut_by_plane(&passage, vec3(0, h.z, -h.y), 0);
        break;
    case PHYS_CYLINDER:
        cut_by_slab(&passage, 1, h.y);
        cut_by_quadric(&passage, 0, 0, h.x);
        break;
    case PHYS_CONE:
        cut_by_slab(&passage, 1, h.y);
        cut_by_quadric(&passage, -(double)h.x * h.x / (4.0 * h.y * h.y), h.y, 0);
        break;
    default: passage = through_pieces(shape, passage);
    }
    if (passage.enter < 0 || passage.enter > min_f(passage.leave, limit)) return false;
    hit->fraction = fabsf(passage.enter); /* never -0 */
    hit->normal = vec3_unit_or(passage.normal, vec3(0, 1, 0));
    return true;
}

bool shape_cast_ray(const PhysShape *shape, Vec3 origin, Vec3 motion, float limit, ShapeHit *hit) {
    bool found = shape->kind == PHYS_MESH           ? mesh_cast_ray(&shape->geometry->mesh, origin, motion, limit, hit)
                 : shape->kind == PHYS_HEIGHT_FIELD ? height_field_cast_ray(shape->geometry, origin, motion, limit, hit)
                                                    : convex_cast_ray(shape, origin, motion, limit, hit);
    if (found) hit->point = vec3_add_scaled(origin, motion, hit->fraction);
    return found;
}
