/* What strangers send to the web address before any library has checked it: a STUN message, and then the headers and
 * the path of a request, each as a piece. */
#include "net/webrtc/stun.h"
#include "server/web/files.h"
#include "server/web/guard.h"
#include "tests/fuzz/frame.h"

#include <string.h>
#include <unistd.h>

enum { HOST, ORIGIN, FORWARDED_FOR, FORWARDED_HOST, PATH, TEXT_COUNT };

static void try_stun(const uint8_t *bytes, size_t count) {
    StunMessage request, response;
    uint8_t answer[STUN_MAX_BYTES];
    if (!stun_read(bytes, count, &request)) return;
    stun_is_signed_with(&request, "password");
    size_t answer_bytes = stun_write_response(&request, (NetAddress){{0xfd}, 7}, "password", answer);
    fuzz_require(stun_read(answer, answer_bytes, &response) && stun_is_signed_with(&response, "password"));
}

static void try_request(char *const *texts) {
    WebGuard guard;
    fuzz_require(web_guard_init(&guard, texts[HOST][0] != 'g', "https://game.example", "10.0.0.1", NULL));
    WebAsker asker = {guard.proxies.items[0], texts[HOST], texts[ORIGIN],
                      texts[FORWARDED_FOR][0] ? texts[FORWARDED_FOR] : NULL, texts[FORWARDED_HOST]};
    web_guard_objection(&guard, &asker);
    web_guard_client(&guard, &asker);
    asker.peer.ip[15]++;
    fuzz_require(memcmp(web_guard_client(&guard, &asker).ip, asker.peer.ip, sizeof asker.peer.ip) == 0);
    array_free(&guard.proxies);

    WebFile file;
    if (!web_files_open(&(WebFiles){SOURCE_ROOT "/configs/course"}, texts[PATH], true, &file)) return;
    fuzz_require(strstr(texts[PATH], "course.json") || strstr(texts[PATH], ".obj"));
    close(file.descriptor);
}

void fuzz_one(const uint8_t *bytes, size_t count) {
    char *texts[TEXT_COUNT];
    int found = -1;
    for (FuzzPieces pieces = {bytes, count}; fuzz_next_piece(&pieces); found++) {
        if (found < 0) try_stun(pieces.piece, pieces.count);
        if (found >= 0 && found < TEXT_COUNT)
            texts[found] = strndup(pieces.count ? (const char *)pieces.piece : "", pieces.count);
    }
    if (found >= TEXT_COUNT) try_request(texts);
    for (int i = 0; i < found && i < TEXT_COUNT; i++) free(texts[i]);
}

void fuzz_make_seeds(void) {
    static const char *const requests[][TEXT_COUNT] = {
        {"game.example", "https://game.example", "203.0.113.9, 2001:db8::1,10.0.0.1", "game.example", "/course.json"},
        {"[::1]:7780", "http://localhost", "", "localhost", "/../demo.json"},
    };
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        uint8_t stun[STUN_MAX_BYTES];
        fuzz_seed_piece(stun, stun_write_request("name", "password", stun));
        for (int text = 0; text < TEXT_COUNT; text++) fuzz_seed_piece(requests[i][text], strlen(requests[i][text]));
        fuzz_end_seed();
    }
}
