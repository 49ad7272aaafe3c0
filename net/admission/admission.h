/* Who may connect. All of a server's transports share one Admission, so a token works once and an address has one limit
 * whichever way it comes. */
#pragma once

#include "net/address.h"
#include "net/admission/token.h"
#include "net/drops.h"

typedef struct Admission Admission;

typedef struct AdmissionDef {
    const TokenKey *key;      /* NULL takes no tokens, and lets anyone in */
    uint32_t max_per_address; /* connections, including those that are still being set up; 0 for any */
    bool guests;              /* those without a token are let in too, at a limited rate for each address */
} AdmissionDef;

/* A ticket that was sealed with the server's key. */
typedef struct OpenTicket {
    Claims claims;
    uint8_t secret[TOKEN_SECRET_BYTES];
    uint64_t id;
} OpenTicket;

Admission *admission_create(const AdmissionDef *def);
void admission_destroy(Admission *admission); /* after its transports; accepts NULL */
/* It takes the tokens that name one of these. */
void admission_add_server_id(Admission *admission, const char *id);
bool admission_has_key(const Admission *admission);
/* Whether a client may try with a token, or without. */
NetDrop admission_check_kind(const Admission *admission, bool has_token);
/* A ticket may have been overheard, so the caller then has the client show that it knows the secret. */
NetDrop admission_open(const Admission *admission, const uint8_t *ticket, size_t count, OpenTicket *opened);
/* Whether the token is good here and now, and its address has room. `ticket` is NULL for a client without one. */
NetDrop admission_judge(Admission *admission, const OpenTicket *ticket, NetAddress address);
/* Uses the token up, and counts a connection from that address until admission_leave. */
void admission_enter(Admission *admission, const OpenTicket *ticket, NetAddress address);
void admission_leave(Admission *admission, NetAddress address);
