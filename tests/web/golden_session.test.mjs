// The client against tests/golden/session.txt, whose format session.py describes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./support/programs.mjs";
import { stage } from "./support/scripted.mjs";

const PATIENCE_MS = 200;
const LINES = readFileSync(join(ROOT, "tests/golden/session.txt"), "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(" "));

const fromHex = (text) => Buffer.from(text, "hex");
const toHex = (data) => Buffer.from(data).toString("hex");
const matcher = (pattern) => new RegExp(`^${pattern.replaceAll("?", ".").replace("*", ".*")}$`);

function fociOf(words) {
    const number = () => Number(words.shift());
    const point = () => ({ x: number(), y: number(), z: number() });
    const shapes = {
        disc: () => ({ center: point(), radiusM: number() }),
        follow: () => ({ entity: BigInt(words.shift()), radiusM: number() }),
        box: () => ({ min: point(), max: point() }),
    };
    const narrowings = {
        cone: () => ({ halfAngleRad: number(), direction: point() }),
        kinds: () => Array.from({ length: number() }, number),
        interval: number,
    };
    const foci = [];
    for (let word; (word = words.shift());)
        if (word in shapes) foci.push({ kind: word, ...shapes[word]() });
        else foci.at(-1)[word] = narrowings[word]();
    return foci;
}

// One check for each first word of a line.
function checksFor({ client, clock, gateways }) {
    let [gateway] = gateways;
    const unread = [];
    function next(wanted) {
        unread.push(...client.events());
        const at = unread.findIndex(({ type }) => type === wanted);
        assert.ok(at >= 0, `the client has no ${wanted} event`);
        return unread.splice(at, 1)[0];
    }
    const notOurs = () => {};
    const says = (layer, type, pattern) =>
        (layer === "section" ? gateway.received(Number(type)) : gateway.messages(Number(type))).some(({ body }) =>
            matcher(pattern).test(body.toString("hex")),
        );
    return {
        "#": notOurs,
        token: notOurs,
        datagram: notOurs,
        upstream: notOurs,
        async proof(nonce, message) {
            await gateway.challenge(fromHex(nonce));
            assert.equal(gateway.request.toString("hex"), message);
            gateway.deliver([]);
        },
        payload: (payload) => gateway.deliverPayload(fromHex(payload)),
        do(what, ...rest) {
            if (what === "foci") client.setFoci(fociOf(rest));
            else client[what === "input" ? "sendInput" : "sendMessage"](fromHex(rest[1]), BigInt(rest[0]));
        },
        said(layer, type, pattern) {
            if (layer === "packet") return;
            if (!says(layer, type, pattern)) clock.pass(PATIENCE_MS);
            assert.ok(says(layer, type, pattern), `the client does not say ${layer} ${type} ${pattern}`);
        },
        stops(type) {
            gateway.sections.length = 0;
            clock.pass(PATIENCE_MS);
            assert.deepEqual(gateway.received(Number(type)), []);
        },
        world(...expected) {
            const { name, player, resolutionM, tickRate, avatar, maxRadiusM, freeFocus } = client.world;
            const held = [name, player, resolutionM, tickRate, avatar, maxRadiusM, Number(freeFocus)];
            assert.deepEqual(held.map(String), expected);
        },
        owns: (id) => assert.ok(client.entity(BigInt(id)).owned),
        heard(type, ...expected) {
            const { number, entity, kind, data, error } = next(
                { lost: "messageLost", missed: "eventsMissed" }[type] ?? type,
            );
            if (type === "event") assert.deepEqual([entity, kind, toHex(data)].map(String), expected);
            else if (type === "lost") assert.deepEqual([number, entity, error.code, toHex(data)].map(String), expected);
            else if (type !== "missed")
                assert.ok(error.code === expected[0] && error.message.includes(expected[1]), error);
        },
        counts(...expected) {
            const numbers = ({ focus, fromWorker, kind, count, cell: { min, max } }) => [
                focus + 8 * fromWorker,
                kind,
                count,
                min.x,
                min.y,
                min.z,
                max.x,
                max.y,
                max.z,
            ];
            assert.deepEqual(client.counts().flatMap(numbers), expected.map(Number));
            next("counts");
        },
        unconfirmed: (...numbers) => assert.deepEqual(client.unconfirmed().map(String), numbers),
        moves() {
            gateway = gateways[1];
            gateway.deliver([]);
        },
        async dials(request) {
            clock.pass(PATIENCE_MS);
            await gateways[1].challenge();
            assert.equal(gateways[1].request.toString("hex").slice(0, request.length), request);
        },
    };
}

test("the client says and understands the golden session", async (t) => {
    const staged = stage(t, { token: fromHex(LINES.find(([word]) => word === "token")[1]) });
    const checks = checksFor(staged);
    for (const [word, ...rest] of LINES) await checks[word](...rest);
    assert.equal(staged.client.state, "closed");
});
