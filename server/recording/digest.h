/* Hashes of what one tick did. They cost by what moved or was written, not by the size of the world, and hold no id
 * and no order of instances or properties, so releases that simulate alike agree on them. What goes into one is part of
 * the format: to cover more, add another. */
#pragma once

#include "server/sim/sim.h"

typedef enum DigestKind { DIGEST_BODIES, DIGEST_CHARACTERS, DIGEST_EDITS, DIGEST_PRINTS, DIGEST_KINDS } DigestKind;

typedef struct Digest {
    uint32_t of[DIGEST_KINDS];
} Digest;

/* It adds each edit to `*edits`. */
WorldObserver digest_observer(uint64_t *edits);
/* After a tick. Clears `*edits`. */
Digest digest_take(const Sim *sim, uint64_t *edits);
/* For messages: "the motion of parts". */
const char *digest_subject(DigestKind kind);
