"""One link to one gateway, as docs/worker-protocol.md has it: the opening, records, frames and a subscription."""

import contextlib
import hashlib
import hmac
import math
import secrets
import socket
import struct
from collections import defaultdict
from typing import Iterator, Sequence

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

import worker_link_pb2 as pb

VERSION = 2
RELEASES = {1: "Ambit 0.1", 2: "Ambit 0.2"}
MAX_OPENING_BYTES = 4096
RECORD_BYTES, TAG_BYTES = 16 << 10, 16
MAX_FRAME_BYTES = 16 << 20
SILENCE_S = 5
U64 = (1 << 64) - 1
EVERSION = -19
LASTING_ERRORS = (-2, -7, -10, -11, -15, EVERSION, -25)  # a refusal with one of these lasts until a setting changes
INCARNATION = secrets.randbits(64)


class Refused(Exception):
    """One end will not have the other. Dialling again would not help."""


def sized(body: bytes) -> bytes:
    return struct.pack("<I", len(body)) + body


def frame(**body: object) -> bytes:
    return sized(pb.ToGateway(**body).SerializeToString())


def parse(body: bytes) -> pb.ToWorker:
    message = pb.ToWorker.FromString(body)
    if message.HasField("refusal"):
        raise (Refused if message.refusal.error in LASTING_ERRORS else ConnectionError)(message.refusal.text)
    return message


class Direction:
    """The key of one direction of a link, and the number of its next record."""

    def __init__(self, secret: bytes, session_key: bytes) -> None:
        self._cipher = ChaCha20Poly1305(hmac.digest(secret, b"ambit key" + session_key, "sha256"))
        self._number = 0

    def seal(self, plain: bytes) -> bytes:
        return b"".join(sized(self._cipher.encrypt(self._next_nonce(), plain[at:at + RECORD_BYTES], None))
                        for at in range(0, len(plain), RECORD_BYTES))

    def open(self, sealed: bytes) -> bytes:
        try:
            return bytes(self._cipher.decrypt(self._next_nonce(), sealed, None))
        except InvalidTag:
            raise ConnectionError(f"record {self._number - 1} is not authentic") from None

    def _next_nonce(self) -> bytes:
        self._number += 1
        return struct.pack("<IQ", 0, self._number - 1)


class Link:
    """Raises OSError when the link is lost. One thread may send while another receives."""

    def __init__(self, connection: socket.socket, name: str, secret: bytes) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.settimeout(SILENCE_S)
        self._connection = connection
        self._opened = bytearray()  # what records have held, from the start of a frame
        self._from_gateway, self._to_gateway = self._exchange_keys(secret)
        self.send(hello=pb.Hello(name=name, incarnation=INCARNATION))

    def send(self, **body: object) -> None:
        self._connection.sendall(self._to_gateway.seal(frame(**body)))

    def receive(self) -> Iterator[pb.ToWorker]:
        while True:
            self._opened += self._from_gateway.open(self._read_sized(RECORD_BYTES + TAG_BYTES, ConnectionError))
            yield from self._whole_frames()

    def hang_up(self) -> None:
        with contextlib.suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)

    def _exchange_keys(self, secret: bytes) -> tuple[Direction, Direction]:
        challenge = parse(self._read_sized(MAX_OPENING_BYTES, Refused)).challenge
        if challenge.version < VERSION:
            text = (f"the worker is of {RELEASES[VERSION]}, but the gateway is of "
                    f"{RELEASES.get(challenge.version, 'an unknown release')}; upgrade the gateway")
            self._connection.sendall(frame(refusal=pb.Refusal(error=EVERSION, text=text)))
            raise Refused(text)
        private_key = X25519PrivateKey.generate()
        public_key = private_key.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw)
        transcript = struct.pack("<I32sI32s", challenge.version, challenge.public_key, VERSION, public_key)
        ours, theirs = (hmac.digest(secret, role + transcript, "sha256")
                        for role in (b"ambit worker", b"ambit gateway"))
        self._connection.sendall(frame(response=pb.Response(version=VERSION, public_key=public_key, proofs=[ours])))
        if not hmac.compare_digest(parse(self._read_sized(MAX_OPENING_BYTES, Refused)).acceptance.proof, theirs):
            raise Refused("the gateway does not hold the same secret")
        shared = private_key.exchange(X25519PublicKey.from_public_bytes(challenge.public_key))
        session_keys = hashlib.blake2b(shared + public_key + challenge.public_key).digest()
        return Direction(secret, session_keys[:32]), Direction(secret, session_keys[32:])

    def _whole_frames(self) -> Iterator[pb.ToWorker]:
        while len(self._opened) >= 4:
            (size,) = struct.unpack_from("<I", self._opened)
            if size > MAX_FRAME_BYTES:
                raise ConnectionError(f"a frame of {size} bytes is over the limit")
            if len(self._opened) < 4 + size:
                return
            body = bytes(self._opened[4:4 + size])
            del self._opened[:4 + size]
            yield parse(body)

    def _read_sized(self, limit: int, failure: type[Exception]) -> bytes:
        (size,) = struct.unpack("<I", self._read(4))
        if size > limit:
            raise failure(f"a length of {size} bytes is over the limit; is this a gateway's worker port?")
        return self._read(size)

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (part := self._connection.recv(size - len(data))):
                raise ConnectionError("the gateway hung up")
            data += part
        return data


def mix(key: int) -> int:
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 & U64
    key = (key ^ key >> 27) * 0x94D049BB133111EB & U64
    return key ^ key >> 31


def region_key(grid: pb.Grid, range_m: float, position: Sequence[float]) -> int:
    """In the layer of the kinds that have this range, or with 0 in the world's own grid."""
    scale = 1
    while range_m > 4 * scale * max(grid.exact_edge[0], grid.exact_edge[2]):
        scale *= 2
    x, y, z = (math.floor((p - offset) / (edge * scale)) if axis != 1 or not grid.planar else 0
               for axis, (p, offset, edge) in enumerate(zip(position, grid.exact_offset, grid.exact_edge)))
    far = not all(-(1 << 20) <= index < 1 << 20 for index in (x, y, z))
    x, y, z = ((index >> 5 if far else index) & 0x1FFFFF for index in (x, y, z))
    return int(far << 63 | x << 42 | y << 21 | z)


class Subscription:
    """What the gateway wants of one world."""

    def __init__(self) -> None:
        self.number = 0
        self.is_open = False
        self.awaits_whole = True
        self.terms = pb.Terms()
        self.kind_rules: Sequence[pb.KindRules] = []
        self.sets: defaultdict[str | int, set[int]] = defaultdict(set)  # by name, or by a layer's number

    def apply(self, change: pb.Subscribe) -> bool:
        """False when it is time to ask for the whole subscription."""
        if change.whole:
            self.terms, self.kind_rules, self.sets = change.terms, change.kind_rules, defaultdict(set)
        elif self.awaits_whole and not change.closed:
            return True
        in_order = change.whole or change.closed or change.number == self.number + 1
        self.is_open = not change.closed
        deltas = [(name, getattr(change, name)) for name in ("regions", "entities", "owners") if change.HasField(name)]
        deltas += [(layer.number, layer.regions) for layer in change.layers if layer.HasField("regions")]
        self.awaits_whole = not (in_order and all(self._apply_keys(name, delta) for name, delta in deltas))
        if not self.awaits_whole:
            self.number = change.number
        return not self.awaits_whole

    def wants(self, entity: int, kind: int, owner: int, position: Sequence[float]) -> bool:
        layer, range_m = self._find_layer(kind)
        return (entity in self.sets["entities"] or owner in self.sets["owners"]
                or region_key(self.terms.grid, range_m, position) in self.sets[layer])

    def _find_layer(self, kind: int) -> tuple[str | int, float]:
        for number, rules in enumerate(self.kind_rules, 1):
            runs = zip(rules.kinds[::2], rules.kinds[1::2])
            if rules.range_m and any(first <= kind <= last for first, last in runs):
                return number, rules.range_m
        return "regions", 0

    def _apply_keys(self, name: str | int, delta: pb.KeyChanges) -> bool:
        keys = self.sets[name] = self.sets[name].difference(delta.remove).union(delta.add)
        total = sum(mix((key + 0x9E3779B97F4A7C15) & U64) for key in keys)
        return bool(len(keys) == delta.count and total & U64 == delta.hash)


class Gateway:
    """What the worker keeps for as long as one link lasts."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.subscription = Subscription()
        self.news = pb.Changes()  # seats and events, for the next commit

    def send(self, **body: object) -> None:
        try:
            self.link.send(**body)
        except OSError:
            self.link.hang_up()  # so that the thread which receives reports the loss
