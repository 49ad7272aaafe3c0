"""Measures a server under walking bots, over loopback. docs/performance.md has the results."""
import argparse
import json
import math
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from random import Random
from typing import Any

from worlds import Object, loose, part, town

ROOT = Path(__file__).resolve().parents[2]
PHASES = ["receive", "scripts", "physics", "characters", "encode", "send"]
GROWTH = ["50x1000", "100x1000", "250x1000", "500x1000", "1000x1000", "100x3000", "100x10000"]


def bouncing(count: int) -> list[Object]:
    """Balls that never come to rest."""
    side = math.ceil(math.sqrt(count))
    spots = [[12 * (n % side - side / 2), 10 + n % 23, 12 * (n // side - side / 2)] for n in range(count)]
    balls = [
        loose(f"B{n}", [2, 2, 2], spot, shape="sphere", restitution=1, velocity=[3, 0, 1])
        for n, spot in enumerate(spots)
    ]
    return [part("Floor", [3000, 2, 3000], [0, -1, 0], restitution=1), *balls]


def battle() -> dict[str, Any]:
    """battle.lua, with the sword of the sample duel and 20 cars that drive in circles."""
    duel = json.loads((ROOT / "configs/examples/duel.json").read_text())
    animations, pack = duel["storage"]
    sword = {**pack["children"][0], "children": pack["children"][0]["children"][:2]}
    cars = [{"class": "Include", "file": "sprung_car.json", "position": [70 * (n % 5) - 140, 0, 150 + 70 * (n // 5)]}
            for n in range(20)]
    drive = """for _, seat in ipairs(workspace:getDescendants()) do
        if seat:isA("VehicleSeat") then seat.throttle, seat.steer = 0.5, 1 end end"""
    rules = (ROOT / "tools/bench/battle.lua").read_text()
    scripts = [{"class": "Script", "source": source} for source in (drive, rules)]
    return {"starterPlayer": {"rigged": True, "respawnTime": 3}, "storage": [animations, sword],
            "objects": [part("Floor", [1000, 2, 1000], [0, -1, 0]), *cars, *scripts]}


def content_of(size: str) -> dict[str, Any]:
    if size == "battle":
        return battle()
    if size == "blast":
        keep = {"class": "Script", "source": (ROOT / "tools/bench/blast.lua").read_text()}
        return {"objects": [part("Floor", [1000, 2, 1000], [0, -1, 0]), keep]}
    return {"objects": town(1, Random(1)) if size == "town" else bouncing(int(size))}


def get(address: str, route: str) -> str:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://{address}/{route}", timeout=5) as answer:
        return str(answer.read().decode())


def resident_kb(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0])


def cpu_ms(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6


def addresses(log: Path, transport: str = "udp") -> tuple[str, str]:
    """Where bots join by that transport, and the admin address."""
    for _ in range(400):
        found = re.search(r"udp://(\S+), .*http://([^/]+)/", log.read_text())
        game = found if transport == "udp" else re.search(r"play at http://([^/]+)/", log.read_text())
        if found and game:
            return f"{transport}://{game[1]}", found[2]
        time.sleep(0.05)
    raise SystemExit(f"the server did not start: {log.read_text()}")


def observe(args: argparse.Namespace, pid: int, log: Path, players: int) -> dict[str, Any]:
    """The server's figures cover its last 600 ticks, shortly before the bots leave."""
    game, admin = addresses(log, args.transport)
    time.sleep(1.5)
    idle_kb, late = resident_kb(pid), json.loads(get(admin, "status"))["lateTicks"]
    command = [args.build / "tumble", "bots", game, "--count", players, "--seconds", args.seconds + 1, "--json"]
    command += ["--latency", args.latency, "--loss", args.loss, *(["--ramp", 0] if args.at_once else [])]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as bots:
        if args.watch == "metrics":
            get(admin, "metrics")
        top = [args.build / "tumble", "ctl", "top", "--seconds", "60", "--admin", admin]
        top += ["--admin-token-file", log.with_name("token")]
        watcher = subprocess.Popen(top, stdout=subprocess.DEVNULL) if args.watch == "top" else None
        time.sleep(args.seconds / 2)
        tick_before, cpu_before = json.loads(get(admin, "status"))["tick"], cpu_ms(pid)
        time.sleep(args.seconds / 2)
        status, metrics, busy_kb = json.loads(get(admin, "status")), get(admin, "metrics"), resident_kb(pid)
        cpu = (cpu_ms(pid) - cpu_before) / (status["tick"] - tick_before)
        printed, logged = bots.communicate()
    if watcher:
        watcher.kill()
        watcher.wait()
    report = json.loads(printed)
    sys.stderr.writelines(line for line in log.read_text().splitlines(True) if "error" in line.lower())
    sys.stderr.writelines(line for line in logged.decode().splitlines(True) if " closed: " in line)
    seconds = [float(re.findall(rf'phase="{phase}"}} (\S+)', metrics)[0]) for phase in PHASES]
    return {
        "players": status["players"],
        **{name: f"{ms:.2f}" for name, ms in status["tickMs"].items()},
        "cpu": f"{cpu:.2f}",
        "late": status["lateTicks"] - late,
        **{phase: f"{spent / sum(seconds):.0%}" for phase, spent in zip(PHASES, seconds)},
        "detail": re.findall(r"\ntumble_detail_ratio (\S+)", metrics)[0],
        "joins": f"{report['joined']} in {report['joinMs']['max'] / 1000:.1f} s",
        "MB": f"{busy_kb / 1000:.0f}",
        "kB/player": (busy_kb - idle_kb) // players,
        "Hz": f"{report['snapshotHz']:.1f}",
        "bytes/s": round(report["bytesDownPerSecond"]),
        "pose age": "{p50:.0f}/{p99:.0f}/{max:.0f} ms".format(**report["poseAgeMs"]),
        "faults": report["dropped"] + report["refused"] + report["failedChecks"],
    }


def measure(args: argparse.Namespace, case: str) -> dict[str, Any]:
    players, size = case.split("x")
    with tempfile.TemporaryDirectory() as folder:
        world, log = Path(folder, "world.json"), Path(folder, "log")
        top = {"workspace": {"streamingRadius": args.radius}, "starterPlayer": {"rigged": args.rigged}}
        world.write_text(json.dumps({"version": 1, **top, **content_of(size)}))
        shutil.copy(ROOT / "configs/players/sprung_car.json", folder)
        if args.offline:
            command = [args.build / "replication-costs", world, players, str(args.threads)]
            costs = subprocess.check_output(command, text=True)
            return {"case": case, "offline": costs.strip()}
        command = [args.build / "tumbled", "--world", world, "--threads", str(args.threads), "--max-players", players]
        command += ["--admin-token-file", log.with_name("token")]
        command += [] if args.transport == "udp" else ["--web", "127.0.0.1:0"]
        with log.open("w") as errors:
            server = subprocess.Popen([*command, "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"], stderr=errors)
        try:
            return {"case": case, **observe(args, server.pid, log, int(players))}
        finally:
            server.kill()
            server.wait()


def case_of(text: str) -> str:
    if not re.fullmatch(r"[1-9]\d*x([1-9]\d*|town|battle|blast)", text):
        raise argparse.ArgumentTypeError(f"expected PLAYERSxBALLS, such as 500x1000, not {text!r}")
    return text


def read_arguments(words: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=case_of, default=GROWTH, help="PLAYERSxBALLS, xtown, xbattle, xblast")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seconds", type=float, default=14, help="at most 10 to take in the joins")
    parser.add_argument("--threads", type=int, default=1, help="of the server")
    parser.add_argument("--radius", type=float, default=0, help="of streaming")
    parser.add_argument("--transport", choices=["udp", "ws", "rtc"], default="udp")
    parser.add_argument("--latency", type=float, default=0, help="in ms, each way")
    parser.add_argument("--loss", type=float, default=0, help="in percent, each way")
    parser.add_argument("--at-once", action="store_true", help="all join at the same moment")
    parser.add_argument("--rigged", action="store_true", help="players have the default rig")
    parser.add_argument("--watch", choices=["top", "metrics"], help="have the server measure its costs meanwhile")
    parser.add_argument("--offline", action="store_true", help="without sockets")
    return parser.parse_args(words)


def main() -> None:
    args = read_arguments()
    targets = ["replication-costs"] if args.offline else ["tumble", "tumbled"]
    if subprocess.run(["ninja", "-C", args.build, *targets], stdout=sys.stderr).returncode:
        raise SystemExit(f"cannot build in {args.build}; tools/run or `meson setup {args.build}` makes that folder")
    for case in args.cases:
        print(", ".join(f"{name} {value}" for name, value in measure(args, case).items()), flush=True)


if __name__ == "__main__":
    main()
