"""Measures the gateway, the send-only baseline, Redis and NATS in one run, and writes docs/performance.md.

It takes about five minutes, and needs ../shared and an otherwise idle machine.
"""

import argparse
import json
import statistics
import sys

import measures
import report
from harness import SHARED

TIERS = {"world.tiers": "60:2, 90:4"}


def step(name, measure, *arguments, **options):
    print(f"{name}...", file=sys.stderr, flush=True)
    result = measure(*arguments, **options)
    print(f"  {json.dumps(result)}", file=sys.stderr, flush=True)
    return result


def against_floor(scenario, rounds, seconds):
    """The round with the median ratio. Each has the baseline on both sides, since a machine's speed drifts."""
    floors, results = [step(f"{scenario}'s baseline", measures.floor, scenario)], []
    for _ in range(rounds):
        result = step(scenario, measures.load, scenario, seconds)
        floors.append(step(f"{scenario}'s baseline", measures.floor, scenario))
        floor = statistics.mean(floors[-2:])
        results.append({**result, "floor": floor, "ratio": result["ns_per_client_tick"] / floor})
    results.sort(key=lambda result: result["ratio"])
    return {**results[len(results) // 2], "ratios": [result["ratio"] for result in results]}


def measure_all(rounds, seconds):
    return {
        "city": against_floor("city", rounds, seconds),
        "redis": step("Redis", measures.broker, "redis"),
        "nats": step("NATS", measures.broker, "nats"),
        "crowd": against_floor("crowd", rounds, seconds),
        "tenth": step("a tenth of city", measures.load, "city", seconds, "--scale", 0.1),
        "threads": step("two threads", measures.load, "city", seconds, settings={"gateway.threads": 2}),
        "mixed": step("mixed", measures.load, "mixed", seconds, "--scale", 0.5, settings=TIERS,
                      beside=measures.web_clients),
        "poor_network": step("a poor network", measures.poor_network, seconds),
        "crowd_trace": step("the recorded crowd", measures.crowd_trace, 2 * seconds),
        "small_world": step("a small world", measures.unseen_world, 20_000, seconds),
        "large_world": step("a world ten times as large", measures.unseen_world, 200_000, seconds),
        "libraries": step("the libraries", measures.libraries),
        "prediction": step("prediction", measures.prediction),
    }


def main():
    parser = argparse.ArgumentParser(prog="tests/bench/run.sh", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="of city and crowd (default 3)")
    parser.add_argument("--seconds", type=int, default=5, help="that each measurement lasts (default 5)")
    options = parser.parse_args()
    if not (SHARED / "bench/floor.c").exists():
        sys.exit(f"tests/bench/run.sh: the baseline, {SHARED}/bench/floor.c, is missing")
    report.write(measure_all(options.rounds, options.seconds))


if __name__ == "__main__":
    main()
