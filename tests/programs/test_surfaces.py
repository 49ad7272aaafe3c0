"""What two surfaces do together, and what a script can read of it."""
import math

import pytest

from harness import G, Run, ball, floor, joint, loose, near, part, ramp, script, within

SUM_CONTACTS = """
task.wait(SECONDS)
local sum, contacts = Vector3.new(), workspace:find("A"):getContacts()
for _, contact in ipairs(contacts) do
    if contact.other.name == OTHER then sum = sum + contact.force end
end
print(#contacts, sum.x, sum.y, sum.z)
"""


def contacts(objects, other, seconds):
    source = SUM_CONTACTS.replace("SECONDS", str(seconds)).replace("OTHER", repr(other))
    return [float(word) for word in Run([*objects, script(source)], int(60 * seconds) + 3).printed()[0].split()]


@pytest.mark.parametrize("weights, mean", [((1, 1), 0.4), ((3, 1), 0.25), ((0, 1), 0.7), ((0, 0), 0.4)])
def test_friction_is_the_weighted_mean(weights, mean):
    box = loose("A", [2, 2, 2], [0, 1, 0], friction=0.7, frictionWeight=weights[1], velocity=[60, 0, 0])
    run = Run([floor(friction=0.1, frictionWeight=weights[0]), box], 15)
    near("the speed lost", 60 - run.last("A")["velocity"][0], mean * G / 4, 0.5)


def test_restitution_is_the_weighted_mean():
    shot = ball("A", 2, [0, 3, 0], restitution=1, restitutionWeight=3, velocity=[0, -40, 0])
    near("the speed", Run([floor(restitution=0), shot], 15, gravity=0).last("A")["velocity"][1], 30, 0.1)


@pytest.mark.parametrize("seconds", [0.3, 3])
@pytest.mark.parametrize("other, weights", [("Floor", 2), ("B", -1)])
def test_contacts_bear_the_weight_awake_or_asleep(seconds, other, weights):
    count, _, lift, _ = contacts(
        [floor(), loose("A", [2, 2, 2], [0, 1, 0]), loose("B", [2, 2, 2], [0, 3, 0])], other, seconds
    )
    assert count == 8
    near("the force", lift, weights * 8 * G, 0.02 * 8 * G)


def test_a_contact_force_includes_friction():
    slope, _, normal = ramp(10, friction=1)
    _, *force = contacts([slope, loose("A", [2, 2, 2], list(normal), rotation=[0, 0, -10], friction=1)], "Ramp", 1)
    near("its distance from the weight", math.dist(force, [0, 8 * G, 0]), 0, 0.02 * 8 * G)


def test_a_contact_has_its_point_and_normal_and_ends_when_the_part_leaves():
    source = """local a = workspace:find("A") task.wait(1)
        local c = a:getContacts()[1]
        print((c.point - Vector3.new(3, 0, 4)).magnitude < 0.02, c.normal.y,
            workspace:find("Floor"):getContacts()[1].normal.y)
        a:teleport(Vector3.new(0, 50, 0)) task.wait() print(#a:getContacts())"""
    first, second = Run([floor(), ball("A", 2, [3, 1, 4]), script(source)], 65).printed()
    assert first.split()[0] == "true" and [float(word) for word in first.split()[1:]] == [1, -1] and second == "0"


def test_a_part_lists_its_constraints():
    source = 'for _, c in ipairs(workspace:find("A"):getConstraints()) do print(c.name) end'
    objects = [
        part("P", [1, 1, 1], [0, 0, 0]),
        loose("A", [1, 1, 1], [2, 0, 0]),
        loose("B", [1, 1, 1], [4, 0, 0]),
        joint("Rope", "P", "A"),
        joint("Weld", "A", "B", enabled=False),
        joint("Rod", "P", "B"),
        script(source),
    ]
    assert Run(objects, 2).printed() == ["Rope_A", "Weld_B"]


def test_a_cap_may_be_infinite():
    source = 'local m = workspace:find("M") m.maxForce = math.huge print((pcall(function() m.maxForce = 0 / 0 end)))'
    mover = {"class": "AlignPosition", "name": "M", "part0": "A", "position": [0, 10, 0]}
    run = Run([loose("A", [2, 2, 2], [0, 0, 0], mass=1e6), mover, script(source)], 120)
    assert run.printed() == ["false"]
    near("the height", run.last("A")["position"][1], 10, 0.1)


@pytest.mark.parametrize("kind", ["Hinge", "BallSocket"])
def test_friction_in_a_joint_slows_a_wheel_at_its_torque(kind):
    # The cube's moment of inertia is 8 · 4 / 6.
    wheel = loose("A", [2, 2, 2], [0, 0, 0], angularVelocity=[0, 10, 0])
    run = Run([part("P", [1, 1, 1], [0, 0, 0]), wheel, joint(kind, "P", "A", frictionTorque=32)], 120, gravity=0)
    near("the spin after a second", run.axis("A", 1, "angularVelocity")[59], 4, 0.05)
    within("the spin at the end", abs(run.last("A")["angularVelocity"][1]), 0, 0.01)


def test_a_light_box_stays_down_when_its_heavy_load_is_taken_away():
    stack = [loose("A", [2, 2, 2], [0, 1, 0], mass=1, canSleep=False), loose("B", [2, 2, 2], [0, 3, 0], mass=1000)]
    run = Run([floor(), *stack, script('task.wait(1) workspace:find("B"):destroy()')], 120)
    near("its greatest height", max(run.axis("A", 1)), 1, 0.02)
