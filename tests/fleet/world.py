"""The fleet tests' world as a formula of time, and each player's view of it by brute force."""

import math
import time

PLAYERS = range(1, 301)  # each is its own avatar's id
CREATURES = range(1001, 2001)
FIRST_MAYFLY, MAYFLIES_PER_S, MAYFLIES_ALIVE = 1_000_000, 100, 600
RADIUS_M, EXIT_MARGIN_M, RESOLUTION_M = 120, 16, 0.001
GROUPS, DISC_M = 4, 150
SPEED_M_S = 10


def position(entity, time_s):
    angle = entity + time_s / 4
    x, z = entity * 7919 % 1009 - 504, entity * 104729 % 997 - 498
    return x + 40 * math.cos(angle), entity % 5, z + 40 * math.sin(angle)


def quadrant(entity, time_s):
    x, _, z = position(entity, time_s)
    return (x >= 0) + 2 * (z >= 0)


def group(player):
    return 1 + player % GROUPS


def partner(player):
    """The creature that strays least from the player's avatar. It never leaves the player's view."""

    def farthest_m(creature):
        # Half a turn apart, two positions are either side of the circle's centre.
        offsets = [[a - b for a, b in zip(position(player, t), position(creature, t))] for t in (0, 4 * math.pi)]
        return (math.hypot(*map(sum, zip(*offsets))) + math.dist(*offsets)) / 2

    here = position(player, 0)
    near = (creature for creature in CREATURES if math.dist(here, position(creature, 0)) < RADIUS_M)
    best = min(near, key=farthest_m)
    assert farthest_m(best) < RADIUS_M
    return best


def first_unborn_mayfly(time_s):
    return FIRST_MAYFLY + int(time_s * MAYFLIES_PER_S)


def living_mayflies(time_s):
    unborn = first_unborn_mayfly(time_s)
    return range(max(FIRST_MAYFLY, unborn - MAYFLIES_ALIVE), unborn)


class Clock:
    """The world's time, in a file that the workers read. It starts stopped at zero."""

    def __init__(self, file):
        self.file = file
        self._set(0, 0)

    def _set(self, offset_s, rate):
        self._offset_s, self._rate = offset_s, rate
        draft = self.file.with_suffix(".new")
        draft.write_text(f"{offset_s!r} {rate}\n")
        draft.replace(self.file)

    def now_s(self):
        return self._offset_s + self._rate * time.time()

    def stop(self):
        self._set(self.now_s(), 0)

    def go(self):
        self._set(self.now_s() - time.time(), 1)


class Referee:
    """Judges views of the world at rest. The `certain` entities exist, and the `doubtful` ones may."""

    def __init__(self, time_s, players=PLAYERS, certain=CREATURES, doubtful=()):
        self.players = players
        self.positions = {entity: position(entity, time_s) for entity in (*players, *certain, *doubtful)}
        self.required = {player: self.within(player, RADIUS_M - 2 * RESOLUTION_M) - {*doubtful} for player in players}
        self.allowed = {player: self.within(player, RADIUS_M + EXIT_MARGIN_M + 2 * RESOLUTION_M) for player in players}

    def within(self, player, reach_m):
        return {entity for entity, at in self.positions.items() if math.dist(at, self.positions[player]) <= reach_m}

    def faults(self, views):
        assert len(views) == len(self.players)
        for player, view in zip(self.players, views):
            if view is None:
                yield f"player {player}'s view is incomplete"
                continue
            seen = {entity for entity, *_ in view}
            if len(seen) != len(view):
                yield f"player {player} sees an entity twice"
            yield from (f"player {player} lacks {entity}" for entity in self.required[player] - seen)
            yield from (f"player {player} should not see {entity}" for entity in seen - self.allowed[player])
            for entity, *shown in view:
                if max(abs(a - b) for a, b in zip(shown, self.positions.get(entity, shown))) > RESOLUTION_M / 2 + 1e-6:
                    yield f"player {player} has {entity} at {shown}, not {self.positions[entity]}"
