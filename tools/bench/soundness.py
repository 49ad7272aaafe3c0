"""What is wrong with a benchmark world's final state. A fast wrong answer does not count."""
import math
import statistics
from collections.abc import Iterator

from worlds import Object, Vector

MOST_MOVED = {"pyramids": 0.15, "big_pyramid": 1.0}
PILES = {"crates", "mixed_pile"}


def cross(a: Vector, b: Vector) -> Vector:
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


def point(state: Object, offset: Vector) -> Vector:
    *axis, w = state["orientation"]
    once = cross(axis, offset)
    return [p + o + 2 * (w * a + b) for p, o, a, b in zip(state["position"], offset, once, cross(axis, once))]


def faults(name: str, objects: list[Object], awake: int, parts: dict[str, Object]) -> Iterator[str]:
    loose = [o for o in objects if o.get("anchored") is False]
    if len(parts) != len(loose):
        yield f"{len(loose) - len(parts)} parts lost"
        return
    restless = sum(o.get("canSleep") is False or o.get("restitution") == 1 for o in loose)
    if awake != restless:
        yield f"{awake} awake, not {restless}"
    moved = max(math.dist(parts[o["name"]]["position"], o["position"]) for o in loose)
    if moved > MOST_MOVED.get(name, math.inf):
        yield f"a box moved {moved:.2f}"
    speed = statistics.fmean(math.hypot(*p["velocity"]) for p in parts.values())
    if name in {*MOST_MOVED, *PILES} and speed > 0.05:
        yield f"mean speed {speed:.2f} at rest"
    height = statistics.fmean(p["position"][1] for p in parts.values())
    if name in PILES and height < 3.6:
        yield f"the pile is only {height:.1f} high on average"
    hinges = [o for o in objects if name == "chains" and o.get("part0") in parts]
    gaps = [math.dist(point(parts[h["part0"]], h["pivot0"]), point(parts[h["part1"]], h["pivot1"])) for h in hinges]
    if max(gaps, default=0) > 0.05:
        yield f"a hinge gapes by {max(gaps):.2f}"
