"""A daemon, `tumble view` in front of it, and headless Chromium in front of that."""
import contextlib
import http.client
import io
import json
import re
import subprocess
import time

from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from harness import TUMBLE, TUMBLED


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@contextlib.contextmanager
def running(words, **options):
    with subprocess.Popen(list(map(str, words)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            status = process.wait(60)
    assert status == 0


@contextlib.contextmanager
def serving(folder, world, *flags):
    """`world` is a path, or what to write into a file. Gives the daemon, whose `game` is its address."""
    if isinstance(world, dict):
        (folder / "world.json").write_text(json.dumps({"version": 1, **world}))
        world = folder / "world.json"
    log = folder / "daemon.log"
    words = [TUMBLED, "--world", world, "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--drain", 1, *flags]
    with log.open("w") as to, running(words, stderr=to) as daemon:
        until(lambda: "udp://" in log.read_text() or daemon.poll() is not None)
        assert daemon.poll() is None, log.read_text()
        daemon.game = re.search(r"udp://([\d.:]+)", log.read_text())[1]
        yield daemon


@contextlib.contextmanager
def viewer_of(game, *flags):
    """Gives the process, whose `site` is the page's HOST:PORT. It runs far from the checkout."""
    with running([TUMBLE, "view", game, "--listen", "127.0.0.1:0", *flags], stdout=subprocess.PIPE, cwd="/") as viewer:
        viewer.site = re.search(r"http://([\d.:]+)/", viewer.stdout.readline())[1]
        yield viewer


@contextlib.contextmanager
def viewing(game, *flags):
    with viewer_of(game, *flags) as viewer:
        yield viewer.site


def fetch(site, path, body=None, **headers):
    with contextlib.closing(http.client.HTTPConnection(site, timeout=60)) as connection:
        names = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", path, body, names)
        answer = connection.getresponse()
        return answer.status, answer.read(), answer.headers


class Browser(webdriver.Chrome):
    def __init__(self, width=640, height=360):
        options = webdriver.ChromeOptions()
        for flag in ["--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--use-angle=swiftshader",
                     "--enable-unsafe-swiftshader", "--no-proxy-server", "--disable-background-networking",
                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
        options.ignore_local_proxy_environment_variables()
        super().__init__(service=Service("/usr/bin/chromedriver"), options=options)
        self.set_script_timeout(120)
        self.resize(width, height)

    def resize(self, width, height, scale=1):
        metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def visit(self, site, query=""):
        self.get(f"http://{site}/?{query}")
        until(lambda: self.ask("viewer.framed"))

    def ask(self, expression):
        """The expression may use `viewer`, and `named(name)` for an instance."""
        return self.execute_script(
            "return import('/main.js').then(({ viewer }) => { const named = (name) => "
            "[...viewer.world.instances.values()].find((each) => each.properties.name === name); "
            f"return {expression}; }})"
        )

    def text(self, id):
        return self.execute_script("return document.getElementById(arguments[0]).innerText", id)

    def key(self, code, down):
        event = {"type": "keyDown" if down else "keyUp", "code": code, "key": code.removeprefix("Key").lower()}
        self.execute_cdp_cmd("Input.dispatchKeyEvent", event)

    def tap(self, code):
        self.key(code, True)
        self.key(code, False)

    def mouse(self, kind, x, y):
        event = {"type": f"mouse{kind}", "x": x, "y": y, "button": "left", "buttons": 1, "clickCount": 1}
        self.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    def picture(self):
        """Of a frame that is begun after the call. Drawing is held meanwhile, or a slow machine would time out."""
        before = self.ask("viewer.stage.pace.drawnAt")
        until(lambda: self.ask("viewer.stage.pace.drawnAt") > before)
        self.ask("void (viewer.stage.draw = () => null)")
        until(lambda: self.ask("viewer.stage.pace.fences.length") == 0)
        png = self.get_screenshot_as_png()
        self.ask("delete viewer.stage.draw")
        return Image.open(io.BytesIO(png)).convert("RGB")

    def errors(self):
        return [line["message"] for line in self.get_log("browser") if "GPU stall" not in line["message"]]
