"""Neither a stalled reader of the log nor idle admin connections hold the daemon up."""
import contextlib
import json
import os
import pty
import re
import socket
import subprocess
import tty

import pytest

from harness import TUMBLE, TUMBLED
from operating_harness import logged, metric, serve_game
from test_network import LOOPBACK, Server, until

CHATTER = r'for n = 1, 1e9 do print(n .. ("\1"):rep(2000)) if n % 5 == 0 then task.wait() end end'  # 12 kB each in JSON


def terminal():
    reader, writer = pty.openpty()
    tty.setraw(writer)
    return reader, writer


def nonblocking_pipe():
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    return reader, writer


def socket_pair():
    return [end.detach() for end in socket.socketpair()]


class Chatterer(Server):
    """Its log is read only as far as a test asks."""

    def __init__(self, folder, reader, writer):
        world = folder / "world.json"
        world.write_text(json.dumps({"version": 1, "objects": [{"class": "Script", "source": CHATTER}]}))
        words = ["--world", world, "--log-format", "json", "--save", folder / "save.json", "--save-interval", "0.1"]
        self.process = subprocess.Popen([TUMBLED, *words, *LOOPBACK], stderr=writer)
        self.lines = map(json.loads, reader)

    def wait_until_up(self):
        serving = next(line["message"] for line in self.lines if "serving" in line["message"])
        self.admin = re.search(r"http://(\S+)/status", serving)[1]


@pytest.mark.parametrize("ends", [os.pipe, nonblocking_pipe, socket_pair, terminal])
def test_a_stalled_log_drops_lines_counts_them_and_stalls_nothing(tmp_path, ends):
    source, sink = ends()
    was_blocking = os.get_blocking(sink)
    with open(source) as reader, open(sink, "w") as writer:
        server = Chatterer(tmp_path, reader, writer)
        try:
            server.wait_until_up()
            until(lambda: metric(server, "tumble_dropped_log_lines_total"))
            tick, saves = server.status()["tick"], metric(server, "tumble_saves_total")
            until(lambda: server.status()["tick"] > tick + 5 and metric(server, "tumble_saves_total") > saves)
            assert os.get_blocking(sink) == was_blocking
            numbers, gap = [], None
            for line in server.lines:
                if "script" in line:
                    numbers.append(int(line["message"].rstrip("\1")))
                    if gap:
                        break
                gap = gap or line.get("droppedLines")
            assert numbers[:-1] == list(range(1, len(numbers)))
            dropped = metric(server, "tumble_dropped_log_lines_total")
            assert 0 < numbers[-1] - len(numbers) <= gap <= dropped
            until(lambda: metric(server, "tumble_dropped_log_lines_total") > dropped)
            server.process.terminate()
            assert server.process.wait(30) == 0
        finally:
            server.process.kill()


def test_a_refusal_ends_though_nobody_reads_it():
    source, sink = nonblocking_pipe()
    with open(source), open(sink, "w"):
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(sink, b"x" * 4096)
        os.set_blocking(sink, True)
        assert subprocess.run([TUMBLED, "--log-level", "loud"], stderr=sink, timeout=30).returncode == 2


def test_the_last_lines_are_written_before_the_exit(tmp_path):
    source = 'for n = 1, 90 do print(("x"):rep(2000)) end print("the end") game:shutdown()'
    world = tmp_path / "world.json"
    world.write_text(json.dumps({"version": 1, "objects": [{"class": "Script", "source": source}]}))
    done = subprocess.run([TUMBLED, "--world", world, *LOOPBACK], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0 and done.stderr.count("x" * 2000) == 90 and "the end" in done.stderr


@pytest.mark.parametrize("sent", [b"", b"GET /hea", b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n",
                                  b"GET /status HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\nx"],
                         ids=["silent", "half a head", "kept alive", "half a body"])
def test_idle_admin_connections_make_way(serve, tmp_path, sent):
    server = serve_game(serve, tmp_path)
    host, port = server.admin.split(":")
    source = "print('waiting') repeat task.wait() until released return 7"
    flags = ["--admin", server.admin, "--admin-token-file", server.token_file]
    with contextlib.ExitStack() as stack:
        call = stack.enter_context(subprocess.Popen([TUMBLE, "ctl", "lua", source, *flags], stdout=subprocess.PIPE))
        logged(server, r"\(console\): waiting")
        for _ in range(400):
            stack.enter_context(socket.create_connection((host, int(port)), 30)).sendall(sent)
        assert server.get("/healthz") == (200, "ok\n")
        # Had they timed out instead, none would count as evicted.
        assert metric(server, "tumble_evicted_admin_connections_total") >= 400 - 128
        subprocess.run([TUMBLE, "ctl", "lua", "released = true", *flags], check=True)
        assert call.communicate()[0].split() == [b"waiting", b"7"]
