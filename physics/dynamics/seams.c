/* Seams. Where two surfaces lie flush, a body on one meets the edge or the side of the other, which the union of the
 * two does not have. Such a contact is a ghost; the contact with the surface that the body is on shows it up. */
#include "physics/dynamics/state.h"

enum { SUSPECTS_PER_SHARE = 64, MOST_NEIGHBORS = 64 };

#define SAME_DIRECTION 0.999999f /* a cosine */
#define SIDEWAYS 0.1f

typedef struct Plane {
    Vec3 normal, point; /* the point from the rider's centre, as are all points here */
} Plane;

/* A contact as the body that rides on the surface sees it. */
typedef struct Sight {
    const Pair *pair;
    const Contact *contact;
    int surface; /* the other side */
} Sight;

static Vec3 normal_toward_rider(Sight sight) {
    return sight.surface ? vec3_neg(sight.contact->normal) : sight.contact->normal;
}

static Vec3 point_on_surface(const PhysWorld *physics, Sight sight, uint32_t i) {
    const Contact *contact = sight.contact;
    Vec3 apart = vec3_sub(physics->bodies.items[sight.pair->bodies[1]].center,
                          physics->bodies.items[sight.pair->bodies[0]].center);
    Vec3 until_met = vec3_sub(contact->offset, apart);
    float gap = contact->points[i].separation + vec3_dot(until_met, contact->normal);
    return vec3_add_scaled(vec3_add(contact->points[i].anchor, sight.surface ? apart : until_met),
                           normal_toward_rider(sight), -gap / 2);
}

static Plane plane_of(const PhysWorld *physics, Sight sight) {
    return (Plane){normal_toward_rider(sight), point_on_surface(physics, sight, 0)};
}

static const Collider *surface_of(const PhysWorld *physics, Sight sight) {
    return pair_collider(physics, sight.pair, sight.surface);
}

static Pose surface_pose(const PhysWorld *physics, Sight sight) {
    Pose pose = collider_pose(physics, surface_of(physics, sight));
    pose.position = vec3_sub(pose.position, physics->bodies.items[sight.pair->bodies[!sight.surface]].center);
    return pose;
}

/* How far a face of the surface is from lying in the plane; infinite if it has none that faces that way. */
static float level_error(const PhysWorld *physics, Sight sight, Plane plane) {
    const PhysShape *shape = &surface_of(physics, sight)->def.shape;
    if (shape->kind >= PHYS_MESH) return INFINITY;
    Pose pose = surface_pose(physics, sight);
    bool flat = false;
    float extent = collide_extent(shape, quat_unrotate(pose.orientation, plane.normal), &flat);
    return flat ? fabsf(extent + vec3_dot(vec3_sub(pose.position, plane.point), plane.normal)) : INFINITY;
}

/* Right on a seam each may seem level with the other. Only one of them goes. */
static bool is_level_with(const PhysWorld *physics, Sight sight, Sight support, Plane plane) {
    float error = level_error(physics, sight, plane);
    return error <= physics->tolerances.seam && error < level_error(physics, support, plane_of(physics, sight));
}

/* A side that ends at the plane, as the foot of a ramp does. A wall goes on above it. */
static bool is_buried_in(const PhysWorld *physics, Sight sight, Plane plane) {
    float seam = physics->tolerances.seam;
    if (vec3_dot(normal_toward_rider(sight), plane.normal) > SIDEWAYS) return false;
    Vec3 point = VEC3_ZERO;
    float height = 0;
    for (uint32_t i = 0; i < sight.contact->point_count; i++) {
        point = point_on_surface(physics, sight, i);
        height = vec3_dot(vec3_sub(point, plane.point), plane.normal);
        if (height > seam) return false;
    }
    PhysShape probe = {PHYS_SPHERE, .half = vec3_splat(seam / 2)};
    Pose above = {pose_unapply(surface_pose(physics, sight), vec3_add_scaled(point, plane.normal, 2 * seam - height)),
                  QUAT_IDENTITY};
    return height > -4 * seam &&
           collide_distance(
               &(ShapePair){&surface_of(physics, sight)->def.shape, &probe, above, physics->tolerances.slop}, seam) > 0;
}

static bool is_ghost(const PhysWorld *physics, Sight sight) {
    const Collider *rider = pair_collider(physics, sight.pair, !sight.surface);
    uint32_t rider_body = sight.pair->bodies[!sight.surface], visited = 0;
    bool on_loose = body_is_loose(physics, sight.pair->bodies[sight.surface]);
    each_edge(&physics->pair_edges, edge, rider->first_pair) {
        const Pair *other = &physics->pairs.items[edge / 2];
        if (++visited > MOST_NEIGHBORS) break;
        int side = other->bodies[0] == rider_body;
        if (other == sight.pair || (!on_loose && body_is_loose(physics, other->bodies[side]))) continue;
        for (uint32_t i = 0; i < other->contact_count; i++) {
            Sight support = {other, &physics->contacts.items[other->first_contact + i], side};
            if (vec3_dot(normal_toward_rider(support), normal_toward_rider(sight)) > SAME_DIRECTION) continue;
            Plane plane = plane_of(physics, support);
            if (is_level_with(physics, sight, support, plane) || is_buried_in(physics, sight, plane)) return true;
        }
    }
    return false;
}

static void judge_suspects(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    PhysWorld *physics = context;
    for (uint32_t suspect = begin; suspect < end; suspect++) {
        Link *links = &physics->links.items[physics->seam_suspects.items[suspect]];
        Pair *pair = &physics->pairs.items[links->pair];
        for (uint32_t i = 0; i < pair->contact_count; i++) {
            const Contact *contact = &physics->contacts.items[links[i].contact];
            if (!is_ghost(physics, (Sight){pair, contact, 0}) &&
                !(body_is_loose(physics, pair->bodies[0]) && is_ghost(physics, (Sight){pair, contact, 1})))
                continue;
            pair->ghosts |= (uint8_t)(1 << i);
            links[i].flags |= LINK_GHOST;
        }
    }
}

void seams_find_ghosts(PhysWorld *physics) {
    jobs_run(physics->def.jobs, judge_suspects, physics, physics->seam_suspects.count, SUSPECTS_PER_SHARE);
}
