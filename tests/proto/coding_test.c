#include "base/random.h"
#include "base/rotation.h"
#include "proto/delta.h"
#include "proto/messages.h"
#include "proto/records.h"
#include "tests/expect.h"

#include <float.h>
#include <string.h>

static Vec3 some_vector(Random *r, float size) {
    return vec3(random_between(r, -size, size), random_between(r, -size, size), random_between(r, -size, size));
}

Test(motion, is_within_half_a_step_and_a_third_of_a_degree_at_any_coordinate) {
    Random r = {1};
    for (int i = 0; i < 100000; i++) {
        /* Every other one has four components alike, where rounding does most harm. */
        Quat turn = i & 1 ? quat_from_degrees(some_vector(&r, 180))
                          : quat_mul((Quat){0.5f, 0.5f, 0.5f, 0.5f}, quat_from_degrees(some_vector(&r, 1)));
        Pose pose = {some_vector(&r, powf(10, (float)(i % 31))), turn};
        bool metric = i % 3 == 0;
        Motion motion = motion_from_pose(pose, motion_steps_per_unit(metric));
        Pose back = motion_to_pose(&motion, motion_steps_per_unit(metric));
        expect_near(vec3_greatest(vec3_abs(vec3_sub(back.position, pose.position))), 0, (metric ? 0.28 : 1) / 256);
        Vec3 error = quat_to_rotation_vector(quat_mul(quat_inverse(turn), back.orientation));
        expect_near(vec3_length(error) / RADIANS_PER_DEGREE, 0, 0.3);
    }
}

static Motion flight_at(Vec3 velocity, Vec3 spin, double snapshot) {
    float t = (float)(snapshot / 20);
    Vec3 position = vec3_add(vec3_scale(velocity, t), vec3(0, -98.1f * t * t, 0));
    return motion_from_pose((Pose){position, quat_from_rotation_vector(vec3_scale(spin, t))}, 128);
}

Test(motion, free_flight_is_predicted_to_within_its_rounding) {
    Random r = {2};
    const int32_t gravity[3] = {0, -1005, 0}; /* 196.2 × 128 × 16 / 20² */
    for (int i = 0; i < 2000; i++) {
        Vec3 velocity = some_vector(&r, 100), spin = some_vector(&r, 8);
        Motion now = flight_at(velocity, spin, 9), newer = flight_at(velocity, spin, 7),
               older = flight_at(velocity, spin, 6);
        Delta delta = delta_relative(&now, &(Baselines){&newer, &older, 2, 3, gravity});
        for (int k = 0; k < DELTA_RESIDUALS; k++) expect_near(delta.residuals[k], 0, k < 3 ? 3 : 8);
    }
}

static void fit_random_codes(Random *r, DeltaCodes *codes) {
    for (int table = 0; table < DELTA_TABLES; table++) {
        uint64_t counts[PREFIX_SYMBOLS];
        uint8_t lengths[PREFIX_SYMBOLS];
        for (int i = 0; i < PREFIX_SYMBOLS; i++) counts[i] = UINT64_C(1) << random_below(r, 40);
        prefix_lengths_fit(counts, lengths);
        cr_assert(prefix_code_init(&codes->tables[table], lengths));
    }
}

Test(delta, any_motion_survives_any_baselines_and_codes) {
    Random r = {3};
    DeltaCodes sent, received = {0};
    fit_random_codes(&r, &sent);
    Bytes described = {0};
    Wire w = wire_writer(&described);
    wire_delta_codes(&w, &sent);
    w = wire_reader(described.items, described.count);
    wire_delta_codes(&w, &received);
    cr_assert(!w.failed);
    for (int i = 0; i < 30000; i++) {
        Motion m[3];
        for (int k = 0; k < 3; k++) {
            m[k] = motion_from_pose((Pose){some_vector(&r, powf(10, (float)(i % 37) - 2)),
                                           quat_from_degrees(some_vector(&r, (float)(i % 5 * 45)))},
                                    128);
            m[k].jumps = (uint8_t)random_below(&r, 2), m[k].resting = random_below(&r, 4) == 0;
        }
        uint32_t age = 1 + random_below(&r, 14), older = i % 4 ? age + 1 + random_below(&r, 15 - age) : 0;
        Baselines baselines = {&m[1], &m[2], age, older, (const int32_t[]){MOTION_MAX_GRAVITY, -1005, 0}};
        Delta delta = i % 7 ? delta_relative(m, &baselines) : i % 3 ? delta_placed(m, &m[1]) : delta_absolute(m);
        bool fresh = delta.fresh = i % 14 == 0;
        uint8_t bytes[DELTA_HEAD_MAX_BYTES + DELTA_MAX_BYTES + BITS_SLACK_BYTES];
        BitWriter out = {bytes};
        DeltaHead head =
            delta_head_write(&out, DELTA_HEAD_START, random_below(&r, 1u << i % 22), 1, age + MOTION_HISTORY * older);
        delta_write(&out, &sent, &delta);
        BitReader in = {bytes, (out.count + 7) / 8};
        DeltaHead read_head = delta_head_read(&in, DELTA_HEAD_START);
        delta_read(&in, &received, &delta);
        Motion back;
        if (in.at != out.count || delta.fresh != fresh || read_head.slot != head.slot || read_head.ages != head.ages ||
            !delta_apply(&delta, &baselines, &back) || !motion_same_pose(m, &back) || back.implied != m->implied ||
            back.jumps != m->jumps || back.resting != m->resting)
            cr_assert_fail("case %d", i);
    }
    array_free(&described);
}

Test(prefix, lengths_that_cannot_be_told_apart_are_refused) {
    PrefixCode code;
    uint8_t lengths[PREFIX_SYMBOLS];
    memset(lengths, 5, sizeof lengths);
    cr_assert(!prefix_code_init(&code, lengths));
    lengths[0] = lengths[1] = 6;
    cr_assert(prefix_code_init(&code, lengths));
    lengths[0] = 0;
    cr_assert(!prefix_code_init(&code, lengths));
}

Test(values, every_type_reads_back_equal) {
    const Value values[] = {
        value_bool(true),
        value_integer(INT64_MIN),
        value_number(0.1),
        value_number(0.5),
        value_number(-DBL_MAX),
        value_string("größe"),
        value_vector(vec3(1, FLT_MAX, -0.1f)),
        value_quat(QUAT_IDENTITY),
        value_pose((Pose){{1, 2, 3}, {0, 0.6f, 0, 0.8f}}),
        value_color(0xffeedd),
        value_reference((InstanceId){WORLD_MAX_INSTANCES - 1, UINT32_MAX}),
        {TYPE_NUMBERS, .numbers = {(const float[]){1, 2.5f}, 2}},
        {TYPE_STRINGS, .strings = {(const char *const[]){"", "b"}, 2}},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        Bytes bytes = {0};
        Wire w = wire_writer(&bytes);
        value_write(&w, values[i]);
        w = wire_reader(bytes.items, bytes.count);
        Value back = value_read(&w, values[i].type);
        cr_assert(!w.failed && !w.left && value_equal(back, values[i]), "value %zu", i);
        value_release(back);
        array_free(&bytes);
    }
}

Test(hello, has_these_bytes_in_every_release) {
    Bytes bytes = {0};
    Wire w = message_begin(&bytes, MESSAGE_HELLO);
    wire_hello(&w, &(Hello){1, 1, ROLE_SPECTATOR, "Al"});
    cr_assert(bytes.count == 7 && memcmp(bytes.items, "\1\1\1\1Al", 7) == 0);
    array_free(&bytes);
}

Test(hello, of_a_later_version_is_recognised_whatever_follows) {
    Hello hello = {0};
    Wire w = wire_reader((const uint8_t *)"\x09\x08\xff", 3);
    wire_hello(&w, &hello);
    cr_assert(!w.failed && !hello_is_compatible(&hello));
}

Test(hello, a_name_is_printable_utf8) {
    const char *bad[] = {"", "a\nb", "\xff", "\xc0\xaf", "\xe2\x82", "\xed\xa0\x80", "\xc2\x9b"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) cr_assert(!player_name_is_valid(bad[i]), "name %zu", i);
    cr_assert(player_name_is_valid("Zoë \"<b>\" 😀"));
}
