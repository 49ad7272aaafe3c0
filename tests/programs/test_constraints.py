"""Servos, limits, attachments, loads and breaking, against mechanics."""
import math

import pytest

from harness import G, Run, ball, dot, floor, joint, loose, near, part, point, rotate, script, within

HOOK = part("Hook", [1, 1, 1], [0, 0, 0])
ARM = loose("Arm", [6, 1, 1], [3, 0, 0])


def angle(state):
    x, y, _ = rotate(state["orientation"], [1, 0, 0])
    return math.degrees(math.atan2(y, x))


def hinged(**more):
    return [HOOK, ARM, joint("Hinge", "Hook", "Arm", pivot1=[-3, 0, 0], axis=[0, 0, 1], **more)]


def readings(objects, name, fields, seconds=1, **workspace):
    values = ", ".join(f"c.{field}" for field in fields)
    reader = script(f'local c = workspace:find("{name}") task.wait({seconds}) print({values})')
    return [float(word) for word in Run([*objects, reader], 60 * seconds + 5, **workspace).printed()[0].split()]


def broke(run):
    return [line["constraint"] for line in run.lines if line.get("event") == "broke"]


def test_a_servo_wins_over_the_motor_and_keeps_to_its_speed():
    run = Run(hinged(servoEnabled=True, targetAngle=90, servoSpeed=1, motorEnabled=True, angularVelocity=-5), 180)
    near("the angle after 1 s", angle(run.track("Arm")[59]), math.degrees(1), 1.5)
    near("the angle at rest", angle(run.last("Arm")), 90, 0.5)


def test_a_hinge_reports_its_angle_and_load():
    held, force, torque = readings(hinged(servoEnabled=True, targetAngle=60), "Hinge_Arm",
                                   ["currentAngle", "force", "torque"])
    near("the angle", held, 60, 0.5)
    near("the force", force, 6 * G, 0.02 * 6 * G)
    near("the torque", torque, 6 * G * 1.5, 0.03 * 6 * G * 1.5)


def test_a_write_to_the_motor_keeps_the_zero_and_any_other_moves_it():
    source = """local h = workspace:find("Hinge_Arm")
        task.wait(1) h.angularVelocity = 0 print(h.currentAngle) h.limitsEnabled = true print(h.currentAngle)"""
    run = Run([*hinged(motorEnabled=True, angularVelocity=10), script(source)], 70, gravity=0)
    kept, moved = map(float, run.printed())
    near("the angle after a write to the motor", kept, math.degrees(10), 12)
    near("the angle after a write to the limits", moved, 0, 0.01)


def test_the_axis_is_in_the_first_parts_own_axes():
    post = part("Hook", [1, 1, 1], [0, 0, 0], rotation=[90, 0, 0])
    run = Run([post, loose("Arm", [6, 1, 1], [0, 0, 0], rotation=[10, 20, 30]),
               joint("Hinge", "Hook", "Arm", motorEnabled=True, angularVelocity=2)], 30)
    near("the error in spin", math.dist(run.last("Arm")["angularVelocity"], [0, 0, 2]), 0, 0.02)


def test_attachments_stand_in_for_parts_pivots_and_axis():
    objects = [{**HOOK, "children": [{"class": "Attachment", "name": "A", "axis": [0, 0, 1]}]},
               {**ARM, "children": [{"class": "Attachment", "name": "B", "position": [-3, 0, 0]}]},
               {"class": "HingeConstraint", "attachment0": "Hook/A", "attachment1": "Arm/B"}]
    near("the gap between the two ways", math.dist(Run(objects, 20).last("Arm")["position"],
                                                   Run(hinged(), 20).last("Arm")["position"]), 0, 1e-3)


def test_moving_an_attachment_moves_the_joint():
    objects = [{**HOOK, "children": [{"class": "Attachment", "name": "A"}]}, ball("Bob", 1, [0, -5, 0]),
               {"class": "RopeConstraint", "attachment0": "Hook/A", "part1": "Bob", "length": 5},
               script('task.wait(0.2) workspace:find("Hook/A").position = Vector3.new(0, -2, 0)')]
    near("the height", Run(objects, 90).last("Bob")["position"][1], -7, 0.05)


def test_a_rod_takes_its_length_from_the_set_up_and_pushes_too():
    objects = [HOOK, ball("Bob", 1, [0, 7, 0]), joint("Rod", "Hook", "Bob")]
    length, current, force = readings(objects, "Rod_Bob", ["length", "currentLength", "force"])
    assert length == 7
    near("the length", current, 7, 0.02)
    near("the load", force, G * math.pi / 6, 2)


def test_a_slack_rope_does_nothing():
    run = Run([HOOK, ball("Bob", 1, [3, 0, 0]), joint("Rope", "Hook", "Bob", length=50)], 30)
    near("the speed", run.last("Bob")["velocity"][1], -G / 2, 0.1)


def test_a_springs_limit_stops_it():
    run = Run([HOOK, loose("Bob", [2, 2, 2], [0, -4, 0]),
               joint("Spring", "Hook", "Bob", stiffness=10, limitsEnabled=True, maxLength=6)], 120)
    near("the length", -run.last("Bob")["position"][1], 6, 0.05)


def test_a_cone_limit_holds_a_limb_up():
    objects = [HOOK, ARM, joint("BallSocket", "Hook", "Arm", pivot1=[-3, 0, 0], axis=[1, 0, 0], limitsEnabled=True,
                                upperAngle=30)]
    near("the droop", angle(Run(objects, 120).last("Arm")), -30, 1)
    near("the reported swing", readings(objects, "BallSocket_Arm", ["currentAngle"])[0], 30, 1)


def test_a_twist_limit_stops_a_spin():
    run = Run([HOOK, {**ARM, "angularVelocity": [2, 0, 0]},
               joint("BallSocket", "Hook", "Arm", pivot1=[-3, 0, 0], axis=[1, 0, 0], twistLimitsEnabled=True,
                     twistUpperAngle=20)], 60, gravity=0)
    _, y, z = rotate(run.last("Arm")["orientation"], [0, 1, 0])
    near("the twist", math.degrees(math.atan2(z, y)), 20, 1)


def test_a_sliders_servo_goes_to_its_target():
    run = Run([HOOK, loose("Lift", [4, 1, 4], [0, 0, 0]),
               joint("Prismatic", "Hook", "Lift", servoEnabled=True, targetPosition=6, servoSpeed=4)], 180)
    near("the height after 1 s", run.axis("Lift", 1)[59], 4, 0.15)
    near("the height at rest", run.last("Lift")["position"][1], 6, 0.03)


def test_a_cylindrical_joint_slides_and_spins():
    run = Run([HOOK, loose("Nut", [2, 1, 2], [0, 0, 0]),
               joint("Cylindrical", "Hook", "Nut", limitsEnabled=True, lowerLimit=-3, angularMotorEnabled=True,
                     angularVelocity=4)], 90)
    near("the error in place", math.dist(run.last("Nut")["position"], [0, -3, 0]), 0, 0.05)
    near("the spin", run.last("Nut")["angularVelocity"][1], 4, 0.05)


@pytest.mark.parametrize("dimensions, more", [(3, {"spinAxis": [0, 0, 1]}), (2, {})])
def test_a_sprung_wheel_slides_one_way_and_spins_about_another(dimensions, more):
    wheel = loose("Wheel", [2, 1, 2], [0, -4, 0], shape="cylinder", rotation=[90, 0, 0], mass=4, velocity=[9, 0, 0])
    objects = [HOOK, wheel, joint("Spring", "Hook", "Wheel", stiffness=400, damping=60),
               joint("Cylindrical", "Hook", "Wheel", angularMotorEnabled=True, angularVelocity=30, **more)]
    state, sag = Run(objects, 120, dimensions=dimensions).last("Wheel"), 4 + 4 * G / 400
    near("the error in place", math.dist(state["position"], [0, -sag, 0]), 0, 0.05)
    near("the error in spin", math.dist(state["angularVelocity"], [0, 0, 30]), 0, 0.1)
    length, = readings(objects, "Cylindrical_Wheel", ["currentLength"], dimensions=dimensions)
    near("the reported length", length, -sag, 0.05)


def test_a_universal_joint_bends_and_passes_spin_on():
    objects = [HOOK, loose("In", [4, 1, 1], [2, 0, 0]), loose("Out", [4, 1, 1], [6, 0, 0]),
               joint("Hinge", "Hook", "In", pivot1=[-2, 0, 0], axis=[1, 0, 0], motorEnabled=True, angularVelocity=3),
               joint("Universal", "In", "Out", pivot0=[2, 0, 0], pivot1=[-2, 0, 0], axis=[1, 0, 0],
                     limitsEnabled=True, maxAngle=20)]
    states = Run(objects, 240).track("Out")[114:]
    shafts = [rotate(state["orientation"], [1, 0, 0]) for state in states]
    near("the widest bend", math.degrees(math.acos(min(shaft[0] for shaft in shafts))), 20, 1.5)
    spins = [dot(state["angularVelocity"], shaft) for state, shaft in zip(states, shafts)]
    near("the mean spin", sum(spins) / len(spins), 3, 0.2)


def test_a_rigid_constraint_holds_parts_as_they_lie():
    run = Run([HOOK, loose("Arm", [6, 1, 1], [3, 2, 0], rotation=[0, 0, 25]), joint("Rigid", "Hook", "Arm")], 60)
    near("the drift", math.dist(run.last("Arm")["position"], [3, 2, 0]), 0, 0.05)
    near("the angle", angle(run.last("Arm")), 25, 0.5)


def test_a_rigid_constraint_brings_attachments_together():
    objects = [{**HOOK, "children": [{"class": "Attachment", "name": "A", "rotation": [0, 0, 40]}]},
               {**ARM, "children": [{"class": "Attachment", "name": "B", "position": [-3, 0, 0]}]},
               {"class": "RigidConstraint", "attachment0": "Hook/A", "attachment1": "Arm/B"}]
    arm = Run(objects, 120).last("Arm")
    near("the angle", angle(arm), 40, 0.5)
    near("the gap", math.hypot(*point(arm, [-3, 0, 0])), 0, 0.03)


@pytest.mark.parametrize("kind, more, collide", [
    ("NoCollision", {}, False), ("Prismatic", {}, False), ("Cylindrical", {}, False),
    ("Rope", {"length": 100}, True), ("Spring", {"stiffness": 0, "damping": 0}, True),
    ("NoCollision", {"enabled": False}, True)])
def test_which_joined_parts_collide(kind, more, collide):
    run = Run([floor(), loose("A", [2, 2, 2], [0, 2, 0]), joint(kind, "Floor", "A", **more)], 40)
    assert (run.last("A")["position"][1] > 0.9) == collide
    assert run.events("A", "Floor")[0] == "touched"


@pytest.mark.parametrize("kind, more", [("Rope", {"length": 4}), ("Rod", {}), ("Rigid", {}), ("Weld", {}),
                                        ("BallSocket", {"pivot1": [0, 4, 0]})])
@pytest.mark.parametrize("share", [0.8, 1.25])
def test_a_constraint_breaks_past_its_force(kind, more, share):
    link = joint(kind, "Hook", "Bob", breakForce=share * 8 * G, **more)
    run = Run([HOOK, loose("Bob", [2, 2, 2], [0, -4, 0]), link], 40)
    assert broke(run) == ([link["name"]] if share < 1 else [])
    assert (run.last("Bob")["position"][1] < -20) == (share < 1)


@pytest.mark.parametrize("kind, more", [("Rigid", {"pivot0": [0.5, 0, 0], "pivot1": [-3, 0, 0]}), ("Weld", {})])
@pytest.mark.parametrize("share", [0.8, 1.25])
def test_a_constraint_breaks_past_its_torque(kind, more, share):
    run = Run([HOOK, loose("Arm", [6, 1, 1], [3.5, 0, 0]),
               joint(kind, "Hook", "Arm", breakTorque=share * 6 * G * 3, **more)], 40)
    assert len(broke(run)) == (share < 1)


def test_a_constraint_acts_only_while_its_parts_are_in_the_workspace():
    source = """local hook, rope = workspace:find("Hook"), workspace:find("Rope_Bob")
        hook.parent = storage print(rope.active) hook.parent = workspace print(rope.active)
        task.wait(0.5) hook:destroy() print(rope.active)"""
    run = Run([HOOK, ball("Bob", 1, [0, -4, 0]), joint("Rope", "Hook", "Bob", length=4), script(source)], 60)
    assert run.printed() == ["false", "true", "false"]
    near("the height while it is held", run.axis("Bob", 1)[25], -4, 0.03)
    within("the height after that", run.last("Bob")["position"][1], -35, -24)
