"""Times the physics step on the benchmark worlds, by phase, and checks that its answers are sound.

A peer is any program that takes the arguments of `tumble sim`. Programs run in turn, and each time is the best of
its rounds. The speed-up is over the fastest peer. Exits 1 if an answer of Tumble's is unsound.
"""
import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from chart import chart
from soundness import faults
from worlds import WORLDS, Object, part

PHASES = ["pairs", "contacts", "islands", "solving", "events"]


def run(*command: object) -> list[str]:
    return subprocess.run(
        [str(word) for word in command], stdout=subprocess.PIPE, text=True, check=True
    ).stdout.splitlines()


def write_world(folder: str, name: str, objects: list[Object]) -> Path:
    path = Path(folder, f"{name}.json")
    path.write_text(json.dumps({"version": 1, "objects": objects}))
    return path


def flags(world: Path, threads: int) -> list[object]:
    return [world, "--ticks", 3000 if world.stem == "town" else 600, "--threads", threads]


def simulate(program: Path, world: Path, objects: list[Object], threads: int) -> tuple[float, str]:
    """The mean step in ms, and what is wrong with the outcome."""
    lines = run(program, "sim", *flags(world, threads))
    summary = json.loads(lines[-1])["summary"]
    parts = json.loads(next(line for line in reversed(lines[:-1]) if '"parts"' in line))["parts"]
    return summary["stepMsMean"], "; ".join(faults(world.stem, objects, summary["awake"], parts))


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))


def compare(args: argparse.Namespace, worlds: dict[Path, list[Object]]) -> bool:
    programs = [args.build / "tumble", *args.peer]
    names = ["Tumble", *(peer.name for peer in args.peer)]
    header("ms a step", *names, *(["speed-up"] if args.peer else []), "unsound")
    times, gains, sound = {}, [], True
    for world, objects in worlds.items():
        rounds = [[simulate(program, world, objects, args.threads) for program in programs] for _ in range(args.rounds)]
        best = times[world.stem] = [min(ms for ms, _ in runs) for runs in zip(*rounds)]
        gains.append(min(best[1:], default=best[0]) / best[0])
        sound &= not rounds[0][0][1]
        row(
            world.stem,
            *best,
            *(gains[-1:] if args.peer else []),
            "; ".join(f"{name}: {wrong}" for name, (_, wrong) in zip(names, rounds[0]) if wrong),
        )
    if args.peer:
        print(f"\nspeed-up: geometric mean {statistics.geometric_mean(gains):.2f}, least {min(gains):.2f}")
    if args.chart:
        args.chart.write_text(
            chart(f"ms a step on {args.threads} thread{'s' * (args.threads > 1)}; shorter is better", names, times)
        )
    return sound


def costs(args: argparse.Namespace, worlds: dict[Path, list[Object]], folder: str) -> None:
    program = args.build / "step-costs"
    header("ms a step", *PHASES, "µs a loose part", "kB a loose part")
    for world, objects in worlds.items():
        runs = [json.loads(run(program, *flags(world, args.threads))[0]) for _ in range(args.rounds)]
        best = min(runs, key=lambda one: float(sum(one["phaseMs"].values())))
        loose = sum(o.get("anchored") is False for o in objects)
        row(
            world.stem,
            *(best["phaseMs"][phase] for phase in PHASES),
            1000 * sum(best["phaseMs"].values()) / loose,
            best["heapBytes"] / 1000 / loose,
        )
    tiles = [
        part(f"T{n}", [10, 2, 10], [10 * (n % 200), -1, 10 * (n // 200)]) for n in range(round(40000 * args.scale))
    ]
    heap = json.loads(run(program, write_world(folder, "tiles", tiles), "--ticks", 1)[0])["heapBytes"]
    print(f"\n{heap / len(tiles):.0f} bytes an anchored part")
    for world in (world for world in worlds if world.stem == "town"):
        rays = json.loads(run(program, world, "--ticks", 60, "--rays")[0])["raysMs"]
        print(f"100,000 rays into town: {rays['any']} ms in any direction, {rays['downward']} ms downward")


def main() -> int:
    parser = argparse.ArgumentParser(
        "tools/benchmark", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--peer", type=Path, action="append", default=[], help="another engine; may be repeated")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies each world's bodies; pyramids come whole")
    parser.add_argument("--only", nargs="+", metavar="WORLD", choices=[make.__name__ for make in WORLDS])
    parser.add_argument("--table", choices=["times", "costs"], help="print only one of the two tables")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="also draw the times")
    args = parser.parse_args()
    if not args.scale >= 0.01 or args.rounds < 1:
        parser.error("--scale is at least 0.01, and --rounds at least 1")
    with tempfile.TemporaryDirectory() as folder:
        made = {
            make.__name__: make(args.scale, Random(1)) for make in WORLDS if not args.only or make.__name__ in args.only
        }
        worlds = {write_world(folder, name, objects): objects for name, objects in made.items()}
        sound = args.table == "costs" or compare(args, worlds)
        if args.table != "times":
            print()
            costs(args, worlds, folder)
    return int(not sound)


if __name__ == "__main__":
    sys.exit(main())
