/* `http`. A request leaves in the tick's report and its response comes as input, so a recording needs no network. */
#include "script/sandbox/library.h"
#include "script/sandbox/task.h"
#include "server/script/host.h"

#include <string.h>
#include <strings.h>

enum { WORK_REQUEST = 5000, WORK_HEADER = 100, DEFAULT_TIMEOUT_SECONDS = 10, MAX_TIMEOUT_SECONDS = 60 };
enum { MAX_URL_BYTES = 4096, MAX_HEADER_BYTES = 8192, MAX_BODY_BYTES = 1 << 20 };
enum { MAX_WAITING = 1024, MAX_WAITING_BYTES = 16 << 20 };

#define TOKEN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&'*+-.^_`|~"

/* These say which site is meant, or where the request ends. */
static bool is_reserved(const char *name) {
    static const char *const reserved[] = {"connection", "content-length",    "expect", "host",
                                           "te",         "transfer-encoding", "upgrade"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (strcasecmp(name, reserved[i]) == 0) return true;
    return false;
}

static bool has_control_character(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ' || text[i] == 0x7f) return true;
    return false;
}

static void read_headers(lua_State *lua, char lines[MAX_HEADER_BYTES]) {
    lines[0] = 0;
    if (!api_push_option(lua, 2, "headers")) return;
    if (!lua_istable(lua, -1)) sandbox_raise(lua, "headers: expected a table, found %s", api_describe(lua, -1));
    int table = lua_gettop(lua);
    lua_Integer count = order_push_keys(lua, table);
    size_t used = 0, length;
    for (lua_Integer i = 1; i <= count; i++, lua_settop(lua, table + 1)) {
        sandbox_charge(lua, WORK_HEADER);
        const char *name = lua_rawgeti(lua, table + 1, i) == LUA_TSTRING ? lua_tolstring(lua, -1, &length) : "";
        if (!name[0] || length > MAX_HEADER_BYTES || strspn(name, TOKEN_CHARACTERS) != length)
            sandbox_raise(lua, "headers: \"%.60s\" is no name of a header", api_to_text(lua, -1, NULL));
        if (is_reserved(name)) sandbox_raise(lua, "headers: the server sets %s itself", name);
        lua_pushvalue(lua, -1);
        lua_rawget(lua, table);
        const char *value = lua_tolstring(lua, -1, &length);
        if (!value || length > MAX_HEADER_BYTES || has_control_character(value, length))
            sandbox_raise(lua, "headers: %.60s: expected one short line of text", name);
        used += (size_t)snprintf(lines + used, MAX_HEADER_BYTES - used, "%s: %s\n", name, value);
        if (used >= MAX_HEADER_BYTES)
            sandbox_raise(lua, "headers: together they have at most %d bytes", MAX_HEADER_BYTES);
    }
}

/* Their names are in lower case already. Those that come twice are joined, as HTTP allows. */
void http_push_headers(lua_State *lua, const char *lines) {
    lua_newtable(lua);
    for (size_t length; *lines; lines += length + (lines[length] != 0)) {
        length = strcspn(lines, "\n");
        size_t name = strcspn(lines, ":\n");
        if (name == length) continue;
        size_t value = name + 1 + strspn(lines + name + 1, " \t");
        lua_pushlstring(lua, lines, name);
        lua_pushvalue(lua, -1);
        bool repeated = lua_rawget(lua, -3) == LUA_TSTRING;
        if (repeated)
            lua_pushliteral(lua, ", ");
        else
            lua_pop(lua, 1);
        lua_pushlstring(lua, lines + value, length - value);
        if (repeated) lua_concat(lua, 3);
        lua_rawset(lua, -3);
    }
}

static int push_response(lua_State *lua, const HttpResponse *response) {
    const Attribute fields[] = {{"ok", value_bool(response->status / 100 == 2)},
                                {"status", value_integer(response->status)},
                                {"body", value_string("")}};
    push_fields(lua, fields, COUNT_OF(fields));
    lua_pushlstring(lua, response->body, response->size);
    lua_setfield(lua, -2, response->status ? "body" : "error");
    http_push_headers(lua, response->headers);
    lua_setfield(lua, -2, "headers");
    return 1;
}

static void *keep(Scripts *scripts, const char *bytes, size_t size) {
    return memcpy(arena_take(&scripts->tick_memory, size + 1, 1), bytes, size + 1);
}

static int request(lua_State *lua) {
    static const char *const options[] = {"method", "headers", "body", "timeout", NULL};
    static const char *const methods[] = {"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", NULL};
    Scripts *scripts = scripts_of(lua);
    const char *url = api_check_text(lua, 1), *body = "";
    if (strlen(url) > MAX_URL_BYTES) sandbox_raise(lua, "a URL has at most %d bytes", MAX_URL_BYTES);
    lua_settop(lua, 2);
    api_check_options(lua, 2, options);
    size_t size = 0;
    bool has_body = api_push_option(lua, 2, "body");
    if (has_body && lua_type(lua, -1) != LUA_TSTRING)
        sandbox_raise(lua, "body: expected a string, found %s; json.encode makes one", api_describe(lua, -1));
    if (has_body) body = lua_tolstring(lua, -1, &size);
    if (size > MAX_BODY_BYTES) sandbox_raise(lua, "body: it has at most %d bytes", MAX_BODY_BYTES);
    const char *method = methods[api_choice_option(lua, 2, "method", methods, has_body)];
    if (has_body && (strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0))
        sandbox_raise(lua, "body: a %s request has none", method);
    double timeout = api_number_option(lua, 2, "timeout", DEFAULT_TIMEOUT_SECONDS);
    if (timeout <= 0 || timeout > MAX_TIMEOUT_SECONDS)
        sandbox_raise(lua, "timeout: expected more than 0 seconds and at most %d", MAX_TIMEOUT_SECONDS);
    char headers[MAX_HEADER_BYTES];
    read_headers(lua, headers);
    sandbox_charge(lua, WORK_REQUEST + size / BYTES_PER_WORK);

    uint32_t bytes = (uint32_t)(strlen(url) + strlen(headers) + size), waiting_bytes = bytes;
    array_each(const HttpWait, other, &scripts->server->http_waits) waiting_bytes += other->bytes;
    if (scripts->server->http_waits.count == MAX_WAITING || waiting_bytes > MAX_WAITING_BYTES) {
        const char *why = "too many requests are waiting for their responses";
        return push_response(lua, &(HttpResponse){0, 0, "", why, (uint32_t)strlen(why)});
    }
    ParkedThread thread = task_park(lua);
    uint32_t id = ++scripts->server->last_http_request;
    const Actor *actor = scripts->sandbox->actor;
    array_push(&scripts->server->http_waits, (HttpWait){id, bytes, thread});
    array_push(&scripts->server->http_requests,
               (HttpRequest){id, scripts_keep_for_tick(scripts, actor->name), method, keep(scripts, url, strlen(url)),
                             keep(scripts, headers, strlen(headers)), keep(scripts, body, size), (uint32_t)size,
                             timeout});
    return lua_yield(lua, 0);
}

static HttpWait *find_wait(Scripts *scripts, uint32_t request_id) {
    array_each(HttpWait, wait, &scripts->server->http_waits)
        if (wait->request == request_id) return wait;
    return NULL;
}

static void end_wait(Scripts *scripts, HttpWait *wait) { *wait = array_pop(&scripts->server->http_waits); }

void scripts_http_response(Scripts *scripts, const HttpResponse *response) {
    Sandbox *sandbox = scripts->sandbox;
    HttpWait *wait = find_wait(scripts, response->request);
    if (!wait) return;
    ParkedThread thread = wait->thread;
    const Actor *actor = sandbox_actor(sandbox, thread.actor);
    end_wait(scripts, wait);
    if (!actor) return;
    sandbox->recipient = actor->group;
    int count = push_response(sandbox->main, response);
    sandbox->recipient = NULL;
    task_resume_parked(sandbox, thread, count);
}

void http_drop_requests_of_runaways(Scripts *scripts) {
    uint32_t kept = 0;
    array_each(const HttpRequest, made, &scripts->server->http_requests) {
        HttpWait *wait = find_wait(scripts, made->id);
        uint32_t why = wait ? map_get(&scripts->stopped, wait->thread.actor) : NO_INDEX;
        if (why == ACTOR_OVER_BUDGET || why == ACTOR_OVER_MEMORY)
            end_wait(scripts, wait);
        else
            scripts->server->http_requests.items[kept++] = *made;
    }
    scripts->server->http_requests.count = kept;
}

static const ApiMember http_members[] = {
    FUNCTION(
        "request", request,
        "url: string, options?: {method?: string, headers?: table<string, string>, body?: string, timeout?: number}",
        "HttpResponse", "Sleeps until the response has come."),
};

static const ApiMember response_fields[] = {
    GETTER("ok", NULL, "boolean", "Whether the status is from 200 to 299."),
    GETTER("status", NULL, "integer", "0 if no response came."),
    GETTER("headers", NULL, "table", "By their names in lower case."),
    GETTER("body", NULL, "string", "Empty if there is none."),
    GETTER("error", NULL, "string?", "Why no response came."),
};

const ApiType http_api = {"http", TAG_NONE, MEMBERS(http_members),
                          .doc = "Requests to the hosts that `--http-hosts` lists."};
const ApiType http_response_api = {"HttpResponse", TAG_NONE, MEMBERS(response_fields), .doc = "A plain table."};
