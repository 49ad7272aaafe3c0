/* Keeps earlier saves as FILE.old1 to FILE.old4, so that a game that has spoilt its world can be taken back. */
#pragma once

#include "base/error.h"

enum { OLDER_SAVES_MAX = 4 };

/* Call it just before the save at `path` is replaced. It keeps that one if it is time to, and at most `count` in all.
 */
bool older_saves_keep(const char *path, int count, Error *err);
