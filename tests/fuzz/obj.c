/* The OBJ loader, and the hulls, triangle meshes and decompositions that are built of what it accepts. */
#include "server/worldfile/obj.h"
#include "server/worldfile/text.h"
#include "tests/fuzz/frame.h"
#include "world/classes/mesh_part.h"

static bool parse(void *text, const char *path, MeshData *mesh, Error *err) {
    if (!obj_parse(path, text, mesh, err)) return false;
    array_each(const uint32_t, corner, &mesh->corners) fuzz_require(*corner < mesh->points.count);
    return true;
}

static void add_part(World *world, const char *fidelity, bool anchored) {
    Instance *part = world_new(world, &mesh_part_class, NULL);
    world_set_named(world, part, "anchored", value_bool(anchored), NULL);
    world_set_named(world, part, "position", value_vector(vec3(0, anchored ? 0 : 0.9f, 0)), NULL);
    world_set_named(world, part, "collisionMesh", value_string("mesh.obj"), &(Error){""});
    world_set_named(world, part, "collisionPrecision", value_number(0), NULL);
    world_set_named(world, part, "collisionFidelity", value_string(fidelity), NULL);
    world_set_parent(world, part, world->workspace, NULL);
}

void fuzz_one(const uint8_t *bytes, size_t count) {
    char *text = text_from_bytes("mesh.obj", bytes, count, TEXT_LOSSY, NULL);
    if (!text) return;
    World *world = world_create(&(WorldDef){.simulated = true, .flat = count % 4 == 0});
    world_set_mesh_source(world, parse, text);
    add_part(world, "mesh", true);
    add_part(world, "hull", false);
    /* It takes far longer than the rest. */
    if (count % 8 == 1) {
        world_set_mesh_decomposer(world, mesh_decompose, NULL);
        add_part(world, "decomposed", false);
        HullOrder *order = mesh_library_open_order(world->meshes, &(uint32_t){0});
        if (order) mesh_parts_take_hulls(world, order);
    }
    world_prepare(world);
    world_step(world);
    world_free(world);
    free(text);
}

void fuzz_make_seeds(void) {
    static const char objects[] =
        "# two objects, caf\xe9\r\no a\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 1 0.5 0\nv 0 2 0\nvn 0 0 1\n"
        "f 1/1/1 2//1 3 4 \\\n5\no b\ng c\nv 0 0 1e-3\nv 1 0 1\nv 0 1 1\nf -1 -2 -3\nf 1 -1 -2\n";
    fuzz_seed(objects, sizeof objects - 1);
    fuzz_seed_files(SOURCE_ROOT "/configs/course/*.obj");
}
