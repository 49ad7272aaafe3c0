"""Daemons on real databases. A test that takes `database` runs on SQLite and on PostgreSQL."""
import json
import os
import re
import signal
import time
from pathlib import Path

import pytest

from data_harness import (
    BANNED,
    DATA,
    PASSWORD,
    REFUSED,
    REPLACED,
    SqliteDatabase,
    enter,
    kill,
    play,
    play_for,
    serve_data,
)
from harness import ROOT, TUMBLE, TUMBLED
from operating_harness import ctl, logged, lua, metric, serve_game
from test_network import LOOPBACK, run
from wire_client import Client

VISITS = """Players.playerAdded:connect(function(p)
    p.data.visits = (p.data.visits or 0) + 1
    print(p.name, "visit", p.data.visits)
end)"""
FIRST = "Players:getPlayers()[1]"
SHORT_LEASE = "--data-lease", "1"


def stored(database):
    return [json.loads(data) for data, in database.query("SELECT data FROM tumble_players WHERE data IS NOT NULL")]


def said(server, *words):
    done = ctl(server, *words)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_data_is_saved_by_itself_on_leaving_and_at_shutdown(serve, tmp_path, database):
    server = serve_data(serve, tmp_path, database.location, VISITS)
    ada = enter(server)
    play(lambda: metric(server, "tumble_data_saves_total") == 1, ada)
    assert stored(database) == [{"visits": 1}]
    ada.leave()
    ada = enter(server)
    ada.leave()
    play(lambda: stored(database) == [{"visits": 2}])
    ada = enter(server)
    server.process.terminate()
    play(lambda: server.process.poll() is not None, ada)
    assert stored(database) == [{"visits": 3}]
    assert database.query("SELECT holder FROM tumble_players") == [("0",)]


def test_a_player_without_a_lasting_identity_stores_nothing(serve, tmp_path, database):
    server = serve_data(serve, tmp_path, database.location, VISITS)
    nobody = Client(server.game, 0)
    while not nobody.joined:
        nobody.step() and nobody.report()
    assert lua(server, f"{FIRST}.data.visits, {FIRST}.keepsData, {FIRST}:saveData()") == "1\tfalse\tfalse"
    assert database.query("SELECT user_id FROM tumble_players") == []


def test_a_second_server_asks_for_the_data_and_gets_the_newest(serve, tmp_path, database):
    first, second = (serve_data(serve, tmp_path, database.location, VISITS) for _ in range(2))
    here = enter(first)
    there = enter(second, "Ada", here)
    play(lambda: here.goodbye, here, there)
    assert here.goodbye == (REPLACED, "the same user joined another server")
    logged(second, r"Ada\s+visit\s+2")


def test_a_stalled_holder_loses_the_lease_can_no_longer_write_and_drops_the_player(serve, tmp_path, database):
    first, second = (serve_data(serve, tmp_path, database.location, VISITS, *SHORT_LEASE) for _ in range(2))
    here = enter(first)
    lua(
        first,
        f"local p = {FIRST} p:saveData() p.data.visits = 99 "
        "task.spawn(function() local t = game:now() repeat task.wait() until game:now() > t + 1 p:saveData() end)",
    )
    while True:  # A server that stalls within a transaction holds all of an SQLite file up.
        first.process.send_signal(signal.SIGSTOP)
        there = enter(second)
        if not there.goodbye:
            break
        first.process.send_signal(signal.SIGCONT)
    lua(second, f"{FIRST}:saveData()")
    expected = stored(database)
    first.process.send_signal(signal.SIGCONT)
    play(lambda: here.goodbye, here, there)
    assert here.goodbye[0] == DATA and not there.goodbye
    play(lambda: metric(first, "tumble_data_pending_requests") == 0, there)
    assert stored(database) == expected and expected[0]["visits"] in (2, 100)


def test_a_dead_holders_lease_runs_out(serve, tmp_path, database):
    first, second = (serve_data(serve, tmp_path, database.location, VISITS, *SHORT_LEASE) for _ in range(2))
    enter(first)
    lua(first, f"{FIRST}:saveData()")
    kill(first)
    assert not enter(second).goodbye
    logged(second, r"visit\s+2")


def test_damaged_data_refuses_the_player_and_stays_for_the_operator_to_mend(serve, tmp_path, database):
    server = serve_data(serve, tmp_path, database.location, VISITS)
    ada = enter(server)
    user = lua(server, f"{FIRST}.userId")
    ada.leave()
    play(lambda: database.query("SELECT holder FROM tumble_players") == [("0",)])
    database.query("UPDATE tumble_players SET data = '{\"visits\": '")
    ada = enter(server)
    assert ada.goodbye == (DATA, "your data could not be loaded; try again soon") and not ada.welcome
    assert json.loads(said(server, "data", "get", user)) == '{"visits": '
    said(server, "data", "set", user, '{"visits": 40}')
    enter(server)
    logged(server, r"visit\s+41")


def test_data_stores_rank_and_count_across_servers(serve, tmp_path, database):
    servers = [serve_data(serve, tmp_path, database.location) for _ in range(2)]
    for server in servers:
        lua(
            server,
            """store, done = DataStore.new("'); DROP TABLE tumble_entries; --"), 0
            for _ = 1, 4 do task.spawn(function() for _ = 1, 10 do
                store:increment("a") store:update("b", function(n) return (n or 0) + 1 end)
            end done = done + 1 end) end""",
        )
    play(lambda: all(lua(server, "done") == "4" for server in servers))
    top = """for key, value in pairs({ big = (1 << 60) + 1, bigger = (1 << 60) + 2, less = -1.0,
        ["$1'"] = { score = 80 },
            Z = 80, none = "text", ["é"] = { score = 0.5, long = ("x"):rep(5000) } }) do store:set(key, value) end
        local function keys(list)
            local all = {} for i, e in ipairs(list) do all[i] = e.key end return table.concat(all, " ")
        end
        local least = store:top(2, { ascending = true })
        return keys(store:top(100)), keys(least), least[1].value, least[2].value, store:get("b")"""
    assert lua(servers[0], top) == "bigger big b a Z $1' é less\tless é\t-1.0\tnil\t80"


def test_a_ban_reaches_every_server_and_sends_nothing_of_the_world(serve, tmp_path, database):
    first, second = (serve_data(serve, tmp_path, database.location) for _ in range(2))
    ada = enter(first)
    user = lua(first, f"{FIRST}.userId")
    said(second, "ban", user, "it's \x1b[2Jrude", "--seconds", 600)
    play(lambda: ada.goodbye, ada)
    again = enter(second)
    assert ada.goodbye == again.goodbye == (BANNED, "you are banned for 10 more minutes: it's \x1b[2Jrude")
    assert not again.welcome and not again.tree_bytes
    assert re.search(rf"{user} +20\d\d-\S+Z +it's \\x1b\[2Jrude$", said(first, "bans"))
    assert [said(first, "unban", user) for _ in range(2)] == ["done", "there was no ban"]
    assert not enter(second).goodbye


def test_a_hook_refuses_before_anything_is_sent_and_frees_the_lease(serve, tmp_path, database):
    hook = "Players.joining:connect(function(join) task.wait(0.2) join:refuse('not ' .. join.name) end)"
    server = serve_data(serve, tmp_path, database.location, hook)
    ada = enter(server)
    assert ada.goodbye == (REFUSED, "not Ada") and not ada.welcome and not ada.tree_bytes
    assert ": not " in run(TUMBLE, "watch", server.game).stderr
    play(lambda: database.query("SELECT user_id FROM tumble_players") == [])


def test_an_operator_reads_writes_exports_backs_up_and_erases(serve, tmp_path, database):
    server = serve_data(serve, tmp_path, database.location, VISITS)
    ada = enter(server)
    user = lua(server, f"{FIRST}.userId")
    lua(
        server,
        f"DataStore.new('best'):set({user}, 1.0) for i = 1, 150 do DataStore.new('s' .. i % 2):set(i, 1 / i) end",
    )
    data = {"visits": 7, "exact": 2**63 - 1, "whole": 2.0, "at": {"$vector": [1, 2, 3]}, "long": "x" * 100000}
    (tmp_path / "data.json").write_text("\ufeff" + json.dumps(data, indent=1).replace("\n", "\r\n"))
    said(server, "data", "set", user, tmp_path / "data.json")
    play(lambda: ada.goodbye, ada)
    assert ada.goodbye == (REPLACED, "an operator is changing this player's data")
    assert '"whole":2.0' in said(server, "data", "get", user)
    said(server, "ban", 5)
    exported = {"version": 1, "userId": user, "data": data, "stores": {"best": 1.0}, "ban": None}
    assert json.loads(said(server, "data", "export", user)) == exported
    for bad, words in [('{"a": }', "data:1: "), ('{"a": {"$vector": 1}}', "a: $vector: expected a list of 3")]:
        assert words in ctl(server, "data", "set", user, bad).stderr

    copy = tmp_path / "copy.db"
    said(server, "data", "backup", copy)
    assert "it exists" in ctl(server, "data", "backup", copy).stderr and copy.stat().st_mode & 0o777 == 0o600
    said(server, "data", "erase", user)
    assert json.loads(said(server, "data", "export", user)) == {**exported, "data": None, "stores": {}}
    assert not any(b"x" * 1000 in path.read_bytes() for path in tmp_path.glob("game.db*"))
    restored = serve_data(serve, tmp_path, copy)
    assert json.loads(said(restored, "data", "export", user)) == exported and "\n5 " in said(restored, "bans")
    count = "local s = DataStore.new('s0') return #s:top(1000), s:top(1, { ascending = true })[1].value == 1 / 150"
    assert lua(restored, count) == "75\ttrue"


def test_the_first_schema_opens_and_a_later_one_is_refused(serve, tmp_path, database):
    database.load((ROOT / "tests/fixtures/data-1.sql").read_text())
    server = serve_data(serve, tmp_path, database.location)
    ada = enter(server)
    values = f"""local d = {FIRST}.data return d.coins, d.whole, d.bag[2], d.slots[7] and d.raw == "\\0\\255"
        and d.home == Vector3.new(1, 2.5, 3) and d.pose == CFrame.new(4, 5, 6)
        and d.tint == Color3.fromRGB(255, 128, 0)"""
    assert lua(server, values) == "9223372036854775807\t2.0\tlamp\ttrue"
    assert lua(server, "DataStore.new('Best'):top(1)[1].value.name") == "Ada" and "cheating" in said(server, "bans")
    ada.leave()
    database.query("UPDATE tumble_schema SET version = 2")
    done = run(TUMBLED, "--world", tmp_path / "world.json", *LOOPBACK, "--data", database.location)
    assert done.returncode == 2 and "its tables are of version 2" in done.stderr


def test_a_replay_matches_without_the_database(serve, tmp_path, database):
    source = (
        VISITS
        + """ Players.joining:connect(function(join) print(join.data.visits) end)
        Players.playerAdded:connect(function(p)
            print(p:saveData(), game:now(), DataStore.new("s"):update("k", function(n) return (n or 0) + 1 end), "end")
        end)"""
    )
    server = serve_data(serve, tmp_path, database.location, source, "--record", tmp_path / "match.rec")
    for visit in 1, 2:
        ada = enter(server)
        now = play(lambda: re.search(rf"true\s+(\S+)\s+{visit}\s+end", server.log.read_text()), ada)[1]
        ada.leave()
        logged(server, r"(?s)" + "left.*" * visit)
    assert abs(float(now) - time.time()) < 60
    server.process.terminate()
    server.process.wait(60)
    done = run(TUMBLE, "replay", tmp_path / "match.rec")
    assert done.returncode == 0 and now in done.stdout, done.stderr


# ---- SQLite alone ----


def test_the_default_file_is_made_only_when_something_is_stored(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (serve_game(serve, tmp_path, "--guests") for _ in range(2))
    here, there = enter(first), enter(second)
    bob = enter(second, "Bob", here, there)
    assert lua(first, "DataStore.new('s'):get('k')") == "nil"
    assert list(tmp_path.glob("tumble.db*")) == []
    lua(first, f"{FIRST}.data.coins = 1 {FIRST}:saveData()")
    # The other began on empty data, and must not write that.
    play(lambda: there.goodbye, here, there, bob)
    assert there.goodbye[0] == DATA and lua(second, f"{FIRST}:saveData()") == "true"
    assert {"coins": 1} in stored(SqliteDatabase("tumble.db"))
    assert {path.stat().st_mode & 0o777 for path in tmp_path.glob("tumble.db*")} == {0o600}
    assert SqliteDatabase("tumble.db").query("PRAGMA journal_mode") == [("wal",)]


@pytest.mark.parametrize("name, words", [("world.json", "not a database"), ("no/such.db", "No such file")])
def test_a_file_that_cannot_be_used_is_refused_and_left_alone(tmp_path, name, words):
    world = tmp_path / "world.json"
    world.write_text(text := '{"version": 1, "objects": []}' + " " * 200)
    done = run(TUMBLED, "--world", world, *LOOPBACK, "--data", tmp_path / name)
    assert done.returncode == 2 and words in done.stderr and world.read_text() == text


def test_a_file_that_is_deleted_under_the_server_fails_saves_aloud(serve, tmp_path):
    server = serve_data(serve, tmp_path, tmp_path / "game.db", VISITS)
    ada = enter(server)
    for path in tmp_path.glob("game.db*"):
        path.unlink()
    lua(server, f"{FIRST}.data.coins = 1")
    play(lambda: metric(server, "tumble_data_reachable") == 0, ada)
    server.exit_status = 1


def test_an_erasure_comes_after_what_player_removing_writes(serve, tmp_path, database):
    server = serve_data(
        serve,
        tmp_path,
        database.location,
        """Players.playerRemoving:connect(function(p)
        local id = p.userId
        task.wait(0.2)
        DataStore.new("wins"):update(id, function() return 1 end)
        print("written")
    end)""",
    )
    enter(server)
    said(server, "data", "erase", lua(server, f"{FIRST}.userId"))
    logged(server, "written")
    assert database.query("SELECT key FROM tumble_entries") == []


# ---- PostgreSQL alone ----


def test_the_password_is_in_no_listing_or_log(serve, tmp_path, postgres):
    servers = [
        serve_data(serve, tmp_path, postgres.location),
        serve_game(serve, tmp_path, TUMBLE_DATA=postgres.location),
    ]
    for server in servers:
        lua(server, "DataStore.new('s'):increment('k')")
        listing = b"".join(Path(f"/proc/{server.process.pid}/{name}").read_bytes() for name in ("cmdline", "environ"))
        assert b"postgres://***" in listing and PASSWORD.encode() not in listing
        assert PASSWORD not in server.log.read_text()
    assert postgres.query("SELECT value FROM tumble_entries") == [("2",)]
    wrong = [postgres.location.replace(PASSWORD, typed) for typed in ("hunter2", "a@hunter2", "hunter2/a", "hunter2%")]
    for location in [
        *wrong,
        wrong[0].replace("postgres", "postgre"),
        "host=db password=hunter2",
        wrong[0].replace("//", "/"),
    ]:
        done = run(TUMBLED, "--world", tmp_path / "world.json", *LOOPBACK, "--data", location)
        assert done.returncode == 2 and "--data" in done.stderr and "hunter2" not in done.stderr


def test_play_goes_on_through_an_outage_and_all_is_saved_afterwards(serve, tmp_path, postgres):
    """DATA_OUTAGE=30 gives the figure in the manual."""
    source = """Players.playerAdded:connect(function(p)
        while not p.destroyed do p.data.tick = game.tick task.wait() end
    end)
    Players.playerRemoving:connect(function(p) p.data.left = true end)"""
    server = serve_data(serve, tmp_path, postgres.location, source, *SHORT_LEASE)
    ada = enter(server)
    bob = enter(server, "Bob", ada)
    postgres.cluster.crash()
    try:
        lua(server, f"task.spawn(function() DataStore.new('s'):increment('k') {FIRST}:saveData() print('durable') end)")
        bob.leave()
        assert enter(server, "Cy", ada).goodbye[0] == DATA
        tick = ada.tick
        play_for(float(os.environ.get("DATA_OUTAGE", 2)), ada)
        assert (
            ada.tick > tick
            and metric(server, "tumble_data_reachable") == 0
            and ": durable" not in server.log.read_text()
        )
    finally:
        postgres.cluster.start()
    play(lambda: ": durable" in server.log.read_text(), ada)
    assert not ada.goodbye and postgres.query("SELECT value FROM tumble_entries") == [("1",)]
    staying, gone = sorted(stored(postgres), key=len)
    assert staying["tick"] > tick and gone["left"] and "works again" in server.log.read_text()


def test_a_shutdown_that_cannot_save_says_so_and_fails(serve, tmp_path, postgres):
    server = serve_data(serve, tmp_path, postgres.location, VISITS, "--drain", "0.5")
    postgres.query("ALTER TABLE tumble_players ADD CHECK (data IS NULL)")
    ada = enter(server)
    server.process.terminate()
    server.exit_status = 1
    play(lambda: server.process.poll() is not None, ada)
    assert "1 writes of players' data" in server.log.read_text() and "visits" not in server.log.read_text()
