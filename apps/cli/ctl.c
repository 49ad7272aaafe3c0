/* tumble ctl */
#include "apps/cli/commands.h"
#include "apps/cli/ctl_call.h"
#include "base/array.h"
#include "base/flags.h"
#include "base/suggest.h"

#include "base/json/writer.h"
#include <ctype.h>
#include <string.h>

enum { MAX_TARGET_BYTES = 8192 };

/* Players chose some of this text, so it must not steer the terminal. */
static void put_safely(FILE *to, const char *text, bool may_break_lines) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool wide_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0, layout = *c == '\n' || *c == '\t';
        c += wide_control;
        if (wide_control || *c == 0x7f || (*c < ' ' && !(layout && may_break_lines)))
            fprintf(to, "\\x%02x", *c);
        else
            fputc(*c, to);
    }
}

static void put_line(FILE *to, const char *text) {
    put_safely(to, text, true);
    fputc('\n', to);
}

static const char *text_of(const Json *item) { return json_is(item, JSON_STRING) ? item->text : ""; }

static void print_json(const Json *item) {
    char *text = json_to_text(item);
    put_line(stdout, text);
    free(text);
}

static void print_players(const Json *answer) {
    printf("%-20s %-9s %-21s %7s %7s  %s\n", "ID", "ROLE", "ADDRESS", "PING-MS", "SECONDS", "NAME");
    json_each(client, json_member(answer, "players")) {
        printf("%-20s %-9s %-21s %7.0f %7.0f  ", text_of(json_member(client, "userId")),
               json_is(json_member(client, "away"), JSON_TRUE) ? "away" : text_of(json_member(client, "role")),
               text_of(json_member(client, "address")), json_number(json_member(client, "pingMs")),
               json_number(json_member(client, "seconds")));
        put_line(stdout, text_of(json_member(client, "name")));
    }
}

static void print_kicked(const Json *answer) {
    fputs("kicked ", stdout);
    put_line(stdout, text_of(json_member(json_member(answer, "kicked"), "name")));
}

static void print_values(const Json *values, const char *mark) {
    json_each(value, values) {
        printf("  %s", mark);
        put_safely(stdout, value->key ? value->key : "", false);
        fputs(" = ", stdout);
        print_json(value);
    }
}

static void print_instance(const Json *instance, int indent) {
    printf("%*s", indent, "");
    put_safely(stdout, text_of(json_member(instance, "name")), false);
    printf(" (%s)\n", text_of(json_member(instance, "class")));
    print_values(json_member(instance, "properties"), ".");
    print_values(json_member(instance, "attributes"), "@");
    const Json *omitted = json_member(instance, "omitted");
    json_each(child, json_member(instance, "children")) print_instance(child, indent + 2);
    if (omitted) printf("%*s... %.0f not shown\n", indent + 2, "", json_number(omitted));
}

static void print_tree(const Json *answer) { print_instance(answer, 0); }

static void print_result(const Json *answer) {
    if (text_of(json_member(answer, "result"))[0]) put_line(stdout, text_of(json_member(answer, "result")));
}

static void print_reloaded(const Json *answer) {
    const Json *files = json_member(answer, "reloaded");
    if (!(int)json_count(files)) puts("no file has changed");
    json_each(file, files) {
        fputs("reloaded ", stdout);
        put_line(stdout, text_of(file));
    }
}

static void print_saved(const Json *answer) {
    fputs("saved ", stdout);
    put_line(stdout, text_of(json_member(answer, "saved")));
}

static void print_draining(const Json *answer) {
    (void)answer;
    puts("draining");
}

typedef struct Action {
    const char *name, *method, *path;
    void (*print)(const Json *answer);
    const char *keys[2]; /* of its words, in the request */
    const char *needed;  /* what its first word is, if it must have one */
} Action;

static const Action actions[] = {
    {"list", "GET", "/players", print_players},
    {"kick", "POST", "/kick", print_kicked, {"who", "reason"}, "a user id, name or address"},
    {"tree", "GET", "/tree", print_tree, {"path", "depth"}},
    {"lua", "POST", "/lua", print_result, {"source"}, "a line of Lua, in quotes"},
    {"reload", "POST", "/reload", print_reloaded},
    {"save", "POST", "/save", print_saved},
    {"drain", "POST", "/drain", print_draining},
};

static const Action *find_action(const char *name, const char *const words[2], Error *err) {
    Suggestion suggestion = {.typed = name};
    for (const Action *action = actions; action < actions + COUNT_OF(actions); action++) {
        suggestion_offer(&suggestion, action->name);
        if (strcmp(action->name, name) != 0) continue;
        const char *extra = !action->keys[0] ? words[0] : !action->keys[1] ? words[1] : NULL;
        bool good = (!extra || fail(err, "unexpected argument \"%.200s\"", extra)) &&
                    (words[0] || !action->needed || fail(err, "%s needs %s", name, action->needed));
        return good ? action : NULL;
    }
    error_set(err, "unknown action \"%.60s\"%s", name, suggestion.hint);
    return NULL;
}

static void add_to_query(char target[MAX_TARGET_BYTES], const char *key, const char *value) {
    size_t used = strlen(target);
    used += (size_t)snprintf(target + used, 16, "%c%s=", strchr(target, '?') ? '&' : '?', key);
    for (const unsigned char *c = (const unsigned char *)value; *c && used < MAX_TARGET_BYTES - 32; c++)
        used += (size_t)snprintf(target + used, 4, isalnum(*c) ? "%c" : "%%%02X", *c);
}

static char *perform(const CtlServer *server, const Action *action, const char *const words[2], Error *err) {
    bool posts = strcmp(action->method, "POST") == 0;
    char target[MAX_TARGET_BYTES];
    snprintf(target, sizeof target, "%s", action->path);
    Json *arguments = json_new(JSON_OBJECT);
    for (int i = 0; i < 2 && words[i]; i++) {
        if (posts)
            json_add(arguments, action->keys[i], json_new_text(words[i]));
        else
            add_to_query(target, action->keys[i], words[i]);
    }
    char *body = json_to_text(arguments);
    char *answer = ctl_call(server, action->method, target, posts ? body : "", err);
    free(body);
    json_free(arguments);
    return answer;
}

static int report(const Action *action, const Json *answer, const char *raw) {
    const Json *error = json_member(answer, "error");
    if (raw) {
        puts(raw);
    } else {
        json_each(line, json_member(answer, "output")) put_line(stdout, text_of(line));
        if (!error) action->print(answer);
    }
    if (!error) return EXIT_SUCCESS;
    fflush(stdout);
    fputs("tumble ctl: ", stderr);
    put_line(stderr, text_of(error));
    return EXIT_FAILURE;
}

static const char *from_environment(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value && value[0] ? value : fallback;
}

int command_ctl(int count, char **words) {
    const char *name = "", *given[2] = {0}, *admin = from_environment("TUMBLE_ADMIN", "127.0.0.1:7778");
    const char *token_file = from_environment("TUMBLE_ADMIN_TOKEN_FILE", NULL);
    bool json = false;
    const Flag flags[] = {
        {"ACTION", .type = FLAG_TEXT, .value = &name, .required = true, .help = "one of the above"},
        {"WORD", .type = FLAG_TEXT, .value = &given[0], .help = "the action's first argument"},
        {"WORD", .type = FLAG_TEXT, .value = &given[1], .help = "its second"},
        {"--admin", "HOST:PORT", FLAG_TEXT, &admin, .help = "the server's (TUMBLE_ADMIN, or 127.0.0.1:7778)"},
        {"--admin-token-file", "FILE", FLAG_TEXT, &token_file, .help = "the server's (TUMBLE_ADMIN_TOKEN_FILE)"},
        {"--json", .type = FLAG_SWITCH, .value = &json, .help = "print the server's answer as it came"},
    };
    CommandLine line = {"tumble ctl",
                        "Looks into a running server, and steers it. Exits with 1 if the action failed.\n"
                        "Put -- before words that begin with a dash, and options before that.\n\n"
                        "  list                       the players and spectators\n"
                        "  kick WHO [REASON]          disconnect one, by user id, name or address\n"
                        "  tree [PATH [DEPTH]]        an instance's properties, and what is below it (workspace, 2)\n"
                        "  lua SOURCE                 run Lua as a script, and print its output and result\n"
                        "  reload                     swap in the Lua files that have changed\n"
                        "  save                       write the server's --save file now\n"
                        "  drain                      shut down, as SIGTERM does",
                        flags, COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;

    Error err;
    CtlServer server;
    const Action *action = find_action(name, given, &err);
    if (!action || !net_address_parse(admin, NET_ANY_FAMILY, &server.address, &err) ||
        !(token_file || fail(&err, "give the server's --admin-token-file")) ||
        !admin_token_read(token_file, &server.token, &err)) {
        fprintf(stderr, "tumble ctl: %s\nSee tumble ctl --help.\n", err.text);
        return EXIT_REFUSED;
    }
    char *raw = perform(&server, action, given, &err);
    Json *answer = raw ? json_parse(raw, NULL) : NULL;
    status = json_is(answer, JSON_OBJECT) ? report(action, answer, json ? raw : NULL) : EXIT_FAILURE;
    if (!json_is(answer, JSON_OBJECT))
        fprintf(stderr, "tumble ctl: %s: %s\n", admin, raw ? "this is not the admin address of a server" : err.text);
    json_free(answer);
    free(raw);
    return status;
}
