/* Tokens and the cipher, against the vectors in docs/internals/transport.md. */
#include "base/random.h"
#include "net/admission/spent.h"
#include "net/enet/layout.h"

#include <criterion/criterion.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

typedef struct Vector {
    uint8_t bytes[300];
    size_t count;
} Vector;

/* A name starts a line, and its digits may go on in indented ones. */
static Vector vector(const char *name) {
    FILE *page = fopen(SOURCE_ROOT "/docs/internals/transport.md", "r");
    cr_assert(page);
    Vector found = {0};
    char line[400];
    for (bool within = false; fgets(line, sizeof line, page);) {
        size_t word = strcspn(line, " \n"), count = 0;
        if (line[0] != ' ') within = word == strlen(name) && strncmp(line, name, word) == 0;
        if (within)
            sodium_hex2bin(found.bytes + found.count, sizeof found.bytes - found.count, line + word,
                           strlen(line + word), " \n", &count, NULL);
        found.count += count;
    }
    fclose(page);
    cr_assert(found.count, "%s", name);
    return found;
}

static void expect_vector(const char *name, const uint8_t *bytes, size_t count) {
    Vector expected = vector(name);
    cr_assert(count == expected.count && memcmp(bytes, expected.bytes, count) == 0, "%s", name);
}

Test(cipher, gives_the_published_vectors) {
    TokenKey key;
    memcpy(&key, vector("key").bytes, sizeof key);
    Claims claims = {2000000000, 42, false, "Al", "eu-1"};
    Token token = token_seal(&key, &claims, vector("secret").bytes, vector("ticket-nonce").bytes), read;
    cr_assert(token_parse(token_format(&token, (char[TOKEN_TEXT_BYTES]){0}), &read, NULL));
    expect_vector("ticket", read.ticket, read.ticket_bytes);

    Vector request = vector("request"), back = vector("return"), body = vector("body");
    Cipher server = cipher_start(read.secret, request.bytes + AT_NONCE, SALT_BYTES, true);
    expect_vector("server-key", server.send_key, sizeof server.send_key);
    uint8_t bytes[300] = {0};
    cr_assert(cipher_open(&server, request.bytes, request.count, AT_TICKET + read.ticket_bytes, bytes) == NET_KEPT);
    expect_vector("connect", bytes, 52);
    cr_assert(cipher_open(&server, back.bytes, back.count, RETURN_BYTES, bytes) == NET_KEPT);
    server.sent = 258;
    bytes[0] = KIND_SEALED, bytes[1] = 0;
    memcpy(bytes + SEALED_PREFIX_BYTES + CIPHER_SEQUENCE_BYTES, body.bytes, body.count);
    expect_vector("sealed", bytes, cipher_seal(&server, bytes, SEALED_PREFIX_BYTES, body.count));
}

Test(cipher, takes_each_number_within_the_window_exactly_once) {
    enum { NUMBERS = 1 << 20 };
    const uint8_t secret[TOKEN_SECRET_BYTES] = {1};
    Cipher sender = cipher_start(secret, secret, 8, false), receiver = cipher_start(secret, secret, 8, true);
    bool *taken = memory_new(NUMBERS, sizeof *taken);
    Random random = {1};
    for (int64_t newest = 0; newest < NUMBERS - 5000;) {
        int64_t number = newest - 1100 + random_below(&random, random_below(&random, 50) ? 1130 : 5000);
        if (number < 0) continue;
        uint8_t datagram[CIPHER_OVERHEAD], nothing[1];
        sender.sent = (uint64_t)number;
        cipher_seal(&sender, datagram, 0, 0);
        bool fresh = !taken[number] && newest - number < WINDOW_NUMBERS;
        if (cipher_open(&receiver, datagram, sizeof datagram, 0, nothing) != (fresh ? NET_KEPT : NET_DROP_REPLAYED))
            cr_assert_fail("%d after %d", (int)number, (int)newest);
        taken[number] = true;
        if (number > newest) newest = number;
    }
    free(taken);
}

Test(cipher, a_datagram_reflected_to_its_sender_is_refused) {
    const uint8_t secret[TOKEN_SECRET_BYTES] = {1};
    Cipher end = cipher_start(secret, secret, 8, true);
    uint8_t datagram[CIPHER_OVERHEAD], nothing[1];
    cr_assert(cipher_open(&end, datagram, cipher_seal(&end, datagram, 0, 0), 0, nothing) == NET_DROP_TAMPERED);
}

Test(window, short_numbers_wrap_and_outlast_any_gap) {
    Window window = {0};
    for (uint32_t number = 1; number < 600000; number += number % 5000 ? 1 : number / 10 + 1) {
        bool first = window_take_16(&window, (uint16_t)number), second = window_take_16(&window, (uint16_t)number);
        if (!first || second) cr_assert_fail("%u", number);
    }
    uint16_t newest = (uint16_t)window.newest;
    cr_assert(window_take_16(&window, newest + 9) && window_take_16(&window, newest + 3));
    cr_assert(!window_take_16(&window, newest + 3) && !window_take_16(&window, newest));
}

Test(spent, forgets_the_expired_and_no_clock_revives_them) {
    Spent spent = {0};
    for (uint64_t id = 0; id < SPENT_MAX_TOKENS; id++) spent_add(&spent, (SpentToken){id, id ? 1060 : 5000});
    SpentToken fresh = {UINT64_MAX, 5000};
    cr_assert(spent_judge(&spent, fresh, 1000) == NET_DROP_NO_ROOM);
    cr_assert(spent_judge(&spent, (SpentToken){9, 1060}, 1059) == NET_DROP_TOKEN_USED);
    cr_assert(spent_judge(&spent, fresh, 1100) == NET_KEPT && spent.tokens.count == 1 && spent.ids.count == 1);
    cr_assert(spent_judge(&spent, (SpentToken){0, 5000}, 1100) == NET_DROP_TOKEN_USED);
    cr_assert(spent_judge(&spent, (SpentToken){9, 1060}, 1000) == NET_DROP_TOKEN_EXPIRED);
    spent_free(&spent);
}
