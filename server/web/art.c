#include "server/web/art.h"

#include "base/hash.h"
#include "server/worldfile/gltf.h"
#include "world/audience.h"
#include "world/classes/mesh_part.h"

#include <stdio.h>
#include <strings.h>

/* Both bound what requests can cost the tick. */
enum { SEARCH_INTERVAL_MS = 200, MAX_JSON_BYTES = 256 << 10 };

static uint64_t name_key(const char *name) { return hash_bytes(HASH_START, name, strlen(name)); }

static bool ends_in(const char *path, const char *const *endings) {
    const char *ending = strrchr(path, '.');
    while (ending && *endings && strcasecmp(ending, *endings) != 0) endings++;
    return ending && *endings;
}

/* NULL unless that instance is a MeshPart that some client may be sent. */
static const char *mesh_shown_at(const World *world, uint32_t index) {
    const Instance *part = index < world->instances.count ? world_at(world, index) : NULL;
    if (!part || part->destroyed || part->class != &mesh_part_class || !world_check_sent(world, part, NULL))
        return NULL;
    for (const Instance *above = part; above; above = world_at(world, above->parent))
        if (above->replication == REPLICATE_NEVER) return NULL;
    return ((const MeshPart *)part)->mesh;
}

static bool is_known(const WebArt *art, const char *name) {
    const char *mesh = mesh_shown_at(art->world, map_get(&art->parts, name_key(name)));
    return mesh && strcmp(mesh, name) == 0;
}

static bool is_named(WebArt *art, const char *name, uint64_t now_ms) {
    if (is_known(art, name) || now_ms < art->next_search_ms) return is_known(art, name);
    art->next_search_ms = now_ms + SEARCH_INTERVAL_MS;
    map_free(&art->parts);
    for (uint32_t i = 0; i < art->world->instances.count; i++) {
        const char *mesh = mesh_shown_at(art->world, i);
        if (mesh) map_put(&art->parts, name_key(mesh), i);
    }
    return is_known(art, name);
}

static bool names_uri(const char *resolved, const char *uri) {
    FILE *file = fopen(resolved, "rb");
    if (!file) return false;
    Bytes head = {memory_new(MAX_JSON_BYTES, 1)};
    head.count = (uint32_t)fread(head.items, 1, MAX_JSON_BYTES, file);
    fclose(file);
    Json *gltf = gltf_parse(head, &(size_t){0}, NULL);
    bool named = false;
    for (int i = 0; i < 2; i++)
        json_each(item, json_member(gltf, i ? "images" : "buffers")) {
            const char *given = json_text(json_member(item, "uri"));
            named |= given && strcmp(given, uri) == 0;
        }
    json_free(gltf);
    array_free(&head);
    return named;
}

/* A script may set `mesh` to what a player typed, so only these kinds of file are served whatever it says. */
bool web_art_find(WebArt *art, const char *name, const char *uri, uint64_t now_ms, char path[PROJECT_PATH_BYTES]) {
    static const char *const scenes[] = {".glb", ".gltf", NULL}, *const parts[] = {".png",  ".jpg", ".jpeg",
                                                                                   ".webp", ".bin", NULL};
    char own[PROJECT_PATH_BYTES], resolved[PROJECT_PATH_BYTES];
    if (!art->world || !ends_in(name, scenes) || !project_join("", name, uri ? own : path, NULL) ||
        !is_named(art, name, now_ms))
        return false;
    return !uri || (gltf_join_uri(own, uri, path, NULL) && ends_in(path, parts) &&
                    project_resolve(art->world->project, own, resolved, NULL) && names_uri(resolved, uri));
}

void web_art_free(WebArt *art) { map_free(&art->parts); }
