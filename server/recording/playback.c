#include "server/recording/playback.h"

#include "base/hash.h"
#include "server/recording/digest.h"
#include "server/recording/format.h"

#include <string.h>

typedef struct RecordedFile {
    char *text;
    bool fault; /* the text says why it could not be read */
} RecordedFile;

struct Playback {
    RecordingReader *reader;
    Fields entry;
    Array(RecordedFile) files; /* each as it was last read */
    Map files_by_path;
    EventCoder coder;
    SimInput input;
    Sim *sim;
    uint64_t edits;
    PlaybackReport report;
};

static uint64_t path_key(const char *path) { return hash_bytes(HASH_START, path, strlen(path)); }

static bool keep_file(Playback *playback, Fields in) {
    Field path, outcome;
    if (!fields_next(&in, &path) || !fields_next(&in, &outcome) || path.number != FILE_PATH) return false;
    uint64_t key = path_key(field_text(&path, NULL));
    if (map_get(&playback->files_by_path, key) == NO_INDEX) {
        map_put(&playback->files_by_path, key, playback->files.count);
        array_push(&playback->files, (RecordedFile){0});
    }
    RecordedFile *file = &playback->files.items[map_get(&playback->files_by_path, key)];
    free(file->text);
    *file = (RecordedFile){memory_copy_text(field_text(&outcome, NULL)), outcome.number != FILE_TEXT};
    return true;
}

static const char *supply_file(void *context, const char *path, Error *err) {
    const Playback *playback = context;
    uint32_t index = map_get(&playback->files_by_path, path_key(path));
    const RecordedFile *file = index == NO_INDEX ? NULL : &playback->files.items[index];
    if (file && !file->fault) return file->text;
    if (file)
        error_set(err, "%s", file->text);
    else
        error_set(err, "cannot read \"%.200s\": the recording does not hold it", path);
    return NULL;
}

static bool read_start(Playback *playback, RecordingStart *start) {
    Fields entry = playback->entry;
    for (Field item, field; fields_next(&entry, &item);) {
        if (item.number == ITEM_FILE && !keep_file(playback, item.bytes)) return false;
        while (item.number == ITEM_START && fields_next(&item.bytes, &field)) {
            MemberOutcome outcome = member_read(start_members, &field, start);
            if (outcome == MEMBER_BAD) return false;
            playback->report.skipped |= outcome == MEMBER_UNKNOWN;
        }
    }
    return !entry.left && start->version;
}

static bool begin(Playback *playback, Jobs *jobs, uint64_t most_budget, Error *err) {
    RecordingEnd ended = reader_next(playback->reader, TRACK_INPUTS, &playback->entry);
    if (ended == RECORDING_CUT) return fail(err, "the recording is cut short before its world is complete");
    RecordingStart start = {.release = "", .def.world_path = ""};
    if (ended || !read_start(playback, &start)) return fail(err, "the start of the recording is damaged");
    start.def.jobs = jobs;
    start.def.replaying = true;
    start.def.tap = (ProjectTap){.supply = supply_file, .context = playback};
    if (most_budget && start.def.script_budget - 1 >= most_budget) start.def.script_budget = most_budget;
    playback->sim = sim_create(&start.def, err);
    if (!playback->sim)
        return fail_in(err, "this release refuses the world that Tumble %s recorded: ", playback->report.release);
    sim_observe(playback->sim, digest_observer(&playback->edits));
    return true;
}

Playback *playback_open(const char *path, Jobs *jobs, uint64_t most_budget, Error *err) {
    RecordingReader *reader = reader_open(path, err);
    return reader ? playback_from(reader, path, jobs, most_budget, err) : NULL;
}

Playback *playback_from(RecordingReader *reader, const char *path, Jobs *jobs, uint64_t most_budget, Error *err) {
    Playback *playback = memory_new(1, sizeof *playback);
    playback->reader = reader;
    playback->report = (PlaybackReport){reader_release(reader), reader_has_footage(reader)};
    if (begin(playback, jobs, most_budget, err)) return playback;
    error_prefix(err, "%s: ", path);
    playback_close(playback);
    return NULL;
}

void playback_close(Playback *playback) {
    if (!playback) return;
    if (playback->sim) sim_unobserve(playback->sim, &playback->edits);
    sim_destroy(playback->sim);
    reader_close(playback->reader);
    array_each(RecordedFile, file, &playback->files) free(file->text);
    array_free(&playback->files);
    map_free(&playback->files_by_path);
    event_coder_free(&playback->coder);
    sim_input_free(&playback->input);
    free(playback);
}

static void note_difference(Playback *playback, const char *subject) {
    PlaybackReport *report = &playback->report;
    uint64_t tick = sim_world(playback->sim)->tick;
    if (report->differs && report->differing_tick != tick) return;
    size_t length = strlen(report->difference);
    snprintf(report->difference + length, sizeof report->difference - length, "%s%s", length ? ", " : "", subject);
    report->differs = true;
    report->differing_tick = tick;
}

/* Only the kinds that both releases know. */
static void compare(Playback *playback, Fields recorded) {
    Digest digest = digest_take(playback->sim, &playback->edits);
    for (Field field; fields_next(&recorded, &field);)
        if (field.number - 1 < DIGEST_KINDS && field.value != digest.of[field.number - 1])
            note_difference(playback, digest_subject(field.number - 1));
}

/* Takes in all of an entry but its digest, which is left without `at` if the entry is no tick. */
static RecordingEnd read_tick(Playback *playback, Fields *digest) {
    RecordingEnd ended = reader_next(playback->reader, TRACK_INPUTS, &playback->entry);
    Fields entry = playback->entry;
    sim_input_clear(&playback->input);
    for (Field item; !ended && fields_next(&entry, &item);) {
        bool good = true;
        switch (item.number) {
        case ITEM_FILE: good = keep_file(playback, item.bytes); break;
        case ITEM_CLOCK:
        case ITEM_PATH:
        case ITEM_EVENT: good = events_read(&playback->coder, &item, sim_world(playback->sim), &playback->input); break;
        case ITEM_TIME_STOP: array_push(&playback->input.time_stops, item.value); break;
        case ITEM_DIGEST: *digest = item.bytes; break;
        case ITEM_END:
            if (!playback->report.differs && item.value != sim_hash(playback->sim))
                note_difference(playback, "the final poses and velocities");
            return RECORDING_WHOLE;
        default: playback->report.skipped = true;
        }
        if (!good) return RECORDING_DAMAGED;
    }
    playback->report.skipped |= playback->coder.skipped;
    return ended ? ended : entry.left ? RECORDING_DAMAGED : RECORDING_GOING;
}

bool playback_tick(Playback *playback) {
    Fields digest = {0};
    while (!playback->report.end && !digest.at) playback->report.end = read_tick(playback, &digest);
    if (playback->report.end) return false;
    array_push(&playback->input.time_stops, 0);
    sim_tick(playback->sim, &playback->input);
    compare(playback, digest);
    return true;
}

Fields playback_entry(const Playback *playback) { return playback->entry; }
Sim *playback_sim(const Playback *playback) { return playback->sim; }
const PlaybackReport *playback_report(const Playback *playback) { return &playback->report; }
