/* Finding nodes by their names, and what the marks in those ask for. */
#include "apps/cli/import/importer.h"
#include "base/hash.h"

#include <strings.h>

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

void import_note_node(Importer *importer, Node *node) {
    if (!import_node_by_id(importer, node->source->mName.data))
        map_put(&importer->nodes_by_id, text_key(node->source->mName.data), importer->nodes.count);
    if (!import_node_by_name(importer, node->name))
        map_put(&importer->nodes_by_name, text_key(node->name), importer->nodes.count);
    array_push(&importer->nodes, node);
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

void node_read_marks(Node *node) {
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
    if (!owner) import_skip(importer, "the owner of %s, since no node is named so; it collides by itself", node->name);
    if (!owner || stands_in_for_another(owner->name) || node->source->mNumChildren) return;
    owner->collision = COLLIDES_NOT;
    owner->has_stand_ins = true;
    node->parent = owner;
    node->top = owner->top;
}

void import_find_stand_ins(Importer *importer) {
    array_each(Node *, node, &importer->nodes)
        if (stands_in_for_another((*node)->name)) find_owner(importer, *node);
}
