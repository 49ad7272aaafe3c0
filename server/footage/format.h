/* Format 2 of recordings, which holds what a spectator saw beside the inputs. */
#pragma once

#include "proto/wire.h"
#include "server/sim/recording/format.h"

enum { FOOTAGE_RECORDING_VERSION = 2 };

/* A recording has two tracks, each a run of entries: what came into the match, and what a spectator saw of it. */
typedef enum RecordingTrack { TRACK_INPUTS, TRACK_FOOTAGE, TRACK_COUNT } RecordingTrack;

/* The fields of a frame after the first. FRAME_KEY comes first, and has the tick. A track's field is FRAME_TRACK + its
 * number, and holds the next bytes of its zstd stream, which give whole entries, each a field numbered as that one. */
enum { FRAME_KEY = 7, FRAME_TRACK = 8 };
/* The fields of an entry of footage. A key frame's first message is a welcome. */
enum { FOOTAGE_TICK = 1, FOOTAGE_MESSAGE = 2, FOOTAGE_MESH = 3, FOOTAGE_END = 4 };
