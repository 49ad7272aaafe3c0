"""A client written from docs/internals/transport.md alone, with just enough of ENet to join."""
import base64
import hashlib
import os
import re
import select
import socket
import struct
import time

from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from harness import ROOT

KNOCK, CHALLENGE, REQUEST, REFUSAL, RETURN = (bytes([kind]) for kind in range(0x41, 0x46))
ACK, VERIFY, DISCONNECT, PING, RELIABLE, FRAGMENT, UNSEQUENCED = 1, 3, 4, 5, 6, 8, 9
COMMAND_BYTES = {ACK: 8, VERIFY: 44, DISCONNECT: 8, PING: 4, RELIABLE: 6, UNSEQUENCED: 8}
CONNECT = struct.pack(">HHBBHHBB10I", 0x8FFF, 0, 0x82, 255, 1, 0, 255, 255, 1177, 65536, 2, 0, 0, 5000, 2, 2, 77, 0)
HELLO = b"\1\1\1\0Mallory\0"


def backend():
    """The function that docs/guides/security.md shows."""
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/guides/security.md").read_text(), re.DOTALL)[1], names)
    return names["make_token"]


def session_keys(secret, nonce, cookie):
    keys = hashlib.blake2b(nonce + cookie, key=secret).digest()
    return keys[:32], keys[32:]


def seal(key, prefix, sequence, body):
    clear = prefix + sequence.to_bytes(5, "little")
    return clear + ChaCha20Poly1305(key).encrypt(sequence.to_bytes(12, "little"), body, clear)


class Client:
    def __init__(self, game, token=None, host="127.0.0.1"):
        self.server = ("127.0.0.1", int(game.split(":")[1]))
        raw = base64.urlsafe_b64decode(token + "==") if token else b""
        self.secret, self.ticket, self.nonce = raw[2:34], raw[34:], os.urandom(16)
        self.sequence = self.reliable = 0
        self.socket = self.header = self.reason = None
        self.messages = {}
        self.move(host)

    def move(self, host="127.0.0.1"):
        earlier, self.socket = self.socket, socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind((host, 0))
        if earlier:
            earlier.close()

    def send(self, datagram):
        self.socket.sendto(datagram, self.server)
        return datagram

    def receive(self, seconds=60):
        return self.socket.recv(2000) if select.select([self.socket], [], [], seconds)[0] else None

    def knock(self):
        self.send(KNOCK + self.nonce + b"\1" + bytes(7))
        while (answer := self.receive())[:17] != CHALLENGE + self.nonce:
            pass
        return answer[17:]

    def wrap(self, prefix, body):
        self.sequence += 1
        return seal(self.keys[0], prefix, self.sequence - 1, body) if self.secret else prefix + body

    def request(self, cookie=None):
        cookie = cookie or self.knock()
        self.keys = session_keys(self.secret, self.nonce, cookie)
        return self.wrap(REQUEST + self.nonce + cookie + struct.pack("<H", len(self.ticket)) + self.ticket, CONNECT)

    def refusal(self, datagram=None):
        self.send(datagram or self.request())
        answer = self.receive()
        assert answer[:17] == REFUSAL + self.nonce
        return answer[17]

    def comeback(self):
        return self.wrap(RETURN + self.nonce + self.knock() + struct.pack("<H", self.header & 0xFFF), b"")

    def pack(self, commands):
        prefix = struct.pack(">H", 0x5000 | self.header & 0xFFF) if self.secret else b""
        return self.wrap(prefix, struct.pack(">HH", 0x8000 | self.header, 0) + commands)

    def say(self, message):
        self.reliable += 1
        return self.send(self.pack(struct.pack(">BBHH", 0x80 | RELIABLE, 0, self.reliable, len(message)) + message))

    def read(self, data):
        if self.secret:
            data = ChaCha20Poly1305(self.keys[1]).decrypt(data[2:7] + bytes(7), data[7:], data[:7])
        sent_time, at = (data[2:4], 4) if data[0] & 0x80 else (b"", 2)
        acks = b""
        while at < len(data):
            kind, end = data[at] & 15, at + COMMAND_BYTES[data[at] & 15]
            length = int.from_bytes(data[end - 2:end], "big") if kind in (RELIABLE, UNSEQUENCED) else 0
            if kind == VERIFY:
                self.header = int.from_bytes(data[at + 4:at + 6], "big") | data[at + 7] << 12
            elif kind == DISCONNECT:
                self.reason = int.from_bytes(data[at + 4:end], "big")
            elif length:
                self.messages[data[end]] = data[end:end + length]
            if data[at] & 0x80:
                acks += bytes([ACK]) + data[at + 1:at + 4] + data[at + 2:at + 4] + sent_time
            at = end + length
        if acks:
            self.send(self.pack(acks))

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            if data := self.receive(0.05):
                self.read(data)
        return self

    def connect(self):
        self.send(self.request())
        return self.until(lambda: self.header is not None)

    def join(self):
        self.connect().say(HELLO)
        return self.until(lambda: 2 in self.messages or 3 in self.messages)

    def closed(self):
        return self.until(lambda: self.reason is not None).reason
