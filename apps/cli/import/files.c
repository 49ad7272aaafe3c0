/* The importer's output. It is all held in memory until the world has been seen to load. */
#include "apps/cli/import/importer.h"
#include "base/hash.h"
#include "server/sim/hull_cache.h"
#include "server/sim/script_files.h"
#include "server/worldfile/text.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_STEM_BYTES = 60 };

/* Some file systems do not tell letter case apart. */
static uint64_t path_key(const char *path) {
    uint64_t hash = HASH_START;
    for (; *path; path++) hash = hash_bytes(hash, &(char){(char)tolower((unsigned char)*path)}, 1);
    return hash;
}

const char *import_add_file(Importer *importer, const char *name, const char *ending, Bytes bytes) {
    uint64_t content = hash_bytes(HASH_START, bytes.items, bytes.count);
    uint32_t same = map_get(&importer->files_by_content, content);
    if (same != NO_INDEX) {
        array_free(&bytes);
        return importer->files.items[same].path;
    }
    char stem[MAX_STEM_BYTES], path[PROJECT_PATH_BYTES];
    snprintf(stem, sizeof stem, "%s", name[0] ? name : "mesh");
    for (char *c = stem; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '-') *c = '_';
    snprintf(path, sizeof path, "%s/%s%s", importer->mesh_folder, stem, ending);
    if (map_get(&importer->files_by_path, path_key(path)) != NO_INDEX)
        snprintf(path, sizeof path, "%s/%s.%012llx%s", importer->mesh_folder, stem,
                 (unsigned long long)(hash_mix(content) >> 16), ending);
    map_put(&importer->files_by_content, content, importer->files.count);
    map_put(&importer->files_by_path, path_key(path), importer->files.count);
    array_push(&bytes, 0);
    bytes.count--;
    array_push(&importer->files, (OutputFile){memory_copy_text(path), bytes});
    return array_last(&importer->files).path;
}

typedef struct Trial {
    Importer *importer;
    const char *world, *folder;
    HullCache *hulls;
    uint32_t decomposed;
} Trial;

/* Custom properties may name other files, such as scripts, which lie beside the output. */
static const char *supply(void *context, const char *path, Error *err) {
    Trial *trial = context;
    uint32_t own = map_get(&trial->importer->files_by_path, path_key(path));
    import_progress(trial->importer, "checking the world", 0, 0);
    if (!path[0] || own != NO_INDEX)
        return path[0] ? (const char *)trial->importer->files.items[own].bytes.items : trial->world;
    char resolved[PROJECT_PATH_BYTES];
    return project_resolve(trial->folder, path, resolved, err)
               ? text_read_file(resolved, IMPORT_MAX_BYTES, TEXT_LOSSY, err)
               : NULL;
}

static void decompose(void *context, const MeshFile *file, uint32_t percent, MeshData *hulls) {
    Trial *trial = context;
    Error work;
    error_set(&work, "decomposing %s", mesh_file_path(file));
    import_progress(trial->importer, work.text, 0, 0);
    hull_cache_get(trial->hulls, file, percent, hulls);
}

/* This also leaves the decompositions in the cache, for the server. */
static bool loads(Importer *importer, const char *world, const char *folder, Error *err) {
    Trial trial = {importer, world, folder, hull_cache_create(true)};
    WorldSource source = {{.tap = {supply, .context = &trial}}, decompose, &trial};
    World *loaded = worldfile_read(importer->out_path, (WorldDef){.simulated = true}, &source);
    if (loaded) script_files_load(loaded, &source);
    source_print(&source, stderr);
    return !source.fault_count || fail(err, "%s: the world that it makes would not load, so %s is left as it was",
                                       importer->source_path, importer->out_path);
}

static bool is_on_disk(const char *path, Bytes bytes) {
    Bytes old = {0};
    bool same = bytes_read_file(path, bytes.count, &old, NULL) && old.count == bytes.count &&
                !memcmp(old.items, bytes.items, old.count);
    array_free(&old);
    return same;
}

typedef struct Draft {
    char *path, *draft;
} Draft;

typedef Array(Draft) Drafts;

static bool write_draft(Drafts *drafts, const char *path, Bytes bytes, Error *err) {
    char draft[2 * PROJECT_PATH_BYTES + 32];
    snprintf(draft, sizeof draft, "%s.%d.tmp", path, (int)getpid());
    FILE *file = fopen(draft, "wbx");
    if (file) array_push(drafts, (Draft){memory_copy_text(path), memory_copy_text(draft)});
    bool written = file && fwrite(bytes.items, 1, bytes.count, file) == bytes.count;
    return (file && fclose(file) == 0 && written) || fail(err, "cannot write %s: %s", path, strerror(errno));
}

/* A slip of --out must not cost someone the world that they wrote by hand. */
static bool keep_foreign_file(const char *path, Error *err) {
    Bytes old = {0};
    if (!bytes_read_file(path, IMPORT_MAX_BYTES, &old, NULL) || !old.count) return true;
    array_push(&old, 0);
    const char *text = (const char *)old.items, *after = text + strlen(IMPORT_HEAD);
    if (!strncmp(text, IMPORT_HEAD, strlen(IMPORT_HEAD)) &&
        !strncmp(after + strcspn(after, "\""), IMPORT_AFTER_UNITS, strlen(IMPORT_AFTER_UNITS)))
        return true;
    char kept[PROJECT_PATH_BYTES + 24];
    unsigned number = 0;
    do snprintf(kept, sizeof kept, "%s.old%u", path, ++number);
    while (access(kept, F_OK) == 0);
    if (rename(path, kept) != 0) return fail(err, "cannot keep %s as %s: %s", path, kept, strerror(errno));
    printf("kept the old %s as %s, since no import wrote it\n", path, kept);
    return true;
}

/* A mesh that has not changed keeps its date, so that a server does not reload it. The world file goes last. Files that
 * are no longer used stay, since a save or a script may still name them. */
bool import_commit(Importer *importer, Bytes world, Error *err) {
    char *folder = project_of(importer->out_path), path[2 * PROJECT_PATH_BYTES];
    if (!loads(importer, (const char *)world.items, folder, err)) return false;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    mkdir(folder, 0777);
    snprintf(path, sizeof path, "%s/%s", folder, importer->mesh_folder);
    if (importer->files.count) mkdir(path, 0777);
    Drafts drafts = {0};
    bool good = true;
    array_each(const OutputFile, file, &importer->files) {
        snprintf(path, sizeof path, "%s/%s", folder, file->path);
        import_progress(importer, "writing files", (uint32_t)(file - importer->files.items), importer->files.count);
        good = good && (is_on_disk(path, file->bytes) || write_draft(&drafts, path, file->bytes, err));
    }
    good = good && write_draft(&drafts, importer->out_path, world, err) && keep_foreign_file(importer->out_path, err);
    array_each(const Draft, each, &drafts) {
        good = good &&
               (rename(each->draft, each->path) == 0 || fail(err, "cannot write %s: %s", each->path, strerror(errno)));
        if (!good) unlink(each->draft);
    }
    return good;
}
