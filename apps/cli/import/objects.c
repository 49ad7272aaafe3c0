/* The objects of the world file that is being made, and its text. */
#include "apps/cli/import/importer.h"
#include "base/hash.h"
#include "base/utf8.h"
#include "server/worldfile/worldfile.h"
#include "world/classes/containers.h"
#include "world/constraint.h"

#define MARKER_METERS 0.05f
#define NOISE 2e-7f /* of the greatest of some numbers: less is a rounding error */

void name_copy(char name[NAME_BYTES], const char *text) {
    snprintf(name, NAME_BYTES, "%s", text);
    utf8_repair(name);
    for (char *c = import_printable(name); (c = strpbrk(c, "/#"));) *c = '_';
}

static uint64_t namesake_key(const Object *parent, const char *name) {
    return hash_bytes(hash_mix((uintptr_t)parent), name, strlen(name));
}

static Object *first_child_named(const Importer *importer, const Object *parent, const char *name) {
    uint32_t place = map_get(&importer->first_namesakes, namesake_key(parent, name));
    return place == NO_INDEX ? NULL : importer->objects.items[place];
}

Object *object_add(Importer *importer, Object *parent, const Class *class, const char *name, const Node *node) {
    Object *object = memory_new(1, sizeof *object);
    *object = (Object){class,
                       .node = node,
                       parent,
                       .properties = json_new(JSON_OBJECT),
                       .index = importer->objects.count,
                       .pose = POSE_IDENTITY};
    name_copy(object->name, name);
    if (!first_child_named(importer, parent, object->name))
        map_put(&importer->first_namesakes, namesake_key(parent, object->name), importer->objects.count);
    array_push(&importer->objects, object);
    array_push(&parent->children, object);
    object->ordinal = ++first_child_named(importer, parent, object->name)->namesakes;
    return object;
}

void json_set(Json *object, const char *key, Json *value) {
    Json *old = json_member(object, key);
    if (!old) {
        json_add(object, key, value);
        return;
    }
    value->key = old->key, value->next = old->next;
    *old = *value;
}

Json *json_new_floats(const float *numbers, uint32_t count) {
    Json *list = json_new(JSON_LIST);
    float greatest = 1;
    for (uint32_t i = 0; count <= 7 && i < count; i++) greatest = max_f(greatest, fabsf(numbers[i]));
    for (uint32_t i = 0; i < count; i++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", fabsf(numbers[i]) < 10 ? 6 : 7,
                 fabsf(numbers[i]) < NOISE * greatest ? 0 : numbers[i]);
        json_add(list, NULL, json_new_number(isfinite(numbers[i]) ? strtod(text, NULL) : 1e30));
    }
    return list;
}

static Json *json_new_quat(Quat q) {
    float sign = q.w < 0 ? -1 : 1;
    return json_new_floats((float[]){sign * q.x, sign * q.y, sign * q.z, sign * q.w}, 4);
}

Json *json_new_pose(Pose pose) {
    Json *list = json_new_vector(pose.position);
    json_each(item, json_new_quat(pose.orientation)) json_add(list, NULL, json_new_number(item->number));
    return list;
}

/* The transfer function of sRGB. */
Json *json_new_color(const float linear[3]) {
    char text[8] = "#";
    for (size_t i = 0; i < 3; i++) {
        double light = linear[i] > 0 ? fmin(linear[i], 1) : 0;
        double shown = light <= 0.0031308 ? 12.92 * light : 1.055 * maths_pow(light, 1 / 2.4) - 0.055;
        snprintf(text + 1 + 2 * i, 3, "%02x", (uint8_t)lround(shown * 255));
    }
    return json_new_text(text);
}

void object_place(Object *part, Pose pose, Vec3 size) {
    part->pose = pose;
    json_set(part->properties, "size", json_new_vector(vec3_max(size, vec3_splat(PART_MIN_SIZE))));
    json_set(part->properties, "position", json_new_vector(pose.position));
    if (vec3_length(quat_vector(pose.orientation)) > NOISE)
        json_set(part->properties, "orientation", json_new_quat(pose.orientation));
}

void object_set_flag(Object *object, const char *key, bool value) {
    json_set(object->properties, key, json_new_bool(value));
}

void object_make_intangible(Object *part) {
    object_set_flag(part, "canCollide", false);
    object_set_flag(part, "canTouch", false);
    object_set_flag(part, "canQuery", false);
}

Object *object_add_marker(Importer *importer, Object *parent, const char *name, const Node *node, Pose pose) {
    Object *marker = object_add(importer, parent, &part_class, name, node);
    object_place(marker, pose, vec3_splat(MARKER_METERS * import_unit(importer)));
    object_make_intangible(marker);
    json_set(marker->properties, "transparency", json_new_integer(1));
    return marker;
}

void object_weld(Importer *importer, Object *part, const Object *carrier) {
    object_set_flag(part, "anchored", false);
    Object *weld = object_add(importer, part, class_find("WeldConstraint", NULL), "WeldConstraint", part->node);
    array_push(&weld->links, (Link){"part0", carrier});
    array_push(&weld->links, (Link){"part1", part});
}

/* ---- The text ---- */

static char *spell_path(const Importer *importer, const Object *scope, const Object *target, char *to) {
    if (target->parent != scope) to = stpcpy(spell_path(importer, scope, target->parent, to), "/");
    to = stpcpy(to, target->name);
    return first_child_named(importer, target->parent, target->name)->namesakes > 1
               ? to + snprintf(to, 12, "#%u", target->ordinal)
               : to;
}

/* The child of `scope` that `target` is or lies in; or NULL. */
static const Object *branch_to(const Object *scope, const Object *target) {
    while (target && target->parent != scope) target = target->parent;
    return target;
}

/* A path is tried under each ancestor in turn, and never from the top, since the file may be included anywhere. So its
 * first name must not also be found nearer. */
static bool write_link(const Importer *importer, const Object *from, const Link *link, FILE *to, Error *err) {
    const Object *first = class_is(from->class, &model_class) && from->children.count ? from : from->parent;
    for (const Object *scope = first; scope; scope = scope->parent) {
        const Object *branch = branch_to(scope, link->target), *nearer = first;
        while (branch && nearer != scope && !first_child_named(importer, nearer, branch->name)) nearer = nearer->parent;
        if (!branch || nearer != scope) continue;
        char path[WORLD_PATH_BYTES];
        spell_path(importer, scope, link->target, path);
        fprintf(to, ", \"%s\": ", link->key);
        json_write_string(to, path);
        return true;
    }
    return fail(err, "node \"%s\": it must refer to \"%s\", but a nearer node has the same name; rename one",
                from->node->name, link->target->name);
}

/* After its opening bracket. */
static bool write_list(const Importer *importer, const Object *parent, int depth, FILE *to, Error *err) {

    array_each(Object *const, each, &parent->children) {
        const Object *object = *each;
        fprintf(to, "%s\n%*s{\"class\": \"%s\", \"name\": ", each == parent->children.items ? "" : ",", 2 * depth, "",
                object->class->name);
        json_write_string(to, object->name);
        json_each(property, object->properties) {
            fprintf(to, ", \"%s\": ", property->key);
            json_write(to, property);
        }
        array_each(const Link, link, &object->links)
            if (!write_link(importer, object, link, to, err)) return false;
        if (object->children.count) fputs(", \"children\": [", to);
        if (object->children.count && !write_list(importer, object, depth + 1, to, err)) return false;
        fputc('}', to);
    }
    fprintf(to, "\n%*s]", 2 * depth - 2, "");
    return true;
}

bool objects_write(const Importer *importer, Bytes *text, Error *err) {
    size_t length = 0;
    char *whole = NULL;
    FILE *to = open_memstream(&whole, &length);
    if (!to) return fail(err, "out of memory");
    _Static_assert(WORLD_FILE_VERSION == 1, "IMPORT_HEAD has the version");
    fprintf(to, IMPORT_HEAD "%s" IMPORT_AFTER_UNITS, importer->in_studs ? "studs" : "meters");
    bool written = write_list(importer, &importer->root, 1, to, err);
    fputs("}\n", to);
    written = (fclose(to) == 0 || fail(err, "out of memory")) && written;
    *text = (Bytes){(uint8_t *)whole, (uint32_t)length, (uint32_t)length};
    return written &&
           (length <= WORLD_FILE_MAX_BYTES || fail(err, "a world file has at most %d bytes", WORLD_FILE_MAX_BYTES));
}
