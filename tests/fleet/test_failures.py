"""3 gateways found through DNS, 4 workers and 300 clients, as real processes, through restarts, kills and
partitions. After each the world stops: every view must be right, and every numbered input, message and event must
be accounted for (audit.py). Gaps are printed. They depend on what else the machine does, so those of planned changes
are judged only if AMBIT_MAX_GAP_S is set."""

import contextlib
import itertools
import os
import signal
import time

from audit import Audit
from harness import Gateway, ProgramTest
from network import NAME, Dns, cut_off, leave_the_machines_network
from parties import PROGRAMS, ask, has_web_client, players_program
from world import CREATURES, PLAYERS, Clock, Referee, partner, quadrant

PUBLIC_IPS = ["127.0.1.1", "127.0.1.2", "127.0.1.3"]
QUADRANTS = range(4)
WEB_PLAYERS = 6  # one for each order of the gateways; Node falls behind with many more on a busy machine


def ip(address):
    return address.split(":")[0]


class FleetTest(ProgramTest):
    def setUp(self):
        leave_the_machines_network()
        self.clock = Clock(self.write("clock", ""))
        self.audit = Audit(self.clock.file.parent)
        self.dns = self.adopt(Dns(self.clock.file.parent))
        self.private_ips = (f"127.0.2.{n}" for n in itertools.count(1))
        self.public_ips = dict(enumerate(PUBLIC_IPS))
        self.gateways = {}
        for number in range(len(PUBLIC_IPS)):
            self.start_gateway(number)
        self.workers = [self.start_worker(n, [e for e in CREATURES if quadrant(e, 0) == n]) for n in QUADRANTS]
        self.wait_for_links()

        self.parties = [self.start_party(PLAYERS[:-WEB_PLAYERS], False),
                        self.start_party(PLAYERS[-WEB_PLAYERS:], has_web_client())]
        self.players = self.parties[0]
        self.reports = []

    def tearDown(self):
        """Before the servers that started after them, or the players would ask for tokens that nobody gives."""
        for party in self.parties:
            party.stop()

    def start_party(self, players, over_websocket):
        orders = [",".join(f"{host}:7400" for host in order) for order in itertools.permutations(PUBLIC_IPS)]
        env = {**self.audit.env, "FLEET_PARTNERS": " ".join(str(partner(player)) for player in players)}
        party = self.start(*players_program(over_websocket, self.gateways[0]), "default", players[0], len(players), 10,
                           *orders, env=env)
        party.wait_for_log("started")
        return party

    def start_gateway(self, number, ready_timeout_s=0):
        """Like a pod, it keeps its public address and gets a new private one, which only DNS tells."""
        self.gateways[number] = self.adopt(Gateway({
            "listen.clients": f"{self.public_ips[number]}:7400",
            "listen.workers": f"{next(self.private_ips)}:7401",
            "gateway.threads": 1,
            "gateway.overload_after": 0,  # the machine may be busy with other tests
            "gateway.ready_timeout": ready_timeout_s,
        }))
        self.dns.publish([ip(gateway.workers) for gateway in self.gateways.values()])
        self.gateways[number].wait_until_ready()

    def start_worker(self, number, creatures):
        return self.start(PROGRAMS / "fleet-worker", f"{NAME}:7401", number, self.clock.file, *creatures,
                          env=self.audit.env)

    def wait_for_links(self):
        for gateway in self.gateways.values():
            gateway.wait_for_stats(workers=len(QUADRANTS))

    def ask_players(self, request=signal.SIGHUP):
        reports = [ask(party, request) for party in self.parties]
        self.reports += reports
        return reports

    def wait_until_all_play(self):
        since_s = time.monotonic() + 0.3  # past whatever was already on its way
        self.players.wait_until(lambda: all(report["oldest_update_s"] > since_s for report in self.ask_players()),
                                "every avatar to move")

    def assert_views_become_right(self):
        referee, faults = Referee(self.clock.now_s()), []

        def are_right():
            reports = self.ask_players(signal.SIGUSR2)
            faults[:] = referee.faults([view for report in reports for view in report["views"]])
            time.sleep(0.5 if faults else 0)
            return not faults

        self.players.wait_until(are_right, lambda: f"the end of {len(faults)} faults, such as {faults[:8]},")

    def assert_all_is_delivered(self):
        def is_settled():
            time.sleep(0.2)
            return self.audit.settle()

        self.ask_players()  # each party answers once it has sent its last
        self.players.wait_until(is_settled, self.audit.describe_owed)
        print(f"    {self.audit.close_phase()}", flush=True)

    @contextlib.contextmanager
    def phase(self, name):
        """Yields a dictionary, which afterwards holds what the players went through."""
        self.clock.go()
        self.wait_until_all_play()
        self.reports, totals = [], {}
        with self.audit.traffic():
            self.wait_until_all_play()
            yield totals
            self.wait_for_links()
            self.wait_until_all_play()
        totals.update({key: sum(r[key] for r in self.reports) for key in ("resumes", "logins", "avatar_leaves")})
        gap_s = max(report["longest_gap_s"] for report in self.reports)
        print(f"{name}: longest gap {gap_s * 1000:.0f} ms, {totals}", flush=True)
        totals["longest_gap_s"] = gap_s
        self.assert_all_is_delivered()
        self.clock.stop()
        self.assert_views_become_right()

    def assert_unnoticed(self, totals):
        self.assertEqual((totals["logins"], totals["avatar_leaves"]), (0, 0), [p.stderr[-2000:] for p in self.parties])

    def assert_gapless(self, totals):
        self.assert_unnoticed(totals)
        self.assertLessEqual(totals["longest_gap_s"], float(os.environ.get("AMBIT_MAX_GAP_S", "inf")))

    def busiest_gateway(self):
        return max(self.gateways, key=lambda number: self.gateways[number].stats()["clients"])

    def handovers(self):
        return sum(worker.last_json()["taken"] for worker in self.workers)

    def hand_over(self):
        with self.phase("handovers alone") as totals:
            enough = self.handovers() + 30
            self.players.wait_until(lambda: self.handovers() >= enough, "handovers")
        self.assert_unnoticed(totals)

    def replace_every_gateway(self):
        """Afterwards no address in any player's login leads anywhere. Only /readyz says when to go on."""
        with self.phase("every gateway replaced at a new address") as totals:
            for old in list(self.gateways):
                new = len(self.public_ips)
                self.public_ips[new] = f"127.0.3.{new}"
                self.start_gateway(new, ready_timeout_s=600)
                self.gateways.pop(old).stop()
        self.assert_gapless(totals)
        self.assertGreaterEqual(totals["resumes"], len(PLAYERS))

    def kill_a_gateway(self):
        with self.phase("kill -9 of a gateway") as totals:
            number = self.busiest_gateway()
            self.gateways[number].kill()
            self.wait_until_all_play()
            self.start_gateway(number)
        self.assert_unnoticed(totals)

    def stall_a_gateway(self):
        """It wakes with old packets in its socket, after its clients have sent the same again elsewhere."""
        with self.phase("a gateway stalled") as totals, self.gateways[self.busiest_gateway()].frozen():
            self.wait_until_all_play()
        self.assert_unnoticed(totals)

    def kill_a_worker(self):
        with self.phase("kill -9 of a worker, restarted at once"):
            victim = self.workers.pop().stop(signal.SIGUSR1, -signal.SIGKILL)
            for gateway in self.gateways.values():
                gateway.wait_for_stats(workers=len(self.workers))
            # This also takes in any that are between two survivors just now. Epochs must settle those.
            lost = set(CREATURES).difference(*(worker.last_json()["holds"] for worker in self.workers))
            self.audit.note_death(victim.popen.pid, lost)
            self.workers.append(self.start_worker(len(self.workers), lost))

    def replace_every_worker(self):
        """All at once, so that entities cross borders between workers that are coming and going."""
        with self.phase("every worker replaced by a new one") as totals:
            old, self.workers = self.workers, [self.start_worker(f"{number}-new", []) for number in QUADRANTS]
            for gateway in self.gateways.values():
                gateway.wait_for_stats(workers=2 * len(QUADRANTS))
            for worker in old:
                worker.popen.send_signal(signal.SIGHUP)
            for worker in old:
                self.assertEqual(worker.wait().last_json()["holds"], [])
        self.assert_gapless(totals)

    def isolate_a_gateway(self):
        gateway = self.gateways[self.busiest_gateway()]
        with self.phase("a gateway cut off from everything") as totals:
            with cut_off(ip(gateway.clients), ip(gateway.workers)):
                gateway.wait_for_stats(workers=0)
        self.assert_unnoticed(totals)

    def part_a_gateway_from_the_workers(self):
        gateway = self.gateways[self.busiest_gateway()]
        with self.phase("a gateway cut off from the workers") as totals, cut_off(ip(gateway.workers)):
            gateway.wait_for_stats(workers=0)
            self.wait_until_all_play()
        self.assert_unnoticed(totals)

    def test_views_are_right_and_all_is_delivered_through_each_failure(self):
        self.hand_over()
        self.kill_a_worker()
        self.replace_every_gateway()
        self.replace_every_worker()
        self.kill_a_gateway()
        self.stall_a_gateway()
        self.isolate_a_gateway()
        self.part_a_gateway_from_the_workers()
        held = sorted(entity for worker in self.workers for entity in worker.last_json()["holds"])
        self.assertEqual(held, [*PLAYERS, *CREATURES], "each entity must have exactly one worker")
