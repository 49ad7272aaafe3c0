"""Motor6D, and animations that play on it."""
import pytest

from lua_harness import Outcome, passes

ARM = """
local function part(name, more)
    local made = workspace:add("Part", { name = name, size = V(1, 1, 1), anchored = false, position = V(9, 9, 0) })
    for key, value in pairs(more or {}) do made[key] = value end
    return made
end
local function motor(name, a, b)
    return a:add("Motor6D", { name = name, part0 = a, part1 = b, c0 = CFrame.new(1, 0, 0), c1 = CFrame.new(-2, 0, 0) })
end
local function turn(degrees) return CFrame.angles(0, 0, math.rad(degrees)) end
local function animation(name, joint, times, rotations)
    local made = workspace:add("Animation", { name = name })
    made:add("AnimationChannel", { name = joint, times = times, rotations = rotations })
    return made
end
"""
POST = ARM + """
local post, arm = part("Post", { anchored = true, position = V(0, 10, 0) }), part("Arm")
local hinge, animator = motor("Hinge", post, arm), post:add("Animator")
local function angle() local way = arm.position - V(1, 10, 0) return math.deg(math.atan(way.y, way.x)) end
local function held(name, degrees)
    local track = animator:loadAnimation(animation(name, "Hinge", { 0, 100 }, { 0, 0, degrees, 0, 0, degrees }))
    return track
end
"""


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_chain_follows_its_transforms_with_what_is_welded_to_it(dimensions):
    passes(POST + """
        near(arm.position, V(3, 10, 0))
        local hand, ring = part("Hand"), part("Ring")
        local wrist = motor("Wrist", arm, hand)
        ring.position = hand.position + V(0, 1, 0)
        hand:add("WeldConstraint", { part0 = hand, part1 = ring })
        hinge.transform = turn(90)
        near(arm.position, V(1, 12, 0)) near(hand.position, V(1, 15, 0)) near(ring.position * V(1, 1, 0), V(0, 15, 0))
        wrist.transform = turn(90)
        near(hand.position, V(-1, 13, 0))
        same(workspace:raycast(V(-1, 30, 0), V(0, -30, 0)).instance, hand)
        for i = 1, 600 do hinge.transform = turn(i * 7) task.wait() end
        near((ring.position - hand.position) * V(1, 1, 0), hand.cframe.upVector, 1e-4)
        hinge:destroy()
        task.wait(0.3)
        assert(arm.velocity.y < -50)""", 640, workspace={"dimensions": dimensions})


@pytest.mark.parametrize("welded", [False, True])
def test_part0_stays_whichever_part_is_older(welded):
    passes(ARM + f"""
        local old, turret, hull = part("Old", {{ position = V(9, 10, 0) }}), part("Turret"), part("Hull")
        hull.position = V(0, 10, 0)
        if {str(welded).lower()} then old:add("WeldConstraint", {{ part0 = old, part1 = turret }}) end
        local ring = motor("Ring", hull, turret)
        for degrees = 0, 90, 10 do ring.transform = turn(degrees) task.wait() end
        near(hull.position, V(0, 10, 0), 1e-3) near(turret.position, V(1, 12, 0), 1e-3)""", 20,
           workspace={"gravity": 0})


def test_a_motor_beside_a_weld_is_a_weld():
    passes(POST + """
        near(angle(), 0)
        local weld = post:add("WeldConstraint", { part0 = post, part1 = arm })
        hinge.transform = turn(90)
        near(angle(), 0)
        weld:destroy()
        near(angle(), 90)""")


def test_a_track_follows_its_keyframes_speed_and_loops_and_fires_its_signals():
    printed = passes(POST + """
        local swing = animation("Swing", "Hinge", { 0, 1 }, { 0, 0, 0, 0, 0, 90 })
        for name, time in pairs({ First = 0, Half = 0.5, Last = 1 }) do
            swing:add("AnimationMarker", { name = name, time = time })
        end
        local track = animator:loadAnimation(swing)
        same(animator:loadAnimation(swing), track) same(animator:getTrack("Swing"), track)
        track.markerReached:connect(print)
        track.didLoop:connect(function() print("loop") end)
        track:play(0)
        task.wait(0.25) near(angle(), 22.5, 1e-2) near(track.timePosition, 0.25)
        track.speed = 2
        task.wait(0.25) near(angle(), 67.5, 1e-2)
        track.stopped:wait() same(track.isPlaying, false)
        task.wait(0.2) near(angle(), 0)
        track.looped = true
        track:play(0, 1, -1)
        task.wait(1.25) near(angle(), 67.5, 1e-2)
        track:stop()""", 150)
    assert printed[:3] == ["First", "Half", "Last"] and printed.count("Half") == 2 and printed.count("loop") == 1


def test_tracks_mix_by_weight_within_a_priority_and_cover_lower_ones():
    passes(POST + """
        local a, b, c = held("A", 20), held("B", 80), held("C", -40)
        a:play(0, 0.5) task.wait() near(angle(), 10, 0.05)
        b:play(0, 1) task.wait() near(angle(), 60, 0.05)
        c.priority = 1
        c:play(1) task.wait(0.5) near(angle(), 10, 0.05)
        task.wait(0.5) near(angle(), -40, 0.05)
        c:stop(0.5) task.wait(0.25) near(angle(), 10, 0.05)
        hinge.transform = turn(5)
        task.wait(0.5) near(angle(), 65, 0.05)""", 120)


def test_a_ninth_track_is_refused_and_any_number_can_take_turns():
    passes(POST + """
        local tracks = {}
        for i = 1, 40 do tracks[i] = held("T" .. i, i) end
        for i = 1, 8 do tracks[i]:play() end
        refused("at most 8", tracks[9].play, tracks[9])
        same(#animator:getPlayingTracks(), 8)
        for i = 1, 8 do tracks[i]:stop(0) end
        for i = 9, 40 do tracks[i]:play(0) task.wait() near(angle(), i, 0.05) tracks[i]:stop(0) end""", 50)


def test_faulty_animations_are_refused_with_the_cause():
    passes(POST + """
        refused("times rise", animation, "A", "Hinge", { 1, 0 }, {})
        refused("need 3 each", animator.loadAnimation, animator, animation("B", "Hinge", { 0, 1 }, { 0, 0, 0 }))
        refused("shared = true", animator.loadAnimation, animator, storage:add("Animation"))""")
    channel = {"class": "AnimationChannel", "times": [0, 1], "positions": [1, 2, 3]}
    assert "need 3 each" in Outcome([{"class": "Animation", "children": [channel]}]).errors


def test_a_track_in_a_world_file_plays_without_a_script_and_so_does_its_clone():
    spin = {"class": "AnimationChannel", "name": "Axle", "times": [0, 4], "rotations": [0, 0, 0, 0, 360, 0]}
    mill = {"class": "Model", "name": "Mill", "children": [
        {"class": "Part", "name": "Post"}, {"class": "Part", "name": "Sail", "anchored": False},
        {"class": "Motor6D", "name": "Axle", "part0": "Mill/Post", "part1": "Mill/Sail"},
        {"class": "Animation", "name": "Spin", "children": [spin]},
        {"class": "Animator", "children": [
            {"class": "AnimationTrack", "animation": "Mill/Spin", "looped": True, "isPlaying": True}]}]}
    passes("""
        task.wait(0.5)
        workspace:find("Mill"):clone().parent = workspace
        task.wait(4.5)
        near(workspace:find("Mill/Sail").cframe.lookVector, V(-1, 0, 0), 1e-3)
        near(workspace:find("Mill#2/Sail").cframe.lookVector, V(-1, 0, 0), 1e-3)""", 310, [mill])


def test_a_loop_fires_a_marker_at_its_end_only_there_and_stops_if_its_animation_is_destroyed():
    printed = passes(POST + """
        local loop = animation("Loop", "Hinge", { 0, 0.5 }, { 0, 0, 0, 0, 0, 90 })
        loop:add("AnimationMarker", { time = 0.5 })
        loop.looped = true
        local track = animator:loadAnimation(loop)
        track.markerReached:connect(function() print(game.tick) end)
        track:play()
        task.delay(1.2, loop.destroy, loop)
        track.stopped:wait()""", 90)
    assert printed == ["30", "60"]


def test_a_part_that_a_motor_moves_carries_a_character():
    passes(POST + """
        arm.size = V(6, 1, 6)
        local c = workspace:add("Character", { position = V(4, 13, 0) })
        task.wait(0.2)
        game:tween(hinge, { seconds = 1 }, { transform = CFrame.new(0, 3, 8) }).completed:wait()
        task.wait(0.3)
        near(c.position, V(4, 16, 8), 0.3)""", 100)
