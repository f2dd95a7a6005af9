"""`ambit load` on a fleet of real gateways, which sort its clients by area."""

import signal

from harness import PATIENCE_S, ProgramTest

ENTITIES, CLIENTS = 2000, 80


class Placement(ProgramTest):
    def test_clients_log_in_at_random_and_their_views_stay_right_while_they_are_sorted(self):
        gateways = [self.gateway({"gateway.threads": 1, "gateway.overload_after": 0}) for _ in range(2)]
        addresses = [word for each in gateways
                     for word in ("--gateway", each.clients, "--worker-gateway", each.workers)]
        load = self.start("ambit", "load", "--dev", "--json", "--wait", PATIENCE_S, "--scenario", "city",
                          "--entities", ENTITIES, "--clients", CLIENTS, *addresses)
        load.wait_for_log("measuring")
        self.assertGreater(min(each.stats()["clients_joined_total"] for each in gateways), CLIENTS / 4)

        def is_sorted():
            stats = [each.stats() for each in gateways]
            return (sum(each["clients_resumed_total"] for each in stats) > CLIENTS / 4 and
                    all(each["entities"] < 0.95 * ENTITIES and each["clients"] > CLIENTS / 3 for each in stats))

        load.wait_until(is_sorted, "two areas")
        outcome = load.stop(signal.SIGINT).last_json()
        self.assertEqual((outcome["clients"], outcome["view_errors"]), (CLIENTS, 0))
        self.assertGreater(outcome["most_resumes"], 0)
