"""Headless Chromium in front of a daemon's page."""
import io
import os
import shutil
import time

from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

# Of the interface that isolate.sh made, if it could.
ADDRESS = os.environ.get("TEST_ADDRESS")


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Browser(webdriver.Chrome):
    def __init__(self, width=640, height=360):
        options = webdriver.ChromeOptions()
        for flag in ["--headless=new", "--disable-dev-shm-usage", "--use-angle=swiftshader",
                     "--enable-unsafe-swiftshader", "--no-proxy-server", "--disable-background-networking",
                     f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE {ADDRESS}"]:
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
        options.ignore_local_proxy_environment_variables()
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)
        self.set_script_timeout(120)
        self.resize(width, height)

    def resize(self, width, height, phone=False):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": phone}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone, "maxTouchPoints": 5})

    def visit(self, site, query="", draws=True):
        """A machine without a GPU draws too few frames to steer by."""
        self.get(f"http://{site}/?quality=low&shadows=0&{query}")
        if not draws:
            self.ask("void (viewer.stage.draw = () => null)")
        until(lambda: self.ask("client.state") == "joined")

    def ask(self, expression):
        """The expression may use `viewer`, its `client`, and `named(name)` for an instance."""
        return self.execute_script(
            "return import('/tumble-page.js').then(({ viewer }) => { const { client } = viewer, "
            "named = (name) => client.instances.find((each) => each.name === name && each.inWorkspace);"
            f"return {expression}; }})"
        )

    def box(self, selector):
        return self.execute_script("return document.querySelector(arguments[0]).getBoundingClientRect()", selector)

    def middle(self, selector):
        box = self.box(selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def touch(self, kind, *points):
        fingers = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(points)]
        self.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})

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
