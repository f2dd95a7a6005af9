"""What `Client.events` yields: a class for each type of ambit/client.h, which says when each comes.

An event is a copy, so it may be kept.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _c, _from_c
from .enums import ClientEventType, ErrorCode, LeaveCause
from .geometry import Pose
from .schema import EventValue, Field as SchemaField


@dataclass(slots=True)
class ClientEvent:
    """The base of them all."""


@dataclass(slots=True)
class World(ClientEvent):
    name: str


@dataclass(slots=True)
class Seat(ClientEvent):
    """`entity` is the avatar, or 0."""

    entity: int


@dataclass(slots=True)
class EntityEvent(ClientEvent):
    """The pose is relative to the parent, if there is one."""

    entity: int
    kind: int
    pose: Pose
    parent: int
    flags: int
    time_ns: int


@dataclass(slots=True)
class Enter(EntityEvent):
    """Its Field events follow."""


@dataclass(slots=True)
class Update(EntityEvent):
    """An entity has at most one that is unread, with its latest state."""


@dataclass(slots=True)
class Leave(EntityEvent):
    cause: LeaveCause


class Change(NamedTuple):
    """`size` bytes at `offset` of a field's new data stand where `old_size` bytes stood."""

    offset: int
    size: int
    old_size: int


@dataclass(slots=True)
class Field(ClientEvent):
    """`field` is None unless the schema declares it. `value` and `data` are None if the field is gone."""

    entity: int
    field: SchemaField[Any] | None
    value: Any
    kind: int
    index: int
    data: bytes | None
    changes: list[Change]


@dataclass(slots=True)
class Event(ClientEvent):
    """The game's own. `value` is None unless the schema declares it. `number` is the kind that it was emitted with."""

    value: EventValue | None
    entity: int
    number: int
    time_ns: int
    data: bytes


@dataclass(slots=True)
class Snapshot(ClientEvent):
    number: int
    time_ns: int


@dataclass(slots=True)
class ViewComplete(ClientEvent):
    """All that the foci cover has entered."""


@dataclass(slots=True)
class ViewIncomplete(ClientEvent):
    """After a jump of the foci, a move or a resume."""


@dataclass(slots=True)
class Notice(ClientEvent):
    error: ErrorCode
    text: str


@dataclass(slots=True)
class Control(ClientEvent):
    """The exact pose of an owned entity after the input `number`."""

    entity: int
    number: int
    pose: Pose
    time_ns: int


@dataclass(slots=True)
class Resumed(ClientEvent):
    """The client is on another connection."""


@dataclass(slots=True)
class NeedToken(ClientEvent):
    error: ErrorCode
    text: str


@dataclass(slots=True)
class Closed(ClientEvent):
    error: ErrorCode
    text: str


@dataclass(slots=True)
class MessageLost(ClientEvent):
    number: int
    entity: int
    data: bytes
    error: ErrorCode


@dataclass(slots=True)
class EventsMissed(ClientEvent):
    """Reliable events may have been missed."""


@dataclass(slots=True)
class Counts(ClientEvent):
    """What `Client.counts` gives has changed."""


_CLASSES = {kind: globals()[kind.name.title().replace("_", "")] for kind in ClientEventType}


def _mask(classes: Any) -> int:
    if isinstance(classes, type) or not all(isinstance(cls, type) and issubclass(cls, ClientEvent) for cls in classes):
        raise TypeError("ignored_events must be a list of classes of ambit.client_events")
    return sum(1 << kind for kind, cls in _CLASSES.items() if issubclass(cls, tuple(classes)))


def _read(raw: _c.ambit_client_event_t, item: Any, value: Any) -> ClientEvent:
    def data() -> bytes | None:
        is_gone = raw.type == ClientEventType.FIELD and not raw.data
        return None if is_gone else _from_c.bytes_at(raw.data, raw.data_size)

    def changes() -> list[Change]:
        return [_from_c.read(Change, each)
                for each in _from_c.array_at(raw.changes, _c.ambit_field_change_t, raw.change_count)]

    event: ClientEvent = _from_c.read(_CLASSES[raw.type], raw, name=lambda: raw.text.decode(), data=data,
                                      kind=lambda: raw.wide_kind, index=lambda: raw.number, changes=changes,
                                      field=lambda: item, value=lambda: value)
    return event
