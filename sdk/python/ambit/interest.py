"""What decides who sees what: foci, rules by kind, and occluders. See docs/interest.md and docs/line-of-sight.md."""

import ctypes
import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple, Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _c, _to_c
from ._library import lib
from .enums import FocusKind, OccluderShape
from .geometry import Integers, Numbers, Quaternion, Vec3


@dataclass(frozen=True, kw_only=True)
class Focus:
    """With `kinds` it sees only families of those kinds. What only it sees is sent every `interval` ticks."""

    kinds: Integers = ()
    interval: int = 0

    def _narrowed(self, kind: FocusKind, half_angle_rad: float = 0.0, direction: Numbers = Vec3(),
                  **shape: Any) -> _c.ambit_narrow_focus_t:
        kinds = _to_c.integers(self.kinds, ctypes.c_uint16, "kinds")
        return _to_c.fill(_c.ambit_narrow_focus_t(), focus=_to_c.fill(_c.ambit_focus_t(), kind=kind, **shape),
                          half_angle_rad=half_angle_rad, direction=direction, kinds=kinds if len(kinds) else None,
                          kind_count=len(kinds), interval=self.interval)

    def _raw(self) -> _c.ambit_narrow_focus_t:
        raise TypeError("a focus must be a DiscFocus, a FollowFocus or a BoxFocus")


@dataclass(frozen=True)
class DiscFocus(Focus):
    """With a half-angle it is a cone, whose length is the radius."""

    center: Numbers
    radius_m: float
    half_angle_rad: float = 0.0
    direction: Numbers = Vec3()

    def _raw(self) -> _c.ambit_narrow_focus_t:
        return self._narrowed(FocusKind.DISC, self.half_angle_rad, self.direction, center=self.center,
                              radius_m=self.radius_m)


@dataclass(frozen=True)
class FollowFocus(Focus):
    """Entity 0 is the avatar. A cone without a direction points where the entity aims."""

    radius_m: float
    entity: int = 0
    half_angle_rad: float = 0.0
    direction: Numbers = Vec3()

    def _raw(self) -> _c.ambit_narrow_focus_t:
        return self._narrowed(FocusKind.FOLLOW, self.half_angle_rad, self.direction, entity=self.entity,
                              radius_m=self.radius_m)


@dataclass(frozen=True)
class BoxFocus(Focus):
    min: Numbers
    max: Numbers

    def _raw(self) -> _c.ambit_narrow_focus_t:
        return self._narrowed(FocusKind.BOX, box=(self.min, self.max))


def raw_foci(foci: Sequence[Focus]) -> tuple[Any, int]:
    each = [focus._raw() if isinstance(focus, Focus) else Focus()._raw()
            for focus in _to_c.elements(foci, "foci", 0, _c.AMBIT_MAX_FOCI)]
    array = (_c.ambit_narrow_focus_t * len(each))(*each)
    vars(array)["_foci"] = each  # they keep their kinds alive
    return array, len(each)


class Tier(NamedTuple):
    """Beyond this distance from every focus, an entity is sent every `interval` ticks."""

    distance_m: float
    interval: int


@dataclass(frozen=True, kw_only=True)
class KindRules:
    """A member that is 0 changes nothing. ambit/kind_rules.h describes each."""

    range_m: float = 0.0
    priority: float = 0.0
    max_visible: int = 0
    tiers: Sequence[tuple[float, int]] = ()
    needs_sight: bool = False
    hearing_m: float = 0.0
    body_radius_m: float = 0.0
    body_height_m: float = 0.0
    body_depth_m: float = 0.0
    speed_mps: float = 0.0
    vertical_speed_mps: float = 0.0
    eye_height_m: float = 0.0
    eye_reach_m: float = 0.0

    def _raw(self) -> _c.ambit_kind_rules_t:
        return _to_c.defaults(_c.ambit_kind_rules_t, lib.ambit_kind_rules_init, **dataclasses.asdict(self),
                              tier_count=len(self.tiers))


@dataclass(frozen=True, kw_only=True)
class Occluder:
    """`passable` is for smoke, hedges and curtains. An open one hides nothing."""

    position: Numbers = Vec3()
    rotation: Numbers = Quaternion()
    passable: bool = False
    open: bool = False

    def _placed(self, shape: OccluderShape, **members: Any) -> _c.ambit_occluder_t:
        return _to_c.defaults(_c.ambit_occluder_t, lib.ambit_occluder_init, shape=shape, position=self.position,
                              rotation=_to_c.elements(self.rotation, "rotation", 4, 4), passable=self.passable,
                              open=self.open, **members)

    def _raw(self) -> _c.ambit_occluder_t:
        raise TypeError("an occluder must be a BoxOccluder, a MeshOccluder or a HeightsOccluder")


@dataclass(frozen=True)
class BoxOccluder(Occluder):
    half_size: Numbers

    def _raw(self) -> _c.ambit_occluder_t:
        return self._placed(OccluderShape.BOX, half_size=self.half_size)


@dataclass(frozen=True)
class MeshOccluder(Occluder):
    """Both are rows of three: positions, and the numbers of each triangle's vertices."""

    vertices: ArrayLike
    triangles: ArrayLike

    def _raw(self) -> _c.ambit_occluder_t:
        vertices = _to_c.readable(_to_c.rows(self.vertices, "vertices", 3), np.float32)
        indices = _to_c.integers(_to_c.rows(self.triangles, "triangles", 3).ravel(), ctypes.c_uint32, "triangles")
        return self._placed(OccluderShape.MESH, vertices=vertices, vertex_count=len(vertices), indices=indices,
                            triangle_count=len(indices) // 3)


@dataclass(frozen=True)
class HeightsOccluder(Occluder):
    """heights[row, column] is the ground at x = column * spacing_m and z = row * spacing_m."""

    heights: ArrayLike
    spacing_m: float

    def _raw(self) -> _c.ambit_occluder_t:
        heights = _to_c.readable(np.asarray(self.heights), np.float32)
        if heights.ndim != 2:
            raise ValueError(f"heights must have the shape (rows, columns), not {heights.shape}")
        return self._placed(OccluderShape.HEIGHTS, heights=heights, rows=heights.shape[0], columns=heights.shape[1],
                            spacing_m=self.spacing_m)
