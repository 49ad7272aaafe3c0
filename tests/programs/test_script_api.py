"""The script interface, as docs/guides/scripting.md describes it."""
from harness import part
from lua_harness import Outcome, code, passes


def module(name, source):
    return code(name, source, "ModuleScript")


def test_waits_count_ticks_and_wake_in_order():
    assert passes("""
        for _, seconds in ipairs({0.1, 0, 0.1, 0.051}) do task.delay(seconds, print, seconds, nil, "x") end
        task.cancel(task.delay(0, print, "cancelled"))
        task.cancel(task.spawn(function(word) print(word) task.wait() print("cancelled") end, "at once"))
        same(task.wait(0.5), 0.5) same(game.tick, 30) same(game.time, 0.5)
    """, 31) == ["at once", "0\tnil\tx", "0.051\tnil\tx", "0.1\tnil\tx", "0.1\tnil\tx"]


def test_a_thread_that_is_resumed_early_is_not_woken_again():
    passes("""
        local wakes = 0
        local thread = task.spawn(function() task.wait(0.05) wakes = 1 coroutine.yield() wakes = 2 end)
        task.spawn(thread)
        for _ = 1, 3000 do task.cancel(task.delay(100, print)) end
        task.wait(0.1)
        same(wakes, 1)
        refused("cannot wait here", table.sort, {1, 2}, task.wait)
        assert(pcall(task.wait))
    """)


def test_signals_call_their_handlers_in_order():
    assert passes("""
        local signal, second = Signal.new()
        signal:connect(function(x) print("first", x) second:disconnect() signal:once(print) end)
        second = signal:connect(print)
        signal:once(function(x) task.wait() print("once", x) end)
        task.spawn(function() print("waited", signal:wait()) end)
        signal:fire(1, 2) signal:fire(3)
        same(second.connected, false)
        refused("Signal.new", game.stepped.fire, game.stepped)
        same(game.stepped:wait(), 1 / 60) task.wait()
    """) == ["first\t1", "waited\t1\t2", "first\t3", "3", "once\t1"]


def test_an_error_gives_file_line_and_traceback_and_stops_only_its_thread():
    outcome = Outcome([{"class": "Script", "file": "game/main.lua"}], files={"game/main.lua": (
        "local function explode()\n  workspace.gravity = 'up'\nend\n"
        "task.spawn(function()\n  explode()\nend)\nprint('on')")})
    assert (outcome.status, outcome.printed) == (1, ["on"])
    for words in ["game/main.lua:2: workspace.gravity: expected a vector, found a string", "stack traceback",
                  "game/main.lua:5:"]:
        assert words in outcome.errors


def test_a_syntax_error_refuses_the_world():
    outcome = Outcome([{"class": "Script", "file": "a.lua"}], files={"a.lua": "\ufeffprint(1)\nlocal = 2"})
    assert outcome.status == 2 and "a.lua:2:" in outcome.errors


def test_mistakes_are_named():
    passes("""
        local p = workspace:add("Part", {name = "P"})
        refused('no member "postion"; did you mean "position"', function() p.postion = V() end)
        refused('did you mean "getChildren"', function() p:GetChildren() end)
        refused('did you mean "magnitude"', function() return V().Magnitude end)
        refused(':find("P")', function() return workspace.P end)
        refused('did you mean "anchored"', workspace.add, workspace, "Part", {ancored = true})
        refused('did you mean "Part"', Instance.new, "part")
        refused("P.size: expected a Vector3, found a table", function() p.size = {1, 2, 3} end)
        refused("P.anchored: expected true or false", function() p.anchored = 1 end)
        refused('did you mean "sphere"', function() p.shape = "spere" end)
        refused("NaN", function() p.position = V(0 / 0) end)
        refused("UTF-8", function() p.name = "\\xff" end)
        refused("only be read", function() p.className = "Model" end)
        refused('called with ":"', function() p.destroy() end)
        refused("inside itself", function() p.parent = p end)
        refused("cannot be destroyed", workspace.destroy, workspace)
        refused("cannot make", Instance.new, "Player")
        same(#workspace:getChildren(), 2)
    """)


def test_the_tree_can_be_walked_and_edited():
    passes("""
        local model = workspace:add("Model", {name = "M", attributes = {team = "red"}})
        local a, b = model:add("Part", {name = "A", friction = 0.7, color = "#f80"}), Instance.new("Part")
        b.name = "A" b.parent = model
        same(workspace:find("M/A"), a) same(model:find("A#2"), b) same(model:find("nothing"), nil)
        same(b:findAncestor("Model"), model) same(model:findAncestor("Model"), nil)
        assert(a:isA("Instance") and not a:isA("Model"))
        same(#workspace:getDescendants(), 4) same(({[a] = 1})[model:getChildren()[1]], 1)
        same(a.friction, 0.7) same(a.color, Color3.fromRGB(255, 136, 0)) same(model:getAttribute("team"), "red")
        model.primaryPart = a same(model.primaryPart, a)
        a.orientation = {0, 1, 0, 0} near(a.cframe.lookVector, V(0, 0, 1)) same(a.orientation[2], 1)
        a:destroy() same(model.primaryPart, nil)
    """)


def test_a_destroyed_instance_keeps_its_name_and_refuses_changes():
    passes("""
        local p = workspace:add("Part", {name = "Gone"})
        local connection = p.changed:connect(error)
        p.friction = 1
        p:destroy()
        for _ = 1, 3 do
            same(p.name, "Gone") same(p.destroyed, true) same(p.parent, nil) same(p.className, "Part")
            refused("Gone has been destroyed", function() p.friction = 0 end)
            refused("Gone has been destroyed", function() p.parent = workspace end)
            refused("Gone has been destroyed", function() Instance.new("Part").parent = p end)
            refused("Gone has been destroyed", p.setAttribute, p, "a", 1)
            refused("Gone has been destroyed", p.teleport, p, V())
            p:destroy()
            task.wait()
            assert(workspace:add("Part") ~= p)
        end
        same(connection.connected, false) same(p.changed:connect(print).connected, false)
    """)


def test_attributes_keep_their_types_and_changes_are_told():
    assert passes("""
        local p = workspace:add("Part")
        for _, value in ipairs({true, 1 << 60, 0.1 + 1e-12, "text", V(1, 2, 3), CFrame.new(1, 2, 3), p}) do
            p:setAttribute("x", value) same(p:getAttribute("x"), value)
        end
        refused("found a table", p.setAttribute, p, "x", {})
        for i = 2, 64 do p:setAttribute("a" .. i, i) end
        refused("at most 64", p.setAttribute, p, "one too many", 1)
        same(p:getAttributes().a64, 64)
        p.changed:connect(print) p.attributeChanged:connect(print)
        p.friction = 1 p.friction = 1 p:setAttribute("x", nil) p.parent = storage
        task.wait()
    """) == ["friction", "x", "parent"]


def test_a_script_runs_only_while_enabled_and_under_workspace():
    counter = code("Counter", "game.stepped:connect(function() "
                              "storage:setAttribute('n', (storage:getAttribute('n') or 0) + 1) end)")
    passes("""
        local counter = storage:find("Counter")
        local function gain() local n = storage:getAttribute("n") or 0 task.wait(0.1)
            return (storage:getAttribute("n") or 0) - n end
        same(gain(), 0)
        counter.parent = workspace task.wait() same(gain(), 6)
        counter.enabled = false same(gain(), 0)
        counter.enabled = true task.wait() same(gain(), 6)
        counter:destroy() same(gain(), 0)
    """, 40, storage=[counter])


def test_a_script_that_destroys_itself_goes_on_until_it_waits():
    outcome = Outcome([code("S", "script:destroy() print('on') task.wait() print('never')")])
    assert (outcome.status, outcome.printed) == (0, ["on"])


def test_a_module_runs_once_and_may_wait():
    assert passes("""
        local slow
        task.spawn(function() slow = require("Slow") end)
        same(require(storage:find("Slow")), slow) same(slow.name, "Slow") same(game.tick, 3)
        same(require("Nothing"), nil)
        refused("expected a ModuleScript", require, workspace)
    """, storage=[module("Slow", "print('loading') task.wait(0.05) return {name = script.name}"),
                  module("Nothing", "")]) == ["loading"]


def test_a_cycle_of_modules_is_an_error():
    outcome = Outcome([code("S", "print(pcall(require, 'A'))")],
                      storage=[module("A", "return require('B')"), module("B", "return require('A')")])
    assert "A requires itself" in outcome.errors and "A failed to load" in outcome.printed[0]


def test_vectors_and_cframes_follow_geometry():
    passes("""
        same(V(1, 2, 3) * 2 - V(1, 1, 1), V(1, 3, 5)) same(2 * V(1) / 4, V(0.5)) same(-V(1), V(-1))
        same(V(3, 4).magnitude, 5) same(V().unit, Vector3.zero) same(V(1):cross(V(0, 1)), V(0, 0, 1))
        same(V(1, 2, 3):dot(V(4, 5, 6)), 32) same(V():lerp(V(4), 0.25):distanceTo(V()), 1)
        same(tostring(V(0.1, 0, -2)), "0.1, 0, -2") same(V(0.1).x, 0.1)
        near(CFrame.angles(0, math.pi / 2, 0).lookVector, V(-1, 0, 0))
        near(CFrame.lookAt(V(), V(0, 5, 0)).lookVector, V(0, 1, 0))
        near(CFrame.identity:lerp(CFrame.angles(0, 0, math.pi / 2), 0.5).rightVector, V(1, 1).unit)
        local p = Instance.new("Part")
        for _ = 1, 100 do
            local function r() return math.random() * 3 - 1.5 end
            local x, y, z, point = r(), r(), r(), V(r(), r(), r())
            local frame = CFrame.new(point * 2) * CFrame.angles(x, y, z)
            near(V(frame:toOrientation()), V(x, y, z), 1e-3)
            p.rotation = V(x, y, z) * (180 / math.pi) near(p.cframe.upVector, frame.upVector)
            near(frame:inverse() * (frame * point), point)
            near(frame:toWorldSpace(frame:toObjectSpace(CFrame.new(point))).position, point)
            near(CFrame.fromMatrix(point, frame.rightVector, frame.upVector).lookVector, frame.lookVector)
            near(CFrame.lookAt(V(), point).lookVector, point.unit)
        end
        same(Color3.new(1, 0.5, 9):toHex(), "#ff80ff") same(Color3.fromHex("00ff00").g, 1)
    """)


def test_a_tween_follows_its_easing_and_ends_on_its_goal():
    passes("""
        local p = workspace:find("P")
        local tween = game:tween(p, {seconds = 1, easing = "quadIn"}, {position = V(8), color = "#ffffff"})
        task.wait(0.5) near(p.position, V(2)) assert(tween.playing)
        same(tween.completed:wait(), true) same(game.tick, 60) same(p.position, V(8)) same(p.color.r, 1)
        game:tween(p, {seconds = 0.5, reverses = true, repeats = 1}, {transparency = 1})
        for _, expected in ipairs({0.5, 1, 0.5, 0, 0.5, 1, 0.5, 0, 0}) do
            task.wait(0.25) near(p.transparency, expected)
        end
        refused('did you mean "bounceOut"', game.tween, game, p, {easing = "bounceout"}, {})
        refused('did you mean "seconds"', game.tween, game, p, {second = 1}, {})
        refused("cannot be tweened", game.tween, game, p, {}, {name = "x"})
    """, 200, objects=[part("P", [1, 1, 1], [0, 0, 0])])


def test_a_tween_passes_through_its_keyframes():
    passes("""
        local p = workspace:add("Part")
        game:tween(p, {seconds = 1}, {position = {V(4), V(4, 4)},
                                      friction = {{at = 0, value = 0}, {at = 0.25, value = 1}, {value = 0.25}}})
        for _, step in ipairs({{V(2), 1}, {V(4), 0.75}, {V(4, 2), 0.5}, {V(4, 4), 0.25}}) do
            task.wait(0.25) near(p.position, step[1]) near(p.friction, step[2])
        end
        refused("later than", game.tween, game, p, {}, {friction = {{at = 1, value = 0}, {at = 0.5, value = 1}}})
    """, 61)


def test_a_new_tween_replaces_the_old_and_destroying_ends_it():
    passes("""
        local p = workspace:add("Part")
        local old = game:tween(p, {repeats = -1}, {friction = 2})
        local new = game:tween(p, {}, {friction = 0})
        same(old.completed:wait(), false) assert(p.friction < 0.3)
        p:destroy()
        same(new.completed:wait(), false)
    """)


def test_waiting_for_a_tween_that_has_ended_returns_at_once():
    passes("""
        local function fade(seconds) return game:tween(workspace:add("Part"), {seconds = seconds}, {friction = 1}) end
        local slow, quick, cancelled = fade(0.1), fade(0.05), fade(1)
        local signal = cancelled.completed
        cancelled:cancel()
        for _, tween in ipairs({slow, slow, quick}) do same(tween.completed:wait(), true) end
        same(signal:wait(), false) same(game.tick, 6)
    """)


def test_a_tween_replaces_those_that_move_the_same_pose_by_another_name():
    passes("""
        local p = workspace:add("Part")
        local move, turn = game:tween(p, {}, {position = V(9)}), game:tween(p, {}, {rotation = V(90)})
        assert(move.playing and turn.playing)
        game:tween(p, {seconds = 0.05}, {cframe = CFrame.new(1, 2, 3)})
        assert(not move.playing and not turn.playing)
        task.wait(0.1) near(p.position, V(1, 2, 3))
    """)


def test_a_loose_part_gathers_no_speed_while_a_tween_carries_it():
    passes("""
        local p = workspace:add("Part", {anchored = false})
        game:tween(p, {}, {position = V(10)}).completed:wait()
        near(p.velocity, workspace.gravity / 60, 0.01) near(p.position, V(10), 196.2 / 3600 + 0.001)
    """, 61)


def test_modules_that_wait_and_then_require_each_other_fail_and_do_not_hang():
    modules = [code(name, f"task.wait() return require('{other}')", "ModuleScript")
               for name, other in ["AB", "BC", "CA"]]
    outcome = Outcome([code("Main", "print((pcall(require, 'A')))")], storage=modules)
    assert outcome.printed == ["false"] and "requires itself" in outcome.errors


def test_a_collision_group_that_is_unknown_at_the_end_of_the_tick_gets_one_warning():
    outcome = Outcome([code("Main", """
        for _ = 1, 3 do workspace:add("Part", {collisionGroup = "ghost"}) end
        workspace:add("Part").collisionGroup = "ghosts"
        workspace:add("CollisionGroup", {name = "ghosts", ignores = {"default", "walls"}})
        workspace:raycast(V(), V(1), {collisionGroup = "rays"})
    """)])
    ghost, walls, rays = outcome.errors.splitlines()
    assert ghost == 'tick 1: warning: Main: Main:2: no CollisionGroup is named "ghost"; did you mean "ghosts"?'
    assert outcome.status == 0 and '"walls"' in walls and '"rays"' in rays


def test_a_collision_group_past_the_limit_is_an_error():
    passes("""
        local function group(name, parent) return (parent or workspace):add("CollisionGroup", {name = name}) end
        for i = 1, 62 do group("g" .. i) end
        local pair = Instance.new("Folder") group("a", pair) group("b", pair)
        refused("at most 64 collision groups", function() pair.parent = workspace end)
        local last, twin = group("g63"), group("g1") group("default")
        refused("at most 64", group, "g64") refused("at most 64", function() twin.name = "g64" end)
        last.name = "g64"
        last:destroy() workspace:find("g2"):destroy() pair.parent = workspace
    """)


def test_finding_every_namesake_by_its_number_fits_one_tick():
    passes("""
        local made = {}
        for i = 1, 20000 do made[i] = storage:add("Folder", {name = "P"}) if i % 2000 == 0 then task.wait() end end
        for i = 1, 20000 do same(storage:find("P#" .. i), made[i]) end
    """, ticks=12)


def test_common_slips_are_named():
    passes("""
        refused("argument 2 of new", function() Instance.new("Part", workspace) end)
        refused("call :add on the parent", Instance.new, "Part", {parent = workspace})
        refused('a method is called with ":"', function() workspace.raycast(V(), V(1)) end)
        refused('"material" is missing', function() workspace:add("Terrain"):paint({x = 0, z = 0, radius = 4}) end)
    """)


def test_tags_mark_instances_and_signal_their_coming_and_going():
    printed = passes("""
        workspace.tagAdded:connect(function(instance, tag) print("+", instance.name, tag) end)
        workspace.tagRemoved:connect(function(instance, tag) print("-", instance.name, tag) end)
        local door = workspace:find("Door")
        door:addTag("red") door:addTag("red")
        local copy = door:clone()
        copy.name = "Copy"
        same(#workspace:getTagged("door"), 1)
        copy.parent = workspace
        same(workspace:getTagged("door")[2], copy)
        door:removeTag("door")
        same(door:hasTag("door"), false) same(table.concat(copy.tags, " "), "door red")
        copy:destroy()
        refused("a tag has", door.addTag, door, "")
        task.wait(0.1)""", objects=[{"class": "Part", "name": "Door", "tags": ["door"]}])
    assert [line.replace("\t", " ") for line in printed] == [
        "+ Door red", "+ Copy door", "+ Copy red", "- Door door", "- Copy door", "- Copy red"]


def test_a_descendant_is_found_by_name_and_its_scripts_get_messages():
    passes("""
        local bell, heard = workspace:add("Model"):add("Folder"):add("Part", { name = "Bell" }), nil
        same(workspace:findDescendant("Bell"), bell) same(bell:findDescendant("Bell"), nil)
        bell:sendMessage("unheard")
        bell.messaged:connect(function(topic, value) heard = topic .. value.times end)
        bell:sendMessage("ring", { times = 3 })
        same(heard, "ring3")""")


def test_smooth_damp_is_a_critically_damped_spring_at_any_frame_rate():
    passes("""
        for _, steps in ipairs({ 1, 7, 240 }) do
            local x, v = 1, 0
            for _ = 1, steps do x, v = math.smoothDamp(x, 0, v, 1, 1 / steps) end
            near(x, 3 * math.exp(-2)) near(v, -4 * math.exp(-2))
        end
        near(math.smoothDamp(Vector3.xAxis, V(), V(), 1, 1), V(3 * math.exp(-2), 0, 0))
        same(Vector3.xAxis:cross(Vector3.yAxis), Vector3.zAxis)""")


def test_wait_for_returns_what_comes_or_nil_in_time():
    passes("""
        task.delay(0.1, function() workspace:add("Folder"):add("Part") end)
        same(workspace:waitFor("Folder/Part").className, "Part") assert(game.tick <= 7)
        local began = game.tick
        same(workspace:waitFor("Nothing", 0.1), nil) same(game.tick, began + 6)""", 20)
