"""Copies of what a worker knows. ambit/worker.h describes each member."""

from dataclasses import dataclass

from .enums import ErrorCode, Profile, Retirement, Rotation
from .geometry import Pose
from .tokens import Claims


@dataclass(slots=True)
class WorkerEntity:
    kind: int
    flags: int
    is_global: bool
    world: str
    pose: Pose
    owner: int
    parent: int
    epoch: int
    range_m: float
    priority: float
    fields: int  # bit i is set if field i exists
    applied_input: int


@dataclass(slots=True)
class Player:
    connected: bool
    avatar: int
    claims: Claims


@dataclass(slots=True)
class Terms:
    """A world's settings, as agreed with the gateways."""

    grid: str
    profile: Profile
    rotation: Rotation
    tick_rate: float


@dataclass(slots=True)
class WorkerStatus:
    gateways: int
    linked: int
    refused: int
    error: ErrorCode
    permanent: bool
    error_text: str
    peers: int
    players: int
    handovers_pending: int
    retirement: Retirement
    entities: int
    queued_bytes: int
    commits_total: int
    commits_skipped_total: int
    bytes_sent_total: int
    poses_sent_total: int
    entities_sent_total: int
    rejections_total: int
    events_dropped_total: int
    links_lost_total: int
    grid_mismatches_total: int
    resyncs_total: int
    handovers_given_total: int
    handovers_taken_total: int
    handovers_returned_total: int
    relays_dropped_total: int
    invalid_total: int
