/* Origins of instances, and messages about them. */
#include "server/worldfile/loader.h"

#include <stdarg.h>
#include <string.h>

enum { SHOWN_PATH_BYTES = 160 };

static uint32_t *count_of(WorldSource *source, Severity severity) {
    return severity == SEVERITY_FAULT ? &source->fault_count : &source->warning_count;
}

void source_add(WorldSource *source, Severity severity, const char *text) {
    if (++*count_of(source, severity) > WORLD_FILE_MAX_MESSAGES) return;
    char *copy = memory_copy_text(text);
    /* A name from a file must not steer a terminal or forge a line of a log. */
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f) *c = '?';
    array_push(&source->messages, (SourceMessage){severity, copy});
}

static void add_at(WorldSource *source, Severity severity, const char *file, uint32_t line, const World *world,
                   const Instance *instance, const char *key, const char *cause) {
    char path[WORLD_PATH_BYTES], place[16] = "", text[2048];
    const char *shown = instance ? world_path(world, instance, path) : "";
    bool cut = strlen(shown) > SHOWN_PATH_BYTES;
    if (cut) shown = strchr(shown + strlen(shown) - SHOWN_PATH_BYTES, '/');
    if (line) snprintf(place, sizeof place, ":%u", line);
    snprintf(text, sizeof text, "%s%s: %s%s%s%s%s%s%s", file, place, severity == SEVERITY_WARNING ? "warning: " : "",
             cut ? "..." : "", shown, instance && key ? "." : "", key ? key : "", instance || key ? ": " : "", cause);
    source_add(source, severity, text);
}

void loader_report(Loader *loader, Severity severity, uint32_t line, const Instance *instance, const char *key,
                   const char *format, ...) {
    Error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    add_at(loader->source, severity, loader->source->files.items[loader->in.file], line, loader->world, instance, key,
           cause.text);
}

void loader_note_origin(Loader *loader, const Instance *instance, uint32_t line) {
    WorldSource *source = loader->source;
    while (source->origins.count <= instance->id.index) array_push(&source->origins, (SourceOrigin){0});
    source->origins.items[instance->id.index] = (SourceOrigin){instance->id.generation, loader->in.file, line};
}

const char *source_origin(const WorldSource *source, const Instance *instance, uint32_t *line) {
    *line = 0;
    if (instance->id.index >= source->origins.count) return NULL;
    SourceOrigin origin = source->origins.items[instance->id.index];
    if (origin.generation != instance->id.generation) return NULL;
    *line = origin.line;
    return source->files.items[origin.file];
}

void source_report(WorldSource *source, Severity severity, const World *world, const Instance *instance,
                   const char *cause) {
    uint32_t line;
    const char *file = source_origin(source, instance, &line);
    add_at(source, severity, file ? file : source->files.items[0], line, world, instance, NULL, cause);
}

bool source_accepted(const WorldSource *source, Error *err) {
    array_each(const SourceMessage, message, &source->messages) {
        if (message->severity != SEVERITY_FAULT) continue;
        if (source->fault_count == 1) return fail(err, "%s", message->text);
        return fail(err, "%s (the first of %u faults; tumble check lists them)", message->text, source->fault_count);
    }
    return true;
}

void source_print(const WorldSource *source, FILE *to) {
    array_each(const SourceMessage, message, &source->messages) fprintf(to, "%s\n", message->text);
    uint32_t unlisted = source->fault_count + source->warning_count - source->messages.count;
    if (unlisted) fprintf(to, "%s: %u more are not listed\n", source->files.items[0], unlisted);
}

void source_free(WorldSource *source) {
    while (source->files.count) free(array_pop(&source->files));
    array_each(SourceMessage, message, &source->messages) free(message->text);
    while (source->inputs.count) free(array_pop(&source->inputs));
    array_free(&source->inputs);
    level_free(&source->level);
    project_free(&source->project);
    array_free(&source->files);
    array_free(&source->origins);
    array_free(&source->messages);
    *source = (WorldSource){0};
}
