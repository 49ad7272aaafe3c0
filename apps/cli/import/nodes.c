/* The scene's nodes as a list, each with its name and its place in the world. */
#include "apps/cli/import/importer.h"
#include "base/rotation.h"

#define LEAST_SHEAR 1e-4f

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
            array_push(&node->pieces, (Piece){mesh, {mat3_transposed(importer->node_axes)}, .is_whole = true});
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
        node = memory_copy(&(Node){source, parent, .extras = extras_of(importer, source, given), above,
                                   affine_mul(world, (Affine){importer->node_axes})},
                           sizeof *node);
        node->top = parent ? parent->top : node;
        const char *name = given ? json_text(json_member(given, "givenName")) : source->mName.data;
        const Json *mesh = json_member(given, "mesh");
        const char *mesh_name =
            mesh ? json_text(json_member(importer->gltf_meshes.items[mesh->integer], "name")) : NULL;
        name_copy(node->name, name[0]                     ? name
                              : mesh_name && mesh_name[0] ? mesh_name
                              : source->mNumMeshes        ? "Part"
                                                          : "Model");
        node_read_marks(node);
        read_rotation(node, given);
        if (node->is_skipped) return import_skip(importer, "%s, as its name asks", node->name), true;
        bool good =
            (depth <= IMPORT_MAX_DEPTH || fail(err, "nodes nest at most %d deep", IMPORT_MAX_DEPTH)) &&
            (importer->nodes.count < IMPORT_MAX_NODES || fail(err, "a scene has at most %d nodes", IMPORT_MAX_NODES));
        if (!good) return fail_in(err, "node \"%s\": ", node->name);
        add_pieces(importer, node);
        import_note_node(importer, node);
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

/* An editor whose up is Z leaves each object of an FBX file with that as its own up, and only turns the top ones.
 * Seats, spawns and hinges need their Y to be up. */
static Mat3 find_node_axes(const Importer *importer, Mat3 to_world) {
    const struct aiNode *root = importer->scene->mRootNode;
    float for_z = 0;
    for (unsigned i = 0; !importer->gltf && i < root->mNumChildren; i++) {
        Mat3 axes = mat3_mul(mat3_mul(to_world, affine_of(root->mTransformation).linear),
                             affine_of(root->mChildren[i]->mTransformation).linear);
        for_z += vec3_unit_or(axes.z, VEC3_ZERO).y - vec3_unit_or(axes.y, VEC3_ZERO).y;
    }
    return for_z > 0 ? (Mat3){{1, 0, 0}, {0, 0, 1}, {0, -1, 0}} : mat3_diagonal(vec3_splat(1));
}

bool import_list_nodes(Importer *importer, Error *err) {
    Affine above = {mat3_scale(to_meters(importer), import_unit(importer))};
    importer->node_axes = find_node_axes(importer, above.linear);
    if (!add_node(importer, importer->scene->mRootNode, NULL, above, 0, err)) return false;
    import_find_stand_ins(importer);
    return true;
}
