"""The C library: the one in this package, or else the system's."""
import ctypes
import platform
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import abi

SYSTEM, PACKED_NAME, INSTALLED_NAME = {
    "win32": ("win", "tumble-client.dll", "libtumble-client-0.dll"),
    "darwin": ("osx", "libtumble-client.dylib", "libtumble-client.0.dylib"),
}.get(sys.platform, ("linux", "libtumble-client.so", "libtumble-client.so.0"))
PROCESSOR = "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "x64"
PACKED = Path(__file__).parent / "native" / f"{SYSTEM}-{PROCESSOR}" / PACKED_NAME

lib = ctypes.CDLL(str(PACKED) if PACKED.exists() else INSTALLED_NAME)
for name, (result, *parameters) in abi.FUNCTIONS.items():
    getattr(lib, name).restype, getattr(lib, name).argtypes = result, parameters


def sized(struct: Any, **members: Any) -> Any:
    return struct(size=ctypes.sizeof(struct), **members)


def encode(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a zero byte")
    return text.encode()


def decode(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")


def listed(kind: Any, fill: Callable[[Any, int], int]) -> list[Any]:
    """For the functions that say how many there are."""
    count = fill(None, 0)
    items = (kind * count)()
    return list(items[:fill(items, count)])
