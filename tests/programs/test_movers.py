"""Movers against mechanics. The box that they move has a mass of 8 and a moment of 16/3."""
import math

import pytest

from harness import G, Run, floor, joint, loose, near, part, point, rotate


def box(kind, rows, **more):
    return loose("A", [2, 2, 2], [0, 0, 0], children=[{"class": kind, **rows}], **more)


def expect(what, vector, expected, tolerance):
    near(f"the error in {what}, {vector},", math.dist(vector, expected), 0, tolerance)


@pytest.mark.parametrize("rows, velocity", [
    ({"vectorVelocity": [3, 4, 5]}, [3, 4, 5]),
    ({"vectorVelocity": [0, 0, -5], "relativeTo": "attachment0"}, [-5, 0, 0]),
    ({"velocityConstraintMode": "plane", "planeVelocity": [3, 4, 0]}, [3, -G, 4]),
    ({"velocityConstraintMode": "line", "lineDirection": [0, 0, 2], "lineVelocity": 7}, [0, -G, 7]),
    ({"vectorVelocity": [0, 100, 0], "maxForce": 8 * (G + 10)}, [0, 10, 0])])
def test_linear_velocity(rows, velocity):
    run = Run([box("LinearVelocity", rows, rotation=[0, 90, 0])], 60)
    expect("velocity", run.last("A")["velocity"], velocity, 0.2)


def test_linear_velocity_does_not_spin_an_assembly():
    run = Run([box("LinearVelocity", {"vectorVelocity": [0, 0, 9]}), loose("B", [2, 2, 2], [2, 0, 0]),
               joint("Weld", "A", "B")], 60)
    expect("the far part's velocity", run.last("B")["velocity"], [0, 0, 9], 0.05)


@pytest.mark.parametrize("rows, spin", [
    ({"angularVelocity": [0, 3, 0]}, [0, 3, 0]), ({"angularVelocity": [50, 0, 0], "maxTorque": 16}, [3, 0, 0]),
    ({"angularVelocity": [0, 0, 2], "relativeTo": "attachment0"}, [2, 0, 0])])
def test_angular_velocity(rows, spin):
    run = Run([box("AngularVelocity", rows, rotation=[0, 90, 0])], 60, gravity=0)
    expect("spin", run.last("A")["angularVelocity"], spin, 0.05)


def test_align_position_closes_its_gap_exponentially_against_gravity():
    run = Run([box("AlignPosition", {"position": [10, 0, 0], "responsiveness": 2})], 400)
    expect("place after 1 s", run.track("A")[59]["position"], [10 - 10 * math.exp(-2), 0, 0], 0.1)
    expect("place at rest", run.last("A")["position"], [10, 0, 0], 0.1)


def test_align_position_keeps_to_its_caps():
    slow = Run([box("AlignPosition", {"position": [100, 0, 0], "maxVelocity": 5})], 60)
    expect("velocity", slow.last("A")["velocity"], [5, 0, 0], 0.05)
    weak = Run([box("AlignPosition", {"position": [0, 100, 0], "maxForce": 4 * G})], 60)
    expect("velocity", weak.last("A")["velocity"], [0, -G / 2, 0], 1)


@pytest.mark.parametrize("at_center", [False, True])
def test_align_position_follows_a_part_without_dragging_it(at_center):
    rows = {"part1": "B", "pivot0": [0, 1, 0], "pivot1": [0, 5, 0], "applyAtCenterOfMass": at_center}
    run = Run([box("AlignPosition", rows), loose("B", [1, 1, 1], [0, -4, 0], velocity=[3, 0, 0])], 120, gravity=0)
    expect("the leader's velocity", run.last("B")["velocity"], [3, 0, 0], 1e-4)
    expect("the follower's pivot", point(run.last("A"), [0, 1, 0]), point(run.last("B"), [0, 5, 0]), 0.1)


def test_a_reaction_keeps_momentum():
    rows = {"part1": "B", "pivot1": [-4, 0, 0], "reactionForceEnabled": True}
    run = Run([box("AlignPosition", rows), loose("B", [2, 2, 2], [10, 0, 0])], 120, gravity=0)
    expect("the first", run.last("A")["position"], [3, 0, 0], 0.05)
    expect("the second", run.last("B")["position"], [7, 0, 0], 0.05)


@pytest.mark.parametrize("rows, forward", [
    ({"rotation": [0, 90, 0]}, [-1, 0, 0]), ({"part1": "B"}, [0, 1, 0]),
    ({"alignType": "primaryAxisLookAt", "lookAtPosition": [3, 0, 4]}, [0.6, 0, 0.8]),
    ({"alignType": "primaryAxisLookAt", "part1": "B"}, [0.8, 0.6, 0])])
def test_align_orientation(rows, forward):
    run = Run([box("AlignOrientation", rows), part("B", [1, 1, 1], [8, 6, 0], rotation=[90, 0, 0])], 120, gravity=0)
    expect("heading", rotate(run.last("A")["orientation"], [0, 0, -1]), forward, 0.02)


def test_align_orientation_can_keep_a_top_upright_and_spinning():
    rows = {"alignType": "primaryAxisParallel", "primaryAxis": [0, 1, 0]}
    tilt = math.radians(20)
    top = box("AlignOrientation", rows, rotation=[20, 0, 0],
              angularVelocity=[0, 2 * math.cos(tilt), 2 * math.sin(tilt)])
    state = Run([top], 120, gravity=0).last("A")
    expect("its axis", rotate(state["orientation"], [0, 1, 0]), [0, 1, 0], 0.02)
    near("its spin", state["angularVelocity"][1], 2, 0.15)


def test_a_part_that_has_arrived_falls_asleep():
    held = loose("A", [2, 2, 2], [0, 1, 0], children=[
        {"class": "AlignPosition", "position": [5, 9, 0]},
        {"class": "AlignOrientation", "alignType": "primaryAxisLookAt", "lookAtPosition": [50, 9, 20]}])
    assert Run([floor(), held], 400).last("A")["sleeping"]


@pytest.mark.parametrize("relative_to, velocity", [("world", [0, 0, -2]), ("attachment0", [-2, 0, 0])])
def test_vector_force(relative_to, velocity):
    run = Run([box("VectorForce", {"force": [0, 0, -16], "relativeTo": relative_to}, rotation=[0, 90, 0])], 60,
              gravity=0)
    expect("velocity", run.last("A")["velocity"], velocity, 0.01)


@pytest.mark.parametrize("at_center, spin", [(False, 16 / (16 / 3) / 60), (True, 0)])
def test_a_force_off_the_centre_turns(at_center, spin):
    rows = {"force": [0, 16, 0], "pivot0": [1, 0, 0], "applyAtCenterOfMass": at_center}
    expect("spin", Run([box("VectorForce", rows)], 1, gravity=0).last("A")["angularVelocity"], [0, 0, spin], 1e-3)


def test_torque():
    run = Run([box("Torque", {"torque": [0, 16, 0]})], 60, gravity=0)
    expect("spin", run.last("A")["angularVelocity"], [0, 3, 0], 0.01)


def test_an_inverse_square_line_force_holds_a_circular_orbit():
    moon = box("LineForce", {"part1": "Sun", "magnitude": 8 * 10**2 * 20, "inverseSquareLaw": True},
               velocity=[0, 0, 10])
    run = Run([moon, part("Sun", [1, 1, 1], [20, 0, 0])], 380, gravity=0)
    near("the widest miss", max(abs(math.dist(s["position"], [20, 0, 0]) - 20) for s in run.track("A")), 0, 0.4)


def test_a_line_force_is_capped_and_can_pull_both_ways():
    rows = {"part1": "B", "magnitude": 1000, "maxForce": 16, "reactionForceEnabled": True}
    run = Run([box("LineForce", rows), loose("B", [2, 2, 2], [20, 0, 0])], 60, gravity=0)
    expect("the first's velocity", run.last("A")["velocity"], [2, 0, 0], 0.01)
    expect("the second's velocity", run.last("B")["velocity"], [-2, 0, 0], 0.01)
