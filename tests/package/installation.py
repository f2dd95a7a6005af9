"""What the package tests share: running build tools, and playing the outside game through a gateway."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import BIN, ROOT, ProgramTest

BUILD = BIN.parent
LIBRARIES = ("grid", "token", "worker", "client")


def output_of(*command, env=None, **options):
    result = subprocess.run(
        list(map(str, command)), env={**os.environ, **(env or {})}, text=True, capture_output=True, **options
    )
    assert result.returncode == 0, f"{command} gave {result.returncode}:\n{result.stdout}\n{result.stderr}"
    return result.stdout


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
