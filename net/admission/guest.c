#include "net/admission/guest.h"

#include "net/bytes.h"

#include <sodium.h>
#include <string.h>

/* An id has only 62 bits, and other players see it. The rounds make each try at a secret for it cost about 0.1 ms.
 * Stored data goes by these ids, so nothing here may change. */
enum { ROUNDS = 512 };

uint64_t guest_user_id(const char *secret) {
    static const uint8_t context[] = "tumble guest id 1";
    uint8_t digest[32], last[32];
    crypto_generichash(digest, sizeof digest, (const uint8_t *)secret, strlen(secret), context, sizeof context - 1);
    for (int round = 1; round < ROUNDS; round++)
        crypto_generichash(digest, sizeof digest, memcpy(last, digest, sizeof last), sizeof last, NULL, 0);
    return UINT64_C(1) << 63 | get_little(digest, 8) >> 2;
}
