#include "world/strings.h"

#include "base/hash.h"

#include <stddef.h>
#include <string.h>

typedef struct Interned {
    uint32_t references, index, next;
    char text[];
} Interned;

static Interned *entry_of(const char *interned) { return (Interned *)(interned - offsetof(Interned, text)); }

const char *strings_find(const Strings *strings, const char *text, size_t length) {
    uint32_t index = map_get(&strings->by_hash, hash_bytes(HASH_START, text, length));
    for (; index != NO_INDEX; index = strings->entries.items[index]->next) {
        const char *held = strings->entries.items[index]->text;
        if (strlen(held) == length && memcmp(held, text, length) == 0) return held;
    }
    return NULL;
}

const char *strings_intern(Strings *strings, const char *text) {
    size_t length = strlen(text);
    const char *held = strings_find(strings, text, length);
    if (held) {
        entry_of(held)->references++;
        return held;
    }
    uint64_t hash = hash_bytes(HASH_START, text, length);
    Interned *entry = memory_resize(NULL, sizeof *entry + length + 1, 1);
    *entry = (Interned){1, ids_take(&strings->ids), map_get(&strings->by_hash, hash)};
    memcpy(entry->text, text, length + 1);
    array_resize(&strings->entries, strings->ids.generations.count);
    strings->entries.items[entry->index] = entry;
    map_put(&strings->by_hash, hash, entry->index);
    return entry->text;
}

void strings_release(Strings *strings, const char *interned) {
    if (!interned) return;
    Interned *entry = entry_of(interned);
    if (--entry->references) return;
    uint64_t hash = hash_bytes(HASH_START, interned, strlen(interned));
    uint32_t first = map_get(&strings->by_hash, hash), *link = &first;
    while (*link != entry->index) link = &strings->entries.items[*link]->next;
    *link = entry->next;
    if (first == NO_INDEX)
        map_remove(&strings->by_hash, hash);
    else
        map_put(&strings->by_hash, hash, first);
    ids_release(&strings->ids, entry->index);
    memory_free(entry);
}

uint32_t strings_index(const char *interned) { return entry_of(interned)->index; }

void strings_free(Strings *strings) {
    array_free(&strings->entries);
    ids_free(&strings->ids);
    map_free(&strings->by_hash);
}
