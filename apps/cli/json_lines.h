/* Pieces of the JSON Lines that commands write to standard output. */
#pragma once

#include "server/worldfile/json_write.h"

void json_print_string(const char *text);
/* Floats read back exactly. */
void json_print_vector(Vec3 v);
/* `"position": [...], "orientation": [...]` */
void json_print_pose(Pose pose);
