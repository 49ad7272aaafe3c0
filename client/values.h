/* Values as the public header has them. */
#pragma once

#include "client/replica/replica.h"
#include "proto/remote.h"

/* What no message can hold becomes a quaternion, which none may. */
RemoteValue value_import(const TumbleValue *from);
/* `value` may be NULL. Returns the type. */
int32_t value_export(const Replica *replica, const Value *value, TumbleValue *to);
