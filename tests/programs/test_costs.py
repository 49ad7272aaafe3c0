"""tumble ctl top and trace, and the metrics and the page's route that tell the same."""
import json
import subprocess

import pytest

from harness import loose
from operating_harness import PROMTOOL, ctl, serve_game, spectate
from test_network import WEB, until
from web_harness import fetch

NAME = 'odd"\\\nname'
GAME = f"""local box, bell = workspace:find("Box"), Signal.new()
bell:connect(function() for _ = 1, 1000 do end end)
game.stepped:connect(function()
    bell:fire() bell:fire()
    box:setAttribute({json.dumps(NAME)}, ("%010d"):format(game.tick):rep(10))
    box.transparency = game.tick % 2 / 2
    workspace:find("News"):broadcast(("x"):rep(50))
end)"""
OBJECTS = [
    {"class": "Part", "name": "Box", "position": [20, 5, 0]},
    {"class": "RemoteEvent", "name": "News"},
    *(loose(f"Crate{n}", [2, 2, 2], [0, 1 + 2 * n, 0], canSleep=False) for n in range(3)),
]


@pytest.fixture
def server(serve, tmp_path):
    server = serve_game(serve, tmp_path, *WEB, "--budget", "200000", lua=GAME, objects=OBJECTS)
    watchers = [spectate(server) for _ in range(2)]
    until(lambda: server.status()["spectators"] == 2)
    yield server
    for watcher in watchers:
        watcher.kill()
        watcher.communicate()


def test_top_counts_each_handler_island_and_byte(server):
    def top():
        answer = json.loads(ctl(server, "top", "--seconds", 0.5, "--json").stdout)
        return {kind: {row["name"]: row for row in rows} for kind, rows in answer.items() if isinstance(rows, list)}

    # Until both have joined, they are sent other things.
    until(lambda: top()["attributes"].get(NAME, {}).get("perSecond") == 2 * 60)
    found = top()
    assert {name: row["perSecond"] for name, row in found["handlers"].items()} == {"game.lua:2": 120, "game.lua:3": 60}
    assert found["scripts"]["Game"]["ms"] == pytest.approx(sum(r["ms"] for r in found["handlers"].values()), abs=0.002)
    assert found["islands"]["Crate0"]["note"].startswith("3 bodies")
    # Beside what they hold, a field has a few bytes of framing.
    assert 0 < found["attributes"][NAME]["bytesPerSecond"] / 120 - 100 - len(NAME) < 8
    assert 0 < found["remotes"]["News"]["bytesPerSecond"] / 120 - 50 < 16
    assert found["properties"]["Part.transparency"]["perSecond"] == 120 and "Part" in found["classes"]
    assert 'odd"\\\\x0aname' in ctl(server, "top", "--seconds", 0.1).stdout
    assert ctl(server, "top", "--seconds", 61).returncode == 1 and server.get("/top")[0] == 401


def test_a_trace_nests_handlers_in_phases_and_those_in_ticks(server, tmp_path):
    assert ctl(server, "trace", tmp_path / "trace.json", "--seconds", 0.1).returncode == 0
    spans = [event for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"] if event["ph"] == "X"]
    stack, paths = [], []
    for span in sorted(spans, key=lambda span: (span["ts"], -span["dur"])):
        stack = [outer for outer in stack if outer["ts"] + outer["dur"] > span["ts"] + 1e-4]
        assert not stack or span["ts"] + span["dur"] < stack[-1]["ts"] + stack[-1]["dur"] + 1e-4
        stack.append(span)
        paths.append("/".join(outer["name"] for outer in stack))
    assert paths.count("tick/physics") == 6 and paths.count("tick/scripts/game.lua:3/game.lua:2") == 12


def test_the_games_own_names_are_only_for_those_with_a_key(server):
    key = json.loads(ctl(server, "top", "--seconds", 0.01, "--json").stdout)["pageKey"]
    token = server.token_file.read_text().strip()
    for wrong in {}, {"Authorization": f"Bearer {token}"}:
        assert fetch(server.site, "/costs", **wrong)[0] == 403
    assert fetch(server.admin, "/top", Authorization=f"Bearer {key}")[0] == 401

    def scrape(**headers):
        return fetch(server.admin, "/metrics", **headers)[1].decode()

    until(lambda: 'tumble_property_bytes_per_second{property="Part.transparency"}' in scrape())
    assert not any(word in scrape() for word in ("odd", "game.lua", "News", "Crate"))
    private = scrape(Authorization=f"Bearer {token}")
    assert r'{attribute="odd\"\\\nname"}' in private and 'tumble_handler_load_ratio{handler="game.lua:2"}' in private
    if PROMTOOL:
        assert subprocess.run([PROMTOOL, "check", "metrics"], input=private, text=True).returncode == 0
    until(lambda: b"game.lua:3" in fetch(server.site, "/costs", Authorization=f"Bearer {key}")[1])
