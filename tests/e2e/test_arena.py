"""The arena example, played through a real gateway on one worker and on two."""

import fcntl
import math
import os
import pty
import select
import signal
import struct
import subprocess
import termios

from arena_players import BLUE, FIGHTER, RED, VEHICLE, PlayerTest
from harness import BIN, PATIENCE_S, ROOT, wait_for

WEST_VEHICLE = 2**63 + 1000
WEST_VEHICLE_AT = (-10, 14)
WEST_CRATE = WEST_VEHICLE + 1


class ArenaTest(PlayerTest):
    def arena(self, *sides, bots=0):
        gateway = self.gateway()
        self.workers = [
            self.start("ambit-arena-worker", "--dev", "--gateway", gateway.workers, "--bots", bots, *side)
            for side in [("--side", side) for side in sides] or [()]
        ]
        for worker in self.workers if sides else ():  # on SIGTERM one would retire, which may take a minute
            self.addCleanup(lambda worker=worker: worker.finished or worker.stop(signal.SIGINT))
        gateway.wait_for_stats(workers=len(self.workers))
        for worker in self.workers if sides else ():
            worker.wait_for_log("looking across the border")
        return gateway

    def assert_hits_a_walker_where_it_is_drawn(self, gateway):
        """In the round trip alone the walker goes 0.9 m, which is more than its radius."""
        shooter = self.player(gateway, 1, RED, -12, 1, options=("--round-trip", 0.15))
        walker = self.player(gateway, 2, BLUE, 12, -8)
        shooter.until_sees(walker.id)
        walker.begin(*["go 12 12", "go 12 -12"] * 20)
        shooter.until(lambda: any(drawn["at"][1] > -7 for drawn in shooter.ever_drawn(walker.id)), "a walk")
        shooter.do(*["shoot 2"] * 3)
        shooter.until(lambda: len(shooter.report["shots"]) == 3, "three shots")
        self.assertEqual(shooter.report["shots"], [{"shooter": 1, "victim": 2}] * 3)
        walker.until_sees(walker.id, health=25)
        self.assertGreaterEqual(shooter.report["round_trip_s"], 0.14)


class OneWorker(ArenaTest):
    def test_all_see_a_shot_the_team_sees_the_wound_and_only_the_owner_sees_the_bag(self):
        gateway = self.arena()
        shooter = self.player(gateway, 1, RED, -5, 1)
        victim = self.player(gateway, 2, BLUE, 5, 1)
        mate = self.player(gateway, 3, BLUE, 5, 8)
        for player in shooter, victim, mate:
            player.until_sees(victim.id, at=(5, 1), team=BLUE)
            player.until_sees(shooter.id, at=(-5, 1), team=RED)

        shooter.do("fire 5 1", "fire -5 20")
        for player in shooter, victim, mate:
            shots = [{"shooter": 1, "victim": 2}, {"shooter": 1, "victim": 0}]
            player.until(lambda: player.report["shots"] == shots, "a hit and a miss")
        shooter.until_sees(shooter.id, health=100, ammo=18)
        mate.until_sees(victim.id, health=75)
        victim.until_sees(victim.id, health=75, ammo=20, medkits=1)

        victim.do("heal")
        victim.until_sees(victim.id, health=100, medkits=0)
        mate.until_sees(victim.id, health=100)
        self.assertEqual(shooter.fields_ever_seen(victim.id), {"team"})
        self.assertEqual(mate.fields_ever_seen(victim.id), {"team", "health"})

    def test_four_hits_send_an_enemy_to_its_base_and_spare_a_team_mate_in_the_way(self):
        gateway = self.arena()
        shooter = self.player(gateway, 1, RED, -5, 1)
        mate = self.player(gateway, 3, RED, 0, 1)
        victim = self.player(gateway, 4, BLUE, 5, 1)
        for other in mate, victim:
            shooter.until_sees(other.id)
        shooter.do(*["fire 5 1"] * 4)
        for player in shooter, mate, victim:
            player.until(lambda: player.report["kills"] == [{"shooter": 1, "victim": 4}], "the kill")
        victim.until_sees(victim.id, at=(44, 0), health=100)
        victim.until(lambda: victim.report["predicted"] == [44, 0], "a corrected prediction")
        self.assertEqual(victim.report["corrections"], 1)
        self.assertEqual({seen["health"] for seen in shooter.ever_seen(mate.id)}, {100})

    def test_a_player_cannot_claim_a_hit_as_another_worker_does(self):
        gateway = self.arena()
        cheat = self.player(gateway, 1, RED, -5, 1)
        victim = self.player(gateway, 2, BLUE, 5, 1)
        cheat.until_sees(victim.id)
        victim.until_sees(cheat.id)
        victim.do("fire -5 1")
        cheat.until_sees(cheat.id, health=75)
        cheat.do("message 2 0201", "heal")  # in order, so the medkit proves that both arrived
        cheat.until_sees(cheat.id, health=100)
        victim.do("wait 2")
        self.assertEqual(victim.seen(victim.id)["health"], 100)

    def test_prediction_runs_ahead_of_the_view_and_is_never_corrected(self):
        player = self.player(self.arena(), 1, RED, -20, -7)
        player.do("go -24 -10")
        player.until_sees(player.id, at=(-24, -10), medkits=2)
        player.until_sees(WEST_CRATE, at=(-24, 10))
        leads = [next(seen["at"][0] for seen in line["entities"] if seen["id"] == 1) - line["predicted"][0]
                 for line in player.process.json_lines()]
        self.assertGreater(max(leads), 0.2)
        self.assertEqual(player.report["corrections"], 0)

    def test_prediction_is_never_corrected_at_a_round_trip_of_150_ms_with_loss(self):
        player = self.player(self.arena(), 1, RED, -20, -7, options=("--round-trip", 0.15, "--loss", 0.1))
        player.do("go -14 -7", "go -14 -3")
        player.until(lambda: player.report["loss"] > 0, "a lost packet")
        leads = [line["predicted"][0] - next(seen["at"][0] for seen in line["entities"] if seen["id"] == 1)
                 for line in player.process.json_lines()]
        self.assertGreater(max(leads), 0.85)
        self.assertEqual(player.report["corrections"], 0)

    def test_a_shot_at_where_a_walker_is_drawn_hits_at_a_round_trip_of_150_ms(self):
        self.assert_hits_a_walker_where_it_is_drawn(self.arena())

    def test_legs_are_drawn_in_step_with_the_walk_and_close_at_its_end(self):
        gateway = self.arena()
        walker, watcher = self.player(gateway, 1, RED, -20, 1), self.player(gateway, 2, BLUE, -20, 5)
        watcher.until_sees(walker.id)
        walker.do("go -14 1")
        watcher.until(lambda: watcher.ever_drawn(1)[-1] == {"id": 1, "at": [-14, 1], "gait": 0}, "a stand")
        # A cycle is 3 m. Each step rounds the gait to a 256th of it, and a late frame holds it for up to a step.
        errors = sorted(abs(math.remainder(drawn["gait"] - (drawn["at"][0] + 20) / 3 * math.tau, math.tau))
                        for drawn in watcher.ever_drawn(1) if -19.9 < drawn["at"][0] < -14.1)
        self.assertLess(errors[len(errors) // 2], 0.25)

    def test_a_name_that_is_not_utf_8_is_left_out(self):
        name, script = os.fsdecode(b"Zo\xeb"), self.write("script", "wait 1\n")
        client = self.start("ambit-arena", "--dev", "--gateway", self.arena().clients, "--name", name, "--team", "blue",
                            "--script", script).wait()
        self.assertIn(BLUE, [seen.get("team") for seen in client.last_json()["entities"]])

    def test_the_browsers_code_is_generated_from_the_workers_schema(self):
        schema, folder = "worker_api/examples/arena/arena.yaml", "client_api/typescript/example/src/page/arena"
        fresh = self.write("arena_schema.ts", "")
        self.ambit("generate", ROOT / schema, "--language", "typescript", "--out", fresh.parent)
        self.assertEqual((ROOT / folder / fresh.name).read_text(), fresh.read_text(),
                         f"run: ambit generate {schema} --language typescript --out {folder}")

    def test_a_vehicle_carries_its_driver_obeys_nobody_else_and_is_left_behind(self):
        gateway = self.arena()
        driver = self.player(gateway, 1, RED, -11, 14)
        other = self.player(gateway, 2, BLUE, -9, 14)
        driver.do("use")
        other.until_sees(driver.id, at=WEST_VEHICLE_AT, parent=WEST_VEHICLE)
        other.do("use", "go -9 13")
        other.until_sees(other.id, at=(-9, 13), parent=0)

        driver.do("go -20 14")
        other.until_sees(WEST_VEHICLE, at=(-20, 14), kind=VEHICLE)
        other.until_sees(driver.id, at=(-20, 14), parent=WEST_VEHICLE)
        driver.do("use", "go -22 14", "use")
        other.until_sees(driver.id, at=(-20, 14), parent=WEST_VEHICLE)
        self.assertIn((0, -22), [(seen["parent"], round(seen["at"][0])) for seen in driver.ever_seen(driver.id)])

        driver.process.stop()
        other.until(lambda: not other.seen(driver.id), "the driver to be gone")
        other.do("go -17.5 14", "use")
        other.until_sees(other.id, at=(-20, 14), parent=WEST_VEHICLE)

    def test_keys_play_it_in_a_terminal_which_it_leaves_as_it_was(self):
        gateway = self.arena()
        observer = self.player(gateway, 1, RED, 40, 1)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        before = termios.tcgetattr(theirs)
        command = [BIN / "ambit-arena", "--dev", "--gateway", gateway.clients, "--name", "A\033[2J", "--team", "red"]
        game = self.enterContext(subprocess.Popen(command, stdin=theirs, stdout=theirs))
        self.addCleanup(game.kill)
        screen = bytearray()

        def shows(text):
            while select.select([ours], [], [], 0)[0]:
                screen.extend(os.read(ours, 65536))
            return text in screen

        wait_for(lambda: shows(b"health 100  ammo 20"), "the status line")
        self.assertIn(b"A?[2J", screen)
        os.write(ours, b" ")
        wait_for(lambda: shows(b"ammo 19"), "a shot")
        os.write(ours, b"\033[C")
        observer.until(lambda: shows(b"@") and observer.seen(game.pid).get("at", [-44])[0] > -43, "a walk east")
        os.write(ours, b"q")
        wait_for(lambda: shows(b"\033[?1049l"), "the first screen")
        self.assertEqual(game.wait(PATIENCE_S), 0)
        self.assertEqual(termios.tcgetattr(theirs), before)

    def test_mistakes_are_named(self):
        gateway = self.arena()
        script = self.write("script", "wait 1\n\njump\n")
        client = self.start("ambit-arena", "--dev", "--gateway", gateway.clients, "--script", script).wait(1)
        self.assertIn("line 3 of the script, 'jump'", client.stderr)
        self.assertIn("needs a terminal", self.start("ambit-arena", "--dev").wait(2).stderr)
        self.assertIn("west or east, not 'up'", self.start("ambit-arena-worker", "--side", "up").wait(2).stderr)
        self.assertIn("0 to 10 seconds", self.start("ambit-arena", "--round-trip", 150).wait(2).stderr)
        self.assertIn("from 0 to 1", self.start("ambit-arena", "--loss", "5%").wait(2).stderr)
        wrong_secret = {"AMBIT_AUTH_WORKER_SECRET": "ab" * 32}
        stranger = self.start("ambit-arena-worker", "--gateway", gateway.workers, env=wrong_secret)
        self.assertIn("secret", stranger.wait(1).stderr)


class TwoWorkers(ArenaTest):
    def test_sigterm_hands_the_game_to_a_successor_and_exits(self):
        gateway = self.arena()
        player = self.player(gateway, 1, RED, -11, 5)
        player.do("fire -40 5")
        player.until_sees(player.id, ammo=19)
        successor = self.start("ambit-arena-worker", "--dev", "--gateway", gateway.workers, "--successor", "next")
        gateway.wait_for_stats(workers=2)
        self.workers[0].stop()
        self.assertIn("retired", self.workers[0].stderr)
        successor.wait_for_log("player 1 came over from arena")
        player.do("go -11 14", "use")
        player.until_sees(player.id, parent=WEST_VEHICLE, ammo=19)
        self.assertEqual(player.report["leaves"], 0)

    def test_a_shot_lands_across_the_border_in_both_directions(self):
        gateway = self.arena("west", "east")
        western = self.player(gateway, 1, RED, -8, 1)
        eastern = self.player(gateway, 4, BLUE, 8, 1)
        for player, other in (western, eastern), (eastern, western):
            player.until_sees(other.id)

        # A worker's own view of the other side may trail the players'.
        eastern.until(lambda: eastern.do("fire -8 1") or western.seen(1)["health"] < 100, "a wound")
        western.until(lambda: western.do("fire 8 1") or western.report["kills"], "a kill")
        self.assertEqual(western.report["kills"], [{"shooter": 1, "victim": 4}])
        eastern.until_sees(eastern.id, at=(44, 0), health=100)
        for worker in self.workers:
            self.assertNotIn("came over", worker.stderr)

    def test_a_shot_at_where_a_walker_is_drawn_hits_across_the_border_at_a_round_trip_of_150_ms(self):
        self.assert_hits_a_walker_where_it_is_drawn(self.arena("west", "east"))
        for worker in self.workers:
            self.assertNotIn("came over", worker.stderr)

    def test_a_driver_is_handed_over_with_vehicle_wound_and_bag_and_nobody_sees_it_leave_or_jump(self):
        gateway = self.arena("west", "east")
        west, east = self.workers
        driver = self.player(gateway, 1, RED, -11, 14)
        enemy = self.player(gateway, 2, BLUE, -11, 5)
        enemy.until_sees(driver.id)
        enemy.do("fire -11 14")
        driver.do("fire -40 14", "use", "go 10 14")
        east.wait_for_log("player 1 came over from west")
        enemy.until_sees(driver.id, at=(10, 14), parent=WEST_VEHICLE)

        driver.do("fire 40 14", "use", "go 8 14")
        driver.until_sees(driver.id, at=(8, 14), parent=0, health=75, ammo=18)
        driver.do("use", "go -10 14")
        west.wait_for_log("player 1 came over from east")
        enemy.until_sees(driver.id, at=(-10, 14), parent=WEST_VEHICLE)

        self.assertEqual((driver.report["leaves"], enemy.report["leaves"]), (0, 0))
        self.assertEqual(enemy.fields_ever_seen(driver.id), {"team"})
        path = [seen["at"][0] for seen in enemy.ever_seen(WEST_VEHICLE)]
        turn = path.index(max(path))
        self.assertEqual(path, sorted(path[:turn]) + sorted(path[turn:], reverse=True))

    def test_the_players_and_the_border_outlive_their_gateway(self):
        gateway = self.arena("west", "east")
        western = self.player(gateway, 1, RED, -8, 1)
        eastern = self.player(gateway, 2, BLUE, 8, 1)
        eastern.do("fire 8 20")
        western.until_sees(eastern.id)
        gateway.kill()
        self.gateway(gateway.settings)
        western.until(lambda: western.do("fire 8 1") or eastern.seen(2).get("health", 100) < 100, "a wound")
        eastern.until_sees(eastern.id, at=(8, 1), ammo=19)

    def test_bots_hunt_a_player_across_the_border(self):
        gateway = self.arena("west", "east", bots=1)
        player = self.player(gateway, 1, RED, -10, 1)
        bot = player.until(lambda: next((seen for seen in player.report["entities"]
                                         if seen["kind"] == FIGHTER and seen["id"] != 1), None), "the bot")
        player.until(lambda: {"shooter": bot["id"], "victim": 1} in player.report["shots"], "its hit")
        player.until(lambda: any(seen["health"] < 100 for seen in player.ever_seen(1)), "a wound")
        self.assertGreater(math.dist(bot["at"], player.seen(bot["id"])["at"]), 1)
