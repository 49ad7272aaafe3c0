#include "server/sim/level_reload.h"

#include "server/sim/script_files.h"
#include "world/classes/containers.h"
#include "world/classes/mesh_part.h"

static bool can_replace(const World *fresh, WorldDef running, const char *path, Error *err) {
    if (fresh->resumed) return fail(err, "%s is a save, and not a level", path);
    return (fresh->def.metric == running.metric && fresh->def.flat == running.flat) ||
           fail(err, "%s: \"units\" and \"dimensions\" cannot change in a world that has begun", path);
}

World *level_file_read(const char *path, WorldDef running, bool simulated, WorldSource *source, Error *err) {
    World *fresh = worldfile_read(path, (WorldDef){.simulated = simulated}, source);
    if (fresh) script_files_load(fresh, source);
    if (source_accepted(source, err) && fresh && can_replace(fresh, running, path, err)) return fresh;
    world_free(fresh);
    return NULL;
}

static void reopen_meshes(World *world, const char *meshes, Error *refusal) {
    for (size_t length; (length = strcspn(meshes, "\n")); meshes += length + (meshes[length] != 0)) {
        char path[PROJECT_PATH_BYTES];
        snprintf(path, sizeof path, "%.*s", (int)length, meshes);
        mesh_library_reopen(world->meshes, path, refusal);
    }
    mesh_parts_refresh(world);
}

/* The host has read the same file with the same cache, so these take no time. */
static void fill_hull_orders(World *world, const Level *level) {
    array_each(const LevelObject, object, &level->objects) {
        const MeshPart *part = world_instance_of(world, object->instance, &mesh_part_class);
        if (part && part->order) mesh_parts_take_hulls(world, part->order);
    }
}

bool level_reload(World *world, WorldSource *source, const char *file, const char *meshes, bool game_wins,
                  LevelChanges *changes, Error *err) {
    char path[2 * PROJECT_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", source->project.folder, file);
    WorldSource read = {source->project};
    World *fresh = level_file_read(path, world->def, false, &read, err);
    source->project = read.project;
    read.project = (Project){0};
    if (fresh) {
        Error refusal = {""};
        *changes = (LevelChanges){0};
        mesh_library_set_loading(world->meshes, true);
        reopen_meshes(world, meshes, &refusal);
        if (source->level.objects.count)
            *changes = level_merge(world, &source->level, fresh, &read.level, game_wins);
        else
            level_adopt(world, &source->level, fresh, &read.level);
        fill_hull_orders(world, &source->level);
        world_flush(world);
        mesh_library_set_loading(world->meshes, false);
        if (refusal.text[0]) changes->warning = refusal;
        source->origin = read.origin;
        ((Workspace *)world->workspace)->level_version++;
        world_notify(world, (Change){CHANGE_PROPERTY, world->workspace,
                                     class_find_property(&workspace_class, "levelVersion", NULL)});
    }
    bool applied = fresh;
    world_free(fresh);
    source_free(&read);
    return applied;
}
