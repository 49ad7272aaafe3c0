/* Notes which instances were edited, and after the tick tells of how they then stand, each in one record. */
#pragma once

#include "server/replicate/entries.h"

/* Where one instance's record lies in the chunk of this tick. */
typedef struct RecordSpan {
    RecordKind kind;
    uint32_t index, begin, end;
    bool guarded;
    bool deferrable; /* it holds only values, */
    bool repeated;   /* and each of them was also written a short while ago */
} RecordSpan;

/* What a tick did to 64 indices. */
typedef struct Turnover {
    uint32_t word;
    uint64_t removed, created;
} Turnover;

/* What this tick's edits came to. */
typedef struct TickRecords {
    Array(RecordSpan) spans;
    IndexArray reviews; /* entries that some viewers may have to gain or lose */
    Array(Turnover) turnover;
    uint32_t repeated_bytes, deferrable_bytes; /* of the spans */
} TickRecords;

void edits_observe(void *replicator, const World *world, const Change *change);
/* Brings the entries up to date. Writes the records and `spans` if `w` is given. */
void edits_collect(Replicator *replicator, Wire *w);
/* Frees the entries too. */
void edits_free(Replicator *replicator);
