"""Compares the programs' journals (journal.h): what was sent arrives once, in order, and only where it should.

Something may be missing only with one of these excuses, each of which the journals must bear out:
- an input: its player's avatar stood still for the input's whole life, or had died with a worker and was not yet back;
- a message: its sender was told, and its entity or the sender's avatar had just died with a worker;
- an event: it is among the last that a dead worker emitted, or the player was told afterwards that it missed some.
Only a player whose avatar died with a worker may be told so.
"""

import contextlib
import math

from collections import Counter, defaultdict
from dataclasses import dataclass

from world import DISC_M, EXIT_MARGIN_M, PLAYERS, RADIUS_M, SPEED_M_S, group, position

INPUT_LIFE_S = 1
EDGE_S = 0.3  # an avatar's updates and its player's inputs do not stop, or start again, at the same instant
SAME_UPDATE_S = 0.01
LAG_S = 4  # how far a gateway's picture of an avatar may be from an event's time, on a busy machine


@dataclass
class Emission:
    time_s: float
    audience: str
    subject: int
    world_time_s: float

    def distance_m(self, player, later_s=0):
        subject_s = self.world_time_s + (later_s if self.audience == "viewers" else 0)
        return math.dist(position(player, self.world_time_s + later_s), position(self.subject, subject_s))

    @property
    def reach_m(self):
        return RADIUS_M if self.audience == "viewers" else DISC_M

    def must_reach(self, player):
        if self.audience in ("viewers", "disc"):
            return all(self.distance_m(player, s) < self.reach_m - SPEED_M_S for s in range(-LAG_S, LAG_S + 1))
        return self.subject == {"world": 0, "group": group(player), "player": player}[self.audience]

    def may_reach(self, player):
        if self.audience in ("viewers", "disc"):
            return self.distance_m(player) < self.reach_m + EXIT_MARGIN_M + 2 * SPEED_M_S * LAG_S
        return self.must_reach(player)


class Audit:
    """An input is ("input", player, 0, number), a message ("message", player, entity, number), and an event
    ("event", player, worker's pid, number). The first three name a stream, whose numbers must rise."""

    def __init__(self, folder, players=PLAYERS):
        self.folder, self.players = folder, players
        self.env = {"FLEET_JOURNALS": str(folder)}
        self.offsets = Counter()
        self.sent, self.arrived, self.emissions = set(), set(), {}
        self.owed = {}  # to when it was sent
        self.latest = Counter()  # the number that each stream has reached
        self.unordered = []  # arrivals: (when, item)
        self.holdings = defaultdict(dict)  # by worker and entity: until when
        self.start_phase()

    def start_phase(self):
        """No excuse outlasts its phase."""
        self.counts = Counter()
        self.gaps, self.told_lost, self.told_missed = defaultdict(list), {}, {}
        self.input_times = defaultdict(list)  # by player: when each was sent, and when it arrived
        self.revived_s = {}  # when a worker next held each casualty
        self.dead_worker, self.death_s, self.casualties = None, math.inf, set()

    @contextlib.contextmanager
    def traffic(self):
        (self.folder / "traffic").touch()
        yield
        (self.folder / "traffic").unlink()

    # Reading

    def read(self):
        """Returns whether anything was sent or arrived since the last time."""
        before = self.counts.total()
        for path in self.folder.glob("*.journal"):
            with path.open("rb") as file:
                file.seek(self.offsets[path])
                text = file.read()
            text = text[:text.rfind(b"\n") + 1]
            self.offsets[path] += len(text)
            for time_s, word, *rest in map(str.split, text.decode().splitlines()):
                getattr(self, f"on_{word}")(int(path.stem), float(time_s), *rest)
        return self.counts.total() > before

    def owe(self, time_s, item, label):
        self.sent.add(item)
        self.owed[item] = time_s
        self.counts[label] += 1

    def on_sent_input(self, _, time_s, player, number):
        self.owe(time_s, ("input", int(player), 0, int(number)), "inputs")

    def on_sent_message(self, _, time_s, player, entity, number):
        label = "messages to seats" if entity == "0" else "messages to entities"
        self.owe(time_s, ("message", int(player), int(entity), int(number)), label)

    def on_emitted(self, pid, time_s, number, audience, subject, world_time_s):
        emission = self.emissions[pid, int(number)] = Emission(time_s, audience, int(subject), float(world_time_s))
        for player in [emission.subject] if audience == "player" else filter(emission.must_reach, self.players):
            self.owe(time_s, ("event", player, pid, int(number)), f"events to {audience}")

    def on_got_input(self, _, time_s, player, number):
        self.unordered.append((time_s, ("input", int(player), 0, int(number))))

    def on_got_message(self, _, time_s, player, entity, number):
        self.unordered.append((time_s, ("message", int(player), int(entity), int(number))))

    def on_heard(self, _, time_s, player, worker, number):
        self.unordered.append((time_s, ("event", int(player), int(worker), int(number))))

    def on_lost(self, _, time_s, player, entity, number):
        self.told_lost["message", int(player), int(entity), int(number)] = time_s

    def on_missed(self, _, time_s, player):
        self.told_missed[int(player)] = time_s

    def on_gap(self, _, time_s, player, since_s):
        """A lone update between two gaps ends no outage: it may have waited in the socket, or only say "at rest"."""
        gaps, since_s = self.gaps[int(player)], float(since_s)
        if gaps and since_s - gaps[-1][1] < SAME_UPDATE_S:
            since_s = gaps.pop()[0]
        gaps.append((since_s, time_s))

    def on_holds(self, pid, time_s, entity):
        self.holdings[pid][int(entity)] = math.inf
        if time_s > self.death_s:
            self.revived_s[int(entity)] = min(time_s, self.revived_s.get(int(entity), time_s))

    def on_released(self, pid, time_s, entity):
        self.holdings[pid][int(entity)] = time_s

    # Judging

    def note_death(self, pid, respawned):
        """The casualties are what the worker held or was handing over, and what its successor spawns again."""
        self.dead_worker = pid
        self.death_s = float((self.folder / f"{pid}.journal").read_text().splitlines()[-1].split()[0])
        self.read()
        held = (entity for entity, until_s in self.holdings[pid].items() if until_s > self.death_s - LAG_S)
        self.casualties = {*held, *respawned}

    def lag_before(self, player, time_s):
        """The longest that the player's inputs were taking, in the two seconds before. Such a lag blurs an outage."""
        return max((got_s - sent_s for sent_s, got_s in self.input_times[player] if time_s - 2 < got_s <= time_s),
                   default=0)

    def excuse(self, item, sent_s):
        kind, player, other, number = item
        if kind == "input":
            edge_s = EDGE_S + self.lag_before(player, sent_s)
            if any(a <= sent_s + edge_s and sent_s + INPUT_LIFE_S <= b + edge_s for a, b in self.gaps[player]):
                return "inputs that expired in an outage"
            # A new seat drops the inputs that were sent for the old one, until its client has heard of it.
            reseated_s = self.revived_s.get(player, -math.inf) + edge_s
            if player in self.casualties and self.death_s - INPUT_LIFE_S < sent_s < reseated_s:
                return "inputs for a dead worker"
        elif kind == "message":
            if self.told_lost.get(item, 0) > self.death_s and {player, other} & self.casualties:
                return "messages reported lost"
        elif other == self.dead_worker and number > self.latest[item[:3]] and sent_s > self.death_s - LAG_S:
            return "last events of a dead worker"
        elif self.death_s - LAG_S < sent_s < self.told_missed.get(player, 0):
            return "events reported missed"
        return None

    def unexcused(self):
        return [(item, sent_s) for item, sent_s in self.owed.items() if not self.excuse(item, sent_s)]

    def strangers(self):
        """Arrivals that nobody has sent, unless the sender's journal lags."""
        return [item for _, item in self.unordered
                if item not in self.sent and (item[0] != "event" or item[2:] not in self.emissions)]

    def settle(self):
        """Once the traffic is off: whether all has arrived or is excused. It fails on any wrong arrival."""
        if self.read() or self.strangers():
            return False
        for got_s, item in sorted(self.unordered, key=lambda arrival: arrival[0]):
            _, player, other, number = item
            assert item not in self.arrived, f"{item} arrived twice"
            assert number > self.latest[item[:3]], f"{item} arrived after number {self.latest[item[:3]]}"
            if item not in self.sent:
                emission = self.emissions[other, number]
                assert emission.may_reach(player), f"{item} was not for that player: {emission}"
            self.arrived.add(item)
            self.latest[item[:3]] = number
            sent_s = self.owed.pop(item, None)
            if sent_s and item[0] == "input":
                self.input_times[player].append((sent_s, got_s))
        self.unordered.clear()
        return not self.unexcused()

    def describe_owed(self):
        if strangers := self.strangers():
            return f"the senders of {strangers[:8]}"
        missing = [(item, sent_s, {"gaps": self.gaps[item[1]][-3:], "reported lost": self.told_lost.get(item)})
                   for item, sent_s in self.unexcused()]
        return f"what is missing: {dict(Counter(item[0] for item, *_ in missing))}, such as {missing[:8]},"

    def close_phase(self):
        """Returns a summary."""
        assert len(self.counts) == 8, f"some kind of traffic did not flow: {self.counts}"
        assert not self.told_missed.keys() - self.casualties, f"told of missed events: {self.told_missed}"
        false_alarms = [item for item in self.told_lost if not self.excuse(item, 0)]
        assert not false_alarms, f"reported lost without cause: {false_alarms[:8]}"
        excused = Counter(self.excuse(item, sent_s) for item, sent_s in self.owed.items())
        summary = f"sent {dict(sorted(self.counts.items()))}; missing {dict(excused)}"
        self.owed.clear()
        self.start_phase()
        return summary
