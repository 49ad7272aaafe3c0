/* The hashes by which a client's copy is compared with the server's world. Those of a stretch are added up. */
#pragma once

#include "proto/records.h"

uint32_t check_hash_pose(Pose pose);
/* `parent` is an index, or NO_INDEX. */
uint32_t check_hash_instance(InstanceId id, uint32_t class, uint32_t parent, uint32_t ordinal, const Place *place);
/* Of a property that is not at its default, or of an attribute. 0 for a reference: the copy may hold a dead one. */
uint32_t check_hash_value(uint32_t index, const char *name, Value value);
