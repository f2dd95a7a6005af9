"""A test case that plays traces through real gateways, and compares clients' views with brute force."""

from harness import PATIENCE_S, ProgramTest
from movement import view_faults


def each_gateway(addresses):
    return [argument for address in addresses for argument in ("--gateway", address)]


class PlayingTest(ProgramTest):
    def replay(self, trace, gateways, *arguments):
        """Starts a worker with the gateways' grid, unless the arguments give another edge."""
        settings = gateways[0].settings
        grid = [
            "--edge",
            settings.get("world.edge", 64),
            *([] if settings.get("world.planar", True) else ["--volumetric"]),
        ]
        links = each_gateway(gateway.workers for gateway in gateways)
        table = self.write("trace.csv", trace.text())
        return self.start("ambit", "replay", table, "--dev", "--wait", PATIENCE_S, *links, *grid, *arguments)

    def hold(self, trace, gateways, time, *arguments):
        worker = self.replay(trace, gateways, "--from", time, "--to", time, "--hold", *arguments)
        worker.wait_for_log("holding")
        return worker

    def watch(self, gateway, focus, *arguments):
        address = gateway.settings.get("listen.public", gateway.clients)
        return self.start(
            "ambit",
            "watch",
            "--dev",
            "--json",
            "--wait",
            PATIENCE_S,
            "--gateway",
            address,
            *focus.arguments(),
            *arguments,
        )

    def assert_first_views_are_exact(self, gateway, world, foci):
        """Returns the number of entities in each view."""
        clients = [self.watch(gateway, focus, "--once") for focus in foci]
        for focus, client in zip(foci, clients):
            (line,) = client.wait().json_lines()
            self.assertEqual(view_faults(line, world, focus, gateway.settings), [], focus)
        return [len(client.last_json()["entities"]) for client in clients]

    def assert_view_settles(self, client, gateway, world, focus):
        def faults():
            margin_m = gateway.settings.get("world.exit_margin", 16)
            return view_faults(client.last_json(), world, focus, gateway.settings, margin_m)

        client.wait_until(lambda: not faults(), lambda: f"a right view of {focus}, not {faults()[:5]},")
