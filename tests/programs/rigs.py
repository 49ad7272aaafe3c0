"""Machines, ramps and heaps, and what is measured on each."""
import math
import random

from harness import G, Run, add, ball, cross, floor, joint, loose, near, part, point, rotate, scaled, script


def norm(v):
    return math.hypot(*v)


def sub(a, b):
    return [x - y for x, y in zip(a, b)]


def tilt(state, axis=(0, 1, 0)):
    """Degrees between one of a part's own axes and straight up."""
    return math.degrees(math.acos(max(-1, min(1, rotate(state["orientation"], axis)[1]))))


def each_tick(name, step):
    return script(f'local p = workspace:find("{name}"); game.stepped:connect(function(dt) {step} end)')


def later(seconds, name, code):
    return script(f'local p = workspace:find("{name}"); task.wait({seconds}); {code}')


def pin(a, b, at, parts, kind="Hinge", **more):
    """Joins two parts that are turned about Z only, at a point in the world."""

    def own(name):
        p = next(p for p in parts if p["name"] == name)
        t = math.radians(-p.get("rotation", [0, 0, 0])[2])
        x, y, z = sub(at, p["position"])
        return [x * math.cos(t) - y * math.sin(t), x * math.sin(t) + y * math.cos(t), z]

    return {
        "class": f"{kind}Constraint",
        "name": f"{a}_{b}",
        "part0": a,
        "part1": b,
        "pivot0": own(a),
        "pivot1": own(b),
        "axis": [0, 0, 1],
        **more,
    }


def bar(name, a, b, thick=0.5, wide=0.5, **more):
    """A loose bar from a to b, which have the same z."""
    return loose(
        name,
        [math.dist(a, b), thick, wide],
        scaled(add(a, b), 0.5),
        rotation=[0, 0, math.degrees(math.atan2(b[1] - a[1], b[0] - a[0]))],
        **more,
    )


def gape(run, parts, joints):
    """The widest that any of those joints ever stood open."""
    fixed = {
        p["name"]: {"position": p["position"], "orientation": [0, 0, 0, 1]} for p in parts if p.get("anchored", True)
    }
    return max(
        math.dist(
            point({**fixed, **f["parts"]}[j["part0"]], j["pivot0"]),
            point({**fixed, **f["parts"]}[j["part1"]], j["pivot1"]),
        )
        for f in run.frames
        for j in joints
    )


def grid(nx, nz, height=lambda i, k: 0):
    """An OBJ sheet of nx by nz cells."""
    lines = [f"v {i} {height(i, k)} {k}" for k in range(nz + 1) for i in range(nx + 1)]
    for k in range(nz):
        for i in range(nx):
            a = k * (nx + 1) + i + 1
            lines += [f"f {a} {a + nx + 1} {a + 1}", f"f {a + 1} {a + nx + 1} {a + nx + 2}"]
    return "\n".join(lines) + "\n"


def mesh(name, file, size, position, fidelity="mesh", **more):
    return {
        **part(name, size, position, **more),
        "class": "MeshPart",
        "collisionMesh": file,
        "collisionFidelity": fidelity,
    }


def terrain(size, cells, height=None, at=(0, 0, 0), **more):
    step = size / cells
    ground = {
        "class": "Terrain",
        "name": "Terrain",
        "position": list(at),
        "size": [size, 100, size],
        "resolution": cells + 1,
        **more,
    }
    if height:
        ground["heights"] = [
            height(i * step - size / 2, k * step - size / 2) for k in range(cells + 1) for i in range(cells + 1)
        ]
    return ground


def ragdoll(seed, shape="box", name="", at=(0, 8, 0), **more):
    """Ten limbs with cone and hinge limits, thrown with a seeded speed and spin."""
    r = random.Random(seed)
    v, w = [r.uniform(-15, 15), 0, r.uniform(-15, 15)], [r.uniform(-4, 4) for _ in range(3)]
    limbs = {
        "Torso": ([2, 2, 1], [0, 0, 0], "box"),
        "Head": ([1.2] * 3, [0, 1.7, 0], "box" if shape == "box" else "sphere"),
    }
    links = [("Torso", "Head", [0, 1.05, 0], "BallSocket")]
    for side, s in (("L", -1), ("R", 1)):
        for limb, x, y in (("Arm", 1.5 * s, 0.9), ("Leg", 0.55 * s, -1.05)):
            limbs[f"Upper{limb}{side}"] = ([0.8, 1.4, 0.8], [x, y - 0.7, 0], shape)
            limbs[f"Lower{limb}{side}"] = ([0.8, 1.4, 0.8], [x, y - 2.1, 0], shape)
            links += [
                ("Torso", f"Upper{limb}{side}", [x, y, 0], "BallSocket"),
                (f"Upper{limb}{side}", f"Lower{limb}{side}", [x, y - 1.4, 0], "Hinge"),
            ]
    parts = [
        loose(name + n, size, add(at, p), shape=s, velocity=add(v, cross(w, p)), angularVelocity=w, **more)
        for n, (size, p, s) in limbs.items()
    ]
    rules = {
        "BallSocket": dict(axis=[0, 1, 0], limitsEnabled=True, upperAngle=60, twistLimitsEnabled=True),
        "Hinge": dict(axis=[1, 0, 0], limitsEnabled=True, lowerAngle=0, upperAngle=120),
    }
    return parts + [pin(name + a, name + b, add(at, p), parts, kind, **rules[kind]) for a, b, p, kind in links]


def highest(run, name):
    return max(f["parts"][name]["position"][1] for f in run.frames if name in f["parts"])


def speed_kept_onto_a_ramp(one_mesh):
    """The least share of its speed, height allowed for, that a ball rolling at 60 keeps, over ten moments of
    arrival."""
    rise = 100 * math.tan(math.radians(10))
    ground = (
        [mesh("M", "m.obj", [200, rise, 40], [0, rise / 2, 0])]
        if one_mesh
        else [floor(), part("W", [40, rise, 100], [50, rise / 2, 0], shape="wedge", rotation=[0, 90, 0])]
    )
    kept = []
    for k in range(10):
        s = Run(
            [*ground, ball("A", 2, [-10 - k / 10, 1, 0], velocity=[60, 0, 0], angularVelocity=[0, 0, -60])],
            16,
            files={"m.obj": grid(2, 1, lambda i, k: int(i == 2))},
        ).last("A")
        kept.append(
            math.sqrt(
                (norm(s["velocity"]) ** 2 + 0.4 * norm(s["angularVelocity"]) ** 2 + 2 * G * (s["position"][1] - 1))
                / 1.4
            )
            / 60
        )
    return min(kept)


def speed_kept_round_a_bend(one_mesh):
    """A frictionless ball's speed after up to 2.5 radians inside a 64-sided wall, over what the corners alone would
    leave."""
    step, far = math.pi / 32, 20 / math.cos(math.pi / 64)
    points = [
        f"v {far * math.cos((i + 0.5) * step)} {y} {far * math.sin((i + 0.5) * step)}"
        for i in range(65)
        for y in (0, 1)
    ]
    text = "\n".join(points + [f"f {2 * i + 1} {2 * i + 2} {2 * i + 4} {2 * i + 3}" for i in range(64)]) + "\n"
    wall = (
        [mesh("M", "m.obj", [40, 10, 40], [0, 0, 0], friction=0)]
        if one_mesh
        else [
            part(
                f"S{i}",
                [1, 10, 40 * math.tan(step / 2)],
                [20.5 * math.cos(i * step), 0, -20.5 * math.sin(i * step)],
                rotation=[0, math.degrees(i * step), 0],
                friction=0,
            )
            for i in range(64)
        ]
    )
    s = Run(
        [*wall, ball("A", 2, [19, 0, 0], friction=0, velocity=[0, 0, -60])], 50, files={"m.obj": text}, gravity=0
    ).last("A")
    return norm(s["velocity"]) / 60 / math.cos(step) ** (math.atan2(-s["position"][2], s["position"][0]) / step)


def hop_over(ground):
    """The highest hop of a ball that rolls across x = 0 at 60, over ten moments of arrival."""
    return max(
        max(
            Run(
                [*ground, ball("A", 2, [-20 + k / 10, 1, 0.7], velocity=[60, 0, 0], angularVelocity=[0, 0, -60])], 45
            ).axis("A", 1)
        )
        - 1
        for k in range(10)
    )


def rise_after_unanchoring(which):
    crates = [loose(f"B{i}", [2, 2, 2], [0, 1 + 2 * i, 0]) for i in range(3)]
    return (
        highest(
            Run([floor(), *crates, later(1, f"B{which}", "p.anchored = true; task.wait(1); p.anchored = false")], 240),
            "B2",
        )
        - 5
    )


def rise_on_a_bridge(planks, sag=2):
    """How far above its start a crate gets that is set down in the middle of hinged planks, each about 2 long."""
    ends = [[2 * i, -4 * sag * i / planks * (1 - i / planks), 0] for i in range(planks + 1)]
    parts = [
        part("A", [1, 1, 1], [-0.5, 0, 0]),
        *(bar(f"P{i}", ends[i], ends[i + 1], 0.3, 6) for i in range(planks)),
        part("Z", [1, 1, 1], [2 * planks + 0.5, 0, 0]),
    ]
    hinges = [pin(parts[i]["name"], parts[i + 1]["name"], ends[i], parts) for i in range(planks + 1)]
    start = 1.66 - sag + 4 * sag * (1.5 / (2 * planks)) ** 2 + 0.06
    return highest(Run([*parts, *hinges, loose("C", [3, 3, 3], [planks, start, 0])], 360, every=2), "C") - start


def energy_of_dropped_poles(thick, length=8):
    """The most energy that any of 16 leaning cylinders ever has, as a share of what it was dropped with."""
    r, axial = random.Random(1), thick**2 / 8
    poles = [
        loose(
            f"A{i}",
            [thick, length, thick],
            [0, length / 2 + 2, 60 * i - 450],
            shape="cylinder",
            rotation=[0, r.uniform(0, 90), 5 + 5 * i],
        )
        for i in range(16)
    ]
    run = Run([part("Floor", [2000, 2, 2000], [0, -1, 0]), *poles], 120)

    def energy(s):
        q = s["orientation"]
        w = rotate([-q[0], -q[1], -q[2], q[3]], s["angularVelocity"])
        return (
            G * s["position"][1]
            + (norm(s["velocity"]) ** 2 + (length**2 / 12 + axial / 2) * (w[0] ** 2 + w[2] ** 2) + axial * w[1] ** 2)
            / 2
        )

    return max(energy(s) for f in run.frames for s in f["parts"].values()) / (G * (length / 2 + 2))


def swing_of_a_servo_arm(links, tip_density):
    parts = [
        part("A", [1, 1, 1], [-0.5, 0, 0]),
        *(loose(f"P{i}", [4, 0.6, 0.6], [2 + 4 * i, 0, 0]) for i in range(links)),
    ]
    parts[-1]["density"] = tip_density
    servos = [
        pin(parts[i]["name"], parts[i + 1]["name"], [4 * i, 0, 0], parts, servoEnabled=True, motorMaxTorque=1e9)
        for i in range(links)
    ]
    heights = Run(parts + servos, 600).axis(f"P{links - 1}", 1)[-120:]
    return max(heights) - min(heights)


def cradle(gap):
    row = [ball(f"B{i}", 2, [i * (2 + gap), 0, 0], restitution=1, friction=0) for i in range(4)]
    return (
        Run([ball("C", 2, [-5, 0, 0], restitution=1, friction=0, velocity=[20, 0, 0]), *row], 60, gravity=0).last("B3")[
            "velocity"
        ][0]
        / 20
    )


def batted(spin, pitch):
    """Speeds along the bat's normal, as shares of the exact one, and degrees off it, for eight moments of impact within
    a tick."""
    out = []
    for k in range(8):
        t = (2 + k / 8) / 60
        a = -spin * t
        bat = loose(
            "Bat",
            [6, 0.5, 0.5],
            [3 * math.cos(a), 0, -3 * math.sin(a)],
            rotation=[0, math.degrees(a), 0],
            density=100,
            restitution=0.5,
            friction=0,
            angularVelocity=[0, spin, 0],
            velocity=[-3 * spin * math.sin(a), 0, -3 * spin * math.cos(a)],
        )
        motor = joint(
            "Hinge",
            "Hub",
            "Bat",
            pivot0=[0, 5, 0],
            pivot1=[-3, 0, 0],
            motorEnabled=True,
            angularVelocity=spin,
            motorMaxTorque=1e9,
        )
        thrown = ball("B", 1, [4.5, 0, -0.75 - pitch * t], velocity=[0, 0, pitch], restitution=0.5, friction=0)
        v = Run([part("Hub", [0.2] * 3, [0, -5, 0]), bat, motor, thrown], 4, gravity=0).last("B")["velocity"]
        out.append((-v[2] / (1.5 * 4.5 * spin + 0.5 * pitch), abs(math.degrees(math.atan2(v[0], -v[2])))))
    return out


def touched_by_a_blade(spin):
    targets = [ball(f"T{i}", 1, [5 * math.cos(0.4 + 0.21 * i), 0, -5 * math.sin(0.4 + 0.21 * i)]) for i in range(11)]
    swing = each_tick(
        "Blade",
        f"p.cframe = CFrame.angles(0, math.clamp((game.tick - 2) * {spin} / 60, 0, 3), 0) * CFrame.new(3, 0, 0)",
    )
    run = Run([part("Blade", [6, 0.2, 0.2], [3, 0, 0], canCollide=False), *targets, swing], 180 // spin + 7, gravity=0)
    return sum("touched" in run.events("Blade", t["name"]) for t in targets)


def gyroscope(ticks):
    """A disc of radius 2 on a level axle of 1, at 100 rad/s and started in steady precession: g * 1 / (r^2 / 2 *
    100)."""
    rate = G / 200
    disc = loose(
        "D",
        [4, 0.5, 4],
        [1, 0, 0],
        shape="cylinder",
        rotation=[0, 0, -90],
        angularVelocity=[100, rate, 0],
        velocity=[0, 0, -rate],
    )
    return Run(
        [part("Post", [0.2] * 3, [0, 0, 0]), disc, joint("BallSocket", "Post", "D", pivot1=[0, -1, 0])], ticks
    ).last("D")


def height_on_a_light_box(ratio):
    return Run(
        [floor(), loose("A", [2, 2, 2], [0, 1, 0], mass=1), loose("B", [4, 4, 4], [0.2, 4, 0.1], mass=ratio)], 300
    ).last("B")["position"][1]


def drop_on_a_chain(ratio):
    parts = [
        part("Top", [1, 1, 1], [0, 0.5, 0]),
        *(loose(f"L{i}", [0.4, 2, 0.4], [0, -1 - 2 * i, 0], mass=1) for i in range(10)),
        loose("W", [4, 4, 4], [0, -22, 0], mass=ratio, velocity=[20, 0, 0]),
    ]
    sockets = [pin(parts[i]["name"], parts[i + 1]["name"], [0, -2 * i, 0], parts, "BallSocket") for i in range(11)]
    return -min(Run(parts + sockets, 300).axis("W", 1))


def scissor_lift(stages, load, length=8, thick=0.5):
    """The deck's height, over the exact one, after a slider has raised the arms from 20 to 55 degrees."""
    c, s = length * math.cos(math.radians(20)), length * math.sin(math.radians(20))
    parts = [
        part("F", [1, 1, 1], [0, 0, -3]),
        loose("S", [1, 1, 1], [c, 0, 0]),
        loose("U", [1, 1, 1], [c, stages * s, 0]),
        loose("Deck", [length + 2, 0.5, 4], [length / 2, stages * s, 0], mass=load),
    ]
    for i in range(stages):
        parts += [
            bar(f"A{i}", [0, i * s, 0], [c, (i + 1) * s, 0], thick, thick),
            bar(f"B{i}", [c, i * s, 0], [0, (i + 1) * s, 0], thick, thick),
        ]
    parts = [{**p, "canCollide": False} for p in parts]
    joints = []
    for i in range(stages):
        joints += [
            pin(f"A{i}", f"B{i}", [c / 2, (i + 0.5) * s, 0], parts),
            pin(f"B{i - 1}" if i else "F", f"A{i}", [0, i * s, 0], parts),
            pin(f"A{i - 1}" if i else "S", f"B{i}", [c, i * s, 0], parts),
        ]
    joints += [
        pin(f"B{stages - 1}", "Deck", [0, stages * s, 0], parts),
        pin(f"A{stages - 1}", "U", [c, stages * s, 0], parts),
        pin(
            "F",
            "S",
            [c, 0, 0],
            parts,
            "Prismatic",
            axis=[1, 0, 0],
            servoEnabled=True,
            servoSpeed=1,
            motorMaxForce=1e8,
            targetPosition=length * math.cos(math.radians(55)) - c,
        ),
        pin("Deck", "U", [c, stages * s, 0], parts, "Prismatic", axis=[1, 0, 0]),
    ]
    return Run(parts + joints, 420, every=60).last("Deck")["position"][1] / (
        stages * length * math.sin(math.radians(55))
    )


def turn_in_a_gripper(force):
    """Degrees that a cube has turned after being lifted between two flat jaws and held, 10 s in all."""
    parts = [
        part("Base", [1, 1, 1], [0, 20, 0]),
        loose("Hand", [6, 1, 2], [0, 5, 0]),
        loose("L", [0.5, 3, 2], [-1.25, 2, 0], friction=1),
        loose("R", [0.5, 3, 2], [1.3, 2, 0], friction=1),
        loose("A", [2, 2, 2], [0, 1, 0], friction=1),
    ]
    joints = [
        joint("Prismatic", "Base", "Hand", pivot0=[0, -15, 0], servoEnabled=True, motorMaxForce=1e7, servoSpeed=5),
        joint("Weld", "Hand", "L"),
        joint(
            "Prismatic",
            "Hand",
            "R",
            pivot0=[1.3, -3, 0],
            axis=[-1, 0, 0],
            motorEnabled=True,
            speed=1,
            motorMaxForce=force,
        ),
    ]
    cube = Run([floor(), *parts, *joints, later(1, "Prismatic_Hand", "p.targetPosition = 8")], 600, every=60).last("A")
    near("the cube's height", cube["position"][1], 9, 0.5)
    return tilt(cube)


def dragged_at_a_wall(size):
    """Where a cube ends that an AlignPosition with its default force draws to x = 15, past a wall from 5 to 6."""
    mover = {"class": "AlignPosition", "part0": "A", "position": [15, 0, 0]}
    return Run([part("W", [1, 20, 20], [5.5, 0, 0]), loose("A", [size] * 3, [0, 0, 0]), mover], 120, gravity=0).last(
        "A"
    )["position"][0]


def on_a_rising_pillar(grow):
    goal = (
        "size = Vector3.new(6, 42, 6), position = Vector3.new(0, 19, 0)" if grow else "position = Vector3.new(0, 39, 0)"
    )
    world = [
        floor(),
        part("Pillar", [6, 2, 6], [0, -1, 0]),
        loose("A", [2, 2, 2], [0, 1, 0]),
        later(0.5, "Pillar", f"game:tween(p, {{seconds = 1}}, {{{goal}}})"),
    ]
    return Run(world, 180, fallenPartsDestroyHeight=-1e6).last("A")["position"][1]


def share_carried_by_a_belt(speed):
    return Run([floor(surfaceVelocity=[speed, 0, 0]), loose("A", [2, 2, 2], [0, 1, 0])], 600).last("A")["position"][
        0
    ] / (10 * speed)


def awake_in_a_heap(shape, count, first=0, spin=1):
    dolls = [x for i in range(count) for x in ragdoll(first + i, shape, f"R{i}", (0, 8 + 7 * i, 0))]
    dolls = [{**p, "velocity": [0, 0, 0], "angularVelocity": [0, 0, spin]} if "velocity" in p else p for p in dolls]
    return sum(not s["sleeping"] for s in Run([floor(), *dolls], 1800, every=1800).frames[-1]["parts"].values())


def rebound(speed):
    shot = ball("A", 2, [0, 0, 0], restitution=1, friction=0, velocity=[speed, 0, 30])
    return (
        -Run([part("W", [2, 10, 400], [3, 0, 0], restitution=1, friction=0), shot], 90, gravity=0).last("A")[
            "velocity"
        ][0]
        / speed
    )


def cart():
    """A deck on four free wheels, heading along X."""
    parts = [loose("Car", [10, 1, 5], [0, 1.5, 0])]
    for i, (x, z) in enumerate([(4, 4.2), (4, -4.2), (-4, 4.2), (-4, -4.2)]):
        parts += [loose(f"Wheel{i}", [3, 1, 3], [x, 1.5, z], shape="cylinder", rotation=[90, 0, 0], friction=1),
                  joint("Hinge", "Car", f"Wheel{i}", pivot0=[x, 0, z], axis=[0, 0, -1])]
    return parts
