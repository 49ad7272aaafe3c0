/* In place of png.c in WebAssembly, where only tests read worlds. */
#include "server/worldfile/image.h"

bool png_read_rows_for(Bytes file, ImagePlan *plan, ImageRows *image, ImageGrid *grid, Error *err) {
    (void)file, (void)plan, (void)image, (void)grid;
    return fail(err, "this build reads no PNG files");
}
