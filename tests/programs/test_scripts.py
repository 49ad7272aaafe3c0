"""Scripts, touches, queries and live edits."""
import math

from harness import Run, ball, floor, joint, loose, near, part, rotate, same, script, within

BOTH = ["touched", "touchEnded"]


def zone(name, size, position):
    return part(name, size, position, canCollide=False)


def test_sleep_and_edits_do_not_end_a_touch():
    run = Run([floor(), zone("Zone", [10, 10, 10], [0, 5, 0]), loose("Crate", [2, 2, 2], [0, 14, 0]), script("""
        local crate = workspace:find("Crate")
        task.wait(4); crate.velocity = Vector3.new(5, 0, 0)
        task.wait(1); crate.friction = 0.9; crate.density = 3
    """)], 420)
    same("whether the crate slept", run.track("Crate")[230]["sleeping"], True)
    same("the zone's events", run.events("Zone", "Crate"), ["touched"])
    same("the crate's events", run.events("Crate", "Zone"), ["touched"])


def test_destroying_ends_a_touch_once():
    run = Run([floor(), zone("Zone", [10, 10, 10], [0, 5, 0]), loose("Crate", [2, 2, 2], [0, 14, 0]), script("""
        local zone = workspace:find("Zone")
        zone.touched:connect(function(other) other:destroy() end)
        zone.touchEnded:connect(function(other) print(other.name, other.destroyed) end)
    """)], 120)
    same("what was printed", run.printed(), ["Crate\ttrue"])


def test_a_fast_ball_triggers_a_thin_gate_but_not_one_behind_a_wall():
    run = Run([zone("Gate", [0.2, 20, 20], [0, 0, 0]), part("Wall", [0.5, 20, 20], [29, 0, 0]),
               zone("Goal", [0.2, 20, 20], [30, 0, 0]), ball("A", 1, [-22, 0, 0], velocity=[300, 0, 0])], 30, gravity=0)
    same("the gate's events", run.events("Gate", "A"), BOTH)
    same("the goal's events", run.events("Goal", "A"), [])


def test_anchored_parts_never_touch():
    run = Run([part("A", [4, 4, 4], [0, 0, 0]), part("B", [4, 4, 4], [9, 0, 0]), script("""
        task.wait(0.1); workspace:find("B").position = Vector3.new(1, 0, 0); print("moved")
    """)], 30)
    same("what was printed", run.printed(), ["moved"])
    same("the events", run.events("A", "B"), [])


def test_sleepers_fall_when_their_support_goes():
    for edit in ["shelf:destroy()", "shelf.canCollide = false", "shelf.position = Vector3.new(50, 9.5, 0)"]:
        crates = [loose(f"C{i}", [2, 2, 2], [0, 11 + 2 * i, 0]) for i in range(3)]
        run = Run([part("Shelf", [8, 1, 8], [0, 9.5, 0]), *crates,
                   script(f'local shelf = workspace:find("Shelf"); task.wait(4); {edit}')], 250)
        same("whether the top crate slept", run.track("C2")[230]["sleeping"], True)
        within(f"the top crate's speed after {edit}", run.last("C2")["velocity"][1], -40, -20)


def test_only_a_kinematic_platform_drags_its_load():
    for kinematic, expected in [(False, 0), (True, 10)]:
        run = Run([part("Deck", [60, 1, 20], [0, -0.5, 0], kinematic=kinematic),
                   loose("Crate", [2, 2, 2], [0, 1, 0]), script("""
            local deck = workspace:find("Deck")
            game.stepped:connect(function(dt) deck.position = deck.position + Vector3.new(5 * dt, 0, 0) end)
        """)], 120)
        near(f"the crate's x with kinematic {kinematic}", run.last("Crate")["position"][0], expected, 0.5)


def test_a_rising_platform_lifts_its_load():
    run = Run([part("Deck", [20, 1, 20], [0, -0.5, 0]), loose("Crate", [2, 2, 2], [0, 1, 0]), script("""
        local deck = workspace:find("Deck")
        task.wait(2)
        game.stepped:connect(function(dt) deck.position = deck.position + Vector3.new(0, 10 * dt, 0) end)
    """)], 240)
    near("the crate's height", run.last("Crate")["position"][1], 21, 0.5)


def test_the_trapdoor_drops_and_resets():
    run = Run([part("Frame", [1, 1, 6], [0, 20, 0]), loose("Door", [6, 1, 6], [3.5, 20, 0]),
               joint("Hinge", "Frame", "Door", pivot0=[0.5, 0, 0], pivot1=[-3, 0, 0], axis=[0, 0, 1]),
               joint("Weld", "Frame", "Door"), script("""
        local door, lock = workspace:find("Door"), workspace:find("Weld_Door")
        local position, rotation = door.position, door.rotation
        for _ = 1, 2 do
            task.wait(1); lock.enabled = false
            task.wait(2)
            door.position, door.rotation = position, rotation
            door.velocity, door.angularVelocity = Vector3.zero, Vector3.zero
            lock.enabled = true
        end
    """)], 420)
    heights = run.axis("Door", 1)
    for shut in (50, 230, 419):
        near(f"the shut door's height at tick {shut + 1}", heights[shut], 20, 0.01)
    for start in (60, 240):
        near("the open door's lowest point", min(heights[start:start + 115]), 17, 0.1)


def test_an_impulse_divides_by_the_assemblys_mass():
    run = Run([loose("A", [2, 2, 2], [0, 0, 0]), loose("B", [2, 2, 2], [2, 0, 0], density=3), joint("Weld", "A", "B"),
               script('workspace:find("A"):applyImpulse(Vector3.new(64, 0, 0))')], 10, gravity=0)
    near("the speed", run.last("B")["velocity"][0], 2, 0.001)


def test_writing_a_servo_every_tick_keeps_its_zero():
    run = Run([part("Post", [1, 1, 1], [0, -2, 0]), loose("Arm", [6, 1, 1], [0, 0, 0]),
               joint("Hinge", "Post", "Arm", pivot0=[0, 2, 0], servoEnabled=True), script("""
        local hinge = workspace:find("Hinge_Arm")
        game.stepped:connect(function() hinge.targetAngle = 30 + game.tick % 2 * 0.01 end)
    """)], 180)
    x, _, z = rotate(run.last("Arm")["orientation"], [1, 0, 0])
    near("the angle", math.degrees(math.atan2(-z, x)), 30, 0.5)


def test_rays_and_overlaps_follow_their_rules():
    run = Run([zone("Ghost", [2, 2, 2], [5, 0, 0]), part("Near", [2, 2, 2], [10, 0, 0]),
               part("Far", [4, 4, 4], [20, 0, 0], shape="sphere"), script("""
        local function cast(length, options)
            local hit = workspace:raycast(Vector3.zero, Vector3.new(length, 0, 0), options)
            print(hit and string.format("%s %.2f %.2f", hit.instance.name, hit.distance, hit.normal.x) or "nothing")
        end
        cast(50); cast(8.9); cast(50, { ignore = { workspace:find("Near") } })
        print(#workspace:getPartsInRadius(Vector3.new(5, 0, 0), 4.1),
              #workspace:getPartsInRadius(Vector3.new(22, 2, 2), 1))
    """)], 1)
    same("what was printed", run.printed(), ["Near 9.00 -1.00", "nothing", "Far 18.00 -1.00", "2\t0"])


def test_values_are_clamped_and_fallen_parts_destroyed():
    run = Run([loose("A", [1, 1, 1], [0, 0, 0], friction=9, density=0), script("""
        local a = workspace:find("A")
        print(a.friction, a.density)
        task.wait(3); print(a.destroyed)
    """)], 200)
    friction, density = map(float, run.printed()[0].split())
    near("the friction", friction, 2, 1e-6)
    near("the density", density, 0.01, 1e-6)
    same("whether it was destroyed", run.printed()[1], "true")


def test_collision_groups_ignore_both_ways():
    run = Run([{"class": "CollisionGroup", "name": "ghosts", "ignores": ["walls"]},
               {"class": "CollisionGroup", "name": "walls"},
               floor(), part("Shelf", [20, 1, 20], [0, 9.5, 0], collisionGroup="walls"),
               loose("Ghost", [2, 2, 2], [-5, 14, 0], collisionGroup="ghosts"),
               loose("Crate", [2, 2, 2], [5, 14, 0])], 120)
    near("the ghost's height", run.last("Ghost")["position"][1], 1, 0.05)
    near("the crate's height", run.last("Crate")["position"][1], 11, 0.05)


def test_in_2d_depth_is_ignored():
    run = Run([part("Floor", [100, 2, 1], [0, -1, -30]), loose("A", [2, 2, 2], [0, 9, 7], velocity=[3, 0, 9])],
              120, dimensions=2)
    near("the height", run.last("A")["position"][1], 1, 0.05)
    near("the depth", run.last("A")["position"][2], 7, 1e-4)


def test_a_runaway_script_is_stopped_and_the_others_go_on():
    for source in ["while true do pcall(function() while true do end end) end",
                   "local t = {} while true do t[#t + 1] = ('x'):rep(1000000) .. #t end",
                   "while true do string.find(('a'):rep(100000), ('a-'):rep(20) .. 'b') end"]:
        run = Run([script(source), {**script('task.wait(0.5); print("alive")'), "name": "Other"}], 60, status=1)
        same("what was printed", run.printed(), ["alive"])


def test_scripts_give_the_same_run_every_time():
    world = [floor(), script("""
        for name in pairs({ red = 1, green = 2, blue = 3, cyan = 4, pink = 5, grey = 6 }) do
            workspace:add("Part", { name = name, anchored = false, position = Vector3.new(math.random() * 3, 9, 0) })
            print(name); task.wait(0.2)
        end
    """)]
    runs = [Run(world, 180, flags=["--threads", str(n)]) for n in (1, 1, 2, 3, 5)]
    same("the number of names printed", len(runs[0].printed()), 6)
    outcomes = {(run.lines[-1]["summary"]["hash"], *run.printed()) for run in runs}
    same("the number of different outcomes", len(outcomes), 1)
