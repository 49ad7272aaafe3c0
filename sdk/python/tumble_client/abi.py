"""Generated from tumble_client.h by tools/client_bindings.py."""
import ctypes as c
from typing import Any

PLAYER = 0
SPECTATOR = 1
CONNECTING = 0
JOINING = 1
JOINED = 2
CLOSED = 3
CLOSE_NO_MEMORY = -2
CLOSE_UNUSABLE = -1
CLOSE_LOST = 0
CLOSE_VERSION = 1
CLOSE_FULL = 2
CLOSE_SHUTDOWN = 3
CLOSE_MALFORMED = 4
CLOSE_TOO_SLOW = 5
CLOSE_NO_HELLO = 6
CLOSE_ADDRESS_LIMIT = 7
CLOSE_FLOOD = 8
CLOSE_KICKED = 9
CLOSE_TOKEN = 10
CLOSE_REPLACED = 11
CLOSE_TOO_LARGE = 12
CLOSE_BANNED = 13
CLOSE_REFUSED = 14
CLOSE_DATA = 15
CLOSE_TRANSFERRED = 16
EVENT_STATE = 1
EVENT_SNAPSHOT = 2
EVENT_ADDED = 3
EVENT_REMOVED = 4
EVENT_PARENT = 5
EVENT_PROPERTY = 6
EVENT_ATTRIBUTE = 7
EVENT_PLACED = 8
EVENT_REMOTE = 9
EVENT_MESH = 10
EVENT_TELEPORTED = 11
EVENT_LAUNCHED = 12
EVENT_MERGED = 13
EVENT_PRINT = 14
EVENT_WARNING = 15
EVENT_ERROR = 16
EVENT_ANSWER = 17
EVENT_CALL_FAILED = 18
NIL = 0
BOOL = 1
INTEGER = 2
NUMBER = 3
STRING = 4
VECTOR = 5
QUATERNION = 6
POSE = 7
COLOR = 8
REFERENCE = 9
NUMBERS = 10
STRINGS = 11
LIST = 12
MAP = 13
STAT_BYTES_RECEIVED = 0
STAT_BYTES_SENT = 1
STAT_SNAPSHOTS = 2
STAT_PACKETS = 3
STAT_PACKETS_MISSED = 4
STAT_ROUND_TRIP = 5
STAT_SILENCE = 6
STAT_BUFFER = 7
STAT_JOIN_PROGRESS = 8
STAT_INSTANCES = 9
STAT_CORRECTIONS = 10
STAT_LARGEST_CORRECTION = 11
STAT_INPUT_DELAY = 12
STAT_CHECKS = 13
STAT_CHECKS_FAILED = 14
POSES_ALL = 0
POSES_MOVING = 1
JUMP = 1
SPRINT = 2
SNEAK = 4
QUERY_CHARACTERS = 1
QUERY_NON_COLLIDING = 2
QUERY_IGNORE_WATER = 4
QUERY_OWN_CHARACTER = 8
QUERY_STILL = 16


class TumbleOptions(c.Structure):
    _fields_ = [
        ("size", c.c_uint32),
        ("role", c.c_int32),
        ("name", c.c_char_p),
        ("timeout_ms", c.c_uint32),
        ("ping_ms", c.c_uint32),
        ("token", c.c_char_p),
        ("guest_secret", c.c_char_p),
    ]


class TumbleEvent(c.Structure):
    _fields_ = [
        ("kind", c.c_int32),
        ("instance", c.c_uint64),
        ("tick", c.c_uint64),
        ("name", c.c_char_p),
        ("other", c.c_uint64),
        ("reserved", c.c_uint64),
    ]


class TumbleValue(c.Structure):
    _fields_ = [
        ("type", c.c_int32),
        ("count", c.c_uint32),
        ("integer", c.c_int64),
        ("number", c.c_double),
        ("instance", c.c_uint64),
        ("text", c.c_char_p),
        ("numbers", c.POINTER(c.c_float)),
        ("texts", c.POINTER(c.c_char_p)),
        ("floats", c.c_float * 7),
        ("reserved", c.c_uint32),
    ]


class TumblePose(c.Structure):
    _fields_ = [
        ("position", c.c_float * 3),
        ("orientation", c.c_float * 4),
    ]


class TumbleDestination(c.Structure):
    _fields_ = [
        ("size", c.c_uint32),
        ("reserved", c.c_uint32),
        ("address", c.c_char_p),
        ("web_address", c.c_char_p),
        ("token", c.c_char_p),
    ]


class TumbleInput(c.Structure):
    _fields_ = [
        ("size", c.c_uint32),
        ("move", c.c_float * 2),
        ("look", c.c_float * 3),
        ("buttons", c.c_uint32),
        ("throttle", c.c_float),
        ("steer", c.c_float),
    ]


class TumbleCharacter(c.Structure):
    _fields_ = [
        ("size", c.c_uint32),
        ("predicted", c.c_int32),
        ("pose", TumblePose),
        ("velocity", c.c_float * 3),
        ("grounded", c.c_int32),
        ("state", c.c_char_p),
    ]


class TumbleCorrection(c.Structure):
    _fields_ = [
        ("size", c.c_uint32),
        ("distance", c.c_float),
        ("tick", c.c_uint64),
        ("instance", c.c_uint64),
        ("cause", c.c_char_p),
        ("other", c.c_uint64),
        ("position", c.c_float * 3),
        ("reserved", c.c_uint32),
    ]


class TumbleAction(c.Structure):
    _fields_ = [
        ("instance", c.c_uint64),
        ("name", c.c_char_p),
        ("label", c.c_char_p),
        ("keys", c.c_char_p),
        ("value", c.c_float),
        ("reserved", c.c_uint32),
    ]


class TumbleCamera(c.Structure):
    _fields_ = [
        ("size", c.c_uint32),
        ("pose", TumblePose),
        ("field_of_view", c.c_float),
        ("width", c.c_uint32),
        ("height", c.c_uint32),
    ]


class TumbleHit(c.Structure):
    _fields_ = [
        ("size", c.c_uint32),
        ("distance", c.c_float),
        ("instance", c.c_uint64),
        ("position", c.c_float * 3),
        ("normal", c.c_float * 3),
        ("limb", c.c_char_p),
        ("material", c.c_char_p),
    ]


class TumbleQuery(c.Structure):
    _fields_ = [
        ("size", c.c_uint32),
        ("flags", c.c_uint32),
        ("pose", TumblePose),
        ("box", c.c_float * 3),
        ("radius", c.c_float),
        ("margin", c.c_float),
        ("collision_mask", c.c_uint32),
        ("ignore_count", c.c_uint32),
        ("include_count", c.c_uint32),
        ("ignore", c.POINTER(c.c_uint64)),
        ("include", c.POINTER(c.c_uint64)),
        ("collision_group", c.c_char_p),
    ]


class TumbleMesh(c.Structure):
    _fields_ = [
        ("size", c.c_uint32),
        ("point_count", c.c_uint32),
        ("triangle_count", c.c_uint32),
        ("object_count", c.c_uint32),
        ("points", c.POINTER(c.c_float)),
        ("corners", c.POINTER(c.c_uint32)),
        ("object_starts", c.POINTER(c.c_uint32)),
    ]


class TumbleLimb(c.Structure):
    _fields_ = [
        ("part", c.c_uint64),
        ("name", c.c_char_p),
        ("shape", c.c_char_p),
        ("pose", TumblePose),
        ("size", c.c_float * 3),
        ("color", c.c_uint32),
        ("reserved", c.c_uint32),
    ]


class TumbleTrack(c.Structure):
    _fields_ = [
        ("animation", c.c_uint64),
        ("name", c.c_char_p),
        ("time", c.c_float),
        ("weight", c.c_float),
        ("priority", c.c_int32),
        ("reserved", c.c_uint32),
    ]


# Each one's result, and then its parameters.
FUNCTIONS: dict[str, list[Any]] = {
    "tumble_version": [c.c_char_p],
    "tumble_connect": [c.c_void_p, c.c_char_p, c.POINTER(TumbleOptions)],
    "tumble_new_guest_secret": [c.c_int32, c.c_char_p, c.c_uint32],
    "tumble_destroy": [None, c.c_void_p],
    "tumble_poll": [c.c_int32, c.c_void_p, c.c_double, c.POINTER(TumbleEvent)],
    "tumble_wait": [None, c.c_void_p, c.c_uint32],
    "tumble_state": [c.c_int32, c.c_void_p],
    "tumble_close_reason": [c.c_int32, c.c_void_p],
    "tumble_close_text": [c.c_char_p, c.c_void_p],
    "tumble_follow": [c.c_void_p, c.c_void_p],
    "tumble_destination": [c.c_int32, c.c_void_p, c.POINTER(TumbleDestination)],
    "tumble_set_focus": [None, c.c_void_p, c.c_float, c.c_float, c.c_float],
    "tumble_set_checking": [None, c.c_void_p, c.c_int32],
    "tumble_stat": [c.c_double, c.c_void_p, c.c_int32],
    "tumble_tick": [c.c_uint64, c.c_void_p],
    "tumble_ticks_per_second": [c.c_uint32, c.c_void_p],
    "tumble_server_time": [c.c_double, c.c_void_p],
    "tumble_render_time": [c.c_double, c.c_void_p],
    "tumble_workspace": [c.c_uint64, c.c_void_p],
    "tumble_storage": [c.c_uint64, c.c_void_p],
    "tumble_players": [c.c_uint64, c.c_void_p],
    "tumble_player": [c.c_uint64, c.c_void_p],
    "tumble_next": [c.c_uint64, c.c_void_p, c.c_uint64],
    "tumble_parent": [c.c_uint64, c.c_void_p, c.c_uint64],
    "tumble_first_child": [c.c_uint64, c.c_void_p, c.c_uint64],
    "tumble_next_sibling": [c.c_uint64, c.c_void_p, c.c_uint64],
    "tumble_find": [c.c_uint64, c.c_void_p, c.c_uint64, c.c_char_p],
    "tumble_path": [c.c_uint32, c.c_void_p, c.c_uint64, c.c_char_p, c.c_uint32],
    "tumble_name": [c.c_char_p, c.c_void_p, c.c_uint64],
    "tumble_class": [c.c_char_p, c.c_void_p, c.c_uint64],
    "tumble_is_a": [c.c_int32, c.c_void_p, c.c_uint64, c.c_char_p],
    "tumble_property": [c.c_int32, c.c_void_p, c.c_uint64, c.c_char_p, c.POINTER(TumbleValue)],
    "tumble_attribute": [c.c_int32, c.c_void_p, c.c_uint64, c.c_char_p, c.POINTER(TumbleValue)],
    "tumble_property_name": [c.c_char_p, c.c_void_p, c.c_uint64, c.c_uint32],
    "tumble_attribute_name": [c.c_char_p, c.c_void_p, c.c_uint64, c.c_uint32],
    "tumble_pose": [c.c_int32, c.c_void_p, c.c_uint64, c.POINTER(TumblePose)],
    "tumble_poses": [c.c_uint32, c.c_void_p, c.c_int32, c.POINTER(c.c_uint64), c.POINTER(TumblePose), c.c_uint32],
    "tumble_pose_at": [c.c_int32, c.c_void_p, c.c_uint64, c.c_double, c.POINTER(TumblePose)],
    "tumble_latest_pose": [c.c_int32, c.c_void_p, c.c_uint64, c.POINTER(TumblePose)],
    "tumble_is_resting": [c.c_int32, c.c_void_p, c.c_uint64],
    "tumble_set_input": [None, c.c_void_p, c.POINTER(TumbleInput)],
    "tumble_set_action": [c.c_int32, c.c_void_p, c.c_char_p, c.c_float],
    "tumble_character": [c.c_uint64, c.c_void_p],
    "tumble_own_character": [c.c_int32, c.c_void_p, c.POINTER(TumbleCharacter)],
    "tumble_set_key": [c.c_int32, c.c_void_p, c.c_char_p, c.c_float],
    "tumble_set_typing": [None, c.c_void_p, c.c_int32],
    "tumble_actions": [c.c_uint32, c.c_void_p, c.POINTER(TumbleAction), c.c_uint32],
    "tumble_set_camera": [None, c.c_void_p, c.POINTER(TumbleCamera)],
    "tumble_scripted_camera": [c.c_int32, c.c_void_p, c.POINTER(TumbleCamera)],
    "tumble_add_part": [c.c_uint64, c.c_void_p],
    "tumble_remove_part": [c.c_int32, c.c_void_p, c.c_uint64],
    "tumble_set_property": [c.c_int32, c.c_void_p, c.c_uint64, c.c_char_p, c.POINTER(TumbleValue)],
    "tumble_set_attribute": [c.c_int32, c.c_void_p, c.c_uint64, c.c_char_p, c.POINTER(TumbleValue)],
    "tumble_set_pose": [c.c_int32, c.c_void_p, c.c_uint64, c.POINTER(TumblePose)],
    "tumble_predict": [None, c.c_void_p],
    "tumble_is_predicted": [c.c_int32, c.c_void_p, c.c_uint64],
    "tumble_correction": [c.c_int32, c.c_void_p, c.c_uint32, c.POINTER(TumbleCorrection)],
    "tumble_script_error": [c.c_char_p, c.c_void_p],
    "tumble_raycast": [c.c_int32, c.c_void_p, c.POINTER(c.c_float), c.POINTER(c.c_float), c.POINTER(TumbleHit)],
    "tumble_cast": [c.c_int32, c.c_void_p, c.POINTER(TumbleQuery), c.POINTER(c.c_float), c.POINTER(TumbleHit)],
    "tumble_overlap": [c.c_uint32, c.c_void_p, c.POINTER(TumbleQuery), c.POINTER(c.c_uint64), c.c_uint32],
    "tumble_mesh": [c.c_int32, c.c_void_p, c.c_uint64, c.POINTER(TumbleMesh)],
    "tumble_add_mesh": [c.c_int32, c.c_void_p, c.c_char_p, c.POINTER(TumbleMesh)],
    "tumble_limbs": [c.c_uint32, c.c_void_p, c.c_uint64, c.POINTER(TumbleLimb), c.c_uint32],
    "tumble_tracks": [c.c_uint32, c.c_void_p, c.c_uint64, c.POINTER(TumbleTrack), c.c_uint32],
    "tumble_remote_count": [c.c_uint32, c.c_void_p],
    "tumble_remote_value": [c.c_int32, c.c_void_p, c.c_uint32, c.POINTER(TumbleValue)],
    "tumble_send": [c.c_int32, c.c_void_p, c.c_uint64, c.POINTER(TumbleValue), c.c_uint32],
    "tumble_call": [c.c_uint32, c.c_void_p, c.c_uint64, c.POINTER(TumbleValue), c.c_uint32],
}
