"""A part's properties, touches, flat worlds and metric ones, against mechanics and the manual."""
import math

import pytest

from harness import G, Run, ball, floor, joint, loose, near, part, peaks, rotate, script, within


def crate(position=(0, 1, 0), **more):
    return loose("A", [2, 2, 2], list(position), **more)


def group(name, *ignores):
    return {"class": "CollisionGroup", "name": name, "ignores": list(ignores)}


def mover(name, step):
    return script(f"""local p = workspace:find("{name}")
        game.stepped:connect(function() p.position = p.position + Vector3.new({step}) end)""")


@pytest.mark.parametrize("first, second, friction", [
    ("average", "average", 0.5), ("average", "min", 0.2), ("multiply", "min", 0.16), ("multiply", "max", 0.8)])
def test_the_later_combine_rule_wins(first, second, friction):
    run = Run([floor(friction=0.2, frictionCombine=first),
               loose("A", [4, 1, 4], [0, 0.5, 0], friction=0.8, frictionCombine=second, velocity=[60, 0, 0])], 15)
    near("the speed lost", 60 - run.last("A")["velocity"][0], friction * G / 4, 0.04 * friction * G / 4)


def test_damping_factors_and_gravity():
    def velocity(gravity=0, field="velocity", **more):
        return Run([crate(**more)], 60, gravity=gravity).last("A")[field]

    near("damped speed", velocity(velocity=[10, 0, 0], linearDamping=0.75)[0], 2.5, 0.01)
    near("damped spin", velocity(field="angularVelocity", angularVelocity=[0, 8, 0], angularDamping=0.5)[1], 4, 0.01)
    near("scaled fall", velocity(10, gravityScale=-0.5)[1], 5, 0.01)
    assert velocity([3, 4, 5], linearFactor=[1, 0, 1]) == pytest.approx([3, 0, 5], abs=0.01)
    assert velocity(field="angularVelocity", angularVelocity=[1, 2, 3], angularFactor=[0, 1, 0]) == [0, 2, 0]


def test_rolling_friction_stops_a_ball():
    run = Run([floor(), ball("A", 2, [0, 1, 0], velocity=[20, 0, 0], angularVelocity=[0, 0, -20],
                             rollingFriction=0.05)], 60)
    near("the speed lost", 20 - run.last("A")["velocity"][0], 0.05 * G / 1.4, 0.4)


def test_a_conveyor_runs_in_its_own_axes():
    run = Run([floor(surfaceVelocity=[8, 0, 0], rotation=[0, 90, 0]), crate()], 60)
    assert run.last("A")["velocity"] == pytest.approx([0, 0, -8], abs=0.05)


@pytest.mark.parametrize("kinematic, speed", [(False, 0), (True, 6)])
def test_only_a_kinematic_part_drags(kinematic, speed):
    run = Run([floor(kinematic=kinematic), crate(), mover("Floor", "0.1, 0, 0")], 60)
    near("the crate's speed", run.last("A")["velocity"][0], speed, 0.05)


def test_a_moved_part_pushes_and_carries_what_is_welded_to_it():
    objects = [floor(), crate([5, 1, 0]), part("Ram", [2, 2, 2], [0, 1.1, 0]), loose("Tip", [1, 1, 1], [1.5, 1, 0]),
               joint("Weld", "Ram", "Tip"), mover("Ram", "0.1, 0, 0")]
    run = Run(objects, 100)
    near("where the tip is", run.last("Tip")["position"][0], 11.5, 0.11)
    near("where the crate is", run.last("A")["position"][0] - run.last("Tip")["position"][0], 1.5, 0.1)


def test_a_crate_falls_when_its_floor_jumps_away():
    source = 'task.wait(2) workspace:find("Floor").position = Vector3.new(0, 20, 0)'
    run = Run([floor(), crate(), script(source)], 150)
    assert run.track("A")[110]["sleeping"]
    within("the crate's height", run.last("A")["position"][1], -30, -15)
    assert run.events("A", "Floor") == ["touched", "touchEnded"]


@pytest.mark.parametrize("groups, first, second, meet", [
    ([group("a", "b"), group("b")], {"collisionGroup": "a"}, {"collisionGroup": "b"}, False),
    ([group("a"), group("b", "a")], {"collisionGroup": "a"}, {"collisionGroup": "b"}, False),
    ([group("a", "a")], {"collisionGroup": "a"}, {"collisionGroup": "a"}, False),
    ([group("a", "a")], {"collisionGroup": "a"}, {}, True),
    ([group("a", "default")], {"collisionGroup": "a"}, {"collisionGroup": "unknown"}, False),
    ([], {"collisionLayers": 2}, {"collisionMask": 5}, False),
    ([], {"collisionMask": 5}, {"collisionLayers": 2}, False),
    ([], {"collisionLayers": 2**31}, {"collisionMask": 2**31 + 1}, True)])
def test_groups_layers_and_masks(groups, first, second, meet):
    run = Run([floor(**first), crate(**second), *groups], 30)
    assert (run.last("A")["position"][1] > 0.9) == meet
    assert run.events("A", "Floor") == ["touched"] * meet


def test_a_group_declared_later_wakes_and_drops_what_rested():
    source = 'task.wait(2) workspace:add("CollisionGroup", {name = "ghosts", ignores = {"default"}})'
    run = Run([floor(), crate(collisionGroup="ghosts"), script(source)], 150)
    assert "counts as default" in run.errors
    within("the crate's height", run.last("A")["position"][1], -30, -15)


def test_each_side_gets_one_touch_and_sleep_ends_nothing():
    run = Run([floor(), crate([0, 3, 0])], 200)
    assert run.last("A")["sleeping"]
    assert run.events("A", "Floor") == run.events("Floor", "A") == ["touched"]


@pytest.mark.parametrize("speed", [20, 5000])
def test_a_sensor_is_touched_at_any_speed(speed):
    gate = part("Gate", [0.1, 9, 9], [0, 0, 0], canCollide=False)
    run = Run([gate, ball("A", 1, [-3, 0, 0], velocity=[speed, 0, 0])], 30, gravity=0)
    assert run.events("Gate", "A") == ["touched", "touchEnded"]
    near("the speed", run.last("A")["velocity"][0], speed, 1e-3)


def test_what_does_not_touch():
    objects = [floor(), crate(canTouch=False), part("Sunk", [2, 2, 2], [9, 0, 0]),
               loose("Near", [2, 2, 2], [-9, 1.1, 0], gravityScale=0)]
    assert [line for line in Run(objects, 30).lines if "event" in line] == []


@pytest.mark.parametrize("edit, ends", [
    ("a:destroy()", True), ("a.parent = nil", True), ("a.position = Vector3.new(0, 400, 0)", True),
    ("a.size = Vector3.new(3, 2, 3) a.friction = 1 a.mass = 3", False), ("a.shape = 'sphere'", False),
    ("workspace:add('WeldConstraint', {part0 = a, part1 = workspace:find('B')})", False)])
def test_which_edits_end_a_touch(edit, ends):
    other = loose("B", [2, 2, 2], [9, 1, 0])
    run = Run([floor(), other, crate(), script(f"local a = workspace:find('A') task.wait(1) {edit}")], 80)
    assert run.events("Floor", "A") == run.events("A", "Floor") == ["touched"] + ["touchEnded"] * ends


def test_a_fallen_part_is_destroyed_and_its_touch_ends():
    mist = part("Mist", [50, 100, 50], [0, -60, 0], canCollide=False)
    run = Run([mist, crate()], 60, fallenPartsDestroyHeight=-20)
    assert sum("A" in frame["parts"] for frame in run.frames) == math.floor(60 * math.sqrt(2 * 21 / G))
    assert run.events("Mist", "A") == ["touched", "touchEnded"]
    assert run.lines[-1]["summary"]["parts"] == 1


def test_raising_the_fall_height_destroys_sleepers():
    run = Run([floor(), crate(), script("task.wait(2) workspace.fallenPartsDestroyHeight = 5")], 130)
    assert run.frames[-1]["parts"] == {}


@pytest.mark.parametrize("shape, size, rotation, height", [
    ("box", [2, 2, 0.01], [0, 0, 0], 1), ("box", [2, 2, 2], [0, 30, 0], 1), ("sphere", [2, 2, 2], [0, 0, 0], 1),
    ("cylinder", [2, 3, 2], [0, 0, 0], 1.5), ("cylinder", [4, 1, 4], [90, 0, 0], 2),
    ("cone", [4, 3, 4], [0, 0, 0], 1.5),
    ("capsule", [2, 5, 2], [0, 0, 90], 1), ("wedge", [1, 2, 4], [0, 90, 0], 1), ("wedge", [4, 2, 1], [0, 0, 0], 1)])
def test_in_a_flat_world_z_only_orders_drawing(shape, size, rotation, height):
    ground = part("Floor", [100, 2, 0.1], [0, -1, -50])
    run = Run([ground, loose("A", size, [0, 5, 7], shape=shape, rotation=rotation, velocity=[0, 0, 9])], 120,
              dimensions=2)
    near("the height", run.last("A")["position"][1], height, 0.03)
    assert set(run.axis("A", 2)) == {7}
    assert set(run.axis("A", 0, "angularVelocity") + run.axis("A", 1, "angularVelocity")) == {0}


def test_flat_parts_have_their_true_mass():
    run = Run([loose("A", [2, 2, 3], [-4, 0, 1], velocity=[8, 0, 0]), loose("B", [2, 2, 1], [0, 0, -9])], 40,
              gravity=0, dimensions=2)
    near("their common speed", run.last("B")["velocity"][0], 6, 0.05)


def test_flat_parts_spawned_inside_each_other_part_within_the_plane():
    run = Run([loose("A", [4, 4, 0.1], [0, 0, 0]), loose("B", [4, 4, 0.1], [0.5, 0, 0])], 200, gravity=0, dimensions=2)
    within("the gap", run.last("B")["position"][0] - run.last("A")["position"][0], 3.9, 30)


def test_a_flat_hinge_turns_about_z_whatever_its_axis():
    objects = [part("Post", [1, 1, 1], [0, 0, -3]), loose("Arm", [6, 1, 1], [3, 0, 2]),
               loose("Flag", [1, 1, 1], [6, 0, 5]), joint("Weld", "Arm", "Flag"),
               joint("Hinge", "Post", "Arm", pivot0=[0, 0, 9], pivot1=[-3, 0, 0], motorEnabled=True, angularVelocity=1)]
    run = Run(objects, 60, dimensions=2)
    assert run.last("Flag")["position"] == pytest.approx([6 * math.cos(1), 6 * math.sin(1), 5], abs=0.1)
    near("the arm's lean", rotate(run.last("Arm")["orientation"], [0, 0, 1])[2], 1, 1e-6)


def test_a_world_of_meters_has_metric_defaults_and_densities():
    objects = [part("Floor", [10, 1, 10], [0, -0.5, 0], restitution=0.5),
               ball("A", 0.1, [0, 1.05, 0], density=7800, restitution=0.5), script('print(workspace:find("A").mass)')]
    run = Run(objects, 240, units="meters")
    near("the speed after 0.25 s", run.axis("A", 1, "velocity")[14], -9.81 / 4, 0.01)
    near("the mass", float(run.printed()[0]), 7800 * math.pi * 0.1**3 / 6, 1e-3)
    near("the first bounce", peaks(run.axis("A", 1))[0][1] - 0.05, 0.25, 0.02)
    near("the height at rest", run.last("A")["position"][1], 0.05, 0.005)


def test_a_part_welded_to_an_anchored_one_touches_anchored_parts_but_not_its_own_assembly():
    objects = [part("Post", [2, 2, 2], [0, 0, 0]), loose("Arm", [4, 1, 1], [2, 0, 0]),
               loose("Hand", [1, 2, 2], [3, 0, 0]), joint("Weld", "Post", "Arm"), joint("Weld", "Arm", "Hand"),
               part("Flush", [2, 2, 2], [5, 0, 0]), part("Near", [1, 1, 1], [2, 1.1, 0]),
               part("Late", [1, 1, 1], [2, -3, 0]),
               script('''local late = workspace:find("Late")
                         task.wait(0.1) late:teleport(Vector3.new(1.7, -0.8, 0))
                         task.wait(0.1) late:teleport(Vector3.new(1.7, -3, 0))
                         workspace:find("Post").position = Vector3.new(0.1, 0, 0)''')]
    run = Run(objects, 30)
    assert run.events("Arm", "Flush") == run.events("Flush", "Arm") == ["touched"]
    assert run.events("Arm", "Late") == ["touched", "touchEnded"]
    assert run.events("Arm", "Post") == run.events("Arm", "Hand") == run.events("Arm", "Near") == []


def test_a_crate_keeps_its_place_on_a_kinematic_turntable():
    turn = script('''local disc, ticks = workspace:find("Disc"), 0
                     game.stepped:connect(function()
                         ticks = ticks + 1
                         disc.rotation = Vector3.new(0, 2 * ticks, 0)
                     end)''')
    disc = part("Disc", [30, 1, 30], [0, -0.5, 0], shape="cylinder", kinematic=True, friction=1)
    run = Run([disc, loose("Crate", [2, 2, 2], [8, 1, 0], friction=1), turn], 660)
    radii = [math.hypot(state["position"][0], state["position"][2]) for state in run.track("Crate")]
    near("how far it crept in ten seconds", radii[-1] - radii[59], 0, 0.1)


@pytest.mark.parametrize("degrees_a_second, radius", [(30, 12), (120, 8), (240, 4)])
def test_a_crate_keeps_its_place_on_a_motorised_turntable(degrees_a_second, radius):
    disc = loose("Disc", [30, 1, 30], [0, -0.5, 0], shape="cylinder", friction=1)
    motor = joint("Hinge", "Post", "Disc", pivot0=[0, 2.5, 0], axis=[0, 1, 0], motorEnabled=True,
                  angularVelocity=math.radians(degrees_a_second), motorMaxTorque=1e7)
    run = Run([part("Post", [1, 1, 1], [0, -3, 0]), disc, motor,
               loose("Crate", [2, 2, 2], [radius, 1, 0], friction=1)], 660)
    radii = [math.hypot(state["position"][0], state["position"][2]) for state in run.track("Crate")]
    near("how far it crept in nine seconds", radii[-1] - radii[119], 0, 0.1)
