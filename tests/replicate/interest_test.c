/* The streaming radius, and what scripts hide. */
#include "tests/replicate/rig.h"

#include "world/audience.h"
#include "world/classes/script.h"

#include <string.h>

static void walk_to(Rig *rig, Part *character, float x) {
    world_part_teleport(rig->world, character, (Pose){{x, 0, 0}, QUAT_IDENTITY});
    rig_run(rig, 30);
}

static void weld(Rig *rig, const Part *a, const Part *b) {
    Instance *joint = rig_add(rig, class_find("WeldConstraint", NULL), rig->world->workspace);
    rig_set(rig, joint, "part0", value_reference(a->instance.id));
    rig_set(rig, joint, "part1", value_reference(b->instance.id));
}

static Rig *streaming_rig(void) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    rig_set(rig, rig->world->workspace, "streamingRadius", value_number(100));
    rig_set(rig, rig->world->workspace, "gravity", value_number(0));
    return rig;
}

Test(streaming, a_part_comes_within_the_radius_and_leaves_a_quarter_beyond_it) {
    Rig *rig = streaming_rig();
    Part *character = rig_add_part(rig, VEC3_ZERO, true), *part = rig_add_part(rig, vec3(200, 0, 0), true);
    Instance *held = rig_add(rig, &folder_class, &part->instance);
    Guest *player = rig_join_as_player(rig, (LinkFaults){0}, character), *spectator = rig_join(rig, (LinkFaults){0});
    tumble_set_focus(player->client, 200, 0, 0); /* a claim that brings it nothing */
    const struct {
        float x;
        bool held;
    } stops[] = {{0, false}, {90, false}, {105, true}, {90, true}, {80, true}, {65, false}, {90, false}, {200, true}};
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        walk_to(rig, character, stops[i].x);
        cr_assert(guest_holds(player, part) == stops[i].held && guest_holds(player, held) == stops[i].held, "%zu", i);
        cr_assert(guest_holds(spectator, part) && tumble_state(player->client) == TUMBLE_JOINED);
    }
    rig_destroy(rig);
}

Test(streaming, large_things_count_by_their_edge_and_some_things_always) {
    Rig *rig = streaming_rig();
    Part *floor = rig_add_part(rig, vec3(5000, -10, 0), true), *beacon = rig_add_part(rig, vec3(0, 9000, 0), true);
    Part *head = rig_add_part(rig, vec3(0, 0, 900), false), *tail = rig_add_part(rig, vec3(0, 0, 50), false);
    rig_set(rig, floor, "size", value_vector(vec3(10000, 1, 100)));
    rig_set(rig, beacon, "replication", value_string("always"));
    weld(rig, head, tail);
    Part *character = rig_add_part(rig, VEC3_ZERO, true);
    Guest *player = rig_join_as_player(rig, (LinkFaults){0}, character);
    rig_run(rig, 30);
    cr_assert(guest_holds(player, floor) && guest_holds(player, beacon) && guest_holds(player, tail));
    walk_to(rig, character, -20000);
    cr_assert(!guest_holds(player, floor) && guest_holds(player, beacon));
    cr_assert(!guest_holds(player, tail) && !guest_holds(player, head));
    rig_set(rig, rig->world->workspace, "streamingRadius", value_number(0));
    rig_run(rig, 30);
    expect_same_world(player);
    rig_destroy(rig);
}

Test(streaming, what_flies_by_costs_nothing_until_it_is_near) {
    Rig *rig = streaming_rig();
    Part *bird = rig_add_part(rig, vec3(-400, 20, 0), false);
    rig_set(rig, bird, "velocity", value_vector(vec3(100, 0, 0)));
    Guest *player = rig_join_as_player(rig, (LinkFaults){0}, NULL);
    rig_run(rig, 150);
    cr_assert(!guest_holds(player, bird) && replicator_totals(rig->replicator).motion_records == 0);
    rig_run(rig, 90);
    expect_same_world(player);
    rig_run(rig, 120);
    cr_assert(!guest_holds(player, bird));
    rig_destroy(rig);
}

static void refuse_secrets(Guest *guest, bool reliable, Bytes *message) {
    (void)guest, (void)reliable;
    for (uint32_t i = 0; i + 6 <= message->count; i++)
        if (memcmp(message->items + i, "secret", 6) == 0) cr_assert_fail("a secret reached the wire");
}

Test(hiding, what_a_player_may_not_see_never_reaches_its_wire) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Guest *chosen = rig_join_as_player(rig, (LinkFaults){0}, NULL);
    Guest *others[] = {rig_join_as_player(rig, (LinkFaults){0}, NULL), rig_join(rig, (LinkFaults){0})};
    others[0]->tamper = others[1]->tamper = refuse_secrets;
    rig_run(rig, 12);
    Instance *hand = rig_add(rig, &model_class, rig->world->workspace);
    Part *card = rig_add_part(rig, VEC3_ZERO, false), *sleeve = rig_add_part(rig, vec3(9, 0, 0), false);
    Instance *remote = rig_add(rig, &remote_event_class, hand);
    rig_set(rig, hand, "replication", value_string("chosen"));
    world_audience_set(rig->world, hand, chosen->player, true);
    world_set_parent(rig->world, &card->instance, hand, NULL);
    rig_set(rig, card, "name", value_string("secret"));
    weld(rig, card, sleeve); /* the root is hidden, and the other part still falls for everyone */
    rig_run(rig, 12);
    world_set_attribute(rig->world, &card->instance, "secret", value_integer(7), NULL);
    RemoteValue word = {REMOTE_PLAIN, 6, value_string("secret")};
    replicator_post(rig->replicator, NULL, &(RemoteMessage){remote->id, &word, 1}, true);
    rig_join_as_player(rig, (LinkFaults){0}, NULL)->tamper = refuse_secrets;
    rig_run(rig, 12);
    cr_assert(guest_holds(chosen, card) && chosen->event_counts[TUMBLE_EVENT_REMOTE] == 1);
    cr_assert(!viewer_may_see(others[0]->viewer, remote->id) && guest_pose_at(others[0], sleeve, 99).position.y < -9);
    world_audience_set(rig->world, hand, chosen->player, false);
    rig_set(rig, sleeve, "anchored", value_bool(true));
    rig_run(rig, 90);
    cr_assert(!guest_holds(chosen, card));
    for (uint32_t i = 0; i < rig->guest_count; i++) expect_same_world(&rig->guests[i]);
    rig_destroy(rig);
}

Test(hiding, a_new_player_inherits_nothing_from_one_who_left) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Instance *hand = rig_add(rig, &model_class, rig->world->workspace);
    rig_set(rig, hand, "replication", value_string("chosen"));
    Guest *first = rig_join_as_player(rig, (LinkFaults){0}, NULL);
    world_audience_set(rig->world, hand, first->player, true);
    world_destroy(rig->world, world_instance(rig->world, first->player));
    rig_run(rig, 1);
    Guest *second = rig_join_as_player(rig, (LinkFaults){0}, NULL);
    rig_run(rig, 12);
    cr_assert(second->player.index == first->player.index && !guest_holds(second, hand));
    rig_destroy(rig);
}

Test(join, says_when_the_surroundings_of_a_spawn_have_arrived) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){.burst = 30000}, 1);
    Part *tiles[4000];
    for (int i = 0; i < 4000; i++) tiles[i] = rig_add_part(rig, vec3((float)i / 4, 0, 0), true);
    rig_run(rig, 1);
    Guest *guest = rig_join(rig, (LinkFaults){.loss = 0.2, .latency = 0.1});
    viewer_await_surroundings(guest->viewer, vec3(750, 3, 0));
    for (int tick = 0; tick < 600 && !viewer_has_surroundings(guest->viewer); tick++) rig_run(rig, 1);
    for (int i = 2880; i < 3120; i++) cr_assert(guest_holds(guest, tiles[i]));
    cr_assert(tumble_state(guest->client) == TUMBLE_JOINING);
    rig_destroy(rig);
}

Test(budget, a_players_own_character_is_in_every_snapshot) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){.budget = 4000}, 1);
    Part *part = NULL;
    for (int i = 0; i < 1500; i++) part = rig_add_part(rig, vec3((float)i * 5, 0, 0), false);
    Guest *guest = rig_join_as_player(rig, (LinkFaults){0}, part);
    rig_run(rig, 30);
    for (int snapshot = 0; snapshot < 30; snapshot++) {
        rig_run(rig, 3);
        expect_vec3(guest_pose_at(guest, part, INFINITY).position, world_part_pose(rig->world, part).position, 0.01);
    }
    rig_destroy(rig);
}
