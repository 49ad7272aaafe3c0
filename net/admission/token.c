#include "net/admission/token.h"

#include "net/bytes.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

enum {
    TOKEN_VERSION = 1,
    TAG_BYTES = crypto_aead_chacha20poly1305_ietf_ABYTES,
    /* In an opened ticket. */
    AT_EXPIRES = TOKEN_SECRET_BYTES,
    AT_USER = AT_EXPIRES + 8,
    AT_ROLE = AT_USER + 8,
    AT_TEXTS = AT_ROLE + 1,
    LEAST_TICKET_BYTES = TOKEN_NONCE_BYTES + AT_TEXTS + 2 + TAG_BYTES,
    /* In a token: its version and role, the secret, the ticket. */
    AT_SECRET = 2,
    AT_TICKET = AT_SECRET + TOKEN_SECRET_BYTES,
    BASE64 = sodium_base64_VARIANT_URLSAFE_NO_PADDING,
};

static const uint8_t context[] = "tumble token 1";

void secure_random(void *bytes, size_t count) {
    if (sodium_init() < 0) abort();
    randombytes_buf(bytes, count);
}

void token_key_make(char text[TOKEN_KEY_TEXT_BYTES]) {
    TokenKey key;
    secure_random(&key, sizeof key);
    sodium_bin2hex(text, TOKEN_KEY_TEXT_BYTES, key.bytes, sizeof key);
}

bool token_key_read(const char *path, TokenKey *key, Error *err) {
    char text[512];
    FILE *file = fopen(path, "rb");
    if (!file) return fail(err, "cannot read %s: %s", path, strerror(errno));
    size_t count = fread(text, 1, sizeof text, file), length = 0;
    int fault = ferror(file) ? errno : 0;
    fclose(file);
    if (fault) return fail(err, "cannot read %s: %s", path, strerror(fault));
    const char *skipped = " \t\r\n\xef\xbb\xbf"; /* white space, and a byte order mark */
    bool good =
        count < sizeof text && sodium_hex2bin(key->bytes, sizeof *key, text, count, skipped, &length, NULL) == 0;
    return (good && length == sizeof *key) ||
           fail(err, "%s is not a key, which is 64 hexadecimal digits in UTF-8; make one with tumble token --new-key",
                path);
}

bool server_id_check(const char *id, Error *err) {
    return (id[0] && strlen(id) <= TOKEN_MAX_SERVER_BYTES) ||
           fail(err, "expected 1 to %d bytes, found %u", TOKEN_MAX_SERVER_BYTES, (unsigned)strlen(id));
}

Token token_seal(const TokenKey *key, const Claims *claims, const uint8_t secret[TOKEN_SECRET_BYTES],
                 const uint8_t nonce[TOKEN_NONCE_BYTES]) {
    Token token = {claims->spectator};
    memcpy(token.secret, secret, TOKEN_SECRET_BYTES);
    memcpy(token.ticket, nonce, TOKEN_NONCE_BYTES);
    uint8_t *plain = token.ticket + TOKEN_NONCE_BYTES;
    memcpy(plain, secret, TOKEN_SECRET_BYTES);
    put_little(plain + AT_EXPIRES, claims->expires, 8);
    put_little(plain + AT_USER, claims->user_id, 8);
    plain[AT_ROLE] = claims->spectator;
    size_t name_bytes = strlen(claims->name) + 1, server_bytes = strlen(claims->server) + 1;
    memcpy(plain + AT_TEXTS, claims->name, name_bytes);
    memcpy(plain + AT_TEXTS + name_bytes, claims->server, server_bytes);
    size_t count = AT_TEXTS + name_bytes + server_bytes, json_bytes = claims->json[0] ? strlen(claims->json) + 1 : 0;
    memcpy(plain + count, claims->json, json_bytes);
    count += json_bytes;
    crypto_aead_chacha20poly1305_ietf_encrypt(plain, NULL, plain, count, context, sizeof context - 1, NULL, nonce,
                                              key->bytes);
    token.ticket_bytes = TOKEN_NONCE_BYTES + count + TAG_BYTES;
    return token;
}

Token token_make(const TokenKey *key, const Claims *claims) {
    uint8_t random[TOKEN_SECRET_BYTES + TOKEN_NONCE_BYTES];
    secure_random(random, sizeof random);
    return token_seal(key, claims, random, random + TOKEN_SECRET_BYTES);
}

const char *token_format(const Token *token, char text[TOKEN_TEXT_BYTES]) {
    uint8_t bytes[AT_TICKET + TOKEN_MAX_TICKET_BYTES] = {TOKEN_VERSION, token->spectator};
    memcpy(bytes + AT_SECRET, token->secret, TOKEN_SECRET_BYTES);
    memcpy(bytes + AT_TICKET, token->ticket, token->ticket_bytes);
    return sodium_bin2base64(text, TOKEN_TEXT_BYTES, bytes, AT_TICKET + token->ticket_bytes, BASE64);
}

bool token_parse(const char *text, Token *token, Error *err) {
    uint8_t bytes[AT_TICKET + TOKEN_MAX_TICKET_BYTES];
    size_t count = 0;
    if (sodium_base642bin(bytes, sizeof bytes, text, strlen(text), " \t\r\n=", &count, NULL, BASE64) != 0 ||
        count < AT_TICKET + LEAST_TICKET_BYTES)
        return fail(err, "the token is cut short, or is not base64url");
    if (bytes[0] != TOKEN_VERSION || bytes[1] > 1) return fail(err, "the token is not of version %d", TOKEN_VERSION);
    *token = (Token){bytes[1], .ticket_bytes = count - AT_TICKET};
    memcpy(token->secret, bytes + AT_SECRET, TOKEN_SECRET_BYTES);
    memcpy(token->ticket, bytes + AT_TICKET, token->ticket_bytes);
    return true;
}

/* Moves `at` past the text's zero. */
static bool take_text(const uint8_t **at, const uint8_t *end, char *text, size_t size) {
    const uint8_t *zero = memchr(*at, 0, (size_t)(end - *at));
    if (!zero || (size_t)(zero - *at) >= size) return false;
    memcpy(text, *at, (size_t)(zero - *at) + 1);
    *at = zero + 1;
    return true;
}

bool ticket_open(const TokenKey *key, const uint8_t *ticket, size_t count, Claims *claims,
                 uint8_t secret[TOKEN_SECRET_BYTES]) {
    uint8_t plain[TOKEN_MAX_TICKET_BYTES];
    if (count < LEAST_TICKET_BYTES || count > TOKEN_MAX_TICKET_BYTES ||
        crypto_aead_chacha20poly1305_ietf_decrypt(plain, NULL, NULL, ticket + TOKEN_NONCE_BYTES,
                                                  count - TOKEN_NONCE_BYTES, context, sizeof context - 1, ticket,
                                                  key->bytes) != 0)
        return false;
    memcpy(secret, plain, TOKEN_SECRET_BYTES);
    *claims = (Claims){get_little(plain + AT_EXPIRES, 8), get_little(plain + AT_USER, 8), plain[AT_ROLE] != 0};
    const uint8_t *at = plain + AT_TEXTS, *end = plain + count - TOKEN_NONCE_BYTES - TAG_BYTES;
    return claims->user_id <= INT64_MAX && plain[AT_ROLE] <= 1 &&
           take_text(&at, end, claims->name, sizeof claims->name) &&
           take_text(&at, end, claims->server, sizeof claims->server) &&
           (at == end || take_text(&at, end, claims->json, sizeof claims->json));
}
