/* PNG files of any kind, by libpng. Values are taken as they are stored, whatever the file says of gamma. */
#include "server/worldfile/image.h"

#include <png.h>

static void read_bytes(png_structp png, png_bytep to, size_t count) {
    Bytes *left = png_get_io_ptr(png);
    if (count > left->count) png_error(png, "the file is cut short");
    memcpy(to, left->items, count);
    left->items += count, left->count -= (uint32_t)count;
}

static void give_up(png_structp png, png_const_charp message) {
    error_set(png_get_error_ptr(png), "%s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message) { (void)png, (void)message; }

static bool decode(png_structp png, png_infop info, ImagePlan *plan, ImageRows *image, ImageGrid *grid, Error *err) {
    if (setjmp(png_jmpbuf(png))) return false;
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    bool is_grey = png_get_color_type(png, info) == PNG_COLOR_TYPE_GRAY && !png_get_valid(png, info, PNG_INFO_tRNS);
    *image = (ImageRows){png_get_image_width(png, info), png_get_image_height(png, info), is_grey ? 1 : 4};
    if (!plan(image, grid, err)) return false;
    png_set_expand_16(png);
    if (!is_grey) png_set_gray_to_rgb(png), png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_rowbytes(png, info) != sizeof(uint16_t) * image->width * image->channels)
        png_error(png, "its pixels are of an unknown kind");
    for (uint32_t row = 0; row < (uint32_t)passes * image->height; row++)
        png_read_row(png, (png_bytep)image->rows[row % image->height], NULL);
    return true;
}

bool png_read_rows_for(Bytes file, ImagePlan *plan, ImageRows *image, ImageGrid *grid, Error *err) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, give_up, ignore_warning);
    png_infop info = png_create_info_struct(png);
    if (png) png_set_read_fn(png, &file, read_bytes);
    bool read = info ? decode(png, info, plan, image, grid, err) : fail(err, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return read;
}
