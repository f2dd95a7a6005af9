"""The SDK of the checkout against real gateways."""

from pathlib import Path

import shop
from commands import output_of
from harness import ROOT
from python_sdk import in_place, library, python

HERE = Path(__file__).parent
SCHEMAS = ROOT / "tests/schema"


class Games(shop.ShopTest):
    def generate(self, *schemas):
        folder = self.write("empty-game.yaml", "version: 1").parent
        for schema in (*schemas, folder / "empty-game.yaml"):
            self.ambit("generate", schema, "--language", "python", "--out", folder)
        return folder

    def test_the_shop(self):
        self.assert_shops([python(), HERE / "shop_worker.py"], [python(), HERE / "shop_client.py"],
                          env=in_place(self.generate(shop.SCHEMA)))

    def test_the_checks_that_run_inside_the_sdk(self):
        gateway = self.gateway({"world.other.radius": 50})
        folder = self.generate(SCHEMAS / "sample.yaml", SCHEMAS / "awkward.yaml", HERE / "names.yaml")
        output_of(python(), "-W", "error", "-m", "unittest", "check_values", "check_arguments", "check_playing",
                  env={**in_place(folder, HERE), "CLIENTS": gateway.clients, "WORKERS": gateway.workers})

    def test_the_library_stays_loaded_for_a_lookup_that_outlives_its_worker(self):
        unload = ("import _ctypes, ctypes, sys; _ctypes.dlclose(ctypes.CDLL(sys.argv[1])._handle);"
                  "print(open('/proc/self/maps').read())")
        self.assertIn(library().name, output_of(python(), "-c", unload, library()))

    def test_a_missing_library_is_an_import_error_with_the_cause(self):
        for path, cause in (("/missing.so", "No such file"), ("libm.so.6", "undefined symbol: ambit_")):
            said = self.start(python(), "-c", "import ambit", env={**in_place(), "AMBIT_LIBRARY": path}).wait(1).stderr
            self.assertRegex(said, f"ImportError: cannot load Ambit's C library from {path}: .*{cause}")
