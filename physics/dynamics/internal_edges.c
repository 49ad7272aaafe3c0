/* Where two surfaces lie flush, a body on one meets the edge or the side of the other, which the union of the
 * two does not have. A contact with such an internal edge would trip it, and is ignored. The body's other contacts give
 * the plane that it rides on, and an edge is internal if it is level with that plane or buried in it. */
#include "physics/dynamics/contacts.h"
#include "physics/dynamics/world.h"

enum { CANDIDATES_PER_JOB = 64, MOST_NEIGHBORS = 64 };

#define SAME_DIRECTION 0.999999f /* a cosine */
#define SIDEWAYS 0.1f

typedef struct Plane {
    Vec3 normal, point; /* the point from the mover's centre, as are all points here */
} Plane;

/* A contact as the body that rides on the surface sees it. */
typedef struct ContactView {
    const Pair *pair;
    const Contact *contact;
    int surface; /* the other side */
} ContactView;

static Vec3 normal_toward_mover(ContactView view) {
    return view.surface ? vec3_neg(view.contact->normal) : view.contact->normal;
}

static Vec3 point_on_surface(const PhysWorld *physics, ContactView view, uint32_t i) {
    const Contact *contact = view.contact;
    Vec3 apart = vec3_sub(physics->bodies.items[view.pair->bodies[1]].center,
                          physics->bodies.items[view.pair->bodies[0]].center);
    Vec3 until_met = vec3_sub(contact->offset, apart);
    float gap = contact->points[i].separation + vec3_dot(until_met, contact->normal);
    return vec3_add_scaled(vec3_add(contact->points[i].anchor, view.surface ? apart : until_met),
                           normal_toward_mover(view), -gap / 2);
}

static Plane plane_of(const PhysWorld *physics, ContactView view) {
    return (Plane){normal_toward_mover(view), point_on_surface(physics, view, 0)};
}

static const Collider *surface_of(const PhysWorld *physics, ContactView view) {
    return pair_collider(physics, view.pair, view.surface);
}

static Pose surface_pose(const PhysWorld *physics, ContactView view) {
    Pose pose = collider_pose(physics, surface_of(physics, view));
    pose.position = vec3_sub(pose.position, physics->bodies.items[view.pair->bodies[!view.surface]].center);
    return pose;
}

/* How far a face of the surface is from lying in the plane; infinite if it has none that faces that way. */
static float level_error(const PhysWorld *physics, ContactView view, Plane plane) {
    const PhysShape *shape = &surface_of(physics, view)->def.shape;
    if (shape->kind >= PHYS_MESH) return INFINITY;
    Pose pose = surface_pose(physics, view);
    bool flat = false;
    float extent = collide_extent(shape, quat_unrotate(pose.orientation, plane.normal), &flat);
    return flat ? fabsf(extent + vec3_dot(vec3_sub(pose.position, plane.point), plane.normal)) : INFINITY;
}

/* Right on a seam each may seem level with the other. Only one of them goes. */
static bool is_level_with(const PhysWorld *physics, ContactView view, ContactView support, Plane plane) {
    float error = level_error(physics, view, plane);
    return error <= physics->tolerances.seam && error < level_error(physics, support, plane_of(physics, view));
}

/* A side that ends at the plane, as the foot of a ramp does. A wall goes on above it. */
static bool is_buried_in(const PhysWorld *physics, ContactView view, Plane plane) {
    float seam = physics->tolerances.seam;
    if (vec3_dot(normal_toward_mover(view), plane.normal) > SIDEWAYS) return false;
    Vec3 point = VEC3_ZERO;
    float height = 0;
    for (uint32_t i = 0; i < view.contact->point_count; i++) {
        point = point_on_surface(physics, view, i);
        height = vec3_dot(vec3_sub(point, plane.point), plane.normal);
        if (height > seam) return false;
    }
    PhysShape probe = {PHYS_SPHERE, .half = vec3_splat(seam / 2)};
    Pose above = {pose_unapply(surface_pose(physics, view), vec3_add_scaled(point, plane.normal, 2 * seam - height)),
                  QUAT_IDENTITY};
    return height > -4 * seam &&
           collide_distance(
               &(ShapePair){&surface_of(physics, view)->def.shape, &probe, above, physics->tolerances.slop}, seam) > 0;
}

static bool is_internal_edge(const PhysWorld *physics, ContactView view) {
    const Collider *mover = pair_collider(physics, view.pair, !view.surface);
    uint32_t mover_body = view.pair->bodies[!view.surface], visited = 0;
    bool on_loose = body_is_loose(physics, view.pair->bodies[view.surface]);
    each_edge(&physics->pair_index.edges, edge, mover->first_pair) {
        const Pair *other = &physics->pairs.items[edge / 2];
        if (++visited > MOST_NEIGHBORS) break;
        int side = other->bodies[0] == mover_body;
        if (other == view.pair || (!on_loose && body_is_loose(physics, other->bodies[side]))) continue;
        for (uint32_t i = 0; i < other->contact_count; i++) {
            ContactView support = {other, &physics->contacts.items[other->first_contact + i], side};
            if (vec3_dot(normal_toward_mover(support), normal_toward_mover(view)) > SAME_DIRECTION) continue;
            Plane plane = plane_of(physics, support);
            if (is_level_with(physics, view, support, plane) || is_buried_in(physics, view, plane)) return true;
        }
    }
    return false;
}

static void test_candidates(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    PhysWorld *physics = context;
    for (uint32_t candidate = begin; candidate < end; candidate++) {
        ContactLink *links = &physics->links.items[physics->edge_candidates.items[candidate]];
        Pair *pair = &physics->pairs.items[links->pair];
        for (uint32_t i = 0; i < pair->contact_count; i++) {
            const Contact *contact = &physics->contacts.items[links[i].contact];
            if (!is_internal_edge(physics, (ContactView){pair, contact, 0}) &&
                !(body_is_loose(physics, pair->bodies[0]) &&
                  is_internal_edge(physics, (ContactView){pair, contact, 1})))
                continue;
            pair->internal_edges |= (uint8_t)(1 << i);
            links[i].flags |= LINK_INTERNAL_EDGE;
        }
    }
}

void internal_edges_mark(PhysWorld *physics) {
    jobs_run(physics->def.jobs, test_candidates, physics, physics->edge_candidates.count, CANDIDATES_PER_JOB);
}
