#include "server/daemon/storage.h"

#include "server/worldfile/text.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

static bool are_one_file(const char *a, const char *b) {
    struct stat first, second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0) return strcmp(a, b) == 0;
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool check_resumed(Storage *storage, Error *err) {
    const Settings *settings = storage->settings;
    const World *world = sim_world(storage->sim);
    const WorldSource *source = sim_source(storage->sim);
    if (!world->resumed)
        return fail(err, "%s (--save) is a world file but not a save, and is left as it is; give another name",
                    settings->save);
    bool apart = !are_one_file(settings->world, settings->save);
    char *text = apart ? text_read_file(settings->world, WORLD_FILE_MAX_BYTES, TEXT_STRICT, err) : NULL;
    if (apart && !text) return false;
    log_write(&settings->log, LOG_INFO, "resumed from %s, after %.1f s of game time", settings->save,
              (double)world->earlier_ticks / TICKS_PER_SECOND);
    storage->has_level = apart;
    if (text && !source->level.objects.count && worldfile_origin(text) != source->origin)
        log_write(&settings->log, LOG_WARNING,
                  "%s has changed, but %s does not tell what it was before; only edits from now on are applied",
                  settings->world, settings->save);
    if (apart && source->project.replaced.text[0])
        log_write(&settings->log, LOG_WARNING, "%s; the copy in the save stands in for it",
                  source->project.replaced.text);
    free(text);
    return true;
}

static bool resume(Storage *storage, SimDef def, Error *err) {
    char *project = project_of(storage->settings->world);
    def.project = project;
    storage->sim = sim_create(&def, err);
    free(project);
    return storage->sim ? check_resumed(storage, err)
                        : fail_in(err,
                                  "cannot resume from %s, which is left as it is; mend the fault, or move the save "
                                  "away to start anew: ",
                                  storage->settings->save);
}

Sim *storage_open_world(Storage *storage, const Settings *settings, SimDef def, Error *err) {
    storage->settings = settings;
    /* A limit on the size of files is only a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    if (settings->save && settings->record && are_one_file(settings->save, settings->record)) {
        error_set(err, "--save and --record name the same file");
        return NULL;
    }
    bool saved = false;
    if (settings->save) {
        storage->saver = saver_create(settings->save, settings->save_interval, (int)settings->save_keep, &settings->log,
                                      &saved, err);
        if (!storage->saver) return NULL;
    }
    if (saved) def.world_path = settings->save;
    if (settings->record) storage->recorder = recorder_create(&def);
    def.caches_on_disk = true;
    if (!saved) {
        storage->sim = sim_create(&def, err);
        storage->has_level = storage->sim && !sim_world(storage->sim)->resumed;
        return storage->sim;
    }
    if (resume(storage, def, err)) return storage->sim;
    sim_destroy(storage->sim);
    return storage->sim = NULL;
}

bool storage_start(Storage *storage, Error *err) {
    const Settings *settings = storage->settings;
    WriterDef def = {settings->record, (uint64_t)settings->record_limit, true, &settings->log};
    storage->started = !storage->recorder || recorder_start(storage->recorder, storage->sim, &def, err);
    return storage->started;
}

static void watch_recorder(Storage *storage) {
    const Settings *settings = storage->settings;
    Error why;
    RecorderState state = recorder_state(storage->recorder, &why);
    if (state == storage->recorder_state) return;
    storage->recorder_state = state;
    if (state == RECORDER_WRITING)
        log_write(&settings->log, LOG_INFO, "%s is written again, and lacks nothing", settings->record);
    else if (state == RECORDER_WAITING)
        log_write(&settings->log, LOG_ERROR, "cannot write %s: %s; the recording is held in memory for now",
                  settings->record, why.text);
    else
        log_write(&settings->log, LOG_ERROR, "%s: %s; the game goes on", settings->record, why.text);
}

void storage_after_tick(Storage *storage) {
    if (storage->recorder && sim_world(storage->sim)->tick % TICKS_PER_SECOND == 1) watch_recorder(storage);
    if (storage->saver && storage->started) saver_poll(storage->saver, storage->sim);
}

static void end_recording(Storage *storage) {
    const Settings *settings = storage->settings;
    Error err;
    if (recorder_finish(storage->recorder, &err))
        log_write(&settings->log, LOG_INFO, "recorded %" PRIu64 " ticks in %s; the hash is %016" PRIx64,
                  sim_world(storage->sim)->tick, settings->record, sim_hash(storage->sim));
    else
        log_write(&settings->log, LOG_ERROR, "%s: %s", settings->record, err.text);
    storage->recorder = NULL;
}

void storage_finish(Storage *storage) {
    if (!storage->started) return;
    storage->started = false;
    /* Before the first tick no script has built anything, and a save would say that they had. */
    if (storage->saver && sim_world(storage->sim)->tick)
        storage->last_save_failed = !saver_finish(storage->saver, storage->sim);
    if (storage->recorder) end_recording(storage);
}

void storage_stop(Storage *storage) {
    storage_finish(storage);
    recorder_finish(storage->recorder, NULL);
    saver_destroy(storage->saver);
}
