#include "server/match/input_buffer.h"

enum { WINDOW_TICKS = TICKS_PER_SECOND / 2 };

static void drop_up_to(InputBuffer *buffer, uint64_t last) {
    for (uint32_t i = 0; i < INPUT_BUFFER_MAX_WAITING; i++)
        if (buffer->numbers[i] > buffer->used && buffer->numbers[i] <= last)
            input_add_presses(&buffer->owed, &buffer->waiting[i]);
    buffer->dropped += last - buffer->used;
    buffer->used = last;
}

bool input_buffer_receive(InputBuffer *buffer, Wire *section) {
    InputRun run;
    run.newest = run.count = 0;
    wire_input_run(section, &run);
    if (section->failed) return false;
    if (run.newest <= buffer->newest || !run.count) return true;
    if (run.newest - buffer->used > INPUT_BUFFER_MAX_WAITING)
        drop_up_to(buffer, run.newest - INPUT_BUFFER_USUAL_WAITING);
    for (uint32_t i = 0; i < run.count; i++) {
        uint64_t number = run.newest - run.count + 1 + i;
        if (number <= buffer->newest) continue;
        if (number <= buffer->used) {
            input_add_presses(&buffer->owed, &run.inputs[i]);
            continue;
        }
        input_copy(&buffer->waiting[number % INPUT_BUFFER_MAX_WAITING], &run.inputs[i]);
        buffer->numbers[number % INPUT_BUFFER_MAX_WAITING] = number;
    }
    buffer->newest = run.newest;
    buffer->predicts |= run.predicts;
    buffer->silent_ticks = 0;
    return true;
}

static void note_spare(InputBuffer *buffer) {
    uint32_t spare = (uint32_t)(buffer->newest - buffer->used);
    if (!buffer->window_ticks) buffer->least_spare[0] = spare;
    if (buffer->window_ticks++ % WINDOW_TICKS == 0)
        buffer->least_spare[1] = buffer->least_spare[0], buffer->least_spare[0] = spare;
    if (spare < buffer->least_spare[0]) buffer->least_spare[0] = spare;
}

/* A late input is not skipped: the last one stands in, and the buffer is one deeper from then on. */
const PlayerInput *input_buffer_next(InputBuffer *buffer) {
    if (!buffer->newest) return NULL;
    buffer->silent_ticks += buffer->silent_ticks < INPUT_BUFFER_SILENCE_TICKS;
    if (!buffer->used && buffer->newest < INPUT_BUFFER_USUAL_WAITING &&
        buffer->silent_ticks < INPUT_BUFFER_USUAL_WAITING)
        return NULL;
    bool due = buffer->used < buffer->newest;
    buffer->used += due;
    if (due && buffer->numbers[buffer->used % INPUT_BUFFER_MAX_WAITING] == buffer->used) {
        input_copy(&buffer->current, &buffer->waiting[buffer->used % INPUT_BUFFER_MAX_WAITING]);
        input_add_presses(&buffer->current, &buffer->owed);
        input_release(&buffer->owed);
    } else {
        buffer->late_ticks++;
        buffer->current.mover.buttons &= (uint8_t)~BUTTON_JUMP;
        buffer->current.seen_tick += buffer->current.seen_tick > 0;
        if (buffer->silent_ticks == INPUT_BUFFER_SILENCE_TICKS) input_release(&buffer->current);
    }
    note_spare(buffer);
    return &buffer->current;
}

uint32_t input_buffer_spare(const InputBuffer *buffer) {
    return buffer->least_spare[buffer->least_spare[1] < buffer->least_spare[0]];
}
