/* What assimp would crash on, allocate for, or report without a place is found here first, in the file's JSON. */
#include "apps/cli/import/importer.h"
#include "server/worldfile/gltf.h"
#include "server/worldfile/obj.h"

typedef Array(Json *) JsonList;

typedef struct Document {
    Importer *importer;
    JsonList accessors, views, buffers;
} Document;

#define LIST_ITEMS(list, document, key)                                                                                \
    for (Json *item = json_is(json_member(document, key), JSON_LIST) ? json_member(document, key)->child : NULL; item; \
         item = item->next)                                                                                            \
    array_push(list, item)

/* NO_INDEX unless it is one below `count`. */
static uint32_t index_in(const Json *item, uint32_t count) {
    return item && item->is_integer && item->integer >= 0 && item->integer < count ? (uint32_t)item->integer : NO_INDEX;
}

static double number_or_zero(const Json *object, const char *key) {
    return json_member(object, key) ? json_number(json_member(object, key)) : 0;
}

static bool check_accessor(const Document *document, const Json *index, Error *err) {
    uint32_t place = index_in(index, document->accessors.count);
    if (place >= document->accessors.count) return fail(err, "its mesh names an accessor that is not there");
    const Json *accessor = document->accessors.items[place], *view = json_member(accessor, "bufferView");
    double count = json_number(json_member(accessor, "count"));
    if (!(count >= 0 && count <= 3.0 * OBJ_MAX_TRIANGLES))
        return fail(err, "its mesh has %.0f points or corners, and one mesh has at most %d triangles", count,
                    OBJ_MAX_TRIANGLES);
    if (!view) return true;
    view = index_in(view, document->views.count) == NO_INDEX ? NULL : document->views.items[view->integer];
    uint32_t buffer = index_in(json_member(view, "buffer"), document->buffers.count);
    double length = json_number(json_member(view, "byteLength"));
    return (buffer != NO_INDEX && number_or_zero(accessor, "byteOffset") + count <= length &&
            number_or_zero(view, "byteOffset") + length <=
                json_number(json_member(document->buffers.items[buffer], "byteLength"))) ||
           fail(err, "accessor %u of its mesh reaches beyond its buffer", place);
}

static bool check_mesh(const Document *document, const Json *mesh, Error *err) {
    json_each(primitive, json_member(mesh, "primitives")) {
        json_each(attribute, json_member(primitive, "attributes"))
            if (!check_accessor(document, attribute, err)) return false;
        if (json_member(primitive, "indices") && !check_accessor(document, json_member(primitive, "indices"), err))
            return false;
    }
    return true;
}

static bool check_transform(const Json *node, Error *err) {
    static const struct {
        const char *key;
        uint32_t count;
    } parts[] = {{"matrix", 16}, {"translation", 3}, {"rotation", 4}, {"scale", 3}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const Json *list = json_member(node, parts[i].key);
        bool good = json_is(list, JSON_LIST) && list->count == parts[i].count;
        json_each(item, list) good &= fabs(json_number(item)) < 1e15;
        if (list && !good) return fail(err, "its %s is not %u finite numbers", parts[i].key, parts[i].count);
    }
    return true;
}

static bool check_node(const Document *document, uint32_t index, uint32_t *parents, bool *mesh_is_good, Error *err) {
    const Importer *importer = document->importer;
    const Json *node = importer->gltf_nodes.items[index], *named = json_member(node, "mesh");
    if (!json_is(node, JSON_OBJECT)) return fail(err, "it is no object");
    json_each(item, json_member(node, "children")) {
        uint32_t child = index_in(item, importer->gltf_nodes.count);
        if (child == NO_INDEX) return fail(err, "it has a child that is not there");
        if (parents[child] != NO_INDEX)
            return fail(err, "its child, node %u, has another parent too, or is in a cycle", child);
        parents[child] = index;
    }
    uint32_t mesh = index_in(named, importer->gltf_meshes.count);
    if (named && mesh == NO_INDEX) return fail(err, "its mesh is not there");
    if (named && !mesh_is_good[mesh] &&
        !(mesh_is_good[mesh] = check_mesh(document, importer->gltf_meshes.items[mesh], err)))
        return false;
    return check_transform(node, err);
}

/* The walk is bounded, so it ends in a cycle too. */
static bool check_ancestors(const uint32_t *parents, uint32_t index, uint32_t count, Error *err) {
    uint32_t depth = 0;
    for (uint32_t above = parents[index]; above != NO_INDEX && depth <= count; above = parents[above], depth++)
        if (above == index) return fail(err, "it is its own ancestor: this is a cycle");
    return depth <= IMPORT_MAX_DEPTH || (depth > count ? fail(err, "its ancestors form a cycle")
                                                       : fail(err, "nodes nest at most %d deep", IMPORT_MAX_DEPTH));
}

static bool check_nodes(const Document *document, Error *err) {
    const Importer *importer = document->importer;
    uint32_t count = importer->gltf_nodes.count, *parents = memory_new(count + 1, sizeof *parents), i = 0;
    bool *mesh_is_good = memory_new(importer->gltf_meshes.count + 1, sizeof(bool));
    memset(parents, 0xff, count * sizeof *parents);
    while (i < count && check_node(document, i, parents, mesh_is_good, err)) i++;
    if (i == count)
        for (i = 0; i < count && check_ancestors(parents, i, count, err);) i++;
    free(parents);
    free(mesh_is_good);
    if (i == count) return true;
    const char *name = json_text(json_member(importer->gltf_nodes.items[i], "name"));
    return name ? fail_in(err, "node \"%.100s\": ", name) : fail_in(err, "node %u: ", i);
}

/* A missing picture is only left out. */
static bool check_files(const Importer *importer, const char *key, bool must_exist, Error *err) {
    json_each(item, json_member(importer->gltf, key)) {
        const char *uri = json_text(json_member(item, "uri"));
        char path[PROJECT_PATH_BYTES], resolved[PROJECT_PATH_BYTES];
        if (!uri || strncmp(uri, "data:", 5) == 0) continue;
        if (!gltf_join_uri("", uri, path, NULL))
            return fail(err, "%s: \"%.200s\" lies outside the scene's folder", key, uri);
        if (must_exist && !project_resolve(importer->folder, path, resolved, err)) return fail_in(err, "%s: ", key);
        json_set((Json *)item, "uri", json_new_text(path));
    }
    return true;
}

bool import_prepare_gltf(Importer *importer, Bytes *file, Error *err) {
    size_t rest;
    if (is_glb(*file) && file->items[4] != 2) return fail(err, "it is glTF %u; export it as glTF 2.0", file->items[4]);
    Json *gltf = importer->gltf = gltf_parse(*file, &rest, err);
    if (!gltf) return false;
    const char *version = json_text(json_member(json_member(gltf, "asset"), "version"));
    if (!version || version[0] != '2') return fail(err, "it is no glTF 2.0 file; export it as one");
    Document document = {importer};
    LIST_ITEMS(&importer->gltf_nodes, gltf, "nodes");
    LIST_ITEMS(&importer->gltf_meshes, gltf, "meshes");
    LIST_ITEMS(&document.accessors, gltf, "accessors");
    LIST_ITEMS(&document.views, gltf, "bufferViews");
    LIST_ITEMS(&document.buffers, gltf, "buffers");
    if (importer->gltf_nodes.count > IMPORT_MAX_NODES)
        return fail(err, "a scene has at most %d nodes", IMPORT_MAX_NODES);
    if (!check_nodes(&document, err) || !check_files(importer, "buffers", true, err) ||
        !check_files(importer, "images", false, err))
        return false;
    for (uint32_t i = 0; i < importer->gltf_nodes.count; i++) {
        Json *node = importer->gltf_nodes.items[i];
        const char *name = json_text(json_member(node, "name"));
        char id[16];
        snprintf(id, sizeof id, "%u", i);
        json_set(node, "givenName", json_new_text(name ? name : ""));
        json_set(node, "name", json_new_text(id));
    }
    Bytes again = {0};
    if (is_glb(*file)) {
        again = glb_write(gltf, (Bytes){file->items + rest, file->count - (uint32_t)rest});
    } else {
        again.items = (uint8_t *)json_to_text(gltf);
        again.count = (uint32_t)strlen((const char *)again.items);
    }
    array_free(file);
    *file = again;
    return true;
}
