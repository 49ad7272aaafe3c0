/* What the importer's files share. It runs in a process of its own that ends with the import, so it frees little. */
#pragma once

#include "base/json/writer.h"
#include "base/map.h"
#include "server/worldfile/project.h"
#include "world/world.h"

#include <assimp/scene.h>

/* How each world file that is imported begins: this, its units, and then that. */
#define IMPORT_HEAD "{\"version\": 1, \"workspace\": {\"units\": \""
#define IMPORT_AFTER_UNITS "\"},\n\"objects\": ["

enum {
    IMPORT_MAX_BYTES = 1 << 30, /* of one file */
    IMPORT_MAX_NODES = 500000,
    IMPORT_MAX_DEPTH = WORLD_MAX_DEPTH - 20, /* which leaves room for a rig's objects, and for Includes */
    NAME_BYTES = WORLD_MAX_NAME_BYTES + 1,
};

typedef struct Affine {
    Mat3 linear;
    Vec3 shift;
} Affine;

/* linear = rotation × diagonal(scale) × skew. The skew mirrors and shears, and is baked into a mesh's file. */
typedef struct Placement {
    Pose pose;
    Vec3 scale;
    Mat3 skew;
} Placement;

/* A mesh, or the triangles of it that follow one bone. */
typedef struct Piece {
    const struct aiMesh *mesh;
    Affine to_node;
    IndexArray faces;
    bool is_whole; /* `faces` is then empty */
} Piece;

typedef enum Collision { COLLIDES_AS_FITS, COLLIDES_AS_HULL, COLLIDES_NOT } Collision;

typedef struct Object Object;

typedef struct Node {
    const struct aiNode *source;
    struct Node *parent, *top;
    char name[NAME_BYTES];
    Json *extras;        /* an object */
    Affine above, world; /* of its parent in the file; and its own, with Y as its up */
    Array(Piece) pieces;
    Collision collision;
    bool is_hidden, is_skipped, is_animated;
    bool has_stand_ins; /* other nodes collide for it */
    bool has_rotation;  /* the file gives its `rotation` apart from its scale */
    Quat rotation;
    uint32_t numbered_motors;
    Object *object, *part;             /* what it has become, and the Part that stands for it; either may be NULL */
    Object *carrier;                   /* the moving Part that it is fixed to, which may be its own; or NULL */
    Object *motor, *anchor, *animator; /* the last two are a top node's */
} Node;

typedef struct Link {
    const char *key;
    const Object *target; /* or else, until it is looked up, */
    const char *node_name;
} Link;

/* One of the world file's. */
struct Object {
    const Class *class;
    char name[NAME_BYTES];
    const Node *node; /* that it came from */
    Object *parent;
    Array(Object *) children;
    Json *properties;
    Array(Link) links;
    uint32_t index;              /* among all objects */
    uint32_t ordinal, namesakes; /* the second is kept by the first of them */
    Pose pose;                   /* of a Part */
};

typedef struct OutputFile {
    char *path; /* relative to the world file's folder */
    Bytes bytes;
} OutputFile;

typedef struct Importer {
    const char *source_path, *out_path;
    bool in_studs;
    char *folder, *mesh_folder; /* of the source; and of the output's meshes, relative to the output */
    const struct aiScene *scene;
    Json *gltf; /* NULL for FBX */
    Array(Json *) gltf_nodes, gltf_meshes;
    Array(Node *) nodes;            /* parents first */
    Map nodes_by_id, nodes_by_name; /* the first by what assimp calls them */
    Mat3 node_axes;                 /* a node's axes as Tumble has them, within those of the file */

    Object root;
    Array(Object *) objects;
    Map first_namesakes; /* by parent and name */
    Array(struct Geometry *) geometries;
    Map geometries_by_key;
    Array(OutputFile) files;
    Map files_by_path, files_by_content;
    Array(const char *) pictures; /* their names, or NULL for one that is left out */
    Map textures;                 /* by the name in the scene */
    Map skipped;                  /* how often each kind of note was given */
    uint64_t last_progress;
    uint64_t read_triangles, triangles; /* of all geometries, and of those that are collided with */
} Importer;

static inline Vec3 affine_apply(Affine a, Vec3 point) { return vec3_add(mat3_apply(a.linear, point), a.shift); }
static inline Affine affine_mul(Affine a, Affine b) {
    return (Affine){mat3_mul(a.linear, b.linear), affine_apply(a, b.shift)};
}
static inline Vec3 vec3_of(struct aiVector3D v) { return vec3(v.x, v.y, v.z); }
static inline float mat3_determinant(Mat3 m) { return vec3_dot(m.x, vec3_cross(m.y, m.z)); }
static inline Affine affine_of(struct aiMatrix4x4 m) {
    return (Affine){{{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}}, {m.a4, m.b4, m.c4}};
}

static inline uint32_t piece_face_count(const Piece *piece) {
    return piece->is_whole ? piece->mesh->mNumFaces : piece->faces.count;
}
/* NULL for a point, a line, or a face with a corner that is not there. */
static inline const unsigned *piece_triangle(const Piece *piece, uint32_t index) {
    const struct aiFace *face = &piece->mesh->mFaces[piece->is_whole ? index : piece->faces.items[index]];
    const unsigned *c = face->mIndices, count = piece->mesh->mNumVertices;
    return face->mNumIndices == 3 && c[0] < count && c[1] < count && c[2] < count ? c : NULL;
}

static inline float import_unit(const Importer *importer) { return importer->in_studs ? 1 / METERS_PER_STUD : 1; }

/* ---- report.c ---- */

/* Says what is left out. Of one `format`, only the first few are printed. */
void import_skip(Importer *importer, const char *format, ...) PRINTF_LIKE(2);
/* Prints at most once a second. */
void import_progress(Importer *importer, const char *work, uint32_t done, uint32_t whole);
void import_summarize(const Importer *importer);
/* Replaces control characters. Returns `text`. */
char *import_printable(char *text);

/* ---- gltf_check.c and scene.c ---- */

/* Checks a glTF file, and gives its nodes their indices as names, which are unique. `file` is replaced. */
bool import_prepare_gltf(Importer *importer, Bytes *file, Error *err);
bool import_read_scene(Importer *importer, Error *err);

/* ---- nodes.c ---- */

bool import_list_nodes(Importer *importer, Error *err);

/* False if it is squashed flat. */
bool placement_of(Affine world, Placement *placement);

/* ---- node_names.c ---- */

/* Adds it to the list. */
void import_note_node(Importer *importer, Node *node);
Node *import_node_by_id(const Importer *importer, const char *id);
Node *import_node_by_name(const Importer *importer, const char *name);
void node_read_marks(Node *node);
/* Gives each node that collides for another to that one. */
void import_find_stand_ins(Importer *importer);

/* ---- objects.c ---- */

/* Makes a name that a world takes. */
void name_copy(char name[NAME_BYTES], const char *text);
Object *object_add(Importer *importer, Object *parent, const Class *class, const char *name, const Node *node);
/* It takes over `value`, and replaces any earlier one. */
void json_set(Json *object, const char *key, Json *value);
/* Rounded to about the digits of a float. */
Json *json_new_floats(const float *numbers, uint32_t count);
static inline Json *json_new_vector(Vec3 v) { return json_new_floats((float[]){v.x, v.y, v.z}, 3); }
Json *json_new_pose(Pose pose);
Json *json_new_color(const float linear[3]);
void object_place(Object *part, Pose pose, Vec3 size);
void object_set_flag(Object *object, const char *key, bool value);
/* Nothing meets it or finds it. */
void object_make_intangible(Object *part);
/* A small, invisible and intangible Part. */
Object *object_add_marker(Importer *importer, Object *parent, const char *name, const Node *node, Pose pose);
void object_weld(Importer *importer, Object *part, const Object *carrier);
bool objects_write(const Importer *importer, Bytes *text, Error *err);

/* ---- files.c ---- */

/* It takes over `bytes`, and returns the path. A file with the same bytes is shared. */
const char *import_add_file(Importer *importer, const char *name, const char *ending, Bytes bytes);
/* Checks the world by loading it, and then replaces the output. */
bool import_commit(Importer *importer, Bytes world, Error *err);

/* ---- geometry.c, primitives.c and art.c ---- */

/* A box, sphere, cylinder or capsule, within a geometry. */
typedef struct Primitive {
    const char *shape; /* NULL for none */
    Pose pose;
    Vec3 size;
} Primitive;

/* A node's pieces with a skew, in the node's space. Equal points are one. */
typedef struct Geometry {
    const Node *node; /* the first that has it */
    Mat3 skew;
    Array(Vec3) points;
    IndexArray corners;
    Aabb bounds;
    const char *collision_path, *art_path; /* NULL until they are needed */
    float hollow;                          /* NaN until it is needed */
    Vec3 tried_scale;                      /* the last that it was recognised at, and as what */
    Primitive primitive;
} Geometry;

/* NULL with a reason. It may have no triangles. */
Geometry *geometry_of(Importer *importer, const Node *node, Mat3 skew, Error *err);
const char *geometry_name(const Geometry *geometry);
const char *geometry_collision_file(Importer *importer, Geometry *geometry);
/* The first is exact and only for small meshes; the second forgives dents. */
bool geometry_is_convex(const Geometry *geometry);
bool geometry_is_nearly_convex(Geometry *geometry);
Primitive geometry_primitive(Geometry *geometry, Vec3 scale);

typedef struct Look {
    float color[4]; /* linear, with opacity */
    bool has_color; /* one for all of it */
    bool needs_art; /* a Part's colour cannot show it */
} Look;

Look art_look(Importer *importer, const Node *node);
/* A GLB file whose bounds are to be stretched to the part. `to_part` turns the geometry's space into the part's. */
const char *art_file(Importer *importer, const Geometry *geometry, Mat3 to_part);

/* ---- extras.c ---- */

Json *extras_of_metadata(const struct aiMetadata *metadata);
Json *extras_of(Importer *importer, const struct aiNode *source, const Json *gltf_node);
/* The node's own, or else that of the nearest group above it; or NULL. */
const Json *extras_inherited(const Node *node, const char *key);
/* `fallback` unless it is true, false, 1 or 0. */
bool extras_flag(const Json *item, bool fallback);
void extras_apply(Importer *importer, const Node *node, Object *object);
/* Once all objects are there: looks up references, and gives constraints their pivots. */
bool extras_resolve(Importer *importer, Error *err);

/* ---- rigs.c ---- */

/* Finds the nodes that move, and shares skinned meshes out among their bones. */
void rigs_prepare(Importer *importer);
/* For an animated node whose `part` is made. */
void rigs_add_motor(Importer *importer, Node *node);
void rigs_add_animations(Importer *importer);

/* ---- parts.c ---- */

bool import_make_objects(Importer *importer, Error *err);
