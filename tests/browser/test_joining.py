"""Browsers beside ENet clients, on each transport, and what a bad network or a hidden tab does to them."""
import contextlib
import math
import subprocess

import pytest

from browser_harness import ADDRESS, until
from operating_harness import lua, serve_game
from test_network import watch_until
from web_harness import viewing

needs_a_network = pytest.mark.skipif(not ADDRESS, reason="needs a network namespace; see isolate.sh")


@pytest.fixture
def server(serve, tmp_path):
    return serve_game(serve, tmp_path, "--web", f"{ADDRESS or '127.0.0.1'}:0", "--guests", "--timeout", "2")


@contextlib.contextmanager
def udp_blocked(server):
    rule = ["pref", "5", "ipproto", "udp", "dport", server.site.split(":")[1], "blackhole"]
    subprocess.run(["ip", "rule", "add", *rule], check=True)
    try:
        yield
    finally:
        subprocess.run(["ip", "rule", "del", *rule], check=True)


def join(browser, site, name):
    browser.visit(site, f"play={name}", draws=False)
    until(lambda: browser.ask("Boolean(client.own?.predicted)"))
    browser.ask("void (window.first = client.character)")


def sees_move(browser, name):
    def place():
        return browser.ask(f"[...named('{name}')?.pose ?? []].slice(0, 3)")

    start = until(place)
    return until(lambda: math.dist(place(), start) > 3)


def still_plays(browser):
    """The server moves the character that it had at first."""
    start = browser.ask("first.poseAt()[2]")
    browser.key("KeyW", True)
    until(lambda: abs(browser.ask("first.poseAt()[2]") - start) > 3)
    browser.key("KeyW", False)
    return browser.ask("client.character === first")


@pytest.mark.parametrize("transport", [pytest.param("webrtc", marks=needs_a_network), "websocket"])
def test_two_pages_and_an_enet_client_see_each_other_move(browser, other, server, transport):
    other.resize(390, 720, phone=True)
    blocks = transport == "websocket" and ADDRESS
    with udp_blocked(server) if blocks else contextlib.nullcontext():
        join(browser, server.site, "Ada")
        join(other, server.site, "Bo")
        with server.client("bots", "--count", 1, "--seconds", 120) as bot:
            try:
                assert sees_move(browser, "Bot1") and sees_move(other, "Bot1")
            finally:
                bot.terminate()
        for mover, watcher, name in (browser, other, "Ada"), (other, browser, "Bo"):
            start = mover.ask("first.pose[2]")
            mover.key("KeyW", True)
            assert sees_move(watcher, name)
            watch_until(server, lambda line: abs(line["characters"][name]["position"][2] - start) > 3)
            mover.key("KeyW", False)
            if ADDRESS:
                until(lambda: mover.ask("client.transport") == transport)
    assert browser.errors() == other.errors() == []


@needs_a_network
def test_a_player_whose_udp_is_cut_goes_on_by_websocket(browser, server):
    join(browser, server.site, "Ada")
    until(lambda: browser.ask("client.transport") == "webrtc")
    with udp_blocked(server):
        until(lambda: browser.ask("client.transport") == "websocket")
        assert still_plays(browser)


def test_a_frozen_tab_gets_its_player_back_and_a_kicked_one_stays_away(browser, server):
    join(browser, server.site, "Ada")
    browser.execute_cdp_cmd("Page.setWebLifecycleState", {"state": "frozen"})
    until(lambda: server.status()["players"] == 0)
    browser.execute_cdp_cmd("Page.setWebLifecycleState", {"state": "active"})
    browser.execute_cdp_cmd("Emulation.setFocusEmulationEnabled", {"enabled": True})
    assert still_plays(browser)

    lua(server, 'Players:getPlayers()[1]:kick("be nice")')
    until(lambda: "kicked" in browser.text("notice") and "be nice" in browser.text("notice"))
    kicked_at = server.status()["tick"]
    until(lambda: server.status()["tick"] > kicked_at + 300)
    assert server.status()["players"] == 0


def test_the_page_plays_through_tumble_view(browser, serve, tmp_path):
    with viewing(serve_game(serve, tmp_path).game) as site:
        join(browser, site, "Ada")
        assert still_plays(browser)


def test_the_page_follows_a_transfer_as_the_same_guest(browser, serve, tmp_path):
    flags = "--web", f"{ADDRESS or '127.0.0.1'}:0", "--guests", "--data", tmp_path / "game.db"
    lobby, match = (serve_game(serve, tmp_path, *flags) for _ in range(2))
    join(browser, lobby.site, "Ada")
    lua(lobby, f"local p = Players:find('Ada') p.data.coins = 7 p:sendTo('{match.site}')")
    until(lambda: lua(match, "Players:find('Ada') and Players:find('Ada').data.coins") == "7")
    assert match.site in browser.current_url and "guest" not in browser.current_url
