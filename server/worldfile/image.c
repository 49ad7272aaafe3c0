#include "server/worldfile/image.h"

#include <math.h>
#include <strings.h>

/* The two pixels that a point lies between, and how far it is toward the second. */
typedef struct Between {
    uint32_t at[2];
    float share;
} Between;

static Between locate(const ImageGrid *grid, uint32_t point, uint32_t pixels) {
    double place = (double)point * (pixels - 1) / (grid->side - 1);
    uint32_t low = (uint32_t)(place + (grid->blends ? 0 : 0.5));
    float share = grid->blends ? (float)(place - low) : 0;
    return (Between){{low, low + (share > 0)}, share};
}

static bool plan_rows(ImageRows *image, ImageGrid *grid, Error *err) {
    uint32_t longer = image->width > image->height ? image->width : image->height;
    if (longer > IMAGE_MAX_SIDE)
        return fail(err, "a side has at most %d pixels, and it has %u", IMAGE_MAX_SIDE, longer);
    if (!grid->side) grid->side = longer < 2 ? 2 : longer < grid->most_side ? longer : grid->most_side;
    image->rows = memory_new(image->height, sizeof *image->rows);
    for (uint32_t i = 0; i < 2 * grid->side; i++) {
        uint16_t **row = &image->rows[locate(grid, i / 2, image->height).at[i % 2]];
        if (!*row) *row = memory_new((size_t)image->width * image->channels, sizeof **row);
    }
    return true;
}

/* Floats have as many bytes as an 8-bit picture of twice the side. Their bytes jump about, and yet each four make a
 * sensible height. */
static bool seems_floats(Bytes file) {
    uint64_t jumps = 0;
    for (uint32_t i = 0; i + 4 <= file.count; i += 4) {
        float height;
        memcpy(&height, file.items + i, sizeof height);
        if (height != 0 && !(fabsf(height) > 1e-9f && fabsf(height) < 1e5f)) return false;
        jumps +=
            (uint64_t)abs(file.items[i] - file.items[i + 1]) + (uint64_t)abs(file.items[i + 2] - file.items[i + 3]);
    }
    return file.count % 4 == 0 && jumps > 8 * (uint64_t)file.count;
}

/* No count of bytes is both a square and twice one, so the size tells the depth. */
static bool read_raw(Bytes file, bool may_be_bytes, ImageRows *image, ImageGrid *grid, Error *err) {
    uint32_t wide = (uint32_t)sqrt(file.count / 2.0), narrow = (uint32_t)sqrt(file.count);
    bool is_wide = file.count && 2 * wide * wide == file.count;
    if (!is_wide && !(may_be_bytes && file.count && narrow * narrow == file.count))
        return fail(err, "its %u bytes are no square of %s16-bit numbers; save an oblong one as a PNG", file.count,
                    may_be_bytes ? "8-bit or " : "");
    if (!is_wide && seems_floats(file)) return fail(err, "it seems to hold 32-bit floats; save it with 16 bits");
    *image = (ImageRows){is_wide ? wide : narrow, is_wide ? wide : narrow, 1};
    if (!plan_rows(image, grid, err)) return false;
    for (size_t y = 0; y < image->height; y++)
        for (size_t x = 0; image->rows[y] && x < image->width; x++) {
            const uint8_t *pixel = file.items + ((y * image->width + x) << is_wide);
            image->rows[y][x] = (uint16_t)(pixel[0] | pixel[is_wide] << 8);
        }
    return true;
}

static void sample(const ImageRows *image, ImageGrid *grid) {
    grid->points = memory_new((size_t)grid->side * grid->side, sizeof *grid->points);
    for (uint32_t row = 0; row < grid->side; row++)
        for (uint32_t column = 0; column < grid->side; column++) {
            Between y = locate(grid, row, image->height), x = locate(grid, column, image->width);
            for (uint32_t c = 0; c < 4; c++) {
                float across[2];
                for (int i = 0; i < 2; i++) {
                    const uint16_t *line = image->rows[y.at[i]] + c % image->channels;
                    float left = line[x.at[0] * image->channels], right = line[x.at[1] * image->channels];
                    across[i] = left + x.share * (right - left);
                }
                grid->points[row * grid->side + column][c] =
                    c == 3 && image->channels == 1 ? 1 : (across[0] + y.share * (across[1] - across[0])) / UINT16_MAX;
            }
        }
}

bool image_sample(const char *name, Bytes file, ImageGrid *grid, Error *err) {
    const char *ending = strrchr(name, '.') ? strrchr(name, '.') : "";
    ImageRows image = {0};
    bool read = strcasecmp(ending, ".png") == 0 ? png_read_rows_for(file, plan_rows, &image, grid, err)
                : strcasecmp(ending, ".r16") == 0 || strcasecmp(ending, ".raw") == 0
                    ? read_raw(file, strcasecmp(ending, ".raw") == 0, &image, grid, err)
                    : fail(err, "expected a .png, .r16 or .raw file");
    if (read) sample(&image, grid);
    for (uint32_t i = 0; image.rows && i < image.height; i++) free(image.rows[i]);
    free(image.rows);
    return read || fail_in(err, "%.200s: ", name);
}
