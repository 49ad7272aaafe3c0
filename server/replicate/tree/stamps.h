/* When each of an instance's values was last written, so that a viewer who fell behind can be sent just those. */
#pragma once

#include "server/replicate/entries.h"

/* Notes that the edit's values were written in this tick. True if each had also been a short while ago. */
bool stamps_note(Entry *entry, const InstanceEdit *edit, uint64_t tick);
/* An edit of all values written from that tick on. It borrows the attributes' names; the caller frees its arrays. */
InstanceEdit stamps_since(const Entry *entry, uint32_t index, uint64_t tick);
void stamps_free(Entry *entry);
