#include "world/ownership.h"

#include "world/assembly_state.h"
#include "world/character/character.h"

#include <string.h>

enum { MAX_LINKS = 4 * MECHANISM_MAX_CONSTRAINTS }; /* those of constraints that do not act count too */

static bool holds(const World *world, const Mechanism *mechanism, const Part *part) {
    const Part *root = world_part_root(world, part);
    for (uint32_t i = 0; i < mechanism->body_count; i++)
        if (mechanism->roots[i] == root) return true;
    return false;
}

static bool is_carried(const World *world, const Part *part) {
    return part && world_part_root(world, part)->is_character;
}

static bool add_assembly(const World *world, Mechanism *mechanism, const Part *part) {
    if (!part || !part_is_loose(part) || is_carried(world, part) || holds(world, mechanism, part)) return true;
    if (mechanism->body_count == MECHANISM_MAX_BODIES) return false;
    const Part *root = mechanism->roots[mechanism->body_count++] = world_part_root(world, part);
    for (const Part *each = root; each; each = world_part_next(root, each)) {
        if (mechanism->part_count == MECHANISM_MAX_PARTS) return false;
        mechanism->parts[mechanism->part_count++] = each;
    }
    return true;
}

static bool add_jointed(const World *world, Mechanism *mechanism) {
    for (uint32_t i = 0, links = 0; i < mechanism->part_count; i++) {
        for (const ConstraintLink *link = mechanism->parts[i]->links; link; link = link->next) {
            const Constraint *constraint = link->constraint;
            if (++links > MAX_LINKS) return false;
            if (constraint_kind(constraint)->welds || constraint_kind(constraint) == &no_collision_class) continue;
            if (!add_assembly(world, mechanism, constraint->ends[link == &constraint->links[0]])) return false;
        }
    }
    return true;
}

static bool add_constraints(const World *world, Mechanism *mechanism) {
    for (uint32_t i = 0; i < mechanism->part_count; i++) {
        for (const ConstraintLink *link = mechanism->parts[i]->links; link; link = link->next) {
            const Constraint *constraint = link->constraint;
            if (!constraint->ends[0] || is_carried(world, constraint->ends[0]) ||
                is_carried(world, constraint->ends[1]) ||
                (link != &constraint->links[0] && holds(world, mechanism, constraint->ends[0])))
                continue;
            if (mechanism->constraint_count == MECHANISM_MAX_CONSTRAINTS) return false;
            mechanism->constraints[mechanism->constraint_count++] = constraint;
            mechanism->joint_count += constraint_as_joint(constraint) != NULL;
        }
    }
    return mechanism->joint_count <= MECHANISM_MAX_JOINTS;
}

bool mechanism_find(const World *world, const Part *start, Mechanism *mechanism, Error *err) {
    mechanism->body_count = mechanism->part_count = mechanism->constraint_count = mechanism->joint_count = 0;
    if (!part_is_loose(start) || is_carried(world, start))
        return fail(err, "only a loose assembly can be owned, and %s is %s", start->instance.name,
                    start->anchored            ? "anchored"
                    : is_carried(world, start) ? "welded to a character"
                                               : "welded to an anchored part");
    return (add_assembly(world, mechanism, start) && add_jointed(world, mechanism) &&
            add_constraints(world, mechanism)) ||
           fail(err,
                "%s and what is jointed to it are too much to own: at most %d assemblies, %d parts, %d joints and "
                "%d constraints in all",
                start->instance.name, MECHANISM_MAX_BODIES, MECHANISM_MAX_PARTS, MECHANISM_MAX_JOINTS,
                MECHANISM_MAX_CONSTRAINTS);
}

static Player *driver_on(const World *world, const Part *part) {
    if (part->instance.class != &vehicle_seat_class) return NULL;
    const Character *sitter = world_character(world, ((const Seat *)part)->occupant);
    return sitter ? (Player *)world_instance(world, sitter->player) : NULL;
}

/* Where joining has brought several claims together, the strongest kind wins, and of those the oldest part's. */
Player *mechanism_owner(const World *world, const Mechanism *mechanism) {
    enum { NEAREST, CHOSEN, DRIVING } best_rank = NEAREST, rank;
    Player *best = NULL;
    uint64_t best_age = 0;
    for (uint32_t i = 0; i < mechanism->part_count; i++) {
        const Part *part = mechanism->parts[i];
        const PartRare *rare = part_rare(part);
        if (rare->ownership == OWNERSHIP_SERVER) return NULL;
        Player *player = driver_on(world, part);
        rank = player ? DRIVING : rare->ownership == OWNERSHIP_AUTO ? NEAREST : CHOSEN;
        if (!player) player = (Player *)world_instance(world, rare->network_owner);
        if (!player || (best && (rank < best_rank || (rank == best_rank && part->instance.age > best_age)))) continue;
        best = player, best_rank = rank, best_age = part->instance.age;
    }
    return best;
}

static void mark(World *world, Part *part, Ownership ownership, InstanceId owner) {
    if (part_rare(part)->ownership != ownership)
        world_set_named(world, &part->instance, "networkOwnership", value_string(ownership_names[ownership]), NULL);
    if (!instance_id_equal(part_rare(part)->network_owner, owner))
        ((PartRare *)world_own_rare(&part->instance))->network_owner = owner;
}

/* Other parts that are `auto` stay so, for when they come off. */
void mechanism_assign(World *world, const Mechanism *mechanism, Part *part, Ownership ownership, const Player *owner) {
    for (uint32_t i = 0; i < mechanism->part_count; i++) {
        Part *other = (Part *)world->instances.items[mechanism->parts[i]->instance.id.index];
        bool stays = ownership == OWNERSHIP_AUTO && part_rare(other)->ownership == OWNERSHIP_AUTO;
        if (!instance_id_equal(other->instance.id, part->instance.id))
            mark(world, other, stays ? OWNERSHIP_AUTO : OWNERSHIP_DRIVER, NO_INSTANCE);
    }
    mark(world, part, ownership, owner ? owner->instance.id : NO_INSTANCE);
}

void ownership_choose(World *world, Part *part, Ownership ownership, Player *owner) {
    mark(world, part, ownership, owner ? owner->instance.id : NO_INSTANCE);
    if (!owner) return;
    InstanceId kept[PLAYER_MAX_CHOSEN] = {part->instance.id};
    for (uint32_t i = 0, count = 1; i < PLAYER_MAX_CHOSEN && count < PLAYER_MAX_CHOSEN; i++) {
        const Part *other = world_part(world, owner->chosen[i]);
        if (other && other != part && instance_id_equal(part_rare(other)->network_owner, owner->instance.id))
            kept[count++] = owner->chosen[i];
    }
    memcpy(owner->chosen, kept, sizeof kept);
}

/* A mover reads its properties in each step, so they need no effects. Only the server breaks things. */
bool property_is_for_owner(const Instance *instance, const Property *property) {
    return !(property->flags & (PROPERTY_REPLICATED | PROPERTY_READ_ONLY | PROPERTY_DERIVED)) &&
           (property->effects || class_is(instance->class, &constraint_class)) &&
           strncmp(property->name, "break", strlen("break")) != 0;
}
