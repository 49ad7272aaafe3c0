/* The test vectors of docs/internals/protocol.md, read from that page. */
#include "proto/delta.h"
#include "proto/messages.h"
#include "proto/play.h"
#include "proto/records.h"
#include "proto/remote.h"
#include "tests/expect.h"

#include <stdio.h>
#include <string.h>

enum { MAX_CELLS = 6, MAX_ROWS = 64, MAX_NUMBERS = 100 };

typedef struct Row {
    char text[512];
    const char *cells[MAX_CELLS];
    int count;
} Row;

static Row rows[MAX_ROWS];
static int row_count;
static Bytes written;

static void read_page(void) {
    FILE *page = fopen(SOURCE_ROOT "/docs/internals/protocol.md", "r");
    cr_assert(page);
    bool reached = false;
    for (Row *row = rows; row_count < MAX_ROWS && fgets(row->text, sizeof row->text, page); row = rows + row_count) {
        reached |= strcmp(row->text, "## Test vectors\n") == 0;
        if (!reached || !strchr(row->text, '`') || row->text[0] != '|') continue;
        for (char *cell = row->text + 1, *end; row->count < MAX_CELLS && (end = strchr(cell, '|')); cell = end + 1) {
            end[-1] = 0;
            row->cells[row->count++] = cell + strspn(cell, " `");
        }
        row_count++;
    }
    fclose(page);
}

static void release(void) { array_free(&written); }

TestSuite(vectors, .init = read_page, .fini = release);

static void expect_hex(const char *cell, const uint8_t *bytes, size_t count) {
    char hex[3 * MAX_NUMBERS + 1] = "";
    cr_assert(count && count <= MAX_NUMBERS);
    for (size_t i = 0; i < count; i++) snprintf(hex + 3 * i, 4, "%02x%c", bytes[i], i + 1 < count ? ' ' : '`');
    cr_assert_str_eq(hex, cell, "the page has %s and proto/ gives %s", cell, hex);
}

static void expect_vector(const char *name, const uint8_t *bytes, size_t count) {
    const Row *row = rows;
    while (row < rows + row_count && strcmp(row->cells[0], name) != 0) row++;
    cr_assert(row < rows + row_count, "the page has no vector called %s", name);
    expect_hex(row->cells[2], bytes, count);
}

static void expect_written(const char *name) { expect_vector(name, written.items, written.count); }

Test(vectors, integers) {
    Wire w = wire_writer(&written);
    wire_put(&w, 0), wire_put(&w, 127), wire_put(&w, 300), wire_put(&w, UINT64_C(1) << 32);
    wire_i64(&w, &(int64_t){-1}), wire_i64(&w, &(int64_t){1}), wire_i64(&w, &(int64_t){-65});
    expect_written("integers");
}

Test(vectors, a_connection) {
    Wire w = message_begin(&written, MESSAGE_HELLO);
    wire_hello(&w, &(Hello){1, 1, ROLE_SPECTATOR, "Al"});
    expect_written("hello");
    w = message_begin(&written, MESSAGE_WELCOME);
    wire_welcome(&w, &(Welcome){1, 300, 60, 3, 128});
    expect_written("welcome");
    w = message_begin(&written, MESSAGE_SNAPSHOT);
    wire_snapshot_header(&w, &(SnapshotHeader){5, 303, 1000, true});
    expect_written("snapshot");
    w = message_begin(&written, MESSAGE_REPORT);
    uint32_t block = wire_open_block(&w, SECTION_ACK);
    wire_ack(&w, &(Ack){5, 4, 2, 1000});
    wire_close_block(&w, block);
    expect_written("report");
    w = message_begin(&written, MESSAGE_GOODBYE);
    wire_goodbye(&w, &(Goodbye){CLOSE_KICKED, "no"});
    expect_written("goodbye");
}

Test(vectors, playing) {
    InputRun run = {7, 2, {{.mover.move = {INPUT_UNIT}, .seen_tick = 2}}};
    run.inputs[1] = (PlayerInput){{.move = {INPUT_UNIT}, .buttons = BUTTON_JUMP}, .seen_tick = 3};
    input_set_action(&run.inputs[1], "go", INPUT_UNIT);
    Wire w = message_begin(&written, MESSAGE_REPORT);
    uint32_t block = wire_open_block(&w, SECTION_INPUT);
    wire_input_run(&w, &run);
    wire_close_block(&w, block);
    expect_written("inputs");

    MoverState state = {.position = {0, 2.5f, 0}, .facing = {0, 0, -1}, .ground = {4, 1}, .grounded = true};
    w = message_begin(&written, MESSAGE_OWN_STATE);
    wire_own_state(&w, &(OwnState){.tick = 303, .used = 7, .spare = 2, .character = {9, 1}, .state = state});
    expect_written("own state");
}

Test(vectors, a_remote_event) {
    const RemoteValue values[] = {{REMOTE_PLAIN, 2, value_string("hi")},
                                  {REMOTE_LIST, 2},
                                  {.value = value_bool(true)},
                                  {.value = value_number(0.5)}};
    Wire w = message_begin(&written, MESSAGE_REMOTE);
    wire_put(&w, 303);
    remote_write(&w, &(RemoteMessage){{5, 1}, values, COUNT_OF(values)});
    expect_written("remote");
}

Test(vectors, a_new_instance) {
    Wire w = wire_writer(&written);
    uint32_t record = wire_open_block(&w, RECORD_CREATE);
    wire_id(&w, &(InstanceId){7, 2});
    wire_put(&w, 3);
    uint32_t field = wire_open_block(&w, FIELD_PARENT);
    wire_put(&w, 1), wire_put(&w, 2);
    wire_close_block(&w, field);
    field = wire_open_block(&w, FIELD_PLACE);
    wire_place(&w, &(Place){PLACE_BODY, {{1, 2, 3}, QUAT_IDENTITY}, .slot = 5});
    wire_close_block(&w, field);
    field = wire_open_block(&w, FIELD_PROPERTY);
    value_write(&w, value_string("A"));
    wire_close_block(&w, field);
    wire_close_block(&w, record);
    expect_written("create");
}

Test(vectors, a_table) {
    static DeltaCodes codes;
    for (int i = 0; i < DELTA_TABLES; i++) memset(codes.tables[i].lengths, PREFIX_MAX_LENGTH, PREFIX_SYMBOLS);
    memcpy(codes.tables[0].lengths, (const uint8_t[]){2, 1, 4, 3, 5, 7, 6, 8}, 8);
    Wire w = wire_writer(&written);
    wire_delta_codes(&w, &codes);
    expect_vector("table", written.items, written.count - (DELTA_TABLES - 1));
}

Test(vectors, heads) {
    const uint32_t runs[][4] = {{2, 3, 1, 2}, {1, 9, 1, 2}, {1, 10, 2, 5}, {3, 12, 1, 2}};
    uint8_t bytes[64];
    BitWriter w = {bytes};
    DeltaHead head = DELTA_HEAD_START;
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        head = delta_head_write(&w, head, runs[i][1], runs[i][0], runs[i][2] + MOTION_HISTORY * runs[i][3]);
    expect_vector("heads", bytes, (w.count + 7) / 8);
}

static void read_numbers(const char *cell, double numbers[], int count) {
    for (int i = 0; i < count; i++) numbers[i] = strtod(cell, (char **)&cell);
}

static Motion state_in(const char *cell) {
    double n[10];
    read_numbers(cell, n, COUNT_OF(n));
    return (Motion){{(int32_t)n[0], (int32_t)n[1], (int32_t)n[2]},
                    {(int16_t)n[3], (int16_t)n[4], (int16_t)n[5], (int16_t)n[6]},
                    (uint8_t)n[7],
                    (uint8_t)n[8],
                    n[9] != 0};
}

static void expect_state(const char *cell, Motion found) {
    Motion state = state_in(cell);
    cr_assert(motion_same_pose(&state, &found) && state.implied == found.implied && state.jumps == found.jumps &&
                  state.resting == found.resting,
              "not %s", cell);
}

Test(vectors, states_of_poses) {
    int checked = 0;
    for (const Row *row = rows; row < rows + row_count; row++) {
        if (row->count != 2) continue;
        double n[7];
        read_numbers(row->cells[0], n, COUNT_OF(n));
        Pose pose = {{(float)n[0], (float)n[1], (float)n[2]}, {(float)n[3], (float)n[4], (float)n[5], (float)n[6]}};
        expect_state(row->cells[1], motion_from_pose(pose, 128));
        checked++;
    }
    cr_assert_geq(checked, 2);
}

static void expect_record(const Row *row, const DeltaCodes *codes) {
    uint8_t bytes[DELTA_MAX_BYTES + BITS_SLACK_BYTES];
    BitReader r = {bytes};
    for (char *at = (char *)row->cells[5]; *at != '`' && r.size < DELTA_MAX_BYTES;)
        bytes[r.size++] = (uint8_t)strtoul(at, &at, 16);
    cr_assert_eq(prefix_get(&(BitReader){bytes, r.size}, &codes->tables[0], bits_peek(&r)),
                 strtoul(row->cells[0], NULL, 10));
    Delta delta;
    delta_read(&r, codes, &delta);
    double ages[2];
    read_numbers(row->cells[1], ages, 2);
    Motion newer = state_in(row->cells[2]), older = state_in(row->cells[3]), found;
    Baselines baselines = {&newer, &older, (uint32_t)ages[0], (uint32_t)ages[1], (const int32_t[]){0, -1005, 0}};
    cr_assert(!bits_failed(&r) && delta_apply(&delta, &baselines, &found));
    expect_state(row->cells[4], found);
    BitWriter w = {bytes};
    delta_write(&w, codes, &delta);
    expect_hex(row->cells[5], bytes, (w.count + 7) / 8);
}

Test(vectors, motion_records) {
    static DeltaCodes codes;
    for (int i = 0; i < DELTA_TABLES; i++) {
        uint8_t lengths[PREFIX_SYMBOLS];
        memset(lengths, 6, sizeof lengths);
        lengths[i % PREFIX_SYMBOLS] = 1;
        cr_assert(prefix_code_init(&codes.tables[i], lengths));
    }
    int checked = 0;
    for (const Row *row = rows; row < rows + row_count; row++)
        if (row->count == MAX_CELLS) expect_record(row, &codes), checked++;
    cr_assert_geq(checked, 6);
}
