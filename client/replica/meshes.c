#include "client/replica/meshes.h"

#include "proto/messages.h"

#include <string.h>

static HeldMesh *entry_of(const Meshes *meshes, const char *path) {
    array_each(HeldMesh, mesh, &meshes->held)
        if (strcmp(mesh->name, path) == 0) return mesh;
    return NULL;
}

static HeldMesh *add_entry(Meshes *meshes, const char *path) {
    array_push(&meshes->held, (HeldMesh){memory_copy_text(path), memory_copy_text(path)});
    char *bar = strrchr(array_last(&meshes->held).path, '|');
    if (bar && !bar[1 + strspn(bar + 1, "0123456789")]) *bar = 0;
    return &array_last(&meshes->held);
}

static void complete(HeldMesh *mesh, MeshData data) {
    mesh_data_free(&mesh->data);
    mesh->data = data;
    mesh->state = MESH_WHOLE;
    mesh->first_triangles.count = 0;
    array_each(const uint32_t, corner, &data.object_starts) array_push(&mesh->first_triangles, *corner / 3);
}

void meshes_give(Meshes *meshes, const char *path, MeshData data) {
    HeldMesh *held = entry_of(meshes, path);
    complete(held ? held : add_entry(meshes, path), data);
}

static const char *text_of(const Replica *replica, const Node *node, const char *property) {
    const Value *text = node ? replica_property(replica, node, property) : NULL;
    return text && text->type == TYPE_STRING ? text->string : "";
}

const char *meshes_name_of(const Replica *replica, const Node *node) {
    const char *data = text_of(replica, node, "collisionData");
    return data[0] ? data : text_of(replica, node, "collisionMesh");
}

bool meshes_is_used_by(const Replica *replica, const Node *node, const char *path) {
    return strcmp(text_of(replica, node, "collisionMesh"), path) == 0;
}

static bool is_needed_by(const Replica *replica, const Node *node, const HeldMesh *mesh) {
    return strcmp(meshes_name_of(replica, node), mesh->name) == 0;
}

const HeldMesh *meshes_find(const Meshes *meshes, const char *path) {
    const HeldMesh *mesh = entry_of(meshes, path);
    return mesh && mesh->state == MESH_WHOLE ? mesh : NULL;
}

const HeldMesh *meshes_need(Meshes *meshes, const Replica *replica, const Node *part) {
    const char *path = meshes_name_of(replica, part);
    HeldMesh *mesh = path[0] ? entry_of(meshes, path) : NULL;
    if (!mesh && path[0] && meshes->held.count < MESH_MAX_CLIENT_FILES) mesh = add_entry(meshes, path);
    if (!mesh) return NULL;
    if (mesh->state == MESH_WANTED) mesh->part = part->id;
    return mesh->state == MESH_WHOLE ? mesh : NULL;
}

/* The part that it was wanted for may have gone, or changed its mesh. */
static bool find_user(HeldMesh *mesh, const Replica *replica) {
    if (!mesh->part.generation) return false;
    if (is_needed_by(replica, replica_node(replica, mesh->part), mesh)) return true;
    mesh->part = NO_INSTANCE;
    array_each(Node *const, node, &replica->nodes)
        if (*node && is_needed_by(replica, *node, mesh)) mesh->part = (*node)->id;
    return mesh->part.generation;
}

void meshes_report(Meshes *meshes, const Replica *replica, Wire *w) {
    uint32_t parts[MESH_MAX_ASKED], count = 0;
    array_each(HeldMesh, mesh, &meshes->held)
        if (count < MESH_MAX_ASKED && mesh->state == MESH_WANTED && find_user(mesh, replica))
            parts[count++] = mesh->part.index;
    if (!count) return;
    uint32_t section = wire_open_block(w, SECTION_MESH);
    wire_put(w, count);
    for (uint32_t i = 0; i < count; i++) wire_put(w, parts[i]);
    wire_close_block(w, section);
}

static bool follows(const Meshes *meshes, const MeshHead *head) {
    const MeshHead *last = &meshes->head;
    if (!last->path) return !head->first && meshes->elements + mesh_head_elements(head) <= MESH_MAX_CLIENT_ELEMENTS;
    return strcmp(head->path, last->path) == 0 && head->points == last->points && head->triangles == last->triangles &&
           head->objects == last->objects && head->first == last->first;
}

void meshes_read(Meshes *meshes, Replica *replica, Wire *record) {
    MeshHead head = {""};
    wire_mesh_head(record, &head);
    record->failed |= !head.path[0] || !follows(meshes, &head);
    HeldMesh *mesh = entry_of(meshes, head.path);
    record->failed |= !mesh && meshes->held.count >= 2 * MESH_MAX_CLIENT_FILES;
    if (record->failed) return;
    if (!mesh) mesh = add_entry(meshes, head.path);
    uint32_t elements = mesh_head_elements(&head);
    if (!meshes->head.path) meshes->elements += elements;
    while (record->left && !record->failed && head.first < elements)
        wire_mesh_element(record, &head, &meshes->arriving, head.first++);
    if (record->failed) return;
    head.path = head.first < elements ? mesh->name : NULL;
    meshes->head = head;
    if (mesh->state != MESH_WHOLE) mesh->state = elements ? MESH_ARRIVING : MESH_REFUSED;
    if (head.first < elements) return;
    /* One that the game gave meanwhile stands. */
    if (mesh->state == MESH_ARRIVING) {
        meshes->arriving.fills_unit_cube = true;
        complete(mesh, meshes->arriving);
        array_push(&replica->events, (TumbleEvent){TUMBLE_EVENT_MESH, 0, replica->tick, mesh->path});
    } else {
        mesh_data_free(&meshes->arriving);
    }
    meshes->arriving = (MeshData){0};
}

void meshes_release(Meshes *meshes) {
    array_each(HeldMesh, mesh, &meshes->held) {
        memory_free(mesh->name);
        memory_free(mesh->path);
        mesh_data_free(&mesh->data);
        array_free(&mesh->first_triangles);
    }
    array_free(&meshes->held);
    mesh_data_free(&meshes->arriving);
}
