/* The JSON of a glTF or GLB file, and the files that it names. */
#pragma once

#include "base/array.h"
#include "base/json/tree.h"
#include "server/worldfile/project.h"

#define GLB_MAGIC "glTF"
enum { GLB_HEAD_BYTES = 20 }; /* of the file and of its first chunk, which is the JSON */

static inline bool is_glb(Bytes file) { return file.count >= GLB_HEAD_BYTES && memcmp(file.items, GLB_MAGIC, 4) == 0; }
/* `file` need only reach to the end of the JSON, which `end` gets. NULL with a reason. */
Json *gltf_parse(Bytes file, size_t *end, Error *err);
/* The path of the file that a `uri` in the file at `from` names; both are relative to the project. */
bool gltf_join_uri(const char *from, const char *uri, char joined[PROJECT_PATH_BYTES], Error *err);

/* Writing a GLB file. `later_chunks` each have their head. `kind` has four bytes, which may end with its zero. */
Bytes glb_write(const Json *json, Bytes later_chunks);
void glb_append_chunk_head(Bytes *bytes, size_t length, const char *kind);
