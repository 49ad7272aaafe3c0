/* Join tokens, after the connect tokens of Glenn Fiedler's netcode. A backend that shares the server's key gives a
 * client a secret, and a ticket that holds the same secret sealed for the server. See docs/internals/transport.md. */
#pragma once

#include "base/error.h"
#include "net/admission/claims.h"

#include <stddef.h>
#include <stdint.h>

enum {
    TOKEN_KEY_BYTES = 32,
    TOKEN_SECRET_BYTES = 32,
    TOKEN_NONCE_BYTES = 12,
    TOKEN_MAX_TICKET_BYTES = 800,
    TOKEN_MAX_SECONDS = 24 * 3600, /* until it expires, which is how long a server must remember it */
    TOKEN_TEXT_BYTES = 1152,
    TOKEN_KEY_TEXT_BYTES = 2 * TOKEN_KEY_BYTES + 1,
};

typedef struct TokenKey {
    uint8_t bytes[TOKEN_KEY_BYTES];
} TokenKey;

/* What a client holds. */
typedef struct Token {
    bool spectator;
    uint8_t secret[TOKEN_SECRET_BYTES], ticket[TOKEN_MAX_TICKET_BYTES];
    size_t ticket_bytes;
} Token;

/* Aborts if the system has no source of randomness. */
void secure_random(void *bytes, size_t count);

/* A new key, as its file holds it. */
void token_key_make(char text[TOKEN_KEY_TEXT_BYTES]);
bool token_key_read(const char *path, TokenKey *key, Error *err);

bool server_id_check(const char *id, Error *err);

Token token_make(const TokenKey *key, const Claims *claims);
/* The same from given randomness. */
Token token_seal(const TokenKey *key, const Claims *claims, const uint8_t secret[TOKEN_SECRET_BYTES],
                 const uint8_t nonce[TOKEN_NONCE_BYTES]);
/* Returns `text`. */
const char *token_format(const Token *token, char text[TOKEN_TEXT_BYTES]);
bool token_parse(const char *text, Token *token, Error *err);
/* False unless it was sealed with this key, and is well-formed. */
bool ticket_open(const TokenKey *key, const uint8_t *ticket, size_t count, Claims *claims,
                 uint8_t secret[TOKEN_SECRET_BYTES]);
