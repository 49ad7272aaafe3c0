/* What scripts can do with characters and seats, and their events. */
#include "server/script/host.h"

#include "server/game/ragdoll.h"
#include "server/game/tools.h"
#include "world/assembly.h"
#include "world/rig/skeleton.h"

static Character *self(lua_State *lua) { return check_character(lua); }
static Characters *characters_of(lua_State *lua) { return &scripts_of(lua)->server->players->characters; }

static int take_damage(lua_State *lua) {
    Character *character = self(lua);
    double amount = api_check_finite(lua, 2);
    luaL_argcheck(lua, amount >= 0, 2, "expected 0 or more; to heal, write `health`");
    world_each_child(world_of(lua), child, &character->settings.instance) sandbox_charge(lua, WORK_VISIT);
    float dealt = (float)fmin(amount, 1e15);
    bool hurt = amount > 0 && character_take_damage(world_of(lua), character, dealt);
    if (hurt) {
        sandbox_spend(sandbox_of(lua), WORK_THREAD);
        array_push(&characters_of(lua)->events,
                   (CharacterEvent){CHARACTER_DAMAGED, character->settings.instance.id, .amount = dealt});
    }
    return push_bool(lua, hurt);
}

static int move(lua_State *lua) {
    Character *character = self(lua);
    Vec3 way = vec3_limit_length(level(check_finite_vector(lua, 2)), 1);
    SteeringKind kind = lua_toboolean(lua, 3) ? STEER_LOOK : STEER_WORLD;
    character->steering = (Steering){vec3_is_zero(way) ? STEER_NONE : kind, way};
    return 0;
}

static int move_to(lua_State *lua) {
    Character *character = self(lua);
    character->steering = (Steering){STEER_GOAL, check_place(lua, 2, QUAT_IDENTITY).position, INFINITY};
    return 0;
}

static Paths *paths_of(lua_State *lua) {
    if (!characters_of(lua)->paths) characters_of(lua)->paths = paths_create();
    return characters_of(lua)->paths;
}

static int walk_to(lua_State *lua) {
    Character *character = self(lua);
    paths_walk_to(paths_of(lua), world_of(lua), character, check_place(lua, 2, QUAT_IDENTITY).position);
    return 0;
}

static int follow(lua_State *lua) {
    Character *character = self(lua);
    const Instance *target = check_instance(lua, 2, &instance_class);
    if (target->class != &character_class && !class_is(target->class, &part_class))
        api_refuse_argument(lua, 2, "a Character or a Part");
    luaL_argcheck(lua, target != &character->settings.instance, 2, "it cannot follow itself");
    double distance = lua_isnoneornil(lua, 3) ? -1 : api_check_finite(lua, 3);
    luaL_argcheck(lua, distance >= 0 || lua_isnoneornil(lua, 3), 3, "expected 0 or more");
    pay_for_flush(lua);
    paths_follow(paths_of(lua), world_of(lua), character, target, (float)fmin(distance, PART_MAX_SIZE));
    return 0;
}

static int ragdoll(lua_State *lua) {
    Character *character = self(lua);
    Error err;
    sandbox_charge(lua, 10 * WORK_INSTANCE);
    tools_settle(characters_of(lua), world_of(lua));
    const Instance *body = ragdoll_begin(world_of(lua), character, &err);
    if (!body) sandbox_raise(lua, "%s", err.text);
    world_each_descendant(world_of(lua), below, body) sandbox_charge(lua, WORK_INSTANCE);
    return push_instance(lua, body);
}

static int get_up(lua_State *lua) {
    Character *character = self(lua);
    sandbox_charge(lua, 20 * WORK_INSTANCE);
    ragdoll_end(characters_of(lua), world_of(lua), character);
    return 0;
}

static int get_limb_cframe(lua_State *lua) {
    const Character *character = self(lua);
    const char *name = api_check_text(lua, 2);
    World *world = world_of(lua);
    const Instance *body = world_instance(world, character->ragdoll);
    const Instance *loose = body ? world_find_child(world, body, name, strlen(name)) : NULL;
    sandbox_charge(lua, 10 * WORK_INSTANCE);
    pay_for_flush(lua);
    if (loose && world_part(world, loose->id)) return push_pose(lua, world_part_pose(world, (const Part *)loose));
    Skeleton skeleton;
    Layers layers;
    skeleton.count = 0;
    skeleton_take(&skeleton, world, character);
    const Limb *limb = skeleton_find(&skeleton, name);
    if (!limb) return push_value(lua, VALUE_NIL);
    character_layers(world, character, (double)world->tick, &layers);
    return push_pose(lua,
                     pose_mul(character_pose(world, character), skeleton_limb_pose(&skeleton, world, &layers, limb)));
}

static int sit(lua_State *lua) {
    Seat *seat = check_instance(lua, 1, &seat_class);
    Character *character = check_instance(lua, 2, &character_class);
    sandbox_charge(lua, WORK_WRITE);
    pay_for_flush(lua);
    return push_bool(lua, seat_take(world_of(lua), seat, character));
}

/* A handler may have destroyed the instance, so it is looked up for each signal. */
static void fire(Scripts *scripts, InstanceId id, const char *signal, Value first, Value second) {
    lua_State *lua = scripts->sandbox->main;
    if (!push_heard_signal(scripts, world_instance(scripts->world, id), signal)) return;
    int count = first.type ? push_value(lua, first) : 0;
    signal_fire(lua, count + (second.type ? push_value(lua, second) : 0));
}

static void fire_state_change(Scripts *scripts, const CharacterEvent *event) {
    InstanceId id = event->instance;
    fire(scripts, id, "stateChanged", value_string(character_state_names[event->state]),
         value_string(character_state_names[event->previous]));
    if (event->state == STATE_FALLING || event->previous == STATE_FALLING)
        fire(scripts, id, "freeFalling", value_bool(event->state == STATE_FALLING), VALUE_NIL);
    if (event->state == STATE_SEATED || event->previous == STATE_SEATED)
        fire(scripts, id, "seated", value_bool(event->state == STATE_SEATED), VALUE_NIL);
    if (event->state == STATE_DEAD) fire(scripts, id, "died", VALUE_NIL, VALUE_NIL);
}

static void fire_action(Scripts *scripts, const CharacterEvent *event, const char *signal) {
    lua_State *lua = scripts->sandbox->main;
    if (push_heard_signal(scripts, world_instance(scripts->world, event->instance), signal))
        signal_fire_for_outsider(lua, push_value(lua, value_string(event->action)));
}

static void fire_spawned(Scripts *scripts, const CharacterEvent *event) {
    Player *player = (Player *)world_instance(scripts->world, event->instance);
    if (!player) return;
    if (instance_id_equal(player->character, event->other)) tool_give_starter_pack(scripts, player);
    fire(scripts, scripts->players->id, "spawned", value_reference(event->instance), VALUE_NIL);
}

static void fire_use(Scripts *scripts, const CharacterEvent *event, const char *signal) {
    lua_State *lua = scripts->sandbox->main;
    if (!push_heard_signal(scripts, world_instance(scripts->world, event->instance), signal)) return;
    push_value(lua, value_vector(event->aim));
    signal_fire_for_outsider(lua, 1 + push_value(lua, value_reference(event->other)));
}

static void deliver(Scripts *scripts, const CharacterEvent *event) {
    InstanceId id = event->instance;
    switch (event->kind) {
    case CHARACTER_SPAWNED: fire_spawned(scripts, event); break;
    case TOOL_EQUIPPED:
        runtime_settle(scripts); /* its own scripts may have yet to start */
        fire(scripts, id, "equipped", value_reference(event->other), VALUE_NIL);
        break;
    case TOOL_UNEQUIPPED: fire(scripts, id, "unequipped", value_reference(event->other), VALUE_NIL); break;
    case TOOL_ACTIVATED: fire_use(scripts, event, "activated"); break;
    case TOOL_DEACTIVATED: fire_use(scripts, event, "deactivated"); break;
    case CHARACTER_ACTION_BEGAN: fire_action(scripts, event, "actionBegan"); break;
    case CHARACTER_ACTION_ENDED: fire_action(scripts, event, "actionEnded"); break;
    case CHARACTER_STATE_CHANGED: fire_state_change(scripts, event); break;
    case CHARACTER_DAMAGED: fire(scripts, id, "damaged", value_number(event->amount), VALUE_NIL); break;
    case CHARACTER_ARRIVED:
        fire(scripts, id, "arrived", value_bool(event->reached),
             event->reason ? value_string(event->reason) : VALUE_NIL);
        break;
    case CHARACTER_PULLED_BACK:
        fire(scripts, id, "pulledBack", value_string(event->reason), value_vector(event->position));
        break;
    }
}

/* Handlers may add more, until their budgets stop them. */
void scripts_character_events(Scripts *scripts) {
    Characters *characters = &scripts->server->players->characters;
    tools_settle(characters, scripts->world);
    for (uint32_t i = 0; i < characters->events.count; i++) {
        CharacterEvent event = characters->events.items[i];
        deliver(scripts, &event);
    }
    characters->events.count = 0;
}

static const ApiMember character_members[] = {
    METHOD("takeDamage", take_damage, "amount: number", "boolean",
           "Lowers its health. False if it is dead or has a ForceField."),
    METHOD("move", move, "direction: Vector3, relativeToLook?: boolean", NULL,
           "Steers it, in place of its player, until `move(Vector3.zero)`. Relative to the look, -Z is ahead."),
    METHOD("moveTo", move_to, "place: CFrame|Vector3", NULL, "Walks straight there, and fires `arrived`."),
    METHOD("walkTo", walk_to, "place: CFrame|Vector3", NULL, "Finds a way there, walks it, and fires `arrived`."),
    METHOD("follow", follow, "target: Character|Part, distance?: number", NULL,
           "Keeps finding a way to within `distance` of the target, until it has another order."),
    METHOD("equip", tool_equip, "tool: Tool", NULL, "Puts it into its hand, in place of any other."),
    METHOD("unequip", tool_unequip, "", NULL,
           "Puts what it holds into its player's backpack. Without a player it drops it."),
    METHOD("dropTool", tool_drop, "", "Tool?", "Lets go of what it holds, which then lies in `workspace`."),
    METHOD("getLimbCFrame", get_limb_cframe, "limb: string", "CFrame?", "Where that limb of its rig is now."),
    METHOD("ragdoll", ragdoll, "", "Model", "Turns its limbs into jointed, loose parts that keep its velocity."),
    METHOD("getUp", get_up, "", NULL, "Ends that, and stands it where it lay."),
    SIGNAL("died", "", "Its health reached 0."),
    SIGNAL("damaged", "amount: number", "`takeDamage` hurt it."),
    SIGNAL("freeFalling", "active: boolean", "It began or ceased to fall."),
    SIGNAL("seated", "active: boolean", "It sat down or stood up."),
    SIGNAL("stateChanged", "state: string, previous: string", "It entered another state."),
    SIGNAL("arrived", "reached: boolean, reason: string?",
           "It got there or gave up: `moveTo` after 3 s without getting nearer, and `walkTo` or `follow` for the "
           "reason `noWay`, `stuck`, `lost` or `dead`."),
    SIGNAL("pulledBack", "reason: string, claimed: Vector3",
           "Its client reported a position that `speed`, `flight` or a `wall` rules out, and it was put back."),
    SIGNAL("impact", "impact: Impact", "A loose part struck it."),
    SIGNAL("touched", "other: Part|Character", "It began to touch a part or another character."),
    SIGNAL("touchEnded", "other: Part|Character", "That touch ended."),
};

static const ApiMember seat_members[] = {
    METHOD("sit", sit, "character: Character", "boolean",
           "Seats it, and frees any seat that it had. False unless this one is free and enabled, and the character "
           "alive and allowed to sit."),
};

const ClassApi character_api = {
    &character_class, {"Character", TAG_NONE, MEMBERS(character_members), .shared = &shared_character_api.type}};
const ClassApi seat_api = {&seat_class, {"Seat", TAG_NONE, MEMBERS(seat_members)}};
