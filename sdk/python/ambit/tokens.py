"""Keys, and the connect tokens that a game's backend gives its players. docs/tokens.md is the guide."""

import ctypes
from dataclasses import dataclass
from typing import Sequence

from . import _c, _from_c, _to_c
from ._library import lib
from .errors import check
from .geometry import Vec3

# What --dev uses. Everybody knows them, so they are for loopback only.
DEV_KEY: str = lib.ambit_dev_key().decode()
DEV_SECRET: str = lib.ambit_dev_secret().decode()


@dataclass(frozen=True, slots=True)
class Claims:
    """Who a player is and what it may see. The world's name, the groups and the data share 207 bytes."""

    player: int
    world: str = "default"
    start: tuple[float, float, float] = Vec3()
    groups: Sequence[int] = ()
    max_radius_m: float = 0.0
    free_focus: bool = False
    counts: bool = False
    trusted: bool = False
    data: bytes = b""


def claims_at(address: int) -> Claims:
    raw = _c.ambit_claims_t.from_address(address)
    return _from_c.read(Claims, raw, start=lambda: _from_c.read(Vec3, raw.start),
                        groups=lambda: tuple(raw.groups[:raw.group_count]),
                        data=lambda: bytes(raw.data[:raw.data_size]))


def address_list(gateways: str | Sequence[str]) -> str:
    return gateways if isinstance(gateways, str) else ",".join(gateways)


def generate_key() -> str:
    """A new token key or worker secret."""
    key, text = (ctypes.create_string_buffer(size) for size in (_c.AMBIT_KEY_BYTES, _c.AMBIT_KEY_TEXT_BYTES))
    check(lib.ambit_key_generate(key))
    return str(lib.ambit_key_format(key, text).decode())


def make_token(key: str, gateways: str | Sequence[str], claims: Claims, *, lifetime_s: int | None = None,
               timeout_s: int | None = None) -> str:
    """In base64. It is a secret, and works once. `gateways` are numeric addresses, which are tried in order."""
    if not isinstance(claims, Claims):
        raise _to_c.wrong_type("claims", "a Claims", claims)
    groups, data = _to_c.integers(claims.groups, ctypes.c_uint64, "groups"), _to_c.data(claims.data, "data")
    raw = _to_c.defaults(_c.ambit_claims_t, lib.ambit_claims_init, player=claims.player, world=claims.world,
                         start=claims.start, groups=groups, group_count=len(groups), max_radius_m=claims.max_radius_m,
                         free_focus=claims.free_focus, counts=claims.counts, trusted=claims.trusted, data=data,
                         data_size=len(data))
    options = _to_c.defaults(_c.ambit_token_options_t, lib.ambit_token_options_init, key=key, claims=raw,
                             gateways=address_list(gateways), lifetime_s=lifetime_s, timeout_s=timeout_s)
    token, reason = (ctypes.create_string_buffer(size) for size in (_c.AMBIT_TOKEN_BYTES, _c.AMBIT_TOKEN_REASON_BYTES))
    check(lib.ambit_token_make(ctypes.byref(options), token, reason, len(reason)), reason.value)
    return format_token(token.raw)


def format_token(token: bytes) -> str:
    text = ctypes.create_string_buffer(_c.AMBIT_TOKEN_TEXT_BYTES)
    lib.ambit_token_format(token, text)
    return text.value.decode()


def token_bytes(token: str | _to_c.Data) -> bytes:
    if isinstance(token, (bytes, bytearray, memoryview)) and len(bytes(token)) == _c.AMBIT_TOKEN_BYTES:
        return bytes(token)
    text = bytes(token) if isinstance(token, (bytes, bytearray, memoryview)) else _to_c.text(token, "token")
    parsed = ctypes.create_string_buffer(_c.AMBIT_TOKEN_BYTES)
    check(lib.ambit_token_parse(text, parsed))
    return parsed.raw
