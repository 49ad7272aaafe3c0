"""Ways to the web address without a browser: HTTP, a WebSocket by the book, and the package under Node."""
import contextlib
import http.client
import json
import os
import re
import socket
import struct
import subprocess

from harness import ROOT, TUMBLE

PACKAGE = ROOT / "sdk/js"
OPEN, ACCEPT, MESSAGE, DATAGRAM, PING, PONG, CLOSE = range(1, 8)
PRELUDE = f"""import assert from "node:assert/strict";
import {{ Client, Color, connect }} from "{PACKAGE}/dist/tumble-node.js";
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const until = async (condition) => {{ while (!condition()) await sleep(10); return condition(); }};
const play = async (...given) => {{
    const client = await connect(...given);
    await until(() => client.character);
    return client;
}};
"""


def fetch(site, path, method="GET", context=None, **headers):
    kind = http.client.HTTPSConnection if context else http.client.HTTPConnection
    with contextlib.closing(kind(site, timeout=60, **({"context": context} if context else {}))) as connection:
        connection.request(method, path, None, {name.replace("_", "-"): value for name, value in headers.items()})
        answer = connection.getresponse()
        return answer.status, answer.read(), answer.headers


def node(source, environment=(), **constants):
    """Runs a module that has the package and these constants, and gives the lines that it printed."""
    given = "".join(f"const {name} = {json.dumps(value)};\n" for name, value in constants.items())
    done = subprocess.run(["node", "--input-type=module"], input=f"{PRELUDE}{given}{source}\nprocess.exit();",
                          capture_output=True, text=True, timeout=120, env={**os.environ, **dict(environment)})
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@contextlib.contextmanager
def viewing(game, *flags):
    """Gives the HOST:PORT of `tumble view`, which runs far from the checkout."""
    words = [TUMBLE, "view", game, "--listen", "127.0.0.1:0", *flags]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, cwd="/") as viewer:
        try:
            yield re.search(r"http://([\d.:]+)/", viewer.stdout.readline())[1]
        finally:
            viewer.terminate()
    assert viewer.returncode == 0


def tcp(site):
    host, port = site.rsplit(":", 1)
    return socket.create_connection((host.strip("[]"), int(port)), timeout=60)


class WebSocket:
    """It follows RFC 6455 and docs/internals/transport.md, and shares no code with the server."""

    def __init__(self, site, **headers):
        self.socket = tcp(site)
        self.stream = self.socket.makefile("rb")
        more = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
        self.socket.sendall(f"GET /play HTTP/1.1\r\nHost: {site}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                            f"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n{more}\r\n"
                            .encode())
        self.status = int(self.stream.readline().split()[1])
        self.headers = http.client.parse_headers(self.stream)

    def send(self, kind, body):
        frame = struct.pack("<BH", kind, len(body)) + body
        length = bytes([0x80 | len(frame)]) if len(frame) < 126 else struct.pack(">BH", 0xfe, len(frame))
        self.socket.sendall(b"\x82" + length + bytes(4) + frame)

    def records(self):
        """Until the server closes."""
        while (head := self.stream.read(2)) and head[0] != 0x88:
            frame = self.stream.read(head[1] if head[1] < 126 else struct.unpack(">H", self.stream.read(2))[0])
            while frame:
                kind, length = struct.unpack_from("<BH", frame)
                yield kind, frame[3:3 + length]
                frame = frame[3 + length:]

    def open(self):
        """Gives the first record of the answer."""
        self.send(OPEN, b"\1\0" + os.urandom(16) + bytes(4))
        return next(self.records())
