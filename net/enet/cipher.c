#include "net/enet/cipher.h"

#include "net/bytes.h"

#include <sodium.h>
#include <string.h>

enum { NONCE_BYTES = crypto_aead_chacha20poly1305_ietf_NPUBBYTES };

Cipher cipher_start(const uint8_t secret[TOKEN_SECRET_BYTES], const uint8_t *salt, size_t salt_bytes, bool server) {
    Cipher cipher = {0};
    uint8_t keys[2][sizeof cipher.send_key]; /* the client's, and the server's */
    crypto_generichash((uint8_t *)keys, sizeof keys, salt, salt_bytes, secret, TOKEN_SECRET_BYTES);
    memcpy(cipher.send_key, keys[server], sizeof cipher.send_key);
    memcpy(cipher.receive_key, keys[!server], sizeof cipher.receive_key);
    return cipher;
}

size_t cipher_seal_as(const Cipher *cipher, uint64_t sequence, uint8_t *datagram, size_t prefix_bytes,
                      size_t body_bytes) {
    /* The nonce has the whole count. Should that outgrow its bytes on the wire, the other end stops understanding. */
    uint8_t nonce[NONCE_BYTES] = {0}, *body = datagram + prefix_bytes + CIPHER_SEQUENCE_BYTES;
    put_little(nonce, sequence, 8);
    memcpy(datagram + prefix_bytes, nonce, CIPHER_SEQUENCE_BYTES);
    crypto_aead_chacha20poly1305_ietf_encrypt(body, NULL, body, body_bytes, datagram, (size_t)(body - datagram), NULL,
                                              nonce, cipher->send_key);
    return prefix_bytes + body_bytes + CIPHER_OVERHEAD;
}

NetDrop cipher_open(Cipher *cipher, const uint8_t *datagram, size_t count, size_t prefix_bytes, uint8_t *body) {
    if (count < prefix_bytes + CIPHER_OVERHEAD) return NET_DROP_MALFORMED;
    uint8_t nonce[NONCE_BYTES] = {0};
    memcpy(nonce, datagram + prefix_bytes, CIPHER_SEQUENCE_BYTES);
    size_t clear = prefix_bytes + CIPHER_SEQUENCE_BYTES;
    if (crypto_aead_chacha20poly1305_ietf_decrypt(body, NULL, NULL, datagram + clear, count - clear, datagram, clear,
                                                  nonce, cipher->receive_key) != 0)
        return NET_DROP_TAMPERED;
    return window_take(&cipher->received, get_little(nonce, 8)) ? NET_KEPT : NET_DROP_REPLAYED;
}
