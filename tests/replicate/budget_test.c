/* What is sent, how much of it, and in what order. */
#include "tests/replicate/crowd.h"
#include "tests/replicate/rig.h"

#include "world/classes/terrain.h"

#include <string.h>

/* They touch nothing, and never stop. */
static Part **add_drifters(Rig *rig, uint32_t count) {
    Part **parts = memory_new(count, sizeof *parts);
    rig_set(rig, rig->world->workspace, "gravity", value_number(0));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / 50;
        parts[i] = rig_add_part(rig, vec3((float)(i % 50) * 10, 0, (float)row * 10), false);
        rig_set(rig, parts[i], "velocity", value_vector(vec3(0, random_between(&rig->random, 5, 20), 0)));
    }
    return parts;
}

/* How long ago the drifter was where the client has it. */
static double staleness(const Guest *guest, const Part *part) {
    const World *world = guest->rig->world;
    float behind = world_part_pose(world, part).position.y - guest_pose_at(guest, part, INFINITY).position.y;
    return behind / world_part_velocity(world, part).linear.y;
}

static double bytes_per_second(Guest *guest, uint32_t ticks) {
    uint64_t before = guest->bytes_down;
    rig_run(guest->rig, ticks);
    return (double)(guest->bytes_down - before) * TICKS_PER_SECOND / ticks;
}

Test(budget, holds_and_none_of_3000_parts_starves) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){.budget = 16000}, 1);
    Part **parts = add_drifters(rig, 3000);
    Guest *guest = rig_join(rig, (LinkFaults){.loss = 0.05, .latency = 0.04});
    tumble_set_focus(guest->client, 0, 0, 0);
    rig_run(rig, 300);
    for (int round = 0; round < 4; round++) {
        expect_near(bytes_per_second(guest, 60), 15000, 1300);
        for (int i = 0; i < 3000; i++) expect_near(staleness(guest, parts[i]), 0, 3);
    }
    free(parts);
    rig_destroy(rig);
}

static uint32_t send_large_preface(void *bytes, Bytes *scratch) {
    return (void)scratch, *(uint64_t *)bytes += 150, 150;
}

Test(budget, one_that_headers_would_use_up_holds_with_fewer_snapshots) {
    for (int with_preface = 0; with_preface < 2; with_preface++) {
        Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){.snapshot_ticks = 1, .budget = 4000}, 1);
        Part **parts = add_drifters(rig, 100);
        Guest *guest = rig_join(rig, (LinkFaults){.latency = 0.04});
        if (with_preface) viewer_set_preface(guest->viewer, (Preface){send_large_preface, &guest->bytes_down});
        rig_run(rig, 300);
        expect_near(bytes_per_second(guest, 240), 3700, 400);
        for (int i = 0; i < 100; i++) expect_near(staleness(guest, parts[i]), 0, 3);
        free(parts);
        rig_destroy(rig);
    }
}

Test(budget, goes_first_to_what_is_near) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){.budget = 8000}, 1);
    Part **parts = add_drifters(rig, 800);
    Guest *guest = rig_join(rig, (LinkFaults){0});
    rig_run(rig, 120);
    double near = 0, far = 0;
    for (int tick = 0; tick < 120; tick++) {
        Vec3 focus = world_part_pose(rig->world, parts[400]).position;
        tumble_set_focus(guest->client, focus.x, focus.y, focus.z);
        rig_run(rig, 1);
        near += staleness(guest, parts[400]), far += staleness(guest, parts[449]);
    }
    cr_assert(near * 3 < far, "near: %g, far: %g", near, far);
    free(parts);
    rig_destroy(rig);
}

Test(budget, a_light_part_that_comes_near_soon_goes_first) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){.budget = 8000}, 1);
    Part **parts = add_drifters(rig, 1200);
    Guest *guest = rig_join(rig, (LinkFaults){0});
    for (int visit = 0; visit < 7; visit++) {
        const Part *part = parts[visit % 2 ? 50 * visit : 1199 - 50 * visit];
        for (int tick = 0; tick < 63; tick++) {
            Vec3 focus = world_part_pose(rig->world, part).position;
            tumble_set_focus(guest->client, focus.x, focus.y, focus.z);
            rig_run(rig, 1);
            /* The far ones wait for a second. */
            if (visit >= 3 && tick >= 24) expect_near(staleness(guest, part), 0, 0.35);
        }
    }
    free(parts);
    rig_destroy(rig);
}

Test(budget, a_crowd_that_fills_the_view_takes_turns) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){.budget = 8000}, 1);
    Part **parts = add_drifters(rig, 768);
    for (int i = 0; i < 768; i++) {
        rig_set(rig, parts[i], "canCollide", value_bool(false));
        rig_set(rig, parts[i], "canTouch", value_bool(false));
        rig_set(rig, parts[i], "size", value_vector(vec3_splat(500)));
    }
    Guest *guest = rig_join(rig, (LinkFaults){0});
    tumble_set_focus(guest->client, 0, 0, 0);
    rig_run(rig, 240);
    uint64_t before = replicator_totals(rig->replicator).motion_records;
    double stalest = 0;
    for (int tick = 0; tick < 120; tick++) {
        rig_run(rig, 1);
        for (int i = 0; i < 768; i++) stalest = fmax(stalest, staleness(guest, parts[i]));
    }
    double fair_wait = 2.0 * 768 / (double)(replicator_totals(rig->replicator).motion_records - before);
    cr_assert_gt(fair_wait, 0.15);
    /* A turn comes every 0.15 s, and a snapshot every 0.05. */
    cr_assert(stalest <= fair_wait + 0.15 + 0.05, "%g s, where %g is fair", stalest, fair_wait);
    free(parts);
    rig_destroy(rig);
}

Test(budget, a_baseline_from_before_the_frames_wrapped_is_not_used) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){.snapshot_ticks = 1}, 1);
    rig_set(rig, rig->world->workspace, "gravity", value_number(0));
    Part *part = rig_add_part(rig, VEC3_ZERO, false);
    Guest *guest = rig_join(rig, (LinkFaults){0});
    rig_set(rig, part, "velocity", value_vector(vec3(0, 10, 0)));
    rig_run(rig, 30);
    rig_set(rig, part, "velocity", value_vector(VEC3_ZERO));
    rig_run(rig, (1 << 16) + 4);
    rig_set(rig, part, "velocity", value_vector(vec3(0, 10, 0)));
    for (int tick = 0; tick < 20; tick++) {
        rig_run(rig, 1);
        expect_near(staleness(guest, part), 0, 2.5 / TICKS_PER_SECOND);
    }
    rig_destroy(rig);
}

Test(budget, shrinks_on_a_congested_link_and_recovers) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    free(add_drifters(rig, 1500));
    Guest *guest = rig_join(rig, (LinkFaults){.latency = 0.02});
    rig_run(rig, 180);
    guest->down.faults.bytes_per_second = 10000;
    rig_run(rig, 240);
    expect_near(bytes_per_second(guest, 240), 9000, 3000);
    expect_near(fmax(0, guest->down.busy_until - rig->now), 0, 0.5);
    guest->down.faults.bytes_per_second = 0;
    rig_run(rig, 300);
    expect_near(bytes_per_second(guest, 60), 23000, 1500);
    rig_destroy(rig);
}

Test(budget, a_resting_world_costs_nothing_per_part) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    rig_set(rig, rig_add_part(rig, vec3(0, -0.5f, 0), true), "size", value_vector(vec3(2000, 1, 20)));
    for (int i = 0; i < 150; i++) rig_add_part(rig, vec3((float)i * 6, 3, 0), false);
    Guest *guest = rig_join(rig, (LinkFaults){.loss = 0.2, .latency = 0.05});
    rig_run(rig, 400);
    uint64_t records = replicator_totals(rig->replicator).motion_records;
    expect_near(bytes_per_second(guest, 120), 20 * 48, 20 * 4);
    cr_assert(replicator_totals(rig->replicator).motion_records == records);
    expect_same_world(guest);
    rig_destroy(rig);
}

Test(budget, an_assembly_is_one_record) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Part *root = rig_add_part(rig, VEC3_ZERO, false);
    for (int i = 1; i < 20; i++) {
        Instance *weld = rig_add(rig, class_find("WeldConstraint", NULL), rig->world->workspace);
        rig_set(rig, weld, "part0", value_reference(root->instance.id));
        rig_set(rig, weld, "part1", value_reference(rig_add_part(rig, vec3(4 * (float)i, 0, 0), false)->instance.id));
    }
    Guest *guest = rig_join(rig, (LinkFaults){0});
    rig_run(rig, 60);
    expect_near((double)replicator_totals(rig->replicator).motion_records, 19, 1);
    expect_same_world(guest);
    rig_destroy(rig);
}

Test(budget, clients_are_spread_over_the_ticks_of_a_snapshot) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    for (int i = 0; i < 9; i++) rig_join(rig, (LinkFaults){0});
    rig_run(rig, 30);
    int served = 0;
    for (int i = 0; i < 9; i++) served += tumble_tick(rig->guests[i].client) == 30;
    cr_assert(served == 3);
    rig_destroy(rig);
}

Test(join, is_paced_and_brings_the_nearest_first) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){.burst = 60000}, 1);
    Part *parts[5000];
    for (int i = 0; i < 5000; i++) parts[i] = rig_add_part(rig, vec3((float)i, 0, 0), true);
    rig_run(rig, 1);
    Guest *guest = rig_join(rig, (LinkFaults){0});
    viewer_set_focus(guest->viewer, vec3(4000, 0, 0));
    /* All of the burst rate but the half of the budget that is kept for motion. */
    expect_near(bytes_per_second(guest, 48), 60000 - 24000 / 2.0, 2000);
    cr_assert(tumble_class(guest->client, id_of(parts[4000])) && tumble_class(guest->client, id_of(parts[4100])));
    cr_assert(!tumble_class(guest->client, id_of(parts[0])) && tumble_state(guest->client) == TUMBLE_JOINING);
    expect_near(tumble_stat(guest->client, TUMBLE_STAT_JOIN_PROGRESS),
                tumble_stat(guest->client, TUMBLE_STAT_INSTANCES) / 5002, 0.02);
    rig_run(rig, 270); /* five seconds in all carry 5,000 records of 40 bytes, and the schema */
    expect_same_world(guest);
    rig_destroy(rig);
}

/* The codes and the classes, which every client gets first. */
static double bytes_of_an_empty_world(void) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    rig_join(rig, (LinkFaults){0});
    rig_run(rig, 30);
    double bytes = (double)replicator_totals(rig->replicator).tree_bytes;
    rig_destroy(rig);
    return bytes;
}

Test(join, a_crowd_shares_what_it_is_allowed_and_the_next_starts_from_the_least) {
    enum { GUESTS = 6, ALLOWED = 2 * LEAST_JOIN_BYTES };
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){.snapshot_ticks = 1, .burst = 60 * LEAST_JOIN_BYTES}, 1);
    for (int i = 0; i < 5000; i++) rig_add_part(rig, vec3((float)i, 0, 0), true);
    rig_run(rig, 1);
    for (int i = 0; i < GUESTS; i++) rig_join(rig, (LinkFaults){0});
    replicator_set_join_bytes(rig->replicator, ALLOWED);
    cr_assert_eq(replicator_join_bytes(rig->replicator), LEAST_JOIN_BYTES);
    rig_run(rig, 1);
    double sent = (double)replicator_totals(rig->replicator).tree_bytes;
    expect_near(sent - GUESTS * bytes_of_an_empty_world(), LEAST_JOIN_BYTES, 0.02 * LEAST_JOIN_BYTES);
    replicator_set_join_bytes(rig->replicator, ALLOWED);
    cr_assert_eq(replicator_join_bytes(rig->replicator), ALLOWED);
    rig_run(rig, 60);
    for (int i = 0; i < GUESTS; i++) expect_same_world(&rig->guests[i]);
    replicator_set_join_bytes(rig->replicator, ALLOWED);
    cr_assert_eq(replicator_join_bytes(rig->replicator), LEAST_JOIN_BYTES);
    rig_destroy(rig);
}

Test(backlog, replacing_5000_parts_takes_under_two_seconds) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Guest *guest = rig_join(rig, (LinkFaults){.latency = 0.04});
    for (int round = 0; round < 2; round++) {
        while (rig->world->workspace->first_child != NO_INDEX)
            world_destroy(rig->world, world_at(rig->world, rig->world->workspace->first_child));
        world_collect(rig->world);
        for (int i = 0; i < 5000; i++) rig_add_part(rig, vec3((float)i, (float)round, 0), true);
        rig_run(rig, 120);
        expect_same_world(guest);
    }
    rig_destroy(rig);
}

Test(backlog, a_stalled_client_is_capped_and_the_other_notices_nothing) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){.max_backlog_bytes = 1 << 16}, 1);
    Guest *stalled = rig_join(rig, (LinkFaults){0}), *other = rig_join(rig, (LinkFaults){0});
    rig_run(rig, 12);
    stalled->paused = true;
    char text[1001] = "";
    for (int tick = 0; tick < 300; tick++) {
        memset(text, 'a' + tick % 26, sizeof text - 1);
        Instance *note = rig_add(rig, &folder_class, rig->world->workspace);
        world_set_attribute(rig->world, note, "text", value_string(text), NULL);
        rig_run(rig, 1);
    }
    rig_run(rig, 3);
    cr_assert(viewer_is_too_slow(stalled->viewer) && !viewer_is_too_slow(other->viewer));
    cr_assert(stalled->bytes_down < 130000);
    expect_same_world(other);
    rig_destroy(rig);
}

Test(terrain, a_large_one_arrives_and_an_edit_sends_only_its_patch) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){.max_backlog_bytes = 1 << 16}, 1);
    Terrain *terrain = (Terrain *)rig_add(rig, &terrain_class, rig->world->workspace);
    rig_set(rig, terrain, "resolution", value_integer(257));
    cr_assert(world_terrain_generate(rig->world, terrain, 7, 0.5f, NULL));
    cr_assert(world_terrain_paint(rig->world, terrain, 0, 0, 5, "sand", NULL));
    Guest *guest = rig_join(rig, (LinkFaults){.loss = 0.05, .latency = 0.03});
    rig_run(rig, 400);
    expect_same_world(guest);
    uint64_t before = replicator_totals(rig->replicator).tree_bytes;
    cr_assert(world_terrain_sculpt(rig->world, terrain, -100, -100, 4, 2, SCULPT_RAISE, NULL));
    cr_assert(world_terrain_sculpt(rig->world, terrain, 100, 100, 4, 2, SCULPT_RAISE, NULL));
    cr_assert(world_terrain_paint(rig->world, terrain, 50, 0, 4, "ice", NULL));
    rig_run(rig, 90);
    expect_same_world(guest);
    cr_assert(replicator_totals(rig->replicator).tree_bytes - before < 3 * 11 * 11 * 4 + 100);
    rig_destroy(rig);
}

Test(budget, a_crowd_is_sent_the_same_bytes_on_any_threads) { cr_assert_eq(crowd_outcome(3), crowd_outcome(1)); }

Test(budget, with_less_detail_it_is_distant_parts_that_wait) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Part **parts = add_drifters(rig, 1000);
    rig_set(rig, parts[0], "velocity", value_vector(vec3(0, 1, 0)));
    Guest *guest = rig_join(rig, (LinkFaults){0});
    tumble_set_focus(guest->client, 0, 5, 0);
    rig_run(rig, 120);
    replicator_set_detail(rig->replicator, 0.2f);
    rig_run(rig, 60);
    /* A fifth of the budget, and the headers that are not cut. */
    expect_near(bytes_per_second(guest, 120), 0.2 * 24000 + 1000, 1500);
    double near = 0, far = 0;
    for (int i = 0; i < 60; i++, rig_run(rig, 1))
        near += staleness(guest, parts[0]) / 60, far += staleness(guest, parts[999]) / 60;
    cr_assert(near < 0.15 && far > 3 * near && far < 5, "%g %g", near, far);
    free(parts);
    rig_destroy(rig);
}
