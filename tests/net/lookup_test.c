/* Connecting by name, with a resolver that answers only when the test lets it. */
#include "client/tumble_client.h"
#include "net/enet/layout.h"
#include "net/enet/socket.h"
#include "net/socket_address.h"

#include <criterion/criterion.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static atomic_bool may_answer;
static atomic_int answered;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
typedef int Resolver(const char *host, const char *service, const struct addrinfo *hints, struct addrinfo **found);
Resolver __real_getaddrinfo, __wrap_getaddrinfo;

int __wrap_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints, struct addrinfo **found) {
    if (!strstr(host, ".test") || hints->ai_flags & AI_NUMERICHOST)
        return __real_getaddrinfo(host, service, hints, found);
    while (!may_answer) nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    answered++;
    return strcmp(host, "game.test") == 0 ? __real_getaddrinfo("127.0.0.1", service, hints, found) : EAI_NONAME;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void frame(TumbleClient *client) {
    tumble_wait(client, 1);
    for (TumbleEvent event; tumble_poll(client, 0, &event);) {
    }
}

#define FRAMES_UNTIL(client, condition)                                                                                \
    for (int tries = 0; !(condition); frame(client)) cr_assert(++tries < 20000)

Test(lookup, frames_go_on_until_the_name_is_found_and_then_it_knocks) {
    ENetSocket server = socket_open(loopback_address());
    char address[32];
    snprintf(address, sizeof address, "game.test:%d", socket_local_address(server).port);
    TumbleClient *client = tumble_connect(address, NULL);
    for (int i = 0; i < 5; i++) frame(client);
    cr_assert(tumble_state(client) == TUMBLE_CONNECTING && !socket_wait(server, ENET_SOCKET_NULL, 0));
    may_answer = true;
    uint8_t knock[KNOCK_BYTES];
    FRAMES_UNTIL(client, socket_receive(server, &(NetAddress){0}, knock, sizeof knock) == KNOCK_BYTES);
    cr_assert(knock[0] == KIND_KNOCK);
    tumble_destroy(client);
    enet_socket_destroy(server);
}

Test(lookup, an_unknown_name_closes_the_client_and_is_named) {
    may_answer = true;
    TumbleClient *client = tumble_connect("typo.test:7777", NULL);
    FRAMES_UNTIL(client, tumble_state(client) == TUMBLE_CLOSED);
    cr_assert(tumble_close_reason(client) == TUMBLE_CLOSE_UNUSABLE && strstr(tumble_close_text(client), "typo.test"));
    tumble_destroy(client);
}

Test(lookup, a_silent_resolver_times_out_and_may_outlive_the_client) {
    TumbleClient *client = tumble_connect("game.test:7777", &(TumbleOptions){sizeof(TumbleOptions), .timeout_ms = 5});
    FRAMES_UNTIL(client, tumble_state(client) == TUMBLE_CLOSED);
    cr_assert(tumble_close_reason(client) == TUMBLE_CLOSE_LOST && !answered);
    tumble_destroy(client);
    may_answer = true;
    while (!answered) nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}
