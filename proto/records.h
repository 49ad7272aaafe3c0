/* The tree stream: a reliable run of blocks, cut into messages at any byte. It names no class or property. */
#pragma once

#include "proto/wire.h"
#include "world/world.h"

enum {
    RECORD_MAX_BYTES = 1 << 27,
    RECORD_MAX_CLASSES = 1024,
    RECORD_MAX_PROPERTIES = 256, /* of a class */
};

typedef enum RecordKind {
    RECORD_TICK = 1,   /* of the records that follow */
    RECORD_CODES = 2,  /* the next set of the motion stream's */
    RECORD_CLASS = 3,  /* the next class: name, base, and a block for each property with its name and default */
    RECORD_CREATE = 4, /* id, class, and the fields that differ from the defaults */
    RECORD_UPDATE = 5, /* index, and fields */
    RECORD_REMOVE = 6, /* index; each of its children has a record of its own */
    RECORD_JOIN = 7,   /* instances sent, and instances in all; the join is over when they are equal */
    RECORD_REMOTE = 8, /* a message of proto/remote.h */
    RECORD_CHECK = 9,  /* checksums of proto/check.h, for a client that asks */
    RECORD_MESH = 10,  /* a piece of proto/mesh.h */
} RecordKind;

typedef enum FieldKind {
    FIELD_PARENT = 1,        /* index + 1 or 0, and the ordinal */
    FIELD_PLACE = 2,         /* a Place */
    FIELD_ATTRIBUTE = 3,     /* name, type, value */
    FIELD_NO_ATTRIBUTES = 4, /* removes them all */
    FIELD_PATCH = 5,         /* a Patch, and its numbers row by row */
    FIELD_PROPERTY = 32,     /* + the property's place in its class: its value */
} FieldKind;

typedef enum PlaceKind {
    PLACE_NONE,   /* it is no part */
    PLACE_FIXED,  /* exactly at `pose` */
    PLACE_BODY,   /* starts at `pose`, and goes on in the motion stream under `slot` */
    PLACE_WELDED, /* at `pose` within `root` */
} PlaceKind;

typedef struct Place {
    PlaceKind kind;
    Pose pose;
    InstanceId root;
    uint32_t slot, jumps;
    InstanceId motor; /* the Motor6D that moves a welded part on from `pose`, which clients work out for themselves, */
    Pose mount;       /* and its pose within the part that this holds */
} Place;

typedef struct Patch {
    uint32_t property;
    ListPatch area;
} Patch;

void wire_id(Wire *w, InstanceId *id);
void wire_place(Wire *w, Place *place);
void wire_patch(Wire *w, Patch *patch);

/* A value fills the rest of its block, and its type is known from elsewhere. */
void value_write(Wire *w, Value value);
/* As a whole FIELD_ATTRIBUTE. */
void attribute_write(Wire *w, const char *name, Value value);
/* The result owns its text and lists. A type of a later release reads as nil. */
Value value_read(Wire *w, uint32_t type);
void value_release(Value value);
