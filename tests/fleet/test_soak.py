"""3 gateways, 4 workers and about 50 players under churn, for AMBIT_SOAK_S seconds; soak.sh sets that.

A round makes each kind of change, stops the world, and compares each view with brute force. The first gateway,
worker and party live throughout: their memory and descriptors must stay level, and the gateway must end empty.
"""

import itertools
import os
import random
import signal
import time
from dataclasses import dataclass

from harness import Gateway, Process, ProgramTest
from parties import PROGRAMS, ask, has_web_client, players_program
from world import Clock, Referee, first_unborn_mayfly, living_mayflies

DURATION_S = float(os.environ.get("AMBIT_SOAK_S", "0"))

PARTY_SIZE, TIMEOUT_S = 8, 2
GONE_AFTER_S = 15  # several times a vanished player's timeout, the seat's grace and the worker's grace together
WARM_UP_S = 300  # buffers grow to their working size, so a shorter run only prints its memory
ALLOWED_GROWTH_BYTES = 1 << 20  # of resident memory, over the second half
SETTINGS = {"gateway.threads": 1, "gateway.overload_after": 0, "world.worker_grace": 1, "world.region_linger": 0.5}
EMPTY = dict.fromkeys(("clients", "websocket_clients", "udp_handshakes", "instances", "regions", "entities"), 0)
NEVER_REFUSED = ("memory", "worker_protocol", "worker_slow", "client_protocol", "client_slow", "client_rate",
                 "entity_value", "entity_family", "entity_limit")


@dataclass
class Party:
    process: Process
    world: str
    players: range

    def views(self):
        return ask(self.process, signal.SIGUSR2)["views"]


class SoakTest(ProgramTest):
    def setUp(self):
        self.has_web_client = has_web_client()
        self.chance = random.Random(int(os.environ.get("AMBIT_SEED", "1")))
        self.clock = Clock(self.write("clock", ""))
        self.gateways, self.workers, self.parties = [], [], []
        self.addCleanup(self.close_all)
        self.gateways += (Gateway(SETTINGS).wait_until_ready() for _ in range(3))
        self.workers += map(self.start_worker, range(4))
        self.wait_for_links()
        self.player_ids = itertools.count(1, PARTY_SIZE)
        self.departed = []  # (when, party)
        self.first_sure_mayfly = 0  # earlier ones may have died with their worker
        self.views_checked = 0

    def close_all(self):
        for process in (*self.gateways, *self.workers, *(party.process for party in self.parties)):
            self.adopt(process)

    def start_worker(self, number):
        addresses = ",".join(gateway.workers for gateway in self.gateways)
        return Process(PROGRAMS / "fleet-worker", addresses, number, self.clock.file, "mayflies")

    def wait_for_links(self):
        for gateway in self.gateways:
            gateway.wait_for_stats(workers=len(self.workers))

    def end(self, process):
        """Kindly or not."""
        self.chance.choice((process.stop, process.kill))()
        process.close()

    # The changes

    def join(self, world="default", over_websocket=False):
        first = next(self.player_ids)
        orders = [",".join(gateway.clients for gateway in order) for order in itertools.permutations(self.gateways)]
        program = players_program(over_websocket and self.has_web_client, self.gateways[0])
        process = Process(*program, world, first, PARTY_SIZE, TIMEOUT_S, *orders)
        self.parties.append(Party(process, world, range(first, first + PARTY_SIZE)))
        process.wait_for_log("started")

    def join_a_new_instance(self):
        self.join(f"default/{self.chance.getrandbits(32)}")

    def join_over_websocket(self):
        self.join(over_websocket=True)

    def leave_or_vanish(self):
        if len(self.parties) > 5:
            party = self.parties.pop(self.chance.randrange(2, len(self.parties)))
            self.end(party.process)
            self.departed.append((time.monotonic(), party))

    def stall_somebody(self):
        """For long enough, at times, that connections time out and players resume."""
        processes = self.chance.choice(([party.process for party in self.parties], self.gateways, self.workers))
        with self.chance.choice(processes).frozen():
            time.sleep(self.chance.uniform(0, 1.5 * TIMEOUT_S))

    def restart_a_gateway(self):
        number = self.chance.randrange(1, len(self.gateways))
        self.end(self.gateways[number])
        self.gateways[number] = Gateway(self.gateways[number].settings).wait_until_ready()

    def restart_a_worker(self):
        number = self.chance.randrange(1, len(self.workers))
        self.end(self.workers[number])
        self.workers[number] = self.start_worker(number)
        self.workers[number].wait_for_log("linked")
        self.wait_for_links()
        self.first_sure_mayfly = first_unborn_mayfly(self.clock.now_s())

    # The checks

    def referee(self, party):
        def players_of(parties):
            return [player for other in parties if other.world == party.world for player in other.players]

        time_s = self.clock.now_s()
        mayflies = living_mayflies(time_s) if party.world == "default" else ()
        doubtful = players_of(other for _, other in self.departed) + [m for m in mayflies if m < self.first_sure_mayfly]
        return Referee(time_s, party.players, [*players_of(self.parties), *mayflies], doubtful)

    def assert_views_become_right(self):
        self.departed = [(when, party) for when, party in self.departed if when > time.monotonic() - GONE_AFTER_S]
        for party in self.parties:
            referee, faults = self.referee(party), []

            def are_right():
                views = party.views()
                faults[:] = referee.faults(views)
                time.sleep(0.3 if faults else 0)
                return not faults

            party.process.wait_until(are_right, lambda: f"the end of {len(faults)} faults, such as {faults[:8]},")
            self.views_checked += PARTY_SIZE

    def play_round(self, number):
        """Returns how long the views took to be right once the world had stopped."""
        third_join = self.join if number % 4 else self.join_over_websocket  # starting Node is most of the cost
        changes = [self.join, self.join_a_new_instance, third_join, *[self.leave_or_vanish] * 3,
                   self.stall_somebody, self.restart_a_gateway, self.restart_a_worker]
        self.clock.go()
        for change in self.chance.sample(changes, len(changes)):
            change()
            time.sleep(0.8 if DURATION_S else 0.1)
        self.clock.stop()
        stopped_s = time.monotonic()
        self.assert_views_become_right()
        return time.monotonic() - stopped_s

    def assert_memory_is_level(self, name, process, samples):
        half, end = max(samples[:(len(samples) + 1) // 2]), max(samples)
        print(f"{name}: at most {half / 1e6:.1f} MB resident in the first half, and {end / 1e6:.1f} MB in all")
        if DURATION_S >= 2 * WARM_UP_S and not process.is_sanitized:
            self.assertLessEqual(end - half, ALLOWED_GROWTH_BYTES, name)

    def test_views_stay_right_and_resources_level_under_churn(self):
        gateway, worker = self.gateways[0], self.workers[0]
        idle_descriptors = [min(process.descriptors() for _ in range(100)) for process in (gateway, worker)]
        self.join()
        self.join_over_websocket()
        self.join()
        veterans = {"gateway": gateway, "worker": worker, "players": self.parties[0].process}
        resident = {name: [] for name in veterans}
        started_s = time.monotonic()
        for number in itertools.count(1):
            settling_s = self.play_round(number)
            for name, process in veterans.items():
                resident[name].append(process.memory_bytes())
            print(f"round {number}, {time.monotonic() - started_s:.0f} s: right in {settling_s:.1f} s;",
                  ", ".join(f"{name} {samples[-1] // 1024} KiB" for name, samples in resident.items()), flush=True)
            if time.monotonic() - started_s >= DURATION_S:
                break

        for name, process in veterans.items():
            self.assert_memory_is_level(name, process, resident[name])
        players = veterans["players"]
        players.wait_until(lambda: players.descriptors() <= 3 + PARTY_SIZE, "one socket for each player")
        for party in self.parties:
            party.process.stop()
        gateway.wait_for_stats(**EMPTY)
        for process, idle in zip((gateway, worker), idle_descriptors):
            process.wait_until(lambda: process.descriptors() <= idle, f"{idle} descriptors")
        stats = gateway.stats()
        self.assertEqual([reason for reason in NEVER_REFUSED if stats["refusals"][reason]], [])
        totals = ("clients_joined", "clients_resumed", "workers_lost", "handovers", "enters_sent", "updates_sent")
        print(f"{self.views_checked} views were right; the first gateway counted",
              ", ".join(f"{stats[f'{name}_total']} {name}" for name in totals))
