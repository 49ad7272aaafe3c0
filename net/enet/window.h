/* Which of the latest sequence numbers have been seen. All zero is none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { WINDOW_NUMBERS = 1024 };

typedef struct Window {
    uint64_t newest;
    uint64_t seen[WINDOW_NUMBERS / 64]; /* around a ring */
} Window;

static inline uint64_t *window_word(Window *window, uint64_t number) {
    return &window->seen[number % WINDOW_NUMBERS / 64];
}

/* False if it has been seen, or is too old to tell. */
static inline bool window_take(Window *window, uint64_t number) {
    if (number + WINDOW_NUMBERS <= window->newest) return false;
    if (number > window->newest + WINDOW_NUMBERS) window->newest = number - WINDOW_NUMBERS;
    while (window->newest < number) {
        window->newest++;
        *window_word(window, window->newest) &= ~(UINT64_C(1) << window->newest % 64);
    }
    uint64_t *word = window_word(window, number), bit = UINT64_C(1) << number % 64;
    bool fresh = !(*word & bit);
    *word |= bit;
    return fresh;
}

/* The same from the number's low 16 bits. What is too old to tell is taken to be ahead, as after a long silence. */
static inline bool window_take_16(Window *window, uint16_t low) {
    uint16_t behind = (uint16_t)(window->newest - low);
    bool recent = behind < WINDOW_NUMBERS && behind <= window->newest;
    return window_take(window, recent ? window->newest - behind : window->newest + (uint16_t)-behind);
}
