"""The web address: what it serves, whom it lets in, and what it bounds."""
import gzip
import json
import socket
import ssl
import struct

import pytest

from harness import BUILD, TUMBLE, TUMBLED, floor, loose
from operating_harness import metric, serve_game
from test_network import LOOPBACK, WEB, run, until
from web_harness import ACCEPT, CLOSE, DATAGRAM, MESSAGE, PING, PONG, WebSocket, fetch, node, tcp
from wire_client import SPECTATOR, hello

ADDRESS_LIMIT, TOO_LARGE = 7, 12


def bots(target, *flags):
    done = run(TUMBLE, "bots", target, "--json", *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def drops(server, reason):
    return metric(server, f'tumble_dropped_datagrams_total{{reason="{reason}"}}')


def test_it_serves_the_page_and_nothing_of_the_game(serve, tmp_path):
    site = serve_game(serve, tmp_path, *WEB).site
    status, page, headers = fetch(site, "/")
    assert status == 200 and b"tumble-page.js" in page and "default-src 'self'" in headers["Content-Security-Policy"]
    _, packed, headers = fetch(site, "/tumble.wasm", Accept_Encoding="gzip")
    assert gzip.decompress(packed) == (BUILD / "web/tumble.wasm").read_bytes()
    assert headers["Content-Type"] == "application/wasm"
    assert fetch(site, "/tumble.wasm", Accept_Encoding="gzip", If_None_Match=headers["ETag"])[:2] == (304, b"")
    for path in ["/world.json", "/game.lua", "/token", "/status", "/metrics", "/../compile_commands.json",
                 "/%2e%2e/compile_commands.json", f"/{tmp_path}/world.json", "/main"]:
        assert fetch(site, path)[0] == 404, path
    assert fetch(site, "/", "POST")[0] == 405 and fetch(site, "/play")[0] == 400


def test_a_game_serves_its_own_page_and_only_what_a_page_needs(serve, tmp_path):
    public = tmp_path / "public"
    (public / "art").mkdir(parents=True)
    for name in "index.html", "art/hat.png", "stray.lua", "game.key", ".hidden.js":
        (public / name).write_text(name)
    (public / "link.json").symlink_to(tmp_path / "world.json")
    site = serve_game(serve, tmp_path, *WEB, "--web-root", public).site
    assert fetch(site, "/")[1] == b"index.html" and fetch(site, "/art/hat.png")[2]["Content-Type"] == "image/png"
    assert fetch(site, "/tumble.js")[0] == 200
    for path in "/stray.lua", "/game.key", "/.hidden.js", "/link.json", "/art/", "/art/../../world.json":
        assert fetch(site, path)[0] == 404, path


@pytest.mark.parametrize("flags, said", [
    (["--web", "0.0.0.0:0"], "--guests"),
    ([*WEB, "--web-root", "{folder}"], "world.json, which must stay private"),
    ([*WEB, "--web-root", "{folder}/missing"], "No such file"),
    ([*WEB, "--web-key", "{folder}/world.json"], "give both"),
    ([*WEB, "--web-key", "{folder}/world.json", "--web-cert", "{folder}/world.json"], "not a certificate"),
    ([*WEB, "--web-origins", "game.example"], "https://game.example"),
    ([*WEB, "--web-proxies", "proxy"], "expected an IP address"),
])
def test_it_says_why_it_cannot_start(tmp_path, flags, said):
    (tmp_path / "world.json").write_text(json.dumps({"version": 1, "objects": [floor()]}))
    done = run(TUMBLED, "--world", tmp_path / "world.json", *LOOPBACK, *(f.format(folder=tmp_path) for f in flags))
    assert done.returncode == 2 and said in done.stderr


def test_only_its_own_pages_and_named_origins_may_join(serve, tmp_path):
    site = serve_game(serve, tmp_path, *WEB, "--guests", "--web-origins", "https://game.example").site
    for origin, passes in [(f"http://{site}", True), ("https://game.example", True), ("null", False),
                           ("http://game.example", False), ("https://game.example.evil.example", False)]:
        assert WebSocket(site, Origin=origin).status == (101 if passes else 403), origin
        assert fetch(site, "/rtc", Origin=origin)[0] == (200 if passes else 403), origin
    # The example of RFC 6455.
    assert WebSocket(site).headers["Sec-WebSocket-Accept"] == "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="


def test_a_server_that_trusts_loopback_answers_to_no_other_name_and_no_proxy(serve, tmp_path):
    site = serve_game(serve, tmp_path, *WEB).site
    assert [fetch(site, "/", Host=host)[0] for host in ("localhost:9000", "[::1]")] == [200, 200]
    for host in "rebound.example", "127.0.0.1.example", "localhost:80@other.example":
        assert fetch(site, "/", Host=host)[0] == 403
    assert WebSocket(site, X_Forwarded_For="203.0.113.9").status == 403


def test_behind_a_proxy_the_limit_is_for_each_clients_own_address(serve, tmp_path):
    site = serve_game(serve, tmp_path, *WEB, "--guests", "--max-per-address", "1").site

    def join(forwarded):
        client = WebSocket(site, X_Forwarded_For=forwarded)
        assert client.open()[0] == ACCEPT
        client.send(MESSAGE, hello(SPECTATOR, "S"))
        return client

    def is_welcome(client):
        return next(body for kind, body in client.records() if kind == MESSAGE)[0] == 2

    first = join("203.0.113.9")
    assert is_welcome(first) and is_welcome(join("203.0.113.10"))
    refused = join("198.51.100.1, 203.0.113.9")  # a client can make up all but the last
    assert next(body for kind, body in refused.records() if kind == CLOSE)[0] == ADDRESS_LIMIT


def test_the_public_address_is_the_first_candidate_and_webrtc_can_be_off(serve, tmp_path):
    def candidates(*flags):
        return json.loads(fetch(serve_game(serve, tmp_path, *WEB, *flags).site, "/rtc")[1])["candidates"]

    assert candidates("--web-public-address", "203.0.113.5:9000")[0] == "203.0.113.5:9000"
    assert candidates("--no-webrtc") == []


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize("scheme", ["ws", "rtc"])
@pytest.mark.parametrize("host", ["127.0.0.1", "[::1]"])
def test_bots_play_with_tokens_over_a_bad_link_and_the_recording_agrees(serve, tmp_path, scheme, host):
    if host == "[::1]" and not has_ipv6():
        pytest.skip("this machine has no IPv6")
    run(TUMBLE, "token", "--new-key", tmp_path / "key")
    key = ["--token-key", tmp_path / "key", "--server-id", "eu-1"]
    server = serve_game(serve, tmp_path, "--web", f"{host}:0", *key, "--record", tmp_path / "match.rec")
    report = bots(f"{scheme}://{server.site}", *key, "--count", 3, "--seconds", 5, "--loss", 3, "--latency", 10)
    assert report["joined"] == 3 and report["checks"] > 0 and report["poseAgeMs"]["p50"] >= 10
    assert metric(server, "tumble_sent_bytes_total") > 3 * 1000
    assert run(TUMBLE, "bots", f"{scheme}://{server.site}", "--count", 1, "--seconds", 5).returncode == 1
    assert drops(server, "token_missing") == 1
    server.process.terminate()
    server.process.wait(60)
    assert run(TUMBLE, "replay", tmp_path / "match.rec").returncode == 0


def test_tls_serves_the_page_and_the_game(serve, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "cert.pem"
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key,
        "-out", certificate, "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1")
    site = serve_game(serve, tmp_path, *WEB, "--web-cert", certificate, "--web-key", key).site
    trust = ssl.create_default_context(cafile=certificate)
    for way in "keep-alive", "close":
        assert fetch(site, "/tumble.wasm", context=trust, Connection=way)[1] == (BUILD / "web/tumble.wasm").read_bytes()
    assert json.loads(fetch(site, "/rtc", context=trust)[1])["candidates"] == [site]
    with pytest.raises(OSError):
        fetch(site, "/")
    node("""const client = await play(`https://${site}`);
        client.setInput({ move: [1, 0] });
        await until(() => client.character.poseAt()[0] > 5);""", {"NODE_EXTRA_CA_CERTS": str(certificate)}, site=site)


def test_a_slow_reader_gets_the_newest_snapshot_and_no_queue(serve, tmp_path):
    top = loose("Top", [2, 2, 2], [0, 9, 0], gravityScale=0, angularVelocity=[0, 3, 0])
    server = serve_game(serve, tmp_path, *WEB, objects=[top])
    client = WebSocket(server.site)
    client.open()
    client.send(MESSAGE, hello(SPECTATOR, "S"))
    records = client.records()

    def snapshots_before_a_ping():
        count = 0
        for kind, body in records:
            if kind == PING:
                return count, body[:4] + bytes(4)
            count += kind == DATAGRAM

    for _ in range(3):
        client.send(PONG, snapshots_before_a_ping()[1])
    pong, stalled_at = snapshots_before_a_ping()[1], server.status()["tick"]
    until(lambda: server.status()["tick"] > stalled_at + 300)
    client.send(PONG, pong)
    assert 0 < snapshots_before_a_ping()[0] < 50  # of the 100 that were made


def test_half_open_connections_and_huge_frames_are_bounded(serve, tmp_path):
    server = serve_game(serve, tmp_path, *WEB, "--handshake-timeout", "1", "--max-message-bytes", "1200")
    mute, huge, long = (WebSocket(server.site) for _ in range(3))
    huge.socket.sendall(b"\x82\xff" + struct.pack(">Q", 1 << 40) + bytes(100))
    long.open()
    long.send(MESSAGE, bytes(1201))
    assert next(body for kind, body in long.records() if kind == CLOSE)[0] == TOO_LARGE
    assert list(mute.records()) == list(huge.records()) == []
    assert drops(server, "oversized") >= 1 and drops(server, "handshake_timeout") >= 1

    slow = [tcp(server.site) for _ in range(600)]
    for each in slow:
        each.sendall(b"GET / HTTP/1.1\r\nHost: loc")
    assert fetch(server.site, "/")[0] == 200 and drops(server, "no_room") >= 600 - 512
    assert fetch(server.site, "/", Cookie="x" * 15000, Referer="x" * 1000)[0] == 431


def test_a_guest_is_known_again_by_their_secret_in_another_run_and_replaces_themself(serve, tmp_path):
    source = """const join = (guestSecret) => play(site, { guestSecret });
        const first = await join("a".repeat(32)), id = first.character.properties.userId;
        const ended = first.next("closed"), again = await join("a".repeat(32)), other = await join("b".repeat(32));
        assert.equal((await ended)[0].reason, "replaced");
        assert.equal(again.character.properties.userId, id);
        assert.notEqual(other.character.properties.userId, id);
        console.log(String(id));"""
    ids = [node(source, site=serve_game(serve, tmp_path, *WEB, "--guests").site)[0] for _ in range(2)]
    assert ids[0] == ids[1] and -2**63 <= int(ids[0]) < -2**62


def test_the_full_the_kicked_and_the_drained_are_told_and_stay_away(serve, tmp_path):
    source = 'Players.spawned:connect(function(p) if p.name == "Rude" then task.wait(1) p:kick("be nice") end end)'
    server = serve_game(serve, tmp_path, *WEB, "--max-players", "1", "--drain", "1", lua=source)
    node("""const rude = new Client(site, { name: "Rude" }), [why] = await rude.next("closed");
        assert.deepEqual([why.reason, why.message.includes("be nice")], ["kicked", true]);
        const client = await play(site);
        await assert.rejects(connect(site), { reason: "full" });
        process.kill(pid);
        assert.equal((await client.next("closed"))[0].reason, "shutdown");
        assert.equal(rude.state, "closed");""", site=server.site, pid=server.process.pid)
    assert server.log.read_text().count("Rude") == 2


@pytest.mark.skipif(not has_ipv6(), reason="this machine has no IPv6")
@pytest.mark.parametrize("link", [[], ["--loss", 3, "--latency", 10]])
def test_native_bots_play_over_ipv6_with_tokens(serve, tmp_path, link):
    run(TUMBLE, "token", "--new-key", tmp_path / "key")
    server = serve_game(serve, tmp_path, "--listen", "[::1]:0", "--token-key", tmp_path / "key")
    report = bots(server.game, "--token-key", tmp_path / "key", "--count", 40, "--seconds", 5, *link)
    assert server.game.startswith("[::1]:") and report["joined"] == 40 and report["checks"] > 0
    assert drops(server, "malformed") == 0
