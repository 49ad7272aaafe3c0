/* How a command that joins a server gets its token: it is given one, or makes its own with the server's key. */
#pragma once

#include "base/flags.h"
#include "net/admission/token.h"

typedef struct Credentials {
    const char *token, *key_path, *server_id; /* from the flags; each may be NULL */
    TokenKey key;
    char server[TOKEN_MAX_SERVER_BYTES + 1], made[TOKEN_TEXT_BYTES];
    uint64_t first_user_id;
} Credentials;

/* Rows for a table of flags. A command that joins many times leaves the first out. */
#define CREDENTIALS_TOKEN_FLAG(credentials)                                                                            \
    { "--token", "TOKEN", FLAG_TEXT, &(credentials)->token, .help = "join with this token" }
#define CREDENTIALS_KEY_FLAGS(credentials)                                                                             \
    {"--token-key", "FILE", FLAG_TEXT, &(credentials)->key_path, .help = "make tokens with the server's key"}, {       \
        "--server-id", "ID", FLAG_TEXT, &(credentials)->server_id, .help = "the server that they name (its address)"   \
    }

/* Once the flags have been read. */
bool credentials_load(Credentials *credentials, const char *address, Error *err);
/* For TumbleOptions, until the next call; NULL without credentials. `user` counts from 0 within this process, whose
 * user ids begin at a random one, so that two commands do not take each other's Players. */
const char *credentials_token(Credentials *credentials, uint32_t user, const char *name, bool spectator);
