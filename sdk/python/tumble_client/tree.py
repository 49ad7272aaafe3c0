"""What a client knows of the world and the connection."""
import ctypes
import enum
from collections.abc import Iterator

from . import abi
from .calls import Connection
from .instance import Instance, Mesh
from .library import encode, lib, sized
from .values import Pose, pose_from


class Stat(enum.IntEnum):
    """Times are in seconds. tumble_client.h says what each is."""

    BYTES_RECEIVED = abi.STAT_BYTES_RECEIVED
    BYTES_SENT = abi.STAT_BYTES_SENT
    SNAPSHOTS = abi.STAT_SNAPSHOTS
    PACKETS = abi.STAT_PACKETS
    PACKETS_MISSED = abi.STAT_PACKETS_MISSED
    ROUND_TRIP = abi.STAT_ROUND_TRIP
    SILENCE = abi.STAT_SILENCE
    BUFFER = abi.STAT_BUFFER
    JOIN_PROGRESS = abi.STAT_JOIN_PROGRESS
    INSTANCES = abi.STAT_INSTANCES
    CORRECTIONS = abi.STAT_CORRECTIONS
    LARGEST_CORRECTION = abi.STAT_LARGEST_CORRECTION
    INPUT_DELAY = abi.STAT_INPUT_DELAY
    CHECKS = abi.STAT_CHECKS
    CHECKS_FAILED = abi.STAT_CHECKS_FAILED


class Tree(Connection):
    def _instance(self, number: int) -> Instance | None:
        return Instance(self, number) if number else None

    @property
    def workspace(self) -> Instance:
        """It holds nothing until the client has joined."""
        return Instance(self, lib.tumble_workspace(self.handle))

    @property
    def storage(self) -> Instance:
        return Instance(self, lib.tumble_storage(self.handle))

    @property
    def players(self) -> list[Instance]:
        return Instance(self, lib.tumble_players(self.handle)).children

    @property
    def player(self) -> Instance | None:
        return self._instance(lib.tumble_player(self.handle))

    @property
    def character(self) -> Instance | None:
        return self._instance(lib.tumble_character(self.handle))

    def __getitem__(self, path: str) -> Instance:
        """What lies at that path in the workspace."""
        if not (found := self.workspace.find(path)):
            raise KeyError(f"the workspace has no {path!r}")
        return found

    def __contains__(self, path: str) -> bool:
        return self.workspace.find(path) is not None

    def instances(self) -> Iterator[Instance]:
        number = 0
        while number := lib.tumble_next(self.handle, number):
            yield Instance(self, number)

    def poses(self, moving: bool = False) -> dict[Instance, Pose]:
        """Of all parts and characters; with `moving`, without the anchored ones that have never moved."""
        which = abi.POSES_MOVING if moving else abi.POSES_ALL
        count = lib.tumble_poses(self.handle, which, None, None, 0)
        parts, poses = (ctypes.c_uint64 * count)(), (abi.TumblePose * count)()
        lib.tumble_poses(self.handle, which, parts, poses, count)
        return {Instance(self, part): pose_from(pose) for part, pose in zip(parts, poses)}

    def add_part(self) -> Instance:
        """One that only this client has."""
        return Instance(self, lib.tumble_add_part(self.handle))

    def add_mesh(self, path: str, mesh: Mesh) -> None:
        """The shape of the MeshParts whose `collisionMesh` is `path`, so that the server need not send it."""
        points = (ctypes.c_float * (3 * len(mesh.points)))(*(x for point in mesh.points for x in point))
        corners = (ctypes.c_uint32 * (3 * len(mesh.triangles)))(*(i for triangle in mesh.triangles for i in triangle))
        starts = (ctypes.c_uint32 * len(mesh.object_starts))(*mesh.object_starts)
        raw = sized(abi.TumbleMesh, point_count=len(mesh.points), triangle_count=len(mesh.triangles),
                    object_count=len(starts), points=points, corners=corners, object_starts=starts)
        if not lib.tumble_add_mesh(self.handle, encode(path), raw):
            raise ValueError(f"{path} is ill-formed")

    @property
    def tick(self) -> int:
        return int(lib.tumble_tick(self.handle))

    @property
    def ticks_per_second(self) -> int:
        return int(lib.tumble_ticks_per_second(self.handle))

    @property
    def server_time(self) -> float:
        return float(lib.tumble_server_time(self.handle))

    @property
    def render_time(self) -> float:
        return float(lib.tumble_render_time(self.handle))

    def stat(self, stat: Stat) -> float:
        return float(lib.tumble_stat(self.handle, stat))

    def set_checking(self, on: bool) -> None:
        """Has the server send checksums, which Stat.CHECKS counts."""
        lib.tumble_set_checking(self.handle, on)
