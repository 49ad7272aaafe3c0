#include "net/webrtc/stun.h"

#include "net/bytes.h"
#include "net/transport.h"

#include <gnutls/crypto.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum { HEAD_BYTES = 20, AT_COOKIE = 4, AT_ID = 8, MAC_BYTES = 20, COOKIE = 0x2112a442, FINGERPRINT_MASK = 0x5354554e };
enum { BINDING_REQUEST = 0x0001, BINDING_RESPONSE = 0x0101 };
enum { USERNAME = 0x0006, MESSAGE_INTEGRITY = 0x0008, XOR_MAPPED_ADDRESS = 0x0020, FINGERPRINT = 0x8028 };

bool stun_read(const uint8_t *bytes, size_t count, StunMessage *message) {
    if (count < HEAD_BYTES || count > NET_MAX_DATAGRAM_BYTES || get_big(bytes + 2, 2) != count - HEAD_BYTES ||
        get_big(bytes + AT_COOKIE, 4) != COOKIE)
        return false;
    uint64_t kind = get_big(bytes, 2);
    *message = (StunMessage){kind == BINDING_REQUEST, .bytes = bytes};
    for (size_t at = HEAD_BYTES, length; at + 4 <= count; at += 4 + (length + 3) / 4 * 4) {
        uint64_t attribute = get_big(bytes + at, 2);
        if ((length = get_big(bytes + at + 2, 2)) > count - at - 4) return false;
        const uint8_t *value = bytes + at + 4, *colon = attribute == USERNAME ? memchr(value, ':', length) : NULL;
        if (colon && colon - value <= STUN_MAX_NAME_BYTES)
            snprintf(message->name, sizeof message->name, "%.*s", (int)(colon - value), value);
        message->signed_bytes = at;
        if (attribute == MESSAGE_INTEGRITY)
            return length == MAC_BYTES && (message->is_request || kind == BINDING_RESPONSE);
    }
    return false;
}

/* It covers a head whose length is as if the message ended with the signature. */
static void sign(const uint8_t *bytes, size_t count, const char *password, uint8_t mac[MAC_BYTES]) {
    uint8_t copy[NET_MAX_DATAGRAM_BYTES];
    memcpy(copy, bytes, count);
    put_big(copy + 2, count - HEAD_BYTES + 4 + MAC_BYTES, 2);
    gnutls_hmac_fast(GNUTLS_MAC_SHA1, password, strlen(password), copy, count, mac);
}

bool stun_is_signed_with(const StunMessage *message, const char *password) {
    uint8_t mac[MAC_BYTES];
    sign(message->bytes, message->signed_bytes, password, mac);
    return sodium_memcmp(mac, message->bytes + message->signed_bytes + 4, MAC_BYTES) == 0;
}

/* Returns the message's new length. */
static size_t put_attribute(uint8_t *message, size_t at, unsigned kind, const void *value, size_t length) {
    size_t padded = (length + 3) / 4 * 4;
    put_big(message + at, kind, 2);
    put_big(message + at + 2, length, 2);
    memset(message + at + 4, 0, padded);
    memcpy(message + at + 4, value, length);
    return at + 4 + padded;
}

static size_t finish(uint8_t *message, unsigned kind, size_t count, const char *password) {
    uint8_t mac[MAC_BYTES], crc[4];
    put_big(message, kind, 2);
    put_big(message + AT_COOKIE, COOKIE, 4);
    sign(message, count, password, mac);
    count = put_attribute(message, count, MESSAGE_INTEGRITY, mac, sizeof mac);
    put_big(message + 2, count - HEAD_BYTES + 4 + sizeof crc, 2);
    put_big(crc, crc32(0, message, (uInt)count) ^ FINGERPRINT_MASK, sizeof crc);
    return put_attribute(message, count, FINGERPRINT, crc, sizeof crc);
}

size_t stun_write_response(const StunMessage *request, NetAddress sender, const char *password,
                           uint8_t to[STUN_MAX_BYTES]) {
    memcpy(to, request->bytes, HEAD_BYTES);
    size_t ip_bytes = net_address_is_ipv4(sender) ? 4 : 16;
    uint8_t mapped[4 + 16] = {0, ip_bytes == 4 ? 1 : 2};
    put_big(mapped + 2, sender.port ^ COOKIE >> 16, 2);
    for (size_t i = 0; i < ip_bytes; i++) mapped[4 + i] = sender.ip[16 - ip_bytes + i] ^ to[AT_COOKIE + i];
    return finish(to, BINDING_RESPONSE, put_attribute(to, HEAD_BYTES, XOR_MAPPED_ADDRESS, mapped, 4 + ip_bytes),
                  password);
}

size_t stun_write_request(const char *name, const char *password, uint8_t to[STUN_MAX_BYTES]) {
    char both[STUN_MAX_NAME_BYTES + 8];
    int length = snprintf(both, sizeof both, "%.*s:peer", STUN_MAX_NAME_BYTES, name);
    gnutls_rnd(GNUTLS_RND_NONCE, to + AT_ID, STUN_ID_BYTES);
    return finish(to, BINDING_REQUEST, put_attribute(to, HEAD_BYTES, USERNAME, both, (size_t)length), password);
}
