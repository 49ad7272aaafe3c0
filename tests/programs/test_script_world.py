"""What scripts do to the simulation: forces, pivots, clones, queries, terrain and live edits."""
import re
import subprocess

from harness import TUMBLE, floor, joint, loose, part
from lua_harness import Outcome, code, passes

WEIGHTLESS = {"gravity": 0}


def test_impulses_and_forces_follow_newton():
    passes("""
        local function cube(x) return workspace:add("Part", {size = V(2, 2, 2), position = V(x), anchored = false}) end
        local a, b, c, d = cube(0), cube(20), cube(40), cube(60)
        local inertia = 8 * (4 + 4) / 12
        a:applyImpulse(V(0, 8, 0), V(1, 0, 0)) near(a.velocity, V(0, 1, 0)) near(a.angularVelocity.z, 8 / inertia)
        b:applyAngularImpulse(V(inertia)) near(b.angularVelocity, V(1))
        c:applyForce(V(480)) d:applyTorque(V(0, 60 * inertia))
        task.wait(0.1)
        near(c.velocity, V(1)) near(d.angularVelocity, V(0, 1), 1e-3)
        refused("NaN", a.applyImpulse, a, V(0 / 0))
    """, workspace=WEIGHTLESS)


def test_a_clone_has_its_own_joints_and_scripts():
    car = {"class": "Model", "name": "Car", "primaryPart": "Car/A", "children": [
        loose("A", [2, 2, 2], [0, 0, 0]), loose("B", [2, 2, 2], [2, 0, 0]), joint("Weld", "A", "B"),
        code("Greet", "print(script.parent.name)")]}
    assert passes("""
        local copy = storage:find("Car"):clone()
        same(copy.parent, nil) same(copy:find("Weld_B").part1, copy:find("B")) same(copy.primaryPart, copy:find("A"))
        copy.name = "Copy"
        copy:pivotTo(CFrame.new(0, 50, 0) * CFrame.angles(0, math.pi / 2, 0))
        copy.parent = workspace
        near(copy:find("B").position, V(0, 50, -2)) near(copy:getPivot().position, V(0, 50, 0))
        same(copy:find("B").assemblyRoot, copy:find("A")) same(copy:find("B").assemblyMass, 16)
        task.wait(0.1)
        assert(copy:find("B").position.y < 49.5) same(storage:find("Car/B").position, V(2))
    """, storage=[car]) == ["Copy"]


def test_a_write_shows_at_once_to_every_query():
    passes("""
        local a, b = workspace:add("Part", {size = V(2, 2, 2)}), workspace:add("Part", {size = V(2, 2, 2)})
        workspace:bulkMoveTo({a, b}, {V(10), CFrame.new(20, 0, 0)})
        local reach = V(50)
        local hit = workspace:raycast(V(), reach)
        same(hit.instance, a) near(hit.position, V(9)) same(hit.material, "plastic")
        near(workspace:spherecast(V(), 2, reach).distance, 7, 0.02)
        near(workspace:blockcast(CFrame.angles(0, math.pi / 4, 0), V(2, 2, 2), reach).distance, 9 - math.sqrt(2), 0.02)
        near(workspace:shapecast(a, reach).distance, 8, 0.02)
        near(workspace:shapecast(a, reach, nil, V(), V(6, 1, 1)).distance, 16, 0.02)
        same(workspace:raycast(V(), reach, {include = {b}}).instance, b)
        same(workspace:raycast(V(), reach, {include = workspace, ignore = {a, b}}), nil)
        a.canCollide = false
        same(workspace:raycast(V(), reach).instance, b)
        same(workspace:raycast(V(), reach, {hitNonColliding = true}).instance, a)
        same(#workspace:getPartsInBox(V(15), V(10, 1, 1)), 2)
        same(workspace:getPartsInRadius(V(18), 20, {maxParts = 1})[1], b)
        same(#workspace:getPartsInPart(a), 0) b:teleport(V(11)) same(workspace:getPartsInPart(a)[1], b)
        refused('did you mean "ignore"', workspace.raycast, workspace, V(), reach, {ignored = {}})
        refused("as many places", workspace.bulkMoveTo, workspace, {a}, {})
    """)


def test_terrain_edits_change_heights_and_hits():
    passes("""
        local terrain = workspace:add("Terrain")
        same(terrain:getHeight(0, 0), 0) same(terrain:getHeight(500, 0), nil)
        terrain:sculpt({x = 0, z = 0, radius = 10, strength = 5}) near(terrain:getHeight(0, 0), 5)
        terrain:paint({x = 0, z = 0, radius = 4, material = "ice"})
        local hit = workspace:raycast(V(0, 20, 0), V(0, -40, 0))
        near(hit.distance, 15, 0.01) same(hit.material, "ice") same(hit.instance, terrain)
        refused('"radius" is missing', terrain.sculpt, terrain, {x = 0, z = 0})
        refused('did you mean "smooth"', terrain.sculpt, terrain, {x = 0, z = 0, radius = 1, mode = "smoth"})
    """)


def test_gravity_and_groups_change_live_and_wake_sleepers():
    passes("""
        local crate = workspace:find("Crate")
        task.wait(2) assert(crate.sleeping)
        workspace.gravity = V(0, 60, 0) task.wait(0.1) near(crate.velocity.y, 6, 0.1)
        crate.size = V(1, 1, 1) crate.shape = "sphere" crate.density = 5 near(crate.velocity.y, 6, 0.1)
        workspace.gravity = 196.2 task.wait(3) assert(crate.sleeping)
        workspace:add("CollisionGroup", {name = "ghosts", ignores = {"default"}})
        crate.collisionGroup = "ghosts" task.wait(0.5) assert(crate.position.y < -5)
    """, 340, objects=[floor(), loose("Crate", [2, 2, 2], [0, 1, 0])])


def test_a_tweened_lift_carries_its_load():
    passes("""
        task.wait(1)
        local lift = workspace:find("Lift")
        game:tween(lift, {seconds = 2, easing = "sineInOut"}, {position = V(0, 19.5)}).completed:wait()
        near(workspace:find("Crate").position.y, 21, 0.05)
    """, 181, objects=[part("Lift", [8, 1, 8], [0, -0.5, 0]), loose("Crate", [2, 2, 2], [0, 1, 0])])


def test_touches_that_nobody_listens_to_make_no_lua_objects():
    crates = [loose(f"C{i}", [2, 2, 2], [3 * i, 3, 0]) for i in range(20)]
    quiet, heard = [[floor(), *crates, code("S", f"workspace:find('Floor').{signal}:connect(function() end)")]
                    for signal in ("changed", "touched")]
    assert Outcome(quiet, 60).summary["scriptObjects"] == Outcome(quiet, 1).summary["scriptObjects"]
    assert Outcome(heard, 60).summary["scriptObjects"] >= Outcome(heard, 1).summary["scriptObjects"] + 20


def test_parts_that_are_destroyed_give_their_memory_back():
    passes("for _ = 1, 100 do for _ = 1, 200 do local p = workspace:add('Part', {anchored = false}) "
           "p.touched:connect(print) p:setAttribute('a', 1) game:tween(p, {}, {friction = 1}) p:destroy() end "
           "task.wait() end", 101, flags=["--script-memory", "2"])


def test_shutdown_ends_the_run_after_its_tick():
    assert Outcome([code("S", "task.wait(0.1) game:shutdown()")], 100).summary["ticks"] == 7


def test_no_sequence_of_calls_crashes_the_server():
    """Every member in the reference, on any object, with any arguments."""
    reference = subprocess.run([TUMBLE, "schema"], capture_output=True, text=True, check=True).stdout
    classes = re.findall(r"^### (\w+)", reference.split("## Lua")[0], re.MULTILINE)
    methods = set(re.findall(r"^\| `:(\w+)", reference, re.MULTILINE)) - {"wait", "waitFor", "shutdown", "ban", "unban"}
    fields = set(re.findall(r"^\| `(\w+)[`(]", reference, re.MULTILINE)) - {"source"}
    lists = "".join(f"local {name} = {{{', '.join(map(repr, sorted(words)))}}} "
                    for name, words in [("classes", classes), ("methods", methods), ("fields", fields)])
    source = lists + """
        local function pick(list) return list[math.random(#list)] end
        local things = {workspace, storage, game, Players}
        local function value(depth)
            local function number() return pick({0, 1, -1, 2, 0.5, 30, 1e9, -1e30, 1 / 0, 0 / 0, math.random() * 9}) end
            local kind = math.random(depth and 9 or 11)
            if kind <= 2 then return V(number(), number(), number()) end
            if kind <= 4 then return pick(things) end
            if kind == 5 then return CFrame.new(number(), 0, 0) * CFrame.angles(number(), 1, 0) end
            if kind == 6 then return number() end
            if kind == 7 then return math.random(2) == 1 end
            if kind == 8 then return pick({"", "sphere", "cone", pick(classes), function() end}) end
            if kind == 10 then return {value(1), value(1)} end
            if kind == 11 then return {[pick(fields)] = value(1)} end
        end
        local known = {}
        local function has(thing, name)
            local key = getmetatable(thing) .. name
            if known[key] == nil then known[key] = pcall(function() return thing[name] end) end
            return known[key]
        end
        for _ = 1, 60 do
            for _ = 1, 4 do
                local made, thing = pcall(workspace.add, workspace, math.random(2) == 1 and "Part" or pick(classes))
                if made then things[5 + math.random(math.min(#things - 3, 30)) - 1] = thing end
            end
            for _ = 1, 500 do
                local thing, field, method = pick(things), pick(fields), pick(methods)
                if has(thing, field) then for _ = 1, 4 do pcall(function() thing[field] = value() end) end end
                if has(thing, method) then pcall(thing[method], thing, value(), value(), value()) end
            end
            task.wait()
        end
    """
    for seed in range(4):
        outcome = Outcome([code("Test", source + "print('reached the end')")], 61,
                          ["--seed", str(seed), "--script-budget", "1000000000"])
        assert (outcome.status, outcome.printed) == (0, ["reached the end"]), outcome.errors
