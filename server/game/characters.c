#include "server/game/characters.h"

#include "base/prefetch.h"
#include "server/game/ragdoll.h"
#include "server/game/referee.h"
#include "world/assembly.h"
#include "world/character/forces.h"
#include "world/classes/containers.h"

#include <assert.h>

enum { GIVE_UP_TICKS = 3 * TICKS_PER_SECOND };

#define ARRIVAL_RADII 0.1f
#define LEAST_LAUNCH 4.0f /* studs/s: a lighter blow is not told to a client that moves its own character */

void characters_before_step(Characters *characters, World *world) {
    characters->passers.count = characters->passer_ends.count = 0;
    array_each(Character *, member, &world->crowd->members) {
        if (!(*member)->ragdoll.generation) character_before_step(world, *member, &characters->passers);
        array_push(&characters->passer_ends, characters->passers.count);
    }
}

void characters_note_state(Characters *characters, const World *world, Character *character) {
    uint8_t state = character->state.state, previous = character->told_state;
    if (state == previous) return;
    character->told_state = state;
    array_push(&characters->events,
               (CharacterEvent){CHARACTER_STATE_CHANGED, character->settings.instance.id, state, previous});
    if (state > STATE_FALLING || previous > STATE_FALLING)
        character_notify(world, &character->settings.instance, "mode");
}

/* It slows so as to stop on the spot. */
static Vec3 way_to_goal(Characters *characters, const World *world, Character *character) {
    const MoverParams *params = &character->settings.params;
    Steering *steering = &character->steering;
    Vec3 way = world_flatten(world, level(vec3_sub(steering->vector, character->state.position)));
    float distance = vec3_length(way), near = ARRIVAL_RADII * params->radius;
    steering->stuck_ticks++;
    if (distance < steering->nearest - near) steering->nearest = distance, steering->stuck_ticks = 0;
    if (distance > near && steering->stuck_ticks < GIVE_UP_TICKS) {
        float speed = min_f(sqrtf(params->ground_deceleration * distance), distance * TICKS_PER_SECOND / 2);
        return vec3_scale(way, min_f(speed / max_f(params->walk_speed, 1e-6f), 1) / distance);
    }
    steering->kind = STEER_NONE;
    array_push(&characters->events,
               (CharacterEvent){CHARACTER_ARRIVED, character->settings.instance.id, .reached = distance <= near});
    return VEC3_ZERO;
}

static void follow_path(Characters *characters, World *world, Character *character, MoverInput *input) {
    static const char *const reasons[] = {
        [ENDING_NO_WAY] = "noWay", [ENDING_STUCK] = "stuck", [ENDING_LOST] = "lost", [ENDING_DEAD] = "dead"};
    Ending ending = paths_steer(characters->paths, world, character, input);
    if (ending)
        array_push(&characters->events, (CharacterEvent){CHARACTER_ARRIVED, character->settings.instance.id,
                                                         .reached = ending == ENDING_THERE, .reason = reasons[ending]});
}

static MoverInput input_of(Characters *characters, World *world, Character *character, const Player *player) {
    MoverInput input = player ? player->input.mover : (MoverInput){0};
    Vec3 way = character->steering.vector;
    if (character->steering.kind == STEER_GOAL) {
        input_set_move(&input, way_to_goal(characters, world, character));
    } else if (character->steering.kind == STEER_PATH) {
        follow_path(characters, world, character, &input);
    } else if (character->steering.kind == STEER_LOOK) {
        Vec3 ahead = vec3_unit_or(player ? level(input_look(&input)) : VEC3_ZERO, character->state.facing);
        input_set_move(&input, vec3_add_scaled(vec3_scale(ahead, -way.z), vec3_cross(ahead, UP), way.x));
    } else if (character->steering.kind == STEER_WORLD) {
        input_set_move(&input, way);
    }
    if (character->jump) input.buttons |= BUTTON_JUMP;
    character->jump = false;
    return input;
}

/* A floor that teleports leaves it behind; a seat takes it along. */
static void follow_teleports(const World *world, Character *character) {
    const Part *ground = world_part(world, character->state.ground);
    if (!ground || ground->jumps == character->ground_jumps) return;
    if (!character->seat.generation) {
        character->state.ground = NO_INSTANCE;
        return;
    }
    mover_seat(world, &character->settings.params, ground, &character->state);
    character->jumps++;
}

static void use_seats(World *world, Character *character, const Player *player) {
    if (character->state.state != STATE_SEATED) seat_leave(world, character);
    if (character->state.state < STATE_SEATED) {
        bool is_clear = character->state.state != STATE_FALLING && character->state.state != STATE_JUMPING;
        array_each(const InstanceId, id, &character->touches) {
            Seat *seat = world_instance_of(world, *id, &seat_class);
            if (instance_id_equal(*id, character->left_seat))
                is_clear = false;
            else if (seat && character->steering.kind != STEER_PATH && world->tick >= character->may_sit_tick &&
                     seat_take(world, seat, character))
                break;
        }
        if (is_clear && !character->seat.generation) character->left_seat = NO_INSTANCE;
    }
    if (player) seat_take_input(world, character->settings.instance.id, &player->input);
}

/* Its client stops it at what it runs into, and rides its floors. It is told only of being knocked aside. */
static void launch_client(World *world, Character *character, Vec3 kick) {
    Vec3 after = vec3_add(mover_velocity(&character->state), level(kick));
    float least = LEAST_LAUNCH * world_stud(world);
    if (vec3_length(level(kick)) > max_f(least, fabsf(kick.y)) && vec3_dot(after, vec3_unit(level(kick))) > least)
        character_set_velocity(world, character, after);
}

static void step_one(Characters *characters, World *world, uint32_t member, GameEvents *events) {
    Character *character = world->crowd->members.items[member];
    const MoverParams *params = &character->settings.params;
    const Player *player = (const Player *)world_instance(world, character->player);
    characters_note_state(characters, world, character);
    if (ragdoll_step(characters, world, character)) {
        characters_drop_touches(character, events);
        characters_live(characters, world, character);
        return;
    }
    follow_teleports(world, character);
    Vec3 from = character->state.position;
    if (character_is_dead(character) && from.y < world_workspace(world)->fallen_parts_destroy_height) {
        character->state.velocity = VEC3_ZERO;
        characters_drop_touches(character, events);
        return;
    }
    uint8_t jumps = character->jumps;
    Push push = character_push(world, character);
    uint32_t first = member ? characters->passer_ends.items[member - 1] : 0;
    push.passers = characters->passers.items + first;
    push.passer_count = characters->passer_ends.items[member] - first;
    if (!referee_step(characters, world, character, player)) {
        character->used = input_of(characters, world, character, player);
        mover_step(&characters->mover, character->settings.instance.id, params, &character->used, &push,
                   &character->state);
    } else {
        launch_client(world, character, push.velocity);
    }
    if (character->jumps != jumps) from = character->state.position;
    const Part *ground = (const Part *)world_instance(world, character->state.ground);
    if (ground) character->ground_jumps = ground->jumps;
    characters_find_touches(characters, world, character, from, push.passers, push.passer_count, events);
    crowd_follow(world, member);
    bool hindered = character->state.grounded && !character->client_moved &&
                    (character->state.shove.speed > 0 || !vec3_is_zero(push.aside));
    Vec3 moved = vec3_scale(vec3_sub(character->state.position, from), TICKS_PER_SECOND);
    character->slip = hindered ? level(vec3_sub(moved, mover_velocity(&character->state))) : VEC3_ZERO;
    proxy_follow(world, character, character_velocity(character));
    if (character->state.shove.speed > 0) characters_shove_other(world, character);
    Vec3 pushed = level(characters->mover.pushed);
    if (world->crowd->blocker_count && vec3_length(pushed) > characters->mover.skin)
        characters_push_row(characters, world, member, &push, vec3_sub(character->state.position, pushed), pushed);
    use_seats(world, character, player);
    characters_live(characters, world, character);
    characters_note_state(characters, world, character);
}

static void note_gait(const World *world, Character *character) {
    Gait gait = character->settings.rigged ? gait_of(&character->settings.params, &character->state) : GAIT_IDLE;
    if (gait_note(&character->gaits, gait, world->tick)) character_notify(world, &character->settings.instance, "gait");
}

/* A step mostly waits for memory, so the next characters' is prefetched. */
static void fetch_ahead(const World *world, Character *const *members) {
    prefetch_bytes(members[2], sizeof(Character));
    prefetch(members[1]->touches.items);
    prefetch_bytes(world_at(world, members[1]->player.index), offsetof(Player, input.camera));
    prefetch_bytes(world_at(world, members[1]->state.ground.index), sizeof(Part));
}

void characters_step(Characters *characters, World *world, GameEvents *events) {
    characters->mover.world = world;
    characters_end_touches(world, events);
    crowd_forget_alterations(world);
    crowd_refresh(world);
    if (characters->paths) characters->path_work = paths_plan(characters->paths, world);
    array_reserve(&characters->passers, 1);
    characters->row_pushes = 0;
    assert(characters->passer_ends.count == world->crowd->members.count);
    for (uint32_t i = 0; i < world->crowd->members.count; i++) {
        if (i + 2 < world->crowd->members.count) fetch_ahead(world, world->crowd->members.items + i);
        step_one(characters, world, i, events);
    }
    characters_meet(characters, world, events);
    array_each(Character *, member, &world->crowd->members) note_gait(world, *member);
}

void characters_free(Characters *characters) {
    rewind_free(&characters->rewind);
    paths_destroy(characters->paths);
    mover_free(&characters->mover);
    array_free(&characters->events);
    array_free(&characters->passers);
    array_free(&characters->touched);
    array_free(&characters->neighbors);
    array_free(&characters->passer_ends);
    array_free(&characters->meetings);
    map_free(&characters->met);
}
