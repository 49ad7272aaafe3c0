#include "server/match/own_state.h"

#include "world/assembly.h"
#include "world/character/forces.h"
#include "world/character/proxy.h"

OwnState own_state_of(const InputBuffer *inputs, const World *world, InstanceId id) {
    OwnState own = {world->tick, inputs->used, input_buffer_spare(inputs)};
    const Character *character = world_character(world, id);
    if (!character || !character->settings.instance.active) return own;
    own.character = id;
    own.jumps = character->jumps;
    own.steered = character->steering.kind != STEER_NONE;
    own.move[0] = character->used.move[0];
    own.move[1] = character->used.move[1];
    own.state = character->state;
    own.client_moved = character->client_moved;
    own.launches = character->launches;
    own.launch = character->launch;
    if (character_active_proxy(character))
        own.load =
            max_f(character_total_mass(world, character) - character_inertia(world, &character->settings.params), 0);
    const Part *ground = world_part(world, character->state.ground);
    if (!ground || world_part_sleeping(world, ground)) return own;
    const Part *root = world_part_root(world, ground);
    own.base = (MovingBase){root->instance.id, world_part_pose(world, root), world_part_velocity(world, root)};
    return own;
}

static void add_forces(Wire *w, OwnState *own, const Viewer *viewer) {
    if (!viewer_may_see(viewer, own->state.shove.other)) own->state.shove.speed = 0;
    if (own->load + own->state.landing_speed + own->state.shove.speed == 0) return;
    uint32_t block = wire_open_block(w, OWNED_SECTION_FORCES);
    wire_own_forces(w, own);
    wire_close_block(w, block);
}

uint32_t own_state_send(Session *session, Bytes *scratch) {
    const Match *match = session->match;
    const World *world = sim_world(match->def.sim);
    const Player *player = players_find(sim_players(match->def.sim), world, session->number);
    OwnState own = own_state_of(session->inputs, world, player ? player->character : NO_INSTANCE);
    own.user_id = player ? player->user_id : session->user_id;
    if (!viewer_may_see(session->viewer, own.state.ground)) own.state.ground = own.base.root = NO_INSTANCE;
    if (!viewer_may_see(session->viewer, own.base.root)) own.base = (MovingBase){0};
    Wire w = message_begin(scratch, MESSAGE_OWN_STATE);
    wire_own_state(&w, &own);
    Sender sender = session_sender(session);
    uint32_t bytes = 0;
    if (player && session->inputs->predicts) {
        if (!session->owned) session->owned = memory_new(1, sizeof(OwnedFeed));
        add_forces(&w, &own, session->viewer);
        bytes = owned_feed_send(session->owned, world, player, session->viewer, sender, &w);
    }
    message_send(sender, false, scratch);
    session->own_state_bytes += bytes + scratch->count;
    return bytes + scratch->count;
}
