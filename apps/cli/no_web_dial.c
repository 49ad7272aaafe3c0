/* For a build without the web. */
#include "apps/cli/web_dial.h"
#include "client/client.h"

TumbleClient *web_dial(DialKind kind, NetAddress server, const TumbleOptions *options, LinkFaults faults) {
    (void)kind, (void)server, (void)faults;
    TumbleClient *client = core_create(options);
    core_close(client, TUMBLE_CLOSE_UNUSABLE, "this build has no web");
    return client;
}
