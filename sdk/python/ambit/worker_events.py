"""What `Worker.events` yields: a class for each type of ambit/worker.h, which says when each comes.

An event is a copy, so it may be kept. An `error` of ErrorCode.OK is false.
"""

import ctypes
from dataclasses import dataclass, field
from typing import Any, TypeVar

from . import _c, _from_c, _to_c
from ._library import lib
from .enums import ErrorCode, WorkerEventType
from .geometry import Pose
from .schema import Blend, InputValue, MessageValue, ReadableField, checked_field, read_blend
from .tokens import Claims, claims_at, format_token

T = TypeVar("T")


@dataclass(slots=True)
class WorkerEvent:
    """The base of them all."""


@dataclass(slots=True)
class Linked(WorkerEvent):
    peer: str


@dataclass(slots=True)
class Unlinked(WorkerEvent):
    peer: str
    error: ErrorCode
    text: str
    permanent: bool


@dataclass(slots=True)
class Rejected(WorkerEvent):
    entity: int
    error: ErrorCode
    text: str
    world: str


@dataclass(slots=True)
class PlayerJoined(WorkerEvent):
    player: int
    claims: Claims
    moved: bool
    data: bytes
    world: str


@dataclass(slots=True)
class PlayerLost(WorkerEvent):
    player: int
    entity: int
    world: str


@dataclass(slots=True)
class PlayerResumed(WorkerEvent):
    player: int
    entity: int
    world: str


@dataclass(slots=True)
class PlayerLeft(WorkerEvent):
    """The avatar, `entity`, is yours to destroy."""

    player: int
    entity: int
    moved: bool
    error: ErrorCode
    world: str


@dataclass(slots=True)
class Input(WorkerEvent):
    """`value` is None unless the schema declares the input. `input` is its number."""

    value: InputValue | None
    player: int
    entity: int
    input: int
    time_ns: int
    data: bytes
    targets: bytes
    world: str


@dataclass(slots=True)
class Message(WorkerEvent):
    """`entity` is 0 if the message is for the holder of the seat."""

    value: MessageValue | None
    player: int
    entity: int
    trusted: bool
    data: bytes
    world: str


@dataclass(slots=True)
class MoveResult(WorkerEvent):
    player: int
    error: ErrorCode
    text: str
    world: str


@dataclass(slots=True)
class HandoverDue(WorkerEvent):
    entity: int
    peer: str
    world: str


@dataclass(slots=True)
class EntityDeparted(WorkerEvent):
    entity: int
    family: tuple[int, ...]
    peer: str
    error: ErrorCode
    world: str


@dataclass(slots=True)
class EntityArrived(WorkerEvent):
    entity: int
    family: tuple[int, ...]
    peer: str
    data: bytes
    time_ns: int
    error: ErrorCode
    world: str


@dataclass(slots=True)
class PlayerDeparted(WorkerEvent):
    player: int
    entity: int
    peer: str
    world: str


@dataclass(slots=True)
class PlayerArrived(WorkerEvent):
    player: int
    entity: int
    peer: str
    claims: Claims
    world: str


@dataclass(slots=True)
class Token(WorkerEvent):
    token: str | None = field(repr=False)
    error: ErrorCode
    world: str


@dataclass(slots=True)
class RewoundEntity:
    """An entity as a player drew it."""

    id: int
    owner: int
    kind: int
    time_ns: int
    pose: Pose
    named: bool
    clamped: bool
    destroyed: bool
    held: bool
    _raw: _c.ambit_rewound_t = field(repr=False, compare=False)

    def get_field(self, index: int) -> Blend | None:
        return read_blend(lib.ambit_rewound_field, self._raw, index)

    def get(self, field: ReadableField[T]) -> T | None:
        """A sampled field."""
        checked = checked_field(field)
        is_of_kind = lib.ambit_schema_field(checked._schema._pointer, self.kind, checked.id) == checked._key
        blend = self.get_field(checked.id) if is_of_kind else None
        return None if blend is None else checked.mix(blend)


@dataclass(slots=True)
class Rewound(WorkerEvent):
    rewound: list[RewoundEntity]
    player: int
    entity: int
    input: int
    time_ns: int
    data: bytes
    error: ErrorCode
    world: str


@dataclass(slots=True)
class Invalid(WorkerEvent):
    player: int
    entity: int
    input: int
    error: ErrorCode
    text: str
    world: str


@dataclass(slots=True)
class Retired(WorkerEvent):
    """Closing the worker now loses nothing."""


_CLASSES = {kind: globals()[kind.name.title().replace("_", "")] for kind in WorkerEventType}


def _read(raw: _c.ambit_worker_event_t, value: Any) -> WorkerEvent:
    def data() -> bytes:
        return _from_c.bytes_at(raw.data, raw.data_size)

    def rewound() -> list[RewoundEntity]:
        return [_from_c.read(RewoundEntity, each, _raw=lambda: each)
                for each in _from_c.array_at(raw.rewound, _c.ambit_rewound_t, raw.rewound_count)]

    event: WorkerEvent = _from_c.read(
        _CLASSES[raw.type], raw, value=lambda: value, data=data, rewound=rewound, claims=lambda: claims_at(raw.claims),
        targets=lambda: _from_c.bytes_at(raw.targets, raw.targets_size),
        family=lambda: tuple(_from_c.array_at(raw.family, ctypes.c_uint64, raw.family_count)),
        token=lambda: None if raw.error else format_token(data()))
    return event


def _raw_input(event: Input) -> _c.ambit_worker_event_t:
    if not isinstance(event, Input):
        raise _to_c.wrong_type("event", "an Input", event)
    return _to_c.fill(_c.ambit_worker_event_t(), type=WorkerEventType.INPUT, world=event.world, player=event.player,
                      entity=event.entity, input=event.input, time_ns=event.time_ns,
                      targets=_to_c.buffer(event.targets, "targets"), targets_size=len(event.targets))
