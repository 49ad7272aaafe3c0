#include "world/query.h"

#include "base/prefetch.h"
#include "world/assembly.h"
#include "world/character/crowd.h"
#include "world/classes/collision_group.h"
#include "world/classes/mesh_part.h"
#include "world/classes/terrain.h"
#include "world/rig/limb_hits.h"

#define RESTING_STUDS 0.01f /* an overlap no deeper than this is only a touch */
enum { SHORT_LIST = 8 };

/* A list that is quick to search. */
typedef struct InstanceSet {
    InstanceList list;
    Map map; /* empty for a short list */
} InstanceSet;

/* What is cast or laid over the world: a shape that fills a size, which is zero for a ray. */
typedef struct Probe {
    PartShape shape;
    Vec3 size;
    Pose pose;
    const Part *part; /* that it was taken from, if any */
} Probe;

typedef struct Search {
    const World *world;
    const QueryOptions *options;
    InstanceSet ignore, include;
    const Part *skipped;
    bool is_overlap;
    PhysQuery query;
} Search;

typedef struct Candidate {
    float distance_squared;
    const Instance *instance;
} Candidate;

typedef struct Candidates {
    const World *world;
    Vec3 center;
    PhysStandIns stand_ins;
    Map places; /* in those, by user */
    Array(Candidate) list;
} Candidates;

static void set_begin(InstanceSet *set, InstanceList list) {
    *set = (InstanceSet){list};
    for (uint32_t i = 0; list.count > SHORT_LIST && i < list.count; i++)
        map_put(&set->map, instance_id_pack(list.items[i]), i);
}

static bool set_covers(const InstanceSet *set, const World *world, const Instance *instance) {
    for (; instance && set->list.count; instance = world_at(world, instance->parent)) {
        if (set->map.count && map_get(&set->map, instance_id_pack(instance->id)) != NO_INDEX) return true;
        for (uint32_t i = 0; !set->map.count && i < set->list.count; i++)
            if (instance_id_equal(set->list.items[i], instance->id)) return true;
    }
    return false;
}

static bool accept_user(void *context, uint64_t user) {
    const Search *search = context;
    const World *world = search->world;
    const Instance *instance = world_instance(world, limb_user_id(user));
    if (!instance || instance == (const Instance *)search->skipped) return false;
    if (search->is_overlap && instance->class == &terrain_class) return false;
    if (search->options->skip_characters && instance->class == &character_class) return false;
    if (set_covers(&search->ignore, world, instance)) return false;
    if (search->options->only_included && !set_covers(&search->include, world, instance)) return false;
    return !search->options->accept || search->options->accept(search->options->context, instance);
}

/* In a large world a cast mostly waits for memory, so the way to the instance that it may report is prefetched. */
static bool accept_any(void *context, uint64_t user) {
    prefetch(&((const Search *)context)->world->instances.items[limb_user_id(user).index]);
    return true;
}

static void search_begin(Search *search, const World *world, const QueryOptions *options, const Part *skipped,
                         bool is_overlap) {
    search->world = world;
    search->options = options;
    set_begin(&search->ignore, options->ignore);
    set_begin(&search->include, options->include);
    search->skipped = skipped;
    search->is_overlap = is_overlap;
    bool choosy = options->ignore.count || options->only_included || options->accept || skipped || is_overlap ||
                  options->skip_characters;
    search->query = (PhysQuery){options->collision_mask,
                                options->collision_group ? world_group_index(world, options->collision_group) : -1,
                                PHYS_QUERIED | (options->hit_non_colliding ? 0 : PHYS_SOLID),
                                choosy ? accept_user : accept_any,
                                search,
                                options->ignore_water ? PHYS_FLUID : 0,
                                options->stand_ins};
    if (!options->stand_ins.replaces && !options->skip_characters)
        search->query.stand_ins = (PhysStandIns){world->crowd->shapes.items, world->crowd->shapes.count};
}

static void search_end(Search *search) {
    map_free(&search->ignore.map);
    map_free(&search->include.map);
}

static bool is_within(Vec3 v, double bound) {
    return fabsf(v.x) <= bound && fabsf(v.y) <= bound && fabsf(v.z) <= bound;
}

/* Checks a probe, and brings it and the world to where the search needs them. */
static bool prepare(World *world, Probe *probe, const QueryOptions *options, Error *err) {
    if (!world->physics) return fail(err, "this copy of the world is not simulated");
    if (!is_within(probe->pose.position, PART_MAX_COORDINATE) ||
        !isfinite(quat_dot(probe->pose.orientation, probe->pose.orientation)))
        return fail(err, "expected a finite rotation and a position within %g of the origin", PART_MAX_COORDINATE);
    if (!vec3_is_finite(probe->size) || vec3_least(probe->size) < 0)
        return fail(err, "expected a finite size or radius that is not negative");
    if (!isfinite(options->margin) || !vec3_is_finite(options->size_gradient))
        return fail(err, "expected a finite margin and sizeGradient");
    if (probe->part && probe->part->instance.class == &terrain_class)
        return fail(err, "a Terrain cannot be the shape of a query");
    world_flush(world);
    crowd_refresh(world);
    probe->pose.orientation = quat_unit(probe->pose.orientation);
    probe->pose = world_flatten_pose(world, probe->pose);
    return true;
}

static Vec3 usable_size(Vec3 size) {
    return vec3_min(vec3_max(size, vec3_splat(PART_MIN_SIZE)), vec3_splat(2 * QUERY_MAX_REACH));
}

static PhysShape plain_shape(const Probe *probe, Vec3 size) {
    return part_shape(&(Part){{.class = &part_class}, .size = usable_size(size), .shape = probe->shape});
}

/* NULL unless the probe is a MeshPart that collides as more than its box. */
static MeshFile *mesh_of(const Probe *probe) {
    if (!probe->part || probe->part->instance.class != &mesh_part_class) return NULL;
    const MeshPart *mesh = (const MeshPart *)probe->part;
    return mesh->fidelity == FIDELITY_BOX ? NULL : mesh_part_shape_file(mesh);
}

/* As the physics would see a loose part like it. The caller releases its geometry. */
static PhysShape solid_shape(const World *world, const Probe *probe, Vec3 size) {
    MeshFit *fit = mesh_of(probe) ? mesh_fit_take(mesh_of(probe), usable_size(size), false, NULL) : NULL;
    PhysShape shape = world_flatten_shape(world, fit ? phys_geometry_shape(fit->geometry) : plain_shape(probe, size),
                                          probe->pose.orientation);
    mesh_fit_drop(fit);
    return shape;
}

static Probe probe_of_part(World *world, const Part *part, const Pose *pose, const Vec3 *size) {
    world_flush(world);
    return (Probe){part->shape, size ? *size : part->size, pose ? *pose : world_part_pose(world, part), part};
}

static Probe probe_of_ball(Vec3 center, float radius) {
    return (Probe){SHAPE_SPHERE, vec3_splat(2 * radius), {center, QUAT_IDENTITY}};
}

/* Scaled down first, since the square of a huge direction is infinite. */
static Vec3 motion_of(const World *world, Vec3 direction) {
    direction = world_flatten(world, direction);
    float greatest = vec3_greatest(vec3_abs(direction));
    return vec3_limit_length(greatest > QUERY_MAX_REACH ? vec3_scale(direction, QUERY_MAX_REACH / greatest) : direction,
                             QUERY_MAX_REACH);
}

const char *query_hit_material(const World *world, const QueryHit *hit) {
    const Instance *instance = hit->instance;
    if (instance->class == &terrain_class)
        return world_terrain_material(world, (const Terrain *)instance, hit->position);
    return class_is(instance->class, &part_class) ? ((const Part *)instance)->material : NULL;
}

static QueryHit hit_of(const World *world, const PhysHit *found, float reach) {
    return (QueryHit){world_at(world, limb_user_id(found->user).index), found->point, found->normal,
                      found->fraction * reach, limb_hit_name(world, found->user)};
}

static bool send_probe(World *world, const Probe *probe, Vec3 motion, const Search *search, PhysHit *found) {
    Vec3 size = vec3_add(probe->size, vec3_splat(2 * search->options->margin)),
         gradient = search->options->size_gradient;
    if (!vec3_is_zero(gradient)) {
        PhysShape first = plain_shape(probe, size),
                  last = plain_shape(probe, vec3_add_scaled(size, gradient, vec3_length(motion)));
        return phys_cast_growing(world->physics, &first, last.half, probe->pose, motion, &search->query, found);
    }
    if (vec3_greatest(size) <= 0)
        return phys_cast_ray(world->physics, probe->pose.position, motion, &search->query, found);
    PhysShape shape = solid_shape(world, probe, size);
    bool hit = phys_cast_shape(world->physics, &shape, probe->pose, motion, &search->query, found);
    phys_geometry_release(shape.geometry);
    return hit;
}

static inline bool cast(World *world, Probe probe, Vec3 direction, const QueryOptions *given, QueryHit *hit,
                        Error *err) {
    QueryOptions options = given ? *given : query_cast_options();
    float depth = probe.pose.position.z;
    *hit = (QueryHit){0};
    if (!vec3_is_finite(direction)) return fail(err, "expected a finite direction");
    if (options.max_parts) return fail(err, "maxParts is for overlaps: a cast finds only the nearest");
    if (mesh_of(&probe) && !vec3_is_zero(options.size_gradient))
        return fail(err, "sizeGradient is not for the hulls of a MeshPart");
    if (!prepare(world, &probe, &options, err)) return false;
    Vec3 motion = motion_of(world, direction);
    float reach = vec3_length(motion);
    if (!(reach > 0)) return true;
    Search search;
    PhysHit found;
    search_begin(&search, world, &options, probe.part, false);
    LimbHits limbs = {0};
    if (world->crowd->has_other_shapes && !options.skip_characters) {
        float girth =
            vec3_length(probe.size) / 2 + 2 * fabsf(options.margin) + vec3_length(options.size_gradient) * reach;
        search.query.stand_ins =
            limb_hits_place(&limbs, world, search.query.stand_ins, (CastPath){probe.pose.position, motion, girth},
                            options.tick > 0 ? options.tick : (double)world->tick);
    }
    bool met = send_probe(world, &probe, motion, &search, &found);
    limb_hits_free(&limbs);
    if (met) *hit = hit_of(world, &found, reach);
    search_end(&search);
    if (met && world->def.flat) {
        hit->position.z = depth;
        hit->normal = vec3_unit_or(vec3(hit->normal.x, hit->normal.y, 0), vec3_scale(motion, -1 / reach));
    }
    return true;
}

bool world_raycast(World *world, Vec3 origin, Vec3 direction, const QueryOptions *options, QueryHit *hit, Error *err) {
    return cast(world, probe_of_ball(origin, 0), direction, options, hit, err);
}

bool world_spherecast(World *world, Vec3 center, float radius, Vec3 direction, const QueryOptions *options,
                      QueryHit *hit, Error *err) {
    return cast(world, probe_of_ball(center, radius), direction, options, hit, err);
}

bool world_blockcast(World *world, Pose pose, Vec3 size, Vec3 direction, const QueryOptions *options, QueryHit *hit,
                     Error *err) {
    return cast(world, (Probe){SHAPE_BOX, size, pose}, direction, options, hit, err);
}

bool world_shapecast(World *world, const Part *part, const Pose *pose, const Vec3 *size, Vec3 direction,
                     const QueryOptions *options, QueryHit *hit, Error *err) {
    return cast(world, probe_of_part(world, part, pose, size), direction, options, hit, err);
}

static bool note_candidate(void *context, uint64_t user) {
    Candidates *candidates = context;
    const Instance *instance = world_instance(candidates->world, instance_id_unpack(user));
    for (uint32_t i = candidates->places.count; i < candidates->stand_ins.count; i++)
        map_put(&candidates->places, candidates->stand_ins.items[i].user, i);
    uint32_t place = map_get(&candidates->places, user);
    Pose pose = place != NO_INDEX ? candidates->stand_ins.items[place].pose
                                  : world_part_pose(candidates->world, (const Part *)instance);
    Vec3 way = world_flatten(candidates->world, vec3_sub(pose.position, candidates->center));
    array_push(&candidates->list, (Candidate){vec3_length_squared(way), instance});
    return true;
}

/* No two instances are of one age, so there are no ties. */
static int compare_candidates(const void *first, const void *second) {
    const Candidate *a = first, *b = second;
    if (a->distance_squared != b->distance_squared) return a->distance_squared < b->distance_squared ? -1 : 1;
    return (a->instance->age > b->instance->age) - (a->instance->age < b->instance->age);
}

static bool overlap(World *world, Probe probe, float least_depth, const QueryOptions *given, FoundParts *found,
                    Error *err) {
    QueryOptions options = given ? *given : query_overlap_options();
    found->count = 0;
    if (!vec3_is_zero(options.size_gradient)) return fail(err, "sizeGradient is for casts, not for overlaps");
    if (!prepare(world, &probe, &options, err)) return false;
    PhysShape shape = solid_shape(world, &probe, probe.size);
    Candidates candidates = {world, probe.pose.position};
    Search search;
    search_begin(&search, world, &options, probe.part, true);
    candidates.stand_ins = search.query.stand_ins;
    float margin = clamp_f(options.margin, -QUERY_MAX_REACH, QUERY_MAX_REACH) - least_depth * world_stud(world);
    phys_overlap(world->physics, &shape, probe.pose, margin, &search.query, note_candidate, &candidates);
    search_end(&search);
    phys_geometry_release(shape.geometry);
    uint32_t count = candidates.list.count;
    if (count) qsort(candidates.list.items, count, sizeof(Candidate), compare_candidates);
    for (uint32_t i = 0; i < count && (!options.max_parts || i < options.max_parts); i++)
        array_push(found, candidates.list.items[i].instance->id);
    array_free(&candidates.list);
    map_free(&candidates.places);
    return true;
}

bool world_parts_in_radius(World *world, Vec3 center, float radius, const QueryOptions *options, FoundParts *found,
                           Error *err) {
    return overlap(world, probe_of_ball(center, radius), 0, options, found, err);
}

bool world_parts_in_box(World *world, Pose pose, Vec3 size, const QueryOptions *options, FoundParts *found,
                        Error *err) {
    return overlap(world, (Probe){SHAPE_BOX, size, pose}, RESTING_STUDS, options, found, err);
}

bool world_parts_in_part(World *world, const Part *part, const QueryOptions *options, FoundParts *found, Error *err) {
    return overlap(world, probe_of_part(world, part, NULL, NULL), RESTING_STUDS, options, found, err);
}
