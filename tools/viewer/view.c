/* tumble view */
#include "base/array.h"
#include "base/flags.h"
#include "tools/tumble/commands.h"
#include "tools/viewer/site.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#define DEFAULT_LISTEN "127.0.0.1:7780"
#define DEFAULT_THREE "/usr/share/javascript/three/three.module.js"

enum { MAX_THREE_BYTES = 8 << 20 };

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

/* NULL with a reason. */
static char *read_three(const char *path, size_t *size, Error *err) {
    FILE *file = fopen(path, "rb");
    char *text = memory_new(MAX_THREE_BYTES + 1, 1);
    *size = file ? fread(text, 1, MAX_THREE_BYTES, file) : 0;
    const char *cause = !file || ferror(file) ? strerror(errno) : "it is not the module build of three.js";
    if (file) fclose(file);
    if (*size < MAX_THREE_BYTES && strstr(text, "export {") && strstr(text, "InstancedBufferGeometry")) return text;
    error_set(err, "%s: %s. Install the package libjs-three, or name three.module.js of release 111 with --three", path,
              cause);
    free(text);
    return NULL;
}

static bool read_addresses(const char *server, const char *listen, SiteDef *def, Error *err) {
    if (!net_address_parse(server, &def->server, err)) return false;
    if (!def->server.port) return fail(err, "%s: a server's port is not 0", server);
    if (!net_address_parse(listen ? listen : DEFAULT_LISTEN, &def->listen, err)) return fail_in(err, "--listen: ");
    def->any_port = !listen;
    return net_address_is_loopback(def->listen) ||
           fail(err, "--listen: whoever reaches the viewer can play, so it listens only on loopback");
}

/* The signals stay blocked, and are looked for between turns. */
static bool is_stopped(void) {
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        if (sigismember(&pending, stop_signals[i])) return true;
    return false;
}

static void serve(Site *site, const char *server) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) sigaddset(&blocked, stop_signals[i]);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    char address[NET_ADDRESS_TEXT_BYTES];
    printf("Open http://%s/ to watch and play %s\n", net_address_format(site_address(site), address), server);
    fflush(stdout);
    while (!is_stopped()) site_run(site);
    site_destroy(site);
}

int command_view(int count, char **words) {
    const char *server = NULL, *listen = NULL, *three_path = DEFAULT_THREE;
    SiteDef def = {0};
    const Flag flags[] = {
        {"HOST:PORT", .type = FLAG_TEXT, .value = &server, .required = true, .help = "the server's game address"},
        {"--listen", "HOST:PORT", FLAG_TEXT, &listen,
         .help = "the page's address, on loopback (" DEFAULT_LISTEN ", or else a free port)"},
        CREDENTIALS_TOKEN_FLAG(&def.credentials),
        CREDENTIALS_KEY_FLAGS(&def.credentials),
        {"--three", "FILE", FLAG_TEXT, &three_path, .help = "three.js (" DEFAULT_THREE ")"},
    };
    CommandLine line = {"tumble view", "Serves a local page to watch and play in.", flags, COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;

    Error err;
    bool sound = read_addresses(server, listen, &def, &err) && credentials_load(&def.credentials, server, &err);
    char *three = sound ? read_three(three_path, &def.three_size, &err) : NULL;
    def.three = three;
    Site *site = three ? site_create(&def, &err) : NULL;
    status = site ? EXIT_SUCCESS : EXIT_REFUSED;
    if (site)
        serve(site, server);
    else
        fprintf(stderr, "tumble view: %s\n", err.text);
    free(three);
    return status;
}
