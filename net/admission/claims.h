#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TOKEN_MAX_NAME_BYTES = 64, TOKEN_MAX_SERVER_BYTES = 128, TOKEN_MAX_CLAIMS_BYTES = 512 };

/* What a backend vouches for in a token. */
typedef struct Claims {
    uint64_t expires; /* seconds since 1970 */
    uint64_t user_id; /* at most INT64_MAX */
    bool spectator;
    char name[TOKEN_MAX_NAME_BYTES + 1], server[TOKEN_MAX_SERVER_BYTES + 1];
    char json[TOKEN_MAX_CLAIMS_BYTES + 1]; /* the game's own claims; may be empty */
} Claims;
