"""The cliffs: what a feature costs a gateway, against a world that is the same but for the feature."""

import contextlib
import signal
import statistics
import sys
import time
from dataclasses import dataclass
from typing import Any, Callable, Optional

import measures
from harness import Process
from pages import spread, table

MAX_ROUNDS = 3
MAX_S = 225  # for all of them
WINDOW_S = 2
SHOOTER_WINDOW_S = 4
SETTLE_S = 1
WIDE_WINDOW_S = 25  # a wide focus on a volumetric grid collects its regions only every 62 m

# One side of a comparison. It takes the gateway's program, and returns CPU in any unit that the other side shares.
Side = Callable[[str], float]


@dataclass(frozen=True)
class Cliff:
    case: str
    feature: Side
    plain: Side  # rows that name the same object share one measurement in a round
    target: float


def town(*options: Any, settings: Optional[dict[str, Any]] = None, cap: int = 0, joins: bool = False,
         window_s: float = WINDOW_S) -> Side:
    """The CPU of a tick under ambit-bench-town, or with `joins` of an enter."""

    def measure(program: str) -> float:
        chosen = {**measures.WORKLOAD, "world.max_visible": cap, **(settings or {})}
        with measures.preloaded_gateway(program, chosen, ()) as (gateway, _):
            generator = Process("ambit-bench-town", "--gateway", gateway.clients, "--worker-gateway", gateway.workers,
                                "--gateway-pid", gateway.popen.pid, "--cap", cap, *options)
            with contextlib.closing(generator):
                measures.wait_for_joins(generator)
                if joins:
                    return generator.stop(signal.SIGINT).last_json()["ns_per_enter"]
                time.sleep(SETTLE_S)
                ticks, before = gateway.stats()["ticks_total"], sum(measures.thread_seconds(gateway.popen.pid))
                time.sleep(window_s)
                cpu_s = sum(measures.thread_seconds(gateway.popen.pid)) - before
                ticks = gateway.stats()["ticks_total"] - ticks
                generator.stop(signal.SIGINT)
        return cpu_s / ticks

    return measure


def join(entities: int) -> Side:
    return town("--entities", entities, "--clients", 4, "--width", 80, "--resting", 1, joins=True,
                settings={"world.client_budget": 131072})


def wide(planar: bool) -> Side:
    return town("--entities", 5000, "--clients", 50, "--width", 4096, "--radius", 1000,
                settings={"world.planar": str(planar).lower()}, window_s=WINDOW_S if planar else WIDE_WINDOW_S)


def shooter(walls: int) -> Side:
    return lambda program: measures.load("shooter", SHOOTER_WINDOW_S, "--walls", walls, program=program,
                                         settings=measures.SHOOTER)["main_thread_ms_per_tick"]


CITY = town()
SQUARE = ("--entities", 4000, "--clients", 100, "--width", 80, "--resting", 1)

CLIFFS = [
    Cliff("`city` with the tiers `60:2, 90:4`, against none", town(settings={"world.tiers": "60:2, 90:4"}), CITY, 1.0),
    Cliff("`city` with a cap of 100, against none", town(cap=100), CITY, 1.3),
    Cliff("`city` at rest with a cap of 100, against none", town("--resting", 1, cap=100), town("--resting", 1), 1.3),
    Cliff("4,000 resting entities that are global, against plain ones; 100 clients", town(*SQUARE, "--global"),
          town(*SQUARE), 1.3),
    Cliff("4,000 resting entities with groups, against plain ones; 100 clients", town(*SQUARE, "--grouped"),
          town(*SQUARE), 1.3),
    Cliff("`city` in families of five, against as many roots", town("--company", 5, "--linked"), town("--company", 5),
          1.5),
    Cliff("Each enter of a join to 50,000 entities, against 5,000", join(50_000), join(5_000), 1.3),
    Cliff("A radius of 1,000 m on a volumetric grid, against a planar one; 50 clients, 5,000 entities", wide(False),
          wide(True), 2),
    Cliff("`shooter` with 500 walls and line of sight, against without", shooter(500), shooter(0), 1.5),
    Cliff("`city`, which uses none of these, against the send-only baseline",
          lambda program: measures.load("city", WINDOW_S, program=program)["ns_per_client_tick"],
          lambda _: measures.baseline("city")["ns_per_client_tick"], 1.25),
]


def measure_round(cliffs: list[Cliff], program: str, backwards: bool) -> list[float]:
    """The two sides of a row run back to back, and take turns at going first."""
    costs: dict[Side, float] = {}
    for cliff in cliffs:
        for side in (cliff.plain, cliff.feature) if backwards else (cliff.feature, cliff.plain):
            if side not in costs:
                costs[side] = side(program)
        print(f"{cliff.case}: {costs[cliff.feature] / costs[cliff.plain]:.2f}", file=sys.stderr, flush=True)
    return [costs[cliff.feature] / costs[cliff.plain] for cliff in cliffs]


def measure(rounds: int, program: str = "ambit-gateway") -> dict[str, list[float]]:
    """Each row's ratios. No round but the first starts that would end too late if it took as long as the last."""
    deadline, measured = time.monotonic() + MAX_S, []
    for number in range(min(rounds, MAX_ROUNDS)):
        start = time.monotonic()
        measured.append(measure_round(CLIFFS, program, backwards=number % 2 == 1))
        if 2 * time.monotonic() - start > deadline:
            break
    return {cliff.case: list(ratios) for cliff, ratios in zip(CLIFFS, zip(*measured))}


def is_met(ratios: list[float], target: float) -> bool:
    """To as many decimals as the target has."""
    return round(statistics.median(ratios), len(str(float(target)).split(".")[1])) <= target


def report(measured: dict[str, list[float]], machine: str) -> str:
    rows = ((cliff.case, spread(measured[cliff.case]), f"at most {cliff.target}",
             "yes" if is_met(measured[cliff.case], cliff.target) else "**no**") for cliff in CLIFFS)
    return (f"{table(('Case', 'Ratio of CPU', 'Target', 'Met'), *rows)}\n\n{machine} Each ratio is the median of "
            f"{len(measured[CLIFFS[0].case])} rounds, with its range. It is judged to the decimals of its target.")
