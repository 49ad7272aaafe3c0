"""A server with scripts and an admin token, and the HTTP servers that it may talk to."""
import json
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import ROOT, TUMBLE, floor
from test_network import LOOPBACK, WEB, run, until
from web_harness import fetch

PROMTOOL = shutil.which("promtool") or shutil.which(ROOT / "build/promtool/usr/bin/promtool")
needs_promtool = pytest.mark.skipif(not PROMTOOL, reason="tools/test fetches promtool")


def serve_game(serve, folder, *flags, lua="", objects=(), **environment):
    (folder / "game.lua").write_text(lua)
    objects = [floor(), {"class": "Script", "name": "Game", "file": "game.lua"}, *objects]
    (folder / "world.json").write_text(json.dumps({"version": 1, "objects": objects}))
    server = serve("--world", folder / "world.json", "--admin-token-file", folder / "token", *flags, **environment)
    server.token_file = folder / "token"
    return server


def ctl(server, *words):
    return run(TUMBLE, "ctl", *words, "--admin", server.admin, "--admin-token-file", server.token_file)


def lua(server, source):
    done = ctl(server, "lua", source)
    assert done.returncode == 0, done.stderr
    return done.stdout.removesuffix("\n")


def spectate(server):
    return server.client("watch", "--last", "--seconds", 60)


def logged(server, pattern):
    return until(lambda: re.search(pattern, server.log.read_text()))


def metric(server, name):
    return float(re.search(rf"^{re.escape(name)} (\S+)$", server.get("/metrics")[1], re.MULTILINE)[1])


class Mock(ThreadingHTTPServer):
    """Answers with `respond(request)`, which gives a status, headers and a body. It refuses until it is entered."""

    request_queue_size = 64

    def __init__(self, respond=lambda request: (200, [], b"fine")):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.respond, self.requests, self.connections = respond, [], 0
        self.host = f"127.0.0.1:{self.server_port}"

    def __enter__(self):
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *failure):
        self.shutdown()
        self.server_close()

    def verify_request(self, request, address):
        self.connections += 1
        return True

    def handle_error(self, request, address):
        """The server under test hangs up on purpose."""


class Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        status, headers, body = self.server.respond(self)
        self.send_response(status)
        for header in [*headers, ("Content-Length", len(body))]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

    def log_message(self, *words):
        pass


def check_serves_the_sample_game(command, tumble, folder, home):
    """Run in `folder`, it serves the copy of the game that lies under `home`."""
    log = folder / "sample.log"
    with log.open("w") as to, subprocess.Popen([*command, *LOOPBACK, *WEB], stderr=to, cwd=folder) as server:
        try:
            until(lambda: "play at" in log.read_text() or server.poll() is not None)
            found = re.search(r"serving (.*) on udp://(\S+),", log.read_text())
            assert found and found[1].startswith(str(home)) and found[1].endswith("/course.json"), log.read_text()
            site = re.search(r"play at http://(\S+)/", log.read_text())[1]
            assert fetch(site, "/")[0] == 200 and fetch(site, "/tumble.wasm")[1].startswith(b"\0asm")
            with subprocess.Popen([tumble, "watch", found[2], "--seconds", "60"], stdout=subprocess.PIPE) as watcher:
                assert any(b'"position"' in line for line in watcher.stdout)
                watcher.kill()
        finally:
            server.terminate()
    assert server.returncode == 0 and " error " not in log.read_text()


def check_installed(prefix, folder, config):
    tumble = prefix / "bin/tumble"
    check_serves_the_sample_game([prefix / "bin/tumbled", config], tumble, folder, prefix)
    for words in ("new", folder / "game"), ("check", prefix / "share/tumble/examples/cannon.json"):
        assert run(tumble, *words).returncode == 0
