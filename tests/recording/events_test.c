#include "base/random.h"
#include "server/recording/format.h"
#include "tests/expect.h"
#include "world/classes/containers.h"

#include <string.h>

static void read_back(EventCoder *reader, const Bytes *journal, const World *world, SimInput *input) {
    Fields frame = {journal->items, journal->count};
    for (Field item; fields_next(&frame, &item);) cr_assert(events_read(reader, &item, world, input));
    if (frame.left || !input->events.items) abort();
}

/* Each half word is small, so that every member is in range, and no float is NaN. */
static void scramble(void *block, size_t size, Random *random) {
    for (size_t at = 0; at + 2 <= size; at += 2)
        if (random_bits(random) % 4 == 0) memcpy((char *)block + at, &(uint16_t){random_bits(random) % 0x3fff}, 2);
}

Test(events, any_run_of_inputs_reads_back_bit_for_bit) {
    World *world = world_create(&(WorldDef){0});
    EventCoder writer = {0}, reader = {0};
    PlayerInput held[3] = {0};
    Random random = {7};
    for (int tick = 0; tick < 600; tick++) {
        PlayerInput *sent = &held[tick % 3];
        scramble(&sent->mover, sizeof sent->mover, &random);
        scramble(&sent->camera, sizeof sent->camera, &random);
        scramble(&sent->claim, sizeof sent->claim, &random);
        sent->throttle = (int16_t)-tick, sent->steer = (int16_t)tick, sent->has_camera = tick % 2;
        sent->seen_tick += tick % 7 ? 1 : 0.37;
        input_set_action(sent, tick % 2 ? "fire" : "zoom", (int16_t)(tick % 5 - 2));
        SimInput input = {0}, back = {0};
        Bytes journal = {0};
        sim_input_play(&input, (uint32_t)tick % 3, sent, 0.001f * (float)tick);
        events_put(&writer, &journal, world, &input);
        read_back(&reader, &journal, world, &back);
        const SimEvent *event = &back.events.items[0];
        const PlayerInput *got = event->input;
        cr_assert(event->kind == SIM_PLAY && event->session == (uint32_t)tick % 3);
        cr_assert_eq(event->ping, input.events.items[0].ping);
        cr_assert_arr_eq(&got->mover, &sent->mover, offsetof(MoverInput, buttons) + 1);
        cr_assert_arr_eq(&got->claim, &sent->claim, sizeof sent->claim);
        cr_assert(vec3_equal(got->camera, sent->camera) && got->seen_tick == sent->seen_tick);
        cr_assert(got->throttle == -tick && got->steer == tick && got->has_camera == sent->has_camera);
        cr_assert_eq(got->action_count, sent->action_count);
        for (uint32_t i = 0; i < sent->action_count; i++) {
            cr_assert_str_eq(got->actions[i].name, sent->actions[i].name);
            cr_assert_eq(got->actions[i].value, sent->actions[i].value);
        }
        sim_input_free(&input);
        sim_input_free(&back);
        array_free(&journal);
    }
    cr_assert_not(reader.skipped);
    event_coder_free(&writer);
    event_coder_free(&reader);
    world_free(world);
}

Test(events, an_instance_is_found_by_its_path_where_another_release_numbers_it_otherwise) {
    World *worlds[2];
    InstanceId ids[2][2];
    for (int i = 0; i < 2; i++) {
        World *world = worlds[i] = world_create(&(WorldDef){0});
        if (i) world_new(world, &folder_class, NULL);
        for (int stored = 0; stored < 2; stored++) {
            Instance *made = world_new(world, &folder_class, NULL);
            world_set_parent(world, made, stored ? world->storage : world->workspace, NULL);
            ids[i][stored] = made->id;
        }
    }
    EventCoder writer = {0}, reader = {0};
    SimInput input = {0}, back = {0};
    Bytes journal = {0};
    sim_input_remote(&input, 0, &(RemoteMessage){ids[0][0], &(RemoteValue){.value = value_reference(ids[0][1])}, 1});
    events_put(&writer, &journal, worlds[0], &input);
    read_back(&reader, &journal, worlds[1], &back);
    cr_assert(instance_id_equal(back.events.items[0].message.remote, ids[1][0]));
    cr_assert(instance_id_equal(back.events.items[0].message.values[0].value.reference, ids[1][1]));
    event_coder_free(&writer);
    event_coder_free(&reader);
    sim_input_free(&input);
    sim_input_free(&back);
    array_free(&journal);
    for (int i = 0; i < 2; i++) world_free(worlds[i]);
}
