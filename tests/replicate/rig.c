#include "tests/replicate/rig.h"

#include "base/rotation.h"
#include "world/audience.h"
#include "world/classes/player.h"

#include <string.h>

#define RESEND_SECONDS 0.25

Rig *rig_create(WorldDef world, ReplicatorDef def, uint64_t seed) {
    Rig *rig = memory_new(1, sizeof *rig);
    world.simulated = true;
    rig->world = world_create(&world);
    rig->random.state = seed;
    if (!def.snapshot_ticks) def.snapshot_ticks = 3;
    if (!def.budget) def.budget = 24000;
    if (!def.burst) def.burst = 256000;
    if (!def.max_backlog_bytes) def.max_backlog_bytes = 8 << 20;
    rig->replicator = replicator_create(rig->world, &def);
    world_observe(rig->world, replicator_observer(rig->replicator));
    return rig;
}

void rig_destroy(Rig *rig) {
    for (Guest *guest = rig->guests; guest < rig->guests + rig->guest_count; guest++) {
        core_destroy(guest->client);
        link_free(&guest->down);
        link_free(&guest->up);
        array_each(LinkDatagram, message, &guest->reliable) free(message->bytes);
        array_free(&guest->reliable);
    }
    world_unobserve(rig->world, rig->replicator);
    replicator_destroy(rig->replicator);
    world_free(rig->world);
    free(rig);
}

static bool send_down(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    Guest *guest = context;
    if (count > RIG_PAYLOAD) cr_assert_fail("a message of %zu bytes does not fit a datagram", count);
    guest->bytes_down += count + 40;
    Bytes message = {0};
    bytes_append(&message, bytes, count);
    if (guest->tamper) guest->tamper(guest, reliable, &message);
    if (reliable) {
        double due = guest->rig->now + guest->down.faults.latency;
        array_push(&guest->reliable, (LinkDatagram){due, message.items, message.count});
    } else {
        link_send(&guest->down, guest->rig->now, message.items, message.count);
        array_free(&message);
    }
    return true;
}

static bool send_up(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    Guest *guest = context;
    if (!reliable) link_send(&guest->up, guest->rig->now, bytes, count);
    return true;
}

void guest_set_faults(Guest *guest, LinkFaults faults) { guest->down.faults = guest->up.faults = faults; }

Guest *rig_join(Rig *rig, LinkFaults faults) {
    Guest *guest = &rig->guests[rig->guest_count++];
    *guest = (Guest){rig, core_create(&(TumbleOptions){0}), .clock_rate = 1};
    guest->down.random.state = random_bits(&rig->random);
    guest->up.random.state = random_bits(&rig->random);
    guest_set_faults(guest, faults);
    guest->client->sender = (Sender){send_up, guest};
    guest->viewer = viewer_create(rig->replicator, (Sender){send_down, guest}, RIG_PAYLOAD);
    return guest;
}

Guest *rig_join_as_player(Rig *rig, LinkFaults faults, const Part *character) {
    Guest *guest = rig_join(rig, faults);
    guest->player = world_new(rig->world, &player_class, NULL)->id;
    if (character) guest->character = character->instance.id;
    viewer_set_player(guest->viewer, guest->player, guest->character);
    return guest;
}

static void deliver(Guest *guest, LinkDatagram message) {
    core_receive(guest->client, 100 + guest->rig->now * guest->clock_rate, message.bytes, message.count);
    for (TumbleEvent event; core_next_event(guest->client, &event);) guest->event_counts[event.kind]++;
    free(message.bytes);
}

static void deliver_reliable(Guest *guest) {
    double now = guest->rig->now;
    uint32_t done = 0;
    array_each(LinkDatagram, message, &guest->reliable) {
        if (message->due <= now && random_unit(&guest->down.random) < guest->down.faults.loss)
            message->due = now + RESEND_SECONDS;
        else if (message->due <= now)
            message->due = INFINITY; /* it is here */
    }
    for (; done < guest->reliable.count && isinf(guest->reliable.items[done].due); done++)
        deliver(guest, guest->reliable.items[done]);
    guest->reliable.count -= done;
    if (done)
        memmove(guest->reliable.items, guest->reliable.items + done, guest->reliable.count * sizeof(LinkDatagram));
}

static void run_clients(Rig *rig) {
    for (Guest *guest = rig->guests; guest < rig->guests + rig->guest_count; guest++) {
        if (guest->paused) continue;
        deliver_reliable(guest);
        for (LinkDatagram message; link_receive(&guest->down, rig->now, &message);) deliver(guest, message);
        core_report(guest->client);
        timeline_advance(&guest->client->timeline, 100 + rig->now * guest->clock_rate);
    }
}

static void read_reports(Guest *guest) {
    for (LinkDatagram report; link_receive(&guest->up, guest->rig->now, &report); free(report.bytes)) {
        Wire w = wire_reader(report.bytes, report.count), section;
        wire_get(&w, UINT32_MAX);
        for (uint32_t kind; wire_next_block(&w, &kind, &section);)
            if (!viewer_receive(guest->viewer, kind, &section) && !guest->tamper)
                cr_assert_fail("a report was refused");
    }
}

void rig_run(Rig *rig, uint32_t ticks) {
    for (uint32_t i = 0; i < ticks; i++) {
        rig->now += 1.0 / TICKS_PER_SECOND;
        for (uint32_t guest = 0; guest < rig->guest_count; guest++) read_reports(&rig->guests[guest]);
        world_step(rig->world);
        phys_world_clear_touches(rig->world->physics);
        world_flush(rig->world);
        replicator_publish(rig->replicator);
        world_collect(rig->world);
        run_clients(rig);
    }
}

void rig_stall(Rig *rig, uint32_t ticks) {
    for (uint32_t i = 0; i < ticks; i++) {
        rig->now += 1.0 / TICKS_PER_SECOND;
        run_clients(rig);
    }
}

Instance *rig_add(Rig *rig, const Class *class, Instance *parent) {
    Instance *instance = world_new(rig->world, class, NULL);
    world_set_parent(rig->world, instance, parent, NULL);
    return instance;
}

void rig_set(Rig *rig, void *instance, const char *property, Value value) {
    Error err;
    if (!world_set(rig->world, instance, class_find_property(((Instance *)instance)->class, property, NULL), value,
                   &err))
        cr_assert_fail("%s: %s", property, err.text);
}

Part *rig_add_part(Rig *rig, Vec3 position, bool anchored) {
    Instance *part = rig_add(rig, &part_class, NULL);
    rig_set(rig, part, "position", value_vector(position));
    rig_set(rig, part, "anchored", value_bool(anchored));
    world_set_parent(rig->world, part, rig->world->workspace, NULL);
    return (Part *)part;
}

Pose guest_pose_at(const Guest *guest, const void *part, double time) {
    TumblePose found;
    if (!tumble_pose_at(guest->client, id_of(part), time, &found)) cr_assert_fail("the client has no pose for a part");
    Pose pose;
    memcpy(&pose, &found, sizeof pose);
    return pose;
}

double degrees_between(Quat a, Quat b) {
    return vec3_length(quat_to_rotation_vector(quat_mul(quat_inverse(a), b))) / RADIANS_PER_DEGREE;
}

static bool may_see(const Guest *guest, const Instance *instance) {
    const World *world = guest->rig->world;
    for (const Class *class = instance->class; class; class = class->base)
        if (class->flags & CLASS_SERVER_ONLY) return false;
    if (instance == world->workspace || instance == world->storage || instance == world->players) return true;
    if (instance->destroyed || instance->replication == REPLICATE_NEVER) return false;
    if (instance->replication == REPLICATE_CHOSEN && !world_audience_has(instance, guest->player)) return false;
    const Instance *parent = world_at(world, instance->parent);
    const Property *shared = class_find_property(instance->class, "shared", NULL);
    if (parent == world->storage) return shared && world_get(world, instance, shared).boolean;
    return parent && may_see(guest, parent);
}

static bool is_due(const Guest *guest, const Instance *instance) {
    const World *world = guest->rig->world;
    float radius = world_workspace(world)->streaming_radius;
    if (radius == 0 || !guest->player.generation || !instance->active || instance == world->workspace) return true;
    for (const Instance *above = instance; above != world->workspace; above = world_at(world, above->parent))
        if (above->replication == REPLICATE_ALWAYS) return true;
    if (!class_is(instance->class, &part_class)) return guest_holds(guest, world_at(world, instance->parent));
    const Part *character = world_part(world, guest->character);
    Vec3 center = character ? world_part_pose(world, character).position : guest->client->focus;
    return vec3_distance(world_part_pose(world, (const Part *)instance).position, center) <= radius;
}

static Value alive(const World *world, Value value) {
    return value.type == TYPE_REFERENCE && !world_instance(world, value.reference) ? VALUE_NIL : value;
}

/* A client may have kept a reference from when it could see the target. */
static void expect_same_value(const Guest *guest, const char *path, const char *name, Value truth, const Value *copy) {
    const World *world = guest->rig->world;
    Value held = alive(world, copy ? *copy : VALUE_NIL);
    truth = alive(world, truth);
    if (truth.type == TYPE_REFERENCE && !held.type && !may_see(guest, world_instance(world, truth.reference))) return;
    if (!value_equal(truth, held)) cr_assert_fail("%s.%s differs on the client", path, name);
}

static void expect_same_pose(const Guest *guest, const Part *part, const char *path) {
    const World *world = guest->rig->world;
    Pose truth = world_part_pose(world, part), copy = guest_pose_at(guest, part, INFINITY);
    bool welded = part->instance.active && world_part_root(world, part) != part;
    if (part->anchored && !welded && !guest->mid_motion && !pose_equal(truth, copy))
        cr_assert_fail("%s is not exactly in place", path);
    /* Half a step on each axis, and what the root's turn does at the end of the offset. */
    double reach = welded ? vec3_length(world_part_offset(world, part).position) : 0;
    double tolerance = 0.87 / 128 * world_stud(world) + reach * 0.3 * RADIANS_PER_DEGREE + welded * 1e-4;
    expect_vec3_at(__FILE__, __LINE__, path, copy.position, truth.position, tolerance);
    expect_near_at(__FILE__, __LINE__, path, degrees_between(copy.orientation, truth.orientation), 0, 0.3);
}

static void expect_same_instance(const Guest *guest, const Instance *instance) {
    const World *world = guest->rig->world;
    const Replica *replica = &guest->client->replica;
    const Node *node = replica_node(replica, instance->id);
    char path[WORLD_PATH_BYTES], copy_path[WORLD_PATH_BYTES];
    world_path(world, instance, path);
    tumble_path(guest->client, id_of(instance), copy_path, sizeof copy_path);
    if (!node || strcmp(path, copy_path) != 0) cr_assert_fail("%s is \"%s\" on the client", path, copy_path);
    const Instance *parent = world_at(world, instance->parent);
    if (tumble_parent(guest->client, id_of(instance)) != (parent ? id_of(parent) : 0))
        cr_assert_fail("%s has another parent", path);
    for (uint32_t i = 0; i < class_property_count(instance->class); i++) {
        const Property *row = class_property(instance->class, i);
        Value truth = row->flags & PROPERTY_REPLICATED ? world_get(world, instance, row) : VALUE_NIL;
        expect_same_value(guest, path, row->name, truth, replica_property(replica, node, row->name));
    }
    for (uint32_t i = 0; instance->attributes && i < instance->attributes->count; i++) {
        const Attribute *attribute = &instance->attributes->items[i];
        const Value *copy = NULL;
        array_each(const Named, held, &node->attributes)
            if (strcmp(held->name, attribute->name) == 0) copy = &held->value;
        expect_same_value(guest, path, attribute->name, attribute->value, copy);
    }
    array_each(const Named, attribute, &node->attributes)
        if (!world_get_attribute(instance, attribute->name).type) cr_assert_fail("%s keeps %s", path, attribute->name);
    if (class_is(instance->class, &part_class)) expect_same_pose(guest, (const Part *)instance, path);
}

void expect_same_world(const Guest *guest) {
    const World *world = guest->rig->world;
    cr_assert(guest->client->state == TUMBLE_JOINED, "in state %d: %s", guest->client->state,
              guest->client->close_text);
    uint32_t count = 0;
    array_each(Instance *, instance, &world->instances) {
        if (!*instance || !may_see(guest, *instance)) continue;
        if (!guest_holds(guest, *instance) && !is_due(guest, *instance)) continue;
        expect_same_instance(guest, *instance);
        count++;
    }
    expect_near(tumble_stat(guest->client, TUMBLE_STAT_INSTANCES), count, 0);
    expect_near(tumble_stat(guest->client, TUMBLE_STAT_CHECKS_FAILED), 0, 0);
}
