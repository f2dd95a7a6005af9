"""The benchmark's measurements. Each runs real programs on loopback and returns a dictionary of figures."""

import contextlib
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from harness import BIN, ROOT, SHARED, Gateway, Process, free_port, wait_for

WORKLOAD = {"world.resolution": 0.01, "world.rotation_bits": 8, "gateway.threads": 1, "gateway.overload_after": 0}
# Clients, bytes for each client and tick, and ticks. The bytes are 14 for each of 135 updates, and of 1,000.
BASELINES = {"city": (2000, 1890, 20), "crowd": (1000, 14000, 8)}
CROWD_TRACE = SHARED / "traces/crowd.csv"
SHOOTER = {"world.tick_rate": 60, "world.radius": 400, "world.rotation": "look", "world.rotation_bits": 10,
           "world.tiers": "50:2,100:4,200:6"}
SHOOTER_S = 15  # for 750 shots, whatever the length of the other measurements
SETTLE_S = 3  # after the joins, so that their allocations and bursts are not counted, and views fill their exit margins
QUICK_SETTLE_S = {"crowd": 1, "shooter": 1}  # their views have no movers in the margin


def baseline(scenario):
    """The cost of only sealing and sending, by the cheapest way to send."""
    return Process("ambit-bench-baseline", *BASELINES[scenario]).wait().last_json()


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def broker(name):
    port = free_port()
    program, *options = {
        "redis": ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--maxclients", 4096],
        "nats": ["nats-server", "--addr", "127.0.0.1", "--port", port],
    }[name]
    server = Process(shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin"), *options)
    try:
        wait_for(lambda: accepts(port), program)
        result = Process("ambit-bench-broker", name, port, server.popen.pid, 1, 30).wait().last_json()
    finally:
        server.stop(status=None)
    assert result["view_checks"] and not result["view_errors"], result
    return result


def thread_seconds(pid):
    """User and system CPU of each thread, the main one first."""
    tasks = sorted(Path(f"/proc/{pid}/task").iterdir(), key=lambda task: int(task.name))
    return [int((task / "schedstat").read_text().split()[0]) / 1e9 for task in tasks]


def stolen_seconds():
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


@contextlib.contextmanager
def preloaded_gateway(program, settings, preloads):
    """A gateway, and a function that reads how many allocations it has made, if "count-allocations" is preloaded."""
    modules = [str((BIN.parent / f"lib/libambit-{name}.so").resolve()) for name in preloads]
    with tempfile.NamedTemporaryFile() as counter:
        counter.truncate(8)
        env = {"LD_PRELOAD": ":".join(modules), "AMBIT_BENCH_COUNTER": counter.name}
        with contextlib.closing(Gateway(settings, program=program, env=env)) as gateway:
            gateway.wait_until_ready()
            for module in modules:  # the loader only warns
                assert module in Path(f"/proc/{gateway.popen.pid}/maps").read_text(), f"{module} is not loaded"
            yield gateway, lambda: int.from_bytes(Path(counter.name).read_bytes(), "little")


def slowed(speed):
    """The settings that keep a world's rules the same, counted in ticks, when it runs at that speed."""
    return {"world.tick_rate": 20 * speed, "world.linger": 1 / speed, "world.region_linger": 3 / speed}


def wait_for_joins(generator: Process) -> None:
    wait_for(lambda: "measuring" in generator.stderr or generator.popen.poll() is not None, "the joins", 300)


def load(scenario, seconds, *options, program="ambit-gateway", speed=1, settings=None,
         preloads=("count-allocations",), beside=contextlib.nullcontext):
    """`ambit load` against a fresh gateway, whose cost is taken over a window inside the measured time."""
    settings = {**WORKLOAD, **slowed(speed), **(settings or {})}
    with preloaded_gateway(program, settings, preloads) as (gateway, allocations):
        generator = Process("ambit", "load", "--dev", "--json", "--scenario", scenario, "--gateway", gateway.clients,
                            "--worker-gateway", gateway.workers, "--for", seconds + 600, "--speed", speed, *options)
        with contextlib.closing(generator):
            wait_for_joins(generator)
            with beside(gateway):
                time.sleep(QUICK_SETTLE_S.get(scenario, SETTLE_S) / speed)
                before = gateway.stats()
                cpu_before, allocated, start = thread_seconds(gateway.popen.pid), allocations(), time.monotonic()
                time.sleep(seconds)
                allocated = allocations() - allocated  # before the stats, which allocate
                after = gateway.stats()
                cpu = [now - then for now, then in zip(thread_seconds(gateway.popen.pid), cpu_before)]
                elapsed = time.monotonic() - start
            result = generator.stop(signal.SIGINT).last_json()
        megabytes = peak_megabytes(gateway.popen.pid)

    assert result["view_checks"] and not result["view_errors"], result
    sent = after["updates_sent_total"] - before["updates_sent_total"]
    updates = sent * result["payloads"] / (result["payloads"] + result["payloads_lost"])  # that arrived
    # The lesser of two counts, so that neither an idle fan-out nor views that grew during the run flatter the figure.
    client_ticks = min(updates / (result["measured_updates"] / result["snapshots"]),
                       (after["ticks_total"] - before["ticks_total"]) * after["clients"])
    ticks = client_ticks / after["clients"]
    return {
        "ns_per_client_tick": sum(cpu) * 1e9 / client_ticks,
        "ns_per_update": sum(cpu) * 1e9 / updates,
        "cores": sum(cpu) / elapsed,
        "main_thread_ms_per_tick": cpu[0] * 1e3 / ticks,
        # Threads share the clients evenly, so what the main thread does beyond the busiest other is serial.
        "serial_share": (cpu[0] - max(cpu[1:], default=0)) / sum(cpu),
        "ticks_per_s": ticks / elapsed,
        "updates_per_s": updates / elapsed,
        "bytes_per_update": (after["client_bytes_sent_total"] - before["client_bytes_sent_total"]) / sent,
        "worker_bytes_per_s": (after["worker_bytes_received_total"] - before["worker_bytes_received_total"]) / elapsed,
        "megabytes": megabytes,
        "allocations": allocated,
        "ticks": ticks,
        "clients": after["clients"],
        "entities": after["entities"],
        "generator": result,
    }


def shooter(round_trip_s, loss):
    return load("shooter", SHOOTER_S, "--round-trip", round_trip_s, "--loss", loss, settings=SHOOTER)


def crowd_trace(seconds):
    """Bytes per update for one client that sees all of the recorded crowd, at its true speed."""
    with contextlib.closing(Gateway(WORKLOAD)) as gateway:
        gateway.wait_until_ready()
        replay = Process("ambit", "replay", CROWD_TRACE, "--dev", "--gateway", gateway.workers,
                         "--from", 5, "--hold")
        watch = Process("ambit", "watch", "--dev", "--gateway", gateway.clients, "--json", "--at", "0,0,0",
                        "--radius", 50)
        with contextlib.closing(replay), contextlib.closing(watch):
            watch.wait_until(watch.last_json, "a view")
            before = gateway.stats()
            time.sleep(seconds)
            after = gateway.stats()
    sent, updates = (after[key] - before[key] for key in ("client_bytes_sent_total", "updates_sent_total"))
    return sent / updates


def libraries(*options):
    with contextlib.closing(Gateway({**WORKLOAD, "world.compact.profile": "compact"})) as gateway:
        gateway.wait_until_ready()
        return Process("ambit-bench-libraries", "--gateway", gateway.clients, "--worker-gateway",
                       gateway.workers, *options).wait(timeout_s=300).last_json()


def latencies():
    """From each commit of 100 ticks to each of 100 clients' polls, and what a virtual machine's host took meanwhile."""
    stolen, start = stolen_seconds(), time.monotonic()
    result = libraries("--latency")
    return {**result, "stolen_share": (stolen_seconds() - stolen) / (time.monotonic() - start) / os.cpu_count()}


@contextlib.contextmanager
def web_clients(gateway, count=100):
    subprocess.run([ROOT / "tests/web/run.sh"], check=True, stdout=subprocess.DEVNULL)
    clients = Process(shutil.which("node"), ROOT / "tests/bench/web_clients.mjs", gateway.http, count)
    with contextlib.closing(clients):
        clients.wait_for_log("all complete")
        yield


def poor_network(seconds):
    """Bytes per update at 2% loss and a round trip of 100 ms."""
    return load("city", seconds, "--clients", 100, "--round-trip", 0.1, "--loss", 0.02)["bytes_per_update"]


def unseen_world(movers, seconds):
    """A gateway's cost when its clients see part of the first 20,000 movers, and the rest are far away."""
    chance = random.Random(1)
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as table, contextlib.closing(Gateway(WORKLOAD)) as gateway:
        table.write("time,id,x,y,z\n")
        for n in range(movers):
            x, z = chance.uniform(-1300, 1300) + 10_000 * (n // 20_000), chance.uniform(-1300, 1300)
            table.write(f"0,{n + 1},{x:.2f},0,{z:.2f}\n100,{n + 1},{x + 300:.2f},0,{z + 400:.2f}\n")
        table.flush()
        gateway.wait_until_ready()
        with contextlib.ExitStack() as running:
            running.callback(Process("ambit", "replay", table.name, "--dev", "--gateway", gateway.workers).close)
            gateway.wait_for_stats(workers=1)
            for x in (-600, -200, 200, 600):
                running.callback(Process("ambit", "watch", "--dev", "--gateway", gateway.clients, "--at", f"{x},0,0",
                                         "--radius", 600).close)
            time.sleep(SETTLE_S)
            before = sum(thread_seconds(gateway.popen.pid))
            time.sleep(seconds)
            return {"cores": (sum(thread_seconds(gateway.popen.pid)) - before) / seconds,
                    "megabytes": peak_megabytes(gateway.popen.pid), "entities": gateway.stats()["entities"]}
