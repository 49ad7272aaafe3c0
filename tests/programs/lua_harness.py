"""Runs pieces of Lua through `tumble sim`."""
import json
import subprocess
import tempfile
from pathlib import Path

from harness import TUMBLE

# Before every piece, on its first line, so that line numbers stay.
PRELUDE = (
    "local V = Vector3.new "
    "local function near(a, b, slack) local gap = type(a) == 'number' and math.abs(a - b) or (a - b).magnitude "
    "if not (gap <= (slack or 1e-4)) then error(tostring(a) .. ' is not near ' .. tostring(b), 2) end end "
    "local function same(a, b) if a ~= b then error(tostring(a) .. ' is not ' .. tostring(b), 2) end end "
    "local function refused(words, f, ...) local ok, why = pcall(f, ...) "
    "if ok or not why:find(words, 1, true) then error('expected ' .. words .. ', got ' .. tostring(why), 2) end end "
)


def code(name, source, kind="Script", **more):
    return {"class": kind, "name": name, "source": PRELUDE + source, **more}


class Outcome:
    def __init__(self, objects, ticks=10, flags=(), files=None, **top):
        with tempfile.TemporaryDirectory() as folder:
            for name, text in (files or {}).items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_bytes(text if isinstance(text, bytes) else text.encode())
            world = Path(folder, "world.json")
            world.write_text(json.dumps({"version": 1, "objects": objects, **top}))
            done = subprocess.run([TUMBLE, "sim", world, "--ticks", str(ticks), "--quiet", *flags],
                                  capture_output=True, text=True, timeout=120)
        self.status, self.errors = done.returncode, done.stderr
        lines = [json.loads(line) for line in done.stdout.split("\n") if line]
        self.printed = [line["print"] for line in lines if "print" in line]
        self.summary = lines[-1].get("summary") if lines else None


def passes(source, ticks=10, objects=(), **more):
    """The piece runs to its end with no error anywhere. Returns what it printed."""
    outcome = Outcome([*objects, code("Test", source + "\nprint('reached the end')")], ticks, **more)
    assert (outcome.status, outcome.errors) == (0, ""), outcome.errors
    assert outcome.printed[-1:] == ["reached the end"]
    return outcome.printed[:-1]
