/* All that scripts can name, for the bindings and for `tumble schema`. */
#pragma once

#include "script/bindings.h"

extern const ClassApi players_api, player_api, remote_event_api, character_api, seat_api, explosion_api, tool_api,
    input_action_api, remote_function_api;
extern const ApiType game_api, http_api, http_response_api, json_api, input_stub_api, local_remote_stub_api,
    data_store_api, join_request_api;

/* Both end with NULL. */
extern const ClassApi *const class_apis[];
extern const ApiType *const value_apis[];

/* NULL if it has only properties. */
const ApiType *api_of_class(const Class *class);
