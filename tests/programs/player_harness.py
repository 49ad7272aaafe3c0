"""Runs worlds with players through `tumble sim --inputs`."""
import json
import subprocess
import tempfile
from pathlib import Path

from harness import TUMBLE, add, script


def join(at=(0, 0, 0), player="P", tick=1):
    """`at` is where the feet are, or None for a SpawnLocation."""
    return {"tick": tick, "player": player, "join": True, **({} if at is None else {"position": add(at, [0, 2.5, 0])})}


def do(tick, player="P", **fields):
    return {"tick": tick, "player": player, **fields}


def hop(tick, player="P"):
    return [do(tick, player, jump=True), do(tick + 1, player, jump=False)]


def each_tick(name, statement):
    return script(f'local p = workspace:find("{name}") game.stepped:connect(function(dt) {statement} end)')


def later(seconds, statement):
    return script(f'task.wait({seconds}) local c = workspace:find("P") {statement}')


class Game:
    """`world` is a file or a list of objects. Index 0 of a track is tick 1."""

    def __init__(self, world, ticks, *inputs, files=None, flags=(), **top):
        with tempfile.TemporaryDirectory() as folder:
            for name, text in (files or {}).items():
                Path(folder, name).write_text(text)
            if not isinstance(world, Path):
                Path(folder, "world.json").write_text(json.dumps({"version": 1, "objects": world, **top}))
                world = Path(folder, "world.json")
            keys = Path(folder, "inputs.jsonl")
            keys.write_text("".join(json.dumps(line) + "\n" for line in inputs))
            command = [TUMBLE, "sim", world, "--ticks", str(ticks), "--every", "1", "--inputs", keys, *flags]
            done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert (done.returncode, done.stderr) == (0, ""), done.stderr
        self.lines = [json.loads(line) for line in done.stdout.splitlines()]
        self.frames = [line for line in self.lines if "parts" in line]
        self.printed = [line["print"] for line in self.lines if "print" in line]

    def track(self, field, name="P", kind="characters"):
        return [frame[kind][name][field] for frame in self.frames]

    def axis(self, index, name="P", kind="characters"):
        return [position[index] for position in self.track("position", name, kind)]

    def speed(self, index, tick, name="P"):
        """Over the half second up to a tick."""
        way = self.axis(index, name)
        return 2 * (way[tick - 1] - way[tick - 31])

    def states(self, name="P"):
        """Without repeats."""
        track = self.track("state", name)
        return [state for i, state in enumerate(track) if not i or state != track[i - 1]]

    def touches(self, part):
        return [line["event"] for line in self.lines if line.get("part") == part and line.get("other") == "P"]
