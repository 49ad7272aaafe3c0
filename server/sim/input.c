#include "server/sim/input.h"

#include <string.h>

static const char *keep(SimInput *input, const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(arena_take(&input->memory, size, 1), text, size);
}

void sim_input_join(SimInput *input, uint32_t session, uint64_t user_id, const char *name) {
    array_push(&input->events, (SimEvent){SIM_JOIN, session, user_id, keep(input, name)});
}

void sim_input_place_join(SimInput *input, Vec3 position) {
    array_last(&input->events).has_position = true;
    array_last(&input->events).position = position;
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

void sim_input_clear(SimInput *input) {
    input->events.count = 0;
    arena_reset(&input->memory);
}

void sim_input_free(SimInput *input) {
    array_free(&input->events);
    arena_free(&input->memory);
}
