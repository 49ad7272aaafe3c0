#include "server/match/arrivals.h"

#include "world/assembly.h"
#include "world/character/character.h"
#include "world/character/crowd.h"

enum { MAX_HELD_EVENTS = 64 };

void arrival_begin(Session *session) {
    const World *world = sim_world(session->match->def.sim);
    const Crowd *crowd = world->crowd;
    Vec3 point = VEC3_ZERO;
    for (uint32_t tried = 0; tried < crowd->spawns.count && !session->spawn.generation; tried++) {
        InstanceId id = crowd->spawns.items[session->match->spawn_turn++ % crowd->spawns.count];
        const SpawnLocation *spawn = (const SpawnLocation *)world_instance(world, id);
        if (spawn->enabled) session->spawn = id, point = world_part_pose(world, &spawn->part).position;
    }
    session->arriving = true;
    viewer_await_surroundings(session->viewer, point);
}

void arrival_end(Session *session) {
    gate_join(&session->match->gate, session->entrant, session->number);
    array_last(&session->match->input.events).spawn = session->spawn;
    session->arriving = false;
    session->match->arrivals++;
}

void arrival_try_to_end(Session *session) {
    bool has_room = session->match->arrivals < ARRIVALS_PER_TICK;
    if ((has_room && viewer_has_surroundings(session->viewer)) || session->remotes.count >= MAX_HELD_EVENTS)
        arrival_end(session);
}

void arrivals_tell_viewers(const Match *match) {
    const Sim *sim = match->def.sim;
    array_each(Session *const, session, &match->players) {
        if (!*session || (*session)->arriving) continue;
        const Player *player = players_find(sim_players(sim), sim_world(sim), (*session)->number);
        if (player) viewer_set_player((*session)->viewer, player->instance.id, player->character);
    }
}
