"""The client: one player's view of a world. docs/client-library.md is the guide."""

import ctypes
import dataclasses
from typing import Any, Iterator, Sequence, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _c, _from_c, _to_c, client_events
from ._handle import Handle, exclusive
from ._library import lib
from ._to_c import Data
from .client_state import ClientEntity, ClientStats, ClientWorld, Count, SimulatedNetwork, UnappliedInput
from .enums import ClientState, ErrorCode, OriginMode, Profile, SchemaSection
from .errors import check, error_of
from .frame import Canvas, Frame
from .geometry import POSE, Integers, Numbers
from .interest import Focus, raw_foci
from .schema import (Blend, InputValue, MessageValue, ReadableField, Schema, checked_field, descriptor_of, payload,
                     read_blend)
from .tokens import token_bytes

T = TypeVar("T")


def _raw_network(network: SimulatedNetwork | None) -> _c.ambit_simulated_network_t | None:
    if network is not None and not isinstance(network, SimulatedNetwork):
        raise _to_c.wrong_type("the simulated network", "a SimulatedNetwork", network)
    return None if network is None else _to_c.fill(_c.ambit_simulated_network_t(), **dataclasses.asdict(network))


class Client(Handle):
    """It starts to connect, goes on while it is polled, and resumes by itself.

    The token is in base64, or its bytes. The options are those of ambit_client_options_t, and None is the library's
    default. Closing waits up to `close_timeout_s` for unconfirmed messages, and raises if one may not have arrived.
    """

    def __init__(self, token: str | Data, *, schema: Schema | None = None, profile: Profile | None = None,
                 ignored_events: Sequence[type[client_events.ClientEvent]] = (), max_events: int | None = None,
                 max_entities: int | None = None, resume: bool | None = None, ask_for_tokens: bool | None = None,
                 silence_s: float | None = None, connect_timeout_s: float | None = None,
                 close_timeout_s: float | None = None, history: bool | None = None, min_delay_s: float | None = None,
                 max_delay_s: float | None = None, max_extrapolation_s: float | None = None,
                 origin_mode: OriginMode | None = None, origin_cell_m: float | None = None,
                 origin_hysteresis_m: float | None = None, simulated_network: SimulatedNetwork | None = None) -> None:
        super().__init__()
        raw_token = _to_c.buffer(token_bytes(token), "token")
        self._open(lib.ambit_client_open, _to_c.defaults(
            _c.ambit_client_options_t, lib.ambit_client_options_init, token=raw_token, token_size=len(raw_token),
            schema=descriptor_of(schema), profile=profile, ignored_events=client_events._mask(ignored_events),
            max_events=max_events, max_entities=max_entities, resume=resume, ask_for_tokens=ask_for_tokens,
            silence_s=silence_s, connect_timeout_s=connect_timeout_s, close_timeout_s=close_timeout_s, history=history,
            min_delay_s=min_delay_s, max_delay_s=max_delay_s, max_extrapolation_s=max_extrapolation_s,
            origin_mode=origin_mode, origin_cell_m=origin_cell_m, origin_hysteresis_m=origin_hysteresis_m,
            simulated_network=_raw_network(simulated_network)))
        self._items = schema._items if schema else {}
        self._canvas = Canvas()

    def _free(self, pointer: int) -> None:
        result = lib.ambit_client_close(pointer)
        check(result, b"a message may not have arrived: " + lib.ambit_strerror(result))

    def _look_up(self, function: Any, *arguments: Any) -> int | None:
        result = self._call(function, *arguments)
        return None if result in (ErrorCode.ENOTFOUND, ErrorCode.ENOTCONNECTED) else check(result)

    # The loop

    @exclusive
    def poll(self) -> None:
        """Call it at least every 100 ms. Once the client has ended, it raises the cause. Events stay readable."""
        result = lib.ambit_client_poll(self._pointer)
        if result < 0:
            raise error_of(result, lib.ambit_client_reason(self._pointer))

    @exclusive
    def wait(self, timeout_s: float) -> None:
        """Sleeps until `poll` has something to do, or the time is up."""
        lib.ambit_client_wait(self._pointer, _to_c.milliseconds(timeout_s))

    @exclusive
    def sockets(self) -> list[int]:
        """For a loop of your own: poll when one is readable, or after `timeout_s`. Any poll may change both."""
        descriptors = (ctypes.c_int * _c.AMBIT_CLIENT_MAX_SOCKETS)()
        return list(descriptors[:self._call(lib.ambit_client_sockets, descriptors)])

    @exclusive
    def timeout_s(self) -> float:
        return int(lib.ambit_client_timeout_ms(self._pointer)) / 1000

    def events(self) -> Iterator[client_events.ClientEvent]:
        """Takes the queued events, one at each step. While you handle an Event, fields have the values of its time."""
        return iter(self._next_event, None)

    @exclusive
    def _next_event(self) -> Any:
        raw = _c.ambit_client_event_t()
        if not self._call(lib.ambit_client_next_event, raw):
            return None
        item = self._items.get(self._call(lib.ambit_client_event_key, raw))
        return client_events._read(raw, item, item and item._fetch(lib.ambit_client_read_value, self._pointer, raw))

    @exclusive
    def state(self) -> ClientState:
        return ClientState(lib.ambit_client_state(self._pointer))

    @exclusive
    def reason(self) -> str:
        """Why the client has ended, needs a token or is resuming."""
        return str(lib.ambit_client_reason(self._pointer).decode(errors="replace"))

    @exclusive
    def set_token(self, token: str | Data) -> None:
        """Logs in with a new token, and keeps the view."""
        raw = token_bytes(token)
        check(self._call(lib.ambit_client_set_token, raw, len(raw)))

    @exclusive
    def simulate_network(self, network: SimulatedNetwork | None) -> None:
        check(self._call(lib.ambit_client_simulate_network, _raw_network(network)))

    @exclusive
    def set_foci(self, foci: Sequence[Focus]) -> None:
        """Replaces them all. If the gateway reduces or refuses one, a Notice says so."""
        check(self._call(lib.ambit_client_set_narrow_foci, *raw_foci(foci)))

    @exclusive
    def stats(self) -> ClientStats:
        raw = _to_c.sized(_c.ambit_client_stats_t)
        check(self._call(lib.ambit_client_get_stats, raw))
        return _from_c.read(ClientStats, raw)

    # The view

    @exclusive
    def world(self) -> ClientWorld | None:
        """None until the client has connected."""
        raw = _to_c.sized(_c.ambit_client_world_t)
        return None if self._look_up(lib.ambit_client_get_world, raw) is None else _from_c.read(ClientWorld, raw)

    @exclusive
    def view_is_complete(self) -> bool:
        return bool(lib.ambit_client_view_is_complete(self._pointer))

    @exclusive
    def entity(self, id: int) -> ClientEntity | None:
        raw = _to_c.sized(_c.ambit_client_entity_t)
        if self._look_up(lib.ambit_client_get_entity, id, raw) is None:
            return None
        return _from_c.read(ClientEntity, raw, kind=lambda: raw.wide_kind)

    @exclusive
    def entity_count(self) -> int:
        return int(lib.ambit_client_entity_count(self._pointer))

    @exclusive
    def poses(self) -> tuple[NDArray[np.uint64], NDArray[np.void]]:
        """Every entity's id, and its latest absolute pose, in no order."""
        count = lib.ambit_client_entity_count(self._pointer)
        ids, poses = np.empty(count, np.uint64), np.empty(count, POSE)
        count = check(self._call(lib.ambit_client_poses, ids, poses, count))
        return ids[:count], poses[:count]

    @exclusive
    def get(self, id: int, field: ReadableField[T]) -> T | None:
        return checked_field(field)._fetch(lib.ambit_client_get_value, self._pointer, id)

    @exclusive
    def get_field(self, id: int, index: int) -> bytes | None:
        data = ctypes.c_void_p()
        size = self._look_up(lib.ambit_client_get_field, id, index, ctypes.byref(data))
        return None if size is None else _from_c.bytes_at(data.value, size)

    @exclusive
    def counts(self) -> list[Count]:
        """Of the foci that are too wide for entities: see docs/counts.md."""
        raw = (_c.ambit_count_t * check(self._call(lib.ambit_client_counts, None, 0)))()
        check(self._call(lib.ambit_client_counts, raw, len(raw)))
        return [_from_c.read(Count, each) for each in raw]

    # Drawing

    @exclusive
    def draw(self, *, camera: Numbers | None = None, follow: int = 0, absolute: bool = False,
             out: Frame | None = None) -> Frame:
        """The render origin keeps near the entity `follow`, or until that is drawn, near the position `camera`.

        It fills and returns `out`, which is quicker than making a new frame.
        """
        if out is not None and not isinstance(out, Frame):
            raise _to_c.wrong_type("out", "a Frame", out)
        canvas = self._canvas
        canvas.aim(camera, follow, absolute)
        result = lib.ambit_client_draw(self._pointer, canvas.camera_pointer, canvas.frame_pointer)
        if result < 0:
            raise error_of(result, b"drawing needs the option history" if result == ErrorCode.EINVAL else b"")
        return canvas.copy_to(Frame() if out is None else out, bool(absolute))

    @exclusive
    def drawn(self, id: int, field: ReadableField[T]) -> T | None:
        """A sampled field, at the time at which the latest frame drew the entity."""
        return checked_field(field)._fetch(lib.ambit_client_draw_value, self._pointer, id)

    @exclusive
    def drawn_field(self, id: int, index: int) -> Blend | None:
        return read_blend(lib.ambit_client_draw_field, self._pointer, id, index)

    @exclusive
    def set_origin(self, mode: OriginMode, cell_m: float = 0.0, hysteresis_m: float = 0.0) -> None:
        check(self._call(lib.ambit_client_set_origin, mode, cell_m, hysteresis_m))

    # Sending

    def _send(self, raw: Any, typed: Any, section: Any, value: Any, entity: int, *more: Any) -> int:
        if not isinstance(value, section):
            data = payload(value, section)
            return check(self._call(raw, entity, data, len(data), *more))
        result = self._call(typed, entity, *value._item._packed(value), *more)
        names_cause = result in (ErrorCode.EVALUE, ErrorCode.ESCHEMA)
        return check(result, lib.ambit_client_error_text(self._pointer) if names_cause else b"")

    @exclusive
    def send_input(self, value: InputValue | Data, *, entity: int = 0) -> int:
        """For the avatar, or an owned entity. Returns the input's number, which comes back in Control events."""
        return self._send(lib.ambit_client_send_input, lib.ambit_client_send_input_value, InputValue, value, entity)

    @exclusive
    def send_shot(self, value: InputValue | Data, *, targets: Integers | None = None, nearest: int = 8,
                  entity: int = 0) -> int:
        """An input that says how the latest frame drew `targets`, or else so many moving entities near the camera."""
        ids = None if targets is None else _to_c.integers(targets, ctypes.c_uint64, "targets")
        return self._send(lib.ambit_client_send_shot, lib.ambit_client_send_shot_value, InputValue, value, entity, ids,
                          nearest if ids is None else len(ids))

    @exclusive
    def unapplied(self, entity: int = 0) -> list[UnappliedInput]:
        """Apply them in order to the pose of the latest Control event, to predict the entity."""
        first = ctypes.c_void_p()
        count = check(self._call(lib.ambit_client_unapplied, entity, ctypes.byref(first)))
        return [self._read_input(each) for each in _from_c.array_at(first.value, _c.ambit_client_input_t, count)]

    def _read_input(self, raw: _c.ambit_client_input_t) -> UnappliedInput:
        data, schema = _from_c.bytes_at(raw.data, raw.data_size), lib.ambit_client_schema(self._pointer)
        item = self._items.get(lib.ambit_schema_find(schema, SchemaSection.INPUT, data[0])) if data else None
        return _from_c.read(UnappliedInput, raw, data=lambda: data, value=lambda: item and item.decode(data))

    @exclusive
    def send_message(self, value: MessageValue | Data, *, entity: int = 0) -> int:
        """For an entity's worker, or the seat's. It arrives once, or MessageLost has the number that is returned."""
        self._send(lib.ambit_client_send_message, lib.ambit_client_send_message_value, MessageValue, value, entity)
        stats = _to_c.sized(_c.ambit_client_stats_t)
        check(self._call(lib.ambit_client_get_stats, stats))
        return int(stats.messages_sent_total)

    @exclusive
    def unconfirmed(self) -> list[int]:
        """The numbers of the messages that no worker is known to have yet."""
        numbers = (ctypes.c_uint64 * self._call(lib.ambit_client_unconfirmed, None, 0))()
        self._call(lib.ambit_client_unconfirmed, numbers, len(numbers))
        return list(numbers)

    @exclusive
    def flush(self, timeout_s: float = 5.0) -> None:
        """Polls until no message is unconfirmed. Events stay queued."""
        check(lib.ambit_client_flush(self._pointer, _to_c.milliseconds(timeout_s)))
