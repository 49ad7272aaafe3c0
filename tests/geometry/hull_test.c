#include "tests/geometry/solids.h"

#include <string.h>

static bool face_has_edge(const Hull *hull, uint32_t index, uint8_t from, uint8_t to) {
    const HullFace *face = &hull->faces[index];
    const uint8_t *corners = hull->corners + face->first_corner;
    for (uint32_t i = 0; i < face->corner_count; i++)
        if (corners[i] == from && corners[(i + 1) % face->corner_count] == to) return true;
    return false;
}

/* Builds a hull, and checks that it is a closed convex solid with no point farther than `slack` outside it. */
static PhysShape sound_hull(const Vec3 *points, uint32_t count, float slack, Hull *made) {
    Error err = {0};
    PhysGeometry *geometry = phys_hulls_create(points, &count, 1, &err);
    cr_assert(geometry, "%s", err.text);
    PhysShape shape = phys_geometry_shape(geometry);
    for (uint32_t i = 0; i < count; i++) expect(solid_depth(&shape, points[i]) <= slack);
    const Hull *hull = geometry_hulls(geometry, &count);
    expect(hull->point_count <= HULL_MAX_POINTS && hull->point_count + hull->face_count == hull->edge_count + 2);
    for (const HullEdge *edge = hull->edges; edge < hull->edges + hull->edge_count; edge++) {
        expect(face_has_edge(hull, edge->faces[0], edge->points[0], edge->points[1]));
        expect(face_has_edge(hull, edge->faces[1], edge->points[1], edge->points[0]));
    }
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)
        for (uint32_t i = 0; i < face->corner_count; i++)
            expect_near(vec3_dot(face->normal, hull->points[hull->corners[face->first_corner + i]]), face->offset,
                        1e-4 * vec3_length(shape.half));
    expect(phys_shape_mass(&shape).mass > 0 && shape_inner_radius(&shape) > 0);
    *made = *hull;
    return shape;
}

Test(hull, a_turned_lattice_becomes_a_box_of_six_faces) {
    Random random = {5};
    for (int run = 0; run < 100; run++) {
        Pose pose = run ? random_pose(&random, 3) : POSE_IDENTITY;
        Vec3 points[250];
        for (int i = 0; i < 250; i++) {
            int x = i % 5, y = i / 5 % 5, z = i / 25 % 5;
            points[i] = pose_apply(pose, vec3(x, 0.5f * y, 2 * z));
        }
        Hull hull;
        PhysShape shape = sound_hull(points, 250, 1e-4f, &hull);
        expect(hull.point_count == 8 && hull.face_count == 6);
        expect_near(phys_shape_mass(&shape).mass, 64, 1e-3);
        expect_vec3(hull.center, pose_apply(pose, vec3(2, 1, 4)), 1e-4);
        phys_geometry_release(shape.geometry);
    }
}

Test(hull, clouds_of_every_thickness_and_roughness_are_wrapped) {
    Random random = {6};
    for (int run = 0; run < 1500; run++) {
        Pose pose = random_pose(&random, 1);
        float thickness = run % 2 ? 1 : powf(10, random_between(&random, -7, 0));
        float noise = powf(10, random_between(&random, -7, -2));
        Vec3 points[60];
        for (int i = 0; i < 60; i++) {
            Vec3 p = random_vec3(&random, -1.5f, 1.5f);
            if (run % 3) p = vec3_add(vec3(roundf(p.x), roundf(p.y), roundf(p.z)), random_vec3(&random, -noise, noise));
            points[i] = pose_apply(pose, vec3(p.x, p.y * thickness, p.z));
        }
        Hull hull;
        phys_geometry_release(sound_hull(points, 60, 2e-3f, &hull).geometry);
    }
}

Test(hull, a_ball_of_many_points_is_simplified) {
    Random random = {7};
    Vec3 points[5000];
    for (int i = 0; i < 5000; i++) points[i] = random_direction(&random);
    Hull hull;
    PhysShape shape = sound_hull(points, 5000, 0.1f, &hull);
    expect(hull.point_count == HULL_MAX_POINTS);
    expect(phys_shape_mass(&shape).mass > 0.88 * 4 * PI / 3);
    phys_geometry_release(shape.geometry);
}

Test(hull, flat_points_are_thickened_and_a_line_is_refused) {
    Vec3 points[] = {{0, 0, 0}, {2, 0, 0}, {1, 0, 0}, {0, 0, 2}, {2, 0, 2}};
    Hull hull;
    PhysShape shape = sound_hull(points, 5, 1e-6f, &hull);
    expect(hull.face_count == 6 && shape.half.y < 0.01f);
    phys_geometry_release(shape.geometry);
    Error err;
    expect(!phys_hulls_create(points, (uint32_t[]){3}, 1, &err) && strstr(err.text, "one line"));
    expect(!phys_hulls_create(points, (uint32_t[]){4, 1}, 2, &err) && strstr(err.text, "hull 2 of 2"));
}

Test(hull, two_cubes_add_their_mass_and_leave_their_gap_open) {
    Vec3 points[16];
    for (int i = 0; i < 16; i++) points[i] = vec3((i & 1) + (i & 8 ? 4 : 0), (i >> 1) & 1, (i >> 2) & 1);
    PhysShape shape = phys_geometry_shape(phys_hulls_create(points, (uint32_t[]){8, 8}, 2, NULL));
    PhysMass mass = phys_shape_mass(&shape);
    expect_near(mass.mass, 2, 1e-6);
    expect_vec3(mass.center, vec3(2.5f, 0.5f, 0.5f), 1e-6);
    expect_vec3(mass.inertia.y, vec3(0, 2 * (1 / 6.0f + 4), 0), 1e-5);
    ShapeHit hit;
    expect(!shape_cast_ray(&shape, vec3(2.5f, 5, 0.5f), vec3(0, -9, 0), 1, &hit));
    expect(shape_cast_ray(&shape, vec3(2.5f, 0.5f, 0.5f), vec3(9, 0, 0), 1, &hit));
    expect_near(hit.point.x, 4, 1e-6);
    phys_geometry_release(shape.geometry);
}
