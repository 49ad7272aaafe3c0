/* Each node into an object: a Part if it has a mesh, and else a Model, unless its custom property `class` says
 * otherwise. */
#include "apps/cli/import/importer.h"
#include "world/classes/containers.h"
#include "world/classes/mesh_part.h"

#define EMPTY_SPAWN_METERS 0.1f /* thick */

typedef struct Shaping {
    Importer *importer;
    Node *node;
    Placement at;
    Geometry *geometry;
    Primitive primitive;
    Look look;
} Shaping;

static bool find_class(const Node *node, const Class **class, Error *err) {
    const Json *given = json_member(node->extras, "class");
    Suggestion suggestion = {0};
    *class = json_text(given) ? class_find(given->text, &suggestion) : NULL;
    if (given && !*class)
        return fail(err, "unknown class \"%.100s\"%s", json_text(given) ? given->text : "", suggestion.hint);
    return !*class || !((*class)->flags & (CLASS_ABSTRACT | CLASS_BUILT_IN)) ||
           fail(err, "a file cannot make a %s", (*class)->name);
}

static const Object *carrier_above(const Node *node) { return node->parent ? node->parent->carrier : NULL; }

/* What is parented to a moving thing goes with it, unless it says itself whether it is anchored. */
static bool is_carried(const Node *node) {
    return carrier_above(node) && !node->is_animated && !json_member(node->extras, "anchored");
}

static bool is_loose(const Node *node) {
    return node->is_animated || is_carried(node) || !extras_flag(extras_inherited(node, "anchored"), true);
}

/* Triangles have no inside, which water and sensors need. */
static const char *fidelity_of(const Shaping *shaping) {
    const Node *node = shaping->node;
    if (node->collision == COLLIDES_AS_HULL || geometry_is_convex(shaping->geometry)) return "hull";
    bool is_volume =
        extras_flag(extras_inherited(node, "water"), false) || !extras_flag(extras_inherited(node, "canCollide"), true);
    if (is_volume) return "hull";
    return !is_loose(node) ? "mesh" : geometry_is_nearly_convex(shaping->geometry) ? "hull" : "decomposed";
}

static void place(const Shaping *shaping, Object *part, bool as_primitive) {
    Aabb bounds = shaping->geometry->bounds;
    Primitive shape = as_primitive ? shaping->primitive
                                   : (Primitive){"box",
                                                 {vec3_mul(aabb_center(bounds), shaping->at.scale), QUAT_IDENTITY},
                                                 vec3_mul(vec3_sub(bounds.max, bounds.min), shaping->at.scale)};
    if (strcmp(shape.shape, "box") != 0) json_set(part->properties, "shape", json_new_text(shape.shape));
    object_place(part, pose_mul(shaping->at.pose, shape.pose), shape.size);
}

static void hide(Object *part) { json_set(part->properties, "transparency", json_new_integer(1)); }

static void paint(const Shaping *shaping, Object *part, bool as_primitive) {
    const Look *look = &shaping->look;
    if (look->has_color) json_set(part->properties, "color", json_new_color(look->color));
    if (look->has_color && look->color[3] < 1)
        json_set(part->properties, "transparency", json_new_number(round(1000.0 * (1 - look->color[3])) / 1000));
    if (part->class != &mesh_part_class) return;
    /* A primitive that lies askew in its mesh has axes of its own. */
    Geometry *geometry = shaping->geometry;
    Quat turn = as_primitive ? shaping->primitive.pose.orientation : QUAT_IDENTITY;
    bool is_square = quat_equal(turn, QUAT_IDENTITY);
    if (is_square && !geometry->art_path)
        geometry->art_path = art_file(shaping->importer, geometry, mat3_diagonal(vec3_splat(1)));
    char name[PROJECT_PATH_BYTES];
    snprintf(name, sizeof name, "./%s",
             is_square ? geometry->art_path
                       : art_file(shaping->importer, geometry,
                                  mat3_mul(mat3_from_quat(quat_inverse(turn)), mat3_diagonal(geometry->tried_scale))));
    json_set(part->properties, "mesh", json_new_text(name));
}

/* Only a MeshPart can be drawn as a mesh, so a Seat or the like gets one as its child. */
static Object *add_part(const Shaping *shaping, Object *parent, const Class *class) {
    Node *node = shaping->node;
    bool asks_for_mesh = class == &mesh_part_class && json_member(node->extras, "collisionFidelity");
    bool as_primitive = shaping->primitive.shape && !asks_for_mesh;
    bool needs_art = !node->is_hidden && (!as_primitive || shaping->look.needs_art);
    if (!class) class = needs_art || !as_primitive ? &mesh_part_class : &part_class;
    Object *part = object_add(shaping->importer, parent, class, node->name, node);
    place(shaping, part, as_primitive);
    if (class == &mesh_part_class && !as_primitive && node->collision != COLLIDES_NOT) {
        json_set(part->properties, "collisionMesh",
                 json_new_text(geometry_collision_file(shaping->importer, shaping->geometry)));
        json_set(part->properties, "collisionFidelity", json_new_text(fidelity_of(shaping)));
    }
    if (extras_flag(extras_inherited(node, "water"), false) && !vec3_least(aabb_half(shaping->geometry->bounds)))
        import_skip(shaping->importer, "the depth of the water %s, which is flat; make it a box", node->name);
    if (node->collision == COLLIDES_NOT) object_make_intangible(part);
    if (node->has_stand_ins) object_set_flag(part, "massless", true);
    bool has_art_child = needs_art && class != &mesh_part_class && class != &part_class;
    node->is_hidden || has_art_child ? hide(part) : paint(shaping, part, as_primitive);
    if (!has_art_child) return part;
    Object *art = object_add(shaping->importer, part, &mesh_part_class, "Art", node);
    place(shaping, art, as_primitive);
    paint(shaping, art, as_primitive);
    object_make_intangible(art);
    object_set_flag(art, "massless", true);
    object_weld(shaping->importer, art, part);
    return part;
}

/* Blender's cube-shaped empty reaches 1 each way. */
static Object *add_empty_part(const Shaping *shaping, Object *parent, const Class *class) {
    Object *part =
        object_add(shaping->importer, parent, class ? class : &part_class, shaping->node->name, shaping->node);
    Vec3 size = vec3_scale(shaping->at.scale, 2);
    if (strcmp(part->class->name, "SpawnLocation") == 0) size.y = EMPTY_SPAWN_METERS * import_unit(shaping->importer);
    object_place(part, shaping->at.pose, size);
    if (!extras_flag(json_member(shaping->node->extras, "water"), false)) hide(part);
    if (strcmp(part->class->name, "SpawnLocation") == 0) object_set_flag(part, "canCollide", false);
    return part;
}

static void attach(Importer *importer, Node *node) {
    if (node->is_animated && !node->part) {
        Placement at = {.pose = POSE_IDENTITY};
        placement_of(node->world, &at);
        node->part = object_add_marker(importer, node->object, "Pivot", node, at.pose);
    }
    if (node->is_animated)
        rigs_add_motor(importer, node);
    else if (node->part && is_carried(node))
        object_weld(importer, node->part, carrier_above(node));
    bool leads = node->part && !is_carried(node);
    node->carrier = leads ? (is_loose(node) ? node->part : NULL) : node->parent ? node->parent->carrier : NULL;
}

static bool add_object(Importer *importer, Node *node, Error *err) {
    Object *parent = node->parent ? node->parent->object : &importer->root;
    Shaping shaping = {importer, node};
    const Class *class;
    if (!find_class(node, &class, err)) return false;
    bool is_flat = !placement_of(node->world, &shaping.at);
    if (is_flat && node->pieces.count) import_skip(importer, "the mesh of %s, which is scaled to nothing", node->name);
    if (!is_flat && node->pieces.count && !(shaping.geometry = geometry_of(importer, node, shaping.at.skew, err)))
        return false;
    bool has_mesh = shaping.geometry && shaping.geometry->corners.count,
         is_part = class && class_is(class, &part_class);
    if (has_mesh) {
        shaping.primitive = geometry_primitive(shaping.geometry, shaping.at.scale);
        if (!node->is_hidden) shaping.look = art_look(importer, node);
        if (!class && json_member(node->extras, "collisionFidelity")) class = &mesh_part_class, is_part = true;
    }
    if (has_mesh && (!class || is_part)) {
        node->object = node->part = add_part(&shaping, parent, class);
    } else if (!is_flat && (is_part || (!class && node->is_hidden && !node->source->mNumChildren))) {
        node->object = node->part = add_empty_part(&shaping, parent, class);
    } else {
        node->object = object_add(importer, parent, class && !is_part ? class : &model_class, node->name, node);
        if (has_mesh) node->part = add_part(&shaping, node->object, NULL);
    }
    extras_apply(importer, node, node->object);
    if (node->part && node->part != node->object) extras_apply(importer, node, node->part);
    attach(importer, node);
    return true;
}

/* A collision mesh may have been given a parent that comes after it. */
bool import_make_objects(Importer *importer, Error *err) {
    const struct aiScene *scene = importer->scene;
    if (scene->mNumCameras || scene->mNumLights)
        import_skip(importer, "cameras (%u) and lights (%u), whose nodes are empty Models", scene->mNumCameras,
                    scene->mNumLights);
    uint32_t marked = 0;
    array_each(Node *const, node, &importer->nodes) marked += (*node)->extras->count;
    if (!marked) puts("no object has custom properties; if some should, tick Custom Properties when you export");
    rigs_prepare(importer);
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < importer->nodes.count; i++) {
            Node *node = importer->nodes.items[i];
            import_progress(importer, "nodes", i, importer->nodes.count);
            if (!node->object && (!node->parent || node->parent->object) && !add_object(importer, node, err))
                return fail_in(err, "node \"%s\": ", node->name);
        }
    rigs_add_animations(importer);
    return extras_resolve(importer, err);
}
