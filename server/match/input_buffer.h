/* A jitter buffer, which gives each tick exactly one of a player's inputs however unevenly they arrive. */
#pragma once

#include "proto/play.h"

enum {
    INPUT_BUFFER_MAX_WAITING = 10,  /* beyond this, as after a blackout or from a fast clock, the oldest are dropped, */
    INPUT_BUFFER_USUAL_WAITING = 4, /* until this many are left; nor is the first taken before there are as many */
    INPUT_BUFFER_SILENCE_TICKS = 13, /* without a new input, before all is let go */
};

/* All zero is before the first input. */
typedef struct InputBuffer {
    uint64_t used, newest;
    uint32_t silent_ticks, window_ticks, least_spare[2];
    uint64_t late_ticks, dropped; /* since the start */
    bool predicts;
    uint64_t numbers[INPUT_BUFFER_MAX_WAITING]; /* of those in `waiting` */
    PlayerInput current;
    PlayerInput owed;                              /* the presses of dropped inputs, which the next one takes over */
    PlayerInput waiting[INPUT_BUFFER_MAX_WAITING]; /* by number, around a ring */
} InputBuffer;

/* Takes a SECTION_INPUT. False if it is malformed. */
bool input_buffer_receive(InputBuffer *buffer, Wire *section);
/* Once a tick. NULL until inputs have begun. */
const PlayerInput *input_buffer_next(InputBuffer *buffer);
/* The fewest inputs that were waiting in the last second. The client sets its pace by it. */
uint32_t input_buffer_spare(const InputBuffer *buffer);
