#include "tests/physics/passive.h"

#include "base/rotation.h"

enum { MOST_THINGS = 14 };

typedef struct Item {
    Thing thing;
    PhysShape shape;
    bool anchored;
    Pose pose; /* while anchored */
    double rest_height, mass;
} Item;

typedef struct Spring {
    JointId joint;
    float stiffness, rest;
} Spring;

typedef struct Scene {
    PhysWorld *physics;
    Random random;
    Item items[MOST_THINGS];
    Spring springs[2 * MOST_THINGS];
    int count, spring_count;
    bool in_space;
} Scene;

static bool chance(Scene *scene, double odds) { return random_unit(&scene->random) < odds; }

/* Evenly spread in its logarithm. */
static float spread(Scene *scene, double least, double most) {
    return (float)(least * pow(most / least, random_unit(&scene->random)));
}

static Quat random_turn(Scene *scene) { return quat_from_rotation_vector(scene_random_vector(&scene->random, 3)); }

static PhysShape random_shape(Scene *scene) {
    PhysShapeKind kind = (PhysShapeKind)random_below(&scene->random, PHYS_WEDGE + 1);
    float length = spread(scene, 0.5, 5),
          thin = length / (chance(scene, 0.5) ? spread(scene, 1, 4) : spread(scene, 1, 100));
    thin = max_f(thin, 0.025f);
    if (kind == PHYS_SPHERE) return (PhysShape){kind, vec3_splat(length / 2)};
    if (kind == PHYS_BOX || kind == PHYS_WEDGE) return (PhysShape){kind, {thin, length, spread(scene, thin, length)}};
    bool disc = kind != PHYS_CAPSULE && chance(scene, 0.3);
    return (PhysShape){kind, disc ? vec3(length, thin, length) : vec3(thin, length, thin)};
}

static bool note_overlap(void *context, uint64_t user) {
    (void)user;
    *(bool *)context = true;
    return false;
}

static bool is_free(const Scene *scene, const PhysShape *shape, Pose pose) {
    bool overlaps = false;
    phys_overlap(scene->physics, shape, pose, 0.02f, &(PhysQuery){UINT32_MAX, -1}, note_overlap, &overlaps);
    return !overlaps;
}

static Pose pose_of(const Scene *scene, const Item *item) {
    return phys_collider_pose(scene->physics, item->thing.collider);
}

/* Between two items, or an item and the world, as they lie. */
static void join(Scene *scene, const Item *first, const Item *second, Vec3 point) {
    Pose frame = {point, random_turn(scene)}, other = pose_of(scene, second);
    PhysJointDef def = {(PhysJointKind)random_below(&scene->random, PHYS_DISTANCE + 1), .b = second->thing.collider};
    def.frame_a = first ? pose_within(pose_of(scene, first), frame) : frame;
    if (first) def.a = first->thing.collider;
    def.frame_b = pose_within(other, frame);
    bool slides = def.kind == PHYS_PRISMATIC || def.kind == PHYS_CYLINDRICAL || def.kind == PHYS_WHEEL;
    def.slide = (PhysFreedom){slides, -2, 2};
    def.turn = (PhysFreedom){chance(scene, 0.3), -0.8f, 0.8f};
    def.swing_limited = def.kind == PHYS_UNIVERSAL || def.turn.limited;
    def.max_swing = 1;
    if (def.kind == PHYS_DISTANCE) {
        def.frame_b = (Pose){{0, second->shape.half.y, 0}, QUAT_IDENTITY};
        float length = vec3_distance(point, pose_apply(other, def.frame_b.position));
        bool sprung = chance(scene, 0.3);
        def.slide = (PhysFreedom){!sprung, chance(scene, 0.5) ? length : 0, length, .rest = length};
        if (sprung) def.slide.stiffness = (float)second->mass * spread(scene, 10, 3000);
    }
    JointId joint = phys_joint_create(scene->physics, &def);
    if (def.slide.stiffness > 0)
        scene->springs[scene->spring_count++] = (Spring){joint, def.slide.stiffness, def.slide.rest};
    if (first) phys_colliders_exclude(scene->physics, def.a, def.b);
}

static void add_item(Scene *scene, float mass_ratio, double jointed, bool bouncy) {
    PhysShape shape = random_shape(scene);
    const Item *parent =
        scene->count && chance(scene, jointed)
            ? &scene->items[random_below(&scene->random, 2) ? (uint32_t)scene->count - 1
                                                            : random_below(&scene->random, (uint32_t)scene->count)]
            : NULL;
    Vec3 tip = parent ? pose_apply(pose_of(scene, parent), vec3(0, parent->shape.half.y, 0)) : VEC3_ZERO;
    for (int attempt = 0; attempt < 20; attempt++) {
        Pose pose = {vec3_add(vec3_mul(scene_random_vector(&scene->random, 4), vec3(1, 2, 1)), vec3(0, 10, 0)),
                     random_turn(scene)};
        if (parent) pose.position = vec3_add(tip, quat_rotate(pose.orientation, vec3(0, shape.half.y + 0.3f, 0)));
        if (!is_free(scene, &shape, pose)) continue;
        PhysColliderDef def = scene_collider(shape.kind, shape.half, (uint64_t)scene->count + 1);
        def.mass = spread(scene, 1, mass_ratio);
        def.surface.friction = chance(scene, 0.2) ? 0 : random_between(&scene->random, 0, 1.2f);
        def.surface.restitution = bouncy ? min_f(random_between(&scene->random, 0, 1.3f), 1) : 0;
        Item *item = &scene->items[scene->count++];
        *item = (Item){scene_add(scene->physics, def, pose.position), shape, .mass = def.mass};
        phys_body_teleport(scene->physics, item->thing.body, pose);
        /* In space they are thrown at each other. */
        Vec3 velocity = vec3_add_scaled(scene_random_vector(&scene->random, 10),
                                        vec3_sub(vec3(0, 10, 0), pose.position), scene->in_space ? 5 : 0);
        phys_body_set_velocity(scene->physics, item->thing.body,
                               (PhysVelocity){velocity, scene_random_vector(&scene->random, 5)}, pose.position);
        if (parent) join(scene, parent, item, tip);
        if (!scene->in_space && chance(scene, jointed / 5))
            join(scene, NULL, item, pose_apply(pose, vec3(0, shape.half.y, 0)));
        return;
    }
}

static void set_anchored(Scene *scene, Item *item, bool anchored) {
    item->anchored = anchored;
    item->pose = pose_of(scene, item);
    item->rest_height = anchored ? phys_body_mass(scene->physics, item->thing.body).center.y : 0;
    if (anchored) {
        phys_collider_place(scene->physics, item->thing.collider, (BodyId){0}, item->pose);
        phys_body_destroy(scene->physics, item->thing.body);
        return;
    }
    PhysBodyDef def = phys_body_defaults();
    item->thing.body = phys_body_create(scene->physics, &def, item->pose);
    phys_collider_place(scene->physics, item->thing.collider, item->thing.body, POSE_IDENTITY);
}

typedef struct Totals {
    double energy;
    Vec3 momentum, angular_momentum;
    double momentum_sizes, angular_sizes;
} Totals;

static Totals add_up(const Scene *scene, FILE *log) {
    Totals totals = {0};
    for (const Item *item = scene->items; item < scene->items + scene->count; item++) {
        totals.energy += item->mass * GRAVITY * item->rest_height;
        if (item->anchored) continue;
        PhysMass mass = phys_body_mass(scene->physics, item->thing.body);
        PhysVelocity v = phys_body_velocity(scene->physics, item->thing.body, mass.center);
        Vec3 momentum = vec3_scale(v.linear, mass.mass), own = mat3_apply(mass.inertia, v.angular);
        Vec3 orbit = vec3_cross(vec3_sub(mass.center, vec3(0, 10, 0)), momentum);
        double kinetic = (vec3_dot(momentum, v.linear) + vec3_dot(own, v.angular)) / 2.0;
        totals.energy += kinetic + (scene->in_space ? 0 : item->mass * GRAVITY * mass.center.y);
        totals.momentum = vec3_add(totals.momentum, momentum);
        totals.angular_momentum = vec3_add(totals.angular_momentum, vec3_add(own, orbit));
        totals.momentum_sizes += vec3_length(momentum);
        totals.angular_sizes +=
            vec3_length(own) + vec3_length(momentum) * (vec3_distance(mass.center, vec3(0, 10, 0)) + 1);
        if (log) fprintf(log, " %.0f/%.0f/%.0f", mass.center.y, vec3_length(v.linear), vec3_length(v.angular));
    }
    for (const Spring *spring = scene->springs; spring < scene->springs + scene->spring_count; spring++) {
        double stretch = phys_joint_state(scene->physics, spring->joint).length - spring->rest;
        totals.energy += spring->stiffness * stretch * stretch / 2;
    }
    if (log) fprintf(log, " energy %.0f\n", totals.energy);
    return totals;
}

PassiveOutcome passive_run(uint64_t seed, int steps, FILE *log) {
    Scene scene = {.random = {seed}};
    scene.in_space = chance(&scene, 0.25);
    scene.physics = scene_create(scene.in_space ? 0 : GRAVITY, NULL, false);
    if (!scene.in_space) scene_add_floor(scene.physics);
    float mass_ratio = chance(&scene, 0.5) ? 1000 : 10;
    double jointed = chance(&scene, 0.4) ? 0 : random_unit(&scene.random) + 0.3;
    bool bouncy = chance(&scene, 0.3), anchors = !scene.in_space && chance(&scene, 0.3);
    for (uint32_t i = random_below(&scene.random, MOST_THINGS) + 1; i--;) add_item(&scene, mass_ratio, jointed, bouncy);
    for (const Item *item = scene.items; log && item < scene.items + scene.count; item++)
        fprintf(log, "shape %d, half %g %g %g, mass %g\n", item->shape.kind, item->shape.half.x, item->shape.half.y,
                item->shape.half.z, item->mass);

    Totals first = add_up(&scene, log);
    PassiveOutcome outcome = {0};
    double lowest = first.energy;
    for (int step = 0; step < steps && scene.count; step++) {
        if (anchors && chance(&scene, 0.05)) {
            Item *item = &scene.items[random_below(&scene.random, (uint32_t)scene.count)];
            set_anchored(&scene, item, !item->anchored);
        }
        scene_run(scene.physics, 1);
        if (log) fprintf(log, "%d:", step);
        Totals now = add_up(&scene, log);
        outcome.energy_gain = fmax(outcome.energy_gain, (now.energy - lowest) / first.energy);
        lowest = fmin(lowest, now.energy);
        if (!scene.in_space) continue;
        outcome.momentum_change =
            fmax(outcome.momentum_change, vec3_distance(now.momentum, first.momentum) / first.momentum_sizes);
        outcome.angular_momentum_change =
            fmax(outcome.angular_momentum_change,
                 vec3_distance(now.angular_momentum, first.angular_momentum) / first.angular_sizes);
    }
    phys_world_destroy(scene.physics);
    return outcome;
}
