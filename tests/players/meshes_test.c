#include "tests/players/game.h"

#include "world/classes/mesh_part.h"

#include <stdio.h>
#include <string.h>

#define MOUND(more)                                                                                                    \
    FLOOR ", {'class': 'MeshPart', 'name': 'Mound', 'size': [24, 6, 24], 'position': [0, 3, 0], "                      \
          "'collisionMesh': 'shape.obj', 'collisionFidelity': 'mesh'" more "}"

/* A bumpy sheet of side² points, far from its origin, as two objects. The caller frees it. */
static char *sheet(int side) {
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    for (int i = 0; i < side * side; i++)
        fprintf(file, "v %g %g %g\n", 70 + i % side * 0.37, i * 7 % 5 * 0.11, (i - i % side) * 0.013);
    for (int row = 0; row + 1 < side; row++) {
        if (row < 2) fputs("o half\n", file);
        for (int a = row * side + 1; a < (row + 1) * side; a++)
            fprintf(file, "f %d %d %d\nf %d %d %d\n", a, a + 1, a + side, a + 1, a + side + 1, a + side);
    }
    fclose(file);
    return text;
}

static Game *match_with_sheet(const char *objects, int side) {
    char *text = sheet(side);
    Game *game = game_create("", objects, text, 1);
    free(text);
    return game;
}

static TumbleId mound(const Contestant *player) {
    return tumble_find(player->client, tumble_workspace(player->client), "Mound");
}

static bool is_predicted(const Contestant *player) {
    TumbleCharacter own = {sizeof own};
    return tumble_own_character(player->client, &own) && own.predicted;
}

Test(meshes, come_in_pieces_over_a_bad_link_with_the_servers_bits_and_only_when_asked_for) {
    Game *game = match_with_sheet(MOUND(""), 60);
    Contestant *player = game_join(game, BAD_LINK, vec3(0, 12, 0));
    uint64_t before = player->client->ack.tree_bytes;
    TumbleMesh mesh = {sizeof mesh};
    cr_assert(!tumble_mesh(player->client, mound(player), &mesh));
    cr_assert(!tumble_mesh(player->client, tumble_workspace(player->client), &mesh));
    game_run(game, 240);
    cr_assert(tumble_mesh(player->client, mound(player), &mesh));
    cr_assert(mesh.point_count == 3600 && mesh.triangle_count == 2 * 59 * 59 && mesh.object_count == 2);
    cr_assert(mesh.object_starts[0] == 0 && mesh.object_starts[1] == 2 * 59);
    const MeshPart *part =
        (const MeshPart *)world_instance(sim_world(game->server.sim), instance_id_unpack(mound(player)));
    const MeshData *served = mesh_file_data(part->file);
    for (uint32_t i = 0; i < 3 * mesh.point_count; i++)
        cr_assert(mesh.points[i] == vec3_at(served->points.items[i / 3], (int)(i % 3)));
    cr_assert(memcmp(mesh.corners, served->corners.items, served->corners.count * sizeof(uint32_t)) == 0);
    uint64_t once = 12 * mesh.point_count + 6 * mesh.triangle_count, sent = player->client->ack.tree_bytes - before;
    cr_assert(sent > once * 9 / 10 && sent < once * 11 / 10);
    game_destroy(game);
}

Test(meshes, prediction_fetches_the_one_that_it_stands_on) {
    Game *game = match_with_sheet(MOUND(""), 4);
    Contestant *player = game_join(game, BAD_LINK, vec3(0, 12, 0));
    tumble_predict(player->client);
    game_run(game, 6);
    cr_assert(!is_predicted(player));
    game_run(game, 60);
    cr_assert(is_predicted(player));
    game_destroy(game);
}

Test(meshes, a_huge_one_is_refused_and_prediction_pauses_until_the_game_gives_it) {
    Game *game = match_with_sheet(MOUND(""), 300);
    Contestant *player = game_join(game, BAD_LINK, vec3(0, 12, 0));
    uint64_t before = player->client->ack.tree_bytes;
    tumble_predict(player->client);
    game_run(game, 90);
    cr_assert(!is_predicted(player) && player->client->ack.tree_bytes - before < 200);
    cr_assert(player->client->meshes.held.items[0].state == MESH_REFUSED);
    TumbleMesh given = {sizeof given, 2, 1, 0, (const float[]){0, 0, 0, 1, 0, 0, 0, 1, 1}, (const uint32_t[]){0, 1, 2}};
    cr_assert(!tumble_add_mesh(player->client, "shape.obj", &given));
    given.point_count = 3;
    cr_assert(tumble_add_mesh(player->client, "shape.obj", &given));
    game_run(game, 10);
    cr_assert(is_predicted(player));
    game_destroy(game);
}

Test(meshes, that_of_a_hidden_part_is_not_sent) {
    Game *game = match_with_sheet(MOUND(", 'replication': 'chosen'"), 4);
    Contestant *player = game_join(game, BAD_LINK, vec3(0, 12, 0));
    for (uint8_t index = 0; index < 100; index++) {
        const uint8_t asked[] = {1, index};
        Wire section = wire_reader(asked, sizeof asked);
        cr_assert(viewer_receive(player->session->viewer, SECTION_MESH, &section));
    }
    game_run(game, 60);
    cr_assert(player->client->meshes.held.count == 0);
    game_destroy(game);
}

Test(meshes, a_malformed_piece_is_refused) {
    /* The path "m"; one point, triangle and object; the first element; the point; the corners; the object. */
    const uint8_t sound[] = {'m', 0, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    const uint8_t changes[][2] = {{0, 'm'}, {0, 0}, {2, 0}, {4, 2}, {5, 1}, {9, 0x40}, {19, 1}, {21, 1}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        uint8_t bytes[sizeof sound];
        memcpy(bytes, sound, sizeof sound);
        bytes[changes[i][0]] = changes[i][1];
        Meshes meshes = {0};
        Replica replica = {0};
        Wire record = wire_reader(bytes, sizeof bytes);
        meshes_read(&meshes, &replica, &record);
        cr_assert(record.failed == (i > 0) && !meshes_find(&meshes, "m") == (i > 0), "change %zu", i);
        meshes_release(&meshes);
        replica_free(&replica);
    }
}
