/* Which instances one viewer holds, and the records that add to them or take from them. */
#pragma once

#include "server/replicate/tree/backlog.h"

/* Sends it as it now stands, unless the viewer has it: after its parent, and together with its root. */
void known_introduce(Viewer *viewer, Wire *w, uint32_t index);
/* The same, when the viewer's turn and budget come. */
void known_wish(Viewer *viewer, uint32_t index);
void known_withdraw(Viewer *viewer, Wire *w, uint32_t index);
/* Passes on to each viewer those of this tick's records that it can use. */
void known_follow(Replicator *replicator, Chunk *edits);
