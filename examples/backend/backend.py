"""A backend that allocates a match on Agones, and gives each of its players a token.

    python3 backend.py token.key

It runs in the cluster, under a service account that may create gameserverallocations. A lobby server asks it for a
match; see docs/guides/matches.md. It trusts whoever shows the secret in BACKEND_SECRET, so keep it off the internet.
"""
import base64
import hmac
import json
import os
import ssl
import struct
import sys
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

ACCOUNT = Path(os.environ.get("SERVICE_ACCOUNT", "/var/run/secrets/kubernetes.io/serviceaccount"))
CLUSTER = os.environ.get("KUBERNETES_API", "https://kubernetes.default.svc")
TEAMS = ["Red", "Blue"]
MAX_BODY_BYTES = 1 << 16


def make_token(key: str, server: str, user_id: int, name: str, claims: dict[str, Any]) -> str:
    if "\0" in name:
        raise ValueError("a name holds a zero byte")
    secret, nonce = os.urandom(32), os.urandom(12)
    fields = struct.pack("<QQB", int(time.time()) + 60, user_id, 0)
    fields += f"{name}\0{server}\0{json.dumps(claims)}\0".encode()
    ticket = nonce + ChaCha20Poly1305(bytes.fromhex(key)).encrypt(nonce, secret + fields, b"tumble token 1")
    return base64.urlsafe_b64encode(bytes([1, 0]) + secret + ticket).decode()


def allocate(mode: str) -> dict[str, Any]:
    """The status of a new GameServerAllocation. Its label reaches the match's scripts through game.allocated."""
    allocation = {
        "apiVersion": "allocation.agones.dev/v1",
        "kind": "GameServerAllocation",
        "spec": {
            "selectors": [{"matchLabels": {"agones.dev/fleet": "tumble"}}],
            "metadata": {"labels": {"mode": mode}},
        },
    }
    namespace, token = ((ACCOUNT / name).read_text().strip() for name in ("namespace", "token"))
    request = urllib.request.Request(
        f"{CLUSTER}/apis/allocation.agones.dev/v1/namespaces/{namespace}/gameserverallocations",
        json.dumps(allocation).encode(),
        {"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
    )
    context = ssl.create_default_context(cafile=ACCOUNT / "ca.crt") if CLUSTER.startswith("https") else None
    with urllib.request.urlopen(request, timeout=5, context=context) as answer:
        status: dict[str, Any] = json.load(answer)["status"]
    return status


def make_match(key: str, order: dict[str, Any]) -> dict[str, Any] | None:
    """None if no server is ready. The tokens are in the order of the players."""
    players = [(int(player["userId"]), str(player["name"])) for player in order["players"]]
    if any(not 0 <= user_id < 2 ** 63 for user_id, _ in players):
        raise ValueError("a token's user id is from 0 to 2^63 - 1")
    status = allocate(str(order["mode"]))
    if status["state"] != "Allocated":
        return None
    ports = {port["name"]: f"{status['address']}:{port['port']}" for port in status["ports"]}
    return {
        "address": {"game": ports["game"], "web": ports["web-tcp"]},
        "tokens": [make_token(key, status["gameServerName"], user_id, name, {"team": TEAMS[n % len(TEAMS)]})
                   for n, (user_id, name) in enumerate(players)],
    }


class Handler(BaseHTTPRequestHandler):
    timeout = 10

    def do_POST(self) -> None:
        shown, secret = self.headers.get("Authorization", ""), f"Bearer {os.environ['BACKEND_SECRET']}"
        if not hmac.compare_digest(shown.encode(), secret.encode()):
            return self.send_error(401)
        try:
            length = int(self.headers["Content-Length"])
            if not 0 < length <= MAX_BODY_BYTES:
                return self.send_error(413)
            match = make_match(Path(sys.argv[1]).read_text().strip(), json.loads(self.rfile.read(length)))
        except (KeyError, TypeError, ValueError):
            return self.send_error(400)
        except OSError:
            return self.send_error(502)
        if not match:
            return self.send_error(503, "No server is ready")
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(match).encode())


if __name__ == "__main__":
    if len(sys.argv) != 2 or not os.environ.get("BACKEND_SECRET"):
        sys.exit("usage: BACKEND_SECRET=... python3 backend.py token.key")
    host, port = os.environ.get("BACKEND_LISTEN", "127.0.0.1:8000").split(":")
    server = ThreadingHTTPServer((host, int(port)), Handler)
    print(f"listening on {host}:{server.server_port}", flush=True)
    server.serve_forever()
