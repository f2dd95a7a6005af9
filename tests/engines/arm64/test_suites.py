"""The quick suites, with the region keys and the golden bytes, pass on arm64 under emulation."""

import unittest

from commands import output_of
from toolchains import cross_build, suites_of, toolchain


class SuitesTest(unittest.TestCase):
    def test_the_quick_suites_pass(self):
        suites = [*suites_of("base", "grid", "proto", "golden"), "client_golden_test", "netcode_vectors_test",
                  "core_instance_test", "scenarios_codecs_test", "scenarios_sight_test"]
        build, root = cross_build("arm64", *suites), toolchain("arm64") / "root"
        for suite in suites:
            with self.subTest(suite):
                output = output_of("qemu-aarch64", "-L", root, build / "tests" / suite, timeout=600)
                print(output)
                self.assertIn("100%: Checks", output)
