/* Messages that are damaged, or from a later release. */
#include "tests/replicate/rig.h"

#include "tests/replicate/reading.h"
#include "world/classes/terrain.h"

#include <string.h>

static void mutate(Random *random, Bytes *message) {
    uint32_t at = random_below(random, message->count);
    switch (random_below(random, 4)) {
    case 0: message->items[at] ^= (uint8_t)(1 << random_below(random, 8)); break;
    case 1: message->items[at] = random_below(random, 2) ? 0xff : 0; break;
    case 2: message->count = at; break;
    default:
        for (; at < message->count; at += 1 + random_below(random, 9))
            message->items[at] = (uint8_t)random_bits(random);
    }
}

static void damage_tree(Guest *guest, bool reliable, Bytes *message) {
    if (reliable && guest->rig->world->tick % 2 == 0 && random_below(&guest->rig->random, 4) == 0)
        mutate(&guest->rig->random, message);
}

static void damage_motion(Guest *guest, bool reliable, Bytes *message) {
    if (!reliable && random_below(&guest->rig->random, 3) == 0) mutate(&guest->rig->random, message);
}

static void stir(Rig *rig, Terrain *terrain) {
    Part *part = rig_add_part(rig, vec3(random_between(&rig->random, -50, 50), 9, 0), false);
    Instance *older = world_at(rig->world, part->instance.previous_sibling);
    rig_set(rig, part, "angularVelocity", value_vector(vec3(3, 4, 5)));
    world_set_attribute(rig->world, older, "next", value_reference(part->instance.id), NULL);
    if (rig->world->tick % 15 == 0) world_set_parent(rig->world, older, &part->instance, NULL);
    if (rig->world->tick % 21 == 0 && older != &terrain->part.instance) world_destroy(rig->world, older);
    world_terrain_sculpt(rig->world, terrain, 0, 0, 70, 0.1f, SCULPT_RAISE, NULL);
}

Test(malformed, damaged_messages_close_a_client_and_never_crash_it) {
    uint32_t closed = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, seed);
        Terrain *terrain = (Terrain *)rig_add(rig, &terrain_class, rig->world->workspace);
        rig_set(rig, terrain, "resolution", value_integer(5));
        for (int i = 0; i < RIG_MAX_GUESTS; i++) rig_join(rig, (LinkFaults){.duplication = 0.1, .jitter = 0.05});
        for (int round = 0; round < 20; round++) {
            for (int i = 2 * round; i < 2 * round + 2; i++) rig->guests[i].tamper = i & 1 ? damage_tree : damage_motion;
            stir(rig, terrain);
            rig_run(rig, 3);
        }
        for (int i = 0; i < RIG_MAX_GUESTS; i++) {
            const TumbleClient *client = rig->guests[i].client;
            expect_near(read_everything(client), tumble_stat(client, TUMBLE_STAT_INSTANCES), 0);
            closed += tumble_state(client) == TUMBLE_CLOSED && tumble_close_reason(client) == TUMBLE_CLOSE_MALFORMED;
        }
        rig_destroy(rig);
    }
    cr_assert(closed > 100, "only %u noticed", closed);
}

static void pass_through(Guest *guest, bool reliable, Bytes *message) { (void)guest, (void)reliable, (void)message; }

Test(malformed, damaged_reports_harm_only_their_sender) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Guest *vandal = rig_join(rig, (LinkFaults){0}), *other = rig_join(rig, (LinkFaults){0});
    vandal->tamper = pass_through;
    uint32_t refused = 0;
    Bytes report = {0};
    for (int round = 0; round < 20000; round++) {
        if (round % 200 == 0) rig_add_part(rig, vec3((float)round, 0, 0), false), rig_run(rig, 3);
        report.count = 0;
        Wire w = wire_writer(&report);
        wire_ack(&w, &vandal->client->ack);
        wire_vec3(&w, &(Vec3){1, 2, 3});
        mutate(&rig->random, &report);
        Wire body = wire_reader(report.items, report.count);
        refused += !viewer_receive(vandal->viewer, random_below(&rig->random, 5), &body);
    }
    cr_assert(refused > 1000);
    rig_run(rig, 3 + other->client->tick % 3);
    cr_assert(tumble_stat(other->client, TUMBLE_STAT_INSTANCES) == 102);
    array_free(&report);
    rig_destroy(rig);
}

static void put_block(Wire *w, uint32_t kind, const char *bytes, size_t count) {
    uint32_t block = wire_open_block(w, kind);
    bytes_append(w->out, bytes, count);
    wire_close_block(w, block);
}

static void add_future_section(Guest *guest, bool reliable, Bytes *message) {
    (void)guest;
    Wire w = wire_writer(message);
    if (!reliable) put_block(&w, 900, "later", 5);
}

Test(later_release, unknown_things_are_skipped_or_exposed_by_name) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Guest *guest = rig_join(rig, (LinkFaults){0});
    TumbleClient *client = guest->client;
    guest->tamper = add_future_section;
    rig_run(rig, 12);
    core_receive(client, 0, (const uint8_t *)"\x63what", 5);

    Bytes message = {0};
    Wire w = message_begin(&message, MESSAGE_TREE);
    put_block(&w, 700, "record", 6);
    uint32_t record = wire_open_block(&w, RECORD_CLASS);
    wire_text(&w, &(const char *){"Lamp"}, 0);
    wire_put(&w, 1);
    put_block(&w, 77, "aura\0???", 8);
    put_block(&w, TYPE_INTEGER, "watts\0\x50", 7);
    wire_close_block(&w, record);
    record = wire_open_block(&w, RECORD_CREATE);
    wire_id(&w, &(InstanceId){50, 1});
    wire_put(&w, client->replica.classes.count);
    put_block(&w, 20, "field", 5);
    put_block(&w, FIELD_PROPERTY, "!!", 2);
    put_block(&w, FIELD_PROPERTY + 1, "\x78tail", 5);
    wire_close_block(&w, record);
    core_receive(client, 0, message.items, message.count);

    TumbleId lamp = instance_id_pack((InstanceId){50, 1});
    TumbleValue value;
    cr_assert(tumble_state(client) == TUMBLE_JOINED && tumble_tick(client) == 12);
    cr_assert(strcmp(tumble_class(client, lamp), "Lamp") == 0 && tumble_is_a(client, lamp, "Instance"));
    cr_assert(tumble_property(client, lamp, "watts", &value) == TUMBLE_INTEGER && value.integer == 60);
    cr_assert(tumble_property(client, lamp, "aura", &value) == TUMBLE_NIL);
    array_free(&message);
    rig_destroy(rig);
}

static void look_for_secret(Guest *guest, bool reliable, Bytes *message) {
    (void)guest, (void)reliable;
    for (uint32_t i = 0; i + 6 <= message->count; i++)
        if (memcmp(message->items + i, "secret", 6) == 0) cr_assert_fail("a secret reached the wire");
}

Test(secrets, scripts_and_storage_never_reach_the_wire) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    rig_join(rig, (LinkFaults){0})->tamper = look_for_secret;
    rig_run(rig, 6);
    Instance *script = rig_add(rig, class_find("Script", NULL), rig->world->workspace);
    Instance *hidden[] = {script, rig_add(rig, &part_class, script), rig_add(rig, &part_class, rig->world->storage)};
    for (size_t i = 0; i < COUNT_OF(hidden); i++) {
        rig_set(rig, hidden[i], "name", value_string("secret"));
        world_set_attribute(rig->world, hidden[i], "secret", value_string("secret"), NULL);
    }
    rig_join(rig, (LinkFaults){0})->tamper = look_for_secret;
    rig_run(rig, 12);
    for (int i = 0; i < 2; i++) expect_near(tumble_stat(rig->guests[i].client, TUMBLE_STAT_INSTANCES), 2, 0);
    rig_destroy(rig);
}
