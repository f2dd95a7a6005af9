"""A game on arm64 under emulation, whose ends also play with those of this machine."""

import coins
from toolchains import cross_build, toolchain


class GameTest(coins.CoinsTest):
    def emulated(self, program):
        build = cross_build("arm64", program)
        script = self.write(program, f"#!/bin/sh\nexec qemu-aarch64 -L '{toolchain('arm64')}/root' "
                                     f"'{build}/bin/{program}' \"$@\"\n")
        script.chmod(0o755)
        return script

    def test_an_arm64_gateway_serves_a_worker_of_its_own_kind_and_a_client_of_this_machine(self):
        self.assert_plays(self.gateway(program=self.emulated("ambit-gateway")),
                          [self.emulated("ambit-tutorial-worker")], ["ambit-tutorial-client"])

    def test_an_arm64_client_with_an_arm64_token_plays_with_the_servers_of_this_machine(self):
        self.assert_plays(self.gateway(), ["ambit-tutorial-worker"], [self.emulated("ambit-tutorial-client")],
                          ambit=self.emulated("ambit"))
