"""Measures what scripts cost: scripts.py [PATH_TO_TUMBLE]. docs/performance.md has the results."""
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RUNS = 5
TICKS = 600

GRID = """
local parts = {}
for i = 1, 1000 do
    parts[i] = workspace:add("Part", { size = Vector3.one, position = Vector3.new(i % 32 * 3, 0, i // 32 * 3) })
end
"""
MOVES = {
    "position": """game.stepped:connect(function()
        local step = Vector3.new(0, math.sin(game.time) * 0.1, 0)
        for _, part in ipairs(parts) do part.position = part.position + step end
    end)""",
    "cframe": """game.stepped:connect(function(dt)
        local turn = CFrame.new(0, 0.05, 0) * CFrame.angles(0, dt, 0)
        for _, part in ipairs(parts) do part.cframe = part.cframe * turn end
    end)""",
    "bulkMoveTo": """local places = {}
    game.stepped:connect(function()
        for i = 1, #parts do places[i] = Vector3.new(i % 32 * 3, math.sin(game.time + i), i // 32 * 3) end
        workspace:bulkMoveTo(parts, places)
    end)""",
    "tweens": """for _, part in ipairs(parts) do
        game:tween(part, { easing = "sineInOut", reverses = true, repeats = -1 },
            { position = part.position + Vector3.new(0, 5, 0) })
    end""",
}
BOUNCING = """
workspace:add("Part", { size = Vector3.new(400, 2, 400), position = Vector3.new(0, -4, 0), restitution = 1 })
for _, part in ipairs(parts) do part.shape, part.anchored, part.restitution = "sphere", false, 1 end
"""
CHURN = """
while true do
    local parts = {}
    for i = 1, 1000 do
        parts[i] = workspace:add("Part", {
            name = "P" .. game.tick .. "_" .. i, anchored = false, position = Vector3.new(i % 32 * 5, 0, i // 32 * 3),
        })
        parts[i].touched:connect(function() end)
    end
    task.wait()
    for _, part in ipairs(parts) do part:destroy() end
end
"""
ASSEMBLY = """
local bricks = {}
for i = 0, 19999 do
    bricks[i + 1] = workspace:add("Part", {
        size = Vector3.new(2, 1, 2), position = Vector3.new(i % 100 * 2, i // 10000, i // 100 % 100 * 2),
        anchored = false, gravityScale = 0,
    })
    if i > 0 then workspace:add("WeldConstraint", { part0 = bricks[1], part1 = bricks[i + 1] }) end
    if i % 500 == 499 then task.wait() end
end
bricks[1].velocity = Vector3.new(2, 0, 0)
"""
ASSEMBLY_TICKS = 40  # in which it is built
DEMOLITION = "while true do table.remove(bricks):destroy() task.wait() end"
PLAIN_LUA = {
    "a tight loop": "local sum = 0 for i = 1, 500000 do sum = sum + i % 7 end",
    "table work": """local list = {}
        for i = 1, 20000 do list[i] = { id = i, name = "n" .. i % 50 } end
        for _, item in ipairs(list) do item.id = item.id + #item.name end""",
}


@dataclass
class Result:
    summary: dict[str, Any]
    touches: int
    cpu_seconds: float
    peak_kib: int


def peak_memory(pid: int) -> int:
    """KiB. getrusage would count this program too, from before the exec."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) if found else 0


def run(tumble: str, source: str, ticks: int, quiet: bool = True) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        world, output = Path(folder, "world.json"), Path(folder, "output.jsonl")
        world.write_text(json.dumps({"version": 1, "objects": [{"class": "Script", "source": source}]}))
        with output.open("w") as to:
            process = subprocess.Popen([tumble, "sim", world, "--ticks", str(ticks), *["--quiet"] * quiet], stdout=to)
        pid = peak = 0
        while not pid:
            time.sleep(0.02)
            peak = max(peak, peak_memory(process.pid))
            pid, status, usage = os.wait4(process.pid, os.WNOHANG)
        lines = output.read_text().splitlines()
    if status:
        sys.exit(f"{tumble} failed")
    touches = sum('"touched"' in line for line in lines)
    return Result(json.loads(lines[-1])["summary"], touches, usage.ru_utime + usage.ru_stime, peak)


def compare_with_stock_lua(tumble: str, stock: str) -> None:
    """Stock Lua runs it as it is, and with a count hook that is never due, which is the price of counting."""
    for name, source in PLAIN_LUA.items():
        loop = f"for _ = 1, 100 do {source} if task then task.wait() end end"
        ours = min(run(tumble, loop, 101).cpu_seconds for _ in range(RUNS))
        plain, counted = (
            min(float(subprocess.check_output([stock, "-e", f"{hook} {loop} print(os.clock())"])) for _ in range(RUNS))
            for hook in ("", 'debug.sethook(function() end, "", 1e9)')
        )
        print(f"{name}: {ours / plain:.1f} times stock Lua's time; stock Lua with a count hook, {counted / plain:.1f}")


def measure_demolition(tumble: str) -> None:
    built, moved, demolished = (
        min(run(tumble, ASSEMBLY + more, ASSEMBLY_TICKS + ticks).cpu_seconds for _ in range(RUNS)) * 1000 / TICKS
        for more, ticks in (("", 0), ("", TICKS), (DEMOLITION, TICKS))
    )
    print(f"a moving assembly of 20,000 parts: {moved - built:.2f} ms of CPU a tick, "
          f"and {demolished - built:.2f} ms if one is destroyed in each")


def main() -> None:
    tumble = sys.argv[1] if len(sys.argv) > 1 else "build/tumble"
    if stock := shutil.which("lua5.4"):
        compare_with_stock_lua(tumble, stock)
    for name, source in MOVES.items():
        results = [run(tumble, GRID + source, TICKS) for _ in range(RUNS)]
        whole = min(result.cpu_seconds for result in results) * 1000 / TICKS
        print(f"moving 1,000 parts by {name}: {whole:.2f} ms of CPU a tick, physics included")
    measure_demolition(tumble)
    for parts in (100_000, 300_000, 1_000_000):
        result = run(tumble, CHURN, parts // 1000)
        print(f"{parts:,} parts made and destroyed: peak memory {result.peak_kib / 1024:.1f} MiB, "
              f"{result.cpu_seconds:.1f} s of CPU")
    first, whole_run = run(tumble, GRID + BOUNCING, 1), run(tumble, GRID + BOUNCING, TICKS, quiet=False)
    made = whole_run.summary["scriptObjects"] - first.summary["scriptObjects"]
    print(f"{whole_run.touches:,} touches that nobody listens to: {made} Lua objects")


if __name__ == "__main__":
    main()
