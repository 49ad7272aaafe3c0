#include "net/admission/admission.h"

#include "base/hash.h"
#include "net/admission/spent.h"
#include "net/bytes.h"

#include <assert.h>
#include <sodium.h>
#include <string.h>
#include <time.h>

/* An address may bring a guest a second, after a first few. Addresses share places by a hash. */
enum { GUEST_BURST = 60, GUEST_PLACES = 4096 };

struct Admission {
    bool has_key, guests;
    TokenKey key;
    uint32_t max_per_address;
    Array(char *) server_ids;
    Spent spent;
    Map connections;                         /* how many each network has */
    uint64_t salt, guests_due[GUEST_PLACES]; /* the time by which those who came would have, at that rate */
};

Admission *admission_create(const AdmissionDef *def) {
    Admission *admission = memory_new(1, sizeof *admission);
    admission->has_key = def->key, admission->guests = def->guests, admission->max_per_address = def->max_per_address;
    secure_random(&admission->salt, sizeof admission->salt);
    if (def->key) admission->key = *def->key;
    return admission;
}

void admission_destroy(Admission *admission) {
    if (!admission) return;
    array_each(char *, id, &admission->server_ids) memory_free(*id);
    array_free(&admission->server_ids);
    spent_free(&admission->spent);
    map_free(&admission->connections);
    sodium_memzero(admission, sizeof *admission);
    memory_free(admission);
}

void admission_add_server_id(Admission *admission, const char *id) {
    array_push(&admission->server_ids, memory_copy_text(id));
}

bool admission_has_key(const Admission *admission) { return admission->has_key; }

NetDrop admission_check_kind(const Admission *admission, bool has_token) {
    if (has_token) return admission->has_key ? NET_KEPT : NET_DROP_TOKEN_UNWANTED;
    return !admission->has_key || admission->guests ? NET_KEPT : NET_DROP_TOKEN_MISSING;
}

NetDrop admission_open(const Admission *admission, const uint8_t *ticket, size_t count, OpenTicket *opened) {
    if (!ticket_open(&admission->key, ticket, count, &opened->claims, opened->secret)) return NET_DROP_TOKEN_FORGED;
    opened->id = get_little(ticket + count - 8, 8); /* the end of its tag */
    return NET_KEPT;
}

static bool answers_to(const Admission *admission, const char *server) {
    array_each(char *const, id, &admission->server_ids)
        if (strcmp(*id, server) == 0) return true;
    return false;
}

static uint32_t count_from(const Admission *admission, NetAddress address) {
    uint32_t count = map_get(&admission->connections, net_address_network(address));
    return count == NO_INDEX ? 0 : count;
}

/* NULL if the rate does not apply. */
static uint64_t *guests_due(Admission *admission, const OpenTicket *ticket, NetAddress address) {
    if (ticket || !admission->guests || net_address_is_own(address)) return NULL;
    return &admission->guests_due[hash_mix(net_address_network(address) ^ admission->salt) % GUEST_PLACES];
}

NetDrop admission_judge(Admission *admission, const OpenTicket *ticket, NetAddress address) {
    if (ticket && !answers_to(admission, ticket->claims.server)) return NET_DROP_TOKEN_WRONG_SERVER;
    NetDrop drop = NET_KEPT;
    if (ticket)
        drop = spent_judge(&admission->spent, (SpentToken){ticket->id, ticket->claims.expires}, (uint64_t)time(NULL));
    bool full = admission->max_per_address && !net_address_is_own(address) &&
                count_from(admission, address) >= admission->max_per_address;
    const uint64_t *due = guests_due(admission, ticket, address);
    full |= due && *due >= (uint64_t)time(NULL) + GUEST_BURST + admission->max_per_address;
    return drop ? drop : full ? NET_DROP_ADDRESS_LIMIT : NET_KEPT;
}

void admission_enter(Admission *admission, const OpenTicket *ticket, NetAddress address) {
    if (ticket) spent_add(&admission->spent, (SpentToken){ticket->id, ticket->claims.expires});
    uint64_t *due = guests_due(admission, ticket, address), now = (uint64_t)time(NULL);
    if (due) *due = (*due > now ? *due : now) + 1;
    map_put(&admission->connections, net_address_network(address), count_from(admission, address) + 1);
}

void admission_leave(Admission *admission, NetAddress address) {
    uint32_t count = count_from(admission, address);
    assert(count);
    if (count > 1)
        map_put(&admission->connections, net_address_network(address), count - 1);
    else
        map_remove(&admission->connections, net_address_network(address));
}
