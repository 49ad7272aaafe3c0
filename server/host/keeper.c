#include "server/host/keeper.h"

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

static bool check_resumed(const Keeper *keeper, Error *err) {
    const Settings *settings = keeper->settings;
    const World *world = sim_world(keeper->sim);
    const WorldSource *source = sim_source(keeper->sim);
    if (!world->resumed)
        return fail(err, "%s (--save) is a world file but not a save, and is left as it is; give another name",
                    settings->save);
    size_t length;
    bool apart = !are_one_file(settings->world, settings->save);
    char *text = apart ? text_read_file(settings->world, WORLD_FILE_MAX_BYTES, &length, err) : NULL;
    if (apart && !text) return false;
    log_write(&settings->log, LOG_INFO, "resumed from %s, after %.1f s of game time", settings->save,
              (double)world->earlier_ticks / TICKS_PER_SECOND);
    if (text && worldfile_origin(text) != source->origin)
        log_write(&settings->log, LOG_WARNING,
                  "%s is not as it was when this save began, but its objects are not read; move %s away to start anew",
                  settings->world, settings->save);
    if (apart && source->project.replaced.text[0])
        log_write(&settings->log, LOG_WARNING, "%s; the copy in the save stands in for it",
                  source->project.replaced.text);
    free(text);
    return true;
}

static bool resume(Keeper *keeper, SimDef def, Error *err) {
    char *project = project_of(keeper->settings->world);
    def.project = project;
    keeper->sim = sim_create(&def, err);
    free(project);
    return keeper->sim ? check_resumed(keeper, err)
                       : fail_in(err,
                                 "cannot resume from %s, which is left as it is; mend the fault, or move the save "
                                 "away to start anew: ",
                                 keeper->settings->save);
}

Sim *keeper_open_world(Keeper *keeper, const Settings *settings, SimDef def, Error *err) {
    keeper->settings = settings;
    /* A limit on the size of files is only a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    if (settings->save && settings->record && are_one_file(settings->save, settings->record)) {
        error_set(err, "--save and --record name the same file");
        return NULL;
    }
    bool saved = false;
    if (settings->save) {
        keeper->saver = saver_create(settings->save, settings->save_interval, &settings->log, &saved, err);
        if (!keeper->saver) return NULL;
    }
    if (saved) def.world_path = settings->save;
    if (settings->record) keeper->recorder = recorder_create(&def);
    if (!saved) return keeper->sim = sim_create(&def, err);
    if (resume(keeper, def, err)) return keeper->sim;
    sim_destroy(keeper->sim);
    return keeper->sim = NULL;
}

bool keeper_start(Keeper *keeper, Error *err) {
    keeper->started =
        !keeper->recorder || recorder_start(keeper->recorder, keeper->sim, keeper->settings->record, true, err);
    return keeper->started;
}

static void watch_recorder(Keeper *keeper) {
    const Settings *settings = keeper->settings;
    Error why;
    RecorderState state = recorder_state(keeper->recorder, &why);
    if (state == keeper->recorder_state) return;
    keeper->recorder_state = state;
    if (state == RECORDER_WRITING)
        log_write(&settings->log, LOG_INFO, "%s is written again, and lacks nothing", settings->record);
    else if (state == RECORDER_WAITING)
        log_write(&settings->log, LOG_ERROR, "cannot write %s: %s; the recording is held in memory for now",
                  settings->record, why.text);
    else
        log_write(&settings->log, LOG_ERROR, "%s: %s; the game goes on", settings->record, why.text);
}

void keeper_tick(Keeper *keeper, const SimInput *input) { recorder_tick(keeper->recorder, keeper->sim, input); }

void keeper_after_tick(Keeper *keeper) {
    if (keeper->recorder && sim_world(keeper->sim)->tick % TICKS_PER_SECOND == 1) watch_recorder(keeper);
    if (keeper->saver && keeper->started) saver_poll(keeper->saver, keeper->sim);
}

static void end_recording(Keeper *keeper) {
    const Settings *settings = keeper->settings;
    Error err;
    if (recorder_finish(keeper->recorder, &err))
        log_write(&settings->log, LOG_INFO, "recorded %" PRIu64 " ticks in %s; the hash is %016" PRIx64,
                  sim_world(keeper->sim)->tick, settings->record, sim_hash(keeper->sim));
    else
        log_write(&settings->log, LOG_ERROR, "%s: %s", settings->record, err.text);
    keeper->recorder = NULL;
}

void keeper_finish(Keeper *keeper) {
    if (!keeper->started) return;
    keeper->started = false;
    /* Before the first tick no script has built anything, and a save would say that they had. */
    if (keeper->saver && sim_world(keeper->sim)->tick) saver_finish(keeper->saver, keeper->sim);
    if (keeper->recorder) end_recording(keeper);
}

void keeper_stop(Keeper *keeper) {
    keeper_finish(keeper);
    recorder_finish(keeper->recorder, NULL);
    saver_destroy(keeper->saver);
}
