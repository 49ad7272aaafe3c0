"""Kills, stalls and lost answers at random moments. DATA_KILLS=200 DATA_FIGHTS=1000 give the figures in the manual."""
import contextlib
import json
import os
import random
import re
import select
import signal
import socket
import threading

from data_harness import Guest, SqliteDatabase, enter, kill, play, play_for, serve_data
from operating_harness import lua

KILLS, FIGHTS = int(os.environ.get("DATA_KILLS", 5)), int(os.environ.get("DATA_FIGHTS", 20))
NOTE = {"class": "RemoteEvent", "name": "Note"}


def test_no_acknowledged_save_is_lost_to_a_kill(serve, tmp_path, database):
    source = """Players.playerAdded:connect(function(p)
        local data, note = p.data, workspace:find("Note")
        for _, word in ipairs(data.pad or {}) do assert(word == data.n) end
        note:send(p, data.n or 0)
        while true do
            data.n, data.pad = (data.n or 0) + 1, {}
            for i = 1, math.random(3000) do data.pad[i] = data.n end
            p:saveData()
            print("saved", data.n)
        end
    end)"""
    rng, acknowledged = random.Random(1), 0
    for _ in range(KILLS + 1):
        server = serve_data(serve, tmp_path, database.location, source, "--data-lease", "0.4", objects=[NOTE])
        ada = Guest(server)
        loaded = play(lambda: ada.remotes, ada)[0][1]
        assert loaded >= acknowledged
        play_for(rng.uniform(0, 0.3), ada)
        kill(server)
        assert " error " not in server.log.read_text()
        acknowledged = max([loaded, *map(int, re.findall(r"saved\s+(\d+)\n", server.log.read_text()))])
    assert acknowledged > 0
    if isinstance(database, SqliteDatabase):
        assert database.query("PRAGMA integrity_check") == [("ok",)]
    print(f"{KILLS} kills, {acknowledged} saves")


def test_two_servers_that_fight_over_one_user_neither_make_nor_lose_a_coin(serve, tmp_path, database):
    """Ada goes back and forth, and in each tick trades with the server's resident. Each began with 1,000 coins."""
    source = """game.stepped:connect(function()
        local ada, other = Players:find("Ada"), Players:find("R0") or Players:find("R1")
        if not (ada and other) then return end
        local coins, a, b = math.random(-9, 9), ada.data, other.data
        a.coins, b.coins = (a.coins or 1000) - coins, (b.coins or 1000) + coins
        a.trades, b.trades = (a.trades or 0) + 1, (b.trades or 0) + 1
        local trades = a.trades
        if pcall(ada.saveData, ada, other) then print("traded", trades) end
    end)"""
    rng, logs, faults = random.Random(2), [], []

    def start(side):
        server = serve_data(serve, tmp_path, database.location, source, "--data-lease", "0.6", "--seed",
                            str(len(logs)), "--drain", "1")
        logs.append(server.log)
        return server

    def trades_of(server):
        return [int(n) for n in re.findall(r"traded\s+(\d+)\n", server.log.read_text())]

    def audit():
        rows = [json.loads(data) for data, in database.query("SELECT data FROM tumble_players WHERE data IS NOT NULL")]
        assert sum(row["coins"] - 1000 for row in rows) == 0
        counts = sorted(row["trades"] for row in rows)
        assert counts[-1] == sum(counts[:-1])
        return counts[-1]

    servers = [start(0), start(1)]
    residents, adas = [Guest(server, f"R{side}") for side, server in enumerate(servers)], [None, None]
    for fight in range(FIGHTS + 1):
        side, fault = fight % 2, rng.choice(["stall", "kill", *[None] * 4]) if fight else None
        here, there, before = servers[side], servers[1 - side], len(trades_of(servers[side]))
        faults.append(fault)
        if fault == "kill":
            kill(there)
            servers[1 - side] = start(1 - side)
            residents[1 - side] = Guest(servers[1 - side], f"R{1 - side}")
        if fault == "stall":
            there.process.send_signal(signal.SIGSTOP)
            waking = threading.Timer(rng.uniform(0.1, 1.5), there.process.send_signal, [signal.SIGCONT])
            waking.start()
        adas[side] = Guest(here)
        while len(trades_of(here)) == before:
            if residents[side].goodbye:
                residents[side] = Guest(here, f"R{side}")
            if adas[side].goodbye:
                adas[side] = Guest(here)
            play_for(0.02, *residents, *filter(None, adas))
        if fault == "stall":
            while waking.is_alive():
                play_for(0.02, *residents, *filter(None, adas))
        play_for(rng.uniform(0, 0.05), *residents, *filter(None, adas))
        assert max(trades_of(here)) <= audit()
    for server in servers:
        server.process.terminate()
        server.process.wait(60)
    numbers = [n for log in logs for n in re.findall(r"traded\s+(\d+)\n", log.read_text())]
    assert len(numbers) == len(set(numbers)) <= audit()
    print(f"{FIGHTS} fights, {faults.count('stall')} stalls, {faults.count('kill')} kills, {audit()} trades")


@contextlib.contextmanager
def losing_commits(port, rng):
    """Gives the port of a relay that cuts half of the connections at a COMMIT: some before it, and some after."""
    def carry(near):
        with near, socket.create_connection(("127.0.0.1", port)) as far:
            while (source := select.select([near, far], [], [])[0][0]) and (data := source.recv(1 << 16)):
                fate = rng.random() if cutting.is_set() and source is near and b"COMMIT\0" in data else 1
                if fate > 0.25:
                    (far if source is near else near).sendall(data)
                if fate < 0.5:
                    return

    def accept():
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=carry, args=[listener.accept()[0]], daemon=True).start()

    cutting = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1], cutting


def test_a_commit_whose_answer_is_lost_takes_effect_once(serve, tmp_path, postgres):
    with losing_commits(postgres.cluster.port, random.Random(3)) as (port, cutting):
        server = serve_data(serve, tmp_path, postgres.cluster.url(postgres.name, port), "", "--data-lease", "1")
        ada = enter(server)
        cutting.set()
        count = "local s = DataStore.new('s') for i = 1, 20 do assert(s:increment('k') == i) end return 'counted'"
        assert lua(server, count) == "counted"
        cutting.clear()
        ada.leave()
        assert postgres.query("SELECT value FROM tumble_entries") == [("20",)]
        assert "tumble_data_failures_total 0" not in server.get("/metrics")[1]
