/* All that scripts can name, for the bindings and for `tumble schema`. */
#pragma once

#include "server/script/sandbox/api.h"
#include "world/schema.h"

/* What a class has beside its rows. Classes built on it inherit these. */
typedef struct ClassApi {
    const Class *class;
    ApiType type;
} ClassApi;

extern const ClassApi instance_api, workspace_api, model_api, part_api, terrain_api, constraint_api, players_api,
    player_api, remote_event_api, character_api, seat_api;
extern const ApiType globals_api, game_api, tween_api, query_options_api, hit_api, impact_api;

/* Both end with NULL. */
extern const ClassApi *const class_apis[];
extern const ApiType *const value_apis[];

/* NULL if it has only rows. */
const ApiType *api_of_class(const Class *class);
