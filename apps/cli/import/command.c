/* tumble import */
#include "apps/cli/commands.h"
#include "apps/cli/import/importer.h"
#include "base/clock.h"
#include "base/flags.h"
#include "server/worldfile/file_stamp.h"

#include <errno.h>
#include <signal.h>
#include <strings.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WATCH_NAP_MS = 150 };

static bool import(Importer *importer, Error *err) {
    Bytes world = {0};
    importer->last_progress = clock_now_ns();
    importer->folder = project_of(importer->source_path);
    if (!import_read_scene(importer, err) || !import_list_nodes(importer, err) || !import_make_objects(importer, err) ||
        !objects_write(importer, &world, err))
        return fail_in(err, "%s: ", importer->source_path);
    return import_commit(importer, world, err);
}

/* In a process of its own, since a damaged file can crash or stall assimp. */
static int import_apart(Importer importer) {
    fflush(stdout);
    pid_t child = fork();
    Error err;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        bool done = import(&importer, &err);
        done ? import_summarize(&importer) : (void)fprintf(stderr, "tumble import: %s\n", import_printable(err.text));
        _exit(fflush(stdout) ? EXIT_FAILURE : done ? EXIT_SUCCESS : EXIT_REFUSED);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        fprintf(stderr, "tumble import: cannot start a process: %s\n", strerror(errno));
        return EXIT_FAILURE;
    }
    if (WIFEXITED(status)) return WEXITSTATUS(status);
    fprintf(stderr, "tumble import: %s: it is damaged or too large: reading it %s\n", importer.source_path,
            WTERMSIG(status) == SIGXCPU ? "took too long" : "failed");
    return EXIT_REFUSED;
}

/* Only a file that has been still since the last look is read, so that half an export never is. */
static _Noreturn void watch(Importer importer) {
    const char *folder = importer.source_path[0] == '/' ? "" : ".";
    for (uint64_t taken = 0, seen = 0;; nanosleep(&(struct timespec){0, WATCH_NAP_MS * 1000000L}, NULL)) {
        uint64_t before = seen;
        seen = file_stamp(folder, importer.source_path);
        if (seen != before || seen == taken) continue;
        taken = seen;
        import_apart(importer);
        fprintf(stderr, "watching %s\n", importer.source_path);
    }
}

int command_import(int count, char **words) {
    Importer importer = {0};
    bool watches = false;
    const Flag flags[] = {
        {"SCENE", .type = FLAG_TEXT, .value = &importer.source_path, .required = true,
         .help = "a .glb, .gltf or .fbx file"},
        {"--out", "FILE", FLAG_TEXT, &importer.out_path, .required = true,
         .help = "the world file to write; its meshes go in a folder beside it"},
        {"--studs", .type = FLAG_SWITCH, .value = &importer.in_studs,
         .help = "write it in studs of 0.28 m, and not in meters"},
        {"--watch", .type = FLAG_SWITCH, .value = &watches, .help = "import again each time that the scene is saved"},
    };
    CommandLine line = {"tumble import", "Turns a scene from Blender or another editor into a world file.", flags,
                        COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;
    const char *slash = strrchr(importer.out_path, '/'), *name = slash ? slash + 1 : importer.out_path;
    const char *ending = strrchr(name, '.');
    if (!ending || ending == name || strcasecmp(ending, ".json") != 0) {
        fprintf(stderr, "tumble import: --out: expected a name that ends in .json, found \"%s\"\n", importer.out_path);
        return EXIT_REFUSED;
    }
    char mesh_folder[PROJECT_PATH_BYTES];
    snprintf(importer.mesh_folder = mesh_folder, sizeof mesh_folder, "%.*s.meshes", (int)(ending - name), name);
    if (watches) watch(importer);
    return import_apart(importer);
}
