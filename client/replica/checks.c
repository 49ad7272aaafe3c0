/* Compares the copy with the server's checksums. */
#include "client/api/guard.h"
#include "proto/check.h"

void tumble_set_checking(TumbleClient *client, int32_t on) {
    GUARD_VOID(client, tumble_set_checking(client, on));
    client->checking = on;
}

static uint32_t hash_of(const Replica *replica, const Node *node) {
    uint32_t index = node->id.index, parent = node->parent ? node->parent->id.index : NO_INDEX;
    uint32_t sum = check_hash_instance(node->id, node->class, parent, node->ordinal, &node->place);
    array_each(const Setting, setting, &node->settings) {
        const Named *property = &replica->classes.items[node->class].properties.items[setting->property];
        if (!value_equal(setting->value, property->value))
            sum += check_hash_value(index, property->name, setting->value);
    }
    array_each(const Named, attribute, &node->attributes)
        sum += check_hash_value(index, attribute->name, attribute->value);
    return sum;
}

/* Snapshots may overtake the tree stream, and a pose that they have replaced can no longer be compared. */
static bool pose_agrees(const Replica *replica, const Node *node, uint32_t age, uint32_t hash) {
    if (!node) return false;
    uint32_t tick = replica_tick(replica, replica->tick) - age * replica->snapshot_ticks;
    for (uint32_t i = 0; node->track && i < MOTION_HISTORY; i++) {
        const Sample *sample = &node->track->samples[i];
        if (!age && sample->tick >= tick) return true;
        if (age && sample->tick == tick)
            return check_hash_pose(motion_to_pose(&sample->motion, replica->steps_per_unit)) == hash;
    }
    Pose pose;
    return age || (track_pose(replica, node, UINT32_MAX, &pose) && check_hash_pose(pose) == hash);
}

void core_read_check(TumbleClient *client, Wire *w) {
    const Replica *replica = &client->replica;
    uint32_t first = wire_get(w, WORLD_MAX_INSTANCES), end = wire_get(w, WORLD_MAX_INSTANCES);
    uint32_t difference = wire_get(w, UINT32_MAX);
    for (uint32_t i = first; i < end && i < replica->nodes.count; i++)
        if (replica->nodes.items[i]) difference -= hash_of(replica, replica->nodes.items[i]);
    bool agrees = !difference;
    while (w->left && !w->failed) {
        const Node *node = replica_at(replica, wire_get(w, UINT32_MAX));
        uint32_t age = wire_get(w, MOTION_HISTORY), hash = wire_get(w, UINT32_MAX);
        agrees &= pose_agrees(replica, node, age, hash);
    }
    client->check_count++;
    client->failed_checks += !agrees;
}
