"""Contacts, friction, bounces and fast bodies against mechanics."""
import math

from harness import G, Run, ball, dot, floor, loose, near, part, peaks, ramp, rotate, same, within


def test_free_fall_follows_the_parabola():
    run = Run([loose("A", [2, 2, 2], [0, 0, 0])], 60)
    near("the drop in 1 s", -run.last("A")["position"][1], G / 2, 0.02 * G / 2)
    near("the speed after 1 s", -run.last("A")["velocity"][1], G, 0.001 * G)


def test_every_shape_lands_at_its_height_and_sleeps():
    shapes = {"box": ([3, 2, 3], 1), "sphere": ([3, 9, 9], 1.5), "cylinder": ([4, 2, 6], 1)}
    objects = [loose(s, size, [20 * i, 10, 0], shape=s) for i, (s, (size, _)) in enumerate(shapes.items())]
    objects.append(loose("capsule", [2, 6, 3], [-20, 10, 0], shape="capsule", rotation=[0, 0, 90]))
    run = Run([floor(), *objects], 240)
    for name, (_, height) in {**shapes, "capsule": (None, 1)}.items():
        near(f"the {name}'s height", run.last(name)["position"][1], height, 0.03)
        same(f"whether the {name} sleeps", run.last(name)["sleeping"], True)


def test_restitution_is_averaged():
    run = Run([floor(), ball("A", 2, [0, 41, 0], restitution=1)], 120)
    near("the first peak, as a share of the drop", (peaks(run.axis("A", 1))[0][1] - 1) / 40, 0.25, 0.025)


def test_a_perfect_bounce_neither_gains_nor_loses():
    run = Run([floor(restitution=1), ball("A", 2, [0, 11, 0], restitution=1)], 1200)
    heights = [(y - 1) / 10 for _, y in peaks(run.axis("A", 1))]
    within("the number of bounces", len(heights), 28, 34)
    within("the highest peak", max(heights), 0.9, 1.02)
    within("the last peak", heights[-1], 0.9, 1.02)


def test_friction_holds_below_its_angle():
    slab, down, up = ramp(15)
    run = Run([slab, loose("A", [2, 2, 2], list(up), rotation=[0, 0, -15], canSleep=False)], 1800)
    near("the creep in 30 s", dot(run.last("A")["position"], down), 0, 0.02)


def test_friction_slides_above_its_angle():
    slab, down, up = ramp(20)
    run = Run([slab, loose("A", [2, 2, 2], list(up), rotation=[0, 0, -20])], 120)
    expected = G * (math.sin(math.radians(20)) - 0.3 * math.cos(math.radians(20)))
    near("the acceleration", dot(run.last("A")["velocity"], down) / 2, expected, 0.03 * expected)


def test_friction_is_the_same_in_every_direction():
    run = Run([floor(friction=0.1), loose("A", [4, 1, 4], [0, 0.5, 0], friction=0.5, velocity=[36, 0, 48])], 120)
    x, _, z = run.last("A")["position"]
    near("the stopping distance", math.hypot(x, z), 60**2 / (2 * 0.3 * G), 0.9)
    near("the heading", math.degrees(math.atan2(z, x)), 53.13, 0.5)


def test_a_wheel_rolls_smoothly():
    slab, down, up = ramp(10, friction=1)
    wheel = loose("A", [2, 1, 2], list(up), shape="cylinder", rotation=[90, 0, 0], friction=1)
    run = Run([slab, wheel], 240)
    expected = G * math.sin(math.radians(10)) * 2 / 3
    near("the acceleration", dot(run.last("A")["velocity"], down) / 4, expected, 0.02 * expected)
    within("the highest hop", max(dot(s["position"], up) - 1 for s in run.track("A")), -0.03, 0.03)
    near("the drift sideways", run.last("A")["position"][2], 0, 0.5)


def tiles(**more):
    return [part(f"T{i}", [4, 1, 4], [4 * i, -0.5, 0], **more) for i in range(20)]


def test_a_ball_does_not_hop_at_seams():
    run = Run([*tiles(), ball("A", 2, [0, 1, 0], velocity=[40, 0, 0], angularVelocity=[0, 0, -40])], 100)
    near("the speed", run.last("A")["velocity"][0], 40, 0.4)
    within("the fastest vertical motion", max(map(abs, run.axis("A", 1, "velocity")[5:])), 0, 0.5)


def test_a_box_does_not_trip_at_seams():
    run = Run([*tiles(friction=0), loose("A", [2, 2, 2], [0, 1, 0], friction=0, velocity=[20, 0, 0])], 200)
    near("the distance", run.last("A")["position"][0], 66.67, 0.5)
    within("the highest point", max(run.axis("A", 1)), 0.95, 1.05)


def test_a_near_miss_is_not_deflected():
    run = Run([part("Block", [4, 4, 4], [0, 0, 0]), ball("A", 1, [2.55, 30, 0], velocity=[0, -200, 0])], 20)
    near("the speed sideways", run.last("A")["velocity"][0], 0, 0.01)


def test_a_bullet_stops_at_a_thin_wall():
    shots = [ball("A", 0.5, [-40, 0, 0], velocity=[900, 0, 0]),
             loose("B", [1, 1, 1], [-41, 0, 10], rotation=[20, 30, 40], velocity=[900, 0, 0])]
    run = Run([part("Wall", [0.2, 400, 400], [0, 0, 0]), *shots], 20, gravity=0)
    for name in "AB":
        within(f"the farthest x of {name}", max(run.axis(name, 0)), -3, 0)


def test_two_fast_bodies_meet():
    run = Run([ball("A", 1, [-22, 0, 0], velocity=[300, 0, 0]), ball("B", 1, [22, 0, 0], velocity=[-300, 0, 0])], 20,
              gravity=0)
    near("where A stops", run.last("A")["position"][0], -0.5, 0.3)
    near("where B stops", run.last("B")["position"][0], 0.5, 0.3)


def test_an_elastic_hit_keeps_momentum_and_energy():
    run = Run([ball("A", 2, [-10, 0, 0], restitution=1, density=3, velocity=[20, 0, 0]),
               ball("B", 2, [0, 0, 0], restitution=1)], 60, gravity=0)
    near("the heavy ball's speed", run.last("A")["velocity"][0], 10, 0.2)
    near("the light ball's speed", run.last("B")["velocity"][0], 30, 0.3)


def test_a_tower_of_twenty_stands():
    run = Run([floor(), *(loose(f"B{i}", [3, 3, 3], [0, 1.5 + 3 * i, 0], canSleep=False) for i in range(20))], 1200)
    x, y, z = run.last("B19")["position"]
    near("the top's height", y, 58.5, 0.6)
    near("the top's lean", math.hypot(x, z), 0, 0.3)


def test_heavy_rests_on_light():
    run = Run([floor(), loose("A", [2, 2, 2], [0, 1, 0]), loose("B", [2, 2, 2], [0, 4, 0], density=100)], 300)
    near("the light box's height", run.last("A")["position"][1], 1, 0.1)
    near("the heavy box's height", run.last("B")["position"][1], 3, 0.2)
    same("whether they sleep", run.last("B")["sleeping"], True)


def test_stacked_cylinders_stand_still():
    run = Run([floor(),
               *(loose(f"C{i}", [2, 2, 2], [0, 1 + 2 * i, 0], shape="cylinder", canSleep=False) for i in range(3))],
              1800)
    x, y, z = run.last("C2")["position"]
    near("the drift in 30 s", math.hypot(x, z), 0, 0.03)
    near("the height", y, 5, 0.1)


def test_a_tumbling_body_keeps_its_angular_momentum():
    inertia = [2**2 + 8**2, 0.5**2 + 8**2, 0.5**2 + 2**2]
    run = Run([loose("A", [0.5, 2, 8], [0, 0, 0], angularVelocity=[1, 1, 10])], 600, gravity=0)
    start = [i * w for i, w in zip(inertia, [1, 1, 10])]
    for state in run.track("A"):
        q = state["orientation"]
        spin = rotate([-q[0], -q[1], -q[2], q[3]], state["angularVelocity"])
        local = [i * w for i, w in zip(inertia, spin)]
        within("the energy's share", dot(local, spin) / dot(start, [1, 1, 10]), 0.9, 1.01)
        within("the momentum's error", math.dist(rotate(q, local), start) / math.hypot(*start), 0, 0.1)


def test_plates_do_not_fall_through_hills():
    def height(i, k):
        return 3 * math.sin(i * 0.5) * math.cos(k * 0.4) + 0.02 * ((i - 32) ** 2 + (k - 32) ** 2)

    ground = {"class": "Terrain", "name": "Terrain", "position": [0, 0, 0], "size": [256, 50, 256], "resolution": 65,
              "heights": [height(i, k) for k in range(65) for i in range(65)]}
    plates = [loose(f"P{n}", [4, 0.2, 4], [9 * (n % 5) - 18, 300, 9 * (n // 5) - 18], rotation=[20, 0, 35])
              for n in range(25)]
    run = Run([ground, *plates], 360)
    for plate in plates:
        x, y, z = run.last(plate["name"])["position"]
        within(f"{plate['name']}'s height over the ground", y - height(x / 4 + 32, z / 4 + 32), -0.4, 4)
