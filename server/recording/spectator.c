#include "server/recording/spectator.h"

#include "proto/mesh.h"
#include "server/replicate/replicator.h"

#include <string.h>

enum { SNAPSHOT_TICKS = 3, MAX_PAYLOAD_BYTES = 1200 };

struct Spectator {
    Sim *sim;
    Replicator *replicator;
    Viewer *viewer;
    Ack ack;             /* all that has been sent */
    uint64_t last_acked; /* the sequence of a packet */
    uint32_t meshes;     /* how many of the world's are in the footage */
    /* This tick's messages. The tree stream's are joined into one, which holds whole records. */
    Bytes welcome, tree, packets;
    Bytes entry;
};

static bool receive(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    (void)reliable;
    Spectator *spectator = context;
    Wire w = wire_reader(bytes, count);
    uint32_t kind = wire_get(&w, UINT32_MAX);
    if (kind == MESSAGE_TREE) {
        if (!spectator->tree.count) message_begin(&spectator->tree, MESSAGE_TREE);
        bytes_append(&spectator->tree, w.at, w.left);
        spectator->ack.tree_bytes += w.left;
    } else {
        spectator->ack.sequence += kind == MESSAGE_SNAPSHOT;
        fields_put_raw(kind == MESSAGE_WELCOME ? &spectator->welcome : &spectator->packets, FOOTAGE_MESSAGE, bytes,
                       count);
    }
    return true;
}

Spectator *spectator_create(Sim *sim) {
    Spectator *spectator = memory_new(1, sizeof *spectator);
    spectator->sim = sim;
    spectator->replicator = replicator_create(sim_world(sim), &(ReplicatorDef){SNAPSHOT_TICKS, .unlimited = true});
    sim_observe(sim, replicator_observer(spectator->replicator));
    spectator->viewer = viewer_create(spectator->replicator, (Sender){receive, spectator}, MAX_PAYLOAD_BYTES);
    return spectator;
}

void spectator_destroy(Spectator *spectator) {
    if (!spectator) return;
    sim_unobserve(spectator->sim, spectator->replicator);
    replicator_destroy(spectator->replicator);
    array_free(&spectator->welcome);
    array_free(&spectator->tree);
    array_free(&spectator->packets);
    array_free(&spectator->entry);
    free(spectator);
}

/* One acknowledgement covers a window of packets, so a long snapshot takes several. */
static void acknowledge(Spectator *spectator) {
    do {
        Ack ack = spectator->ack;
        if (ack.sequence > spectator->last_acked + PROTOCOL_ACK_WINDOW)
            ack.sequence = spectator->last_acked + PROTOCOL_ACK_WINDOW;
        spectator->last_acked = ack.sequence;
        spectator->entry.count = 0;
        Wire w = wire_writer(&spectator->entry);
        wire_ack(&w, &ack);
        w = wire_reader(spectator->entry.items, spectator->entry.count);
        viewer_receive(spectator->viewer, SECTION_ACK, &w);
    } while (spectator->last_acked < spectator->ack.sequence);
}

static Bytes *begin_entry(Spectator *spectator) {
    spectator->entry.count = 0;
    fields_put_number(&spectator->entry, FOOTAGE_TICK, sim_world(spectator->sim)->tick);
    return &spectator->entry;
}

/* Clients ask for meshes when they need them, so the footage holds each, as the one piece of a mesh record. */
static void put_mesh(Bytes *entry, const MeshFile *file) {
    MeshData mesh = *mesh_file_data(file);
    MeshHead head = {mesh_file_name(file), mesh.points.count, mesh.corners.count / 3,
                     mesh.corners.count ? mesh.object_starts.count : 0};
    if (strlen(head.path) > MESH_MAX_PATH_BYTES) return;
    if (mesh_head_elements(&head) > MESH_MAX_SENT_ELEMENTS) head = (MeshHead){head.path};
    uint32_t opened = fields_open(entry, FOOTAGE_MESH);
    Wire w = wire_writer(entry);
    wire_mesh_head(&w, &head);
    for (uint32_t element = 0; element < mesh_head_elements(&head); element++)
        wire_mesh_element(&w, &head, &mesh, element);
    fields_close(entry, opened);
}

const Bytes *spectator_watch(Spectator *spectator) {
    const ScriptsReport *report = &sim_report(spectator->sim)->scripts;
    for (uint32_t i = 0; i < report->post_count; i++) {
        const RemotePost *post = &report->posts[i];
        if (!post->player.generation) replicator_post(spectator->replicator, NULL, &post->message, post->reliable);
    }
    replicator_publish(spectator->replicator);
    acknowledge(spectator);

    Bytes *entry = begin_entry(spectator);
    uint32_t empty = entry->count;
    bytes_append(entry, spectator->welcome.items, spectator->welcome.count);
    if (spectator->tree.count) fields_put_raw(entry, FOOTAGE_MESSAGE, spectator->tree.items, spectator->tree.count);
    bytes_append(entry, spectator->packets.items, spectator->packets.count);
    spectator->welcome.count = spectator->tree.count = spectator->packets.count = 0;
    for (const MeshFile *file; (file = mesh_library_file(sim_world(spectator->sim)->meshes, spectator->meshes));
         spectator->meshes++)
        put_mesh(entry, file);
    if (entry->count == empty) entry->count = 0;
    return entry;
}

const Bytes *spectator_end(Spectator *spectator) {
    fields_put_number(begin_entry(spectator), FOOTAGE_END, 1);
    return &spectator->entry;
}
