"""How far contacts and joints give, and how bounces and sleep are timed, to the figures of docs/physics.md."""
import math

import pytest

from harness import G, Run, ball, dot, floor, joint, loose, near, part, peaks, ramp, scaled, within
from rigs import gape, pin


@pytest.mark.parametrize("masses", [[8] * 3, [8] * 10, [1, 30], [1, 100], [1, 1000], [1, 1, 1000], [100, 1, 100]])
def test_no_contact_in_a_stack_gives_more_than_promised(masses):
    stack = [loose(f"B{n}", [2, 2, 2], [0, 1 + 2 * n, 0], mass=mass) for n, mass in enumerate(masses)]
    run = Run([floor(), *stack], 240, every=240)
    heights = [-1] + [run.last(box["name"])["position"][1] for box in stack]
    within("the most give", max(2 - (top - bottom) for bottom, top in zip(heights, heights[1:])), -0.005, 0.02)


@pytest.mark.parametrize("kind", ["BallSocket", "Hinge"])
@pytest.mark.parametrize("ratio", [1, 30, 350, 10000])
def test_no_joint_in_a_hanging_chain_gapes_more_than_promised(kind, ratio):
    links = [loose(f"L{n}", [0.8, 2, 0.8], [0, -1 - 2 * n, 0], mass=ratio if n == 9 else 1) for n in range(10)]
    parts = [part("Top", [1, 1, 1], [0, 0.5, 0]), *links]
    joints = [pin(parts[n]["name"], parts[n + 1]["name"], [0, -2 * n, 0], parts, kind) for n in range(10)]
    within("the widest gape", gape(Run(parts + joints, 240, every=240), parts, joints), 0, 0.02)


@pytest.mark.parametrize("height", [3, 10])
def test_a_bounce_loses_no_time(height):
    run = Run([floor(restitution=1), ball("A", 2, [0, 1 + height, 0], restitution=1)], 600)
    index, _ = peaks(run.axis("A", 1))[9]
    near("the tick of the tenth peak", index + 1, 10 * 60 * 2 * math.sqrt(2 * height / G), 1.5)


def test_a_slow_ball_rebounds_in_a_world_of_meters():
    cushion = part("Cushion", [0.1, 0.2, 2], [0.1, 0.1, 0], restitution=1, friction=0)
    cue = ball("A", 0.057, [0, 0.0285, 0], restitution=1, friction=0, velocity=[0.1, 0, 0])
    run = Run([floor(friction=0), cushion, cue], 60, units="meters")
    near("the speed", run.last("A")["velocity"][0], -0.1, 0.005)


def test_a_ball_does_not_fall_asleep_at_its_turning_point():
    slab, down, up = ramp(0.02)
    slowing = G * math.sin(math.radians(0.02)) * 5 / 7
    roller = ball("A", 2, list(up), velocity=scaled(down, -2 * slowing), angularVelocity=[0, 0, 2 * slowing])
    near("the speed after 6 s", dot(Run([slab, roller], 360).last("A")["velocity"], down), 4 * slowing, 0.03)


@pytest.mark.parametrize("size, force, responsiveness", [(3, 1e5, 10), (3, 1e15, 50), (1, 1e5, 50)])
def test_a_mover_drags_no_part_deep_into_a_wall(size, force, responsiveness):
    mover = {"class": "AlignPosition", "part0": "A", "position": [50, 0, 0], "maxForce": force,
             "responsiveness": responsiveness}
    run = Run([part("Wall", [0.2, 40, 40], [10.1, 0, 0]), loose("A", [size] * 3, [0, 0, 0]), mover], 30)
    within("the deepest overlap", max(run.axis("A", 0)) + size / 2 - 10, -0.01, 0.07)


@pytest.mark.parametrize("spin", [40, 120, 200])
@pytest.mark.parametrize("angle", [1, 1.6, 2.3])
def test_a_bat_that_turns_by_radians_in_a_tick_strikes_once(spin, angle):
    bat = loose("Bat", [8, 1, 0.3], [4, 0, 0], density=1000, restitution=1, angularVelocity=[0, spin, 0],
                velocity=[0, 0, -4 * spin])
    struck = ball("A", 0.5, [6 * math.cos(angle), 0, -6 * math.sin(angle)], restitution=1, friction=0)
    hinge = joint("Hinge", "Hub", "Bat", pivot1=[-4, 0, 0])
    run = Run([part("Hub", [0.2] * 3, [0, 0, 0]), bat, hinge, struck], 10, gravity=0)
    near("its speed over twice the bat's", math.hypot(*run.last("A")["velocity"]) / (12 * spin), 1, 0.05)


@pytest.mark.parametrize("start", range(8))
def test_a_blow_crosses_narrow_gaps_whenever_in_the_tick_it_comes(start):
    row = [ball(f"B{n}", 0.04, [0.0405 * n, 0, 0], restitution=1, friction=0) for n in range(4)]
    cue = ball("A", 0.04, [-0.06 - 0.001 * start, 0, 0], restitution=1, friction=0, velocity=[0.45, 0, 0])
    near("the last ball's speed", Run([cue, *row], 10, gravity=0, units="meters").last("B3")["velocity"][0], 0.45, 0.01)
