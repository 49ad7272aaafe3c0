#include "server/data/queue.h"

static size_t aligned(size_t bytes) { return (bytes + _Alignof(max_align_t) - 1) & -_Alignof(max_align_t); }

static const char *copy_text(char **to, const char *text) {
    size_t size = strlen(text) + 1;
    *to += size;
    return memcpy(*to - size, text, size);
}

static DataValue copy_value(char **to, DataValue value) {
    char *block = *to;
    *to += aligned(remote_message_bytes(&value));
    return remote_message_copy_to(&value, block);
}

DataRequest *data_request_copy(const DataRequest *request) {
    const char *store = request->store ? request->store : "", *text = request->text ? request->text : "";
    size_t head = aligned(sizeof *request + request->write_count * sizeof(DataWrite));
    size_t size = head + aligned(remote_message_bytes(&request->value)) + strlen(store) + strlen(text) + 2;
    for (uint32_t i = 0; i < request->write_count; i++)
        size += aligned(remote_message_bytes(&request->writes[i].value));
    DataRequest *copy = memory_resize(NULL, size, 1);
    DataWrite *writes = (DataWrite *)(copy + 1);
    char *to = (char *)copy + head;
    *copy = *request;
    copy->writes = writes;
    for (uint32_t i = 0; i < request->write_count; i++)
        writes[i] = (DataWrite){request->writes[i].lease, copy_value(&to, request->writes[i].value)};
    copy->value = copy_value(&to, request->value);
    copy->store = copy_text(&to, store);
    copy->text = copy_text(&to, text);
    return copy;
}

void data_queue_add(DataQueue *queue, DataRequest *request) {
    bool is_autosave = request->kind == DATA_SAVE && !request->id && request->write_count == 1;
    uint32_t former = is_autosave ? map_get(&queue->autosaves, request->writes->lease) : NO_INDEX;
    if (former != NO_INDEX && former >= queue->first) {
        free(queue->requests.items[former]);
        queue->requests.items[former] = request;
        return;
    }
    map_remove(&queue->autosaves, request->lease);
    for (uint32_t i = 0; i < request->write_count; i++) map_remove(&queue->autosaves, request->writes[i].lease);
    if (is_autosave) map_put(&queue->autosaves, request->writes->lease, queue->requests.count);
    array_push(&queue->requests, request);
    queue->count++;
}

static DataRequest *take_at(DataQueue *queue, uint32_t place) {
    DataRequest *request = queue->requests.items[place];
    queue->requests.items[place] = NULL;
    queue->count -= request != NULL;
    return request;
}

/* The rest moves down only once it is the smaller half. */
static void compact(DataQueue *queue) {
    uint32_t left = queue->requests.count - queue->first;
    if (queue->first <= left) return;
    memmove(queue->requests.items, queue->requests.items + queue->first, left * sizeof(DataRequest *));
    queue->requests.count = left;
    queue->first = 0;
    map_free(&queue->autosaves);
}

DataRequest *data_queue_take(DataQueue *queue) {
    DataRequest *request = NULL;
    while (!request && queue->first < queue->requests.count) request = take_at(queue, queue->first++);
    compact(queue);
    return request;
}

DataRequest *data_queue_take_impatient(DataQueue *queue, uint32_t *place) {
    for (; *place < queue->requests.count; ++*place)
        if (queue->requests.items[*place] && queue->requests.items[*place]->impatient) return take_at(queue, *place);
    return NULL;
}

void data_queue_free(DataQueue *queue) {
    array_each(DataRequest *, request, &queue->requests) free(*request);
    array_free(&queue->requests);
    map_free(&queue->autosaves);
}
