#include "physics/broadphase/tree_nodes.h"
#include "tests/geometry/samples.h"

enum { ITEMS = 1500 };

typedef struct Mirror {
    Tree tree;
    Aabb boxes[ITEMS];
    bool present[ITEMS];
    uint8_t visits[ITEMS];
} Mirror;

static Aabb random_box(Random *random) {
    Vec3 center = random_vec3(random, -100, 100);
    return aabb_around(center, random_vec3(random, 0, random_below(random, 100) ? 4 : 150));
}

static float count_visit(void *context, uint32_t item, float limit) {
    ((Mirror *)context)->visits[item]++;
    return limit;
}

static bool segment_meets(Aabb box, Vec3 origin, Vec3 motion) {
    double enter = 0, leave = 1;
    for (int axis = 0; axis < 3; axis++) {
        double a = ((double)vec3_at(box.min, axis) - vec3_at(origin, axis)) / vec3_at(motion, axis);
        double b = ((double)vec3_at(box.max, axis) - vec3_at(origin, axis)) / vec3_at(motion, axis);
        enter = fmax(enter, fmin(a, b)), leave = fmin(leave, fmax(a, b));
    }
    return enter <= leave;
}

static void compare_searches(Mirror *mirror, Random *random) {
    Aabb box = aabb_grown(random_box(random), 15);
    IndexArray found = {0};
    tree_collect(&mirror->tree, box, UINT32_MAX, &found);
    array_each(uint32_t, item, &found) mirror->visits[*item]++;
    array_free(&found);
    for (uint32_t i = 0; i < ITEMS; i++) {
        expect(mirror->visits[i] == (mirror->present[i] && aabb_overlaps(box, mirror->boxes[i])));
        mirror->visits[i] = 0;
    }
    Vec3 origin = random_vec3(random, -100, 100), motion = random_vec3(random, -150, 150);
    if (random_below(random, 2)) motion.y = 0;
    tree_cast(&mirror->tree, origin, motion, vec3_splat(3), 1, count_visit, mirror);
    for (uint32_t i = 0; i < ITEMS; i++) {
        expect(mirror->visits[i] >=
               (mirror->present[i] && segment_meets(aabb_grown(mirror->boxes[i], 3), origin, motion)));
        expect(mirror->visits[i] <=
               (mirror->present[i] && segment_meets(aabb_grown(mirror->boxes[i], 3.01f), origin, motion)));
        mirror->visits[i] = 0;
    }
}

static void edit_at_random(Mirror *mirror, Random *random, uint32_t removals) {
    uint32_t item = random_below(random, ITEMS), choice = random_below(random, 20);
    Aabb *box = &mirror->boxes[item];
    if (!mirror->present[item]) {
        if (choice < removals) return;
        tree_insert(&mirror->tree, item, *box = random_box(random));
        mirror->present[item] = true;
    } else if (choice < removals) {
        tree_remove(&mirror->tree, item);
        mirror->present[item] = false;
    } else {
        Vec3 center = vec3_add(aabb_center(*box), random_vec3(random, -3, 3));
        tree_move(&mirror->tree, item, *box = choice == 19 ? random_box(random) : aabb_around(center, aabb_half(*box)));
    }
}

Test(tree, finds_what_brute_force_finds_through_any_edits) {
    Mirror *mirror = memory_new(1, sizeof *mirror);
    Random random = {1};
    for (uint32_t round = 0; round < 900; round++) {
        uint32_t edits = random_below(&random, round % 10 ? 60 : 3000), removals = round / 100 % 3 == 2 ? 20 : 2;
        while (edits--) edit_at_random(mirror, &random, removals);
        tree_settle(&mirror->tree);
        compare_searches(mirror, &random);
    }
    tree_free(&mirror->tree);
    free(mirror);
}

static uint32_t height_of(const TreeNodes *tree, uint32_t lane) {
    uint32_t height = 0;
    for (uint32_t i = 0; lane_is_node(lane) && i < 4; i++) {
        uint32_t below = 1 + height_of(tree, tree->nodes[lane].lanes[i]);
        if (below > height) height = below;
    }
    return height;
}

static Aabb awkward_box(int kind, uint32_t i) {
    if (kind == 0) return aabb_around(VEC3_ZERO, vec3_splat(1));
    if (kind == 1) return aabb_around(vec3((float)i, 0, 0), VEC3_ZERO);
    if (kind == 2) return aabb_around(VEC3_ZERO, vec3_splat((float)i));
    return aabb_around(vec3(ldexpf(1, (int)(i % 200) - 100), 0, 0), vec3_splat(1e-35f));
}

Test(tree, stays_shallow_on_equal_sorted_nested_and_exponential_boxes) {
    for (int run = 0; run < 8; run++) {
        Tree tree = {0};
        for (uint32_t i = 0; i < 5000; i++) {
            tree_insert(&tree, i, awkward_box(run / 2, i));
            if (run % 2) tree_settle(&tree);
        }
        tree_settle(&tree);
        expect(height_of(tree.nodes, TREE_ROOT) <= TREE_MAX_DEPTH);
        IndexArray found = {0};
        tree_collect(&tree, aabb_around(VEC3_ZERO, vec3_splat(INFINITY)), UINT32_MAX, &found);
        expect(found.count == 5000);
        array_free(&found);
        tree_free(&tree);
    }
}

Test(tree, takes_under_80_bytes_an_item_after_a_bulk_load) {
    Tree tree = {0};
    Random random = {2};
    for (uint32_t i = 0; i < 40000; i++) tree_insert(&tree, i, random_box(&random));
    tree_settle(&tree);
    expect(tree_memory(&tree) < 80 * 40000);
    tree_free(&tree);
}

Test(tree, a_ray_along_a_face_visits_the_box) {
    Mirror *mirror = memory_new(1, sizeof *mirror);
    tree_insert(&mirror->tree, 0, (Aabb){{0, 0, 0}, {1000, 1, 1}});
    tree_settle(&mirror->tree);
    tree_cast(&mirror->tree, vec3(0, 5, 0), vec3(0, -9, 0), VEC3_ZERO, 1, count_visit, mirror);
    tree_cast(&mirror->tree, vec3(1000, 5, 1), vec3(0, -4, 0), VEC3_ZERO, 1, count_visit, mirror);
    expect(mirror->visits[0] == 2);
    tree_free(&mirror->tree);
    free(mirror);
}

Test(tree, stops_growing_while_its_items_swirl) {
    Tree tree = {0};
    size_t settled = 0;
    for (uint32_t tick = 0; tick < 900; tick++) {
        for (uint32_t i = 0; i < 500; i++) {
            float angle = (float)i + 0.002f * (float)(tick * (i % 17)), radius = sqrtf((float)i) * 2;
            Aabb box = aabb_around(vec3(radius * cosf(angle), 0, radius * sinf(angle)), vec3_splat(1));
            (tick ? tree_move : tree_insert)(&tree, i, box);
        }
        tree_settle(&tree);
        if (tick == 450) settled = tree_memory(&tree);
    }
    expect(tree_memory(&tree) == settled);
    tree_free(&tree);
}
