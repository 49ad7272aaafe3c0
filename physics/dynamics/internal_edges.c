/* Where two surfaces meet, a body on one meets the edge or the side of the other, which the union of the two does not
 * have. A contact with such an internal edge would trip it. There are two ways to tell one:
 *
 * - The body's other contacts give the plane that it rides on, and the edge is level with that plane or buried in it.
 * - Another collider touches the edge, and covers it. That also finds the seams of meshes, terrain and slopes.
 *
 * The contact is then ignored. If a face rises from the edge, as a ramp does from its foot, it is made with that face.
 */
#include "physics/dynamics/contacts.h"
#include "physics/dynamics/surfaces.h"

enum { CANDIDATES_PER_JOB = 64, MOST_NEIGHBORS = 64 };

#define SAME_DIRECTION 0.999999f /* a cosine */
#define SIDEWAYS 0.1f

/* Cosines. A normal that tilts by less trips nothing, and one that is nearer to a face's is that face's. */
#define LEVEL_COSINE 0.99995f
#define FACE_COSINE 0.9995f
/* In seams: the radius of the ball that finds a neighbour's surface, and how far a face is looked for. */
#define PROBE_RADIUS 8.0f
#define PROBE_REACH 64.0f

/* A contact as the body that rides on the surface sees it. */
typedef struct ContactView {
    const Pair *pair;
    const Contact *contact;
    int surface; /* the other side */
    float elapsed;
} ContactView;

typedef enum Verdict { EDGE_REAL, EDGE_HIDDEN, EDGE_OF_FACE } Verdict;

/* What a pair's contacts turned out to be. */
typedef struct Verdicts {
    uint8_t hidden, of_face; /* a bit for each */
    uint8_t side;            /* that has the face */
    Plane face;              /* in world space */
} Verdicts;

/* A contact with an internal edge never comes to bear a load. Between loose things only a floor that holds still, or is
 * welded of several parts, has seams worth the look. */
bool pair_may_meet_seam(const PhysWorld *physics, const Pair *pair, Vec3 shift) {
    const Contact *contact = &physics->contacts.items[pair->first_contact];
    const ContactPoint *points = contact->points;
    bool bears = pair->contact_count == 1 && points[0].force + points[1].force + points[2].force + points[3].force > 0;
    if (!body_is_loose(physics, pair->bodies[0])) return !bears || !(pair->flags & PAIR_FACE_NORMAL);
    float slop = physics->tolerances.slop;
    if (bears || vec3_dot(shift, contact->normal) > -slop) return false;
    for (int side = 0; side < 2; side++) {
        const Collider *collider = pair_collider(physics, pair, side);
        if (collider->next_in_body != NO_INDEX || collider->previous_in_body != NO_INDEX) return true;
        if (vec3_length_squared(physics->motions.items[pair->bodies[side]].shift) < slop * slop / 16) return true;
    }
    return false;
}

/* Points here are measured from this. */
static Vec3 mover_center(const PhysWorld *physics, ContactView view) {
    return physics->bodies.items[view.pair->bodies[!view.surface]].center;
}

static Vec3 normal_toward_mover(ContactView view) {
    return view.surface ? vec3_neg(view.contact->normal) : view.contact->normal;
}

static Vec3 point_on_surface(const PhysWorld *physics, ContactView view, uint32_t i) {
    const Contact *contact = view.contact;
    Vec3 apart = vec3_sub(physics->bodies.items[view.pair->bodies[1]].center,
                          body_center_at(&physics->bodies.items[view.pair->bodies[0]], view.elapsed));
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

static Pose pose_from_mover(const PhysWorld *physics, ContactView view, const Collider *collider) {
    Pose pose = collider_pose_at(physics, collider, view.elapsed);
    pose.position = vec3_sub(pose.position, mover_center(physics, view));
    return pose;
}

static Pose surface_pose(const PhysWorld *physics, ContactView view) {
    return pose_from_mover(physics, view, surface_of(physics, view));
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

typedef enum Support { SUPPORT_NONE, SUPPORT_BURIES, SUPPORT_LEVEL } Support;

static Support find_support(const PhysWorld *physics, ContactView view, const Pair *other, int side) {
    Support found = SUPPORT_NONE;
    for (uint32_t i = 0; i < other->contact_count; i++) {
        ContactView support = {other, &physics->contacts.items[other->first_contact + i], side, view.elapsed};
        if (vec3_dot(normal_toward_mover(support), normal_toward_mover(view)) > SAME_DIRECTION) continue;
        Plane plane = plane_of(physics, support);
        if (is_level_with(physics, view, support, plane)) return SUPPORT_LEVEL;
        if (!found && is_buried_in(physics, view, plane)) found = SUPPORT_BURIES;
    }
    return found;
}

/* Whether a neighbour's surface passes through or over all of the contact's points, at another slope. `cover` is then
 * its plane. A small ball is set where the mover would touch, and asks the neighbour for the way out. */
static bool is_covered_by(const PhysWorld *physics, ContactView view, uint32_t neighbor, Plane *cover) {
    const Collider *collider = &physics->colliders.items[neighbor];
    float seam = physics->tolerances.seam, radius = PROBE_RADIUS * seam;
    Vec3 normal = normal_toward_mover(view), point = point_on_surface(physics, view, 0);
    Aabb near = aabb_around(vec3_add(point, mover_center(physics, view)), vec3_splat(2 * seam));
    if (!aabb_overlaps(near, physics->broadphase.fat_boxes.items[neighbor])) return false;
    Pose pose = pose_from_mover(physics, view, collider);
    Vec3 center = vec3_add_scaled(point, normal, radius);
    PhysShape probe = {PHYS_SPHERE, .half = vec3_splat(radius)};
    ShapePair shapes = {
        &collider->def.shape, &probe, {pose_unapply(pose, center), QUAT_IDENTITY}, physics->tolerances.slop};
    Manifold found[PAIR_MANIFOLDS];
    float gap = 0;
    if (!collide_shapes(&shapes, VEC3_ZERO, 2 * seam, &(CollideCache){0}, found, &gap)) return false;
    cover->normal = quat_rotate(pose.orientation, found->normal);
    cover->point = vec3_add_scaled(center, cover->normal, -radius - found->separations[0]);
    if (vec3_dot(cover->normal, normal) > LEVEL_COSINE) return false;
    for (uint32_t i = 0; i < view.contact->point_count; i++)
        if (vec3_dot(vec3_sub(point_on_surface(physics, view, i), cover->point), cover->normal) > seam) return false;
    return true;
}

/* Looks along the contact's normal at what the surface has just above the cover. */
static Verdict look_above(const PhysWorld *physics, ContactView view, Plane cover, Plane *face) {
    float seam = physics->tolerances.seam, back = PROBE_RADIUS * seam;
    Vec3 normal = normal_toward_mover(view), point = point_on_surface(physics, view, 0);
    Vec3 up = vec3_unit(vec3_add_scaled(cover.normal, normal, -vec3_dot(cover.normal, normal)));
    float depth = max_f(vec3_dot(vec3_sub(cover.point, point), cover.normal), 0);
    point = vec3_add_scaled(point, up, 2 * seam + depth / max_f(vec3_dot(up, cover.normal), 0.2f));
    Pose pose = surface_pose(physics, view);
    ShapeHit hit;
    if (!shape_cast_ray(&surface_of(physics, view)->def.shape, pose_unapply(pose, vec3_add_scaled(point, normal, back)),
                        quat_unrotate(pose.orientation, vec3_scale(normal, -back - PROBE_REACH * seam)), 1, &hit))
        return EDGE_HIDDEN;
    *face = (Plane){quat_rotate(pose.orientation, hit.normal),
                    vec3_add(pose_apply(pose, hit.point), mover_center(physics, view))};
    float level = vec3_dot(face->normal, cover.normal);
    if (level > LEVEL_COSINE || vec3_dot(face->normal, normal) < level * vec3_dot(cover.normal, normal))
        return EDGE_HIDDEN;
    /* An edge is steeper than the face that rises from it. */
    return vec3_dot(face->normal, normal) > FACE_COSINE || level < vec3_dot(normal, cover.normal) ? EDGE_REAL
                                                                                                  : EDGE_OF_FACE;
}

static Verdict judge(const PhysWorld *physics, ContactView view, Plane *face) {
    const Collider *mover = pair_collider(physics, view.pair, !view.surface);
    uint32_t mover_body = view.pair->bodies[!view.surface], visited = 0;
    bool on_loose = body_is_loose(physics, view.pair->bodies[view.surface]);
    Verdict verdict = EDGE_REAL;
    each_edge(&physics->pair_index.edges, edge, mover->first_pair) {
        const Pair *other = &physics->pairs.items[edge / 2];
        if (++visited > MOST_NEIGHBORS) break;
        int side = other->bodies[0] == mover_body;
        if (other == view.pair || !other->contact_count || (!on_loose && body_is_loose(physics, other->bodies[side])))
            continue;
        /* No face can rise from a surface that is level with the support. */
        Support support = find_support(physics, view, other, side);
        if (support == SUPPORT_LEVEL) return EDGE_HIDDEN;
        if (verdict == EDGE_OF_FACE) continue;
        if (support) verdict = EDGE_HIDDEN;
        /* Loose parts that only lie side by side make no one surface. */
        bool joined = !on_loose || other->bodies[side] == view.pair->bodies[view.surface];
        Plane cover;
        if (!joined || !is_covered_by(physics, view, other->colliders[!(edge & 1)], &cover)) continue;
        Verdict found = look_above(physics, view, cover, face);
        /* What may break away in this step shields nothing. */
        bool lasts = !(physics->colliders.items[other->colliders[!(edge & 1)]].def.filter.flags & PHYS_REPORTS_LOADS);
        if (found == EDGE_OF_FACE || (found == EDGE_HIDDEN && lasts)) verdict = found;
    }
    return verdict;
}

static Verdicts judge_pair(const PhysWorld *physics, const Pair *pair, float elapsed) {
    Verdicts verdicts = {0};
    for (uint32_t i = 0; i < pair->contact_count; i++) {
        const Contact *contact = &physics->contacts.items[pair->first_contact + i];
        for (int side = 0; side <= body_is_loose(physics, pair->bodies[0]); side++) {
            Plane face = {0};
            Verdict verdict = judge(physics, (ContactView){pair, contact, side, elapsed}, &face);
            if (verdict == EDGE_REAL) continue;
            /* A mesh or a terrain has made its own contact with the face. */
            if (verdict == EDGE_OF_FACE && !(pair->flags & PAIR_COMPOUND))
                verdicts = (Verdicts){0, 1, (uint8_t)side, face};
            else
                verdicts.hidden |= (uint8_t)(1 << i);
            break;
        }
    }
    return verdicts;
}

static float least_separation(const Contact *contact) {
    float least = FAR_APART;
    for (uint32_t i = 0; i < contact->point_count; i++) least = min_f(least, contact->points[i].separation);
    return least;
}

static void carry_out(PhysWorld *physics, Pair *pair, const Verdicts *verdicts, const Sweep *sweep) {
    pair->internal_edges = verdicts->hidden;
    if (!verdicts->of_face) return;
    Contact *contact = &physics->contacts.items[pair->first_contact], with_face;
    pair->slack = 0;
    if (!pair_collide_plane(physics, pair, verdicts->side, verdicts->face, sweep, &with_face)) {
        pair->internal_edges = 1;
        return;
    }
    /* A mover that reaches under the plane lies beside the face, and what it meets is a real corner. */
    if (least_separation(&with_face) < min_f(least_separation(contact), 0) - physics->tolerances.seam) return;
    *contact = with_face;
    pair->point_count = (uint8_t)with_face.point_count;
}

void pair_pass_seams(PhysWorld *physics, Pair *pair, const Sweep *sweep) {
    Verdicts verdicts = judge_pair(physics, pair, sweep->elapsed);
    carry_out(physics, pair, &verdicts, sweep);
}

typedef struct Judging {
    const PhysWorld *physics;
    Verdicts *verdicts;
} Judging;

static void judge_candidates(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const Judging *judging = context;
    const PhysWorld *physics = judging->physics;
    for (uint32_t i = begin; i < end; i++)
        judging->verdicts[i] =
            judge_pair(physics, &physics->pairs.items[physics->links.items[physics->edge_candidates.items[i]].pair], 0);
}

/* No contact changes until all are judged, since each is judged by its neighbours. */
void internal_edges_mark(PhysWorld *physics) {
    uint32_t count = physics->edge_candidates.count;
    Judging judging = {physics, arena_take(&physics->arena, count, sizeof(Verdicts))};
    jobs_run(physics->def.jobs, judge_candidates, &judging, count, CANDIDATES_PER_JOB);
    for (uint32_t i = 0; i < count; i++) {
        const Verdicts *verdicts = &judging.verdicts[i];
        if (!verdicts->hidden && !verdicts->of_face) continue;
        ContactLink *links = &physics->links.items[physics->edge_candidates.items[i]];
        Pair *pair = &physics->pairs.items[links->pair];
        const BodyMotion *a = &physics->motions.items[pair->bodies[0]], *b = &physics->motions.items[pair->bodies[1]];
        carry_out(physics, pair, verdicts, &(Sweep){vec3_sub(b->shift, a->shift), a->swing + b->swing});
        links->point_count = pair->point_count;
        if (verdicts->of_face)
            links->flags = (links->flags & (uint16_t)~LINK_BOUNCES) | (uint16_t)pair_prepare(physics, pair);
        for (uint32_t k = 0; k < pair->contact_count; k++)
            if (pair->internal_edges >> k & 1) links[k].flags |= LINK_INTERNAL_EDGE;
    }
}
