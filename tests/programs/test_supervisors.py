"""What the server tells systemd and Agones, heard by mocks of them."""
import json
import os
import re
import socket

import pytest

from harness import ROOT, TUMBLED
from operating_harness import Mock, ctl, logged, lua, serve_game
from test_network import LOOPBACK, run, until


@pytest.mark.parametrize("abstract", [False, True])
def test_systemd_hears_of_readiness_life_and_stopping(serve, tmp_path, abstract):
    name = f"@tumble-test-{os.getpid()}" if abstract else str(tmp_path / "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(re.sub("^@", "\0", name))
        systemd.settimeout(60)

        def hear():
            return dict(line.split("=") for line in systemd.recv(4096).decode().splitlines())

        others = {"WATCHDOG_PID": "1"} if abstract else {}
        server = serve_game(serve, tmp_path, NOTIFY_SOCKET=name, WATCHDOG_USEC="300000", **others)
        assert hear()["READY"] == "1" and server.status()["tick"] > 0
        for _ in range(1 if abstract else 3):
            assert hear() == {"STATUS": "serving, 0 players", **({} if abstract else {"WATCHDOG": "1"})}
        server.process.terminate()
        message = until(lambda: "STOPPING" in (heard := hear()) and heard)
        assert int(message["EXTEND_TIMEOUT_USEC"]) > 10e6 and server.process.wait(60) == 0


class Sidecar(Mock):
    """Refuses all that Agones's does, and unknown fields too. It also notes calls that would harm a real fleet."""

    def __init__(self, counters=("players",)):
        super().__init__(self.answer)
        self.counters = {name: {"count": 0, "capacity": 0} for name in counters}
        self.state, self.faults, self.unavailable = "Scheduled", [], set()

    def heard(self, path):
        return sum(request.path == path for request in self.requests)

    def answer(self, request):
        if request.path in self.unavailable:
            self.unavailable.remove(request.path)
            return 503, [], b'{"code": 14, "message": "connection refused"}'
        if (request.command, request.path) == ("GET", "/gameserver"):
            meta = {"labels": {"mode": "duel"}, "annotations": {"map": "Île", "empty": ""}}
            return 200, [], json.dumps({"object_meta": meta, "status": {"state": self.state}}).encode()
        status, message = self.judge(request)
        self.faults += [message] * (status != 200)
        return status, [("Content-Type", "application/json")], json.dumps({"message": message}).encode()

    def judge(self, request):
        counter = re.fullmatch(r"/v1beta1/counters/([^/]+)", request.path)
        if not counter and request.path not in ("/ready", "/health", "/shutdown"):
            return 404, "no such route"
        if request.command != ("PATCH" if counter else "POST"):
            return 501, "wrong method"
        try:
            fields = json.loads(request.body)
        except ValueError:
            return 400, "the body is not JSON"
        known = {"count", "capacity"} if counter else set()
        if request.headers["Content-Type"] != "application/json" or type(fields) is not dict or set(fields) - known:
            return 400, "unknown fields"
        if counter:
            return self.update(counter[1], fields)
        if request.path == "/ready" and self.state != "Scheduled":
            return 500, f"ready, though {self.state}"
        self.state = {"/ready": "Ready", "/shutdown": "Shutdown"}.get(request.path, self.state)
        return 200, ""

    def update(self, name, fields):
        if not fields or not all(type(value) is str and value.isdigit() for value in fields.values()):
            return 400, "expected 64-bit integers as strings"
        if name not in self.counters:
            return 500, f"counter not found: {name}"
        updated = {**self.counters[name], **{key: int(value) for key, value in fields.items()}}
        if updated["count"] > updated["capacity"]:
            return 500, "out of range"
        self.counters[name] = updated
        return 200, ""


def test_a_late_and_flaky_sidecar_hears_of_a_whole_match(serve, tmp_path):
    sidecar = Sidecar()
    sidecar.unavailable = {"/ready", "/health", "/shutdown", "/v1beta1/counters/players"}
    source = "game.closing:connect(function() repeat task.wait() until workspace:getAttribute('over') end)"
    server = serve_game(serve, tmp_path, "--max-players", "8", "--drain", "600", lua=source,
                        AGONES_SDK_HTTP_PORT=str(sidecar.server_port))
    logged(server, "Agones: /ready failed")
    with sidecar:
        until(lambda: sidecar.state == "Ready")
        sidecar.state = "Allocated"
        with server.client("bots", "--count", 3, "--seconds", 60) as bots:
            until(lambda: sidecar.counters["players"] == {"count": 3, "capacity": 8})
            ctl(server, "kick", "Bot1")
            until(lambda: sidecar.counters["players"]["count"] == 2 and sidecar.heard("/health") >= 3)
            lua(server, "game:shutdown() task.wait(0.2)")
            assert not sidecar.heard("/shutdown")
            ctl(server, "lua", "workspace:setAttribute('over', true)")
            assert server.process.wait(60) == 0
            bots.communicate(timeout=60)
    assert (sidecar.state, sidecar.faults) == ("Shutdown", [])
    assert server.log.read_text().count("/ready failed") == 1


def test_an_allocation_reaches_scripts_and_an_unused_server_ends(serve, tmp_path):
    source = """game.allocated:connect(function(match) print("got", match.labels.mode, match.annotations.map) end)
                game.closing:connect(function(cause) print("closing", cause) end)"""
    with Sidecar() as sidecar:
        server = serve_game(serve, tmp_path, "--idle-shutdown", "0.2", lua=source,
                            AGONES_SDK_HTTP_PORT=str(sidecar.server_port))
        until(lambda: sidecar.heard("/gameserver") >= 4)
        assert sidecar.state == "Ready" and "got" not in server.log.read_text()
        sidecar.state = "Allocated"
        assert server.process.wait(60) == 0
    assert sidecar.state == "Shutdown"
    assert re.search(r"got\W.*duel.*Île(.|\n)*closing\W.*idle", server.log.read_text())


def test_a_player_keeps_an_allocated_server_alive_until_they_leave(serve, tmp_path):
    with Sidecar() as sidecar:
        server = serve_game(serve, tmp_path, "--idle-shutdown", "0.2", AGONES_SDK_HTTP_PORT=str(sidecar.server_port))
        with server.client("bots", "--count", 1, "--seconds", 60) as bots:
            until(lambda: sidecar.counters["players"]["count"] == 1 and sidecar.state == "Ready")
            sidecar.state = "Allocated"
            logged(server, "Agones: allocated")
            tick = server.status()["tick"]
            until(lambda: server.status()["tick"] > tick + 40)
            bots.terminate()
            assert server.process.wait(60) == 0
    assert sidecar.state == "Shutdown"


def test_a_fleet_without_the_counter_still_gets_ready(serve, tmp_path):
    with Sidecar(counters=()) as sidecar:
        server = serve_game(serve, tmp_path, AGONES_SDK_HTTP_PORT=str(sidecar.server_port))
        logged(server, "counter not found: players")
        until(lambda: sidecar.state == "Ready" and sidecar.heard("/health"))
        server.process.terminate()
        assert server.process.wait(60) == 0 and sidecar.state == "Shutdown"


def test_a_sidecar_that_never_comes_does_not_hold_the_exit(serve, tmp_path):
    with Sidecar().socket as reserved:
        server = serve_game(serve, tmp_path, "--drain", "0.3", AGONES_SDK_HTTP_PORT=str(reserved.getsockname()[1]))
        server.process.terminate()
        assert server.process.wait(60) == 0


def test_a_wrong_port_is_refused():
    done = run(TUMBLED, "--world", ROOT / "configs/demo.json", *LOOPBACK, AGONES_SDK_HTTP_PORT="80/x")
    assert done.returncode == 2 and "AGONES_SDK_HTTP_PORT: expected" in done.stderr
