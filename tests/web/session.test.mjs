// Connecting, sending, resuming and giving up, against scripted gateways on a fake clock.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { Client } from "../../client_api/typescript/dist/index.js";
import { bytes, connected, f64, fixed, item, stage, token } from "./support/scripted.mjs";

const Wire = { ETOKEN: 16, EVERSION: 19, EFULL: 22, EKICKED: 24, EREPLACED: 25, ESEAT: 26 };
const disc = (x, radiusM = 50) => ({ kind: "disc", center: { x, y: 0, z: 0 }, radiusM });
const story = (events) => events.map((event) => [event.type, event.entity, event.cause].filter(Boolean).join(" "));

test("the first message is netcode's request and the proof", async (t) => {
    const given = token();
    given.fill(5, 1100, 1132);
    const { gateways } = stage(t, { token: given.toString("base64") });
    await gateways[0].challenge();
    const proof = createHmac("sha256", given.subarray(1100, 1132)).update(bytes("ambit websocket", Buffer.alloc(32)));
    assert.deepEqual(gateways[0].request, bytes([0], given.subarray(0, 21), given.subarray(29, 1085), proof.digest()));
});

test("bad options are refused with their cause", () => {
    const refused = (options, message) =>
        assert.throws(() => new Client({ token: token(), urls: ["wss://a"], WebSocket: class {}, ...options }), {
            message,
        });
    refused({ token: "***" }, /not base64/);
    refused({ token: "AAAA" }, /has 3 bytes but must have 2048/);
    refused({ token: undefined }, /is missing/);
    refused({ urls: [] }, /1 to 32/);
    refused({ urls: ["example.com:7400"] }, /must start with wss/);
    refused({ silenceS: NaN }, /silenceS is NaN/);
    refused({ minDelayS: 3 }, /minDelayS is 3, but must be from 0 to 2/);
    refused({ silenceS: 0.01 }, /silenceS is 0.01, but must be from 0.2/);
    refused({ ignoredEvents: ["updates"] }, /is "updates" but must be one of world, seat, enter, update/);
    refused({ origin: { mode: "cells" } }, /one of none, camera, cell/);
});

test("bad calls are refused with their cause", async (t) => {
    const { client } = await connected(t);
    assert.throws(() => client.setFoci(Array(9).fill(disc(0))), { code: "ELIMIT" });
    assert.throws(() => client.setFoci([disc(NaN)]), { code: "ENOTFINITE" });
    assert.throws(() => client.setFoci([disc(0, -1)]), { code: "EINVAL" });
    const narrowed = (narrowing) => () => client.setFoci([{ ...disc(0), ...narrowing }]);
    assert.throws(narrowed({ cone: { halfAngleRad: 1 } }), /needs a direction/);
    assert.throws(narrowed({ cone: { halfAngleRad: 4, direction: { x: 1, y: 0, z: 0 } } }), /at most pi/);
    assert.throws(narrowed({ kinds: [] }), /kinds are empty/);
    assert.throws(narrowed({ kinds: [65536] }), /from 0 to 65535/);
    assert.throws(narrowed({ kinds: Array.from({ length: 17 }, (_, n) => 2 * n) }), { code: "ELIMIT" });
    assert.throws(narrowed({ interval: 65 }), /from 0 to 64/);
    assert.throws(() => client.sendInput(new Uint8Array(257)), { code: "ELIMIT" });
    assert.throws(() => client.sendInput(new Uint8Array(1), 7), /must be a bigint/);
    assert.throws(() => client.sendMessage("hello"), /must be a Uint8Array/);
    assert.throws(() => client.sendMessage(new Uint8Array(65537)), { code: "ELIMIT" });
});

test("with no gateway anywhere, the client tries each URL and names the first", (t) => {
    const { client, clock, gateways } = stage(t);
    clock.pass(5100);
    assert.deepEqual(
        gateways.slice(0, 3).map(({ url }) => url),
        ["wss://a", "wss://b", "wss://a"],
    );
    assert.equal(client.state, "closed");
    assert.match(client.error.message, /no gateway at wss:\/\/a/);
});

test("a full gateway sends the client on, and a refused token ends the search at once", async (t) => {
    const { client, gateways } = stage(t);
    gateways[0].hangUp(4000 + Wire.EFULL, "no room");
    gateways[1].hangUp(4000 + Wire.ETOKEN, "spent");
    assert.deepEqual([client.state, client.error.code, gateways.length], ["closed", "EFULL", 2]);
});

function freeze(clock, ms) {
    clock.timersRun = false;
    clock.pass(ms);
    clock.timersRun = true;
}

for (const step of ["opening", "challenge", "admit"])
    for (const pauseMs of [3000, 11000, 25000])
        test(`a page that is frozen for ${pauseMs} ms after "${step}" gets in`, async (t) => {
            const { client, clock, gateways, heard } = stage(t, { urls: ["wss://a"] });
            await gateways[0][step]?.();
            freeze(clock, pauseMs);
            if (pauseMs < 10000) {
                clock.pass(50);
                if (step === "opening") await gateways[0].challenge();
                if (step !== "admit") gateways[0].deliver([]);
                gateways[0].greet();
            } else {
                gateways[0].hangUp();
                clock.pass(300);
                if (step !== "opening") {
                    await gateways[1].challenge();
                    gateways[1].hangUp(4000 + Wire.ETOKEN, "spent");
                    assert.equal(client.state, "needsToken");
                    assert.match(heard("needToken")[0].error.message, /suspended/);
                    client.setToken({ token: token(9), urls: ["wss://a"] });
                    assert.deepEqual([client.state, client.error], ["connecting", undefined]);
                }
                await gateways.at(-1).welcome();
            }
            assert.equal(client.state, "connected");
        });

test("a frozen page is not blamed for a token that was refused at its first use", async (t) => {
    const { client, clock, gateways } = stage(t, { urls: ["wss://a"] });
    await gateways[0].challenge();
    freeze(clock, 11000);
    gateways[0].hangUp(4000 + Wire.ETOKEN, "spent");
    assert.deepEqual([client.state, client.error.code], ["closed", "ETOKEN"]);
});

test("a move of the foci keeps the view complete, and a jump waits for its own answer", async (t) => {
    const { client, clock, gateway } = await connected(t);
    client.setFoci([disc(0)]);
    gateway.complete(1);
    for (let x = 1; x <= 10; x++) client.setFoci([disc(x)]);
    clock.pass(50);
    assert.ok(client.viewIsComplete);
    assert.deepEqual(
        gateway.messages(2).map(({ body }) => body),
        [0, 10].map((x) => bytes([1, 1, 1], f64(x, 0, 0, 50))),
    );
    client.setFoci([disc(500)]);
    gateway.complete(1);
    assert.ok(!client.viewIsComplete);
    gateway.complete(2);
    assert.ok(client.viewIsComplete);
});

test("turning a cone is sent and is no jump, but narrowing it is one", async (t) => {
    const { client, clock, gateway } = await connected(t);
    const cone = (halfAngleRad, x) => [{ ...disc(0), cone: { halfAngleRad, direction: { x, y: 0, z: -1 } } }];
    client.setFoci(cone(0.5, 0));
    gateway.complete(1);
    client.setFoci(cone(0.5, 9));
    clock.pass(50);
    assert.ok(client.viewIsComplete);
    assert.deepEqual(gateway.messages(2).at(-1).body, bytes([1, 1, 17], f64(0, 0, 0, 50, 0.5, 9, 0, -1)));
    client.setFoci(cone(0.1, 9));
    assert.ok(!client.viewIsComplete);
});

test("input is sent once while acks come, and says when the gateway must not skip to it", async (t) => {
    const { client, clock, gateway } = await connected(t);
    for (let number = 1; number <= 20; number++) {
        client.sendInput(bytes("a"));
        clock.pass(20);
        if (number > 3) gateway.payload(item(5, fixed(4, number - 3)));
    }
    assert.deepEqual(
        gateway.inputs().map(({ number, hasEarlier }) => [number, hasEarlier]),
        Array.from({ length: 20 }, (_, i) => [i + 1, i > 0]),
    );
});

test("unapplied inputs are those after the control event that was taken last, for each entity", async (t) => {
    const { client, clock, gateway } = await connected(t, { silenceS: 10 });
    const control = (input) => gateway.payload(item(7, [5], fixed(4, input), fixed(8, 0), Buffer.alloc(24)));
    const unapplied = (entity) => client.unapplied(entity).map(({ data }) => Buffer.from(data).toString());
    const data = Buffer.alloc(1);
    for (const [letter, entity] of Object.entries({ a: 5n, b: 6n, c: 5n, d: 5n }))
        client.sendInput(data.fill(letter), entity);
    const seen = [];
    for (const input of [1, 4, 3, 5000]) {
        control(input);
        seen.push(unapplied(5n).join(""));
        for (const event of client.events()) if (event.type === "control") seen.push(unapplied(5n).join(""));
    }
    assert.deepEqual(seen, ["acd", "cd", "cd", "", "", "d", "d", "acd"]); // 5,000 is from an earlier login
    clock.pass(2900);
    assert.deepEqual(unapplied(6n), ["b"]);
    clock.pass(200);
    assert.deepEqual(unapplied(6n), []);
    for (let count = 0; count < 600; count++) client.sendInput(data, 5n);
    assert.equal(client.unapplied(5n).length, 512);
});

test("input is repeated until it is acknowledged or a second old", async (t) => {
    const { client, clock, gateway } = await connected(t, { silenceS: 10 });
    assert.deepEqual([client.sendInput(bytes("a")), client.sendInput(bytes("b"))], [1, 2]);
    gateway.payload(item(5, fixed(4, 1)));
    gateway.sections.length = 0;
    clock.pass(2000);
    assert.deepEqual(new Set(gateway.received(4).map(({ body }) => body.readUInt32LE(0))), new Set([2]));
    assert.equal(client.stats.inputsExpiredTotal, 1);
});

test("large messages arrive whole and in order, and the queue is bounded", async (t) => {
    const { client, clock, gateway } = await connected(t);
    let count = 0;
    while (client.sendMessage(Buffer.alloc(65536, count))) count++;
    assert.equal(count, 15);
    for (let tick = 0; tick < 200 && gateway.messages(3).length < count; tick++) {
        gateway.sections.length = 0;
        gateway.payload();
        clock.pass(50);
    }
    const expected = Array.from({ length: count }, (_, n) => bytes([n + 1, 0, 0, 0], Buffer.alloc(65536, n)));
    assert.deepEqual(
        gateway.messages(3).map(({ body }) => body),
        expected,
    );
});

test("after a drop, the view is reconciled on another gateway and nothing enters twice", async (t) => {
    const { client, gateway, gateways, heard } = await connected(t);
    client.setFoci([disc(0)]);
    gateway.state({
        handle: 0,
        id: 10,
        x: 1,
        fields: [
            [0, "same"],
            [1, "old"],
            [2, "gone"],
        ],
    });
    gateway.state({ handle: 1, id: 11, x: 2 });
    gateway.state({ handle: 2, id: 12, x: 0, parent: 1 });
    gateway.state({ handle: 3, id: 13, x: 3 });
    gateway.complete(1);
    client.sendMessage(bytes("lost"));
    heard();
    gateway.hangUp();
    assert.deepEqual([client.state, client.entityCount, client.sendInput(bytes("x"))], ["resuming", 4, 1]);

    const next = gateways[1];
    await next.welcome();
    next.state({ handle: 0, id: 14, x: 4 });
    next.state({
        handle: 1,
        id: 10,
        x: 5,
        fields: [
            [0, "same"],
            [1, "new"],
        ],
    });
    next.state({ handle: 2, id: 13, x: 6, birth: 1 });
    next.complete(1);
    const events = heard("resumed", "enter", "leave", "field", "world");
    const expected =
        "resumed, enter 14, field 10, field 10, leave 13 destroyed, enter 13, leave 12 missing, leave 11 missing";
    assert.equal(story(events).join(", "), expected);
    assert.equal(events[0].unconfirmedMessages, 0);
    assert.deepEqual([next.url, next.request[30]], ["wss://b", 7], "it shows the resume token");
    assert.deepEqual([next.messages(2).length, next.messages(3).length], [1, 1], "foci and messages go again");
});

test("on a drain, play goes on until the next gateway is ready, and no pose goes backwards", async (t) => {
    const { client, clock, gateway, gateways } = await connected(t);
    const x = () => client.entity(1n).absolute.position.x;
    gateway.state({ handle: 0, x: 1 });
    gateway.say(item(10));
    await gateways[1].challenge();
    gateway.move(2);
    assert.deepEqual([client.state, x()], ["resuming", 2]);
    gateway.closeWith(Wire.EREPLACED);
    gateways[1].deliver([]);
    gateways[1].greet();
    gateways[1].state({ handle: 0, x: 1.5, ageNs: 25_000_000n });
    assert.deepEqual([client.state, x()], ["connected", 2]);
    assert.notEqual(gateway.closedWith, 1000, "the player has not quit");
    clock.pass(50);
    gateways[1].move(3);
    assert.equal(x(), 3);
});

test("a gateway that has lost the worker is kept when no other has the seat", async (t) => {
    const { client, gateway, gateways, heard } = await connected(t);
    gateway.say(item(10, [1]));
    assert.equal(client.state, "resuming");
    await gateways[1].challenge();
    gateways[1].deliver([]);
    const isReturning = [gateway, gateways[1]].map((each) => each.messages(1)[0].body.at(-10));
    assert.deepEqual(isReturning, [0, 1], "it says that it has been in a world");
    gateways[1].closeWith(Wire.ESEAT);
    assert.deepEqual([client.state, heard("needToken").length], ["connected", 0]);
    assert.equal(gateway.messages(4).length, 1, "it asks for a token in place of the one that it has spent");
});

test("an entity that is made anew in view stays through a later resume", async (t) => {
    const { gateway, gateways, heard } = await connected(t);
    gateway.state({ handle: 0, x: 1 });
    heard();
    gateway.state({ handle: 0, x: 2, birth: 1 });
    gateway.hangUp();
    await gateways[1].welcome();
    gateways[1].state({ handle: 0, x: 3, birth: 1 });
    assert.deepEqual(heard("enter", "leave"), []);
});

test("a silent gateway that revives first is kept", async (t) => {
    const { client, clock, gateway, gateways } = await connected(t);
    clock.pass(1100);
    assert.equal(client.state, "resuming");
    gateway.deliver([]);
    assert.deepEqual([client.state, gateways[1].closedWith, client.stats.resumesTotal], ["connected", 3000, 0]);
});

test("when the seat is gone the client asks for a token, and carries on with it", async (t) => {
    const { client, gateway, gateways, heard } = await connected(t);
    gateway.closeWith(Wire.ESEAT);
    assert.deepEqual([client.state, heard("needToken")[0].error.code], ["needsToken", "ESEAT"]);
    client.setToken({ token: token(9), urls: ["wss://c"] });
    await gateways[1].welcome();
    assert.deepEqual([client.state, client.stats.gateway, gateways[1].request[30]], ["connected", "wss://c", 9]);
});

test("a kick closes the client for good, with the reason as the last event", async (t) => {
    const { client, clock, gateway, gateways } = await connected(t);
    gateway.closeWith(Wire.EKICKED, "idle");
    clock.pass(3000);
    let last;
    for await (last of client);
    assert.deepEqual([last.type, last.error.message, gateways.length], ["closed", "kicked by the game: idle", 1]);
});

test("the refusal of a 0.1 gateway names both releases", async (t) => {
    const { client, clock, gateway } = await connected(t);
    gateway.closeWith(Wire.EVERSION, "the client speaks protocol version 2, but the gateway speaks 1");
    clock.pass(3000);
    let last;
    for await (last of client);
    assert.equal(last.error.code, "EVERSION");
    assert.match(last.error.message, /gateway speaks 1.*client is of Ambit 0\.2.*version 1 is Ambit 0\.1/);
});

test("in another world everything leaves, children first", async (t) => {
    const { gateway, heard } = await connected(t);
    gateway.state({ handle: 0, x: 1 });
    gateway.state({ handle: 1, x: 1, parent: 0 });
    heard();
    gateway.greet({ name: "dungeon/42" });
    assert.deepEqual(story(heard("leave", "world")), ["leave 2 worldChanged", "leave 1 worldChanged", "world"]);
});

test("a world that does not suit the options closes the client", async (t) => {
    assert.equal((await connected(t, { profile: "compact" })).client.error.code, "EPROFILE");
    const { client, gateway } = await connected(t, { maxEntities: 1 });
    gateway.state({ handle: 0, x: 1 });
    gateway.state({ handle: 1, x: 1 });
    assert.match(client.error.message, /maxEntities, which is 1/);
});

test("floats in a large world follow the policy, also when given before the world is known", async (t) => {
    const foci = [{ kind: "disc", center: Float32Array.of(1, 2, 3), radiusM: 5 }];
    for (const [floatPolicy, profile, warned, code] of [
        ["warn", 1, 1],
        ["allow", 1, 0],
        ["error", 2, 0],
        ["error", 1, 0, "EFLOAT"],
    ]) {
        const { client, gateways, warnings } = stage(t, { floatPolicy });
        client.setFoci(foci);
        await gateways[0].welcome({ profile });
        if (!code) client.posesAsFloats();
        assert.deepEqual([warnings.length, client.error?.code], [warned, code]);
    }
    const { client } = await connected(t, { floatPolicy: "error" });
    assert.throws(() => client.posesAsFloats(), { code: "EFLOAT" });
});

test("events are not repeated in a world that the client has just left and come back to", async (t) => {
    const { gateway, gateways, heard } = await connected(t);
    const event = bytes(item(12, fixed(8, 77), [0]), item(6, [0, 1], fixed(8, 1000), [1]));
    gateway.say(event);
    gateway.greet({ name: "other" });
    gateway.hangUp();
    await gateways[1].welcome();
    gateways[1].say(event);
    assert.equal(heard("event").length, 1);
});

test("a gateway that trails the one before does not repeat the game's events", async (t) => {
    const { gateway, gateways, heard } = await connected(t);
    const event = (kind) => bytes(item(12, fixed(8, 77), [0]), item(6, [0, kind], fixed(8, 1000 + kind), [kind]));
    gateway.say(event(1), event(2));
    gateway.hangUp();
    await gateways[1].welcome();
    gateways[1].say(event(2), event(3));
    assert.equal(
        heard("event")
            .map(({ kind }) => kind)
            .join(),
        "1,2,3",
    );
});
