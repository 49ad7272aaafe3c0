/* A tick's input as fields. A new member of SimEvent or PlayerInput is a property here, and a new kind is a number. */
#include "server/recording/format.h"

#include <string.h>

_Static_assert(sizeof(void *) != 8 || (sizeof(SimEvent) == 120 && sizeof(PlayerInput) == 624),
               "give what was added a row in the tables below, and then state the new size here");

/* By a kind's number in a recording, less one. */
static const SimEventKind kinds[] = {SIM_JOIN,        SIM_LEAVE,         SIM_REMOTE,  SIM_RELOAD,    SIM_PLAY,
                                     SIM_EVALUATE,    SIM_HTTP_RESPONSE, SIM_CLOSING, SIM_ALLOCATED, SIM_JOINING,
                                     SIM_DATA_ANSWER, SIM_LEVEL,         SIM_HULLS};
_Static_assert(COUNT_OF(kinds) == SIM_EVENT_KINDS, "add the new kind at the end of this list");

/* By a remote value's number; lists and maps follow. */
static const ValueType plain_types[] = {TYPE_NIL,    TYPE_BOOL, TYPE_INTEGER, TYPE_NUMBER,   TYPE_STRING,
                                        TYPE_VECTOR, TYPE_POSE, TYPE_COLOR,   TYPE_REFERENCE};
enum { VALUE_LIST = 20, VALUE_MAP = 21 };

/* The fields that no table has. An event's kind and session come before its input, and a value's type first. */
enum { EVENT_KIND = 1, EVENT_TEXT = 2, EVENT_INPUT = 3, EVENT_VALUE = 4 };
enum { INPUT_ACTIONS = 1, ACTION_NAME = 1, ACTION_VALUE = 2 };
enum { VALUE_TYPE = 1, VALUE_TEXT = 2, VALUE_SIZE = 3 };

// NOLINTBEGIN(bugprone-macro-parentheses): members' names take no parentheses
#define VECTOR_MEMBERS(first, Struct, member)                                                                          \
    {MEMBER(first, MEMBER_FLOAT, Struct, member.x)}, {MEMBER((first) + 1, MEMBER_FLOAT, Struct, member.y)}, {          \
        MEMBER((first) + 2, MEMBER_FLOAT, Struct, member.z)                                                            \
    }
#define ID_MEMBERS(first, Struct, member)                                                                              \
    {MEMBER(first, MEMBER_UNSIGNED, Struct, member.index)}, {                                                          \
        MEMBER((first) + 1, MEMBER_UNSIGNED, Struct, member.generation)                                                \
    }
#define SHARE_MEMBER(number, member)                                                                                   \
    { MEMBER(number, MEMBER_INT16, PlayerInput, member), .most = INPUT_UNIT }
// NOLINTEND(bugprone-macro-parentheses)

static const Member event_members[] = {
    {MEMBER(5, MEMBER_UNSIGNED, SimEvent, session)},
    {MEMBER(6, MEMBER_FLOAT, SimEvent, ping)},
    {MEMBER(7, MEMBER_UNSIGNED, SimEvent, user_id)},
    {MEMBER(8, MEMBER_TEXT, SimEvent, name)},
    {MEMBER(9, MEMBER_BOOL, SimEvent, has_position)},
    VECTOR_MEMBERS(10, SimEvent, position),
    ID_MEMBERS(13, SimEvent, spawn),
    ID_MEMBERS(15, SimEvent, message.remote),
    {MEMBER(17, MEMBER_UNSIGNED, SimEvent, request)},
    {MEMBER(18, MEMBER_UNSIGNED, SimEvent, status)},
    {MEMBER(19, MEMBER_TEXT, SimEvent, claims)},
    {MEMBER(20, MEMBER_UNSIGNED, SimEvent, version)},
    {0},
};

static const Member input_members[] = {
    SHARE_MEMBER(2, mover.move[0]),
    SHARE_MEMBER(3, mover.move[1]),
    SHARE_MEMBER(4, mover.look[0]),
    SHARE_MEMBER(5, mover.look[1]),
    SHARE_MEMBER(6, mover.look[2]),
    {MEMBER(7, MEMBER_UNSIGNED, PlayerInput, mover.buttons)},
    SHARE_MEMBER(8, throttle),
    SHARE_MEMBER(9, steer),
    {MEMBER(10, MEMBER_BOOL, PlayerInput, has_camera)},
    VECTOR_MEMBERS(11, PlayerInput, camera),
    {MEMBER(14, MEMBER_FLOAT, PlayerInput, seen_tick)},
    ID_MEMBERS(15, PlayerInput, claim.character),
    {MEMBER(17, MEMBER_UNSIGNED, PlayerInput, claim.jumps)},
    {MEMBER(18, MEMBER_UNSIGNED, PlayerInput, claim.launches)},
    {MEMBER(19, MEMBER_UNSIGNED, PlayerInput, claim.clock)},
    SHARE_MEMBER(20, claim.facing[0]),
    SHARE_MEMBER(21, claim.facing[1]),
    VECTOR_MEMBERS(22, PlayerInput, claim.position),
    {MEMBER(26, MEMBER_UNSIGNED, PlayerInput, lens.field_of_view)},
    {MEMBER(27, MEMBER_UNSIGNED, PlayerInput, lens.width)},
    {MEMBER(28, MEMBER_UNSIGNED, PlayerInput, lens.height)},
    {0},
};

static const Member *value_members(ValueType type) {
    static const Member members[][8] = {
        [TYPE_BOOL] = {{MEMBER(4, MEMBER_BOOL, Value, boolean)}},
        [TYPE_INTEGER] = {{MEMBER(4, MEMBER_UNSIGNED, Value, integer)}},
        [TYPE_NUMBER] = {{MEMBER(4, MEMBER_FLOAT, Value, number)}},
        [TYPE_VECTOR] = {VECTOR_MEMBERS(4, Value, vector)},
        [TYPE_POSE] = {VECTOR_MEMBERS(4, Value, pose.position),
                       VECTOR_MEMBERS(7, Value, pose.orientation),
                       {MEMBER(10, MEMBER_FLOAT, Value, pose.orientation.w)}},
        [TYPE_COLOR] = {{MEMBER(4, MEMBER_UNSIGNED, Value, color)}},
        [TYPE_REFERENCE] = {ID_MEMBERS(4, Value, reference)},
    };
    return members[type];
}

/* Ids follow from the order in which a release makes instances, so the first use of each comes with its path. */
typedef struct NamedId {
    InstanceId id;
    bool stored; /* its path is from `storage` on */
    const char *path;
} NamedId;

static const Member named_members[] = {
    ID_MEMBERS(1, NamedId, id),
    {MEMBER(3, MEMBER_BOOL, NamedId, stored)},
    {MEMBER(4, MEMBER_TEXT, NamedId, path)},
    {0},
};

/* What a session's next input is coded against. */
static PlayerInput *expected_input(EventCoder *coder, uint32_t session) {
    uint32_t index = map_get(&coder->inputs_by_session, session);
    if (index == NO_INDEX) {
        map_put(&coder->inputs_by_session, session, index = coder->inputs.count);
        array_push(&coder->inputs, (PlayerInput){0});
    }
    PlayerInput *input = &coder->inputs.items[index];
    if (input->seen_tick) input->seen_tick++;
    return input;
}

void event_coder_free(EventCoder *coder) {
    array_free(&coder->inputs);
    array_free(&coder->stand_ins);
    map_free(&coder->inputs_by_session);
    map_free(&coder->named);
}

/* ---- Writing ---- */

static void put_path(EventCoder *coder, Bytes *out, const World *world, InstanceId id) {
    const Instance *instance = id.generation ? world_instance(world, id) : NULL;
    if (!instance || map_get(&coder->named, id.index) == id.generation) return;
    map_put(&coder->named, id.index, id.generation);
    bool stored = world_is_within(world, instance, world->storage);
    if (instance->parent == NO_INDEX || !(stored || instance->active)) return;
    char path[WORLD_PATH_BYTES];
    world_path(world, instance, path);
    uint32_t opened = fields_open(out, ITEM_PATH);
    members_put(out, named_members, &(NamedId){id, stored, stored ? strchr(path, '/') + 1 : path}, NULL);
    fields_close(out, opened);
}

static bool same_actions(const PlayerInput *a, const PlayerInput *b) {
    for (uint32_t i = 0; i < a->action_count && i < b->action_count; i++)
        if (a->actions[i].value != b->actions[i].value || strcmp(a->actions[i].name, b->actions[i].name) != 0)
            return false;
    return a->action_count == b->action_count;
}

static void put_input(EventCoder *coder, Bytes *out, const SimEvent *event) {
    PlayerInput *expected = expected_input(coder, event->session);
    const PlayerInput *input = event->input;
    uint32_t opened = fields_open(out, EVENT_INPUT);
    members_put(out, input_members, input, expected);
    if (!same_actions(input, expected)) {
        uint32_t list = fields_open(out, INPUT_ACTIONS);
        for (uint32_t i = 0; i < input->action_count; i++) {
            fields_put_text(out, ACTION_NAME, input->actions[i].name);
            fields_put_number(out, ACTION_VALUE, (uint16_t)input->actions[i].value);
        }
        fields_close(out, list);
    }
    fields_close(out, opened);
    *expected = *input;
}

static void put_value(Bytes *out, const RemoteValue *item) {
    uint32_t opened = fields_open(out, EVENT_VALUE), type = 0;
    if (item->shape != REMOTE_PLAIN) {
        fields_put_number(out, VALUE_TYPE, item->shape == REMOTE_LIST ? VALUE_LIST : VALUE_MAP);
        fields_put_number(out, VALUE_SIZE, item->size);
    } else {
        while (plain_types[type] != item->value.type) type++;
        fields_put_number(out, VALUE_TYPE, type);
        if (item->value.type == TYPE_STRING) fields_put_bytes(out, VALUE_TEXT, item->value.string, item->size);
        members_put(out, value_members(item->value.type), &item->value, NULL);
    }
    fields_close(out, opened);
}

static bool is_reference(const RemoteValue *item) {
    return item->shape == REMOTE_PLAIN && item->value.type == TYPE_REFERENCE;
}

void events_put(EventCoder *coder, Bytes *out, const World *world, const SimInput *input) {
    /* The difference wraps when the clock is set back. */
    if (input->clock_ms)
        fields_put_number(out, ITEM_CLOCK, input->clock_ms - coder->clock_ms), coder->clock_ms = input->clock_ms;
    array_each(const SimEvent, event, &input->events) {
        const RemoteValue *values = event->message.values;
        put_path(coder, out, world, event->spawn);
        put_path(coder, out, world, event->message.remote);
        if (event->input) put_path(coder, out, world, event->input->claim.character);
        for (uint32_t i = 0; i < event->message.count; i++)
            if (is_reference(&values[i])) put_path(coder, out, world, values[i].value.reference);

        uint32_t opened = fields_open(out, ITEM_EVENT), kind = 0;
        while (kinds[kind] != event->kind) kind++;
        fields_put_number(out, EVENT_KIND, kind + 1);
        members_put(out, event_members, event, NULL);
        if (event->text)
            fields_put_bytes(out, EVENT_TEXT, event->text, event->size ? event->size : strlen(event->text));
        if (event->input) put_input(coder, out, event);
        for (uint32_t i = 0; i < event->message.count; i++) put_value(out, &values[i]);
        fields_close(out, opened);
    }
}

/* ---- Reading ---- */

static bool read_member(EventCoder *coder, const Member *table, const Field *field, void *object) {
    MemberOutcome outcome = member_read(table, field, object);
    coder->skipped |= outcome == MEMBER_UNKNOWN;
    return outcome != MEMBER_BAD;
}

static bool read_path(EventCoder *coder, Fields in, const World *world) {
    NamedId named = {.path = ""};
    for (Field field; fields_next(&in, &field);)
        if (!read_member(coder, named_members, &field, &named)) return false;
    const Instance *top = named.stored ? world->storage : world->workspace, *own = world_instance(world, named.id);
    char path[WORLD_PATH_BYTES] = "";
    if (own && own != top && world_is_within(world, own, top)) world_path(world, own, path);
    bool same = path[0] && strcmp(named.stored ? strchr(path, '/') + 1 : path, named.path) == 0;
    const Instance *found = same ? NULL : world_find(world, top, named.path);
    if (found) {
        map_put(&coder->named, instance_id_pack(named.id), coder->stand_ins.count);
        array_push(&coder->stand_ins, found->id);
    }
    return !in.left;
}

static void translate(const EventCoder *coder, InstanceId *id) {
    uint32_t index = map_get(&coder->named, instance_id_pack(*id));
    if (index != NO_INDEX) *id = coder->stand_ins.items[index];
}

static bool read_actions(Fields in, PlayerInput *input) {
    memset(input->actions, 0, sizeof input->actions);
    input->action_count = 0;
    for (Field name, value; fields_next(&in, &name);)
        if (!fields_next(&in, &value) || !input_set_action(input, field_text(&name, NULL), (int16_t)value.value))
            return false;
    return !in.left;
}

static bool read_input(EventCoder *coder, Fields in, SimEvent *event, Arena *memory) {
    if (coder->inputs.count > MAX_SESSIONS) return false;
    PlayerInput *input = expected_input(coder, event->session);
    for (Field field; fields_next(&in, &field);)
        if (field.number == INPUT_ACTIONS ? !read_actions(field.bytes, input)
                                          : !read_member(coder, input_members, &field, input))
            return false;
    PlayerInput *copy = arena_take(memory, 1, sizeof *copy);
    *copy = *input;
    translate(coder, &copy->claim.character);
    event->input = copy;
    return !in.left;
}

static bool read_value(EventCoder *coder, Fields in, RemoteValue *item) {
    Field field;
    if (!fields_next(&in, &field) || field.number != VALUE_TYPE) return false;
    memset(item, 0, sizeof *item);
    if (field.value == VALUE_LIST || field.value == VALUE_MAP)
        item->shape = field.value == VALUE_LIST ? REMOTE_LIST : REMOTE_MAP;
    else if (field.value < COUNT_OF(plain_types))
        item->value.type = plain_types[field.value];
    else
        coder->skipped = true;
    if (item->value.type == TYPE_STRING) item->value.string = "";
    while (fields_next(&in, &field)) {
        size_t length;
        if (field.number == VALUE_TEXT && item->value.type == TYPE_STRING) {
            item->value.string = field_text(&field, &length);
            item->size = (uint32_t)length;
        } else if (field.number == VALUE_SIZE && item->shape != REMOTE_PLAIN) {
            item->size = (uint32_t)field.value;
        } else if (!read_member(coder, value_members(item->value.type), &field, &item->value)) {
            return false;
        }
    }
    if (is_reference(item)) translate(coder, &item->value.reference);
    return !in.left;
}

static bool read_event(EventCoder *coder, Fields in, SimInput *input) {
    uint32_t value_count = 0;
    Field field;
    for (Fields ahead = in; fields_next(&ahead, &field);) value_count += field.number == EVENT_VALUE;
    if (value_count > REMOTE_MAX_VALUES || !fields_next(&in, &field) || field.number != EVENT_KIND) return false;
    if (field.value - 1 >= COUNT_OF(kinds)) return coder->skipped = true;
    RemoteValue *values = arena_take(&input->memory, value_count + 1, sizeof *values);
    SimEvent event = {kinds[field.value - 1], .name = "", .text = "", .claims = "", .message.values = values};
    for (bool good = true; fields_next(&in, &field);) {
        size_t length;
        if (field.number == EVENT_TEXT) {
            event.text = field_text(&field, &length);
            event.size = (uint32_t)length;
        } else {
            good = field.number == EVENT_INPUT   ? read_input(coder, field.bytes, &event, &input->memory)
                   : field.number == EVENT_VALUE ? read_value(coder, field.bytes, &values[event.message.count++])
                                                 : read_member(coder, event_members, &field, &event);
        }
        if (!good) return false;
    }
    if (in.left || (event.kind == SIM_PLAY && !event.input) || !remote_message_is_valid(&event.message)) return false;
    translate(coder, &event.spawn);
    translate(coder, &event.message.remote);
    array_push(&input->events, event);
    return true;
}

bool events_read(EventCoder *coder, const Field *item, const World *world, SimInput *input) {
    if (item->number == ITEM_CLOCK) return input->clock_ms = coder->clock_ms += item->value, true;
    return item->number == ITEM_PATH ? read_path(coder, item->bytes, world) : read_event(coder, item->bytes, input);
}
