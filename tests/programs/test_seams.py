"""A surface that is cut into pieces behaves as the same surface in one mesh does."""
import math
import random

import pytest

from harness import Run, add, ball, near, part, scaled
from rigs import mesh

WIDTH = 30


def valley(rng):
    """The corners of a line that runs level along +X, and then bends upward by a few degrees at each."""
    corners, angle = [(-40, 0), (0, 0)], 0
    for _ in range(12):
        angle += math.radians(rng.choice([0, rng.uniform(2, 9)]))
        length = rng.uniform(2, 6)
        corners.append((corners[-1][0] + length * math.cos(angle), corners[-1][1] + length * math.sin(angle)))
    return corners


def as_mesh(name, corners, at, friction):
    lines = [f"v {x} {y} {z}" for x, y in corners for z in (-1, 1)]
    lines += [f"f {2 * i + 1} {2 * i + 2} {2 * i + 4} {2 * i + 3}" for i in range(len(corners) - 1)]
    (left, low), (right, high) = corners[0], corners[-1]
    center = add(at, [(left + right) / 2, (low + high) / 2, 0])
    return mesh(name, f"{name}.obj", [right - left, high - low, WIDTH], center, friction=friction), "\n".join(lines)


def as_slab(name, a, b, at, friction):
    angle = math.atan2(b[1] - a[1], b[0] - a[0])
    center = add(scaled([a[0] + b[0] + math.sin(angle), a[1] + b[1] - math.cos(angle), 0], 0.5), at)
    return part(name, [math.dist(a, b), 1, WIDTH], center, rotation=[0, 0, math.degrees(angle)], friction=friction)


def pieces(rng, corners, at, friction):
    """Slabs, and meshes of up to three faces. A mesh needs some height."""
    while len(corners) > 1:
        count, name = rng.randint(2, 4), f"P{len(corners)}"
        if rng.random() < 0.4 and corners[:count][-1][1] > corners[0][1] + 0.1:
            yield as_mesh(name, corners[:count], at, friction)
        else:
            count = 2
            yield as_slab(name, *corners[:2], at, friction), ""
        corners = corners[count - 1:]


@pytest.mark.parametrize("seed", range(16))
def test_a_ball_climbs_a_valley_of_pieces_as_high_as_one_of_a_single_mesh(seed):
    rng = random.Random(seed)
    corners, at = valley(rng), [rng.uniform(-200, 200) for _ in range(3)]
    radius, friction = rng.uniform(0.4, 2), rng.choice([0, 1])
    speed = math.sqrt(196.2 * corners[-1][1])
    roller = ball("A", 2 * radius, add(at, [-rng.uniform(5, 10), radius, 0]), friction=friction,
                  velocity=[speed, 0, 0], angularVelocity=[0, 0, -speed / radius])

    def climb(ground):
        files = {thing["collisionMesh"]: text for thing, text in ground if text}
        run = Run([*(thing for thing, _ in ground), roller], 120, files=files, fallenPartsDestroyHeight=-1e6)
        return max(run.axis("A", 1)) - at[1] - radius

    whole = climb([as_mesh("Whole", corners, at, friction)])
    near("the height reached", climb(list(pieces(rng, corners, at, friction))), whole, 0.05 * whole)
