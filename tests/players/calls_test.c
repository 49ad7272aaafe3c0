/* RemoteFunctions, and what clients are told of Players. */
#include "tests/players/game.h"

#include <string.h>

#define SCRIPT(source) "{'class': 'Script', 'source': '" source "'}"
#define LOCAL(source) "{'class': 'LocalScript', 'source': '" source "'}"
#define ASK "{'class': 'RemoteFunction', 'name': 'Ask', 'timeout': 1}"

typedef struct Heard {
    TumbleClient *client;
    char text[1 << 12];
} Heard;

static void hear(void *context, const TumbleEvent *event) {
    Heard *heard = context;
    size_t length = strlen(heard->text), room = sizeof heard->text - length;
    TumbleValue value;
    if (event->kind == TUMBLE_EVENT_ANSWER) {
        tumble_remote_value(heard->client, 0, &value);
        snprintf(heard->text + length, room, "%d: %u values, %d\n", (int)event->other,
                 tumble_remote_count(heard->client), (int)value.integer);
    } else if (event->kind == TUMBLE_EVENT_CALL_FAILED) {
        snprintf(heard->text + length, room, "%d: %s\n", (int)event->other, event->name);
    } else if (event->kind >= TUMBLE_EVENT_PRINT) {
        snprintf(heard->text + length, room, "%s\n", event->name);
    }
}

static Contestant *join_hearing(Game *game, Heard *heard) {
    *heard = (Heard){0};
    game->listener = (Listener){hear, heard};
    Contestant *player = game_join(game, BAD_LINK, vec3(0, 3, 0));
    game->listener = (Listener){0};
    heard->client = player->client;
    return player;
}

static uint32_t ask(const Contestant *player, int64_t number) {
    return tumble_call(player->client, id_named(player->game, "Ask"), &(TumbleValue){TUMBLE_INTEGER, .integer = number},
                       1);
}

Test(calls, each_ends_once_in_an_answer_a_refusal_or_a_time_out) {
    Game *game =
        game_create("",
                    FLOOR ", " ASK ", " SCRIPT("local ask = workspace:find(`Ask`) task.wait(4) ask:handle(function() "
                                               "return 0 end) ask:handle(function(p, n) "
                                               "if n == 0 then pcall(ask.fail, ask, `no coins`) print(`went on`) end "
                                               "if n == 1 then task.cancel(coroutine.running()) end "
                                               "task.wait(n / 10) print(n) return n * 2, p end)"),
                    NULL, 1);
    Heard heard;
    Contestant *player = join_hearing(game, &heard);
    cr_assert_eq(ask(player, 5), 1);
    game_run(game, 120);
    for (const int64_t *n = (int64_t[]){15, 5, 0, 1, -1}; *n >= 0; n++) ask(player, *n);
    game_run(game, 180);
    cr_assert_str_eq(heard.text, "1: no script answers it\n4: no coins\n5: the script failed\n3: 2 values, 10\n"
                                 "2: the script did not answer in time\n");
    cr_assert_str_eq(game->printed, "5\n15\n");
    cr_assert(!tumble_send(player->client, id_named(game, "Ask"), NULL, 0) &&
              !tumble_call(player->client, id_named(game, "Floor"), NULL, 0));
    game_destroy(game);
}

Test(calls, fail_in_the_client_when_the_link_is_dead_and_on_the_server_when_there_are_too_many) {
    Game *game = game_create(
        "", FLOOR ", " ASK ", " SCRIPT("workspace:find(`Ask`):handle(function() task.wait(0.5) end)"), NULL, 1);
    Heard heard;
    Contestant *player = join_hearing(game, &heard);
    for (int i = 0; i < 33; i++) ask(player, 0);
    game_run(game, 180);
    cr_assert(strstr(heard.text, "33: too many calls") && strstr(heard.text, "32: 0 values"), "%s", heard.text);
    heard.text[0] = 0;
    player->up->faults.latency = 100;
    ask(player, 0);
    game_run(game, 260);
    cr_assert_str_eq(heard.text, "34: no answer came in time\n");
    game_destroy(game);
}

static bool has_attribute(const TumbleClient *client, TumbleId instance, const char *name) {
    return tumble_attribute(client, instance, name, &(TumbleValue){0});
}

Test(players, keep_their_attributes_and_children_private_until_the_game_shares_them) {
    Game *game = game_create(
        "",
        FLOOR ", " SCRIPT(
            "Players:setAttribute(`secret`, 1) Players:add(`Folder`, {name = `Notes`}) "
            "Players.playerAdded:connect(function(p) p:setAttribute(`secret`, workspace) p:setAttribute(`kills`, 1) "
            "p:add(`Folder`, {name = `Notes`}) p:add(`Folder`, {name = `Wallet`, shared = true, replication = "
            "`chosen`}):showTo(p) end) "
            "task.wait(6) Players.sharedAttributes = {`kills`} task.wait(1) Players:find(`A`).shared = true "
            "task.wait(1) Players.sharedAttributes = {} Players:find(`A`).shared = false"),
        NULL, 1);
    TumbleClient *own = game_join(game, BAD_LINK, vec3(0, 3, 0))->client,
                 *other = game_join(game, BAD_LINK, vec3(9, 3, 0))->client;
    tumble_set_checking(other, true);
    TumbleId players = tumble_players(other), a = tumble_find(other, players, "A");
    cr_assert(a && a == tumble_player(own) && tumble_player(other) == tumble_find(other, players, "B"));
    cr_assert(!tumble_attribute_name(other, a, 0) && !tumble_attribute_name(own, a, 0) &&
              !tumble_attribute_name(own, players, 0));
    cr_assert(tumble_find(own, a, "Wallet") && !tumble_find(other, a, "Wallet") && !tumble_find(own, a, "Notes") &&
              !tumble_find(own, players, "Notes"));
    game_run(game, 110);
    cr_assert(has_attribute(other, a, "kills") && !has_attribute(other, a, "secret"));
    game_run(game, 60);
    cr_assert(has_attribute(other, a, "secret") && !has_attribute(other, tumble_player(other), "secret"));
    game_run(game, 90);
    cr_assert(!tumble_attribute_name(other, a, 0));
    cr_assert(tumble_stat(other, TUMBLE_STAT_CHECKS) > 0 && tumble_stat(other, TUMBLE_STAT_CHECKS_FAILED) == 0);
    game_destroy(game);
}

#if CLIENT_LUA
Test(local_scripts, call_the_server_and_see_players_come_and_go) {
    Game *game = game_create(
        "",
        FLOOR ", " ASK ", {'class': 'Team', 'name': 'Red'}, " SCRIPT(
            "local ask = workspace:find(`Ask`) ask:handle(function(p, n) return n and n + 1 or ask:fail(`no`), p end) "
            "Players.sharedAttributes = {`kills`} Players.playerAdded:connect(function(p) p:setAttribute(`kills`, "
            "p.userId) "
            "if p.userId == 2 then task.wait(2) p:kick() end end)") ", " LOCAL("local me, ask = Players.localPlayer, "
                                                                               "workspace:find(`Ask`) local n, who = "
                                                                               "ask:call(1) "
                                                                               "print(n, who == me, me.team, "
                                                                               "me:getAttribute(`kills`), "
                                                                               "pcall(ask.call, ask)) "
                                                                               "local p = Players.playerAdded:wait() "
                                                                               "task.wait(0.5) "
                                                                               "print(p, p.userId, "
                                                                               "p:getAttribute(`kills`), "
                                                                               "#me.team:getPlayers(), "
                                                                               "Players:getPlayerFromCharacter(p."
                                                                               "character)) "
                                                                               "print(Players.playerRemoving:wait()) "
                                                                               "task.wait(0.1) "
                                                                               "print(#Players:getPlayers())"),
        NULL, 1);
    Heard heard;
    join_hearing(game, &heard);
    TumbleClient *other = local_server_join(&game->server, (LinkFaults){0}, &game->random,
                                            &(Claims){.user_id = 2, .name = "B"}, vec3(9, 3, 0));
    game_run(game, 180);
    cr_assert_str_eq(heard.text, "2\ttrue\tRed\t1\tfalse\tno\nB\t2\t2\t2\tB\nB\n1\n");
    tumble_destroy(other);
    game_destroy(game);
}
#endif
