"""The sample game, by its one command, with the packaged addon in a folder outside the checkout."""

from godot_project import SDK, godot, library
from harness import BIN, ProgramTest


class SampleTest(ProgramTest):
    def test_two_players_shoot_each_other_over_a_slow_network(self):
        library()
        folder = self.write("nothing", "").parent
        game = self.start(SDK / "play.sh", "--headless", "--max-fps", 60, "--", "--round-trip=0.15",
                          env={"AMBIT_BIN": str(BIN), "AMBIT_SAMPLE": str(folder), "GODOT": str(godot())})
        for line in ("1 hits player 2", "2 hits player 1", "1 sees player 2 reach", "2 sees player 1 reach"):
            game.wait_until(lambda: f"Player {line}" in game.stdout, line)
        self.assertNotIn("ERROR", game.stop().stderr + (folder / ".godot/import.log").read_text())
