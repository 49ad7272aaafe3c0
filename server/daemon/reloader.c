#include "server/daemon/reloader.h"

#include "server/sim/script_files.h"
#include "server/worldfile/file_stamp.h"
#include "world/classes/containers.h"
#include "world/classes/script.h"

#include <string.h>

enum { TICKS_BETWEEN_LOOKS = TICKS_PER_SECOND / 10 };

typedef struct Watched {
    char *file;
    uint64_t seen, taken; /* stamps: at the last look, and of the text last read; `taken` is 0 before the first */
    uint64_t loaded_text; /* a hash, since the file may change between loading and the first look */
} Watched;

struct Reloader {
    const Sim *sim;
    const World *world;
    const Log *log;
    Array(Watched) files;
    Map known;             /* hashes of their names */
    uint32_t file_modules; /* how many of those that `require` has made are watched */
    int64_t level_version; /* of the level whose scripts are */
};

static uint64_t hash_text(const char *text) { return hash_bytes(HASH_START, text, strlen(text)); }

static void watch(Reloader *reloader, InstanceId id) {
    const Script *script = world_instance_of(reloader->world, id, &lua_source_class);
    if (!script || !script->file[0] || map_get(&reloader->known, hash_text(script->file)) != NO_INDEX) return;
    map_put(&reloader->known, hash_text(script->file), 0);
    array_push(&reloader->files,
               (Watched){memory_copy_text(script->file), file_stamp(reloader->world->project, script->file), 0,
                         hash_text(script->source)});
}

static void watch_new_files(Reloader *reloader) {
    uint32_t version = ((const Workspace *)reloader->world->workspace)->level_version;
    for (uint32_t i = 0; version != reloader->level_version && i < reloader->world->instances.count; i++)
        if (world_at(reloader->world, i)) watch(reloader, world_at(reloader->world, i)->id);
    reloader->level_version = version;
    const ScriptsReport *report = &sim_report(reloader->sim)->scripts;
    while (reloader->file_modules < report->file_module_count)
        watch(reloader, report->file_modules[reloader->file_modules++]);
}

Reloader *reloader_create(const Sim *sim, const Log *log) {
    Reloader *reloader = memory_new(1, sizeof *reloader);
    *reloader = (Reloader){sim, sim_world(sim), log, .level_version = -1};
    watch_new_files(reloader);
    return reloader;
}

void reloader_destroy(Reloader *reloader) {
    if (!reloader) return;
    array_each(Watched, watched, &reloader->files) free(watched->file);
    array_free(&reloader->files);
    map_free(&reloader->known);
    free(reloader);
}

static void take(const Reloader *reloader, Watched *watched, SimInput *input) {
    Error err;
    char *text = script_file_read(reloader->world->project, watched->file, &err);
    if (!text)
        log_write(reloader->log, LOG_ERROR, "not reloaded, the old code goes on: %s", err.text);
    else if (watched->taken || hash_text(text) != watched->loaded_text)
        sim_input_reload(input, watched->file, text);
    if (text) watched->loaded_text = hash_text(text);
    watched->taken = watched->seen;
    free(text);
}

bool reloader_take_all(Reloader *reloader, SimInput *input, Error *err) {
    watch_new_files(reloader);
    char **texts = memory_new(reloader->files.count + 1, sizeof *texts);
    bool good = true;
    for (uint32_t i = 0; good && i < reloader->files.count; i++) {
        const char *file = reloader->files.items[i].file;
        texts[i] = script_file_read(reloader->world->project, file, err);
        good = texts[i] && scripts_check_file(file, texts[i], err);
    }
    for (uint32_t i = 0; i < reloader->files.count; i++) {
        Watched *watched = &reloader->files.items[i];
        if (good && hash_text(texts[i]) != watched->loaded_text) sim_input_reload(input, watched->file, texts[i]);
        /* So that the next look does not reload the same text again. */
        if (good) *watched = (Watched){watched->file, .loaded_text = hash_text(texts[i])};
        free(texts[i]);
    }
    free(texts);
    return good;
}

void reloader_poll(Reloader *reloader, SimInput *input) {
    if (reloader->world->tick % TICKS_BETWEEN_LOOKS) return;
    watch_new_files(reloader);
    array_each(Watched, watched, &reloader->files) {
        /* Only a file that has been still since the last look is read, so that half a save is never run. */
        uint64_t stamp = file_stamp(reloader->world->project, watched->file);
        if (stamp == watched->seen && stamp != watched->taken) take(reloader, watched, input);
        watched->seen = stamp;
    }
}
