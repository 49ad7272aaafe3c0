"""The sample game, played with a keyboard, with fingers and with a gamepad."""
import math
import time

import pytest

from browser_harness import until
from harness import ROOT
from test_network import WEB

MARKUP = "<img src=x onerror=alert(1)>"
# Walks toward a point until it sits. It runs in the page, whose frames come sooner than a driver's answers.
WALK = """(x, z) => new Promise((done) => {
    const hold = (code, down) => document.body.dispatchEvent(
        new KeyboardEvent(down ? 'keydown' : 'keyup', { code, key: code, bubbles: true }));
    const timer = setInterval(() => {
        const { pose, properties } = client.character, over = properties.mode === 'seated';
        viewer.camera.yaw = Math.atan2(pose[0] - x, pose[2] - z);
        hold('KeyW', !over);
        if (over) clearInterval(timer), done();
    }, 16);
})"""


@pytest.fixture
def course(serve):
    return serve("--world", ROOT / "configs/course/course.json", *WEB, "--guests", "--drain", "1")


def place(browser):
    return browser.ask("[...client.character.pose]")[:3]


def has_character(browser):
    return browser.ask("Boolean(client.own?.grounded)")


def test_with_the_keyboard(browser, course):
    browser.visit(course.site, f"play={MARKUP}", draws=False)
    until(lambda: has_character(browser) and MARKUP in browser.text("boards"))
    assert browser.ask("document.querySelectorAll('#boards .own').length") == 1
    browser.execute_script("window.told = []; new MutationObserver(() => told.push(news.textContent))"
                           ".observe(news, { childList: true })")
    browser.key("KeyW", True)
    until(lambda: "Go!" in browser.execute_script("return told.join()"))
    until(lambda: "0 / 7" in browser.text("boards"))
    browser.key("KeyW", False)
    heading = browser.ask("viewer.camera.yaw")
    until(lambda: math.dist(place(browser), [-40, 6.9, 120]) > 15)
    browser.ask("void (viewer.camera.yaw += 2)")

    def restart():
        browser.tap("KeyR")
        return "0 / 7" not in browser.text("boards") and math.dist(place(browser), [-40, 6.9, 120]) < 0.2

    until(restart)
    until(lambda: abs(browser.ask("viewer.camera.yaw") - heading) < 0.01)

    browser.ask(f"({WALK})(-24, 128)")
    until(lambda: "steer" in browser.text("hints"))
    start = place(browser)
    browser.key("KeyW", True)
    until(lambda: math.dist(place(browser), start) > 10)
    browser.key("KeyW", False)
    assert browser.errors() == []
    course.process.terminate()
    until(lambda: "Not connected" in browser.text("notice") and browser.text("boards") == "")


def test_panels_give_the_keys_back_and_a_slip_ends_no_run(browser, course):
    browser.resize(1000, 700)
    browser.visit(course.site, draws=False)
    browser.find_element("id", "name").send_keys("Ada")
    browser.execute_script("swap.click(); swap.click()")
    until(lambda: has_character(browser))
    time.sleep(1)
    browser.tap("Enter")
    until(lambda: "again" in browser.text("swap"))
    assert browser.ask("client.character.name") == "Ada"

    browser.tap("Digit3")
    slider = browser.find_element("id", "latency")
    until(slider.is_displayed)
    slider.click()
    until(lambda: browser.ask("client.stats.roundTrip") > 0.3)
    latency, start = slider.get_property("value"), place(browser)
    browser.key("ArrowRight", True)
    until(lambda: math.dist(place(browser), start) > 2)
    browser.key("ArrowRight", False)
    assert slider.get_property("value") == latency
    browser.tap("Digit3")
    until(lambda: browser.ask("client.stats.roundTrip") < 0.2)

    browser.tap("KeyH")
    browser.find_element("id", "unhide").click()
    assert browser.find_element("id", "swap").is_displayed()
    user = browser.ask("String(client.character.properties.userId)")
    browser.visit(course.site, "play", draws=False)
    until(lambda: has_character(browser))
    assert browser.ask("[client.character.name, String(client.character.properties.userId)]") == ["Ada", user]


def test_on_a_phone(browser, other, course):
    other.visit(course.site, f"play={'W' * 40}", draws=False)
    browser.resize(390, 720, phone=True)
    browser.visit(course.site, draws=False)
    until(lambda: "WWW" in browser.text("boards"))

    def press(selector):
        x, y = browser.middle(selector)
        assert browser.execute_script(f"return document.elementFromPoint({x}, {y}).closest('{selector}')")
        browser.touch("Start", (x, y))

    press("#swap")
    browser.touch("End")
    until(lambda: has_character(browser) and browser.find_element("id", "jump").is_displayed())
    start, heading = place(browser), browser.ask("viewer.camera.yaw")
    press("#jump")
    until(lambda: place(browser)[1] > start[1] + 2)
    browser.touch("End")

    x, y = browser.middle("#stick")
    press("#stick")
    browser.touch("Move", (x, y - 50))
    until(lambda: "0 / 7" in browser.text("boards"))
    browser.touch("Start", (x, y - 50), (200, 400))
    browser.touch("Move", (x, y - 50), (300, 400))
    browser.touch("End")
    until(lambda: browser.ask("viewer.camera.yaw") < heading - 0.2)
    cells = "[...document.querySelectorAll('#boards td, #buttons button')].map((each) => each.getBoundingClientRect())"
    assert all(0 <= box["left"] and box["right"] <= 390 and box["bottom"] <= 720 for box in browser.ask(cells))


def test_with_a_gamepad(browser, course):
    browser.visit(course.site, "play=Ada", draws=False)
    until(lambda: has_character(browser))
    start, heading = place(browser), browser.ask("viewer.camera.yaw")
    browser.execute_script(
        "navigator.getGamepads = () => [null, { axes: [1, 0, 0.5, 0], buttons: [{ pressed: true }] }]")
    until(lambda: place(browser)[1] > start[1] + 2 and math.dist(place(browser)[::2], start[::2]) > 4)
    assert browser.ask("viewer.camera.yaw") < heading


def test_the_duel_with_the_games_own_keys_and_a_local_scripts_flashes(browser, serve):
    duel = serve("--world", ROOT / "configs/examples/duel.json", *WEB, "--guests", "--drain", "1")
    browser.visit(duel.site, "play=Ada")
    until(lambda: has_character(browser) and "swap weapon" in browser.text("hints"))
    assert browser.ask("client.limbs(client.character).length") == 6
    assert browser.ask("client.tracks(client.character).map(({ name }) => name).at(-1)") == "hold"
    assert browser.ask("client.raycast([0, 4.4, 0], [0, 0, -9]).limb") == "Head"
    assert browser.ask("client.overlap({ position: [0, 4, -6], radius: 1, hitCharacters: true })[0].name") == "Dummy"
    browser.ask("void (window.made = [], client.on('added', ({ name }) => made.push(name)))")
    browser.tap("KeyQ")
    until(lambda: browser.ask("client.character.properties.tool?.name") == "Gun")

    def shoot():
        browser.tap("KeyF")
        return "Flash" in browser.ask("made")

    until(shoot)
    assert not browser.errors()
