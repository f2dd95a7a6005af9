"""The two jobs of sdks.py, through the Python SDK."""

import itertools
import sys
import time
from typing import Iterator

import ambit
import numpy as np

PUBLISHED, DRAWN, ROW, WARM, TIMED, TICK_S = 50_000, 1000, 224, 20, 40, 0.025


def publish(gateway: str) -> Iterator[int]:
    ids, poses = np.arange(1, PUBLISHED + 1, dtype=np.uint64), ambit.poses(PUBLISHED)
    poses["position"] = np.column_stack([(ids - 1) % ROW * 3, np.full(PUBLISHED, 2000), (ids - 1) // ROW * 3])
    with ambit.Worker(gateway, secret=ambit.DEV_SECRET) as worker:
        worker.spawn(ids, poses)
        for number in itertools.count():
            before = worker.status().poses_sent_total
            time.sleep(TICK_S)
            worker.poll()
            list(worker.events())
            poses["position"][:, 0] += -0.125 if number // 40 % 2 else 0.125
            began_ns = time.thread_time_ns()
            worker.move(ids, poses)
            worker.commit()
            took_ns = time.thread_time_ns() - began_ns
            worker.flush(10)
            if worker.status().poses_sent_total - before == PUBLISHED:
                yield took_ns


def draw() -> Iterator[int]:
    frame = ambit.Frame()
    with ambit.Client(sys.stdin.read(), ignored_events=[ambit.client_events.ClientEvent]) as client:
        while True:
            time.sleep(TICK_S)
            client.poll()
            began_ns = time.thread_time_ns()
            client.draw(out=frame)
            ids, poses = frame.ids, frame.render
            took_ns = time.thread_time_ns() - began_ns
            if len(ids) == len(poses) == DRAWN:
                yield took_ns


if __name__ == "__main__":
    print(list(itertools.islice(publish(sys.argv[2]) if sys.argv[1] == "publish" else draw(), WARM, WARM + TIMED)))
