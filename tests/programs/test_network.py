"""The daemon, watch and bots, over loopback. Servers choose their own ports."""
import json
import math
import os
import random
import re
import signal
import socket
import statistics
import subprocess
import time
import urllib.error
import urllib.request

import pytest

from harness import ROOT, TUMBLE, TUMBLED, floor, loose

LOOPBACK = ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"]
WEB = ["--web", "127.0.0.1:0"]
CRATES = [floor(), *(loose("Crate", [2, 2, 2], [5 * n, 2, 0], rotation=[0, 10 * n, 0]) for n in range(5))]


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def run(*words, **environment):
    return subprocess.run(
        list(map(str, words)), capture_output=True, text=True, timeout=60, env={**os.environ, **environment}
    )


class Server:
    def __init__(self, log, words, environment):
        self.log, self.exit_status = log, 0
        with log.open("w") as to:
            self.process = subprocess.Popen([TUMBLED, *LOOPBACK, *words], stderr=to, env={**os.environ, **environment})

    def wait_until_up(self):
        until(lambda: "serving" in self.log.read_text() or self.process.poll() is not None)
        self.game, self.admin = re.search(r"udp://(\S+),.*http://(\S+)/status", self.log.read_text()).groups()
        return self

    @property
    def site(self):
        """HOST:PORT of --web."""
        return until(lambda: re.search(r"play at https?://(\S+)/", self.log.read_text()))[1]

    def get(self, path, data=None):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"http://{self.admin}{path}", data, timeout=30) as answer:
                return answer.status, answer.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def status(self):
        return json.loads(self.get("/status")[1])

    def client(self, command, *flags):
        return subprocess.Popen(
            [TUMBLE, command, self.game, *map(str, flags)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )


@pytest.fixture
def world(tmp_path):
    path = tmp_path / "world.json"
    path.write_text(json.dumps({"version": 1, "objects": CRATES}))
    return path


@pytest.fixture
def serve(tmp_path):
    servers = []

    def start(*words, **environment):
        servers.append(Server(tmp_path / f"{len(servers)}.log", words, environment))
        return servers[-1].wait_until_up()

    yield start
    for server in servers:
        server.process.terminate()
        try:
            assert server.process.wait(60) == server.exit_status, server.log.read_text()
        finally:
            server.process.kill()


def watch_until(server, condition):
    with server.client("watch", "--seconds", 60) as watcher:
        try:
            return next(line for line in map(json.loads, watcher.stdout) if condition(line))
        finally:
            watcher.kill()


def bots(server, seconds, *flags):
    done = run(TUMBLE, "bots", server.game, "--seconds", seconds, "--json", *flags)
    return done.returncode, json.loads(done.stdout)


def test_watch_prints_what_sim_does_while_stray_datagrams_arrive(serve, world):
    server = serve("--world", world)
    rng, port = random.Random(1), int(server.game.split(":")[1])
    with socket.socket(type=socket.SOCK_DGRAM) as stray:
        for _ in range(300):
            stray.sendto(rng.randbytes(rng.choice([0, 1, 52, 1400, 9000])), ("127.0.0.1", port))
    copy = watch_until(server, lambda line: line["tick"] > 90 and line["parts"])
    truth = json.loads(run(TUMBLE, "sim", world, "--ticks", copy["tick"]).stdout.splitlines()[-2])["parts"]
    assert set(copy["parts"]) == set(truth) and "Crate#5" in truth and copy["anchored"] == 1
    assert max(math.dist(copy["parts"][name]["position"], truth[name]["position"]) for name in truth) < 0.01


def test_the_admin_routes_answer(serve, world):
    server = serve("--world", world)
    status = until(lambda: (found := server.status())["tick"] > 3 and found)
    assert status["parts"] == 6 and status["players"] == 0 and set(status["tickMs"]) == {"p50", "p99", "max"}
    assert server.get("/healthz") == server.get("/readyz") == (200, "ok\n")
    metrics = server.get("/metrics")[1].splitlines()
    assert "tumble_parts 6" in metrics
    assert all(re.fullmatch(r'# (HELP|TYPE) .*|\w+(\{\w+="[\w.]+"\})? [\d.]+', line) for line in metrics)
    assert server.get("/nothing")[0] == 404 and server.get("/status", b"{}")[0] == 405


def test_a_flag_overrides_a_variable_which_overrides_the_config(serve, world):
    config = world.with_name("config.json")
    config.write_text('\ufeff{"world": "world.json", // beside this file\r\n "maxPlayers": 1,}')
    assert "takes 1 player" in run(TUMBLE, "bots", serve(config).game, "--count", 2, "--seconds", 2).stdout
    for flags, places in ([], 2), (["--max-players", "3"], 3):
        status, report = bots(serve(config, *flags, TUMBLE_MAX_PLAYERS="2"), 2, "--count", 5)
        assert (status, report["connected"], report["refused"]) == (1, places, 5 - places)


@pytest.mark.parametrize(
    "text, words",
    [
        ('{\n"maxPlayer": 3}', 'config.json:2: unknown setting "maxPlayer"; did you mean "maxPlayers"?'),
        ('{"budget": "lots"}', "config.json:1: budget: expected a number"),
        ('{"version": 2}', "reads version 1"),
        ('{"objects": []}', "this is a world"),
        ("[]", "expected an object"),
        ("{}", "no world to serve"),
        ('{"world": "missing.json"}', "missing.json"),
        ('{"listen": "0.0.0.0:7777"}', "--open"),
        ('{"listen": "7777"}', "expected HOST:PORT"),
        ('{"snapshotRate": 25}', "10, 12, 15, 20, 30 or 60"),
    ],
)
def test_a_refused_config_exits_2_and_says_why(tmp_path, text, words):
    (tmp_path / "config.json").write_text(text)
    done = run(TUMBLED, tmp_path / "config.json")
    assert done.returncode == 2 and words in done.stderr


def test_a_port_in_use_is_named(serve, world):
    server = serve("--world", world)
    for flag, address in ("--listen", server.game), ("--admin", server.admin):
        done = run(TUMBLED, "--world", world, *LOOPBACK, flag, address)
        assert done.returncode == 2 and address in done.stderr and "in use" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_tells_clients_why_and_exits_0(serve, world, number):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup the daemon would inherit "ignore", and keep to it
    server = serve("--world", world)
    with server.client("watch", "--last", "--seconds", 60) as watcher:
        until(lambda: server.status()["spectators"])
        server.process.send_signal(number)
        assert "shutting down" in watcher.communicate(timeout=60)[1]
    assert server.process.wait(60) == 0


def test_a_client_that_vanishes_frees_its_place(serve, world):
    server = serve("--world", world, "--timeout", "1", "--resume-grace", "0")
    with server.client("bots", "--count", 2, "--seconds", 60) as swarm:
        until(lambda: server.status()["players"] == 2)
        swarm.kill()
    assert until(lambda: server.status()["players"] == 0)


def test_bots_feel_an_impaired_link_and_thresholds_set_the_status(serve, world):
    server = serve("--world", world)
    status, report = bots(server, 3, "--count", 3, "--latency", 50, "--loss", 5, "--min-snapshot-rate", 30)
    assert (status, report["connected"], report["dropped"]) == (1, 3, 0)
    assert report["roundTripMs"]["p50"] >= 100 and 0 < report["snapshotHz"] < 30


def test_bots_check_their_copies_and_plot_the_run(serve, world):
    server, page = serve("--world", world), world.with_name("report.html")
    status, report = bots(server, 3, "--count", 3, "--latency", 20, "--max-input-delay", 30, "--report", page)
    assert status == 1 and report["inputDelayMs"]["p50"] >= 40
    assert report["checks"] > 0 and report["failedChecks"] == 0
    text = page.read_text()
    assert text.count("<svg") == 6 and ": failed</h1>" in text and re.search(r"points='(\S+,\S+ )+'", text)
    refused = run(TUMBLE, "bots", server.game, "--report", page / "inside.html")
    assert refused.returncode == 2 and "inside.html (--report)" in refused.stderr


def test_scripts_hide_things_and_players_appear_at_a_spawn(serve, tmp_path):
    source = """local sign = workspace:find("Sign")
    assert(not pcall(sign.showTo, sign, workspace))
    Players.playerAdded:connect(function(player)
        sign:showTo(player)
        if sign:isShownTo(player) and player.character.position.x == 900 then
            workspace:find("Secret").replication = "auto"
        end
    end)"""
    hover = {"class": "Part", "anchored": False, "gravityScale": 0}
    objects = [
        {**hover, "name": "Sign", "replication": "chosen"},
        {**hover, "name": "Plain", "position": [0, 9, 0]},
        {**hover, "name": "Secret", "replication": "never", "position": [0, 19, 0]},
        {"class": "SpawnLocation", "position": [900, 0, 0]},
        {"class": "Script", "source": source},
    ]
    path = tmp_path / "hidden.json"
    path.write_text(json.dumps({"version": 1, "workspace": {"streamingRadius": 50}, "objects": objects}))
    server = serve("--world", path)
    assert set(watch_until(server, lambda line: line["parts"])["parts"]) == {"Plain"}
    assert bots(server, 2, "--count", 1)[0] == 0
    assert set(watch_until(server, lambda line: "Secret" in line["parts"])["parts"]) == {"Plain", "Secret"}


def test_bots_fail_unless_they_finish_joining_and_time_a_long_join(serve, tmp_path):
    """Five strings of 4,000 bytes alone take five seconds in the tree's half of 8,000 bytes a second."""
    rng, path = random.Random(1), tmp_path / "large.json"
    objects = [{"class": "Folder", "attributes": {"text": rng.randbytes(2000).hex()}} for _ in range(5)]
    path.write_text(json.dumps({"version": 1, "objects": objects}))
    server = serve("--world", path, "--budget", "8000", "--burst", "8000")
    with server.client("bots", "--count", 1, "--seconds", 14, "--json") as patient:
        status, report = bots(server, 2, "--count", 1)
        assert (status, report["connected"], report["joined"]) == (1, 1, 0)
        report = json.loads(patient.communicate(timeout=60)[0])
    assert patient.returncode == 0 and report["joinMs"]["max"] > 4200


def test_churning_bots_come_back(serve, world):
    status, report = bots(serve("--world", world), 3, "--count", 3, "--churn", 0.2)
    assert status == 0 and report["connected"] > 3


def test_the_example_config_serves_the_sample_game(serve):
    assert watch_until(serve(ROOT / "configs/server.json"), lambda line: "RedCar/Chassis" in line["parts"])


def test_the_demo_stays_lively_and_bounded():
    done = run(TUMBLE, "sim", ROOT / "configs/demo.json", "--ticks", 1800, "--every", 60)
    frames = [line["parts"] for line in map(json.loads, done.stdout.splitlines()) if "parts" in line]
    parts = frames[-1]
    moving = [name for name, state in parts.items() if math.hypot(*state["velocity"]) > 1]
    assert done.returncode == 0 and len(parts) < 150
    assert any("Crate" in name for name in moving) and any("Ball" in name for name in moving)
    # A crate that lands on a blade jolts it.
    spins = [frame["Mill/Blades"]["angularVelocity"][2] for frame in frames[-9:]]
    assert statistics.median(spins) == pytest.approx(1.5, abs=0.1)


def test_a_bad_address_exits_2():
    for command in "watch", "bots":
        done = run(TUMBLE, command, "127.0.0.1:port")
        assert done.returncode == 2 and "expected a port" in done.stderr


def test_bots_walk_jump_press_actions_and_predict(serve, tmp_path):
    world = tmp_path / "arena.json"
    world.write_text(
        json.dumps(
            {
                "version": 1,
                "objects": [
                    floor(),
                    {
                        "class": "Script",
                        "source": """
        Players.spawned:connect(function(player)
            player.actionBegan:once(function(name) print("pressed " .. name) end)
            player.character.stateChanged:connect(function(state) print("is " .. state) end)
        end)""",
                    },
                ],
            }
        )
    )
    server = serve("--world", world)
    bots = server.client("bots", "--count", 8, "--seconds", 60, "--predict", "--json")
    try:
        until(lambda: all(words in server.log.read_text() for words in ["pressed fire", "is running", "is jumping"]))
    finally:
        bots.terminate()
    report = json.loads(bots.communicate(timeout=60)[0])
    assert report["dropped"] == 0 and report["inputDelayMs"]["max"] > 0 and report["corrections"] >= 0
