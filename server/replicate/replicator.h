/* Keeps clients' copies of a world up to date. It has no sockets, and its only clock is the world's tick. */
#pragma once

#include "base/jobs.h"
#include "base/tally.h"
#include "proto/delta.h"
#include "proto/messages.h"
#include "world/remote.h"
#include "world/world.h"

typedef struct Replicator Replicator;
/* One client's view. */
typedef struct Viewer Viewer;

enum { CODE_SETS = 6 }; /* of the motion stream */

typedef struct ReplicatorDef {
    uint32_t snapshot_ticks;    /* 1 to PROTOCOL_MAX_SNAPSHOT_TICKS */
    uint32_t budget, burst;     /* bytes a second to each client; the second while tree changes are backed up */
    uint32_t max_backlog_bytes; /* of tree changes that wait for one client */
    DeltaCounts *symbols;       /* if given, tallies what is coded, for fitting the codes */
    /* For a recording. The three limits above do not apply: a viewer is sent its whole join at once, each change to the
     * tree and each event in its own tick, and every body that moved in each snapshot. */
    bool unlimited;
    Jobs *jobs; /* may be NULL. With it, senders and prefaces of different viewers are called side by side */
} ReplicatorDef;

/* Over all viewers, since the start. */
typedef struct ReplicatorTotals {
    uint64_t tree_bytes, snapshot_bytes;
    uint64_t motion_records, motion_bits; /* heads included */
    uint64_t deferred_writes;             /* records of values that a viewer had no room for in their tick */
    uint64_t late_updates;                /* instances whose values were held back for over a second */
    uint64_t packets_acknowledged, packets_lost;
} ReplicatorTotals;

/* Amounts are bits, summed over all viewers, without the packets' headers. Counts are values or messages. */
typedef struct TrafficCosts {
    Tally *classes, *properties, *attributes, *remotes;
} TrafficCosts;

/* The world is flushed. The caller has it tell `replicator_observer` of its edits for as long as the replicator lives.
 */
Replicator *replicator_create(const World *world, const ReplicatorDef *def);
/* With the viewers that are left. */
void replicator_destroy(Replicator *replicator);
WorldObserver replicator_observer(Replicator *replicator);
/* Call after every tick, with the world flushed. Sends to the viewers whose turn it is. */
void replicator_publish(Replicator *replicator);
ReplicatorTotals replicator_totals(const Replicator *replicator);
/* For an overloaded server. Below 1, snapshots hold only this share of the motion that they could, and it is distant
 * things that wait. Checks slow down alike. */
void replicator_set_detail(Replicator *replicator, float detail);
/* What all joins together may be sent in a tick. It is kept within these bounds, and to what those under way can take,
 * so a crowd at the door always starts from the least. */
enum { LEAST_JOIN_BYTES = 384 << 10, MOST_JOIN_BYTES = 4 << 20 };
void replicator_set_join_bytes(Replicator *replicator, float bytes);
uint32_t replicator_join_bytes(const Replicator *replicator);
/* Publications add what they send to these, until it is given NULL. */
void replicator_measure(Replicator *replicator, const TrafficCosts *costs);

/* Whether clients may know of it, as of the last publication. */
bool replicator_shows(const Replicator *replicator, InstanceId id);
/* For the coming publication, until which the message and the viewer must last. A NULL viewer stands for all. */
void replicator_post(Replicator *replicator, Viewer *viewer, const RemoteMessage *message, bool reliable);

/* Sends the welcome and starts the join. No message will be longer than `max_payload`, which is at least 500. */
Viewer *viewer_create(Replicator *replicator, Sender sender, uint32_t max_payload);
void viewer_destroy(Viewer *viewer);
/* Takes one section of a report, and ignores kinds that are not its own. False if it is malformed. */
bool viewer_receive(Viewer *viewer, uint32_t section, Wire *body);
/* Sends what goes ahead of each snapshot, and returns its bytes, which count against the budget. */
typedef struct Preface {
    uint32_t (*send)(void *context, Bytes *scratch);
    void *context;
} Preface;

void viewer_set_preface(Viewer *viewer, Preface preface);

typedef struct ViewerLink {
    uint64_t tree_bytes; /* sent so far */
    uint32_t max_payload;
    float snapshot_budget; /* bytes, without congestion */
} ViewerLink;

ViewerLink viewer_link(const Viewer *viewer);
/* What is near this point is sent first. */
void viewer_set_focus(Viewer *viewer, Vec3 focus);
/* Makes it a player's view, with a streaming radius and what was shown to that player. `character` may be none. */
void viewer_set_player(Viewer *viewer, InstanceId player, InstanceId character);
/* Until viewer_set_player, the join goes on, from this point outwards. The second says whether all within 32 studs
 * has arrived. */
void viewer_await_surroundings(Viewer *viewer, Vec3 point);
bool viewer_has_surroundings(const Viewer *viewer);
/* Whether this client may know of it, as of the last publication. The second turns references to all else into nil. */
bool viewer_may_see(const Viewer *viewer, InstanceId id);
void viewer_blank_hidden(const Viewer *viewer, RemoteValue *values, uint32_t count);
/* Whether it has been sent the instance, and has not had it taken back. */
bool viewer_holds(const Viewer *viewer, InstanceId id);
/* Its backlog passed the limit. It is sent nothing more, and should be dropped. */
bool viewer_is_too_slow(const Viewer *viewer);
/* Sends what waits for its turn, within reason, so that a goodbye comes after it. */
void viewer_flush(Viewer *viewer);
