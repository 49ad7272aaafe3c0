/* Pieces of the JSON Lines that commands write to standard output. */
#pragma once

#include "base/vec.h"

#include <stdio.h>

void json_write_string(FILE *to, const char *text);
void json_print_string(const char *text);
/* Floats read back exactly. */
void json_print_vector(Vec3 v);
/* `"position": [...], "orientation": [...]` */
void json_print_pose(Pose pose);
