/* `Players.joining`. A client gets in once every handler has ended well, so that a hook which fails admits nobody. */
#include "server/script/host.h"

enum { PATIENCE_TICKS = 15 * TICKS_PER_SECOND };

#define UNDECIDED "the game could not tell whether to let you in"

/* Its user value is a table of its fields. */
typedef struct JoinObject {
    uint32_t tag, request;
} JoinObject;

bool scripts_screen_joins(Scripts *scripts) {
    bool heard = push_heard_signal(scripts, scripts->players, "joining");
    lua_pop(scripts->sandbox->main, heard);
    scripts->sandbox->recipient = NULL;
    return heard;
}

/* `refusal` is NULL to admit. */
static void decide(Scripts *scripts, Screening *screening, const char *refusal) {
    screening->decided = true;
    array_push(&scripts->server->verdicts,
               (JoinVerdict){screening->request, refusal ? scripts_keep_for_tick(scripts, refusal) : NULL});
}

static void push_request(lua_State *lua, const JoinRequest *join) {
    ((JoinObject *)api_new(lua, TAG_JOIN_REQUEST, sizeof(JoinObject), 1))->request = join->request;
    const Attribute fields[] = {{"userId", value_integer((int64_t)join->user_id)},
                                {"name", value_string(join->name)},
                                {"spectator", value_bool(join->spectator)}};
    push_fields(lua, fields, COUNT_OF(fields));
    data_push_table(lua, join->claims);
    lua_setfield(lua, -2, "claims");
    data_push_table(lua, join->data);
    lua_setfield(lua, -2, "data");
    lua_setiuservalue(lua, -2, 1);
}

void scripts_joining(Scripts *scripts, const JoinRequest *join) {
    lua_State *lua = scripts->sandbox->main;
    array_push(&scripts->server->screenings,
               (Screening){join->request, .deadline = scripts->world->tick + PATIENCE_TICKS});
    if (push_heard_signal(scripts, scripts->players, "joining")) {
        push_request(lua, join);
        scripts->sandbox->host_pays = true;
        signal_fire_and_list(lua, 1);
        scripts->sandbox->host_pays = false;
    } else {
        lua_newtable(lua);
        if (scripts->server->lost_screening) decide(scripts, &array_last(&scripts->server->screenings), UNDECIDED);
    }
    array_last(&scripts->server->screenings).threads = luaL_ref(lua, LUA_REGISTRYINDEX);
}

static void judge(Scripts *scripts, Screening *screening) {
    lua_State *lua = scripts->sandbox->main;
    int list = lua_gettop(lua) + 1;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, screening->threads);
    bool waiting = false, failed = false;
    for (lua_Integer i = 1; lua_rawgeti(lua, list, i) == LUA_TTHREAD; i++, lua_pop(lua, 1)) {
        lua_State *thread = lua_tothread(lua, -1);
        bool goes_on = thread_may_go_on(scripts, thread);
        waiting |= goes_on;
        failed |= !goes_on && !task_has_returned(thread);
    }
    lua_settop(lua, list - 1);
    if (failed || (waiting && scripts->world->tick >= screening->deadline))
        decide(scripts, screening, UNDECIDED);
    else if (!waiting)
        decide(scripts, screening, NULL);
}

/* A game whose gate has been stopped as a runaway must not stand open. */
static void note_handlers(Scripts *scripts) {
    ServerScripts *server = scripts->server;
    bool heard = scripts_screen_joins(scripts);
    if (!heard && server->screens_joins && !server->lost_screening && scripts->stopped.count) {
        scripts_say(scripts, LINE_WARNING, "Players.joining",
                    "its handler was stopped, so all joins are refused until a reload");
        server->lost_screening = true;
    }
    server->lost_screening &= !heard;
    server->screens_joins = heard || server->lost_screening;
}

void join_end_tick(Scripts *scripts) {
    note_handlers(scripts);
    uint32_t kept = 0;
    array_each(Screening, screening, &scripts->server->screenings) {
        if (!screening->decided) judge(scripts, screening);
        if (screening->decided)
            luaL_unref(scripts->sandbox->main, LUA_REGISTRYINDEX, screening->threads);
        else
            scripts->server->screenings.items[kept++] = *screening;
    }
    scripts->server->screenings.count = kept;
}

static int refuse(lua_State *lua) {
    const JoinObject *object = api_check(lua, 1, TAG_JOIN_REQUEST, "a JoinRequest");
    Scripts *scripts = scripts_of(lua);
    char reason[KICK_REASON_BYTES];
    snprintf(reason, sizeof reason, "%s",
             lua_isnoneornil(lua, 2) ? "the game refused the join" : api_check_text(lua, 2));
    sandbox_charge(lua, WORK_WRITE + scripts->server->screenings.count);
    array_each(Screening, screening, &scripts->server->screenings)
        if (screening->request == object->request && !screening->decided) decide(scripts, screening, reason);
    return 0;
}

/* The field's name is at 2. */
static int get_field(lua_State *lua) {
    lua_getiuservalue(lua, 1, 1);
    lua_pushvalue(lua, 2);
    lua_rawget(lua, -2);
    return 1;
}

static const ApiMember members[] = {
    GETTER("userId", get_field, "integer", "As their Player would have it."),
    GETTER("name", get_field, "string", "From their token, or else their own choice."),
    GETTER("spectator", get_field, "boolean", "Whether they only want to watch."),
    GETTER("claims", get_field, "table", "As `Player.claims`."),
    GETTER("data", get_field, "table", "A copy of their stored data; empty for a spectator."),
    METHOD("refuse", refuse, "reason?: string", NULL, "They are told why, and are sent nothing of the world."),
};

const ApiType join_request_api = {"JoinRequest", TAG_JOIN_REQUEST, MEMBERS(members),
                                  .doc = "Someone who asks to join."};
