"""`tumble view` as a web server, and tools/run, without a browser."""
import contextlib
import json
import os
import re
import shutil
import signal
import socket
import struct
import subprocess

import pytest

from harness import BUILD, ROOT, TUMBLE, floor, joint, loose, part, script
from viewer_harness import fetch, serving, until, viewing


class Page:
    """Speaks to the viewer as its page does."""

    def __init__(self, site, **options):
        self.site, self.named, self.messages = site, {}, []
        self.visit = json.loads(self.post("/join", **options)[1])["visit"]

    def post(self, path, **request):
        return fetch(self.site, path, json.dumps(request), Origin=f"http://{self.site}")

    def frame(self, **request):
        answer = self.post("/frame", visit=self.visit, **request)[1]
        frame = json.loads(answer[4:4 + struct.unpack_from("I", answer)[0]])
        self.named = {name: each for name, each in self.named.items() if each["key"] not in frame["removed"]}
        self.named.update({each["properties"]["name"]: each for each in frame["instances"]})
        self.messages += [message["values"] for message in frame["messages"]]
        return frame

    def wait(self, condition, **request):
        return until(lambda: condition(frame := self.frame(**request)) and frame)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    source = """local echo = workspace:find("Echo")
        echo.received:connect(function(player)
            echo:send(player, "a\\"b", { 1, { far = Vector3.new(1, 2, 3) } }, workspace)
            workspace:find("Late").replication = "auto"
        end)"""
    objects = [floor(), {"class": "RemoteEvent", "name": "Echo"}, script(source), part("Post", [1, 1, 1], [9, 9, 0]),
               loose("Late", [1, 1, 1], [9, 5, 0], replication="never"), joint("Rope", "Post", "Late")]
    with serving(tmp_path_factory.mktemp("view"), {"objects": objects}) as daemon, viewing(daemon.game) as site:
        yield site


def test_the_page_and_all_that_it_imports_are_served_from_anywhere(served):
    status, page, headers = fetch(served, "/")
    assert status == 200 and b"main.js" in page and "default-src 'self'" in headers["Content-Security-Policy"]
    for file in (ROOT / "tools/viewer/page").iterdir():
        assert file.name == "three.d.ts" or fetch(served, f"/{file.name}")[:2] == (200, file.read_bytes())
    assert b"REVISION = '111'" in fetch(served, "/three.js")[1]
    assert [fetch(served, path)[0] for path in ("/../view.c", "/main", "//")] == [404] * 3


@pytest.mark.parametrize(
    "path, body, headers, status",
    [
        ("/", None, {"Host": "localhost:9000"}, 200),
        ("/", None, {"Host": "rebound.example"}, 403),
        ("/", None, {"Host": "127.0.0.1.example"}, 403),
        ("/", None, {"Host": "localhost:80@other.example"}, 403),
        ("/", None, {"Sec_Fetch_Site": "cross-site"}, 200),
        ("/main.js", None, {"Sec_Fetch_Site": "same-site"}, 403),
        ("/join", "{}", {}, 403),
        ("/join", "{}", {"Origin": "null"}, 403),
        ("/join", "{}", {"Origin": "http://127.0.0.1:1"}, 403),
        ("/join", "{}", {"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
        ("/join", "[", {"Host": "localhost", "Origin": "http://localhost"}, 400),
        ("/frame", "{}", {"Host": "localhost", "Origin": "http://localhost"}, 410),
    ],
)
def test_only_its_own_page_is_answered(served, path, body, headers, status):
    assert fetch(served, path, body, **headers)[0] == status


def test_remote_events_go_both_ways_and_a_reference_finds_what_comes_later(served):
    page = Page(served, name="Ada")
    page.wait(lambda frame: frame["state"] == "joined" and "Ada" in page.named)
    assert page.named["Rope_Late"]["properties"]["part1"] is None
    frame = page.frame(send=[page.named["Echo"]["key"]])
    page.wait(lambda _: page.messages and page.named["Rope_Late"]["properties"]["part1"])
    assert page.messages == [['a"b', [1, {"pairs": ["far", [1, 2, 3]]}], {"key": frame["workspace"]}]]
    assert page.named["Rope_Late"]["properties"]["part1"] == {"key": page.named["Late"]["key"]}
    page.post("/leave", visit=page.visit)


def test_a_page_impairs_its_own_link_and_odd_requests_do_no_harm(served):
    page = Page(served, name="Bo")
    page.wait(lambda frame: frame["character"])
    for odd in [None, "x", -1e300, [1e300, None, {}], [[]], {"": 1, "x" * 99: 2}]:
        keys = ["move", "look", "buttons", "actions", "focus", "head", "boom", "link", "send", "steer"]
        assert page.frame(**dict.fromkeys(keys, odd))["state"] == "joined"
    before = page.frame()["stats"]["snapshots"]
    slow = page.wait(lambda frame: frame["stats"]["roundTrip"] > 0.15, link={"latency": 100})
    # With one ping a second, the mean would take over 200 snapshots to get there.
    assert slow["stats"]["snapshots"] - before < 160
    page.wait(lambda frame: frame["stats"]["missed"] > slow["stats"]["missed"] + 2, link={"loss": 30})
    page.post("/leave", visit=page.visit)


def test_one_who_comes_to_play_a_served_replay_gets_all_of_its_world(tmp_path):
    with serving(tmp_path, {"objects": [floor()]}, "--record", tmp_path / "match.rec") as daemon:
        subprocess.run([TUMBLE, "watch", daemon.game, "--seconds", "1"], check=True, capture_output=True)
    words = [TUMBLE, "replay", tmp_path / "match.rec", "--listen", "127.0.0.1:0", "--speed", "0.5"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as replay:
        try:
            with viewing(re.search(r"udp://([\d.:]+)", replay.stderr.readline())[1]) as site:
                page = Page(site, name="Di")
                assert page.wait(lambda frame: frame["state"] in ("joined", "closed"))["stats"]["progress"] == 1
        finally:
            replay.kill()


def test_pages_are_bounded_and_a_key_lets_each_one_in(tmp_path):
    key = tmp_path / "key"
    subprocess.run([TUMBLE, "token", "--new-key", key], check=True)
    with serving(tmp_path, {"objects": [floor()]}, "--token-key", key) as daemon:
        with viewing(daemon.game) as site:
            assert "token" in Page(site).wait(lambda frame: frame["state"] == "closed")["why"]
        with viewing(daemon.game, "--token-key", key) as site:
            pages = [Page(site, name=f"P{number}") for number in range(8)]
            assert pages[0].post("/join")[:2] == (503, b"this viewer already has 8 pages open")
            pages[0].wait(lambda _: {f"P{number}" for number in range(8)} <= set(pages[0].named))
        words = [TUMBLE, "token", "--token-key", key, "--server-id", daemon.game, "--user-id", "7", "--name", "Cy"]
        with viewing(daemon.game, "--token", subprocess.check_output(words, text=True).strip()) as site:
            page = Page(site, spectator=True)
            page.wait(lambda frame: frame["character"] and "Cy" in page.named)


@pytest.mark.parametrize(
    "flags, said",
    [
        (["--listen", "0.0.0.0:0"], "only on loopback"),
        (["--three", "missing.js"], "missing.js: No such file or directory. Install the package libjs-three"),
        (["--three", "/usr/share/javascript/three/three.min.js"], "not the module build"),
        (["--listen", "127.0.0.1:{taken}"], "Address already in use"),
    ],
)
def test_it_says_why_it_cannot_start(flags, said):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        words = [TUMBLE, "view", f"127.0.0.1:{port}", *(flag.format(taken=port) for flag in flags)]
        done = subprocess.run(words, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and said in done.stderr


@pytest.mark.parametrize("stop", [lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGTERM)])
def test_run_starts_the_daemon_and_the_viewer_and_ends_both(tmp_path, stop):
    shutil.copy(ROOT / "tools/run", tmp_path)
    (tmp_path / "common.sh").write_text(f"ROOT='{ROOT}' BUILD='{BUILD}'\nbuild_programs() {{ :; }}\n")
    words = [tmp_path / "run", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--drain", "1"]
    run = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True)
    try:
        page = Page(re.search(r"http://([\d.:]+)/", run.stdout.readline())[1], spectator=True)
        page.wait(lambda _: "Leaderboard" in page.named)
        stop(run.pid)
        # The pipes close only once the viewer has gone too.
        assert "shutting down" in run.communicate(timeout=60)[1] and run.returncode == 0
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
