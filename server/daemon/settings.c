#include "server/daemon/settings.h"
#include "server/worldfile/text.h"

#include "base/flags.h"
#include "base/installed.h"
#include "base/job_pool.h"
#include "base/json/tree.h"
#include "base/suggest.h"
#include "net/transport.h"
#include "proto/messages.h"
#include "server/daemon/http_hosts.h"
#include "server/daemon/older_saves.h"
#include "server/data/schema.h"
#include "server/data/store.h"
#include "server/recording/writer.h"
#include "world/world.h"

#include <ctype.h>
#include <string.h>

enum { CONFIG_VERSION = 1, CONFIG_MAX_BYTES = 1 << 20, NAME_BYTES = 64, MOST_FLAGS = 64, MOST_DEFAULT_THREADS = 4 };

extern char **environ;

typedef enum Spelling { AS_KEY, AS_VARIABLE } Spelling;

/* Where each flag's value came from, as the start of a message; empty for a default or the command line. */
typedef struct Origins {
    Error of[MOST_FLAGS];
} Origins;

/* "--max-players" is "maxPlayers" in a config file, and TUMBLE_MAX_PLAYERS in the environment. Returns `name`. */
static const char *spell(const Flag *flag, Spelling spelling, char name[NAME_BYTES]) {
    char *to = name + snprintf(name, NAME_BYTES, "%s", spelling == AS_VARIABLE ? "TUMBLE_" : "");
    for (const char *from = flag->name + 2; *from; from++) {
        if (spelling == AS_VARIABLE)
            *to++ = *from == '-' ? '_' : (char)toupper(*from);
        else if (*from != '-')
            *to++ = from[-1] == '-' && from[-2] != '-' ? (char)toupper(*from) : *from;
    }
    *to = 0;
    return name;
}

/* The first flag is the config file's own name, which is no setting. */
static const Flag *find(const CommandLine *line, Spelling spelling, const char *name, Suggestion *suggestion) {
    char spelt[MOST_FLAGS][NAME_BYTES];
    *suggestion = (Suggestion){.typed = name};
    for (size_t i = 1; i < line->count; i++) {
        if (strcmp(spell(&line->flags[i], spelling, spelt[i]), name) == 0) return &line->flags[i];
        suggestion_offer(suggestion, spelt[i]);
    }
    suggestion->best = NULL;
    return NULL;
}

/* A file that a config names lies beside it. */
static const char *keep_text(Settings *settings, const Flag *flag, const char *config, const char *text) {
    const char *slash = strrchr(config, '/');
    bool is_path = strcmp(flag->placeholder, "FILE") == 0 || strcmp(flag->placeholder, "FOLDER") == 0 ||
                   (flag->value == &settings->data && text[0] && !data_is_postgres(text));
    bool relative = slash && text[0] != '/' && is_path;
    int folder_length = relative ? (int)(slash - config) + 1 : 0;
    size_t size = (size_t)folder_length + strlen(text) + 1;
    array_push(&settings->texts, memory_new(size, 1));
    snprintf(array_last(&settings->texts), size, "%.*s%s", folder_length, config, text);
    return array_last(&settings->texts);
}

/* A list in a config stands for its items with commas. */
static bool assign_list(Settings *settings, const Flag *flag, const Json *list, Error *err) {
    size_t size = 1, used = 0;
    json_each(item, list) {
        if (!json_is(item, JSON_STRING)) return fail(err, "expected strings, found %s", json_kind_name(item));
        size += strlen(item->text) + 1;
    }
    char *text = memory_new(size, 1);
    array_push(&settings->texts, text);
    json_each(item, list) used += (size_t)snprintf(text + used, size - used, "%s,", item->text);
    return flag_assign(flag, text, err);
}

static bool assign_item(Settings *settings, const Flag *flag, const char *config, const Json *item, Error *err) {
    double number;
    char text[32];
    if (flag->type == FLAG_SWITCH)
        return json_as_bool(item, flag->value) || fail(err, "expected true or false, found %s", json_kind_name(item));
    bool is_list = flag->value == &settings->http_hosts || flag->value == &settings->web_origins ||
                   flag->value == &settings->web_proxies;
    if (is_list && json_is(item, JSON_LIST)) return assign_list(settings, flag, item, err);
    if (flag->type == FLAG_TEXT) {
        if (!json_is(item, JSON_STRING)) return fail(err, "expected a string, found %s", json_kind_name(item));
        return flag_assign(flag, keep_text(settings, flag, config, item->text), err);
    }
    if (!json_as_number(item, &number)) return fail(err, "expected a number, found %s", json_kind_name(item));
    snprintf(text, sizeof text, "%.16g", number);
    return flag_assign(flag, text, err);
}

static bool read_item(Settings *settings, const CommandLine *line, const char *config, const Json *item,
                      Origins *origins, Error *err) {
    double version;
    if (strcmp(item->key, "version") == 0)
        return (json_as_number(item, &version) && version == CONFIG_VERSION) ||
               fail(err, "version: this release reads version %d", CONFIG_VERSION);
    if (strcmp(item->key, "objects") == 0 || strcmp(item->key, "workspace") == 0)
        return fail(err, "this is a world, not a config; serve it with --world");
    Suggestion suggestion;
    const Flag *flag = find(line, AS_KEY, item->key, &suggestion);
    if (!flag) return fail(err, "unknown setting \"%.60s\"%s", item->key, suggestion.hint);
    error_set(&origins->of[flag - line->flags], "%s:%u: %s", config, item->line, item->key);
    return assign_item(settings, flag, config, item, err) || fail_in(err, "%s: ", item->key);
}

static bool read_config(Settings *settings, const CommandLine *line, const char *config, Origins *origins, Error *err) {
    char *text = text_read_file(config, CONFIG_MAX_BYTES, TEXT_STRICT, err);
    Json *root = text && json_check(config, text, err) ? json_tree(json_root(text)) : NULL;
    free(text);
    if (!root) return false;
    bool good = json_is(root, JSON_OBJECT) ||
                fail(err, "%s:%u: expected an object, found %s", config, root->line, json_kind_name(root));
    for (const Json *item = root->child; good && item; item = item->next)
        good = read_item(settings, line, config, item, origins, err) || fail_in(err, "%s:%u: ", config, item->line);
    json_free(root);
    return good;
}

/* Returns its value, or NULL if this entry of the environment is empty or not ours. */
static const char *split_variable(const char *entry, char name[NAME_BYTES]) {
    const char *equals = strchr(entry, '=');
    if (strncmp(entry, "TUMBLE_", 7) != 0 || !equals || !equals[1]) return NULL;
    snprintf(name, NAME_BYTES, "%.*s", (int)(equals - entry), entry);
    return equals + 1;
}

static bool read_environment(const CommandLine *line, Origins *origins, Error *err) {
    for (char **entry = environ; *entry; entry++) {
        char name[NAME_BYTES];
        const char *value = split_variable(*entry, name);
        const Flag *flag = value ? find(line, AS_VARIABLE, name, &(Suggestion){0}) : NULL;
        if (!flag) continue;
        error_set(&origins->of[flag - line->flags], "%s", name);
        if (!flag_assign(flag, value, err)) return fail_in(err, "%s: ", name);
    }
    return true;
}

/* Others, such as Kubernetes, make up variables with this prefix too, so an unknown one is only worth a warning. */
static void warn_of_unknown_variables(const CommandLine *line, const Log *log) {
    for (char **entry = environ; *entry; entry++) {
        char name[NAME_BYTES];
        Suggestion suggestion;
        if (split_variable(*entry, name) && !find(line, AS_VARIABLE, name, &suggestion) &&
            strcmp(name, "TUMBLE_SIMD") != 0)
            log_write(log, LOG_WARNING, "%s is no setting, and is ignored%s", name, suggestion.hint);
    }
}

static void forget_overridden(const CommandLine *line, int count, char **words, Origins *origins) {
    for (size_t i = 1; i < line->count; i++) {
        size_t length = strlen(line->flags[i].name);
        for (int w = 0; w < count; w++)
            if (strcspn(words[w], "=") == length && strncmp(words[w], line->flags[i].name, length) == 0)
                origins->of[i].text[0] = 0;
    }
}

/* What a flag's type and range cannot check. */
static bool check_value(Settings *s, const void *value, Error *err) {
    if (value == &s->listen) return net_address_parse(s->listen, &s->game_address, err);
    if (value == &s->admin) return net_address_parse(s->admin, &s->admin_address, err);
    if (value == &s->web && s->web) return net_address_parse(s->web, &s->web_address, err);
    if (value == &s->world && s->world && !s->world[0]) return fail(err, "expected the name of a file");
    if (value == &s->token_key && s->token_key) return token_key_read(s->token_key, &s->key, err);
    if (value == &s->server_id && s->server_id) return server_id_check(s->server_id, err);
    if (value == &s->log_level && !log_level_parse(s->log_level, &s->log.least))
        return fail(err, "expected debug, info, warning or error, found \"%.60s\"", s->log_level);
    if (value == &s->data && s->data) return data_check_location(s->data, err);
    if (value == &s->http_hosts) return http_hosts_check(s->http_hosts, err);
    if (value == &s->log_format) {
        s->log.json = strcmp(s->log_format, "json") == 0;
        if (!s->log.json && strcmp(s->log_format, "text") != 0)
            return fail(err, "expected text or json, found \"%.60s\"", s->log_format);
    }
    if (value == &s->snapshot_rate && TICKS_PER_SECOND % s->snapshot_rate)
        return fail(err, "expected 10, 12, 15, 20, 30 or 60, found %d", (int)s->snapshot_rate);
    return true;
}

static bool check(Settings *s, const CommandLine *line, const Origins *origins, Error *err) {
    for (size_t i = 1; i < line->count; i++)
        if (!check_value(s, line->flags[i].value, err))
            return fail_in(err, "%s: ", origins->of[i].text[0] ? origins->of[i].text : line->flags[i].name);
    if (s->open && s->token_key) return fail(err, "--open lets anyone join and --token-key does not; give only one");
    const char *public = !net_address_is_loopback(s->game_address)            ? s->listen
                         : s->web && !net_address_is_loopback(s->web_address) ? s->web
                                                                              : NULL;
    if (public && !s->open && !s->token_key && !s->guests)
        return fail(
            err,
            "%s is not a loopback address, so anyone who can reach it could join; add --token-key FILE, or --guests or "
            "--open to allow that",
            public);
    s->data_is_default = !s->data;
    if (!s->data) s->data = STORE_DEFAULT_FILE;
    if (!s->world) {
        array_push(&s->texts, installed_find("course/course.json"));
        s->world = array_last(&s->texts);
    }
    return s->world || fail(err, "no world to serve: give --world FILE, or a config file that names one");
}

static void blank_url(char *text) {
    char *url = strstr(text, "://");
    if (url && (strstr(text, "postgres://") || strstr(text, "postgresql://"))) memset(url + 3, '*', strlen(url + 3));
}

/* `ps` shows the words and the environment from the process's own memory. */
static void hide_database_url(Settings *s, int count, char **words) {
    if (s->data) array_push(&s->texts, memory_copy_text(s->data));
    if (s->data) s->data = array_last(&s->texts);
    for (int i = 0; i < count; i++) blank_url(words[i]);
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "TUMBLE_DATA=", strlen("TUMBLE_DATA=")) == 0) blank_url(*entry);
}

Settings settings_defaults(void) {
    uint32_t processors = job_pool_processors();
    return (Settings){
        .listen = "127.0.0.1:7777",
        .admin = "127.0.0.1:7778",
        .log_level = "info",
        .log_format = "text",
        .http_hosts = "",
        .threads = processors < MOST_DEFAULT_THREADS ? processors : MOST_DEFAULT_THREADS,
        .snapshot_rate = 20,
        .max_players = 64,
        .max_spectators = 16,
        .max_per_address = 16,
        .budget = 24000,
        .burst = 256000,
        .max_backlog = 8 << 20,
        .max_message_rate = 1000,
        .max_remote_rate = 120,
        .max_message_bytes = NET_MAX_MESSAGE_BYTES,
        .data_lease = STORE_DEFAULT_LEASE_SECONDS,
        .save_interval = 10,
        .save_keep = OLDER_SAVES_MAX,
        .idle_shutdown = -1,
        .record_limit = RECORDING_DEFAULT_LIMIT_MIB,
        .timeout = 10,
        .resume_grace = 20,
        .web_grace = 90,
        .handshake_timeout = 5,
        .drain = 10,
        .log = {stderr, LOG_INFO},
    };
}

bool settings_read(Settings *s, int count, char **words, int *status) {
    *s = settings_defaults();
    const Flag flags[] = {
        {"CONFIG.json", .type = FLAG_TEXT, .value = &s->config,
         .help = "a file of settings, such as {\"maxPlayers\": 8}"},
        {"--world", "FILE", FLAG_TEXT, &s->world, .help = "the world to serve (once installed, the sample game)"},
        {"--listen", "HOST:PORT", FLAG_TEXT, &s->listen, .help = "the game's UDP address (127.0.0.1:7777)"},
        {"--admin", "HOST:PORT", FLAG_TEXT, &s->admin, .help = "the HTTP address of /status (127.0.0.1:7778)"},
        {"--token-key", "FILE", FLAG_TEXT, &s->token_key, .help = "admit only tokens made with this key, and encrypt"},
        {"--server-id", "ID", FLAG_TEXT, &s->server_id, .help = "what those tokens call this server (its address)"},
        {"--admin-token-file", "FILE", FLAG_TEXT, &s->admin_token_file,
         .help = "the token that tumble ctl needs; made if it is missing"},
        {"--open", .type = FLAG_SWITCH, .value = &s->open,
         .help = "let anyone join on an address that is not loopback"},
        {"--guests", .type = FLAG_SWITCH, .value = &s->guests,
         .help = "let anyone join, and know them again by a secret that their client keeps"},
        {"--web", "HOST:PORT", FLAG_TEXT, &s->web,
         .help = "serve the page and browsers here, on TCP and UDP (nowhere)"},
        {"--web-root", "FOLDER", FLAG_TEXT, &s->web_root,
         .help = "files to make public; an index.html in it replaces the page"},
        {"--web-cert", "FILE", FLAG_TEXT, &s->web_cert, .help = "the certificate chain for TLS, in PEM"},
        {"--web-key", "FILE", FLAG_TEXT, &s->web_key, .help = "its key"},
        {"--web-origins", "ORIGINS", FLAG_TEXT, &s->web_origins,
         .help = "other sites whose pages may join, with commas (none)"},
        {"--web-proxies", "IPS", FLAG_TEXT, &s->web_proxies,
         .help = "reverse proxies whose X-Forwarded-For is believed (only this machine)"},
        {"--web-public-address", "HOST[:PORT]", FLAG_TEXT, &s->web_public_address,
         .help = "where browsers reach the UDP port, behind NAT"},
        {"--web-grace", "SECONDS", FLAG_NUMBER, &s->web_grace, 0, 3600,
         .help = "as --resume-grace, for browsers, whose hidden tabs may be frozen (90)"},
        {"--no-webrtc", .type = FLAG_SWITCH, .value = &s->no_webrtc, .help = "serve browsers only by WebSocket"},
        {"--threads", "N", FLAG_INTEGER, &s->threads, 1, JOB_POOL_MAX_THREADS,
         .help = "threads to step and serve clients on (the processors, at most 4)"},
        {"--seed", "S", FLAG_INTEGER, &s->seed, 0, 9e15, .help = "the seed of scripts' random numbers (0)"},
        {"--max-players", "N", FLAG_INTEGER, &s->max_players, 0, 3500, .help = "players at once (64)"},
        {"--max-spectators", "N", FLAG_INTEGER, &s->max_spectators, 0, 500, .help = "spectators at once (16)"},
        {"--max-per-address", "N", FLAG_INTEGER, &s->max_per_address, 1, 4000,
         .help = "clients from one address other than 127.0.0.1 (16)"},
        {"--snapshot-rate", "HZ", FLAG_INTEGER, &s->snapshot_rate,
         (double)TICKS_PER_SECOND / PROTOCOL_MAX_SNAPSHOT_TICKS, TICKS_PER_SECOND,
         .help = "snapshots a second: 10, 12, 15, 20, 30 or 60 (20)"},
        {"--budget", "BYTES", FLAG_INTEGER, &s->budget, 4000, 1e9, .help = "bytes a second to each client (24000)"},
        {"--burst", "BYTES", FLAG_INTEGER, &s->burst, 0, 1e9,
         .help = "the same while a join or other changes are backed up (256000)"},
        {"--max-backlog", "BYTES", FLAG_INTEGER, &s->max_backlog, 1 << 16, 1 << 30,
         .help = "changes that may wait for one client before it is dropped (8388608)"},
        {"--max-message-rate", "N", FLAG_INTEGER, &s->max_message_rate, 100, 1e6,
         .help = "messages a second that one client may send (1000)"},
        {"--max-message-bytes", "N", FLAG_INTEGER, &s->max_message_bytes, NET_MAX_DATAGRAM_BYTES, NET_MAX_MESSAGE_BYTES,
         .help = "the longest message that a client may send (16384)"},
        {"--max-remote-rate", "N", FLAG_INTEGER, &s->max_remote_rate, 1, 1e6,
         .help = "remote events a second that one player may send (120)"},
        {"--script-budget", "N", FLAG_INTEGER, &s->script_budget, 1e4, 1e12,
         .help = "instructions for each script in each tick (20000000)"},
        {"--script-memory", "MIB", FLAG_INTEGER, &s->script_memory, 1, 1e6,
         .help = "memory for all scripts together (256)"},
        {"--http-hosts", "HOSTS", FLAG_TEXT, &s->http_hosts,
         .help = "each HOST or HOST:PORT that scripts may send requests to, with commas (none)"},
        {"--reload", .type = FLAG_SWITCH, .value = &s->reload,
         .help = "apply a script, world file or mesh when it is saved"},
        {"--data", "FILE|URL", FLAG_TEXT, &s->data,
         .help = "players' data and bans: an SQLite file, or postgres://... (tumble.db)"},
        {"--data-lease", "SECONDS", FLAG_NUMBER, &s->data_lease, 0.2, 60,
         .help = "for which a silent server keeps its players' data from others (10)"},
        {"--save", "FILE", FLAG_TEXT, &s->save, .help = "save the world here, and resume from it"},
        {"--save-interval", "SECONDS", FLAG_NUMBER, &s->save_interval, 0, 86400,
         .help = "between saves; 0 saves only on request and at shutdown (10)"},
        {"--save-keep", "N", FLAG_INTEGER, &s->save_keep, 0, OLDER_SAVES_MAX,
         .help = "older saves to keep: from about a minute, ten minutes, an hour and a day ago (4)"},
        {"--record", "FILE", FLAG_TEXT, &s->record, .help = "record the match, for tumble replay"},
        {"--record-limit", "MIB", FLAG_INTEGER, &s->record_limit, 0, 1e9,
         .help = "disk for it and the earlier recordings of that name; 0 for no limit (4096)"},
        {"--timeout", "SECONDS", FLAG_NUMBER, &s->timeout, 1, 600, .help = "of a silent client (10)"},
        {"--resume-grace", "SECONDS", FLAG_NUMBER, &s->resume_grace, 0, 3600,
         .help = "how much longer its Player waits for it to come back (20)"},
        {"--handshake-timeout", "SECONDS", FLAG_NUMBER, &s->handshake_timeout, 0.1, 60,
         .help = "for connecting, and again for saying hello (5)"},
        {"--drain", "SECONDS", FLAG_NUMBER, &s->drain, 0, 3600, .help = "the longest wait to shut down (10)"},
        {"--idle-shutdown", "SECONDS", FLAG_NUMBER, &s->idle_shutdown, 0, 1e9,
         .help = "shut down after so long without a player; 0 for never (0, or 300 under Agones)"},
        {"--pause-when-empty", "SECONDS", FLAG_NUMBER, &s->pause_when_empty, 0, 1e9,
         .help = "hold the world still after so long without a client; 0 for never (0)"},
        {"--log-level", "LEVEL", FLAG_TEXT, &s->log_level, .help = "debug, info, warning or error (info)"},
        {"--log-format", "FORMAT", FLAG_TEXT, &s->log_format, .help = "text or json (text)"},
    };
    CommandLine line = {"tumbled",
                        "Serves a world. Each option may also stand in the config file (\"maxPlayers\") or the\n"
                        "environment (TUMBLE_MAX_PLAYERS). tumbled --version prints the release.",
                        flags, COUNT_OF(flags)};
    /* The flags name the config file, and are read again to override it. */
    if (!flags_parse(&line, count, words, status)) return false;
    Error err;
    Origins origins = {0};
    if ((!s->config || read_config(s, &line, s->config, &origins, &err)) && read_environment(&line, &origins, &err)) {
        if (!flags_parse(&line, count, words, status)) return false;
        hide_database_url(s, count, words);
        forget_overridden(&line, count, words, &origins);
        bool good = check(s, &line, &origins, &err);
        warn_of_unknown_variables(&line, &s->log);
        if (good) return true;
    }
    settings_report_refusal(s, &err);
    *status = EXIT_REFUSED;
    return false;
}

void settings_report_refusal(const Settings *settings, const Error *err) {
    if (strcmp(settings->log_format, "json") == 0)
        log_write(&(Log){stderr, .json = true}, LOG_ERROR, "%s", err->text);
    else
        fprintf(stderr, "tumbled: %s\n", err->text);
}

void settings_free(Settings *settings) {
    array_each(char *, text, &settings->texts) free(*text);
    array_free(&settings->texts);
}
