#include "world/classes/script.h"

#include "world/classes/containers.h"

static const Property source_properties[] = {
    {FIELD("file", TYPE_STRING, Script, file), .flags = PROPERTY_FILE_ONLY | PROPERTY_PATH,
     .doc = "The Lua file, relative to the world file and inside its folder."},
    {FIELD("source", TYPE_STRING, Script, source), .flags = PROPERTY_REPLICATED,
     .doc = "The Lua text, in place of `file`. Writing it starts the script again."},
};

static bool check_one_origin(World *world, Instance *instance, Error *err) {
    (void)world;
    const Script *script = (const Script *)instance;
    return !script->file[0] || !script->source[0] || fail(err, "give `file` or `source`, not both");
}

const Class lua_source_class = {
    .name = "LuaSource",
    .base = &instance_class,
    .size = sizeof(Script),
    .flags = CLASS_ABSTRACT,
    PROPERTIES(source_properties),
    .loaded = check_one_origin,
    .doc = "Holds Lua code.",
};

static const Property script_properties[] = {
    {FIELD("enabled", TYPE_BOOL, Script, enabled), .initial.boolean = true,
     .doc = "Turning it off ends the script; turning it on starts it from the top."},
};

const Class script_class = {
    .name = "Script",
    .base = &lua_source_class,
    .size = sizeof(Script),
    .flags = CLASS_SERVER_ONLY,
    PROPERTIES(script_properties),
    .doc = "Runs while it is under `workspace`.",
};

static const Property local_script_properties[] = {
    {FIELD("enabled", TYPE_BOOL, Script, enabled), .initial.boolean = true, .flags = PROPERTY_REPLICATED,
     .doc = "As a Script's."},
};

const Class local_script_class = {
    .name = "LocalScript",
    .base = &lua_source_class,
    .size = sizeof(Script),
    PROPERTIES(local_script_properties),
    .doc = "Runs on the device of each player who is sent it, while it is under `workspace`. They can read its source.",
};

const Class module_script_class = {
    .name = "ModuleScript",
    .base = &lua_source_class,
    .size = sizeof(Script),
    .doc = "Runs once, at the first `require`, and gives every script the value that it returns. Clients get it, "
           "source and all, only if it is `shared`; it then starts by itself.",
};

static const Property remote_properties[] = {
    {FIELD("reliable", TYPE_BOOL, RemoteEvent, reliable), .initial.boolean = true, .flags = PROPERTY_REPLICATED,
     .doc = "On, every message arrives once, in order with changes to the tree. Off, one may be lost."},
};

const Class remote_event_class = {
    .name = "RemoteEvent",
    .base = &instance_class,
    .size = sizeof(RemoteEvent),
    PROPERTIES(remote_properties),
    .doc = "Carries messages between scripts and the clients that can see it.",
};

static const Property function_properties[] = {
    {FIELD("timeout", TYPE_NUMBER, RemoteFunction, timeout), .initial.number = 10, RANGE(0, 600),
     .flags = PROPERTY_REPLICATED, .doc = "Seconds after which a call without an answer fails. Its handler goes on."},
};

const Class remote_function_class = {
    .name = "RemoteFunction",
    .base = &instance_class,
    .size = sizeof(RemoteFunction),
    PROPERTIES(function_properties),
    .doc = "Lets the players who can see it ask a script something, and get its answer.",
};
