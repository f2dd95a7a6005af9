// The simulated network, on a fake clock.
import assert from "node:assert/strict";
import { test } from "node:test";
import { conditionsFrom } from "../../client_api/typescript/dist/options.js";
import { DelayLine, Network } from "../../client_api/typescript/dist/session/simulated_network.js";
import { cleanUp } from "./support/programs.mjs";
import { connected, stage } from "./support/scripted.mjs";

const [QUIT, MESSAGE] = [1000, 3];

/** Replaces setTimeout. Returns a function that passes time, a millisecond at a time. */
function fakeTimeouts(t, clock) {
    const timers = new Set();
    const real = { setTimeout, clearTimeout };
    globalThis.setTimeout = (action, ms) => [...timers.add({ action, dueMs: clock.nowMs + ms })].at(-1);
    globalThis.clearTimeout = (timer) => timers.delete(timer);
    cleanUp(t, () => Object.assign(globalThis, real));
    const pass = (ms) => {
        for (let left = ms; left > 0; left--) {
            clock.pass(1);
            for (const timer of [...timers]) if (timer.dueMs <= clock.nowMs && timers.delete(timer)) timer.action();
        }
    };
    return Object.assign(pass, { timers });
}

async function playing(t, network) {
    const staged = await connected(t);
    staged.client.simulateNetwork(network);
    return { ...staged, pass: fakeTimeouts(t, staged.clock) };
}

/** Returns a function that sends 1,000 messages through a line, and gives the delay of each in the order of arrival. */
function lineTrial(t) {
    const { clock, client } = stage(t);
    client.close();
    const pass = fakeTimeouts(t, clock);
    return (conditions, everyMs) => {
        const line = new DelayLine(new Network(conditionsFrom(conditions)), "down");
        const delays = [];
        for (let number = 0; number < 1000; number++) {
            const sentMs = clock.nowMs;
            line.carry(() => assert.equal(delays.push(clock.nowMs - sentMs) - 1, number));
            pass(everyMs);
        }
        pass(5000);
        assert.equal(delays.length, 1000);
        return delays;
    };
}

test("each way takes half the round trip", async (t) => {
    const { client, gateway, pass } = await playing(t, { roundTripS: 0.15 });
    client.sendMessage(Buffer.from("a"));
    gateway.state({ handle: 0, x: 1 });
    pass(74);
    assert.deepEqual([gateway.messages(MESSAGE).length, client.entityCount], [0, 0]);
    pass(1);
    assert.deepEqual([gateway.messages(MESSAGE).length, client.entityCount], [1, 1]);
});

test("a loss delays its message by a round trip and 50 ms, and holds up those behind it", (t) => {
    const delaysOf = lineTrial(t);
    const apart = delaysOf({ roundTripS: 0.02, loss: 0.1 }, 400);
    assert.ok(apart.every((ms) => (ms - 10) % 70 === 0));
    const lost = apart.filter((ms) => ms > 10).length;
    assert.ok(Math.abs(lost - 100) < 38, `${lost}`); // four standard deviations
    const close = delaysOf({ roundTripS: 0.02, loss: 0.1 }, 10);
    close.forEach((ms, at) => assert.equal(ms, Math.max(apart[at], (close[at - 1] ?? 0) - 10)));
});

test("jitter stays within its bound, and the seed decides it", (t) => {
    const delaysOf = lineTrial(t);
    const [first, again, other] = [1, 1, 2].map((seed) => delaysOf({ roundTripS: 0.1, jitterS: 0.02, seed }, 25));
    assert.deepEqual([Math.min(...first), Math.max(...first)], [51, 70]);
    assert.deepEqual(again, first);
    assert.notDeepEqual(other, first);
});

test("a full line delivers its oldest message early", (t) => {
    const { clock } = stage(t);
    fakeTimeouts(t, clock);
    const line = new DelayLine(new Network(conditionsFrom({ loss: 1 })), "up");
    const arrived = [];
    for (let number = 0; number < 4098; number++) line.carry(() => arrived.push(number));
    assert.deepEqual(arrived, [0, 1]);
});

test("what total loss has held up arrives in order when it ends, and then nothing waits", async (t) => {
    const { client, gateway, pass } = await playing(t, { loss: 1 });
    gateway.state({ handle: 0, x: 1 });
    pass(500);
    client.simulateNetwork();
    gateway.move(2);
    assert.equal(client.entityCount, 0);
    pass(50);
    assert.equal(client.entity(1n).absolute.position.x, 2);
    gateway.move(3);
    assert.deepEqual([client.entity(1n).absolute.position.x, pass.timers.size], [3, 0]);
});

test("a hang-up comes behind the last message, and the next socket takes three trips to open", async (t) => {
    const { client, gateway, gateways, pass } = await playing(t, { roundTripS: 0.1 });
    gateway.state({ handle: 0, x: 1 });
    gateway.hangUp();
    pass(49);
    assert.equal(client.state, "connected");
    pass(1);
    assert.deepEqual([client.state, client.entityCount], ["resuming", 1]);
    pass(149);
    assert.equal(gateways.length, 1);
    pass(1);
    assert.equal(gateways.length, 2);
});

test("closing sends what is under way before the goodbye, and leaves no timer", async (t) => {
    const { client, gateway, pass } = await playing(t, { roundTripS: 10 });
    client.sendMessage(Buffer.from("a"));
    const closed = client.close();
    pass(2000);
    assert.equal((await closed).delivered, false);
    assert.deepEqual([gateway.messages(MESSAGE).length, gateway.closedWith, pass.timers.size], [1, QUIT, 0]);
});

test("the option covers the first connection, and is checked", (t) => {
    const { client, gateways } = stage(t, { simulatedNetwork: { roundTripS: 5 } });
    client.close();
    assert.equal(gateways.length, 0);
    assert.throws(() => client.simulateNetwork({ loss: 5 }), /simulatedNetwork.loss is 5, but must be from 0 to 1/);
    assert.throws(() => stage(t, { simulatedNetwork: { roundTripS: 150 } }), /roundTripS is 150/);
});
