/* DTLS by GnuTLS, with a certificate that is made at the start. A client trusts it by its fingerprint. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { DTLS_FINGERPRINT_BYTES = 32 * 3 }; /* of SHA-256, as SDP writes it: "AB:CD:…" */

typedef struct DtlsIdentity DtlsIdentity;
typedef struct Dtls Dtls;

typedef struct DtlsDef {
    const DtlsIdentity *identity;
    const char *server_fingerprint; /* NULL at the server's end; borrowed */
    void (*send)(void *context, const void *bytes, size_t count);
    void *context;
} DtlsDef;

/* A client's has no certificate. NULL with a reason. */
DtlsIdentity *dtls_identity_create(bool is_server, Error *err);
void dtls_identity_destroy(DtlsIdentity *identity);
const char *dtls_fingerprint(const DtlsIdentity *identity);

Dtls *dtls_create(const DtlsDef *def);
void dtls_destroy(Dtls *dtls); /* accepts NULL */
bool dtls_is_ready(const Dtls *dtls);
/* Gives it a datagram, which must last through the calls of dtls_read that follow. */
void dtls_give(Dtls *dtls, const uint8_t *bytes, size_t count);
/* Goes on with the handshake, or opens the next record. Returns its bytes, 0 if there is no more, and -1 at the end. */
int dtls_read(Dtls *dtls, uint8_t *to, size_t room);
void dtls_write(Dtls *dtls, const void *bytes, size_t count);
