#include "apps/cli/commands.h"
#include "base/array.h"
#include "base/flags.h"
#include "base/suggest.h"

#include <errno.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int count, char **words);
    const char *summary;
} commands[] = {
    {"new", command_new, "start a project in a folder"},
    {"import", command_import, "turn a glTF or FBX scene into a world file"},
    {"check", command_check, "report every fault in a world and its scripts"},
    {"test", command_test, "run a game's tests, in simulated time"},
    {"sim", command_sim, "run a world offline and print its states as JSON Lines"},
    {"replay", command_replay, "run a recording again, and print or serve it"},
    {"schema", command_schema, "print the reference, a JSON Schema of worlds, or types for Lua and TypeScript"},
    {"view", command_view, "serve a local page to watch and play in"},
    {"watch", command_watch, "join a server as a spectator and print what it sends"},
    {"token", command_token, "make a key, or a token for one join"},
    {"ctl", command_ctl, "look into a running server, and steer it"},
    {"bots", command_bots, "load a server with many players"},
};

static void print_usage(FILE *to) {
    fputs("usage: tumble COMMAND [arguments]\n\n", to);
    for (size_t i = 0; i < COUNT_OF(commands); i++) fprintf(to, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\nEach command has --help; tumble --version prints the release.\n", to);
}

/* Output that was cut short, as by a full disk, must not pass for a result. */
static int finish(int status) {
    bool flushed = fflush(stdout) == 0;
    if (flushed && !ferror(stdout)) return status;
    fprintf(stderr, "tumble: cannot write to standard output%s%s\n", flushed ? "" : ": ",
            flushed ? "" : strerror(errno));
    return status ? status : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_REFUSED;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("tumble " TUMBLE_VERSION);
        return EXIT_SUCCESS;
    }
    Suggestion suggestion = {.typed = argv[1]};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0) return finish(commands[i].run(argc - 2, argv + 2));
        suggestion_offer(&suggestion, commands[i].name);
    }
    fprintf(stderr, "tumble: unknown command \"%s\"%s\nSee tumble --help.\n", argv[1], suggestion.hint);
    return EXIT_REFUSED;
}
