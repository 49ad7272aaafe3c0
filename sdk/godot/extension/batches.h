/* The buffers of MultiMeshes. GDScript could not fill them for thousands of parts in each frame. */
#pragma once

#include "base/array.h"
#include "base/map.h"
#include "base/vec.h"
#include "client/tumble_client.h"

enum { BATCHES_MAX = 1 << 16 };

typedef struct BatchRow {
    TumbleId part;
    Vec3 size;
    float color[4];
    TumblePose pose;
} BatchRow;

typedef struct Batch {
    Array(BatchRow) rows;
    bool has_changed;
} Batch;

/* All zero is empty. */
typedef struct Batches {
    Array(Batch) all;
    Map batch_of, row_of; /* by part */
    Array(TumbleId) parts;
    Array(TumblePose) poses;
    Array(float) floats; /* the last buffer that was written */
} Batches;

/* It leaves any batch that it was in. */
void batches_put(Batches *batches, const TumbleClient *client, uint32_t batch, BatchRow row);
void batches_remove(Batches *batches, TumbleId part);
/* Takes this frame's poses. */
void batches_move(Batches *batches, const TumbleClient *client);
/* False if it is as it was last written. With `pixels` for each unit it is for 2D, where Y points down. */
bool batches_write(Batches *batches, uint32_t batch, float pixels);
void batches_free(Batches *batches);
