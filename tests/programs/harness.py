"""Where the built programs are, and small worlds to run through them as a user would."""
import json
import math
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEST_BUILD", ROOT / "build")).resolve()
TUMBLE = BUILD / "tumble"
TUMBLED = BUILD / "tumbled"
G = 196.2


def part(name, size, position, **more):
    return {"class": "Part", "name": name, "size": size, "position": position, **more}


def loose(name, size, position, **more):
    return part(name, size, position, anchored=False, **more)


def ball(name, diameter, position, **more):
    return loose(name, [diameter] * 3, position, shape="sphere", **more)


def floor(**more):
    return part("Floor", [400, 2, 400], [0, -1, 0], **more)


def joint(kind, part0, part1, **more):
    return {"class": f"{kind}Constraint", "name": f"{kind}_{part1}", "part0": part0, "part1": part1, **more}


def script(source):
    return {"class": "Script", "name": "Script", "source": source}


def ramp(degrees, length=600, **more):
    """A slab whose top passes through the origin and falls toward +X, with its down-slope and normal directions."""
    s, c = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    return part("Ramp", [length, 2, 60], [-s, -c, 0], rotation=[0, 0, -degrees], **more), (c, -s, 0), (s, c, 0)


def add(a, b):
    return [x + y for x, y in zip(a, b)]


def scaled(v, k):
    return [x * k for x in v]


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def cross(a, b):
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


def rotate(q, v):
    twice = scaled(cross(q[:3], v), 2)
    return add(add(v, scaled(twice, q[3])), cross(q[:3], twice))


def point(state, offset):
    return add(state["position"], rotate(state["orientation"], offset))


def peaks(values):
    return [(i, v) for i, v in enumerate(values[1:-1], 1) if values[i - 1] < v >= values[i + 1]]


def within(what, value, low, high):
    if not low <= value <= high:
        raise AssertionError(f"{what} is {value:.5g}, expected {low:.5g} to {high:.5g}")


def near(what, value, expected, tolerance):
    within(what, value, expected - tolerance, expected + tolerance)


def same(what, value, expected):
    if value != expected:
        raise AssertionError(f"{what} is {value!r}, expected {expected!r}")


class Run:
    """One run of a world, with the state after `every` ticks: by default, index 0 is tick 1."""

    def __init__(self, objects, ticks, inputs=(), flags=(), status=0, files=None, every=1, **workspace):
        with tempfile.TemporaryDirectory() as folder:
            world, keys = Path(folder, "world.json"), Path(folder, "inputs.jsonl")
            world.write_text(json.dumps({"version": 1, "workspace": workspace, "objects": objects}))
            for name, text in (files or {}).items():
                Path(folder, name).write_text(text)
            command = [TUMBLE, "sim", world, "--ticks", str(ticks), "--every", str(every), *flags]
            if inputs:
                keys.write_text("".join(json.dumps(line) + "\n" for line in inputs))
                command += ["--inputs", keys]
            done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        if done.returncode != status:
            raise AssertionError(f"exit status {done.returncode}: {done.stderr.strip()[-200:]}")
        self.errors = done.stderr
        self.lines = [json.loads(line) for line in done.stdout.splitlines()]
        self.frames = [line for line in self.lines if "parts" in line]
        same("the number of states printed", len(self.frames), ticks // every)

    def track(self, name, kind="parts"):
        return [frame[kind][name] for frame in self.frames]

    def last(self, name, kind="parts"):
        return self.frames[-1][kind][name]

    def axis(self, name, index, field="position", kind="parts"):
        return [state[field][index] for state in self.track(name, kind)]

    def events(self, name, other):
        return [line["event"] for line in self.lines if line.get("part") == name and line.get("other") == other]

    def printed(self):
        return [line["print"] for line in self.lines if "print" in line]
