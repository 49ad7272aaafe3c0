"""Characters and seats, driven by recorded inputs."""
import math

from harness import G, Run, add, floor, near, part, ramp, same, script, within

JUMP = 50**2 / (2 * G)


def play(objects, ticks, *inputs, at=(0, 0, 0)):
    """Player P joins on tick 1 with feet at `at`; each input is (tick, {field: value})."""
    spawn = {"tick": 1, "player": "P", "join": True, "position": add(at, [0, 2.5, 0])}
    return Run(objects, ticks, inputs=[spawn, *({"tick": t, "player": "P", **fields} for t, fields in inputs)])


def path(run, index):
    return run.axis("P", index, kind="characters")


def speed(run, index):
    return path(run, index)[-1] - path(run, index)[-61]


def mover(name, step):
    return script(f'local p = workspace:find("{name}"); game.stepped:connect(function(dt) {step} end)')


def test_walks_at_its_speed_and_no_faster_diagonally():
    near("the speed", speed(play([floor()], 120, (10, {"move": [1, 0]})), 0), 16, 0.1)
    near("the speed along x", speed(play([floor()], 120, (10, {"move": [5, 5]})), 0), 16 / math.sqrt(2), 0.1)


def test_jumps_as_high_as_its_power_says():
    run = play([floor()], 120, (30, {"jump": True}), (31, {"jump": False}))
    near("the jump's height", max(path(run, 1)) - path(run, 1)[20], JUMP, 0.15)
    near("the height after landing", path(run, 1)[-1], 2.5, 0.1)


def test_slides_along_a_wall_of_blocks_and_cannot_jump_up_it():
    wall = [part(f"W{i}_{j}", [4, 4, 4], [4 * i, 2 + 4 * j, 3.2]) for i in range(-1, 20) for j in range(5)]
    run = play([floor(), *wall], 300, (10, {"move": [1, 1]}), (120, {"jump": True}))
    near("the speed along the wall", path(run, 0)[110] - path(run, 0)[50], 16 / math.sqrt(2), 0.3)
    near("the highest point", max(path(run, 1)), 2.5 + JUMP, 0.25)


def test_climbs_a_step_but_not_a_ledge():
    for height, expected in [(1.9, 1.9), (2.1, 0)]:
        run = play([floor(), part("Step", [100, height, 20], [55, height / 2, 0])], 120, (10, {"move": [1, 0]}))
        near(f"the feet's height at a step of {height}", path(run, 1)[-1] - 2.5, expected, 0.1)


def test_walks_up_44_degrees_but_not_46():
    for degrees, low, high in [(44, 15, 60), (46, -0.1, 2.2)]:
        run = play([floor(), ramp(degrees, 200)[0]], 240, (10, {"move": [-1, 0]}), at=(6, 0, 0))
        within(f"the climb on {degrees} degrees", max(path(run, 1)) - 2.5, low, high)


def test_stays_grounded_downhill_and_does_not_slide():
    run = play([ramp(40)[0]], 400, (60, {"move": [1, 0]}), (200, {"move": [0, 0]}), at=(0, 1, 0))
    same("the ticks in the air", sum(not s["grounded"] for s in run.track("P", "characters")[40:]), 0)
    near("the slide while standing", speed(run, 0), 0, 0.01)


def test_rides_a_lift_and_a_turntable():
    deck = part("Deck", [40, 2, 40], [0, -1, 0])
    step = "p.position = p.position + Vector3.new(0, (game.tick // 60 % 2 == 0 and -20 or 20) * dt, 0)"
    run = play([deck, mover("Deck", step)], 400)
    same("the ticks in the air", sum(not s["grounded"] for s in run.track("P", "characters")[30:]), 0)
    run = play([deck, mover("Deck", "p.rotation = Vector3.new(0, game.tick, 0)")], 3700, at=(10, 0, 0))
    near("the radius after ten turns", math.hypot(path(run, 0)[-1], path(run, 2)[-1]), 10, 0.05)
    near("the farthest it was carried", min(path(run, 0)), -10, 0.05)


def test_a_pad_fires_once_and_boosts_the_jump():
    run = play([floor(), part("Pad", [8, 0.2, 8], [0, 0.1, 0]), script("""
        workspace:find("Pad").touched:connect(function(other)
            if other:isA("Character") then other.jumpPower = 120; print(Players:getPlayerFromCharacter(other).name) end
        end)
    """)], 150, (100, {"jump": True}), (101, {"jump": False}), at=(0, 1, 0))
    same("what was printed", run.printed(), ["P"])
    near("the jump's height", max(path(run, 1)) - 2.7, 120**2 / (2 * G), 0.4)


def test_a_long_fall_does_not_skip_a_thin_kill_zone():
    run = play([floor(), part("Lava", [20, 0.1, 20], [0, 50, 0], canCollide=False), script("""
        workspace:find("Lava").touched:connect(function(other) other:takeDamage(1000) end)
    """)], 200, at=(0, 600, 0))
    same("the state", run.last("P", "characters")["state"], "dead")


def test_sits_drives_and_jumps_out():
    seat = {**part("Seat", [4, 1, 4], [10, 0.5, 0]), "class": "VehicleSeat"}
    run = play([floor(), seat, script("""
        local seat = workspace:find("Seat")
        task.wait(2); print(seat.occupant ~= nil, string.format("%.0f %.0f", seat.throttle, seat.steer))
        task.wait(1); print(seat.occupant ~= nil)
    """)], 200, (10, {"move": [1, 0]}), (90, {"move": [0, 0], "throttle": 1, "steer": -1}),
               (150, {"jump": True}), (151, {"jump": False}))
    same("what was printed", run.printed(), ["true\t1 -1", "false"])
    same("the state while driving", run.track("P", "characters")[120]["state"], "seated")
