/* All that footage has said so far, from which key_frame.h can say it again. It keeps classes and values as the bytes
 * that they came in, so it holds the world of any release, whatever became of its classes and properties since. */
#pragma once

#include "proto/delta.h"
#include "proto/messages.h"
#include "proto/records.h"
#include "server/recording/format.h"

/* The latest block of a property or an attribute. */
typedef struct StreamField {
    uint32_t kind;
    Bytes bytes;
} StreamField;

typedef struct StreamInstance {
    uint32_t generation; /* 0 for none */
    uint32_t class, parent, ordinal;
    Place place;
    Array(StreamField) fields;
} StreamInstance;

typedef struct StreamSample {
    uint64_t tick; /* 0 for none */
    Motion motion;
} StreamSample;

/* A slot of the motion stream. */
typedef struct StreamBody {
    uint32_t instance;
    uint64_t placed;                      /* the tick */
    StreamSample samples[MOTION_HISTORY]; /* by snapshot, around a ring */
} StreamBody;

/* All zero is empty. */
typedef struct StreamState {
    Welcome welcome;
    uint64_t tick, snapshot_tick; /* of the latest entry, and of the latest snapshot */
    bool ended;
    Bytes schema; /* the records of codes and classes */
    Array(DeltaCodes) codes;
    Array(StreamInstance) instances; /* by index */
    IndexArray roots;                /* `workspace` and `storage` */
    Array(StreamBody *) bodies;      /* by slot; NULL while vacant */
    Array(Bytes) meshes;             /* each the one piece of a mesh record */
    Map meshes_by_path;
} StreamState;

/* Takes an entry of footage: a key frame first, and from then on only the others. False if it is malformed. */
bool stream_state_apply(StreamState *state, Fields entry);
void stream_state_free(StreamState *state);
/* The place in `meshes` of one that a property of the instance names and that `sent` lacks; or NO_INDEX. */
uint32_t stream_state_find_mesh(const StreamState *state, uint32_t instance, const Map *sent);

/* The tick of an entry of footage, and whether it is a key frame. */
uint64_t footage_entry_tick(Fields entry, bool *key);
