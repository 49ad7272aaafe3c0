#include "world/classes/mesh_part.h"

#include <string.h>

/* False if it has to do with less than its properties ask for: hulls in place of triangles, or else its box. */
static bool refit(MeshPart *mesh, Error *err) {
    MeshFit *old = mesh->fit;
    bool wanted = mesh->file && mesh->fidelity != FIDELITY_BOX;
    bool triangles = mesh->fidelity == FIDELITY_MESH && mesh->part.anchored;
    mesh->fit = wanted ? mesh_fit_take(mesh->file, mesh->part.size, triangles, err) : NULL;
    bool exact = !wanted || mesh->fit;
    if (!exact && triangles) mesh->fit = mesh_fit_take(mesh->file, mesh->part.size, false, NULL);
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

static bool admit(World *world, Instance *instance, const Property *property, Value value, Error *err) {
    MeshPart *mesh = (MeshPart *)instance;
    if (strcmp(property->name, "collisionMesh") == 0) {
        bool named = value.string[0] && world->meshes;
        MeshFile *file = named ? mesh_library_open(world->meshes, value.string, err) : NULL;
        if (named && !file) return false;
        mesh->file = file;
    }
    if (property->effects & EFFECT_COLLIDER) mesh->fitted = false;
    if (mesh->fidelity == FIDELITY_MESH && strcmp(property->name, "anchored") == 0 &&
        value.boolean != mesh->part.anchored) {
        mesh->fitted = false;
        world_mark(world, instance, EFFECT_COLLIDER);
    }
    return true;
}

static bool loaded(World *world, Instance *instance, Error *err) {
    (void)world;
    MeshPart *mesh = (MeshPart *)instance;
    if (mesh->fidelity == FIDELITY_MESH && !mesh->part.anchored)
        return fail(err, "collisionFidelity \"mesh\" is for anchored parts; give a loose one \"hull\"");
    if (mesh->fidelity != FIDELITY_BOX && !mesh->collision_mesh[0])
        return fail(err, "this collisionFidelity needs \"collisionMesh\", the name of an OBJ file");
    return refit(mesh, err) || fail_in(err, "collisionMesh: ");
}

static bool advise(const World *world, const Instance *instance, Error *warning) {
    (void)world;
    const MeshPart *mesh = (const MeshPart *)instance;
    return !mesh->collision_mesh[0] || mesh->fidelity != FIDELITY_BOX ||
           fail(warning, "collisionMesh is not used while collisionFidelity is \"box\"");
}

static void release(World *world, Instance *instance) {
    (void)world;
    mesh_fit_drop(((MeshPart *)instance)->fit);
}

static const char *const fidelity_names[] = {"box", "hull", "mesh", NULL};

static const Property mesh_part_properties[] = {
    {FIELD("mesh", TYPE_STRING, MeshPart, mesh), .initial.string = "", .flags = PROPERTY_REPLICATED,
     .doc = "The name of the asset that clients draw."},
    {FIELD("collisionMesh", TYPE_STRING, MeshPart, collision_mesh), .initial.string = "",
     .flags = PROPERTY_REPLICATED | PROPERTY_PATH, .effects = EFFECT_COLLIDER,
     .doc = "An OBJ file, which is stretched to fill its size."},
    {FIELD("collisionFidelity", TYPE_STRING, MeshPart, fidelity), .choices = fidelity_names,
     .flags = PROPERTY_REPLICATED, .effects = EFFECT_COLLIDER,
     .doc = "Collide as its box, as a convex hull of each object in the file, or, while anchored, as its triangles."},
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
