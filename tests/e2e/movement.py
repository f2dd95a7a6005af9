"""Traces for the end-to-end tests, and the brute-force model that says what a client must see of them."""

import bisect
import csv
import math
import random
from collections import defaultdict
from dataclasses import dataclass

FAR_BORDER_M = 64 * 2**20  # between the near and far bands, at an edge of 64


class Trace:
    def __init__(self, rows):
        self.rows = sorted(rows)
        self.paths = defaultdict(list)
        for time, mover, *position in self.rows:
            self.paths[mover].append((time, position))

    @classmethod
    def read(cls, path):
        with open(path, newline="") as file:
            rows = list(csv.reader(file))[1:]
        return cls((float(time), int(mover), *map(float, position)) for time, mover, *position in rows)

    def text(self):
        return "time,id,x,y,z\n" + "".join(",".join(map(repr, row)) + "\n" for row in self.rows)

    def moved(self, dx, dy, dz):
        return Trace((time, mover, x + dx, y + dy, z + dz) for time, mover, x, y, z in self.rows)

    def only(self, keep):
        return Trace(row for row in self.rows if keep(row[1]))

    def at(self, time):
        """Every mover that exists then, with its position."""
        world = {}
        for mover, path in self.paths.items():
            if path[0][0] <= time <= path[-1][0]:
                after = bisect.bisect_left(path, (time,))
                (t0, a), (t1, b) = path[max(after - 1, 0)], path[after]
                world[mover] = b if t1 == time else [p + (q - p) * (time - t0) / (t1 - t0) for p, q in zip(a, b)]
        return world


def wanderers(count, duration_s, spread_m, speed, center=(0, 0, 0), height_m=1, seed=1):
    """Movers on random legs. Id 1 lasts throughout; a third of the others come late, and a third go early."""
    rng = random.Random(seed)
    spreads = (spread_m, height_m, spread_m)
    rows = []
    for mover in range(1, count + 1):
        position = [middle + rng.uniform(-spread, spread) for middle, spread in zip(center, spreads)]
        first = rng.randrange(1, 15) if mover % 3 == 2 else 0
        last = rng.randrange(5, 20) if mover % 3 == 0 else 20
        for leg in range(first, last + 1):
            rows.append((duration_s * leg / 20, mover, *position))
            step_m = speed * duration_s / 20
            position = [p + rng.uniform(-step_m, step_m) * s / spread_m for p, s in zip(position, spreads)]
    return Trace(rows)


def numbers(values):
    return ",".join(map(repr, values))


@dataclass
class Disc:
    center: tuple
    radius: float

    def arguments(self):
        return ["--at", numbers(self.center), "--radius", self.radius]

    def outside_by(self, position, world):
        return math.dist(position, self.center) - self.radius


@dataclass
class Follow:
    mover: int
    radius: float

    def arguments(self):
        return ["--follow", self.mover, "--radius", self.radius]

    def outside_by(self, position, world):
        return math.dist(position, world[self.mover]) - self.radius


@dataclass
class Box:
    low: tuple
    high: tuple

    @property
    def radius(self):
        return math.dist(self.low, self.high) / 2

    def arguments(self):
        return ["--box", numbers((*self.low, *self.high))]

    def outside_by(self, position, world):
        return max(max(low - p, p - high) for low, p, high in zip(self.low, position, self.high))


def view_faults(line, world, focus, settings, margin_m=0):
    """What is wrong with a line of `ambit watch --json`. A client that saw the movers go may keep those
    within margin_m of its focus."""
    if not line or not line["complete"]:
        return ["the view is not complete"]
    step = settings.get("world.resolution", 0.001)
    either_way = step + 1e-6 * (focus.radius + settings.get("world.edge", 64))
    seen = {entity["id"]: entity["position"] for entity in line["entities"]}
    faults = [f"{mover} does not exist" for mover in seen.keys() - world.keys()]
    for mover, position in world.items():
        outside = focus.outside_by(position, world)
        if mover not in seen:
            if outside < -either_way:
                faults.append(f"{mover} is missing, {-outside} m inside")
        elif outside > margin_m + either_way:
            faults.append(f"{mover} is seen, {outside} m outside")
        elif any(abs(a - b) > step / 2 + 4 * math.ulp(max(abs(b), 1)) for a, b in zip(seen[mover], position)):
            faults.append(f"{mover} is at {seen[mover]}, not {position}")
    return faults
