// The package against real gateways and workers: in Chromium over TLS, and in Node.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "../../client_api/typescript/dist/index.js";
import { events, inputs, messages } from "../../client_api/typescript/example/dist/page/arena/arena_schema.js";
import { openPackagePage, requireChromium } from "./support/chromium.mjs";
import { cleanUp, dependency, replay, selfSigned, start, startGateway, waitFor } from "./support/programs.mjs";

requireChromium();

const WebSocket = dependency("ws");
const FAR = { x: 6_371_000, y: 0, z: -100_000 };
const DISC = { kind: "disc", center: FAR, radiusM: 100 };
const SPEED_M_S = 0.25;

// For a second, 300 movers spread from 5 m to 300 m around FAR. None ends near the disc's edge or its margin.
const CROWD = Array.from({ length: 300 }, (_, n) => {
    const [id, endM] = [2n ** 64n - 1n - BigInt(n), n % 2 ? 5 + n / 4 : 150 + n / 2];
    const place = (m) => [FAR.x + m * Math.cos(n), n / 100, FAR.z + m * Math.sin(n)];
    return {
        id,
        inside: n % 2 === 1,
        end: place(endM),
        rows: [
            [0, id, ...place(endM + 3)],
            [1, id, ...place(endM)],
        ],
    };
});
const WALKERS = [1, 2, 3].flatMap((id) => [0, 300].map((s) => [s, id, FAR.x + SPEED_M_S * s, 0, FAR.z + id]));

const sorted = (view) => view.map(({ id, position }) => `${id} ${position}`).sort();
const viewOf = (client) =>
    client.entities().map(({ id, absolute }) => ({ id: String(id), position: Object.values(absolute.position) }));

function isAtRest(view, toleranceM) {
    const expected = new Map(CROWD.filter(({ inside }) => inside).map(({ id, end }) => [String(id), end]));
    const isRight = ({ id, position }) =>
        expected.get(id)?.every((value, at) => Math.abs(value - position[at]) <= toleranceM);
    return view.length === expected.size && view.every(isRight);
}

/** A blank page with a client in `window.client`, and all its events in `window.heard`. */
async function playInChromium(t, tls, grant) {
    const page = await openPackagePage(t, { certificate: tls["websocket.cert_file"] });
    assert.ok(grant.urls.every((url) => url.startsWith("wss://")));
    const connect = async ([given, disc]) => {
        const ambit = await import("/index.js");
        // A loaded machine must not look like a dead gateway.
        window.client = new ambit.Client({ ...given, silenceS: 20, connectTimeoutS: 60 });
        window.client.setFoci([disc]);
        window.heard = [];
        void (async () => {
            for await (const { type } of window.client) window.heard.push(type);
        })();
    };
    await page.evaluate(connect, [grant, DISC]);
    const until = (condition, argument) => waitFor(() => page.evaluate(condition, argument), String(condition));
    await until(() => window.client.viewIsComplete);
    return { page, until };
}

test("a UDP client and a browser at one spot hold the same view", async (t) => {
    const tls = selfSigned(t);
    const gateway = await startGateway(t, tls);
    replay(
        t,
        [gateway],
        CROWD.flatMap(({ rows }) => rows),
    );
    const { page } = await playInChromium(t, tls, await gateway.grant({ free_focus: true }));
    const inBrowser = () => page.evaluate(`(${viewOf})(client)`);
    await waitFor(async () => isAtRest(await inBrowser(), 0.000501), "the crowd to rest");

    const spot = ["--at", Object.values(FAR), "--radius", 100];
    const watch = start(t, "ambit", "watch", "--dev", "--gateway", gateway.clients, ...spot, "--json", "--once");
    await watch.ended;
    const overUdp = JSON.parse(watch.stdout.replace(/"id": ?(\d+)/g, '"id": "$1"')).entities;
    assert.deepEqual(sorted(await inBrowser()), sorted(overUdp));
});

test("on a drain the browser moves to the other gateway, and nothing enters twice", async (t) => {
    const tls = selfSigned(t);
    const gateways = [await startGateway(t, tls), await startGateway(t, tls)];
    replay(t, gateways, WALKERS);
    for (const gateway of gateways) await waitFor(async () => (await gateway.stats()).workers, "the worker");
    const urls = gateways.map(({ websocket }) => `wss://${websocket}`);
    const grant = await gateways[0].grant({ free_focus: true, gateways: gateways.map(({ clients }) => clients), urls });
    const { page, until } = await playInChromium(t, tls, grant);
    await until(() => window.client.entityCount === 3);

    const leaving = urls.indexOf(await page.evaluate(() => window.client.stats.gateway));
    await gateways[leaving].stop("SIGTERM");
    await until(() => window.heard.includes("resumed") && window.client.viewIsComplete);
    const stats = await page.evaluate(() => window.client.stats);
    assert.deepEqual([stats.gateway, stats.entersTotal, stats.leavesTotal], [urls[1 - leaving], 3, 0]);
    await until((before) => window.client.stats.updatesTotal > before, stats.updatesTotal);
    t.diagnostic(`the gap was ${Math.round(stats.longestGapS * 1000)} ms`);
});

test("a page that was frozen is still connected, and draws the present", async (t) => {
    const tls = selfSigned(t);
    const gateway = await startGateway(t, tls);
    replay(t, [gateway], WALKERS);
    const { page, until } = await playInChromium(t, tls, await gateway.grant({ free_focus: true }));
    await until(() => window.client.stats.updatesTotal > 30);

    // The debugger stops all of the page's code, as freezing does, while the browser keeps its socket.
    const tools = await page.context().newCDPSession(page);
    await tools.send("Debugger.enable");
    const beganMs = Date.now();
    const before = await page.evaluate(() => window.client.stats.snapshotsTotal);
    await Promise.all([new Promise((resolve) => tools.once("Debugger.paused", resolve)), tools.send("Debugger.pause")]);
    await sleep(4000);
    const thawedMs = Date.now();
    await tools.send("Debugger.resume");

    const drawsAfter = (ms) =>
        [...window.client.draw().timesNs].filter((timeNs) => timeNs / 1_000_000n > ms).length === 3;
    await until(drawsAfter, thawedMs);
    const { resumesTotal, entersTotal, snapshotsTotal } = await page.evaluate(() => window.client.stats);
    assert.deepEqual([resumesTotal, entersTotal], [0, 3]);
    const ticksSkipped = (Date.now() - beganMs) / 50 - (snapshotsTotal - before);
    assert.ok(ticksSkipped > 20, "the gateway did not queue the 80 ticks of the freeze");
});

for (const [codec, rotation, toleranceM] of [
    ["cell", "quaternion", 0.000501],
    ["exact", "look", 0],
    ["source", "none", 1 / 32],
])
    test(`in Node, the ${codec} codec brings the crowd to its places`, async (t) => {
        const gateway = await startGateway(t, { "world.codec": codec, "world.rotation": rotation });
        const client = new Client({ ...(await gateway.grant({ free_focus: true })), WebSocket, connectTimeoutS: 60 });
        cleanUp(t, () => client.close());
        client.setFoci([DISC]);
        replay(
            t,
            [gateway],
            CROWD.flatMap(({ rows }) => rows),
        );
        await waitFor(
            () => isAtRest(viewOf(client), toleranceM),
            () => `the crowd to rest: ${client.error}`,
        );
        assert.deepEqual([client.world.codec, client.world.rotation], [codec, rotation]);
    });

test("in Node, a cone holds the part of the crowd that lies within its angle and its margin", async (t) => {
    const gateway = await startGateway(t, { "world.cone_margin": 0.125 });
    const client = new Client({ ...(await gateway.grant({ free_focus: true })), WebSocket, connectTimeoutS: 60 });
    cleanUp(t, () => client.close());
    client.setFoci([{ ...DISC, cone: { halfAngleRad: 0.5, direction: { x: 1, y: 0, z: 0 } }, kinds: [0, 1] }]);
    replay(
        t,
        [gateway],
        CROWD.flatMap(({ rows }) => rows),
    );
    const angleOf = ({ end: [x, y, z] }) => Math.atan2(Math.hypot(y, z - FAR.z), x - FAR.x);
    const within = (angleRad) => CROWD.filter((one) => one.inside && angleOf(one) < angleRad).map(({ id }) => id);
    const [must, may] = [within(0.62), within(0.755)];
    assert.ok(must.length > 20 && may.length < 50);
    await waitFor(() => must.every((id) => client.entity(id)), "the cone to fill");
    await waitFor(() => client.entities().every(({ id }) => may.includes(id)), "nothing outside the cone");
});

test("in Node, a token that is used again is refused with the cause", async (t) => {
    const gateway = await startGateway(t);
    const options = { ...(await gateway.grant()), WebSocket, connectTimeoutS: 60 };
    const first = new Client(options);
    cleanUp(t, () => first.close());
    await waitFor(() => first.stats.bytesSentTotal, "the first client to be admitted");
    const second = new Client(options);
    cleanUp(t, () => second.close());
    await waitFor(() => second.error, "a refusal");
    assert.deepEqual([second.state, second.error.code], ["closed", "ETOKEN"]);
});

test("in Node, input, its echo, fields, events and a message pass through the arena's worker", async (t) => {
    const gateway = await startGateway(t);
    start(t, "ambit-arena-worker", "--dev", "--gateway", gateway.workers, "--bots", 0);
    async function fighter(player, x) {
        const grant = await gateway.grant({ player, groups: [player], start: [x, 0, 1] });
        const client = new Client({ ...grant, WebSocket, silenceS: 20, connectTimeoutS: 60 });
        cleanUp(t, () => client.close());
        await waitFor(() => client.field(BigInt(player), 1), "a fighter with health");
        return client;
    }
    const [red, blue] = [await fighter(1, -5), await fighter(2, 5)];
    await waitFor(() => red.draw().ids.includes(2n), "the enemy");
    const stepEastAndFire = inputs.step.encode({ x: 127, z: 0, aim: -Math.PI / 2, fire: true, use: false });
    const heal = messages.heal.encode({});
    const number = red.sendShot(stepEastAndFire, [2n]);

    const heard = [];
    const hears = (isWanted) => waitFor(() => heard.push(...red.events()) && heard.find(isWanted), String(isWanted));
    const echo = await hears(({ type, input }) => type === "control" && input === number);
    assert.ok(Math.abs(echo.pose.position.x - -4.7) < 1e-12);
    const shot = await hears(({ type }) => type === "event");
    assert.deepEqual([shot.entity, shot.kind, events.shot.read(shot).victim], [1n, 1, 2n]);
    await waitFor(() => blue.field(2n, 1)[0] === 75, "the wound");
    assert.equal(red.field(2n, 1), undefined, "only the team sees health");
    blue.sendMessage(heal, 2n);
    await waitFor(() => blue.field(2n, 1)[0] === 100, "the medkit");
});
