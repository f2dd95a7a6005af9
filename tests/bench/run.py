"""The order of the benchmark's measurements. run.sh starts it, with the rounds, seconds, minutes and parts."""

import json
import sys
import time
from typing import Optional

import cliffs
import fleet
import measures
import report
import sdks
from harness import BIN
from pages import fill

TIERS = {"world.tiers": "60:2, 90:4"}
LIBSODIUM_EVERY = 3  # rounds
FIGURES = BIN.parent / "benchmark.json"


def step(name, measure, *arguments, **options):
    print(f"{name}...", end="", file=sys.stderr, flush=True)
    start = time.monotonic()
    result = measure(*arguments, **options)
    ns = result.get("ns_per_client_tick") if isinstance(result, dict) else None
    figure = f", {ns / 1e3:.1f} µs per client and tick" if ns else ""
    print(f" {time.monotonic() - start:.0f} s{figure}", file=sys.stderr, flush=True)
    return result


def cost(name, measure, subject):
    return step(name, measure, subject)["ns_per_client_tick"]


def city_round(seconds):
    """The brokers run beside the gateway in every round, since a machine's speed drifts."""
    redis = cost("Redis", measures.broker, "redis")
    result = against_baseline("city", seconds)
    sampled = step("city with a sampled field", measures.load, "city", seconds, "--sampled")
    nats = cost("NATS", measures.broker, "nats")
    tenth = step("a tenth of city", measures.load, "city", seconds, "--scale", 0.1)
    scattered = step("a tenth of city's clients", measures.load, "city", seconds, "--clients", 200)
    return {**result, "redis": redis, "nats": nats, "sampled": sampled, "tenth": tenth, "scattered": scattered}


def against_baseline(scenario, seconds):
    before = cost(f"{scenario}'s baseline", measures.baseline, scenario)
    result = step(scenario, measures.load, scenario, seconds)
    after = cost(f"{scenario}'s baseline", measures.baseline, scenario)
    return {**result, "baseline": (before + after) / 2}


def with_libsodium(scenario, seconds, this_round):
    result = step(f"{scenario} with libsodium", measures.load, scenario, seconds, preloads=["hide-ipsec-mb"])
    return {**result, "baseline": this_round["baseline"]}


def recorded_crowd(seconds: int) -> Optional[float]:
    if not measures.CROWD_TRACE.exists():
        print(f"skipped the recorded crowd, because {measures.CROWD_TRACE} is missing", file=sys.stderr)
        return None
    return step("the recorded crowd", measures.crowd_trace, seconds)


def measure_rounds(rounds, seconds, deadline):
    """At least one. No round starts that would end after the deadline if it took as long as the longest."""
    measured = {"city": [], "crowd": [], "latencies": [], "libsodium": {"city": [], "crowd": []}}
    longest = 0
    for number in range(rounds):
        start = time.monotonic()
        if number and start + longest > deadline:
            break
        print(f"round {number + 1}", file=sys.stderr)
        for scenario in ("city", "crowd"):
            measured[scenario].append(city_round(seconds) if scenario == "city" else against_baseline("crowd", seconds))
            if number % LIBSODIUM_EVERY == 0:
                measured["libsodium"][scenario].append(with_libsodium(scenario, seconds, measured[scenario][-1]))
        measured["latencies"].append(step("latency", measures.latencies))
        longest = max(longest, time.monotonic() - start)
    return measured


def measure_once(seconds):
    return {
        "shooter": step("shooter", measures.shooter, 0, 0),
        "shooter_far": step("shooter at 150 ms", measures.shooter, 0.15, 0),
        "shooter_lossy": step("shooter at 150 ms with 5% loss", measures.shooter, 0.15, 0.05),
        "threads": step("two threads", measures.load, "city", seconds, settings={"gateway.threads": 2}),
        "portable": step("portable", measures.load, "city", seconds, settings={"gateway.portable_kernel": "true"}),
        "mixed": step("mixed", measures.load, "mixed", seconds, speed=0.5, settings=TIERS,
                      beside=measures.web_clients),
        "metro": step("metro", measures.load, "metro", seconds, speed=0.2),
        "poor_network": step("a poor network", measures.poor_network, seconds),
        "crowd_trace": recorded_crowd(seconds),
        "small_world": step("a small world", measures.unseen_world, 20_000, seconds),
        "large_world": step("a world ten times as large", measures.unseen_world, 200_000, seconds),
        "libraries": step("the libraries", measures.libraries),
    }


def gateway_part(rounds: int, seconds: int, deadline: float) -> None:
    measured = {**measure_once(seconds), **measure_rounds(rounds, seconds, deadline)}
    save(measured)
    report.write(measured)


def cliffs_part(rounds: int, _seconds: int, _deadline: float) -> None:
    measured = cliffs.measure(rounds)
    save({"cliffs": measured})
    block = cliffs.report(measured, report.machine())
    fill(report.DOCS / "performance.md", {"cliffs": block})
    print(block)


def fleet_part(_rounds: int, seconds: int, _deadline: float) -> None:
    measured = fleet.measure(seconds, step)
    save({"fleet": measured})
    blocks = fleet.report(measured, report.machine())
    for page in ("performance.md", "sizing.md"):
        fill(report.DOCS / page, blocks)
    print(*blocks.values(), sep="\n\n")


def sdks_part(rounds: int, _seconds: int, _deadline: float) -> None:
    measured = sdks.measure(rounds)
    save({"sdks": measured})
    block = sdks.report(measured, report.machine())
    fill(report.DOCS / "performance.md", {"sdks": block})
    print(block)


# Each part measures, saves its figures, and rewrites only its own blocks of the docs. run.sh names them too.
PARTS = {
    "cliffs": cliffs_part,
    "fleet": fleet_part,
    "gateway": gateway_part,
    "sdks": sdks_part,
}


def save(measured: dict) -> None:
    """Beside the figures of the parts that have not run."""
    FIGURES.write_text(json.dumps({**(json.loads(FIGURES.read_text()) if FIGURES.exists() else {}), **measured}))


def main():
    rounds, seconds, minutes = map(int, sys.argv[1:4])
    deadline = time.monotonic() + 60 * minutes
    for name, part in PARTS.items():
        if name in (sys.argv[4:] or PARTS):
            part(rounds, seconds, deadline)
    print(f"every figure is in {FIGURES}", file=sys.stderr)


if __name__ == "__main__":
    main()
