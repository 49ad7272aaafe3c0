/* Spawning, regeneration and falling out of the world; and players' actions. */
#include "server/game/characters.h"
#include "world/assembly.h"
#include "world/character/probe.h"
#include "world/rig/tool.h"

#include <string.h>

enum { MAX_SPAWN_LIFTS = 1000, SPOTS_EACH_WAY = 8, SPOTS_ACROSS = 2 * SPOTS_EACH_WAY + 1 };

#define SPOT_RADII 2.2f /* between the spots on a spawn pad */

/* 3 for one of their own team's, 2 for one of no team, 1 for any other that is on. */
static int suitability(const World *world, InstanceId id, const Player *player) {
    const SpawnLocation *spawn = (const SpawnLocation *)world_instance(world, id);
    const Instance *team = world_instance(world, spawn->team);
    return !spawn->enabled ? 0 : !team ? 2 : team == world_instance(world, player->team) ? 3 : 1;
}

static int best_suitability(const World *world, const Player *player) {
    int best = 0;
    array_each(const InstanceId, id, &world->crowd->spawns)
        if (suitability(world, *id, player) > best) best = suitability(world, *id, player);
    return best;
}

bool characters_may_spawn_at(const World *world, const Player *player, InstanceId spawn) {
    if (!world->crowd->teams.count) return true;
    return world_instance_of(world, spawn, &spawn_location_class) &&
           suitability(world, spawn, player) == best_suitability(world, player);
}

static const Part *next_spawn(Characters *characters, const World *world, const Player *player) {
    const Part *own = world_part(world, player->respawn_location);
    if (own && own->instance.active) return own;
    const Crowd *crowd = world->crowd;
    int best = best_suitability(world, player);
    for (uint32_t tried = 0; tried < crowd->spawns.count; tried++) {
        InstanceId id = crowd->spawns.items[characters->spawn_turn++ % crowd->spawns.count];
        if (best && suitability(world, id, player) == best) return world_part(world, id);
    }
    return NULL;
}

void characters_place(Characters *characters, World *world, Character *character, Vec3 feet) {
    const MoverParams *params = &character->settings.params;
    Vec3 position = vec3_add_scaled(feet, UP, params->height / 2);
    Mover *mover = &characters->mover;
    mover->world = world;
    for (int i = 0; i < MAX_SPAWN_LIFTS; i++) {
        probe_begin(mover, character->settings.instance.id, params, position);
        if (!probe_is_buried(mover, world_flatten(world, position))) break;
        position.y += params->height / 4;
    }
    character_teleport(world, character, position);
}

/* The pad's top is a lattice of spots. It takes the one with the fewest characters on it that it would collide with,
 * and of those the nearest to the middle. Returns the way there. */
static Vec3 free_spot(const World *world, const Character *character, const Part *pad, Vec3 middle) {
    const MoverParams *params = &character->settings.params;
    Vec3 own = mover_capsule(params).half, half = part_shape(pad).half;
    Quat turn = world_part_pose(world, pad).orientation;
    if (pad->shape != SHAPE_BOX) half = vec3_scale(half, 0.7f);
    float width = SPOT_RADII * own.x;
    uint32_t counts[SPOTS_ACROSS][SPOTS_ACROSS] = {0}, least = UINT32_MAX;
    array_each(Character *, other, &world->crowd->members) {
        Vec3 way = world_flatten(world, vec3_sub((*other)->state.position, middle));
        if (*other == character || character_is_dead(*other) || fabsf(way.y - own.y) > 2 * own.y ||
            !(params->collide_with_characters || (*other)->settings.params.collide_with_characters) ||
            vec3_length(way) > SPOTS_ACROSS * width)
            continue;
        Vec3 at = vec3_scale(quat_unrotate(turn, level(way)), 1 / width);
        for (int corner = 0; corner < 4; corner++) {
            int x = (int)floorf(at.x) + (corner & 1), z = (int)floorf(at.z) + (corner >> 1);
            if (abs(x) <= SPOTS_EACH_WAY && abs(z) <= SPOTS_EACH_WAY &&
                vec3_distance(at, vec3((float)x, 0, (float)z)) < 2 / SPOT_RADII)
                counts[x + SPOTS_EACH_WAY][z + SPOTS_EACH_WAY]++;
        }
    }
    Vec3 best = VEC3_ZERO;
    for (int x = -SPOTS_EACH_WAY; x <= SPOTS_EACH_WAY; x++) {
        for (int z = -SPOTS_EACH_WAY; z <= SPOTS_EACH_WAY; z++) {
            Vec3 spot = vec3((float)x * width, 0, (float)z * width), way = level(quat_rotate(turn, spot));
            uint32_t count = counts[x + SPOTS_EACH_WAY][z + SPOTS_EACH_WAY];
            if (fabsf(spot.x) > half.x || fabsf(spot.z) > half.z || (world->def.flat && fabsf(way.z) > own.x / 10))
                continue;
            if (count < least || (count == least && vec3_length(way) < vec3_length(best))) least = count, best = way;
        }
    }
    return best;
}

void characters_place_at_spawn(Characters *characters, World *world, Character *character, const Player *player) {
    world_flush(world);
    const Part *spawn = next_spawn(characters, world, player);
    Vec3 feet = VEC3_ZERO;
    if (spawn) {
        Pose pose = world_part_pose(world, spawn);
        PhysShape shape = part_shape(spawn);
        feet = vec3(pose.position.x, phys_shape_bounds(&shape, pose).max.y, pose.position.z);
        feet = vec3_add(feet, free_spot(world, character, spawn, feet));
        character_face(world, character, quat_rotate(pose.orientation, vec3(0, 0, -1)));
    }
    characters_place(characters, world, character, feet);
}

Character *characters_spawn(Characters *characters, World *world, Player *player, const Vec3 *position) {
    Instance *former = world_instance(world, player->character);
    if (former) world_destroy(world, former);
    Instance *backpack = world_instance(world, player->backpack);
    while (backpack && backpack->first_child != NO_INDEX) world_destroy(world, world_at(world, backpack->first_child));
    Character *character = (Character *)world_new(world, &character_class, NULL);
    if (!character) return NULL;
    Instance *instance = &character->settings.instance;
    world_rename(world, instance, player->instance.name, NULL);
    character->player = player->instance.id;
    character->state.jump_held = player->input.mover.buttons & BUTTON_JUMP;
    if (position)
        character_teleport(world, character, *position);
    else
        characters_place_at_spawn(characters, world, character, player);
    world_set_parent(world, instance, world->workspace, NULL);
    player->character = instance->id;
    player->respawn_tick = 0;
    character_notify(world, &player->instance, "character");
    array_push(&characters->events, (CharacterEvent){CHARACTER_SPAWNED, player->instance.id, .other = instance->id});
    return character;
}

/* At least until scripts have heard of the death. */
static uint64_t ticks_of(float seconds) { return (uint64_t)fmax(1, round((double)seconds * TICKS_PER_SECOND)); }

/* One that a script destroyed counts as having died then. */
void characters_respawn(Characters *characters, World *world, const Instance *players) {
    const StarterPlayer *starter = world_starter_player(world);
    if (!starter || !starter->auto_spawn) return;
    world_each_child(world, child, players) {
        if (child->class != &player_class) continue;
        Player *player = (Player *)child;
        const Character *character = (const Character *)world_instance(world, player->character);
        if (character && !character_is_dead(character)) continue;
        if (character)
            player->respawn_tick = character->died_tick + ticks_of(character->settings.respawn_time);
        else if (!player->respawn_tick && player->character.generation)
            player->respawn_tick = world->tick + ticks_of(starter->settings.respawn_time);
        if (world->tick >= player->respawn_tick) characters_spawn(characters, world, player, NULL);
    }
}

static void note_actions(Characters *characters, CharacterEventKind kind, const Player *player, const PlayerInput *with,
                         const PlayerInput *without) {
    for (const Action *action = with->actions; action < with->actions + with->action_count; action++) {
        if (input_action(without, action->name)) continue;
        CharacterEvent event = {kind, player->instance.id};
        memcpy(event.action, action->name, sizeof event.action);
        array_push(&characters->events, event);
    }
}

static void use_tool(Characters *characters, const World *world, const Player *player, const PlayerInput *input) {
    bool attacks = input_action(input, "attack");
    if (attacks == (input_action(&player->input, "attack") != 0)) return;
    const Character *character = world_character(world, player->character);
    Tool *tool = character ? (Tool *)world_instance(world, character->tool) : NULL;
    if (!tool || !(attacks ? tool->enabled && !character_is_dead(character) && !character->ragdoll.generation
                           : tool->user.generation))
        return;
    tool->user = attacks ? player->instance.id : NO_INSTANCE;
    array_push(&characters->events, (CharacterEvent){attacks ? TOOL_ACTIVATED : TOOL_DEACTIVATED, character->tool,
                                                     .aim = input_look(&input->mover), .other = player->instance.id});
}

void characters_take_input(Characters *characters, const World *world, Player *player, const PlayerInput *input) {
    use_tool(characters, world, player, input);
    note_actions(characters, CHARACTER_ACTION_ENDED, player, &player->input, input);
    note_actions(characters, CHARACTER_ACTION_BEGAN, player, input, &player->input);
    input_copy(&player->input, input);
}

void characters_live(Characters *characters, World *world, Character *character) {
    CharacterSettings *settings = &character->settings;
    if (character_is_dead(character)) return;
    if (settings->health_regen > 0 && settings->health < settings->max_health) {
        float before = settings->health;
        character_set_health(world, character, before + settings->health_regen * TICK_SECONDS);
        /* Every client is told, so not of each tick's fraction. */
        if (floorf(settings->health) != floorf(before) || settings->health == settings->max_health)
            character_notify(world, &settings->instance, "health");
    }
    if (character->state.position.y >= world_workspace(world)->fallen_parts_destroy_height) return;
    if (character_change_state(world, character, STATE_DEAD)) return;
    /* It may not die, and must not fall for ever. */
    const Player *player = (const Player *)world_instance(world, character->player);
    characters_place_at_spawn(characters, world, character, player ? player : &(Player){0});
    character->state.velocity = VEC3_ZERO;
}
