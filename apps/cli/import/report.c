/* What the importer tells its user. */
#include "apps/cli/import/importer.h"
#include "base/clock.h"

#include <inttypes.h>
#include <stdarg.h>

enum { NOTES_OF_A_KIND = 8 };

char *import_printable(char *text) {
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f) *c = '?';
    return text;
}

void import_skip(Importer *importer, const char *format, ...) {
    uint32_t earlier = map_get(&importer->skipped, (uintptr_t)format) + 1;
    map_put(&importer->skipped, (uintptr_t)format, earlier);
    if (earlier > NOTES_OF_A_KIND) return;
    Error note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    printf("skipped: %s%s\n", import_printable(note.text),
           earlier == NOTES_OF_A_KIND ? " (more like it are not listed)" : "");
}

void import_progress(Importer *importer, const char *work, uint32_t done, uint32_t whole) {
    uint64_t now = clock_now_ns();
    if (now - importer->last_progress < 1000000000) return;
    importer->last_progress = now;
    whole ? fprintf(stderr, "%s: %u of %u\n", work, done, whole) : fprintf(stderr, "%s\n", work);
}

void import_summarize(const Importer *importer) {
    printf("wrote %s in %s:", importer->out_path, importer->in_studs ? "studs" : "meters");
    const char *separator = " ";
    for (const Class *const *class = world_classes; *class; class ++) {
        uint32_t count = 0;
        array_each(Object *const, object, &importer->objects) count += (*object)->class == *class;
        if (!count) continue;
        printf("%s%u %s%s", separator, count, (*class)->name, count == 1 ? "" : "s");
        separator = ", ";
    }
    puts(importer->objects.count ? "" : " nothing, since the scene is empty");
    if (importer->files.count)
        printf("wrote %u file%s in %s, with %" PRIu64 " triangles to collide with\n", importer->files.count,
               importer->files.count == 1 ? "" : "s", importer->mesh_folder, importer->triangles);
}
