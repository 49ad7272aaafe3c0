"""Motors and servos that follow a seat by their properties."""
import math

import pytest

from harness import near, part, rotate
from player_harness import Game, do, hop, join


def rig(kind, **joint):
    return [{"class": "VehicleSeat", "name": "Seat", "position": [0, -0.5, 0]},
            part("Post", [1, 1, 1], [20, 10, 0]),
            {**part("Arm", [1, 1, 1], [20, 10, 0]), "anchored": False, "gravityScale": 0},
            {"class": kind, "part0": "Post", "part1": "Arm", "seat": "Seat", **joint}]


def drive(world):
    """Half throttle and a quarter steer to the left from tick 30, and standing up at tick 120."""
    return Game(world, 240, join(), do(30, throttle=0.5, steer=-0.25), *hop(120), do(121, move=[1, 0]))


@pytest.mark.parametrize("kind, joint", [
    ("HingeConstraint", {"motorEnabled": True, "throttleGain": 10, "steerGain": 8}),
    ("CylindricalConstraint", {"angularMotorEnabled": True, "angularThrottleGain": 10, "angularSteerGain": 8}),
])
def test_a_motor_adds_both_gains_to_its_speed_from_the_tick_of_the_input(kind, joint):
    spins = [spin[1] for spin in drive(rig(kind, angularVelocity=1, **joint)).track("angularVelocity", "Arm", "parts")]
    assert [spins[i] for i in (28, 29, 100, -1)] == pytest.approx([1, 4, 4, 1], abs=0.02)


def test_a_servo_adds_them_to_its_angle():
    world = rig("HingeConstraint", servoEnabled=True, targetAngle=10, throttleGain=100, steerGain=80)
    turns = drive(world).track("orientation", "Arm", "parts")
    for tick, degrees in [(100, 40), (-1, 10)]:
        x, _, z = rotate(turns[tick], [1, 0, 0])
        near("the angle", math.degrees(math.atan2(-z, x)), degrees, 0.2)


@pytest.mark.parametrize("kind", ["PrismaticConstraint", "CylindricalConstraint"])
def test_a_sliding_servo_adds_them_to_its_position(kind):
    heights = drive(rig(kind, servoEnabled=True, throttleGain=10, steerGain=8)).axis(1, "Arm", "parts")
    assert [heights[100], heights[-1]] == pytest.approx([13, 10], abs=0.02)
