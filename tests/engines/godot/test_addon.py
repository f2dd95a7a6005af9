"""The packaged addon in an empty project. The scripts beside this file run in Godot."""

import json
import math
import re
import shutil
import tempfile
from pathlib import Path

import shop
from godot_project import make_project
from harness import ROOT

HERE = Path(__file__).parent
SCHEMAS = ROOT / "tests/schema"
ENUMS = {"pistol": 0, "rifle": 1, "rocket_launcher": 2, "red": 0, "blue": 1}


def plain(value, name=""):
    """A value of vectors.json, as values.gd prints it: structs as lists, enums as numbers and ids with a sign."""
    if isinstance(value, dict):
        return [plain(each, name if key == "key" else key) for key, each in value.items()]
    if isinstance(value, list):
        return [plain(each, name) for each in value]
    if name in ("who", "orders"):
        return (int(value) + 2**63) % 2**64 - 2**63
    return ENUMS.get(value, value)


class AddonTest(shop.ShopTest):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="ambit-test-")))
        cls.godot = make_project(cls.folder, HERE.glob("*.gd"),
                                 [shop.SCHEMA, SCHEMAS / "sample.yaml", SCHEMAS / "awkward.yaml", HERE / "words.yaml"])

    def run_script(self, script, *arguments, command=None):
        """A script fails by an assertion, which is a SCRIPT ERROR. One that gets to its end says so."""
        program = self.start(*(command or self.godot), script, "--", *arguments)
        program.wait_until(lambda: "SCRIPT ERROR" in program.stderr or program.popen.poll() is not None, "its end")
        if "SCRIPT ERROR" in program.stderr:
            self.fail(program.kill().stderr)
        self.assertEqual(program.wait().stdout.splitlines()[-1:], ["done"], program)
        self.assertNotRegex(program.stderr, "leaked|still in use")
        return program

    def play(self, script, *arguments, command=None, **settings):
        gateway = self.gateway({f"world.{name}": value for name, value in settings.items()})
        return self.run_script(script, gateway.workers, gateway.clients, *arguments, command=command)

    def test_shop(self):
        self.assert_shops([*self.godot, "shop_server.gd", "--"], [*self.godot, "shop_player.gd"])

    def test_scenes_follow_the_servers_nodes_at_the_moon(self):
        for rotation in ("quaternion", "look", "yaw"):
            with self.subTest(rotation):
                program = self.play("scenes.gd", rotation, rotation=rotation, rotation_bits=16, tick_rate=60)
                self.assertEqual(program.stderr, "")

    def test_prediction_rewinding_interest_and_handover(self):
        self.assertEqual(self.play("playing.gd", tick_rate=60).stderr, "")

    def test_a_client_opens_again_and_refuses_calls_from_a_scene_that_it_is_moving(self):
        self.play("reopening.gd")

    def test_wrong_calls_give_errors_with_their_causes(self):
        self.play("wrong_calls.gd")

    def test_missing_library_is_named(self):
        with tempfile.TemporaryDirectory(prefix="ambit-test-") as folder:
            shutil.copytree(self.folder, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("bin", "*.zip"))
            self.play("missing.gd", command=[folder if word == self.folder else word for word in self.godot])

    def test_the_addon_and_generated_code_are_typed_and_give_no_warnings(self):
        with tempfile.TemporaryDirectory(prefix="ambit-test-") as folder:
            shutil.copytree(self.folder, folder, dirs_exist_ok=True)
            command = [folder if word == self.folder else word for word in self.godot]
            self.run_script("strict.gd", "--write-settings", command=command)
            self.run_script("strict.gd", command=command)

    def assert_close(self, seen, expected):
        if isinstance(expected, list):
            for pair in zip(seen, expected, strict=True):
                self.assert_close(*pair)
        elif isinstance(expected, float):
            self.assertTrue(math.isclose(seen, expected, rel_tol=2e-7), (seen, expected))
        else:
            self.assertEqual(seen, expected)

    def test_generated_code_reads_and_writes_the_test_vectors(self):
        vectors = [each for each in json.loads((SCHEMAS / "vectors.json").read_text())["values"]
                   if each["section"] == "field"]
        program = self.run_script("values.gd", self.gateway().workers, self.write("vectors.json", json.dumps(vectors)))
        self.assertGreater(len(vectors), 20)
        for line, vector in zip(program.stdout.split("\n")[:-2], vectors, strict=True):
            with self.subTest(vector["name"]):
                self.assertEqual(json.loads(line, strict=False)["hex"], vector["hex"])
                self.assert_close(json.loads(line, strict=False)["value"], plain(vector["value"], vector["name"]))

    def test_the_manuals_first_game_plays(self):
        page = (ROOT / "docs/godot.md").read_text()
        with tempfile.TemporaryDirectory(prefix="ambit-test-") as name:
            for file, text in re.findall(r"^```\w+\n# (\w+\.\w+)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL):
                Path(name, file).write_text(text)
            command = make_project(Path(name), [HERE / "story.gd", HERE / "manual.gd"], [Path(name, "game.yaml")])
            self.play("manual.gd", command=command)
