/* The points at which two convex pieces face each other across a known normal. */
#include "physics/narrowphase/convex.h"

/* Cosines between the normal and a face's, like LEANING. */
#define FLUSH 0.999999f /* the face alone makes the patch */
/* A cap steeper than this gives none: a rolling wheel's rim never comes down where a straight line says it will. */
#define CAP_FACING 0.5f

/* A face with the other shape over it. */
typedef struct Overlay {
    ContactPatch *patch;
    const Face *face;
    Vec3 up;     /* the patch's normal, away from the face */
    Vec3 height; /* its product with an offset from the face's origin is the height along `up` */
} Overlay;

static inline float overlay_height(const Overlay *overlay, Vec3 point) {
    return vec3_dot(vec3_sub(point, overlay->face->origin), overlay->height);
}

static inline Vec3 overlay_foot(const Overlay *overlay, Vec3 point) {
    return vec3_add_scaled(point, overlay->up, -overlay_height(overlay, point));
}

/* `point` is on the other shape. */
static inline void overlay_add(const Overlay *overlay, Vec3 point) {
    float height = overlay_height(overlay, point);
    patch_add(overlay->patch, vec3_add_scaled(point, overlay->up, -height / 2), height);
}

static inline Vec3 onto_plane(const Face *face, Vec3 point, Vec3 direction) {
    return vec3_add_scaled(point, direction,
                           vec3_dot(vec3_sub(face->origin, point), face->normal) / vec3_dot(direction, face->normal));
}

static bool overlay_covers(const Overlay *overlay, Vec3 point) {
    return face_covers(overlay->face, overlay_foot(overlay, point));
}

/* Narrows [*low, *high] to the part of a segment in a disc's plane that is in the disc. */
static bool disc_clip(const Face *disc, Segment line, float *low, float *high) {
    Vec3 from = vec3_sub(line.from, disc->origin), span = segment_span(line);
    float squared = vec3_length_squared(span) + 1e-30f, middle = -vec3_dot(from, span) / squared;
    float inside = disc->radius * disc->radius - vec3_length_squared(vec3_add_scaled(from, span, middle));
    if (inside < 0) return false;
    float reach = sqrtf(inside / squared);
    *low = max_f(*low, middle - reach);
    *high = min_f(*high, middle + reach);
    return *low <= *high;
}

static bool polygon_clip(const Face *face, Vec3 up, Segment line, float *low, float *high) {
    Vec3 corner = face->corners[face->count - 1];
    for (uint32_t i = 0; i < face->count; corner = face->corners[i++]) {
        Vec3 outward = vec3_cross(vec3_sub(face->corners[i], corner), up);
        float from = vec3_dot(vec3_sub(line.from, corner), outward), to = vec3_dot(vec3_sub(line.to, corner), outward);
        if (from > 0 && to > 0) return false;
        if (from > 0) *low = max_f(*low, from / (from - to));
        if (to > 0) *high = min_f(*high, from / (from - to));
    }
    return *low <= *high;
}

/* Without `both_ends` an end that is not cut is left to the next edge of the outline. */
static void overlay_line(const Overlay *overlay, Segment line, bool both_ends) {
    const Face *face = overlay->face;
    float low = 0, high = 1;
    bool over =
        face->count
            ? polygon_clip(face, overlay->up, line, &low, &high)
            : disc_clip(face, (Segment){overlay_foot(overlay, line.from), overlay_foot(overlay, line.to)}, &low, &high);
    if (!over) return;
    overlay_add(overlay, segment_at(line, low));
    if (both_ends || high < 1) overlay_add(overlay, segment_at(line, high));
}

static uint32_t clip_to_plane(const Vec3 *from, uint32_t count, Vec3 origin, Vec3 outward, Vec3 *to) {
    uint32_t kept = 0;
    Vec3 last = from[count - 1];
    float last_out = vec3_dot(vec3_sub(last, origin), outward);
    for (uint32_t i = 0; i < count && kept + 2 <= PATCH_POINTS; last = from[i++]) {
        float out = vec3_dot(vec3_sub(from[i], origin), outward);
        if ((out < 0 && last_out > 0) || (out > 0 && last_out < 0))
            to[kept++] = vec3_lerp(last, from[i], last_out / (last_out - out));
        if (out <= 0) to[kept++] = from[i];
        last_out = out;
    }
    return kept;
}

static void polygon_over_polygon(const Overlay *overlay, const Face *other) {
    const Face *face = overlay->face;
    Vec3 rooms[2][PATCH_POINTS], corner = face->corners[face->count - 1];
    const Vec3 *points = other->corners;
    uint32_t count = other->count;
    for (uint32_t i = 0; i < face->count && count > 0; corner = face->corners[i++]) {
        Vec3 outward = vec3_cross(vec3_sub(face->corners[i], corner), overlay->up);
        count = clip_to_plane(points, count, corner, outward, rooms[i & 1]);
        points = rooms[i & 1];
    }
    for (uint32_t i = 0; i < count; i++) overlay_add(overlay, points[i]);
}

/* A square in the rim with a corner furthest along `direction`. When that tells the rim's points apart by too little
 * to matter the square keeps to the shape's own axes, so that it does not wander. */
static void rim_square(const Face *disc, const Convex *owner, Vec3 direction, float slop, Vec3 points[4]) {
    Vec3 lean = vec3_across(direction, disc->normal);
    float sine = vec3_length(lean);
    bool level = sine * disc->radius < 0.05f * slop || sine < 1e-5f;
    Vec3 first = vec3_scale(level ? owner->axes.x : convex_radial(owner, lean), disc->radius);
    Vec3 second = vec3_cross(disc->normal, first);
    points[0] = vec3_add(disc->origin, first);
    points[1] = vec3_add(disc->origin, second);
    points[2] = vec3_sub(disc->origin, first);
    points[3] = vec3_sub(disc->origin, second);
}

static void polygon_over_disc(const Overlay *overlay, const Convex *owner, const Face *other) {
    for (uint32_t i = 0, j = other->count - 1; i < other->count; j = i++)
        overlay_line(overlay, (Segment){other->corners[j], other->corners[i]}, false);
    if (-vec3_dot(other->normal, overlay->up) < CAP_FACING) return;
    Vec3 rim[4];
    rim_square(overlay->face, owner, vec3_neg(other->normal), overlay->patch->slop, rim);
    for (int i = 0; i < 4; i++) {
        Vec3 point = onto_plane(other, rim[i], overlay->up);
        if (face_covers(other, point)) overlay_add(overlay, point);
    }
}

/* Where the polygon's edges run under the disc. */
static void disc_over_edges(const Overlay *overlay, const Face *disc) {
    const Face *face = overlay->face;
    Segment edge = {.to = onto_plane(disc, face->corners[face->count - 1], overlay->up)};
    for (uint32_t i = 0; i < face->count; i++) {
        edge = (Segment){edge.to, onto_plane(disc, face->corners[i], overlay->up)};
        float low = 0, high = 1;
        if (!disc_clip(disc, edge, &low, &high)) continue;
        overlay_add(overlay, segment_at(edge, low));
        if (high < 1) overlay_add(overlay, segment_at(edge, high));
    }
}

/* The lens that two discs share: its length along the line of their centres, and its width. */
static void disc_over_lens(const Overlay *overlay, const Face *disc) {
    const Face *face = overlay->face;
    Vec3 offset = vec3_sub(overlay_foot(overlay, disc->origin), face->origin);
    float apart = vec3_length(offset), r = face->radius, s = disc->radius;
    if (apart >= r + s || apart < 1e-6f * r) return;
    Vec3 along = vec3_scale(offset, 1 / apart), across = vec3_cross(face->normal, along);
    float widest = clamp_f((apart * apart + r * r - s * s) / (2 * apart), 0, apart);
    float width = sqrtf(max_f(0, min_f(r * r - widest * widest, s * s - (apart - widest) * (apart - widest))));
    const float places[4][2] = {{min_f(r, apart + s), 0}, {max_f(-r, apart - s), 0}, {widest, width}, {widest, -width}};
    for (int i = 0; i < 4; i++) {
        Vec3 foot = vec3_add_scaled(vec3_add_scaled(face->origin, along, places[i][0]), across, places[i][1]);
        /* A tilted disc covers less than a circle, so its point is drawn back to its rim. */
        Vec3 arm = vec3_limit_length(vec3_sub(onto_plane(disc, foot, overlay->up), disc->origin), s);
        Vec3 point = vec3_add(disc->origin, arm);
        if (vec3_distance(overlay_foot(overlay, point), face->origin) <= r + overlay->patch->slop)
            overlay_add(overlay, point);
    }
}

static void disc_over_face(const Overlay *overlay, const Convex *owner, const Face *disc) {
    const Face *face = overlay->face;
    Vec3 rim[4];
    rim_square(disc, owner, vec3_neg(face->normal), overlay->patch->slop, rim);
    int inside = 0;
    for (int i = 0; i < 4; i++) {
        /* Equal caps in a stack never line up exactly, and still get the whole square. */
        bool covered = face->count ? overlay_covers(overlay, rim[i])
                                   : vec3_distance(overlay_foot(overlay, rim[i]), face->origin) <=
                                         face->radius + min_f(overlay->patch->slop, 0.01f * face->radius);
        if (covered) overlay_add(overlay, rim[i]);
        inside += covered;
    }
    if (inside == 4) return;
    if (face->count)
        disc_over_edges(overlay, disc);
    else
        disc_over_lens(overlay, disc);
}

static void patch_add_face(ContactPatch *patch, const Face *face, const Convex *owner, const Convex *other) {
    float facing = vec3_dot(face->normal, patch->normal);
    Vec3 up = facing < 0 ? vec3_neg(patch->normal) : patch->normal, down = vec3_neg(up);
    Overlay overlay = {patch, face, up, vec3_scale(face->normal, 1 / fabsf(facing))};
    if (convex_is_round(other)) {
        overlay_line(&overlay, convex_line(other, down), other->kind == CONVEX_CAPSULE);
        return;
    }
    Face opposite;
    convex_face(other, down, &opposite);
    if (opposite.count && face->count) {
        polygon_over_polygon(&overlay, &opposite);
    } else if (opposite.count) {
        polygon_over_disc(&overlay, owner, &opposite);
    } else {
        float cap = vec3_dot(opposite.normal, down);
        if (cap > CAP_FACING) disc_over_face(&overlay, other, &opposite);
        if (cap < LEANING) overlay_line(&overlay, convex_line(other, down), true);
    }
}

void convex_tips(const Convex *convex, Vec3 direction, float slop, Face *tips) {
    if (convex->kind == CONVEX_SPHERE) {
        tips->corners[0] = vec3_add_scaled(convex->position, direction, convex->radius);
        tips->count = 1;
        return;
    }
    float cap = 0;
    tips->count = 0;
    if (convex->kind != CONVEX_CAPSULE) {
        convex_face(convex, direction, tips);
        if (convex->kind == CONVEX_BOX && vec3_dot(tips->normal, direction) < LEANING) {
            /* The far end of the edge that rises from the lowest corner. */
            Vec3 lowest = convex_support(convex, direction);
            tips->corners[tips->count++] =
                vec3_add_scaled(vec3_add(convex->position, lowest), tips->normal, -2 * vec3_dot(lowest, tips->normal));
        }
        if (tips->count) return;
        cap = vec3_dot(tips->normal, direction);
    }
    if (cap > CAP_FACING) {
        rim_square(tips, convex, direction, slop, tips->corners);
        tips->count = 4;
    }
    if (cap >= LEANING) return;
    Segment line = convex_line(convex, direction);
    if (tips->count == 0 || convex->kind == CONVEX_CONE) tips->corners[tips->count++] = line.from;
    tips->corners[tips->count++] = line.to;
}

/* How gently the surface curves away to the sides of a line through `point`. */
static float side_radius(const Convex *convex, Vec3 point) {
    if (convex->kind == CONVEX_CONE) return vec3_length(vec3_across(vec3_sub(point, convex->position), convex->axes.y));
    return convex->kind == CONVEX_CYLINDER ? convex->half.x : convex->radius;
}

/* A quick test that rules out most pairs with a capsule or cylinder, whose only straight lines run along its axis. */
static inline bool may_be_parallel(const ConvexPair *pair) {
    const Convex *a = &pair->a, *b = &pair->b;
    if (a->kind > CONVEX_CYLINDER || b->kind > CONVEX_CYLINDER || (a->kind == CONVEX_BOX && b->kind == CONVEX_BOX))
        return true;
    const Convex *rod = a->kind == CONVEX_BOX ? b : a, *other = a->kind == CONVEX_BOX ? a : b;
    Vec3 along = vec3_abs(mat3_apply_transposed(other->axes, rod->axes.y));
    float cosine = other->kind == CONVEX_BOX ? vec3_greatest(along) : along.y;
    return cosine * cosine > LEANING;
}

/* The ends of the stretch along which two nearly parallel lines run together. */
static void add_parallel_lines(ContactPatch *patch, const ConvexPair *pair) {
    Vec3 normal = patch->normal;
    Segment a = convex_line(&pair->a, normal), b = convex_line(&pair->b, vec3_neg(normal));
    Vec3 u = vec3_across(segment_span(a), normal), v = segment_span(b);
    float uu = vec3_dot(u, u), uv = vec3_dot(u, v);
    if (uv * uv <= LEANING * vec3_length_squared(segment_span(a)) * vec3_dot(v, v)) return;
    float start = vec3_dot(vec3_sub(b.from, a.from), u), first = -start / uv, second = (uu - start) / uv;
    float ends[2] = {max_f(min_f(first, second), 0), min_f(max_f(first, second), 1)};

    for (int i = 0; i < 2 && ends[0] < ends[1]; i++) {
        Vec3 on_b = segment_at(b, ends[i]), on_a = segment_at(a, (start + ends[i] * uv) / uu);
        Vec3 offset = vec3_sub(on_b, on_a), aside = vec3_across(offset, normal);
        float radius_a = side_radius(&pair->a, on_a), radius = radius_a + side_radius(&pair->b, on_b);
        /* Where the lines part sideways, the surfaces fall away from them. */
        float fall = sqrtf(radius * radius + vec3_length_squared(aside)) - radius;
        Vec3 point = vec3_add_scaled(vec3_lerp(on_a, on_b, 0.5f), aside, radius > 0 ? radius_a / radius - 0.5f : 0);
        patch_add(patch, point, vec3_dot(offset, normal) + fall);
    }
}

static float bulk(const Convex *convex) {
    if (convex->kind == CONVEX_TRIANGLE) return INFINITY;
    return convex->kind == CONVEX_CYLINDER || convex->kind == CONVEX_CONE ? convex->half.x : vec3_length(convex->half);
}

void patch_add_pair(ContactPatch *patch, const ConvexPair *pair, const Separation *separation) {
    const Convex *a = &pair->a, *b = &pair->b;
    Vec3 normal = patch->normal, back = vec3_neg(normal);
    float of_a = vec3_dot(convex_face_normal(a, normal), normal), of_b = vec3_dot(convex_face_normal(b, back), back);
    uint32_t first = patch->count;
    if (max_f(of_a, of_b) > LEANING) {
        bool use_b = min_f(of_a, of_b) > FLUSH ? bulk(b) > bulk(a) : of_b > of_a;
        Face face;
        convex_face(use_b ? b : a, use_b ? back : normal, &face);
        if (fabsf(vec3_dot(face.normal, normal)) > CAP_FACING)
            patch_add_face(patch, &face, use_b ? b : a, use_b ? a : b);
    }
    if ((max_f(of_a, of_b) < FLUSH || patch->count < first + 2) && may_be_parallel(pair))
        add_parallel_lines(patch, pair);
    float least = INFINITY;
    for (uint32_t i = first; i < patch->count; i++) {
        patch->separations[i] = max_f(patch->separations[i], separation->gap);
        least = min_f(least, patch->separations[i]);
    }
    if (least > separation->gap + 0.02f * patch->slop) patch_add(patch, separation->point, separation->gap);
}
