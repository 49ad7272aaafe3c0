#include "tests/script/served.h"

#include "base/clock.h"
#include "server/daemon/daemon.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60, PATH_BYTES = 128 };

static const char *const files[] = {"world.json", "main.lua", "rules.lua", "log"};

static double now(void) { return (double)clock_now_ns() * 1e-9; }

static char *path_of(const Served *served, const char *file, char path[PATH_BYTES]) {
    snprintf(path, PATH_BYTES, "%s/%s", served->folder, file);
    return path;
}

void served_save(const Served *served, const char *file, const char *text) {
    char path[PATH_BYTES];
    FILE *to = fopen(path_of(served, file, path), "w");
    cr_assert(to && fputs(text, to) >= 0 && fclose(to) == 0);
}

static const char *await_log(const Served *served, const char *words, char *log, size_t size) {
    for (double deadline = now() + PATIENCE_SECONDS;; nanosleep(&(struct timespec){0, 10000000}, NULL)) {
        char path[PATH_BYTES];
        FILE *from = fopen(path_of(served, "log", path), "r");
        log[fread(log, 1, size - 1, from)] = 0;
        fclose(from);
        if (strstr(log, words)) return strstr(log, words);
        cr_assert(now() < deadline, "the log lacks \"%s\":\n%.3000s", words, log);
    }
}

void served_expect_log(const Served *served, const char *words) {
    char log[1 << 17];
    await_log(served, words, log, sizeof log);
}

static _Noreturn void run_daemon(const Served *served, const char *const *flags) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    char world[PATH_BYTES], log[PATH_BYTES];
    char *words[24] = {"--world",   path_of(served, "world.json", world),
                       "--listen",  "127.0.0.1:0",
                       "--admin",   "127.0.0.1:0",
                       "--threads", "1"};
    int count = 8, status;
    for (; flags && *flags; flags++) words[count++] = (char *)*flags;
    Settings settings;
    if (!settings_read(&settings, count, words, &status)) _exit(status);
    settings.log.to = fopen(path_of(served, "log", log), "a");
    setvbuf(settings.log.to, NULL, _IOLBF, 0);
    _exit(daemon_run(&settings));
}

Served serve(const char *main_source, const char *const *flags) {
    Served served = {.folder = "/tmp/tumble-test-XXXXXX"};
    cr_assert(mkdtemp(served.folder));
    const char *const texts[] = {"{\"version\": 1, \"objects\": [{\"class\": \"RemoteEvent\", \"name\": \"Talk\"}, "
                                 "{\"class\": \"Script\", \"name\": \"Main\", \"file\": \"main.lua\"}], \"storage\": ["
                                 "{\"class\": \"ModuleScript\", \"name\": \"Rules\", \"file\": \"rules.lua\"}, "
                                 "{\"class\": \"Folder\", \"name\": \"Secret\"}]}",
                                 main_source, "return 1", ""};
    for (size_t i = 0; i < COUNT_OF(files); i++) served_save(&served, files[i], texts[i]);
    served.process = fork();
    if (!served.process) run_daemon(&served, flags);
    char log[4096];
    const char *address = await_log(&served, "udp://", log, sizeof log) + strlen("udp://");
    snprintf(served.address, sizeof served.address, "%.*s", (int)strcspn(address, ","), address);
    return served;
}

void served_end(Served *served, bool signal) {
    int status = -1;
    if (signal) kill(served->process, SIGTERM);
    waitpid(served->process, &status, 0);
    char path[PATH_BYTES];
    for (size_t i = 0; i < COUNT_OF(files); i++) remove(path_of(served, files[i], path));
    remove(served->folder);
    cr_assert(status == 0, "the daemon ended with %#x", status);
}

TumbleClient *served_connect(const Served *served, const char *name, int32_t role) {
    return tumble_connect(served->address,
                          &(TumbleOptions){sizeof(TumbleOptions), role, name, 1000 * PATIENCE_SECONDS});
}

TumbleEvent await_event(TumbleClient *client, int32_t kind) {
    for (double deadline = now() + PATIENCE_SECONDS;; tumble_wait(client, 10)) {
        for (TumbleEvent event; tumble_poll(client, now(), &event);)
            if (event.kind == kind) return event;
        if (now() > deadline || tumble_state(client) == TUMBLE_CLOSED)
            cr_assert_fail("no event of kind %d came; %s", kind, tumble_close_text(client));
    }
}

void await_state(TumbleClient *client, int32_t state) {
    while (tumble_state(client) != state) await_event(client, TUMBLE_EVENT_STATE);
}
