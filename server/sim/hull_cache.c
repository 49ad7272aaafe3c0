/* An entry is the hulls as a client is sent them, and then a hash of those bytes. */
#include "server/sim/hull_cache.h"

#include "base/hash.h"
#include "proto/mesh.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Part of each key. Raise it with any change to what phys_decompose gives. */
enum { HULLS_VERSION = 1, MAX_ENTRY_BYTES = 1 << 20 };

struct HullCache {
    char folder[PATH_MAX]; /* empty for none */
    pthread_mutex_t lock;
    Array(Bytes) entries;
    Map places; /* by key */
};

HullCache *hull_cache_create(bool on_disk) {
    HullCache *cache = memory_new(1, sizeof *cache);
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (on_disk && base && base[0] == '/')
        snprintf(cache->folder, sizeof cache->folder, "%s/tumble/hulls/", base);
    else if (on_disk && home && home[0] == '/')
        snprintf(cache->folder, sizeof cache->folder, "%s/.cache/tumble/hulls/", home);
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void hull_cache_destroy(HullCache *cache) {
    if (!cache) return;
    array_each(Bytes, entry, &cache->entries) array_free(entry);
    array_free(&cache->entries);
    map_free(&cache->places);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static uint64_t key_of(const MeshFile *file, uint32_t percent) {
    const MeshData *mesh = mesh_file_data(file);
    Vec3 proportions = mesh_file_proportions(file);
    uint64_t hash = hash_bytes(hash_mix(map_key(HULLS_VERSION, percent)), &proportions, sizeof proportions);
    hash = hash_bytes(hash, mesh->points.items, mesh->points.count * sizeof(Vec3));
    return hash_bytes(hash, mesh->corners.items, mesh->corners.count * sizeof(uint32_t));
}

static Bytes encode(MeshData *hulls) {
    Bytes entry = {0};
    Wire w = wire_writer(&entry);
    MeshHead head = {"", hulls->points.count, hulls->corners.count / 3, hulls->object_starts.count};
    wire_mesh_head(&w, &head);
    for (uint32_t i = 0; i < mesh_head_elements(&head); i++) wire_mesh_element(&w, &head, hulls, i);
    uint64_t hash = hash_bytes(HASH_START, entry.items, entry.count);
    bytes_append(&entry, &hash, sizeof hash);
    return entry;
}

/* `hulls` is left empty if the entry is damaged. */
static bool decode(Bytes entry, MeshData *hulls) {
    if (entry.count <= sizeof(uint64_t)) return false;
    size_t length = entry.count - sizeof(uint64_t);
    uint64_t hash = hash_bytes(HASH_START, entry.items, length);
    if (memcmp(&hash, entry.items + length, sizeof hash) != 0) return false;
    Wire w = wire_reader(entry.items, length);
    MeshHead head = {""};
    wire_mesh_head(&w, &head);
    for (uint32_t i = 0; !w.failed && i < mesh_head_elements(&head); i++) wire_mesh_element(&w, &head, hulls, i);
    hulls->fills_unit_cube = true;
    if (w.failed) mesh_data_free(hulls);
    return !w.failed;
}

static Bytes read_entry(const char *path) {
    Bytes entry = {0};
    FILE *file = fopen(path, "rb");
    if (!file) return entry;
    array_reserve(&entry, MAX_ENTRY_BYTES);
    entry.count = (uint32_t)fread(entry.items, 1, MAX_ENTRY_BYTES, file);
    entry.items = memory_resize(entry.items, entry.capacity = entry.count + 1, 1);
    fclose(file);
    return entry;
}

/* A file that is cut short, or that two servers wrote at once, fails its hash and is made again. */
static void write_entry(char *path, Bytes entry) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "wb");
    if (!file) return;
    fwrite(entry.items, 1, entry.count, file);
    fclose(file);
}

static Bytes make_entry(const HullCache *cache, uint64_t key, const MeshFile *file, uint32_t percent) {
    char path[PATH_MAX + 20];
    snprintf(path, sizeof path, "%s%016" PRIx64, cache->folder, key);
    Bytes entry = cache->folder[0] ? read_entry(path) : (Bytes){0};
    MeshData hulls = {0};
    if (!decode(entry, &hulls)) {
        array_free(&entry);
        mesh_decompose(NULL, file, percent, &hulls);
        entry = encode(&hulls);
        if (cache->folder[0]) write_entry(path, entry);
    }
    mesh_data_free(&hulls);
    return entry;
}

void hull_cache_get(void *context, const MeshFile *file, uint32_t percent, MeshData *hulls) {
    HullCache *cache = context;
    uint64_t key = key_of(file, percent);
    pthread_mutex_lock(&cache->lock);
    if (map_get(&cache->places, key) == NO_INDEX) {
        pthread_mutex_unlock(&cache->lock);
        Bytes made = make_entry(cache, key, file, percent);
        pthread_mutex_lock(&cache->lock);
        map_put(&cache->places, key, cache->entries.count);
        array_push(&cache->entries, made);
    }
    Bytes entry = cache->entries.items[map_get(&cache->places, key)];
    pthread_mutex_unlock(&cache->lock);
    if (hulls) decode(entry, hulls);
}
