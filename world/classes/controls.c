#include "world/classes/controls.h"

#include "base/utf8.h"
#include "world/character/input.h"
#include "world/classes/containers.h"
#include "world/classes/part.h"

#include <stdio.h>

// clang-format off
static const char *const key_names[] = {
    "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p", "q", "r", "s", "t", "u", "v", "w",
    "x", "y", "z", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9",
    "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12",
    "up", "down", "left", "right", "space", "enter", "tab", "escape", "backspace", "delete", "insert", "home", "end",
    "pageup", "pagedown", "leftshift", "rightshift", "leftcontrol", "rightcontrol", "leftalt", "rightalt",
    "minus", "equals", "leftbracket", "rightbracket", "semicolon", "quote", "backquote", "backslash", "comma", "period",
    "slash", "mousebutton1", "mousebutton2", "mousebutton3",
    "buttona", "buttonb", "buttonx", "buttony", "buttonl1", "buttonr1", "buttonl2", "buttonr2", "buttonl3", "buttonr3",
    "buttonselect", "buttonstart", "dpadup", "dpaddown", "dpadleft", "dpadright",
};
// clang-format on
_Static_assert(COUNT_OF(key_names) <= KEY_LIMIT, "clients keep a value for each key");

int key_find(const char *name, size_t length) {
    char lower[KEY_MAX_BYTES + 1] = "";
    if (length > KEY_MAX_BYTES) return -1;
    for (size_t i = 0; i < length; i++)
        lower[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
    for (size_t i = 0; i < COUNT_OF(key_names); i++)
        if (strcmp(lower, key_names[i]) == 0) return (int)i;
    return -1;
}

static bool refuse_key(const char *name, size_t length, Error *err) {
    char typed[KEY_MAX_BYTES + 1];
    snprintf(typed, sizeof typed, "%.*s", (int)(length < KEY_MAX_BYTES ? length : KEY_MAX_BYTES), name);
    utf8_repair(typed);
    Suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < COUNT_OF(key_names); i++) suggestion_offer(&suggestion, key_names[i]);
    return fail(err, "there is no key \"%s\"%s", typed, suggestion.hint);
}

bool keys_parse(const char *text, KeyList *list, Error *err) {
    list->count = 0;
    for (const char *name = text + strspn(text, ", "); *name; name += strspn(name, ", ")) {
        size_t length = strcspn(name, ", ");
        int key = key_find(name, length);
        if (key < 0) return refuse_key(name, length, err);
        if (list->count == ACTION_MAX_KEYS) return fail(err, "an action has at most %d keys", ACTION_MAX_KEYS);
        list->keys[list->count++] = (uint8_t)key;
        name += length;
    }
    return true;
}

static bool admit_action(World *world, Instance *instance, const Property *property, Value value, Error *err) {
    (void)world, (void)instance;
    if (strcmp(property->name, "keys") == 0) return keys_parse(value.string, &(KeyList){0}, err);
    return strcmp(property->name, "name") != 0 || input_action_name_is_valid(value.string) ||
           fail(err, "an action's name is 1 to %d printable ASCII characters", INPUT_MAX_ACTION_BYTES);
}

static const Property action_properties[] = {
    {FIELD("keys", TYPE_STRING, InputAction, keys), .initial.string = "", .flags = PROPERTY_REPLICATED,
     .doc = "Up to 8 names between commas, such as `e, mousebutton2, buttonx`."},
    {FIELD("label", TYPE_STRING, InputAction, label), .initial.string = "", .flags = PROPERTY_REPLICATED,
     .doc = "What hints and touch buttons say, in place of its name."},
    {FIELD("enabled", TYPE_BOOL, InputAction, enabled), .initial.boolean = true, .flags = PROPERTY_REPLICATED,
     .doc = "Off, its keys do nothing."},
};

const Class input_action_class = {
    .name = "InputAction",
    .base = &instance_class,
    .size = sizeof(InputAction),
    PROPERTIES(action_properties),
    .admit = admit_action,
    .doc = "Binds keys to the action of its name, while it is under `workspace`. In a Character or a held Tool it is "
           "that player's "
           "alone.",
};

static const Property context_properties[] = {
    {FIELD("enabled", TYPE_BOOL, InputContext, enabled), .initial.boolean = true, .flags = PROPERTY_REPLICATED,
     .doc = "Off, so are all InputActions in it."},
};

const Class input_context_class = {
    .name = "InputContext",
    .base = &instance_class,
    .size = sizeof(InputContext),
    PROPERTIES(context_properties),
    .doc = "Turns a group of InputActions on and off.",
};

static const Property camera_properties[] = {
    {FIELD("scriptable", TYPE_BOOL, Camera, scriptable),
     .doc = "On, the program draws from `cframe` with `fieldOfView`. Off, it writes those in each frame."},
    {FIELD("cframe", TYPE_POSE, Camera, pose), .initial.pose.orientation.w = 1,
     RANGE(-PART_MAX_COORDINATE, PART_MAX_COORDINATE), .doc = "It looks along its -Z."},
    {FIELD("fieldOfView", TYPE_NUMBER, Camera, field_of_view), .initial.number = 70, RANGE(1, 179),
     .doc = "Degrees from the bottom of the view to its top."},
    {FIELD("viewportSize", TYPE_VECTOR, Camera, viewport), .flags = PROPERTY_READ_ONLY,
     .doc = "Its width and height in pixels, as X and Y."},
};

const Class camera_class = {
    .name = "Camera",
    .base = &instance_class,
    .size = sizeof(Camera),
    .flags = CLASS_BUILT_IN | CLASS_SERVER_ONLY,
    PROPERTIES(camera_properties),
    .doc = "The player's view: `game.camera` in a LocalScript.",
};
