"""Ambit for Python: the worker, the client and tokens, over the C libraries. docs/python.md is the guide."""

from . import client_events, rotations, worker_events
from .client import Client
from .client_state import ClientEntity, ClientStats, ClientWorld, Count, SimulatedNetwork, UnappliedInput
from .enums import Audience, ClientState, ErrorCode, FloatPolicy, LeaveCause, OriginMode, Profile, Retirement, Rotation
from .errors import AmbitError, InvalidError, NotFoundError
from .frame import Frame
from .geometry import POSE, POSEF, Box, Pose, Quaternion, Vec2, Vec3, poses
from .interest import (BoxFocus, BoxOccluder, DiscFocus, Focus, FollowFocus, HeightsOccluder, KindRules, MeshOccluder,
                       Occluder, Tier)
from .schema import Blend, EventValue, Field, InputValue, MessageValue, Schema
from .tokens import DEV_KEY, DEV_SECRET, Claims, generate_key, make_token
from .worker import Worker, own_group
from .worker_state import Player, Terms, WorkerEntity, WorkerStatus

__all__ = [
    "DEV_KEY", "DEV_SECRET", "POSE", "POSEF", "AmbitError", "Audience", "Blend", "Box", "BoxFocus", "BoxOccluder",
    "Claims", "Client", "ClientEntity", "ClientState", "ClientStats", "ClientWorld", "Count", "DiscFocus", "ErrorCode",
    "EventValue", "Field", "FloatPolicy", "Focus", "FollowFocus", "Frame", "HeightsOccluder", "InputValue",
    "InvalidError", "KindRules", "LeaveCause", "MeshOccluder", "MessageValue", "NotFoundError", "Occluder",
    "OriginMode", "Player", "Pose", "Profile", "Quaternion", "Retirement", "Rotation", "Schema", "SimulatedNetwork",
    "Terms", "Tier", "UnappliedInput", "Vec2", "Vec3", "Worker", "WorkerEntity", "WorkerStatus", "client_events",
    "generate_key", "make_token", "own_group", "poses", "rotations", "worker_events",
]
