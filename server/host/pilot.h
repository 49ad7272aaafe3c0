/* One player's end of the server: a jitter buffer that gives each tick exactly one input, and the state that tells
 * their client how its prediction fared. It has no socket and no clock. */
#pragma once

#include "proto/play.h"
#include "server/host/owned_feed.h"

enum {
    PILOT_MAX_WAITING = 10,   /* beyond this, as after a blackout or from a fast clock, the oldest are dropped, */
    PILOT_USUAL_WAITING = 4,  /* until this many are left; nor is the first taken before there are as many */
    PILOT_SILENCE_TICKS = 13, /* without a new input, before all is let go */
};

/* All zero is before the first input. */
typedef struct Pilot {
    uint64_t used, newest;
    uint32_t silent_ticks, window_ticks, least_spare[2];
    uint64_t late_ticks, dropped; /* since the start */
    bool predicts;
    uint64_t numbers[PILOT_MAX_WAITING]; /* of those in `waiting` */
    PlayerInput current;
    PlayerInput owed;                       /* the presses of dropped inputs, which the next one takes over */
    PlayerInput waiting[PILOT_MAX_WAITING]; /* by number, around a ring */
    OwnedFeed feed;
} Pilot;

/* These send for the memory that every tick reads, and then for the next input. */
void pilot_expect(const Pilot *pilot);
void pilot_expect_next(const Pilot *pilot);
/* Takes a SECTION_INPUT. False if it is malformed. */
bool pilot_receive(Pilot *pilot, Wire *section);
/* Once a tick. NULL until inputs have begun. */
const PlayerInput *pilot_next(Pilot *pilot);
/* After the tick. `character` may be NO_INSTANCE. */
OwnState pilot_own_state(const Pilot *pilot, const World *world, InstanceId character);
/* Sends that, and what the player owns, ahead of a snapshot. `player` may be NULL. Returns the bytes. */
uint32_t pilot_send_state(Pilot *pilot, const World *world, const Player *player, const Viewer *viewer, Sender sender,
                          Bytes *scratch);
