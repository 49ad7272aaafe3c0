/* The secret that the routes which reveal or change the world ask for. */
#pragma once

#include "base/log.h"

enum { ADMIN_TOKEN_MIN_BYTES = 16, ADMIN_TOKEN_MAX_BYTES = 256 };

/* Empty lets no one in. */
typedef struct AdminToken {
    char text[ADMIN_TOKEN_MAX_BYTES + 1];
} AdminToken;

bool admin_token_read(const char *path, AdminToken *token, Error *err);
bool admin_token_random(AdminToken *token, Error *err);
/* Writes a random one that only this user can read, unless the file exists. */
bool admin_token_make(const char *path, const Log *log, Error *err);
/* `authorization` is that header, or NULL. The time taken tells nothing of the token. */
bool admin_token_matches(const AdminToken *token, const char *authorization);
