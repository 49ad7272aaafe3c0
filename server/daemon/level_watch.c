#include "server/daemon/level_watch.h"

#include "base/thread.h"
#include "server/sim/level_reload.h"
#include "server/worldfile/file_stamp.h"
#include "world/classes/mesh_part.h"

#include <stdatomic.h>

enum {
    TICKS_BETWEEN_LOOKS = TICKS_PER_SECOND / 10,
    FILES_PER_LOOK = 200,                   /* beside the world file; the others have their turn at later looks */
    UNCLAIMED_TICKS = 2 * TICKS_PER_SECOND, /* after which a reading is dropped whose caller has gone */
};

typedef enum FileKind { FILE_OF_LEVEL, FILE_OF_MESH, FILE_OF_ART } FileKind;

typedef struct Watched {
    char *path;
    FileKind kind;
    uint64_t applied, tried, seen; /* stamps: as the world has it, at the last reading, and at the last look */
} Watched;

typedef struct WatchedFiles {
    Array(Watched) list; /* the world file is the first */
    Map places;          /* by path */
} WatchedFiles;

struct LevelWatch {
    const Sim *sim;
    const Log *log;
    char *world_path, *folder;
    WorldDef def;
    bool is_off; /* the world file is a save */
    uint32_t meshes, next_look, unclaimed_ticks;
    bool reading, on_demand;
    pthread_t thread;
    atomic_bool ended;
    /* The thread's, while it is reading. */
    WatchedFiles files;
    uint64_t digest, folder_stamp; /* of the level that the world has, and of its folder after a fault */
    bool differs, is_good;
    Error fault;
};

static void watch_file(LevelWatch *watch, const char *path, FileKind kind) {
    uint64_t key = hash_bytes(HASH_START, path, strlen(path));
    if (map_get(&watch->files.places, key) != NO_INDEX) return;
    uint64_t stamp = file_stamp(watch->folder, path);
    map_put(&watch->files.places, key, watch->files.list.count);
    array_push(&watch->files.list, (Watched){memory_copy_text(path), kind, stamp, stamp, stamp});
}

static void watch_named_files(LevelWatch *watch, const World *world, const WorldSource *source) {
    array_each(char *const, path, &source->inputs) watch_file(watch, *path, FILE_OF_LEVEL);
    for (uint32_t i = 0; world && i < world->instances.count; i++) {
        const Instance *instance = world_at(world, i);
        const MeshPart *part = instance && instance->class == &mesh_part_class ? (const MeshPart *)instance : NULL;
        if (part && part->collision_mesh[0]) watch_file(watch, part->collision_mesh, FILE_OF_MESH);
        if (part && strchr(part->mesh, '.')) watch_file(watch, part->mesh, FILE_OF_ART);
    }
}

static bool has_changed(const Watched *file) { return file->tried != file->applied; }

/* This builds every shape, and leaves the decompositions in the cache. */
static bool try_level(LevelWatch *watch) {
    WorldSource source = {.decompose = hull_cache_get, sim_hull_cache(watch->sim)};
    World *world = level_file_read(watch->world_path, watch->def, true, &source, &watch->fault);
    bool good = world;
    array_each(const Watched, file, &watch->files.list)
        if (good && file->kind == FILE_OF_MESH && has_changed(file) && file->tried != 1)
            good = mesh_library_open(world->meshes, file->path, &watch->fault);
    world_free(world);
    source_free(&source);
    return good;
}

static void *read_level(void *context) {
    LevelWatch *watch = context;
    watch->differs = false;
    array_each(Watched, file, &watch->files.list) {
        file->tried = file->seen = file_stamp(watch->folder, file->path);
        watch->differs |= has_changed(file) && file->kind != FILE_OF_LEVEL;
    }
    watch->folder_stamp = file_stamp(watch->folder, ".");
    WorldSource source = {0};
    World *world = level_file_read(watch->world_path, watch->def, false, &source, &watch->fault);
    watch_named_files(watch, world, &source);
    watch->differs |= level_digest(&source.level) != watch->digest;
    watch->is_good = world;
    world_free(world);
    source_free(&source);
    watch->is_good = watch->is_good && (!watch->differs || try_level(watch));
    watch->ended = true;
    return NULL;
}

static void apply(LevelWatch *watch, SimInput *input, bool game_wins, Json *changed) {
    Bytes meshes = {0};
    array_each(Watched, file, &watch->files.list) {
        if (watch->differs && has_changed(file) && changed) json_add(changed, NULL, json_new_text(file->path));
        if (file->kind == FILE_OF_MESH && has_changed(file) && file->tried != 1) {
            bytes_append(&meshes, file->path, strlen(file->path));
            array_push(&meshes, '\n');
        }
        file->applied = file->tried;
    }
    array_push(&meshes, 0);
    const char *name = watch->files.list.items[0].path;
    if (watch->differs && changed && !changed->count) json_add(changed, NULL, json_new_text(name));
    if (watch->differs) sim_input_level(input, name, (const char *)meshes.items, game_wins);
    array_free(&meshes);
}

static void resume(LevelWatch *watch, SimInput *input) {
    read_level(watch);
    if (watch->is_good)
        apply(watch, input, true, NULL);
    else
        log_write(watch->log, LOG_WARNING, "the level is as it was saved: %s", watch->fault.text);
}

LevelWatch *level_watch_create(const Sim *sim, const char *world_path, const Log *log, SimInput *input) {
    const World *world = sim_world(sim);
    const char *slash = strrchr(world_path, '/');
    LevelWatch *watch = memory_new(1, sizeof *watch);
    *watch = (LevelWatch){sim,
                          log,
                          memory_copy_text(world_path),
                          project_of(world_path),
                          world->def,
                          !input,
                          .digest = level_digest(&sim_source(sim)->level),
                          .is_good = true};
    watch_file(watch, slash ? slash + 1 : world_path, FILE_OF_LEVEL);
    watch_named_files(watch, world, sim_source(sim));
    if (world->resumed && !watch->is_off) resume(watch, input);
    return watch;
}

void level_watch_destroy(LevelWatch *watch) {
    if (!watch) return;
    level_watch_finish(watch, NULL, NULL);
    array_each(Watched, file, &watch->files.list) free(file->path);
    array_free(&watch->files.list);
    map_free(&watch->files.places);
    free(watch->world_path);
    free(watch->folder);
    free(watch);
}

/* Scripts open meshes too. */
static void watch_new_meshes(LevelWatch *watch) {
    for (const MeshFile *file; (file = mesh_library_file(sim_world(watch->sim)->meshes, watch->meshes));
         watch->meshes++)
        watch_file(watch, mesh_file_path(file), FILE_OF_MESH);
}

bool level_watch_begin(LevelWatch *watch) {
    if (watch->reading) return false;
    watch->on_demand = true;
    watch->digest = level_digest(&sim_source(watch->sim)->level);
    watch->ended = false;
    watch->unclaimed_ticks = 0;
    watch->reading = !watch->is_off && thread_start(&watch->thread, read_level, watch, &watch->fault);
    if (!watch->reading) watch->is_good = watch->is_off, watch->ended = true;
    return true;
}

bool level_watch_has_ended(const LevelWatch *watch) { return watch->ended; }
bool level_watch_is_good(const LevelWatch *watch, Error *err) {
    return watch->is_good || fail(err, "%s", watch->fault.text);
}

void level_watch_finish(LevelWatch *watch, SimInput *input, Json *changed) {
    if (!watch->reading) return;
    pthread_join(watch->thread, NULL);
    watch->reading = false;
    if (input && watch->is_good) apply(watch, input, false, changed);
}

/* Only a file that has been still since the last look counts, so that half a save is never read. */
static bool is_due(const LevelWatch *watch, Watched *file) {
    uint64_t before = file->seen;
    file->seen = file_stamp(watch->folder, file->path);
    return file->seen == before && file->seen != file->tried;
}

/* After a fault, a new file in the folder may be the one that was missing. */
static bool sees_change(LevelWatch *watch) {
    Watched *files = watch->files.list.items;
    uint32_t others = watch->files.list.count - 1;
    bool due = is_due(watch, &files[0]) || (!watch->is_good && file_stamp(watch->folder, ".") != watch->folder_stamp);
    for (uint32_t i = 0; i < FILES_PER_LOOK && i < others; i++)
        due |= is_due(watch, &files[1 + watch->next_look++ % others]);
    return due;
}

void level_watch_poll(LevelWatch *watch, bool reloads, SimInput *input) {
    if (!watch->reading) {
        watch_new_meshes(watch);
        if (reloads && !watch->is_off && sim_world(watch->sim)->tick % TICKS_BETWEEN_LOOKS == 1 && sees_change(watch))
            watch->on_demand = !level_watch_begin(watch);
    } else if (watch->ended && (!watch->on_demand || ++watch->unclaimed_ticks > UNCLAIMED_TICKS)) {
        if (!watch->is_good)
            log_write(watch->log, LOG_ERROR, "not reloaded, the old level goes on: %s", watch->fault.text);
        level_watch_finish(watch, reloads ? input : NULL, NULL);
    }
}
