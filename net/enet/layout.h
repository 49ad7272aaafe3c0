/* The datagrams that are not ENet's own. docs/internals/transport.md specifies them. */
#pragma once

#include "net/enet/cipher.h"

/* The first byte. Each has the bit with which ENet would mark a compressed datagram, which is never sent. */
enum {
    KIND_NOT_ENET = 0x40,
    KIND_KNOCK = 0x41,     /* to the server: nonce, version, padding */
    KIND_CHALLENGE = 0x42, /* to a client: nonce, cookie */
    KIND_REQUEST = 0x43,   /* to the server: nonce, cookie, the ticket's length, the ticket, ENet's connect */
    KIND_REFUSAL = 0x44,   /* to a client: nonce, a NetDrop, why a connection that is gone was closed */
    KIND_RETURN = 0x45,    /* to the server: nonce, cookie, ENet's peer id */
    KIND_SEALED = 0x50,    /* the low four bits and the next byte are the receiver's peer id */
};

enum {
    HANDSHAKE_VERSION = 1,
    NONCE_BYTES = 16,
    COOKIE_BYTES = 8,
    AT_NONCE = 1,
    AT_COOKIE = AT_NONCE + NONCE_BYTES, /* or the version, or the refusal */
    CHALLENGE_BYTES = AT_COOKIE + COOKIE_BYTES,
    KNOCK_BYTES = CHALLENGE_BYTES, /* padded, so that the answer is no longer */
    AT_REASON = AT_COOKIE + 1,
    REFUSAL_BYTES = AT_REASON + 1,
    AT_NUMBER = CHALLENGE_BYTES, /* two bytes: a ticket's length, or a peer id */
    AT_TICKET = AT_NUMBER + 2,
    RETURN_BYTES = AT_NUMBER + 2,
    SALT_BYTES = NONCE_BYTES + COOKIE_BYTES,
    SEALED_PREFIX_BYTES = 2,
    SEALED_OVERHEAD = SEALED_PREFIX_BYTES + CIPHER_OVERHEAD,
};
