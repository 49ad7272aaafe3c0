"""What a frame costs the viewer while 10,000 parts all move. Run it with the Python that has python3-selenium."""
import importlib
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests/programs"))
harness = importlib.import_module("viewer_harness")

FRAMES = 200
SOURCE = """workspace.gravity = 0
for i = 0, 9999 do
    workspace:add("Part", { anchored = false, size = Vector3.one, angularVelocity = Vector3.new(1, 2, i % 3),
        position = Vector3.new(i % 25, i // 25 % 16, i // 400) * 4, color = ("#%06x"):format(i * 1600) })
end"""
COUNT = """new Promise((done) => {
    const take = viewer.take;
    let frames = 0, poses = 0;
    viewer.take = (frame) => {
        take.call(viewer, frame);
        poses += frame.poses[1];
        if (++frames === %d) done([poses / frames, viewer.stage.renderer.info.render.calls]);
    };
})"""


def processor_ms(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()
    return 1000 * (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    world = {"objects": [{"class": "Script", "source": SOURCE}]}
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.serving(Path(folder), world, "--budget", 1000000) as daemon,
        harness.viewer_of(daemon.game) as viewer,
        harness.Browser(320, 180) as browser,
    ):
        # The camera looks away, so that a software renderer does not hold the frames up. The page's work is the same.
        browser.visit(viewer.site, "quality=low&shadows=0&camera=0,200,0,0,80")
        browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        before = processor_ms(viewer.pid)
        poses, calls = browser.ask(COUNT % FRAMES)
        listed = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        metrics = {each["name"]: each["value"] for each in listed}
        print(f"{poses:.0f} poses a frame, in {calls} draw calls. Processor time for each frame:")
        print(f"tumble view: {(processor_ms(viewer.pid) - before) / FRAMES:.1f} ms")
        print(f"the page's thread: {1000 * metrics['TaskDuration'] / FRAMES:.1f} ms")


if __name__ == "__main__":
    main()
