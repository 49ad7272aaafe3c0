/* Writes a file from a thread of its own, so that a slow or full disk holds up nobody. */
#pragma once

#include "proto/wire.h"

enum { SPOOL_MAX_WAITING_BYTES = 1 << 26 };

typedef struct Spool Spool;

/* Turns what was added into what is written. It runs on the spool's thread. */
typedef struct SpoolEncoder {
    void (*encode)(void *context, const Bytes *added, Bytes *out);
    void *context;
} SpoolEncoder;

/* Takes the descriptor, and `first`, which may be of any size. A `patient` spool has no thread. */
Spool *spool_create(int descriptor, SpoolEncoder encoder, Bytes *first, bool patient);
/* False, with nothing added, while too much waits. */
bool spool_add(Spool *spool, const void *bytes, size_t count);
/* The errno of the last write, which is tried again and again; 0 while they succeed. */
int spool_fault(Spool *spool);
/* Writes what waits, with one more try if the disk fails. Returns the errno of that, or 0. */
int spool_close(Spool *spool);
