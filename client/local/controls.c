#include "client/api/guard.h"

#include "base/utf8.h"
#include "world/rig/tool.h"

#include <stdio.h>

/* A key turns the wheel gradually, so that a tap is a small correction. */
#define FULL_LOCK_SECONDS 0.4
#define FIRST_LOCK 0.25

_Static_assert((int)TUMBLE_JUMP == (int)BUTTON_JUMP && (int)TUMBLE_SPRINT == (int)BUTTON_SPRINT &&
                   (int)TUMBLE_SNEAK == (int)BUTTON_SNEAK,
               "the header repeats the numbers of the buttons");

static const struct BuiltIn {
    const char *name, *keys;
    uint8_t button;
    bool moves; /* the server is sent the move or the button, and no action */
} built_ins[] = {
    {"forward", "w, up, dpadup", 0, true},
    {"back", "s, down, dpaddown", 0, true},
    {"left", "a, left, dpadleft", 0, true},
    {"right", "d, right, dpadright", 0, true},
    {"jump", "space, buttona", BUTTON_JUMP, true},
    {"sneak", "c, buttonb", BUTTON_SNEAK, true},
    {"sprint", "leftshift, rightshift, buttonl1, buttonl3", BUTTON_SPRINT, true},
    {"attack", "f, mousebutton1, buttonr1"},
    {"use", "e, buttonx"},
};

static const struct BuiltIn *built_in(const char *name) {
    for (size_t i = 0; i < COUNT_OF(built_ins); i++)
        if (strcmp(built_ins[i].name, name) == 0) return &built_ins[i];
    return NULL;
}

static bool is_of_class(const TumbleClient *client, const Node *node, const Class *class) {
    return strcmp(client->replica.classes.items[node->class].name, class->name) == 0;
}

static const char *text_of(const TumbleClient *client, const Node *node, const char *name) {
    const Value *value = overrides_property(&client->replica, node, name);
    return value && value->type == TYPE_STRING ? value->string : "";
}

/* Those in a Character or a Tool are for the player who has that. */
static bool is_on(const TumbleClient *client, const Node *node) {
    for (; node; node = node->parent) {
        if (instance_id_equal(node->id, client->replica.roots[0])) return true;
        if (is_of_class(client, node, &character_class) && !instance_id_equal(node->id, client->play.own.character))
            return false;
        if (is_of_class(client, node, &tool_class) &&
            !(node->parent && instance_id_equal(node->parent->id, client->play.own.character)))
            return false;
        bool switches =
            is_of_class(client, node, &input_action_class) || is_of_class(client, node, &input_context_class);
        const Value *enabled = switches ? overrides_property(&client->replica, node, "enabled") : NULL;
        if (enabled && !value_equal(*enabled, value_bool(true))) return false;
    }
    return false;
}

static void add_binding(Bindings *bindings, const char *name, const char *label, const char *keys, InstanceId action) {
    Binding binding = {.action = action};
    if (bindings->count == CONTROLS_MAX_BINDINGS || !input_action_name_is_valid(name) ||
        strlen(keys) > BINDING_MAX_TEXT_BYTES)
        return;
    keys_parse(keys, &binding.keys, NULL);
    snprintf(binding.name, sizeof binding.name, "%s", name);
    snprintf(binding.label, sizeof binding.label, "%s", label[0] ? label : name);
    snprintf(binding.text, sizeof binding.text, "%s", keys);
    utf8_repair(binding.label);
    array_push(bindings, binding);
}

static float strongest(const Bindings *bindings, const char *name, bool *found) {
    float value = 0;
    array_each(const Binding, binding, bindings) {
        if (strcmp(binding->name, name) != 0) continue;
        if (fabsf(binding->value) > fabsf(value)) value = binding->value;
        if (found) *found = true;
    }
    return value;
}

/* An InputAction with a built-in name replaces the built-in keys. */
static Bindings gather(TumbleClient *client) {
    Controls *controls = &client->controls;
    Bindings bindings = {0};
    uint32_t kept = 0;
    array_each(const InstanceId, id, &controls->actions) {
        const Node *node = replica_node(&client->replica, *id);
        if (node) controls->actions.items[kept++] = *id;
        if (node && bindings.count < CONTROLS_MAX_BINDINGS - COUNT_OF(built_ins) && is_on(client, node))
            add_binding(&bindings, text_of(client, node, "name"), text_of(client, node, "label"),
                        text_of(client, node, "keys"), node->id);
    }
    controls->actions.count = kept;
    for (const struct BuiltIn *each = built_ins; each < built_ins + COUNT_OF(built_ins); each++) {
        bool declared = false;
        strongest(&bindings, each->name, &declared);
        if (!declared) add_binding(&bindings, each->name, "", each->keys, NO_INSTANCE);
    }
    return bindings;
}

static void note_edge(Controls *controls, const Binding *binding, bool began) {
    if (controls->edges.count == CONTROLS_MAX_EDGES) return;
    Edge edge = {.action = binding->action,
                 .began = began,
                 .is_first = strongest(&controls->bindings, binding->name, NULL) == 0};
    memcpy(edge.name, binding->name, sizeof edge.name);
    array_push(&controls->edges, edge);
}

/* A binding that goes while it is down ends, and one that stays keeps its value. */
static void rebind(TumbleClient *client) {
    Controls *controls = &client->controls;
    Bindings old = controls->bindings;
    controls->bindings = gather(client);
    array_each(Binding, before, &old) {
        array_each(Binding, after, &controls->bindings)
            if (before->value && instance_id_equal(before->action, after->action) &&
                strcmp(before->name, after->name) == 0)
                after->value = before->value, before->value = 0;
    }
    array_each(const Binding, before, &old)
        if (before->value) note_edge(controls, before, false);
    array_free(&old);
}

static float value_of(const Controls *controls, const Binding *binding) {
    if (controls->typing) return 0;
    const struct BuiltIn *known = built_in(binding->name);
    float value = known && (controls->given.mover.buttons & known->button)
                      ? 1
                      : input_share(input_action(&controls->given, binding->name));
    for (uint32_t i = 0; i < binding->keys.count; i++)
        if (controls->keys[binding->keys.keys[i]] > fabsf(value)) value = controls->keys[binding->keys.keys[i]];
    return value;
}

float controls_value(const TumbleClient *client, const char *name) {
    const Controls *controls = &client->controls;
    bool bound = false;
    float value = strongest(&controls->bindings, name, &bound);
    return bound || controls->typing ? value : input_share(input_action(&controls->given, name));
}

/* Keys move it relative to the look. What the program gives is left to the bit as it is without any. */
static void add_movement(TumbleClient *client, PlayerInput *input) {
    Controls *controls = &client->controls;
    float right = controls_value(client, "right") - controls_value(client, "left");
    float forward = controls_value(client, "forward") - controls_value(client, "back");
    if (right * controls->steering <= 0) controls->steering_since = controls->now;
    controls->steering = right;
    if (!right && !forward) return;
    Vec3 ahead = vec3_unit_or(level(input_look(&input->mover)), vec3(0, 0, -1));
    Vec3 move = vec3_add_scaled(vec3_scale(ahead, forward), vec3_cross(ahead, UP), right);
    input_set_move(&input->mover, vec3_add(input_move(&input->mover), move));
    double lock =
        fmin(1, FIRST_LOCK + (1 - FIRST_LOCK) * (controls->now - controls->steering_since) / FULL_LOCK_SECONDS);
    if (!input->throttle) input->throttle = input_quantise(forward);
    if (!input->steer) input->steer = input_quantise(right * (float)lock);
}

/* Makes what is held, and notes each press at once, so that one that is let go before the next tick still counts. */
static void update(TumbleClient *client) {
    Controls *controls = &client->controls;
    Play *play = &client->play;
    if (!controls->bindings.count) rebind(client);
    PlayerInput input;
    input_copy(&input, &controls->given);
    if (controls->typing) input_release(&input);
    array_each(Binding, binding, &controls->bindings) {
        float value = value_of(controls, binding);
        bool was_down = binding->value != 0;
        binding->value = 0;
        if (was_down != (value != 0)) note_edge(controls, binding, !was_down);
        binding->value = value;
    }
    array_each(const Binding, binding, &controls->bindings) {
        if (!binding->value) continue;
        const struct BuiltIn *known = built_in(binding->name);
        if (known) input.mover.buttons |= known->button;
        if (binding->action.generation || !known || !known->moves)
            input_set_action(&input, binding->name, input_quantise(controls_value(client, binding->name)));
    }
    add_movement(client, &input);
    input.claim = play->held.claim;
    input.lens = controls->lens;
    for (const Action *action = input.actions; action < input.actions + input.action_count; action++)
        if (!input_action(&play->held, action->name)) input_set_action(&play->pressed, action->name, action->value);
    play->pressed.mover.buttons |= input.mover.buttons & ~play->held.mover.buttons & BUTTON_JUMP;
    input_copy(&play->held, &input);
}

void tumble_set_input(TumbleClient *client, const TumbleInput *input) {
    GUARD_VOID(client, tumble_set_input(client, input));
    TumbleInput known;
    sized_read(&known, sizeof known, input);
    PlayerInput *given = &client->controls.given;
    client->play.active = true;
    input_set_move(&given->mover, vec3(known.move[0], 0, known.move[1]));
    input_set_look(&given->mover, vec3(known.look[0], known.look[1], known.look[2]));
    given->mover.buttons = known.buttons & BUTTON_ALL;
    given->throttle = input_quantise(known.throttle);
    given->steer = input_quantise(known.steer);
    update(client);
    client->play.pressed.mover.buttons |= client->play.held.mover.buttons & BUTTON_JUMP;
}

int32_t tumble_set_action(TumbleClient *client, const char *name, float value) {
    GUARD(client, tumble_set_action(client, name, value));
    if (!name || !input_set_action(&client->controls.given, name, input_quantise(value))) return 0;
    client->play.active = true;
    update(client);
    return 1;
}

int32_t tumble_set_key(TumbleClient *client, const char *name, float value) {
    GUARD(client, tumble_set_key(client, name, value));
    int key = name ? key_find(name, strlen(name)) : -1;
    if (key < 0) return 0;
    client->controls.keys[key] = client->controls.typing ? 0 : max_f(0, input_share(input_quantise(value)));
    client->play.active = true;
    update(client);
    return 1;
}

void tumble_set_typing(TumbleClient *client, int32_t typing) {
    GUARD_VOID(client, tumble_set_typing(client, typing));
    client->controls.typing = typing;
    if (typing) memset(client->controls.keys, 0, sizeof client->controls.keys);
    update(client);
}

void tumble_set_camera(TumbleClient *client, const TumbleCamera *given) {
    GUARD_VOID(client, tumble_set_camera(client, given));
    TumbleCamera camera;
    Pose pose;
    Controls *controls = &client->controls;
    sized_read(&camera, sizeof camera, given);
    memcpy(&pose, &camera.pose, sizeof pose);
    float square = quat_dot(pose.orientation, pose.orientation);
    if (!vec3_is_finite(pose.position) || !(square > 1e-12f && square < 1e12f) || !isfinite(camera.field_of_view))
        return;
    Vec3 bound = vec3_splat(PART_MAX_COORDINATE);
    controls->camera = (Pose){vec3_max(vec3_min(pose.position, bound), vec3_neg(bound)), quat_unit(pose.orientation)};
    controls->lens = (Lens){(uint16_t)lroundf(clamp_f(camera.field_of_view, 1, 179) * LENS_STEPS),
                            (uint16_t)(camera.width < UINT16_MAX ? camera.width : UINT16_MAX),
                            (uint16_t)(camera.height < UINT16_MAX ? camera.height : UINT16_MAX)};
    client->focus = controls->camera.position;
    client->has_focus = true;
    input_set_look(&controls->given.mover, quat_rotate(controls->camera.orientation, vec3(0, 0, -1)));
    update(client);
}

uint32_t tumble_actions(const TumbleClient *client, TumbleAction *actions, uint32_t capacity) {
    const Bindings *bindings = &client->controls.bindings;
    if (!client->replica.node_count) return 0;
    for (uint32_t i = 0; i < bindings->count && i < capacity; i++) {
        const Binding *binding = &bindings->items[i];
        actions[i] = (TumbleAction){instance_id_pack(binding->action), binding->name, binding->label, binding->text,
                                    binding->value};
    }
    return bindings->count;
}

void controls_notice(TumbleClient *client, const TumbleEvent *event) {
    const Node *node =
        event->kind == TUMBLE_EVENT_ADDED ? replica_node(&client->replica, instance_id_unpack(event->instance)) : NULL;
    if (node && is_of_class(client, node, &input_action_class)) array_push(&client->controls.actions, node->id);
}

void controls_advance(TumbleClient *client, double now) {
    Controls *controls = &client->controls;
    controls->now = now;
    if (controls->actions.count) rebind(client);
    update(client);
}

void controls_free(Controls *controls) {
    array_free(&controls->actions);
    array_free(&controls->bindings);
    array_free(&controls->edges);
}
