/* The scene's nodes as a list, each with its name, its place in the world, and what its name asks for. */
#include "apps/cli/import/importer.h"
#include "base/hash.h"
#include "base/rotation.h"

#include <strings.h>

#define LEAST_SHEAR 1e-4f

static uint64_t text_key(const char *text) { return hash_bytes(HASH_START, text, strlen(text)); }

static Node *node_in(const Importer *importer, const Map *map, const char *text) {
    uint32_t place = map_get(map, text_key(text));
    return place == NO_INDEX ? NULL : importer->nodes.items[place];
}

Node *import_node_by_id(const Importer *importer, const char *id) {
    return node_in(importer, &importer->nodes_by_id, id);
}

Node *import_node_by_name(const Importer *importer, const char *name) {
    char plain[NAME_BYTES];
    name_copy(plain, name);
    return node_in(importer, &importer->nodes_by_name, plain);
}

static float rounded_shear(float shear) {
    return fabsf(shear) < LEAST_SHEAR ? 0 : roundf(shear / LEAST_SHEAR) * LEAST_SHEAR;
}

/* Gram and Schmidt's. A mirror is put on the axis that is most nearly reversed, which leaves the least rotation. */
bool placement_of(Affine world, Placement *placement) {
    Mat3 m = world.linear;
    Vec3 flip = vec3_splat(1), along = {vec3_unit(m.x).x, vec3_unit(m.y).y, vec3_unit(m.z).z};
    if (mat3_determinant(m) < 0)
        *(along.x <= min_f(along.y, along.z) ? &flip.x : along.y <= along.z ? &flip.y : &flip.z) = -1;
    m = mat3_mul(m, mat3_diagonal(flip));
    Vec3 x = vec3_unit(m.x), z = vec3_unit(vec3_cross(x, vec3_unit(m.y))), y = vec3_cross(z, x);
    Vec3 scale = {vec3_dot(m.x, x), vec3_dot(m.y, y), vec3_dot(m.z, z)};
    if (!(vec3_least(scale) > 1e-7f * vec3_greatest(scale)) || !vec3_is_finite(scale)) return false;
    Mat3 shear = {{1, 0, 0},
                  {rounded_shear(vec3_dot(m.y, x) / scale.x), 1, 0},
                  {rounded_shear(vec3_dot(m.z, x) / scale.x), rounded_shear(vec3_dot(m.z, y) / scale.y), 1}};
    *placement = (Placement){
        {world.shift, quat_unit(quat_from_mat3((Mat3){x, y, z}))}, scale, mat3_mul(shear, mat3_diagonal(flip))};
    return true;
}

/* ---- Marks in names: Godot's endings, and Unreal's beginnings ---- */

/* Blender numbers copies, as in "Wall-col.001". */
static size_t length_before_number(const char *name, char separator) {
    size_t length = strlen(name), end = length;
    while (end && name[end - 1] >= '0' && name[end - 1] <= '9') end--;
    return end < length && end && name[end - 1] == separator ? end - 1 : length;
}

static bool ends_in(const char *name, const char *mark) {
    size_t length = length_before_number(name, '.'), own = strlen(mark);
    return length > own && strchr("-_$", name[length - own - 1]) && strncasecmp(name + length - own, mark, own) == 0;
}

static bool stands_in_for_another(const char *name) {
    return !strncmp(name, "UCX_", 4) || !strncmp(name, "UBX_", 4) || !strncmp(name, "USP_", 4) ||
           !strncmp(name, "UCP_", 4);
}

static void read_marks(Node *node) {
    const char *name = node->name;
    node->is_hidden = stands_in_for_another(name) || ends_in(name, "colonly") || ends_in(name, "convcolonly");
    if (stands_in_for_another(name) || ends_in(name, "convcol") || ends_in(name, "convcolonly"))
        node->collision = COLLIDES_AS_HULL;
    if (ends_in(name, "nocol")) node->collision = COLLIDES_NOT;
    if (ends_in(name, "rigid") && !json_member(node->extras, "anchored"))
        json_set(node->extras, "anchored", json_new_bool(false));
    node->is_skipped = ends_in(name, "noimp");
}

/* "UCX_Crate_01" collides for "Crate", and goes with it. */
static void find_owner(Importer *importer, Node *node) {
    char name[NAME_BYTES];
    Node *owner = NULL;
    name_copy(name, node->name + 4);
    for (const char *separator = "._"; !(owner = import_node_by_name(importer, name)) && *separator; separator++)
        name[length_before_number(name, *separator)] = 0;
    if (!owner || stands_in_for_another(owner->name) || node->source->mNumChildren) return;
    owner->collision = COLLIDES_NOT;
    owner->has_stand_ins = true;
    node->parent = owner;
    node->top = owner->top;
}

/* ---- The list ---- */

/* assimp adds a root of its own to an FBX scene, and to a glTF scene that has several. */
static const Json *gltf_node_of(const Importer *importer, const struct aiNode *source) {
    char *end;
    unsigned long index = strtoul(source->mName.data, &end, 10);
    return !*end && index < importer->gltf_nodes.count ? importer->gltf_nodes.items[index] : NULL;
}

static void add_pieces(const Importer *importer, Node *node) {
    for (unsigned i = 0; i < node->source->mNumMeshes; i++) {
        const struct aiMesh *mesh = importer->scene->mMeshes[node->source->mMeshes[i]];
        if (mesh->mVertices && mesh->mFaces)
            array_push(&node->pieces, (Piece){mesh, {mat3_diagonal(vec3_splat(1))}, .is_whole = true});
    }
}

static void read_rotation(Node *node, const Json *given) {
    float q[4] = {0, 0, 0, 1}, *next = q;
    json_each(item, json_member(given, "rotation")) *next++ = (float)item->number;
    node->has_rotation = given && !json_member(given, "matrix");
    node->rotation = quat_unit((Quat){q[0], q[1], q[2], q[3]});
}

static bool add_node(Importer *importer, const struct aiNode *source, Node *parent, Affine above, uint32_t depth,
                     Error *err) {
    const Json *given = gltf_node_of(importer, source);
    Affine world = affine_mul(above, affine_of(source->mTransformation));
    Node *node = NULL;
    if (given || source != importer->scene->mRootNode) {
        node = memory_copy(&(Node){source, parent, .extras = extras_of(importer, source, given), world}, sizeof *node);
        node->top = parent ? parent->top : node;
        const char *name = given ? json_text(json_member(given, "givenName")) : source->mName.data;
        const Json *mesh = json_member(given, "mesh");
        const char *mesh_name =
            mesh ? json_text(json_member(importer->gltf_meshes.items[mesh->integer], "name")) : NULL;
        name_copy(node->name, name[0]                     ? name
                              : mesh_name && mesh_name[0] ? mesh_name
                              : source->mNumMeshes        ? "Part"
                                                          : "Model");
        read_marks(node);
        read_rotation(node, given);
        if (node->is_skipped) return import_skip(importer, "%s, as its name asks", node->name), true;
        bool good =
            (depth <= IMPORT_MAX_DEPTH || fail(err, "nodes nest at most %d deep", IMPORT_MAX_DEPTH)) &&
            (importer->nodes.count < IMPORT_MAX_NODES || fail(err, "a scene has at most %d nodes", IMPORT_MAX_NODES));
        if (!good) return fail_in(err, "node \"%s\": ", node->name);
        add_pieces(importer, node);
        if (!import_node_by_id(importer, source->mName.data))
            map_put(&importer->nodes_by_id, text_key(source->mName.data), importer->nodes.count);
        if (!import_node_by_name(importer, node->name))
            map_put(&importer->nodes_by_name, text_key(node->name), importer->nodes.count);
        array_push(&importer->nodes, node);
    }
    for (unsigned i = 0; i < source->mNumChildren; i++)
        if (!add_node(importer, source->mChildren[i], node, world, depth + 1, err)) return false;
    return true;
}

/* glTF is in meters with Y up. An FBX file says what it is in: centimeters times a factor, and which axis is which. */
static Mat3 to_meters(const Importer *importer) {
    if (importer->gltf) return mat3_diagonal(vec3_splat(1));
    static const char *const axes[][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    Json *settings = extras_of_metadata(importer->scene->mMetaData);
    double factor = json_number(json_member(settings, "UnitScaleFactor"));
    Vec3 rows[3];
    for (int i = 0; i < 3; i++) {
        double axis = json_number(json_member(settings, axes[i][0]));
        rows[i] = vec3_scale(vec3(axis == 0, axis == 1, axis == 2),
                             json_number(json_member(settings, axes[i][1])) < 0 ? -1 : 1);
    }
    Mat3 turn = mat3_transposed((Mat3){rows[0], rows[1], rows[2]});
    return mat3_scale(mat3_determinant(turn) ? turn : mat3_diagonal(vec3_splat(1)),
                      factor > 0 ? (float)factor / 100 : 0.01f);
}

bool import_list_nodes(Importer *importer, Error *err) {
    Affine above = {mat3_scale(to_meters(importer), import_unit(importer))};
    importer->above = affine_mul(above, gltf_node_of(importer, importer->scene->mRootNode)
                                            ? (Affine){mat3_diagonal(vec3_splat(1))}
                                            : affine_of(importer->scene->mRootNode->mTransformation));
    if (!add_node(importer, importer->scene->mRootNode, NULL, above, 0, err)) return false;
    array_each(Node *, node, &importer->nodes)
        if (stands_in_for_another((*node)->name)) find_owner(importer, *node);
    return true;
}
