/* What a client passes on its way into the simulation: its ban, its data, and the scripts' `joining`. The gate also
 * carries the scripts' requests to the store, and the answers back as input.
 *
 * One tick is: gate_receive; the simulation's tick; gate_send. After each of the two, its host takes the notices. */
#pragma once

#include "net/admission/claims.h"
#include "proto/messages.h"
#include "server/data/store.h"
#include "server/sim/sim.h"

typedef enum EntrantStage {
    ENTRANT_LOADING,
    ENTRANT_SCREENING, /* scripts are deciding */
    ENTRANT_CLEARED,
    ENTRANT_LEAVING, /* its owner waits until the data is released */
} EntrantStage;

/* One client, from its hello until it has left. */
typedef struct Entrant {
    void *owner;
    uint64_t user_id;
    bool lasting; /* the id is the same at each join, so it has data and may be banned */
    bool spectator;
    char name[WORLD_MAX_NAME_BYTES + 1], claims[TOKEN_MAX_CLAIMS_BYTES + 1];

    uint32_t id; /* also that of its lease */
    EntrantStage stage;
    double deadline; /* of its stage */
    char *data;      /* as JSON, until the simulation has it */
} Entrant;

typedef enum NoticeKind { NOTICE_CLEARED, NOTICE_REFUSED, NOTICE_RELEASED } NoticeKind;

/* A refusal may come at any time. The owner answers it, and a release, with gate_leave. */
typedef struct GateNotice {
    NoticeKind kind;
    uint32_t id;
    void *owner;
    CloseReason reason;
    Error why;
} GateNotice;

/* It starts as `{store, sim, input, log}`, and borrows those. Without a store nothing is stored or answered, and
 * without a simulation everyone is cleared. */
typedef struct Gate {
    Store *store;
    const Sim *sim;
    SimInput *input; /* of the next tick */
    const Log *log;
    double now; /* seconds */
    uint32_t last_id;
    Array(Entrant *) entrants;
    Map places; /* by id */
    Array(GateNotice) notices;
    uint32_t notices_taken;
    IndexArray releases;       /* leases to give up once the next tick has made their last saves */
    Array(DataAnswer) awaited; /* by the host itself; one has no text until it has come */
} Gate;

void gate_free(Gate *gate);
/* It copies the first members of `applicant`. One who needs no check is cleared at once, with no notice. */
Entrant *gate_apply(Gate *gate, const Entrant *applicant);
/* Adds the join of one who was cleared to the input. */
void gate_join(Gate *gate, Entrant *entrant, uint32_t session);
/* Its leave is in the input, if it joined. A notice follows once its data is free for another server. */
void gate_hand_over(Gate *gate, Entrant *entrant);
/* The same without a notice. It frees the entrant, and accepts NULL. */
void gate_leave(Gate *gate, Entrant *entrant);

void gate_receive(Gate *gate, double now);
void gate_send(Gate *gate);
bool gate_take_notice(Gate *gate, GateNotice *notice);
/* Whether all that has been asked of the store is done. */
bool gate_is_idle(const Gate *gate);

/* A request of the host's own. Returns its id. */
uint32_t gate_ask(Gate *gate, DataRequest request);
/* False until it has come. The caller frees its text. */
bool gate_take_answer(Gate *gate, uint32_t id, DataAnswer *answer);
/* Its answer is no longer awaited. */
void gate_forget(Gate *gate, uint32_t id);
