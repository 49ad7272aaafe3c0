/* What a test's scripts get from `http.request`, and what they asked. */
#include "script/sandbox/library.h"
#include "server/testing/test.h"

#include <ctype.h>

enum { WORK_STUB = 1000 };

/* Scripts know headers by their names in lower case. */
static char *copy_headers(const char *lines) {
    char *copy = memory_copy_text(lines);
    bool in_name = true;
    for (char *c = copy; *c; c++) {
        in_name = *c == '\n' || (in_name && *c != ':');
        if (in_name) *c = (char)tolower((unsigned char)*c);
    }
    return copy;
}

/* As lines of "name: value". */
static const char *push_header_lines(lua_State *lua) {
    if (!api_push_option(lua, 2, "headers")) return "";
    if (!lua_istable(lua, -1)) sandbox_raise(lua, "headers: expected a table, found %s", api_describe(lua, -1));
    int table = lua_gettop(lua);
    lua_Integer count = order_push_keys(lua, table);
    lua_pushliteral(lua, "");
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, table + 1, i);
        const char *name = api_check_text(lua, table + 3);
        lua_getfield(lua, table, name);
        lua_pushfstring(lua, "%s%s: %s\n", lua_tostring(lua, table + 2), name, api_to_text(lua, -1, NULL));
        lua_replace(lua, table + 2);
        lua_settop(lua, table + 2);
    }
    return lua_tostring(lua, -1);
}

int http_stubs_add(lua_State *lua) {
    static const char *const options[] = {"status", "headers", "body", "seconds", NULL};
    Test *test = test_of(lua);
    const char *url = api_check_text(lua, 1), *body = "";
    size_t size = 0;
    lua_settop(lua, 2);
    api_check_options(lua, 2, options);
    double status = api_number_option(lua, 2, "status", 200), seconds = api_number_option(lua, 2, "seconds", 0);
    if (status != 0 && (status < 100 || status > 599)) sandbox_raise(lua, "status: expected 0, or 100 to 599");
    if (api_push_option(lua, 2, "body") && !(body = lua_tolstring(lua, -1, &size)))
        sandbox_raise(lua, "body: expected a string, found %s; json.encode makes one", api_describe(lua, -1));
    const char *headers = push_header_lines(lua);
    sandbox_charge(lua, WORK_STUB + size / BYTES_PER_WORK);
    array_push(&test->stubs, (HttpStub){memory_copy_text(url), copy_headers(headers), (uint32_t)status,
                                        (uint64_t)ceil(fmax(0, fmin(seconds, 1e6)) * TICKS_PER_SECOND)});
    bytes_append(&array_last(&test->stubs).body, body, size);
    test->held_bytes += strlen(url) + strlen(headers) + size;
    return 0;
}

static void set_text(lua_State *lua, const char *name, const char *text, size_t size) {
    lua_pushlstring(lua, text, size);
    lua_setfield(lua, -2, name);
}

int http_stubs_take_requests(lua_State *lua) {
    lua_newtable(lua);
    lua_Integer listed = 0;
    array_each(HttpCall, call, &test_of(lua)->http_calls) {
        if (call->taken) continue;
        const HttpRequest *request = &call->request;
        lua_newtable(lua);
        set_text(lua, "method", request->method, strlen(request->method));
        set_text(lua, "url", request->url, strlen(request->url));
        set_text(lua, "body", request->body, request->size);
        http_push_headers(lua, request->headers);
        lua_setfield(lua, -2, "headers");
        lua_rawseti(lua, -2, ++listed);
        call->taken = true;
    }
    return 1;
}

/* The newest that fits. */
static uint32_t find_stub(const Test *test, const char *url) {
    for (uint32_t i = test->stubs.count; i--;)
        if (strncmp(url, test->stubs.items[i].url, strlen(test->stubs.items[i].url)) == 0) return i;
    return NO_INDEX;
}

void http_stubs_after_tick(Test *test) {
    const ScriptsReport *report = &sim_report(test->offline.sim)->scripts;
    for (uint32_t i = 0; i < report->http_request_count; i++) {
        HttpRequest request = report->http_requests[i];
        request.url = memory_copy_text(request.url);
        request.headers = copy_headers(request.headers);
        request.body = memory_copy(request.body, (size_t)request.size + 1);
        test->held_bytes += sizeof(HttpCall) + strlen(request.url) + strlen(request.headers) + request.size;
        array_push(&test->http_calls,
                   (HttpCall){request, find_stub(test, request.url), sim_world(test->offline.sim)->tick});
    }
}

void http_stubs_before_tick(Test *test) {
    SimInput *input = &test->offline.input;
    while (test->first_open_call < test->http_calls.count && test->http_calls.items[test->first_open_call].answered)
        test->first_open_call++;
    for (uint32_t i = test->first_open_call; i < test->http_calls.count; i++) {
        HttpCall *call = &test->http_calls.items[i];
        const HttpStub *stub = call->stub == NO_INDEX ? NULL : &test->stubs.items[call->stub];
        uint64_t waited = sim_world(test->offline.sim)->tick - call->tick;
        bool timed_out = (double)waited >= call->request.timeout * TICKS_PER_SECOND;
        if (call->answered || (stub && waited < stub->delay_ticks && !timed_out)) continue;
        call->answered = true;
        const char *why = stub ? "the request timed out" : "the test has no stub for this URL";
        if (!stub || waited < stub->delay_ticks)
            sim_input_http_response(input, call->request.id, 0, "", why, (uint32_t)strlen(why));
        else
            sim_input_http_response(input, call->request.id, stub->status, stub->headers,
                                    (const char *)stub->body.items, stub->body.count);
    }
}

void http_stubs_free(Test *test) {
    array_each(HttpStub, stub, &test->stubs) {
        free(stub->url);
        free(stub->headers);
        array_free(&stub->body);
    }
    array_each(HttpCall, call, &test->http_calls) {
        free((char *)call->request.url);
        free((char *)call->request.headers);
        free((char *)call->request.body);
    }
    array_free(&test->stubs);
    array_free(&test->http_calls);
}
