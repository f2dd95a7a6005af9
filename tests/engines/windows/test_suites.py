"""The libraries' own suites, with the region keys and the golden bytes, pass under Wine."""

import unittest

from commands import output_of
from toolchains import cross_build, suites_of, wine


class SuitesTest(unittest.TestCase):
    def test_every_suite_of_the_libraries_passes(self):
        suites = suites_of("base", "grid", "proto", "netcode", "client", "worker")
        runner, build = wine(), cross_build("windows", *suites)
        for suite in suites:
            with self.subTest(suite):
                output = output_of(runner, build / f"tests/{suite}.exe", timeout=600)
                print(output)
                self.assertIn("100%: Checks", output)
