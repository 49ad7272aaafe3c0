/* The binding requests and responses of ICE (RFC 8445, RFC 8489), as far as a lite agent needs them. */
#pragma once

#include "net/address.h"

#include <stddef.h>

enum { STUN_MAX_BYTES = 160, STUN_ID_BYTES = 12, STUN_MAX_NAME_BYTES = 32 };

typedef struct StunMessage {
    bool is_request;                    /* or else it is a response */
    char name[STUN_MAX_NAME_BYTES + 1]; /* the receiver's half of the user name */
    const uint8_t *bytes;
    size_t signed_bytes; /* up to its MESSAGE-INTEGRITY */
} StunMessage;

/* RFC 7983 tells STUN from DTLS by the first byte. */
static inline bool stun_is_likely(const uint8_t *bytes) { return bytes[0] < 4; }
/* False unless it is a well-formed binding request or response that is signed. */
bool stun_read(const uint8_t *bytes, size_t count, StunMessage *message);
bool stun_is_signed_with(const StunMessage *message, const char *password);
/* Both return its length. */
size_t stun_write_response(const StunMessage *request, NetAddress sender, const char *password,
                           uint8_t to[STUN_MAX_BYTES]);
size_t stun_write_request(const char *name, const char *password, uint8_t to[STUN_MAX_BYTES]);
