#include "apps/cli/input_file.h"

#include "apps/cli/json_lines.h"
#include "base/json/writer.h"
#include "server/match/hello.h"
#include "server/worldfile/text.h"
#include "world/classes/part.h"
#include "world/classes/script.h"

#include <inttypes.h>

enum { MAX_FILE_BYTES = 1 << 26, MAX_PLAYERS = 4096 };

typedef struct Line {
    uint64_t tick;
    uint32_t number;
    char *text;
} Line;

typedef struct Performer {
    char *name;
    PlayerInput input;
    bool playing; /* as the file has it */
    Entrant applicant;
    Entrant *entrant; /* NULL unless they are in, or at the gate */
    bool joined, has_position;
    Vec3 position;
} Performer;

struct InputFile {
    char *text;
    Array(Line) lines; /* by tick */
    Array(Performer) performers;
    uint32_t next;
};

/* What one line does, beside changing its player's input. */
typedef struct Effects {
    bool join, leave, has_position;
    Vec3 position;
    bool has_user_id;
    int64_t user_id;
    const Json *claims, *send, *values;
} Effects;

static const char *const keys[] = {"tick",   "player",  "join",   "leave",  "position", "move",
                                   "jump",   "sprint",  "sneak",  "look",   "throttle", "steer",
                                   "camera", "actions", "userId", "claims", "send",     "values"};

static bool read_flag(const Json *item, bool *flag, Error *err) {
    return json_as_bool(item, flag) || fail(err, "expected true or false, found %s", json_kind_name(item));
}

/* Ids are often kept in quotes, since a double cannot hold all of them. */
static bool read_user_id(const Json *item, int64_t *id, Error *err) {
    Json *quoted = json_is(item, JSON_STRING) ? json_parse(item->text, NULL) : NULL;
    if (quoted) item = quoted;
    double number = json_number(item);
    bool is_whole = item->is_integer || (fabs(number) < 0x1p53 && number == floor(number));
    if (is_whole) *id = item->is_integer ? item->integer : (int64_t)number;
    json_free(quoted);
    return is_whole || fail(err, "expected a whole number");
}

static bool read_share(const Json *item, int16_t *share, Error *err) {
    double number;
    bool held;
    if (json_as_bool(item, &held))
        number = held;
    else if (!json_as_number(item, &number))
        return fail(err, "expected a number from -1 to 1, found %s", json_kind_name(item));
    *share = input_quantise((float)fmax(-1, fmin(1, number)));
    return true;
}

/* Two numbers are X and Z. */
static bool read_vector(const Json *item, int count, Vec3 *vector, Error *err) {
    float numbers[3] = {0};
    bool fits = json_is(item, JSON_LIST) && (int)json_count(item) == count;
    for (int i = 0; fits && i < count; i++) {
        double number = 0;
        fits = json_as_number(json_item(item, i), &number) && fabs(number) <= PART_MAX_COORDINATE;
        numbers[count == 2 ? 2 * i : i] = fits ? (float)number : 0;
    }
    *vector = vec3(numbers[0], numbers[1], numbers[2]);
    return fits || fail(err, "expected a list of %d numbers, none beyond %g", count, PART_MAX_COORDINATE);
}

static bool read_button(const Json *item, unsigned button, MoverInput *input, Error *err) {
    bool held = false;
    if (!read_flag(item, &held, err)) return false;
    input->buttons = (uint8_t)(held ? input->buttons | button : input->buttons & ~button);
    return true;
}

/* An object changes the actions that it names, and an empty one releases all. A list names all that are held. */
static bool read_actions(const Json *item, PlayerInput *input, Error *err) {
    bool listed = json_is(item, JSON_LIST);
    if (!listed && !json_is(item, JSON_OBJECT))
        return fail(err, "expected an object such as {\"fire\": true}, found %s", json_kind_name(item));
    if (listed || !item->child) input->action_count = 0;
    json_each(action, item) {
        const char *name = listed ? json_text(action) : action->key;
        int16_t value = INPUT_UNIT;
        if (!name || !input_action_name_is_valid(name))
            return fail(err, "a name is 1 to %d printable ASCII characters", INPUT_MAX_ACTION_BYTES);
        if (!listed && !read_share(action, &value, err)) return fail_in(err, "%s: ", name);
        if (!input_set_action(input, name, value)) return fail(err, "at most %d are held at once", INPUT_MAX_ACTIONS);
    }
    return true;
}

static bool read_direction(const Json *item, int count, void (*set)(MoverInput *, Vec3), MoverInput *input,
                           Error *err) {
    Vec3 direction;
    if (!read_vector(item, count, &direction, err)) return false;
    set(input, direction);
    return true;
}

static bool read_field(const Json *item, PlayerInput *input, Effects *effects, Error *err) {
    const char *key = item->key;
    if (!strcmp(key, "tick") || !strcmp(key, "player")) return true;
    if (!strcmp(key, "join")) return read_flag(item, &effects->join, err);
    if (!strcmp(key, "leave")) return read_flag(item, &effects->leave, err);
    if (!strcmp(key, "position")) return effects->has_position = read_vector(item, 3, &effects->position, err);
    if (!strcmp(key, "move")) return read_direction(item, 2, input_set_move, &input->mover, err);
    if (!strcmp(key, "look")) return read_direction(item, 3, input_set_look, &input->mover, err);
    if (!strcmp(key, "jump")) return read_button(item, BUTTON_JUMP, &input->mover, err);
    if (!strcmp(key, "sprint")) return read_button(item, BUTTON_SPRINT, &input->mover, err);
    if (!strcmp(key, "sneak")) return read_button(item, BUTTON_SNEAK, &input->mover, err);
    if (!strcmp(key, "throttle")) return read_share(item, &input->throttle, err);
    if (!strcmp(key, "steer")) return read_share(item, &input->steer, err);
    if (!strcmp(key, "camera")) return input->has_camera = read_vector(item, 3, &input->camera, err);
    if (!strcmp(key, "actions")) return read_actions(item, input, err);
    if (!strcmp(key, "userId")) return effects->has_user_id = read_user_id(item, &effects->user_id, err);
    if (!strcmp(key, "claims")) return json_is(effects->claims = item, JSON_OBJECT) || fail(err, "expected an object");
    if (!strcmp(key, "send"))
        return json_is(effects->send = item, JSON_STRING) || fail(err, "expected the path of a RemoteEvent");
    if (!strcmp(key, "values")) return json_is(effects->values = item, JSON_LIST) || fail(err, "expected a list");
    Suggestion suggestion = {.typed = key};
    for (size_t i = 0; i < COUNT_OF(keys); i++) suggestion_offer(&suggestion, keys[i]);
    return fail(err, "unknown key%s", suggestion.hint);
}

/* Its place is its session. */
static Performer *performer_named(InputFile *file, const char *name) {
    array_each(Performer, performer, &file->performers)
        if (strcmp(performer->name, name) == 0) return performer;
    if (file->performers.count == MAX_PLAYERS) return NULL;
    array_push(&file->performers, (Performer){memory_copy_text(name)});
    return &array_last(&file->performers);
}

static uint32_t session_of(const InputFile *file, const Performer *performer) {
    return (uint32_t)(performer - file->performers.items);
}

static bool read_identity(InputFile *file, Performer *performer, const Effects *effects, Error *err) {
    Entrant *applicant = &performer->applicant;
    *applicant =
        (Entrant){performer, effects->has_user_id ? (uint64_t)effects->user_id : session_of(file, performer) + 1, true};
    snprintf(applicant->name, sizeof applicant->name, "%s", performer->name);
    array_each(const Performer, other, &file->performers)
        if (other->playing && other->applicant.user_id == applicant->user_id)
            return fail(err,
                        "\"%.100s\" is playing with the same userId, %" PRId64 "; without one, the nth player has n",
                        other->name, (int64_t)applicant->user_id);
    if (!effects->claims) return true;
    char *claims = json_to_text(effects->claims);
    int length = snprintf(applicant->claims, sizeof applicant->claims, "%s", claims);
    free(claims);
    if (length > TOKEN_MAX_CLAIMS_BYTES) return fail(err, "claims: they have at most %d bytes", TOKEN_MAX_CLAIMS_BYTES);
    return claims_check(applicant->claims, err) || fail_in(err, "claims: ");
}

static void enter(InputFile *file, Performer *performer, Gate *gate) {
    gate_join(gate, performer->entrant, session_of(file, performer));
    if (performer->has_position) sim_input_place_join(gate->input, performer->position);
    sim_input_play(gate->input, session_of(file, performer), &performer->input, 0);
    performer->joined = true;
}

static void leave(InputFile *file, Performer *performer, Gate *gate) {
    if (performer->joined) sim_input_leave(gate->input, session_of(file, performer));
    gate_leave(gate, performer->entrant);
    performer->entrant = NULL;
    performer->joined = false;
}

/* The store answers at once, so a join that no script has to decide on happens in its own tick. */
static void take_notices(InputFile *file, Gate *gate) {
    uint64_t tick = sim_world(gate->sim)->tick;
    gate_receive(gate, (double)tick / TICKS_PER_SECOND);
    for (GateNotice notice; gate_take_notice(gate, &notice);) {
        Performer *performer = notice.owner;
        if (notice.kind == NOTICE_CLEARED) {
            enter(file, performer, gate);
            continue;
        }
        printf("{\"tick\": %" PRIu64 ", \"refused\": ", tick + 1);
        json_print_string(performer->name);
        fputs(", \"reason\": ", stdout);
        json_print_string(notice.why.text);
        puts("}");
        leave(file, performer, gate);
    }
}

/* `gate` is NULL for a rehearsal. */
static bool send(const Effects *effects, uint32_t session, Gate *gate, Error *err) {
    Arena memory = {0};
    RemoteMessage message = {NO_INSTANCE};
    bool good = !effects->values || data_from_json(effects->values, &memory, &message, err);
    if (message.count) message.values++, message.count--;
    good = good && (remote_message_is_valid(&message) || fail(err, "they are more than a message holds"));
    const World *world = gate ? sim_world(gate->sim) : NULL;
    const Instance *remote = world ? world_find(world, world->workspace, effects->send->text) : NULL;
    if (remote && remote->class == &remote_event_class)
        message.remote = remote->id, sim_input_remote(gate->input, session, &message);
    else if (world)
        fprintf(stderr, "tick %" PRIu64 ": warning: there is no RemoteEvent \"%s\" to send\n", world->tick + 1,
                effects->send->text);
    arena_free(&memory);
    return good || fail_in(err, "values: ");
}

static bool read_line(InputFile *file, Performer *performer, const Json *json, Effects *effects, Error *err) {
    json_each(item, json)
        if (!read_field(item, &performer->input, effects, err)) return fail_in(err, "%.60s: ", item->key);
    if (effects->join == performer->playing)
        return fail(err, "\"%.100s\" has %s", performer->name, effects->join ? "joined already" : "not joined");
    const char *of_join = effects->has_position  ? "position"
                          : effects->has_user_id ? "userId"
                          : effects->claims      ? "claims"
                                                 : NULL;
    if (of_join && !effects->join) return fail(err, "\"%s\" goes only with \"join\"", of_join);
    if (effects->values && !effects->send) return fail(err, "\"values\" goes only with \"send\"");
    return !effects->join || read_identity(file, performer, effects, err);
}

/* `gate` is NULL for a rehearsal. */
static bool perform(InputFile *file, const Json *json, Gate *gate, Error *err) {
    const char *name = json_text(json_member(json, "player"));
    if (!name || !name[0]) return fail(err, "a line needs a \"player\", which is a name");
    Performer *performer = performer_named(file, name);
    if (!performer) return fail(err, "a file has at most %d players", MAX_PLAYERS);
    Effects effects = {0};
    if (!read_line(file, performer, json, &effects, err)) return false;
    if (gate && effects.join) {
        performer->has_position = effects.has_position;
        performer->position = effects.position;
        performer->entrant = gate_apply(gate, &performer->applicant);
        take_notices(file, gate);
    } else if (gate) {
        sim_input_play(gate->input, session_of(file, performer), &performer->input, 0);
    }
    if (effects.send && !send(&effects, session_of(file, performer), gate, err)) return false;
    if (gate && effects.leave) leave(file, performer, gate);
    performer->playing = !effects.leave;
    if (effects.leave) performer->input = (PlayerInput){0};
    return true;
}

static bool perform_line(InputFile *file, const Line *line, Gate *gate, Error *err) {
    Json *json = json_tree(json_root(line->text));
    bool done = perform(file, json, gate, err);
    json_free(json);
    return done;
}

static bool add_line(InputFile *file, char *text, uint32_t number, Error *err) {
    const char *start = text + strspn(text, " \t");
    if (!start[0] || strncmp(start, "//", 2) == 0) return true;
    Error fault;
    if (!json_check("", text, &fault)) return fail(err, "%s", strchr(fault.text, ' ') + 1);
    Json *json = json_tree(json_root(text));
    const Json *item = json_is(json, JSON_OBJECT) ? json_member(json, "tick") : NULL;
    double tick = 0;
    bool whole = item && json_as_number(item, &tick) && tick >= 1 && tick <= 1e15 && tick == floor(tick);
    json_free(json);
    if (!whole) return fail(err, "a line is an object with a \"tick\", which is a whole number from 1");
    array_push(&file->lines, (Line){(uint64_t)tick, number, text});
    return true;
}

static int compare_lines(const void *first, const void *second) {
    const Line *a = first, *b = second;
    return a->tick != b->tick ? (a->tick > b->tick) - (a->tick < b->tick) : (int)a->number - (int)b->number;
}

static bool check(InputFile *file, const char *path, Error *err) {
    uint32_t number = 1;
    for (char *text = file->text, *end; text; text = end ? end + 1 : NULL, number++) {
        end = strchr(text, '\n');
        if (end) *end = '\0';
        if (!add_line(file, text, number, err)) return fail_in(err, "%s:%u: ", path, number);
    }
    if (file->lines.count) qsort(file->lines.items, file->lines.count, sizeof(Line), compare_lines);
    array_each(const Line, line, &file->lines)
        if (!perform_line(file, line, NULL, err)) return fail_in(err, "%s:%u: ", path, line->number);
    array_each(Performer, performer, &file->performers) *performer = (Performer){performer->name};
    return true;
}

InputFile *input_file_read(const char *path, Error *err) {
    InputFile *file = memory_new(1, sizeof *file);
    file->text = text_read_file(path, MAX_FILE_BYTES, TEXT_STRICT, err);
    if (file->text && check(file, path, err)) return file;
    input_file_free(file);
    return NULL;
}

void input_file_play(InputFile *file, uint64_t tick, Gate *gate) {
    take_notices(file, gate);
    for (; file->next < file->lines.count && file->lines.items[file->next].tick <= tick; file->next++)
        perform_line(file, &file->lines.items[file->next], gate, NULL);
}

void input_file_free(InputFile *file) {
    if (!file) return;
    array_each(Performer, performer, &file->performers) free(performer->name);
    array_free(&file->performers);
    array_free(&file->lines);
    free(file->text);
    free(file);
}
