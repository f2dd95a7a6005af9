// The decoder against tests/golden, whose format generate.py describes. Then the same payloads, damaged.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./support/programs.mjs";
import { stage } from "./support/scripted.mjs";

const FOLDER = join(ROOT, "tests/golden");
const FILES = readdirSync(FOLDER).filter((name) => /-.*\.txt$/.test(name));
const CAUSES = [undefined, "destroyed", "outOfRange", "hidden"];
const DAMAGED_RUNS = 20;

const linesOf = (name) =>
    readFileSync(join(FOLDER, name), "utf8")
        .trim()
        .split("\n")
        .map((line) => line.split(" "));
const hex = (data) => Buffer.from(data).toString("hex") || "-";
const worst = (errors) => Math.max(...errors.map(Math.abs));

function assertPosition({ x, y, z }, words, tolerance) {
    assert.ok(worst([x - words[0], y - words[1], z - words[2]]) <= tolerance, `${[x, y, z]} is not ${words}`);
}

function assertRotation(kind, rotation, words, tolerance) {
    const same = worst(rotation.map((value, at) => 2 * Math.asin(Math.sin((value - words[at]) / 2))));
    const negated = worst(rotation.map((value, at) => value + Number(words[at])));
    assert.ok((kind === "quaternion" ? Math.min(same, negated) : same) <= tolerance, `${rotation} is not ${words}`);
}

let latestChanges;

function nextListedEvent(client) {
    for (const event of client.events()) {
        if (["enter", "leave", "event", "control"].includes(event.type)) return event;
        if (event.type === "field") latestChanges = event.changes;
    }
}

// One check for each first word of a line.
function checksFor(client, gateway) {
    let tolerance;
    return {
        "#": () => {},
        tolerance: (position, rotation, absolute) => (tolerance = { position, rotation, absolute }),
        payload(payload) {
            gateway.deliverPayload(Buffer.from(payload, "hex"));
            assert.equal(client.error, undefined);
        },
        heard(type, id, ...rest) {
            const event = nextListedEvent(client);
            assert.deepEqual([event?.type, event?.entity], [type, BigInt(id)]);
            if (type === "leave") assert.equal(event.cause, CAUSES[rest[0]]);
            if (type === "event") assert.deepEqual([event.kind, event.timeNs, hex(event.data)].map(String), rest);
            if (type !== "control") return;
            assert.deepEqual([event.input, event.timeNs].map(String), rest.slice(0, 2));
            assertPosition(event.pose.position, rest.slice(2), 0);
        },
        view(count, complete) {
            assert.equal(nextListedEvent(client), undefined);
            assert.deepEqual([client.entityCount, client.viewIsComplete], [Number(count), complete === "1"]);
        },
        entity(id, ...rest) {
            const { parent, kind, flags, resting, timeNs, fields, local, absolute } = client.entity(BigInt(id));
            assert.deepEqual([parent, kind, flags, Number(resting), timeNs, fields.size].map(String), rest.slice(0, 6));
            assertPosition(local.position, rest.slice(6, 9), tolerance.position);
            assertRotation(client.world.rotation, local.rotation, rest.slice(9, 13), tolerance.rotation);
            assertPosition(absolute.position, rest.slice(13), tolerance.absolute);
        },
        field: (id, index, value) => assert.equal(hex(client.field(BigInt(id), Number(index))), value),
        changes(...numbers) {
            const told = latestChanges.flatMap(({ offset, size, oldSize }) => [offset, size, oldSize]);
            assert.deepEqual(told, numbers.map(Number));
        },
    };
}

test("there is a file for every codec, rotation and profile", () => assert.equal(FILES.length, 3 * 4 * 2));

for (const name of FILES) {
    test(`the payloads of ${name} give the source world`, async (t) => {
        const { client, gateways } = stage(t);
        await gateways[0].admit();
        const checks = checksFor(client, gateways[0]);
        for (const [word, ...rest] of linesOf(name)) checks[word](...rest);
        assert.equal(client.stats.entersTotal, 19);
    });
}

test("a damaged payload closes the client or is taken, and never throws", async (t) => {
    let seed = 1;
    const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    const endings = new Set();
    for (const name of FILES.flatMap((file) => Array(DAMAGED_RUNS).fill(file))) {
        const { client, gateways } = stage(t);
        await gateways[0].admit();
        for (const [, text] of linesOf(name).filter(([word]) => word === "payload")) {
            const payload = Buffer.from(text, "hex");
            if (below(4) === 0) payload[below(payload.length)] ^= 1 << below(8);
            gateways[0].deliverPayload(payload);
            assert.ok(client.draw().absolute.every(Number.isFinite));
        }
        endings.add(client.error?.code);
    }
    assert.ok(endings.has("EPROTOCOL") && endings.has(undefined));
});
