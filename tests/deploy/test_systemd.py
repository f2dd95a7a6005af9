"""The unit and the example settings. Nothing here starts the unit: that needs systemd as process 1."""

import re
import subprocess

from commands import output_of, system_tool
from harness import BIN, ROOT
from machine import SECRETS, MachineTest

UNIT = ROOT / "deploy/systemd/ambit-gateway.service"
SETTINGS = ROOT / "deploy/gateway.ini"


def value(file, key):
    return re.search(rf"^{key} ?= ?(.*)", file.read_text(), re.MULTILINE)[1]


class SystemdTest(MachineTest):
    def verify(self, text):
        unit = self.write(UNIT.name, text.replace("=ambit-gateway ", f"={BIN}/ambit-gateway "))
        # Without --recursive-errors, a misspelt key is only a warning.
        command = [system_tool("systemd-analyze"), "verify", "--recursive-errors=no", unit]
        return subprocess.run(command, text=True, capture_output=True)

    def test_systemd_accepts_the_unit_but_not_a_misspelt_copy(self):
        result = self.verify(UNIT.read_text())
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotEqual(self.verify(UNIT.read_text().replace("ProtectHome", "ProtectHouse")).returncode, 0)

    def test_its_exposure_is_at_most_one_and_a_half_of_ten(self):
        output_of(system_tool("systemd-analyze"), "security", "--offline=true", "--threshold=15", UNIT)

    def test_its_own_check_passes_on_the_example_settings(self):
        self.put("/etc/ambit/gateway.ini", SETTINGS.read_text())
        for name in SECRETS:
            self.put_secret(f"/etc/ambit/{name}")
        self.assert_passes_check(value(UNIT, "ExecStartPre").split(), {})

    def test_it_waits_for_the_drain(self):
        self.assertGreater(int(value(UNIT, "TimeoutStopSec")), int(value(SETTINGS, "drain_timeout")))
