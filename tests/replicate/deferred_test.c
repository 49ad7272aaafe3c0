/* Values that are written faster than a client's budget carries them, and references to what it may not see. */
#include "tests/replicate/rig.h"
#include "world/audience.h"
#include "world/classes/script.h"
#include "world/classes/terrain.h"

enum { BUDGET = 24000, MOST_PARTS = 1000 };

typedef struct Scribbler {
    Rig *rig;
    Instance *parts[MOST_PARTS];
    uint32_t count;
} Scribbler;

static Scribbler begin(uint32_t count, ReplicatorDef def) {
    Scribbler scribbler = {rig_create((WorldDef){0}, def, count), .count = count};
    for (uint32_t i = 0; i < count; i++)
        scribbler.parts[i] = &rig_add_part(scribbler.rig, vec3(5 * (float)i, 0, 0), true)->instance;
    return scribbler;
}

/* Each part gets the tick as an attribute, in every `period`-th tick. */
static void scribble(const Scribbler *scribbler, uint32_t ticks, uint32_t period) {
    World *world = scribbler->rig->world;
    while (ticks--) {
        for (uint32_t i = 0; world->tick % period == 0 && i < scribbler->count; i++)
            world_set_attribute(world, scribbler->parts[i], "tick", value_integer((int64_t)world->tick), NULL);
        rig_run(scribbler->rig, 1);
    }
}

static int64_t ticks_behind(const Guest *guest, const Instance *part) {
    TumbleValue value;
    cr_assert(tumble_attribute(guest->client, id_of(part), "tick", &value) == TUMBLE_INTEGER);
    return (int64_t)guest->rig->world->tick - value.integer;
}

Test(deferred, the_budget_holds_and_every_value_stays_recent) {
    static const uint32_t cases[][2] = {{20, 1}, {100, 1}, {1000, 1}, {1000, 20}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scribbler scribbler = begin(cases[i][0], (ReplicatorDef){0});
        Guest *guest = rig_join(scribbler.rig, (LinkFaults){.latency = 0.03});
        guest->client->checking = true;
        scribble(&scribbler, 120, cases[i][1]);
        cr_assert(guest->client->state == TUMBLE_JOINED);
        uint64_t before = guest->bytes_down;
        scribble(&scribbler, 300, cases[i][1]);
        cr_assert(guest->bytes_down - before <= 5 * BUDGET, "%d bytes", (int)(guest->bytes_down - before));
        /* A record takes 14 bytes, and all of them fit in the tree's half of the budget in so many ticks. */
        for (uint32_t part = 0; part < scribbler.count; part++)
            cr_assert(ticks_behind(guest, scribbler.parts[part]) <=
                      10 + cases[i][1] + scribbler.count * 14 * 60 / (BUDGET / 2));
        rig_run(scribbler.rig, 90);
        expect_same_world(guest);
        rig_destroy(scribbler.rig);
    }
}

Test(deferred, a_join_finishes_without_a_burst_rate) {
    Scribbler scribbler = begin(1000, (ReplicatorDef){.burst = 1});
    Guest *guest = rig_join(scribbler.rig, (LinkFaults){.loss = 0.05, .latency = 0.05});
    scribble(&scribbler, 20 * TICKS_PER_SECOND, 1);
    cr_assert(guest->client->state == TUMBLE_JOINED && !viewer_is_too_slow(guest->viewer));
    rig_destroy(scribbler.rig);
}

Test(deferred, a_reliable_event_finds_the_values_of_what_it_names_and_those_written_once) {
    Scribbler scribbler = begin(1000, (ReplicatorDef){0});
    Rig *rig = scribbler.rig;
    Instance *remote = rig_add(rig, &remote_event_class, rig->world->workspace);
    Guest *guest = rig_join(rig, (LinkFaults){0});
    scribble(&scribbler, 180, 1);
    for (uint32_t i = 0; i < scribbler.count; i += 333) {
        RemoteValue named = {.value = value_reference(scribbler.parts[i]->id)};
        replicator_post(rig->replicator, NULL, &(RemoteMessage){remote->id, &named, 1}, true);
        Instance *once = i ? rig->world->storage : rig->world->workspace;
        if (i < 400) world_set_attribute(rig->world, once, "tick", value_integer((int64_t)rig->world->tick), NULL);
        uint32_t heard = guest->event_counts[TUMBLE_EVENT_REMOTE], ticks = 0;
        for (; guest->event_counts[TUMBLE_EVENT_REMOTE] == heard; ticks++) scribble(&scribbler, 1, 1);
        cr_assert(ticks <= 3 && ticks_behind(guest, scribbler.parts[i]) <= ticks);
        cr_assert(i >= 400 || ticks_behind(guest, once) == ticks);
    }
    rig_destroy(rig);
}

Test(deferred, terrain_that_is_sculpted_and_resampled_all_the_time_ends_up_the_same) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    Terrain *terrain = (Terrain *)rig_add(rig, &terrain_class, rig->world->workspace);
    cr_assert(world_terrain_generate(rig->world, terrain, 7, 0.5f, NULL));
    Guest *guest = rig_join(rig, (LinkFaults){.loss = 0.05, .latency = 0.03});
    for (int tick = 0; tick < 600; tick++) {
        if (tick % 250 == 100) rig_set(rig, terrain, "resolution", value_integer(60 + tick / 20));
        float x = random_between(&rig->random, -100, 100), z = random_between(&rig->random, -100, 100);
        cr_assert(world_terrain_sculpt(rig->world, terrain, x, z, 20, 0.5f, SCULPT_RAISE, NULL));
        rig_run(rig, 1);
    }
    rig_run(rig, 300);
    expect_same_world(guest);
    rig_destroy(rig);
}

static bool names(const Guest *guest, const Instance *holder) {
    return replica_node(&guest->client->replica, holder->id)->attributes.count;
}

Test(references, to_a_hidden_instance_are_nil_until_it_is_shown) {
    Rig *rig = rig_create((WorldDef){0}, (ReplicatorDef){0}, 1);
    World *world = rig->world;
    Instance *holder = rig_add(rig, &folder_class, world->workspace),
             *secret = rig_add(rig, &folder_class, world->workspace);
    rig_set(rig, secret, "replication", value_string("chosen"));
    Guest *early = rig_join_as_player(rig, (LinkFaults){0}, NULL),
          *chosen = rig_join_as_player(rig, (LinkFaults){0}, NULL);
    world_audience_set(world, secret, chosen->player, true);
    rig_run(rig, 12);
    world_set_attribute(world, holder, "secret", value_reference(secret->id), NULL);
    rig_run(rig, 6);
    Guest *late = rig_join_as_player(rig, (LinkFaults){0}, NULL);
    rig_run(rig, 12);
    cr_assert(names(chosen, holder) && !names(early, holder) && !names(late, holder));
    world_audience_set(world, secret, late->player, true);
    rig_run(rig, 6);
    cr_assert(names(late, holder) && !names(early, holder));
    rig_set(rig, secret, "replication", value_string("auto"));
    rig_run(rig, 6);
    cr_assert(names(early, holder));
    rig_destroy(rig);
}
