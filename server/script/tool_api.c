/* What scripts can do with tools and backpacks. */
#include "server/game/tools.h"
#include "server/script/host.h"

static Characters *characters_of(lua_State *lua) { return &scripts_of(lua)->server->players->characters; }

static Character *check_holder(lua_State *lua) {
    Character *character = check_character(lua);
    sandbox_charge(lua, 4 * WORK_INSTANCE);
    pay_for_flush(lua);
    return character;
}

int tool_equip(lua_State *lua) {
    Character *character = check_holder(lua);
    Instance *tool = check_instance(lua, 2, &tool_class);
    Error err;
    world_each_descendant(world_of(lua), below, tool) sandbox_charge(lua, WORK_INSTANCE);
    if (!world_set_parent(world_of(lua), tool, &character->settings.instance, &err)) sandbox_raise(lua, "%s", err.text);
    tools_settle(characters_of(lua), world_of(lua));
    return 0;
}

int tool_unequip(lua_State *lua) {
    tools_stow(characters_of(lua), world_of(lua), check_holder(lua));
    return 0;
}

int tool_drop(lua_State *lua) {
    Character *character = check_holder(lua);
    tools_settle(characters_of(lua), world_of(lua));
    InstanceId tool = character->tool;
    tools_drop(characters_of(lua), world_of(lua), character);
    return push_value(lua, value_reference(tool));
}

int tool_get_backpack(lua_State *lua) {
    return push_instance(lua, player_backpack(world_of(lua), check_instance(lua, 1, &player_class)));
}

/* Each copy of a script shares the limits of its original, as one that a script clones shares that script's. */
static void inherit_groups(Scripts *scripts, const Instance *original, const Instance *copy) {
    const World *world = scripts->world;
    const Instance *from = original;
    for (const Instance *to = copy; from && to; to = world_next_descendant(world, copy, to)) {
        if (class_is(to->class, &lua_source_class)) {
            Record *record = record_of(scripts, from);
            if (!record->group) record->group = sandbox_add_group(scripts->sandbox)->index;
            record_of(scripts, to)->group = record->group;
        }
        from = world_next_descendant(world, original, from);
    }
}

void tool_give_starter_pack(Scripts *scripts, Player *player) {
    World *world = scripts->world;
    const StarterPlayer *starter = world_starter_player(world);
    const Instance *pack = starter ? world_instance(world, starter->starter_pack) : NULL;
    Instance *backpack = pack ? player_backpack(world, player) : NULL;
    if (!backpack || pack == backpack) return;
    world_each_child(world, original, pack) {
        Instance *copy = world_clone(world, original, NULL);
        if (!copy) continue;
        inherit_groups(scripts, original, copy);
        if (!world_set_parent(world, copy, backpack, NULL)) world_destroy(world, copy);
    }
}

static const ApiMember tool_members[] = {
    SIGNAL("equipped", "character: Character", "It came into that character's hand."),
    SIGNAL("unequipped", "character: Character?", "It left the hand."),
    SIGNAL("activated", "aim: Vector3, player: Player",
           "Its holder began the action `attack`, and looked that way in the same input."),
    SIGNAL("deactivated", "aim: Vector3, player: Player", "They ended that action, or the tool left their hand."),
};

const ClassApi tool_api = {&tool_class, {"Tool", TAG_NONE, MEMBERS(tool_members)}};
