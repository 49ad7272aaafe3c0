"""Tumble's values as Python's, and back."""
import ctypes
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from . import abi
from .library import decode

MAX_DEPTH = 64  # a list that holds itself ends here


class Vector3(NamedTuple):
    x: float
    y: float
    z: float


class Quaternion(NamedTuple):
    x: float
    y: float
    z: float
    w: float


class Pose(NamedTuple):
    """A CFrame."""

    position: Vector3
    orientation: Quaternion = Quaternion(0, 0, 0, 1)


class Color(NamedTuple):
    """`hex` is 0xRRGGBB."""

    hex: int


class Reference:
    """What values need to know of an Instance."""

    id: int


def pose_from(raw: abi.TumblePose) -> Pose:
    return Pose(Vector3(*raw.position), Quaternion(*raw.orientation))


def raw_pose(pose: Pose) -> abi.TumblePose:
    return abi.TumblePose(tuple(pose.position), tuple(pose.orientation))


def raw_vector(vector: Sequence[float]) -> Any:
    x, y, z = vector
    return (ctypes.c_float * 3)(x, y, z)


def read_string(raw: abi.TumbleValue) -> str | bytes:
    """It may hold zeros, at which ctypes would cut it. What is not UTF-8 stays bytes."""
    address = ctypes.c_void_p.from_buffer(raw, abi.TumbleValue.text.offset).value
    data = ctypes.string_at(address or 0, raw.count)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


READERS: dict[int, Callable[[Any], Any]] = {
    abi.BOOL: lambda raw: bool(raw.integer),
    abi.INTEGER: lambda raw: raw.integer,
    abi.NUMBER: lambda raw: raw.number,
    abi.STRING: read_string,
    abi.VECTOR: lambda raw: Vector3(*raw.floats[:3]),
    abi.QUATERNION: lambda raw: Quaternion(*raw.floats[:4]),
    abi.POSE: lambda raw: Pose(Vector3(*raw.floats[:3]), Quaternion(*raw.floats[3:])),
    abi.COLOR: lambda raw: Color(raw.integer),
    abi.NUMBERS: lambda raw: raw.numbers[:raw.count],
    abi.STRINGS: lambda raw: [decode(text) for text in raw.texts[:raw.count]],
}


def read_value(raw: abi.TumbleValue, rest: Iterator[abi.TumbleValue], instance_of: Callable[[int], Any]) -> Any:
    """A list or map takes its contents from `rest`. A kind that a later library has added is None."""
    def following() -> Any:
        return read_value(next(rest), rest, instance_of)

    if raw.type == abi.LIST:
        return [following() for _ in range(raw.count)]
    if raw.type == abi.MAP:
        return {following(): following() for _ in range(raw.count)}
    if raw.type == abi.REFERENCE:
        return instance_of(raw.instance)
    return READERS[raw.type](raw) if raw.type in READERS else None


def write_plain(value: Any) -> abi.TumbleValue:
    if value is None:
        return abi.TumbleValue()
    if isinstance(value, int):
        if not -2 ** 63 <= value < 2 ** 63:
            raise OverflowError(f"{value} has more than 64 bits")
        return abi.TumbleValue(abi.BOOL if isinstance(value, bool) else abi.INTEGER, integer=value, number=value)
    if isinstance(value, float):
        return abi.TumbleValue(abi.NUMBER, number=value)
    if isinstance(value, (str, bytes)):
        data = value.encode() if isinstance(value, str) else value
        return abi.TumbleValue(abi.STRING, len(data), text=data)
    if isinstance(value, (Vector3, Quaternion)):
        return abi.TumbleValue(abi.VECTOR if isinstance(value, Vector3) else abi.QUATERNION, floats=tuple(value))
    if isinstance(value, Pose):
        return abi.TumbleValue(abi.POSE, floats=(*value.position, *value.orientation))
    if isinstance(value, Color):
        return abi.TumbleValue(abi.COLOR, integer=value.hex)
    if isinstance(value, Reference):
        return abi.TumbleValue(abi.REFERENCE, instance=value.id)
    raise TypeError(f"a {type(value).__name__} cannot be sent")


def write_value(value: Any, depth: int = 0) -> Iterator[abi.TumbleValue]:
    if depth > MAX_DEPTH:
        raise ValueError("the value nests too deep, or holds itself")
    if isinstance(value, dict):
        yield abi.TumbleValue(abi.MAP, len(value))
        contents = [each for pair in value.items() for each in pair]
    elif isinstance(value, (list, tuple)) and not isinstance(value, (Vector3, Quaternion, Pose, Color)):
        yield abi.TumbleValue(abi.LIST, len(value))
        contents = list(value)
    else:
        yield write_plain(value)
        contents = []
    for each in contents:
        yield from write_value(each, depth + 1)


def write_message(values: Sequence[Any]) -> tuple[Any, int]:
    """The array keeps its strings alive."""
    flat = [raw for value in values for raw in write_value(value)]
    return (abi.TumbleValue * len(flat))(*flat), len(flat)
