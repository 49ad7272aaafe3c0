#include "server/recording/recorder.h"

#include "base/hash.h"
#include "server/recording/digest.h"
#include "server/recording/spectator.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_REMEMBERED_FILES = 4096 };

struct Recorder {
    Sim *sim;
    RecordingWriter *writer;
    Spectator *spectator;
    Bytes entry; /* of inputs: the one being made */
    EventCoder coder;
    Map files; /* hashes of paths, to those of what was last journalled for them */
    uint64_t edits;
    Error stopped; /* why; empty until then */
};

static void stop(Recorder *recorder, const char *cause) {
    if (!recorder->stopped.text[0])
        error_set(&recorder->stopped, "the recording ends before tick %" PRIu64 ": %s",
                  recorder->sim ? sim_world(recorder->sim)->tick : 0, cause);
}

static void note_file(void *context, const char *path, const char *text, const char *fault) {
    Recorder *recorder = context;
    const char *outcome = text ? text : fault;
    size_t length = strlen(outcome);
    uint64_t key = hash_bytes(HASH_START, path, strlen(path));
    uint32_t stamp = (uint32_t)(hash_mix(hash_bytes(HASH_START + !text, outcome, length)) >> 33);
    if (recorder->entry.count + length > FRAME_MAX_BYTES / 2) stop(recorder, "more than 512 MiB of files were read");
    if (recorder->stopped.text[0] || map_get(&recorder->files, key) == stamp) return;
    if (recorder->files.count == MAX_REMEMBERED_FILES) map_free(&recorder->files);
    map_put(&recorder->files, key, stamp);
    uint32_t opened = fields_open(&recorder->entry, ITEM_FILE);
    fields_put_text(&recorder->entry, FILE_PATH, path);
    fields_put_bytes(&recorder->entry, text ? FILE_TEXT : FILE_FAULT, outcome, length);
    fields_close(&recorder->entry, opened);
}

Recorder *recorder_create(SimDef *def) {
    Recorder *recorder = memory_new(1, sizeof *recorder);
    def->tap = (ProjectTap){.note = note_file, .context = recorder};
    RecordingStart start = {RECORDING_VERSION, TUMBLE_VERSION, *def};
    const char *slash = strrchr(def->world_path, '/');
    if (slash) start.def.world_path = slash + 1;
    if (!def->script_budget) start.def.script_budget = SCRIPTS_DEFAULT_BUDGET;
    if (!def->script_memory_mib) start.def.script_memory_mib = SCRIPTS_DEFAULT_MEMORY_MIB;
    start_put(&recorder->entry, &start);
    return recorder;
}

static void end_entry(Recorder *recorder, const Bytes *footage) {
    Error why;
    Fields inputs = {recorder->entry.items, recorder->entry.count};
    if (!recorder->stopped.text[0] && !writer_add(recorder->writer, inputs, footage, &why)) stop(recorder, why.text);
    recorder->entry.count = 0;
}

bool recorder_start(Recorder *recorder, Sim *sim, const WriterDef *def, Error *err) {
    if (recorder->stopped.text[0]) return fail(err, "cannot record to %s: %s", def->path, recorder->stopped.text);
    recorder->writer = writer_open(def, TUMBLE_VERSION, err);
    if (!recorder->writer) return false;
    recorder->sim = sim;
    recorder->spectator = spectator_create(sim);
    sim_observe(sim, digest_observer(&recorder->edits));
    end_entry(recorder, spectator_watch(recorder->spectator));
    return true;
}

static void stop_watching(Recorder *recorder) {
    spectator_destroy(recorder->spectator);
    recorder->spectator = NULL;
}

void recorder_tick(Recorder *recorder, Sim *sim, const SimInput *input) {
    bool recording = recorder && !recorder->stopped.text[0];
    if (recorder && !recording) stop_watching(recorder);
    if (recording && input) events_put(&recorder->coder, &recorder->entry, sim_world(sim), input);
    sim_tick(sim, input);
    if (!recording) return;
    const ScriptsReport *report = &sim_report(sim)->scripts;
    for (uint32_t i = 0; i < report->time_stop_count; i++)
        fields_put_number(&recorder->entry, ITEM_TIME_STOP, report->time_stops[i]);
    Digest digest = digest_take(sim, &recorder->edits);
    uint32_t opened = fields_open(&recorder->entry, ITEM_DIGEST);
    for (uint32_t kind = 0; kind < DIGEST_KINDS; kind++) fields_put_number(&recorder->entry, kind + 1, digest.of[kind]);
    fields_close(&recorder->entry, opened);
    end_entry(recorder, spectator_watch(recorder->spectator));
}

RecorderState recorder_state(Recorder *recorder, Error *why) {
    if (!recorder->stopped.text[0])
        return writer_is_held_up(recorder->writer, why) ? RECORDER_WAITING : RECORDER_WRITING;
    error_set(why, "%s", recorder->stopped.text);
    return RECORDER_STOPPED;
}

bool recorder_finish(Recorder *recorder, Error *err) {
    if (!recorder) return true;
    bool whole = true;
    if (recorder->writer) {
        sim_untap(recorder->sim);
        sim_unobserve(recorder->sim, &recorder->edits);
        fields_put_number(&recorder->entry, ITEM_END, sim_hash(recorder->sim));
        if (!recorder->stopped.text[0]) end_entry(recorder, spectator_end(recorder->spectator));
        stop_watching(recorder);
        whole = writer_close(recorder->writer, err) || fail_in(err, "the recording is cut short: ");
    }
    if (recorder->stopped.text[0]) whole = fail(err, "%s", recorder->stopped.text);
    event_coder_free(&recorder->coder);
    array_free(&recorder->entry);
    map_free(&recorder->files);
    free(recorder);
    return whole;
}
