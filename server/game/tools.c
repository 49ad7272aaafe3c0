#include "server/game/tools.h"

#include "base/rotation.h"
#include "world/audience.h"
#include "world/rig/motor.h"
#include "world/rig/rigs.h"

enum { DROP_COOLDOWN_TICKS = 2 * TICKS_PER_SECOND };

Instance *player_backpack(World *world, Player *player) {
    Instance *backpack = world_instance(world, player->backpack);
    if (backpack || !(backpack = world_new(world, &backpack_class, NULL))) return backpack;
    backpack->shared = backpack->unsaved = true;
    backpack->replication = REPLICATE_CHOSEN;
    world_audience_set(world, backpack, player->instance.id, true);
    world_set_parent(world, backpack, world->storage, NULL);
    player->backpack = backpack->id;
    return backpack;
}

/* Its `handle`, or else its child named Handle; or NULL. */
static Part *tool_handle(const World *world, const Tool *tool) {
    Part *handle = world_part(world, tool->handle);
    if (handle) return tool_around(world, &handle->instance) == tool ? handle : NULL;
    const Instance *named = world_find_child(world, &tool->model.instance, "Handle", strlen("Handle"));
    return named ? world_part(world, named->id) : NULL;
}

static Instance *add_weld(World *world, const Class *class, Instance *parent, InstanceId part0, InstanceId part1) {
    Instance *weld = world_new(world, class, NULL);
    if (!weld) return NULL;
    ((Constraint *)weld)->part0 = part0;
    ((Constraint *)weld)->part1 = part1;
    if (world_set_parent(world, weld, parent, NULL)) return weld;
    world_destroy(world, weld);
    return NULL;
}

/* Parts are anchored unless told otherwise, and one that nothing joins would be left behind. */
static void make_whole(World *world, Instance *tool, const Part *handle) {
    world_flush(world);
    world_each_descendant(world, below, tool) {
        Part *part = world_part(world, below->id);
        if (part && part != handle && !part->links)
            add_weld(world, &weld_class.class, below, handle->instance.id, below->id);
        if (part) world_set_named(world, below, "anchored", value_bool(false), NULL);
    }
}

/* A rig without a hand holds it at the end of its arm, so that it points ahead when the arm does. */
static void aim_joint(World *world, Instance *joint, const Tool *tool, const Character *character) {
    Skeleton skeleton;
    skeleton.count = 0;
    skeleton_take(&skeleton, world, character);
    const Limb *hand = skeleton_find(&skeleton, "RightHand"), *arm = hand ? NULL : skeleton_find(&skeleton, "RightArm");
    Pose place = POSE_IDENTITY;
    if (arm) place = (Pose){vec3(0, -arm->size.y / 2, 0), quat_from_degrees(vec3(-90, 0, 0))};
    world_set_named(world, joint, "limb",
                    value_string(hand  ? hand->name
                                 : arm ? arm->name
                                       : skeleton.limbs[0].name),
                    NULL);
    world_set_named(world, joint, "c0", value_pose(place), NULL);
    world_set_named(world, joint, "c1", value_pose(tool->grip), NULL);
}

static void let_go(Characters *characters, World *world, Tool *tool) {
    Character *character = world_character(world, tool->holder);
    Instance *joint = world_instance(world, tool->joint);
    if (joint) world_destroy(world, joint);
    if (character && instance_id_equal(character->tool, tool->model.instance.id)) {
        character->tool = NO_INSTANCE;
        character_notify(world, &character->settings.instance, "tool");
    }
    const Player *user = (const Player *)world_instance(world, tool->user);
    if (tool->user.generation)
        array_push(&characters->events,
                   (CharacterEvent){TOOL_DEACTIVATED, tool->model.instance.id,
                                    .aim = user ? input_look(&user->input.mover) : VEC3_ZERO, .other = tool->user});
    array_push(&characters->events, (CharacterEvent){TOOL_UNEQUIPPED, tool->model.instance.id, .other = tool->holder});
    tool->dropper = tool->holder;
    tool->dropped_tick = world->tick;
    tool->holder = tool->joint = tool->user = NO_INSTANCE;
}

/* It falls from the hand, or from this side of a wall that the hand reaches through. */
static void drop(Characters *characters, World *world, Tool *tool) {
    const Character *character = world_character(world, tool->holder);
    Part *handle = tool_handle(world, tool);
    world_flush(world);
    let_go(characters, world, tool);
    world_set_parent(world, &tool->model.instance, world->workspace, NULL);
    if (!handle || !character) return;
    Pose pose = world_part_pose(world, handle);
    Vec3 center = character_pose(world, character).position, way = vec3_sub(pose.position, center);
    InstanceId own = tool->model.instance.id;
    QueryOptions options = query_cast_options();
    options.skip_characters = true;
    options.ignore = (InstanceList){&own, 1};
    QueryHit hit;
    if (world_raycast(world, center, way, &options, &hit, NULL) && hit.instance)
        world_part_teleport(world, handle, (Pose){vec3_lerp(center, hit.position, 0.5f), pose.orientation});
}

static void stow(Characters *characters, World *world, Tool *tool, const Character *character) {
    Player *player = (Player *)world_instance(world, character->player);
    Instance *backpack = player ? player_backpack(world, player) : NULL;
    if (!backpack) {
        drop(characters, world, tool);
        return;
    }
    let_go(characters, world, tool);
    world_set_parent(world, &tool->model.instance, backpack, NULL);
}

static void take_hold(Characters *characters, World *world, Tool *tool, Character *character) {
    Tool *other = (Tool *)world_instance(world, character->tool);
    bool is_there = other && other->model.instance.parent == character->settings.instance.id.index;
    if (is_there) stow(characters, world, other, character);
    tool->holder = character->settings.instance.id;
    character->tool = tool->model.instance.id;
    character_notify(world, &character->settings.instance, "tool");
    array_push(&characters->events, (CharacterEvent){TOOL_EQUIPPED, character->tool, .other = tool->holder});
}

static void join_handle(World *world, Tool *tool, const Character *character) {
    const Part *handle = tool_handle(world, tool);
    Instance *joint = world_instance(world, tool->joint), *top = &tool->model.instance;
    if (joint && !(handle && instance_id_equal(((Constraint *)joint)->part1, handle->instance.id))) {
        world_destroy(world, joint);
        joint = NULL;
    }
    if (!handle) return;
    make_whole(world, top, handle);
    if (!joint) {
        if (!(joint = add_weld(world, &motor_class.class, top, tool->holder, handle->instance.id))) return;
        world_rename(world, joint, "Grip", NULL);
        joint->unsaved = true;
        tool->joint = joint->id;
    }
    aim_joint(world, joint, tool, character);
}

/* A clone of a held tool has a copy of its original's joint, which would hang it on the same hand. */
static void drop_copied_joint(World *world, const Tool *tool) {
    Instance *grip = world_find_child(world, &tool->model.instance, "Grip", strlen("Grip"));
    if (grip && grip->class == &motor_class.class && ((Motor *)grip)->limb[0] &&
        !instance_id_equal(grip->id, tool->joint))
        world_destroy(world, grip);
}

static void settle(Characters *characters, World *world, Tool *tool) {
    const Instance *instance = &tool->model.instance,
                   *parent = instance->active ? world_at(world, instance->parent) : NULL;
    Character *character = parent ? world_character(world, parent->id) : NULL;
    drop_copied_joint(world, tool);
    if (tool->holder.generation && !(character && instance_id_equal(tool->holder, parent->id)))
        let_go(characters, world, tool);
    if (character && !tool->holder.generation) take_hold(characters, world, tool, character);
    if (character) join_handle(world, tool, character);
}

void tools_settle(Characters *characters, World *world) {
    InstanceIds *tools = &world->rigs->tools;
    if (world->rigs->tool_count) world_flush(world);
    for (uint32_t i = 0; i < tools->count; i++) {
        Tool *tool = (Tool *)world_remains(world, tools->items[i]);
        if (!tool) continue;
        tool->listed = false;
        settle(characters, world, tool);
    }
    tools->count = 0;
}

void tools_stow(Characters *characters, World *world, Character *character) {
    tools_settle(characters, world);
    Tool *tool = (Tool *)world_instance(world, character->tool);
    if (tool) stow(characters, world, tool, character);
}

void tools_drop(Characters *characters, World *world, Character *character) {
    tools_settle(characters, world);
    Tool *tool = (Tool *)world_instance(world, character->tool);
    if (tool) drop(characters, world, tool);
}

static Tool *tool_to_take(const World *world, const Character *character, InstanceId touched) {
    const Instance *part = world_instance(world, touched);
    Tool *tool = part && part->active ? tool_around(world, part) : NULL;
    if (!tool || !tool->can_be_picked_up || tool->holder.generation) return NULL;
    bool is_own = instance_id_equal(tool->dropper, character->settings.instance.id);
    return is_own && world->tick < tool->dropped_tick + DROP_COOLDOWN_TICKS ? NULL : tool;
}

void tools_pick_up(Characters *characters, World *world) {
    if (!world->rigs->tool_count) return;
    for (uint32_t member = 0; member < world->crowd->members.count; member++) {
        Character *character = world->crowd->members.items[member];
        Player *player = character_is_dead(character) ? NULL : (Player *)world_instance(world, character->player);
        for (uint32_t i = 0; player && i < character->touches.count; i++) {
            Tool *tool = tool_to_take(world, character, character->touches.items[i]);
            if (!tool) continue;
            Instance *to =
                world_instance(world, character->tool) ? player_backpack(world, player) : &character->settings.instance;
            if (to) world_set_parent(world, &tool->model.instance, to, NULL);
            tools_settle(characters, world);
        }
    }
}
