/* The public functions for collision meshes. */
#include "client/api/guard.h"

#include "world/classes/part.h"

int32_t tumble_mesh(TumbleClient *client, TumbleId part, TumbleMesh *mesh) {
    GUARD(client, tumble_mesh(client, part, mesh));
    const Replica *replica = &client->replica;
    const HeldMesh *held = meshes_need(&client->meshes, replica, replica_node(replica, instance_id_unpack(part)));
    if (!held) return 0;
    TumbleMesh full = {
        .point_count = held->data.points.count,
        .triangle_count = held->data.corners.count / 3,
        .object_count = held->first_triangles.count,
        .points = (const float *)held->data.points.items,
        .corners = held->data.corners.items,
        .object_starts = held->first_triangles.items,
    };
    sized_write(mesh, &full, sizeof full);
    return 1;
}

int32_t tumble_add_mesh(TumbleClient *client, const char *path, const TumbleMesh *shape) {
    GUARD(client, tumble_add_mesh(client, path, shape));
    TumbleMesh mesh;
    sized_read(&mesh, sizeof mesh, shape);
    bool sound = path && mesh.point_count && mesh.point_count <= MESH_MAX_FILE_ELEMENTS &&
                 mesh.triangle_count <= MESH_MAX_FILE_ELEMENTS && mesh.object_count <= MESH_MAX_OBJECTS;
    for (uint32_t i = 0; sound && i < 3 * mesh.point_count; i++) sound = fabsf(mesh.points[i]) <= PART_MAX_COORDINATE;
    for (uint32_t i = 0; sound && i < 3 * mesh.triangle_count; i++) sound = mesh.corners[i] < mesh.point_count;
    for (uint32_t i = 0; sound && i < mesh.object_count; i++)
        sound = mesh.object_starts[i] < mesh.triangle_count &&
                (i ? mesh.object_starts[i] > mesh.object_starts[i - 1] : mesh.object_starts[i] == 0);
    if (!sound) return 0;
    MeshData given = {0};
    for (const float *p = mesh.points; p < mesh.points + 3 * mesh.point_count; p += 3)
        array_push(&given.points, vec3(p[0], p[1], p[2]));
    for (uint32_t i = 0; i < 3 * mesh.triangle_count; i++) array_push(&given.corners, mesh.corners[i]);
    for (uint32_t i = 0; i < mesh.object_count; i++) array_push(&given.object_starts, 3 * mesh.object_starts[i]);
    if (!mesh.object_count && mesh.triangle_count) array_push(&given.object_starts, 0);
    meshes_give(&client->meshes, path, given);
    if (client->play.prediction) scene_reset(client);
    colliders_reset(&client->play.colliders);
    if (client->play.prediction) client->play.prediction->valid = false;
    return 1;
}
