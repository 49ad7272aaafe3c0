/* A match with every kind of input. tests/fixtures/match-N.rec is this one, as stored in format N. */
#include "server/recording/playback.h"
#include "server/recording/recorder.h"
#include "tests/expect.h"

#include <string.h>
#include <unistd.h>

enum { TICKS = 40, PRINTED_BYTES = 1000 };

static const char expected[] = "joined\tAda\t9007199254740993\naction\tfire\n"
                               "said\ttrue\t-5\t3\t2.5\t6.0\t1.0\tCrate\t0.25\tvalue\n"
                               "response\t201\t3\ttest\nmissing\tfalse\nclosing\tSIGTERM\nleft\tAda\nreloaded\t7\n";

static void say(const World *world, SimInput *input) {
    const RemoteValue values[] = {
        {.value = value_bool(true)},
        {.value = value_integer(-5)},
        {.size = 3, .value = value_string("a\0b")},
        {.value = value_vector(vec3(1, 2.5f, 3))},
        {.value = value_pose((Pose){{4, 5, 6}, QUAT_IDENTITY})},
        {.value = value_color(0xff0000)},
        {.value = value_reference(world_find(world, world->workspace, "Pile/Crate")->id)},
        {REMOTE_LIST, 2},
        {.value = value_number(0.25)},
        {REMOTE_MAP, 1},
        {.size = 3, .value = value_string("key")},
        {.size = 5, .value = value_string("value")},
        {.value = VALUE_NIL},
    };
    sim_input_remote(input, 3,
                     &(RemoteMessage){world_find(world, world->workspace, "Say")->id, values, COUNT_OF(values)});
}

static void fill(const World *world, uint32_t request, SimInput *input) {
    PlayerInput played = {.mover.move = {INPUT_UNIT, 0}};
    input_set_action(&played, "fire", INPUT_UNIT);
    switch (world->tick) {
    case 1:
        sim_input_join(input, 3, UINT64_C(9007199254740993), "Ada");
        array_last(&input->events).spawn = world_find(world, world->workspace, "Floor")->id;
        break;
    case 2: sim_input_play(input, 3, &played, 0.05f); break;
    case 3: say(world, input); break;
    case 4: sim_input_http_response(input, request, 201, "kind: test\n", "x\0y", 3); break;
    case 6: sim_input_evaluate(input, 1, "workspace:setAttribute('score', 7)"); break;
    case 7: sim_input_closing(input, "SIGTERM"); break;
    case 9: sim_input_leave(input, 3); break;
    case 10: sim_input_reload(input, "echo.lua", "print('reloaded', workspace:getAttribute('score'))"); break;
    default: break;
    }
}

static void add_prints(const Sim *sim, char printed[PRINTED_BYTES]) {
    const ScriptsReport *report = &sim_report(sim)->scripts;
    for (uint32_t i = 0; i < report->line_count; i++)
        if (report->lines[i].kind != LINE_NOTE)
            snprintf(printed + strlen(printed), PRINTED_BYTES - strlen(printed), "%s\n", report->lines[i].text);
}

static Playback *play(const char *path) {
    Error err;
    Playback *playback = playback_open(path, NULL, 0, &err);
    cr_assert(playback, "%s", err.text);
    char printed[PRINTED_BYTES] = "";
    while (playback_tick(playback)) add_prints(playback_sim(playback), printed);
    cr_assert_str_eq(printed, expected);
    cr_assert_eq(sim_world(playback_sim(playback))->tick, TICKS);
    cr_assert(playback_report(playback)->end == RECORDING_WHOLE && !playback_report(playback)->skipped);
    return playback;
}

Test(match, plays_back_every_kind_of_input) {
    char path[] = "/tmp/tumble-match-XXXXXX", printed[PRINTED_BYTES] = "";
    close(mkstemp(path));
    Error err;
    SimDef def = {.world_path = SOURCE_ROOT "/tests/fixtures/match/world.json", .seed = 5};
    Recorder *recorder = recorder_create(&def);
    Sim *sim = sim_create(&def, &err);
    cr_assert(sim && recorder_start(recorder, sim, &(WriterDef){path, .real_time = true}, &err), "%s", err.text);
    for (uint32_t request = 0; sim_world(sim)->tick < TICKS;) {
        SimInput input = {0};
        fill(sim_world(sim), request, &input);
        recorder_tick(recorder, sim, &input);
        if (sim_report(sim)->scripts.http_request_count) request = sim_report(sim)->scripts.http_requests[0].id;
        add_prints(sim, printed);
        sim_input_free(&input);
    }
    cr_assert(recorder_finish(recorder, &err), "%s", err.text);
    cr_assert_str_eq(printed, expected);
    Playback *playback = play(path);
    cr_assert_not(playback_report(playback)->differs);
    cr_assert_eq(sim_hash(playback_sim(playback)), sim_hash(sim));
    playback_close(playback);
    sim_destroy(sim);
    remove(path);
}

/* A later solver may move its parts otherwise, so only what came in is held to. */
Test(match, still_opens_in_every_format) {
    playback_close(play(SOURCE_ROOT "/tests/fixtures/match-1.rec"));
    playback_close(play(SOURCE_ROOT "/tests/fixtures/match-2.rec"));
}
