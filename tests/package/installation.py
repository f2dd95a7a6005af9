"""What the package tests share: building the outside game, and playing it through a gateway."""

import shutil
import tempfile
from pathlib import Path

from commands import output_of
from harness import BIN, ROOT, ProgramTest

BUILD = BIN.parent
LIBRARIES = ("grid", "token", "worker", "client")


class OutsideTest(ProgramTest):
    """Works in `folder`, outside the checkout, where `game` is a copy of the consumer project."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="ambit-package-")
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.game = shutil.copytree(ROOT / "tests/package/consumer", cls.folder / "game")

    def build_game(self, name, *options):
        build = self.folder / name
        output_of("cmake", "-S", self.game, "-B", build, "-G", "Ninja", *options)
        output_of("cmake", "--build", build, "--parallel", 2)
        return build

    def assert_plays(self, program, shared):
        self.assertEqual("libambit_worker.so" in output_of("readelf", "--dynamic", program), shared)
        gateway = self.gateway()
        game = self.start(program, gateway.workers, gateway.clients).wait()
        self.assertEqual(game.stdout, "entity 7 is at 70.25 in cell 1\n")
