#include "server/worldfile/obj.h"

#include "server/worldfile/project_files.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define MAX_COORDINATE 1e9
enum { MAX_CONCAVE_WORK = 1 << 28 }; /* tests of a corner against an ear, in one file */

typedef struct Word {
    const char *text;
    int length;
} Word;

typedef struct Reader {
    const char *at;
    uint32_t line;
    MeshData *mesh;
    bool has_objects;
    bool new_object, new_group, new_points; /* since the last face */
    uint32_t work;
} Reader;

/* Of length 0 at the end of the statement. A backslash carries one on to the next line. */
static Word next_word(Reader *reader) {
    for (;;) {
        reader->at += strspn(reader->at, " \t");
        if (reader->at[0] != '\\' || reader->at[1] != '\n') break;
        reader->at += 2;
        reader->line++;
    }
    Word word = {reader->at, (int)strcspn(reader->at, " \t\n#")};
    if (word.length > 1 && word.text[word.length - 1] == '\\' && word.text[word.length] == '\n') word.length--;
    reader->at += word.length;
    return word;
}

static bool refuse_word(const char *expected, Word word, Error *err) {
    if (!word.length) return fail(err, "expected %s, but the line ends", expected);
    return fail(err, "expected %s, found \"%.*s\"", expected, word.length < 40 ? word.length : 40, word.text);
}

static bool read_point(Reader *reader, Error *err) {
    float xyz[3];
    for (int i = 0; i < 3; i++) {
        Word word = next_word(reader);
        char *end = NULL;
        double number = word.length ? strtod(word.text, &end) : 0;
        if (end && *end == ',') return refuse_word("a coordinate with a decimal point and no comma", word, err);
        if (end != word.text + word.length || !(fabs(number) <= MAX_COORDINATE))
            return refuse_word("a coordinate", word, err);
        xyz[i] = (float)number;
    }
    if (reader->mesh->points.count == OBJ_MAX_POINTS) return fail(err, "a file has at most %d points", OBJ_MAX_POINTS);
    array_push(&reader->mesh->points, vec3(xyz[0], xyz[1], xyz[2]));
    return reader->new_points = true;
}

static bool read_corner(const Reader *reader, Word word, uint32_t *corner, Error *err) {
    char *end;
    long long number = strtoll(word.text, &end, 10), count = reader->mesh->points.count;
    if (end == word.text || (end != word.text + word.length && *end != '/'))
        return refuse_word("the number of a point", word, err);
    if (!number || number > count || number < -count)
        return fail(err, "there is no point %lld: they count from 1, and %lld come before this line", number, count);
    *corner = (uint32_t)(number > 0 ? number - 1 : count + number);
    return true;
}

/* Programs that write no "o" name their objects with "g", which otherwise only divides one by material. */
static bool place_in_object(Reader *reader, Error *err) {
    MeshData *mesh = reader->mesh;
    bool begins =
        !mesh->corners.count || reader->new_object || (!reader->has_objects && reader->new_group && reader->new_points);
    reader->new_object = reader->new_group = reader->new_points = false;
    if (!begins) return true;
    if (mesh->object_starts.count == MESH_MAX_OBJECTS)
        return fail(err, "a file has at most %d objects", MESH_MAX_OBJECTS);
    array_push(&mesh->object_starts, mesh->corners.count);
    return true;
}

static float turn(Vec3 normal, Vec3 a, Vec3 b, Vec3 c) {
    return vec3_dot(normal, vec3_cross(vec3_sub(b, a), vec3_sub(c, a)));
}

/* Whether the triangle at a corner lies within the polygon. */
static bool is_ear(const Vec3 *points, const uint32_t *corners, uint32_t count, uint32_t at, Vec3 normal) {
    Vec3 a = points[corners[(at + count - 1) % count]], b = points[corners[at]], c = points[corners[(at + 1) % count]];
    if (!(turn(normal, a, b, c) > 0)) return false;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 p = points[corners[i]];
        if (vec3_equal(p, a) || vec3_equal(p, b) || vec3_equal(p, c)) continue;
        if (turn(normal, a, b, p) >= 0 && turn(normal, b, c, p) >= 0 && turn(normal, c, a, p) >= 0) return false;
    }
    return true;
}

/* Clips ears, since a fan would cover the hollows of a concave face. */
static bool add_polygon(Reader *reader, uint32_t *corners, uint32_t count, Error *err) {
    const Vec3 *points = reader->mesh->points.items, first = points[corners[0]];
    Vec3 area = VEC3_ZERO;
    for (uint32_t i = 2; i < count; i++)
        area = vec3_add(area, vec3_cross(vec3_sub(points[corners[i - 1]], first), vec3_sub(points[corners[i]], first)));
    Vec3 normal = vec3_unit_or(area, area);
    for (uint32_t at = 1; count >= 3; count--) {
        for (uint32_t tried = 0; count > 3 && tried < count; tried++, at++) {
            if ((reader->work += count) > MAX_CONCAVE_WORK)
                return fail(err, "its polygons are too intricate; export it as triangles");
            if (is_ear(points, corners, count, at % count, normal)) break;
        }
        at %= count;
        for (uint32_t i = 0; i < 3; i++) array_push(&reader->mesh->corners, corners[(at + count - 1 + i) % count]);
        memmove(corners + at, corners + at + 1, (count - at - 1) * sizeof *corners);
        at++;
    }
    return true;
}

static bool read_face(Reader *reader, Error *err) {
    uint32_t corners[OBJ_MAX_FACE_CORNERS] = {0}, count = 0;
    for (Word word = next_word(reader); word.length; word = next_word(reader)) {
        if (count == OBJ_MAX_FACE_CORNERS) return fail(err, "a face has at most %d corners", OBJ_MAX_FACE_CORNERS);
        if (!read_corner(reader, word, &corners[count++], err)) return false;
    }
    if (count < 3) return fail(err, "a face needs 3 corners or more, and this has %u", count);
    if (reader->mesh->corners.count / 3 + count - 2 > OBJ_MAX_TRIANGLES)
        return fail(err, "a file has at most %d triangles", OBJ_MAX_TRIANGLES);
    return place_in_object(reader, err) && add_polygon(reader, corners, count, err);
}

static bool read_statement(Reader *reader, Error *err) {
    Word word = next_word(reader);
    switch (word.length == 1 ? tolower((unsigned char)word.text[0]) : 0) {
    case 'v': return read_point(reader, err);
    case 'f': return read_face(reader, err);
    case 'o': return reader->has_objects = reader->new_object = true;
    case 'g': return reader->new_group = true;
    default: return true;
    }
}

bool obj_parse(const char *name, const char *text, MeshData *mesh, Error *err) {
    for (Reader reader = {text, 1, mesh}; *reader.at; reader.line++) {
        if (!read_statement(&reader, err)) return fail_in(err, "%.200s:%u: ", name, reader.line);
        reader.at += strcspn(reader.at, "\n");
        reader.at += *reader.at != 0;
    }
    return mesh->points.count || fail(err, "%.200s:1: it has no points (\"v X Y Z\"); is it an OBJ file?", name);
}

bool obj_read_from_project(void *project, const char *path, MeshData *mesh, Error *err) {
    char joined[PROJECT_PATH_BYTES];
    if (!project_join("", path, joined, err)) return false;
    /* A reason quotes the file, and a script must not read others that way. */
    const char *dot = strrchr(joined, '.');
    if (!dot || strcasecmp(dot, ".obj") != 0) return fail(err, "\"%.200s\" is not an .obj file", path);
    char *text = project_read(project, joined, OBJ_MAX_BYTES, TEXT_LOSSY, err);
    bool read = text && obj_parse(joined, text, mesh, err);
    free(text);
    return read;
}
