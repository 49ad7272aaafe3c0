/* workspace's rays, casts and overlaps. */
#include "script/bindings.h"
#include "world/assembly.h"
#include "world/character/crowd.h"
#include "world/classes/containers.h"
#include "world/classes/terrain.h"
#include "world/query.h"

enum { WORK_QUERY = 200, WORK_CANDIDATE = 50, WORK_CELL = 20 };

static const char *const option_names[] = {
    "ignore",        "include", "hitCharacters", "hitNonColliding", "ignoreWater", "collisionGroup",
    "collisionMask", "margin",  "sizeGradient",  "maxParts",        "asSeenBy",    NULL,
};

/* One instance or a list of them. The result lies in a block that is left on the stack. */
static InstanceList read_instances(lua_State *lua, const char *name) {
    int given = lua_gettop(lua);
    bool single = !lua_istable(lua, given);
    size_t count = single ? 1 : lua_rawlen(lua, given);
    sandbox_charge(lua, WORK_VISIT * (uint64_t)count);
    InstanceId *ids = lua_newuserdatauv(lua, count * sizeof *ids, 0);
    uint32_t kept = 0;
    for (size_t i = 1; i <= count; i++) {
        if (single)
            lua_pushvalue(lua, given);
        else
            lua_rawgeti(lua, given, (lua_Integer)i);
        const InstanceObject *object = api_test(lua, -1, TAG_INSTANCE);
        if (!object) sandbox_raise(lua, "%s: expected instances, found %s", name, api_describe(lua, -1));
        if (world_instance(world_of(lua), object->id)) ids[kept++] = object->id;
        lua_pop(lua, 1);
    }
    return (InstanceList){ids, kept};
}

static uint32_t count_option(lua_State *lua, int index, const char *name, uint32_t fallback) {
    double number = api_number_option(lua, index, name, fallback);
    if (number < 0 || number > UINT32_MAX) sandbox_raise(lua, "%s: expected a number from 0 to 4294967295", name);
    return (uint32_t)number;
}

/* Over a Terrain, the work follows the cells that the shape sweeps. */
static bool pay_for_candidate(void *context, const Instance *instance) {
    const Scripts *scripts = context;
    float cells = 0, girth = scripts->sweep.girth;
    if (instance->class == &terrain_class) {
        const Terrain *terrain = (const Terrain *)instance;
        float side = (float)terrain->resolution, cell = min_f(terrain->part.size.x, terrain->part.size.z) / side;
        cells = min_f(girth / cell + 0.1f, side) * min_f((girth + scripts->sweep.reach) / cell + 1, side);
    }
    sandbox_spend(scripts->sandbox, WORK_CANDIDATE + WORK_CELL * (uint64_t)cells);
    return true;
}

/* For the player on top of the stack. */
static void rewind_for(lua_State *lua, QueryOptions *options) {
    const InstanceObject *object = api_test(lua, -1, TAG_INSTANCE);
    const Player *player = object ? world_instance_of(world_of(lua), object->id, &player_class) : NULL;
    if (!player) sandbox_raise(lua, "asSeenBy: expected a Player who is playing, found %s", api_describe(lua, -1));
    Scripts *scripts = scripts_of(lua);
    if (scripts->end->rewind) scripts->end->rewind(scripts, player, options);
    sandbox_charge(lua, WORK_VISIT * (uint64_t)options->stand_ins.count);
}

/* `size` and `direction` are zero for an overlap, which leaves Terrain out. */
static QueryOptions begin_query(lua_State *lua, int index, QueryOptions options, Vec3 size, Vec3 direction) {
    check_instance(lua, 1, &workspace_class);
    sandbox_charge(lua, WORK_QUERY + world_of(lua)->crowd->members.count);
    pay_for_flush(lua);
    Scripts *scripts = scripts_of(lua);
    scripts->sweep.girth = vec3_greatest(vec3_abs(size));
    scripts->sweep.reach = fabsf(direction.x) + fabsf(direction.z);
    options.accept = pay_for_candidate;
    options.context = scripts;
    if (lua_isnoneornil(lua, index)) return options;
    api_check_options(lua, index, option_names);
    options.skip_characters = !api_bool_option(lua, index, "hitCharacters", !options.skip_characters);
    options.ignore_water = api_bool_option(lua, index, "ignoreWater", false);
    if (api_push_option(lua, index, "asSeenBy")) rewind_for(lua, &options);
    if (api_push_option(lua, index, "ignore")) options.ignore = read_instances(lua, "ignore");
    options.only_included = api_push_option(lua, index, "include");
    if (options.only_included) options.include = read_instances(lua, "include");
    options.hit_non_colliding = api_bool_option(lua, index, "hitNonColliding", options.hit_non_colliding);
    options.collision_mask = count_option(lua, index, "collisionMask", options.collision_mask);
    options.max_parts = count_option(lua, index, "maxParts", 0);
    options.margin = (float)api_number_option(lua, index, "margin", 0);
    options.size_gradient = typed_option(lua, index, "sizeGradient", value_vector(VEC3_ZERO)).vector;
    options.collision_group = typed_option(lua, index, "collisionGroup", value_string(NULL)).string;
    advice_note_group(lua, options.collision_group);
    scripts->sweep.girth += 2 * fabsf(options.margin) + vec3_length(options.size_gradient) * vec3_length(direction);
    return options;
}

static int push_hit(lua_State *lua, bool asked_well, const QueryHit *hit, const Error *err) {
    if (!asked_well) sandbox_raise(lua, "%s", err->text);
    if (!hit->instance) return push_value(lua, VALUE_NIL);
    const char *material = query_hit_material(world_of(lua), hit);
    const Attribute fields[] = {
        {"instance", value_reference(hit->instance->id)},
        {"position", value_vector(hit->position)},
        {"normal", value_vector(hit->normal)},
        {"distance", value_number(hit->distance)},
        {"material", material ? value_string(material) : VALUE_NIL},
        {"limb", hit->limb ? value_string(hit->limb) : VALUE_NIL},
    };
    return push_fields(lua, fields, COUNT_OF(fields));
}

static int raycast(lua_State *lua) {
    check_instance(lua, 1, &workspace_class);
    Vec3 origin = check_vector(lua, 2), direction = check_vector(lua, 3);
    QueryOptions options = begin_query(lua, 4, query_cast_options(), VEC3_ZERO, direction);
    QueryHit hit;
    Error err;
    return push_hit(lua, world_raycast(world_of(lua), origin, direction, &options, &hit, &err), &hit, &err);
}

static int spherecast(lua_State *lua) {
    check_instance(lua, 1, &workspace_class);
    Vec3 center = check_vector(lua, 2), direction = check_vector(lua, 4);
    float radius = (float)api_check_finite(lua, 3);
    QueryOptions options = begin_query(lua, 5, query_cast_options(), vec3_splat(2 * radius), direction);
    QueryHit hit;
    Error err;
    return push_hit(lua, world_spherecast(world_of(lua), center, radius, direction, &options, &hit, &err), &hit, &err);
}

static int blockcast(lua_State *lua) {
    check_instance(lua, 1, &workspace_class);
    Pose pose = check_place(lua, 2, QUAT_IDENTITY);
    Vec3 size = check_vector(lua, 3), direction = check_vector(lua, 4);
    QueryOptions options = begin_query(lua, 5, query_cast_options(), size, direction);
    QueryHit hit;
    Error err;
    return push_hit(lua, world_blockcast(world_of(lua), pose, size, direction, &options, &hit, &err), &hit, &err);
}

static int shapecast(lua_State *lua) {
    lua_settop(lua, 6);
    const Part *part = check_instance(lua, 2, &part_class);
    Vec3 direction = check_vector(lua, 3), size = lua_isnil(lua, 6) ? part->size : check_vector(lua, 6);
    QueryOptions options = begin_query(lua, 4, query_cast_options(), size, direction);
    Pose pose = world_part_pose(world_of(lua), part);
    if (!lua_isnil(lua, 5)) pose = check_place(lua, 5, pose.orientation);
    QueryHit hit;
    Error err;
    bool asked_well = world_shapecast(world_of(lua), part, &pose, &size, direction, &options, &hit, &err);
    return push_hit(lua, asked_well, &hit, &err);
}

static int push_found(lua_State *lua, bool asked_well, const Error *err) {
    if (!asked_well) sandbox_raise(lua, "%s", err->text);
    const FoundParts *found = &scripts_of(lua)->found;
    lua_Integer count = 0;
    lua_createtable(lua, (int)found->count, 0);
    array_each(const InstanceId, id, found) append_instance(lua, world_instance(world_of(lua), *id), &count);
    return 1;
}

static int parts_in_radius(lua_State *lua) {
    Vec3 center = check_vector(lua, 2);
    float radius = (float)api_check_finite(lua, 3);
    QueryOptions options = begin_query(lua, 4, query_overlap_options(), VEC3_ZERO, VEC3_ZERO);
    Error err;
    return push_found(
        lua, world_parts_in_radius(world_of(lua), center, radius, &options, &scripts_of(lua)->found, &err), &err);
}

static int parts_in_box(lua_State *lua) {
    Pose pose = check_place(lua, 2, QUAT_IDENTITY);
    Vec3 size = check_vector(lua, 3);
    QueryOptions options = begin_query(lua, 4, query_overlap_options(), VEC3_ZERO, VEC3_ZERO);
    Error err;
    return push_found(lua, world_parts_in_box(world_of(lua), pose, size, &options, &scripts_of(lua)->found, &err),
                      &err);
}

static int parts_in_part(lua_State *lua) {
    const Part *part = check_instance(lua, 2, &part_class);
    QueryOptions options = begin_query(lua, 3, query_overlap_options(), VEC3_ZERO, VEC3_ZERO);
    Error err;
    return push_found(lua, world_parts_in_part(world_of(lua), part, &options, &scripts_of(lua)->found, &err), &err);
}

static const ApiMember members[] = {
    METHOD("raycast", raycast, "origin: Vector3, direction: Vector3, options?: QueryOptions", "Hit?",
           "The first thing that a ray meets. The direction's length is its reach."),
    METHOD("spherecast", spherecast, "center: Vector3, radius: number, direction: Vector3, options?: QueryOptions",
           "Hit?", "The same for a moving ball."),
    METHOD("blockcast", blockcast, "place: CFrame|Vector3, size: Vector3, direction: Vector3, options?: QueryOptions",
           "Hit?", "The same for a moving box."),
    METHOD("shapecast", shapecast,
           "part: Part, direction: Vector3, options?: QueryOptions, place?: CFrame|Vector3, size?: Vector3", "Hit?",
           "The same for a part's shape, at its own or the given place and size."),
    METHOD("getPartsInRadius", parts_in_radius, "center: Vector3, radius: number, options?: QueryOptions",
           "(Part|Character)[]",
           "The parts whose true shapes reach into the ball, nearest first. Terrain is left out."),
    METHOD("getPartsInBox", parts_in_box, "place: CFrame|Vector3, size: Vector3, options?: QueryOptions",
           "(Part|Character)[]", "The same for a box."),
    METHOD("getPartsInPart", parts_in_part, "part: Part, options?: QueryOptions", "(Part|Character)[]",
           "The same for a part's shape."),
    METHOD("bulkMoveTo", part_move_many, "parts: Part[], places: (CFrame|Vector3)[]", NULL,
           "Writes each part's `cframe`, or only its `position`."),
    METHOD("getTagged", tags_find, "tag: string", "Instance[]", "All that it holds with that tag, oldest first."),
    SIGNAL("tagAdded", "instance: Instance, tag: string", "Something in it gained a tag, or came into it with one."),
    SIGNAL("tagRemoved", "instance: Instance, tag: string", "Something in it lost a tag, left it or was destroyed."),
};

const ClassApi workspace_api = {&workspace_class, {"Workspace", TAG_NONE, MEMBERS(members)}};

static const ApiMember option_fields[] = {
    GETTER("ignore", NULL, "(Instance|Instance[])?", "Skipped, with their descendants. It wins over `include`."),
    GETTER("include", NULL, "(Instance|Instance[])?", "Only these and their descendants are found."),
    GETTER("hitNonColliding", NULL, "boolean?",
           "Whether parts without `canCollide` count: false for casts, else true."),
    GETTER("hitCharacters", NULL, "boolean?", "Whether characters count: true for casts, else false."),
    GETTER("ignoreWater", NULL, "boolean?", "Skips `water` parts."),
    GETTER("asSeenBy", NULL, "Player?", "Puts other characters and moving parts back to where that player saw them."),
    GETTER("collisionGroup", NULL, "string?", "Skips what this group ignores."),
    GETTER("collisionMask", NULL, "integer?", "Finds only parts with one of these layers."),
    GETTER("margin", NULL, "number?", "Grows the shape on every side, or shrinks it."),
    GETTER("sizeGradient", NULL, "Vector3?", "What a cast shape's size gains for each unit that it travels."),
    GETTER("maxParts", NULL, "integer?", "An overlap keeps only that many of the nearest."),
};

static const ApiMember hit_fields[] = {
    GETTER("instance", NULL, "Part|Character", "What was hit."),
    GETTER("position", NULL, "Vector3", "On its surface."),
    GETTER("normal", NULL, "Vector3", "Out of that surface."),
    GETTER("distance", NULL, "number", "How far the ray or shape travelled."),
    GETTER("material", NULL, "string?", "The part's, or what is painted on a Terrain there."),
    GETTER("limb", NULL, "string?", "The name of the limb, if a `rigged` character was hit."),
};

const ApiType query_options_api = {"QueryOptions", TAG_NONE, MEMBERS(option_fields), .doc = "A plain table."};
const ApiType hit_api = {"Hit", TAG_NONE, MEMBERS(hit_fields), .doc = "A plain table."};
