#include "server/replicate/viewer.h"

#include "proto/mesh.h"
#include "world/classes/mesh_part.h"

#include <string.h>

/* NULL unless the viewer holds that part, so the shape of what is hidden stays hidden. */
static const MeshFile *file_of(const Viewer *viewer, uint32_t index) {
    const Replicator *replicator = viewer->replicator;
    if (!viewer_knows(viewer, index)) return NULL;
    const Instance *part =
        world_instance(replicator->world, (InstanceId){index, replicator->entries.items[index].generation});
    return part && part->class == &mesh_part_class ? mesh_part_shape_file((const MeshPart *)part) : NULL;
}

void meshes_ask(Viewer *viewer, Wire *section) {
    MeshQueue *queue = &viewer->meshes;
    for (uint32_t count = wire_get(section, MESH_MAX_ASKED); count; count--) {
        const MeshFile *file = file_of(viewer, wire_get(section, UINT32_MAX));
        if (!file || queue->files.count == MESH_MAX_CLIENT_FILES) continue;
        if (map_get(&queue->asked, (uintptr_t)file) != NO_INDEX) continue;
        if (strlen(mesh_file_name(file)) > MESH_MAX_PATH_BYTES) continue;
        map_put(&queue->asked, (uintptr_t)file, queue->files.count);
        array_push(&queue->files, file);
    }
}

static void write_piece(MeshQueue *queue, Wire *w, uint32_t until) {
    const MeshFile *file = queue->files.items[queue->done];
    MeshData mesh = *mesh_file_data(file);
    MeshHead head = {mesh_file_name(file), mesh.points.count, mesh.corners.count / 3,
                     mesh.corners.count ? mesh.object_starts.count : 0, queue->element};
    uint32_t elements = mesh_head_elements(&head);
    if (elements > MESH_MAX_SENT_ELEMENTS || queue->elements_done + elements > MESH_MAX_CLIENT_ELEMENTS) {
        head = (MeshHead){head.path};
        elements = 0;
    }
    uint32_t record = wire_open_block(w, RECORD_MESH);
    wire_mesh_head(w, &head);
    while (queue->element < elements && (w->out->count < until || queue->element == head.first))
        wire_mesh_element(w, &head, &mesh, queue->element++);
    wire_close_block(w, record);
    if (queue->element < elements) return;
    queue->elements_done += elements;
    queue->element = 0;
    queue->done++;
}

void meshes_send(Viewer *viewer, uint32_t budget_bytes) {
    MeshQueue *queue = &viewer->meshes;
    if (queue->done == queue->files.count) return;
    uint64_t waiting = backlog_waiting_bytes(viewer, budget_bytes);
    if (waiting >= budget_bytes / 2) return;
    /* Less than all the room, which leaves some for the packets' overhead and the next tick's edits. */
    uint32_t room = (budget_bytes - (uint32_t)waiting) * 3 / 4;
    Chunk *own = chunk_create(viewer->replicator->world->tick);
    Wire w = wire_writer(&own->bytes);
    while (queue->done < queue->files.count && own->bytes.count < room) write_piece(queue, &w, room);
    backlog_push(viewer, own);
    chunk_release(own);
}

void meshes_free(MeshQueue *queue) {
    array_free(&queue->files);
    map_free(&queue->asked);
}
