"""Steering the player."""
from collections.abc import Sequence
from typing import NamedTuple

from . import abi
from .instance import Instance
from .library import decode, encode, lib, listed, sized
from .tree import Tree
from .values import Pose, Vector3, pose_from, raw_pose


class OwnCharacter(NamedTuple):
    pose: Pose
    velocity: Vector3
    grounded: bool
    state: str
    predicted: bool


class Action(NamedTuple):
    name: str
    label: str
    keys: str
    value: float
    instance: Instance | None


class Correction(NamedTuple):
    """A time that the server's state differed from what was predicted. tumble_client.h explains the causes."""

    tick: int
    instance: Instance | None
    distance: float
    position: Vector3
    cause: str
    other: Instance | None


class Camera(NamedTuple):
    """It looks along its -Z. The field of view is in degrees, from bottom to top."""

    pose: Pose
    field_of_view: float = 70
    width: int = 0
    height: int = 0


class Play(Tree):
    def set_input(self, move: Sequence[float] = (0, 0), look: Sequence[float] = (0, 0, 0), *, jump: bool = False,
                  sprint: bool = False, sneak: bool = False, throttle: float = 0, steer: float = 0) -> None:
        """It holds until the next. `move` is along the world's X and Z."""
        if len(move) != 2:
            raise ValueError("move is two numbers, along X and Z")
        buttons = abi.JUMP * bool(jump) | abi.SPRINT * bool(sprint) | abi.SNEAK * bool(sneak)
        lib.tumble_set_input(self.handle, sized(abi.TumbleInput, move=tuple(move), look=tuple(look), buttons=buttons,
                                                throttle=throttle, steer=steer))

    def set_action(self, name: str, value: float = 1) -> None:
        if not lib.tumble_set_action(self.handle, encode(name), value):
            raise ValueError(f"{name!r}: a name is 1 to 31 printable ASCII characters, and at most 16 are held")

    def set_key(self, key: str, value: float = 1) -> None:
        if not lib.tumble_set_key(self.handle, encode(key), value):
            raise ValueError(f"there is no key {key!r}")

    def set_typing(self, typing: bool) -> None:
        lib.tumble_set_typing(self.handle, typing)

    def set_focus(self, position: Sequence[float]) -> None:
        lib.tumble_set_focus(self.handle, *position)

    def set_camera(self, camera: Camera) -> None:
        lib.tumble_set_camera(self.handle, sized(abi.TumbleCamera, pose=raw_pose(camera.pose), width=camera.width,
                                                 height=camera.height, field_of_view=camera.field_of_view))

    @property
    def scripted_camera(self) -> Camera | None:
        raw = sized(abi.TumbleCamera)
        taken = lib.tumble_scripted_camera(self.handle, raw)
        return Camera(pose_from(raw.pose), raw.field_of_view, raw.width, raw.height) if taken else None

    @property
    def actions(self) -> list[Action]:
        return [Action(decode(raw.name), decode(raw.label), decode(raw.keys), raw.value, self._instance(raw.instance))
                for raw in listed(abi.TumbleAction, lambda *room: int(lib.tumble_actions(self.handle, *room)))]

    @property
    def own(self) -> OwnCharacter | None:
        raw = sized(abi.TumbleCharacter)
        if not lib.tumble_own_character(self.handle, raw):
            return None
        return OwnCharacter(pose_from(raw.pose), Vector3(*raw.velocity), bool(raw.grounded), decode(raw.state),
                            bool(raw.predicted))

    def predict(self) -> None:
        """From now on the player's own things answer inputs at once."""
        lib.tumble_predict(self.handle)

    @property
    def corrections(self) -> list[Correction]:
        """The last 32, with the newest first."""
        found: list[Correction] = []
        raw = sized(abi.TumbleCorrection)
        while lib.tumble_correction(self.handle, len(found), raw):
            found.append(Correction(raw.tick, self._instance(raw.instance), raw.distance, Vector3(*raw.position),
                                    decode(raw.cause), self._instance(raw.other)))
        return found

    @property
    def script_error(self) -> str:
        """The last that a shared module met in this client."""
        return decode(lib.tumble_script_error(self.handle))
