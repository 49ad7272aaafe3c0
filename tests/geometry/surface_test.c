/* Meshes and height fields, each checked against the other and against a search of every triangle. */
#include "tests/geometry/solids.h"

#include <string.h>

enum { SIDE = 12, TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1) };
#define WIDTH 37.3f
#define DEPTH 21.7f

typedef struct Listing {
    Triangle triangles[TRIANGLES]; /* by index */
    bool seen[TRIANGLES];
    uint32_t count;
} Listing;

static bool list_triangle(void *context, const Triangle *triangle) {
    Listing *listing = context;
    expect(triangle->index < TRIANGLES && !listing->seen[triangle->index]);
    listing->triangles[triangle->index] = *triangle;
    listing->count++;
    return listing->seen[triangle->index] = true;
}

static Listing list_within(const PhysShape *shape, Aabb box) {
    Listing listing = {0};
    geometry_visit_triangles(shape->geometry, box, list_triangle, &listing);
    return listing;
}

static Listing list_all(const PhysShape *shape) { return list_within(shape, aabb_around(VEC3_ZERO, vec3_splat(1000))); }

/* Rough ground, a part of which has been edited. */
static PhysShape random_field(Random *random) {
    float heights[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) heights[i] = random_between(random, -2, 2);
    PhysGeometry *field = phys_height_field_create(heights, SIDE, WIDTH, DEPTH, NULL);
    phys_height_field_edit(field, SIDE - 3, 4, 3, 2, (float[]){5, 4, 3, -4, 6, 1});
    return phys_geometry_shape(field);
}

/* The same triangles with no shared points, every third wound backward, and then a repeat and one with no area. */
static PhysShape mesh_like(const Listing *listing) {
    Vec3 points[3 * TRIANGLES];
    uint32_t corners[3 * TRIANGLES + 6] = {[3 * TRIANGLES] = 0, 1, 2, 3, 4, 4};
    for (uint32_t i = 0; i < 3 * TRIANGLES; i++) {
        points[i] = listing->triangles[i / 3].corners[i % 3];
        corners[i] = i / 3 % 3 ? i : i - i % 3 + 2 - i % 3;
    }
    return phys_geometry_shape(phys_mesh_create(points, 3 * TRIANGLES, corners, TRIANGLES + 2, NULL));
}

Test(surface, a_soup_of_triangles_gets_the_neighbours_that_a_height_field_has) {
    PhysShape field = random_field(&(Random){8});
    Listing grid = list_all(&field);
    PhysShape mesh = mesh_like(&grid);
    Listing soup = list_all(&mesh);
    expect(grid.count == TRIANGLES && soup.count == TRIANGLES);
    for (int t = 0; t < TRIANGLES; t++) {
        float sign = t % 3 ? 1 : -1;
        expect_vec3(vec3_scale(soup.triangles[t].normal, sign), grid.triangles[t].normal, 1e-5);
        for (int i = 0; i < 3; i++)
            expect_vec3(vec3_scale(soup.triangles[t].neighbors[t % 3 ? i : (4 - i) % 3], sign),
                        grid.triangles[t].neighbors[i], 1e-5);
    }
    phys_geometry_release(field.geometry);
    phys_geometry_release(mesh.geometry);
}

Test(surface, a_box_is_given_every_triangle_that_it_holds_a_point_of) {
    Random random = {9};
    PhysShape field = random_field(&random);
    Listing all = list_all(&field);
    PhysShape mesh = mesh_like(&all);
    for (int run = 0; run < 2000; run++) {
        const Triangle *t = &all.triangles[random_below(&random, TRIANGLES)];
        Vec3 shares = random_vec3(&random, 0, 1);
        Vec3 p = vec3_lerp(vec3_lerp(t->corners[0], t->corners[1], shares.x), t->corners[2], shares.y);
        expect_near(phys_height_field_height(field.geometry, p.x, p.z), p.y, 1e-4);
        Aabb box = {vec3_sub(p, random_vec3(&random, 1e-4f, shares.z)),
                    vec3_add(p, random_vec3(&random, 1e-4f, shares.z))};
        expect(list_within(&mesh, box).seen[t->index] && list_within(&field, box).seen[t->index]);
        box.min.y -= 30, box.max.y -= 30;
        expect(list_within(&mesh, box).count == 0 && list_within(&field, box).seen[t->index]);
        box.min.y += 60, box.max.y += 60;
        expect(list_within(&field, box).count == 0);
    }
    phys_geometry_release(field.geometry);
    phys_geometry_release(mesh.geometry);
}

static float first_crossing(const Listing *all, Vec3 origin, Vec3 motion, bool both_sides) {
    float first = 2;
    for (const Triangle *t = all->triangles; t < all->triangles + TRIANGLES; t++) {
        float rate = vec3_dot(t->normal, motion), at = vec3_dot(t->normal, vec3_sub(t->corners[0], origin)) / rate;
        bool inside = at >= 0 && at <= 1 && (both_sides || rate < 0);
        for (int i = 0; i < 3 && inside; i++) {
            Vec3 way = vec3_sub(vec3_add_scaled(origin, motion, at), t->corners[i]);
            inside = vec3_dot(vec3_cross(vec3_sub(t->corners[(i + 1) % 3], t->corners[i]), way), t->normal) >= 0;
        }
        if (inside) first = min_f(first, at);
    }
    return first;
}

Test(surface, rays_find_what_trying_every_triangle_finds) {
    Random random = {10};
    PhysShape shapes[2] = {random_field(&random)};
    Listing all = list_all(&shapes[0]);
    shapes[1] = mesh_like(&all);
    for (int run = 0; run < 4000; run++) {
        Vec3 origin = vec3_mul(random_vec3(&random, -1, 1), vec3(25, 6, 15));
        Vec3 motion = vec3_mul(random_vec3(&random, -1, 1), vec3(40, 8, 40));
        ShapeHit hit;
        bool found = shape_cast_ray(&shapes[run % 2], origin, motion, 1, &hit);
        expect_near(found ? hit.fraction : 2, first_crossing(&all, origin, motion, run % 2), 1e-4);
        expect(!found || vec3_dot(hit.normal, motion) < 0);
    }
    for (int i = 0; i < 2; i++) phys_geometry_release(shapes[i].geometry);
}

Test(surface, rays_through_corners_and_along_grid_lines_hit) {
    Random random = {11};
    PhysShape shapes[2] = {random_field(&random)};
    Listing all = list_all(&shapes[0]);
    shapes[1] = mesh_like(&all);
    for (int i = 0; i < 3 * TRIANGLES; i++) {
        const Vec3 *c = all.triangles[i / 3].corners;
        Vec3 from = c[i % 3], to = c[(i + 1) % 3], lift = {0, 20, 0}, middle = vec3_lerp(from, to, 0.5f);
        Vec3 rays[3][2] = {{from, from}, {middle, middle}, {from, middle}};
        for (int k = 0; k < 6; k++) {
            Vec3 origin = vec3_add(rays[k / 2][0], lift), goal = rays[k / 2][1];
            ShapeHit hit;
            expect(shape_cast_ray(&shapes[k % 2], origin, vec3_scale(vec3_sub(goal, origin), 2), 1, &hit));
            expect_vec3(hit.point, goal, 1e-3);
        }
    }
    for (int i = 0; i < 2; i++) phys_geometry_release(shapes[i].geometry);
}

Test(surface, what_has_no_area_is_refused_with_a_reason) {
    Vec3 points[] = {{0, 0, 0}, {1, 1, 1}, {2, 2, 2}};
    Error err;
    expect(!phys_mesh_create(points, 3, (uint32_t[]){0, 1, 2}, 1, &err) && strstr(err.text, "no triangle"));
    expect(!phys_mesh_create(points, 3, (uint32_t[]){0, 1, 3}, 1, &err) && strstr(err.text, "point 3"));
    expect(!phys_height_field_create((float[]){0}, 1, 1, 1, &err) && strstr(err.text, "resolution"));
}
