"""Forts on a phone, an operator's panels, and the page of a new project."""
import json

from browser_harness import until
from harness import ROOT, TUMBLE
from operating_harness import ctl
from test_network import WEB, run

MARKUP = "<b>ahoy</b>"


def tap(browser, selector):
    browser.touch("Start", browser.middle(selector))
    browser.touch("End")


def test_forts_on_a_phone_has_a_shop_chat_tools_and_panels(browser, serve, tmp_path):
    server = serve("--world", ROOT / "configs/forts/world.json", *WEB, "--admin-token-file", tmp_path / "token")
    server.token_file = tmp_path / "token"
    key = json.loads(ctl(server, "top", "--seconds", 0.01, "--json").stdout)["pageKey"]
    browser.resize(390, 700, phone=True)
    browser.visit(server.site, f"play=Ada#costs={key}", draws=False)
    until(lambda: "Shop" in browser.text("requests") and "sword or bomb" in browser.text("keys"))
    tap(browser, "#requests summary")
    until(lambda: "Bombs" in browser.text("requests"))
    tap(browser, "#requests button")
    until(lambda: browser.ask("client.player.getAttribute('bombs')") == 5)
    browser.find_element("css selector", "#requests input").send_keys(MARKUP + "\n")
    until(lambda: f"Ada: {MARKUP}" in browser.text("news"))
    tap(browser, "#keys button")
    until(lambda: browser.ask("client.character.properties.tool?.name") == "Bomb")

    until(lambda: "boats.lua:4" in browser.text("costs"))
    assert key not in browser.current_url
    browser.tap("Digit5")
    ctl(server, "lua", "Players:getPlayers()[1].character:applyImpulse(Vector3.new(40, 0, 0))")
    until(lambda: "Ada" in browser.text("corrections"))
    assert browser.errors() == []


def test_a_new_projects_own_page_plays_its_game(browser, serve, tmp_path):
    assert run(TUMBLE, "new", tmp_path / "game").returncode == 0
    browser.resize(240, 160)
    browser.get(f"http://{serve(tmp_path / 'game/server.json', *WEB).site}/?name=Ada")
    until(lambda: browser.text("scores") == "Ada: 0")
    browser.key("KeyW", True)
    until(lambda: browser.text("scores") == "Ada: 1")
    assert browser.errors() == []
