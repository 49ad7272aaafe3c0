#include "client/predict/owned.h"

#include "world/assembly_state.h"

#include <stdio.h>
#include <string.h>

/* ---- Hearing of them ---- */

static void forget(Owned *owned, MechanismCopy *mechanism) {
    array_each(MemberCopy, member, &mechanism->members) array_free(&member->properties);
    array_free(&mechanism->members);
    *mechanism = array_pop(&owned->mechanisms);
}

static MechanismCopy *find(const Owned *owned, uint32_t serial) {
    array_each(MechanismCopy, mechanism, &owned->mechanisms)
        if (mechanism->serial == serial && !mechanism->ended) return mechanism;
    return NULL;
}

static void read_member(Owned *owned, uint32_t serial, Wire *w) {
    MemberCopy member = {0};
    wire_owned_member(w, &member.told);
    uint32_t count = 0, members = 0;
    array_each(const MechanismCopy, each, &owned->mechanisms)
        if (!each->ended) count += each->serial != serial, members += each->members.count;
    w->failed |= count >= MECHANISM_MAX_BODIES || members >= OWNED_MAX_MEMBERS;
    if (w->failed) return;
    if (!find(owned, serial)) array_push(&owned->mechanisms, (MechanismCopy){serial});
    MechanismCopy *mechanism = find(owned, serial);
    member.properties_are_new = true;
    array_push(&mechanism->members, member);
}

static void read_properties(MechanismCopy *mechanism, Wire *w) {
    uint32_t number = wire_get(w, UINT32_MAX);
    w->failed |= !mechanism || number >= mechanism->members.count || w->left > OWNED_MAX_PROPERTY_BYTES;
    if (w->failed) return;
    MemberCopy *member = &mechanism->members.items[number];
    member->properties.count = 0;
    if (w->left) bytes_append(&member->properties, w->at, w->left);
    member->properties_are_new = true;
}

static void read_player(Owned *owned, Wire *w) {
    const char *name = "";
    wire_text(w, &name, WORLD_MAX_NAME_BYTES);
    snprintf(owned->name, sizeof owned->name, "%s", name);
}

void owned_read(Owned *owned, Wire *w) {
    owned->messages++;
    Wire record;
    for (uint32_t kind; wire_next_block(w, &kind, &record); w->failed |= record.failed) {
        if (kind == OWNED_PLAYER) read_player(owned, &record);
        if (kind < OWNED_MEMBER || kind > OWNED_END) continue;
        uint32_t serial = wire_get(&record, UINT32_MAX);
        MechanismCopy *mechanism = find(owned, serial);
        if (kind == OWNED_MEMBER)
            read_member(owned, serial, &record);
        else if (kind == OWNED_PROPERTIES)
            read_properties(mechanism, &record);
        else if (mechanism && mechanism->running)
            mechanism->ended = true;
        else if (mechanism)
            forget(owned, mechanism);
    }
}

void owned_free(Owned *owned) {
    while (owned->mechanisms.count) forget(owned, owned->mechanisms.items);
    array_free(&owned->mechanisms);
}

/* ---- Setting them going ---- */

static bool is_part(const MemberCopy *member) { return member->told.kind <= MEMBER_WELDED; }

/* NULL unless the client holds it, and it is what it was said to be. */
static Instance *copy_of(const Colliders *colliders, const MemberCopy *member) {
    Instance *instance = colliders_local(colliders, member->told.id);
    if (!instance || !instance->active) return NULL;
    if (is_part(member))
        return class_is(instance->class, &part_class) && !colliders_lack_mesh((Part *)instance) ? instance : NULL;
    if (!class_is(instance->class, &constraint_class)) return NULL;
    return (constraint_as_joint((Constraint *)instance) != NULL) == (member->told.kind == MEMBER_JOINT) ? instance
                                                                                                        : NULL;
}

static bool is_complete(const MechanismCopy *mechanism, const Colliders *colliders, const OwnedRun *run) {
    uint32_t counts[MEMBER_KIND_COUNT] = {0};
    array_each(const MemberCopy, member, &mechanism->members) {
        if (!copy_of(colliders, member)) return false;
        counts[member->told.kind]++;
    }
    return mechanism->members.items[0].told.kind != MEMBER_WELDED && counts[MEMBER_ROOT] == run->body_count &&
           counts[MEMBER_JOINT] == run->joint_count;
}

static bool is_intact(const MechanismCopy *mechanism, const Colliders *colliders) {
    array_each(const MemberCopy, member, &mechanism->members) {
        const Instance *instance = copy_of(colliders, member);
        if (!instance || !instance_id_equal(instance->id, member->local)) return false;
    }
    return true;
}

/* Nil if it is not among them. The caller releases it. */
static Value told_value(const MemberCopy *member, const char *wanted) {
    Wire w = wire_reader(member->properties.items, member->properties.count), property;
    for (uint32_t type; wire_next_block(&w, &type, &property);) {
        const char *name = "";
        wire_text(&property, &name, WORLD_MAX_NAME_BYTES);
        if (strcmp(name, wanted) == 0) return value_read(&property, type);
    }
    return VALUE_NIL;
}

static void write_properties(Colliders *colliders, MemberCopy *member, Instance *instance) {
    member->properties_are_new = false;
    for (uint32_t i = 0, count = class_property_count(instance->class); i < count; i++) {
        const Property *property = class_property(instance->class, i);
        if (!property_is_for_owner(instance, property)) continue;
        Value told = told_value(member, property->name), value = colliders_local_value(colliders, told);
        /* It may name what has yet to come. */
        member->properties_are_new |= value.type != told.type;
        if (value.type == TYPE_NIL)
            value =
                property->type == TYPE_REFERENCE ? VALUE_NIL : property_default(property, colliders->world->def.metric);
        if (told.type != TYPE_NIL || !property->is_set) world_set(colliders->world, instance, property, value, NULL);
        value_release(told);
    }
}

static void stop(Owned *owned, MechanismCopy *mechanism, Colliders *colliders, const Replica *replica) {
    if (!mechanism->running) return;
    mechanism->running = false;
    owned->running_count--;
    array_each(const MemberCopy, member, &mechanism->members)
        colliders_simulate(colliders, replica, member->told.id, false);
}

/* Welds hold parts as they lie, so all are put in place first. The oldest part of an assembly is its root. */
static void start(Owned *owned, MechanismCopy *mechanism, Colliders *colliders, const Replica *replica,
                  const OwnedBody *bodies) {
    World *world = colliders->world;
    world_flush(world);
    Pose root = POSE_IDENTITY;
    array_each(MemberCopy, member, &mechanism->members) {
        Instance *instance = copy_of(colliders, member);
        if (!instance || !is_part(member)) continue;
        if (member->told.kind == MEMBER_ROOT) root = bodies++->pose;
        Pose pose = member->told.kind == MEMBER_ROOT ? root : pose_mul(root, member->told.frames[0]);
        world_part_teleport(world, (Part *)instance, (Pose){pose.position, quat_unit(pose.orientation)});
        instance->age = member->told.kind == MEMBER_WELDED;
    }
    array_each(MemberCopy, member, &mechanism->members) {
        const Instance *instance = copy_of(colliders, member);
        member->local = instance ? instance->id : NO_INSTANCE;
        member->properties_are_new = true;
        colliders_simulate(colliders, replica, member->told.id, true);
    }
    mechanism->running = true;
    owned->running_count++;
}

/* The tree may be a little ahead of what was told, or behind it. */
static bool is_assembled(const MechanismCopy *mechanism, const World *world) {
    const Part *root = NULL;
    array_each(const MemberCopy, member, &mechanism->members) {
        if (!is_part(member)) continue;
        const Part *part = world_part(world, member->local);
        if (member->told.kind == MEMBER_ROOT) root = part;
        if (!part || !part_is_loose(part) || world_part_root(world, part) != root) return false;
    }
    return true;
}

static void pose_members(const MechanismCopy *mechanism, World *world, const OwnedBody *bodies, const float *angles) {
    array_each(const MemberCopy, member, &mechanism->members) {
        if (member->told.kind != MEMBER_ROOT) continue;
        Part *root = world_part(world, member->local);
        world_part_teleport(world, root, bodies->pose);
        world_part_set_velocity(world, root, bodies++->velocity);
    }
    world_flush(world);
    array_each(const MemberCopy, member, &mechanism->members) {
        if (member->told.kind != MEMBER_JOINT) continue;
        Jointed *jointed = (Jointed *)world_instance(world, member->local);
        float angle = *angles++;
        if (jointed && jointed->joint.generation) jointed_resume(world, jointed, member->told.frames, angle);
    }
}

static void load_run(Owned *owned, Colliders *colliders, const Replica *replica, const OwnedRun *run,
                     const OwnedBody *bodies, const float *angles) {
    MechanismCopy *mechanism = find(owned, run->serial);
    if (!mechanism) return;
    if (!is_complete(mechanism, colliders, run)) {
        stop(owned, mechanism, colliders, replica);
        return;
    }
    if (!mechanism->running) start(owned, mechanism, colliders, replica, bodies);
    array_each(MemberCopy, member, &mechanism->members) {
        Instance *instance = world_instance(colliders->world, member->local);
        if (instance && member->properties_are_new) write_properties(colliders, member, instance);
    }
    world_flush(colliders->world);
    mechanism->jumps = run->jumps;
    if (is_assembled(mechanism, colliders->world))
        pose_members(mechanism, colliders->world, bodies, angles);
    else
        stop(owned, mechanism, colliders, replica);
}

static bool is_in_state(const OwnedState *state, uint32_t serial) {
    for (uint32_t i = 0; i < state->run_count; i++)
        if (state->runs[i].serial == serial) return true;
    return false;
}

static void stop_all_but(Owned *owned, Colliders *colliders, const Replica *replica, const OwnedState *state) {
    for (uint32_t i = owned->mechanisms.count; i--;) {
        MechanismCopy *mechanism = &owned->mechanisms.items[i];
        if (!state || mechanism->ended || !is_in_state(state, mechanism->serial) || !is_intact(mechanism, colliders))
            stop(owned, mechanism, colliders, replica);
        if (mechanism->ended) forget(owned, mechanism);
    }
}

void owned_load(Owned *owned, Colliders *colliders, const Replica *replica) {
    const OwnedState *state = &owned->state;
    stop_all_but(owned, colliders, replica, state);
    uint32_t bodies = 0, joints = 0;
    for (const OwnedRun *run = state->runs; run < state->runs + state->run_count; run++) {
        load_run(owned, colliders, replica, run, state->bodies + bodies, state->angles + joints);
        bodies += run->body_count, joints += run->joint_count;
    }
    world_flush(colliders->world);
}

void owned_stop(Owned *owned, Colliders *colliders, const Replica *replica) {
    stop_all_but(owned, colliders, replica, NULL);
    if (colliders->world) world_flush(colliders->world);
}

void owned_spoil(Owned *owned, InstanceId local) {
    array_each(MechanismCopy, mechanism, &owned->mechanisms)
        array_each(MemberCopy, member, &mechanism->members)
            member->properties_are_new |= instance_id_equal(member->local, local);
}
