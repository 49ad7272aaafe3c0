/* SCTP by usrsctp, as WebRTC's data channels use it (RFC 8831). Both ends know the two channels beforehand: stream 0 is
 * reliable and ordered, and stream 1 is neither. usrsctp has one state for a process, so all of this is for one thread.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Association Association;

typedef struct AssociationDef {
    void (*send)(void *context, const void *packet, size_t count);
    void *context;
} AssociationDef;

typedef enum AssociationNews {
    ASSOCIATION_QUIET,
    ASSOCIATION_OPENED,
    ASSOCIATION_MESSAGE,
    ASSOCIATION_ENDED,
    ASSOCIATION_OVERSIZED
} AssociationNews;

/* It begins to connect, as the other end does. NULL if usrsctp refuses. */
Association *association_create(const AssociationDef *def);
void association_destroy(Association *sctp); /* accepts NULL */
/* Runs the timers of all. */
void associations_run_timers(void);
void association_give(Association *sctp, const uint8_t *packet, size_t count);
/* After association_give, until there is nothing. A message lasts until the next call. */
AssociationNews association_read(Association *sctp, const uint8_t **bytes, size_t *count);
/* False if the queue is full. */
bool association_write(Association *sctp, bool reliable, const uint8_t *bytes, size_t count);
