"""The benchmark of placement: four real gateways with it and without, a simulated fleet that grows, and the plan for
a million players that follows from them."""

import contextlib
import json
import math
import signal
import time
from typing import Callable

import measures
from harness import BIN, Gateway, Process
from pages import table
from sizing import LOAD, updates_per_client_tick

GATEWAYS, SCALE, ENTITIES, CLIENTS = 4, 0.5, 25_000, 1000
SORTED_AFTER_S = 30  # from the start of `ambit load`
MOST_ENTITIES, MOST_CLIENTS = 0.45, 0.32  # the targets, as parts of all
SIMULATED_PLAYERS_EACH = 64  # as many as a gateway samples, so that its entry in the roster has its full size
CITY_SIDE_M, CITY_CLIENTS = 4096, 2000


def four_gateways(placement: str, seconds: int) -> dict:
    with contextlib.ExitStack() as running:
        gateways = [running.enter_context(contextlib.closing(
            Gateway({**measures.WORKLOAD, "gateway.placement": placement}))) for _ in range(GATEWAYS)]
        addresses = [word for gateway in gateways for word in
                     ("--gateway", gateway.wait_until_ready().clients, "--worker-gateway", gateway.workers)]
        began = time.monotonic()
        generator = running.enter_context(contextlib.closing(
            Process("ambit", "load", "--dev", "--json", "--scenario", "city", "--scale", SCALE, *addresses)))
        measures.wait_for_joins(generator)
        time.sleep(max(measures.SETTLE_S, began + SORTED_AFTER_S - time.monotonic() if placement == "area" else 0))

        def read() -> tuple[list[dict], float, float]:
            return ([gateway.stats() for gateway in gateways],
                    sum(sum(measures.thread_seconds(gateway.popen.pid)) for gateway in gateways), time.monotonic())

        before, cpu_before, start = read()
        time.sleep(seconds)
        after, cpu_after, end = read()
        result = generator.stop(signal.SIGINT).last_json()
    assert result["view_checks"] and not result["view_errors"], result

    def rise(key: str) -> float:
        return sum(now[key] - then[key] for now, then in zip(after, before))

    ticking_s = rise("ticks_total") / GATEWAYS / 20  # less than the time that passed, if the generator ran slow
    return {"entities": [stats["entities"] for stats in before], "clients": [stats["clients"] for stats in before],
            "after_s": start - began, "cores": (cpu_after - cpu_before) / ticking_s,
            "worker_bytes_per_s": rise("worker_bytes_received_total") / ticking_s,
            "roster_bytes_per_s": rise("roster_bytes_received_total") / (end - start),
            "moves": sum(stats["clients_placed_total"] for stats in before), "generator": result}


def growth() -> list[dict]:
    run = Process(str(BIN.parent / "tests/scenarios_growth_test"),
                  env={"AMBIT_PLAYERS_EACH": str(SIMULATED_PLAYERS_EACH)})
    return [json.loads(line) for line in run.wait(timeout_s=600).stdout.splitlines() if line.startswith("{")]


def measure(seconds: int, step: Callable) -> dict:
    return {"off": step("four gateways without placement", four_gateways, "off", seconds),
            "area": step("four gateways with placement", four_gateways, "area", seconds),
            "city": step("city on one gateway", measures.load, "city", seconds),
            "growth": step("16 and 64 simulated gateways", growth)}


def placement(measured: dict, machine: str) -> str:
    runs = measured["off"], measured["area"]
    off, area = runs

    def row(name: str, show: Callable[[dict], str], remark: str = "") -> tuple:
        return name, *map(show, runs), remark

    def target(key: str, total: int, most: float) -> str:
        return f"At most {most:.0%}: {'met' if max(area[key]) <= most * total else '**missed**'}"

    def ratio(key: str) -> str:
        return f"{area[key] / off[key]:.2f} times"

    return table(
        ("Four gateways", "`placement = off`", f"`area`, {area['after_s']:.0f} s after the first login", ""),
        row("Most entities on one gateway", lambda run: f"{max(run['entities']) / ENTITIES:.0%}",
            target("entities", ENTITIES, MOST_ENTITIES)),
        row("Most clients on one gateway", lambda run: f"{max(run['clients']) / CLIENTS:.0%}",
            target("clients", CLIENTS, MOST_CLIENTS)),
        row("Busy cores of all four", lambda run: f"{run['cores']:.2f}", ratio("cores")),
        row("From the worker to all four", lambda run: f"{run['worker_bytes_per_s'] * 8 / 1e6:.0f} Mbit/s",
            ratio("worker_bytes_per_s")),
        row("Of that, the roster", lambda run: f"{run['roster_bytes_per_s'] * 8 / 1e6:.2f} Mbit/s"),
        row("Moves until then", lambda run: f"{run['moves']:,}"),
        row("Most moves of one player", lambda run: f"{run['generator']['most_resumes']}"),
        row("Wrong views", lambda run: f"{run['generator']['view_errors']} of {run['generator']['view_checks']:,}"),
    ) + f"\n\n{machine}"


def growing(measured: dict) -> str:
    runs = measured["growth"]

    def row(name: str, show: Callable[[dict], str]) -> tuple:
        return name, *map(show, runs)

    return table(
        row("Simulated", lambda run: f"{run['gateways']} gateways"),
        row("Workers; players", lambda run: f"{run['workers']}; {run['players']:,}"),
        row("Entities held, as a multiple of a square's: mean", lambda run: f"{run['held']:.2f}"),
        row("The same: most", lambda run: f"{run['most_held']:.2f}"),
        row("Most clients, as a multiple of the mean", lambda run: f"{run['most_clients']:.2f}"),
        row("Roster received by a gateway", lambda run: f"{run['roster_in'] / 1e3:.1f} kB/s"),
        row("Roster sent by a gateway", lambda run: f"{run['roster_out'] / 1e3:.1f} kB/s"),
        row("Moves of a player in a minute", lambda run: f"{run['moves']:.2f}"),
    ) + f"\n\nEach gateway's square is {runs[-1]['side_m']:,} m wide."


def million(measured: dict) -> str:
    """Each gateway costs what `city` does, and also holds a border as wide as that of the largest simulated fleet."""
    city, off, area, grown = measured["city"], measured["off"], measured["area"], measured["growth"][-1]
    gateways = 1_000_000 // CITY_CLIENTS
    border_m = (math.sqrt(grown["held"]) - 1) * grown["side_m"] / 2
    held = (1 + 2 * border_m / CITY_SIDE_M) ** 2
    cores_per_entity = max(0, off["cores"] - area["cores"]) / (sum(off["entities"]) - sum(area["entities"]))
    busy = city["ns_per_client_tick"] * 20 * CITY_CLIENTS / 1e9 + (held - 1) * city["entities"] * cores_per_entity
    cores = math.ceil(busy / LOAD)
    megabytes = city["megabytes"] * held / LOAD
    client_bits = (updates_per_client_tick(city) * city["bytes_per_update"] + 28) * 20 * 8 * CITY_CLIENTS
    link_bits = city["worker_bytes_per_s"] / city["ticks_per_s"] * 20 * 8 * held
    entities = city["entities"] * held
    return table(
        ("Calculated", f"One gateway, {CITY_CLIENTS:,} clients", f"{gateways} gateways"),
        (f"Entities held, with a border of {border_m:.0f} m", f"{round(entities, -3):,.0f}",
         f"{entities * gateways / 1e6:.0f} million"),
        ("Busy cores", f"{busy:.2f}", f"{busy * gateways:,.0f}"),
        ("Whole cores, at most half busy", f"{cores}", f"{cores * gateways:,}"),
        ("Memory, with as much again to spare", f"{megabytes:.0f} MB", f"{megabytes * gateways / 1e3:.0f} GB"),
        ("To clients, with IP headers", f"{client_bits / 1e6:.0f} Mbit/s",
         f"{client_bits * gateways / 1e9:.0f} Gbit/s"),
        ("From workers", f"{link_bits / 1e6:.0f} Mbit/s", f"{link_bits * gateways / 1e9:.0f} Gbit/s"),
        (f"Of that, the roster, in pools of {grown['gateways']}", f"{grown['roster_in'] * 8 / 1e6:.2f} Mbit/s",
         f"{grown['roster_in'] * 8 * gateways / 1e9:.2f} Gbit/s"),
    )


def report(measured: dict, machine: str) -> dict[str, str]:
    return {"placement": placement(measured, machine), "growth": growing(measured), "million": million(measured)}
