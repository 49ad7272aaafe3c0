/* tumble_connect, which is all of the client that needs ENet and libsodium. */
#include "client/api/guard.h"
#include "client/api/lookup.h"

#include <stdio.h>

/* The second is a server's usual timeout and grace together. */
enum { DEFAULT_HANDSHAKE_MS = 10000, DEFAULT_TIMEOUT_MS = 30000 };

#define BLANKS " \t\r\n"

static void start(TumbleClient *client, const char *address, const TumbleOptions *options) {
    GUARD_VOID(client, start(client, address, options));
    TumbleOptions known;
    sized_read(&known, sizeof known, options);
    core_start(client, &known);
    if (options && !options->size) core_close(client, TUMBLE_CLOSE_UNUSABLE, "set the options' size to their sizeof");
    if (client->state == TUMBLE_CLOSED) return;
    Error err;
    Token token = {0};
    if (known.token && !token_parse(known.token, &token, &err)) {
        core_close(client, CLOSE_TOKEN, err.text);
        return;
    }
    if (known.token) client->role = token.spectator ? ROLE_SPECTATOR : ROLE_PLAYER;
    UdpClientDef def = {.handshake_ms = known.timeout_ms ? known.timeout_ms : DEFAULT_HANDSHAKE_MS,
                        .timeout_ms = known.timeout_ms ? known.timeout_ms : DEFAULT_TIMEOUT_MS,
                        .token = known.token ? &token : NULL,
                        .ping_ms = known.ping_ms};
    char trimmed[ADDRESS_BYTES]; /* a pasted address often has a space or a line's end */
    const char *first = address + strspn(address, BLANKS);
    int length = (int)strnlen(first, sizeof trimmed - 1);
    while (length && strchr(BLANKS, first[length - 1])) length--;
    snprintf(trimmed, sizeof trimmed, "%.*s", length, first);
    bool is_name;
    if (!net_address_parse_numeric(trimmed, &def.server, &is_name, &err))
        core_close(client, TUMBLE_CLOSE_UNUSABLE, err.text);
    else if (is_name)
        lookup_start(client, trimmed, &def);
    else
        lookup_connect(client, &def);
}

TumbleClient *tumble_connect(const char *address, const TumbleOptions *options) {
    TumbleClient *client = calloc(1, sizeof *client);
    if (!client) return guard_stand_in();
    client->guarded = true;
    start(client, address ? address : "", options);
    return client;
}

/* The last server knows the guest's secret, so the one that it names learns nothing that it could not have told. */
TumbleClient *tumble_follow(const TumbleClient *client) {
    if (!client->next_address) return NULL;
    TumbleOptions options = {sizeof options,
                             (int32_t)client->role,
                             client->name,
                             client->timeout_ms,
                             client->ping_ms,
                             client->next_token[0] ? client->next_token : NULL,
                             client->guest_secret[0] ? client->guest_secret : NULL};
    TumbleClient *next = tumble_connect(client->next_address, &options);
    if (client->play.prediction) tumble_predict(next);
    return next;
}

int32_t tumble_new_guest_secret(char *secret, uint32_t size) {
    uint8_t bytes[16];
    if (size <= 2 * sizeof bytes) return 0;
    secure_random(bytes, sizeof bytes);
    for (size_t i = 0; i < sizeof bytes; i++) snprintf(secret + 2 * i, 3, "%02x", bytes[i]);
    return 1;
}
