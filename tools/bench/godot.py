"""What 5,000 moving parts cost a frame of Godot: GODOT=... python3 tools/bench/godot.py BUILD PACKED

PACKED is what tools/pack-sdks wrote. Godot runs headless at 60 frames a second, so nothing is drawn."""
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PARTS = 5000
SCRIPT = """extends SceneTree
func _initialize():
    Engine.max_fps = 60
    var client = TumbleClient.new()
    client.address = OS.get_environment("ADDRESS")
    root.add_child(client)
    await client.joined
    await create_timer(3).timeout
    client.set_process(false)
    var times = []
    for i in 600:
        await process_frame
        var began = Time.get_ticks_usec()
        client._process(0)
        for child in client.view.get_children():
            if child is TumbleCamera: child._process(0)
        times.append((Time.get_ticks_usec() - began) / 1000.0)
    times.sort()
    var mean = times.reduce(func(sum, ms): return sum + ms) / 600
    print("the addon in a frame: mean %.2f ms, median %.2f, 99th percentile %.2f" % [mean, times[300], times[594]])
    quit()
"""


def main() -> None:
    build, packed = map(Path, sys.argv[1:3])
    objects: list[object] = [{"class": "Part", "size": [400, 2, 400], "position": [0, -1, 0]}]
    objects += [{"class": "Part", "size": [2, 2, 2], "position": [i % 70 * 5 - 175, 20, i // 70 * 5 - 175],
                 "anchored": False, "gravityScale": 0, "angularVelocity": [1, 2, 3]} for i in range(PARTS)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(packed / "godot/addons", folder / "addons")
        (folder / "project.godot").write_text("config_version=5\n")
        (folder / "bench.gd").write_text(SCRIPT)
        (folder / "world.json").write_text(json.dumps({"version": 1, "objects": objects}))
        godot = [os.environ["GODOT"], "--headless", "--path", name]
        subprocess.run([*godot, "--import"], capture_output=True)
        words = [str(build / "tumbled"), "--world", f"{name}/world.json", "--listen", "127.0.0.1:0", "--admin",
                 "127.0.0.1:0", "--threads", "1", "--budget", "1000000"]
        with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
            assert server.stderr
            address = next(found[1] for line in server.stderr if (found := re.search(r"udp://(\S+),", line)))
            subprocess.run([*godot, "--script", "bench.gd"], env={**os.environ, "ADDRESS": address}, timeout=120)
            server.terminate()


if __name__ == "__main__":
    main()
