// Which URLs a client tries, given those of its login and those of its gateway's pool.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connected, item, stage, text, token } from "./support/scripted.mjs";

const Cause = { DRAIN: [], PLACEMENT: [2] };
const urls = (...hosts) => item(20, ...hosts.map((host) => text(`wss://${host}`)));
const resumeToken = (mark) => item(9, token(mark).subarray(0, 1101));
const hostsTried = (gateways) => gateways.slice(1).map(({ url }) => url.slice("wss://".length));

function failAll({ clock, gateways }, count) {
    for (let at = 1; at < count; at++) {
        gateways[at].hangUp();
        clock.pass(1);
    }
}

test("a drained client goes to members that its login did not name, and to the login's last", async (t) => {
    const staged = await connected(t);
    staged.gateway.say(urls("c", "d", "a"), resumeToken(8), item(10, Cause.DRAIN));
    failAll(staged, 4);
    assert.deepEqual(hostsTried(staged.gateways), ["c", "d", "a", "b"]);
});

test("a pool that lacks the URL at which the client reached it comes after the login's URLs", async (t) => {
    const staged = await connected(t);
    staged.gateway.say(urls("10.0.0.2", "10.0.0.1"), resumeToken(8), item(10, Cause.DRAIN));
    failAll(staged, 2);
    assert.deepEqual(hostsTried(staged.gateways), ["b", "10.0.0.2"]);
});

test("a member that appears during a drain is tried at once", async (t) => {
    const { client, clock, gateway, gateways } = await connected(t);
    gateway.say(urls("a"), resumeToken(8), item(10, Cause.DRAIN));
    gateway.say(urls("c", "a"), resumeToken(9));
    clock.pass(1);
    assert.equal(gateways.at(-1).url, "wss://c");
    await gateways.at(-1).welcome();
    assert.deepEqual([client.state, client.stats.resumesTotal], ["connected", 1]);
});

test("a client that is sent to a member which does not answer stays, and needs no token", async (t) => {
    const { client, clock, gateway, gateways, heard } = await connected(t);
    gateway.say(urls("c", "a", "d"), resumeToken(8), item(10, Cause.PLACEMENT));
    assert.equal(gateways[1].url, "wss://c");
    for (let step = 0; step < 1200 && client.state === "resuming"; step++) {
        gateway.payload();
        clock.pass(50);
    }
    assert.deepEqual([client.state, gateway.closedWith, heard("needToken")], ["connected", undefined, []]);
});

test("a drained client that reaches no member plays on, and goes when it is asked again", async (t) => {
    const { client, clock, gateway, gateways, heard } = await connected(t);
    gateway.say(urls("c", "a"), resumeToken(8), item(10, Cause.DRAIN));
    for (let step = 0; step < 600; step++) {
        gateway.payload();
        clock.pass(50);
    }
    assert.deepEqual([client.state, gateway.closedWith, heard("needToken")], ["connected", undefined, []]);
    gateway.say(urls("c", "a"), resumeToken(9), item(10, Cause.DRAIN));
    await gateways.at(-1).welcome();
    assert.deepEqual([client.stats.gateway, client.stats.resumesTotal], ["wss://c", 1]);
});

test("the last member that can take a drained client's token may stall after admitting it", async (t) => {
    const { client, clock, gateway, gateways } = await connected(t);
    gateway.say(urls("b", "a"), resumeToken(8), item(10, Cause.DRAIN));
    await gateways[1].admit();
    for (let step = 0; step < 60; step++) {
        gateway.payload();
        clock.pass(50);
    }
    gateways[1].greet();
    assert.deepEqual([client.state, client.stats.resumesTotal, gateways.length], ["connected", 1, 2]);
});

test("a gateway that passes a login on adds its pool's URLs", async (t) => {
    const staged = stage(t, { urls: ["wss://a"] });
    await staged.gateways[0].admit();
    staged.gateways[0].say(urls("c"));
    staged.gateways[0].passOn(8);
    staged.clock.pass(1);
    assert.deepEqual(hostsTried(staged.gateways), ["c"]);
});

for (const [what, message] of Object.entries({
    "another scheme": item(20, text("https://c")),
    "more than 32": urls(...Array.from({ length: 33 }, (_, n) => `g${n}`)),
    "a text that is cut off": item(20, [9], "wss://c"),
}))
    test(`URLS with ${what} is a protocol error`, async (t) => {
        const { client, gateway } = await connected(t);
        gateway.say(message);
        assert.equal(client.error?.code, "EPROTOCOL");
    });
