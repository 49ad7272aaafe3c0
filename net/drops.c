#include "net/drops.h"

static const struct {
    const char *label, *text;
} drops[NET_DROP_COUNT] = {
    [NET_DROP_VERSION] = {"version", "client and server share no version of the handshake"},
    [NET_DROP_TOKEN_MISSING] = {"token_missing", "the server needs a token"},
    [NET_DROP_TOKEN_UNWANTED] = {"token_unwanted", "the server has no key, and so takes no token"},
    [NET_DROP_TOKEN_FORGED] = {"token_forged", "the token is damaged, or was not made with the server's key"},
    [NET_DROP_TOKEN_EXPIRED] = {"token_expired", "the token has expired"},
    [NET_DROP_TOKEN_USED] = {"token_used", "the token has been used"},
    [NET_DROP_TOKEN_WRONG_SERVER] = {"token_wrong_server", "the token is for another server"},
    [NET_DROP_TOKEN_LIFETIME] = {"token_lifetime", "the token expires more than a day from now"},
    [NET_DROP_GONE] = {"gone", "the connection was lost, and the server no longer knows it"},
    [NET_DROP_MALFORMED] = {"malformed"},
    [NET_DROP_OVERSIZED] = {"oversized"},
    [NET_DROP_STRANGER] = {"stranger"},
    [NET_DROP_UNPROVED] = {"unproved"},
    [NET_DROP_TAMPERED] = {"tampered"},
    [NET_DROP_REPLAYED] = {"replayed"},
    [NET_DROP_RATE] = {"rate"},
    [NET_DROP_HANDSHAKE_RATE] = {"handshake_rate"},
    [NET_DROP_HANDSHAKE_TIMEOUT] = {"handshake_timeout"},
    [NET_DROP_ADDRESS_LIMIT] = {"address_limit"},
    [NET_DROP_NO_ROOM] = {"no_room"},
};

const char *net_drop_label(NetDrop drop) { return drops[drop].label; }

const char *net_refusal_text(uint32_t refusal) {
    return refusal < NET_DROP_COUNT && drops[refusal].text ? drops[refusal].text : "the server refused the connection";
}
