/* What clients have been told of each instance, and what has happened to it since. */
#pragma once

#include "proto/records.h"
#include "server/replicate/replicator.h"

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
    struct Stamps *stamps; /* when its values were last written; may be NULL */
    /* Its properties and attributes as a joining viewer is sent them, or NULL. Any thread may set it, and an edit drops
     * it. */
    struct Description *description;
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
typedef struct InstanceEdit {
    uint32_t index, flags, depth;
    uint64_t properties; /* by their numbers on the wire */
    Array(char *) attributes;
    Array(Patch) patches;
    uint64_t patched_numbers;
} InstanceEdit;

/* Returns the index's edit of this tick, with these flags added. */
InstanceEdit *entries_note_edit(Replicator *replicator, uint32_t index, uint32_t flags);
