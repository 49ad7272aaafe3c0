/* What clients draw: a GLB file for each mesh, with base colours. Pictures are files of their own, which meshes share.
 */
#include "apps/cli/import/importer.h"
#include "base/hash.h"
#include "server/worldfile/gltf.h"
#include "server/worldfile/text.h"

#include <assimp/material.h>

enum { GL_FLOAT = 5126, GL_UNSIGNED_INT = 5125 };

static const struct aiMaterial *material_of(const Importer *importer, const Piece *piece) {
    return importer->scene
        ->mMaterials[piece->mesh->mMaterialIndex < importer->scene->mNumMaterials ? piece->mesh->mMaterialIndex : 0];
}

/* assimp gives a mesh without a material one of its own. */
static bool has_material(const Importer *importer, const Piece *piece) {
    struct aiString name = {0};
    aiGetMaterialString(material_of(importer, piece), AI_MATKEY_NAME, &name);
    return importer->gltf ? piece->mesh->mMaterialIndex + 1 < importer->scene->mNumMaterials
                          : strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) != 0;
}

static bool has_alpha_mode(const struct aiMaterial *material, const char *mode) {
    struct aiString given = {0};
    aiGetMaterialString(material, "$mat.gltf.alphaMode", 0, 0, &given);
    return strcmp(given.data, mode) == 0;
}

static void color_of(const Importer *importer, const Piece *piece, float color[4]) {
    struct aiColor4D base = {0.6f, 0.6f, 0.6f, 1};
    const struct aiMaterial *material = material_of(importer, piece);
    if (has_material(importer, piece)) aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &base);
    if (!importer->gltf) aiGetMaterialFloatArray(material, AI_MATKEY_OPACITY, &base.a, NULL);
    memcpy(color, (float[]){base.r, base.g, base.b, has_alpha_mode(material, "OPAQUE") ? 1 : base.a}, sizeof(float[4]));
    for (int i = 0; i < 4; i++) color[i] = color[i] > 0 ? min_f(color[i], 1) : 0;
}

/* ---- Pictures ---- */

static const char *last_name(const char *path) {
    for (const char *c = path; *c; c++)
        if (*c == '/' || *c == '\\') path = c + 1;
    return path;
}

/* An FBX file names them as they lay on the artist's disk, so the last name alone is tried too. */
static Bytes read_picture(const Importer *importer, const char *name) {
    const struct aiScene *scene = importer->scene;
    Bytes bytes = {0};
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const struct aiTexture *texture = scene->mTextures[i];
        if (name[0] == '*' ? strtoul(name + 1, NULL, 10) != i
                           : strcmp(last_name(name), last_name(texture->mFilename.data)) != 0)
            continue;
        if (!texture->mHeight) bytes_append(&bytes, texture->pcData, texture->mWidth);
        return bytes;
    }
    char resolved[PROJECT_PATH_BYTES];
    if ((project_resolve(importer->folder, name, resolved, NULL) ||
         project_resolve(importer->folder, last_name(name), resolved, NULL)) &&
        !bytes_read_file(resolved, IMPORT_MAX_BYTES, &bytes, NULL))
        bytes.count = 0;
    return bytes;
}

/* Its name within the folder of meshes; or NULL. That comes from its bytes, so the mesh's file changes with it. */
static const char *picture_of(Importer *importer, const Piece *piece, unsigned *channel) {
    struct aiString name;
    *channel = 0;
    if (aiGetMaterialTexture(material_of(importer, piece), aiTextureType_DIFFUSE, 0, &name, NULL, channel, NULL, NULL,
                             NULL, NULL) != aiReturn_SUCCESS ||
        *channel >= AI_MAX_NUMBER_OF_TEXTURECOORDS || !piece->mesh->mTextureCoords[*channel])
        return NULL;
    uint64_t key = hash_bytes(HASH_START, name.data, name.length);
    if (map_get(&importer->textures, key) == NO_INDEX) {
        Bytes bytes = read_picture(importer, name.data);
        const char *ending = bytes.count < 4                           ? NULL
                             : !memcmp(bytes.items, "\x89PNG", 4)      ? ".png"
                             : !memcmp(bytes.items, "\xff\xd8\xff", 3) ? ".jpg"
                                                                       : NULL;
        char stem[24];
        snprintf(stem, sizeof stem, "%016llx", (unsigned long long)hash_bytes(HASH_START, bytes.items, bytes.count));
        if (!ending)
            import_skip(importer, "the texture \"%.200s\", which is no PNG or JPEG file in the scene's folder",
                        name.data);
        map_put(&importer->textures, key, importer->pictures.count);
        const char *path = ending ? last_name(import_add_file(importer, stem, ending, bytes)) : NULL;
        array_push(&importer->pictures, path);
    }
    return importer->pictures.items[map_get(&importer->textures, key)];
}

Look art_look(Importer *importer, const Node *node) {
    Look look = {.has_color = true};
    array_each(const Piece, piece, &node->pieces) {
        float color[4];
        color_of(importer, piece, color);
        if (piece == node->pieces.items) memcpy(look.color, color, sizeof color);
        for (int i = 0; i < 4; i++) look.needs_art |= color[i] != look.color[i];
        look.has_color &= has_material(importer, piece);
    }
    look.has_color &= !look.needs_art;
    array_each(const Piece, piece, &node->pieces)
        look.needs_art |= piece->mesh->mColors[0] || picture_of(importer, piece, &(unsigned){0});
    return look;
}

/* ---- The file ---- */

typedef struct Glb {
    Json *json, *primitives;
    Bytes data;
} Glb;

/* Adds an object to a top-level list, and gives `owner` its index under `key`. */
static Json *add_entry(Glb *glb, const char *list_key, Json *owner, const char *key) {
    Json *list = json_member(glb->json, list_key) ? json_member(glb->json, list_key)
                                                  : json_add(glb->json, list_key, json_new(JSON_LIST));
    json_add(owner, key, json_new_integer(list->count));
    return json_add(list, NULL, json_new(JSON_OBJECT));
}

/* Of what has been added to the data since `start`. */
static Json *add_accessor(Glb *glb, Json *owner, const char *key, uint32_t start, uint32_t width) {
    Json *accessor = add_entry(glb, "accessors", owner, key),
         *view = add_entry(glb, "bufferViews", accessor, "bufferView");
    json_add(view, "buffer", json_new_integer(0));
    json_add(view, "byteOffset", json_new_integer(start));
    json_add(view, "byteLength", json_new_integer(glb->data.count - start));
    json_add(accessor, "componentType", json_new_integer(width == 1 ? GL_UNSIGNED_INT : GL_FLOAT));
    json_add(accessor, "count", json_new_integer((glb->data.count - start) / 4 / width));
    json_add(accessor, "type", json_new_text(width == 1 ? "SCALAR" : width == 2 ? "VEC2" : "VEC3"));
    return accessor;
}

static void add_exact(Json *owner, const char *key, Vec3 v) {
    Json *list = json_add(owner, key, json_new(JSON_LIST));
    for (int i = 0; i < 3; i++) json_add(list, NULL, json_new_number(vec3_at(v, i)));
}

/* Returns the vertices that the piece uses, in their new order. */
static IndexArray add_indices(Glb *glb, Json *primitive, const Piece *piece, bool mirrored) {
    IndexArray used = {0};
    Map places = {0};
    uint32_t start = glb->data.count;
    for (uint32_t i = 0; i < piece_face_count(piece); i++)
        for (int k = 0; k < 3 && piece_triangle(piece, i); k++) {
            uint32_t vertex = piece_triangle(piece, i)[mirrored ? 2 - k : k], place = map_get(&places, vertex);
            if (place == NO_INDEX) map_put(&places, vertex, place = used.count), array_push(&used, vertex);
            bytes_append(&glb->data, &place, sizeof place);
        }
    map_free(&places);
    if (used.count) add_accessor(glb, primitive, "indices", start, 1);
    return used;
}

static void add_shape(Glb *glb, Json *attributes, const struct aiMesh *mesh, const IndexArray *used, Affine to_part) {
    Aabb bounds = {vec3_splat(INFINITY), vec3_splat(-INFINITY)};
    uint32_t start = glb->data.count;
    array_each(const uint32_t, vertex, used) {
        Vec3 point = affine_apply(to_part, vec3_of(mesh->mVertices[*vertex]));
        bounds = aabb_union(bounds, (Aabb){point, point});
        bytes_append(&glb->data, &point, sizeof point);
    }
    Json *accessor = add_accessor(glb, attributes, "POSITION", start, 3);
    add_exact(accessor, "min", bounds.min);
    add_exact(accessor, "max", bounds.max);
    if (!mesh->mNormals) return;
    /* Normals go by the inverse transpose, which is the cofactors over the determinant. */
    Mat3 m = to_part.linear, cofactors = {vec3_cross(m.y, m.z), vec3_cross(m.z, m.x), vec3_cross(m.x, m.y)};
    cofactors = mat3_scale(cofactors, 1 / mat3_determinant(m));
    start = glb->data.count;
    array_each(const uint32_t, vertex, used) {
        Vec3 normal = vec3_unit_or(mat3_apply(cofactors, vec3_of(mesh->mNormals[*vertex])), vec3(0, 1, 0));
        bytes_append(&glb->data, &normal, sizeof normal);
    }
    add_accessor(glb, attributes, "NORMAL", start, 3);
}

static void add_surface(Importer *importer, Glb *glb, Json *primitive, const Piece *piece, const IndexArray *used) {
    const struct aiMesh *mesh = piece->mesh;
    Json *attributes = json_member(primitive, "attributes"),
         *material = add_entry(glb, "materials", primitive, "material");
    Json *surface = json_add(material, "pbrMetallicRoughness", json_new(JSON_OBJECT));
    float color[4];
    color_of(importer, piece, color);
    json_add(surface, "baseColorFactor", json_new_floats(color, 4));
    json_add(surface, "metallicFactor", json_new_integer(0));
    json_add(material, "doubleSided", json_new_bool(true));
    if (has_alpha_mode(material_of(importer, piece), "MASK"))
        json_add(material, "alphaMode", json_new_text("MASK"));
    else if (color[3] < 1 || has_alpha_mode(material_of(importer, piece), "BLEND"))
        json_add(material, "alphaMode", json_new_text("BLEND"));
    uint32_t start = glb->data.count;
    for (uint32_t i = 0; mesh->mColors[0] && i < used->count; i++)
        bytes_append(&glb->data, &mesh->mColors[0][used->items[i]], sizeof(float[3]));
    if (mesh->mColors[0]) add_accessor(glb, attributes, "COLOR_0", start, 3);
    unsigned channel;
    const char *picture = picture_of(importer, piece, &channel);
    if (!picture) return;
    start = glb->data.count;
    /* assimp counts V from the bottom, and glTF from the top. */
    array_each(const uint32_t, vertex, used) {
        float uv[2] = {mesh->mTextureCoords[channel][*vertex].x, 1 - mesh->mTextureCoords[channel][*vertex].y};
        bytes_append(&glb->data, uv, sizeof uv);
    }
    add_accessor(glb, attributes, "TEXCOORD_0", start, 2);
    Json *texture = add_entry(glb, "textures", json_add(surface, "baseColorTexture", json_new(JSON_OBJECT)), "index");
    json_add(add_entry(glb, "images", texture, "source"), "uri", json_new_text(picture));
}

const char *art_file(Importer *importer, const Geometry *geometry, Mat3 to_part) {
    Glb glb = {json_parse(
        "{\"asset\": {\"version\": \"2.0\"}, \"scene\": 0, \"scenes\": [{\"nodes\": [0]}], \"nodes\": [{\"mesh\": 0}], "
        "\"meshes\": [{\"primitives\": []}], \"buffers\": [{}]}",
        NULL)};
    glb.primitives = json_member(json_member(glb.json, "meshes")->child, "primitives");
    array_each(const Piece, piece, &geometry->node->pieces) {
        Affine whole = affine_mul((Affine){mat3_mul(to_part, geometry->skew)}, piece->to_node);
        Json *primitive = json_new(JSON_OBJECT);
        IndexArray used = add_indices(&glb, primitive, piece, mat3_determinant(whole.linear) < 0);
        if (!used.count) continue;
        add_shape(&glb, json_add(primitive, "attributes", json_new(JSON_OBJECT)), piece->mesh, &used, whole);
        add_surface(importer, &glb, json_add(glb.primitives, NULL, primitive), piece, &used);
        array_free(&used);
    }
    json_add(json_member(glb.json, "buffers")->child, "byteLength", json_new_integer(glb.data.count));
    Bytes chunk = {0};
    glb_append_chunk_head(&chunk, glb.data.count, "BIN");
    bytes_append(&chunk, glb.data.items, glb.data.count);
    Bytes file = glb_write(glb.json, chunk);
    array_free(&chunk);
    array_free(&glb.data);
    json_free(glb.json);
    return import_add_file(importer, geometry_name(geometry), ".glb", file);
}
