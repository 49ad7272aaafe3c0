#include "apps/cli/input_file.h"

#include "base/json/tree.h"
#include "server/worldfile/text.h"
#include "world/classes/part.h"

#include <string.h>

enum { MAX_FILE_BYTES = 1 << 26, MAX_PLAYERS = 4096 };

typedef struct Line {
    uint64_t tick;
    uint32_t number;
    char *text;
} Line;

typedef struct Performer {
    char *name;
    PlayerInput input;
    bool playing;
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
} Effects;

static const char *const keys[] = {"tick",   "player", "join", "leave",    "position", "move",   "jump",
                                   "sprint", "sneak",  "look", "throttle", "steer",    "camera", "actions"};

static bool read_flag(const Json *item, bool *flag, Error *err) {
    return json_as_bool(item, flag) || fail(err, "expected true or false, found %s", json_kind_name(item));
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

/* `input` is NULL for a rehearsal. */
static bool perform(InputFile *file, const Json *json, SimInput *input, Error *err) {
    const char *name = json_text(json_member(json, "player"));
    if (!name || !name[0]) return fail(err, "a line needs a \"player\", which is a name");
    Performer *performer = performer_named(file, name);
    if (!performer) return fail(err, "a file has at most %d players", MAX_PLAYERS);
    Effects effects = {0};
    json_each(item, json)
        if (!read_field(item, &performer->input, &effects, err)) return fail_in(err, "%.60s: ", item->key);
    if (effects.join == performer->playing)
        return fail(err, "\"%.100s\" has %s", name, effects.join ? "joined already" : "not joined");
    if (effects.has_position && !effects.join) return fail(err, "\"position\" goes only with \"join\"");
    uint32_t session = (uint32_t)(performer - file->performers.items);
    if (input && effects.join) sim_input_join(input, session, session + 1, name);
    if (input && effects.has_position) sim_input_place_join(input, effects.position);
    if (input) sim_input_play(input, session, &performer->input, 0);
    if (input && effects.leave) sim_input_leave(input, session);
    performer->playing = !effects.leave;
    if (effects.leave) performer->input = (PlayerInput){0};
    return true;
}

static bool perform_line(InputFile *file, const Line *line, SimInput *input, Error *err) {
    Json *json = json_tree(json_root(line->text));
    bool done = perform(file, json, input, err);
    json_free(json);
    return done;
}

static bool add_line(InputFile *file, char *text, uint32_t number, Error *err) {
    if (!text[strspn(text, " \t")]) return true;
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

void input_file_play(InputFile *file, uint64_t tick, SimInput *input) {
    for (; file->next < file->lines.count && file->lines.items[file->next].tick <= tick; file->next++)
        perform_line(file, &file->lines.items[file->next], input, NULL);
}

void input_file_free(InputFile *file) {
    if (!file) return;
    array_each(Performer, performer, &file->performers) free(performer->name);
    array_free(&file->performers);
    array_free(&file->lines);
    free(file->text);
    free(file);
}
