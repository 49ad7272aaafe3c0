#include "server/replicate/viewer.h"

#include <string.h>

/* Sent and not acknowledged. It also bounds the transport's queue. */
enum { WINDOW_BYTES = 96 << 10, MAX_MARKS = 512 };

Chunk *chunk_create(uint64_t tick) {
    Chunk *chunk = memory_new(1, sizeof *chunk);
    *chunk = (Chunk){1, tick};
    Wire w = wire_writer(&chunk->bytes);
    uint32_t record = wire_open_block(&w, RECORD_TICK);
    wire_put(&w, tick);
    wire_close_block(&w, record);
    return chunk;
}

void chunk_release(Chunk *chunk) {
    if (--chunk->references) return;
    array_free(&chunk->bytes);
    free(chunk);
}

static bool holds_only_its_tick(const Chunk *chunk) { return chunk->bytes.count == 2u + chunk->bytes.items[1]; }

/* One huge tick, such as a new terrain, is no sign of a slow client. */
static uint32_t weight_of(const Viewer *viewer, const Chunk *chunk) {
    uint32_t most = viewer->replicator->def.max_backlog_bytes / 4, bytes = chunk->bytes.count + sizeof *chunk;
    return bytes < most ? bytes : most;
}

void backlog_push(Viewer *viewer, Chunk *chunk) {
    if (holds_only_its_tick(chunk)) return;
    chunk->references++;
    array_push(&viewer->backlog.chunks, chunk);
    if (viewer->replicator->costs) {
        chunk->references++;
        array_push(&viewer->worker->traffic.chunks, chunk);
    }
    viewer->backlog.weight += weight_of(viewer, chunk);
    const ReplicatorDef *def = &viewer->replicator->def;
    viewer->too_slow |= !def->unlimited && viewer->backlog.weight > def->max_backlog_bytes;
}

static bool is_empty(const Backlog *backlog) { return backlog->first == backlog->chunks.count; }

/* Moves bytes into the message until it is `size` long or none are left. */
static void fill(Viewer *viewer, Bytes *message, uint32_t size) {
    Backlog *backlog = &viewer->backlog;
    while (!is_empty(backlog) && message->count < size) {
        Chunk *chunk = backlog->chunks.items[backlog->first];
        uint32_t count = chunk->bytes.count - backlog->first_offset;
        if (count > size - message->count) count = size - message->count;
        bytes_append(message, chunk->bytes.items + backlog->first_offset, count);
        backlog->first_offset += count;
        backlog->sent_bytes += count;
        if (backlog->first_offset < chunk->bytes.count) return;
        backlog->weight -= weight_of(viewer, chunk);
        backlog->first++;
        backlog->first_offset = 0;
        chunk_release(chunk);
    }
}

static bool window_is_open(const Viewer *viewer) {
    const Backlog *backlog = &viewer->backlog;
    return viewer->replicator->def.unlimited ||
           (backlog->marks.count < MAX_MARKS && backlog->sent_bytes - backlog->received_bytes < WINDOW_BYTES);
}

uint32_t backlog_send(Viewer *viewer, uint32_t budget_bytes) {
    Backlog *backlog = &viewer->backlog;
    Bytes *message = &viewer->worker->message;
    uint64_t tick_before = backlog_sent_tick(viewer);
    uint32_t spent = 0;
    while (!is_empty(backlog) && spent + PACKET_OVERHEAD_BYTES + 1 < budget_bytes && window_is_open(viewer)) {
        uint32_t room = budget_bytes - spent - PACKET_OVERHEAD_BYTES;
        message_begin(message, MESSAGE_TREE);
        fill(viewer, message, room < viewer->max_payload ? room : viewer->max_payload);
        message_send(viewer->sender, true, message);
        viewer->worker->totals.tree_bytes += message->count;
        spent += message->count + PACKET_OVERHEAD_BYTES;
    }
    if (spent) array_push(&backlog->marks, (TreeMark){backlog->sent_bytes, tick_before});
    if (backlog->first > backlog->chunks.count / 2) {
        backlog->chunks.count -= backlog->first;
        memmove(backlog->chunks.items, backlog->chunks.items + backlog->first, backlog->chunks.count * sizeof(Chunk *));
        backlog->first = 0;
    }
    return spent;
}

uint64_t backlog_waiting_bytes(const Viewer *viewer, uint64_t enough) {
    const Backlog *backlog = &viewer->backlog;
    uint64_t bytes = 0;
    for (uint32_t i = backlog->first; i < backlog->chunks.count && bytes < enough; i++)
        bytes += backlog->chunks.items[i]->bytes.count - (i == backlog->first ? backlog->first_offset : 0);
    return bytes;
}

bool backlog_acknowledge(Viewer *viewer, uint64_t bytes) {
    Backlog *backlog = &viewer->backlog;
    if (bytes > backlog->sent_bytes) return false;
    if (bytes <= backlog->received_bytes) return true;
    backlog->received_bytes = bytes;
    uint32_t kept = 0;
    array_each(const TreeMark, mark, &backlog->marks)
        if (mark->bytes > bytes) backlog->marks.items[kept++] = *mark;
    backlog->marks.count = kept;
    return true;
}

uint64_t backlog_sent_tick(const Viewer *viewer) {
    const Backlog *backlog = &viewer->backlog;
    if (is_empty(backlog)) return viewer->replicator->world->tick;
    uint64_t waiting = backlog->chunks.items[backlog->first]->tick;
    return waiting ? waiting - 1 : 0;
}

uint64_t backlog_confirmed_tick(const Viewer *viewer) {
    return viewer->backlog.marks.count ? viewer->backlog.marks.items[0].tick : backlog_sent_tick(viewer);
}

void backlog_free(Backlog *backlog) {
    for (uint32_t i = backlog->first; i < backlog->chunks.count; i++) chunk_release(backlog->chunks.items[i]);
    array_free(&backlog->chunks);
    array_free(&backlog->marks);
}
