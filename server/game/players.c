#include "server/game/players.h"

#include "base/utf8.h"
#include "world/classes/team.h"

#include <stdio.h>
#include <string.h>

void players_init(Players *players, World *world) {
    *players = (Players){.instance = world->players = world_new(world, &players_class, NULL)};
    world_starter_player(world);
}

void players_free(Players *players) {
    map_free(&players->by_session);
    array_free(&players->kicks);
    characters_free(&players->characters);
}

static InstanceId smallest_team(const Players *players, const World *world) {
    InstanceId smallest = NO_INSTANCE;
    uint32_t least = UINT32_MAX;
    array_each(const InstanceId, id, &world->crowd->teams) {
        if (!least || !((const Team *)world_instance(world, *id))->auto_assign) continue;
        uint32_t count = 0;
        world_each_child(world, child, players->instance)
            count += child->class == &player_class && instance_id_equal(((const Player *)child)->team, *id);
        if (count < least) least = count, smallest = *id;
    }
    return smallest;
}

Player *players_join(Players *players, World *world, uint32_t session, uint64_t user_id, const char *name) {
    Player *player = players_find(players, world, session) ? NULL : (Player *)world_new(world, &player_class, NULL);
    if (!player) return NULL;
    char fit[WORLD_MAX_NAME_BYTES + 1];
    snprintf(fit, sizeof fit, "%s", name);
    utf8_repair(fit);
    for (char *reserved = fit; (reserved = strpbrk(reserved, "/#"));) *reserved = '_';
    world_rename(world, &player->instance, fit, NULL); /* an empty name leaves "Player" */
    player->user_id = user_id;
    player->session = session;
    player->team = smallest_team(players, world);
    world_set_parent(world, &player->instance, players->instance, NULL);
    map_put(&players->by_session, session, player->instance.id.index);
    return player;
}

Player *players_find(const Players *players, const World *world, uint32_t session) {
    return (Player *)world_at(world, map_get(&players->by_session, session));
}

Kick *players_kick(Players *players, Player *player, const char *reason) {
    if (player->kicked) return NULL;
    player->kicked = true;
    Kick kick = {player->session};
    snprintf(kick.reason, sizeof kick.reason, "%s", reason);
    utf8_repair(kick.reason);
    array_push(&players->kicks, kick);
    return &array_last(&players->kicks);
}

void players_leave(Players *players, World *world, Player *player) {
    uint32_t kept = 0;
    array_each(const Kick, kick, &players->kicks)
        if (kick->session != player->session) players->kicks.items[kept++] = *kick;
    players->kicks.count = kept;
    map_remove(&players->by_session, player->session);
    Instance *character = world_instance(world, player->character);
    if (character) world_destroy(world, character);
    Instance *backpack = world_instance(world, player->backpack);
    if (backpack) world_destroy(world, backpack);
    world_destroy(world, &player->instance);
}
