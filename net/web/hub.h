/* A server's transport for browsers. Each peer has one pipe at a time, of any kind, and can resume through another. */
#pragma once

#include "net/admission/admission.h"
#include "net/web/pipe.h"

typedef struct HubDef {
    uint32_t max_peers;
    NetLimits limits;
    Admission *admission;
    uint32_t full_reason, address_reason; /* what a client is told that finds no room, or none for its address */
    uint64_t (*clock_ns)(void);
} HubDef;

PipeOwner *hub_create(const HubDef *def);
/* The hub owns it from now on. Carriers are polled in this order, and flushed and destroyed in the other. */
void hub_add_carrier(PipeOwner *hub, Carrier *carrier);
