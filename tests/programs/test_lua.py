"""Scripts are Lua as its manual has it, so that libraries work unchanged."""
from lua_harness import Outcome, code, passes
from operating_harness import ctl, logged, serve_game
from test_network import serve  # noqa: F401

# flake8: noqa: F811


def test_load_compiles_text_against_the_callers_globals():
    passes("""
        answer = 42
        same(load("return answer")(), 42)
        same(load("return answer", "chunk", "bt", {answer = 1})(), 1)
        local pieces = {"return ", "1 + ", "2"}
        same(load(function() return table.remove(pieces, 1) end)(), 3)
        local nothing, why = load("return +", "=mine")
        same(nothing, nil) same(why:sub(1, 7), "mine:1:")
    """)


def test_a_script_has_the_string_methods_that_it_and_its_modules_add():
    passes("""
        function string.shout(s) return s:upper() .. "!" end
        same(("a"):shout(), "A!") same(("a").trim, nil)
        require("Text")
        same(("  a "):trim(), "a") same(string.trim(" b"), "b") same(("a").foreign, nil)
    """, objects=[code("Other", "string.foreign = print")],
           storage=[code("Text", "function string.trim(s) return s:match('^%s*(.-)%s*$') end", "ModuleScript")])


def test_require_finds_files_and_tells_a_module_its_name():
    files = {"lib/init.lua": "return {name = ..., util = require((...) .. '.util')}",
             "lib/util.lua": "#!/usr/bin/env lua\r\nreturn {...}", "lib/broken.lua": "\nreturn +"}
    inner = {"class": "Folder", "name": "Kit", "children": [code("Inner", "return ...", "ModuleScript")]}
    outcome = Outcome([code("Test", """
        local lib = require("lib")
        same(lib.name, "lib") same(lib.util[1], "lib.util") same(lib.util[2], "lib/util.lua")
        same(require("lib/util"), lib.util) same(require("Kit.Inner"), "Kit.Inner")
        refused("lib/missing.lua", require, "lib.missing")
        refused("failed to load", require, "lib.broken")
        print("end")""")], files=files, storage=[inner])
    assert outcome.printed == ["end"] and "lib/broken.lua:2:" in outcome.errors


def test_a_required_file_reloads(serve, tmp_path):
    (tmp_path / "word.lua").write_text("return 'first'")
    server = serve_game(serve, tmp_path, lua="print('the', require('word'))")
    logged(server, r"the\W.*first")
    (tmp_path / "word.lua").write_text("return 'second'")
    assert ctl(server, "reload").returncode == 0
    logged(server, r"the\W.*second")


def test_weak_tables_let_go_at_the_same_tick_in_every_run():
    source = """
        local kept, late = {}, {}
        local keys, values = setmetatable({[kept] = 1}, {__mode = "k"}), setmetatable({kept = kept}, late)
        late.__mode = "v"
        for tick = 1, 150 do
            for i = 1, 500 do keys[{["k" .. i] = i}] = i values[tick .. " " .. i] = {} end
            if tick % 10 == 0 then
                local counts = {0, 0}
                for i, t in ipairs({keys, values}) do for _ in pairs(t) do counts[i] = counts[i] + 1 end end
                print(counts[1], counts[2])
            end
            task.wait()
        end
        same(keys[kept], 1) same(values.kept, kept) same(getmetatable(keys).__mode, "k")"""
    printed = passes(source, 155)
    assert printed == passes(source, 155) and all(int(count) < 75000 for count in printed[-1].split())


def test_next_follows_any_edits():
    passes("""
        for _, metatable in ipairs({false, {}}) do
            local t = setmetatable({}, metatable or nil)
            local function draw() return ({math.random(60), "k" .. math.random(60), math.random(9) / 2})[math.random(3)] end
            for round = 1, 2000 do
                local value = math.random(round % 400 < 200 and 4 or 1) > 1 or nil
                if round % 50 == 0 then rawset(t, draw(), value) else t[draw()] = value end
                if round % 3 == 0 and next(t) then t[next(t)] = nil end
                local keys = {}
                for key in pairs(t) do keys[#keys + 1] = key end
                same(next(t), keys[1]) same(math.type(next(t) or ""), math.type(keys[1] or ""))
                local place = math.random(#keys + 1)
                if keys[place] and round % 2 == 0 then same(next(t, keys[place]), keys[place + 1]) next(t) end
            end
            same(getmetatable(t), metatable or nil)
        end
        local t = {a = 1, b = 2, c = 3}
        for key in next, t do if key == "b" then break end end
        t.d = 4
        same(next(t, "c"), "d")
    """)


def test_taking_entries_one_by_one_with_next_fits_a_small_budget():
    passes("""
        local open, taken = {}, 0
        for i = 1, 20000 do open["k" .. i] = true end
        while next(open) do
            open[next(open)], taken = nil, taken + 1
            if taken % 2 == 0 then open["again" .. taken] = true end
        end
        same(taken, 39999)
    """, flags=["--script-budget", "2000000"])


def test_powers_are_those_of_math_pow_and_exact_where_they_can_be():
    passes("""
        for _ = 1, 20000 do local x, y = math.random() * 99, math.random() * 20 - 10 same(x ^ y, math.pow(x, y)) end
        for n = -22, 22 do same(10 ^ n, tonumber("1e" .. n)) end
        same(2 ^ 53, 1 << 53) same((-2) ^ 3, -8) same(8 ^ (1 / 3), 2) same(0 ^ 0, 1) same(0 ^ -1, math.huge)
    """)


def test_errors_warnings_and_tracebacks_say_what_they_hold():
    outcome = Outcome([code("Test", """
        warn("@on") warn("low ", "fuel")
        print(debug.traceback("here"))
        error({code = 5, why = {"a"}})""")])
    assert "warning: Test: low fuel" in outcome.errors and "@on" not in outcome.errors
    assert "{code = 5, why = {a}}" in outcome.errors and "here\nstack traceback:\n\tTest:3:" in outcome.printed[0]
