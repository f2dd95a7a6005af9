"""The worker: publishes a simulation's entities, and serves players. docs/worker-library.md is the guide."""

import ctypes
from typing import Any, Iterator, Sequence, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _c, _from_c, _to_c, worker_events
from ._handle import Handle, exclusive
from ._library import lib
from ._to_c import Data
from .enums import Audience, ErrorCode, FloatPolicy, Profile, Rotation, Target
from .errors import check, error_of
from .geometry import POSEF, Integers, Numbers, PoseLike, PosesLike, Vec3
from .interest import Focus, KindRules, Occluder, raw_foci
from .schema import EventValue, Field, Item, ReadableField, Schema, checked_field, descriptor_of, payload
from .tokens import address_list, claims_at
from .worker_state import Player, Terms, WorkerEntity, WorkerStatus

T = TypeVar("T")
Ids = int | Integers
Area = tuple[Numbers, Numbers]


def own_group(player: int) -> int:
    """The group that holds one player and nobody else."""
    return int(_to_c.call(lib.ambit_worker_own_group, player))


def _ids(ids: Ids, name: str = "ids") -> tuple[NDArray[np.uint64], int]:
    array = _to_c.integers(ids, ctypes.c_uint64, name)
    return array, len(array)


def _bytes(value: Data, name: str = "data") -> tuple[bytes, int]:
    data = _to_c.data(value, name)
    return data, len(data)


def _world_members(grid: str | None, area: Area | None, schema: Schema | None) -> dict[str, Any]:
    raw_grid = None if grid is None else _c.ambit_grid_t()
    if grid is not None:
        check(_to_c.call(lib.ambit_grid_parse, grid, raw_grid), b'a grid is written as "planar edge=64 offset=0"')
    return {"grid": raw_grid, "area": _to_c.optional(area, _c.ambit_box_t, "area"), "schema": descriptor_of(schema)}


class Worker(Handle):
    """It opens whether or not a gateway is there, and links while it is polled.

    The options are those of ambit_worker_options_t, and None is the library's default. In every method, a `world` of
    None is the one given here. Where an array has a bad row, the other rows apply, and the first bad one raises.
    Gateways keep a closed worker's entities for a while: to remove them at once, destroy, commit and flush.
    """

    def __init__(self, gateways: str | Sequence[str] | None = None, *, secret: str | None = None,
                 name: str | None = None, world: str | None = None, schema: Schema | None = None,
                 grid: str | None = None, profile: Profile | None = None, rotation: Rotation | None = None,
                 area: Area | None = None, float_policy: FloatPolicy | None = None,
                 game_decides_joins: bool | None = None, game_marks_inputs: bool | None = None,
                 hand_over_by_area: bool | None = None, hysteresis_m: float | None = None,
                 seat_grace_s: float | None = None, lookup_period_s: float | None = None,
                 max_queued_bytes: int | None = None, event_history_s: float | None = None,
                 event_history_bytes: int | None = None, max_rewind_s: float | None = None,
                 max_chord_s: float | None = None) -> None:
        super().__init__()
        self._open(lib.ambit_worker_open, _to_c.defaults(
            _c.ambit_worker_options_t, lib.ambit_worker_options_init, **_world_members(grid, area, schema),
            gateways=None if gateways is None else address_list(gateways), secret=secret, name=name, world=world,
            profile=profile, rotation=rotation, float_policy=float_policy, game_decides_joins=game_decides_joins,
            game_marks_inputs=game_marks_inputs, hand_over_by_area=hand_over_by_area, hysteresis_m=hysteresis_m,
            seat_grace_s=seat_grace_s, lookup_period_s=lookup_period_s, max_queued_bytes=max_queued_bytes,
            event_history_s=event_history_s, event_history_bytes=event_history_bytes, max_rewind_s=max_rewind_s,
            max_chord_s=max_chord_s))
        self._items: dict[int, Item[Any]] = dict(schema._items) if schema else {}
        self.name: str = lib.ambit_worker_name(self._pointer).decode()

    def _free(self, pointer: int) -> None:
        lib.ambit_worker_close(pointer)

    def _change(self, function: Any, *arguments: Any) -> None:
        result = self._call(function, *arguments)
        if result < 0:
            raise error_of(result, lib.ambit_worker_error_text(self._pointer))

    def _look_up(self, function: Any, *arguments: Any) -> int | None:
        result = self._call(function, *arguments)
        return None if result == ErrorCode.ENOTFOUND else check(result)

    @exclusive
    def declare(self, world: str, *, schema: Schema | None = None, grid: str | None = None,
                profile: Profile | None = None, rotation: Rotation | None = None, area: Area | None = None) -> None:
        """Serves one more world, or changes the area of one."""
        self._change(lib.ambit_worker_declare, _to_c.defaults(
            _c.ambit_worker_world_t, lib.ambit_worker_world_init, name=world, profile=profile, rotation=rotation,
            **_world_members(grid, area, schema)))
        self._items.update(schema._items if schema else {})

    @exclusive
    def set_secret(self, secret: str) -> None:
        self._change(lib.ambit_worker_set_secret, secret)

    @exclusive
    def set_kind_rules(self, kinds: Ids, rules: KindRules, *, world: str | None = None) -> None:
        if not isinstance(rules, KindRules):
            raise _to_c.wrong_type("rules", "a KindRules", rules)
        array = _to_c.integers(kinds, ctypes.c_uint16, "kinds")
        self._change(lib.ambit_worker_set_kind_rules, world, array, len(array), rules._raw())

    # The loop

    @exclusive
    def poll(self) -> None:
        """Never blocks. Call it, or `wait`, at least once a second."""
        lib.ambit_worker_poll(self._pointer)

    @exclusive
    def wait(self, timeout_s: float) -> None:
        """Sleeps until a gateway sends something, an event is ready or the time is up, and polls."""
        lib.ambit_worker_wait(self._pointer, _to_c.milliseconds(timeout_s))

    def events(self) -> Iterator[worker_events.WorkerEvent]:
        """Takes the queued events, one at each step. No player is seated until you do."""
        return iter(self._next_event, None)

    @exclusive
    def _next_event(self) -> Any:
        raw = _c.ambit_worker_event_t()
        if not self._call(lib.ambit_worker_next_event, raw):
            return None
        item = self._items.get(self._call(lib.ambit_worker_event_key, raw))
        return worker_events._read(raw, item and item._fetch(lib.ambit_worker_read_value, self._pointer, raw))

    @exclusive
    def commit(self, time_ns: int = 0) -> None:
        """Publishes every change as one tick. Call it every tick. A time of 0 is now."""
        self._change(lib.ambit_worker_commit, time_ns)

    @exclusive
    def flush(self, timeout_s: float = 5.0) -> None:
        """Polls until all that was committed is written, and every handover is answered."""
        self._change(lib.ambit_worker_flush, _to_c.milliseconds(timeout_s))

    @exclusive
    def time_ns(self) -> int:
        return int(lib.ambit_worker_time_ns(self._pointer))

    # Entities

    @exclusive
    def spawn(self, ids: Ids, poses: PosesLike, kinds: Ids = 0, *, world: str | None = None) -> None:
        """`kinds` is one for all, or one for each."""
        id_array, count = _ids(ids)
        pose_array, kind_array = _to_c.pose_array(poses, count), _to_c.integers(kinds, ctypes.c_uint16, "kinds")
        if len(kind_array) not in (1, count):
            raise ValueError(f"there are {count} ids but {len(kind_array)} kinds")
        self._change(lib.ambit_worker_spawn_widef if pose_array.dtype == POSEF else lib.ambit_worker_spawn_wide, world,
                     id_array, np.broadcast_to(kind_array, count).copy(), pose_array, count)

    def _place(self, for_doubles: Any, for_floats: Any, ids: Ids, poses: PosesLike) -> None:
        id_array, count = _ids(ids)
        pose_array = _to_c.pose_array(poses, count)
        self._change(for_floats if pose_array.dtype == POSEF else for_doubles, id_array, pose_array, count)

    @exclusive
    def move(self, ids: Ids, poses: PosesLike) -> None:
        """Quickest with the same array of uint64 as last time, and an array from `ambit.poses`."""
        self._place(lib.ambit_worker_move, lib.ambit_worker_movef, ids, poses)

    @exclusive
    def teleport(self, ids: Ids, poses: PosesLike) -> None:
        """A move that clients never draw as travel."""
        self._place(lib.ambit_worker_teleport, lib.ambit_worker_teleportf, ids, poses)

    @exclusive
    def destroy(self, ids: Ids) -> None:
        """With their descendants."""
        self._change(lib.ambit_worker_destroy, *_ids(ids))

    @exclusive
    def set_kind(self, id: int, kind: int) -> None:
        self._change(lib.ambit_worker_set_kind, id, kind)

    @exclusive
    def set_flags(self, id: int, flags: int) -> None:
        self._change(lib.ambit_worker_set_flags, id, flags)

    @exclusive
    def set_owner(self, id: int, player: int) -> None:
        self._change(lib.ambit_worker_set_owner, id, player)

    @exclusive
    def set_parent(self, id: int, parent: int, pose: PoseLike | None = None) -> None:
        """The pose is relative to the parent. Without one, the entity stays where it is in the world."""
        self._change(lib.ambit_worker_set_parent, id, parent, _to_c.optional(pose, _c.ambit_pose_t, "pose"))

    @exclusive
    def set_range(self, id: int, range_m: float) -> None:
        self._change(lib.ambit_worker_set_range, id, range_m)

    @exclusive
    def set_global(self, id: int, is_global: bool = True) -> None:
        self._change(lib.ambit_worker_set_global, id, is_global)

    @exclusive
    def set_priority(self, id: int, priority: float) -> None:
        self._change(lib.ambit_worker_set_priority, id, priority)

    @exclusive
    def set_only_groups(self, id: int, groups: Ids) -> None:
        self._change(lib.ambit_worker_set_only_groups, id, *_ids(groups, "groups"))

    @exclusive
    def set_hidden_groups(self, id: int, groups: Ids) -> None:
        self._change(lib.ambit_worker_set_hidden_groups, id, *_ids(groups, "groups"))

    @exclusive
    def holds(self, id: int) -> bool:
        return bool(self._call(lib.ambit_worker_holds, id))

    @exclusive
    def entity(self, id: int) -> WorkerEntity | None:
        raw = _to_c.sized(_c.ambit_worker_entity_t)
        if self._look_up(lib.ambit_worker_get_entity, id, raw) is None:
            return None
        return _from_c.read(WorkerEntity, raw, kind=lambda: raw.wide_kind, is_global=lambda: getattr(raw, "global"))

    # Fields of a schema

    @exclusive
    def set(self, id: int, field: Field[T], value: T, *, group: int = 0) -> None:
        key, memory, size = checked_field(field)._packed(value)
        self._change(lib.ambit_worker_set_values, *_ids([id], "id"), key, group, memory, size)

    @exclusive
    def set_many(self, ids: Ids, field: Field[T], values: Sequence[T] | NDArray[Any], *, group: int = 0) -> None:
        """A NumPy array of numbers or of vectors is converted as a whole."""
        layout, (id_array, count) = checked_field(field)._layout, _ids(ids)
        memory = layout.pack(values, field.name)
        if len(memory) != count:
            raise ValueError(f"there are {count} ids but {len(memory)} values")
        self._change(lib.ambit_worker_set_values, id_array, count, field._key, group, memory, layout.size)

    @exclusive
    def get(self, id: int, field: ReadableField[T]) -> T | None:
        return checked_field(field)._fetch(lib.ambit_worker_get_value, self._pointer, id)

    @exclusive
    def remove(self, id: int, field: Field[Any]) -> None:
        self._change(lib.ambit_worker_remove_value, id, checked_field(field)._key)

    # Raw fields

    @exclusive
    def set_field(self, id: int, index: int, value: Data, *, audience: Audience = Audience.EVERYONE,
                  group: int = 0) -> None:
        self._change(lib.ambit_worker_set_field, id, index, audience, group, *_bytes(value, "value"))

    @exclusive
    def set_sampled(self, ids: Ids, index: int, values: NDArray[Any], *, audience: Audience = Audience.EVERYONE,
                    group: int = 0) -> None:
        """The bytes of each row of `values` are one entity's value."""
        if not isinstance(values, np.ndarray) or values.dtype.hasobject:
            raise _to_c.wrong_type("values", "a NumPy array of plain data", values)
        (id_array, count), rows = _ids(ids), np.ascontiguousarray(values)
        if len(rows) != count:
            raise ValueError(f"there are {count} ids but {len(rows)} values")
        if count:
            self._change(lib.ambit_worker_set_sampled, id_array, count, index, audience, group, rows,
                         rows.nbytes // count)

    @exclusive
    def get_field(self, id: int, index: int) -> bytes | None:
        value = ctypes.c_void_p()
        size = self._look_up(lib.ambit_worker_get_field, id, index, ctypes.byref(value))
        return None if size is None else _from_c.bytes_at(value.value, size)

    @exclusive
    def remove_field(self, id: int, index: int) -> None:
        self._change(lib.ambit_worker_remove_field, id, index)

    # Events for clients

    @exclusive
    def emit(self, value: EventValue | Data, *, player: int | None = None, viewers_of: int | None = None,
             disc: tuple[Numbers, float] | None = None, group: int = 0, reliable: bool = True, kind: int = 0,
             world: str | None = None) -> None:
        """To one player, to an entity's viewers, to a disc of a centre and a radius, or else to the whole world.

        It goes with the next commit. `kind` is for bytes.
        """
        given = {Target.PLAYER: player, Target.VIEWERS: viewers_of, Target.DISC: disc}
        target, *others = [target for target, address in given.items() if address is not None] or [Target.WORLD]
        if others:
            raise ValueError("give only one of player, viewers_of and disc")
        center, radius_m = (None, None) if disc is None else _to_c.elements(disc, "disc", 2, 2)
        emission = _to_c.defaults(_c.ambit_emission_t, lib.ambit_emission_init, target=target, world=world,
                                  id=viewers_of if player is None else player, center=center, radius_m=radius_m,
                                  group=group, reliable=reliable, kind=kind)
        if isinstance(value, EventValue):
            self._change(lib.ambit_worker_emit_value, emission, *value._item._packed(value))
        else:
            data = _to_c.buffer(payload(value, EventValue), "value")
            self._change(lib.ambit_worker_emit, _to_c.fill(emission, data=data, data_size=len(data)))

    # Players whose seat this worker holds

    @exclusive
    def accept(self, player: int, *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_accept, world, player)

    @exclusive
    def refuse(self, player: int, reason: str = "", *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_refuse, world, player, reason)

    @exclusive
    def kick(self, player: int, reason: str = "", *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_kick, world, player, reason)

    @exclusive
    def set_avatar(self, player: int, id: int, *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_set_avatar, world, player, id)

    @exclusive
    def set_groups(self, player: int, groups: Ids, *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_set_groups, world, player, *_ids(groups, "groups"))

    @exclusive
    def set_pins(self, player: int, ids: Ids, *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_set_pins, world, player, *_ids(ids))

    @exclusive
    def set_free_focus(self, player: int, free_focus: bool = True, *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_set_free_focus, world, player, free_focus)

    @exclusive
    def set_counts(self, player: int, counts: bool = True, *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_set_counts, world, player, counts)

    @exclusive
    def set_max_radius(self, player: int, radius_m: float, *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_set_max_radius, world, player, radius_m)

    @exclusive
    def set_foci(self, player: int, foci: Sequence[Focus], *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_set_narrow_foci, world, player, *raw_foci(foci))

    @exclusive
    def set_max_cone(self, player: int, length_m: float, half_angle_rad: float, *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_set_max_cone, world, player, length_m, half_angle_rad)

    @exclusive
    def move_player(self, player: int, to_world: str, start: Numbers = Vec3(), data: Data = b"", *,
                    world: str | None = None) -> None:
        """A MoveResult answers."""
        self._change(lib.ambit_worker_move_player, world, player, to_world, start, *_bytes(data))

    @exclusive
    def mark_applied(self, id: int, input: int) -> None:
        self._change(lib.ambit_worker_mark_applied, id, input)

    @exclusive
    def player(self, player: int, *, world: str | None = None) -> Player | None:
        raw = _to_c.sized(_c.ambit_worker_player_t)
        if self._look_up(lib.ambit_worker_get_player, world, player, raw) is None:
            return None
        return _from_c.read(Player, raw, claims=lambda: claims_at(raw.claims))

    # Line of sight

    @exclusive
    def set_occluder(self, id: int, occluder: Occluder, *, world: str | None = None) -> None:
        raw = (occluder if isinstance(occluder, Occluder) else Occluder())._raw()
        self._change(lib.ambit_worker_set_occluder, world, id, raw)

    @exclusive
    def open_occluder(self, id: int, open: bool = True, *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_open_occluder, world, id, open)

    @exclusive
    def remove_occluder(self, id: int, *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_remove_occluder, world, id)

    @exclusive
    def clear_occluders(self, *, world: str | None = None) -> None:
        self._change(lib.ambit_worker_clear_occluders, world)

    @exclusive
    def set_team(self, id: int, team: int, *, lookout: bool = False) -> None:
        self._change(lib.ambit_worker_set_team, id, team, lookout)

    # Lag compensation

    @exclusive
    def rewind(self, event: worker_events.Input, *, ids: Ids | None = None, center: Numbers | None = None,
               radius_m: float = 0.0, kinds: Ids = (), data: Data = b"") -> None:
        """Asks how the player drew `ids`, what was in a sphere, or else the shot's targets. A Rewound answers."""
        id_array, count = (None, 0) if ids is None else _ids(ids)
        kind_array, buffer = _to_c.integers(kinds, ctypes.c_uint32, "kinds"), _to_c.buffer(data, "data")
        self._change(lib.ambit_worker_rewind, worker_events._raw_input(event), _to_c.defaults(
            _c.ambit_rewind_t, lib.ambit_rewind_init, ids=id_array, count=count, center=center, radius_m=radius_m,
            kinds=kind_array, kind_count=len(kind_array), data=buffer, data_size=len(buffer)))

    # Other workers

    @exclusive
    def hand_over(self, id: int, to: str, data: Data = b"") -> None:
        self._change(lib.ambit_worker_hand_over, id, to, *_bytes(data))

    @exclusive
    def keep(self, id: int, keep: bool = True) -> None:
        self._change(lib.ambit_worker_keep, id, keep)

    @exclusive
    def request_token(self, *, world: str | None = None) -> None:
        """A Token answers, for a trusted client."""
        self._change(lib.ambit_worker_request_token, world)

    @exclusive
    def retire(self, successor: str | None = None) -> None:
        """Starts to hand everything to other workers. Stop spawning, and go on ticking until Retired."""
        self._change(lib.ambit_worker_retire, successor)

    # Status

    @exclusive
    def status(self) -> WorkerStatus:
        raw = _to_c.sized(_c.ambit_worker_status_t)
        check(self._call(lib.ambit_worker_get_status, raw))
        return _from_c.read(WorkerStatus, raw)

    @exclusive
    def terms(self, *, world: str | None = None) -> Terms | None:
        """None until the first link."""
        raw, text = _to_c.sized(_c.ambit_worker_terms_t), ctypes.create_string_buffer(_c.AMBIT_GRID_TEXT_BYTES)
        result = self._call(lib.ambit_worker_get_terms, world, raw)
        if result == ErrorCode.ENOTCONNECTED:
            return None
        check(result)
        _to_c.call(lib.ambit_grid_format, raw.grid, text, len(text))
        return _from_c.read(Terms, raw, grid=text.value.decode)
