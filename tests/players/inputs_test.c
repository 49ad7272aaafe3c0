/* Inputs on their way to the server. */
#include "tests/players/game.h"

#include <string.h>

#define TELL_TALE                                                                                                      \
    FLOOR ", {'class': 'Script', 'source': 'Players.spawned:connect(function(p) p.actionBegan:connect(print) "         \
          "p.character.stateChanged:connect(function(state) if state == `jumping` then print(state) end end) end)'}"

Test(inputs, a_one_tick_jump_or_action_happens_once_whatever_is_lost) {
    Game *game = game_create("", TELL_TALE, NULL, 1);
    Contestant *player = game_join(game, (LinkFaults){0.15, 0.1, 0.075, 0.03}, vec3(0, 2.5f, 0));
    for (int i = 0; i < 100; i++) {
        steer(player, 0, 0, TUMBLE_JUMP);
        tumble_set_action(player->client, "fire", 1);
        steer(player, 0, 0, 0);
        tumble_set_action(player->client, "fire", 0);
        game_run(game, 61);
    }
    expect_near(count_printed(game, "jumping"), 100, 0);
    expect_near(count_printed(game, "fire"), 100, 0);
    game_destroy(game);
}

Test(inputs, silence_goes_neutral_within_250_ms_and_play_resumes) {
    Game *game = game_create("", FLOOR, NULL, 1);
    Contestant *player = game_join(game, (LinkFaults){0}, vec3(0, 2.5f, 0));
    steer(player, 1, 0, 0);
    tumble_set_action(player->client, "fire", 1);
    game_run(game, 30);
    player->up->faults.loss = 1;
    game_run(game, 6);
    cr_assert(character_of(player)->used.move[0] == INPUT_UNIT);
    game_run(game, 9);
    cr_assert(!character_of(player)->used.move[0] && !player->session->inputs->current.action_count);
    game_run(game, 240);
    player->up->faults.loss = 0;
    game_run(game, 30);
    expect_near(character_of(player)->state.velocity.x, 16, 1e-3);
    expect_near(tumble_stat(player->client, TUMBLE_STAT_INPUT_DELAY), 0, 0.15);
    game_destroy(game);
}

Test(inputs, a_fast_clock_buys_no_speed_and_loses_no_jump) {
    Game *game = game_create("", TELL_TALE, NULL, 1);
    Contestant *player = game_join(game, (LinkFaults){0}, vec3(0, 2.5f, 0));
    player->clock_rate = 3;
    steer(player, 1, 0, 0);
    game_run(game, 60);
    float start = character_of(player)->state.position.x;
    for (int i = 0; i < 5; i++) {
        steer(player, 1, 0, TUMBLE_JUMP);
        steer(player, 1, 0, 0);
        game_run(game, 60);
    }
    expect_near(character_of(player)->state.position.x - start, 5 * 16, 0.01);
    expect_near(count_printed(game, "jumping"), 5, 0);
    cr_assert(player->session->inputs->dropped > 500);
    game_destroy(game);
}

Test(inputs, a_clock_one_percent_off_is_neither_late_nor_dropped) {
    for (int sign = -1; sign <= 1; sign += 2) {
        Game *game = game_create("", FLOOR, NULL, 1);
        Contestant *player = &game->players[0];
        game_join(game, (LinkFaults){.latency = 0.075}, vec3(0, 2.5f, 0));
        player->clock_rate = 1 + 0.01 * sign;
        game_run(game, 3600);
        expect_near((double)(player->session->inputs->late_ticks + player->session->inputs->dropped), 0, 0);
        expect_near(tumble_stat(player->client, TUMBLE_STAT_INPUT_DELAY), 0.15, 0.13);
        game_destroy(game);
    }
}

Test(inputs, sixteen_changing_axes_fit_a_packet_and_a_seventeenth_is_refused) {
    Game *game = game_create("", FLOOR, NULL, 1);
    Contestant *player = game_join(game, BAD_LINK, vec3(0, 2.5f, 0));
    char name[64];
    for (int tick = 0; tick < 60; tick++) {
        for (int i = 0; i < 17; i++) {
            snprintf(name, sizeof name, "%031d", i);
            cr_assert(tumble_set_action(player->client, name, tick < 30 ? (float)(tick + 1) / 64 : -0.5f) == (i < 16));
        }
        game_run(game, 1);
    }
    snprintf(name, sizeof name, "%031d", 15);
    cr_assert(input_action(&player->session->inputs->current, name) == -INPUT_UNIT / 2);
    cr_assert(!tumble_set_action(player->client, "", 0) && !tumble_set_action(player->client, "a\n", 0));
    game_destroy(game);
}

Test(inputs, garbled_ones_are_refused_or_in_range) {
    InputRun run = {1000, 3};
    for (int i = 0; i < 3; i++) {
        run.inputs[i] = (PlayerInput){{{100, (int16_t)-i}, {5, 6, 7}, 1}, 3, 4, true, {1, 2, (float)i}, 500.25 + i};
        input_set_action(&run.inputs[i], i ? "aim" : "fire", 9);
    }
    Bytes sound = {0};
    Wire w = wire_writer(&sound);
    wire_input_run(&w, &run);
    Random random = {1};
    uint32_t refused = 0;
    for (int round = 0; round < 20000; round++) {
        uint8_t bytes[256];
        memcpy(bytes, sound.items, sound.count);
        for (int i = 0; i < round % 4; i++) bytes[random_below(&random, sound.count)] = (uint8_t)random_bits(&random);
        InputBuffer buffer = {0};
        w = wire_reader(bytes, sound.count - (round % 7 == 6));
        refused += !input_buffer_receive(&buffer, &w);
        for (int tick = 0; tick < 4; tick++) input_buffer_next(&buffer);
        const PlayerInput *got = &buffer.current;
        bool fit = vec3_length(input_move(&got->mover)) < 1.0001f && vec3_is_finite(got->camera) && got->seen_tick >= 0;
        for (uint32_t i = 0; i < got->action_count; i++) fit &= input_action_name_is_valid(got->actions[i].name);
        if (!round) fit &= got->seen_tick == 502.25 && got->mover.move[1] == -2 && input_action(got, "aim") == 9;
        if (!fit) cr_assert_fail("round %d", round);
    }
    cr_assert(refused > 5000);
    array_free(&sound);
}
