"""Measures the gateway, the send-only baseline, Redis and NATS in one run, and writes docs/performance.md.

It takes about a quarter of an hour, and needs ../shared and an otherwise idle machine.
"""

import argparse
import json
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


def city_round(seconds):
    """The brokers run beside the gateway in every round, since a machine's speed drifts."""
    redis = step("Redis", measures.broker, "redis")
    result = against_floor("city", seconds)
    nats = step("NATS", measures.broker, "nats")
    tenth = step("a tenth of city", measures.load, "city", seconds, "--scale", 0.1)
    return {**result, "redis": redis, "nats": nats, "tenth": tenth}


def against_floor(scenario, seconds):
    before = step(f"{scenario}'s baseline", measures.floor, scenario)
    result = step(scenario, measures.load, scenario, seconds)
    return {**result, "floor": (before + step(f"{scenario}'s baseline", measures.floor, scenario)) / 2}


def measure_all(rounds, seconds):
    return {
        "city": [city_round(seconds) for _ in range(rounds)],
        "crowd": [against_floor("crowd", seconds) for _ in range(rounds)],
        "threads": step("two threads", measures.load, "city", seconds, settings={"gateway.threads": 2}),
        "mixed": step("mixed", measures.load, "mixed", seconds, speed=0.5, settings=TIERS,
                      beside=measures.web_clients),
        "metro": step("metro", measures.load, "metro", seconds, speed=0.2),
        "poor_network": step("a poor network", measures.poor_network, seconds),
        "crowd_trace": step("the recorded crowd", measures.crowd_trace, seconds),
        "small_world": step("a small world", measures.unseen_world, 20_000, seconds),
        "large_world": step("a world ten times as large", measures.unseen_world, 200_000, seconds),
        "libraries": step("the libraries", measures.libraries),
        "prediction": step("prediction", measures.prediction),
    }


def main():
    parser = argparse.ArgumentParser(prog="tests/bench/run.sh", description=__doc__)
    parser.add_argument("--rounds", type=int, default=9, help="of city and crowd (default 9)")
    parser.add_argument("--seconds", type=int, default=6, help="that each measurement lasts (default 6)")
    options = parser.parse_args()
    if not (SHARED / "bench/floor.c").exists():
        sys.exit(f"tests/bench/run.sh: the baseline, {SHARED}/bench/floor.c, is missing")
    report.write(measure_all(options.rounds, options.seconds))


if __name__ == "__main__":
    main()
