"""Joins a server through ctypes, walks along +X for a while, and prints where everything is.

    python3 client.py 127.0.0.1:7777 [SECONDS]

The numbers, structs and signatures are those of tumble_client.h, and stay valid with later libraries.
"""
import ctypes
import sys
import time
from ctypes import POINTER, Structure, c_char_p, c_double, c_float, c_int32, c_uint32, c_uint64, c_void_p, sizeof

JOINED, CLOSED = 2, 3
EVENT_STATE = 1
POSES_ALL = 0


class Options(Structure):
    _fields_ = [("size", c_uint32), ("role", c_int32), ("name", c_char_p)]


class Event(Structure):
    _fields_ = [("kind", c_int32), ("instance", c_uint64), ("tick", c_uint64), ("name", c_char_p),
                ("other", c_uint64), ("reserved", c_uint64)]


class Pose(Structure):
    _fields_ = [("position", c_float * 3), ("orientation", c_float * 4)]


class Input(Structure):
    _fields_ = [("size", c_uint32), ("move", c_float * 2), ("look", c_float * 3), ("buttons", c_uint32)]


def load() -> ctypes.CDLL:
    names = {"win32": "libtumble-client-0.dll", "darwin": "libtumble-client.0.dylib"}
    library = ctypes.CDLL(names.get(sys.platform, "libtumble-client.so.0"))

    def declare(name: str, result: type | None, *parameters: type) -> None:
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters

    declare("tumble_connect", c_void_p, c_char_p, POINTER(Options))
    declare("tumble_follow", c_void_p, c_void_p)
    declare("tumble_destroy", None, c_void_p)
    declare("tumble_poll", c_int32, c_void_p, c_double, POINTER(Event))
    declare("tumble_wait", None, c_void_p, c_uint32)
    declare("tumble_state", c_int32, c_void_p)
    declare("tumble_close_text", c_char_p, c_void_p)
    declare("tumble_name", c_char_p, c_void_p, c_uint64)
    declare("tumble_class", c_char_p, c_void_p, c_uint64)
    declare("tumble_poses", c_uint32, c_void_p, c_int32, POINTER(c_uint64), POINTER(Pose), c_uint32)
    declare("tumble_character", c_uint64, c_void_p)
    declare("tumble_set_input", None, c_void_p, POINTER(Input))
    declare("tumble_predict", None, c_void_p)
    return library


tumble = load()


def print_poses(client: int) -> None:
    """Where a game would draw."""
    count = tumble.tumble_poses(client, POSES_ALL, None, None, 0)
    parts, poses = (c_uint64 * count)(), (Pose * count)()
    tumble.tumble_poses(client, POSES_ALL, parts, poses, count)
    for part, pose in zip(parts, poses):
        kind, name = tumble.tumble_class(client, part).decode(), tumble.tumble_name(client, part).decode()
        print(kind, name, "at", *(f"{coordinate:.2f}" for coordinate in pose.position))


def play(client: int, left: float) -> None:
    """It destroys the client."""
    tumble.tumble_predict(client)
    event, before = Event(), time.monotonic()
    while left > 0:
        tumble.tumble_wait(client, 16)  # a game waits for its next frame instead
        now = time.monotonic()
        elapsed, before = now - before, now
        while tumble.tumble_poll(client, now, event):
            if event.kind == EVENT_STATE and tumble.tumble_state(client) == JOINED:
                print("joined")
        if next_client := tumble.tumble_follow(client):  # a script has sent the player to another server
            tumble.tumble_destroy(client)
            client = next_client
        if tumble.tumble_state(client) == CLOSED:
            sys.exit(f"closed: {tumble.tumble_close_text(client).decode(errors='replace')}")
        if tumble.tumble_character(client):
            tumble.tumble_set_input(client, Input(size=sizeof(Input), move=(1, 0)))
            left -= min(elapsed, 0.05)  # a stall is no walk
    print_poses(client)
    tumble.tumble_destroy(client)


def main(address: str = "127.0.0.1:7777", seconds: str = "2") -> None:
    client = tumble.tumble_connect(address.encode(), Options(size=sizeof(Options), name=b"Python"))
    play(client, float(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:3])
