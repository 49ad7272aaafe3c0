"""docs/internals/protocol.md is enough for a client: wire_client.py agrees with its vectors, and with a real server."""
import heapq
import json
import math
import random
import re
import socket
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import wire_client as wire
import wire_motion as motion
from harness import ROOT, TUMBLE, dot, floor, loose, near, part, script

PAGE = (ROOT / "docs/internals/protocol.md").read_text().split("## Test vectors")[1]
ROWS = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in re.findall(r"^\|.*`.*", PAGE, re.M)]
VECTORS = {row[0]: bytes.fromhex(row[2]) for row in ROWS if len(row) == 3}


def test_it_writes_the_vectors():
    assert wire.integers(0, 127, 300, 2 ** 32) + wire.signed(-1, 1, -65) == VECTORS["integers"]
    assert wire.hello(wire.SPECTATOR, "Al") == VECTORS["hello"]
    copy = wire.Copy()
    copy.highest, copy.applied, copy.early, copy.tree_bytes = 5, {1, 2, 4, 5}, {4}, 1000
    assert b"\6" + copy.ack_block() == VECTORS["report"]
    inputs = [{"seen": 2, "move": (1, 0)}, {"seen": 3, "move": (1, 0), "buttons": 1, "actions": {"go": 1}}]
    assert b"\6" + wire.input_block(7, inputs) == VECTORS["inputs"]


def test_it_reads_the_vectors():
    copy = wire.Copy()
    copy.classes = [("Thing", [wire.Property("name", 4, "")])] * 4
    for name in "welcome", "snapshot", "own state", "remote", "goodbye":
        copy.receive(VECTORS[name])
    copy.receive(b"\4" + VECTORS["create"])
    assert vars(copy.welcome) == dict(version=1, tick=300, rate=60, period=3, steps=128)
    assert (copy.tick, copy.applied, copy.early, copy.goodbye) == (303, {5}, {5}, (9, "no"))
    assert (copy.own.used, copy.own.ground, copy.own.position, copy.own.facing) == (7, (4, 1), (0, 2.5, 0), (0, -1))
    assert copy.remotes == [[(5, 1), b"hi", [True, 0.5]]]
    assert copy.slots == {5: copy.find("A#2")} and copy.pose(copy.instances[7]) == (1, 2, 3, 0, 0, 0, 1)
    words = re.findall(r"[01]+", next(row[1] for row in ROWS if row[0] == "table").split("words")[1])
    assert [motion.read_table(wire.Reader(VECTORS["table"]))[word] for word in words] == list(range(8))
    heads = motion.read_heads(motion.Bits(VECTORS["heads"]))
    assert [next(heads) for _ in range(7)] == [(n, (2, 5) if n == 10 else (1, 2)) for n in (3, 4, 9, 10, 12, 13, 14)]


def state_in(cell):
    numbers = tuple(map(int, cell.split()))
    return numbers and motion.State(numbers[:3], numbers[3:7], *numbers[7:])


@pytest.mark.parametrize("pose, state", [row for row in ROWS if len(row) == 2])
def test_it_finds_the_state_of_a_pose(pose, state):
    assert motion.state_of([motion.single(float(word)) for word in pose.split()], 128) == state_in(state)


@pytest.mark.parametrize("mode, ages, newer, older, state, data", [row for row in ROWS if len(row) == 6])
def test_it_decodes_a_record(mode, ages, newer, older, state, data):
    tables = [motion.words_of([1 if symbol == k % 33 else 6 for symbol in range(33)]) for k in range(motion.TABLES)]
    record = motion.read_record(motion.Bits(bytes.fromhex(data)), tables)
    found = motion.apply(record, state_in(newer), state_in(older), tuple(map(int, ages.split())), (0, -1005, 0))
    assert (record.mode, found) == (int(mode), state_in(state))


class Link:
    """Stands between one client and the server, and loses, repeats and delays datagrams both ways."""

    def __init__(self, server, loss, jitter):
        host, port = server.split(":")
        self.server, self.client, self.loss, self.jitter = (host, int(port)), None, loss, jitter
        self.random, self.waiting = random.Random(1), []
        self.socket = socket.socket(type=socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        self.socket.bind(("127.0.0.1", 0))
        self.address = "%s:%d" % self.socket.getsockname()

    def pump(self):
        now = time.monotonic()
        try:
            while True:
                data, sender = self.socket.recvfrom(2000)
                self.client = self.client or sender
                copies = 0 if self.random.random() < self.loss else 1 + (self.random.random() < self.loss / 4)
                for _ in range(copies):
                    to = self.client if sender == self.server else self.server
                    heapq.heappush(self.waiting, (now + self.jitter * self.random.random(), data, to))
        except BlockingIOError:
            while self.waiting and self.waiting[0][0] <= now:
                self.socket.sendto(*heapq.heappop(self.waiting)[1:])


@pytest.fixture
def join(serve, tmp_path):
    """Serves these objects, and gives a client with `until`, which runs it and calls `report` after each snapshot."""
    links = []

    def start(objects, role, loss=0, jitter=0):
        world = tmp_path / "world.json"
        world.write_text(json.dumps({"version": 1, "objects": objects}))
        server = serve("--world", world, "--timeout", "60", "--drain", "0")
        links.append(Link(server.game, loss, jitter))
        client = wire.Client(links[0].address, role)

        def until(condition, report=client.report):
            deadline = time.monotonic() + 120
            while not condition():
                assert time.monotonic() < deadline and client.closed is None, (client.goodbye, client.seen)
                links[0].pump()
                if client.step():
                    assert " error " not in server.log.read_text()
                    report()

        return client, SimpleNamespace(until=until, world=world)

    yield start
    for link in links:
        link.socket.close()


BUSY = [floor(), loose("Jumper", [2, 2, 2], [-20, 1, 0]), part("Lift", [4, 1, 4], [-40, 0, 0]),
        {"class": "Folder", "name": "Shelf"},
        {"class": "Terrain", "name": "Land", "position": [0, 0, 200], "size": [64, 8, 64], "resolution": 17,
         "generate": {"seed": 1}},
        script(Path(__file__).with_name("wire_world.lua").read_text())]
ALWAYS = ["placed", "relative", "absolute", ("p", 0), ("p", 1), ("p", 2), ("t", 0), ("t", 1), ("t", 2),
          ("jumped", True), ("resting", True), "checked pose", ("record", 6), ("field", 3), ("field", 5)]


@pytest.mark.parametrize("loss, jitter, expected", [(0, 0, ALWAYS), (0.2, 0.12, [*ALWAYS, "late", "uneven spin"])],
                         ids=["clean", "lossy"])
def test_a_spectator_decodes_the_servers_truth(join, loss, jitter, expected):
    client, run = join(BUSY, wire.SPECTATOR, loss, jitter)
    decoded = []

    def note(body, tick):
        for each in client.instances.values():
            welded = each.place and each.place.root == (body.index, body.generation) and each.place.tick < tick
            if each is body or welded:
                decoded.append((tick, each, each.place, client.pose(each, tick)))

    def report():
        if client.tick // 60 % 4 != 2:  # a second of silence outlasts every baseline
            client.report(wire.block(8, b""))

    client.on_state = note
    run.until(lambda: client.joined and len(decoded) > 400 and all(client.seen[what] for what in expected), report)
    client.on_state, last = lambda body, tick: None, client.tick
    run.until(lambda: client.tree_tick > last)

    lines = subprocess.run([TUMBLE, "sim", run.world, "--ticks", str(last), "--every", "1"], capture_output=True,
                           check=True, timeout=120).stdout.splitlines()
    truth = {line["tick"]: {path.split("/")[-1]: state for path, state in line["parts"].items()}
             for line in map(json.loads, lines) if "parts" in line}
    compared = {wire.BODY: 0, wire.WELDED: 0}
    for tick, instance, place, pose in decoded:
        welded = place.kind == wire.WELDED
        freed = welded and instance.place is not place and instance.place.tick <= tick  # which it heard only later
        if instance.properties["anchored"] or freed:
            continue
        true, reach = truth[tick][instance.properties["name"]], math.hypot(*place.pose[:3]) if welded else 0
        allowed = 1 / 256 + reach * math.radians(0.3) + 1e-5
        assert max(abs(a - motion.single(b)) for a, b in zip(pose, true["position"])) <= allowed, (tick, true, pose)
        cosine = abs(dot(pose[3:], true["orientation"])) / math.hypot(*pose[3:]) / math.hypot(*true["orientation"])
        assert cosine >= math.cos(math.radians(0.3) / 2), (tick, true, pose)
        compared[place.kind] += 1
    assert compared[wire.BODY] > 200 and (compared[wire.WELDED] or loss)


ECHO = """local echo = workspace:find("Echo")
    echo.received:connect(function(player, word) echo:send(player, { said = word, by = player.name }, 1 / 3, -7) end)
    Players.playerAdded:connect(function(player)
        player.actionBegan:connect(function(name) player:kick(name) end)
    end)"""


def test_a_player_walks_talks_and_is_told_why_it_was_dropped(join):
    client, run = join([floor(), {"class": "RemoteEvent", "name": "Echo"}, script(ECHO)], wire.PLAYER)
    run.until(lambda: client.joined and client.own and client.own.position)
    echo = client.find("Echo")
    client.send(wire.integers(7, client.tick, echo.index, echo.generation) + wire.block(4, b"a\0b"))
    run.until(lambda: client.remotes)
    assert client.remotes == [[(echo.index, echo.generation), {b"said": b"a\0b", b"by": b"Python"}, 1 / 3, -7]]

    def hold(**held):
        return lambda: client.report(wire.input_block(client.own.used + 6, [{"seen": client.tick, **held}] * 6))

    run.until(lambda: client.own.position[2] < -8 and client.own.grounded and client.own.velocity[2] < -15.9,
              hold(move=(0, -1)))
    near("the walking speed", math.hypot(*client.own.velocity), 16, 0.01)
    character = client.instances[client.own.character[0]]
    run.until(lambda: math.dist(client.pose(character)[:3], client.own.position) < 0.01, hold())
    run.until(lambda: client.goodbye, hold(actions={"quit": 1}))
    assert client.goodbye[0] == 9 and "quit" in client.goodbye[1]


def test_a_mesh_comes_when_it_is_asked_for(join, tmp_path):
    (tmp_path / "tip.obj").write_text("v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\n"
                                      "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    client, run = join([{"class": "MeshPart", "name": "Tip", "collisionMesh": "tip.obj"}], wire.SPECTATOR)
    run.until(lambda: client.joined)
    run.until(lambda: client.meshes, lambda: client.report(wire.block(9, wire.integers(1, client.find("Tip").index))))
    elements = client.meshes[client.find("Tip").properties["collisionMesh"]]
    assert elements[:4] == [(-0.5, -0.5, -0.5), (0.5, -0.5, -0.5), (-0.5, 0.5, -0.5), (-0.5, -0.5, 0.5)]
    assert elements[4:8] == [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
