"""Rays, casts and overlaps, against the world as it is drawn."""
import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import abi
from .instance import Instance
from .library import decode, encode, lib, listed, sized
from .tree import Tree
from .values import Pose, Vector3, raw_pose, raw_vector


class Hit(NamedTuple):
    instance: Instance
    distance: float
    position: Vector3
    normal: Vector3
    limb: str
    material: str


@dataclass
class Query:
    """A ray, a ball of that `radius` or a `box`, and what it may find. The options are those of the manual."""

    pose: Pose
    radius: float = 0
    box: Sequence[float] = (0, 0, 0)
    margin: float = 0
    characters: bool = False
    non_colliding: bool = False
    ignore_water: bool = False
    own_character: bool = False
    still: bool = False
    ignore: Sequence[Instance] = ()
    include: Sequence[Instance] = ()
    collision_mask: int = 0
    collision_group: str | None = None


def raw_query(query: Query) -> Any:
    flags = (abi.QUERY_CHARACTERS * query.characters | abi.QUERY_NON_COLLIDING * query.non_colliding |
             abi.QUERY_IGNORE_WATER * query.ignore_water | abi.QUERY_OWN_CHARACTER * query.own_character |
             abi.QUERY_STILL * query.still)
    ignore, include = ((ctypes.c_uint64 * len(some))(*(each.id for each in some)) if some else None
                       for some in (query.ignore, query.include))
    return sized(abi.TumbleQuery, flags=flags, pose=raw_pose(query.pose), box=tuple(query.box), radius=query.radius,
                 margin=query.margin, collision_mask=query.collision_mask, ignore=ignore,
                 ignore_count=len(query.ignore), include=include, include_count=len(query.include),
                 collision_group=encode(query.collision_group) if query.collision_group else None)


class Queries(Tree):
    def _hit(self, function: Any, start: Any, direction: Sequence[float]) -> Hit | None:
        raw = sized(abi.TumbleHit)
        if not function(self.handle, start, raw_vector(direction), raw):
            return None
        return Hit(Instance(self, raw.instance), raw.distance, Vector3(*raw.position), Vector3(*raw.normal),
                   decode(raw.limb), decode(raw.material))

    def raycast(self, origin: Sequence[float], direction: Sequence[float]) -> Hit | None:
        """The direction's length is the reach."""
        return self._hit(lib.tumble_raycast, raw_vector(origin), direction)

    def cast(self, query: Query, direction: Sequence[float]) -> Hit | None:
        return self._hit(lib.tumble_cast, raw_query(query), direction)

    def overlap(self, query: Query) -> list[Instance]:
        """Nearest first."""
        raw = raw_query(query)
        return [Instance(self, number)
                for number in listed(ctypes.c_uint64, lambda *room: int(lib.tumble_overlap(self.handle, raw, *room)))]
