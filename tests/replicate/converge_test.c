/* Whatever happens to the world and the link, every copy ends equal to the server's. */
#include "tests/replicate/rig.h"

#include "base/rotation.h"
#include "server/replicate/viewer.h"
#include "world/audience.h"

#include <stdio.h>

enum { FIRST_SEED_WITH_INTEREST = 100 };

static Vec3 some_point(Rig *rig) {
    Random *r = &rig->random;
    return vec3(random_between(r, -40, 40), random_between(r, 2, 30), random_between(r, -40, 40));
}

/* NULL if a few tries find none. */
static Instance *some_instance(Rig *rig, const Class *class) {
    for (int tries = 0; tries < 20; tries++) {
        Instance *found = world_at(rig->world, random_below(&rig->random, rig->world->instances.count));
        if (found && !found->destroyed && !(found->class->flags & CLASS_BUILT_IN) && class_is(found->class, class))
            return found;
    }
    return NULL;
}

static void toggle_shared(Rig *rig, Instance *instance) {
    rig_set(rig, instance, "shared", value_bool(!instance->shared));
}

static void edit_tree(Rig *rig, Instance *instance, uint32_t choice) {
    static const char *const names[] = {"A", "B", "Crate"};
    World *world = rig->world;
    Instance *other = some_instance(rig, &instance_class), *places[] = {world->workspace, world->storage, NULL};
    Value values[] = {VALUE_NIL, value_number(0.1), value_string("é"), value_integer(-7),
                      value_reference(instance->id)};
    const char *name = names[random_below(&rig->random, 3)];
    switch (choice) {
    case 0: world_destroy(world, instance); break;
    case 1: world_destroy(world, instance), world_collect(world), rig_add(rig, &model_class, world->workspace); break;
    case 2: world_set_parent(world, instance, other, NULL); break;
    case 3: world_set_parent(world, instance, places[random_below(&rig->random, 3)], NULL); break;
    case 4: world_set_parent(world, instance, world->workspace, NULL); break;
    case 5: rig_set(rig, instance, "name", value_string(name)); break;
    case 6: rig_add(rig, random_below(&rig->random, 4) ? &folder_class : class_find("Script", NULL), instance); break;
    case 7: toggle_shared(rig, instance); break;
    default: world_set_attribute(world, instance, name, values[random_below(&rig->random, 5)], NULL); break;
    }
}

static void weld(Rig *rig, Part *part) {
    Instance *other = some_instance(rig, &part_class);
    if (!other || other == &part->instance) return;
    Instance *joint = rig_add(rig, class_find("WeldConstraint", NULL), rig->world->workspace);
    rig_set(rig, joint, "part0", value_reference(part->instance.id));
    rig_set(rig, joint, "part1", value_reference(other->id));
}

static void edit_part(Rig *rig, Part *part, uint32_t choice) {
    Pose pose = world_part_pose(rig->world, part);
    switch (choice) {
    case 0: world_part_teleport(rig->world, part, (Pose){some_point(rig), quat_from_degrees(some_point(rig))}); break;
    case 1: rig_set(rig, part, "position", value_vector(vec3_add(pose.position, vec3(0.3f, 0.001f, 0)))); break;
    case 2: rig_set(rig, part, "anchored", value_bool(!part->anchored)); break;
    case 3: rig_set(rig, part, "color", value_color(part->color ^ 0xff)); break;
    case 4: rig_set(rig, part, "velocity", value_vector(some_point(rig))); break;
    default: weld(rig, part); break;
    }
}

static void edit_audience(Rig *rig) {
    static const char *const kinds[] = {"auto", "auto", "always", "chosen", "chosen", "never"};
    Instance *instance = some_instance(rig, &instance_class);
    Guest *guest = &rig->guests[random_below(&rig->random, rig->guest_count)];
    if (!instance) return;
    if (instance->replication != REPLICATE_CHOSEN || !random_below(&rig->random, 4))
        rig_set(rig, instance, "replication", value_string(kinds[random_below(&rig->random, COUNT_OF(kinds))]));
    world_audience_set(rig->world, instance, guest->player, !world_audience_has(instance, guest->player));
}

/* Players wander, scripts hide and show things, and the radius changes or is turned off. */
static void edit_interest(Rig *rig, int tick) {
    if (tick % 3 == 0) edit_audience(rig);
    if (tick % 140 == 0)
        rig_set(rig, rig->world->workspace, "streamingRadius",
                value_number(random_below(&rig->random, 4) ? 16 + tick / 20.0 : 0));
    Vec3 focus = some_point(rig);
    if (tick % 10 == 0)
        tumble_set_focus(rig->guests[random_below(&rig->random, rig->guest_count)].client, focus.x, focus.y, focus.z);
}

static void edit(Rig *rig) {
    uint32_t choice = random_below(&rig->random, 22);
    Instance *instance = some_instance(rig, choice < 10 ? &instance_class : &part_class);
    if (!instance || choice >= 16)
        rig_add_part(rig, some_point(rig), choice & 1);
    else if (choice < 10)
        edit_tree(rig, instance, choice);
    else
        edit_part(rig, (Part *)instance, choice - 10);
}

/* Without gravity and with full damping, all comes to rest but what is wedged; that is anchored. */
static void calm(Rig *rig) {
    rig_set(rig, rig->world->workspace, "gravity", value_number(0));
    array_each(Instance *, instance, &rig->world->instances) {
        if (!*instance || (*instance)->destroyed || !class_is((*instance)->class, &part_class)) continue;
        rig_set(rig, *instance, "canCollide", value_bool(false));
        rig_set(rig, *instance, "linearDamping", value_number(1));
        rig_set(rig, *instance, "angularDamping", value_number(1));
    }
}

/* Packets and bytes are counted from just below 2^32. */
static void age_connection(Guest *guest) {
    guest->viewer->sent.next_sequence = UINT32_MAX - 40;
    guest->viewer->backlog.sent_bytes = guest->viewer->backlog.received_bytes = guest->client->ack.tree_bytes =
        UINT32_MAX - 30000;
}

static void run_chaos(uint64_t seed, WorldDef world, ReplicatorDef def, uint64_t first_tick) {
    bool with_interest = seed >= FIRST_SEED_WITH_INTEREST;
    Rig *rig = rig_create(world, def, seed);
    rig->world->tick = first_tick;
    LinkFaults bad = {.loss = 0.2, .duplication = 0.1, .latency = 0.05, .jitter = 0.15};
    rig_join(rig, (LinkFaults){0});
    Guest *blacked_out = rig_join_as_player(rig, bad, NULL);
    for (uint32_t i = 0; first_tick && i < rig->guest_count; i++) age_connection(&rig->guests[i]);
    for (int tick = 0; tick < 420; tick++) {
        for (uint32_t edits = random_below(&rig->random, 5); edits; edits--) edit(rig);
        if (with_interest) edit_interest(rig, tick);
        if (tick % 100 == 50) rig_join_as_player(rig, bad, NULL);
        for (uint32_t i = 0; i < rig->guest_count; i++) tumble_set_checking(rig->guests[i].client, true);
        if (tick == 120 || tick == 360) guest_set_faults(blacked_out, tick == 120 ? (LinkFaults){.loss = 1} : bad);
        rig_run(rig, 1);
    }
    calm(rig);
    rig_run(rig, 720);
    for (uint32_t i = 0; i < rig->guest_count; i++) expect_same_world(&rig->guests[i]);
    rig_destroy(rig);
}

Test(converge, after_random_edits_over_bad_links) {
    for (uint64_t seed = 1; seed <= 6; seed++) run_chaos(seed, (WorldDef){0}, (ReplicatorDef){0}, 0);
}

Test(converge, when_joins_and_changes_are_backed_up) {
    for (uint64_t seed = 11; seed <= 14; seed++)
        run_chaos(seed, (WorldDef){0}, (ReplicatorDef){.budget = 12000, .burst = 1}, 0);
}

Test(converge, with_a_streaming_radius_and_things_hidden_from_some) {
    for (uint64_t seed = FIRST_SEED_WITH_INTEREST; seed < FIRST_SEED_WITH_INTEREST + 8; seed++)
        run_chaos(seed, (WorldDef){0}, (ReplicatorDef){.budget = 12000, .burst = seed & 1}, 0);
}

Test(converge, in_metric_and_flat_worlds_and_at_other_rates) {
    run_chaos(21, (WorldDef){.metric = true}, (ReplicatorDef){.snapshot_ticks = 1}, 0);
    run_chaos(22, (WorldDef){.flat = true}, (ReplicatorDef){.snapshot_ticks = 6}, 0);
}

Test(converge, while_ticks_packets_and_bytes_pass_32_bits) {
    run_chaos(31, (WorldDef){0}, (ReplicatorDef){0}, UINT32_MAX - 200);
}

Test(checksum, finds_a_copy_that_differs_in_a_value_a_pose_or_an_instance) {
    for (int fault = 0; fault < 5; fault++) {
        Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
        Part *part = rig_add_part(rig, VEC3_ZERO, false);
        rig_set(rig, rig->world->workspace, "gravity", value_number(fault == 3));
        Guest *guest = rig_join(rig, (LinkFaults){.latency = 0.03});
        tumble_set_checking(guest->client, true);
        rig_run(rig, 60);
        cr_assert(tumble_stat(guest->client, TUMBLE_STAT_CHECKS) >= 2 &&
                  tumble_stat(guest->client, TUMBLE_STAT_CHECKS_FAILED) == 0);
        Node *node = replica_node(&guest->client->replica, part->instance.id);
        if (fault == 0) part->color++; /* behind the replicator's back */
        if (fault == 1) node->ordinal++;
        if (fault == 2) node->place.pose.position.x += 0.01f;
        for (int i = 0; fault == 3 && i < MOTION_HISTORY; i++) node->track->samples[i].motion.position[0]++;
        if (fault == 4)
            replica_apply(&guest->client->replica, RECORD_REMOVE,
                          &(Wire){.at = (const uint8_t[]){(uint8_t)node->id.index}, .left = 1});
        rig_run(rig, 40);
        cr_assert(tumble_stat(guest->client, TUMBLE_STAT_CHECKS_FAILED) > 0, "fault %d", fault);
        rig_destroy(rig);
    }
}

Test(converge, when_something_is_shared_before_a_join_has_begun) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Guest *guest = rig_join(rig, (LinkFaults){0});
    toggle_shared(rig, rig_add(rig, &part_class, rig->world->storage));
    rig_run(rig, 6);
    cr_assert(tumble_workspace(guest->client) == id_of(rig->world->workspace));
    expect_same_world(guest);
    rig_destroy(rig);
}

Test(converge, when_more_attributes_change_than_an_instance_holds) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Guest *guest = rig_join(rig, (LinkFaults){0});
    for (int i = 0; i < 300; i++) {
        char name[16];
        snprintf(name, sizeof name, "n%d", i - 60);
        world_set_attribute(rig->world, rig->world->workspace, name, VALUE_NIL, NULL);
        snprintf(name, sizeof name, "n%d", i);
        world_set_attribute(rig->world, rig->world->workspace, name, value_integer(i), NULL);
        if (i == 59) rig_run(rig, 12);
    }
    rig_run(rig, 12);
    expect_same_world(guest);
    rig_destroy(rig);
}
