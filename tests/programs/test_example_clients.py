"""The clients of examples/, built and run from an installation against a real daemon."""
import json
import os
import re
import subprocess
import sys

import pytest

from harness import ROOT, floor, loose, near
from install_harness import needs_a_plain_library

WORLD = [floor(), loose("Crate", [2, 2, 2], [-9, 1, 4])]
SHARED = "cc {examples}/c/client.c -o client $(pkg-config --cflags --libs tumble-client) && ./client"
# With a function of the game's own that has the name of one inside the library.
STATIC = """echo 'void memory_new(void) { __builtin_trap(); }' > clash.c
    cc {examples}/c/client.c clash.c -o client $(pkg-config --static --cflags --libs tumble-client |
        sed s/-ltumble-client/-l:libtumble-client.a/)
    LD_LIBRARY_PATH= ./client"""
PYTHON = f"{sys.executable} {{examples}}/python/client.py"
CLIENTS = [pytest.param(SHARED, "C", id="shared"), pytest.param(STATIC, "C", id="static"),
           pytest.param(PYTHON, "Python", id="python", marks=needs_a_plain_library)]


@pytest.mark.parametrize("command, name", CLIENTS)
def test_a_client_joins_walks_and_sees_the_world(installed, serve, tmp_path, command, name):
    (tmp_path / "world.json").write_text(json.dumps({"version": 1, "objects": WORLD}))
    server, command = serve("--world", tmp_path / "world.json"), command.replace("{examples}", str(installed.examples))
    lines = installed.output(f"{command} {server.game} 1", tmp_path).splitlines()
    places = {what: list(map(float, at.split())) for what, at in (line.split(" at ") for line in lines[1:])}
    assert lines[0] == "joined" and set(places) == {"Part Floor", "Part Crate", f"Character {name}"}
    assert places["Part Floor"] == [0, -1, 0] and places["Part Crate"] == pytest.approx([-9, 1, 4], abs=0.05)
    x, y, z = places[f"Character {name}"]
    assert x > 2 and z == 0
    near("the height of its centre", y, 2.5, 0.05)

    refused = installed.shell(f"{command} nowhere", tmp_path)
    assert refused.returncode == 1 and "expected HOST:PORT" in refused.stderr


@pytest.fixture
def display():
    readable, writable = os.pipe()
    with subprocess.Popen(["Xvfb", "-displayfd", str(writable), "-nolisten", "tcp", "-screen", "0", "800x450x24"],
                          pass_fds=[writable]) as screen, open(readable) as number:
        os.close(writable)
        try:
            yield ":" + number.readline().strip()
        finally:
            screen.terminate()


@needs_a_plain_library
def test_love_plays_a_lap_of_the_flat_level(installed, serve, display, tmp_path):
    server = serve("--world", ROOT / "configs/examples/level_2d.json")
    screen = installed.output(f"""cp -r {installed.examples}/love game; cd game
        cp {installed.prefix}/include/tumble_client_ffi.h .
        mv main.lua game.lua; cp {ROOT}/tests/programs/love_player.lua main.lua
        exec love . {server.game}""", tmp_path, DISPLAY=display, XDG_DATA_HOME=str(tmp_path), SDL_VIDEODRIVER="x11")
    assert re.search(r"^Coins: [1-9]\d* +Laps: [1-9]", screen, re.M), screen
    sky, player, grass, cliff = "#9cc8f0", "#3048c0", "#58a84c", "#8a6442"
    assert re.search(f"^{sky}.*{player}.*{grass}.*{cliff}$", screen, re.M)
