#include "base/log_queue.h"
#include "server/daemon/daemon.h"

#include <signal.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--version") == 0) {
        puts("tumbled " TUMBLE_VERSION);
        return EXIT_SUCCESS;
    }
    /* Whoever reads the log may go away first. */
    signal(SIGPIPE, SIG_IGN);
    Settings settings = {0};
    log_queue_start(&settings.log);
    int status;
    if (settings_read(&settings, argc - 1, argv + 1, &status)) status = daemon_run(&settings);
    settings_free(&settings);
    log_queue_flush();
    return status;
}
