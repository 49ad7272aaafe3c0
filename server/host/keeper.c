#include "server/host/keeper.h"

#include <inttypes.h>

Sim *keeper_open_world(Keeper *keeper, const Settings *settings, SimDef def, Error *err) {
    keeper->settings = settings;
    if (settings->record) keeper->recorder = recorder_create(&def);
    return keeper->sim = sim_create(&def, err);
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

void keeper_tick(Keeper *keeper, const SimInput *input) {
    recorder_tick(keeper->recorder, keeper->sim, input);
    if (keeper->recorder && sim_world(keeper->sim)->tick % TICKS_PER_SECOND == 1) watch_recorder(keeper);
}

void keeper_stop(Keeper *keeper) {
    const Settings *settings = keeper->settings;
    Error err;
    bool whole = recorder_finish(keeper->recorder, &err);
    if (!keeper->recorder || !keeper->started) return;
    if (whole)
        log_write(&settings->log, LOG_INFO, "recorded %" PRIu64 " ticks in %s; the hash is %016" PRIx64,
                  sim_world(keeper->sim)->tick, settings->record, sim_hash(keeper->sim));
    else
        log_write(&settings->log, LOG_ERROR, "%s: %s", settings->record, err.text);
}
