/* The tokens that have been used, each until it expires. Times are in seconds since 1970. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "net/drops.h"

enum { SPENT_MAX_TOKENS = 1 << 18 };

typedef struct SpentToken {
    uint64_t id, expires;
} SpentToken;

/* All zero is empty. */
typedef struct Spent {
    Map ids;
    Array(SpentToken) tokens;
    uint64_t swept;     /* when the expired were last forgotten */
    uint64_t forgotten; /* the latest expiry among those, so that setting the clock back revives none */
} Spent;

/* Whether this token could be used now. */
NetDrop spent_judge(Spent *spent, SpentToken token, uint64_t now);
void spent_add(Spent *spent, SpentToken token);
void spent_free(Spent *spent);
