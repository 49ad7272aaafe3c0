"""The loads that welds report, and how welded things break, against mechanics."""
import math

import pytest

from harness import G, Run, ball, dot, floor, joint, loose, near, part, script, within

BALL_MASS = 200


def broke(run):
    return [line["constraint"] for line in run.lines if line.get("event") == "broke"]


def load_of(objects, weld, **workspace):
    source = f'local w = workspace:find("{weld}") local _ = w.force task.wait(2) print(w.force, w.torque)'
    return [float(word) for word in Run([*objects, script(source)], 125, **workspace).printed()[0].split()]


def beam(count, **weld):
    objects = [part("B0", [1, 1, 1], [0, 0, 0])]
    for n in range(1, count + 1):
        objects += [loose(f"B{n}", [1, 1, 1], [n, 0, 0]), joint("Weld", f"B{n - 1}", f"B{n}", **weld)]
    return objects


def wall(anchored, strength, columns=9, rows=7):
    """Bricks of mass 8 in the plane x = 0, each welded to the one below and the one beside it."""
    objects = []
    for row in range(rows):
        for column in range(columns):
            name = f"R{row}C{column}"
            objects.append(part(name, [2, 2, 2], [0, 1 + 2 * row, 2 * (column - columns // 2)],
                                anchored=anchored and row == 0))
            for other in [f"R{row - 1}C{column}"] * (row > 0) + [f"R{row}C{column - 1}"] * (column > 0):
                objects.append({**joint("Weld", other, name, breakForce=strength), "name": f"{other}-{name}"})
    return objects


def shot(speed):
    return ball("Ball", 1.5, [-3, 9, 0], mass=BALL_MASS, velocity=[speed, 0, 0], gravityScale=0)


def momentum_and_energy(frame):
    states = [(BALL_MASS if name == "Ball" else 8, state["velocity"]) for name, state in frame["parts"].items()]
    return sum(m * v[0] for m, v in states), sum(m * dot(v, v) / 2 for m, v in states)


@pytest.mark.parametrize("weld, beyond", [("Weld_B1", 10), ("Weld_B7", 4)])
def test_a_weld_carries_all_that_hangs_beyond_it(weld, beyond):
    force, torque = load_of(beam(10), weld)
    near("the force", force, beyond * G, 0.1)
    near("the torque", torque, beyond * G * beyond / 2, 1)


def test_the_first_reading_already_has_the_weight():
    near("the force", float(Run([*beam(3), script('print(workspace:find("Weld_B1").force)')], 1).printed()[0]),
         3 * G, 0.1)


def test_what_sleeps_on_a_shelf_still_weighs_and_what_has_left_does_not():
    crate = loose("Crate", [1, 1, 1], [2, 1, 0], density=5)
    near("the force", load_of([*beam(3), crate], "Weld_B1")[0], 8 * G, 0.02 * 8 * G)
    gone = script('task.wait(1.5) workspace:find("Crate"):destroy()')
    near("the force", load_of([*beam(3), crate, gone], "Weld_B1")[0], 3 * G, 0.1)


def test_a_weld_carries_what_a_rope_hangs_on_it():
    objects = [*beam(2), loose("Bob", [2, 2, 2], [2, -5, 0]), joint("Rope", "B2", "Bob", length=5)]
    force, torque = load_of(objects, "Weld_B1")
    near("the force", force, 10 * G, 0.02 * 10 * G)
    near("the torque", torque, (2 + 8 * 1.5) * G, 0.02 * 14 * G)


def test_two_welds_share_a_load():
    objects = [part("L", [1, 1, 1], [-2.5, 0, 0]), part("R", [1, 1, 1], [2.5, 0, 0]),
               loose("Span", [4, 1, 1], [0, 0, 0]), joint("Weld", "Span", "L"), joint("Weld", "Span", "R")]
    near("the force on one", load_of(objects, "Weld_L")[0], 2 * G, 0.05 * 2 * G)


def dumbbell(spin=0, **weld):
    return [loose("A", [2, 2, 2], [-1, 0, 0], velocity=[0, -spin, 0], angularVelocity=[0, 0, spin]),
            loose("B", [2, 2, 2], [1, 0, 0], velocity=[0, spin, 0], angularVelocity=[0, 0, spin]),
            joint("Weld", "A", "B", **weld)]


def test_free_fall_loads_no_weld_and_spin_does():
    near("the force in free fall", load_of(dumbbell(), "Weld_B")[0], 0, 1e-3)
    near("the force in a spin", load_of(dumbbell(10), "Weld_B", gravity=0)[0], 8 * 10**2, 8)


def test_an_overloaded_beam_breaks_at_its_root_alone():
    assert broke(Run(beam(10, breakTorque=0.9 * 50 * G), 30)) == ["Weld_B1"]
    assert broke(Run(beam(10, breakTorque=1.1 * 50 * G), 30)) == []


def test_a_piece_flies_on_with_the_impulse_that_its_weld_could_not_take():
    kick = script('workspace:find("B1"):applyImpulse(Vector3.new(50, 0, 0))')
    run = Run([*beam(1, breakForce=600), kick], 5, gravity=0)
    near("the speed", run.last("B1")["velocity"][0], 50 - 600 / 60, 0.1)


@pytest.mark.parametrize("anchored", [True, False])
def test_a_wall_stands_under_its_weight_and_a_soft_blow(anchored):
    assert broke(Run([floor(), *wall(anchored, 40000), shot(2)], 120)) == []


@pytest.mark.parametrize("anchored", [True, False])
def test_a_hard_blow_knocks_a_hole_and_leaves_the_rest_whole(anchored):
    run = Run([*wall(anchored, 20000), shot(150)], 20, gravity=0)
    assert sorted(broke(run)) == ["R3C4-R4C4", "R4C3-R4C4", "R4C4-R4C5", "R4C4-R5C4"]
    taken = 4 * 20000 / 60
    for name in ("Ball", "R4C4"):
        near(f"the speed of {name}", run.last(name)["velocity"][0], (BALL_MASS * 150 - taken) / (BALL_MASS + 8), 2)
    momentum, energy = momentum_and_energy(run.frames[-1])
    near("the momentum", momentum, BALL_MASS * 150 - anchored * taken, 0.005 * BALL_MASS * 150)
    within("the energy's share", energy / (BALL_MASS * 150**2 / 2), 0.8, 1)


def test_a_wrecking_ball_goes_through_a_wall_under_gravity():
    wrecker = ball("Ball", 5, [-6, 8, 0.7], mass=BALL_MASS * 5, velocity=[90, 10, 0])
    run = Run([floor(), *wall(True, 100000, columns=21), wrecker], 40)
    within("where the ball gets", run.last("Ball")["position"][0], 15, 60)
    for name in ("R6C0", "R6C20", "R1C1"):
        near(f"how far {name} moved", math.dist(run.last(name)["position"], run.track(name)[0]["position"]), 0, 1e-4)
    fastest = max(math.hypot(*state["velocity"]) for frame in run.frames for state in frame["parts"].values())
    within("the fastest piece", fastest, 60, 2 * 90)


def test_when_a_dropped_thing_shatters_its_top_falls_on():
    objects = [floor(), loose("A", [2, 2, 2], [0, 30, 0]), loose("B", [2, 2, 2], [0, 32, 0]),
               joint("Weld", "A", "B", breakForce=5000)]
    run = Run(objects, 120)
    assert broke(run) == ["Weld_B"]
    tick = next(line["tick"] for line in run.lines if line.get("event") == "broke")
    near("the lower part's speed", run.axis("A", 1, "velocity")[tick - 1], 0, 0.05 * G * tick / 60)
    near("the upper part's speed", run.axis("B", 1, "velocity")[tick - 1], 5000 / 60 / 8 - G * tick / 60, 2)
    near("the lower part's height", run.last("A")["position"][1], 1, 0.05)


def test_breaking_is_the_same_on_any_number_of_threads():
    objects = [floor(), *wall(False, 30000), ball("Ball", 5, [-6, 8, 0.7], mass=1000, velocity=[90, 10, 0])]
    hashes = {Run(objects, 40, flags=["--threads", str(n)]).lines[-1]["summary"]["hash"] for n in (1, 3)}
    assert len(hashes) == 1


@pytest.mark.parametrize("speed, strength, y, z", [(300, 40000, 7.76935157, 0.74093672),
                                                   (90, 100000, 9.34590697, 2.63500211)])
def test_a_small_heavy_ball_flings_no_brick_far_faster_than_itself(speed, strength, y, z):
    bullet = ball("Ball", 1.5, [-6, y, z], mass=5000, velocity=[speed, 0, 0])
    run = Run([floor(), *wall(True, strength), bullet], 14)
    fastest = max(math.hypot(*state["velocity"]) for frame in run.frames for state in frame["parts"].values())
    within("the fastest piece", fastest, 0.95 * speed, 2.5 * speed)


def test_a_change_of_gravity_is_felt_at_once():
    # The first weld bears three bricks of mass 1.
    run = Run([*beam(3, breakForce=4 * G), script("task.wait(1) workspace.gravity = 400")], 70)
    assert broke(run) == ["Weld_B1"]


def test_a_weld_that_is_weakened_as_a_brick_goes_breaks():
    edit = 'task.wait(1) workspace:find("B3"):destroy() workspace:find("Weld_B1").breakForce = 1'
    assert broke(Run([*beam(3), script(edit)], 70)) == ["Weld_B1"]


def carried(move, **weld):
    return [*beam(1, **weld), script(f'local p = workspace:find("B0") game.stepped:connect(function() {move} end)')]


@pytest.mark.parametrize("move, force", [
    ("p.position = Vector3.new(0, 0, 20 * (game.tick / 60) ^ 2)", math.hypot(G, 40)),
    ("p.position = Vector3.new(game.tick, 0, 0)", G),
    ("p.cframe = CFrame.angles(0, 10 * game.tick / 60, 0)", math.hypot(G, 100)),
])
def test_a_weld_feels_the_acceleration_of_what_carries_it(move, force):
    near("the force", load_of(carried(move), "Weld_B1")[0], force, 0.01 * force)


@pytest.mark.parametrize("x, breaks", [("math.max(game.tick - 10, 0)", True),
                                       ("math.min(game.tick, 10) ^ 2 / 20", True),
                                       ("game.tick > 10 and 5 or 0", False), ("game.tick > 10 and 500 or 0", False)])
def test_a_sudden_start_or_stop_breaks_a_weld_but_placing_does_not(x, breaks):
    # Gaining or losing 60 studs/s in a tick takes a force of 3,600.
    run = Run(carried(f"p.position = Vector3.new({x}, 0, 0)", breakForce=2000), 20)
    assert bool(broke(run)) == breaks


def test_a_tall_loose_tower_of_welds_bears_its_own_weight():
    # A column of 30 bricks weighs 47,000.
    cells = [(x, y, z) for x in range(5) for y in range(30) for z in range(5)]
    bricks = [loose(str((x, y, z)), [2, 2, 2], [2 * x, 2 * y + 1, 2 * z]) for x, y, z in cells]
    welds = [{**joint("Weld", str((x, y, z)), str(other), breakForce=100000), "name": f"{x} {y} {z} {other}"}
             for x, y, z in cells for other in [(x - 1, y, z), (x, y - 1, z), (x, y, z - 1)] if min(other) >= 0]
    assert not broke(Run([floor(), *bricks, *welds], 30, every=30))
