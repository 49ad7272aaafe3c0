"""`tumble ctl`, and the guarded routes behind it."""
import http.client
import json
import random
import subprocess

import pytest

from harness import TUMBLE, TUMBLED, loose
from operating_harness import ctl, logged, lua, metric, serve_game, spectate
from test_network import LOOPBACK, run, until

GUARDED = [("GET", "/players"), ("GET", "/tree"), ("GET", "/data"), ("GET", "/data/export"), ("GET", "/bans")]
GUARDED += [("GET", "/top"), ("GET", "/trace")]
GUARDED += [("POST", path) for path in ("/kick", "/lua", "/reload", "/save", "/drain", "/ban", "/unban")]
GUARDED += [("POST", f"/data/{action}") for action in ("set", "erase", "backup")]


def call(server, method, path, body=None, authorization=None):
    connection = http.client.HTTPConnection(server.admin, timeout=60)
    authorization = f"Bearer {server.token_file.read_text().strip()}" if authorization is None else authorization
    connection.request(method, path, body, {"Authorization": authorization} if authorization else {})
    with connection.getresponse() as response:
        return response.status, json.load(response)


def test_every_route_but_four_needs_the_token(serve, tmp_path):
    server = serve_game(serve, tmp_path)
    token = server.token_file.read_text().strip()
    assert len(token) == 64 and server.token_file.stat().st_mode & 0o777 == 0o600
    assert token not in server.log.read_text()
    paths = call(server, "GET", "/")[1]["error"].split("there are")[1].split()
    assert set(paths) == {"/healthz", "/readyz", "/status", "/metrics", *(path for _, path in GUARDED)}
    wrong = ["", "Bearer", "Bearer ", f"Bearer {token[:-1]}", f"Bearer {token}0", f"Basic {token}", token]
    assert {call(server, *route, authorization=given)[0] for route in GUARDED for given in wrong} == {401}
    assert metric(server, "tumble_unauthorized_requests_total") == len(wrong) * len(GUARDED)
    assert call(server, "GET", "/drain")[0] == 405 and server.get("/readyz")[0] == 200
    assert call(server, "GET", "/players", authorization=f"bearer {token}") == (200, {"players": []})


def test_without_a_token_file_the_routes_are_closed(serve, tmp_path):
    (tmp_path / "w.json").write_text('{"version": 1, "objects": []}')
    server = serve("--world", tmp_path / "w.json")
    for given in "", "Bearer ", "Bearer x":
        status, answer = call(server, "POST", "/drain", authorization=given)
        assert status == 401 and "--admin-token-file" in answer["error"]
    (tmp_path / "short").write_text("secret\n")
    for name, words in ("short", "16 to 256"), ("nowhere/token", "cannot make"):
        done = run(TUMBLED, "--world", tmp_path / "w.json", *LOOPBACK, "--admin-token-file", tmp_path / name)
        assert done.returncode == 2 and words in done.stderr


def test_bad_requests_get_errors(serve, tmp_path):
    server, rng = serve_game(serve, tmp_path), random.Random(1)
    bodies = ["", "[]", "{", '{"source": 1, "who": 1}', "[" * 5000, b'{"source": "\xff"}', "{} x"]
    for body in bodies + [rng.randbytes(40) for _ in range(20)]:
        assert call(server, "POST", "/lua", body)[0] == call(server, "POST", "/kick", body)[0] == 400
    assert call(server, "POST", "/lua", " " * 70000)[0] == 413
    for query, status in ("depth=-1", 400), ("path=%ff/%23", 404), ("path", 200):
        assert call(server, "GET", f"/tree?{query}")[0] == status


def test_players_are_listed_and_kicked(serve, tmp_path):
    server = serve_game(serve, tmp_path, lua="Players.playerRemoving:connect(function(p) print('gone', p.userId) end)")
    with server.client("bots", "--count", 2, "--seconds", 60) as bots, spectate(server) as watcher:
        try:
            until(lambda: lua(server, "#Players:getPlayers()") == "2" and server.status()["spectators"])
            listed = json.loads(ctl(server, "list", "--json").stdout)["players"]
            *players, spectator = sorted(listed, key=lambda p: p["role"])
            assert all(player["name"] in ctl(server, "list").stdout for player in players)
            for player, key in zip(players, ["userId", "name"]):
                assert ctl(server, "kick", player[key]).stdout == f"kicked {player['name']}\n"
                logged(server, f"gone\t{player['userId']}")
            assert ctl(server, "kick", spectator["address"], "go away").returncode == 0
            assert "go away" in watcher.communicate(timeout=60)[1]
            done = ctl(server, "kick", "nobody")
            assert done.returncode == 1 and "no one here" in done.stderr
        finally:
            bots.kill(), watcher.kill()


def test_the_tree_is_read_within_bounds(serve, tmp_path):
    crates = [loose("Crate", [2, 2, 0.3], [5 * n, 9, 0], color="#ff8800", attributes={"score": n}) for n in range(2)]
    server = serve_game(serve, tmp_path, objects=[{"class": "Model", "name": "A & B", "children": crates}])
    assert "\n  A & B (Model)\n    Crate (Part)\n    Crate#2 (Part)\n" in ctl(server, "tree").stdout
    assert "\n  A & B (Model)\n    ... 2 not shown\n" in ctl(server, "tree", "workspace", "1").stdout
    crate = json.loads(ctl(server, "tree", "A & B/Crate#2", "--json").stdout)
    assert (crate["properties"]["size"], crate["properties"]["color"]) == ([2, 2, 0.3], "#ff8800")
    assert crate["attributes"] == {"score": 1}
    lua(server, "for _ = 1, 2500 do storage:add('Model') end")
    storage = json.loads(ctl(server, "tree", "storage", "--json").stdout)
    assert len(storage["children"]) == 2000 and storage["omitted"] >= 500
    assert ctl(server, "tree", "Players").returncode == 0 and ctl(server, "tree", "Nothing").returncode == 1


def test_lua_runs_as_a_script_that_keeps_its_globals(serve, tmp_path):
    server = serve_game(serve, tmp_path, "--script-memory", "4", "--script-budget", "1e7")
    assert lua(server, "1 + 1, 'two', nil") == "2\ttwo\tnil"
    assert lua(server, "x = {1, {a = true}, name = 'n'} print('set') task.wait(0.05) print('later')") == "set\nlater"
    assert lua(server, "x") == "{1, {a = true}, name = n}" and lua(server, r"'\27[2J'") == r"\x1b[2J"
    assert len(lua(server, "local t = {} for i = 1, 999 do t[i] = t end return t")) < 9000
    lua(server, "task.delay(0.05, print, 'outlasts the line')")
    logged(server, r"\(console\): outlasts the line")
    for source, words in [
        ("1 +", "console:1:"),
        ("task.wait() error('boom')", "console:1: boom"),
        ("io.open('x')", "global 'io'"),
        ("task.cancel((coroutine.running()))", "without a result"),
        ("while true do pcall(function() while true do end end) end", "budget"),
        ("error(setmetatable({}, {__tostring = function() while true do end end}))", "budget"),
        ("local t = {} while true do t[#t + 1] = ('x'):rep(2 ^ 20) .. #t task.wait() end", "memory"),
    ]:
        done = ctl(server, "lua", source)
        assert done.returncode == 1 and words in done.stderr, source
    assert lua(server, "x") == "nil"


def test_words_after_two_dashes_are_no_flags(serve, tmp_path):
    server = serve_game(serve, tmp_path)
    words = [TUMBLE, "ctl", "--admin", server.admin, "--admin-token-file", server.token_file]
    assert run(*words, "lua", "--", "-- a comment\nreturn -1").stdout == "-1\n"
    assert 'name or address "-h"' in run(*words, "kick", "--", "-h", "--").stderr


def test_a_line_that_is_still_waiting_at_the_end_is_answered(serve, tmp_path):
    server = serve_game(serve, tmp_path)
    words = [TUMBLE, "ctl", "lua", "task.wait(1000)"]
    environment = {"TUMBLE_ADMIN": server.admin, "TUMBLE_ADMIN_TOKEN_FILE": str(server.token_file)}
    with subprocess.Popen(words, env=environment, stderr=subprocess.PIPE, text=True) as waiting:
        logged(server, "admin: lua")
        assert ctl(server, "drain").stdout == "draining\n" and server.process.wait(60) == 0
        assert "has shut down" in waiting.communicate(timeout=60)[1]
    done = ctl(server, "list")
    assert done.returncode == 1 and "cannot reach" in done.stderr


def test_reload_takes_all_changed_files_or_none(serve, tmp_path):
    (tmp_path / "other.lua").write_text("")
    server = serve_game(serve, tmp_path, objects=[{"class": "Script", "name": "Other", "file": "other.lua"}])
    assert ctl(server, "reload").stdout == "no file has changed\n"
    (tmp_path / "game.lua").write_text("workspace:setAttribute('new', true)")
    (tmp_path / "other.lua").write_text("\nend")
    done = ctl(server, "reload")
    assert done.returncode == 1 and "other.lua:2:" in done.stderr
    assert lua(server, "workspace:getAttribute('new')") == "nil"
    (tmp_path / "other.lua").write_text("")
    assert ctl(server, "reload").stdout == "reloaded game.lua\n"
    assert lua(server, "workspace:getAttribute('new')") == "true"
    assert ctl(server, "reload").stdout == "no file has changed\n"


@pytest.mark.parametrize(
    "words, why",
    [(["lst"], '"list"'), (["kick"], "needs a user id"), (["drain", "now"], "unexpected"), (["list"], "token-file")],
)
def test_a_wrong_command_line_exits_2(words, why):
    done = run(TUMBLE, "ctl", *words, TUMBLE_ADMIN_TOKEN_FILE="")
    assert done.returncode == 2 and why in done.stderr


def test_an_empty_server_pauses_until_a_client_or_an_operator_comes(serve, tmp_path):
    server = serve_game(serve, tmp_path, "--pause-when-empty", "0.1")

    def tick_at_rest():
        until(lambda: metric(server, "tumble_paused"))
        turns, tick = metric(server, "tumble_tick_seconds_count"), server.status()["tick"]
        until(lambda: metric(server, "tumble_tick_seconds_count") > turns + 10)
        assert server.status()["tick"] == tick and metric(server, "tumble_healthy")
        return tick

    first = tick_at_rest()
    assert lua(server, "task.wait(0.5) return 7") == "7"
    second = tick_at_rest()
    assert second >= first + 30
    assert run(TUMBLE, "watch", server.game, "--seconds", 0.5, "--last").returncode == 0
    assert tick_at_rest() > second
