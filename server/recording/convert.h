/* Makes a recording in today's format, with footage, by simulating an older one again. */
#pragma once

#include "server/recording/playback.h"

/* Runs a playback that was just opened, and writes the match to `path`, which must not exist. It stops at the first
 * tick that differs from the recorded one, and then leaves no file, since that would show another match. Otherwise
 * false, with a reason, if the file could not be written. */
bool recording_convert(Playback *playback, const char *path, Error *err);
