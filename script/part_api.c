/* What scripts can do with parts and models, and the events of the step. */
#include "base/rotation.h"
#include "script/bindings.h"
#include "world/assembly.h"
#include "world/character/crowd.h"
#include "world/character/forces.h"
#include "world/character/proxy.h"
#include "world/classes/containers.h"
#include "world/constraint.h"
#include "world/ownership.h"

static Part *self(lua_State *lua) {
    sandbox_charge(lua, WORK_WRITE);
    pay_for_flush(lua);
    return check_instance(lua, 1, &part_class);
}

static Part *simulated_self(lua_State *lua) { return check_may(lua, self(lua), DEED_SIMULATE); }

static int teleport(lua_State *lua) {
    Part *part = check_may(lua, self(lua), DEED_WRITE);
    Pose pose = check_place(lua, 2, world_part_pose(world_of(lua), part).orientation);
    if (!lua_isnoneornil(lua, 3)) pose.orientation = quat_from_degrees(check_finite_vector(lua, 3));
    world_part_teleport(world_of(lua), part, pose);
    return 0;
}

static int push_at(lua_State *lua, void (*apply)(World *, Part *, Vec3, const Vec3 *)) {
    Part *part = simulated_self(lua);
    bool centred = lua_isnoneornil(lua, 3);
    Vec3 push = check_finite_vector(lua, 2), at = centred ? VEC3_ZERO : check_place(lua, 3, QUAT_IDENTITY).position;
    apply(world_of(lua), part, push, centred ? NULL : &at);
    return 0;
}

static int twist(lua_State *lua, void (*apply)(World *, Part *, Vec3)) {
    Part *part = simulated_self(lua);
    apply(world_of(lua), part, check_finite_vector(lua, 2));
    return 0;
}

static int apply_impulse(lua_State *lua) { return push_at(lua, world_part_apply_impulse); }
static int apply_force(lua_State *lua) { return push_at(lua, world_part_apply_force); }
static int apply_angular_impulse(lua_State *lua) { return twist(lua, world_part_apply_angular_impulse); }
static int apply_torque(lua_State *lua) { return twist(lua, world_part_apply_torque); }

static int wake(lua_State *lua) {
    world_part_wake(world_of(lua), simulated_self(lua));
    return 0;
}

static int ask_for_impacts(lua_State *lua) {
    world_part_report_impacts(world_of(lua), self(lua), true);
    return 0;
}

static void append_contact(void *context, const PhysContact *contact) {
    lua_State *lua = context;
    sandbox_charge(lua, WORK_WRITE);
    const Attribute fields[] = {{"point", value_vector(contact->point)},
                                {"normal", value_vector(contact->normal)},
                                {"force", value_vector(contact->force)}};
    push_fields(lua, fields, COUNT_OF(fields));
    push_instance(lua,
                  world_shown_as(world_of(lua), world_instance(world_of(lua), instance_id_unpack(contact->other))));
    lua_setfield(lua, -2, "other");
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
}

static bool bears(const Part *part, const Character *character) {
    return character && instance_id_equal(character->state.ground, part->instance.id) &&
           mover_is_supported(&character->state);
}

static void append_unless_borne(void *context, const PhysContact *contact) {
    lua_State *lua = context;
    const Instance *other =
        world_shown_as(world_of(lua), world_instance(world_of(lua), instance_id_unpack(contact->other)));
    if (other && !bears(check_instance(lua, 1, &part_class), world_character(world_of(lua), other->id)))
        append_contact(lua, contact);
}

/* The physics knows of no contact under a character's feet. */
static void append_weights(lua_State *lua, const Part *part) {
    const World *world = world_of(lua);
    sandbox_charge(lua, world->crowd->members.count);
    array_each(Character *, member, &world->crowd->members) {
        const MoverParams *params = &(*member)->settings.params;
        if (!bears(part, *member) || params->mass <= 0) continue;
        Vec3 feet = vec3_add_scaled(character_pose(world, *member).position, UP, -params->height / 2);
        append_contact(
            lua, &(PhysContact){instance_id_pack((*member)->settings.instance.id), feet, vec3_neg(UP),
                                vec3_scale(world_workspace(world)->gravity, character_total_mass(world, *member))});
    }
}

static int get_contacts(lua_State *lua) {
    simulated_self(lua);
    const Part *part = self(lua);
    lua_newtable(lua);
    if (part->collider.generation)
        phys_collider_contacts(world_of(lua)->physics, part->collider, append_unless_borne, lua);
    append_weights(lua, part);
    return 1;
}

/* The newest link comes first, so the list is filled from its end. */
static int get_constraints(lua_State *lua) {
    const Part *part = self(lua);
    int count = 0;
    for (const ConstraintLink *link = part->links; link; link = link->next) count++;
    sandbox_charge(lua, WORK_VISIT * (uint64_t)count);
    lua_createtable(lua, count, 0);
    for (const ConstraintLink *link = part->links; link; link = link->next) {
        push_instance(lua, &link->constraint->instance);
        lua_rawseti(lua, -2, count--);
    }
    return 1;
}

static bool find_mechanism(lua_State *lua, const Part *part, Mechanism *found, Error *err) {
    bool whole = mechanism_find(world_of(lua), part, found, err);
    sandbox_charge(lua, WORK_WRITE * (uint64_t)(found->part_count + found->constraint_count));
    return whole;
}

/* Outside the workspace a part is in no assembly yet. Giving up an owner is never refused, nor is anything in a
 * client, where it has no effect. */
static int choose_ownership(lua_State *lua, Part *part, Ownership ownership, Player *owner) {
    check_may(lua, part, DEED_SIMULATE);
    Mechanism found;
    Error err;
    bool judged = scripts_of(lua)->server && (part->instance.active || part->anchored);
    if (judged && find_mechanism(lua, part, &found, &err))
        mechanism_assign(world_of(lua), &found, part, ownership, owner);
    else if (judged && ownership != OWNERSHIP_SERVER)
        sandbox_raise(lua, "%s", err.text);
    ownership_choose(world_of(lua), part, ownership, owner);
    return 0;
}

static int set_network_owner(lua_State *lua) {
    Part *part = self(lua);
    Player *owner = lua_isnoneornil(lua, 2) ? NULL : check_instance(lua, 2, &player_class);
    return choose_ownership(lua, part, owner ? OWNERSHIP_DRIVER : OWNERSHIP_SERVER, owner);
}

static int set_network_ownership_auto(lua_State *lua) { return choose_ownership(lua, self(lua), OWNERSHIP_AUTO, NULL); }

static int get_network_owner(lua_State *lua) {
    simulated_self(lua);
    Mechanism found;
    const Scripts *scripts = scripts_of(lua);
    if (!scripts->server)
        return push_instance(lua, self(lua)->anchored ? NULL : world_at(scripts->world, scripts->players->first_child));
    bool ownable = find_mechanism(lua, self(lua), &found, NULL);
    return push_instance(lua, ownable ? (const Instance *)mechanism_owner(world_of(lua), &found) : NULL);
}

int part_move_many(lua_State *lua) {
    check_instance(lua, 1, &workspace_class);
    for (int i = 2; i <= 3; i++)
        if (!lua_istable(lua, i)) api_refuse_argument(lua, i, "a list");
    size_t count = lua_rawlen(lua, 2);
    luaL_argcheck(lua, lua_rawlen(lua, 3) == count, 3, "expected as many places as parts");
    sandbox_charge(lua, WORK_WRITE * (uint64_t)count);
    pay_for_flush(lua);
    Part **parts = lua_newuserdatauv(lua, count * (sizeof(Part *) + sizeof(Pose)), 0);
    Pose *poses = (Pose *)(parts + count);
    /* Each item takes the place of its list, so that a refusal names the right argument. */
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, 3);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(lua, -2, (lua_Integer)i + 1);
        lua_replace(lua, 2);
        lua_rawgeti(lua, -1, (lua_Integer)i + 1);
        lua_replace(lua, 3);
        parts[i] = check_may(lua, check_instance(lua, 2, &part_class), DEED_WRITE);
        poses[i] = check_place(lua, 3, world_part_pose(world_of(lua), parts[i]).orientation);
    }
    world_parts_move(world_of(lua), parts, poses, (uint32_t)count);
    return 0;
}

static Instance *self_with_descendants(lua_State *lua) {
    Instance *top = check_instance(lua, 1, &instance_class);
    sandbox_charge(lua, WORK_WRITE);
    world_each_descendant(world_of(lua), below, top) sandbox_charge(lua, WORK_WRITE);
    pay_for_flush(lua);
    return top;
}

static int get_pivot(lua_State *lua) { return push_pose(lua, world_pivot(world_of(lua), self_with_descendants(lua))); }

static int pivot_to(lua_State *lua) {
    Instance *top = self_with_descendants(lua);
    for (Instance *each = top; each; each = world_next_descendant(world_of(lua), top, each))
        check_may(lua, each, DEED_WRITE);
    world_pivot_to(world_of(lua), top, check_place(lua, 2, world_pivot(world_of(lua), top).orientation));
    return 0;
}

static int set_prediction_mode(lua_State *lua) {
    Instance *top = check_may(lua, self_with_descendants(lua), DEED_SIMULATE);
    Value mode = value_string(api_check_text(lua, 2));
    const Property *property = class_find_property(&part_class, "predictionMode", NULL);
    Error err;
    bool valid = world_check_value(world_of(lua), property, &mode, &err);
    for (Instance *each = top; each && valid; each = world_next_descendant(world_of(lua), top, each))
        valid = !class_is(each->class, &part_class) || world_set(world_of(lua), each, property, mode, &err);
    if (!valid) sandbox_raise(lua, "setPredictionMode: %s", err.text);
    return 0;
}

#define GROUP_METHODS                                                                                                  \
    METHOD("getPivot", get_pivot, "", "CFrame",                                                                        \
           "A part's `cframe`; for a model that of its `primaryPart`, or else the centre of its bounds."),             \
        METHOD("pivotTo", pivot_to, "place: CFrame|Vector3", NULL,                                                     \
               "Moves all its parts and characters as one, so that the pivot is there."),                              \
        METHOD("setPredictionMode", set_prediction_mode, "mode: \"auto\"|\"on\"|\"off\"", NULL,                        \
               "Writes the `predictionMode` of all its parts.")

static const ApiMember part_members[] = {
    METHOD("applyImpulse", apply_impulse, "impulse: Vector3, at?: Vector3", NULL,
           "Changes its assembly's momentum, at the centre of mass or a point in world space."),
    METHOD("applyAngularImpulse", apply_angular_impulse, "impulse: Vector3", NULL, "The same for spin."),
    METHOD("applyForce", apply_force, "force: Vector3, at?: Vector3", NULL, "Pushes for one step."),
    METHOD("applyTorque", apply_torque, "torque: Vector3", NULL, "Twists for one step."),
    METHOD("teleport", teleport, "place: CFrame|Vector3, rotation?: Vector3", NULL,
           "Jumps there: nothing is swept or smoothed. `rotation` is in degrees."),
    METHOD("wake", wake, "", NULL, "Ends its sleep."),
    METHOD("getContacts", get_contacts, "", "Contact[]",
           "Each point at which it now rests or presses on another part, and each character that it bears."),
    METHOD("getConstraints", get_constraints, "", "Constraint[]",
           "The constraints and movers in the workspace that name it, enabled or not."),
    METHOD("setNetworkOwner", set_network_owner, "player: Player?", NULL,
           "That player's client predicts its loose assembly and all that is jointed to it, unless another drives it. "
           "With nil nobody's does, not even a driver's."),
    METHOD("setNetworkOwnershipAuto", set_network_ownership_auto, "", NULL,
           "Gives it to whichever player is nearest, if one is near."),
    METHOD("getNetworkOwner", get_network_owner, "", "Player?", "Who owns it now."),
    GROUP_METHODS,
    SIGNAL("touched", "other: Part|Character", "It began to touch another part or a character."),
    SIGNAL("touchEnded", "other: Part|Character", "That touch ended. The other may have been destroyed."),
    OWN_SIGNAL("impact", ask_for_impacts, "impact: Impact", "It struck something solid, or was struck."),
};

static const ApiMember model_members[] = {GROUP_METHODS};

static const ApiMember constraint_members[] = {
    SIGNAL("broke", "", "It passed its `breakForce` or `breakTorque`, and is no longer enabled."),
};

static const ApiMember impact_fields[] = {
    GETTER("other", NULL, "Part|Character", "What it met."),
    GETTER("point", NULL, "Vector3", "Where."),
    GETTER("normal", NULL, "Vector3", "From the other toward it."),
    GETTER("relativeVelocity", NULL, "Vector3", "Of the other, just before."),
    GETTER("impulse", NULL, "number", "Along the normal."),
    GETTER("area", NULL, "number", "Of the contact."),
    GETTER("time", NULL, "number", "Seconds into the step."),
};

static const ApiMember contact_fields[] = {
    GETTER("other", NULL, "Part|Character", "What it presses on."),
    GETTER("point", NULL, "Vector3", "Where."),
    GETTER("normal", NULL, "Vector3", "From the other toward it."),
    GETTER("force", NULL, "Vector3", "On it, with friction."),
};

const ClassApi part_api = {&part_class, {"Part", TAG_NONE, MEMBERS(part_members)}};
const ClassApi model_api = {&model_class, {"Model", TAG_NONE, MEMBERS(model_members)}};
const ClassApi constraint_api = {&constraint_class, {"Constraint", TAG_NONE, MEMBERS(constraint_members)}};
const ApiType impact_api = {"Impact", TAG_NONE, MEMBERS(impact_fields), .doc = "A plain table."};
const ApiType contact_api = {"Contact", TAG_NONE, MEMBERS(contact_fields), .doc = "A plain table."};
