"""One link to one gateway, as docs/worker-protocol.md has it: frames, the handshake and a subscription."""

import hmac
import math
import secrets
import select
import socket
import struct
import time
from typing import Iterator, Sequence

import worker_link_pb2 as pb

VERSION = 1
MAX_FRAME_BYTES = 16 << 20
SILENCE_S = 5
U64 = (1 << 64) - 1
INCARNATION = secrets.randbits(64)


class Refused(Exception):
    """One end will not have the other. Dialling again would not help."""


class Link:
    """Raises OSError when the link is lost."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.settimeout(SILENCE_S)
        self._connection = connection
        self._heard_at = time.monotonic()

    def greet(self, name: str, secret: bytes) -> None:
        challenge = self._read_frame().challenge
        if challenge.version < VERSION:
            raise Refused(f"the gateway speaks version {challenge.version}, and this worker {VERSION}")
        nonce = secrets.token_bytes(32)
        ours, theirs = (hmac.digest(secret, role + challenge.nonce + nonce, "sha256")
                        for role in (b"ambit worker", b"ambit gateway"))
        self.send(hello=pb.Hello(version=VERSION, name=name, incarnation=INCARNATION, nonce=nonce, proofs=[ours]))
        if not hmac.compare_digest(self._read_frame().welcome.proof, theirs):
            raise Refused("the gateway does not hold the same secret")

    def send(self, **body: object) -> None:
        frame = pb.ToGateway(**body).SerializeToString()
        self._connection.sendall(struct.pack("<I", len(frame)) + frame)

    def receive_until(self, deadline: float) -> Iterator[pb.ToWorker]:
        while (left_s := deadline - time.monotonic()) > 0 and select.select([self._connection], [], [], left_s)[0]:
            yield self._read_frame()
        if time.monotonic() - self._heard_at > SILENCE_S:
            raise TimeoutError(f"the gateway has been silent for {SILENCE_S} s")

    def _read_frame(self) -> pb.ToWorker:
        (size,) = struct.unpack("<I", self._read(4))
        if size > MAX_FRAME_BYTES:
            raise Refused(f"a frame of {size} bytes is over the limit; is this a gateway's worker port?")
        frame = pb.ToWorker.FromString(self._read(size))
        self._heard_at = time.monotonic()
        if frame.HasField("refusal"):
            passing = frame.refusal.error in (-20, -22, -27, -31)  # ETIMEOUT, EFULL, ESLOW, ESHUTDOWN
            raise (ConnectionError if passing else Refused)(frame.refusal.text)
        return frame

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (part := self._connection.recv(size - len(data))):
                raise ConnectionError("the gateway hung up")
            data += part
        return data


def mix(key: int) -> int:
    key = (key + 0x9E3779B97F4A7C15) & U64
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 & U64
    key = (key ^ key >> 27) * 0x94D049BB133111EB & U64
    return key ^ key >> 31


def region_key(grid: pb.Grid, position: Sequence[float]) -> int:
    x, y, z = (math.floor((p - offset) / edge) if axis != 1 or not grid.planar else 0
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
        self.sets: dict[str, set[int]] = {"regions": set(), "entities": set(), "owners": set()}

    def apply(self, change: pb.Subscribe) -> bool:
        """False when it is time to ask for the whole subscription."""
        if change.whole:
            self.terms, self.sets = change.terms, {name: set() for name in self.sets}
        elif self.awaits_whole and not change.closed:
            return True
        in_order = change.whole or change.closed or change.number == self.number + 1
        self.is_open = not change.closed
        self.awaits_whole = not (in_order and all(self._apply_keys(change, name) for name in self.sets))
        if not self.awaits_whole:
            self.number = change.number
        return not self.awaits_whole

    def wants(self, entity: int, owner: int, position: Sequence[float]) -> bool:
        return (entity in self.sets["entities"] or owner in self.sets["owners"]
                or region_key(self.terms.grid, position) in self.sets["regions"])

    def _apply_keys(self, change: pb.Subscribe, name: str) -> bool:
        if not change.HasField(name):
            return True
        delta = getattr(change, name)
        keys = self.sets[name] = self.sets[name].difference(delta.remove).union(delta.add)
        return bool(len(keys) == delta.count and sum(map(mix, keys)) & U64 == delta.hash)
