"""What a frame costs the page while 10,000 parts all move. Run it with the Python that has python3-selenium."""
import importlib
import json
import sys
import tempfile
import time
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parents[2] / "tests" / folder) for folder in ("browser", "programs")]
browsers, servers = importlib.import_module("browser_harness"), importlib.import_module("test_network")

FRAMES = 200
SOURCE = """workspace.gravity = 0
for i = 0, 9999 do
    workspace:add("Part", { anchored = false, size = Vector3.one, angularVelocity = Vector3.new(1, 2, i % 3),
        position = Vector3.new(i % 25, i // 25 % 16, i // 400) * 4, color = ("#%06x"):format(i * 1600) })
end"""
COUNT = """new Promise((done) => {
    const draw = viewer.stage.draw;
    let frames = 0;
    viewer.stage.draw = (...given) => {
        draw.apply(viewer.stage, given);
        if (++frames === %d) done(viewer.stage.renderer.info.render.calls);
    };
})"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, browsers.Browser(320, 180) as browser:
        world = Path(folder, "world.json")
        world.write_text(json.dumps({"version": 1, "objects": [{"class": "Script", "source": SOURCE}]}))
        server = servers.Server(Path(folder, "log"), ["--world", world, "--budget", "1000000", *servers.WEB], {})
        try:
            # The camera looks away, so that a software renderer has no pixels to fill. The page's work is the same.
            browser.visit(server.wait_until_up().site, "camera=0,200,0,0,80")
            browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
            began = time.monotonic()
            calls = browser.ask(COUNT % FRAMES)
            rate = FRAMES / (time.monotonic() - began)
            listed = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        finally:
            server.process.kill()
    seconds = next(each["value"] for each in listed if each["name"] == "TaskDuration")
    print(f"{1000 * seconds / FRAMES:.1f} ms of the page's thread for each frame, in {calls} draw calls, "
          f"at {rate:.0f} frames a second")


if __name__ == "__main__":
    main()
