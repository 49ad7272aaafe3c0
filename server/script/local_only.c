/* What only LocalScripts have. It stands here for the reference and the editor's stubs, and to say so on the server. */
#include "server/script/host.h"
#include "world/classes/controls.h"

int refuse_local_only(lua_State *lua) { sandbox_raise(lua, "only a LocalScript has %s", lua_tostring(lua, 2)); }

static const ApiMember input_members[] = {
    METHOD("down", NULL, "action: string", "boolean", "Whether the player holds it."),
    METHOD("value", NULL, "action: string", "number", "How far they hold it."),
    GETTER("typing", NULL, "boolean", "They are typing, so nothing is held."),
    SIGNAL("began", "action: string", "They pressed a built-in action, or that of an InputAction."),
    SIGNAL("ended", "action: string", "They let go of it."),
};

static const ApiMember action_members[] = {
    OWN_SIGNAL("began", refuse_local_only, "",
               "In a LocalScript: its player pressed it. The server has `player.actionBegan`."),
    OWN_SIGNAL("ended", refuse_local_only, "", "In a LocalScript: they let go of it."),
};

static const ApiMember remote_members[] = {
    METHOD("send", NULL, "...: any", NULL, "To the server."),
    SIGNAL("received", "...: any", "The server sent these values."),
};

const ApiType local_remote_stub_api = {"LocalRemoteEvent", TAG_NONE, MEMBERS(remote_members),
                                       .doc = "A RemoteEvent as a LocalScript has it. Only editors know this name."};
const ApiType input_stub_api = {"Input", TAG_NONE, MEMBERS(input_members),
                                .doc = "The global `input` of a LocalScript."};
const ClassApi input_action_api = {&input_action_class, {"InputAction", TAG_NONE, MEMBERS(action_members)}};
