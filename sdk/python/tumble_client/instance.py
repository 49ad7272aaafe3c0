"""One thing in the client's copy of the world."""
import ctypes
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import abi
from .calls import Call, CallError, Connection
from .library import decode, encode, lib, listed, sized
from .values import Color, Pose, Reference, Vector3, pose_from, raw_pose, read_value, write_message, write_plain


class Limb(NamedTuple):
    name: str
    shape: str
    pose: Pose
    size: Vector3
    color: Color
    part: "Instance | None"


class Track(NamedTuple):
    name: str
    time: float
    weight: float
    priority: int
    animation: "Instance | None"


class Mesh(NamedTuple):
    """`object_starts` are each object's first triangle."""

    points: list[Vector3]
    triangles: list[tuple[int, int, int]]
    object_starts: tuple[int, ...] = ()


class Instance(Reference):
    """`part["size"]` is a property. Two of these are equal if they name the same thing in the same client."""

    def __init__(self, connection: Connection, number: int) -> None:
        self._connection, self._copy, self.id = connection, connection._copy, number

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Instance) and other._copy is self._copy and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        try:
            return f"<{self.class_name} {self.name}>"
        except ConnectionError:
            return "<an instance of a closed client>"

    def _ask(self, function: str, *arguments: Any) -> Any:
        """After a transfer the id would name something of another server, so it is taken as nothing."""
        number = self.id if self._copy is self._connection._copy else 0
        return getattr(lib, function)(self._connection.handle, number, *arguments)

    def _other(self, number: int) -> "Instance | None":
        return Instance(self._connection, number) if number else None

    # ---- The tree ----

    @property
    def exists(self) -> bool:
        return bool(self._ask("tumble_class"))

    @property
    def name(self) -> str:
        return decode(self._ask("tumble_name"))

    @property
    def class_name(self) -> str:
        return decode(self._ask("tumble_class"))

    @property
    def path(self) -> str:
        text = ctypes.create_string_buffer(self._ask("tumble_path", None, 0) + 1)
        self._ask("tumble_path", text, len(text))
        return decode(text.value)

    @property
    def parent(self) -> "Instance | None":
        return self._other(self._ask("tumble_parent"))

    @property
    def children(self) -> list["Instance"]:
        """In no particular order."""
        found, child = [], self._other(self._ask("tumble_first_child"))
        while child:
            found.append(child)
            child = self._other(child._ask("tumble_next_sibling"))
        return found

    def find(self, path: str) -> "Instance | None":
        return self._other(self._ask("tumble_find", encode(path)))

    def is_a(self, class_name: str) -> bool:
        return bool(self._ask("tumble_is_a", encode(class_name)))

    # ---- Values ----

    def _read(self, function: str, name: str) -> Any:
        raw = abi.TumbleValue()
        self._ask(function, encode(name), raw)
        return read_value(raw, iter(()), self._other)

    def _names(self, function: str) -> Iterator[str]:
        return itertools.takewhile(bool, (decode(self._ask(function, i)) for i in itertools.count()))

    def __getitem__(self, name: str) -> Any:
        value = self._read("tumble_property", name)
        if value is None and name not in self._names("tumble_property_name"):
            raise KeyError(f"{self!r} has no property {name!r} that clients are sent")
        return value

    @property
    def properties(self) -> dict[str, Any]:
        return {name: self._read("tumble_property", name) for name in self._names("tumble_property_name")}

    def attribute(self, name: str) -> Any:
        return self._read("tumble_attribute", name)

    @property
    def attributes(self) -> dict[str, Any]:
        return {name: self.attribute(name) for name in self._names("tumble_attribute_name")}

    # ---- Poses ----

    def _pose(self, function: str, *arguments: float) -> Pose | None:
        raw = abi.TumblePose()
        return pose_from(raw) if self._ask(function, *arguments, raw) else None

    @property
    def pose(self) -> Pose | None:
        """Predicted, or else at the render time. None unless it is a part or character."""
        return self._pose("tumble_pose")

    @property
    def position(self) -> Vector3:
        if not (pose := self.pose):
            raise LookupError(f"{self!r} has no place")
        return pose.position

    @property
    def latest_pose(self) -> Pose | None:
        return self._pose("tumble_latest_pose")

    def pose_at(self, time: float) -> Pose | None:
        return self._pose("tumble_pose_at", time)

    @property
    def resting(self) -> bool:
        return bool(self._ask("tumble_is_resting"))

    @property
    def predicted(self) -> bool:
        return bool(self._ask("tumble_is_predicted"))

    @property
    def limbs(self) -> list[Limb]:
        return [Limb(decode(raw.name), decode(raw.shape), pose_from(raw.pose), Vector3(*raw.size), Color(raw.color),
                     self._other(raw.part))
                for raw in listed(abi.TumbleLimb, lambda *room: int(self._ask("tumble_limbs", *room)))]

    @property
    def tracks(self) -> list[Track]:
        return [Track(decode(raw.name), raw.time, raw.weight, raw.priority, self._other(raw.animation))
                for raw in listed(abi.TumbleTrack, lambda *room: int(self._ask("tumble_tracks", *room)))]

    def get_mesh(self) -> Mesh | None:
        """If it is not here yet, this asks for it, and the client's `mesh_arrived` follows."""
        raw = sized(abi.TumbleMesh)
        if not self._ask("tumble_mesh", raw):
            return None
        points, corners = iter(raw.points[:3 * raw.point_count]), iter(raw.corners[:3 * raw.triangle_count])
        return Mesh([Vector3(*point) for point in zip(points, points, points)], list(zip(corners, corners, corners)),
                    tuple(raw.object_starts[:raw.object_count]))

    # ---- Remotes ----

    def send(self, *values: Any) -> bool:
        """Through a RemoteEvent. False if it cannot be sent, as by a spectator or beyond 4,096 bytes."""
        return bool(self._ask("tumble_send", *write_message(values)))

    def call(self, *values: Any) -> Call:
        if not (number := self._ask("tumble_call", *write_message(values))):
            raise CallError(f"{self!r} cannot be called: that takes a joined player, a RemoteFunction, and at most "
                            "4,096 bytes of finite values that a message can hold")
        return Call(self._connection, number)

    # ---- These change only this client's copy, of a part that it added or of what the player owns ----

    def set_property(self, name: str, value: Any) -> bool:
        return bool(self._ask("tumble_set_property", encode(name), write_plain(value)))

    def set_attribute(self, name: str, value: Any) -> bool:
        return bool(self._ask("tumble_set_attribute", encode(name), write_plain(value)))

    def set_pose(self, pose: Pose) -> bool:
        return bool(self._ask("tumble_set_pose", raw_pose(pose)))

    def remove(self) -> bool:
        return bool(self._ask("tumble_remove_part"))
