#include "net/webrtc/dtls.h"

#include "base/memory.h"
#include "net/transport.h"

#include <errno.h>
#include <gnutls/crypto.h>
#include <gnutls/dtls.h>
#include <gnutls/x509.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define PRIORITIES                                                                                                     \
    "NONE:+VERS-DTLS1.2:+ECDHE-ECDSA:+AES-128-GCM:+CHACHA20-POLY1305:+AEAD:+GROUP-X25519:+GROUP-SECP256R1:+SIGN-"      \
    "ECDSA-SHA256:+COMP-NULL"

enum { RESEND_MS = 400, HANDSHAKE_MS = 60000, DAY_SECONDS = 86400 };

struct DtlsIdentity {
    gnutls_certificate_credentials_t credentials;
    gnutls_priority_t priorities;
    char fingerprint[DTLS_FINGERPRINT_BYTES];
};

struct Dtls {
    DtlsDef def;
    gnutls_session_t session;
    bool ready;
    const uint8_t *unread;
    size_t unread_bytes;
};

static void fingerprint_of(const gnutls_datum_t *certificate, char text[DTLS_FINGERPRINT_BYTES]) {
    uint8_t digest[32];
    gnutls_hash_fast(GNUTLS_DIG_SHA256, certificate->data, certificate->size, digest);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(text + 3 * i, DTLS_FINGERPRINT_BYTES - 3 * i, "%02X:", digest[i]);
}

/* Browsers look at nothing in it but the key. Returns GnuTLS's code. */
static int make_certificate(DtlsIdentity *identity) {
    gnutls_x509_privkey_t key;
    gnutls_x509_crt_t certificate;
    gnutls_datum_t encoded = {0};
    if (gnutls_x509_privkey_init(&key) || gnutls_x509_crt_init(&certificate)) abort();
    int code = gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0);
    gnutls_x509_crt_set_version(certificate, 3);
    gnutls_x509_crt_set_serial(certificate, "\x01", 1);
    gnutls_x509_crt_set_dn(certificate, "CN=Tumble", NULL);
    gnutls_x509_crt_set_activation_time(certificate, time(NULL) - DAY_SECONDS);
    gnutls_x509_crt_set_expiration_time(certificate, time(NULL) + 3650L * DAY_SECONDS);
    if (code >= 0) code = gnutls_x509_crt_set_key(certificate, key);
    if (code >= 0) code = gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_SHA256, 0);
    if (code >= 0) code = gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_DER, &encoded);
    if (code >= 0) code = gnutls_certificate_set_x509_key(identity->credentials, &certificate, 1, key);
    if (code >= 0) fingerprint_of(&encoded, identity->fingerprint);
    gnutls_free(encoded.data);
    gnutls_x509_crt_deinit(certificate);
    gnutls_x509_privkey_deinit(key);
    return code;
}

DtlsIdentity *dtls_identity_create(bool is_server, Error *err) {
    DtlsIdentity *identity = memory_new(1, sizeof *identity);
    int code = gnutls_certificate_allocate_credentials(&identity->credentials);
    if (code >= 0) code = gnutls_priority_init(&identity->priorities, PRIORITIES, NULL);
    if (code >= 0 && is_server) code = make_certificate(identity);
    if (code >= 0) return identity;
    error_set(err, "cannot set DTLS up: %s", gnutls_strerror(code));
    dtls_identity_destroy(identity);
    return NULL;
}

void dtls_identity_destroy(DtlsIdentity *identity) {
    if (identity->credentials) gnutls_certificate_free_credentials(identity->credentials);
    if (identity->priorities) gnutls_priority_deinit(identity->priorities);
    free(identity);
}

const char *dtls_fingerprint(const DtlsIdentity *identity) { return identity->fingerprint; }

static ssize_t push(gnutls_transport_ptr_t context, const void *bytes, size_t count) {
    Dtls *dtls = context;
    dtls->def.send(dtls->def.context, bytes, count);
    return (ssize_t)count;
}

static ssize_t pull(gnutls_transport_ptr_t context, void *to, size_t room) {
    Dtls *dtls = context;
    size_t count = dtls->unread_bytes < room ? dtls->unread_bytes : room;
    if (!count) return gnutls_transport_set_errno(dtls->session, EAGAIN), -1;
    memcpy(to, dtls->unread, count);
    dtls->unread_bytes = 0;
    return (ssize_t)count;
}

static int can_pull(gnutls_transport_ptr_t context, unsigned ms) {
    (void)ms;
    return ((const Dtls *)context)->unread_bytes > 0;
}

Dtls *dtls_create(const DtlsDef *def) {
    Dtls *dtls = memory_copy(&(Dtls){*def}, sizeof *dtls);
    if (gnutls_init(&dtls->session,
                    (def->server_fingerprint ? GNUTLS_CLIENT : GNUTLS_SERVER) | GNUTLS_DATAGRAM | GNUTLS_NONBLOCK))
        abort();
    gnutls_priority_set(dtls->session, def->identity->priorities);
    gnutls_credentials_set(dtls->session, GNUTLS_CRD_CERTIFICATE, def->identity->credentials);
    gnutls_dtls_set_mtu(dtls->session, NET_MAX_DATAGRAM_BYTES);
    gnutls_dtls_set_timeouts(dtls->session, RESEND_MS, HANDSHAKE_MS);
    gnutls_transport_set_ptr(dtls->session, dtls);
    gnutls_transport_set_push_function(dtls->session, push);
    gnutls_transport_set_pull_function(dtls->session, pull);
    gnutls_transport_set_pull_timeout_function(dtls->session, can_pull);
    return dtls;
}

void dtls_destroy(Dtls *dtls) {
    if (!dtls) return;
    if (dtls->ready) gnutls_bye(dtls->session, GNUTLS_SHUT_WR);
    gnutls_deinit(dtls->session);
    free(dtls);
}

bool dtls_is_ready(const Dtls *dtls) { return dtls->ready; }
void dtls_give(Dtls *dtls, const uint8_t *bytes, size_t count) { dtls->unread = bytes, dtls->unread_bytes = count; }

static bool is_trusted(const Dtls *dtls) {
    if (!dtls->def.server_fingerprint) return true;
    unsigned count = 0;
    const gnutls_datum_t *chain = gnutls_certificate_get_peers(dtls->session, &count);
    char fingerprint[DTLS_FINGERPRINT_BYTES] = "";
    if (count) fingerprint_of(chain, fingerprint);
    return count && strcmp(fingerprint, dtls->def.server_fingerprint) == 0;
}

int dtls_read(Dtls *dtls, uint8_t *to, size_t room) {
    int code = dtls->ready ? GNUTLS_E_SUCCESS : gnutls_handshake(dtls->session);
    if (!dtls->ready && code == GNUTLS_E_SUCCESS && !(dtls->ready = is_trusted(dtls))) return -1;
    if (dtls->ready) code = (int)gnutls_record_recv(dtls->session, to, room);
    if (code < 0) dtls->unread_bytes = 0;
    return code > 0 ? code : !code || gnutls_error_is_fatal(code) ? -1 : 0;
}

void dtls_write(Dtls *dtls, const void *bytes, size_t count) { gnutls_record_send(dtls->session, bytes, count); }
