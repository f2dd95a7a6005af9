"""A few of the fleet tests' players and their workers, with the same audit of all that they send and see."""

import contextlib
import signal
import time

from audit import Audit
from harness import wait_for
from parties import PROGRAMS, ask
from world import Clock, Referee, partner, quadrant

PLAYERS = range(1, 7)
PARTNERS = [partner(player) for player in PLAYERS]
WORKERS = 4
TIMEOUT_S = 60  # an emulated machine stalls for seconds


class Game:
    def __init__(self, test, gateways):
        """Starts the workers, which dial `gateways`."""
        self.test, self.clock = test, Clock(test.write("clock", ""))
        self.audit = Audit(self.clock.file.parent, PLAYERS)
        for number in range(WORKERS):
            creatures = {creature for creature in PARTNERS if quadrant(creature, 0) == number}
            test.start(PROGRAMS / "fleet-worker", gateways, number, self.clock.file, *creatures, env=self.audit.env)

    def log_in(self, gateways):
        env = {**self.audit.env, "FLEET_PARTNERS": " ".join(map(str, PARTNERS))}
        self.players = self.test.start(PROGRAMS / "fleet-players", "default", PLAYERS[0], len(PLAYERS), TIMEOUT_S,
                                       gateways, env=env)
        self.players.wait_for_log("started")

    def report(self, request=signal.SIGHUP):
        self.reports.append(ask(self.players, request))
        return self.reports[-1]

    def wait_until_all_play(self):
        since_s = time.monotonic() + 1
        wait_for(lambda: self.report()["oldest_update_s"] > since_s, "every avatar to move", period_s=0.5)

    @contextlib.contextmanager
    def unharmed_by(self, name):
        """Somebody must change gateways in it. Nobody may need a token, lose anything, or end with a wrong view."""
        self.reports = []
        self.clock.go()
        self.wait_until_all_play()
        self.reports, started_s = [], time.monotonic()
        with self.audit.traffic():
            self.wait_until_all_play()
            yield
            self.wait_until_all_play()
        totals = {key: sum(report[key] for report in self.reports) for key in ("resumes", "logins", "avatar_leaves")}
        gap_s = max(report["longest_gap_s"] for report in self.reports)
        print(f"{name}, in {time.monotonic() - started_s:.0f} s: longest gap {gap_s:.2f} s, {totals}", flush=True)
        self.test.assertEqual((totals["logins"], totals["avatar_leaves"]), (0, 0), self.players.stderr[-2000:])
        self.test.assertGreater(totals["resumes"], 0)

        self.report()  # the players answer once they have sent their last
        wait_for(self.audit.settle, self.audit.describe_owed, TIMEOUT_S, period_s=0.5)
        print(f"    {self.audit.close_phase()}", flush=True)

        self.clock.stop()
        referee = Referee(self.clock.now_s(), PLAYERS, set(PARTNERS))

        def faults():
            return list(referee.faults(self.report(signal.SIGUSR2)["views"]))

        wait_for(lambda: not faults(), lambda: f"the end of {faults()[:8]}", TIMEOUT_S, period_s=0.5)
