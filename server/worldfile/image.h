/* Pictures that stand for ground: PNG files, and square ones of raw grey levels. */
#pragma once

#include "base/array.h"
#include "base/error.h"

enum { IMAGE_MAX_BYTES = 1 << 28, IMAGE_MAX_SIDE = 16385 };

/* A square of points that spans the picture from the centres of its first pixels to those of its last. */
typedef struct ImageGrid {
    uint32_t side;      /* 0 to take the picture's longer side, */
    uint32_t most_side; /* but no more than this */
    bool blends;        /* between pixels, or else takes the nearest */
    float (*points)[4]; /* red, green, blue and opacity from 0 to 1, row by row; for free */
} ImageGrid;

/* The name's ending tells the kind. */
bool image_sample(const char *name, Bytes file, ImageGrid *grid, Error *err);

/* ---- Between image.c and png.c ---- */

/* Only the rows that the grid needs are kept, so memory does not grow with the picture's height. */
typedef struct ImageRows {
    uint32_t width, height, channels; /* 1 for grey, or 4 */
    uint16_t **rows;                  /* NULL for one that is not needed */
} ImageRows;

/* Once the size is known: settles the grid's side, and makes room for its rows. */
typedef bool ImagePlan(ImageRows *image, ImageGrid *grid, Error *err);
bool png_read_rows_for(Bytes file, ImagePlan *plan, ImageRows *image, ImageGrid *grid, Error *err);
