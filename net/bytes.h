/* Whole numbers of 1 to 8 bytes, the least significant first. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline void put_little(uint8_t *to, uint64_t number, size_t count) {
    for (size_t i = 0; i < count; i++) to[i] = (uint8_t)(number >> 8 * i);
}

static inline uint64_t get_little(const uint8_t *from, size_t count) {
    uint64_t number = 0;
    for (size_t i = 0; i < count; i++) number |= (uint64_t)from[i] << 8 * i;
    return number;
}

/* The same in the network's order. */
static inline void put_big(uint8_t *to, uint64_t number, size_t count) {
    for (size_t i = 0; i < count; i++) to[count - 1 - i] = (uint8_t)(number >> 8 * i);
}

static inline uint64_t get_big(const uint8_t *from, size_t count) {
    uint64_t number = 0;
    for (size_t i = 0; i < count; i++) number = number << 8 | from[i];
    return number;
}
