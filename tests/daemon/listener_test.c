#include "server/daemon/listener.h"
#include "tests/expect.h"

#include <string.h>
#include <uv.h>

/* Stands in for libuv's, as it behaves where netlink sockets are forbidden. */
int uv_interface_addresses(uv_interface_address_t **addresses, int *count) {
    *addresses = NULL, *count = 0;
    return UV_EAFNOSUPPORT;
}

Test(listener, says_so_when_it_cannot_learn_the_addresses_that_tokens_name) {
    Settings settings = settings_defaults();
    settings.token_key = "game.key";
    cr_assert(net_address_parse("0.0.0.0:0", &settings.game_address, NULL));
    Error err;
    cr_assert(!listener_open(&settings, NULL, NULL, &err));
    cr_assert(strstr(err.text, "cannot learn this machine's addresses (address family not supported)"), "%s", err.text);
    cr_assert(strstr(err.text, "--server-id"));
}
