"""No script escapes, hangs or exhausts the server, and every run is the same."""
import json

import pytest

from harness import TUMBLE
from lua_harness import Outcome, code, passes
from test_network import run

LIMITS = ["--script-budget", "1000000", "--script-memory", "8"]
BYSTANDER = code("Bystander", "local kept = {} for i = 1, 100 do kept[i] = ('y'):rep(500) .. i; task.wait() end "
                              "print('alive')")
SPIN = "function() while true do end end"

BUSY = {
    "loop": "while true do end",
    "pcall": f"while true do pcall({SPIN}) end",
    "error handler": f"while true do xpcall({SPIN}, {SPIN}) end",
    "handler of a plain error": f"xpcall(error, {SPIN})",
    "coroutine": f"while true do coroutine.resume(coroutine.create({SPIN})) end",
    "short coroutines": "local function f(n) if n > 0 then coroutine.wrap(f)(n - 1) coroutine.wrap(f)(n - 1) end end "
                        "f(50)",
    "close": f"local x <close> = setmetatable({{}}, {{__close = {SPIN}}}) while true do end",
    "close after an error": f"local x <close> = setmetatable({{}}, {{__close = {SPIN}}}) error('x')",
    "close of a stopped coroutine": "coroutine.wrap(function() "
                                    f"local x <close> = setmetatable({{}}, {{__close = {SPIN}}}) while true do end "
                                    "end)()",
    "an error's text": f"error(setmetatable({{}}, {{__tostring = {SPIN}}}))",
    "index": f"local _ = setmetatable({{}}, {{__index = {SPIN}}}).x",
    "sort": f"table.sort({{1, 2, 3}}, {SPIN})",
    "pattern": "string.find(('a'):rep(10000), ('a-'):rep(20) .. 'b')",
    "gsub": "string.gsub(('a'):rep(10000), ('a*'):rep(20) .. 'b', '')",
    "gmatch": "for _ in ('('):rep(100000):gmatch('%b()') do end",
    "plain find": "string.find(('a'):rep(900000), ('a'):rep(400000) .. 'b', 1, true)",
    "move": "table.move({}, 1, 1e15, 2)",
    "insert": "table.insert(setmetatable({}, {__len = function() return 1e15 end}), 1, 0)",
    "remove": "table.remove(setmetatable({}, {__len = function() return 1e15 end}), 1)",
    "concat": "table.concat(setmetatable({}, {__index = type}), '', 1, 1e15)",
    "rep of nothing": "while true do (''):rep(1e18) end",
    "long comparison": "local a, b = ('x'):rep(900000), ('x'):rep(900000) while a == b do end",
    "long number": "local a = (' '):rep(900000) .. '1' while true do local _ = a + tonumber(a) end",
    "long ordering": "local a, b = ('\\0'):rep(900000), ('\\0'):rep(900000) while a <= b do end",
    "numbers as text": "local x = 1e300 while true do local _ = 'at ' .. x .. ', ' .. x end",
    "compiling": "local source = ('x = 1 '):rep(50000) while true do load(source) end",
    "endless source": "load(function() return ' ' end)",
    "tracebacks": "local function f(n) if n > 0 then f(n - 1) end while true do debug.traceback() end end f(20000)",
    "many values": "local function f(...) while true do select('#', ...) end end f(table.unpack({}, 1, 100000))",
    "emptied table": "local t = {} for i = 1, 40000 do t[-i] = 1 end for i = 1, 40000 do t[-i] = nil end "
                     "while true do next(t) end",
    "spawn storm": "local function f() task.spawn(f) task.spawn(f) end f()",
    "delay storm": "local function f() task.delay(0, f) task.delay(0, f) end f()",
    "signal recursion": "local s = Signal.new() s:connect(function() pcall(s.fire, s) pcall(s.fire, s) end) s:fire()",
    "changed recursion": "local p = workspace:add('Folder') "
                         "p.changed:connect(function() p.name = p.name == 'a' and 'b' or 'a' end) p.name = 'a'",
    "tween recursion": "local p = workspace:add('Part') local function f() "
                       "local t = game:tween(p, {}, {friction = 1}) t.completed:connect(f) t:cancel() end f()",
    "print": "while true do print(('x'):rep(100000)) end",
    "errors": "while true do task.spawn(error) end",
    "loose parts": "while true do workspace:add('Part', {anchored = false}) end",
    "clones": "local m = workspace:add('Model') m:add('Part') while true do m:clone().parent = m end",
    "queries": "for _ = 1, 500 do workspace:add('Part') end while true do workspace:raycast(V(0, 9), V(0, -9)) end",
    "terrain": "local t = workspace:add('Terrain') while true do t:generate({seed = math.random(99)}) end",
    "resampling": "local t = workspace:add('Terrain') t:generate() "
                  "while true do t.resolution = 300 t.resolution = 301 end",
    "wide casts": "workspace:add('Terrain') while true do workspace:blockcast(V(0, 9), V(250, 1, 250), V(0, -20)) end",
    "broadcasts": "local r = workspace:add('RemoteEvent') while true do r:broadcast(('x'):rep(60000)) end",
    "scripts that make scripts": "for _ = 1, 2 do workspace:add('Script', {source = script.source}) end",
    "scripts that wait and make scripts": "task.wait() "
                                          "for _ = 1, 2 do workspace:add('Script', {source = script.source}) end",
    "restarting": "script.enabled = false script.enabled = true",
}

GREEDY = {
    "strings": "local t = {} while true do t[#t + 1] = ('x'):rep(300000) .. #t task.wait() end",
    "doubling": "local s = 'x' while true do pcall(function() s = s .. s end) task.wait() end",
    "one block": "pcall(string.pack, 'c1000000000', '')",
    "tables": "local t = {} while true do for _ = 1, 20000 do t = {t} end task.wait() end",
    "threads": "while true do for _ = 1, 1000 do task.delay(1e6, print) end task.wait() end",
    "connections": "local s = Signal.new() while true do for _ = 1, 2000 do s:connect(print) end task.wait() end",
    "parts": "local t = {} while true do for _ = 1, 500 do t[#t + 1] = Instance.new('Part') end task.wait() end",
    "attributes": "while true do local f = storage:add('Folder') "
                  "for i = 1, 64 do f:setAttribute('a' .. i, ('x'):rep(4000)) end task.wait() end",
    "properties": "while true do storage:add('Part').material = ('x'):rep(300000) task.wait() end",
    "a module's table": "local t = require('Bag') while true do t[#t + 1] = ('x'):rep(300000) .. #t task.wait() end",
}


def stopped(source, cause):
    outcome = Outcome([code("Runaway", source), BYSTANDER], 101, LIMITS,
                      storage=[code("Bag", "return {}", "ModuleScript")])
    stops = [line for line in outcome.errors.split("\n") if "stopped: " in line]
    assert stops and all(cause in line and "Bystander" not in line for line in stops), outcome.errors[-500:]
    assert (outcome.status, outcome.printed[-1:]) == (1, ["alive"])
    return outcome


@pytest.mark.parametrize("hiding_place", BUSY)
def test_endless_work_is_stopped_and_the_others_go_on(hiding_place):
    stopped(BUSY[hiding_place], "stopped: it ")


@pytest.mark.parametrize("hoard", GREEDY)
def test_a_hoarder_is_stopped_and_the_others_go_on(hoard):
    stopped(GREEDY[hoard], "memory")


def test_a_stop_names_the_line_and_comes_at_the_same_point_every_time():
    source = "for i = 1, 1e9 do\n if i % 5000 == 0 then print(i) end end"
    first, second = stopped(source, "budget"), stopped(source, "budget")
    assert "Runaway:" in first.errors and (first.printed, first.errors) == (second.printed, second.errors)


def test_what_a_runaway_made_in_its_last_tick_is_destroyed():
    assert stopped("workspace:add('Part') task.wait() " + BUSY["loose parts"], "budget").summary["parts"] == 1


def test_a_flood_of_firings_stops_the_sender_and_a_stuck_handler_the_listener():
    bus = [code("Bus", "return Signal.new()", "ModuleScript")]
    for handler, sender, culprit in [("function() for _ = 1, 5000 do end end", "while true do", "Sender"),
                                     (SPIN, "do", "Listener")]:
        outcome = Outcome([code("Listener", f"require('Bus'):connect({handler}) task.wait() print('Listener')"),
                           code("Sender", f"{sender} require('Bus'):fire() end task.wait() print('Sender')")],
                          5, LIMITS, storage=bus)
        assert outcome.printed == list({"Listener", "Sender"} - {culprit}) and f" {culprit}: " in outcome.errors


def test_garbage_and_work_spread_over_ticks_are_not_held_against_a_script():
    passes("""
        local kept = {}
        local function make(key, thousands) kept[key] = ("x"):rep(1000):rep(thousands) end
        make("for good", 5000)
        for _ = 1, 40 do make("for a tick", 1000) for _ = 1, 5e5 do end task.wait() end
    """, 45, flags=LIMITS)


def test_a_script_that_is_started_again_and_again_has_a_fresh_budget_each_tick():
    passes("for _ = 1, 20 do workspace:find('Job').enabled = true task.wait() end", 21, flags=LIMITS,
           objects=[code("Job", "for _ = 1, 5e5 do end script.enabled = false", enabled=False)])


def test_nothing_reaches_outside():
    passes("""
        for _, name in ipairs({"io", "os", "package", "loadfile", "dofile", "collectgarbage"}) do
            same(_G[name], nil)
        end
        same(string.dump, nil) same(("").dump, nil)
        refused("__gc", setmetatable, {}, {__gc = true})
        same(next(debug), "getinfo") same(next(debug, "getinfo"), "traceback") same(next(debug, "traceback"), nil)
        same(debug.getinfo(1, "f").func, nil) same(debug.getinfo(50), nil)
        same(load("\\27LuaT"), nil) same(load("\\27LuaT", "x", "b"), nil) same(load("return io")(), nil)
        refused("expected a name", require, "../../etc/passwd")
        refused("expected a name", require, "/etc/passwd")
        refused("only a world file", function() workspace:add("Script", {file = "x.lua"}) end)
        for _, value in ipairs({"", workspace, V(), game, _G}) do same(type(getmetatable(value)), "string") end
    """)


def test_bytecode_and_files_outside_the_project_are_refused():
    outcome = Outcome([{"class": "Script", "source": "\x1bLuaT"}])
    assert outcome.status == 2 and "only source text" in outcome.errors
    outcome = Outcome([{"class": "Script", "file": "../x.lua"}])
    assert outcome.status == 2 and "outside the project" in outcome.errors


def test_a_script_cannot_change_what_another_sees():
    passes("same(leak, nil) same(math.floor(1.5), 1) same(('a'):upper(), 'A') same(Vector3.zero, V())",
           objects=[code("Vandal", "leak = 1 math.floor = nil string.upper = nil Vector3.zero = 5 print = nil")])


def test_deep_recursion_is_an_ordinary_error():
    # Filling the stack takes most of the default time limit on a slow machine. A larger budget raises that limit.
    passes("""
        local function f() return 1 + f() end
        refused("stack overflow", f)
        local function g() return string.gsub("a", "a", g) end
        refused("stack overflow", g)
        local function h() return coroutine.wrap(h)() end
        refused("nest at most", h)
        local last
        for _ = 1, 500 do
            local before = last
            last = coroutine.create(function()
                local _ <close> = setmetatable({}, {__close = function() pcall(coroutine.close, before) end})
                coroutine.yield()
            end)
            coroutine.resume(last)
        end
        coroutine.close(last)
    """, flags=["--script-budget", "400000000"])


def test_keys_come_in_a_fixed_order():
    passes("""
        local part, list, thread = workspace:add("Part"), {}, coroutine.create(print)
        local keys = {1, 2, 7, -3, 0, 0.5, "", "a", "a\\0", "b", false, true, math.sin, part, list, thread,
                      function() end, V(), Signal.new()}
        local t = {}
        for i = #keys, 1, -1 do t[keys[i]] = i end
        for _, walk in ipairs({pairs, function(x) return next, x end}) do
            local count = 0
            for _, i in walk(t) do count = count + 1 same(i, count) end
            same(count, #keys)
        end
        for key in next, t do t[key] = nil end
        same(next(t), nil)
        t = {a = 1, b = 2, c = 3}
        for key in pairs(t) do assert(key ~= "b") t.b = nil end
    """)


def test_addresses_and_random_numbers_repeat_and_follow_the_seed():
    source = """
        print({}, print, coroutine.running(), string.format("%5s %d%% %s", {}, 3, game), workspace.changed)
        math.randomseed()
        print(math.random(), math.random(1000000), math.random(0))
        refused("%p", string.format, "%p", {})
    """
    first = passes(source)
    assert first == passes(source) and first[1] != passes(source, flags=["--seed", "1"])[1]


def test_sort_keeps_the_order_of_ties():
    passes("""
        for count = 0, 130, 13 do
            local t = {}
            for i = 1, count do t[i] = {key = math.random(5), place = i} end
            table.sort(t, function(a, b) return a.key < b.key end)
            same(#t, count)
            for i = 2, count do assert(t[i - 1].key * 1000 + t[i - 1].place < t[i].key * 1000 + t[i].place) end
        end
    """)


def test_maths_has_the_usual_values():
    passes("""
        near(math.sin(math.pi / 6), 0.5, 1e-14) near(math.tan(math.pi / 4), 1, 1e-14)
        near(math.atan(1, -1), 0.75 * math.pi, 1e-14) near(math.acos(0.5), math.pi / 3, 1e-14)
        same(math.log(1000, 10), 3) same(math.log(8, 2), 3) near(math.exp(math.log(7)), 7, 1e-13)
        near(math.pow(2, 0.5), math.sqrt(2), 1e-14) same(math.clamp(5, 1, 3), 3)
        local seen = {}
        for _ = 1, 200 do seen[math.random(-1, 1) + 2] = true end
        same(#seen, 3) same(seen[0], nil)
    """)


@pytest.mark.parametrize("work", ["weld.enabled = not weld.enabled local _ = last.position",
                                  "last.density = 3 - last.density last:applyImpulse(V(1))"])
def test_endless_work_on_a_welded_cluster_is_stopped(work):
    stopped("local last, weld = workspace:add('Part', {anchored = false}) for i = 1, 500 do "
            "local link = workspace:add('Part', {anchored = false, position = V(5 * i)}) "
            f"weld = workspace:add('WeldConstraint', {{part0 = last, part1 = link}}) last = link end "
            f"while true do {work} end", "stopped: it ")


def test_endless_recursion_in_a_handler_stops_its_script():
    outcome = stopped("local function f() return 1 + f() end game.stepped:connect(f)", "stopped: it ")
    assert outcome.errors.count("stopped: ") == 1
    outcome = Outcome([code("Deep", "local function f() return 1 + f() end game.stepped:connect(f)")], 10,
                      ["--script-budget", "400000000"])  # so that the clock does not stop it first
    assert outcome.errors.count("stack overflow") == 1 and "endless recursion" in outcome.errors


def test_the_clock_stops_a_script_at_the_bottom_of_a_deep_recursion():
    # The tables scatter the call frames in memory, so that walking them takes longer than the timer's period.
    outcome = Outcome([code("Deep", """
        local big = ("x"):rep(4e6)
        local function dive(depth)
            while depth == 0 do local _ = big .. "y" end
            return {table.unpack({}, 1, depth * 7919 % 13)}, dive(depth - 1)
        end
        dive(190000)""")], 3)
    assert "held up the game" in outcome.errors


def test_a_standard_library_can_be_required():
    passes('same(require("string"), string) same(require("table").concat({1, 2}), "12")')


def test_a_hoarder_keeps_what_it_built():
    outcome = stopped("for _ = 1, 50 do workspace:add('Part') end task.wait() " + GREEDY["strings"], "memory")
    assert outcome.summary["parts"] == 50


def test_a_replay_stops_a_slow_script_where_the_clock_did(tmp_path):
    slow = """
        local turns, text = require("Count"), ("x"):rep(100000)
        task.wait()
        while true do turns[1] = turns[1] + 1 local _ = text:upper() end"""
    world = {"version": 1, "storage": [code("Count", "return {0}", "ModuleScript")],
             "objects": [code("Slow", slow), code("Reader", "task.wait(0.1) print(require('Count')[1])")]}
    (tmp_path / "world.json").write_text(json.dumps(world))
    first = run(TUMBLE, "sim", tmp_path / "world.json", "--ticks", 10, "--quiet", "--record", tmp_path / "match.rec")
    again = run(TUMBLE, "replay", tmp_path / "match.rec", "--quiet")
    assert first.returncode == 1 and "held up the game" in first.stderr and "held up the game" in again.stderr
    assert again.returncode == 0 and '"print"' in first.stdout
    assert first.stdout.splitlines()[0] == again.stdout.splitlines()[0]


def test_instances_that_nothing_refers_to_are_freed_and_the_rest_are_not():
    passes("""
        local held, named, moving = Instance.new("Folder"), Instance.new("Part"), Instance.new("Part")
        local child, heard = Instance.new("Model", {name = "Parent"}):add("Folder"), 0
        held:setAttribute("next", Instance.new("Folder", {name = "Next"}))
        held.attributeChanged:connect(function() heard = heard + 1 end)
        storage:setAttribute("named", named)
        local tween = game:tween(moving, {seconds = 100}, {friction = 1})
        named, moving = nil, nil
        for _ = 1, 60 do
            for _ = 1, 400 do
                local a, b = Instance.new("Part"), Instance.new("Folder")
                a:setAttribute("other", b) b:setAttribute("other", a)
                a.changed:connect(function() print(a) end)
                workspace:add("Part").parent = nil
            end
            task.wait()
        end
        same(held:getAttribute("next").name, "Next") same(child.parent.name, "Parent")
        same(storage:getAttribute("named").destroyed, false) same(tween.playing, true)
        heard = 0 held:setAttribute("x", 1) task.wait() same(heard, 1)
    """, 65, flags=["--script-memory", "8"])
