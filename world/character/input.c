#include "world/character/input.h"

#include <string.h>

/* Short enough for its square to be finite. */
static Vec3 tamed(Vec3 v) {
    if (!vec3_is_finite(v)) return VEC3_ZERO;
    float greatest = vec3_greatest(vec3_abs(v));
    return greatest > 1 ? vec3_scale(v, 1 / greatest) : v;
}

void input_set_move(MoverInput *input, Vec3 move) {
    move = vec3_limit_length(tamed(vec3(move.x, 0, move.z)), 1);
    input->move[0] = input_quantise(move.x);
    input->move[1] = input_quantise(move.z);
}

void input_set_look(MoverInput *input, Vec3 look) {
    look = vec3_unit(tamed(look));
    for (int i = 0; i < 3; i++) input->look[i] = input_quantise(vec3_at(look, i));
}

Vec3 input_move(const MoverInput *input) {
    return vec3_limit_length(vec3(input_share(input->move[0]), 0, input_share(input->move[1])), 1);
}

Vec3 input_look(const MoverInput *input) {
    return vec3_unit_or(vec3(input->look[0], input->look[1], input->look[2]), vec3(0, 0, -1));
}

bool input_action_name_is_valid(const char *name) {
    size_t length = 0;
    while (name[length] >= ' ' && name[length] <= '~') length++;
    return !name[length] && length >= 1 && length <= INPUT_MAX_ACTION_BYTES;
}

static uint32_t place_of(const PlayerInput *input, const char *name) {
    uint32_t place = 0;
    while (place < input->action_count && strcmp(input->actions[place].name, name) != 0) place++;
    return place;
}

int16_t input_action(const PlayerInput *input, const char *name) {
    uint32_t place = place_of(input, name);
    return (int16_t)(place < input->action_count ? input->actions[place].value : 0);
}

bool input_set_action(PlayerInput *input, const char *name, int16_t value) {
    if (!input_action_name_is_valid(name)) return false;
    uint32_t place = place_of(input, name);
    if (!value) {
        if (place < input->action_count) input->actions[place] = input->actions[--input->action_count];
        return true;
    }
    if (place == INPUT_MAX_ACTIONS) return false;
    Action action = {.value = value};
    memcpy(action.name, name, strlen(name) + 1);
    input->actions[place] = action;
    input->action_count += place == input->action_count;
    return true;
}

void input_release(PlayerInput *input) {
    input->mover.move[0] = input->mover.move[1] = input->throttle = input->steer = 0;
    input->mover.buttons = 0;
    input->action_count = 0;
}

void input_add_presses(PlayerInput *into, const PlayerInput *from) {
    into->mover.buttons |= from->mover.buttons & BUTTON_JUMP;
    for (const Action *action = from->actions; action < from->actions + from->action_count; action++)
        if (!input_action(into, action->name)) input_set_action(into, action->name, action->value);
}
