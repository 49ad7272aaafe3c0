#include "physics/narrowphase/pieces.h"

/* Cosines between the normals of two contacts. */
#define SAME_NORMAL 0.9986f /* 3 degrees */
#define LIKE_NORMAL 0.95f
#define ACROSS_NORMAL 0.5f

static float least_separation(const Manifold *manifold) {
    float least = manifold->separations[0];
    for (uint32_t i = 1; i < manifold->count; i++) least = min_f(least, manifold->separations[i]);
    return least;
}

/* Whether the piece of `hidden` is level with or beneath the surface that `cover` keeps B above. B could only graze
 * it, by as much as it has sunk in: the far wall of a ledge, or the side of the next tile. */
static bool hides(const PieceContact *cover, const PieceContact *hidden, float slop) {
    if (!cover->separates || cover->merged || hidden->merged || cover->piece != hidden->piece) return false;
    Vec3 up = cover->manifold.normal;
    float level = vec3_dot(cover->manifold.points[0], up) - cover->manifold.separations[0] + slop;
    const Vec3 *points = hidden->hull ? hidden->hull->points : hidden->corners;
    for (uint32_t i = 0; i < (hidden->hull ? hidden->hull->point_count : 3); i++)
        if (vec3_dot(points[i], up) > level) return false;
    return true;
}

static bool is_hidden(const Collector *collector, const PieceContact *contact) {
    for (const PieceContact *other = collector->contacts; other < collector->contacts + collector->count; other++)
        if (other->manifold.count && vec3_dot(other->manifold.normal, contact->manifold.normal) < ACROSS_NORMAL &&
            hides(other, contact, collector->slop) && !hides(contact, other, collector->slop))
            return true;
    return false;
}

/* The indices of the contacts that are not hidden, most urgent first. */
static uint32_t order_contacts(Collector *collector, uint8_t order[COLLECTED_CONTACTS]) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < collector->count; i++) {
        PieceContact *contact = &collector->contacts[i];
        if (is_hidden(collector, contact)) {
            contact->manifold.count = 0;
            continue;
        }
        uint32_t place = count++;
        for (; place > 0 && collector->contacts[order[place - 1]].urgency > contact->urgency; place--)
            order[place] = order[place - 1];
        order[place] = (uint8_t)i;
    }
    return count;
}

/* Adds points that were found along another normal, so that the sweep brings each to touch at the same time. */
static void patch_adopt(ContactPatch *patch, const Manifold *manifold, Vec3 sweep) {
    float closing = -vec3_dot(manifold->normal, sweep), change = -vec3_dot(patch->normal, sweep) - closing;
    for (uint32_t i = 0; i < manifold->count; i++) {
        float separation = manifold->separations[i];
        float time = separation < closing && separation > 0 ? separation / closing : manifold->time;
        patch_add(patch, manifold->points[i], max_f(separation + time * change, min_f(separation, 0)));
    }
}

/* Moves the points of the later contacts with nearly its normal into the first. */
static void absorb(Collector *collector, const uint8_t *order, uint32_t count) {
    PieceContact *first = &collector->contacts[order[0]];
    ContactPatch patch;
    patch_begin(&patch, first->manifold.normal, INFINITY, collector->slop);
    for (uint32_t i = 0; i < count; i++) {
        Manifold *other = &collector->contacts[order[i]].manifold;
        if (vec3_dot(other->normal, patch.normal) < SAME_NORMAL) continue;
        patch_adopt(&patch, other, collector->sweep);
        if (i > 0) other->count = 0;
    }
    if (patch.count == first->manifold.count) return;
    patch_reduce(&patch, &first->manifold);
    first->merged = true;
}

/* The indices of the contacts that are left once they are merged, most urgent first. */
static uint32_t merge(Collector *collector, uint8_t order[COLLECTED_CONTACTS]) {
    uint32_t count = order_contacts(collector, order), kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (collector->contacts[order[i]].manifold.count == 0) continue;
        absorb(collector, order + i, count - i);
        order[kept++] = order[i];
    }
    return kept;
}

static void make_room(Collector *collector) {
    uint8_t order[COLLECTED_CONTACTS];
    for (uint32_t kept = merge(collector, order); kept > COLLECTED_CONTACTS * 3 / 4;)
        collector->contacts[order[--kept]].manifold.count = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < collector->count; i++)
        if (collector->contacts[i].manifold.count) collector->contacts[count++] = collector->contacts[i];
    collector->count = count;
}

void collector_add(Collector *collector, const Convex *a, const Manifold *manifold, float lowest) {
    if (collector->count == COLLECTED_CONTACTS) make_room(collector);
    PieceContact *contact = &collector->contacts[collector->count++];
    contact->manifold = *manifold;
    float least = least_separation(manifold), closing = -vec3_dot(manifold->normal, collector->sweep);
    contact->urgency = least <= collector->slop ? least
                       : least < closing        ? collector->slop + least / closing
                                                : 1 + least;
    contact->hull = a->kind == CONVEX_HULL ? a->hull : 0;
    for (int i = 0; i < 3 && !contact->hull; i++) contact->corners[i] = a->triangle->corners[i];
    contact->piece = collector->piece;
    contact->separates = lowest > max_f(least - collector->slop, -SHALLOW * collector->slop);
    contact->merged = false;
}

/* From a point of B's surface before it moves, to the middle of the gap at the manifold's time. */
static Vec3 to_middle(const Manifold *manifold, uint32_t i, Vec3 sweep) {
    Vec3 moved = vec3_scale(sweep, manifold->time);
    return vec3_add_scaled(moved, manifold->normal,
                           -(manifold->separations[i] + vec3_dot(moved, manifold->normal)) / 2);
}

void collector_add_swept(Collector *collector, const Convex *a, Manifold *manifold) {
    for (uint32_t i = 0; i < manifold->count; i++)
        manifold->points[i] = vec3_sub(manifold->points[i], to_middle(manifold, i, collector->sweep));
    collector_add(collector, a, manifold, least_separation(manifold));
}

/* Whether a point that does not touch yet is already watched along much the same normal. */
static bool is_watched(const Manifold *kept, uint32_t count, const Manifold *manifold, uint32_t i,
                       const Collector *collector) {
    float slop = collector->slop;
    if (manifold->separations[i] + min_f(vec3_dot(manifold->normal, collector->sweep), 0) < slop) return false;
    for (const Manifold *other = kept; other < kept + count; other++) {
        if (vec3_dot(other->normal, manifold->normal) < LIKE_NORMAL) continue;
        for (uint32_t k = 0; k < other->count; k++)
            if (vec3_length_squared(vec3_sub(other->points[k], manifold->points[i])) < 16 * slop * slop) return true;
    }
    return false;
}

/* With more normals than manifolds, a contact joins the one most like it: its points matter more than its normal. */
static void join_nearest(Manifold *kept, const Manifold *manifold, const Collector *collector) {
    Manifold *nearest = kept;
    for (Manifold *other = kept + 1; other < kept + PAIR_MANIFOLDS; other++)
        if (vec3_dot(other->normal, manifold->normal) > vec3_dot(nearest->normal, manifold->normal)) nearest = other;
    ContactPatch patch;
    if (vec3_dot(nearest->normal, manifold->normal) < ACROSS_NORMAL) {
        /* Nothing stands in for it, so the last one gives way if something stands in for that. */
        Manifold *last = &kept[PAIR_MANIFOLDS - 1];
        for (Manifold *other = kept; other < last; other++)
            if (vec3_dot(other->normal, last->normal) > ACROSS_NORMAL) {
                *last = *manifold;
                return;
            }
        return;
    }
    patch_begin(&patch, nearest->normal, INFINITY, collector->slop);
    patch_adopt(&patch, nearest, collector->sweep);
    patch_adopt(&patch, manifold, collector->sweep);
    patch_reduce(&patch, nearest);
}

uint32_t collector_finish(Collector *collector, Manifold manifolds[PAIR_MANIFOLDS]) {
    uint8_t order[COLLECTED_CONTACTS];
    uint32_t merged = merge(collector, order), count = 0;
    for (uint32_t m = 0; m < merged; m++) {
        const Manifold *next = &collector->contacts[order[m]].manifold;
        bool needed = false;
        for (uint32_t i = 0; i < next->count && !needed; i++)
            needed = !is_watched(manifolds, count, next, i, collector);
        if (needed && count < PAIR_MANIFOLDS)
            manifolds[count++] = *next;
        else if (needed)
            join_nearest(manifolds, next, collector);
    }
    for (Manifold *manifold = manifolds; manifold < manifolds + count; manifold++)
        for (uint32_t i = 0; i < manifold->count; i++)
            manifold->points[i] = vec3_add(manifold->points[i], to_middle(manifold, i, collector->sweep));
    return count;
}
