/* A body that lies on many contacts is held up however they share its weight, and the solver's share is arbitrary: it
 * may put a fifth of it on one corner. Welds would feel that, so the load is shared out as equal springs would. */
#pragma once

#include "world/weld_watch.h"

/* Of the blows from `first` on, evens out each set that one assembly gives another from one side. Their sum and their
 * moment stay. It reorders them. */
void weld_bearing_even_out(const World *world, BlowArray *blows, uint32_t first);
