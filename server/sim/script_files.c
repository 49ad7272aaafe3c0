#include "server/sim/script_files.h"

#include "server/script/scripts.h"
#include "server/worldfile/project.h"
#include "server/worldfile/text.h"
#include "world/classes/script.h"

char *script_file_read(const char *project, const char *file, Error *err) {
    char resolved[PROJECT_PATH_BYTES];
    if (!project_resolve(project, file, resolved, err)) return NULL;
    return text_read_file(resolved, WORLD_MAX_STRING_BYTES, TEXT_STRICT, err);
}

static bool fill_source(World *world, Project *project, Script *script, Error *err) {
    if (!script->file[0]) return true;
    char *text = project_read(project, script->file, WORLD_MAX_STRING_BYTES, TEXT_STRICT, err);
    const Property *source = class_find_property(&lua_source_class, "source", NULL);
    bool filled = text && world_set(world, &script->instance, source, value_string(text), err);
    free(text);
    return filled;
}

void script_files_load(World *world, WorldSource *source) {
    array_each(Instance *, instance, &world->instances) {
        Script *script = *instance ? world_instance_of(world, (*instance)->id, &lua_source_class) : NULL;
        Error err;
        if (script &&
            !(fill_source(world, &source->project, script, &err) && scripts_check_source(world, *instance, &err)))
            source_report(source, world->resumed && !script->file[0] ? SEVERITY_WARNING : SEVERITY_FAULT, world,
                          *instance, err.text);
    }
}
