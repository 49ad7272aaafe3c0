/* What the files of this folder share. */
#pragma once

#include "base/four.h"
#include "proto/records.h"
#include "proto/remote.h"
#include "server/replicate/grid.h"
#include "server/replicate/replicator.h"
#include "world/assembly.h"

enum {
    RANKS = 256,
    MAX_PACKET_BYTES = 1200,
    MAX_PACKETS_PER_SNAPSHOT = 48,
    PACKET_OVERHEAD_BYTES = 40, /* IP, UDP and the transport's headers count towards the budget */
    SNAPSHOT_HEADER_BYTES = 36, /* of a packet and its motion section: they take less in any real session */
    LEAST_SNAPSHOT_BYTES = PACKET_OVERHEAD_BYTES + SNAPSHOT_HEADER_BYTES + DELTA_HEAD_MAX_BYTES + DELTA_MAX_BYTES,
};

/* This share of a budget goes to bodies of great weight even while others are overdue. */
#define PROMINENT_SHARE 0.15f

/* Items beyond its end are 0. */
typedef Array(uint64_t) Bitset;

static inline uint64_t bitset_word(const Bitset *set, uint32_t word) {
    return word < set->count ? set->items[word] : 0;
}
static inline bool bitset_has(const Bitset *set, uint32_t i) {
    return i / 64 < set->count && set->items[i / 64] >> i % 64 & 1;
}
static inline void bitset_grow(Bitset *set, uint32_t words) {
    while (set->count < words) array_push(set, 0);
}
static inline void bitset_add(Bitset *set, uint32_t i) {
    bitset_grow(set, i / 64 + 1);
    set->items[i / 64] |= UINT64_C(1) << i % 64;
}
static inline void bitset_remove(Bitset *set, uint32_t i) {
    if (i / 64 < set->count) set->items[i / 64] &= ~(UINT64_C(1) << i % 64);
}

static inline uint32_t lesser(uint32_t a, uint32_t b) { return a < b ? a : b; }

/* A class as clients know it. */
typedef struct WireClass {
    const Class *class;
    Array(const Property *) rows; /* the replicated ones; a row's place here is its number on the wire */
    Array(Value) defaults;        /* of those */
    const Property *shared;       /* may be NULL */
    bool is_part, has_references; /* a Character counts as a part */
} WireClass;

/* What decides whether a viewer with a streaming radius gets an instance. */
typedef enum Scope {
    SCOPE_GLOBAL,  /* nothing */
    SCOPE_SPATIAL, /* its distance */
    SCOPE_MEMBER,  /* it comes and goes with its root */
    SCOPE_CHILD,   /* or with its parent */
} Scope;

/* What clients have been told of the instance with this index. */
typedef struct Entry {
    uint32_t generation; /* 0 while it is not shown to them */
    uint32_t wire_class;
    uint32_t parent, ordinal;
    uint32_t edit;  /* 1 + its place in `edits`, or 0 */
    uint32_t guard; /* 1 + the index of it or its nearest ancestor that only chosen players see, or 0 */
    uint8_t scope;
    bool always; /* it or an ancestor ignores the streaming radius */
    Place place;
} Entry;

enum {
    EDIT_SUBTREE = 1 << 0, /* its descendants may have come into view, or left it */
    EDIT_MOVED = 1 << 1,
    EDIT_ASSEMBLY = 1 << 2,
    EDIT_ALL_ATTRIBUTES = 1 << 3,
    EDIT_NEW = 1 << 4,
    EDIT_REVIEW = 1 << 5, /* other viewers than before may be due to see it */
};

/* What happened to one index since the last publication. */
typedef struct Edit {
    uint32_t index, flags, depth;
    uint64_t rows; /* by their numbers on the wire */
    Array(char *) attributes;
    Array(Patch) patches;
    uint64_t patched_numbers;
} Edit;

/* Records that many viewers may wait for. */
typedef struct Chunk {
    uint32_t references;
    uint64_t tick;
    Bytes bytes;
} Chunk;

/* Where one instance's record lies in the chunk of this tick. */
typedef struct Span {
    RecordKind kind;
    uint32_t index, begin, end;
    bool guarded;
} Span;

/* What a tick did to 64 indices. */
typedef struct Turnover {
    uint32_t word;
    uint64_t removed, created;
} Turnover;

typedef struct Body {
    uint64_t born;     /* the tick of its tree record */
    uint32_t instance; /* NO_INDEX in a vacant slot */
} Body;

/* What is needed to rank the bodies of four slots, which every viewer reads. */
typedef struct Looks {
    Four x, y, z;
    Four interest; /* larger for large and fast ones, in units of length */
} Looks;

typedef struct Ranked {
    FourFlags ranks;
    uint32_t slot; /* the first of the four */
} Ranked;

typedef struct Frames {
    Motion current;
    Motion *history;           /* of recent ticks; NULL once it has been still for as long as that reaches back */
    uint64_t touched, changed; /* ticks */
    bool listed;               /* in `lively` */
    bool stray;                /* a character, or a part whose root is hidden: no event tells of its moves */
} Frames;

/* A delta that viewers with the same baselines share. */
typedef struct Coded {
    uint32_t slot;
    uint16_t ages, bit_count;
    uint8_t ages_used; /* the bits of `ages` that a head must get right */
    uint8_t bytes[DELTA_MAX_BYTES + BITS_SLACK_BYTES];
} Coded;

typedef struct Candidate {
    uint32_t slot, coded; /* the second may be NO_INDEX until it is picked */
    uint16_t ages;
    uint8_t rank;
    bool prominent, picked;
} Candidate;

typedef struct Post {
    Viewer *viewer;
    RemoteMessage message;
    bool reliable;
} Post;

struct Replicator {
    const World *world;
    ReplicatorDef def;
    ReplicatorTotals totals;
    float steps_per_unit;
    DeltaCodes codes[CODE_SETS];
    uint32_t code_set; /* of this tick; NO_INDEX until its first delta */
    Array(WireClass) classes;
    const Property *replication;
    Chunk *preamble; /* the codes and the classes */

    Array(Entry) entries;
    Bitset shown, global, guarded, welded; /* of the entries, for passes that should not touch them all */
    Grid grid;
    float radius; /* of streaming, or 0 */
    Array(Edit) edits;
    Array(Span) spans;
    IndexArray reviews; /* entries that some viewers may have to gain or lose in this tick */
    Array(Turnover) turnover;

    Array(Body) bodies; /* by slot, as is `frames` */
    Array(Frames) frames;
    Array(Looks) looks;
    IndexArray vacant, lively;
    Bitset changed[PROTOCOL_MAX_SNAPSHOT_TICKS]; /* since the last snapshot of each phase */
    Bitset taken[PROTOCOL_MAX_SNAPSHOT_TICKS];   /* slots that have been taken or vacated since then */
    uint32_t ring_place;                         /* of this tick in every history */
    int32_t gravity[3];
    Array(Coded) coded;
    IndexArray guesses; /* at places in `coded`, by slot and a hash of ages; a power of two of them */

    Array(Post) posts;
    RemoteValues remote_values; /* scratch */

    Array(Viewer *) viewers;
    Array(Viewer *) due;    /* scratch, as is all that follows */
    const Viewer *next_due; /* after the one that is being served; may be NULL */
    Array(Candidate) candidates;
    Array(Ranked) ranked;
    IndexArray order, queue; /* places in `candidates` */
    Bytes message;
};

/* One viewer's knowledge of one body. Frames count its snapshots, here in 16 bits that wrap. */
typedef struct Seen {
    uint16_t sent;  /* the last frame that had it, and is not known to be lost */
    uint16_t acked; /* bit n: the client has acknowledged the frame n before that */
} Seen;

enum { SEEN_LONG_AGO = 1000 }; /* frames: too old for a baseline, and more than overdue */

_Static_assert(MOTION_HISTORY == 16, "`acked` has a bit for each age");

static inline uint32_t seen_wait(Seen seen, uint32_t frame) { return (uint16_t)(frame - seen.sent); }

/* A bit for each age at which, in this frame, the client has a baseline. */
static inline uint32_t seen_ages(Seen seen, uint32_t frame) {
    return (uint16_t)((uint32_t)seen.acked << lesser(seen_wait(seen, frame), MOTION_HISTORY));
}

static inline void seen_move_up(Seen *seen, uint32_t frame) {
    *seen = (Seen){(uint16_t)frame, (uint16_t)seen_ages(*seen, frame)};
}

typedef enum Fate { FATE_UNKNOWN, FATE_ARRIVED, FATE_EARLY, FATE_LOST, FATE_SETTLED } Fate;

typedef struct SentPacket {
    uint64_t tick, confirmed_tick;
    uint32_t frame, slot_count;
    Fate fate;
} SentPacket;

/* Until the client has this many bytes of the tree, it has only all records up to this tick. */
typedef struct TreeMark {
    uint64_t bytes, tick;
} TreeMark;

typedef struct Backlog {
    Array(Chunk *) chunks;
    uint32_t first, first_offset; /* what comes before has been sent */
    uint64_t weight;              /* about its bytes */
    uint64_t sent_bytes, received_bytes;
    Array(TreeMark) marks;
} Backlog;

/* What a viewer holds of the tree, counting what is on its way, and what it is to get next. */
typedef struct Join {
    Bitset known, wished;
    IndexArray queue;   /* what the last search found, the nearest last */
    uint32_t unqueued;  /* what it found beyond that */
    uint32_t near_left; /* how many of both are in the viewer's surroundings */
    uint32_t sent_count;
    bool streaming, has_wishes, must_search;
    bool behind; /* it may lack anything */
    Vec3 searched_from;
    uint64_t next_search, surrounded_tick; /* the second is 0 until its surroundings are on their way */
} Join;

/* The meshes that a viewer has asked for, in that order. */
typedef struct MeshQueue {
    Array(const struct MeshFile *) files;
    Map asked;
    uint32_t done, elements_done;
    uint32_t element; /* the next of the file after those */
} MeshQueue;

/* Round trips are in ticks. */
typedef struct Congestion {
    float share; /* of the budget */
    uint64_t interval_end, window_end;
    uint32_t interval_least, previous_least, window_least[2];
} Congestion;

struct Viewer {
    Replicator *replicator;
    Sender sender;
    Preface preface;
    uint32_t preface_bytes; /* what it usually takes: one long one does not count */
    uint32_t max_payload, phase;
    uint64_t epoch;
    bool too_slow, joining, has_focus, claims_focus, heard_early;
    bool awaiting; /* the surroundings of `center`, where its character is to appear */
    InstanceId player, character;
    Vec3 focus, center; /* of priority, and of streaming */
    float credit;       /* bytes */
    Congestion congestion;
    Backlog backlog;
    Join join;
    MeshQueue meshes;
    bool wants_checks;
    uint32_t check_cursor;
    uint64_t next_check;

    Bitset pending, ignored; /* slots; the second of parts that it does not hold */
    Bitset faint;            /* slots that are not worth a look in every snapshot */
    uint32_t cut_rank;       /* at which the last snapshot's budget ran out, or 0; */
    uint32_t prominent_cut;  /* and at which the share of prominent bodies did */
    Array(Seen) seen;        /* by slot, as is the next */
    IndexArray since;        /* the tick of the tree record, from the viewer's epoch */
    IndexArray latest_since; /* no less than any of 64 of those */
    uint32_t frame;
    float head_bits, record_bits; /* recent means; the second includes the first */
    uint64_t next_sequence;
    Array(SentPacket) packets; /* the latest, up to `next_sequence` */
    IndexArray packet_slots;   /* theirs, one after another */
};

enum { GUESSES_PER_SLOT = 16 }; /* a cache line; slots that are far apart may share it */

static inline uint32_t *guesses_of(const Replicator *replicator, uint32_t slot) {
    return &replicator->guesses.items[slot * GUESSES_PER_SLOT & (replicator->guesses.count - 1)];
}

static inline uint32_t viewer_tick(const Viewer *viewer, uint64_t tick) {
    return tick > viewer->epoch ? (uint32_t)(tick - viewer->epoch) : 0;
}

/* Exact from `floor` on, and otherwise some tick before that. Most slots are old, and are spared a look. */
static inline uint32_t seen_since(const Viewer *viewer, uint32_t slot, uint32_t floor) {
    uint32_t latest = viewer->latest_since.items[slot / 64];
    return latest < floor ? latest : viewer->since.items[slot];
}

static inline bool viewer_knows(const Viewer *viewer, uint32_t index) { return bitset_has(&viewer->join.known, index); }

/* It lacks nothing but what is hidden from it or far away. */
static inline bool viewer_is_up_to_date(const Viewer *viewer) {
    return !viewer->joining && !viewer->join.behind && !viewer->join.has_wishes;
}

/* ---- codes.c ---- */

void codes_init(DeltaCodes codes[CODE_SETS]);

/* ---- describe.c: instances as records ---- */

void classes_init(Replicator *replicator);
void classes_describe(const Replicator *replicator, Wire *w);
/* NO_INDEX for a class that is never sent. */
uint32_t classes_find(const Replicator *replicator, const Class *class);
void describe_whole(const Replicator *replicator, Wire *w, uint32_t index);
void describe_removal(Wire *w, uint32_t index);
/* Writes nothing if there is nothing to tell. `before` is its entry before this tick. */
void describe_edit(const Replicator *replicator, Wire *w, const Edit *edit, const Entry *before, bool placed);

/* ---- edits.c ---- */

Edit *edits_note(Replicator *replicator, uint32_t index, uint32_t flags);
void edits_observe(void *replicator, const World *world, const Change *change);
/* Brings the entries up to date. Writes the records and `spans` if `w` is given. */
void edits_collect(Replicator *replicator, Wire *w);
void edits_clear(Replicator *replicator);

/* ---- bodies.c ---- */

/* A thing is a Part or a Character. */
Pose bodies_pose(const World *world, const Instance *thing);
Vec3 bodies_size(const Instance *thing);
/* The next part of the assembly that the thing is the root of, from itself on; or NULL. */
const Instance *bodies_next_member(const World *world, const Instance *thing, const Instance *current);
/* Decides how it reaches clients. True if they must be told. */
bool bodies_place(Replicator *replicator, const Instance *thing, uint32_t edit_flags);
/* Whether all who see the entry's part also see this root. */
bool bodies_may_follow(const Replicator *replicator, const Entry *entry, InstanceId root);
void bodies_release(Replicator *replicator, Entry *entry);
void bodies_note_moves(Replicator *replicator);
void bodies_capture(Replicator *replicator);
/* As it was so many ticks ago, within the history. */
const Motion *bodies_past(const Replicator *replicator, uint32_t slot, uint32_t ticks);
/* Flight, a crash and a settling pile each have their own codes. A sample of the candidates picks this tick's. */
void bodies_choose_codes(Replicator *replicator);
/* Finds the candidates' deltas, as far as this tick has made them, and sends for the baselines of the others. */
enum { CODES_AT_ONCE = 32 };
void bodies_find_codes(const Replicator *replicator, Candidate *const *candidates, uint32_t count);
/* Makes the body's delta against baselines of these ages, and returns its place in `coded`. */
uint32_t bodies_code(Replicator *replicator, uint32_t slot, uint32_t ages);

/* In place of ages: no baseline, or the tree record of so many ticks ago. Either may be marked as fresh. */
enum { AGES_NONE = 1 << 8, AGES_PLACED = 1 << 9, AGES_FRESH = 1 << 10 };

/* ---- backlog.c ---- */

/* It begins with a record of the tick, and the caller holds one reference. */
Chunk *chunk_create(uint64_t tick);
void chunk_release(Chunk *chunk);
/* Does nothing with a chunk that holds only its tick. */
void backlog_push(Viewer *viewer, Chunk *chunk);
/* Returns the bytes that it took, overhead included. */
uint32_t backlog_send(Viewer *viewer, uint32_t allowance);
/* It stops counting at `enough`. */
uint64_t backlog_waiting_bytes(const Viewer *viewer, uint64_t enough);
bool backlog_acknowledge(Viewer *viewer, uint64_t bytes);
/* All records up to this tick have been sent, or are known to have arrived. */
uint64_t backlog_sent_tick(const Viewer *viewer);
uint64_t backlog_confirmed_tick(const Viewer *viewer);
void backlog_free(Backlog *backlog);

/* ---- interest.c ---- */

uint32_t interest_guard(const World *world, const Instance *instance);
/* After its parent's entry and its own place are up to date. */
void interest_update(Replicator *replicator, const Instance *instance);
void interest_move(Replicator *replicator, uint32_t index, Vec3 position);
void interest_forget(Replicator *replicator, uint32_t index);
void interest_follow_radius(Replicator *replicator);
/* Whether it is shown, and not hidden from this viewer; and whether it is also near enough. */
bool interest_allows(const Viewer *viewer, uint32_t index);
bool interest_wants(const Viewer *viewer, uint32_t index);

/* ---- known.c ---- */

/* Sends it as it now stands, unless the viewer has it: after its parent, and together with its root. */
void known_introduce(Viewer *viewer, Wire *w, uint32_t index);
/* The same, when the viewer's turn and budget come. */
void known_wish(Viewer *viewer, uint32_t index);
void known_withdraw(Viewer *viewer, Wire *w, uint32_t index);
/* Passes on to each viewer those of this tick's records that it can use. */
void known_follow(Replicator *replicator, Chunk *edits);

/* ---- join.c ---- */

/* Has it look through the whole world for what it lacks. */
void join_start_over(Viewer *viewer);
bool join_has_work(const Viewer *viewer);
/* Queues about this many bytes of instances. `rivals` joins share this tick's time. */
void join_advance(Viewer *viewer, uint32_t bytes, uint32_t rivals);
void join_free(Join *join);

/* ---- meshes.c ---- */

/* A malformed one fails `section`. */
void meshes_ask(Viewer *viewer, Wire *section);
/* `allowance` is the tree's in this snapshot. */
void meshes_send(Viewer *viewer, uint32_t allowance);
void meshes_free(MeshQueue *queue);

/* ---- checks.c ---- */

/* If the viewer has asked for one, and it is due. Before its snapshot. */
void checks_send(Viewer *viewer);

/* ---- remotes.c ---- */

/* How many of the posts go before the tick's edits. */
uint32_t remotes_count_early(const Replicator *replicator);
void remotes_send_early(Replicator *replicator, uint32_t early);
void remotes_send_rest(Replicator *replicator, uint32_t early);

/* ---- seen.c ---- */

/* Forgets what the viewer knew of the slot. */
void seen_restart(Viewer *viewer, uint32_t slot);
void seen_ignore(Viewer *viewer, uint32_t slot);
/* Takes in what has changed since its last snapshot. */
void seen_begin_frame(Viewer *viewer);
/* These send for what its next snapshot will read: the sets, and then 64 slots at a time. */
void seen_expect(const Viewer *viewer);
void seen_expect_word(const Viewer *viewer, uint32_t word);
void seen_free(Viewer *viewer);

/* ---- ranks.c ---- */

/* Fills `candidates`, by slot, with about so many of the most pressing bodies, and the slot `own` if it is pending. */
void ranks_shortlist(Viewer *viewer, float wanted, uint32_t own);

/* ---- priority.c ---- */

/* Leaves in `candidates`, by slot, the bodies to send. */
void priority_pick(Viewer *viewer, float bits);

/* ---- snapshot.c ---- */

/* Sends at least one packet. Returns the bytes that it took, overhead included. */
uint32_t snapshot_send(Viewer *viewer, uint32_t allowance);

/* ---- acks.c ---- */

bool acks_receive(Viewer *viewer, const Ack *ack);
/* Before a snapshot: acts on the fates of its packets, and gives up on the oldest. */
void acks_settle(Viewer *viewer);
