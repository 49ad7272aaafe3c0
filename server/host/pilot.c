#include "server/host/pilot.h"

#include "base/prefetch.h"
#include "world/assembly.h"
#include "world/character/character.h"

enum { WINDOW_TICKS = TICKS_PER_SECOND / 2 };

static void drop_up_to(Pilot *pilot, uint64_t last) {
    for (uint32_t i = 0; i < PILOT_MAX_WAITING; i++)
        if (pilot->numbers[i] > pilot->used && pilot->numbers[i] <= last)
            input_add_presses(&pilot->owed, &pilot->waiting[i]);
    pilot->dropped += last - pilot->used;
    pilot->used = last;
}

void pilot_expect(const Pilot *pilot) {
    preload_bytes(pilot, offsetof(Pilot, current.actions));
    preload_bytes(&pilot->owed, offsetof(PlayerInput, actions));
}

void pilot_expect_next(const Pilot *pilot) {
    preload_bytes(&pilot->waiting[(pilot->used + 1) % PILOT_MAX_WAITING], offsetof(PlayerInput, actions));
}

bool pilot_receive(Pilot *pilot, Wire *section) {
    InputRun run;
    run.newest = run.count = 0;
    wire_input_run(section, &run);
    if (section->failed) return false;
    if (run.newest <= pilot->newest || !run.count) return true;
    if (run.newest - pilot->used > PILOT_MAX_WAITING) drop_up_to(pilot, run.newest - PILOT_USUAL_WAITING);
    for (uint32_t i = 0; i < run.count; i++) {
        uint64_t number = run.newest - run.count + 1 + i;
        if (number <= pilot->newest) continue;
        if (number <= pilot->used) {
            input_add_presses(&pilot->owed, &run.inputs[i]);
            continue;
        }
        input_copy(&pilot->waiting[number % PILOT_MAX_WAITING], &run.inputs[i]);
        pilot->numbers[number % PILOT_MAX_WAITING] = number;
    }
    pilot->newest = run.newest;
    pilot->predicts |= run.predicts;
    pilot->silent_ticks = 0;
    return true;
}

static void note_spare(Pilot *pilot) {
    uint32_t spare = (uint32_t)(pilot->newest - pilot->used);
    if (!pilot->window_ticks) pilot->least_spare[0] = spare;
    if (pilot->window_ticks++ % WINDOW_TICKS == 0)
        pilot->least_spare[1] = pilot->least_spare[0], pilot->least_spare[0] = spare;
    if (spare < pilot->least_spare[0]) pilot->least_spare[0] = spare;
}

/* A late input is not skipped: the last one stands in, and the buffer is one deeper from then on. */
const PlayerInput *pilot_next(Pilot *pilot) {
    if (!pilot->newest) return NULL;
    pilot->silent_ticks += pilot->silent_ticks < PILOT_SILENCE_TICKS;
    if (!pilot->used && pilot->newest < PILOT_USUAL_WAITING && pilot->silent_ticks < PILOT_USUAL_WAITING) return NULL;
    bool due = pilot->used < pilot->newest;
    pilot->used += due;
    if (due && pilot->numbers[pilot->used % PILOT_MAX_WAITING] == pilot->used) {
        input_copy(&pilot->current, &pilot->waiting[pilot->used % PILOT_MAX_WAITING]);
        input_add_presses(&pilot->current, &pilot->owed);
        input_release(&pilot->owed);
    } else {
        pilot->late_ticks++;
        pilot->current.mover.buttons &= (uint8_t)~BUTTON_JUMP;
        pilot->current.seen_tick += pilot->current.seen_tick > 0;
        if (pilot->silent_ticks == PILOT_SILENCE_TICKS) input_release(&pilot->current);
    }
    note_spare(pilot);
    return &pilot->current;
}

OwnState pilot_own_state(const Pilot *pilot, const World *world, InstanceId id) {
    uint32_t spare = pilot->least_spare[pilot->least_spare[1] < pilot->least_spare[0]];
    OwnState own = {world->tick, pilot->used, spare};
    const Character *character = world_character(world, id);
    if (!character || !character->settings.instance.active) return own;
    own.character = id;
    own.jumps = character->jumps;
    own.steered = character->steering.kind != STEER_NONE;
    own.move[0] = character->used.move[0];
    own.move[1] = character->used.move[1];
    own.state = character->state;
    own.led = character->led;
    own.launches = character->launches;
    own.launch = character->launch;
    const Part *ground = world_part(world, character->state.ground);
    if (!ground || world_part_sleeping(world, ground)) return own;
    const Part *root = world_part_root(world, ground);
    own.base = (MovingBase){root->instance.id, world_part_pose(world, root), world_part_velocity(world, root)};
    return own;
}

uint32_t pilot_send_state(Pilot *pilot, const World *world, const Player *player, const Viewer *viewer, Sender sender,
                          Bytes *scratch) {
    OwnState own = pilot_own_state(pilot, world, player ? player->character : NO_INSTANCE);
    own.user_id = player ? player->user_id : 0;
    Wire w = message_begin(scratch, MESSAGE_OWN_STATE);
    wire_own_state(&w, &own);
    uint32_t told = player && pilot->predicts ? owned_feed_send(&pilot->feed, world, player, viewer, sender, &w) : 0;
    message_send(sender, false, scratch);
    return told + scratch->count;
}
