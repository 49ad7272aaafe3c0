#include "server/recording/digest.h"

#include "base/hash.h"

#include <string.h>

static uint64_t add_text(uint64_t hash, const char *text) { return hash_bytes(hash, text, strlen(text) + 1); }

static uint64_t add_pair(uint64_t hash, float first, float second) {
    uint32_t bits[2];
    memcpy(bits, (float[]){first, second}, sizeof bits);
    return hash_mix(hash + ((uint64_t)bits[1] << 32 | bits[0]));
}

static uint64_t add_vector(uint64_t hash, Vec3 v) { return add_pair(add_pair(hash, v.x, v.y), v.z, 0); }

static uint64_t add_pose(uint64_t hash, Pose pose) {
    Quat q = pose.orientation;
    return add_pair(add_pair(add_vector(hash, pose.position), q.x, q.y), q.z, q.w);
}

/* Lists are too long to read at each edit. */
static uint64_t add_value(const World *world, uint64_t hash, Value value) {
    uint64_t bits;
    switch (value.type) {
    case TYPE_BOOL: return hash + value.boolean;
    case TYPE_INTEGER: return hash + (uint64_t)value.integer;
    case TYPE_NUMBER: memcpy(&bits, &value.number, sizeof bits); return hash + bits;
    case TYPE_STRING: return add_text(hash, value.string);
    case TYPE_VECTOR: return add_vector(hash, value.vector);
    case TYPE_QUAT: return add_pose(hash, (Pose){.orientation = value.quat});
    case TYPE_POSE: return add_pose(hash, value.pose);
    case TYPE_COLOR: return hash + value.color;
    case TYPE_REFERENCE: {
        const Instance *target = world_instance(world, value.reference);
        return target ? add_text(hash, target->name) : hash;
    }
    default: return hash;
    }
}

/* Properties count only under `workspace`, since making a clone or a character writes all that its release has. */
static void notice(void *context, const World *world, const Change *change) {
    const Instance *instance = change->instance;
    const Property *property = change->property;
    if (change->kind == CHANGE_ATTRIBUTE) {
        uint64_t hash = add_text(add_text(HASH_START, instance->name), change->attribute);
        *(uint64_t *)context += hash_mix(add_value(world, hash, world_get_attribute(instance, change->attribute)));
    } else if (change->kind == CHANGE_PROPERTY && instance->active && !(property->flags & PROPERTY_READ_ONLY)) {
        uint64_t hash = add_text(add_text(HASH_START, instance->name), property->name);
        *(uint64_t *)context += hash_mix(add_value(world, hash, world_get(world, instance, property)));
    } else if ((change->kind == CHANGE_PARENT && instance->active) || change->kind == CHANGE_DESTROYED) {
        *(uint64_t *)context += hash_mix(add_text(HASH_START + (change->kind == CHANGE_PARENT), instance->name));
    }
}

WorldObserver digest_observer(uint64_t *edits) { return (WorldObserver){notice, edits}; }

Digest digest_take(const Sim *sim, uint64_t *edits) {
    const World *world = sim_world(sim);
    uint64_t sums[DIGEST_KINDS] = {[DIGEST_EDITS] = *edits};
    *edits = 0;
    PhysEvents events = phys_world_events(world->physics);
    for (uint32_t i = 0; i < events.move_count; i++) sums[DIGEST_BODIES] += add_pose(HASH_START, events.moves[i].pose);
    array_each(Character *, member, &world->crowd->members)
        sums[DIGEST_CHARACTERS] +=
            add_vector(add_pose(HASH_START, character_pose(world, *member)), mover_velocity(&(*member)->state));
    const ScriptsReport *report = &sim_report(sim)->scripts;
    for (uint32_t i = 0; i < report->line_count; i++)
        if (report->lines[i].kind == LINE_PRINT)
            sums[DIGEST_PRINTS] = hash_mix(add_text(HASH_START + sums[DIGEST_PRINTS], report->lines[i].text));
    Digest digest;
    for (int kind = 0; kind < DIGEST_KINDS; kind++) digest.of[kind] = (uint32_t)(sums[kind] ^ sums[kind] >> 32);
    return digest;
}

const char *digest_subject(DigestKind kind) {
    static const char *const subjects[DIGEST_KINDS] = {"the motion of parts", "the motion of characters",
                                                       "edits to the world", "what scripts print"};
    return subjects[kind];
}
