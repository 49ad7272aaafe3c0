"""How long a level takes to import and to start on: python3 tools/bench/importing.py BUILD [FACTOR ...]

At factor 1 it has 5,000 nodes, each with a concave mesh of its own of 200 triangles. Each time is the best of three."""
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests/programs"))
from scene_harness import Scene, torus  # type: ignore[import]  # noqa: E402


def write_scene(path: Path, nodes: int) -> None:
    scene = Scene()
    for i in range(nodes):
        mesh = scene.mesh(torus(1, 0.2 + 0.3 * i / nodes, 10, 10))
        scene.node(f"Rock{i}", mesh=mesh, translation=[i % 200 * 4, 0, i // 200 * 4])
    path.write_bytes(scene.glb())


def start_server(build: Path, world: Path) -> float:
    words = [str(build / "tumbled"), "--world", str(world), "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"]
    began = time.monotonic()
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr and any("serving" in line for line in server.stderr)
        took = time.monotonic() - began
        server.kill()
    return took


def import_scene(build: Path, scene: Path) -> float:
    """Into a new folder each time, so that every file is written."""
    out = Path(tempfile.mkdtemp(dir=scene.parent), "level.json")
    began = time.monotonic()
    subprocess.run([build / "tumble", "import", scene, "--out", out], check=True, capture_output=True)
    return time.monotonic() - began


def best(measure: Callable[[Path, Path], float], build: Path, path: Path) -> float:
    return min(measure(build, path) for _ in range(3))


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    for factor in map(int, sys.argv[2:] or ["1", "10"]):
        with tempfile.TemporaryDirectory() as folder:
            scene = Path(folder, "level.glb")
            write_scene(scene, 5000 * factor)
            importing = best(import_scene, build, scene)
            starting = best(start_server, build, next(Path(folder).glob("*/level.json")))
        print(f"{factor} million triangles, {5000 * factor} nodes: import {importing:.1f} s, start {starting:.2f} s")


if __name__ == "__main__":
    main()
