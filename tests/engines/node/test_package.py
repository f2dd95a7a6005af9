"""The package as a user gets it: its manual's game, the shop, and the tests of its calls."""

import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import node_project
from commands import output_of
from harness import BIN, PATIENCE_S, ROOT, free_address
from shop import SCHEMA, ShopTest

HERE = Path(__file__).parent
MANUAL = (ROOT / "docs/node.md").read_text()

# Each line that expects an error fails the compilation if the types let it through.
TYPED = """
import { rewoundValue, type Worker, type WorkerEvent } from "ambit-worker";
import { dispatchInWorker, events, fields, inputs } from "./sample_schema.js";

export function use(worker: Worker, event: WorkerEvent): number {
    worker.set(fields.inventory, 1n, [{ item: "rifle", count: 1 }]);
    // @ts-expect-error
    worker.set(fields.health, 1n, "full");
    // @ts-expect-error
    worker.set(inputs.reload, 1n, {});
    // @ts-expect-error
    worker.emit(events.hit, { victim: 1n, damage: 1, with: "bow" }, { to: "world" });
    // @ts-expect-error
    worker.emit(events.siren, {}, { to: "player" });
    // @ts-expect-error
    worker.destroy(1);
    // @ts-expect-error
    worker.setFoci(1n, [{ kind: "disc", center: new Float32Array(3), radiusM: 1 }]);
    worker.setFoci(1n, [{ kind: "follow", radiusM: 1, cone: { halfAngleRad: 1 }, kinds: [1] }]);
    dispatchInWorker(worker, event, {
        onMove: (move, input) => worker.rewind(input, { radiusM: move.yaw }),
        // @ts-expect-error
        onChat: (_, message) => worker.rewind(message),
    });
    if (event.type === "rewound") return rewoundValue(fields.motion, event.rewound[0])?.velocity.x ?? 0;
    return worker.read(inputs.move, event)?.stick.x ?? worker.get(fields.phase, 1n) ?? 0;
}
"""


def blocks_of_manual(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)


class PackageTest(ShopTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="ambit-test-")
        cls.addClassCleanup(folder.cleanup)
        cls.project = project = Path(folder.name)
        cls.node = node_project.install(project)
        cls.installed = sorted(path.name for path in (project / "node_modules").glob("[!.]*"))
        for name in ("ws", "@types"):
            (project / "node_modules" / name).symlink_to(node_project.CLIENT / "node_modules" / name)

        (project / "stroll.yaml").write_text(*blocks_of_manual("yaml"))
        for schema in (project / "stroll.yaml", SCHEMA, ROOT / "tests/schema/sample.yaml"):
            output_of(BIN / "ambit", "generate", schema, "--language", "typescript", "--out", project)
        sources = dict(zip(("server.ts", "player.ts", "many.ts"), blocks_of_manual("ts"), strict=True))
        for name, text in (sources | {"typed.ts": TYPED, "ws.d.ts": 'declare module "ws";'}).items():
            (project / name).write_text(text)
        flags = re.search(r"^npx tsc (.*) server.ts", MANUAL, re.MULTILINE)[1].split()
        output_of(node_project.CLIENT / "node_modules/.bin/tsc", *flags, "--types", "node", *project.glob("*.ts"),
                  cwd=project)
        for path in (*HERE.glob("*.mjs"), ROOT / "tests/schema/vectors.json"):
            shutil.copy(path, project)

    def token_for(self, gateways):
        return f"{super().token_for(gateways).strip()} {' '.join(f'ws://{each.clients}' for each in gateways)}"

    def test_it_brings_no_other_package(self):
        self.assertEqual(self.installed, ["ambit-client", "ambit-worker"])

    def test_the_manuals_players_see_each_other(self):
        gateway = self.gateway()
        ports = {"7400": gateway.clients, "7401": gateway.workers, "8080": free_address()}
        for path in (self.project / "server.js", self.project / "player.js"):
            path.write_text(re.sub("|".join(ports), lambda port: ports[port[0]].split(":")[1], path.read_text()))
        server = self.start(self.node, self.project / "server.js")
        server.wait_until(lambda: "ready" in server.stdout, "a link")
        players = [self.start(self.node, self.project / "player.js") for _ in range(2)]
        seen = [each.wait_until(lambda: re.search(r"Walker (\d) is at (0\.[3-9]|[1-9])", each.stdout), "a walker")[1]
                for each in players]
        self.assertEqual(sorted(seen), ["1", "2"])
        for program in (*players, server):
            program.stop(signal.SIGINT)

    def test_the_shop(self):
        self.assert_shops([self.node, self.project / "shop_worker.mjs"], [self.node, self.project / "shop_client.mjs"])

    def test_its_calls(self):
        gateway = self.gateway({"world.rotation": "quaternion", "world.cellar.edge": 32})
        env = {"WORKERS": gateway.workers, "CLIENTS": gateway.clients, "GATEWAY_PID": str(gateway.popen.pid)}
        self.addCleanup(gateway.popen.send_signal, signal.SIGCONT)
        for name in ("calls", "playing"):
            with self.subTest(name):
                output_of(self.node, self.project / f"{name}.test.mjs", env=env, timeout=4 * PATIENCE_S)

    def test_a_missing_addon_is_named(self):
        copy = self.project / "node_modules/without-addon"
        shutil.copytree(self.project / "node_modules/ambit-worker", copy, ignore=shutil.ignore_patterns("*.node"))
        result = subprocess.run([self.node, copy / "dist/index.js"], text=True, capture_output=True)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"AmbitError: ambit-worker cannot load its addon for linux-\w+ .*npm pack")
