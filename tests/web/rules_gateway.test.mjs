// The client's view and counts against brute force, under ranges and a cap by kind, cones, named kinds and line of
// sight. The gateway is real, and the game is rules_worker.c. Without margins, the view is exact.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "../../client_api/typescript/dist/index.js";
import { cleanUp, dependency, start, startGateway, waitFor } from "./support/programs.mjs";

const WebSocket = dependency("ws");
const [PLAIN, LOOT, TREE, SOLDIER] = [0, 1, 2, 300];
const KINDS = [PLAIN, LOOT, TREE, SOLDIER];
const RANGES_M = { [LOOT]: 60, [SOLDIER]: 300 };
const [RADIUS_M, MAX_RADIUS_M, WALL_Z, TREE_CAP, INCUMBENT_SHARE] = [120, 200, 10, 5, 0.95];
const ROUNDS = 24;

let seed = 1;
const random = (least, most) => least + ((most - least) * (seed = (seed * 48271) % 2147483647)) / 2147483647;
const point = (spreadM) => ({ x: random(-spreadM, spreadM), y: 0, z: random(-spreadM, spreadM) });
const someKinds = () => [PLAIN, ...KINDS.slice(1).filter(() => random(0, 1) < 0.5)];
const disc = (radiusM) => ({ kind: "disc", center: point(80), radiusM });
const boxAround = ({ x, z }, halfM) => ({
    kind: "box",
    min: { x: x - halfM, y: -1, z: z - halfM },
    max: { x: x + halfM, y: 1, z: z + halfM },
});
const FOCI = [
    () => [disc(random(50, 200))],
    () => [{ ...disc(random(250, 500)), cone: { halfAngleRad: random(0.2, 0.5), direction: point(1) } }],
    () => [disc(100), { ...boxAround(point(80), 130), kinds: someKinds(), interval: 4 }],
    () => [{ ...disc(random(300, 4000)), kinds: someKinds() }, disc(60)],
    () => [{ ...disc(150), kinds: someKinds(), cone: { halfAngleRad: random(1, 3), direction: point(1) } }],
    () => [disc(random(300, 4000))],
];

const centerOf = ({ center, min, max }) => center ?? { x: (min.x + max.x) / 2, z: (min.z + max.z) / 2 };
const between = (a, b) => Math.hypot(a.x - b.x, a.z - b.z);
const gapM = ({ min, max }, { x, z }) =>
    Math.hypot(Math.max(min.x - x, 0, x - max.x), Math.max(min.z - z, 0, z - max.z));
const takes = (focus, { kind }) => focus.kinds?.includes(kind) ?? true;
const getsCounts = (focus) => !focus.cone && focus.radiusM > MAX_RADIUS_M;

// By the table in docs/interest.md.
function reachM(focus, { kind }) {
    const [rangeM, radiusM] = [RANGES_M[kind], focus.radiusM ?? Infinity];
    if (focus.kinds || focus.kind === "box") return rangeM < RADIUS_M ? Math.min(rangeM, radiusM) : radiusM;
    return focus.cone && !(rangeM < RADIUS_M) ? Math.max(rangeM ?? 0, radiusM) : (rangeM ?? radiusM);
}

function isInRange(focus, thing) {
    const center = centerOf(focus);
    if (!takes(focus, thing) || between(center, thing) > reachM(focus, thing)) return false;
    if (!focus.cone) return focus.kind === "disc" || gapM(focus, thing) === 0;
    const { direction, halfAngleRad } = focus.cone;
    const turnRad = Math.atan2(thing.z - center.z, thing.x - center.x) - Math.atan2(direction.z, direction.x);
    return Math.cos(turnRad) >= Math.cos(halfAngleRad);
}

const isOccluded = (world, { kind, z }) => kind === SOLDIER && z > WALL_Z && !world.isOpen;

/** Returns what is wrong, or nothing. */
function checkView(client, world) {
    const foci = world.foci.filter((focus) => !getsCounts(focus));
    const isWanted = (thing) => !isOccluded(world, thing) && foci.some((focus) => isInRange(focus, thing));
    for (const thing of world.things.slice(1)) {
        const seen = client.entity(thing.id);
        if (seen && (!isWanted(thing) || seen.kind !== thing.kind || between(seen.absolute.position, thing) > 0.002))
            return `entity ${thing.id} is out of place`;
        if (!seen && isWanted(thing) && thing.kind !== TREE) return `entity ${thing.id} is missing`;
    }
    const trees = world.things.filter((thing) => thing.kind === TREE && isWanted(thing));
    const nearnessM = (tree) =>
        Math.min(
            ...foci.filter((f) => takes(f, tree)).map((f) => (f.center ? between(f.center, tree) : gapM(f, tree))),
        );
    const [kept, capped] = [true, false].map((isKept) =>
        trees.filter(({ id }) => !!client.entity(id) === isKept).map(nearnessM),
    );
    if (kept.length !== Math.min(trees.length, TREE_CAP) || INCUMBENT_SHARE * Math.max(...kept) > Math.min(...capped))
        return `the cap keeps trees at ${kept} m, and not at ${capped} m`;
}

function checkCounts(client, world) {
    const number = world.foci.findIndex(getsCounts);
    const [focus, counts] = [world.foci[number], client.counts()];
    const things = world.things.filter((thing) => focus && takes(focus, thing) && thing.kind !== SOLDIER);
    const holds = ({ cell: { min, max }, kind }, thing) =>
        kind === thing.kind && thing.x >= min.x && thing.x < max.x && thing.z >= min.z && thing.z < max.z;
    for (const row of counts)
        if (
            row.focus !== number ||
            gapM(row.cell, focus.center) > focus.radiusM ||
            row.count !== things.filter((thing) => holds(row, thing)).length
        )
            return `a wrong count: ${JSON.stringify(row)}`;
    for (const thing of things)
        if (between(thing, focus.center) <= focus.radiusM && !counts.some((row) => holds(row, thing)))
            return `entity ${thing.id} is not counted`;
}

test("in Node, views and counts equal brute force as foci, entities and a wall change", async (t) => {
    const gateway = await startGateway(t, { "world.exit_margin": 0, "world.cone_margin": 0, "world.linger": 0 });
    const worker = start(t, "../tests/web-rules-worker", gateway.workers);
    await waitFor(async () => (await gateway.stats()).workers, "the worker");
    const grant = await gateway.grant({ free_focus: true, counts: true, max_radius_m: MAX_RADIUS_M });
    const client = new Client({ ...grant, WebSocket, silenceS: 20, connectTimeoutS: 60 });
    cleanUp(t, () => void client.close());
    await waitFor(() => client.viewIsComplete, "a view");

    const say = (text) => assert.ok(client.sendMessage(Buffer.from(text)));
    const avatar = { id: 1n, kind: PLAIN, x: 0, z: 0 };
    const others = Array.from({ length: 240 }, (_, n) => ({ id: BigInt(100 + n), kind: KINDS[n % KINDS.length] }));
    const world = { things: [avatar, ...others], isOpen: false, foci: [] };
    const causes = new Set();
    const secrets = new Map(); // by id: where it was put behind the wall, since that was last open
    for (let round = 0; round < ROUNDS; round++) {
        world.isOpen = round % 5 === 3;
        say(world.isOpen ? "open" : "close");
        if (world.isOpen) secrets.clear();
        for (const thing of others.filter(() => !round || random(0, 1) < 0.2)) {
            do Object.assign(thing, point(thing.kind === LOOT ? 120 : 350));
            while (Math.abs(thing.z - WALL_Z) < 2);
            say(`put ${thing.id} ${thing.kind} ${thing.x} ${thing.z}`);
            if (isOccluded(world, thing)) secrets.set(thing.id, { ...thing });
        }
        client.setFoci((world.foci = FOCI[round % FOCI.length]()));
        const fault = () => checkView(client, world) ?? checkCounts(client, world);
        await waitFor(
            () => client.viewIsComplete && !fault(),
            () => `round ${round}: ${fault()} ${worker.stderr}`,
        );
        for (const { type, entity, pose, cause } of client.events()) {
            assert.notEqual(type, "notice");
            if (type === "leave") causes.add(cause);
            if (pose && secrets.has(entity)) assert.ok(between(pose.position, secrets.get(entity)) > 0.01, "a leak");
        }
    }
    assert.deepEqual([...causes].sort(), ["occluded", "outOfRange"]);
});
