// The schema's codec against the vectors of tests/schema, and generated TypeScript against a C worker.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Client, Field, SampledField, Schema } from "../../client_api/typescript/dist/index.js";
import { EventQueue } from "../../client_api/typescript/dist/events.js";
import { requireCompatible } from "../../client_api/typescript/dist/schema/compare.js";
import { decode } from "../../client_api/typescript/dist/schema/decode.js";
import { encode } from "../../client_api/typescript/dist/schema/encode.js";
import { FieldReceiver } from "../../client_api/typescript/dist/view/fields.js";
import {
    BIN,
    cleanUp,
    dependency,
    PACKAGE,
    ROOT,
    start,
    startGateway,
    temporaryFolder,
    waitFor,
} from "./support/programs.mjs";
import { connected, TICK_MS } from "./support/scripted.mjs";

const WebSocket = dependency("ws");
const FOLDER = join(ROOT, "tests/schema");
const vectors = JSON.parse(readFileSync(join(FOLDER, "vectors.json")));
const sample = Schema.fromHex(vectors.descriptor);
const bytesOf = (hex) => Uint8Array.from(Buffer.from(hex, "hex"));

/** From the vectors' JSON to the value that a game has. */
function native(type, json) {
    const [part] = type.parts;
    if (type.form === "enum") return type.members.find(({ name }) => name === json).key;
    if (type.form === "entity") return BigInt(json);
    if (type.form === "bytes") return bytesOf(json);
    if (type.form === "quaternion") return [json.x, json.y, json.z, json.w];
    if (type.form === "struct")
        return Object.fromEntries(type.members.map(({ name, key }, at) => [key, native(type.parts[at], json[name])]));
    if (type.form === "map") return new Map(json.map((entry) => Object.values(native(part, entry))));
    return part ? json.map((element) => native(part, element)) : json;
}

function assertNear(actual, expected, tolerance) {
    if (typeof expected === "number")
        assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);
    else if (typeof expected !== "object") assert.equal(actual, expected);
    else for (const key of Object.keys(expected)) assertNear(actual[key], expected[key], tolerance);
}

test("values are the golden bytes, both ways", () => {
    assert.equal(sample.hash, BigInt(vectors.hash));
    for (const { section, name, given, hex, value } of vectors.values) {
        const item = sample.item(section, name);
        assert.deepEqual(decode(item, bytesOf(hex)), native(item.type, value));
        if (section === "input" || section === "message")
            assert.deepEqual(encode(item, native(item.type, given)), bytesOf(hex));
    }
});

test("other versions are read, and bad bytes are named", () => {
    for (const { section, name, hex, value, error } of vectors.readings) {
        const item = sample.item(section, name);
        const isNamed = ({ code, message }) => code === "EVALUE" && message.startsWith(error);
        if (error) assert.throws(() => decode(item, bytesOf(hex)), isNamed, error);
        else assert.deepEqual(decode(item, bytesOf(hex)), native(item.type, value));
    }
});

test("each member is mixed in its own way", () => {
    for (const { name, from, to, fraction, value } of vectors.mixes) {
        const mixed = new SampledField(sample, name).mix({ from: bytesOf(from), to: bytesOf(to), fraction });
        assertNear(mixed, native(sample.item("field", name).type, value), 0.003);
    }
});

test("safe changes pass, and conflicts are named", () => {
    const base = Schema.fromHex(vectors.base);
    for (const { descriptor, conflict } of vectors.changes) {
        const changed = Schema.fromHex(descriptor);
        const checks = [() => requireCompatible(base, changed), () => requireCompatible(changed, base)];
        if (!conflict) for (const check of checks) check();
        else assert.throws(checks[0], ({ message }) => message.startsWith(conflict), conflict);
        if (conflict) assert.throws(checks[1], { code: "ESCHEMA" });
    }
});

test("a value of the wrong type or range is refused by name", () => {
    const item = sample.item("message", "dump");
    const good = decode(item, Uint8Array.of(255)).all;
    const bad = { isLit: 1, level: 13, year: 2000.5, weapon: "?", share: NaN, stick: { x: 2, y: 0 }, yaw: "1" };
    Object.assign(bad, {
        turn: [0, 0, 1],
        who: 7,
        note: "Ж".repeat(7),
        blob: [1],
        corners: [1],
        carried: [null],
        ammo: {},
    });
    for (const [key, value] of Object.entries(bad))
        assert.throws(() => encode(item, { all: { ...good, [key]: value } }), {
            code: "EVALUE",
            message: new RegExp(`^the message dump.all.${key === "isLit" ? "is_lit" : key}`),
        });
});

test("damaged descriptors and values give only their own errors", () => {
    let seed = 1;
    const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
    const damaged = (hex) => bytesOf(hex).map((byte, _, { length }) => (random(length) < 2 ? random(256) : byte));
    const codes = new Set();
    for (let round = 0; round < 2000; round++) {
        const { section, name, hex } = vectors.values[random(vectors.values.length)];
        try {
            const schema = round % 4 ? sample : new Schema(damaged(vectors.descriptor));
            decode(schema.item(section, name) ?? sample.item(section, name), damaged(hex));
            requireCompatible(sample, schema);
            codes.add("none");
        } catch (error) {
            codes.add(error.code ?? error.stack);
        }
    }
    assert.deepEqual([...codes].sort(), ["ESCHEMA", "EVALUE", "none"]);
});

test("a part counts as changed if its bytes are new, moved, gone, or zeros that the count has let in", () => {
    const changed = (name, kind, data, changes, ...path) => {
        const field = new Field(sample, name);
        const event = { type: "field", kind, index: field.id, data, changes };
        return [0, 1, 2, 3].filter((index) => field.changed(event, ...path, index));
    };
    const ones = (length) => new Uint8Array(length).fill(1);
    assert.deepEqual(changed("orders", 1, ones(35), [{ offset: 13, size: 11, oldSize: 11 }]), [1]);
    assert.deepEqual(changed("orders", 1, ones(35), [{ offset: 13, size: 0, oldSize: 11 }]), [1, 2, 3]);
    assert.deepEqual(changed("orders", 1, undefined, []), [0, 1, 2, 3]);
    assert.deepEqual(changed("orders", 3, ones(35), [{ offset: 0, size: 35, oldSize: 0 }]), []);
    const { parts, members } = sample.item("field", "all").type;
    const offset = parts
        .slice(
            0,
            members.findIndex(({ key }) => key === "carried"),
        )
        .reduce((sum, part) => sum + part.fixedBytes, 0);
    const data = ones(200).fill(0, offset + 4, offset + 7);
    assert.deepEqual(changed("all", 2, data, [{ offset, size: 1, oldSize: 1 }], "carried"), [1]);
});

test("across a resume, a change of kind removes the fields that it gives another meaning", () => {
    const events = new EventQueue(9, new Set());
    const fields = new Map([0, 1, 9].map((index) => [index, Uint8Array.of(0)]));
    new FieldReceiver(events, sample).retype({ id: 1n, kind: 1, fields }, 3);
    assert.deepEqual([...fields.keys()], [1, 9]);
    assert.deepEqual(events.next(), { type: "field", entity: 1n, kind: 1, index: 0, data: undefined, changes: [] });
});

test("a sampled field is not drawn from the samples of a kind that gave its index another meaning", async (t) => {
    const { client, clock, gateway } = await connected(t, { schema: sample });
    for (let tick = 0; tick < 30; tick++, clock.pass(TICK_MS)) {
        const [kind, value] = tick % 10 < 5 ? [1, 70] : [3, 1];
        gateway.state({ handle: 0, x: tick, kind, sampled: [value] });
        client.draw();
        const { from, to } = client.drawField(1n, 0);
        assert.deepEqual([client.drawnKind(1n), ...from, ...to], [kind, value, value]);
    }
});

test("a number for an id, and an unknown key of a simulated network, are refused", async (t) => {
    const { client } = await connected(t, { schema: sample });
    assert.throws(() => new Field(sample, "health").get(client, 1000), /must be a bigint/);
    assert.throws(() => new SampledField(sample, "phase").draw(client, 1000), /must be a bigint/);
    assert.throws(() => client.simulateNetwork({ rtt: 0.15 }), /"rtt" but must be one of roundTripS/);
});

test("a float that is drawn as an angle wraps", () => {
    const motion = sample.item("field", "motion");
    const item = { ...motion, type: motion.type.parts[motion.type.members.findIndex(({ key }) => key === "cycle")] };
    assert.deepEqual(encode(item, -0.25), encode(item, 0.75));
    assert.deepEqual(encode(item, 7.5), encode(item, 0.5));
});

const USES = `import type { Client, ClientEvent } from "ambit-client";
import { dispatch, fields, inputs, kinds } from "./sample_schema.js";
export function use(client: Client, event: ClientEvent): number {
    dispatch(event, { onHit: (hit) => hit.victim + 1n, onInventoryChanged: (slots) => slots?.[0]?.item === "rifle" });
    fields.all.changed(event, "carried", 1);
    // @ts-expect-error: no such member
    fields.all.changed(event, "lost");
    // @ts-expect-error: no such weapon
    inputs.move.send(client, { stick: { x: 0, y: 0 }, yaw: 0, jump: true, weapon: "bow" });
    return (fields.motion.draw(client, 1n)?.velocity.x ?? 0) + kinds.rockCount;
}`;

/** Generates the modules, compiles them and the manual's example under the package's settings, and imports them. */
async function generated(t, ...names) {
    const folder = temporaryFolder(t);
    const files = names.map((name) => join(FOLDER, `${name}.yaml`));
    mkdirSync(join(folder, "src"));
    for (const [name, page] of Object.entries({ shooter: "schema", game: "lag-compensation" })) {
        const manual = readFileSync(join(ROOT, `docs/${page}.md`), "utf8");
        const blockOfManual = (language) => new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "ms").exec(manual)[1];
        files.push(join(folder, `${name}.yaml`));
        writeFileSync(files.at(-1), blockOfManual("yaml"));
        writeFileSync(join(folder, `src/${page}.ts`), blockOfManual("ts"));
    }
    for (const file of files)
        execFileSync(join(BIN, "ambit"), ["generate", file, "--language", "typescript", "--out", join(folder, "src")]);
    writeFileSync(join(folder, "src/uses.ts"), USES);
    writeFileSync(join(folder, "package.json"), '{"type": "module"}');
    writeFileSync(
        join(folder, "tsconfig.json"),
        JSON.stringify({ extends: join(PACKAGE, "tsconfig.json"), include: ["src"] }),
    );
    mkdirSync(join(folder, "node_modules"));
    symlinkSync(PACKAGE, join(folder, "node_modules/ambit-client"));
    execFileSync(process.execPath, [dependency.resolve("typescript/bin/tsc"), "--project", folder], {
        stdio: "inherit",
    });
    return Promise.all(names.map((name) => import(pathToFileURL(join(folder, `dist/${name}_schema.js`)))));
}

test("generated code compiles and plays", async (t) => {
    const [game, newer, clashing, awkward] = await generated(t, "sample", "newer", "clashing", "awkward");
    const gateway = await startGateway(t);
    start(t, "../tests/schema-sample-worker", gateway.workers);
    const connect = async (player, options) => {
        const client = new Client({
            WebSocket,
            ...(await gateway.grant({ player })),
            silenceS: 20,
            connectTimeoutS: 60,
            ...options,
        });
        cleanUp(t, () => void client.close());
        await waitFor(() => client.state === "closed" || client.entity(100n + BigInt(player)), "the avatar");
        return client;
    };
    const move = { stick: { x: 0, y: 1 }, yaw: 1, jump: false, weapon: "rocketLauncher" };

    await t.test("with fields, inputs, messages and events", async () => {
        const client = await connect(1, { schema: game.schema });
        await waitFor(() => game.fields.inventory.get(client, 101n), "the inventory");
        client.draw();
        const { health, phase, isOpen } = game.fields;
        assert.deepEqual(
            [health.get(client, 101n), phase.draw(client, 101n), isOpen.get(client, 101n)],
            [73, 200, undefined],
        );
        Array.from(client.events());
        game.inputs.move.send(client, move);
        game.messages.chat.send(client, { text: "Привет", volume: 1 });
        const got = {};
        const handlers = {
            onHit: (hit) => (got.hit = hit),
            onChat: ({ text }) => (got.text = text),
            onInventoryChanged: (slots, event) =>
                (got.slots = [...slots.keys()].filter((at) => game.fields.inventory.changed(event, at))),
        };
        await waitFor(() => {
            for (const event of client.events()) game.dispatch(event, handlers);
            return Object.keys(got).length === 3;
        }, "the answers");
        assert.deepEqual(got, {
            hit: { victim: 101n, damage: 35, with: "rocketLauncher" },
            text: "Привет",
            slots: [17],
        });
        assert.throws(() => newer.fields.health.get(client, 101n), { code: "ESCHEMA" });
    });

    await t.test("as a newer client, which learns of the message that the worker lacks", async () => {
        const client = await connect(2, { schema: newer.schema, wantWorldSchemas: true });
        assert.deepEqual(
            client.worldSchemas.map(({ hash }) => hash),
            [game.schema.hash],
        );
        assert.deepEqual(client.worldSchemas[0].readField(3, 0, Uint8Array.of(1)), { name: "is_open", value: true });
        newer.messages.trade.send(client, { with: 1n });
        await assert.rejects(client.flush(), { code: "EVALUE" });
    });

    await t.test("but not as a client that conflicts", async () => {
        const { error } = await connect(3, { schema: clashing.schema });
        assert.match(
            `${error.code} ${error.message}`,
            /^ESCHEMA the field health is an int from -100 to 100 in this client's/,
        );
    });

    await t.test("whatever the names", () => {
        const value = awkward.inputs.delete.decode(Uint8Array.of(1));
        value.this.constructor = "abc";
        assert.deepEqual(awkward.inputs.delete.decode(awkward.inputs.delete.encode(value)), value);
        const event = { type: "event", kind: awkward.events.toString.id, data: new Uint8Array() };
        assert.deepEqual([awkward.dispatch(event, {}), awkward.dispatch(event, { onToString() {} })], [false, true]);
    });
});
