"""Turns the benchmark's figures into the tables of docs/performance.md and docs/sizing.md, and their plot."""

import os
import re
import statistics
from pathlib import Path
from typing import Optional

import sizing
from harness import ROOT
from pages import fill, spread, table

DOCS = ROOT / "docs"


def machine():
    """With the family, since a virtual machine gives several generations of a processor one name."""
    found = re.search(r"cpu family\s*: (\d+).*?model name\s*: ([^\n]*)", Path("/proc/cpuinfo").read_text(), re.DOTALL)
    processor = f"{found[2]}, family {found[1]}" if found else "an unnamed processor"
    return f"Measured on {os.cpu_count()} cores of {processor}."


def typical(rounds):
    """The median of each figure."""
    return {key: typical([each[key] for each in rounds]) if isinstance(value, dict)
            else statistics.median_low(each[key] for each in rounds) for key, value in rounds[0].items()}


def percentile(rank, *rounds):
    """Of the latencies of all those rounds together."""
    return statistics.quantiles((ms for each in rounds for ms in each["latencies_ms"]), n=100)[rank - 1]


def against_baseline(run):
    return run["ns_per_client_tick"] / run["baseline"]


def targets(figures):
    rounds, city = figures["rounds"], figures["city"]
    p99_ms, poor = percentile(99, *figures["latencies"]), figures["poor_network"]
    allocations, ticks = (sum(run[key] for run in rounds["city"]) for key in ("allocations", "ticks"))
    megabytes = max(run["megabytes"] for run in rounds["city"])
    delivered = min(run["updates_per_s"] for run in rounds["city"])

    def row(measure, figure, target, met):
        return measure, figure, target, "yes" if met else "**no**"

    def ratio(measure, scenario, of_round, target, is_met):
        ratios = [of_round(run) for run in rounds[scenario]]
        return row(measure, spread(ratios), target, is_met(statistics.median(ratios)))

    def rewinding(network, key, target):
        share = figures[key]["generator"]["rewind_share_within_3_cm"]
        return row(f"`shooter` at {network}, targets rewound to within 3 cm", f"{share:.1%}", f"at least {target:.0%}",
                   share >= target)

    return table(
        ("Measure", "Figure", "Target", "Met"),
        ratio("`city`, CPU against the baseline", "city", against_baseline, "at most 1.25", lambda x: x <= 1.25),
        ratio("`crowd`, CPU against the baseline", "crowd", against_baseline, "at most 0.8", lambda x: x <= 0.8),
        row("`city`, updates delivered in a second of the worst round", f"{delivered / 1e6:.1f} million",
            "at least 5.3 million", delivered >= 5.3e6),
        row("`city`, UDP payload bytes per update", f"{city['bytes_per_update']:.2f}", "at most 5",
            city["bytes_per_update"] <= 5),
        row("The same at 2% loss and a 100 ms round trip", f"{poor:.2f}", "at most 5", poor <= 5),
        row("From a commit to a poll, 100 clients, p99", f"{p99_ms:.2f} ms", "under 5 ms", p99_ms < 5),
        row("`city`, peak memory", f"{megabytes:.0f} MB", "under 150 MB", megabytes < 150),
        row("`city`, allocations", f"{allocations} in {ticks:.0f} ticks", "none", not allocations),
        ratio("CPU per update, `city` against a tenth of it", "city",
              lambda run: run["ns_per_update"] / run["tenth"]["ns_per_update"], "within 1.3, either way",
              lambda x: 1 / 1.3 <= x <= 1.3),
        ratio("CPU of `city` with a sampled field, against `city`", "city",
              lambda run: run["sampled"]["ns_per_client_tick"] / run["ns_per_client_tick"], "at most 1.5",
              lambda x: x <= 1.5),
        rewinding("150 ms", "shooter_far", 0.99),
        rewinding("150 ms with 5% loss", "shooter_lossy", 0.95),
    )


def brokers(figures: dict) -> str:
    def against_ambit(key: str) -> str:
        return spread([run[key] / run["ns_per_client_tick"] for run in figures["rounds"]["city"]])

    return table(("On `city`", "CPU, as a multiple of Ambit's"),
                 ("Redis", against_ambit("redis")), ("NATS", against_ambit("nats")))


def libsodium(figures):
    def median(scenario):
        return statistics.median(map(against_baseline, figures["libsodium"][scenario]))

    return (f"With libsodium instead, Ambit's CPU is {median('city'):.2f} times the baseline's on `city` and "
            f"{median('crowd'):.2f} times on `crowd`.")


def latency(figures):
    rounds = figures["latencies"]
    p99s_ms, stolen = [percentile(99, each) for each in rounds], [each["stolen_share"] for each in rounds]
    return (f"The median of {sum(len(each['latencies_ms']) for each in rounds):,} snapshots is "
            f"{percentile(50, *rounds):.1f} ms. The p99 of a single round ranges from {min(p99s_ms):.1f} to "
            f"{max(p99s_ms):.1f} ms.\nMeanwhile, the virtual machine's host took at most {max(stolen):.1%} of the "
            "cores' time.")


def scenarios(figures):
    names = {"city": "`city`", "threads": "`city`, 2 threads", "portable": "`city`, portable",
             "sampled": "`city`, a sampled field",
             "tenth": "A tenth of `city`", "scattered": "`city`, a tenth of the clients", "crowd": "`crowd`",
             "mixed": "`mixed`, slowed", "metro": "`metro`, slowed"}
    return table(
        ("Scenario", "Clients", "Entities held", "Ticks a second", "Updates a second",
         "Updates per client and tick", "µs per client and tick", "ns per update", "Bytes per update", "Peak MB"),
        *((name, f"{run['clients']:,}", f"{run['entities']:,}", f"{run['ticks_per_s']:.1f}",
           f"{run['updates_per_s'] / 1e6:.1f} million", f"{sizing.updates_per_client_tick(run):.0f}",
           f"{run['ns_per_client_tick'] / 1e3:.1f}",
           f"{run['ns_per_update']:.0f}", f"{run['bytes_per_update']:.2f}", f"{run['megabytes']:.0f}")
          for name, run in ((name, figures[key]) for key, name in names.items())),
    )


def shooter(figures):
    runs = [figures[key] for key in ("shooter", "shooter_far", "shooter_lossy")]
    rows = {"Down, kB/s for a player": "{down_kb_per_second:.1f}", "Up, kB/s for a player": "{up_kb_per_second:.1f}",
            "Joining, kB down": "{join_kb:.0f}", "Inputs delivered": "{inputs:,}", "Shots": "{shots}",
            "Targets rewound to within 3 cm": "{rewind_share_within_3_cm:.1%}",
            "Error in cm: median, p99, worst": "{rewind_median_cm:.2f}, {rewind_p99_cm:.2f}, {rewind_worst_cm:.2f}",
            "The gateway's share of a core": "{cores:.1%}"}
    return table(("One match", "No delay", "150 ms", "150 ms, 5% loss"),
                 *((name, *(cell.format(**{**run["generator"], **run}) for run in runs))
                   for name, cell in rows.items()))


def round_count(figures):
    count = len(figures["rounds"]["city"])
    return f"Each ratio on this page is the median of {count} rounds, with its range in brackets."


def threads(figures):
    two = figures["threads"]
    both_ms = two["ns_per_client_tick"] * two["clients"] / 1e6
    return (f"With two threads, a tick of `city` takes {both_ms:.0f} ms of CPU, of which the main thread spends "
            f"{two['main_thread_ms_per_tick']:.0f} ms.\nOnly the main thread can do {two['serial_share']:.0%} of the "
            f"work, so no number of threads takes a tick below {both_ms * two['serial_share']:.0f} ms.")


def unseen(figures):
    return table(
        ("Movers in the world", "Entities held", "Share of a core", "Peak MB"),
        *((movers, f"{run['entities']:,}", f"{run['cores']:.1%}", f"{run['megabytes']:.1f}")
          for movers, run in (("20,000", figures["small_world"]), ("200,000", figures["large_world"]))),
    )


def libraries(figures):
    rows = {"publish_ns": "Publishing 50,000 (move and commit), ns", "worker_bytes": "Memory in the worker, bytes",
            "decode_ns": "Receiving and decoding 1,000, ns", "interpolate_ns": "Interpolating 1,000, ns",
            "client_bytes": "Memory in the client, bytes"}
    return table(("For each entity", "`large`", "`compact`"),
                 *((name, *(f"{figures['libraries'][profile][key]:.0f}" for profile in ("large", "compact")))
                   for key, name in rows.items()))


def recorded_crowd(figures: dict) -> Optional[str]:
    if figures["crowd_trace"] is None:
        return None
    return f"One client that sees the whole crowd gets {figures['crowd_trace']:.2f} bytes per update, at 1 cm."


def plot(figures):
    """Ambit's median, and the others at their median ratios to it, as in the tables."""
    ambit = figures["city"]["ns_per_client_tick"]

    def beside(key):
        return ambit * statistics.median(run[key] / run["ns_per_client_tick"] for run in figures["rounds"]["city"])

    bars = [("Only sealing and sending", beside("baseline"), "#8a94a6"), ("Ambit, encrypted", ambit, "#1f7a5c"),
            ("Redis, plain text", beside("redis"), "#8a94a6"), ("NATS, plain text", beside("nats"), "#8a94a6")]
    scale = 380 / max(ns for _, ns, _ in bars)
    shapes = "".join(
        f'<text x="185" y="{63 + 32 * n}" text-anchor="end">{name}</text>'
        f'<rect x="195" y="{46 + 32 * n}" width="{ns * scale:.0f}" height="24" fill="{colour}"/>'
        f'<text x="{203 + ns * scale:.0f}" y="{63 + 32 * n}">{ns / 1e3:.1f}</text>\n'
        for n, (name, ns, colour) in enumerate(bars))
    return ('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 184" width="640" font-family="sans-serif" '
            'font-size="14" fill="#1c2330">\n<rect width="640" height="184" fill="#fff"/>\n<text x="12" y="26" '
            f'font-weight="bold">city: microseconds of CPU for each client and tick</text>\n{shapes}</svg>\n')


def write(measured):
    city = typical(measured["city"])
    figures = {**measured, "rounds": measured, "city": city, "crowd": typical(measured["crowd"]),
               "tenth": city["tenth"], "scattered": city["scattered"], "sampled": city["sampled"]}
    parts = {part.__name__: part(figures)
             for part in (targets, brokers, libsodium, latency, scenarios, threads, unseen, libraries, recorded_crowd,
                          shooter, round_count, sizing.prices, sizing.checks, sizing.example)}
    parts["machine"] = machine()
    for page in (DOCS / "performance.md", DOCS / "sizing.md"):
        fill(page, parts)
    (DOCS / "images").mkdir(exist_ok=True)
    (DOCS / "images/cpu.svg").write_text(plot(figures))
    print(parts["targets"], parts["shooter"], parts["brokers"], sep="\n\n")
