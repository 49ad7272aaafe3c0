"""What a frame costs the viewer while 10,000 parts all move. Run it with the Python that has python3-selenium."""
import importlib
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests/programs"))
harness = importlib.import_module("viewer_harness")

FRAMES = 300
SOURCE = """workspace.gravity = 0
for i = 0, 9999 do
    workspace:add("Part", { anchored = false, size = Vector3.one, angularVelocity = Vector3.new(1, 2, i % 3),
        position = Vector3.new(i % 25, i // 25 % 16, i // 400) * 4, color = ("#%06x"):format(i * 1600) })
end"""
# The camera looks away, so that a software renderer does not hold the frames up. The page's work is the same.
MEASURE = """(async () => {
    const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];
    const timed = (object, name, times = [], work = object[name]) => {
        object[name] = (...given) => {
            const start = performance.now();
            work.apply(object, given);
            times.push(performance.now() - start);
        };
        return times;
    };
    const taking = timed(viewer, "take"), drawing = timed(viewer.stage, "draw"), moved = [];
    while (taking.length < %d) await new Promise((done) => setTimeout(done, 100)), moved.push(viewer.frame.poses[1]);
    return [taking.length, median(moved), median(taking), median(drawing), viewer.stage.renderer.info.render.calls];
})()"""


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
        browser.visit(viewer.site, "quality=low&shadows=0&camera=0,200,0,0,80")
        before = processor_ms(viewer.pid)
        frames, moved, taking, drawing, calls = browser.ask(MEASURE % FRAMES)
        print(f"{moved} poses a frame, in {calls} draw calls")
        print(f"tumble view: {(processor_ms(viewer.pid) - before) / frames:.1f} ms of processor time a frame")
        print(f"the page: {taking:.1f} ms to take a frame in and {drawing:.1f} ms to submit it, as medians")


if __name__ == "__main__":
    main()
