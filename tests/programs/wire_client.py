"""A client that follows docs/internals/protocol.md on stock ENet, and shares no code with the library.

Its purpose is to show that the page is enough: change the page first, and then this.
"""
import struct
from collections import Counter, namedtuple
from types import SimpleNamespace

import enet

import wire_motion as motion

SPECTATOR, PLAYER = 1, 0
FIXED, BODY, WELDED = 1, 2, 3
Place = namedtuple("Place", "kind pose slot jumps root tick")
Property = namedtuple("Property", "name type default")


def integers(*numbers):
    data = bytearray()
    for number in numbers:
        while number > 127:
            data.append(number & 127 | 128)
            number >>= 7
        data.append(number)
    return bytes(data)


def signed(*numbers):
    return integers(*(2 * n if n >= 0 else -2 * n - 1 for n in numbers))


def text(words):
    return words.encode() + b"\0"


def block(kind, data):
    return integers(kind, len(data)) + data


def hello(role, name):
    return integers(1, 1, 1, role) + text(name)


def input_block(newest, inputs):
    """Each input has `seen`, in ticks, and may have `move`, `buttons` and `actions`."""
    data, before = integers(newest, len(inputs)), {"seen": 0, "move": (0, 0), "buttons": 0, "actions": {}}
    neutral = dict(before)
    for given in inputs:
        now = {**neutral, **given}
        held = b"".join(text(name) + signed(16384 * value) for name, value in now["actions"].items())
        fields = [(1, "move", signed(*(round(16384 * share) for share in now["move"]))),
                  (4, "buttons", integers(now["buttons"])), (32, "actions", integers(len(now["actions"])) + held)]
        changed = {bit: field for bit, name, field in fields if now[name] != before[name]}
        data += integers(sum(changed)) + signed(16 * (now["seen"] - before["seen"])) + b"".join(changed.values())
        before = now
    return block(4, data)


class Reader:
    def __init__(self, data):
        self.data, self.at = data, 0

    def left(self):
        return len(self.data) - self.at

    def take(self, count):
        if count > self.left():
            raise EOFError
        self.at += count
        return self.data[self.at - count:self.at]

    def rest(self):
        return self.take(self.left())

    def integer(self):
        byte = self.take(1)[0]
        return byte if byte < 128 else byte - 128 + 128 * self.integer()

    def integers(self, count):
        return tuple(self.integer() for _ in range(count))

    def signed(self):
        number = self.integer()
        return -(number + 1) // 2 if number % 2 else number // 2

    def floats(self, count):
        return struct.unpack(f"<{count}f", self.take(4 * count))

    def text(self):
        return self.take(self.data.index(0, self.at) + 1 - self.at)[:-1].decode()

    def block(self):
        return self.integer(), Reader(self.take(self.integer()))

    def blocks(self):
        while self.left():
            yield self.block()

    def value(self, kind):
        return {
            1: lambda: bool(self.integer()), 2: self.signed,
            3: lambda: struct.unpack("<d", self.take(8))[0] if self.left() >= 8 else self.floats(1)[0],
            4: self.text, 5: lambda: self.floats(3), 6: lambda: self.floats(4), 7: lambda: self.floats(7),
            8: self.integer, 9: lambda: self.integers(2) if self.left() else None,
            10: lambda: list(self.floats(self.left() // 4)),
            11: lambda: [each.decode() for each in self.rest().split(b"\0")[:-1]],
        }.get(kind, lambda: None)()

    def remote_value(self):
        kind, body = self.block()
        if kind == 64:
            return [self.remote_value() for _ in range(body.integer())]
        if kind == 65:
            return dict((self.remote_value(), self.remote_value()) for _ in range(body.integer()))
        return body.rest() if kind == 4 else body.value(kind)

    def remote_event(self):
        event = [self.integers(2)]
        while self.left():
            event.append(self.remote_value())
        return event


def hashed(*items):
    h = 0xcbf29ce484222325
    for item in items:
        if isinstance(item, str):
            for byte in text(item):
                h = (h ^ byte) * 0x100000001b3 % 2 ** 64
            continue
        h ^= struct.unpack("<Q", struct.pack("<d", item + 0.0))[0] if isinstance(item, float) else item % 2 ** 64
        h = (h ^ h >> 30) * 0xbf58476d1ce4e5b9 % 2 ** 64
        h = (h ^ h >> 27) * 0x94d049bb133111eb % 2 ** 64
        h ^= h >> 31
    return h % 2 ** 32


def product(outer, inner):
    """Of two poses."""
    def multiply(p, q):
        (a, b, c, d), (x, y, z, w) = p, q
        return (d * x + a * w + b * z - c * y, d * y - a * z + b * w + c * x, d * z + a * y - b * x + c * w,
                d * w - a * x - b * y - c * z)

    turn = outer[3:]
    turned = multiply(multiply(turn, (*inner[:3], 0)), (-turn[0], -turn[1], -turn[2], turn[3]))
    return (*(a + b for a, b in zip(outer[:3], turned)), *multiply(turn, inner[3:]))


class Instance:
    def __init__(self, index, generation, class_number, rows):
        self.index, self.generation, self.class_number, self.rows = index, generation, class_number, rows
        self.parent, self.ordinal, self.place = None, 1, None
        self.properties = {row.name: row.default for row in rows}
        self.attributes = {}  # each with its type
        self.states = {}  # by tick

    def checksum(self):
        place, parent = self.place, self.parent.index if self.parent else 2 ** 32 - 1
        where = [] if not place else [place.slot] if place.kind == BODY else place.pose
        if place and place.kind == WELDED:
            where = [2 ** 32 * place.root[1] + place.root[0], *where]
        values = [(row.name, row.type, self.properties[row.name]) for row in self.rows
                  if self.properties[row.name] != row.default]
        values += [(name, *typed) for name, typed in self.attributes.items()]
        return hashed(2 ** 32 * self.generation + self.index, self.class_number, parent, self.ordinal, *where) + sum(
            hashed(self.index, name, *(value if isinstance(value, (list, tuple)) else [value]), kind)
            for name, kind, value in values if kind != 9)


class Copy:
    """What a client knows, from the messages that it is given."""

    def __init__(self):
        self.welcome = self.goodbye = self.own = None
        self.unread, self.tree_bytes, self.tree_tick, self.joined = b"", 0, 0, False
        self.codes, self.classes, self.instances, self.slots, self.remotes, self.meshes = [], [], {}, {}, [], {}
        self.highest, self.tick, self.applied, self.early = 0, 0, set(), set()
        self.seen = Counter()  # for tests: what has occurred
        self.on_state = lambda instance, tick: None

    def receive(self, data):
        message = Reader(data)
        kind = message.integer()
        if kind == 2:
            version, tick, rate, period = message.integers(4)
            self.welcome = SimpleNamespace(version=version, tick=tick, rate=rate, period=period,
                                           steps=message.floats(1)[0])
        elif kind == 3:
            self.goodbye = message.integer(), message.text()
        elif kind == 4:
            self.read_tree(message.rest())
        elif kind == 5 and self.welcome:
            self.read_snapshot(message)
        elif kind == 7:
            message.integer()
            self.remotes.append(message.remote_event())
        elif kind == 8 and self.welcome:
            self.read_own_state(message)

    def ack_block(self):
        def mask(test):
            return sum(1 << i for i in range(min(64, self.highest)) if test(self.highest - i))

        return block(2, integers(self.highest, mask(lambda sequence: sequence not in self.applied),
                                 mask(lambda sequence: sequence in self.early), self.tree_bytes))

    def read_own_state(self, message):
        tick, used, spare = message.integers(3)
        own = SimpleNamespace(tick=tick, used=used, spare=spare, character=message.integers(2), position=None)
        if own.character[1]:
            switches, _, _, own.state, *_ = message.integers(7)
            own.grounded, own.ground = bool(switches & 1), message.integers(2)
            own.position, own.facing, _ = message.floats(3), message.floats(2), message.floats(1)
            own.velocity = message.floats(3) if switches & 16 else (0, 0, 0)
        if not self.own or tick > self.own.tick:
            self.own = own

    # ---- The tree stream ----

    def read_tree(self, data):
        self.tree_bytes += len(data)
        stream = Reader(self.unread + data)
        while True:
            start = stream.at
            try:
                kind, record = stream.block()
            except EOFError:
                self.unread = stream.data[start:]
                return
            self.read_record(kind, record)

    def read_record(self, kind, record):
        self.seen["record", kind] += 1
        if kind == 1:
            self.tree_tick = record.integer()
        elif kind == 2:
            self.codes.append([motion.read_table(record) for _ in range(motion.TABLES)])
        elif kind == 3:
            name, _ = record.text(), record.integer()
            self.classes.append((name, [Property(row.text(), of, row.value(of)) for of, row in record.blocks()]))
        elif kind == 4:
            index, generation, number = record.integers(3)
            self.instances[index] = Instance(index, generation, number, self.classes[number][1])
            self.read_fields(self.instances[index], record)
        elif kind == 5:
            self.read_fields(self.instances[record.integer()], record)
        elif kind == 6:
            self.remove(self.instances.pop(record.integer()))
        elif kind == 7:
            self.joined |= record.integer() == record.integer()
        elif kind == 8:
            self.remotes.append(record.remote_event())
        elif kind == 9:
            self.read_check(record)
        elif kind == 10:
            self.read_mesh(record)

    def read_mesh(self, record):
        elements, (points, triangles, _, first) = self.meshes.setdefault(record.text(), []), record.integers(4)
        assert first == len(elements)
        while record.left():
            at = len(elements)
            elements.append(record.floats(3) if at < points else record.integers(3 if at < points + triangles else 1))

    def give_up_slot(self, instance):
        if instance.place and self.slots.get(instance.place.slot) is instance:
            del self.slots[instance.place.slot]

    def remove(self, gone):
        self.give_up_slot(gone)
        for instance in self.instances.values():
            if instance.parent is gone:
                instance.parent = None

    def read_fields(self, instance, record):
        for kind, field in record.blocks():
            self.seen["field", min(kind, 32)] += 1
            if kind == 1:
                instance.parent, instance.ordinal = self.instances.get(field.integer() - 1), field.integer()
            elif kind == 2:
                self.read_place(instance, field)
            elif kind == 3:
                name, of = field.text(), field.integer()
                instance.attributes[name] = of, field.value(of)
                if not of:
                    del instance.attributes[name]
            elif kind == 4:
                instance.attributes.clear()
            elif kind == 5:
                number, stride, column, top, columns, rows = field.integers(6)
                numbers = instance.properties[instance.rows[number].name]
                for start in range(top * stride + column, (top + rows) * stride, stride):
                    numbers[start:start + columns] = field.floats(columns)
            elif kind >= 32:
                row = instance.rows[kind - 32]
                instance.properties[row.name] = field.value(row.type)

    def read_place(self, instance, field):
        kind, turned = divmod(field.integer(), 2)
        pose = field.floats(3) + (field.floats(4) if turned else (0.0, 0.0, 0.0, 1.0))
        slot = field.integer() if kind == BODY else None
        root, jumps = (field.integers(2), 0) if kind == WELDED else (None, field.integer())
        self.give_up_slot(instance)
        instance.place = Place(kind, pose, slot, jumps, root, self.tree_tick)
        if kind == BODY:
            self.slots[slot] = instance

    def read_check(self, record):
        first, end, total = record.integers(3)
        own = sum(instance.checksum() for index, instance in self.instances.items() if first <= index < end)
        assert own % 2 ** 32 == total, f"the checksum of tick {self.tree_tick} differs"
        while record.left():
            index, age, expected = record.integers(3)
            body, tick = self.instances[index], self.tree_tick - age * self.welcome.period
            if tick in body.states if age else max(body.states, default=0) < tick:
                pose = motion.pose_of(body.states[tick], self.welcome.steps) if age else self.pose(body)
                assert hashed(*pose) == expected, f"the pose of {self.path(body)} at tick {tick} differs"
                self.seen["checked pose"] += 1

    # ---- The motion stream ----

    def read_snapshot(self, message):
        sequence, tick, tree_bytes, _ = message.integers(4)
        if sequence in self.applied or sequence <= self.highest - 64:
            return
        self.seen["late"] += sequence < self.highest
        self.highest, self.tick = max(self.highest, sequence), max(self.tick, tick)
        early = tree_bytes > self.tree_bytes
        if all([self.read_motion(body, tick, early) for kind, body in message.blocks() if kind == 1]):
            self.applied.add(sequence)
        if early:
            self.early.add(sequence)

    def read_motion(self, body, tick, early):
        gravity, (codes, count) = [body.signed() for _ in range(3)], body.integers(2)
        if codes >= len(self.codes):
            return True
        bits, whole = motion.Bits(body.rest()), True
        for _, (slot, ages) in zip(range(count), motion.read_heads(bits)):
            record, instance = motion.read_record(bits, self.codes[codes]), self.slots.get(slot)
            if instance and instance.place.tick < tick and not (early and record.fresh):
                whole &= self.apply(instance, record, tick, ages, gravity)
            else:
                self.seen["ignored"] += 1
        assert bits.text[bits.at:] in "0" * 7
        return whole

    def apply(self, instance, record, tick, ages, gravity):
        period = self.welcome.period
        newer, older = (instance.states.get(tick - age * period) for age in ages)
        if record.kind == "placed":
            newer = motion.state_of(instance.place.pose, self.welcome.steps, instance.place.jumps)
        if (record.kind == "relative" and not newer) or ((record.p or record.t == 1) and not older):
            return False
        states = {**instance.states, tick: motion.apply(record, newer, older, ages, gravity)}
        oldest = max(states) - 15 * period
        instance.states = {at: state for at, state in states.items() if at >= oldest}
        if tick < oldest:
            return False
        self.seen.update([record.kind, ("p", record.p), ("t", record.t), ("jumped", states[tick].jumps > 0),
                          ("resting", states[tick].resting)])
        self.seen["uneven spin"] += record.t == 1 and ages[0] % (ages[1] - ages[0]) > 0
        self.on_state(instance, tick)
        return True

    # ---- Reading the copy ----

    def pose(self, instance, tick=float("inf")):
        """The newest up to that tick."""
        place = instance.place
        if place.kind == WELDED:
            return product(self.pose(self.instances[place.root[0]], tick), place.pose)
        newest = max((at for at in instance.states if place.tick < at <= tick), default=None)
        return motion.pose_of(instance.states[newest], self.welcome.steps) if newest else place.pose

    def path(self, instance):
        """From below the workspace."""
        name = instance.properties["name"] + (f"#{instance.ordinal}" if instance.ordinal > 1 else "")
        return f"{self.path(instance.parent)}/{name}" if instance.parent and instance.parent.parent else name

    def find(self, path):
        return next((instance for instance in self.instances.values() if self.path(instance) == path), None)


class Client(Copy):
    def __init__(self, address, role=SPECTATOR, name="Python"):
        super().__init__()
        host, port = address.split(":")
        self.host = enet.Host(None, 1, 2, 0, 0)
        self.peer = self.host.connect(enet.Address(host.encode(), int(port)), 2)
        self.hello, self.closed = hello(role, name), None

    def send(self, data, reliable=True):
        flags = enet.PACKET_FLAG_RELIABLE if reliable else enet.PACKET_FLAG_UNSEQUENCED
        self.peer.send(0 if reliable else 1, enet.Packet(data, flags))

    def report(self, *blocks):
        self.send(integers(6) + self.ack_block() + b"".join(blocks), reliable=False)

    def step(self):
        """Takes one of ENet's events, waiting a little for it. True if that was a snapshot."""
        event = self.host.service(2)
        if event.type == enet.EVENT_TYPE_CONNECT:
            self.peer.packetThrottleDeceleration = 0
            self.send(self.hello)
        elif event.type == enet.EVENT_TYPE_DISCONNECT:
            self.closed = event.data
        elif event.type == enet.EVENT_TYPE_RECEIVE:
            data = event.packet.data
            self.receive(data)
            return data[0] == 5
        return False
