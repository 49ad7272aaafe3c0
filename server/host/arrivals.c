#include "server/host/arrivals.h"

#include "world/assembly.h"
#include "world/character/character.h"
#include "world/character/crowd.h"

enum { MAX_HELD_EVENTS = 64 };

void arrival_begin(Session *session) {
    const World *world = session->all->world;
    const Crowd *crowd = world->crowd;
    Vec3 point = VEC3_ZERO;
    for (uint32_t tried = 0; tried < crowd->spawns.count && !session->spawn.generation; tried++) {
        InstanceId id = crowd->spawns.items[session->all->spawn_turn++ % crowd->spawns.count];
        const SpawnLocation *spawn = (const SpawnLocation *)world_instance(world, id);
        if (spawn->enabled) session->spawn = id, point = world_part_pose(world, &spawn->part).position;
    }
    session->arriving = true;
    viewer_await_surroundings(session->viewer, point);
}

void arrival_try_to_end(Session *session) {
    if (!viewer_has_surroundings(session->viewer) && session->held.events.count < MAX_HELD_EVENTS) return;
    SimInput *input = &session->all->input;
    sim_input_join(input, session->peer, session->user_id, session->name);
    array_last(&input->events).spawn = session->spawn;
    array_each(const SimEvent, event, &session->held.events) sim_input_remote(input, session->peer, &event->message);
    sim_input_free(&session->held);
    session->arriving = false;
}

void arrivals_tell_viewers(const Sim *sim, const Sessions *sessions) {
    array_each(const Session, session, &sessions->by_peer) {
        if (session->state != SESSION_ADMITTED || session->role != ROLE_PLAYER || session->arriving) continue;
        const Player *player = players_find(sim_players(sim), sim_world(sim), session->peer);
        if (player) viewer_set_player(session->viewer, player->instance.id, player->character);
    }
}
