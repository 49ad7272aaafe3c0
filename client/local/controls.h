/* Turns the keys that the program reports into actions and movement, by the built-in bindings and the world's. */
#pragma once

#include "client/replica/replica.h"
#include "world/character/input.h"
#include "world/classes/controls.h"

enum { CONTROLS_MAX_BINDINGS = 128, CONTROLS_MAX_EDGES = 256, BINDING_MAX_TEXT_BYTES = 199 };

typedef struct Binding {
    char name[INPUT_MAX_ACTION_BYTES + 1], label[WORLD_MAX_NAME_BYTES + 1], text[BINDING_MAX_TEXT_BYTES + 1];
    InstanceId action; /* none if it is built in */
    KeyList keys;
    float value;
} Binding;

/* An action began or ended. */
typedef struct Edge {
    char name[INPUT_MAX_ACTION_BYTES + 1];
    InstanceId action;
    bool began, is_first; /* of the bindings with that name */
} Edge;

typedef Array(Binding) Bindings;

/* All zero is empty. */
typedef struct Controls {
    float keys[KEY_LIMIT];
    bool typing;
    Array(InstanceId) actions; /* every InputAction that has come, and some that have gone */
    Bindings bindings;         /* those that are on */
    Array(Edge) edges;         /* since the last frame */
    PlayerInput given;         /* by tumble_set_input and tumble_set_action, to which the keys add */
    double now, steering_since;
    float steering;

    Pose camera; /* as the program has it */
    Lens lens;
} Controls;

void controls_notice(TumbleClient *client, const TumbleEvent *event);
/* Before the frame's inputs are made. */
void controls_advance(TumbleClient *client, double now);
/* From keys, or as the program has set it. */
float controls_value(const TumbleClient *client, const char *name);
void controls_free(Controls *controls);
