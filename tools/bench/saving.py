"""What --save and --record cost a tick: python3 tools/bench/saving.py BUILD [SECONDS]"""
import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

SIZES = [(1000, 200), (50000, 1000), (500000, 1000)]  # anchored and moving parts


def write_world(path: Path, anchored: int, moving: int) -> None:
    objects: list[object]
    objects = [{"class": "Part", "position": [n % 1000 * 5, 0, n // 1000 * 5]} for n in range(anchored)]
    objects += [{"class": "Part", "position": [n * 9, 50, 0], "anchored": False, "gravityScale": 0,
                 "angularVelocity": [1, 2, 3]} for n in range(moving)]
    path.write_text(json.dumps({"version": 1, "objects": objects}))


def serve(build: Path, world: Path, seconds: float, flags: list[str]) -> str:
    words = [str(build / "tumbled"), "--world", str(world), "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0",
             "--threads", "1", "--log-level", "debug", *flags]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+/status", line)))
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        time.sleep(2)
        before = json.load(direct.open(url))
        time.sleep(seconds)
        status = json.load(direct.open(url))
        server.terminate()
        log = server.stderr.read()
    saves = re.findall(r"saved .* in (\S+) s, (\S+) ms of it in the fork", log)
    text = f"tick p50 {status['tickMs']['p50']:.2f} ms, max {status['tickMs']['max']:.2f} ms, "
    text += f"{status['lateTicks'] - before['lateTicks']} late"
    if saves:
        forks = sorted(float(fork) for _, fork in saves)
        text += f"; {len(saves)} saves, quickest {min(float(whole) for whole, _ in saves):.2f} s"
        text += f", fork p50 {forks[len(forks) // 2]:.1f} ms, max {forks[-1]:.1f} ms"
    return text


def main() -> None:
    build, seconds = Path(sys.argv[1]), float(sys.argv[2]) if len(sys.argv) > 2 else 10
    for anchored, moving in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            world, save = Path(folder, "world.json"), Path(folder, "save.json")
            write_world(world, anchored, moving)
            print(f"{anchored} anchored and {moving} moving parts")
            print("  plain:   ", serve(build, world, seconds, []))
            print("  --record:", serve(build, world, seconds, ["--record", f"{folder}/match.rec"]))
            print("  --save:  ", serve(build, world, seconds, ["--save", str(save), "--save-interval", "1"]),
                  f"; {save.stat().st_size / 1e6:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
