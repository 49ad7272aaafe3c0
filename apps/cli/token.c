/* tumble token */
#include "net/admission/token.h"

#include "apps/cli/commands.h"
#include "base/array.h"
#include "base/flags.h"
#include "server/match/hello.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef struct Order {
    const char *new_key_path, *key_path, *server, *user, *name, *claims;
    bool spectator;
    int64_t seconds;
} Order;

static bool write_key(const char *path, Error *err) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0 && errno == EEXIST) return fail(err, "%s exists; remove it first if you mean to replace it", path);
    if (file < 0) return fail(err, "cannot write %s: %s", path, strerror(errno));
    char text[TOKEN_KEY_TEXT_BYTES];
    token_key_make(text);
    bool written = dprintf(file, "%s\n", text) == (int)sizeof text && fsync(file) == 0;
    if (!written) error_set(err, "cannot write %s: %s", path, strerror(errno)), unlink(path);
    close(file);
    return written;
}

/* Not a flag's own integer, which passes through a double. */
static bool read_user_id(const char *text, uint64_t *id, Error *err) {
    *id = strtoull(text, NULL, 10);
    return (text[0] && !text[strspn(text, "0123456789")] && *id <= INT64_MAX) ||
           fail(err, "--user-id: expected a whole number from 0 to %" PRId64 ", found \"%.60s\"", INT64_MAX, text);
}

static bool print_token(const Order *order, Error *err) {
    if (!order->key_path || !order->server || !order->user)
        return fail(err, "a token needs --token-key, --server-id and --user-id; a key needs --new-key");
    Claims claims = {(uint64_t)(time(NULL) + order->seconds), .spectator = order->spectator};
    TokenKey key;
    if (!token_key_read(order->key_path, &key, err)) return fail_in(err, "--token-key: ");
    if (!server_id_check(order->server, err)) return fail_in(err, "--server-id: ");
    if (!read_user_id(order->user, &claims.user_id, err)) return false;
    if (!player_name_is_valid(order->name))
        return fail(err, "--name: expected 1 to %d bytes of UTF-8 without control characters", TOKEN_MAX_NAME_BYTES);
    if (order->claims && strlen(order->claims) > TOKEN_MAX_CLAIMS_BYTES)
        return fail(err, "--claims: expected at most %d bytes, found %zu", TOKEN_MAX_CLAIMS_BYTES,
                    strlen(order->claims));
    if (order->claims && !claims_check(order->claims, err)) return fail_in(err, "--claims: ");
    snprintf(claims.json, sizeof claims.json, "%s", order->claims ? order->claims : "");
    snprintf(claims.name, sizeof claims.name, "%s", order->name);
    snprintf(claims.server, sizeof claims.server, "%s", order->server);
    Token token = token_make(&key, &claims);
    puts(token_format(&token, (char[TOKEN_TEXT_BYTES]){0}));
    return true;
}

int command_token(int count, char **words) {
    Order order = {.name = "Player", .seconds = 300};
    const Flag flags[] = {
        {"--new-key", "FILE", FLAG_TEXT, &order.new_key_path, .help = "make a key, readable only by you"},
        {"--token-key", "FILE", FLAG_TEXT, &order.key_path, .help = "the key that the server was given"},
        {"--server-id", "ID", FLAG_TEXT, &order.server, .help = "its id, or without one its address: 127.0.0.1:7777"},
        {"--user-id", "N", FLAG_TEXT, &order.user, .help = "what scripts see as Player.userId"},
        {"--name", "NAME", FLAG_TEXT, &order.name, .help = "and as its name (Player)"},
        {"--claims", "JSON", FLAG_TEXT, &order.claims, .help = "an object that scripts see as Player.claims"},
        {"--spectator", .type = FLAG_SWITCH, .value = &order.spectator, .help = "let them only watch"},
        {"--seconds", "S", FLAG_INTEGER, &order.seconds, 1, TOKEN_MAX_SECONDS, .help = "until it expires (300)"},
    };
    CommandLine line = {"tumble token", "Makes a key for tumbled --token-key, or prints a token for one join.", flags,
                        COUNT_OF(flags)};
    int status;
    if (!flags_parse(&line, count, words, &status)) return status;
    Error err;
    if (order.new_key_path && (order.key_path || order.server || order.user))
        error_set(&err, "--new-key makes only a key; make the token in a second command");
    else if (order.new_key_path ? write_key(order.new_key_path, &err) : print_token(&order, &err))
        return EXIT_SUCCESS;
    fprintf(stderr, "tumble token: %s\n", err.text);
    return EXIT_REFUSED;
}
