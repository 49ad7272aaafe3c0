/* tumble ctl */
#include "apps/cli/commands.h"
#include "apps/cli/ctl_call.h"
#include "apps/cli/ctl_output.h"
#include "base/array.h"
#include "base/flags.h"
#include "base/json/writer.h"
#include "base/suggest.h"
#include "server/worldfile/text.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { MAX_TARGET_BYTES = 8192, MAX_DATA_FILE_BYTES = 8 << 20 };

typedef struct Action {
    const char *name, *method, *path;
    void (*print)(const Json *answer); /* NULL if the answer goes to a file */
    const char *keys[2];               /* of its words, in the request */
    const char *needed;                /* what its first word is, if it must have one */
} Action;

static const Action actions[] = {
    {"list", "GET", "/players", print_players},
    {"kick", "POST", "/kick", print_kicked, {"who", "reason"}, "a user id, name or address"},
    {"tree", "GET", "/tree", print_tree, {"path", "depth"}},
    {"lua", "POST", "/lua", print_result, {"source"}, "a line of Lua, in quotes"},
    {"top", "GET", "/top", print_top, {"rows"}},
    {"trace", "GET", "/trace", NULL, {"file"}, "the name of a file to write"},
    {"reload", "POST", "/reload", print_reloaded},
    {"save", "POST", "/save", print_saved},
    {"drain", "POST", "/drain", print_draining},
    {"ban", "POST", "/ban", print_done, {"userId", "reason"}, "a user id"},
    {"unban", "POST", "/unban", print_done, {"userId"}, "a user id"},
    {"bans", "GET", "/bans", print_bans},
    {"data get", "GET", "/data", print_data, {"userId"}, "a user id"},
    {"data set", "POST", "/data/set", print_done, {"userId", "data"}, "a user id"},
    {"data export", "GET", "/data/export", print_data, {"userId"}, "a user id"},
    {"data erase", "POST", "/data/erase", print_done, {"userId"}, "a user id"},
    {"data backup", "POST", "/data/backup", print_saved, {"file"}, "the name of a new file"},
};

/* `words` ends with NULL. Those that name the action are passed over. */
static const Action *find_action(const char *const **words, Error *err) {
    char name[128];
    bool is_of_data = strcmp((*words)[0], "data") == 0 && (*words)[1];
    snprintf(name, sizeof name, "%s%s", is_of_data ? "data " : "", (*words)[is_of_data]);
    const char *const *given = *words += 1 + is_of_data;
    Suggestion suggestion = {.typed = name};
    for (const Action *action = actions; action < actions + COUNT_OF(actions); action++) {
        suggestion_offer(&suggestion, action->name);
        if (strcmp(action->name, name) != 0) continue;
        const char *extra = given[!action->keys[0] ? 0 : !action->keys[1] ? 1 : 2];
        bool good = (!extra || fail(err, "unexpected argument \"%.200s\"", extra)) &&
                    (given[0] || !action->needed || fail(err, "%s needs %s", name, action->needed));
        return good ? action : NULL;
    }
    error_set(err, "unknown action \"%.60s\"%s", name, suggestion.hint);
    return NULL;
}

/* The word is the JSON itself, or the name of a file that holds it. */
static bool add_data(Json *arguments, const char *word, Error *err) {
    if (!word) return fail(err, "data set needs the data: a JSON object, or a file that holds one");
    bool is_file = word[0] != '{' && word[0] != '[';
    char *text = is_file ? text_read_file(word, MAX_DATA_FILE_BYTES, TEXT_STRICT, err) : memory_copy_text(word);
    bool good = text && json_check(is_file ? word : "data", text, err);
    if (good) json_add(arguments, "data", json_tree(json_root(text)));
    free(text);
    return good;
}

static bool gather(const Action *action, const char *const *words, double seconds, Json *arguments, Error *err) {
    bool measures = strcmp(action->name, "top") == 0 || strcmp(action->name, "trace") == 0;
    if (seconds && !measures && strcmp(action->name, "ban") != 0)
        return fail(err, "--seconds goes only with ban, top and trace");
    if (seconds)
        json_add(arguments, "seconds", json_new_text(json_format_double(seconds, (char[JSON_NUMBER_BYTES]){0})));
    if (!action->print) return true; /* its file is on this machine */
    for (int i = 0; i < 2 && action->keys[i]; i++) {
        if (strcmp(action->keys[i], "data") == 0) return add_data(arguments, words[i], err);
        if (words[i]) json_add(arguments, action->keys[i], json_new_text(words[i]));
    }
    return true;
}

static void add_to_query(char target[MAX_TARGET_BYTES], const char *key, const char *value) {
    size_t used = strlen(target);
    used += (size_t)snprintf(target + used, 16, "%c%s=", strchr(target, '?') ? '&' : '?', key);
    for (const unsigned char *c = (const unsigned char *)value; *c && used < MAX_TARGET_BYTES - 32; c++)
        used += (size_t)snprintf(target + used, 4, isalnum(*c) ? "%c" : "%%%02X", *c);
}

static char *perform(const CtlServer *server, const Action *action, const Json *arguments, Error *err) {
    bool posts = strcmp(action->method, "POST") == 0;
    char target[MAX_TARGET_BYTES];
    snprintf(target, sizeof target, "%s", action->path);
    json_each(argument, posts ? NULL : arguments) add_to_query(target, argument->key, argument->text);
    char *body = json_to_text(arguments);
    char *answer = ctl_call(server, action->method, target, posts ? body : "", err);
    free(body);
    return answer;
}

static int report(const Action *action, const Json *answer, const char *raw) {
    const Json *error = json_member(answer, "error");
    if (raw) {
        puts(raw);
    } else {
        json_each(line, json_member(answer, "output")) put_line(stdout, text_of(line));
        if (!error && action->print) action->print(answer);
    }
    if (!error) return EXIT_SUCCESS;
    fflush(stdout);
    fputs("tumble ctl: ", stderr);
    put_line(stderr, text_of(error));
    return EXIT_FAILURE;
}

/* A trace is too large to parse for nothing, and a refusal begins with its "error". */
static bool is_trace(const Action *action, const char *raw) {
    return !action->print && raw && strncmp(raw, "{\"displayTimeUnit\"", strlen("{\"displayTimeUnit\"")) == 0;
}

static int save_trace(const char *path, const char *raw) {
    FILE *to = fopen(path, "w");
    bool written = to && fputs(raw, to) >= 0;
    if (to && fclose(to) == 0 && written) {
        printf("wrote %s; open it at https://ui.perfetto.dev/\n", path);
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "tumble ctl: cannot write %s: %s\n", path, strerror(errno));
    return EXIT_FAILURE;
}

static const char *from_environment(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value && value[0] ? value : fallback;
}

int command_ctl(int count, char **words) {
    const char *given[5] = {0}, *admin = from_environment("TUMBLE_ADMIN", "127.0.0.1:7778");
    const char *token_file =
        from_environment("TUMBLE_ADMIN_TOKEN_FILE", access("admin.token", F_OK) == 0 ? "admin.token" : NULL);
    bool json = false;
    double seconds = 0;
    const Flag flags[] = {
        {"ACTION", .type = FLAG_TEXT, .value = &given[0], .required = true, .help = "one of the above"},
        {"WORD", .type = FLAG_TEXT, .value = &given[1], .help = "the action's first argument"},
        {"WORD", .type = FLAG_TEXT, .value = &given[2], .help = "its second"},
        {"WORD", .type = FLAG_TEXT, .value = &given[3], .help = "its third"},
        {"--seconds", "S", FLAG_NUMBER, &seconds, 0.01, 1e9,
         .help = "how long a ban lasts (for ever), or top and trace measure (3)"},
        {"--admin", "HOST:PORT", FLAG_TEXT, &admin, .help = "the server's (TUMBLE_ADMIN, or 127.0.0.1:7778)"},
        {"--admin-token-file", "FILE", FLAG_TEXT, &token_file,
         .help = "the server's (TUMBLE_ADMIN_TOKEN_FILE, or admin.token)"},
        {"--json", .type = FLAG_SWITCH, .value = &json, .help = "print the server's answer as it came"},
    };
    CommandLine line = {
        "tumble ctl",
        "Looks into a running server, and steers it. Exits with 1 if the action failed.\n"
        "Put -- before words that begin with a dash, and options before that.\n\n"
        "  list                       the players and spectators\n"
        "  kick WHO [REASON]          disconnect one, by user id, name or address\n"
        "  tree [PATH [DEPTH]]        an instance's properties, and what is below it (workspace, 2)\n"
        "  lua SOURCE                 run Lua as a script, and print its output and result\n"
        "  top [ROWS]                 the scripts, handlers and islands that take the time, and what takes the bytes\n"
        "  trace FILE                 write the next ticks as a trace for Perfetto\n"
        "  reload                     apply the scripts, world files and meshes that have changed\n"
        "  save                       write the server's --save file now\n"
        "  drain                      shut down, as SIGTERM does\n"
        "  ban USER [REASON]          drop and refuse that user id, on every server of the database\n"
        "  unban USER                 end a ban\n"
        "  bans                       list them\n"
        "  data get USER              their data as it was last saved, in JSON\n"
        "  data set USER JSON|FILE    replace it, dropping them if they are playing\n"
        "  data export USER           all that is stored about them\n"
        "  data erase USER            remove all that, but for a ban\n"
        "  data backup FILE           copy the whole database to a new SQLite file on the server's machine",
        flags, COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;

    Error err;
    CtlServer server;
    const char *const *rest = given;
    const Action *action = find_action(&rest, &err);
    Json *arguments = json_new(JSON_OBJECT);
    if (!action || !gather(action, rest, seconds, arguments, &err) ||
        !net_address_parse(admin, &server.address, &err) ||
        !(token_file || fail(&err, "give the server's --admin-token-file")) ||
        !admin_token_read(token_file, &server.token, &err)) {
        fprintf(stderr, "tumble ctl: %s\nSee tumble ctl --help.\n", err.text);
        json_free(arguments);
        return EXIT_REFUSED;
    }
    char *raw = perform(&server, action, arguments, &err);
    json_free(arguments);
    if (is_trace(action, raw)) {
        status = save_trace(rest[0], raw);
        free(raw);
        return status;
    }
    Json *answer = raw ? json_parse(raw, NULL) : NULL;
    status = json_is(answer, JSON_OBJECT) ? report(action, answer, json ? raw : NULL) : EXIT_FAILURE;
    if (!json_is(answer, JSON_OBJECT))
        fprintf(stderr, "tumble ctl: %s: %s\n", admin, raw ? "this is not the admin address of a server" : err.text);
    json_free(answer);
    free(raw);
    return status;
}
