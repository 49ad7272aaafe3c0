"""The basic constraints against mechanics."""
import math

from harness import G, Run, ball, joint, loose, near, part, peaks, point, rotate, within


def turned(run, name):
    """The angle about Z after each tick in radians, counted on past half a turn."""
    angles = [0.0]
    for state in run.track(name):
        x, y, _ = rotate(state["orientation"], [1, 0, 0])
        angles.append(angles[-1] + math.remainder(math.atan2(y, x) - angles[-1], math.tau))
    return angles[1:]


def arm(**hinge):
    return [part("Post", [1, 1, 1], [0, 0, 0]), loose("Arm", [6, 1, 1], [3, 0, 0]),
            joint("Hinge", "Post", "Arm", pivot1=[-3, 0, 0], axis=[0, 0, 1], **hinge)]


def period(values):
    tops = peaks(values)
    return (tops[-1][0] - tops[0][0]) / (len(tops) - 1) / 60


def test_the_windmill_turns_counter_clockwise():
    run = Run([part("Tower", [2, 16, 2], [0, 8, -20]), loose("Blades", [14, 1.5, 0.5], [0, 15, -18.75]),
               joint("Hinge", "Tower", "Blades", pivot0=[0, 7, 1], pivot1=[0, 0, -0.25], axis=[0, 0, 1],
                     motorEnabled=True, angularVelocity=1.5)], 600)
    near("the angle after 10 s", turned(run, "Blades")[-1], 15, 0.15)
    near("the hub's distance from its place", math.dist(run.last("Blades")["position"], [0, 15, -18.75]), 0, 0.02)


def test_a_motor_is_limited_by_its_torque():
    run = Run(arm(motorEnabled=True, angularVelocity=50, motorMaxTorque=100), 60, gravity=0)
    expected = 100 / (6 * (36 + 1) / 12 + 6 * 9)
    near("the spin after 1 s", run.last("Arm")["angularVelocity"][2], expected, 0.03 * expected)


def test_a_wheel_motor_reaches_200_rad_per_second():
    run = Run([part("Post", [1, 1, 1], [0, 2, 0]), loose("Wheel", [2, 1, 2], [0, 0, 0], shape="cylinder"),
               joint("Hinge", "Post", "Wheel", pivot0=[0, -2, 0], motorEnabled=True, angularVelocity=200)], 120)
    near("the spin", run.last("Wheel")["angularVelocity"][1], 200, 2)
    near("the axle's tilt", rotate(run.last("Wheel")["orientation"], [0, 1, 0])[1], 1, 0.001)


def test_a_slow_motor_does_not_fall_asleep():
    run = Run(arm(motorEnabled=True, angularVelocity=0.01), 1800, gravity=0)
    near("the angle after 30 s", turned(run, "Arm")[-1], 0.3, 0.01)


def test_a_hinge_stops_at_its_limit():
    run = Run(arm(limitsEnabled=True, lowerAngle=-45, upperAngle=10), 180)
    near("the angle at rest", math.degrees(turned(run, "Arm")[-1]), -45, 1)
    within("the lowest angle", math.degrees(min(turned(run, "Arm"))), -48, -44)


def test_hinge_limits_work_past_half_a_turn():
    run = Run(arm(limitsEnabled=True, lowerAngle=0, upperAngle=270, motorEnabled=True, angularVelocity=5,
                  motorMaxTorque=2000), 240, gravity=0)
    near("the angle at rest", math.degrees(turned(run, "Arm")[-1]), 270, 1)


def test_a_pendulum_keeps_time():
    swing = math.radians(10)
    run = Run([part("Hook", [1, 1, 1], [0, 0, 0]), ball("Bob", 1, [20 * math.sin(swing), -20 * math.cos(swing), 0]),
               joint("Rod", "Hook", "Bob", length=20)], 1200)
    expected = math.tau * math.sqrt(20 / G) * (1 + swing**2 / 16)
    near("the period", period(run.axis("Bob", 0)), expected, 0.01 * expected)
    within("the last swing's share of the first", peaks(run.axis("Bob", 0))[-1][1] / (20 * math.sin(swing)), 0.9, 1.01)


def test_a_spring_sags_by_weight_over_stiffness():
    run = Run([part("Hook", [1, 1, 1], [0, 0, 0]), loose("Bob", [2, 2, 2], [0, -4, 0]),
               joint("Spring", "Hook", "Bob", stiffness=400, damping=60)], 600)
    near("the length at rest", -run.last("Bob")["position"][1], 4 + 8 * G / 400, 0.05)


def test_an_undamped_spring_bounces_forever():
    run = Run([part("Hook", [1, 1, 1], [0, 0, 0]), loose("Bob", [2, 2, 2], [8, 0, 0]),
               joint("Spring", "Hook", "Bob", restLength=6, stiffness=400, damping=0)], 1800, gravity=0)
    expected = math.tau * math.sqrt(8 / 400)
    near("the amplitude after 30 s", max(run.axis("Bob", 0)[-120:]) - 6, 2, 0.2)
    near("the period", period(run.axis("Bob", 0)), expected, 0.01 * expected)


def test_the_wrecking_ball_stays_on_its_rope():
    run = Run([part("Hook", [2, 2, 2], [0, 40, 30]), ball("Ball", 6, [19, 40, 30], density=5),
               joint("Rope", "Hook", "Ball", pivot0=[0, -1, 0], pivot1=[0, 3, 0], length=20)], 600)
    within("the longest the rope gets", max(math.dist(point(s, [0, 3, 0]), [0, 39, 30]) for s in run.track("Ball")),
           19.9, 20.2)
    within("the ball's highest point", max(run.axis("Ball", 1)), 30, 40.1)


def test_a_light_chain_holds_a_heavy_ball():
    objects = [part("L0", [1, 1, 1], [0, 40, 0])]
    for n in range(1, 11):
        objects += [loose(f"L{n}", [1, 1.6, 1], [0, 40 - 2 * n, 0]),
                    joint("BallSocket", f"L{n - 1}", f"L{n}", pivot0=[0, -1, 0], pivot1=[0, 1, 0])]
    objects += [ball("Ball", 6, [0, 16, 0], density=5, velocity=[40, 0, 0]),
                joint("BallSocket", "L10", "Ball", pivot0=[0, -1, 0], pivot1=[0, 3, 0])]
    run = Run(objects, 600)
    within("the farthest the ball gets", max(math.dist(s["position"], [0, 39, 0]) for s in run.track("Ball")), 22.9,
           23 * 1.02)
    within("the last swing's reach", max(run.axis("Ball", 0)[-150:]), 9, 14.5)


def test_welds_do_not_bend():
    objects = [part("B0", [1, 1, 1], [0, 0, 0])]
    for n in range(1, 11):
        objects += [loose(f"B{n}", [1, 1, 1], [n, 0, 0], density=100 if n == 10 else 1),
                    joint("Weld", f"B{n - 1}", f"B{n}")]
    near("the tip's drop", min(Run(objects, 120).axis("B10", 1)), 0, 0.01)


def test_a_slider_runs_to_its_limit():
    run = Run([part("Base", [1, 1, 1], [0, 0, 0]), loose("Lift", [4, 1, 4], [0, 0, 0]),
               joint("Prismatic", "Base", "Lift", limitsEnabled=True, lowerLimit=0, upperLimit=10, motorEnabled=True,
                     speed=5, motorMaxForce=10000)], 240)
    near("the height after 1 s", run.axis("Lift", 1)[59], 5, 0.15)
    near("the height at the limit", run.last("Lift")["position"][1], 10, 0.05)


def test_a_car_drives_straight_at_its_wheels_speed():
    objects = [part("Floor", [2000, 2, 2000], [0, -1, 0], friction=1), loose("Body", [6, 1, 10], [0, 2, 0], density=2)]
    for n, (x, z) in enumerate([(-3.7, -3.5), (3.7, -3.5), (-3.7, 3.5), (3.7, 3.5)]):
        objects += [loose(f"W{n}", [3, 1, 3], [x, 1.5, z], shape="cylinder", rotation=[0, 0, 90], friction=1),
                    joint("Hinge", "Body", f"W{n}", pivot0=[x, -0.5, z], axis=[1, 0, 0], motorEnabled=True,
                          angularVelocity=-50, motorMaxTorque=3000)]
    run = Run(objects, 420)
    near("the speed", -run.last("Body")["velocity"][2], 75, 1.5)
    near("the drift sideways", run.last("Body")["position"][0], 0, 5)
    within("the body's bobbing", max(run.axis("Body", 1)[240:]) - min(run.axis("Body", 1)[240:]), 0, 0.05)
