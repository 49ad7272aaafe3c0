/* Classes and instances as records of the tree stream. */
#pragma once

#include "server/replicate/entries.h"

/* A class as clients know it. */
typedef struct WireClass {
    const Class *class;
    Array(const Property *) properties; /* the replicated ones; a property's place here is its number on the wire */
    Array(Value) defaults;              /* of those */
    bool is_part, has_references;       /* a Character counts as a part */
} WireClass;

void classes_init(Replicator *replicator);
void classes_free(Replicator *replicator);
void classes_describe(const Replicator *replicator, Wire *w);
/* NO_INDEX for a class that is never sent. */
uint32_t classes_find(const Replicator *replicator, const Class *class);
/* Without a viewer the record is one for all who see the instance. */
void describe_whole(Replicator *replicator, const Viewer *viewer, Wire *w, uint32_t index);
void describe_removal(Wire *w, uint32_t index);
/* Writes nothing if there is nothing to tell. `before` is its entry before this tick. */
void describe_edit(Replicator *replicator, const Viewer *viewer, Wire *w, const InstanceEdit *edit, const Entry *before,
                   bool placed);
