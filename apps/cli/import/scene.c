/* Reading a scene with assimp, which is given no file outside the scene's folder. */
#include "apps/cli/import/importer.h"
#include "base/sanitizer.h"
#include "server/worldfile/gltf.h"
#include "server/worldfile/text.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <strings.h>
#include <sys/resource.h>
#include <time.h>

/* What assimp may take: so much, and so much more for each MiB that it has been given. */
enum { BASE_SECONDS = 10, MIB_PER_SECOND = 2, BASE_MIB = 2048, MIB_PER_MIB = 60 };

typedef struct Files {
    const Importer *importer;
    const char *name; /* that assimp knows the scene by */
    Bytes scene;
    uint64_t bytes;
} Files;

static void limit(int resource, rlim_t most) {
    struct rlimit limits;
    getrlimit(resource, &limits);
    limits.rlim_cur = most < limits.rlim_max ? most : limits.rlim_max;
    setrlimit(resource, &limits);
}

/* A sanitizer reserves more address space than any limit would allow. */
static void allow_for(uint64_t bytes) {
    limit(RLIMIT_CPU,
          (rlim_t)(clock() / CLOCKS_PER_SEC) + SANITIZER_SLOWDOWN * (BASE_SECONDS + (bytes >> 20) / MIB_PER_SECOND));
    if (SANITIZER_SLOWDOWN == 1) limit(RLIMIT_AS, ((rlim_t)BASE_MIB << 20) + MIB_PER_MIB * bytes);
}

static FILE *stream_of(struct aiFile *file) { return (FILE *)(void *)file->UserData; }
static size_t read_items(struct aiFile *file, char *to, size_t size, size_t count) {
    return fread(to, size, count, stream_of(file));
}
static size_t tell(struct aiFile *file) { return (size_t)ftell(stream_of(file)); }

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    int whence = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseek(stream_of(file), (long)offset, whence) ? aiReturn_FAILURE : aiReturn_SUCCESS;
}

static size_t size_of(struct aiFile *file) {
    size_t place = tell(file);
    seek(file, 0, aiOrigin_END);
    size_t size = tell(file);
    seek(file, place, aiOrigin_SET);
    return size;
}

static struct aiFile *open_file(struct aiFileIO *io, const char *path, const char *mode) {
    Files *files = (Files *)(void *)io->UserData;
    char resolved[PROJECT_PATH_BYTES];
    bool is_scene = strcmp(path, files->name) == 0;
    FILE *stream = mode[0] != 'r' ? NULL
                   : is_scene     ? fmemopen(files->scene.items, files->scene.count, "rb")
                   : project_resolve(files->importer->folder, path, resolved, NULL) ? fopen(resolved, "rb")
                                                                                    : NULL;
    if (!stream) return NULL;
    struct aiFile *file = memory_new(1, sizeof *file);
    *file = (struct aiFile){read_items, NULL, tell, size_of, seek, NULL, (char *)stream};
    if (!is_scene) allow_for(files->bytes += size_of(file));
    return file;
}

static void close_file(struct aiFileIO *io, struct aiFile *file) {
    (void)io;
    fclose(stream_of(file));
    free(file);
}

bool import_read_scene(Importer *importer, Error *err) {
    const char *ending = strrchr(importer->source_path, '.') ? strrchr(importer->source_path, '.') : "";
    bool is_fbx = strcasecmp(ending, ".fbx") == 0;
    if (!is_fbx && strcasecmp(ending, ".glb") != 0 && strcasecmp(ending, ".gltf") != 0)
        return fail(err, "expected a .glb, .gltf or .fbx file; in Blender, choose File > Export > glTF 2.0");
    Files files = {importer};
    Error fault;
    if (!bytes_read_file(importer->source_path, IMPORT_MAX_BYTES, &files.scene, &fault))
        return fail(err, "%s", fault.text + strlen(importer->source_path) + 2);
    if (!files.scene.count) return fail(err, "the file is empty");
    if (!is_fbx && !import_prepare_gltf(importer, &files.scene, err)) return false;
    files.name = is_fbx ? "the scene.fbx" : is_glb(files.scene) ? "the scene.glb" : "the scene.gltf";
    import_progress(importer, "reading the scene", 0, 0);
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, 0);
    limit(RLIMIT_CORE, 0);
    allow_for(files.bytes = files.scene.count);
    importer->scene =
        aiImportFileExWithProperties(files.name, aiProcess_Triangulate | (is_fbx ? aiProcess_JoinIdenticalVertices : 0),
                                     &(struct aiFileIO){open_file, close_file, (char *)&files}, settings);
    limit(RLIMIT_CPU, RLIM_INFINITY);
    limit(RLIMIT_AS, RLIM_INFINITY);
    array_free(&files.scene);
    return (importer->scene && importer->scene->mRootNode) ||
           fail(err, "%s", importer->scene ? "it has no scene" : aiGetErrorString());
}
