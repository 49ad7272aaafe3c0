/* Remote events, players and reloading, through the daemon and the client library. */
#include "base/random.h"
#include "tests/script/served.h"

#include <string.h>

#define TALK "local talk = workspace:find('Talk') "
#define ECHO TALK "talk.received:connect(function(player, ...) talk:send(player, ...) end) "

static TumbleId talk(const TumbleClient *client) { return tumble_find(client, tumble_workspace(client), "Talk"); }

static TumbleValue value_at(const TumbleClient *client, uint32_t index) {
    TumbleValue value;
    tumble_remote_value(client, index, &value);
    return value;
}

static TumbleClient *join(const Served *served, const char *name, int32_t role) {
    TumbleClient *client = served_connect(served, name, role);
    await_state(client, TUMBLE_JOINED);
    return client;
}

static void say(TumbleClient *client, const char *text) {
    cr_assert(tumble_send(client, talk(client), &(TumbleValue){TUMBLE_STRING, .text = text}, 1));
}

static void expect_text(TumbleClient *client, const char *text) {
    await_event(client, TUMBLE_EVENT_REMOTE);
    cr_assert_str_eq(value_at(client, 0).text, text);
}

static void finish(Served *served, TumbleClient *client) {
    tumble_destroy(client);
    served_end(served, true);
}

Test(remote, values_keep_their_types_both_ways) {
    Served served =
        serve(ECHO "talk.received:connect(function(player, _, _, n, _, _, v, c, _, i, t) "
                   "print(player.name, player.userId, math.type(n), v, c.position, i.className, t.k[2]) end)",
              NULL);
    TumbleClient *client = join(&served, "A/B", TUMBLE_PLAYER);
    const TumbleValue sent[] = {
        {TUMBLE_NIL},
        {TUMBLE_BOOL, .integer = 1},
        {TUMBLE_INTEGER, .integer = INT64_MIN, .number = -0x1p63},
        {TUMBLE_NUMBER, .number = 0.1},
        {TUMBLE_STRING, 3, .text = "a\0\xff"},
        {TUMBLE_VECTOR, .floats = {1, 2, 3}},
        {TUMBLE_POSE, .floats = {4, 5, 6, 0, 1, 0, 0}},
        {TUMBLE_COLOR, .integer = 0x123456},
        {TUMBLE_REFERENCE, .instance = talk(client)},
        {TUMBLE_MAP, 1},
        {TUMBLE_STRING, 1, .text = "k"},
        {TUMBLE_LIST, 2},
        {TUMBLE_LIST, 0},
        {TUMBLE_NUMBER, .number = 7},
        {TUMBLE_NIL},
    };
    cr_assert(tumble_send(client, talk(client), sent, COUNT_OF(sent)));
    cr_assert(await_event(client, TUMBLE_EVENT_REMOTE).instance == talk(client));
    cr_assert(tumble_remote_count(client) == COUNT_OF(sent));
    for (uint32_t i = 0; i < COUNT_OF(sent); i++) {
        TumbleValue a = sent[i], b = value_at(client, i);
        bool same = a.type == b.type && a.count == b.count && a.integer == b.integer && a.number == b.number &&
                    a.instance == b.instance && (!a.text || memcmp(a.text, b.text, a.count + 1) == 0);
        for (int k = 0; k < 7; k++) same = same && a.floats[k] == b.floats[k];
        cr_assert(same, "value %u differs", i);
    }
    served_expect_log(&served, "Main: A_B");
    served_expect_log(&served, "RemoteEvent");
    finish(&served, client);
}

Test(remote, a_reliable_one_names_only_what_the_client_holds) {
    /* It begins while the client is still joining, and each part lives for one tick. */
    Served served = serve(TALK "for i = 1, 3000 do workspace:add('Part', {position = Vector3.new(i, 0, 0)}) end "
                               "local player = Players.playerAdded:wait() "
                               "talk:send(player, 0, workspace:find('Part#3000'), storage:find('Secret'), script) "
                               "talk.received:wait() "
                               "for i = 1, 40, 2 do local part = workspace:add('Part') "
                               "  part:setAttribute('i', i) talk:broadcast(i, part) task.wait() "
                               "  talk:broadcast(i + 1, part) part:destroy() task.wait() end",
                          NULL);
    TumbleClient *client = served_connect(&served, "A", TUMBLE_PLAYER);
    await_event(client, TUMBLE_EVENT_REMOTE);
    cr_assert(tumble_state(client) == TUMBLE_JOINING && tumble_is_a(client, value_at(client, 1).instance, "Part"));
    cr_assert(value_at(client, 2).type == TUMBLE_NIL && value_at(client, 3).type == TUMBLE_NIL);
    await_state(client, TUMBLE_JOINED);
    say(client, "go");
    for (int i = 1; i <= 40; i++) {
        await_event(client, TUMBLE_EVENT_REMOTE);
        TumbleValue attribute;
        tumble_attribute(client, value_at(client, 1).instance, "i", &attribute);
        cr_assert(value_at(client, 0).integer == i && attribute.integer == ((i - 1) | 1), "message %d", i);
    }
    finish(&served, client);
}

Test(remote, send_reaches_one_player_and_broadcast_everyone) {
    Served served =
        serve(ECHO "talk.received:connect(function() talk:broadcast(#Players:getPlayers() .. ' play') end)", NULL);
    TumbleClient *watcher = join(&served, "W", TUMBLE_SPECTATOR), *other = join(&served, "B", TUMBLE_PLAYER);
    TumbleClient *client = join(&served, "A", TUMBLE_PLAYER);
    cr_assert(!tumble_send(watcher, talk(watcher), NULL, 0));
    say(client, "mine");
    expect_text(client, "mine");
    expect_text(client, "2 play");
    expect_text(other, "2 play");
    expect_text(watcher, "2 play");
    tumble_destroy(watcher);
    tumble_destroy(other);
    finish(&served, client);
}

Test(remote, an_unreliable_one_arrives_on_a_clean_link_whatever_its_size) {
    Served served = serve(ECHO "talk.reliable = false", NULL);
    TumbleClient *client = join(&served, "A", TUMBLE_PLAYER);
    char text[3000] = "short";
    for (int round = 0; round < 2; round++, memset(text, 'x', sizeof text - 1)) {
        say(client, text);
        expect_text(client, text);
    }
    finish(&served, client);
}

Test(remote, a_client_cannot_name_or_use_what_it_may_not_see) {
    Served served = serve(
        TALK "local hidden = storage:add('RemoteEvent') hidden.received:connect(function() talk:broadcast('leak') end) "
             "talk.received:connect(function(_, ...) local names = '' "
             "  for _, x in pairs({...}) do names = names .. x.className .. ' ' end talk:broadcast(names) end) "
             "storage:add('Folder', {name = 'Open', shared = true})",
        NULL);
    TumbleClient *client = join(&served, "A", TUMBLE_PLAYER);
    TumbleValue guesses[12];
    for (uint32_t i = 0; i < COUNT_OF(guesses); i++) {
        guesses[i] = (TumbleValue){TUMBLE_REFERENCE, .instance = instance_id_pack((InstanceId){i, 1})};
        if (guesses[i].instance == talk(client)) continue;
        Wire w = message_begin(&client->message, MESSAGE_REMOTE);
        wire_put(&w, 0);
        remote_write(&w, &(RemoteMessage){{i, 1}});
        message_send(client->sender, true, w.out);
    }
    cr_assert(tumble_send(client, talk(client), guesses, COUNT_OF(guesses)));
    expect_text(client, "Workspace Storage RemoteEvent Players Folder Player Character ");
    finish(&served, client);
}

Test(remote, too_large_or_too_many_ends_only_that_client) {
    Served served = serve(ECHO, (const char *const[]){"--max-remote-rate", "10", NULL});
    TumbleClient *client = join(&served, "Large", TUMBLE_PLAYER);
    char text[5000] = {0};
    cr_assert(!tumble_send(client, talk(client), &(TumbleValue){TUMBLE_STRING, sizeof text, .text = text}, 1));
    cr_assert(!tumble_send(client, talk(client), &(TumbleValue){TUMBLE_LIST, 1}, 1));
    cr_assert(!tumble_send(client, talk(client), &(TumbleValue){TUMBLE_NUMBER, .number = NAN}, 1));
    Wire w = message_begin(&client->message, MESSAGE_REMOTE);
    wire_put(&w, 0);
    RemoteValue large = {REMOTE_PLAIN, sizeof text, value_string(text)};
    remote_write(&w, &(RemoteMessage){instance_id_unpack(talk(client)), &large, 1});
    message_send(client->sender, true, w.out);
    await_state(client, TUMBLE_CLOSED);
    cr_assert(tumble_close_reason(client) == TUMBLE_CLOSE_MALFORMED);
    tumble_destroy(client);

    client = join(&served, "Many", TUMBLE_PLAYER);
    for (int i = 0; i < 200; i++) say(client, "again");
    await_state(client, TUMBLE_CLOSED);
    cr_assert(tumble_close_reason(client) == TUMBLE_CLOSE_FLOOD);
    tumble_destroy(client);

    client = join(&served, "Fair", TUMBLE_PLAYER);
    for (int i = 0; i < 10; i++) say(client, "fair");
    for (int i = 0; i < 10; i++) expect_text(client, "fair");
    finish(&served, client);
}

Test(remote, many_messages_in_one_tick_do_not_stop_the_script) {
    Served served = serve(ECHO "talk.received:connect(function() for _ = 1, 30000 do end error('bad request') end)",
                          (const char *const[]){"--script-budget", "100000", NULL});
    TumbleClient *client = join(&served, "A", TUMBLE_PLAYER);
    for (int i = 0; i < 50; i++) say(client, "again");
    for (int i = 0; i < 50; i++) expect_text(client, "again");
    finish(&served, client);
}

Test(remote, damaged_bytes_are_refused_or_valid) {
    const RemoteValue items[] = {{REMOTE_MAP, 1},
                                 {REMOTE_PLAIN, 2, value_string("ab")},
                                 {REMOTE_LIST, 2},
                                 {.value = value_pose(POSE_IDENTITY)},
                                 {.value = value_number(0.1)}};
    Random random = {1};
    RemoteValues values = {0};
    Bytes bytes = {0}, text = {0};
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        bytes.count = 0;
        Wire w = wire_writer(&bytes);
        remote_write(&w, &(RemoteMessage){{5, 1}, items, COUNT_OF(items)});
        for (int i = 0; i < round % 4; i++)
            bytes.items[random_below(&random, bytes.count)] = (uint8_t)random_bits(&random);
        w = wire_reader(bytes.items, round % 7 == 6 ? random_below(&random, bytes.count) : bytes.count);
        RemoteMessage message = remote_read(&w, &values, &text);
        accepted += !w.failed;
        for (uint32_t i = 0; !w.failed && i < message.count; i++) {
            RemoteValue item = message.values[i];
            if (!value_is_finite(item.value) || (item.value.type == TYPE_STRING && item.value.string[item.size]))
                cr_assert_fail("round %d", round);
        }
    }
    cr_assert(accepted > 4000 && accepted < 19000);
    array_free(&values);
    array_free(&bytes);
    array_free(&text);
}

static float x_at(const TumbleClient *client, TumbleId part, double tick) {
    TumblePose pose;
    cr_assert(tumble_pose_at(client, part, tick / TICKS_PER_SECOND, &pose));
    return pose.position[0];
}

Test(motion, a_tween_is_smooth_on_a_client_and_a_teleport_is_not_smeared) {
    Served served =
        serve(TALK "local a, b = workspace:add('Part', {name = 'A'}), workspace:add('Part', {name = 'B'}) "
                   "talk.received:wait() game:tween(a, {seconds = 100}, {position = Vector3.new(600, 0, 0)}) "
                   "task.wait(0.25) b:teleport(Vector3.new(5, 0, 0)) task.wait(0.25) talk:broadcast()",
              NULL);
    TumbleClient *client = join(&served, "A", TUMBLE_PLAYER);
    say(client, "go");
    double end = (double)await_event(client, TUMBLE_EVENT_REMOTE).tick;
    while ((double)tumble_tick(client) < end) await_event(client, TUMBLE_EVENT_SNAPSHOT);
    TumbleId a = tumble_find(client, tumble_workspace(client), "A"),
             b = tumble_find(client, tumble_workspace(client), "B");
    for (int step = 0; step < 24; step++) {
        double tick = end - 20 + step / 2.0;
        expect_near(x_at(client, a, tick + 0.5) - x_at(client, a, tick), 0.05, 0.01);
        cr_assert(x_at(client, b, tick) == 0 || x_at(client, b, tick) == 5);
    }
    cr_assert(x_at(client, b, end) == 5);
    finish(&served, client);
}

Test(players, a_kick_tells_the_client_why_and_then_the_scripts) {
    Served served = serve(TALK "local player = talk.received:wait() player:kick('too rude') "
                               "assert(Players.playerRemoving:wait() == player and not player.destroyed) task.wait() "
                               "talk:send(player, 'no error') print(player.destroyed and player.name .. ' is gone') "
                               "game:shutdown()",
                          NULL);
    TumbleClient *client = join(&served, "Ann", TUMBLE_PLAYER);
    say(client, "boo");
    await_state(client, TUMBLE_CLOSED);
    cr_assert(tumble_close_reason(client) == TUMBLE_CLOSE_KICKED && strcmp(tumble_close_text(client), "too rude") == 0);
    tumble_destroy(client);
    served_expect_log(&served, "Ann is gone");
    served_end(&served, false);
}

#define ANSWERS(word)                                                                                                  \
    TALK "local rule = require('Rules') talk.received:connect(function(_, n) talk:broadcast('" word                    \
         "' .. rule .. n) end) "                                                                                       \
         "print('" word "' .. rule .. ' runs') "

Test(reload, swaps_code_in_while_a_client_stays) {
    Served served = serve(ANSWERS("old") "local p = workspace:add('Part') game:tween(p, {repeats = -1}, {friction = 2})"
                                         "while task.wait() do workspace:setAttribute('old', game.tick) end",
                          (const char *const[]){"--reload", NULL});
    TumbleClient *client = join(&served, "A", TUMBLE_PLAYER);
    served_save(&served, "main.lua", "\nlocal = 1");
    served_expect_log(&served, "the old code goes on: main.lua:2:");
    say(client, "a");
    expect_text(client, "old1a");

    served_save(
        &served, "main.lua",
        ANSWERS(
            "new") "local function state() return workspace:getAttribute('old') + workspace:find('Part').friction end "
                   "local before = state() task.wait(0.1) print(state() == before and 'all is still')");
    served_expect_log(&served, "all is still");
    say(client, "b");
    expect_text(client, "new1b");

    served_save(&served, "rules.lua", "while true do end");
    served_expect_log(&served, "Rules: rules.lua:1: stopped");
    served_save(&served, "rules.lua", "return 2");
    served_expect_log(&served, "new2 runs");
    say(client, "c");
    expect_text(client, "new2c");
    finish(&served, client);
}

Test(output, a_flood_is_cut_short_and_a_runaway_sends_nothing) {
    Served served = serve(TALK "task.spawn(function() error('oops') end) for i = 1, 2000 do print(i) end "
                               "workspace:add('Script', {source = [[" ECHO "]]}) "
                               "Players.playerAdded:wait() while true do talk:broadcast('flood') end",
                          NULL);
    TumbleClient *client = served_connect(&served, "A", TUMBLE_PLAYER);
    await_state(client, TUMBLE_JOINED);
    say(client, "calm");
    expect_text(client, "calm");
    served_expect_log(&served, "Main: main.lua:1: oops");
    served_expect_log(&served, "were left out");
    finish(&served, client);
}
