"""The benchmark worlds. Each is a function of a scale, which multiplies its number of bodies, and a generator."""
import math
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

Object = dict[str, Any]
Vector = Sequence[float]


def part(name: str, size: Vector, position: Vector, **more: Any) -> Object:
    return {"class": "Part", "name": name, "size": size, "position": [round(p, 4) for p in position], **more}


def loose(name: str, size: Vector, position: Vector, **more: Any) -> Object:
    return part(name, size, position, anchored=False, **more)


def floor(width: float = 2000) -> Object:
    return part("Floor", [width, 4, width], [0, -2, 0], friction=0.6)


def pit(half: float, height: float) -> list[Object]:
    walls = [part(f"WallX{s}", [4, height, 2 * half + 8], [s * (half + 2), height / 2, 0]) for s in (-1, 1)]
    return walls + [part(f"WallZ{s}", [2 * half, height, 4], [0, height / 2, s * (half + 2)]) for s in (-1, 1)]


def pyramid(prefix: str, base: int, x: float, z: float) -> list[Object]:
    return [
        loose(
            f"{prefix}_{row}_{i}",
            [4, 4, 4],
            [x + 4.2 * (i - (base - row - 1) / 2), 2 + 4 * row, z],
            friction=0.6,
            canSleep=False,
        )
        for row in range(base)
        for i in range(base - row)
    ]


def heap(
    count: int, across: int, pitch: float, bottom: float, rng: Random, make: Callable[[int, Vector, Vector], Object]
) -> Iterator[Object]:
    """Bodies on a jittered grid, `across` by `across` in each layer, each turned at random."""
    for n in range(count):
        i, k, layer = n % across, n // across % across, n // (across * across)
        x, z = ((c - (across - 1) / 2) * pitch + rng.uniform(-0.2, 0.2) for c in (i, k))
        yield make(n, [x, bottom + layer * pitch, z], [round(rng.uniform(0, 360), 1) for _ in range(3)])


def crate(n: int, position: Vector, rotation: Vector) -> Object:
    return loose(f"B{n}", [3, 3, 3], position, rotation=rotation, friction=0.5, canSleep=False)


def mixed(n: int, position: Vector, rotation: Vector) -> Object:
    sizes: dict[str, Vector] = {"box": [3, 2, 2.5], "sphere": [3, 3, 3], "capsule": [2, 4, 2], "cylinder": [3, 2, 3]}
    shape, size = list(sizes.items())[n % 4]
    return loose(f"B{n}", size, position, shape=shape, rotation=rotation, friction=0.5, canSleep=False)


def pyramids(scale: float, rng: Random) -> list[Object]:
    """Resting contacts in many small islands."""
    count = round(64 * scale)
    side = math.ceil(math.sqrt(count))
    spots = [(50 * (n % side - side / 2), 12 * (n // side - side / 2)) for n in range(count)]
    return [floor()] + [box for n, (x, z) in enumerate(spots) for box in pyramid(f"P{n}", 10, x, z)]


def big_pyramid(scale: float, rng: Random) -> list[Object]:
    """Resting contacts in one deep island."""
    return [floor()] + [box for n in range(max(1, round(scale))) for box in pyramid(f"P{n}", 40, 0, 12 * n)]


def crates(scale: float, rng: Random) -> list[Object]:
    """Tumbling boxes that pile up in a pit."""
    across = round(20 * math.sqrt(scale))
    return [floor(), *pit(across * 3 + 2, 120), *heap(round(4000 * scale), across, 6, 6, rng, crate)]


def churn(scale: float, rng: Random) -> list[Object]:
    """Boxes that never rest: a motor drives a paddle through the pile."""
    across = round(16 * math.sqrt(scale))
    half = across * 3 + 2
    drive = {
        "class": "HingeConstraint",
        "name": "Drive",
        "part0": "Post",
        "part1": "Paddle",
        "pivot0": [0, 5.2, 0],
        "motorEnabled": True,
        "angularVelocity": 15 / half,
        "motorMaxTorque": 1e10,
    }
    return [
        floor(),
        *pit(half, 120),
        part("Post", [2, 2, 2], [0, -3, 0]),
        loose("Paddle", [2 * half - 2, 4, 2], [0, 2.2, 0], density=100, canSleep=False),
        drive,
        *heap(round(2000 * scale), across, 6, 8, rng, crate),
    ]


def mixed_pile(scale: float, rng: Random) -> list[Object]:
    """Every pair of box, sphere, capsule and cylinder."""
    across = round(20 * math.sqrt(scale))
    return [floor(), *pit(across * 2.5 + 2, 120), *heap(round(4000 * scale), across, 5, 6, rng, mixed)]


def terrain(scale: float, rng: Random) -> list[Object]:
    """Mixed shapes rolling into the valleys of a height map."""
    across = round(32 * math.sqrt(scale))
    cells = across * 4
    width = cells * 3
    heights = [
        round(
            8 * math.sin(i * 0.2) * math.cos(k * 0.17) + 60 * max(abs(2 * i / cells - 1), abs(2 * k / cells - 1)) ** 12,
            3,
        )
        for k in range(cells + 1)
        for i in range(cells + 1)
    ]
    ground = {
        "class": "Terrain",
        "name": "Terrain",
        "position": [0, 0, 0],
        "size": [width, 80, width],
        "resolution": cells + 1,
        "heights": heights,
        "friction": 0.6,
    }
    return [ground, *heap(round(2048 * scale), across, 8, 16, rng, mixed)]


def chains(scale: float, rng: Random) -> list[Object]:
    """Hinged chains of ten links, let go level, swinging."""
    objects = []
    for c in range(round(300 * scale)):
        x, z = 100 * (c % 10), 4 * (c // 10)
        objects.append(part(f"C{c}_0", [4, 1, 1], [x, 100, z]))
        for n in range(1, 11):
            objects.append(loose(f"C{c}_{n}", [3.6, 1, 1], [x + 4 * n, 100, z], canSleep=False))
            objects.append(
                {
                    "class": "HingeConstraint",
                    "name": f"H{c}_{n}",
                    "part0": f"C{c}_{n - 1}",
                    "part1": f"C{c}_{n}",
                    "pivot0": [2, 0, 0],
                    "pivot1": [-2, 0, 0],
                    "axis": [0, 0, 1],
                }
            )
    return objects


def town(scale: float, rng: Random) -> list[Object]:
    """A large, mostly idle map: 40,000 anchored parts, 10,000 crates that fall asleep, 200 bouncing balls."""
    side = round(200 * math.sqrt(scale))
    objects = []
    for n in range(side * side):
        x, z = 10 * (n % side - side / 2), 10 * (n // side - side / 2)
        bouncy = n % 200 == 101
        objects.append(part(f"T{n}", [10, 2, 10], [x, -1, z], restitution=float(bouncy)))
        if n % 4 == 0:
            objects.append(loose(f"B{n}", [3, 3, 3], [x, 1.5, z]))
        elif bouncy:
            objects.append(loose(f"S{n}", [2, 2, 2], [x, rng.uniform(10, 30), z], shape="sphere", restitution=1))
    return objects


WORLDS = [pyramids, big_pyramid, crates, churn, mixed_pile, terrain, chains, town]
