#include "server/worldfile/obj.h"
#include "tests/geometry/worlds.h"
#include "world/classes/mesh_part.h"

/* An open V along Z, far from the origin. */
static const char trough[] = "v 10 1 0\nv 11 0 0\nv 12 1 0\nv 10 1 1\nv 11 0 1\nv 12 1 1\nf 1 2 5 4\nf 2 3 6 5\n";

static bool give_trough(void *reads, const char *path, MeshData *mesh, Error *err) {
    ++*(int *)reads;
    return obj_parse(path, strcmp(path, "trough.obj") == 0 ? trough : "", mesh, err);
}

static Part *add_trough(World *world, float x, const char *fidelity) {
    Part *part = add_part(world, &mesh_part_class, vec3(8, 4, 8), vec3(x, 0, 0));
    set(world, part, "collisionMesh", value_string("trough.obj"));
    set(world, part, "collisionFidelity", value_string(fidelity));
    return part;
}

static float top_at(World *world, float x) { return ray(world, vec3(x, 20, 0), vec3(0, -40, 0), NULL).position.y; }

Test(mesh_part, its_geometry_is_shared_and_follows_its_rows) {
    World *world = world_create(&(WorldDef){.simulated = true});
    int reads = 0;
    world_set_mesh_source(world, give_trough, &reads);
    Part *first = add_trough(world, 0, "mesh"), *second = add_trough(world, 50, "mesh");
    expect(reads == 1 && part_shape(first).geometry == part_shape(second).geometry);
    expect_near(top_at(world, 1), -1, 1e-4);
    set(world, first, "size", value_vector(vec3(8, 16, 8)));
    expect_near(top_at(world, 1), -4, 1e-4);
    expect_near(top_at(world, 51), -1, 1e-4);
    set(world, second, "anchored", value_bool(false));
    expect_near(top_at(world, 51), 2, 1e-4);
    expect_near(part_mass(second), 8 * 4 * 8 / 2.0, 1e-3);
    set(world, second, "anchored", value_bool(true));
    expect_near(top_at(world, 51), -1, 1e-4);
    expect(!try_set(world, second, "collisionMesh", value_string("empty.obj"), NULL));
    expect(part_shape(second).kind == PHYS_MESH);
    set(world, second, "collisionMesh", value_string(""));
    expect(part_shape(second).kind == PHYS_BOX);
    world_free(world);
}

Test(mesh_part, it_is_cast_as_its_hull_and_found_by_its_triangles) {
    World *world = world_create(&(WorldDef){.simulated = true});
    world_set_mesh_source(world, give_trough, &(int){0});
    Part *below = add_trough(world, 0, "mesh"), *moved = add_trough(world, 50, "mesh");
    QueryHit hit;
    Pose start = at(0, 10, 0);
    expect(world_shapecast(world, moved, &start, &(Vec3){1, 2, 1}, vec3(0, -20, 0), NULL, &hit, NULL));
    expect(hit.instance == &below->instance);
    expect_near(hit.distance, 11, 0.03);
    FoundParts found = {0};
    expect(world_parts_in_radius(world, VEC3_ZERO, 1.3f, NULL, &found, NULL) && found.count == 0);
    expect(world_parts_in_radius(world, VEC3_ZERO, 1.5f, NULL, &found, NULL) && found.count == 1);
    expect(world_parts_in_box(world, at(2, 0, 0), vec3_splat(1), NULL, &found, NULL) && found.count == 1);
    array_free(&found);
    world_free(world);
}

static MeshData parsed(const char *text) {
    MeshData mesh = {0};
    Error err;
    if (!obj_parse("a.obj", text, &mesh, &err)) cr_assert_fail("%s", err.text);
    return mesh;
}

Test(obj, every_spelling_of_a_face_is_read) {
    MeshData mesh = parsed("# x\nmtllib a\nv 0 0 0 1\n\tv 1e0 0 0 # y\nvt 0 0\nvn 0 0 1\nv 0 \\\n +1 0 .5 .5 .5\n"
                           "f 1 2 3\nf 1/1 2/1 3/1\nf 1//1 2//1 3//1\ns off\nf -3/1/1 -2/1/1 -1/1/1");
    expect(mesh.points.count == 3 && mesh.corners.count == 12 && mesh.object_starts.count == 1);
    expect_vec3(mesh.points.items[2], vec3(0, 1, 0), 0);
    for (uint32_t i = 0; i < 12; i++) expect(mesh.corners.items[i] == i % 3);
    mesh_data_free(&mesh);
}

Test(obj, a_concave_face_keeps_its_area) {
    MeshData mesh = parsed("v 0 3 0\nv 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nf 1 2 3 4 5 6 7 8");
    float area = 0;
    for (const uint32_t *c = mesh.corners.items; c < mesh.corners.items + mesh.corners.count; c += 3) {
        const Vec3 *p = mesh.points.items;
        area += vec3_length(vec3_cross(vec3_sub(p[c[1]], p[c[0]]), vec3_sub(p[c[2]], p[c[0]]))) / 2;
    }
    expect_near(area, 7, 1e-6);
    mesh_data_free(&mesh);
}

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nf -1 -2 -3\n"

Test(obj, groups_are_objects_only_with_points_of_their_own_and_no_o) {
    const char *texts[] = {"o a\no b\n" TRIANGLE "o c\n" TRIANGLE "g d\n" TRIANGLE "o e\n",
                           "g a\n" TRIANGLE "g b\nf 1 2 3\ng c\n" TRIANGLE};
    for (int i = 0; i < 2; i++) {
        MeshData mesh = parsed(texts[i]);
        expect(mesh.object_starts.count == 2);
        mesh_data_free(&mesh);
    }
}

Test(obj, a_damaged_file_is_read_or_refused_with_its_line) {
    Random random = {17};
    for (int run = 0; run < 3000; run++) {
        char text[sizeof trough];
        memcpy(text, trough, sizeof text);
        for (int i = 0; i <= run % 4; i++)
            text[random_below(&random, sizeof text - 1)] = "0129-/\\\n fvoe#."[random_below(&random, 16)];
        MeshData mesh = {0};
        Error err;
        expect(obj_parse("a.obj", text, &mesh, &err) || strncmp(err.text, "a.obj:", 6) == 0);
        array_each(uint32_t, corner, &mesh.corners) expect(*corner < mesh.points.count);
        mesh_data_free(&mesh);
    }
}

Test(mesh_part, any_size_gives_a_shape_with_a_finite_mass) {
    World *world = world_create(&(WorldDef){.simulated = true});
    world_set_mesh_source(world, give_trough, &(int){0});
    Part *parts[] = {add_trough(world, 0, "hull"), add_trough(world, 0, "mesh")};
    const float lengths[] = {PART_MIN_SIZE, 1, PART_MAX_SIZE};
    for (int i = 0; i < 54; i++) {
        set(world, parts[i / 27], "size", value_vector(vec3(lengths[i % 3], lengths[i / 3 % 3], lengths[i / 9 % 3])));
        world_step(world);
        expect(part_mass(parts[i / 27]) > 0 && isfinite(part_mass(parts[i / 27])));
    }
    world_free(world);
}
