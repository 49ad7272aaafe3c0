#include "world/classes/mesh_part.h"

#include <string.h>

enum { PROPERTY_MESH, PROPERTY_COLLISION_MESH, PROPERTY_FIDELITY, PROPERTY_PRECISION, PROPERTY_DATA };

static const Property *property_at(int index) { return &mesh_part_class.properties[index]; }

/* False if it has to do with less than its properties ask for: plain hulls, or else its box. */
static bool refit(MeshPart *mesh, Error *err) {
    MeshFit *old = mesh->fit;
    bool wanted = mesh->file && mesh->fidelity != FIDELITY_BOX;
    bool triangles = mesh->fidelity == FIDELITY_MESH && mesh->part.anchored;
    mesh->fit = wanted ? mesh_fit_take(mesh_part_shape_file(mesh), mesh->part.size, triangles, err) : NULL;
    bool exact = !wanted || mesh->fit;
    if (!exact && (triangles || mesh->order)) mesh->fit = mesh_fit_take(mesh->file, mesh->part.size, false, NULL);
    mesh_fit_drop(old);
    mesh->fitted = true;
    return exact;
}

/* The fit is only a cache of the properties, so a reader may fill it. */
static void give_shape(const Instance *instance, PhysShape *shape) {
    MeshPart *mesh = (MeshPart *)instance;
    if (!mesh->fitted) refit(mesh, NULL);
    if (mesh->fit) *shape = phys_geometry_shape(mesh->fit->geometry);
}

static Value get_data(const World *world, const Instance *instance) {
    (void)world;
    const MeshFile *file = mesh_part_shape_file((const MeshPart *)instance);
    return value_string(file && strcmp(mesh_file_name(file), mesh_file_path(file)) != 0 ? mesh_file_name(file) : "");
}

static void note_new_shape(World *world, MeshPart *mesh) {
    mesh->fitted = false;
    world_mark(world, &mesh->part.instance, EFFECT_COLLIDER);
    world_notify(world, (Change){CHANGE_PROPERTY, &mesh->part.instance, property_at(PROPERTY_DATA)});
}

/* `wish` is the part as it is about to be. */
static void choose_shape(World *world, MeshPart *mesh, const MeshPart *wish) {
    Value before = get_data(world, &mesh->part.instance);
    bool decomposes =
        wish->fidelity == FIDELITY_DECOMPOSED || (wish->fidelity == FIDELITY_MESH && !wish->part.anchored);
    if (mesh->order) mesh->order->users--;
    mesh->file = wish->file;
    mesh->order =
        decomposes && mesh->file ? mesh_file_order_hulls(mesh->file, (uint32_t)(wish->precision * 100 + 0.5f)) : NULL;
    if (mesh->order) mesh->order->users++;
    if (!value_equal(before, get_data(world, &mesh->part.instance))) note_new_shape(world, mesh);
}

static bool admit(World *world, Instance *instance, const Property *property, Value value, Error *err) {
    MeshPart *mesh = (MeshPart *)instance, wish = *mesh;
    if (property == property_at(PROPERTY_COLLISION_MESH)) {
        bool named = value.string[0] && world->meshes;
        wish.file = named ? mesh_library_open(world->meshes, value.string, err) : NULL;
        if (named && !wish.file) return false;
    }
    if (property == property_at(PROPERTY_FIDELITY))
        wish.fidelity = (uint8_t)property_choice_index(property, value.string);
    if (property == property_at(PROPERTY_PRECISION)) wish.precision = (float)value.number;
    if (strcmp(property->name, "anchored") == 0) wish.part.anchored = value.boolean;
    choose_shape(world, mesh, &wish);
    if (property->effects & EFFECT_COLLIDER) mesh->fitted = false;
    if (mesh->fidelity == FIDELITY_MESH && wish.part.anchored != mesh->part.anchored) {
        mesh->fitted = false;
        world_mark(world, instance, EFFECT_COLLIDER);
    }
    return true;
}

static bool loaded(World *world, Instance *instance, Error *err) {
    (void)world;
    MeshPart *mesh = (MeshPart *)instance;
    if (mesh->fidelity != FIDELITY_BOX && !mesh->collision_mesh[0])
        return fail(err, "this collisionFidelity needs \"collisionMesh\", the name of an OBJ file");
    if (mesh->order) hull_order_fill(mesh->order);
    return refit(mesh, err) || fail_in(err, "collisionMesh: ");
}

static MeshPart *mesh_part_at(const World *world, uint32_t index) {
    Instance *instance = world_at(world, index);
    return instance && !instance->destroyed && instance->class == &mesh_part_class ? (MeshPart *)instance : NULL;
}

void mesh_parts_take_hulls(World *world, HullOrder *order) {
    if (order->done) return;
    hull_order_fill(order);
    for (uint32_t i = 0; order->hulls && i < world->instances.count; i++)
        if (mesh_part_at(world, i) && mesh_part_at(world, i)->order == order)
            note_new_shape(world, mesh_part_at(world, i));
}

void mesh_parts_refresh(World *world) {
    for (uint32_t i = 0; i < world->instances.count; i++) {
        MeshPart *mesh = mesh_part_at(world, i);
        if (!mesh || !mesh->file) continue;
        MeshPart wish = *mesh;
        wish.file = mesh_library_open(world->meshes, mesh_file_path(mesh->file), NULL);
        choose_shape(world, mesh, &wish);
    }
}

static bool advise(const World *world, const Instance *instance, Error *warning) {
    (void)world;
    const MeshPart *mesh = (const MeshPart *)instance;
    return !mesh->collision_mesh[0] || mesh->fidelity != FIDELITY_BOX ||
           fail(warning, "collisionMesh is not used while collisionFidelity is \"box\"");
}

static void release(World *world, Instance *instance) {
    (void)world;
    MeshPart *mesh = (MeshPart *)instance;
    mesh_fit_drop(mesh->fit);
    if (mesh->order) mesh->order->users--;
}

static const char *const fidelity_names[] = {"box", "hull", "mesh", "decomposed", NULL};

static const Property mesh_part_properties[] = {
    {FIELD("mesh", TYPE_STRING, MeshPart, mesh), .initial.string = "", .flags = PROPERTY_REPLICATED,
     .doc = "The name of the asset that clients draw. The web address serves it if it is a glTF file of the project."},
    {FIELD("collisionMesh", TYPE_STRING, MeshPart, collision_mesh), .initial.string = "",
     .flags = PROPERTY_REPLICATED | PROPERTY_PATH, .effects = EFFECT_COLLIDER,
     .doc = "An OBJ file, which is stretched to fill its size."},
    {FIELD("collisionFidelity", TYPE_STRING, MeshPart, fidelity), .choices = fidelity_names,
     .flags = PROPERTY_REPLICATED, .effects = EFFECT_COLLIDER,
     .doc = "Collide as its box, as a convex hull of each object in the file, as its triangles while anchored, or as "
            "hulls that follow its hollows."},
    {FIELD("collisionPrecision", TYPE_NUMBER, MeshPart, precision), .initial.number = 0.5, RANGE(0, 1),
     .flags = PROPERTY_REPLICATED, .doc = "How closely a decomposition follows the mesh. More takes more hulls."},
    {COMPUTED("collisionData", TYPE_STRING, get_data, NULL), .flags = PROPERTY_REPLICATED | PROPERTY_READ_ONLY,
     .doc = "What clients fetch in place of `collisionMesh`, if that was decomposed or reloaded."},
};

const Class mesh_part_class = {
    .name = "MeshPart",
    .base = &part_class,
    .size = sizeof(MeshPart),
    PROPERTIES(mesh_part_properties),
    .admit = admit,
    .release = release,
    .shape = give_shape,
    .loaded = loaded,
    .advise = advise,
    .doc = "A Part that is drawn, and may collide, as a mesh.",
};
