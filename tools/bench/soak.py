"""Runs churning bots over every transport, with a key and a lossy link, against a server that saves and records.

It passes if the daemon's memory stays flat, no bot is dropped or has a wrong copy, every visit is in the database, the
save opens, and the recording replays to the daemon's hash. See docs/internals/evidence.md.
"""
import argparse
import json
import re
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from players import addresses, get, resident_kb

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = 120
LINES = 20
TRANSPORTS = ["udp", "ws", "rtc"]
COUNT_VISITS = """Players.playerAdded:connect(function(player)
    player.data.visits = (player.data.visits or 0) + 1
    workspace:setAttribute("visits", (workspace:getAttribute("visits") or 0) + 1)
end)"""
Verdict = tuple[bool, str]


def watch_memory(
    args: argparse.Namespace, server: subprocess.Popen[bytes], bots: list[subprocess.Popen[bytes]], admin: str
) -> list[int]:
    """Resident kilobytes at even steps, for as long as both run."""
    samples: list[int] = []
    began = time.monotonic()
    for step in range(1, SAMPLES):
        time.sleep(max(0, began + 60 * args.minutes * step / SAMPLES - time.monotonic()))
        if any(process.poll() is not None for process in (server, *bots)):
            break
        samples.append(resident_kb(server.pid))
        if step % (SAMPLES // LINES) == 0:
            status = json.loads(get(admin, "status"))
            print(
                f"{time.monotonic() - began:6.0f} s {samples[-1] / 1000:7.1f} MB {status['players']:5} players "
                f"{status['parts']:6} parts {status['tickMs']['p50']:6.2f} ms a tick {status['lateTicks']:6} late",
                flush=True,
            )
    return samples


def judge_memory(samples: list[int], allowed_percent: float) -> Verdict:
    """The first quarter is left out: pools and the allocator fill in it."""
    if len(samples) < SAMPLES - 1:
        return False, "the run ended early"
    quarter = SAMPLES // 4
    early, late = statistics.median(samples[quarter:2 * quarter]), statistics.median(samples[-quarter:])
    growth = 100 * (late / early - 1)
    return growth <= allowed_percent, (
        f"{early / 1000:.1f} MB in the second quarter and {late / 1000:.1f} MB in the last ({growth:+.1f}%), "
        f"{max(samples) / 1000:.1f} MB at most"
    )


def judge_replay(args: argparse.Namespace, recording: Path, log: str) -> Verdict:
    ended = re.search(r"recorded (\d+) ticks .* the hash is (\w+)", log)
    if not ended:
        return False, f"the server did not finish it: {log[-300:]}"
    replay = subprocess.run([args.build / "tumble", "replay", recording, "--quiet"], capture_output=True, text=True)
    if replay.returncode or ended[2] not in replay.stdout:
        return False, f"the server's hash is {ended[2]}; the replay says {replay.stdout[-200:]} {replay.stderr}"
    return True, f"{ended[1]} ticks in {recording.stat().st_size / 1e6:.1f} MB replay to the hash {ended[2]}"


def judge_storage(args: argparse.Namespace, save: Path, data: Path) -> Verdict:
    """The world counted the visits in an attribute, and each player counted their own."""
    opened = subprocess.run([args.build / "tumble", "check", save], capture_output=True, text=True)
    if opened.returncode:
        return False, f"the save does not open: {opened.stderr[-300:]}"
    counted = json.loads(save.read_text())["workspace"]["attributes"]["visits"]
    rows = sqlite3.connect(data).execute("SELECT data FROM tumble_players WHERE data IS NOT NULL")
    stored = sum(json.loads(text)["visits"] for text, in rows)
    return stored == counted, f"the save counts {counted} visits, and the players' data {stored}"


def run_bots(
    args: argparse.Namespace, server: subprocess.Popen[bytes], log: Path, key: Path
) -> tuple[list[int], dict[str, Any]]:
    """The counts of the report are summed over the transports."""
    flags = {name: getattr(args, name) for name in ("churn", "loss", "latency", "jitter")}
    flags |= {"count": args.count // len(TRANSPORTS), "seconds": 60 * args.minutes, "ramp": args.count / 50}
    words = ["--json", "--token-key", str(key), *(f"--{name}={value}" for name, value in flags.items())]
    bots = [
        subprocess.Popen(
            [args.build / "tumble", "bots", addresses(log, transport)[0], *words],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        for transport in TRANSPORTS
    ]
    try:
        samples = watch_memory(args, server, bots, addresses(log)[1])
    finally:
        for process in bots:
            process.terminate()
    reports = [json.loads(process.communicate()[0]) for process in bots]
    counts = "connected", "refused", "dropped", "checks", "failedChecks"
    return samples, {name: sum(report[name] for report in reports) for name in counts}


def counting_copy(world: Path, folder: Path) -> Path:
    copy = shutil.copytree(world.parent, folder) / world.name
    top = re.search(r'"objects": \[', text := copy.read_text())
    assert top, "the world has no objects"
    copy.write_text(text[:top.end()] + json.dumps({"class": "Script", "source": COUNT_VISITS}) + "," + text[top.end():])
    return Path(copy)


def soak(args: argparse.Namespace, folder: Path) -> dict[str, Verdict]:
    key, log, recording, data = folder / "key", folder / "log", folder / "soak.rec", folder / "data.sqlite"
    world = counting_copy(args.world, folder / "game")
    save = world.with_name("soak.save.json")
    subprocess.run([args.build / "tumble", "token", "--new-key", key], check=True)
    command = [args.build / "tumbled", "--world", world, "--max-players", str(2 * args.count), "--threads", "2"]
    command += ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--web", "127.0.0.1:0", "--token-key", key]
    command += ["--record", recording, "--save", save, "--save-interval", "30", "--data", data]
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors) as server:
        try:
            samples, bots = run_bots(args, server, log, key)
        finally:
            server.terminate()
    return {
        "server": (server.returncode == 0, f"exit status {server.returncode}"),
        "memory": judge_memory(samples, args.max_growth),
        "visits": (
            bots["connected"] > args.count and not bots["refused"] + bots["dropped"],
            f"{bots['connected']} made, {bots['refused']} refused, {bots['dropped']} dropped",
        ),
        "copies": (
            bots["checks"] > 0 and not bots["failedChecks"],
            f"{bots['failedChecks']} of {bots['checks']} checksums differed",
        ),
        "storage": judge_storage(args, save, data),
        "recording": judge_replay(args, recording, log.read_text()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="where the programs are")
    parser.add_argument("--world", type=Path, default=ROOT / "configs/course/course.json", help="to serve")
    parser.add_argument("--minutes", type=float, default=60, help="of play; the replay comes on top")
    parser.add_argument("--count", type=int, default=150, help="bots, a third for each transport")
    parser.add_argument("--churn", type=float, default=20, help="seconds that a bot stays, on average")
    parser.add_argument("--loss", type=float, default=5, help="percent, each way")
    parser.add_argument("--latency", type=float, default=40, help="milliseconds, each way")
    parser.add_argument("--jitter", type=float, default=20, help="milliseconds, each way")
    parser.add_argument("--max-growth", type=float, default=3, help="percent of memory that still counts as flat")
    parser.add_argument("--keep", type=Path, help="a new folder for the log and the recording")
    args = parser.parse_args()
    if args.keep and args.keep.exists():
        parser.error(f"--keep: {args.keep} exists")
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        verdicts = soak(args, folder)
    for name, (good, words) in verdicts.items():
        print(f"{name:10} {'ok    ' if good else 'FAILED'} {words}")
    raise SystemExit(not all(good for good, _ in verdicts.values()))


if __name__ == "__main__":
    main()
