// Starts a gateway, the arena's worker, a flight to the Moon and a planet's ships, and serves the pages that show them.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { MAX_RADIUS_M, REGION_EDGE_M } from "../page/seas/planet.js";
import { flightTable } from "./flight.js";
import { fail, run, runGateway } from "./programs.js";
import { shippingTable } from "./shipping.js";
import { createSite } from "./site.js";

const USAGE =
    "usage: npm run example -- [--port N] [--bots N] [--ships N] [--flight-from S] [--set SECTION.KEY=VALUE]...";
// The ship crosses thousands of kilometres in a tick, so this world's regions and radius are to scale.
const MOON_WORLD = ["edge=100000000", "radius=500000000", "max_radius=500000000"];
const SEAS_WORLD = [`edge=${REGION_EDGE_M}`, `max_radius=${MAX_RADIUS_M}`, "resolution=0.1"];
const MAX_SHIPS = 1_000_000;

function readArguments() {
    const text = { type: "string" } as const;
    try {
        const options = {
            port: text,
            bots: text,
            ships: text,
            "flight-from": text,
            set: { ...text, multiple: true },
        } as const;
        return parseArgs({ options }).values;
    } catch (error) {
        console.error(`${String(error)}\n${USAGE}`);
        process.exit(2);
    }
}

const { port = "8080", bots = "10", ships = "20000", "flight-from": from = "0", set = [] } = readArguments();
if (!/^[1-9]\d*$/.test(ships) || Number(ships) > MAX_SHIPS)
    fail(`--ships is ${ships}, but must be from 1 to ${MAX_SHIPS}`);
const folder = mkdtempSync(join(tmpdir(), "ambit-example-"));
process.on("exit", () => {
    rmSync(folder, { recursive: true });
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));

const table = join(folder, "flight.csv");
writeFileSync(table, flightTable());

const gateway = await runGateway([
    ...MOON_WORLD.map((setting) => `world.moon.${setting}`),
    ...SEAS_WORLD.map((setting) => `world.seas.${setting}`),
    ...set,
]);
const link = ["--dev", "--gateway", gateway.workers];
run("ambit-arena-worker", [...link, "--bots", bots]);
run("ambit", ["replay", table, ...link, "--world", "moon", "--grid", "any", "--from", from, "--loop"]);

// The ships take a while to make and CPU to move, so they wait for their first visitor.
let hasShips = false;
function prepare(world: string | null): void {
    if (world !== "seas" || hasShips) return;
    hasShips = true;
    const shipping = join(folder, "shipping.csv");
    writeFileSync(shipping, shippingTable(Number(ships)));
    run("ambit", ["replay", shipping, ...link, "--world", "seas", "--grid", "any", "--loop"]);
}

const site = createSite(gateway.http, prepare);
site.on("error", (error) => fail(`cannot serve the pages: ${error.message}; choose another --port`));
site.listen(Number(port), "127.0.0.1", () => {
    console.log(`Open http://127.0.0.1:${(site.address() as AddressInfo).port}/`);
});
