/* One connection's keys, and what it has already received. A sealed datagram is a prefix, a sequence number, the
 * encrypted body and a tag that covers them all. */
#pragma once

#include "net/admission/token.h"
#include "net/drops.h"
#include "net/enet/window.h"

enum {
    CIPHER_SEQUENCE_BYTES = 5, /* 34 years at a thousand a second */
    CIPHER_TAG_BYTES = 16,
    CIPHER_OVERHEAD = CIPHER_SEQUENCE_BYTES + CIPHER_TAG_BYTES,
};

typedef struct Cipher {
    uint8_t send_key[32], receive_key[32];
    uint64_t sent;
    Window received;
} Cipher;

/* `salt` holds something fresh from each end. */
Cipher cipher_start(const uint8_t secret[TOKEN_SECRET_BYTES], const uint8_t *salt, size_t salt_bytes, bool server);
/* The body lies CIPHER_SEQUENCE_BYTES after the prefix, with room for the tag behind it. Returns the whole length. */
size_t cipher_seal_as(const Cipher *cipher, uint64_t sequence, uint8_t *datagram, size_t prefix_bytes,
                      size_t body_bytes);
/* With the next sequence number. None may be used twice. */
static inline size_t cipher_seal(Cipher *cipher, uint8_t *datagram, size_t prefix_bytes, size_t body_bytes) {
    return cipher_seal_as(cipher, cipher->sent++, datagram, prefix_bytes, body_bytes);
}
/* Writes `count` - `prefix_bytes` - CIPHER_OVERHEAD bytes of body. */
NetDrop cipher_open(Cipher *cipher, const uint8_t *datagram, size_t count, size_t prefix_bytes, uint8_t *body);
