"""Who gets in: tokens, the cipher, proof of address, coming back, and the limits. See docs/guides/security.md."""
import base64
import json
import random
import re
import select
import socket
import struct
import threading

import enet
import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

import sealed_client as sealed
from harness import ROOT, TUMBLE, TUMBLED, floor, script
from sealed_client import Client
from test_network import LOOPBACK, run, serve, until  # noqa: F401 (serve is a fixture)

KEY = "5a" * 32
FORGED, EXPIRED, USED, WRONG_SERVER, LIFETIME, GONE = range(4, 10)
FULL, NO_HELLO, ADDRESS_LIMIT, FLOOD, TOKEN, REPLACED, TOO_LARGE = 2, 6, 7, 8, 10, 11, 12
GREETER = """
workspace:setAttribute("motto", "a plain secret")
Players.playerAdded:connect(function(player) print("in " .. player.name .. " " .. player.userId) end)
Players.playerRemoving:connect(function(player) print("out " .. player.name) end)
"""
make_token = sealed.backend()


def token(user=7, **more):
    return make_token(**{"key": KEY, "server": "S", "user_id": user, "name": "Al", **more})


@pytest.fixture
def key(tmp_path):
    (tmp_path / "key").write_text(KEY)
    return tmp_path / "key"


@pytest.fixture
def start(serve, tmp_path, key):  # noqa: F811
    world = tmp_path / "world.json"
    world.write_text(json.dumps({"version": 1, "objects": [floor(), script(GREETER)]}))

    def start(*flags, keyed=True):
        access = ["--token-key", key, "--server-id", "S"] if keyed else []
        return serve("--world", world, "--drain", "0", *access, *map(str, flags))

    return start


def metric(server, name):
    return float(re.search(rf"^tumble_{re.escape(name)} (\S+)$", server.get("/metrics")[1], re.MULTILINE)[1])


def drops(server, reason):
    return metric(server, f'dropped_datagrams_total{{reason="{reason}"}}')


def closes(server, reason):
    return metric(server, f'disconnects_total{{reason="{reason}"}}')


def logged(server, words):
    return server.log.read_text().count(words)


def play(server, text):
    """Joins through the client library, which takes what it is sent, and so enters the game."""
    return server.client("watch", "--last", "--token", text)


class Tap(threading.Thread):
    """Stands between one client and its server. `alter` turns each datagram into those that are passed on."""

    def __init__(self, server, alter=lambda data: [data]):
        super().__init__(daemon=True)
        self.server, self.alter, self.seen = ("127.0.0.1", int(server.game.split(":")[1])), alter, []
        self.sockets, self.running = [], True
        self.front, self.back = self.open(), self.open()
        self.game = f"127.0.0.1:{self.front.getsockname()[1]}"

    def open(self):
        self.sockets.append(socket.socket(type=socket.SOCK_DGRAM))
        self.sockets[-1].bind(("127.0.0.1", 0))
        return self.sockets[-1]

    def run(self):
        while self.running:
            for ready in select.select([self.front, self.back], [], [], 0.02)[0]:
                data, sender = ready.recvfrom(2000)
                self.seen.append(data)
                if ready is self.front:
                    self.client = sender
                for passed in self.alter(data):
                    if ready is self.front:
                        self.back.sendto(passed, self.server)
                    else:
                        self.front.sendto(passed, self.client)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.running = False
        self.join()
        for each in self.sockets:
            each.close()


def bot_behind(server, tap, key):
    direct, server.game = server.game, tap.game
    access = ["--token-key", key, "--server-id", "S"] if key else []
    bot = server.client("bots", "--count", 1, "--seconds", 100, "--json", *access)
    server.game = direct
    return bot


def finish(bot):
    bot.terminate()
    report = json.loads(bot.communicate(timeout=60)[0])
    assert (bot.returncode, report["connected"], report["dropped"], report["failedChecks"]) == (0, 1, 0, 0)


# ---- Tokens ----


def test_the_vectors_follow_from_the_specification():
    block = (ROOT / "docs/internals/transport.md").read_text().split("```")[-2]
    v = {name: bytes.fromhex(digits) for name, digits in re.findall(r"^(\S+)((?:\s+[0-9a-f]+$)+)", block, re.MULTILINE)}
    claims = v["secret"] + struct.pack("<QQB", 2000000000, 42, 0) + b"Al\0eu-1\0"
    hidden = ChaCha20Poly1305(v["key"]).encrypt(v["ticket-nonce"], claims, b"tumble token 1")
    assert v["ticket"] == v["ticket-nonce"] + hidden
    assert (v["client-key"], v["server-key"]) == sealed.session_keys(v["secret"], v["nonce"], v["cookie"])
    salt, length = v["nonce"] + v["cookie"], struct.pack("<H", len(v["ticket"]))
    assert v["request"] == sealed.seal(v["client-key"], b"\x43" + salt + length + v["ticket"], 0, v["connect"])
    assert v["return"] == sealed.seal(v["client-key"], b"\x45" + salt + b"\3\0", 1, b"")
    assert v["sealed"] == sealed.seal(v["server-key"], b"\x50\0", 258, v["body"])


def test_a_backends_token_gives_the_player_its_id_name_and_role(start):
    server = start()
    with play(server, token(2**63 - 1, name="Zoë")) as player:
        until(lambda: logged(server, f"in Zoë {2**63 - 1}"))
        player.kill()
    assert 2 in Client(server.game, token(spectator=True, name="Eve")).join().messages
    assert until(lambda: logged(server, 'spectator "Eve"')) and not logged(server, "Mallory")


def test_the_tool_makes_keys_and_tokens_for_a_server_known_by_its_address(start, tmp_path):
    made = tmp_path / "made.key"
    assert run(TUMBLE, "token", "--new-key", made).returncode == 0 and made.stat().st_mode & 0o77 == 0
    digits = made.read_text()
    assert "exists" in run(TUMBLE, "token", "--new-key", made).stderr and made.read_text() == digits
    server = start("--token-key", made, keyed=False)
    until(lambda: logged(server, f'the server "{server.game}"'))
    made.write_text(digits.upper().replace("\n", "\r\n"), encoding="utf-8-sig")
    done = run(TUMBLE, "token", "--token-key", made, "--server-id", server.game, "--user-id", 2**53 + 1, "--name", "Bo")
    with play(server, done.stdout) as player:
        until(lambda: logged(server, f"in Bo {2**53 + 1}"))
        player.kill()
    frames = run(TUMBLE, "watch", server.game, "--token-key", made, "--seconds", 0).stdout.splitlines()
    assert [json.loads(frame)["anchored"] for frame in frames] == [1]


def test_a_server_id_without_a_key_is_warned_of(start):
    server = start("--server-id", "S", keyed=False)
    assert until(lambda: logged(server, "--server-id does nothing without --token-key"))


def test_bad_keys_and_flags_are_refused_with_a_reason(key):
    short = key.with_name("short")
    short.write_text(KEY[2:])
    order = [TUMBLE, "token", "--token-key", key, "--server-id", "S", "--user-id", 1]
    for words, reason in [
        ([TUMBLED, *LOOPBACK, "--token-key", short], "short is not a key"),
        ([TUMBLED, *LOOPBACK, "--token-key", key.with_name("none")], "cannot read"),
        ([TUMBLED, *LOOPBACK, "--token-key", key, "--open"], "give only one"),
        ([TUMBLE, "token"], "needs --token-key, --server-id and --user-id"),
        ([*order, "--user-id", 2**63], "--user-id: expected"),
        ([*order, "--name", "a\nb"], "--name: expected"),
        ([*order, "--server-id", "s" * 129], "--server-id: expected"),
        ([TUMBLE, "bots", "127.0.0.1:0", "--token-key", short], "short is not a key"),
    ]:
        done = run(*words)
        assert done.returncode == 2 and reason in done.stderr


def test_a_bad_token_is_refused_counted_and_explained(start):
    server, used = start(), token()
    Client(server.game, used).join()
    for text, code, reason, words in [
        (token(key="a5" * 32), FORGED, "token_forged", "not made with the server's key"),
        (token(seconds=-1), EXPIRED, "token_expired", "has expired"),
        (used, USED, "token_used", "has been used"),
        (token(server="T"), WRONG_SERVER, "token_wrong_server", "for another server"),
        (token(seconds=10**6), LIFETIME, "token_lifetime", "more than a day"),
        (None, 2, "token_missing", "needs a token"),
    ]:
        assert Client(server.game, text).refusal() == code and drops(server, reason) == 1
        done = run(TUMBLE, "watch", server.game, *(["--token", text] if text else []))
        assert done.returncode == 1 and words in done.stderr
    assert "cut short" in run(TUMBLE, "watch", server.game, "--token", used[:80]).stderr
    assert metric(server, "joins_total") == 1
    assert "takes no token" in run(TUMBLE, "watch", start(keyed=False).game, "--token", token()).stderr


def test_neither_an_altered_ticket_nor_an_overheard_one_gets_in_or_spends_the_token(start):
    server, text = start(), token()
    raw = base64.urlsafe_b64decode(text)
    for at in range(2, len(raw), 7):  # the first of these change the secret, which an eavesdropper lacks
        altered = raw[:at] + bytes([raw[at] ^ 1]) + raw[at + 1:]
        assert Client(server.game, base64.urlsafe_b64encode(altered).decode()).refusal() == FORGED
    owner = Client(server.game, text)
    Client(server.game).send(owner.request())
    until(lambda: drops(server, "unproved") == 1)
    assert 2 in owner.join().messages


# ---- The cipher ----


def test_tampered_replayed_and_unsealed_datagrams_are_dropped(start):
    server = start()
    client = Client(server.game, token()).join()
    farewell = struct.pack(">BBHI", 0x40 | sealed.DISCONNECT, 255, 0, 0)
    good = client.pack(farewell)
    for at in range(2, len(good)):
        client.send(good[:at] + bytes([good[at] ^ 0x10]) + good[at + 1:])
    client.send(good[:-1])
    client.send(struct.pack(">H", client.header) + farewell)
    Client(server.game).send(good)
    client.send(client.say(b"\x63"))
    client.until(lambda: drops(server, "replayed"))
    assert [drops(server, reason) for reason in ("tampered", "replayed", "stranger")] == [len(good), 1, 1]
    assert server.status()["players"] == 1
    client.send(good)
    until(lambda: server.status()["players"] == 0)


@pytest.mark.parametrize("keyed", [True, False])
def test_only_a_key_hides_the_traffic_and_a_meddler_spoils_nothing(start, key, keyed):
    server, rng = start(keyed=keyed), random.Random(1)

    def meddle(data):
        at = rng.randrange(2, len(data))
        return [data[:at] + bytes([data[at] ^ 4]) + data[at + 1:], data, data] if data[0] >> 4 == 5 else [data]

    with Tap(server, meddle) as tap, bot_behind(server, tap, keyed and key) as bot:
        try:
            until(lambda: logged(server, "in Bot1") and len(tap.seen) > 60)
        finally:
            finish(bot)
    assert max(map(len, tap.seen)) <= 1200
    assert [words in b"".join(tap.seen) for words in (b"a plain secret", b"Bot1")] == [not keyed] * 2
    assert (drops(server, "tampered") > 10 and drops(server, "replayed") > 10) == keyed


# ---- Proof of address ----


@pytest.mark.parametrize("keyed", [True, False])
def test_an_unproved_address_gets_no_slot_and_no_more_than_it_sent(start, keyed):
    server = start("--max-players", 1, "--max-spectators", 0, "--handshake-timeout", 60, keyed=keyed)
    strangers = [Client(server.game, token() if keyed else None) for _ in range(100)]  # there are 65 slots
    for stranger in strangers:
        stranger.send(stranger.request(cookie=b"12345678"))
        stranger.send(sealed.KNOCK + stranger.nonce + b"\1")
        stranger.send(sealed.CONNECT)
        stranger.send(sealed.KNOCK + stranger.nonce + b"\1" + bytes(7))
    assert 2 in Client(server.game, token() if keyed else None).join().messages
    tick = server.status()["tick"]
    until(lambda: server.status()["tick"] > tick + 40)  # ENet would have repeated its answers by now
    for stranger in strangers:
        assert [len(answer) for answer in iter(lambda: stranger.receive(0), None)] == [10 if keyed else 28, 25]
    assert (drops(server, "unproved"), drops(server, "no_room")) == (100, 0)


@pytest.mark.parametrize("keyed", [True, False])
def test_a_stock_enet_client_joins_unless_there_is_a_key(start, keyed):
    server, host = start(keyed=keyed), enet.Host(None, 1, 2, 0, 0)
    peer = host.connect(enet.Address(b"127.0.0.1", int(server.game.split(":")[1])), 2)

    def event():
        return until(lambda: (found := host.service(20)).type != enet.EVENT_TYPE_NONE and found)

    first = event()
    assert (first.type, first.data) == ((enet.EVENT_TYPE_DISCONNECT, TOKEN) if keyed else (enet.EVENT_TYPE_CONNECT, 0))
    if not keyed:
        peer.send(0, enet.Packet(sealed.HELLO + bytes(5000), enet.PACKET_FLAG_RELIABLE))
        until(lambda: event().packet.data[0] == 2)


def test_the_client_of_enets_tutorial_connects_in_one_blocking_call(start):
    server, host = start(keyed=False), enet.Host(None, 1, 2, 0, 0)
    host.connect(enet.Address(b"127.0.0.1", int(server.game.split(":")[1])), 2)
    assert host.service(5000).type == enet.EVENT_TYPE_CONNECT


# ---- Coming back ----


@pytest.mark.parametrize("keyed", [True, False])
def test_a_dropped_client_resumes_the_same_player_from_another_port(start, key, keyed):
    server = start("--timeout", 1, "--resume-grace", 100, "--max-players", 1, keyed=keyed)
    with Tap(server) as tap, bot_behind(server, tap, keyed and key) as bot:
        try:
            until(lambda: logged(server, "in Bot1"))
            tap.alter = lambda data: []
            until(lambda: metric(server, "away_clients") == 1)
            assert Client(server.game, token() if keyed else None).join().closed() == FULL
            tap.back = tap.open()
            heard = metric(server, "acknowledged_packets_total")
            tap.alter = lambda data: [data]
            until(lambda: logged(server, f"{tap.back.getsockname()[1]}) resumed"))
            until(lambda: metric(server, "acknowledged_packets_total") > heard + 10)
            assert (logged(server, "in Bot1"), logged(server, "out Bot1")) == (1, 0)
        finally:
            finish(bot)
        until(lambda: logged(server, "out Bot1"))  # one who leaves has no grace


def test_only_its_owner_moves_a_connection_and_only_within_the_grace(start):
    server = start()
    owner, thief = Client(server.game, token()).join(), Client(server.game, token(8))
    thief.send(owner.comeback())
    thief.nonce, thief.header, thief.sequence = owner.nonce, owner.header, 1000
    thief.request()
    thief.send(thief.comeback())
    owner.until(lambda: drops(server, "unproved") == drops(server, "tampered") == 1)
    assert metric(server, "resumes_total") == 0

    server = start("--timeout", 1, "--resume-grace", 0.2)
    late = Client(server.game, token()).join()
    until(lambda: closes(server, "lost") == 1)
    server.client("watch", "--seconds", 0, "--token", token(9)).communicate(timeout=60)
    until(lambda: closes(server, "left") == 1)
    assert closes(server, "lost") == 1
    late.move()
    assert late.refusal(late.comeback()) == GONE and metric(server, "away_clients") == 0


def test_a_new_token_takes_over_the_player_even_on_a_full_server(start):
    server = start("--max-players", 1)
    with play(server, token()) as first:
        until(lambda: logged(server, "in Al 7"))
        second = Client(server.game, token()).join()
        assert "the same user joined again" in first.communicate(timeout=60)[1]
    second.until(lambda: len(second.messages.get(8, b"")) > 30)  # an own state that has a character
    assert (logged(server, "in Al"), logged(server, "out Al"), closes(server, "replaced")) == (1, 0, 1)
    Client(server.game, token()).join()
    assert second.closed() == REPLACED and server.status()["players"] == 1 and not logged(server, "out Al")


# ---- Limits. Those of backlog, message rate and hello are also in tests/host. ----


def test_peers_per_address(start):
    server = start("--max-per-address", 2, "--handshake-timeout", 60, keyed=False)
    clients = [Client(server.game, host="127.0.0.2").join() for _ in range(3)]
    assert clients[2].closed() == ADDRESS_LIMIT and closes(server, "address_limit") == 1
    clients += [Client(server.game, host="127.0.0.3") for _ in range(7)]
    for client in clients[3:]:
        client.send(client.request())
    until(lambda: drops(server, "address_limit") == 1)  # after the 2 and 4 spare
    assert all(2 in Client(server.game).join().messages for _ in range(3))


def test_packet_size(start):
    server = start("--max-message-bytes", 2000)
    client = Client(server.game, token()).join()
    client.send(bytes(1201))
    client.send(bytes(9000))
    client.until(lambda: drops(server, "oversized") == 2)
    client.send(client.pack(struct.pack(">BBHHH4I", 0x80 | sealed.FRAGMENT, 0, 2, 2, 1, 2, 0, 2001, 0) + b"x"))
    assert client.closed() == TOO_LARGE and closes(server, "too_large") == 1


def test_message_and_datagram_rates(start):
    server = start("--max-message-rate", 100)
    talker, pinger = Client(server.game, token(1)).join(), Client(server.game, token(2)).join()
    for _ in range(900):
        talker.say(b"\x63")
    assert talker.closed() == FLOOD and closes(server, "flood") == 1
    before, ping = drops(server, "rate"), struct.pack(">BBH", sealed.PING, 255, 0)
    until(lambda: [pinger.send(pinger.pack(ping)) for _ in range(500)] and drops(server, "rate") > before)


def test_handshake_time_and_rate(start):
    server = start("--handshake-timeout", 0.2, keyed=False)
    half = Client(server.game, host="127.0.0.2")
    request = half.send(half.request())
    until(lambda: drops(server, "handshake_timeout") == 1)
    until(lambda: [half.send(request) for _ in range(40)] and drops(server, "handshake_rate"))
    assert Client(start("--handshake-timeout", 1, keyed=False).game).connect().closed() == NO_HELLO
