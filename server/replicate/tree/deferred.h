/* Holds back property and attribute values that a viewer has no room for, and later sends only the newest.
 *
 * A value that is written now and then goes out in order with the rest of the tree, at the burst rate if need be. One
 * that is written again and again must fit the budget. Either is deferred when the viewer's backlog is too long. */
#pragma once

#include "base/bitset.h"
#include "base/map.h"
#include "server/replicate/tree/edits.h"

/* The values that a viewer was not sent when they were written. */
typedef struct Deferred {
    Bitset stale; /* the instances that have some */
    Map since;    /* those, to the tick of the first, from the viewer's epoch */
    uint32_t cursor;
    float credit; /* bytes that repeated writes may take */
    float load;   /* bytes that were deferred for each snapshot, as a recent mean */
} Deferred;

/* Whether the viewer can take this tick's values as they are. If so they are paid for. */
bool deferred_take_all(Viewer *viewer);
/* The same for one span. If not, its values are sent later. */
bool deferred_take(Viewer *viewer, const RecordSpan *span);
/* Sends the instance's deferred values, if it has any. */
bool deferred_catch_up(Viewer *viewer, Wire *w, uint32_t index);
void deferred_forget(Viewer *viewer, uint32_t index);
/* Once a snapshot. `share` is the bytes that the budget has for values, and `room` what the tree could take in all. */
void deferred_send(Viewer *viewer, float share, uint32_t room);
void deferred_free(Deferred *deferred);
