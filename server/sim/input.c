#include "server/sim/input.h"

#include <string.h>

static const char *keep(SimInput *input, const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(arena_take(&input->memory, size, 1), text, size);
}

void sim_input_join(SimInput *input, uint32_t session, uint64_t user_id, const char *name) {
    array_push(&input->events, (SimEvent){SIM_JOIN, session, user_id, keep(input, name), "", ""});
}

void sim_input_place_join(SimInput *input, Vec3 position) {
    array_last(&input->events).has_position = true;
    array_last(&input->events).position = position;
}

void sim_input_identify_join(SimInput *input, uint32_t lease, const char *data, const char *claims) {
    SimEvent *join = &array_last(&input->events);
    join->request = lease;
    join->text = keep(input, data);
    join->claims = keep(input, claims);
}

void sim_input_joining(SimInput *input, const JoinRequest *join) {
    array_push(&input->events,
               (SimEvent){SIM_JOINING, 0, join->user_id, keep(input, join->name), .status = join->spectator});
    sim_input_identify_join(input, join->request, join->data, join->claims);
}

void sim_input_data_answer(SimInput *input, const DataAnswer *answer) {
    array_push(&input->events,
               (SimEvent){SIM_DATA_ANSWER, .text = keep(input, answer->text), .version = answer->version,
                          .request = answer->id, .status = answer->outcome});
}

void sim_input_play(SimInput *input, uint32_t session, const PlayerInput *played, float ping) {
    PlayerInput *copy = arena_take(&input->memory, 1, sizeof *copy);
    input_copy(copy, played);
    array_push(&input->events, (SimEvent){SIM_PLAY, session, .input = copy, .ping = ping});
}

void sim_input_leave(SimInput *input, uint32_t session) { array_push(&input->events, (SimEvent){SIM_LEAVE, session}); }

void sim_input_remote(SimInput *input, uint32_t session, const RemoteMessage *message) {
    array_push(&input->events,
               (SimEvent){SIM_REMOTE, session, .message = remote_message_copy(message, &input->memory)});
}

void sim_input_reload(SimInput *input, const char *file, const char *text) {
    array_push(&input->events, (SimEvent){SIM_RELOAD, .name = keep(input, file), .text = keep(input, text)});
}

void sim_input_level(SimInput *input, const char *file, const char *meshes, bool game_wins) {
    array_push(&input->events,
               (SimEvent){SIM_LEVEL, .name = keep(input, file), .text = keep(input, meshes), .status = game_wins});
}

void sim_input_hulls(SimInput *input, const HullOrder *order) {
    array_push(&input->events,
               (SimEvent){SIM_HULLS, .name = keep(input, mesh_file_name(order->file)), .status = order->percent});
}

void sim_input_evaluate(SimInput *input, uint32_t request, const char *source) {
    array_push(&input->events, (SimEvent){SIM_EVALUATE, .text = keep(input, source), .request = request});
}

void sim_input_http_response(SimInput *input, uint32_t request, uint32_t status, const char *headers, const char *body,
                             uint32_t size) {
    char *copy = arena_take(&input->memory, (size_t)size + 1, 1);
    if (size) memcpy(copy, body, size);
    copy[size] = 0;
    array_push(&input->events, (SimEvent){SIM_HTTP_RESPONSE, .name = keep(input, headers), .text = copy,
                                          .request = request, .status = status, .size = size});
}

void sim_input_closing(SimInput *input, const char *cause) {
    array_push(&input->events, (SimEvent){SIM_CLOSING, .text = keep(input, cause)});
}

void sim_input_allocated(SimInput *input, const char *const *labels, uint32_t label_count,
                         const char *const *annotations, uint32_t annotation_count) {
    Array(char) text = {0};
    for (uint32_t i = 0; i < 2 * (label_count + annotation_count); i++) {
        const char *word = i < 2 * label_count ? labels[i] : annotations[i - 2 * label_count];
        do array_push(&text, *word);
        while (*word++);
    }
    array_push(&text, 0);
    char *copy = memcpy(arena_take(&input->memory, text.count, 1), text.items, text.count);
    array_push(&input->events, (SimEvent){SIM_ALLOCATED, .text = copy, .request = label_count, .size = text.count - 1});
    array_free(&text);
}

void sim_input_clear(SimInput *input) {
    input->events.count = input->time_stops.count = 0;
    input->clock_ms = 0;
    arena_reset(&input->memory);
}

void sim_input_free(SimInput *input) {
    array_free(&input->events);
    array_free(&input->time_stops);
    arena_free(&input->memory);
}
