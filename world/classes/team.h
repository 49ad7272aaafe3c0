#pragma once

#include "world/world.h"

typedef struct Team {
    Instance instance;
    uint32_t color;
    bool auto_assign;
} Team;

extern const Class team_class;
