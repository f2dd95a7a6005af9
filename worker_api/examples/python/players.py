"""Seats, and the taking of each input and message once, as docs/worker-protocol.md has them."""

import secrets
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field

import worker_link_pb2 as pb
from link import Gateway, mix

SEAT_GRACE_S = 30
WATERMARK_MEMORY_S, MAX_WATERMARKS = 300, 65536
RANK_STEP = 1024
EREPLACED, ESEAT, ESHUTDOWN = -25, -26, -31
U32 = (1 << 32) - 1


def entity_tag(birth: int) -> int:
    return 0x10000 | mix(birth) & 0xFFFF


@dataclass
class Seat:
    policy: pb.Seat
    join: pb.Join  # the latest that was accepted
    gateway: Gateway
    lost_at: float | None = None
    ended: deque[int] = field(default_factory=lambda: deque(maxlen=8))  # its earlier sessions

    @property
    def tag(self) -> int:
        return mix(self.policy.rank) & U32 | 1

    def end_session(self, error: int) -> None:
        self.gateway.news.unseats.add(player=self.join.player, session=self.join.session, error=error)
        self.ended.append(self.join.session)

    def is_outranked_by(self, login: pb.Login) -> bool:
        if login.seat == self.policy.number:
            return False
        if login.sender == self.join.sender:
            return (self.join.attempt, self.policy.rank) < (login.attempt, login.rank)
        return (self.policy.rank, self.join.sender) < (login.rank, login.sender)


class Seats:
    """A player's avatar has the player's id."""

    def __init__(self) -> None:
        self.by_player: dict[int, Seat] = {}
        self._highest_rank = 0

    def join(self, gateway: Gateway, join: pb.Join, epoch_clock: int) -> bool:
        """True if the join has made a new seat."""
        seat = self.by_player.get(join.player)
        if seat and (error := self._refusal(seat, join)):
            gateway.news.unseats.add(player=join.player, session=join.session, error=error)
        elif seat and (join.seat == seat.policy.number or join.session == seat.join.session):
            if join.session != seat.join.session:
                seat.end_session(ESHUTDOWN)
            self._give(seat, gateway, join)
        elif join.assign:
            self._log_in(seat, gateway, join, epoch_clock)
            return True
        else:
            gateway.send(no_seat=pb.NoSeat(world=join.world, player=join.player, session=join.session,
                                           hosting=bool(self.by_player), holds=bool(seat)))
        return False

    def hear_login(self, login: pb.Login) -> None:
        self._highest_rank = max(self._highest_rank, login.rank)
        if (seat := self.by_player.get(login.player)) and seat.is_outranked_by(login):
            if login.session != seat.join.session:
                seat.end_session(EREPLACED)
            del self.by_player[login.player]

    def leave(self, leave: pb.Leave) -> None:
        seat = self.by_player.get(leave.player)
        if not seat or leave.session != seat.join.session or leave.seat not in (0, seat.policy.number):
            return
        if leave.departure == pb.DEPARTURE_LOST:
            seat.lost_at = seat.lost_at or time.monotonic()
        else:
            del self.by_player[leave.player]

    def lose_gateway(self, gateway: Gateway) -> None:
        for seat in self.by_player.values():
            if seat.gateway is gateway:
                seat.lost_at = seat.lost_at or time.monotonic()

    def expire(self) -> None:
        self.by_player = {player: seat for player, seat in self.by_player.items()
                          if not seat.lost_at or time.monotonic() - seat.lost_at < SEAT_GRACE_S}

    @staticmethod
    def _refusal(seat: Seat, join: pb.Join) -> int:
        is_same_client = join.sender == seat.join.sender
        if join.session in seat.ended or (is_same_client and join.attempt < seat.join.attempt):
            return ESHUTDOWN if is_same_client or join.seat == seat.policy.number else EREPLACED
        if join.session == seat.join.session or join.seat in (0, seat.policy.number):
            return 0
        rank = seat.policy.rank
        may_be_earlier = not join.rank or rank < join.rank or (rank == join.rank and not join.seated_age_ns)
        return 0 if may_be_earlier else ESEAT

    def _log_in(self, before: Seat | None, gateway: Gateway, join: pb.Join, epoch_clock: int) -> None:
        rank = join.rank or max(self._highest_rank, epoch_clock) + RANK_STEP
        self._highest_rank = max(self._highest_rank, rank)
        policy = pb.Seat(player=join.player, number=secrets.randbits(64) | 1, rank=rank, avatar=join.player,
                         claims=join.claims)
        seat = self.by_player[join.player] = Seat(policy, join, gateway)
        if before:
            before.end_session(EREPLACED)
            seat.ended = before.ended
        self._give(seat, gateway, join)

    @staticmethod
    def _give(seat: Seat, gateway: Gateway, join: pb.Join) -> None:
        seat.gateway, seat.join, seat.lost_at = gateway, join, None
        seat.policy.session = join.session
        seat.policy.version += 1
        gateway.news.seats.append(seat.policy)


@dataclass(frozen=True)
class Stream:
    """One sender's inputs, or its messages, for one entity. Entity 0 is the player's seat."""

    sender: int
    entity: int
    of_inputs: bool = False


class Watermarks:
    """For each player's streams, the last number that was taken and when that was last asked for."""

    def __init__(self) -> None:
        self._marks: defaultdict[int, dict[Stream, tuple[int, float]]] = defaultdict(dict)

    def covers(self, player: int, stream: Stream, number: int) -> bool:
        if stream not in self._marks[player]:
            return False
        taken, _ = self._marks[player][stream]
        self.set(player, stream, taken)
        return (taken - number) & U32 <= 1 << 31  # the numbers of inputs wrap

    def set(self, player: int, stream: Stream, number: int) -> bool:
        """False if the player has too many."""
        marks = self._marks[player]
        if stream not in marks and len(marks) >= MAX_WATERMARKS:
            return False
        marks[stream] = number, time.monotonic()
        return True

    def expire(self, seats: Seats) -> None:
        for player, marks in list(self._marks.items()):
            of_seat = Stream(seat.join.sender, 0) if (seat := seats.by_player.get(player)) else None
            for stream, (_, used_at) in list(marks.items()):
                if stream != of_seat and time.monotonic() - used_at > WATERMARK_MEMORY_S:
                    del marks[stream]
            if not marks:
                del self._marks[player]
