"""SIGHUP gives a running gateway the settings of its file."""

import re
import signal

from harness import ProgramTest

TWO_MOVERS = "time,id,x,y,z\n0,1,10,0,0\n0,2,300,0,0\n"


class ReloadTest(ProgramTest):
    def serve(self, text):
        self.file = self.write("gateway.ini", text)
        return self.gateway({}, "--config", self.file)

    def reload(self, gateway, text):
        """Returns what the reload has logged."""
        start = len(gateway.stderr)
        self.file.write_text(text)
        gateway.popen.send_signal(signal.SIGHUP)
        gateway.wait_until(lambda: "reloaded" in gateway.stderr[start:], "a reload")
        return gateway.stderr[start:]

    def test_a_connected_client_sees_what_the_new_settings_allow(self):
        gateway = self.serve("[world]\nmax_visible = 1\n")
        self.start("ambit", "replay", self.write("table.csv", TWO_MOVERS), "--gateway", gateway.workers, "--dev",
                   "--hold")
        watcher = self.start("ambit", "watch", "--json", "--at", "0,0,0", "--radius", 400, "--gateway",
                             gateway.clients, "--wait", 60, "--dev")

        def sees(*ids):
            view = watcher.last_json()
            return view and sorted(entity["id"] for entity in view["entities"]) == list(ids)

        watcher.wait_until(lambda: sees(1), "the near entity")
        self.assertIn("world.max_visible has its new value", self.reload(gateway, ""))
        watcher.wait_until(lambda: sees(1, 2), "both entities")
        self.reload(gateway, "[world]\nmax_visible = 1\n")
        watcher.wait_until(lambda: sees(1), "the cap")
        gateway.wait_for_stats(clients_joined_total=1)

    def test_the_log_names_each_change_that_needs_a_restart_and_the_rest_is_taken(self):
        gateway = self.serve("[world.old]\n[world.arena]\nedge = 32\n")
        text = ("[listen]\npublic = 127.0.0.1:9\n[limits]\nclients = 77\n[world.fresh]\n"
                "[world.arena]\nedge = 16\ntick_rate = 60\ntiers = 60:2\n")
        for taken in (3, 0):
            log = self.reload(gateway, text)
            self.assertEqual(re.findall(r"(\S+) has changed, but needs a restart", log),
                             ["listen.public", "world.arena.edge", "world.arena.tick_rate"])
            self.assertIn("the world old has been removed", log)
            self.assertIn(f"{taken} changed, 4 left for a restart", log)
        stats = gateway.stats()
        self.assertEqual(stats["limit_clients"], 77)
        self.assertEqual({world["name"]: world["tick_rate"] for world in stats["worlds"]},
                         {"default": 20, "old": 20, "arena": 20, "fresh": 20})

    def test_a_file_with_a_mistake_changes_nothing(self):
        gateway = self.serve("[limits]\nclients = 50\n")
        log = self.reload(gateway, "[limits]\nclients = 60\n[world]\nradius = 5000\n")
        self.assertRegex(log, "nothing was reloaded: .*gateway.ini:4: world.radius is 5000")
        self.assertEqual(gateway.stats()["limit_clients"], 50)
        self.assertIn("0 changed, 0 left", self.reload(gateway, "[limits]\nclients = 50\n"))
