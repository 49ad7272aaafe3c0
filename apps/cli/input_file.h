/* The JSON Lines of `tumble sim --inputs`. */
#pragma once

#include "base/error.h"
#include "server/match/gate.h"

typedef struct InputFile InputFile;

/* Checks all of it. NULL if it is refused. */
InputFile *input_file_read(const char *path, Error *err);
/* Adds what it says of a tick. Ticks come in order, from 1. */
void input_file_play(InputFile *file, uint64_t tick, Gate *gate);
/* Accepts NULL. */
void input_file_free(InputFile *file);
