/* Predicted cars over a bad link. */
#include "base/rotation.h"
#include "tests/players/game.h"
#include "world/assembly.h"

#include <string.h>

#define HILLS SOURCE_ROOT "/configs/players/driving.json"

typedef struct Car {
    const char *chassis, *seat, *wheel;
    float top_speed;
} Car;

static const Car sprung = {"SprungCar/Chassis", "SprungCar/Seat", "SprungCar/FrontLeft/Wheel", 50};
static const Car skid = {"SkidCar/Chassis", "SkidCar/Seat", "SkidCar/FrontLeft", 30};

static void drive(Contestant *player, float throttle, float steer, uint32_t buttons) {
    tumble_set_input(player->client,
                     &(TumbleInput){sizeof(TumbleInput), .buttons = buttons, .throttle = throttle, .steer = steer});
}

static Contestant *get_in(Game *game, Car car, bool predicting) {
    game_run(game, 2);
    Vec3 above = vec3_add(true_pose(game, id_named(game, car.seat)).position, vec3(0, 4, 0));
    Contestant *player = game_join(game, BAD_LINK, above);
    if (predicting) tumble_predict(player->client);
    game_run(game, 90);
    cr_assert_eq(character_of(player)->state.state, STATE_SEATED);
    cr_assert_eq(tumble_is_predicted(player->client, id_named(game, car.wheel)), predicting);
    return player;
}

static const Smoothing *shown_of(const Contestant *player) { return &player->client->play.prediction->scene.smoothing; }

static float angle_between(Quat a, Quat b) {
    return vec3_length(quat_to_rotation_vector(quat_mul(a, quat_inverse(b))));
}

Test(driving, the_car_answers_on_the_next_local_tick) {
    Game *game = game_open(HILLS, 1);
    Contestant *player = get_in(game, sprung, true);
    TumbleId wheel = id_named(game, sprung.wheel), chassis = id_named(game, sprung.chassis);
    Pose rest = drawn_pose(player, wheel), start = true_pose(game, chassis);
    uint64_t pressed = player->client->play.newest;
    drive(player, 1, 0, 0);
    while (player->client->play.newest == pressed) game_run(game, 1);
    const World *copy = player->client->play.colliders.world;
    const Part *local = (const Part *)colliders_local(&player->client->play.colliders, instance_id_unpack(wheel));
    cr_assert_gt(vec3_length(world_part_velocity(copy, local).angular), 0.3);
    game_run(game, 1); /* a frame lies between the last two ticks */
    cr_assert_gt(angle_between(drawn_pose(player, wheel).orientation, rest.orientation), 0.005);
    expect_vec3(true_pose(game, chassis).position, start.position, 1e-3);
    game_destroy(game);
}

typedef struct Trip {
    uint32_t rollbacks, large;
    float largest, way, climbed, turned, bytes;
} Trip;

/* Heads for random points among the hills by what the client draws, with swerves, braking and reversing. */
static Trip drive_about(Contestant *player, Car car, uint32_t ticks, Random *random) {
    Game *game = player->game;
    TumbleId chassis = id_named(game, car.chassis), seat = id_named(game, car.seat);
    Trip trip = {0};
    Vec3 goal = vec3(0, 0, -220);
    float throttle = 1, swerve = 0;
    uint64_t bytes = player->session->own_state_bytes, compared = shown_of(player)->comparisons;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        Pose drawn = drawn_pose(player, chassis), before = true_pose(game, chassis);
        Vec3 way = quat_unrotate(drawn.orientation, level(vec3_sub(goal, drawn.position)));
        if (vec3_length(way) < 40)
            goal = vec3(random_between(random, -200, 200), 0, random_between(random, -400, -220));
        if (tick % 30 == 0 && drawn.position.z < -170) {
            throttle = random_below(random, 6) ? 1 : random_between(random, -1, 0.5f);
            swerve = random_between(random, -0.7f, 0.7f);
        }
        drive(player, throttle, 2 * (float)maths_atan2(way.x, -way.z) + swerve, 0);
        game_run(game, 1);
        Pose after = true_pose(game, chassis);
        trip.way += vec3_distance(before.position, after.position);
        trip.climbed += max_f(0, after.position.y - before.position.y);
        trip.turned += angle_between(before.orientation, after.orientation);
        cr_assert(tumble_is_predicted(player->client, chassis));
        expect_vec3(drawn_position(player), pose_apply(drawn_pose(player, seat), vec3(0, 2.75f, 0)), 0.1);
        if (shown_of(player)->comparisons == compared) continue;
        compared = shown_of(player)->comparisons;
        trip.rollbacks++;
        trip.large += shown_of(player)->correction >= 0.25f;
        trip.largest = max_f(trip.largest, shown_of(player)->correction);
    }
    trip.bytes = (float)(player->session->own_state_bytes - bytes) * TICKS_PER_SECOND / (float)ticks;
    return trip;
}

/* Under the sanitizers a trip takes half a minute, and one in each car reaches all of the code. */
#ifdef __SANITIZE_ADDRESS__
enum { TRIPS = 2 };
#else
enum { TRIPS = 4 };
#endif

/* A correction is the furthest that a rollback moves any of the car's bodies at the moment that is drawn. */
Test(driving, over_a_minute_99_percent_of_corrections_are_under_a_quarter_stud) {
    for (uint64_t seed = 1; seed <= TRIPS; seed++) {
        Car car = seed % 2 ? sprung : skid;
        Game *game = game_open(HILLS, seed);
        Contestant *player = get_in(game, car, true);
        Trip trip = drive_about(player, car, 60 * TICKS_PER_SECOND, &(Random){seed});
        cr_log_info("%s: %u rollbacks, %.0f corrections, %u large, at most %.2f; %.0f studs, %.0f up, %.0f radians; "
                    "%.0f bytes a second",
                    car.chassis, trip.rollbacks, tumble_stat(player->client, TUMBLE_STAT_CORRECTIONS), trip.large,
                    trip.largest, trip.way, trip.climbed, trip.turned, trip.bytes);
        cr_expect(trip.way > 30 * car.top_speed && trip.climbed > 20 && trip.turned > 15);
        cr_expect_gt(trip.rollbacks, 1000);
        cr_expect_leq(trip.large, trip.rollbacks / 100);
        cr_expect_lt(trip.bytes, 8000);
        game_destroy(game);
    }
}

Test(driving, standing_up_at_speed_hands_the_car_back_without_a_jump) {
    Game *game = game_open(HILLS, 5);
    Contestant *player = get_in(game, sprung, true);
    TumbleId chassis = id_named(game, sprung.chassis), wheel = id_named(game, sprung.wheel);
    drive(player, 1, 0, 0);
    game_run(game, 150);
    drive(player, 1, 0, TUMBLE_JUMP);
    for (int tick = 0; tick < 240; tick++) {
        Pose before = drawn_pose(player, chassis);
        game_run(game, 1);
        drive(player, 0, 0, 0);
        Pose after = drawn_pose(player, chassis);
        cr_assert_lt(vec3_distance(before.position, after.position), 1.2f * sprung.top_speed * TICK_SECONDS);
        cr_assert_lt(after.position.z, before.position.z + 0.05f, "it went backwards at tick %d", tick);
        expect_vec3(pose_unapply(after, drawn_pose(player, wheel).position), vec3(-4.25f, -0.75f, -4.5f), 1);
    }
    cr_assert_not(tumble_is_predicted(player->client, chassis));
    expect_vec3(drawn_pose(player, chassis).position, true_pose(game, chassis).position, 0.1);
    game_destroy(game);
}

Test(driving, poses_in_bulk_are_the_predicted_ones) {
    Game *game = game_open(HILLS, 6);
    Contestant *player = get_in(game, skid, true);
    TumbleId seat = id_named(game, skid.seat), parts[64];
    TumblePose poses[COUNT_OF(parts)];
    drive(player, 1, 0, 0);
    game_run(game, 120);
    uint32_t count = tumble_poses(player->client, TUMBLE_POSES_MOVING, parts, poses, COUNT_OF(parts)), found = 0;
    for (uint32_t i = 0; i < count; i++) {
        Pose alone = drawn_pose(player, parts[i]);
        cr_assert_arr_eq(&alone, &poses[i], sizeof alone);
        found += parts[i] == seat;
    }
    cr_assert_eq(found, 1);
    /* Ahead of the server by at least the way up. */
    cr_assert_lt(drawn_pose(player, seat).position.z, true_pose(game, seat).position.z - 0.06f * skid.top_speed);
    game_destroy(game);
}

Test(driving, a_client_that_does_not_predict_is_told_nothing_of_its_car) {
    Game *game = game_open(HILLS, 7);
    Contestant *player = get_in(game, sprung, false);
    drive(player, 1, 0, 0);
    game_run(game, 120);
    cr_assert_eq(player->session->owned ? player->session->owned->messages : 0, 0);
    cr_assert_lt(drawn_pose(player, id_named(game, sprung.chassis)).position.z, -30);
    game_destroy(game);
}
