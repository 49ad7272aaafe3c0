/* The functions that the sandbox replaces give what Lua's own give. */
#include "script/sandbox/task.h"
#include "tests/expect.h"

#include <lualib.h>
#include <string.h>

typedef Array(char *) Lines;

static void keep_line(void *lines, OutputKind kind, const char *name, const char *text) {
    (void)kind, (void)name;
    array_push((Lines *)lines, memory_copy_text(text));
}

static void run_in_sandbox(const char *source, Lines *lines) {
    Sandbox *sandbox = sandbox_create(&(SandboxDef){UINT64_C(1) << 40, 1 << 28, .output = keep_line, .context = lines});
    lua_State *lua = sandbox->main;
    Actor *actor = sandbox_add_actor(sandbox, sandbox_add_group(sandbox), "test", NULL);
    sandbox_switch_actor(sandbox, actor);
    cr_assert(sandbox_load(lua, "=test", source, strlen(source)), "%s", lua_tostring(lua, -1));
    task_run(lua, task_new(lua, actor), 0);
    sandbox_destroy(sandbox);
}

static int stock_print(lua_State *lua) {
    keep_line(lua_touserdata(lua, lua_upvalueindex(1)), OUTPUT_PRINT, "", lua_tostring(lua, 1));
    return 0;
}

static void run_in_stock_lua(const char *source, Lines *lines) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_pushlightuserdata(lua, lines);
    lua_pushcclosure(lua, stock_print, 1);
    lua_setglobal(lua, "print");
    cr_assert(luaL_dostring(lua, source) == LUA_OK, "%s", lua_tostring(lua, -1));
    lua_close(lua);
}

/* Both sides draw the same numbers. Of an error, only that there was one is compared. */
#define PRELUDE                                                                                                        \
    "local seed = 1 "                                                                                                  \
    "local function draw(n) seed = seed * 48271 % 2147483647 return seed % n + 1 end "                                 \
    "local function join(bits, most) local s = '' for _ = 1, draw(most + 1) - 1 do s = s .. bits[draw(#bits)] end "    \
    "  return s end "                                                                                                  \
    "local function show(label, ok, ...) local t = table.pack(...) "                                                   \
    "  for i = 1, t.n do label = label .. ' ' .. (ok and ('%q'):format(t[i]) or 'error') end print(label) end "

static void expect_same_output(const char *source, uint32_t count) {
    Lines ours = {0}, stock = {0};
    run_in_sandbox(source, &ours);
    run_in_stock_lua(source, &stock);
    for (uint32_t i = 0; i < ours.count && i < stock.count; i++) {
        if (strcmp(ours.items[i], stock.items[i]) != 0)
            cr_assert_fail("ours: %s\nLua's: %s", ours.items[i], stock.items[i]);
        free(ours.items[i]);
        free(stock.items[i]);
    }
    cr_assert(ours.count == count && stock.count == count, "%u and %u lines", ours.count, stock.count);
    array_free(&ours);
    array_free(&stock);
}

Test(library, patterns_match_as_in_lua) {
    expect_same_output(
        PRELUDE
        "local letters = {'a', 'a', 'b', 'B', '1', ' ', '(', ')', '-', ']', '^', '$', '\\0', '\\200'} "
        "local items = {'a', 'b', '.', 'a*', 'b+', '.-', '.*', 'a?', '%a', '%A+', '%d?', '%s*', '%w-', '%p', '%u', "
        "  '%z', '[%Z]', '%l*', '%x', '%g', '%c', '%(', '%-', '[ab]', '[^a]*', '[a-z]+', '[%d-]', '[]a]', '[^]]', "
        "'[a%]]?', '[-a]', "
        "  '()', '(a*)', '(.)', '((.)b?)', '(.)%1', '%b()', '%baa', '%f[%w]', '%f[^a]', '\\0', '$a', ']'} "
        "local templates = {'x', '%0', '%1', '%%', '<%1%0>'} "
        "local function all(...) local s = '' for a, b in string.gmatch(...) do s = s .. a .. ',' .. (b or '') .. ';' "
        "  end return s end "
        "for _ = 1, 4000 do "
        "  local s, p, at = join(letters, 9), join({'^'}, 1) .. join(items, 4) .. join({'$'}, 1), draw(16) - 6 "
        "  if p:find('^[^(]*%(%.%)%%1') or not p:find('%1', 1, true) then else p = '.' end "
        "  local label = ('%q %q %d'):format(s, p, at) "
        "  show(label, pcall(string.find, s, p, at)) "
        "  show(label, pcall(string.find, s, join(letters, 2), at, true)) "
        "  show(label, pcall(string.match, s, p)) "
        "  show(label, pcall(all, s, p, at)) "
        "  show(label, pcall(string.gsub, s, p, join(templates, 2), draw(5) - 1)) "
        "  show(label, pcall(string.gsub, s, p, draw(2) == 1 and {a = 'A', b = false, 7} or string.upper)) "
        "end "
        "for _, p in ipairs({'%', '[a', '[^', '(a', 'a.)', '%b', '%ba', '%f', '%fa', '%1', '(%1)', '%0'}) do "
        "  show(p, pcall(string.match, 'aaa', p)) end",
        24012);
}

Test(library, tables_are_edited_as_in_lua) {
    expect_same_output(PRELUDE "for _ = 1, 1000 do "
                               "  local t, i, j = {}, draw(9) - 2, draw(9) - 2 "
                               "  for k = 1, draw(6) - 1 do t[k] = draw(100) end "
                               "  show('insert', pcall(table.insert, t, i, 0)) "
                               "  show('remove', pcall(table.remove, t, draw(2) == 1 and j or nil)) "
                               "  show('concat', pcall(table.concat, t, ',', i, draw(2) == 1 and j or nil)) "
                               "  table.sort(t) "
                               "  show('unpack', pcall(table.unpack, t)) "
                               "end",
                       4000);
}

Test(library, coroutines_behave_as_in_lua) {
    expect_same_output(
        PRELUDE "local function closing(name) return setmetatable({}, {__close = function() print(name) end}) end "
                "local co co = coroutine.create(function(a) local _ <close> = closing('closed') "
                "  show('inside', true, coroutine.status(co), (coroutine.resume(co))) "
                "  show('got', true, coroutine.yield(a + 1)) error('x', 0) end) "
                "for i = 1, 3 do show('resume', true, coroutine.status(co), coroutine.resume(co, i, nil)) end "
                "show('close', true, coroutine.close(co)) show('again', true, coroutine.close(co)) "
                "local f = coroutine.wrap(function() local _ <close> = closing('wrapped') "
                "  xpcall(coroutine.yield, print, 1) error() end) "
                "show('wrap', pcall(f)) show('wrap', pcall(f)) show('wrap', pcall(f)) "
                "show('handler', true, xpcall(error, function(e) return e .. '!' end, 'e', 0)) "
                "for at, c in utf8.codes('a\\u{20ac}') do show('code', true, at, c, '1' + 1, ('ab'):rep(2, '-')) end",
        15);
}
