/* tumble new */
#include "apps/cli/commands.h"
#include "apps/cli/schema.h"
#include "apps/cli/templates.h"
#include "base/flags.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum Language { LUA = 1, TYPESCRIPT = 2, BOTH = LUA | TYPESCRIPT } Language;

/* A name that ends in "/" is a folder. A file without a template is written by `tumble schema`. */
typedef struct ProjectFile {
    Language languages;
    const char *name, *template, *purpose;
} ProjectFile;

static const ProjectFile files[] = {
    {BOTH, "world.json", "world.json", "the parts, and the scripts that run"},
    {LUA, "main.lua", "main.lua", "the rules"},
    {LUA, "coin.test.lua", "coin.test.lua", "a test of them"},
    {TYPESCRIPT, "src/"},
    {TYPESCRIPT, "src/main.ts", "main.ts", "the rules"},
    {TYPESCRIPT, "src/coin.test.ts", "coin.test.ts", "a test of them"},
    {BOTH, "public/"},
    {BOTH, "public/index.html", "index.html", "the game's page"},
    {BOTH, "public/play.js", "play.js", "what that draws, and its keys"},
    {BOTH, "server.json", "server.json", "the server's settings"},
    {TYPESCRIPT, "package.json", "package.json", "the compiler, and its commands"},
    {TYPESCRIPT, "tsconfig.json", "tsconfig.json"},
    {TYPESCRIPT, "no-promises.cjs", "no-promises.cjs"},
    {BOTH, ".gitignore", "gitignore"},
    {LUA, ".luarc.json", "luarc.json"},
    {BOTH, "world.schema.json"},
    {LUA, "tumble.d.lua"},
    {LUA, "world.d.lua"},
    {TYPESCRIPT, "tumble.d.ts"},
    {TYPESCRIPT, "world.d.ts"},
};

static bool is_folder(const ProjectFile *file) { return file->name[strlen(file->name) - 1] == '/'; }

/* The world names its script, which the compiler puts in out/. */
static void write_template(FILE *to, const char *name, Language language) {
    const Template *template = templates;
    while (template->name && strcmp(template->name, name) != 0) template ++;
    assert(template->name);
    const char *text = template->text, *script = language == TYPESCRIPT ? strstr(text, "main.lua") : NULL;
    if (script) fprintf(to, "%.*sout/", (int)(script - text), text);
    fputs(script ? script : text, to);
}

/* On failure errno says why. `made` says whether there is now something that was not there. */
static bool create(int folder, const ProjectFile *file, Language language, bool *made) {
    if (is_folder(file)) return (*made = mkdirat(folder, file->name, 0777) == 0) || errno == EEXIST;
    int descriptor = openat(folder, file->name, O_WRONLY | O_CREAT | O_EXCL, 0666);
    *made = descriptor >= 0;
    /* A new repository often has its own. */
    if (!*made) return errno == EEXIST && strcmp(file->name, ".gitignore") == 0;
    FILE *to = fdopen(descriptor, "w");
    if (to && file->template) write_template(to, file->template, language);
    bool written = to && !ferror(to);
    return (to ? fclose(to) : close(descriptor)) == 0 && written;
}

/* All of them or none. */
static bool create_files(int folder, const char *path, Language language, Error *err) {
    bool made[COUNT_OF(files)] = {0}, good = true;
    for (size_t i = 0; good && i < COUNT_OF(files); i++)
        good = !(files[i].languages & language) || create(folder, &files[i], language, &made[i]) ||
               fail(err, "cannot create %s/%s: %s", path, files[i].name, strerror(errno));
    if (good && schema_write_types(path, NULL, language == TYPESCRIPT, err)) return true;
    for (size_t i = COUNT_OF(files); i--;)
        if (made[i]) unlinkat(folder, files[i].name, is_folder(&files[i]) ? AT_REMOVEDIR : 0);
    return false;
}

static void print_next_steps(const char *path, Language language) {
    printf("Made in %s, with types for your editor:\n", path);
    for (const ProjectFile *file = files; file < files + COUNT_OF(files); file++)
        if (file->languages & language && file->purpose) printf("  %-18s %s\n", file->name, file->purpose);
    puts("\nIn that folder:");
    if (language == TYPESCRIPT) puts("  npm install && npm run build    or, to build at each save, npm run watch");
    puts("  tumble test\n  tumbled server.json             and then play at http://127.0.0.1:7780/");
}

int command_new(int count, char **words) {
    const char *path = NULL;
    bool typescript = false;
    const Flag flags[] = {
        {"NAME", .type = FLAG_TEXT, .value = &path, .required = true,
         .help = "the project's folder, which is made if it is missing"},
        {"--typescript", .type = FLAG_SWITCH, .value = &typescript, .help = "write its scripts in TypeScript, not Lua"},
    };
    CommandLine line = {"tumble new",
                        "Starts a project: a small world, a script, a test, a page and types. It overwrites nothing.",
                        flags, COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;

    Language language = typescript ? TYPESCRIPT : LUA;
    bool is_new = mkdir(path, 0777) == 0;
    int folder = is_new || errno == EEXIST ? open(path, O_RDONLY | O_DIRECTORY) : -1;
    Error err;
    bool created = folder >= 0 ? create_files(folder, path, language, &err)
                               : fail(&err, "cannot make the folder \"%s\": %s", path, strerror(errno));
    if (folder >= 0) close(folder);
    if (!created) {
        fprintf(stderr, "tumble new: %s. Nothing was changed.\n", err.text);
        if (is_new) rmdir(path);
        return EXIT_REFUSED;
    }
    print_next_steps(path, language);
    return EXIT_SUCCESS;
}
