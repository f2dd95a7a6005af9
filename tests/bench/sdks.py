"""What each SDK costs against C, for publishing 50,000 poses and for drawing 1,000.

An SDK adds its row with a file sdk_NAME.py beside this one. Its `prepare(folder)` builds a program, with the empty
folder to work in, and returns a `Row`. The program does each job as sdk_baseline.c does, in a loop that sleeps 25 ms:

`publish HOST:PORT`, with the secret of --dev. Entity i + 1 starts at (i % 224 * 3, 2000, i // 224 * 3). Each tick
  polls, takes the events, adds 0.125 to every x, moves and commits, and flushes. Only moving and committing are timed.
  A tick counts if poses_sent_total has grown by 50,000.
`draw`, with a token in base64 on its standard input, and all events ignored. Each frame polls and draws. Only drawing
  is timed, until the caller has the ids and the poses. A frame counts if it has 1,000 entities.

After 60 have counted, it prints the nanoseconds of CPU of the last 40 as a list in JSON, and exits with 0.
To measure some rows and write nothing: PYTHONPATH=tests/e2e:tests/engines:sdk/bindings python3 tests/bench/sdks.py NAME
"""

import contextlib
import importlib
import signal
import statistics
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional, Sequence

from harness import Gateway, Process
from pages import spread, table

JOBS = {"publish": "Publishing 50,000", "draw": "Drawing 1,000"}
MAX_ROUNDS = 3
BASELINE = "ambit-bench-sdk-baseline"
# The published entities fly above the watcher's reach but within its regions, so all are sent and none is fanned out.
SETTINGS = {"world.tick_rate": 40, "world.radius": 1024, "world.client_budget": 131072, "gateway.threads": 1,
            "gateway.overload_after": 0}

Figures = dict[str, dict[str, list[float]]]  # by row and job, the median nanoseconds of each round


@dataclass(frozen=True)
class Row:
    label: str
    command: Sequence[Any]  # the job's arguments are added to it
    jobs: Sequence[str] = tuple(JOBS)
    env: Optional[dict[str, str]] = None


def median_ns(row: Row, job: str) -> float:
    with contextlib.ExitStack() as stack:
        gateway = stack.enter_context(contextlib.closing(Gateway(SETTINGS))).wait_until_ready()
        token = Process("ambit", "token", "--dev", "--player", 1_000_000, "--gateway", gateway.clients).wait().stdout
        if job == "publish":
            other_end = Process(BASELINE, "watch", stdin=token)
            program = Process(*row.command, job, gateway.workers, env=row.env)
        else:
            other_end = Process(BASELINE, "serve", gateway.workers)
            program = Process(*row.command, job, stdin=token, env=row.env)
        stack.callback(other_end.stop, signal.SIGKILL, status=None)
        times_ns = program.wait().last_json()
    assert len(times_ns) == 40, f"{program} printed {len(times_ns)} times"
    return statistics.median(times_ns)


def prepare_rows(folder: str, names: Sequence[str]) -> list[Row]:
    """A row whose toolchain cannot be had is left out, which the toolchain reports."""
    rows = [Row("C", [BASELINE])]
    for name in names or sorted(path.stem.removeprefix("sdk_") for path in Path(__file__).parent.glob("sdk_*.py")):
        with contextlib.suppress(unittest.SkipTest):
            rows.append(importlib.import_module(f"sdk_{name}").prepare(Path(tempfile.mkdtemp(dir=folder))))
    return rows


def measure(rounds: int, names: Sequence[str] = ()) -> Figures:
    with tempfile.TemporaryDirectory(prefix="ambit-bench-") as folder:
        rows = prepare_rows(folder, names)
        figures: Figures = {row.label: {job: [] for job in row.jobs} for row in rows}
        for job in list(JOBS) * min(rounds, MAX_ROUNDS):
            for row in rows:
                if job in row.jobs:
                    figures[row.label][job].append(median_ns(row, job))
    return figures


def report(figures: Figures, machine: str) -> str:
    def cells(label: str, job: str) -> list[str]:
        if job not in figures[label]:
            return ["", ""]
        ratios = [ns / in_c for ns, in_c in zip(figures[label][job], figures["C"][job])]
        return [f"{statistics.median(figures[label][job]) / 1e3:,.0f}", "1" if label == "C" else spread(ratios)]

    header = ["SDK", *(title for job in JOBS.values() for title in (f"{job}, µs", "Against C"))]
    rows = [[label, *(cell for job in JOBS for cell in cells(label, job))] for label in figures]
    return f"{table(header, *rows)}\n\n{machine}"


if __name__ == "__main__":
    print(report(measure(1, sys.argv[1:]), ""))
