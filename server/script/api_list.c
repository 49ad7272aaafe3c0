#include "server/script/api_list.h"

#include "script/sandbox/library.h"
#include "script/sandbox/signal.h"
#include "script/sandbox/spatial.h"
#include "script/sandbox/task.h"

const ClassApi *const class_apis[] = {&instance_api,     &workspace_api,       &model_api,    &part_api,
                                      &terrain_api,      &constraint_api,      &players_api,  &player_api,
                                      &remote_event_api, &character_api,       &seat_api,     &explosion_api,
                                      &tool_api,         &input_action_api,    &animator_api, &animation_track_api,
                                      &team_api,         &remote_function_api, NULL};

const ApiType *const value_apis[] = {
    &globals_api,
    &game_api,
    &tween_api,
    &task_api,
    &signal_api,
    &connection_api,
    &vector_api,
    &cframe_api,
    &color_api,
    &math_api,
    &query_options_api,
    &hit_api,
    &impact_api,
    &contact_api,
    &http_api,
    &http_response_api,
    &json_api,
    &input_stub_api,
    &local_remote_stub_api,
    &data_store_api,
    &join_request_api,
    NULL,
};

const ApiType *api_of_class(const Class *class) { return api_among(class_apis, class); }
