#include "tests/replicate/crowd.h"

#include "base/hash.h"
#include "base/job_pool.h"
#include "server/replicate/replicator.h"
#include "world/classes/containers.h"
#include "world/classes/part.h"

enum { VIEWERS = 200, PARTS = 700, TICKS = 60 };

typedef struct Listener {
    Viewer *viewer;
    PhysWorld *physics;
    Ack ack;
    uint64_t hash;
} Listener;

static bool hear(void *context, bool reliable, const uint8_t *bytes, size_t count) {
    (void)reliable;
    Listener *listener = context;
    listener->ack.sequence += bytes[0] == MESSAGE_SNAPSHOT;
    listener->ack.tree_bytes += bytes[0] == MESSAGE_TREE ? count - 1 : 0;
    listener->hash = hash_bytes(listener->hash, bytes, count);
    return true;
}

static void count_collider(void *count, const PhysPlaced *placed) { (void)placed, ++*(uint64_t *)count; }

/* As for a client that predicts. */
static uint32_t look_around(void *context, Bytes *scratch) {
    (void)scratch;
    Listener *listener = context;
    phys_gather(listener->physics, aabb_around(VEC3_ZERO, vec3_splat(50)), (PhysFilter){UINT32_MAX, UINT32_MAX},
                count_collider, &listener->hash);
    return 0;
}

static void report(Listener *listener) {
    Bytes bytes = {0};
    Wire w = wire_writer(&bytes);
    wire_ack(&w, &listener->ack);
    w = wire_reader(bytes.items, bytes.count);
    viewer_receive(listener->viewer, SECTION_ACK, &w);
    viewer_receive(listener->viewer, SECTION_CHECK, &w);
    array_free(&bytes);
}

/* Each names a hidden instance or none. */
static void add_drifter(World *world, uint32_t number, const Instance *hidden) {
    Instance *part = world_new(world, &part_class, NULL);
    world_set_named(world, part, "anchored", value_bool(false), NULL);
    world_set_named(world, part, "position", value_vector(vec3(10.0f * (float)number, 0, 0)), NULL);
    world_set_named(world, part, "velocity", value_vector(vec3(0, 9, (float)(number % 7))), NULL);
    if (number % 9 == 0) world_set_attribute(world, part, "secret", value_reference(hidden->id), NULL);
    world_set_parent(world, part, world->workspace, NULL);
}

uint64_t crowd_outcome(uint32_t threads) {
    Jobs *jobs = job_pool_create(threads);
    World *world = world_create(&(WorldDef){.simulated = true});
    Instance *hidden = world_new(world, &part_class, NULL);
    world_set_parent(world, hidden, world->storage, NULL);
    for (uint32_t i = 0; i < PARTS; i++) add_drifter(world, i, hidden);
    world_flush(world);
    Replicator *replicator = replicator_create(world, &(ReplicatorDef){3, 12000, 256000, 8 << 20, .jobs = jobs});
    world_observe(world, replicator_observer(replicator));
    Listener *listeners = memory_new(VIEWERS, sizeof *listeners);
    for (uint32_t i = 0; i < VIEWERS; i++) {
        listeners[i].viewer = viewer_create(replicator, (Sender){hear, &listeners[i]}, 1172);
        listeners[i].physics = world->physics;
        viewer_set_preface(listeners[i].viewer, (Preface){look_around, &listeners[i]});
        viewer_set_focus(listeners[i].viewer, vec3(20.0f * (float)i, 0, 0));
    }
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        add_drifter(world, PARTS + tick, hidden);
        world_step(world);
        world_flush(world);
        phys_world_settle(world->physics);
        replicator_publish(replicator);
        world_collect(world);
        for (uint32_t i = tick % 4; i < VIEWERS; i += 4) report(&listeners[i]);
    }
    uint64_t hash = HASH_START;
    for (uint32_t i = 0; i < VIEWERS; i++) hash = hash_mix(hash ^ listeners[i].hash);
    world_unobserve(world, replicator);
    replicator_destroy(replicator);
    world_free(world);
    job_pool_destroy(jobs);
    free(listeners);
    return hash;
}
