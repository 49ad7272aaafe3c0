#include "world/classes/terrain.h"

#include "world/assembly.h"
#include "world/character/crowd.h"

#include <string.h>

enum { DEFAULT_RESOLUTION = 129 };
#define DEFAULT_HILLINESS 0.5f

const char *const terrain_materials[] = {"grass", "sand", "rock", "snow", "mud", "ice", NULL};

static const Property *property_at(int index) { return &terrain_class.properties[index]; }

static void drop_field(Terrain *terrain) {
    phys_geometry_release(terrain->field);
    terrain->field = NULL;
}

/* The field is only a cache of the properties, so a reader may fill it. */
static PhysGeometry *field_of(const Terrain *terrain) {
    static const float level[4] = {0};
    bool shaped = terrain->heights.count;
    if (!terrain->field)
        ((Terrain *)terrain)->field =
            phys_height_field_create(shaped ? terrain->heights.items : level, shaped ? terrain->resolution : 2,
                                     terrain->part.size.x, terrain->part.size.z, NULL);
    return terrain->field;
}

static void give_shape(const Instance *instance, PhysShape *shape) {
    *shape = phys_geometry_shape(field_of((const Terrain *)instance));
}

Vec3 terrain_locate(World *world, const Terrain *terrain, float x, float z) {
    world_flush(world);
    Pose pose = world_part_pose(world, &terrain->part);
    return pose_unapply(pose, vec3(x, pose.position.y, world->def.flat ? pose.position.z : z));
}

bool world_terrain_height(World *world, const Terrain *terrain, float x, float z, float *height) {
    Vec3 at = terrain_locate(world, terrain, x, z), reach = vec3_scale(terrain->part.size, 0.500001f);
    Pose pose = world_part_pose(world, &terrain->part);
    if (!(fabsf(at.x) <= reach.x && fabsf(at.z) <= reach.z)) return false;
    *height = pose_apply(pose, vec3(at.x, phys_height_field_height(field_of(terrain), at.x, at.z), at.z)).y;
    return true;
}

/* `share` is 0 at one border and 1 at the other. */
static uint32_t nearest_line(float share, uint32_t resolution) {
    return (uint32_t)(clamp_f(share, 0, 1) * (float)(resolution - 1) + 0.5f);
}

const char *world_terrain_material(const World *world, const Terrain *terrain, Vec3 point) {
    if (!terrain->materials.count) return terrain->part.material;
    Pose pose = world_flatten_pose(world, world_part_pose(world, &terrain->part));
    Vec3 at = pose_unapply(pose, world_flatten(world, point)), size = terrain->part.size;
    uint32_t n = terrain->resolution;
    int material =
        (int)
            terrain->materials.items[nearest_line(at.z / size.z + 0.5f, n) * n + nearest_line(at.x / size.x + 0.5f, n)];
    return material ? terrain_materials[material - 1] : terrain->part.material;
}

static bool count_points(World *world, Terrain *terrain, uint32_t points, Error *err) {
    uint32_t total = world->terrain_points - terrain->counted_points + points;
    if (total > TERRAIN_MAX_POINTS)
        return fail(err, "the Terrains of a world have at most %d points in all", TERRAIN_MAX_POINTS);
    world->terrain_points = total;
    terrain->counted_points = points;
    return true;
}

static bool check_numbers(const Property *property, NumberList list, Error *err) {
    for (uint32_t i = 0; i < list.count; i++) {
        float x = list.items[i];
        if (property == property_at(TERRAIN_PROPERTY_HEIGHTS) && !(fabsf(x) <= PART_MAX_SIZE))
            return fail(err, "item %u: expected a height within %g of 0, found %g", i + 1, PART_MAX_SIZE, x);
        if (property == property_at(TERRAIN_PROPERTY_MATERIALS) &&
            !(x >= 0 && x < (int)COUNT_OF(terrain_materials) && x == floorf(x)))
            return fail(err, "item %u: expected a whole number from 0 to %d, found %g", i + 1,
                        (int)COUNT_OF(terrain_materials) - 1, x);
    }
    return true;
}

static bool admit_list(World *world, Terrain *terrain, const Property *property, NumberList list, Error *err) {
    uint32_t n = terrain->resolution;
    if (!list.count) return true;
    if (list.count != n * n)
        return fail(err, "expected %u numbers for a resolution of %u, found %u", n * n, n, list.count);
    return check_numbers(property, list, err) && count_points(world, terrain, n * n, err);
}

static bool admit(World *world, Instance *instance, const Property *property, Value value, Error *err) {
    Terrain *terrain = (Terrain *)instance;
    if (strcmp(property->name, "anchored") == 0 && !value.boolean) return fail(err, "a Terrain is always anchored");
    if (value.type == TYPE_NUMBERS && !admit_list(world, terrain, property, value.numbers, err)) return false;
    bool shapes = property == property_at(TERRAIN_PROPERTY_HEIGHTS) || strcmp(property->name, "size") == 0;
    if (shapes && !value_equal(value, world_get(world, instance, property))) drop_field(terrain);
    return true;
}

static NumberList resampled(const Terrain *terrain, int property, uint32_t n) {
    NumberList old = property == TERRAIN_PROPERTY_HEIGHTS ? terrain->heights : terrain->materials;
    if (!old.count) return old;
    float *items = memory_new((size_t)n * n, sizeof *items);
    uint32_t m = terrain->resolution;
    Vec3 size = terrain->part.size;
    for (uint32_t z = 0; z < n; z++)
        for (uint32_t x = 0; x < n; x++) {
            float u = (float)x / (float)(n - 1), v = (float)z / (float)(n - 1);
            items[z * n + x] =
                property == TERRAIN_PROPERTY_HEIGHTS
                    ? phys_height_field_height(field_of(terrain), (u - 0.5f) * size.x, (v - 0.5f) * size.z)
                    : old.items[nearest_line(v, m) * m + nearest_line(u, m)];
        }
    memory_free((void *)old.items);
    return (NumberList){items, n * n};
}

static bool set_resolution(World *world, Instance *instance, Value value, Error *err) {
    Terrain *terrain = (Terrain *)instance;
    uint32_t n = (uint32_t)value.integer;
    if (n < 2 || n > TERRAIN_MAX_RESOLUTION) return fail(err, "expected 2 to %d, found %u", TERRAIN_MAX_RESOLUTION, n);
    if (n == terrain->resolution) return true;
    if (!count_points(world, terrain, terrain->heights.count || terrain->materials.count ? n * n : 0, err))
        return false;
    terrain->heights = resampled(terrain, TERRAIN_PROPERTY_HEIGHTS, n);
    terrain->materials = resampled(terrain, TERRAIN_PROPERTY_MATERIALS, n);
    terrain->resolution = n;
    drop_field(terrain);
    for (int property = TERRAIN_PROPERTY_HEIGHTS; property <= TERRAIN_PROPERTY_MATERIALS; property++)
        world_notify(world, (Change){CHANGE_PROPERTY, instance, property_at(property)});
    return true;
}

static void copy_patch(float *list, ListPatch patch, const float *numbers) {
    for (uint32_t i = 0; i < patch.rows; i++)
        memcpy(list + (size_t)(patch.row + i) * patch.stride + patch.column, numbers + (size_t)i * patch.columns,
               patch.columns * sizeof *list);
}

/* The cells around the patch, at every height that the terrain has had. */
static Aabb region_of(const World *world, const Terrain *terrain, ListPatch patch) {
    Vec3 size = terrain->part.size, cell = vec3_scale(size, 1 / (float)(patch.stride - 1));
    PhysShape field = phys_geometry_shape(terrain->field);
    Aabb local = phys_shape_bounds(&field, POSE_IDENTITY);
    local.min.x += cell.x * ((float)patch.column - 1), local.max.x = local.min.x + cell.x * (float)(patch.columns + 1);
    local.min.z += cell.z * ((float)patch.row - 1), local.max.z = local.min.z + cell.z * (float)(patch.rows + 1);
    Pose pose = phys_collider_pose(world->physics, terrain->part.collider);
    return phys_shape_bounds(&(PhysShape){PHYS_BOX, aabb_half(local)},
                             pose_mul(pose, (Pose){aabb_center(local), QUAT_IDENTITY}));
}

bool world_terrain_patch(World *world, Terrain *terrain, const Property *property, ListPatch patch, NumberList numbers,
                         Error *err) {
    Instance *instance = &terrain->part.instance;
    uint32_t n = terrain->resolution;
    bool heights = property == property_at(TERRAIN_PROPERTY_HEIGHTS);
    if (instance->destroyed) return fail(err, "%s has been destroyed", instance->name);
    if ((!heights && property != property_at(TERRAIN_PROPERTY_MATERIALS)) || patch.stride != n || patch.column >= n ||
        patch.row >= n || patch.columns > n - patch.column || patch.rows > n - patch.row ||
        numbers.count != patch.columns * patch.rows)
        return fail(err, "the patch does not fit %s", instance->name);
    if (!check_numbers(property, numbers, err)) return false;
    if (!numbers.count) return true;
    NumberList list = heights ? terrain->heights : terrain->materials;
    if (!list.count) {
        float *whole = memory_new((size_t)n * n, sizeof *whole);
        copy_patch(whole, patch, numbers.items);
        bool set = world_set(world, instance, property, (Value){TYPE_NUMBERS, .numbers = {whole, n * n}}, err);
        memory_free(whole);
        return set;
    }
    world_flush(world);
    copy_patch((float *)list.items, patch, numbers.items);
    if (heights && world->def.flat) {
        /* Its collider is an outline of the field, which has to be drawn again. */
        drop_field(terrain);
        world_mark(world, instance, EFFECT_COLLIDER);
    } else if (heights && terrain->field) {
        phys_height_field_edit(terrain->field, patch.column, patch.row, patch.columns, patch.rows, numbers.items);
        if (terrain->part.collider.generation) {
            Aabb region = region_of(world, terrain, patch);
            phys_collider_reshaped(world->physics, terrain->part.collider, region);
            crowd_note_alteration(world, &terrain->part, &region);
        }
    }
    world_notify(world, (Change){CHANGE_PATCH, instance, property, .patch = patch});
    return true;
}

static bool read_generate(World *world, Instance *instance, const Value *values, Error *err) {
    Terrain *terrain = (Terrain *)instance;
    Value seed = values[0].type ? values[0] : value_number(0);
    Value hilliness = values[1].type ? values[1] : value_number(DEFAULT_HILLINESS);
    if (terrain->heights.count) return fail(err, "give \"heights\" or \"generate\", not both");
    if (seed.type != TYPE_NUMBER || seed.number != floor(seed.number) || fabs(seed.number) > 0x1p53)
        return fail(err, "seed: expected a whole number of at most 15 digits");
    if (hilliness.type != TYPE_NUMBER)
        return fail(err, "hilliness: expected a number, found %s", value_type_name(hilliness.type));
    return world_terrain_generate(world, terrain, (int64_t)seed.number, (float)hilliness.number, err);
}

static void create(World *world, Instance *instance) {
    Part *part = (Part *)instance;
    part->size = world->def.metric ? vec3(64, 8, 64) : vec3(256, 32, 256);
    strings_release(&world->strings, part->material);
    part->material = strings_intern(&world->strings, terrain_materials[0]);
}

static void release(World *world, Instance *instance) {
    count_points(world, (Terrain *)instance, 0, NULL);
    drop_field((Terrain *)instance);
}

/* A save or a clone has the lists that these gave. */
#define MAP_FLAGS (PROPERTY_FILE_ONLY | PROPERTY_PATH | PROPERTY_DERIVED)

static const Property terrain_properties[] = {
    [TERRAIN_PROPERTY_RESOLUTION] = {FIELD("resolution", TYPE_INTEGER, Terrain, resolution), .set = set_resolution,
                                     .initial.integer = DEFAULT_RESOLUTION, .flags = PROPERTY_REPLICATED,
                                     .effects = EFFECT_COLLIDER,
                                     .doc =
                                         "Grid points along each side, 2 to 1025. Changing it resamples the ground."},
    [TERRAIN_PROPERTY_HEIGHTS] =
        {FIELD("heights", TYPE_NUMBERS, Terrain, heights), .flags = PROPERTY_REPLICATED, .effects = EFFECT_COLLIDER,
         .doc = "resolution² heights above its position, X fastest from the -X -Z corner; empty for level ground."},
    [TERRAIN_PROPERTY_MATERIALS] =
        {FIELD("materials", TYPE_NUMBERS, Terrain, materials), .flags = PROPERTY_REPLICATED,
         .doc = "For each point, 0 for its own material, or 1 to 6 for grass, sand, rock, snow, "
                "mud, ice; empty if unpainted."},
    {FIELD("heightMap", TYPE_STRING, Terrain, height_map), .initial.string = "", .flags = MAP_FLAGS,
     .doc = "A PNG, .r16 or .raw file that gives its heights: black is 0, and white is size.y."},
    {FIELD("materialMap", TYPE_STRING, Terrain, material_map), .initial.string = "", .flags = MAP_FLAGS,
     .doc = "A PNG file that paints it: green, yellow, grey, white, red and blue for the six materials."},
};

static const FileKey terrain_keys[] = {
    {"generate", (const char *const[]){"seed", "hilliness", NULL}, read_generate,
     "Hills in place of heights: {\"seed\": 7, \"hilliness\": 0.5}."},
    {0},
};

const Class terrain_class = {
    .name = "Terrain",
    .base = &part_class,
    .size = sizeof(Terrain),
    PROPERTIES(terrain_properties),
    .create = create,
    .admit = admit,
    .release = release,
    .shape = give_shape,
    .file_keys = terrain_keys,
    .doc = "Ground shaped by a height map, solid below its surface. Its size starts at [256, 32, 256], or [64, 8, 64] "
           "in meters.",
};
