/* What the solver carries from one step to the next, saved and put back for a rollback. */
#include "physics/dynamics/sleep.h"
#include "physics/dynamics/world.h"

#include <string.h>

typedef struct BodyMemory {
    BodyId id;
    uint8_t level_score, spin_level;
    bool flying, stacked;
} BodyMemory;

typedef struct JointMemory {
    JointId id;
    Vec3 held_force, held_torque, friction_torque;
    float forces[COORDINATE_COUNT][3];
} JointMemory;

typedef struct PairMemory {
    ColliderId colliders[2];
    uint16_t flags;
    uint8_t contact_count;
} PairMemory;

struct PhysMemory {
    Array(BodyMemory) bodies;
    Array(JointMemory) joints;
    Array(PairMemory) pairs;
    Array(Contact) contacts; /* theirs, one after another */
};

/* Contacts mean the same only while these do. */
enum { LAYOUT = PAIR_SOLID | PAIR_FLIPPED | PAIR_COMPOUND };

static void save_joint(const PhysWorld *physics, uint32_t index, PhysMemory *memory) {
    const JointRecord *record = &physics->joint_records.items[index];
    JointMemory saved = {{index, ids_generation(&physics->joint_ids, index)},
                         record->held_force,
                         record->held_torque,
                         record->friction_torque};
    for (int i = 0; i < COORDINATE_COUNT; i++) {
        const JointCoordinate *each = &record->coordinates[i];
        memcpy(saved.forces[i], (float[]){each->power_force, each->limit_force, each->spring_force},
               sizeof saved.forces[i]);
    }
    array_push(&memory->joints, saved);
}

static void save_pair(const PhysWorld *physics, const Pair *pair, PhysMemory *memory) {
    if ((pair->flags & PAIR_DEAD) || !pair->contact_count) return;
    PairMemory saved = {.flags = pair->flags & LAYOUT, .contact_count = pair->contact_count};
    for (int side = 0; side < 2; side++)
        saved.colliders[side] =
            (ColliderId){pair->colliders[side], ids_generation(&physics->collider_ids, pair->colliders[side])};
    array_push(&memory->pairs, saved);
    for (uint32_t i = 0; i < pair->contact_count; i++)
        array_push(&memory->contacts, physics->contacts.items[pair->first_contact + i]);
}

PhysMemory *phys_memory_save(const PhysWorld *physics, PhysMemory *memory) {
    if (!memory) memory = memory_new(1, sizeof *memory);
    memory->bodies.count = memory->joints.count = memory->pairs.count = memory->contacts.count = 0;
    array_each(const uint32_t, index, &physics->awake) {
        if (*index == NO_INDEX || !body_is_loose(physics, *index)) continue;
        const BodyStatus *status = &physics->statuses.items[*index];
        array_push(&memory->bodies, (BodyMemory){{*index, ids_generation(&physics->body_ids, *index)},
                                                 status->level_score,
                                                 status->spin_level,
                                                 physics->bodies.items[*index].flying,
                                                 status->stacked});
    }
    array_each(const uint32_t, index, &physics->active_joints) save_joint(physics, *index, memory);
    array_each(const uint32_t, index, &physics->pair_index.active)
        save_pair(physics, &physics->pairs.items[*index], memory);
    return memory;
}

static void recall_body(PhysWorld *physics, const BodyMemory *saved) {
    if (!ids_valid(&physics->body_ids, saved->id.index, saved->id.generation)) return;
    BodyStatus *status = &physics->statuses.items[saved->id.index];
    status->level_score = saved->level_score;
    status->spin_level = saved->spin_level;
    status->stacked = saved->stacked;
    physics->bodies.items[saved->id.index].flying = saved->flying;
    body_edit(physics, saved->id.index, CHANGED_SHAPE);
    each_collider(physics, i, &physics->bodies.items[saved->id.index])
        each_edge(&physics->pair_index.edges, edge, physics->colliders.items[i].first_pair)
            physics->pairs.items[edge / 2].contact_count = 0;
}

static void recall_joint(PhysWorld *physics, const JointMemory *saved) {
    if (!ids_valid(&physics->joint_ids, saved->id.index, saved->id.generation)) return;
    JointRecord *record = &physics->joint_records.items[saved->id.index];
    record->held_force = saved->held_force;
    record->held_torque = saved->held_torque;
    record->friction_torque = saved->friction_torque;
    for (int i = 0; i < COORDINATE_COUNT; i++) {
        JointCoordinate *each = &record->coordinates[i];
        each->power_force = saved->forces[i][0], each->limit_force = saved->forces[i][1];
        each->spring_force = saved->forces[i][2];
    }
}

/* The next step finds the pair's contacts anew, and these pass their forces on to them. */
static void recall_pair(PhysWorld *physics, const PairMemory *saved, const Contact *contacts) {
    for (int side = 0; side < 2; side++)
        if (!ids_valid(&physics->collider_ids, saved->colliders[side].index, saved->colliders[side].generation)) return;
    uint32_t first = saved->colliders[0].index, second = saved->colliders[1].index;
    uint32_t index = map_get(&physics->pair_index.by_colliders, map_key_unordered(first, second));
    if (index == NO_INDEX) return;
    Pair *pair = &physics->pairs.items[index];
    if ((pair->flags & LAYOUT) != saved->flags || !(pair->flags & PAIR_EDITED)) return;
    if (pair->first_contact == NO_INDEX) pair->first_contact = contacts_take(physics, pair->flags & PAIR_COMPOUND);
    pair->contact_count = saved->contact_count;
    memcpy(&physics->contacts.items[pair->first_contact], contacts, saved->contact_count * sizeof *contacts);
}

void phys_memory_recall(PhysWorld *physics, const PhysMemory *memory) {
    array_each(const BodyMemory, saved, &memory->bodies) recall_body(physics, saved);
    array_each(const JointMemory, saved, &memory->joints) recall_joint(physics, saved);
    boxes_refresh(physics);
    boxes_find_pairs(physics);
    const Contact *contacts = memory->contacts.items;
    array_each(const PairMemory, saved, &memory->pairs) {
        recall_pair(physics, saved, contacts);
        contacts += saved->contact_count;
    }
}

void phys_memory_free(PhysMemory *memory) {
    if (!memory) return;
    array_free(&memory->bodies);
    array_free(&memory->joints);
    array_free(&memory->pairs);
    array_free(&memory->contacts);
    memory_free(memory);
}
