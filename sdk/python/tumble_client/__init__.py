"""Joins a Tumble server and keeps a copy of its world. See docs/guides/python.md."""
from .calls import Call, CallError
from .client import Client, CloseError, CloseReason, State, connect, new_guest_secret
from .instance import Instance, Limb, Mesh, Track
from .play import Action, Camera, Correction, OwnCharacter
from .queries import Hit, Query
from .tree import Stat
from .values import Color, Pose, Quaternion, Vector3

__all__ = ["Action", "Call", "CallError", "Camera", "Client", "CloseError", "CloseReason", "Color", "Correction",
           "Hit", "Instance", "Limb", "Mesh", "OwnCharacter", "Pose", "Quaternion", "Query", "Stat", "State", "Track",
           "Vector3", "connect", "new_guest_secret"]
