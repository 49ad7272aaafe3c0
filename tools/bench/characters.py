"""Measures what walking characters cost: characters.py [PATH_TO_TUMBLE]. docs/performance.md has the results."""
import json
import math
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

RUNS = 5
TICKS = 600
COUNT = 1000
REACH = 150  # of where they start, from the middle

Json = dict[str, Any]


def block(size: list[float], position: list[float], **more: Any) -> Json:
    return {"class": "Part", "size": size, "position": position, **more}


def town(rng: random.Random) -> list[Json]:
    """Tiles, with 3,000 turned walls, steps, ramps and pillars on them."""
    tiles = [block([16, 2, 16], [16 * x, -1, 16 * z]) for x in range(-24, 25) for z in range(-24, 25)]
    kinds: list[tuple[str, list[float]]] = [("box", [12, 8, 1]), ("box", [6, 1.5, 6]), ("wedge", [6, 3, 9]),
                                            ("cylinder", [2, 9, 2])]
    return tiles + [block(size, [rng.uniform(-350, 350), size[1] / 2, rng.uniform(-350, 350)], shape=shape,
                          rotation=[0, rng.uniform(0, 360), 0]) for shape, size in kinds * 750]


def inputs(rng: random.Random) -> str:
    """Everyone always walks. Each turns every two seconds, and one turn in three comes with a jump."""
    lines: list[Json] = []
    for n in range(COUNT):
        who = {"player": f"P{n}"}
        place = [rng.uniform(-REACH, REACH), 12, rng.uniform(-REACH, REACH)]
        lines.append({"tick": 1, **who, "join": True, "position": place, "move": [1, 0]})
        for tick in range(rng.randrange(2, 122), TICKS, 120):
            angle = rng.uniform(0, 2 * math.pi)
            way = [math.cos(angle), math.sin(angle)]
            lines.append({"tick": tick, **who, "move": way, "jump": rng.random() < 1 / 3})
            lines.append({"tick": tick + 1, **who, "jump": False})
    return "".join(json.dumps(line) + "\n" for line in lines)


def cpu_ms(command: list[str]) -> float:
    times = []
    for _ in range(RUNS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime))
    return min(times)


def measure(tumble: str, objects: list[Json], **starter: Any) -> float:
    with tempfile.TemporaryDirectory() as folder:
        world, keys = Path(folder, "world.json"), Path(folder, "inputs.jsonl")
        world.write_text(json.dumps({"version": 1, "starterPlayer": starter, "objects": objects}))
        keys.write_text(inputs(random.Random(1)))
        command = [tumble, "sim", str(world), "--quiet", "--inputs", str(keys), "--ticks"]
        return (cpu_ms([*command, str(TICKS)]) - cpu_ms([*command, "1"])) / (TICKS - 1)


def main() -> None:
    tumble = sys.argv[1] if len(sys.argv) > 1 else "build/tumble"
    floor = [block([1000, 2, 1000], [0, -1, 0])]
    hills = [{"class": "Terrain", "size": [1024, 40, 1024], "position": [0, -32, 0], "resolution": 257,
              "generate": {"seed": 7, "hilliness": 0.8}}]
    print(f"ms of CPU for a whole tick with {COUNT} characters, best of {RUNS}")
    for name, objects, solid in [("floor", floor, False), ("floor, blocking each other", floor, True),
                                 ("town", town(random.Random(2)), False), ("terrain", hills, False)]:
        print(f"{name:28} {measure(tumble, objects, collideWithCharacters=solid):.2f}")


if __name__ == "__main__":
    main()
