#include "tests/collide/oracle.h"

#include "physics/shapes/geometry.h"

Vec3 random_direction(Random *random) {
    for (;;) {
        Vec3 v;
        v.x = random_between(random, -1, 1);
        v.y = random_between(random, -1, 1);
        v.z = random_between(random, -1, 1);
        if (vec3_length_squared(v) < 1 && vec3_length_squared(v) > 0.01f) return vec3_unit(v);
    }
}

Quat turn_about(Vec3 axis, double degrees) {
    Vec3 v = vec3_scale(axis, (float)maths_sin(degrees * RADIANS_PER_DEGREE / 2));
    return (Quat){v.x, v.y, v.z, (float)maths_cos(degrees * RADIANS_PER_DEGREE / 2)};
}

/* Half of them are square to the axes or nearly so, as parts at rest are. */
Quat random_orientation(Random *random) {
    Vec3 axis = random_direction(random);
    uint32_t sort = random_below(random, 8);
    if (sort >= 4) return turn_about(axis, random_between(random, 0, 360));
    Quat square = turn_about(vec3(1, 0, 0), 90 * random_below(random, 4));
    square = quat_mul(
        turn_about(vec3(0, 1, 0), sort == 0 ? random_between(random, 0, 360) : 90.0 * random_below(random, 4)), square);
    return quat_unit(quat_mul(turn_about(axis, sort == 2 ? 0.05 : sort == 3 ? 2 : 0), square));
}

Solid random_solid(Random *random, PhysShapeKind kind, float scale) {
    Vec3 h;
    h.x = scale * random_between(random, 0.3f, 2);
    h.y = scale * random_between(random, 0.3f, 2);
    h.z = scale * random_between(random, 0.3f, 2);
    if (kind != PHYS_BOX && kind < PHYS_WEDGE) h.z = h.x;
    if (kind <= PHYS_CAPSULE) h.y = h.x + (kind == PHYS_CAPSULE ? h.y : 0);
    Solid solid = {{kind, h, NULL}};
    for (int i = 0; i < 8 && kind == PHYS_WEDGE; i++)
        if (!(i & 2) || (i & 4))
            solid.points[solid.count++] = vec3_mul(h, vec3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
    if (kind != PHYS_HULLS) return solid;
    solid.count = 8 + random_below(random, CLOUD_POINTS - 7);
    for (uint32_t i = 0; i < solid.count; i++) solid.points[i] = vec3_mul(h, random_direction(random));
    Error err;
    PhysGeometry *geometry = phys_hulls_create(solid.points, &solid.count, 1, &err);
    cr_assert_not_null(geometry);
    solid.shape = phys_geometry_shape(geometry);
    /* The builder may have moved or dropped points that lie almost in a face. */
    uint32_t hull_count;
    const Hull *hull = geometry_hulls(geometry, &hull_count);
    for (solid.count = 0; solid.count < hull->point_count; solid.count++)
        solid.points[solid.count] = hull->points[solid.count];
    return solid;
}

void solid_free(Solid *solid) { phys_geometry_release(solid->shape.geometry); }

static double dot(Vec3 a, Vec3 b) { return (double)a.x * b.x + (double)a.y * b.y + (double)a.z * b.z; }

static double reach(const Solid *solid, Vec3 d) {
    if (solid->count) {
        double most = -INFINITY;
        for (uint32_t i = 0; i < solid->count; i++) {
            double along = dot(solid->points[i], d);
            most = along > most ? along : most;
        }
        return most;
    }
    Vec3 h = solid->shape.half;
    double rim = h.x * sqrt((double)d.x * d.x + (double)d.z * d.z), up = (double)h.y * d.y;
    switch (solid->shape.kind) {
    case PHYS_BOX: return dot(h, vec3_abs(d));
    case PHYS_CYLINDER: return rim + fabs(up);
    case PHYS_CONE: return fmax(up, rim - up);
    default: return h.x + (h.y - h.x) * fabsf(d.y);
    }
}

double oracle_gap(const Solid *a, const Solid *b, Pose pose, Vec3 direction) {
    return dot(pose.position, direction) - reach(a, direction) -
           reach(b, quat_unrotate(pose.orientation, vec3_neg(direction)));
}

typedef struct Search {
    const Solid *a, *b;
    Pose pose;
    double best;
    Vec3 normal;
} Search;

/* Golden-section search around `from` along each of `count` arms, one within the other; ridges do not stall it. */
static double refine(Search *search, Vec3 from, const Vec3 *arms, int count) {
    if (count == 0) {
        double gap = oracle_gap(search->a, search->b, search->pose, vec3_unit(from));
        if (gap > search->best) search->best = gap, search->normal = vec3_unit(from);
        return gap;
    }
    float kept = 0, end = 1, other_end = -1;
    double most = refine(search, from, arms + 1, count - 1);
    for (int i = 0; i < 24; i++) {
        float next = kept + 0.382f * (end - kept), last_end = end;
        double gap = refine(search, vec3_add_scaled(from, arms[0], next), arms + 1, count - 1);
        if (gap > most)
            other_end = kept, kept = next, most = gap;
        else
            last_end = next;
        bool further = fabsf(last_end - kept) > fabsf(other_end - kept);
        end = further ? last_end : other_end;
        other_end = further ? other_end : last_end;
    }
    return most;
}

double oracle_distance(const Solid *a, const Solid *b, Pose pose, Vec3 *normal) {
    Random random = {1};
    Search search = {a, b, pose, -INFINITY};
    for (int i = 0; i < 300; i++) refine(&search, random_direction(&random), NULL, 0);
    for (int round = 0; round < 2; round++) {
        Vec3 across = vec3_scale(vec3_perpendicular(search.normal), round ? 0.3f : 1);
        refine(&search, search.normal, (Vec3[]){across, vec3_cross(search.normal, across)}, 2);
    }
    *normal = search.normal;
    return search.best;
}

double oracle_outside(const Solid *solid, Vec3 p) {
    Vec3 h = solid->shape.half;
    double radial = sqrt((double)p.x * p.x + (double)p.z * p.z), box = vec3_greatest(vec3_sub(vec3_abs(p), h));
    switch (solid->shape.kind) {
    case PHYS_BOX: return box;
    case PHYS_CYLINDER: return fmax(radial - h.x, fabsf(p.y) - h.y);
    case PHYS_CONE: return fmax(-p.y - h.y, (radial * 2 * h.y + (p.y - h.y) * h.x) / hypotf(h.x, 2 * h.y));
    case PHYS_WEDGE: return fmax(box, (p.y * h.z - p.z * h.y) / hypotf(h.y, h.z));
    case PHYS_HULLS: break;
    default: return hypot(radial, fmax(fabsf(p.y) - (h.y - h.x), 0)) - h.x;
    }
    uint32_t count;
    const Hull *hull = geometry_hulls(solid->shape.geometry, &count);
    double most = -INFINITY;
    for (uint32_t i = 0; i < hull->face_count; i++)
        most = fmax(most, dot(hull->faces[i].normal, p) - hull->faces[i].offset);
    return most;
}

Contacts contacts_of(const PhysShape *a, const PhysShape *b, Pose pose, Vec3 sweep, float margin) {
    Contacts contacts;
    CollideCache cache = {0};
    contacts.count =
        collide_shapes(&(ShapePair){a, b, pose, SLOP}, sweep, margin, &cache, contacts.manifolds, &contacts.gap);
    return contacts;
}

float manifold_deepest(const Manifold *manifold) {
    float least = INFINITY;
    for (uint32_t i = 0; i < manifold->count; i++) least = min_f(least, manifold->separations[i]);
    return least;
}

float contacts_allow(const Contacts *contacts, Vec3 sweep) {
    float share = 1;
    for (const Manifold *m = contacts->manifolds; m < contacts->manifolds + contacts->count; m++)
        if (vec3_dot(m->normal, sweep) < 0) share = min_f(share, manifold_deepest(m) / -vec3_dot(m->normal, sweep));
    return share;
}
