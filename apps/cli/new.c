/* tumble new */
#include "apps/cli/commands.h"
#include "apps/cli/schema.h"
#include "base/array.h"
#include "base/flags.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char world_text[] =
    "{\n"
    "  \"$schema\": \"world.schema.json\",\n"
    "  \"version\": 1,\n"
    "  \"objects\": [\n"
    "    { \"class\": \"Part\", \"name\": \"Floor\", \"size\": [120, 2, 120], \"position\": [0, -1, 0],\n"
    "      \"color\": \"#6f9a5c\", \"material\": \"grass\" },\n"
    "    { \"class\": \"SpawnLocation\", \"name\": \"Start\", \"size\": [6, 1, 6], \"position\": [0, 0.5, 0] },\n"
    "    { \"class\": \"Part\", \"name\": \"Ball\", \"size\": [4, 4, 4], \"position\": [-12, 20, -24],\n"
    "      \"shape\": \"sphere\", \"anchored\": false, \"restitution\": 0.7, \"color\": \"#d04030\" },\n"
    "    { \"class\": \"Part\", \"name\": \"Coin\", \"size\": [2, 2, 2], \"position\": [0, 3, -15],\n"
    "      \"shape\": \"sphere\", \"canCollide\": false, \"color\": \"#ffd700\" },\n"
    "    { \"class\": \"Script\", \"name\": \"Main\", \"file\": \"main.lua\" }\n"
    "  ]\n"
    "}\n";

static const char script_text[] =
    "-- Whoever reaches the coin scores, and the coin moves on.\n"
    "local coin = workspace:find(\"Coin\")\n"
    "\n"
    "coin.touched:connect(function(other)\n"
    "    local player = Players:getPlayerFromCharacter(other)\n"
    "    if not player then return end\n"
    "    local coins = (player:getAttribute(\"coins\") or 0) + 1\n"
    "    player:setAttribute(\"coins\", coins)\n"
    "    other:setAttribute(\"coins\", coins) -- the page shows a character's attributes\n"
    "    print(player.name .. \" has \" .. coins)\n"
    "    local angle = math.atan(coin.position.z, coin.position.x) + 1 + 4 * math.random()\n"
    "    coin:teleport(Vector3.new(15 * math.cos(angle), 3, 15 * math.sin(angle)))\n"
    "end)\n";

static const char config_text[] = "// tumbled server.json\n"
                                  "// tumbled --help lists every setting: --max-players is \"maxPlayers\" here.\n"
                                  "{\n"
                                  "  \"version\": 1,\n"
                                  "  \"world\": \"world.json\",\n"
                                  "  \"listen\": \"127.0.0.1:7777\",\n"
                                  "  \"web\": \"127.0.0.1:7780\",\n"
                                  "  \"reload\": true // a script or the level is swapped in when it is saved\n"
                                  "}\n";

/* The language server finds the stubs by itself. It should not offer what the sandbox lacks. */
static const char editor_text[] = "{\n"
                                  "  \"runtime.version\": \"Lua 5.4\",\n"
                                  "  \"runtime.builtin\": {\n"
                                  "    \"debug\": \"disable\", \"io\": \"disable\",\n"
                                  "    \"os\": \"disable\", \"package\": \"disable\"\n"
                                  "  }\n"
                                  "}\n";

static const struct {
    const char *name, *purpose, *text;
    void (*write)(FILE *to);
} files[] = {
    {"world.json", "the parts, and the scripts that run", world_text},
    {"main.lua", "the rules", script_text},
    {"server.json", "the server's settings", config_text},
    {"world.schema.json", "for editors: what a world may hold", .write = schema_write_json},
    {"tumble.d.lua", "for editors: what a script may call", .write = schema_write_stubs},
    {".luarc.json", "for editors: settings of the Lua language server", editor_text},
};

/* On failure, errno says why, and no file is left that was not there. */
static bool create_file(int folder, size_t index) {
    int descriptor = openat(folder, files[index].name, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (descriptor < 0) return false;
    FILE *to = fdopen(descriptor, "w");
    if (to && files[index].write)
        files[index].write(to);
    else if (to)
        fputs(files[index].text, to);
    bool written = to && !ferror(to);
    written &= (to ? fclose(to) : close(descriptor)) == 0;
    int cause = errno;
    if (!written) unlinkat(folder, files[index].name, 0);
    errno = cause;
    return written;
}

/* All of them or none. */
static bool create_files(int folder, const char *path) {
    size_t made = 0;
    while (made < COUNT_OF(files) && create_file(folder, made)) made++;
    if (made == COUNT_OF(files)) return true;
    fprintf(stderr, "tumble new: cannot create %s/%s: %s. Nothing was changed.\n", path, files[made].name,
            strerror(errno));
    while (made--) unlinkat(folder, files[made].name, 0);
    return false;
}

int command_new(int count, char **words) {
    const char *path = NULL;
    const Flag flags[] = {{"NAME", .type = FLAG_TEXT, .value = &path, .required = true,
                           .help = "the project's folder, which is made if it is missing"}};
    CommandLine line = {"tumble new",
                        "Starts a project: a small world, a script, a config and type stubs. It overwrites nothing.",
                        flags, COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;

    bool is_new = mkdir(path, 0777) == 0;
    int folder = is_new || errno == EEXIST ? open(path, O_RDONLY | O_DIRECTORY) : -1;
    if (folder < 0) fprintf(stderr, "tumble new: cannot make the folder \"%s\": %s\n", path, strerror(errno));
    bool created = folder >= 0 && create_files(folder, path);
    if (folder >= 0) close(folder);
    if (!created) {
        if (is_new) rmdir(path);
        return EXIT_REFUSED;
    }
    printf("Made in %s:\n", path);
    for (size_t i = 0; i < COUNT_OF(files); i++) printf("  %-18s %s\n", files[i].name, files[i].purpose);
    puts("\nIn that folder, serve it: tumbled server.json\nThen play it at http://127.0.0.1:7780/");
    return EXIT_SUCCESS;
}
