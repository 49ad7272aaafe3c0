"""The libraries for other systems. Each is linked with a program, which plays if it can run here."""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from conftest import program
from harness import ROOT, TUMBLE
from operating_harness import serve_game
from test_network import run

sys.path.insert(0, str(ROOT / "tools/bench"))
import worlds as benchmark_worlds  # noqa: E402

# zig's target, and what runs its programs here.
PLATFORMS = {
    "linux-x64": ("x86_64-linux-gnu.2.28", ["env"]),
    "linux-arm64": ("aarch64-linux-gnu.2.28", ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]),
    "win-x64": ("x86_64-windows-gnu", ["wine"]),
    "osx-x64": ("x86_64-macos.11.0", None),
    "osx-arm64": ("aarch64-macos.11.0", None),
}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_player_is_predicted_without_corrections(serve, tmp_path, platform):
    target, runner = PLATFORMS[platform]
    zig = program("ZIG", "zig")
    subprocess.run([ROOT / "tools/pack-sdks", tmp_path], check=True, env={**os.environ, "PLATFORMS": platform})
    [library] = (tmp_path / "csharp/Plugins" / platform).iterdir()
    # On Windows a program asks for the name that the library was built under.
    shutil.copy(library, tmp_path / ("lib" + library.name.removeprefix("lib")))
    subprocess.run([zig, "cc", "-target", target, "-I", ROOT / "client", Path(__file__).with_name("walker.c"), library,
                    "-o", tmp_path / "walker.exe"], check=True)
    if not runner or not shutil.which(runner[0]):
        pytest.skip(f"only linked, not run: nothing here runs programs for {platform}")
    run(TUMBLE, "token", "--new-key", tmp_path / "key")
    flags = "--token-key", tmp_path / "key", "--server-id", "s"
    server = serve_game(serve, tmp_path, *flags, lua="")
    token = run(TUMBLE, "token", *flags, "--user-id", 1, "--name", "Far").stdout.strip()
    settings = {"LD_LIBRARY_PATH": tmp_path, "WINEPREFIX": tmp_path / "wine", "WINEDEBUG": "-all"}
    played = subprocess.run([*runner, tmp_path / "walker.exe", server.game.replace("127.0.0.1", "localhost"), token],
                            stdout=subprocess.PIPE, timeout=300, env={**os.environ, **settings})
    report = json.loads(played.stdout)
    assert (report["closed"], report["corrections"]) == ("", 0) and report["x"] > 10


def test_arm_gives_the_same_hashes(tmp_path):
    program("ZIG", "zig"), program("QEMU", "qemu-aarch64")
    subprocess.run([ROOT / "tools/pack-sdks", tmp_path], check=True, env={**os.environ, "PLATFORMS": "linux-arm64"})
    build, cross = ROOT / "build-sdk/hash-arm64", ROOT / "build-sdk/linux-arm64/cross.ini"
    subprocess.run(["meson", "setup", "--reconfigure", build, ROOT, "--cross-file", cross, "--wrap-mode=forcefallback",
                    "-Dserver=false", "-Dworld_hash=true", "-Ddebug=false"], check=True)
    subprocess.run(["ninja", "-C", build, "tests/wasm/hash"], check=True)
    worlds = [ROOT / "configs/demo.json", ROOT / "configs/course/course.json", *ROOT.glob("configs/examples/*.json")]
    for make in benchmark_worlds.WORLDS:
        worlds.append(tmp_path / f"{make.__name__}.json")
        worlds[-1].write_text(json.dumps({"version": 1, "objects": make(0.1, Random(1))}))
    native = [run(TUMBLE, "sim", world, "--ticks", 120, "--quiet").stdout.splitlines()[-1] for world in worlds]
    foreign = subprocess.check_output([*PLATFORMS["linux-arm64"][1], build / "tests/wasm/hash", "120", *worlds])
    assert foreign.decode().split() == [json.loads(line)["summary"]["hash"] for line in native]
