#include "server/sim/recording/playback.h"

#include "base/hash.h"
#include "server/sim/recording/digest.h"
#include "server/sim/recording/format.h"

#include <errno.h>
#include <string.h>

enum { READ_STEP_BYTES = 1 << 20, RELEASE_BYTES = 40 };

typedef struct RecordedFile {
    char *text;
    bool fault; /* the text says why it could not be read */
} RecordedFile;

struct Playback {
    FILE *from;
    Journal frame;
    Array(RecordedFile) files; /* each as it was last read */
    Map files_by_path;
    EventCoder coder;
    SimInput input;
    Sim *sim;
    uint64_t edits;
    char release[RELEASE_BYTES];
    PlaybackReport report;
};

/* A machine that lost power may leave zeros in place of the last bytes written. */
static PlaybackEnd cut_or_damaged(Playback *playback, uint8_t last_byte) {
    for (int byte = last_byte; byte != EOF; byte = getc(playback->from))
        if (byte) return PLAYBACK_DAMAGED;
    return PLAYBACK_CUT;
}

/* The block grows as bytes arrive, so that a stated length alone takes no memory. */
static PlaybackEnd read_frame(Playback *playback) {
    uint8_t head[FRAME_HEAD_BYTES];
    uint32_t count;
    Journal *frame = &playback->frame;
    PlaybackEnd ended = PLAYBACK_GOING;
    if (fread(head, 1, sizeof head, playback->from) != sizeof head) ended = PLAYBACK_CUT;
    if (!ended && !frame_length(head, &count)) return cut_or_damaged(playback, head[sizeof head - 1]);
    for (frame->count = 0; !ended && frame->count < count;) {
        uint32_t step = count - frame->count < READ_STEP_BYTES ? count - frame->count : READ_STEP_BYTES;
        array_reserve(frame, frame->count + step);
        if (fread(frame->items + frame->count, 1, step, playback->from) != step) ended = PLAYBACK_CUT;
        frame->count += step;
    }
    if (ended) return ferror(playback->from) ? PLAYBACK_DAMAGED : ended;
    if (frame_is_intact(head, frame->items, count)) return PLAYBACK_GOING;
    return cut_or_damaged(playback, count ? array_last(frame) : 1);
}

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
    Fields frame = {playback->frame.items, playback->frame.count};
    for (Field item, field; fields_next(&frame, &item);) {
        if (item.number == ITEM_FILE && !keep_file(playback, item.bytes)) return false;
        while (item.number == ITEM_START && fields_next(&item.bytes, &field)) {
            MemberOutcome outcome = member_read(start_members, &field, start);
            if (outcome == MEMBER_BAD) return false;
            playback->report.skipped |= outcome == MEMBER_UNKNOWN;
        }
    }
    return !frame.left && start->version;
}

static bool begin(Playback *playback, Jobs *jobs, uint64_t most_budget, Error *err) {
    char magic[RECORDING_MAGIC_BYTES];
    size_t count = fread(magic, 1, sizeof magic, playback->from);
    if (ferror(playback->from)) return fail(err, "%s", strerror(errno));
    if (!count) return fail(err, "the file is empty");
    if (memcmp(magic, RECORDING_MAGIC, count) != 0) return fail(err, "this is no recording; --record makes one");
    PlaybackEnd ended = read_frame(playback);
    if (ended == PLAYBACK_CUT) return fail(err, "the recording is cut short before its world is complete");
    RecordingStart start = {.release = "", .def.world_path = ""};
    bool intact = !ended && read_start(playback, &start);
    snprintf(playback->release, sizeof playback->release, "%s", start.release);
    for (char *c = playback->release; *c; c++)
        if (*c < ' ' || *c > '~') *c = '?';
    if (start.version > RECORDING_VERSION)
        return fail(err, "Tumble %s recorded it in format %u, and this release reads formats up to %d",
                    playback->release, start.version, RECORDING_VERSION);
    if (!intact) return fail(err, "the start of the recording is damaged");
    start.def.jobs = jobs;
    start.def.tap = (ProjectTap){.supply = supply_file, .context = playback};
    if (most_budget && start.def.script_budget - 1 >= most_budget) start.def.script_budget = most_budget;
    playback->sim = sim_create(&start.def, err);
    if (!playback->sim)
        return fail_in(err, "this release refuses the world that Tumble %s recorded: ", playback->release);
    sim_observe(playback->sim, digest_observer(&playback->edits));
    return true;
}

Playback *playback_open(const char *path, Jobs *jobs, uint64_t most_budget, Error *err) {
    Playback *playback = memory_new(1, sizeof *playback);
    playback->report.release = playback->release;
    playback->from = fopen(path, "rb");
    if (playback->from ? begin(playback, jobs, most_budget, err) : fail(err, "%s", strerror(errno))) return playback;
    error_prefix(err, "%s: ", path);
    playback_close(playback);
    return NULL;
}

void playback_close(Playback *playback) {
    if (!playback) return;
    if (playback->sim) sim_unobserve(playback->sim, &playback->edits);
    sim_destroy(playback->sim);
    if (playback->from) fclose(playback->from);
    array_each(RecordedFile, file, &playback->files) free(file->text);
    array_free(&playback->files);
    map_free(&playback->files_by_path);
    array_free(&playback->frame);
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

/* Takes in all of a frame but its digest, which is left without `at` if the frame is no tick. */
static PlaybackEnd read_tick(Playback *playback, Fields *digest) {
    PlaybackEnd ended = read_frame(playback);
    Fields frame = {playback->frame.items, playback->frame.count};
    sim_input_clear(&playback->input);
    for (Field item; !ended && fields_next(&frame, &item);) {
        bool good = true;
        switch (item.number) {
        case ITEM_FILE: good = keep_file(playback, item.bytes); break;
        case ITEM_PATH:
        case ITEM_EVENT: good = events_read(&playback->coder, &item, sim_world(playback->sim), &playback->input); break;
        case ITEM_DIGEST: *digest = item.bytes; break;
        case ITEM_END:
            if (!playback->report.differs && item.value != sim_hash(playback->sim))
                note_difference(playback, "the final poses and velocities");
            return PLAYBACK_WHOLE;
        default: playback->report.skipped = true;
        }
        if (!good) return PLAYBACK_DAMAGED;
    }
    playback->report.skipped |= playback->coder.skipped;
    return ended ? ended : frame.left ? PLAYBACK_DAMAGED : PLAYBACK_GOING;
}

bool playback_tick(Playback *playback) {
    Fields digest = {0};
    while (!playback->report.end && !digest.at) playback->report.end = read_tick(playback, &digest);
    if (playback->report.end) return false;
    sim_tick(playback->sim, &playback->input);
    compare(playback, digest);
    return true;
}

Sim *playback_sim(const Playback *playback) { return playback->sim; }
const PlaybackReport *playback_report(const Playback *playback) { return &playback->report; }
Fields playback_frame(const Playback *playback) { return (Fields){playback->frame.items, playback->frame.count}; }
