/* Takes shapes apart into convex pieces. */
#include "physics/narrowphase/pieces.h"

/* The convex pieces of one shape. */
typedef struct ShapePieces {
    const Hull *hulls; /* unless it is a plain shape */
    uint32_t count;    /* 0 for a mesh or height field */
    WedgeHull wedge;
} ShapePieces;

/* Leaves `convex` as the first piece. */
static inline void pieces_begin(ShapePieces *pieces, Convex *convex, const PhysShape *shape) {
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

static inline void pieces_select(const ShapePieces *pieces, Convex *convex, uint32_t index) {
    if (pieces->hulls) convex->hull = &pieces->hulls[index];
}

typedef struct PiecePair {
    ConvexPair pair;
    ShapePieces a, b;
} PiecePair;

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

static inline void piece_pair_begin(PiecePair *both, const ShapePair *pair, Vec3 sweep, float margin) {
    pieces_begin(&both->a, &both->pair.a, pair->a);
    pieces_begin(&both->b, &both->pair.b, pair->b);
    both->pair.b.position = pair->pose.position;
    if (pair->b->kind != PHYS_SPHERE) both->pair.b.axes = mat3_from_quat(pair->pose.orientation);
    float size = vec3_greatest(pair->a->half);
    if (pair->b->kind == PHYS_BOX && vec3_greatest(pair->b->half) > 8 * size)
        crop_box(&both->pair.b, size, vec3_length(sweep) + margin);
    both->pair.slop = pair->slop;
    both->pair.locked_axis = pair->locked_axis;
}

static inline bool is_single_pair(const PiecePair *both) { return both->a.count == 1 && both->b.count == 1; }

/* Moves on from `*index` to a hull of A that meets `box`, and makes a pair of it that may be moved. */
static bool next_hull(const PiecePair *both, Aabb box, uint32_t *index, ConvexPair *pair) {
    while (*index < both->a.count && !aabb_overlaps(both->a.hulls[*index].bounds, box)) ++*index;
    if (*index == both->a.count) return false;
    *pair = both->pair;
    pieces_select(&both->a, &pair->a, (*index)++);
    return true;
}

static uint32_t collide_pieces(const PhysShape *a, PiecePair *both, Vec3 sweep, float margin, Manifold *manifolds,
                               float *gap) {
    Collector collector;
    collector.sweep = sweep;
    collector.gap = collector.margin = margin;
    collector.slop = both->pair.slop;
    collector.count = 0;
    for (collector.piece = 0; collector.piece < both->b.count; collector.piece++) {
        pieces_select(&both->b, &both->pair.b, collector.piece);
        if (both->a.count == 0) {
            surface_collide(a, &both->pair, &collector);
            continue;
        }
        Aabb box = aabb_grown(aabb_swept(convex_bounds(&both->pair.b), sweep), margin);
        ConvexPair pair;
        for (uint32_t i = 0; next_hull(both, box, &i, &pair);) {
            CollideCache cache = {0};
            Manifold manifold;
            if (convex_collide(&pair, sweep, margin, &cache, &manifold, gap))
                collector_add_swept(&collector, &pair.a, &manifold);
            collector.gap = min_f(collector.gap, *gap);
        }
    }
    *gap = collector.gap;
    return collector_finish(&collector, manifolds);
}

uint32_t collide_shapes(const ShapePair *pair, Vec3 sweep, float margin, CollideCache *cache,
                        Manifold manifolds[PAIR_MANIFOLDS], float *gap) {
    PiecePair both;
    piece_pair_begin(&both, pair, sweep, margin);
    if (is_single_pair(&both)) return convex_collide(&both.pair, sweep, margin, cache, manifolds, gap);
    return collide_pieces(pair->a, &both, sweep, margin, manifolds, gap);
}

float collide_distance(const ShapePair *pair, float limit) {
    PiecePair both;
    piece_pair_begin(&both, pair, VEC3_ZERO, 0);
    if (is_single_pair(&both)) return convex_distance(&both.pair, limit).gap;
    float least = max_f(limit, 0) + pair->slop;
    for (uint32_t piece = 0; piece < both.b.count; piece++) {
        pieces_select(&both.b, &both.pair.b, piece);
        if (both.a.count == 0) {
            least = min_f(least, surface_distance(pair->a, &both.pair, min_f(least, limit)));
            continue;
        }
        Aabb box = convex_bounds(&both.pair.b);
        ConvexPair hulls;
        for (uint32_t i = 0; next_hull(&both, aabb_grown(box, max_f(least, 0)), &i, &hulls);)
            least = min_f(least, convex_distance(&hulls, least).gap);
    }
    return least;
}

float collide_distance_after(const ShapePair *pair, Vec3 sweep, float limit, CollideCache *cache) {
    if (shape_has_pieces(pair->a)) return collide_distance(pair, limit);
    PiecePair both;
    piece_pair_begin(&both, pair, sweep, 0);
    Vec3 back = vec3_neg(sweep);
    if (cache->apart) {
        float gap = convex_gap(&both.pair, cache->axis);
        if (gap_holds(gap, cache->axis, back, limit)) return gap;
    }
    Separation found = convex_distance(&both.pair, limit);
    *cache = (CollideCache){found.normal, 0, gap_holds(found.gap, found.normal, back, limit)};
    return found.gap;
}

static bool cast_in_order(const ShapePair *pair, Vec3 sweep, float limit, ShapeHit *hit) {
    PiecePair both;
    piece_pair_begin(&both, pair, vec3_scale(sweep, limit), 0);
    if (is_single_pair(&both)) return convex_cast(&both.pair, sweep, limit, hit) == CAST_HIT;
    bool found = false;
    for (uint32_t piece = 0; piece < both.b.count; piece++) {
        pieces_select(&both.b, &both.pair.b, piece);
        CastResult result = both.a.count ? CAST_MISS : surface_cast(pair->a, &both.pair, sweep, limit, hit);
        Aabb box = aabb_grown(aabb_swept(convex_bounds(&both.pair.b), vec3_scale(sweep, limit)), pair->slop);
        ConvexPair hulls;
        for (uint32_t i = 0;; result = convex_cast(&hulls, sweep, limit, hit)) {
            if (result == CAST_INSIDE) return false;
            if (result == CAST_HIT) found = true, limit = hit->fraction;
            if (!next_hull(&both, box, &i, &hulls)) break;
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
    ShapePieces pieces;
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
    ShapePieces pieces;
    Convex convex;
    pieces_begin(&pieces, &convex, shape);
    pieces_select(&pieces, &convex, 0);
    return convex_face_normal(&convex, direction);
}
