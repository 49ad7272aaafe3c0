/* Custom properties: those that a node's class has become its properties, and the others its attributes. */
#include "apps/cli/import/importer.h"
#include "base/rotation.h"
#include "world/constraint.h"

#include <assimp/metadata.h>

static Json *json_copy(const Json *json) {
    char *text = json_to_text(json);
    Json *copy = json_parse(text, NULL);
    free(text);
    return copy ? copy : json_new(JSON_NULL);
}

static Json *value_of(const struct aiMetadataEntry *entry) {
    switch (entry->mType) {
    case AI_BOOL: return json_new_bool(*(const bool *)entry->mData);
    case AI_INT32: return json_new_integer(*(const int32_t *)entry->mData);
    case AI_UINT64: return json_new_integer(*(const int64_t *)entry->mData);
    case AI_FLOAT: return json_copy(json_new_floats(entry->mData, 1)->child);
    case AI_DOUBLE: return json_new_number(*(const double *)entry->mData);
    case AI_AISTRING: return json_new_text(((const struct aiString *)entry->mData)->data);
    case AI_AIVECTOR3D: return json_new_vector(vec3_of(*(const struct aiVector3D *)entry->mData));
    default: return json_new(JSON_NULL);
    }
}

Json *extras_of_metadata(const struct aiMetadata *metadata) {
    Json *all = json_new(JSON_OBJECT);
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++)
        if (metadata->mValues[i].mData) json_add(all, metadata->mKeys[i].data, value_of(&metadata->mValues[i]));
    return all;
}

/* What FBX or an editor keeps for itself. */
static bool is_editors_own(const char *key) {
    static const char *const keys[] = {"UserProperties", "IsNull",        "DefaultAttributeIndex", "InheritType",
                                       "RotationActive", "ScalingMax",    "currentUVSet",          "MaxHandle",
                                       "Show",           "filmboxTypeID", "lockInfluenceWeights",  "cycles",
                                       "targetNames"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(key, keys[i]) == 0) return true;
    return key[0] == '_';
}

static void take_over(Json *extras, const Json *given) {
    for (const Json *item = json_is(given, JSON_OBJECT) ? given->child : NULL;
         item && extras->count < 4 * WORLD_MAX_ATTRIBUTES; item = item->next)
        if (!is_editors_own(item->key)) json_set(extras, item->key, json_copy(item));
}

static void take_as(Json *extras, const char *key, const Json *item) {
    if (item) json_set(extras, key, json_copy(item));
}

/* Of the draft KHR_physics_rigid_bodies, what needs no shapes or joints of its own. */
static void take_rigid_body(Importer *importer, Json *extras, const Json *node) {
    static const char name[] = "KHR_physics_rigid_bodies";
    const Json *body = json_member(json_member(node, "extensions"), name), *motion = json_member(body, "motion");
    const Json *index = json_member(json_member(body, "collider"), "physicsMaterial");
    const Json *materials =
        json_member(json_member(json_member(importer->gltf, "extensions"), name), "physicsMaterials");
    const Json *material = index && index->is_integer ? json_item(materials, (uint32_t)index->integer) : NULL;
    if (motion) json_set(extras, "anchored", json_new_bool(json_is(json_member(motion, "isKinematic"), JSON_TRUE)));
    if (json_member(body, "trigger")) json_set(extras, "canCollide", json_new_bool(false));
    if (json_number(json_member(motion, "mass")) > 0) take_as(extras, "mass", json_member(motion, "mass"));
    take_as(extras, "gravityScale", json_member(motion, "gravityFactor"));
    take_as(extras, "friction", json_member(material, "dynamicFriction"));
    take_as(extras, "restitution", json_member(material, "restitution"));
    if (json_member(body, "joint")) import_skip(importer, "a joint of %s; give the node a constraint's class", name);
}

Json *extras_of(Importer *importer, const struct aiNode *source, const Json *gltf_node) {
    Json *extras = json_new(JSON_OBJECT);
    const Json *mesh = json_member(gltf_node, "mesh");
    take_rigid_body(importer, extras, gltf_node);
    if (mesh) take_over(extras, json_member(importer->gltf_meshes.items[mesh->integer], "extras"));
    take_over(extras, gltf_node ? json_member(gltf_node, "extras") : extras_of_metadata(source->mMetaData));
    return extras;
}

static bool is_for_parts_below(const char *key) {
    return class_find_property(class_find("MeshPart", NULL), key, NULL) &&
           !class_find_property(class_find("Model", NULL), key, NULL);
}

const Json *extras_inherited(const Node *node, const char *key) {
    const Json *found = json_member(node->extras, key);
    while (!found && (node = node->parent) && !node->pieces.count) found = json_member(node->extras, key);
    return found;
}

bool extras_flag(const Json *item, bool fallback) {
    double number;
    bool flag;
    return !item                                                           ? fallback
           : json_as_bool(item, &flag)                                     ? flag
           : json_as_number(item, &number) && (number == 0 || number == 1) ? number
                                                                           : fallback;
}

/* Blender has no booleans before 3.5, no lists of strings, and colours as linear numbers. What does not fit is left for
 * the loader to refuse. */
static Json *converted(const Property *property, const Json *item) {
    const char *text = json_text(item);
    Json *parsed = text && text[0] == '[' && property->type != TYPE_STRING ? json_parse(text, NULL) : NULL;
    if (parsed) item = parsed, text = NULL;
    if (property->type == TYPE_BOOL && extras_flag(item, true) == extras_flag(item, false))
        return json_new_bool(extras_flag(item, true));
    if (property->type == TYPE_COLOR && json_is(item, JSON_LIST) && item->count >= 3)
        return json_new_color((float[]){(float)item->child->number, (float)json_item(item, 1)->number,
                                        (float)json_item(item, 2)->number});
    if (property->type != TYPE_STRINGS || !text) return json_copy(item);
    Json *list = json_new(JSON_LIST);
    char *rest = NULL;
    for (char *word = strtok_r(memory_copy_text(text), ", ", &rest); word; word = strtok_r(NULL, ", ", &rest))
        json_add(list, NULL, json_new_text(word));
    return list;
}

/* Blender writes a property that points to an object as {"name": …, "type": "Object"}. */
static const char *named_node(const Json *item) {
    return json_text(item) ? json_text(item) : json_text(json_member(item, "name"));
}

static void set_property(Object *object, const Property *property, const Json *item) {
    if (property->type == TYPE_REFERENCE && named_node(item))
        array_push(&object->links, (Link){property->name, NULL, named_node(item)});
    else
        json_set(object->properties, property->name, converted(property, item));
}

static void set_attribute(Importer *importer, Object *object, const Json *item) {
    bool is_vector = json_is(item, JSON_LIST) && item->count == 3;
    json_each(number, is_vector ? item : NULL) is_vector &= json_is(number, JSON_NUMBER);
    bool is_typed = json_count(item) == 1 && (json_member(item, "color") || json_member(item, "cframe"));
    Json *attributes = json_member(object->properties, "attributes");
    Error why;
    bool fits =
        (is_vector || is_typed || (item->kind != JSON_LIST && item->kind != JSON_OBJECT && item->kind != JSON_NULL) ||
         fail(&why, "it is no number, string or vector")) &&
        world_check_attribute(item->key, json_text(item) ? value_string(item->text) : value_bool(true), &why) &&
        (json_count(attributes) < WORLD_MAX_ATTRIBUTES || fail(&why, "there are too many"));
    if (!fits) {
        import_skip(importer, "the custom property \"%.100s\" of %s: %s", item->key, object->node->name, why.text);
        return;
    }
    json_set(attributes ? attributes : json_add(object->properties, "attributes", json_new(JSON_OBJECT)), item->key,
             json_copy(item));
}

static void apply_own(Importer *importer, const Node *node, Object *object, const Json *item) {
    Suggestion suggestion = {0};
    const Property *property = class_find_property(object->class, item->key, &suggestion);
    if (!strcmp(item->key, "class") || !strcmp(item->key, "play") || !strcmp(item->key, "name")) return;
    if (property) {
        set_property(object, property, item);
    } else if (!strcmp(item->key, "attributes") && json_is(item, JSON_OBJECT)) {
        json_each(attribute, item) set_attribute(importer, object, attribute);
    } else if (!is_for_parts_below(item->key)) {
        suggestion.typed = item->key;
        suggestion_offer(&suggestion, "class");
        if (suggestion.best && strlen(item->key) > 4)
            import_skip(importer, "\"%.100s\" of %s is no property, and became an attribute%s", item->key, node->name,
                        suggestion.hint);
        set_attribute(importer, object, item);
    }
}

void extras_apply(Importer *importer, const Node *node, Object *object) {
    for (uint32_t i = 0; class_is(object->class, &part_class) && i < class_property_count(object->class); i++) {
        const Property *property = class_property(object->class, i);
        const Json *item = extras_inherited(node, property->name);
        if (item && is_for_parts_below(property->name)) set_property(object, property, item);
    }
    json_each(item, object == node->object ? node->extras : NULL) apply_own(importer, node, object, item);
}

static const Object *linked(const Object *object, const char *key) {
    array_each(const Link, link, &object->links)
        if (strcmp(link->key, key) == 0) return link->target;
    return NULL;
}

static void set_unless_given(Object *object, const char *key, Vec3 value) {
    if (class_find_property(object->class, key, NULL) && !json_member(object->properties, key))
        json_set(object->properties, key, json_new_vector(value));
}

/* The node's place is the pivot, and its Y, which Blender calls Z, is the axis. One that has a length holds part0
 * there, and part1 by its centre. */
static void place_constraint(Object *object) {
    const Node *node = object->node;
    if (!linked(object, "part0") && node->parent && node->parent->part)
        array_push(&object->links, (Link){"part0", node->parent->part});
    const Object *first = linked(object, "part0"), *second = linked(object, "part1");
    if (!first || !second) return;
    const Property *length = class_find_property(object->class, "length", NULL);
    if (!length) length = class_find_property(object->class, "restLength", NULL);
    set_unless_given(object, "pivot0", pose_unapply(first->pose, node->world.shift));
    if (!length) set_unless_given(object, "pivot1", pose_unapply(second->pose, node->world.shift));
    set_unless_given(object, "axis",
                     quat_unrotate(first->pose.orientation, vec3_unit_or(node->world.linear.y, vec3(0, 1, 0))));
    if (length && !json_member(object->properties, length->name))
        json_set(
            object->properties, length->name,
            json_copy(json_new_floats(&(float){vec3_distance(node->world.shift, second->pose.position)}, 1)->child));
}

bool extras_resolve(Importer *importer, Error *err) {
    array_each(Object *const, each, &importer->objects) {
        Object *object = *each;
        array_each(Link, link, &object->links) {
            if (link->target) continue;
            const Node *node = import_node_by_name(importer, link->node_name);
            bool wants_part = class_find_property(object->class, link->key, NULL)->target == &part_class;
            link->target = !node ? NULL : wants_part && node->part ? node->part : node->object;
            if (!link->target)
                return fail(err, "node \"%s\": %s: no node is named \"%.100s\"", object->node->name, link->key,
                            link->node_name);
        }
        if (object == object->node->object && class_is(object->class, &constraint_class)) place_constraint(object);
    }
    return true;
}
