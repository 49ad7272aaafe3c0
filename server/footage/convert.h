/* Adds footage to a recording that has only inputs. */
#pragma once

#include "server/sim/recording/playback.h"

/* Plays a recording that was just opened, and writes it to a new file. None is left if the playback differs. */
bool recording_convert(Playback *playback, const char *path, Error *err);
