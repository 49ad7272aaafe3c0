/* Fills one viewer's packets with the bodies that were picked for it. */
#pragma once

#include "server/replicate/replicator.h"

/* Sends at least one packet. Returns the bytes that it took, overhead included. */
uint32_t snapshot_send(Viewer *viewer, uint32_t budget_bytes);
