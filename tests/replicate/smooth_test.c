/* The client's clock, and poses between snapshots. */
#include "tests/replicate/rig.h"

#include "base/rotation.h"

static double lag_of(const Guest *guest) {
    return (double)guest->rig->world->tick / TICKS_PER_SECOND - tumble_render_time(guest->client);
}

/* For a second the render time runs evenly, this far behind the server. */
static void expect_steady(Guest *guest, double least_lag, double most_lag) {
    for (int tick = 0; tick < 60; tick++) {
        double before = tumble_render_time(guest->client);
        rig_run(guest->rig, 1);
        expect_near((tumble_render_time(guest->client) - before) * TICKS_PER_SECOND, 1, 0.26);
        expect_near(lag_of(guest), (least_lag + most_lag) / 2, (most_lag - least_lag) / 2);
    }
}

Test(clock, follows_a_server_whose_clock_is_one_percent_off) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Guest *fast = rig_join(rig, (LinkFaults){.latency = 0.015}), *slow = rig_join(rig, (LinkFaults){.latency = 0.015});
    fast->clock_rate = 1.01, slow->clock_rate = 0.99;
    rig_run(rig, 3600);
    expect_steady(fast, 0.06, 0.11);
    expect_steady(slow, 0.06, 0.11);
    expect_near(tumble_server_time(slow->client), (double)rig->world->tick / TICKS_PER_SECOND, 0.03);
    rig_destroy(rig);
}

Test(clock, settles_within_two_seconds_of_a_pause_or_a_longer_route) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Guest *guest = rig_join(rig, (LinkFaults){.latency = 0.015});
    rig_run(rig, 120);
    guest->paused = true;
    rig_run(rig, 180);
    guest->paused = false;
    rig_run(rig, 120);
    expect_steady(guest, 0.06, 0.11);
    rig_stall(rig, 180);
    rig_run(rig, 120);
    expect_steady(guest, 0.06, 0.11);
    guest_set_faults(guest, (LinkFaults){.latency = 0.125});
    rig_run(rig, 120);
    expect_steady(guest, 0.17, 0.23);
    rig_destroy(rig);
}

Test(clock, the_buffer_grows_with_jitter) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Guest *calm = rig_join(rig, (LinkFaults){0}), *rough = rig_join(rig, (LinkFaults){.jitter = 0.1});
    rig_run(rig, 240);
    expect_near(tumble_stat(calm->client, TUMBLE_STAT_BUFFER), 0.06, 0.005);
    expect_near(tumble_stat(rough->client, TUMBLE_STAT_BUFFER), 0.16, 0.04);
    rig_destroy(rig);
}

/* Straight lines between snapshots would miss the arc by g h² / 8 = 0.06 studs. */
Test(smooth, a_thrown_part_follows_its_arc_between_snapshots) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Part *part = rig_add_part(rig, VEC3_ZERO, false);
    rig_set(rig, part, "size", value_vector(vec3_splat(2)));
    rig_set(rig, part, "velocity", value_vector(vec3(30, 100, 0)));
    rig_set(rig, part, "angularVelocity", value_vector(vec3(0, 0, 5)));
    Guest *guest = rig_join(rig, (LinkFaults){0});
    Pose truth[61];
    for (int tick = 1; tick <= 60; tick++) rig_run(rig, 1), truth[tick] = world_part_pose(rig->world, part);
    for (int tick = 24; tick <= 60; tick++) {
        Pose pose = guest_pose_at(guest, part, (double)tick / TICKS_PER_SECOND);
        expect_vec3(pose.position, truth[tick].position, 0.012);
        expect_near(degrees_between(pose.orientation, truth[tick].orientation), 0, 0.3);
    }
    rig_destroy(rig);
}

/* Between snapshots that straddle the blow, a chord misses the corner by at most speed × period / 2. */
Test(smooth, a_bouncing_ball_never_jerks_or_sinks_into_the_floor) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Part *floor = rig_add_part(rig, vec3(0, -1, 0), true), *ball = rig_add_part(rig, vec3(0, 11, 0), false);
    rig_set(rig, floor, "size", value_vector(vec3(50, 2, 50)));
    rig_set(rig, ball, "shape", value_string("sphere"));
    rig_set(rig, ball, "size", value_vector(vec3_splat(2)));
    rig_set(rig, floor, "restitution", value_number(0.9));
    rig_set(rig, ball, "restitution", value_number(0.9));
    Guest *guest = rig_join(rig, (LinkFaults){0});
    double fastest = sqrt(2 * 196.2 * 10), truth[151], before = 0;
    for (int tick = 1; tick <= 150; tick++) {
        rig_run(rig, 1);
        truth[tick] = world_part_pose(rig->world, ball).position.y;
        if (tick < 18) continue;
        double y = guest_pose_at(guest, ball, (tick - 4) / 60.0).position.y;
        expect_near(y, truth[tick - 4], fastest * 0.05 / 2);
        expect_near(fmin(y, 1), 1, 0.1);
        if (tick > 18) expect_near(y, before, 1.05 * fastest / 60);
        before = y;
    }
    rig_destroy(rig);
}

Test(smooth, teleports_still_show_when_their_counter_wraps) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Part *part = rig_add_part(rig, VEC3_ZERO, false);
    part->jumps = UINT8_MAX - 2;
    Guest *guest = rig_join(rig, (LinkFaults){0});
    rig_run(rig, 12);
    for (int jump = 1; jump <= 20; jump++) {
        world_part_teleport(rig->world, part, (Pose){{5 * (float)jump, 0, 0}, QUAT_IDENTITY});
        rig_run(rig, 3);
        expect_near(guest_pose_at(guest, part, (10.5 + 3 * jump) / 60).position.x, 5 * (jump - 1), 0);
        expect_near(guest_pose_at(guest, part, INFINITY).position.x, 5 * jump, 0);
    }
    rig_destroy(rig);
}

Test(smooth, a_moved_anchored_part_glides_and_ends_exactly_in_place) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Part *lift = rig_add_part(rig, vec3(0.1f, 0, 0), true);
    Guest *guest = rig_join(rig, (LinkFaults){0});
    rig_run(rig, 30);
    for (int tick = 1; tick <= 30; tick++) {
        rig_set(rig, lift, "position", value_vector(vec3(0.1f, 0.37f * (float)tick, 0)));
        rig_run(rig, 1);
    }
    for (int half_ticks = -10; half_ticks <= 60; half_ticks++) {
        float tick = (float)half_ticks / 2;
        expect_vec3(guest_pose_at(guest, lift, (30 + tick) / 60.0).position, vec3(0.1f, 0.37f * max_f(0, tick), 0),
                    0.01);
    }
    rig_run(rig, 90);
    expect_same_world(guest);
    rig_destroy(rig);
}

Test(smooth, a_loose_part_that_is_turned_in_every_tick_glides) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Part *part = rig_add_part(rig, VEC3_ZERO, false);
    rig_set(rig, part, "gravityScale", value_number(0));
    rig_set(rig, part, "velocity", value_vector(vec3(30, 0, 0)));
    Guest *guest = rig_join(rig, (LinkFaults){0});
    for (int tick = 0; tick < 60; tick++) {
        rig_set(rig, part, "rotation", value_vector(vec3(0, (float)tick, 0)));
        rig_run(rig, 1);
    }
    for (int tick = 40; tick < 55; tick++)
        expect_near(guest_pose_at(guest, part, tick / 60.0).position.x, tick * 30 / 60.0, 0.01);
    rig_destroy(rig);
}

Test(smooth, a_teleport_is_not_smeared) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Part *parts[] = {rig_add_part(rig, VEC3_ZERO, false), rig_add_part(rig, vec3(0, 0, 9), true)};
    Guest *guest = rig_join(rig, (LinkFaults){0});
    rig_run(rig, 20);
    for (int i = 0; i < 2; i++) world_part_teleport(rig->world, parts[i], (Pose){{5, 0, 9 * (float)i}, QUAT_IDENTITY});
    rig_run(rig, 10);
    for (int i = 0; i < 2; i++) {
        for (int step = 0; step <= 200; step++) {
            float x = guest_pose_at(guest, parts[i], (10 + step * 0.1) / 60).position.x;
            if (step <= 100 || step >= 120) expect_near(x, step <= 100 ? 0 : 5, 0);
            expect_near(x, x < 2.5f ? 0 : 5, 0);
        }
    }
    rig_destroy(rig);
}

Test(smooth, a_part_that_wakes_stays_put_until_it_moved) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    rig_set(rig, rig->world->workspace, "gravity", value_number(0));
    Part *part = rig_add_part(rig, VEC3_ZERO, false);
    Guest *guest = rig_join(rig, (LinkFaults){0});
    rig_run(rig, 120);
    rig_set(rig, part, "velocity", value_vector(vec3(60, 0, 0)));
    rig_run(rig, 9);
    for (int tick = 110; tick <= 129; tick++)
        expect_near(guest_pose_at(guest, part, tick / 60.0).position.x, tick > 120 ? tick - 120 : 0, 0.01);
    rig_destroy(rig);
}

Test(smooth, a_piece_that_breaks_off_keeps_its_past) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Part *root = rig_add_part(rig, VEC3_ZERO, false), *piece = rig_add_part(rig, vec3(6, 0, 0), false);
    Instance *weld = rig_add(rig, class_find("WeldConstraint", NULL), rig->world->workspace);
    rig_set(rig, weld, "part0", value_reference(root->instance.id));
    rig_set(rig, weld, "part1", value_reference(piece->instance.id));
    Guest *guest = rig_join(rig, (LinkFaults){0});
    Vec3 truth[43];
    for (int tick = 1; tick <= 42; tick++) {
        if (tick == 31) world_destroy(rig->world, weld);
        rig_run(rig, 1);
        truth[tick] = world_part_pose(rig->world, piece).position;
    }
    for (int tick = 15; tick <= 42; tick++)
        expect_vec3(guest_pose_at(guest, piece, tick / 60.0).position, truth[tick], 0.07);
    rig_destroy(rig);
}
