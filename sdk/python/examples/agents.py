"""An epidemic among 50,000 walking agents, simulated with NumPy and published through a --dev gateway.

An agent's kind is its health, so a client, or the gateway's live map, shows the wave as it spreads.
"""

import argparse
import itertools
import time

import numpy as np
from numpy.typing import NDArray

import ambit
from ambit import worker_events

HEALTHY, ILL, IMMUNE = 1, 2, 3
TICK_S = 0.05
SPEED_MPS = 3.0
AREA_PER_AGENT_M2 = 20
CELL_M = 8.0  # agents in one cell meet
CATCHES_PER_S = 0.5  # from each ill agent in the cell
RECOVERIES_PER_S = 1 / 20
RELAPSES_PER_S = 1 / 120  # of immunity


class Crowd:
    def __init__(self, count: int) -> None:
        self.random = np.random.default_rng(1)
        self.side_m = (count * AREA_PER_AGENT_M2) ** 0.5
        self.ids = np.arange(1, count + 1, dtype=np.uint64)
        self.poses = ambit.poses(count)
        # Views: writing to them changes the array that is published.
        self.ground = self.poses["position"][:, ::2]
        self.yaw = self.poses["rotation"][:, 0]
        self.ground[:] = self.random.uniform(-self.side_m / 2, self.side_m / 2, (count, 2))
        self.yaw[:] = self.random.uniform(-np.pi, np.pi, count)
        self.health = np.full(count, HEALTHY, np.uint16)
        self.health[np.argsort(np.hypot(*self.ground.T))[:10]] = ILL

    def walk(self) -> None:
        self.yaw += self.random.uniform(-0.1, 0.1, len(self.ids))
        astray = np.abs(self.ground).max(axis=1) > self.side_m / 2
        self.yaw[astray] = np.arctan2(*self.ground[astray].T)  # towards the centre; a yaw of 0 faces -Z
        self.ground[:, 0] -= np.sin(self.yaw) * (SPEED_MPS * TICK_S)
        self.ground[:, 1] -= np.cos(self.yaw) * (SPEED_MPS * TICK_S)

    def spread(self) -> NDArray[np.intp]:
        """Returns the places of the agents whose health has changed."""
        columns = int(self.side_m / CELL_M) + 1
        x, z = np.clip((self.ground + self.side_m / 2) / CELL_M, 0, columns - 1).astype(np.intp).T
        cells = x * columns + z
        ill_nearby = np.bincount(cells[self.health == ILL], minlength=columns * columns)[cells]
        rates = np.where(self.health == HEALTHY, ill_nearby * CATCHES_PER_S,
                         np.where(self.health == ILL, RECOVERIES_PER_S, RELAPSES_PER_S))
        changed = np.flatnonzero(self.random.random(len(self.ids)) < rates * TICK_S)
        self.health[changed] = self.health[changed] % 3 + 1
        return changed


def run(worker: ambit.Worker, crowd: Crowd) -> None:
    for tick in itertools.count():
        deadline = time.monotonic() + TICK_S
        crowd.walk()
        for place in crowd.spread():
            worker.set_kind(int(crowd.ids[place]), int(crowd.health[place]))
        worker.move(crowd.ids, crowd.poses)
        worker.commit()
        if tick % 20 == 0:
            print("{} healthy, {} ill, {} immune".format(*np.bincount(crowd.health, minlength=4)[1:]), flush=True)
        while True:
            worker.wait(deadline - time.monotonic())
            for event in worker.events():
                if isinstance(event, (worker_events.Linked, worker_events.Unlinked)):
                    print(event, flush=True)
            if time.monotonic() >= deadline:
                break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gateways", default="127.0.0.1:7401", help="their addresses for workers, with commas")
    parser.add_argument("--agents", type=int, default=50_000)
    arguments = parser.parse_args()
    crowd = Crowd(arguments.agents)
    with ambit.Worker(arguments.gateways, secret=ambit.DEV_SECRET, rotation=ambit.Rotation.YAW) as worker:
        worker.spawn(crowd.ids, crowd.poses, crowd.health)
        try:
            run(worker, crowd)
        except KeyboardInterrupt:
            worker.destroy(crowd.ids)
            worker.commit()
            worker.flush()


if __name__ == "__main__":
    main()
