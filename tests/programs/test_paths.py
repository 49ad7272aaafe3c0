"""Characters that find their own way."""
import json
import random
import subprocess

import pytest

from harness import ROOT, TUMBLE
from lua_harness import passes

# Scenes are built in a frame of their own, in units of a radius, so that each can be turned, moved and scaled.
KIT = """
local function at(x, y, z) return FRAME * (V(x, y, z) * SCALE) end
local function block(w, h, d, x, y, z, more)
    local properties = more or {}
    properties.size = V(w, h, d) * SCALE
    properties.cframe = FRAME * CFrame.new(V(x, y, z) * SCALE) * (properties.cframe or CFrame.new())
    return workspace:add('Part', properties)
end
local function walker(x, y, z)
    return workspace:add('Character', {position = at(x, y, z) + V(0, StarterPlayer.height / 2, 0)})
end
local function feet(who) return who.position - V(0, who.height / 2, 0) end
local function goes(who, x, y, z, studs)
    local began = game.time
    who:walkTo(at(x, y, z))
    assert(who.arrived:wait())
    near(feet(who), at(x, y, z), 0.5 * SCALE)
    local seconds, most = game.time - began, studs * SCALE / who.walkSpeed + 1
    if seconds > most then error(('took %.1f s, not %.1f'):format(seconds, most), 2) end
end
local function fails(who, point, seconds)
    local began, from, reason = game.time, who.position
    who:walkTo(point)
    who.arrived:once(function(_, why) reason = why or 'none' end)
    repeat task.wait() until reason or (who.position - from).magnitude > who.radius
    if game.time - began > seconds then error(('it stood for %.1f s'):format(game.time - began), 2) end
    repeat task.wait() until reason
    same(reason, 'noWay')
end
""".replace("\n", " ")
FRAMES = {
    "plain": ("CFrame.new()", 1, {}),
    "turned": ("CFrame.new(0.3, 7, 0.6) * CFrame.angles(0, 0.65, 0)", 1, {}),
    "far": ("CFrame.new(-20000.5, 300, 31000) * CFrame.angles(0, 2.1, 0)", 1, {}),
    "meters": ("CFrame.angles(0, -1.2, 0)", 0.3, {"units": "meters"}),
}
FLAT = ("CFrame.new()", 1, {"dimensions": 2})
FLOOR = "block(200, 2, 200, 0, -1, 0) "
everywhere = pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)


def scene(frame, source, objects=(), seconds=120):
    pose, scale, workspace = frame
    passes(f"local FRAME, SCALE = {pose}, {scale} {KIT} {source} game:shutdown()", 60 * seconds, objects,
           workspace=workspace)


@everywhere
def test_it_goes_around_a_wall_and_out_of_a_trap(frame):
    scene(frame, FLOOR + """block(1, 8, 40, 10, 4, 0) block(20, 8, 1, 0, 4, 20) block(20, 8, 1, 0, 4, -20)
        goes(walker(0, 0, 0), 30, 0, 0, 90)""")


@everywhere
def test_it_takes_a_door_that_it_fits_and_not_a_nearer_slit_or_hatch(frame):
    scene(frame, FLOOR + """block(1, 12, 99, 0, 6, -50.5) block(1, 12, 9.3, 0, 6, 5.35) block(1, 8, 6, 0, 8, 13)
        block(1, 12, 14, 0, 6, 23) block(1, 12, 67.4, 0, 6, 66.3) goes(walker(-10, 0, 0), 10, 0, 0, 75)""")


@pytest.mark.parametrize("seed", range(8))
def test_it_finds_a_passage_half_a_radius_wider_than_itself_however_that_is_turned(seed):
    rng = random.Random(seed)
    frame = f"CFrame.new({rng.random()}, 0, {rng.random()}) * CFrame.angles(0, {rng.uniform(0, 6)}, 0)"
    scene((frame, 1, {}), """block(60, 2, 60, 0, -1, 0) for s = -1, 1, 2 do block(12, 9, 40, 0, 4.5, s * 21.25) end
        goes(walker(-15, 0, 9), 15, 0, 12, 80)""")


def test_it_soon_says_that_there_is_no_way_on_wide_terrain():
    ground = {"class": "Terrain", "name": "G", "size": [2048, 40, 2048], "resolution": 257, "generate": {"seed": 2}}
    scene(FRAMES["plain"], """block(10, 200, 10, 90, 0, 0)
        fails(walker(-90, workspace:find('G'):getHeight(-90, 0) + 1, 0), V(90, 100, 0), 10)""", [ground])


@everywhere
def test_it_takes_stairs_and_a_ramp_to_the_floor_above_it(frame):
    scene(frame, FLOOR + """block(20, 1, 20, 0, 8.5, 0) block(20, 1, 20, 0, 17.5, 0)
        for i = 1, 6 do block(2, 1.5 * i, 4, 23 - 2 * i, 0.75 * i, 0) end
        block(30, 1, 6, -15, 8.5, 13) block(30, 1, 6, -15, 17.5, -13)
        block(5, 9, 20, -27, 13.5, 0, {shape = 'wedge', cframe = CFrame.angles(0, math.pi, 0)})
        local me = walker(0, 0, 0) goes(me, 0, 9, 0, 60) goes(me, 0, 18, 0, 110) goes(me, 0, 0, 0, 60)""")


@everywhere
@pytest.mark.parametrize("ladder", ["block(3, 40, 0.5, 0, 20, 6.25, {climbable = true})",
                                    "block(3, 40, 0.5, 0, 20, 6.25, {climbable = true, canCollide = false})",
                                    "block(2, 41, 2, 2, 20.5, 7, {climbable = true, shape = 'cylinder'})"],
                         ids=["solid", "painted", "pole"])
def test_it_goes_up_a_ladder_and_comes_down_again(frame, ladder):
    scene(frame, FLOOR + f"""block(12, 40, 12, 0, 20, 0) {ladder} local me = walker(-30, 0, -30)
        goes(me, 0, 40, 0, 190) goes(me, -30, 0, -30, 110)
        me:setStateEnabled('climbing', false) fails(me, at(0, 40, 0), 15)""")


@everywhere
def test_it_keeps_to_a_narrow_bridge(frame):
    scene(frame, """block(20, 2, 60, -25, -1, 0) block(20, 2, 60, 25, -1, 0)
        for x = -14, 14, 2 do block(1.6, 0.5, 2, x, -0.25, 21) end goes(walker(-25, 0, -20), 25, 0, -20, 125)""")


@everywhere
def test_it_says_that_there_is_no_way_without_going_through_a_large_world(frame):
    scene(frame, """block(8000, 2, 8000, 0, -1, 0) block(10, 30, 10, 0, 15, 50) local me = walker(0, 0, 0)
        for s = -1, 1, 2 do block(1, 8, 21, 50 + 10 * s, 4, 0) block(21, 8, 1, 50, 4, 10 * s) end
        fails(me, at(50, 0, 0), 4) near((feet(me) - at(50, 0, 0)).magnitude, 12 * SCALE, SCALE)
        fails(me, at(0, 30, 50), 4) near((feet(me) - at(0, 0, 50)).magnitude, 7 * SCALE, 1.5 * SCALE)
        me:teleport(at(3950, 4, 0)) task.wait(1)
        fails(me, at(9000, 0, 0), 4) near((FRAME:inverse() * me.position).x, 4000 * SCALE, 1.5 * SCALE)""")


@everywhere
def test_it_plans_again_when_the_way_changes(frame):
    scene(frame, FLOOR + """block(1, 8, 90, 0, 4, -55) block(1, 8, 40, 0, 4, 20) block(1, 8, 50, 0, 4, 75)
        local me, door = walker(-40, 0, -5)
        task.delay(1, function() door = block(1, 8, 10, 0, 4, -5) end)
        goes(me, 40, 0, -5, 150)
        local other = block(1, 8, 10, 0, 4, 45) fails(me, at(-40, 0, -5), 8)
        door.canCollide = false goes(me, -40, 0, -5, 80)
        other:destroy() task.delay(0.5, function() door.canCollide = true end) goes(me, 40, 0, -5, 150)""")


def test_it_stops_short_of_a_bridge_that_is_gone():
    scene(FRAMES["turned"], """block(40, 2, 40, -30, -1, 0) block(40, 2, 40, 30, -1, 0)
        local bridge, me = block(20, 1, 6, 0, -0.5, 0), walker(-45, 0, 0)
        task.delay(1, function() bridge:destroy() end) fails(me, at(45, 0, 0), 3) task.wait(1) assert(me.grounded)""")


def test_it_crosses_a_large_world_around_a_long_wall():
    scene(FRAMES["turned"], """block(6000, 2, 6000, 0, -1, 0) block(2, 10, 800, 0, 5, 0)
        local me = walker(-1000, 0, 0) goes(me, 1000, 0, 0, 2400)""", seconds=200)


@pytest.mark.parametrize("seed", [1, 2])
def test_it_crosses_terrain_and_goes_around_a_hill_that_rises_in_its_way(seed):
    ground = {"class": "Terrain", "name": "Ground", "size": [512, 60, 512], "resolution": 129,
              "rotation": [0, 25, 0], "generate": {"seed": seed, "hilliness": 0.6}}
    scene(FRAMES["plain"], """local ground = workspace:find('Ground')
        local me = walker(-150, ground:getHeight(-150, -20) + 1, -20)
        task.delay(2, function() for _ = 1, 9 do ground:sculpt{x = 0, z = 0, radius = 30, strength = 8} end end)
        me:walkTo(V(150, -500, 20)) assert(me.arrived:wait())
        near(feet(me), V(150, ground:getHeight(150, 20), 20), 0.6) assert(game.time < 35)""", [ground])


def test_it_goes_around_water_if_that_is_near_and_else_swims():
    scene(FRAMES["turned"], """for s = -1, 1, 2 do block(40, 12, 40, 40 * s, -6, 0)
          block(40, 10, 16, 12 * s, -5, 0, {shape = 'wedge', cframe = CFrame.angles(0, s * math.pi / 2, 0)}) end
        block(40, 2, 40, 0, -11, 0) block(40, 9, 40, 0, -5.5, 0, {water = true})
        local me, swam = walker(-30, 0, 0), 0
        me.stateChanged:connect(function(state) if state == 'swimming' then swam = swam + 1 end end)
        goes(me, 30, 0, 0, 110) assert(swam > 0) swam = 0
        block(40, 1, 4, 0, -0.5, 12) goes(me, -30, 0, 0, 75) same(swam, 0)""")


def test_in_two_dimensions_it_takes_steps_ladders_and_drops():
    scene(FLAT, """block(200, 2, 1, 0, -1, 3) block(4, 1.5, 1, -20, 0.75, -8) block(20, 14, 1, 10, 7, 0)
        block(0.5, 14, 1, -0.25, 7, 5, {climbable = true}) local me = walker(-40, 0, 0)
        goes(me, 10, 14, 0, 80) goes(me, 50, 0, 0, 60) fails(me, at(-40, 0, 0), 1)""")


@pytest.mark.parametrize("seed", range(4))
def test_it_finds_its_way_through_any_clutter_that_leaves_room(seed):
    """Each thing fits a circle of radius 4.3, and those are at least 3.4 apart."""
    rng = random.Random(seed)
    things = " ".join(
        f"block({rng.uniform(1, 5)}, {rng.uniform(0.5, 5)}, {rng.uniform(1, 5)}, {x}, {rng.uniform(0, 3)}, {z}, "
        f"{{shape = '{rng.choice(['box', 'wedge', 'sphere', 'cylinder', 'cone'])}', climbable = {i % 9} == 0, "
        f"cframe = CFrame.angles({rng.uniform(-0.5, 0.5)}, {rng.uniform(0, 6)}, 0)}})"
        for i, (x, z) in enumerate((x, z) for x in range(-48, 49, 12) for z in range(-48, 49, 12)))
    scene(list(FRAMES.values())[seed], FLOOR + things + """ local me = walker(6, 0, 6)
        for _ = 1, 15 do
            local x, z = 12 * math.random(-4, 4) + 6, 12 * math.random(-4, 4) + 6
            goes(me, x, 0, z, 1.5 * feet(me):distanceTo(at(x, 0, z)) / SCALE + 16)
        end""", seconds=200)


@everywhere
def test_a_follower_keeps_up_and_tells_of_each_change_once(frame):
    scene(frame, FLOOR + """block(1, 8, 40, 0, 4, 0) block(6, 30, 6, 60, 15, 60)
        local me, leader, told = walker(-20, 0, 0), walker(20, 0, 0), {}
        me.arrived:connect(function(reached, reason) told[#told + 1] = reason or tostring(reached) end)
        me:follow(leader, 4 * SCALE) task.wait(6) assert(me.position:distanceTo(leader.position) <= 4 * SCALE)
        leader.walkSpeed = leader.walkSpeed * 1.5 goes(leader, -40, 0, 5, 90) task.wait(4)
        assert(me.position:distanceTo(leader.position) <= 5 * SCALE)
        leader:teleport(at(60, 34, 60)) task.wait(20) leader:teleport(at(-40, 3, 40)) task.wait(10)
        leader:destroy() task.wait(0.1) same(table.concat(told, ' '), 'true true noWay true lost')""")


def test_orders_replace_each_other_and_may_come_in_every_tick():
    scene(FRAMES["plain"], FLOOR + """local wall, me, told = block(1, 8, 40, 0, 4, 0), walker(-20, 0, 0), 0
        me.arrived:connect(function() told = told + 1 end)
        for i = 1, 300 do me:walkTo(V(20, 0, i / 100)) task.wait() end near(feet(me), V(20, 0, 3), 0.5)
        told = 0 me:walkTo(V(-20, 0, 0)) task.wait(0.5) me:move(Vector3.zero) task.wait(5) same(told, 0)
        me:walkTo(V(-20, 0, 0)) task.wait(0.5) me:teleport(V(40, 3, -40)) assert(me.arrived:wait())
        local crate = block(4, 4, 4, 30, 2, 0) me:follow(crate) assert(me.arrived:wait())
        assert(me.position:distanceTo(crate.position) < 5)
        me:walkTo(V(-20, 0, 0)) task.wait(0.2) me.health = 0 same(select(2, me.arrived:wait()), 'dead')
        local gone = walker(-20, 0, 0) gone:walkTo(V(20, 0, 0)) task.wait(0.1) gone.parent = nil task.wait(0.1)
        gone.parent = workspace task.wait(0.1) gone:walkTo(V(20, 0, 0)) gone:destroy() task.wait(0.1)
        refused('a Character or a Part', me.follow, me, workspace) refused('itself', me.follow, me, me)
        refused('0 or more', me.follow, me, wall, -1)""")


def test_characters_that_block_each_other_get_through_a_door_both_ways():
    scene(FRAMES["plain"], FLOOR + """StarterPlayer.collideWithCharacters = true
        block(1, 8, 96, 0, 4, -52) block(1, 8, 96, 0, 4, 52) local left = 16
        for i = 1, 16 do task.spawn(function()
            local x, z = i % 2 == 0 and 20 or -20, i // 2 * 5 - 20
            goes(walker(x, 0, z), -1.5 * x, 0, z, 250) left = left - 1 end) end
        while left > 0 do task.wait() end""")


def test_many_sizes_of_body_each_get_their_way():
    scene(FRAMES["plain"], FLOOR + """block(1, 8, 20, 0, 4, 0) local left = 40
        for i = 1, 40 do task.spawn(function()
            local me = walker(-10, 0, 0) me.radius = 0.5 + i / 40 goes(me, 10, 0, 0, 120) left = left - 1 end) end
        while left > 0 do task.wait() end""")


def test_a_hundred_cross_a_maze_alike_in_every_run():
    def run(*flags):
        command = [TUMBLE, "sim", ROOT / "tools/bench/maze.json", "--ticks", "12000", "--quiet", *flags]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
        assert (done.returncode, done.stderr) == (0, "")
        crossed, summary = map(json.loads, done.stdout.splitlines())
        assert crossed["print"] == "100 have crossed"
        return crossed, summary["summary"]["hash"]

    assert run("--threads", "1") == run("--threads", "2")


@everywhere
def test_it_jumps_the_gaps_and_ledges_that_it_can(frame):
    scene(frame, """block(20, 2, 20, 0, -1, 0) block(6, 2, 6, 17, -1, 0) block(10, 2, 10, 29, -5, 0)
        block(10, 7, 10, 39, -4, 0) block(10, 2, 10, 80, -1, 0) local me = walker(0, 0, 0)
        goes(me, 40, -0.5, 0, 75) fails(me, at(80, 0, 0), 4) near((feet(me)
        - at(80, 0, 0)).magnitude, 36 * SCALE, SCALE)
        me:setStateEnabled('jumping', false) fails(me, at(0, 0, 0), 4)""")


@everywhere
def test_it_swims_across_climbs_out_and_dives(frame):
    scene(frame, """block(300, 2, 300, 0, -21, 0) block(300, 20, 300, 0, -10, 0, {water = true})
        block(20, 20.5, 20, 0, -9.75, 0) block(20, 20.5, 20, 50, -9.75, 0) local me = walker(0, 0.5, 0)
        goes(me, 50, 0.5, 0, 110) me:walkTo(at(25, -20, 0)) assert(me.arrived:wait())
        near(feet(me), at(25, -20, 0), 1.5 * SCALE) goes(me, 0, 0.5, 0, 110)""")


@pytest.mark.parametrize("swims", [True, False])
def test_it_does_not_say_that_it_has_caught_a_swimmer_from_the_seabed(swims):
    scene(FRAMES["plain"], f"""block(300, 2, 300, 0, -13, 0) block(300, 12, 300, 0, -6, 0, {{water = true}})
        local me, prey = walker(0, -12, 0), walker(30, -3, 0) me:setStateEnabled('swimming', {str(swims).lower()})
        me:follow(prey) same(me.arrived:wait(), {str(swims).lower()})
        assert({str(not swims).lower()} or (me.position - prey.position).magnitude < 3.5)""")


@pytest.mark.parametrize("solid", ["false", "true"])
@pytest.mark.parametrize("count", [2, 3, 6])
def test_those_that_cross_keep_clear_of_each_other(solid, count):
    scene(FRAMES["turned"], FLOOR + f"""StarterPlayer.collideWithCharacters = {solid}
        local all, left, least = {{}}, {count}, 9
        for i = 1, {count} do
            local x, z = 30 * math.cos(i * 2 * math.pi / {count}), 30 * math.sin(i * 2 * math.pi / {count})
            all[i] = walker(x, 0, z) task.spawn(function() goes(all[i], -x, 0, -z, 70) left = left - 1 end)
        end
        repeat task.wait()
            for i, a in ipairs(all) do for k = 1, i - 1 do least = math.min(least, (a.position -
            all[k].position).magnitude) end end
        until left == 0
        assert(least > 1.95, least)""")


def test_it_crosses_a_seat_without_sitting_down():
    seat = {"class": "Seat", "size": [2, 1, 200], "position": [10, 0.5, 0]}
    scene(FRAMES["plain"], FLOOR + "goes(walker(0, 0, 0), 30, 0, 0, 30)", [seat])


@everywhere
def test_it_allows_for_a_current_and_a_belt(frame):
    scene(frame, """block(20, 20, 200, 0, -10, 0) block(20, 20, 200, 50, -10, 0, {surfaceVelocity = V(0, 0, 4 * SCALE)})
        block(20, 20, 200, 70, -10, 0) local me = walker(0, 0, 0)
        block(30, 20, 200, 25, -11, 0, {water = true, surfaceVelocity = V(0, 0, me.swimSpeed / 2)})
        goes(me, 70, 0, 0, 160) goes(me, 50, 0, 0, 30)""")


def test_it_crosses_a_bridge_that_its_own_weight_shakes():
    scene(FRAMES["plain"], """local last = block(10, 1, 6, -5, -0.5, 0)
        for i = 1, 11 do
            local plank = block(i < 11 and 2.9 or 10, 1, 6, i < 11 and 3 * i - 1.5 or 35, -0.5, 0, {anchored = i == 11})
            workspace:add('HingeConstraint', {part0 = last, part1 = plank, axis = V(0, 0, 1),
                pivot0 = V(i > 1 and 1.5 or 5, 0, 0), pivot1 = V(i < 11 and -1.5 or -5, 0, 0)})
            last = plank
        end
        task.wait(5) goes(walker(-5, 0, 0), 35, 0, 0, 50)""")


def test_it_follows_on_a_raft_that_drifts():
    scene(FRAMES["plain"], """block(900, 20, 90, 0, -10, 0, {water = true, surfaceVelocity = V(9, 0, 0)})
        block(40, 2, 20, 0, 0.2, 0, {anchored = false, density = 0.4, velocity = V(9, 0, 0)})
        local me, prey = walker(-15, 1.2, 0), walker(15, 1.2, 5) task.wait(1) me:follow(prey) assert(me.arrived:wait())
        task.wait(2) same(me.state, 'standing') assert((me.position - prey.position).magnitude < 3.5)""")


def test_an_order_stands_it_up():
    scene(FRAMES["plain"], FLOOR + "local me = walker(0, 0, 0) workspace:add('Seat'):sit(me) goes(me, 30, 0, 0, 35)")
