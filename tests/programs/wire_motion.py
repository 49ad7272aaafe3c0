"""The section "The motion stream" of docs/internals/protocol.md, for wire_client.py."""
import math
import struct
from collections import namedtuple

TURN, TABLES, SYMBOLS = 700, 146, 33
State = namedtuple("State", "position turn implied jumps resting")
Record = namedtuple("Record", "mode kind fresh p t details residuals")


def single(number):
    return struct.unpack("<f", struct.pack("<f", number))[0]


def divide(dividend, divisor):
    size = (2 * abs(dividend) + divisor) // (2 * divisor)
    return -size if dividend < 0 else size


def first_largest(numbers):
    return max(range(len(numbers)), key=lambda i: abs(numbers[i]))


def what_is_left(turn, implied):
    return math.sqrt(TURN ** 2 - sum(value ** 2 for i, value in enumerate(turn) if i != implied))


def completed(turn, implied):
    return tuple(int(what_is_left(turn, implied) + 0.5) if i == implied else value for i, value in enumerate(turn))


def to_steps(number):
    steps = int(abs(number) + 0.5)
    if steps >= 2 ** 24:
        steps = struct.unpack("<I", struct.pack("<f", abs(number)))[0] - 0x4b800000 + 2 ** 24
    return -steps if number < 0 else steps


def from_steps(steps):
    size = abs(steps)
    if size > 2 ** 24:
        size = struct.unpack("<f", struct.pack("<I", size - 2 ** 24 + 0x4b800000))[0]
    return -size if steps < 0 else size


def state_of(pose, steps_per_unit, jumps=0):
    square = 0
    for value in pose[3:]:
        square = single(square + single(value * value))
    unit = [single(value / single(math.sqrt(square))) for value in pose[3:]]
    implied = first_largest(unit)
    turn = [to_steps(single(value * math.copysign(TURN, unit[implied]))) for value in unit]
    position = tuple(to_steps(single(value * steps_per_unit)) for value in pose[:3])
    return State(position, completed(turn, implied), implied, jumps, False)


def pose_of(state, steps_per_unit):
    turn = list(state.turn)
    turn[state.implied] = single(what_is_left(turn, state.implied))
    return (*(from_steps(steps) / steps_per_unit for steps in state.position), *(single(v / TURN) for v in turn))


def words_of(lengths):
    """Each word, as text, and its symbol."""
    words, word, width = {}, -1, 0
    for length, symbol in sorted(zip(lengths, range(SYMBOLS))):
        word, width = (word + 1) << (length - width), length
        words[f"{word:0{length}b}"] = symbol
    return words


def read_table(reader):
    count, lengths = reader.integer(), []
    while len(lengths) < count:
        packed = reader.integer()
        lengths += [packed >> shift & 15 for shift in range(0, 28, 4)]
    return words_of(lengths[:count] + [15] * (SYMBOLS - count))


class Bits:
    def __init__(self, data):
        self.text, self.at = "".join(f"{byte:08b}"[::-1] for byte in data), 0

    def number(self, count):
        self.at += count
        assert self.at <= len(self.text)
        return int("0" + self.text[self.at - count:self.at][::-1], 2)

    def symbol(self, words):
        word = next(word for length in range(1, 16) if (word := self.text[self.at:self.at + length]) in words)
        self.at += len(word)
        return words[word]

    def gamma(self):
        zeros = self.text.index("1", self.at) - self.at
        self.at += zeros + 1
        return 2 ** zeros + self.number(zeros)


def read_heads(bits):
    """Gives a slot and its ages for one record after another, which the caller reads in between."""
    ages, former, slot, first = (0, 0), (0, 0), 0, True
    while True:
        changed = bits.number(1)
        if changed and not bits.number(1):
            ages, former = former, ages
        elif changed:
            both, a = bits.number(1), bits.number(4)
            ages, former = (a, bits.number(4) if both else (a + 1) % 16), ages
        slot += bits.gamma() - (changed or first)
        first = False
        for _ in range(bits.gamma()):
            yield slot, ages
            slot += 1


def table_for(kind, p, t, before):
    i = len(before)
    if kind == "absolute":
        return 1 + i
    if i == 0:
        return 7 + 3 * p + t
    row = {1: 2 if t == 2 else 0 if p == 0 else 1, 2: 3 + p, 3: 7 if t == 1 else 6, 4: 8, 5: 9}[i]
    return 16 + 13 * row + min(12, sum(map(abs, before)).bit_length())


def read_record(bits, tables):
    mode = bits.symbol(tables[0])
    if mode < 18:
        kind, fresh, p, t, detailed = "relative", 0, mode // 6, mode % 6 // 2, mode % 2
    elif mode < 20:
        kind, fresh, p, t, detailed = "absolute", mode - 18, 0, 0, 1
    else:
        kind, fresh, p, t, detailed = "placed", (mode - 20) // 4, 0, mode & 2, mode % 2
    details, residuals = None, []
    if detailed:
        implied = bits.number(2)
        resting, jumps = (bits.number(1), bits.number(4)) if bits.number(1) else (0, 0)
        details = implied, jumps, bool(resting)
    for _ in range(3 if t == 2 else 6):
        length = bits.symbol(tables[table_for(kind, p, t, residuals)])
        residuals.append(length and (-1) ** bits.number(1) * (2 ** (length - 1) + bits.number(length - 1)))
    return Record(mode, kind, fresh, p, t, details, residuals + [0] * (6 - len(residuals)))


def spun(newer, older, a, s):
    dot = sum(o * n for o, n in zip(older, newer))
    u, v = [(-16 if dot < 0 else 16) * o for o in older], [16 * n for n in newer]
    for _ in range(math.ceil(a / s)):
        u, v = v, [divide(2 * abs(dot) * y, TURN ** 2) - x for x, y in zip(u, v)]
    if a % s:
        v = [x + divide((y - x) * (a % s), s) for x, y in zip(u, v)]
    length = math.isqrt(sum(y * y for y in v))
    return [divide(TURN * y, length) for y in v]


def apply(record, newer, older, ages, gravity):
    a, b = ages
    if record.kind == "absolute":
        newer = State((0, 0, 0), (0, 0, 0, 0), 0, 0, False)
    position, turn, implied = list(newer.position), list(newer.turn), newer.implied
    if record.p:
        position = [n + divide((n - o) * a, b - a) for n, o in zip(position, older.position)]
    if record.p == 2:
        position = [n + divide(g * a * b, 32) for n, g in zip(position, gravity)]
    if record.t == 1:
        turn = spun(newer.turn, older.turn, a, b - a)
        implied = first_largest(turn)
    implied, jumps, resting = record.details or (implied, newer.jumps, False)
    x, z, y, *others = record.residuals
    others.insert(implied, 0)
    turn = [(-value if turn[implied] < 0 else value) + more for value, more in zip(turn, others)]
    position = tuple((value + more + 2 ** 31) % 2 ** 32 - 2 ** 31 for value, more in zip(position, (x, y, z)))
    return State(position, completed(turn, implied), implied, jumps, resting)
