"""What docs/physics.md guarantees beyond the basic mechanics: fast bodies, seams, stacks, abuse and repeatability."""
import math
import random

import pytest

from harness import G, Run, add, ball, floor, joint, loose, near, part, peaks, point, ramp, within

SHAPES = ["box", "sphere", "capsule", "cylinder", "cone", "wedge"]


def turned(rng):
    return [rng.uniform(0, 360) for _ in range(3)]


def speed(state):
    return math.hypot(*state["velocity"])


def heap(count, seed=1, at=(0, 0, 0), prefix="B"):
    rng = random.Random(seed)
    return [
        loose(
            f"{prefix}{n}",
            [2, 2.5, 2],
            add(at, [3.6 * (n % 8), 3 + 3.6 * (n // 64), 3.6 * (n // 8 % 8)]),
            shape=SHAPES[n % 6],
            rotation=turned(rng),
            restitution=0.4 * (n % 7 == 0),
        )
        for n in range(count)
    ]


@pytest.mark.parametrize("anchored", [True, False])
@pytest.mark.parametrize("velocity", [300, 3000, 15000])
def test_no_shot_passes_a_thin_wall(anchored, velocity):
    rng = random.Random(velocity)
    shots = [
        loose(
            f"S{n}",
            [rng.uniform(0.2, 3) for _ in range(3)],
            [-60 - rng.uniform(0, 50), 40 * (n % 6) - 100, 40 * (n // 6) - 100],
            shape=SHAPES[n % 6],
            rotation=turned(rng),
            velocity=[velocity, 0, 0],
            angularVelocity=[rng.uniform(-40, 40) * (n % 4 > 1) for _ in range(3)],
        )
        for n in range(36)
    ]
    wall = part("Wall", [0.1, 20000, 20000], [0, 0, 0], anchored=anchored, density=100)
    run = Run([wall, *shots], 30, gravity=0, fallenPartsDestroyHeight=-1e6)
    for shot in shots:
        xs = run.axis(shot["name"], 0)
        # A wedge's position lies on its slope, not inside it.
        assert max(xs) < (0.5 if shot["shape"] == "wedge" else 0) and xs[-1] < 0.05, shot["name"]


def test_a_struck_crate_does_not_pass_the_wall_behind_it():
    for gap in (0.5, 2, 6):
        run = Run(
            [
                part("Wall", [0.2, 100, 100], [0, 0, 0]),
                loose("Crate", [1, 1, 1], [-0.6 - gap, 0, 0]),
                ball("Shot", 2, [-30, 0.1, 0], density=10, velocity=[1000, 0, 0]),
            ],
            30,
            gravity=0,
        )
        for name in ("Crate", "Shot"):
            within(f"the farthest x of {name} with a gap of {gap}", max(run.axis(name, 0)), -30, 0)


def test_a_glancing_shot_does_not_pass_the_next_wall():
    slope = part("Slope", [30, 1, 30], [0, 0, 0], rotation=[0, 0, 30], friction=0)
    run = Run(
        [slope, part("Roof", [2000, 0.2, 200], [0, 9, 0]), ball("Shot", 0.5, [-12, 0, 0], velocity=[3000, 0, 0])],
        10,
        gravity=0,
    )
    within("the highest point", max(run.axis("Shot", 1)), 0, 9)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_near_miss_of_two_fast_bodies_changes_nothing(shape):
    run = Run(
        [
            loose("A", [2, 2, 2], [-31, 0, 0], shape=shape, velocity=[400, 0, 0]),
            loose("B", [2, 2, 2], [0, 2.04, -30], shape=shape, velocity=[0, 0, 400]),
        ],
        12,
        gravity=0,
    )
    assert run.last("A")["velocity"] == [400, 0, 0] and run.events("A", "B") == []


def tiles(side=12, **more):
    return [part(f"T{i}_{k}", [4, 1, 4], [4 * i, -0.5, 4 * k], **more) for i in range(side) for k in range(side)]


@pytest.mark.parametrize("velocity", [3, 25, 120])
@pytest.mark.parametrize(
    "shape,rotation",
    [
        ("box", [0, 25, 0]),
        ("sphere", [0, 0, 0]),
        ("cylinder", [0, 0, 0]),
        ("cylinder", [90, 0, 0]),
        ("capsule", [0, 0, 90]),
        ("wedge", [0, 70, 0]),
        ("cone", [0, 0, 0]),
    ],
)
def test_nothing_trips_on_the_way_across_tiles(shape, rotation, velocity):
    size = [2, 4, 2] if shape == "capsule" else [2, 2, 2]
    slider = loose(
        "A", size, [0, 1, 0.3], shape=shape, rotation=rotation, friction=0, velocity=[velocity, 0, 0.7 * velocity]
    )
    run = Run([*tiles(friction=0), slider], min(200, 60 * 40 // velocity))
    near("the speed", run.last("A")["velocity"][0], velocity, 0.005 * velocity)
    within("the fastest vertical motion", max(map(abs, run.axis("A", 1, "velocity")[5:])), 0, 0.3)


def test_a_ball_bounces_straight_on_from_a_seam():
    balls = [
        ball(f"B{n}", 2, [2 + 0.13 * n - 6.4, 11, 4 * n], restitution=1, friction=0, velocity=[20, 0, 0])
        for n in range(-4, 5)
    ]
    run = Run(
        [*(part(f"T{i}", [4, 1, 90], [4 * i, -0.5, 0], restitution=1, friction=0) for i in range(-3, 12)), *balls], 80
    )
    for one in balls:
        near(f"the speed of {one['name']}", run.last(one["name"])["velocity"][0], 20, 0.05)


def test_a_real_lip_stops_a_box():
    run = Run(
        [
            floor(friction=0),
            part("Lip", [4, 1, 40], [10, -0.4, 0], friction=0),
            loose("A", [6, 0.5, 6], [0, 0.25, 0], friction=0, velocity=[10, 0, 0]),
        ],
        90,
    )
    within("the farthest x", max(run.axis("A", 0)), 4.9, 5.1)


def test_a_box_slides_onto_the_foot_of_a_ramp():
    s, c = math.sin(math.radians(10)), math.cos(math.radians(10))
    slope = part("Slope", [100, 2, 20], [10 + 50 * c + s, 50 * s - c, 0], rotation=[0, 0, 10], friction=0)
    run = Run([floor(friction=0), slope, loose("A", [2, 1, 2], [0, 0.5, 0], friction=0, velocity=[50, 0, 0])], 110)
    within(
        "the share of its energy that it climbs with", (max(run.axis("A", 1)) - 0.5) / (50**2 / (2 * G)), 0.9, 1.01
    )


@pytest.mark.parametrize("size,count", [(0.5, 20), (2, 35), (8, 20)])
def test_a_rough_tower_stands_and_falls_asleep(size, count):
    rng = random.Random(count)
    blocks = [
        loose(
            f"B{i}",
            [size] * 3,
            [900 + rng.uniform(-0.01, 0.01) * size, size * (i + 0.5), 0],
            rotation=[0, rng.uniform(0, 90), 0],
        )
        for i in range(count)
    ]
    top = Run([part("Floor", [100, 2, 100], [900, -1, 0]), *blocks], 400).last(f"B{count - 1}")
    within("how far the top moved, in blocks", math.dist(top["position"], blocks[-1]["position"]) / size, 0, 0.1)
    assert top["sleeping"]


def test_parts_spawned_inside_each_other_part_gently():
    rng = random.Random(4)
    crowd = [
        loose(f"B{n}", [3, 3, 3], [0, 0, 0] if n < 4 else [rng.uniform(-1, 1) for _ in range(3)], shape=SHAPES[n % 6])
        for n in range(20)
    ]
    run = Run(crowd, 180, gravity=0)
    within("the highest speed", max(speed(state) for frame in run.frames for state in frame["parts"].values()), 0, 15)
    places = [state["position"] for state in run.frames[-1]["parts"].values()]
    within("the nearest two", min(math.dist(a, b) for i, a in enumerate(places) for b in places[:i]), 1, 10)


def test_a_crowd_in_one_place_has_few_contacts_and_stays_on_the_floor():
    run = Run([floor(), *(loose(f"B{n}", [2, 2, 2], [0, 1, 0]) for n in range(600))], 3)
    within("the touches of all parts", sum(line.get("event") == "touched" for line in run.lines), 1200, 600 * (64 + 3))
    within("the lowest part", min(state["position"][1] for state in run.frames[-1]["parts"].values()), 0.9, 1.01)


def test_a_loose_platform_carries_any_number_of_crates():
    crates = [loose(f"B{n}", [1, 1, 1], [3 * (n % 20) - 30, 2.5, 3 * (n // 20) - 30]) for n in range(400)]
    run = Run([floor(), loose("Raft", [70, 2, 70], [0, 1, 0]), *crates], 20)
    within("the lowest crate", min(run.last(crate["name"])["position"][1] for crate in crates), 2.48, 2.51)


def test_a_part_spawned_in_the_floor_comes_up_without_a_jump():
    run = Run([floor(), loose("A", [4, 4, 4], [0, 0.2, 0])], 120)
    near("the highest point", max(run.axis("A", 1)), 2, 0.05)


def abuses():
    crushed = [
        loose("X0", [1, 1, 1], [-100, 0.5, 0], density=0.01),
        loose("X1", [1, 1, 1], [-100, 12, 0], density=100),
        loose("X2", [4, 0.2, 4], [-120, 0.1, 0], density=0.01),
        loose("X3", [10, 10, 10], [-120, 40, 0], density=100),
    ]
    fighting = [
        part("PostA", [1, 1, 1], [-100, 5, 50]),
        part("PostB", [1, 1, 1], [-60, 5, 50]),
        loose("X4", [2, 2, 2], [-80, 5, 50]),
        loose("X5", [0.2, 3, 0.2], [-80, 8, 50], density=0.01),
        {**joint("Hinge", "PostA", "X4", motorEnabled=True, angularVelocity=900, motorMaxTorque=1e12), "name": "First"},
        {**joint("Hinge", "PostB", "X4", axis=[1, 0, 0]), "name": "Second"},
        joint("BallSocket", "X4", "X5", pivot1=[0, 40, 0]),
        {**joint("Rod", "PostA", "X5", length=0), "name": "Third"},
        joint("Spring", "PostB", "X5", stiffness=1e12),
    ]
    return crushed + fighting


def test_abuse_stays_finite_above_the_floor_and_in_its_own_island():
    calm, abused = Run([floor(), *heap(30)], 240), Run([floor(), *heap(30), *abuses()], 240)
    for frame, reference in zip(abused.frames, calm.frames):
        assert {name: frame["parts"][name] for name in reference["parts"]} == reference["parts"]
        assert all(math.isfinite(speed(state) + sum(state["position"])) for state in frame["parts"].values())
    for n in range(4):
        within(f"the lowest point of X{n}", min(abused.axis(f"X{n}", 1)), -0.5, 50)
    within("the fastest fighter", max(speed(s) for s in abused.track("X4")), 0, 500)


@pytest.mark.parametrize("height", [1.5, 10, 80])
def test_a_perfect_bounce_keeps_any_height(height):
    tops = [
        y - 1
        for _, y in peaks(
            Run([floor(restitution=1), ball("A", 2, [0, 1 + height, 0], restitution=1)], 900).axis("A", 1)
        )
    ]
    within("the last peak's share", tops[-1] / height, 0.95, 1.01)


def test_a_box_dropped_flat_bounces_flat():
    run = Run([floor(restitution=0.8), loose("A", [4, 1, 2], [0, 20.5, 0], restitution=0.8)], 60)
    near("the first peak's share", (peaks(run.axis("A", 1))[0][1] - 0.5) / 20, 0.64, 0.03)
    within("the spin", math.hypot(*run.last("A")["angularVelocity"]), 0, 0.1)


@pytest.mark.parametrize("size", [[2, 2, 2], [4, 1, 2], [1, 6, 1]])
@pytest.mark.parametrize("height", [5, 100])
def test_a_box_that_lands_flat_stays_where_it_lands(size, height):
    x, y, z = Run([floor(), loose("A", size, [0, height, 0], rotation=[0, 20, 0])], 120).last("A")["position"]
    near("the skid", math.hypot(x, z), 0, 0.02)
    near("the height", y, size[1] / 2, 0.01)


@pytest.mark.parametrize("side", [0.5, 2])
def test_a_light_box_bears_a_heavy_one_that_is_dropped_on_it(side):
    run = Run([floor(), loose("A", [side] * 3, [0, side / 2, 0]), loose("B", [side] * 3, [0, 10, 0], density=100)], 200)
    near("the heavy one's height", run.last("B")["position"][1], 1.5 * side, 0.03)


def test_an_oblong_box_slides_straight():
    run = Run([floor(), loose("A", [8, 1, 1.5], [0, 0.5, 0], velocity=[36, 0, 48])], 90)
    x, _, z = run.last("A")["position"]
    near("the heading", math.degrees(math.atan2(z, x)), 53.13, 0.5)


def test_a_ball_on_the_faintest_slope_does_not_fall_asleep():
    slab, down, up = ramp(0.02)
    state = Run([slab, ball("A", 2, list(up))], 600).last("A")
    near("the speed after 10 s", speed(state), 10 * G * math.sin(math.radians(0.02)) * 5 / 7, 0.03)


def test_thin_rods_that_land_hard_gain_no_speed():
    rng = random.Random(2)
    rods = [
        loose(
            f"R{n}",
            [0.2, 4, 0.2],
            [9 * (n % 6), 300, 9 * (n // 6)],
            shape=["box", "capsule", "cylinder"][n % 3],
            rotation=turned(rng),
            friction=0.6,
        )
        for n in range(36)
    ]
    run = Run([part("Floor", [3000, 40, 3000], [0, -20, 0]), *rods], 200)
    within(
        "the highest speed",
        max(speed(s) for frame in run.frames for s in frame["parts"].values()),
        300,
        math.sqrt(2 * G * 300),
    )


def test_a_spinning_top_stays_up():
    top = loose("A", [4, 2, 4], [0, 1.2, 0], shape="cone", rotation=[180, 0, 8], angularVelocity=[20.9, 148.5, 0])
    run = Run([floor(), top], 180)
    within(
        "the lowest that its axis points",
        min(-point({**s, "position": [0, 0, 0]}, [0, 1, 0])[1] for s in run.track("A")),
        0.9,
        1,
    )


def test_an_arm_on_a_free_hinge_keeps_its_spin():
    run = Run(
        [
            part("Post", [1, 1, 1], [0, 0, 0]),
            loose("Arm", [6, 1, 1], [3, 0, 0], velocity=[0, 60, 0], angularVelocity=[0, 0, 20]),
            joint("Hinge", "Post", "Arm", pivot1=[-3, 0, 0], axis=[0, 0, 1]),
        ],
        600,
        gravity=0,
    )
    near("the spin after 10 s", run.last("Arm")["angularVelocity"][2], 20, 0.4)


def test_a_wide_swing_keeps_its_height():
    run = Run([part("Hook", [1, 1, 1], [0, 0, 0]), ball("Bob", 1, [10, 0, 0]), joint("Rod", "Hook", "Bob")], 1200)
    near("the last swing's height", max(run.axis("Bob", 1)[-100:]), 0, 0.2)


@pytest.mark.parametrize("links,density", [(30, 5), (10, 25)])
def test_a_chain_barely_stretches(links, density):
    objects = [part("L0", [1, 1, 1], [0, 0, 0])]
    for n in range(1, links + 1):
        objects += [
            loose(f"L{n}", [1, 1.6, 1], [0, -2 * n, 0]),
            joint("BallSocket", f"L{n - 1}", f"L{n}", pivot0=[0, -1, 0], pivot1=[0, 1, 0]),
        ]
    objects += [
        ball("Ball", 6, [0, -2 * links - 4, 0], density=density, velocity=[40, 0, 0]),
        joint("BallSocket", f"L{links}", "Ball", pivot0=[0, -1, 0], pivot1=[0, 3, 0]),
    ]
    longest = max(math.dist(s["position"], [0, -1, 0]) for s in Run(objects, 300).track("Ball"))
    within("the stretch", longest / (2 * links + 3) - 1, 0, 0.02 if density == 5 else 0.04)


def test_every_thread_count_and_instruction_set_gives_the_same_bits(monkeypatch):
    walls = [
        part(f"W{n}", [2 + 34 * (n % 2), 90, 36 - 34 * (n % 2)], [13 + x, 45, 13 + z])
        for n, (x, z) in enumerate([(-17, 0), (0, -17), (17, 0), (0, 17)])
    ]
    world = [floor(), *walls, *heap(640), *heap(40, 2, (60, 0, 0), "C"), *abuses()]
    runs = [Run(world, 70, flags=["--threads", str(threads)]) for threads in (1, 2, 5)]
    monkeypatch.setenv("TUMBLE_SIMD", "baseline")
    runs.append(Run(world, 70))
    assert len({run.lines[-1]["summary"]["hash"] for run in runs}) == 1
    assert all(run.lines[:-1] == runs[0].lines[:-1] for run in runs)
