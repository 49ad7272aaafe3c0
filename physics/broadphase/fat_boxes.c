#include "base/prefetch.h"
#include "base/sort.h"
#include "physics/dynamics/prefetch.h"
#include "physics/dynamics/world.h"
#include "physics/solver/solver.h"

#include <string.h>

enum { STEPS_OF_LOOKAHEAD = 2, MOVED_PER_JOB = 32, MOVED_AHEAD = 4, KEYS_AT_ONCE = 128 };

/* The most peers of one collider. Without a limit, n parts put in one place would need n² contacts. The lower one is
 * for a collider that has several inside it. Fixed ones have room beyond those that are loose. */
enum { MAX_PEERS = 256, MAX_CROWDED_PEERS = 64, CROWDED_INTRUDERS = 8, ROOM_FOR_FIXED = 256 };

static float slack_between(Aabb outer, Aabb inner) {
    return vec3_least(vec3_min(vec3_sub(inner.min, outer.min), vec3_sub(outer.max, inner.max)));
}

static inline Aabb bounds_at(const Collider *collider, const Pose *body) {
    if (collider->centered) return shape_bounds(&collider->def.shape, body->position, body->orientation);
    Pose pose = pose_mul(*body, collider->local);
    return shape_bounds(&collider->def.shape, pose.position, pose.orientation);
}

static bool fit(PhysWorld *physics, uint32_t index, bool last_step_too, bool anew) {
    Body *body = &physics->bodies.items[index];
    const BodyMotion *motion = &physics->motions.items[index];
    const Tolerances *tolerances = &physics->tolerances;
    float swing = min_f(motion->swing, body->reach);
    bool stretched = vec3_length(motion->shift) + swing > tolerances->fat || last_step_too, changed = false;
    anew |= body->stretched && !stretched;
    body->box_slack = INFINITY;
    each_collider(physics, i, body) {
        Collider *collider = &physics->colliders.items[i];
        Aabb now = aabb_grown(bounds_at(collider, &body->pose), tolerances->margin);
        Aabb needed = aabb_grown(aabb_swept(now, motion->shift), swing), *fat = &physics->broadphase.fat_boxes.items[i];
        if (anew || !aabb_contains(*fat, needed)) {
            /* A box that stays already holds where the step began. */
            if (last_step_too) needed = aabb_union(needed, bounds_at(collider, &body->previous_pose));
            Vec3 ahead = vec3_limit_length(vec3_scale(motion->shift, STEPS_OF_LOOKAHEAD), 2 * body->reach);
            *fat = aabb_grown(aabb_swept(needed, ahead), tolerances->fat);
            changed = collider->moved = true;
        }
        body->box_slack = min_f(body->box_slack, slack_between(*fat, now));
    }
    if (changed) body->stretched = stretched || (body->stretched && !anew);
    return changed;
}

bool boxes_fit(PhysWorld *physics, uint32_t body, bool last_step_too) {
    return fit(physics, body, last_step_too, false);
}

static void submit(PhysWorld *physics, uint32_t index) {
    Collider *collider = &physics->colliders.items[index];
    uint8_t tree = collider->body == GROUND && !(collider->def.filter.flags & PHYS_ROAMS) ? FIXED_TREE : MOVING_TREE;
    if (tree == collider->tree) {
        tree_move(&physics->broadphase.trees[tree], index, physics->broadphase.fat_boxes.items[index]);
    } else {
        if (collider->tree != TREE_COUNT) tree_remove(&physics->broadphase.trees[collider->tree], index);
        tree_insert(&physics->broadphase.trees[tree], index, physics->broadphase.fat_boxes.items[index]);
        collider->tree = tree;
    }
    array_push(&physics->broadphase.moved, index);
}

void boxes_submit(PhysWorld *physics, const uint32_t *bodies, uint32_t count) {
    tree_begin_moves(&physics->broadphase.trees[MOVING_TREE], count);
    for (uint32_t at = 0; at < count; at++) {
        if (at + 4 * MOVED_AHEAD < count) prefetch(&physics->bodies.items[bodies[at + 4 * MOVED_AHEAD]].first_collider);
        if (at + 2 * MOVED_AHEAD < count) prefetch_first_collider(physics, bodies[at + 2 * MOVED_AHEAD]);
        each_collider(physics, i, &physics->bodies.items[bodies[at]])
            if (physics->colliders.items[i].moved) submit(physics, i);
    }
}

static void refresh_edges(PhysWorld *physics, uint32_t index) {
    const Collider *collider = &physics->colliders.items[index];
    each_edge(&physics->pair_index.edges, edge, collider->first_pair) pair_refresh(physics, edge / 2);
    each_edge(&physics->joint_edges, edge, collider->first_joint) joint_refresh(physics, edge / 2);
}

static void refresh_body(PhysWorld *physics, uint32_t index) {
    Body *body = &physics->bodies.items[index];
    bool reshaped = body->edit >= CHANGED_BY_LOSS, anew = body->edit == CHANGED_SHAPE;
    body->edit = CHANGED_NOTHING;
    if (reshaped) {
        body_update_mass(physics, index);
        body->joint_count = 0;
        body->towed = false;
        each_collider(physics, i, body) {
            refresh_edges(physics, i);
            each_edge(&physics->joint_edges, edge, physics->colliders.items[i].first_joint) {
                const JointStatus *joint = &physics->joint_statuses.items[edge / 2];
                body->joint_count += joint_acts(joint);
                body->towed |= joint_acts(joint) && joint->kind == PHYS_LINEAR_DRIVE;
            }
        }
    }
    motion_predict(physics, index);
    if (fit(physics, index, false, anew)) boxes_submit(physics, &index, 1);
}

static void refresh_fixed(PhysWorld *physics, uint32_t index) {
    Collider *collider = &physics->colliders.items[index];
    bool wanted = collider->edited && collider->body == GROUND;
    collider->edited = false;
    if (!wanted) return;
    float margin = collider->def.filter.flags & PHYS_ROAMS ? physics->tolerances.margin : 0;
    physics->broadphase.fat_boxes.items[index] =
        aabb_grown(phys_shape_bounds(&collider->def.shape, collider->local), margin);
    collider->moved = true;
    submit(physics, index);
    refresh_edges(physics, index);
}

/* Queries between edits list a collider again and again. */
static void drop_repeated_moves(PhysWorld *physics) {
    if (physics->broadphase.moved.count <= 2 * physics->colliders.count) return;
    physics->broadphase.moved.count = 0;
    for (uint32_t i = 0; i < physics->colliders.count; i++)
        if (physics->colliders.items[i].moved) array_push(&physics->broadphase.moved, i);
}

void boxes_refresh(PhysWorld *physics) {
    array_each(uint32_t, body, &physics->broadphase.edited_bodies)
        if (physics->bodies.items[*body].edit != CHANGED_NOTHING) refresh_body(physics, *body);
    array_each(uint32_t, collider, &physics->broadphase.edited_colliders) refresh_fixed(physics, *collider);
    if (physics->broadphase.edited_bodies.count || physics->broadphase.edited_colliders.count) {
        physics->broadphase.edited_bodies.count = physics->broadphase.edited_colliders.count = 0;
        drop_repeated_moves(physics);
    }
    for (int tree = 0; tree < TREE_COUNT; tree++) tree_settle(&physics->broadphase.trees[tree]);
}

static bool is_far_larger(const PhysWorld *physics, uint32_t collider, uint32_t than) {
    return vec3_greatest(aabb_half(physics->broadphase.fat_boxes.items[collider])) >
           2 * vec3_greatest(aabb_half(physics->broadphase.fat_boxes.items[than]));
}

static unsigned crowding_of(const PhysWorld *physics, uint32_t first, uint32_t second) {
    const Collider *a = &physics->colliders.items[first], *b = &physics->colliders.items[second];
    unsigned crowding = (is_far_larger(physics, first, second) ? 0 : CROWDS_FIRST) |
                        (is_far_larger(physics, second, first) ? 0 : CROWDS_SECOND);
    if (a->peers + b->peers < CROWDED_INTRUDERS) return crowding;
    float depth = shape_inner_radius(&a->def.shape) + shape_inner_radius(&b->def.shape);
    bool inside = vec3_distance(collider_pose(physics, a).position, collider_pose(physics, b).position) < 0.8f * depth;
    return crowding | (inside ? CROWDS_INSIDE : 0);
}

/* Far smaller colliders do not count and are never turned away, so a floor or a raft holds any number. A fixed collider
 * has room for all of its own size. */
static bool is_full(const PhysWorld *physics, uint32_t index, uint32_t other) {
    const Collider *collider = &physics->colliders.items[index];
    uint32_t most = collider->intruders < CROWDED_INTRUDERS ? MAX_PEERS : MAX_CROWDED_PEERS;
    if (collider->peers < most || is_far_larger(physics, index, other)) return false;
    if (!body_is_loose(physics, collider->body))
        return is_far_larger(physics, other, index) && collider->peers >= MAX_PEERS;
    return body_is_loose(physics, physics->colliders.items[other].body) || collider->peers >= most + ROOM_FOR_FIXED;
}

typedef struct CrowdSearch {
    const PhysWorld *physics;
    uint32_t moved, peers;
    IndexArray *found;
} CrowdSearch;

static bool find_in_crowd(void *context, uint32_t other) {
    CrowdSearch *crowd = context;
    bool smaller = is_far_larger(crowd->physics, crowd->moved, other);
    /* A smaller one that is moved too finds this pair itself. */
    if (!smaller || !crowd->physics->colliders.items[other].moved) array_push(crowd->found, other);
    return smaller || ++crowd->peers < MAX_PEERS;
}

static void search(const PhysWorld *physics, int tree, uint32_t moved, IndexArray *found) {
    Aabb box = physics->broadphase.fat_boxes.items[moved];
    if (!tree_collect(&physics->broadphase.trees[tree], box, MAX_PEERS, found))
        tree_visit(&physics->broadphase.trees[tree], box, find_in_crowd, &(CrowdSearch){physics, moved, 0, found});
}

/* Of the keys from `first` on. Most name a pair that exists. */
static void keep_new_pairs(const PhysWorld *physics, KeyArray *keys, uint32_t first) {
    uint32_t kept = first;
    for (uint32_t i = first; i < keys->count; i++) {
        uint64_t key = keys->items[i];
        if (map_get(&physics->pair_index.by_colliders, key) == NO_INDEX &&
            pair_is_wanted(physics, (uint32_t)(key >> 32), (uint32_t)key))
            keys->items[kept++] = key;
    }
    keys->count = kept;
}

static void search_moved(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const PhysWorld *physics = context;
    Scratch *scratch = &physics->scratches[worker];
    uint32_t sifted = scratch->new_pairs.count;
    for (uint32_t i = begin; i < end; i++) {
        if (i + MOVED_AHEAD < end) prefetch_collider(physics, physics->broadphase.moved.items[i + MOVED_AHEAD]);
        uint32_t index = physics->broadphase.moved.items[i];
        const Collider *collider = &physics->colliders.items[index];
        if (!collider->moved) continue;
        scratch->found.count = 0;
        search(physics, MOVING_TREE, index, &scratch->found);
        if (body_is_loose(physics, collider->body) || (collider->def.filter.flags & PHYS_ROAMS))
            search(physics, FIXED_TREE, index, &scratch->found);
        bool has_siblings =
            collider->body != GROUND && (collider->next_in_body != NO_INDEX || collider->previous_in_body != NO_INDEX);
        array_each(uint32_t, other, &scratch->found) {
            if (*other == index || (has_siblings && physics->colliders.items[*other].body == collider->body)) continue;
            array_push(&scratch->new_pairs, map_key_unordered(index, *other));
            map_prefetch(&physics->pair_index.by_colliders, array_last(&scratch->new_pairs));
        }
        if (scratch->new_pairs.count - sifted < KEYS_AT_ONCE) continue;
        keep_new_pairs(physics, &scratch->new_pairs, sifted);
        sifted = scratch->new_pairs.count;
    }
    keep_new_pairs(physics, &scratch->new_pairs, sifted);
}

void boxes_find_pairs(PhysWorld *physics) {
    if (!physics->broadphase.moved.count) return;
    for (int tree = 0; tree < TREE_COUNT; tree++) tree_settle(&physics->broadphase.trees[tree]);
    jobs_run(physics->def.jobs, search_moved, physics, physics->broadphase.moved.count, MOVED_PER_JOB);
    array_each(uint32_t, collider, &physics->broadphase.moved) physics->colliders.items[*collider].moved = false;
    physics->broadphase.moved.count = 0;

    /* In sorted order, whichever thread found them. */
    uint32_t count = 0, threads = jobs_threads(physics->def.jobs);
    for (uint32_t i = 0; i < threads; i++) count += physics->scratches[i].new_pairs.count;
    uint64_t *keys = arena_take(&physics->arena, 2 * (size_t)count, sizeof *keys), *next = keys;
    for (uint32_t i = 0; i < threads; i++) {
        array_each(uint64_t, key, &physics->scratches[i].new_pairs) *next++ = *key;
        physics->scratches[i].new_pairs.count = 0;
    }
    sort_keys(keys, keys + count, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t a = (uint32_t)(keys[i] >> 32), b = (uint32_t)keys[i];
        if ((!i || keys[i] != keys[i - 1]) && !is_full(physics, a, b) && !is_full(physics, b, a))
            pair_create(physics, a, b, crowding_of(physics, a, b));
    }
}

void boxes_free(Broadphase *broadphase) {
    array_free(&broadphase->fat_boxes);
    array_free(&broadphase->edited_bodies);
    array_free(&broadphase->edited_colliders);
    array_free(&broadphase->moved);
    for (int tree = 0; tree < TREE_COUNT; tree++) tree_free(&broadphase->trees[tree]);
}
