"""Floating, against Archimedes."""
import math
import random

import pytest

from harness import G, Run, ball, joint, loose, near, part, rotate, script, within
from player_harness import Game, join
from rigs import tilt

OCTAHEDRON = "v 1 0 0\nv -1 0 0\nv 0 1 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\n" + "".join(
    f"f {x} {y} {z}\n" for x in (1, 2) for y in (3, 4) for z in (5, 6))
UPRIGHT = {"angularFactor": [0, 0, 0]}


def sea(depth=40, **more):
    return [part("Bed", [900, 2, 900], [0, -depth - 1, 0]),
            part("Sea", [900, depth, 900], [0, -depth / 2, 0], water=True, **more)]


def settled(*objects, ticks=1200, **more):
    return Run(list(objects), ticks, every=ticks, **more).last("A")


# The share of each shape's volume that lies in the lowest quarter of its height.
@pytest.mark.parametrize("shape, share", [("box", 1 / 4), ("cylinder", 1 / 4), ("sphere", 5 / 32), ("cone", 37 / 64),
                                          ("wedge", 7 / 16), ("capsule", 1 / 5), ("hull", 1 / 16)])
def test_each_shape_floats_at_the_draught_of_its_volume(shape, share):
    size = [2, 4, 2] if shape == "capsule" else [4, 4, 4]
    kind = {"class": "MeshPart", "collisionMesh": "m.obj",
            "collisionFidelity": "hull"} if shape == "hull" else {"shape": shape}
    state = settled(*sea(), {**loose("A", size, [0, 5, 0], density=share, **UPRIGHT), **kind},
                    files={"m.obj": OCTAHEDRON})
    near("its height", state["position"][1], 1, 0.02)
    assert state["sleeping"]


@pytest.mark.parametrize("seed", range(16))
def test_any_slab_comes_to_lie_flat_at_its_draught_and_sleeps(seed):
    rng = random.Random(seed)
    scale, units = (0.28, "meters") if seed % 4 == 0 else (1, "studs")
    thickness, density, liquid = scale * 10 ** rng.uniform(-1, 0.4), 10 ** rng.uniform(-1.7, -0.1), rng.uniform(0.5, 13)
    size = [thickness * rng.uniform(3, 12), thickness, thickness * rng.uniform(3, 12)]
    slab = loose("A", size, [rng.uniform(-99, 99), rng.uniform(-20, 30), 7], density=density * liquid,
                 rotation=[rng.uniform(0, 360) for _ in range(3)])
    state = settled(*sea(density=liquid), slab, ticks=3600, units=units)
    near("its height", state["position"][1], thickness * (0.5 - density), 0.01 * scale)
    near("its tilt", 90 - abs(90 - tilt(state)), 0, 1)
    assert state["sleeping"]


def test_a_keel_rights_a_capsized_assembly():
    boat = [loose("A", [4, 3, 12], [0, 0, 0], density=0.15, rotation=[0, 0, 170]),
            loose("Keel", [0.6, 0.6, 8], [0.52, 2.95, 0], density=12, rotation=[0, 0, 170]), joint("Weld", "A", "Keel")]
    state = settled(*sea(), *boat)
    near("its tilt", tilt(state), 0, 1)
    near("its height", state["position"][1], 1.5 - (0.15 * 144 + 11 * 2.88) / 48, 0.02)


def test_a_log_floats_on_its_side_and_does_not_roll():
    state = settled(*sea(), loose("A", [2, 12, 2], [0, 3, 0], shape="cylinder", density=0.5, rotation=[20, 0, 0]))
    assert state["sleeping"] and abs(rotate(state["orientation"], [0, 1, 0])[1]) < 0.01
    assert abs(state["position"][1]) < 0.01


def test_cargo_sinks_a_light_raft_by_its_weight():
    state = settled(*sea(), loose("A", [10, 1, 10], [0, 0.5, 0], density=0.02),
                    loose("Crate", [4, 1, 4], [0, 1.6, 0], mass=38))
    near("its height", state["position"][1], 0.1, 0.01)
    assert state["sleeping"]


def test_a_stone_sinks_at_a_steady_speed_far_below_that_of_a_fall():
    speeds = Run([*sea(400), ball("A", 2, [0, 0, 0], density=2.5)], 240).axis("A", 1, "velocity")
    assert speeds[-1] == pytest.approx(speeds[-60], rel=0.01) and -G / 4 < speeds[-1] < -5


def test_a_current_carries_parts_and_swimmers():
    game = Game([*sea(surfaceVelocity=[0, 0, 6], rotation=[0, 90, 0]), loose("A", [3, 1, 3], [0, 0, 20], density=0.5)],
                300, join((0, -5, 0)))
    assert game.track("velocity", "A", "parts")[-1] == pytest.approx([6, 0, 0], abs=0.02)
    assert game.track("velocity")[-1] == pytest.approx([6, 0, 0], abs=0.02)
    within("the swimmer's height", game.axis(1)[-1], -0.1, 0.3)


@pytest.mark.parametrize("overlap", [0, 3, 40])
def test_two_water_parts_are_as_one(overlap):
    halves = [part(f"W{s}", [40 + overlap, 20, 40], [20 * s, -10, 0], water=True) for s in (-1, 1)]
    state = settled(*halves, loose("A", [12, 2, 8], [0, 1, 0], density=0.4))
    near("its height", state["position"][1], 0.2, 0.01)
    near("its tilt", tilt(state), 0, 0.5)


def test_a_round_pond_floats_nothing_outside_its_rim():
    pond = part("Pond", [20, 10, 20], [0, -5, 0], shape="cylinder", water=True)
    near("the height inside", settled(pond, loose("A", [2, 1, 2], [6, 0, 0], density=0.25))["position"][1], 0.25, 0.01)
    assert settled(pond, loose("A", [1, 1, 1], [9, 0, 9], density=0.25), ticks=60)["position"][1] < -90


@pytest.mark.parametrize("change, height",
                         [("sea.position = sea.position + Vector3.new(0, 3, 0)", 3), ("sea.density = 2", 0.5),
                          ("sea:destroy()", -39), ("sea.water, sea.canCollide = false, false", -39)])
def test_a_sleeper_wakes_when_its_water_changes(change, height):
    run = Run([*sea(), loose("A", [8, 2, 8], [0, 0, 0], density=0.5),
               script(f"local sea = workspace:find('Sea') task.wait(3) {change}")], 720, every=60)
    assert run.track("A")[1]["sleeping"]
    near("its height", run.last("A")["position"][1], height, 0.02)


def test_it_floats_in_two_dimensions_whatever_its_depth():
    state = settled(*sea(), loose("A", [8, 2, 1], [0, 3, 700], density=0.25, rotation=[0, 0, 30]), dimensions=2)
    assert state["position"][1:] == pytest.approx([0.5, 700], abs=0.01) and math.isclose(tilt(state), 0, abs_tol=1)


def test_a_rider_at_the_edge_tilts_a_raft_which_then_sleeps():
    game = Game([*sea(), loose("A", [12, 2, 12], [0, 0.4, 0], density=0.3)], 900, join((4, 1.4, 0)))
    state = game.frames[-1]["parts"]["A"]
    near("its tilt", tilt(state), math.degrees(14 * 4 / (12**4 / 12 - 86.4 * 0.65 - 14 * 1.65)), 0.2)
    assert state["sleeping"] and game.states() == ["standing"]
