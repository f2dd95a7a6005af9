"""Copies of what a client knows. ambit/client.h describes each member."""

from dataclasses import dataclass

from .enums import Profile, Rotation
from .geometry import Box, Pose
from .schema import InputValue


@dataclass(frozen=True, slots=True)
class SimulatedNetwork:
    """A bad network, for trying a game on. `loss` is the share of datagrams that are lost, each way."""

    round_trip_s: float = 0.0
    jitter_s: float = 0.0
    loss: float = 0.0
    seed: int = 0


@dataclass(slots=True)
class ClientWorld:
    name: str
    player: int
    avatar: int
    profile: Profile
    rotation: Rotation
    free_focus: bool
    codec: str
    resolution_m: float
    tick_rate: float
    max_radius_m: float


@dataclass(slots=True)
class ClientEntity:
    id: int
    kind: int
    parent: int
    flags: int
    owned: bool
    resting: bool
    time_ns: int
    local: Pose
    absolute: Pose
    fields: int  # bit n is set if the entity has field n
    sampled_fields: int


@dataclass(slots=True)
class Count:
    cell: Box
    count: int
    kind: int
    focus: int
    from_worker: bool


@dataclass(slots=True)
class UnappliedInput:
    """`value` is None unless the schema declares the input. It is rounded as the worker's will be."""

    value: InputValue | None
    number: int
    time_ns: int
    data: bytes


@dataclass(slots=True)
class ClientStats:
    resumes_total: int
    updates_total: int
    enters_total: int
    leaves_total: int
    snapshots_total: int
    bytes_received_total: int
    bytes_sent_total: int
    payloads_received_total: int
    payloads_missing: int
    payloads_unacknowledged_total: int
    datagrams_dropped_total: int
    send_failures_total: int
    inputs_expired_total: int
    messages_sent_total: int
    messages_lost_total: int
    round_trip_s: float
    loss: float
    jitter_s: float
    longest_gap_s: float
    gateway: str
