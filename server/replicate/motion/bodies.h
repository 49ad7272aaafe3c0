/* The slots of the motion stream: which parts have one, and their recent poses. */
#pragma once

#include "base/bitset.h"
#include "base/four.h"
#include "proto/motion.h"
#include "server/replicate/entries.h"

typedef struct SlotOwner {
    uint64_t born;     /* the tick of its tree record */
    uint32_t instance; /* NO_INDEX in a vacant slot */
} SlotOwner;

/* What is needed to rank the bodies of four slots, which every viewer reads. */
typedef struct RankInputs {
    Four x, y, z;
    Four interest; /* larger for large and fast ones, in units of length */
} RankInputs;

typedef struct Frames {
    Motion current;
    Motion *history;           /* of recent ticks; NULL once it has been still for as long as that reaches back */
    uint64_t touched, changed; /* ticks */
    bool listed;               /* in `active` */
    bool polled;               /* a character, or a part whose root is hidden: no event tells of its moves */
} Frames;

/* What this tick found out about an active slot, for the tables that slots share. */
typedef struct Capture {
    Vec3 position; /* if it was sampled, as is `interest` */
    float interest;
    bool sampled, changed, stays_active;
} Capture;

typedef struct Bodies {
    Array(SlotOwner) owners; /* by slot, as is `frames` */
    Array(Frames) frames;
    Array(RankInputs) rank_inputs;
    IndexArray vacant, active;
    Array(Capture) captures;                     /* in the order of `active` */
    Bitset changed[PROTOCOL_MAX_SNAPSHOT_TICKS]; /* since the last snapshot of each phase */
    Bitset taken[PROTOCOL_MAX_SNAPSHOT_TICKS];   /* slots that have been taken or vacated since then */
    uint32_t ring_place;                         /* of this tick in every history */
    int32_t gravity[3];
} Bodies;

/* Decides how a Part or Character reaches clients. True if they must be told. */
bool bodies_place(Replicator *replicator, const Instance *thing, uint32_t edit_flags);
/* Whether all who see the entry's part also see this root. */
bool bodies_may_follow(const Replicator *replicator, const Entry *entry, InstanceId root);
void bodies_release(Replicator *replicator, Entry *entry);
void bodies_note_moves(Replicator *replicator);
void bodies_capture(Replicator *replicator);
/* As it was so many ticks ago, within the history. */
const Motion *bodies_past(const Replicator *replicator, uint32_t slot, uint32_t ticks);
void bodies_free(Bodies *bodies);
