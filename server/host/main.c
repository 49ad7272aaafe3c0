#include "server/host/daemon.h"

#include <signal.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--version") == 0) {
        puts("tumbled " TUMBLE_VERSION);
        return EXIT_SUCCESS;
    }
    /* Whoever reads the log may go away first. */
    signal(SIGPIPE, SIG_IGN);
    Settings settings;
    int status;
    if (settings_read(&settings, argc - 1, argv + 1, &status)) status = daemon_run(&settings);
    settings_free(&settings);
    return status;
}
