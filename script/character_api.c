/* What scripts can do to the motion of a character. */
#include "script/bindings.h"
#include "world/character/character.h"

#include <string.h>

Character *check_character(lua_State *lua) {
    sandbox_charge(lua, WORK_WRITE);
    return check_instance(lua, 1, &character_class);
}

static CharacterState check_state(lua_State *lua, int index) {
    const char *name = api_check_text(lua, index);
    Suggestion suggestion = {.typed = name};
    for (int i = 0; i < STATE_COUNT; i++) {
        if (strcmp(name, character_state_names[i]) == 0) return (CharacterState)i;
        suggestion_offer(&suggestion, character_state_names[i]);
    }
    sandbox_raise(lua, "there is no state \"%.60s\"%s", name, suggestion.hint);
}

static int teleport(lua_State *lua) {
    Character *character = check_character(lua);
    Pose pose = check_place(lua, 2, mover_orientation(&character->state));
    character_face(world_of(lua), character, quat_rotate(pose.orientation, vec3(0, 0, -1)));
    character_teleport(world_of(lua), character, pose.position);
    character->state.velocity = VEC3_ZERO;
    return 0;
}

static int set_velocity(lua_State *lua) {
    Character *character = check_character(lua);
    character_set_velocity(world_of(lua), character, check_finite_vector(lua, 2));
    return 0;
}

static int apply_impulse(lua_State *lua) {
    Character *character = check_character(lua);
    character_set_velocity(world_of(lua), character,
                           vec3_add(character_velocity(character), check_finite_vector(lua, 2)));
    return 0;
}

static int change_state(lua_State *lua) {
    Character *character = check_character(lua);
    return push_bool(lua, character_change_state(world_of(lua), character, check_state(lua, 2)));
}

static int set_state_enabled(lua_State *lua) {
    Character *character = check_character(lua);
    CharacterState which = check_state(lua, 2);
    if (!lua_isboolean(lua, 3)) api_refuse_argument(lua, 3, "true or false");
    character_enable_state(world_of(lua), character, which, lua_toboolean(lua, 3));
    return 0;
}

static int get_state_enabled(lua_State *lua) {
    const Character *character = check_character(lua);
    return push_bool(lua, mover_allows(&character->state, check_state(lua, 2)));
}

static const ApiMember members[] = {
    GETTER("animator", character_get_animator, "Animator",
           "Plays tracks on its rig. The server makes it when first asked."),
    METHOD("teleport", teleport, "place: CFrame|Vector3", NULL, "Puts its centre there, at rest."),
    METHOD("applyImpulse", apply_impulse, "change: Vector3", NULL, "Adds to its velocity, whatever its mass."),
    METHOD("setVelocity", set_velocity, "velocity: Vector3", NULL, "An upward one lifts it off the ground."),
    METHOD("changeState", change_state, "state: string", "boolean",
           "Enters jumping, flying, seated, platformStanding or dead; any other state ends those. False if it is "
           "dead, or the state is turned off."),
    METHOD("setStateEnabled", set_state_enabled, "state: string, enabled: boolean", NULL, "Turns a state off or on."),
    METHOD("getStateEnabled", get_state_enabled, "state: string", "boolean", "Whether it may enter the state."),
};

const ClassApi shared_character_api = {&character_class, {"Character", TAG_NONE, MEMBERS(members)}};
