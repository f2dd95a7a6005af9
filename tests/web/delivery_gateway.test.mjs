// What the client promises about messages, inputs, events and closing, with real gateways and delivery_worker.c.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { Client } from "../../client_api/typescript/dist/index.js";
import { openPackagePage, requireChromium } from "./support/chromium.mjs";
import { cleanUp, dependency, PACKAGE, start, startGateway, waitFor } from "./support/programs.mjs";

requireChromium();

const WebSocket = dependency("ws");
const Kind = { ECHO: 1, BEAT: 2, HIT: 3 };
const PATIENT = { silenceS: 20, connectTimeoutS: 60, closeTimeoutS: 60 }; // a loaded machine is no dead gateway

const asText = (data) => String(Buffer.from(data));
const count = (length, first = 1) => Array.from({ length }, (_, n) => first + n);

function startWorker(t, gateways) {
    const worker = start(t, "../tests/web-delivery-worker", gateways.map(({ workers }) => workers).join());
    worker.lines = (word) => [...worker.stdout.matchAll(new RegExp(`^${word} (.*)\n`, "gm"))].map(([, rest]) => rest);
    return worker;
}

/** Gateways, and a grant for all of them in order. */
async function startFleet(t, size) {
    const gateways = await Promise.all(count(size).map(() => startGateway(t)));
    const urls = gateways.map(({ websocket }) => `ws://${websocket}`);
    const { token } = await gateways[0].grant({ gateways: gateways.map(({ clients }) => clients), urls });
    return { gateways, grant: { token, urls, ...PATIENT } };
}

async function startGame(t, size) {
    const fleet = await startFleet(t, size);
    const worker = startWorker(t, fleet.gateways);
    for (const gateway of fleet.gateways) await waitFor(async () => (await gateway.stats()).workers, "the worker");
    return { ...fleet, worker };
}

function connect(t, grant) {
    const client = new Client({ WebSocket, ...grant });
    cleanUp(t, () => void client.close());
    const heard = [];
    const events = (kind) => {
        heard.push(...client.events());
        return heard.filter((event) =>
            typeof kind === "string" ? event.type === kind : event.type === "event" && event.kind === kind,
        );
    };
    const isIn = () =>
        waitFor(
            () => client.viewIsComplete,
            () => `a view: ${client.error}`,
        );
    return { client, events, isIn };
}

async function play(t, size) {
    const game = await startGame(t, size);
    const player = connect(t, game.grant);
    await player.isIn();
    return { ...game, ...player };
}

for (const [what, signal] of [
    ["a drain", "SIGTERM"],
    ["a kill", "SIGKILL"],
])
    test(`through ${what}, every message, input and event arrives once and in order`, async (t) => {
        const { gateways, worker, client, events } = await play(t, 2);
        const accepted = [];
        function send() {
            const text = Buffer.from(String(accepted.length + 1));
            accepted.push(client.sendMessage(text, 1n) && client.sendInput(text) === accepted.length + 1);
        }
        const sending = setInterval(send, 20);
        cleanUp(t, () => clearInterval(sending));
        await waitFor(() => events(Kind.ECHO).length > 10, "the first echoes");
        for (let burst = 0; burst < 10; burst++) send();
        await gateways[0].stop(signal);
        await waitFor(() => events("resumed").length, "the resume");
        const resumedAt = accepted.length;
        await waitFor(() => accepted.length > resumedAt + 10, "more messages");
        clearInterval(sending);
        await client.flush(60);

        const all = count(accepted.length).map(String);
        await waitFor(() => events(Kind.ECHO).some(({ data }) => asText(data) === all.at(-1)), "the last echo");
        await worker.says(new RegExp(`input ${all.length}\n`));
        assert.ok(accepted.every(Boolean));
        assert.deepEqual(worker.lines("message"), all);
        assert.deepEqual(
            events(Kind.ECHO).map(({ data }) => asText(data)),
            all,
        );
        // An input lives for a second, which a resume on a loaded machine may exceed.
        const inputs = worker.lines("input");
        assert.deepEqual(
            inputs,
            client.stats.longestGapS < 0.5 ? all : all.filter((number) => inputs.includes(number)),
        );
        const beats = events(Kind.BEAT).map(({ data }) => Buffer.from(data).readUInt32LE());
        assert.deepEqual(beats, count(beats.length, beats[0]));
        assert.deepEqual([events("messageLost"), events("eventsMissed"), client.unconfirmed()], [[], [], []]);
        t.diagnostic(
            `${all.length} messages, ${beats.length} beats, a gap of ${client.stats.longestGapS.toFixed(3)} s`,
        );
    });

test("a kicked player gets the event of the kick's commit first", async (t) => {
    const { client, events } = await play(t, 1);
    client.sendMessage(Buffer.from("cheat"));
    await waitFor(() => client.state === "closed", "the kick");
    assert.deepEqual(
        events(Kind.ECHO).map(({ data }) => asText(data)),
        ["cheat"],
    );
    assert.deepEqual([client.error.message, events("messageLost")], ["kicked by the game: cheating", []]);
});

test("a player whose gateway dies with the kick gets the event and the kick from the next", async (t) => {
    const { gateways, grant, worker } = await startGame(t, 2);
    let isDeaf = false;
    class LossySocket extends WebSocket {
        emit(type, ...rest) {
            return (type === "message" && isDeaf && this.url.startsWith(grant.urls[0])) || super.emit(type, ...rest);
        }
    }
    const { client, events, isIn } = connect(t, { ...grant, WebSocket: LossySocket });
    await isIn();
    isDeaf = true;
    client.sendMessage(Buffer.from("cheat"));
    await worker.says(/left kicked/);
    await gateways[0].stop("SIGKILL");
    await waitFor(
        () => client.state === "closed",
        () => `the kick: ${client.error}`,
    );
    assert.deepEqual(
        events(Kind.ECHO).map(({ data }) => asText(data)),
        ["cheat"],
    );
    assert.deepEqual([client.error.code, events("resumed"), client.stats.gateway], ["EKICKED", [], grant.urls[1]]);
});

test("the handler of a hit reads a bullet that lived for one commit", async (t) => {
    const { client } = await play(t, 1);
    client.sendMessage(Buffer.from("shoot"));
    await waitFor(() => client.stats.leavesTotal, "the bullet to come and go");
    const story = [];
    for (const { type, entity } of client.events()) {
        if (entity !== 1000n || type === "update") continue;
        story.push(type);
        if (type === "event") story.push(asText(client.field(entity, 0)), client.entity(entity).absolute.position.x);
    }
    assert.deepEqual(story, ["enter", "field", "event", "lead", 3, "leave"]);
    assert.equal(client.entity(1000n), undefined);
});

test("a message to an entity that is not there is named as lost", async (t) => {
    const { client, events } = await play(t, 1);
    client.sendMessage(Buffer.from("hello"), 77n);
    await assert.rejects(client.flush(), { code: "ENOTFOUND" });
    const [{ number, entity, data }] = events("messageLost");
    assert.deepEqual([number, entity, asText(data)], [1, 77n, "hello"]);
});

test("gateways without a worker pass a login round until one of them has one", async (t) => {
    const { gateways, grant } = await startFleet(t, 2);
    const { client, isIn } = connect(t, grant);
    await waitFor(
        async () => (await gateways[0].stats()).clients_passed_on_total >= 2,
        () => `a second round: ${client.error}`,
    );
    startWorker(t, [gateways[1]]);
    await isIn();
    assert.equal(client.stats.gateway, grant.urls[1]);
});

test("close delivers a backlog through a gateway's death, and then the player has left", async (t) => {
    const { gateways, worker, client } = await play(t, 2);
    gateways[0].child.kill("SIGSTOP");
    const texts = count(100).map((number) => String(number).padEnd(500, "."));
    for (const text of texts) client.sendMessage(Buffer.from(text));
    const closing = client.close();
    await gateways[0].stop("SIGKILL");
    assert.deepEqual(await closing, { delivered: true, lost: [] });
    await worker.says(/left by choice/);
    assert.deepEqual(worker.lines("message"), texts);
});

for (const [how, ending] of [
    ["without awaiting", "client.close();"],
    ["and exits at once", "client.close(); process.exit();"],
    ["as it exits", "process.on('exit', () => client.close()); process.exit();"],
])
    test(`a Node program that closes ${how} sends its last message and says goodbye`, async (t) => {
        const { grant, worker } = await startGame(t, 1);
        const script = `
            import { Client } from "${pathToFileURL(join(PACKAGE, "dist/index.js"))}";
            import WebSocket from "${pathToFileURL(dependency.resolve("ws"))}";
            const client = new Client({ ...${JSON.stringify(grant)}, WebSocket });
            for await (const { type } of client) if (type === "viewComplete") break;
            client.sendMessage(Buffer.from("bye"));
            ${ending}`;
        const program = start(t, process.execPath, "--input-type=module", "--eval", script);
        assert.deepEqual(await program.ended, [0, null], program.stderr);
        await worker.says(/left |lost /);
        assert.equal(worker.stdout, "message bye\nleft by choice\n");
    });

for (const type of ["pagehide", "beforeunload"])
    test(`a page that closes its client on ${type} sends its last message and says goodbye`, async (t) => {
        const { grant, worker } = await startGame(t, 1);
        const page = await openPackagePage(t);
        const enter = async ([given, when]) => {
            const client = new (await import("/index.js")).Client(given);
            for await (const event of client) if (event.type === "viewComplete") break;
            addEventListener(when, () => {
                client.sendMessage(new TextEncoder().encode("bye"));
                client.close();
            });
        };
        await page.evaluate(enter, [grant, type]);
        await page.goto(`${page.url()}elsewhere`);
        await worker.says(/left |lost /);
        assert.equal(worker.stdout, "message bye\nleft by choice\n");
    });

test("a shot is rewound to where the frame drew its target, though samples have come since", async (t) => {
    const { worker, client } = await play(t, 1);
    const [RUNNER, SHOTS] = [1001n, 30];
    client.simulateNetwork({ roundTripS: 0.1, jitterS: 0.02, loss: 0.05 });
    client.sendMessage(Buffer.from("run"), 1n);
    const drawn = new Map();
    while (drawn.size < SHOTS) {
        const frame = await waitFor(() => {
            const next = client.draw({ entity: 1n });
            return next.ids.subarray(0, next.count).includes(RUNNER) && next;
        }, "the runner");
        const drawnMs = performance.now();
        const at = 3 * frame.ids.indexOf(RUNNER);
        const place = [frame.origin.x + frame.positions[at], frame.origin.z + frame.positions[at + 2]];
        await sleep(drawn.size % 3 ? 20 : 150);
        // An older frame names no targets.
        if (performance.now() - drawnMs < 200)
            drawn.set(client.sendShot(Buffer.from("bang"), drawn.size % 2 ? [RUNNER] : 4), place);
    }
    await worker.says(new RegExp(`^rewound ${SHOTS} ${RUNNER} `, "m"));
    const misses = worker
        .lines("rewound")
        .map((line) => line.split(" ").map(Number))
        .filter(([, id]) => id === Number(RUNNER))
        .map(([input, , x, z]) => Math.hypot(x - drawn.get(input)[0], z - drawn.get(input)[1]));
    assert.ok(misses.filter((miss) => miss < 0.03).length >= 0.9 * SHOTS, misses.join());
});
