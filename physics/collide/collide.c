/* Takes shapes apart into convex pieces. */
#include "physics/collide/pieces.h"

/* The convex pieces of one shape. */
typedef struct Pieces {
    const Hull *hulls; /* unless it is a plain shape */
    uint32_t count;    /* 0 for a mesh or height field */
    WedgeHull wedge;
} Pieces;

/* Leaves `convex` as the first piece. */
static inline void pieces_begin(Pieces *pieces, Convex *convex, const PhysShape *shape) {
    pieces->count = shape->kind <= PHYS_HULLS;
    pieces->hulls = 0;
    if (shape->kind == PHYS_WEDGE) pieces->hulls = wedge_hull(shape->half, &pieces->wedge);
    if (shape->kind == PHYS_HULLS) pieces->hulls = geometry_hulls(shape->geometry, &pieces->count);
    convex->kind = shape->kind >= PHYS_WEDGE ? CONVEX_HULL : (ConvexKind)shape->kind;
    convex->radius = convex_is_round(convex) ? shape->half.x : 0;
    convex->half = convex_is_round(convex) ? vec3(0, max_f(shape->half.y - shape->half.x, 0), 0) : shape->half;
    convex->hull = pieces->hulls;
    convex->position = VEC3_ZERO;
    convex->axes = mat3_diagonal(vec3_splat(1));
}

static inline void pieces_select(const Pieces *pieces, Convex *convex, uint32_t index) {
    if (pieces->hulls) convex->hull = &pieces->hulls[index];
}

typedef struct Parts {
    ConvexPair pair;
    Pieces a, b;
} Parts;

/* Cuts away what is too far from the origin to matter to something of `size` there that travels so far. Rounding in
 * the axes of a whole floor would move its corners by more than a contact can bear. */
static void crop_box(Convex *box, float size, float travel) {
    Vec3 center = mat3_apply_transposed(box->axes, box->position);
    Vec3 out = vec3_sub(vec3_abs(center), box->half);
    Vec3 keep = vec3_splat(fabsf(vec3_greatest(out)) + 4 * size + travel);
    Vec3 low = vec3_max(vec3_sub(center, box->half), vec3_neg(keep)),
         high = vec3_min(vec3_add(center, box->half), keep);
    box->half = aabb_half((Aabb){low, high});
    box->position = mat3_apply(box->axes, aabb_center((Aabb){low, high}));
}

static inline void parts_begin(Parts *parts, const ShapePair *pair, Vec3 sweep, float margin) {
    pieces_begin(&parts->a, &parts->pair.a, pair->a);
    pieces_begin(&parts->b, &parts->pair.b, pair->b);
    parts->pair.b.position = pair->pose.position;
    if (pair->b->kind != PHYS_SPHERE) parts->pair.b.axes = mat3_from_quat(pair->pose.orientation);
    float size = vec3_greatest(pair->a->half);
    if (pair->b->kind == PHYS_BOX && vec3_greatest(pair->b->half) > 8 * size)
        crop_box(&parts->pair.b, size, vec3_length(sweep) + margin);
    parts->pair.slop = pair->slop;
    parts->pair.locked_axis = pair->locked_axis;
}

static inline bool parts_are_single(const Parts *parts) { return parts->a.count == 1 && parts->b.count == 1; }

/* Moves on from `*index` to a hull of A that meets `box`, and makes a pair of it that may be moved. */
static bool next_hull(const Parts *parts, Aabb box, uint32_t *index, ConvexPair *pair) {
    while (*index < parts->a.count && !aabb_overlaps(parts->a.hulls[*index].bounds, box)) ++*index;
    if (*index == parts->a.count) return false;
    *pair = parts->pair;
    pieces_select(&parts->a, &pair->a, (*index)++);
    return true;
}

static uint32_t collide_pieces(const PhysShape *a, Parts *parts, Vec3 sweep, float margin, Manifold *manifolds,
                               float *gap) {
    Gathering gathering;
    gathering.sweep = sweep;
    gathering.gap = gathering.margin = margin;
    gathering.slop = parts->pair.slop;
    gathering.count = 0;
    for (gathering.piece = 0; gathering.piece < parts->b.count; gathering.piece++) {
        pieces_select(&parts->b, &parts->pair.b, gathering.piece);
        if (parts->a.count == 0) {
            surface_collide(a, &parts->pair, &gathering);
            continue;
        }
        Aabb box = aabb_grown(aabb_swept(convex_bounds(&parts->pair.b), sweep), margin);
        ConvexPair pair;
        for (uint32_t i = 0; next_hull(parts, box, &i, &pair);) {
            CollideCache cache = {0};
            Manifold manifold;
            if (convex_collide(&pair, sweep, margin, &cache, &manifold, gap))
                gathering_add_met(&gathering, &pair.a, &manifold);
            gathering.gap = min_f(gathering.gap, *gap);
        }
    }
    *gap = gathering.gap;
    return gathering_finish(&gathering, manifolds);
}

uint32_t collide_shapes(const ShapePair *pair, Vec3 sweep, float margin, CollideCache *cache,
                        Manifold manifolds[PAIR_MANIFOLDS], float *gap) {
    Parts parts;
    parts_begin(&parts, pair, sweep, margin);
    if (parts_are_single(&parts)) return convex_collide(&parts.pair, sweep, margin, cache, manifolds, gap);
    return collide_pieces(pair->a, &parts, sweep, margin, manifolds, gap);
}

float collide_distance(const ShapePair *pair, float limit) {
    Parts parts;
    parts_begin(&parts, pair, VEC3_ZERO, 0);
    if (parts_are_single(&parts)) return convex_distance(&parts.pair, limit).gap;
    float least = max_f(limit, 0) + pair->slop;
    for (uint32_t piece = 0; piece < parts.b.count; piece++) {
        pieces_select(&parts.b, &parts.pair.b, piece);
        if (parts.a.count == 0) {
            least = min_f(least, surface_distance(pair->a, &parts.pair, min_f(least, limit)));
            continue;
        }
        Aabb box = convex_bounds(&parts.pair.b);
        ConvexPair hulls;
        for (uint32_t i = 0; next_hull(&parts, aabb_grown(box, max_f(least, 0)), &i, &hulls);)
            least = min_f(least, convex_distance(&hulls, least).gap);
    }
    return least;
}

float collide_distance_after(const ShapePair *pair, Vec3 sweep, float limit, CollideCache *cache) {
    if (shape_has_pieces(pair->a)) return collide_distance(pair, limit);
    Parts parts;
    parts_begin(&parts, pair, sweep, 0);
    Vec3 back = vec3_neg(sweep);
    if (cache->apart) {
        float gap = convex_gap(&parts.pair, cache->axis);
        if (gap_holds(gap, cache->axis, back, limit)) return gap;
    }
    Separation found = convex_distance(&parts.pair, limit);
    *cache = (CollideCache){found.normal, 0, gap_holds(found.gap, found.normal, back, limit)};
    return found.gap;
}

static bool cast_in_order(const ShapePair *pair, Vec3 sweep, float limit, ShapeHit *hit) {
    Parts parts;
    parts_begin(&parts, pair, vec3_scale(sweep, limit), 0);
    if (parts_are_single(&parts)) return convex_cast(&parts.pair, sweep, limit, hit) == CAST_HIT;
    bool found = false;
    for (uint32_t piece = 0; piece < parts.b.count; piece++) {
        pieces_select(&parts.b, &parts.pair.b, piece);
        CastResult result = parts.a.count ? CAST_MISS : surface_cast(pair->a, &parts.pair, sweep, limit, hit);
        Aabb box = aabb_grown(aabb_swept(convex_bounds(&parts.pair.b), vec3_scale(sweep, limit)), pair->slop);
        ConvexPair hulls;
        for (uint32_t i = 0;; result = convex_cast(&hulls, sweep, limit, hit)) {
            if (result == CAST_INSIDE) return false;
            if (result == CAST_HIT) found = true, limit = hit->fraction;
            if (!next_hull(&parts, box, &i, &hulls)) break;
        }
    }
    return found;
}

bool collide_cast(const ShapePair *pair, Vec3 sweep, float limit, ShapeHit *hit) {
    if (pair->a->kind >= pair->b->kind) return cast_in_order(pair, sweep, limit, hit);
    ShapePair swapped = {pair->b, pair->a, pose_inverse(pair->pose), pair->slop};
    if (!cast_in_order(&swapped, quat_unrotate(pair->pose.orientation, vec3_neg(sweep)), limit, hit)) return false;
    hit->point = vec3_add_scaled(pose_apply(pair->pose, hit->point), sweep, hit->fraction);
    hit->normal = vec3_neg(quat_rotate(pair->pose.orientation, hit->normal));
    return true;
}

float collide_extent(const PhysShape *shape, Vec3 direction, bool *flat) {
    Pieces pieces;
    Convex convex;
    pieces_begin(&pieces, &convex, shape);
    float most = -INFINITY;
    *flat = false;
    for (uint32_t i = 0; i < pieces.count; i++) {
        pieces_select(&pieces, &convex, i);
        float reach = convex_reach(&convex, direction), tie = 1e-5f * fabsf(reach);
        if (reach > most + tie) *flat = false;
        if (reach >= most - tie) *flat |= vec3_dot(convex_face_normal(&convex, direction), direction) > 0.99999f;
        most = max_f(most, reach);
    }
    return most;
}

Vec3 collide_face_normal(const PhysShape *shape, Vec3 direction) {
    if (shape_has_pieces(shape) || shape->kind < PHYS_BOX) return VEC3_ZERO;
    Pieces pieces;
    Convex convex;
    pieces_begin(&pieces, &convex, shape);
    pieces_select(&pieces, &convex, 0);
    return convex_face_normal(&convex, direction);
}
