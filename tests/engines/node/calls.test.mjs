// What a worker does by itself: its values, its errors and its loop.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Worker as Thread } from "node:worker_threads";
import { AmbitError, DEV_KEY, generateKey, makeToken, PoseArray, Worker } from "ambit-worker";
import { events, fields, inputs, kinds, schema } from "./sample_schema.js";
import { fields as shopFields } from "./shop_schema.js";
import { at, LINK, open } from "./support.mjs";

const vectors = JSON.parse(readFileSync(new URL("vectors.json", import.meta.url)));
const TIER = { distanceM: 1, interval: 2 };
const bytesOf = (hex) => Uint8Array.from(Buffer.from(hex, "hex"));
const read = (name) => readFileSync(new URL(`node_modules/ambit-worker/dist/${name}`, import.meta.url), "utf8");

function native(type, json) {
    const [part] = type.parts;
    if (type.form === "enum") return type.members.find(({ name }) => name === json).key;
    if (type.form === "entity") return BigInt(json);
    if (type.form === "bytes") return bytesOf(json);
    if (type.form === "quaternion") return [json.x, json.y, json.z, json.w];
    if (type.form === "struct")
        return Object.fromEntries(type.members.map(({ name, key }, i) => [key, native(type.parts[i], json[name])]));
    if (type.form === "map") return new Map(json.map((entry) => Object.values(native(part, entry))));
    return part ? json.map((element) => native(part, element)) : json;
}

test("values of every type are the golden bytes, both ways", (t) => {
    const worker = open(t);
    worker.spawn([1n, 2n], new PoseArray(2), [kinds.bot, kinds.door]);
    assert.ok(vectors.values.length > 40);
    for (const { section, name, given, hex, value } of vectors.values) {
        const { key, type, id: index } = schema.item(section, name);
        const id = name === "is_open" ? 2n : 1n;
        if (section === "field") {
            worker.set(fields[key], id, native(type, given), 9n);
            assert.deepEqual(worker.field(id, index), bytesOf(hex));
            assert.deepEqual(worker.get(fields[key], id), native(type, value));
        } else if (section !== "event") {
            const [event, got] = [{ type: section, world: "default", data: bytesOf(hex) }, []];
            worker.dispatch(schema, event, { [`on${key[0].toUpperCase()}${key.slice(1)}`]: (each) => got.push(each) });
            assert.deepEqual(got, [native(type, value)]);
        }
    }
    worker.remove(fields.health, 1n);
    assert.equal(worker.get(fields.health, 1n), undefined);
});

test("rows of an array apply one by one", (t) => {
    const worker = open(t);
    const [ids, poses] = [BigUint64Array.of(1n, 2n, 2n ** 64n - 1n), new PoseArray(3)];
    worker.spawn(ids, poses, kinds.player);
    const pose = { position: { x: 384400000.001, y: -2, z: 3 }, rotation: [0, 1, 0, 0] };
    poses.setPosition(1, NaN, 0, 0);
    poses.set(2, pose);
    assert.throws(() => worker.move(ids, poses), { code: "ENOTFINITE" });
    assert.deepEqual([worker.entity(ids[2]).pose, poses.get(2)], [pose, pose]);
    const rejected = [...worker.events()].filter(({ type }) => type === "rejected");
    assert.deepEqual(
        rejected.map(({ entity, error }) => [entity, error.code]),
        [[2n, "ENOTFINITE"]],
    );
    worker.setMany(fields.phase, ids, [5, 6, 7]);
    worker.setSampled(ids.subarray(1), 20, Uint8Array.of(1, 2, 3, 4));
    assert.deepEqual([worker.get(fields.phase, 2n), worker.field(ids[2], 20)], [6, Uint8Array.of(3, 4)]);
    worker.destroy(ids.subarray(0, 2));
    assert.deepEqual([worker.holds(1n), worker.entity(2n), worker.status().entities], [false, undefined, 1]);
});

test("an entity has what was set", (t) => {
    const worker = open(t);
    worker.spawn([1n, 2n], new PoseArray(2));
    worker.setKind(2n, 1300);
    worker.setFlags(2n, 5);
    worker.setOwner(2n, 7n);
    worker.setRange(1n, 300);
    worker.setGlobal(1n, true);
    worker.setPriority(2n, 2.5);
    worker.setParent(2n, 1n, at(4));
    worker.markApplied(2n, 9);
    worker.setField(2n, 3, [1, 2], "owner");
    worker.setField(2n, 4, Uint8Array.of());
    worker.removeField(2n, 4);
    const { kind, flags, owner, priority, parent, pose, appliedInput, fields: set, world } = worker.entity(2n);
    assert.deepEqual(
        [kind, flags, owner, priority, parent, pose.position.x, appliedInput, set, world],
        [1300, 5, 7n, 2.5, 1n, 4, 9, 8, "default"],
    );
    assert.deepEqual([worker.entity(1n).rangeM, worker.entity(1n).global], [300, true]);
});

test("a mistake is named", (t) => {
    const worker = open(t);
    worker.spawn(1n, at(0), kinds.bot);
    const token = { key: DEV_KEY, gateways: process.env.CLIENTS, player: 1n };
    const slots = Array.from({ length: 40 }, (_, i) => ({ item: "rifle", count: i === 3 ? 2 ** 32 : 0 }));
    const ground = { shape: "heights", heights: [0, 0, 0], columns: 900, rows: 900, spacingM: 1 };
    for (const [code, message, mistake] of [
        ["EINVAL", /no member "gateway"; it has gateways, /, () => open(t, { gateway: "" })],
        ["EINVAL", /options.profile is "huge" but .* large/, () => open(t, { profile: "huge" })],
        ["EINVAL", /pollIntervalS is 0/, () => open(t, { pollIntervalS: 0 })],
        ["EKEY", /secret/, () => open(t, { secret: "short" })],
        ["EADDRESS", /99999/, () => open(t, { gateways: "127.0.0.1:99999" })],
        ["EINVAL", /id must be a bigint/, () => worker.move(1, at(0))],
        ["EINVAL", /id must be a bigint from 0n/, () => worker.holds(-1n)],
        ["EINVAL", /pose.position.y must be a number/, () => worker.move(1n, { position: { x: 1 } })],
        ["EINVAL", /2 ids but only 1 poses/, () => worker.move([1n, 2n], new PoseArray(1))],
        ["EINVAL", /2 ids but only 1 kinds/, () => worker.spawn([3n, 4n], new PoseArray(2), [1])],
        ["EINVAL", /must be a PoseArray/, () => worker.move([1n], [at(0)])],
        ["EINVAL", /ids must be an array or a BigUint64Array/, () => worker.destroy(Uint32Array.of(1))],
        ["EINVAL", /index is 1 /, () => new PoseArray(1).setPosition(1, 0, 0, 0)],
        ["EINVAL", /flags is 256 but .* to 255/, () => worker.setFlags(1n, 256)],
        ["EINVAL", /zero byte/, () => worker.retire("a\0b")],
        ["EINVAL", /3 heights for 900 columns/, () => worker.setOccluder(1n, ground)],
        ["EINVAL", /vertices must be .* multiple of 3/, () => worker.setOccluder(1n, { shape: "mesh", vertices: [0] })],
        ["EINVAL", /emission.to must be a string/, () => worker.emit(events.siren, {}, { player: 1n })],
        ["EINVAL", /one of the `fields`/, () => worker.set(inputs.reload, 1n, {})],
        ["ELIMIT", /rules.tiers has 9 elements/, () => worker.setKindRules([1], { tiers: Array(9).fill(TIER) })],
        ["ELIMIT", /ids has 4000000000 elements/, () => worker.destroy(Array(4e9))],
        ["EEXISTS", /\b1\b/, () => worker.spawn(1n, at(0))],
        ["ENOTFOUND", /\b5\b/, () => worker.kick(5n)],
        ["ENOTFOUND", /nowhere/, () => worker.terms("nowhere")],
        ["EVALUE", /inventory\[3].count must be .* 0 to 999/, () => worker.set(fields.inventory, 1n, slots)],
        ["EVALUE", /name must be a string of up to 16 bytes/, () => worker.set(fields.name, 1n, "ê".repeat(9))],
        ["EVALUE", /phase must be an array of 1 /, () => worker.setMany(fields.phase, [1n], [1, 2])],
        ["ESCHEMA", /has no field is_open/, () => worker.set(fields.isOpen, 1n, true)],
        ["ESCHEMA", /schema/, () => worker.set(shopFields.name, 1n, "")],
        ["EKEY", /key/, () => makeToken({ ...token, key: "" })],
        ["ELIMIT", /options.world has 64 bytes/, () => makeToken({ ...token, world: "w".repeat(64) })],
        ["ELIMIT", /options.data has 201/, () => makeToken({ ...token, data: new Uint8Array(201) })],
    ]) {
        assert.throws(mistake, { code, message }, String(mistake));
        assert.throws(mistake, AmbitError);
    }
    assert.throws(() => worker.commit.call({}), TypeError);
});

const METHODS = Object.getOwnPropertyNames(Object.getPrototypeOf(Worker).prototype).filter(
    (name) => name !== "constructor",
);

test("the types declare the addon's methods, and no others", () => {
    const declared = [...read("calls.d.ts").matchAll(/^ {4}(?:protected )?(?!constructor)(\w+)\(/gm)];
    assert.deepEqual([...new Set(declared.map(([, name]) => name))].sort(), METHODS.sort());
});

test("whatever the arguments, a call works or throws an AmbitError", (t) => {
    const worker = open(t);
    const values = [undefined, null, true, 0, 1, -1, 0.5, NaN, 2 ** 53, 0n, 1n, 1n, 2n ** 64n, "", "default", {}, []];
    values.push([1n], [1], at(1), at(1).position, new PoseArray(1), new Uint8Array(3), new BigUint64Array(0), Symbol());
    let [seed, worked] = [1, 0];
    const pick = () => values[(seed = (seed * 48271) % 2147483647) % values.length];
    for (const name of METHODS.filter((each) => !["release", "retire"].includes(each)))
        for (let round = 0; round < 150; round++) {
            if (!worker.holds(1n)) worker.spawn(1n, at(0));
            try {
                worker[name](round % 2 ? 1n : pick(), ...Array.from({ length: round % 5 }, pick));
                worked++;
            } catch (error) {
                assert.ok(error instanceof AmbitError, `${name}: ${error}`);
            }
        }
    assert.ok(worked > 1000);
});

test("closing ends the loops, and then every call throws", async (t) => {
    const worker = open(t);
    const listening = (async () => {
        for await (const event of worker) if (event.type === "linked") return worker.close();
    })();
    for await (const seconds of worker.ticks(100)) assert.equal(seconds, 0.01);
    assert.deepEqual(await listening, { flushed: true });
    assert.deepEqual(await worker[Symbol.asyncIterator]().next(), { done: true, value: undefined });
    for (const name of METHODS.filter((each) => !["release", "takeLog"].includes(each)))
        assert.throws(() => worker[name](), { code: "EINVAL", message: "the worker is closed" });
    await assert.rejects(worker.flush(), { message: "the worker is closed" });
});

test("a wrong secret is told by an event, the status and the log", async (t) => {
    let log;
    const logged = new Promise((resolve) => (log = (level, text) => level !== "debug" && resolve(text)));
    const worker = open(t, { secret: generateKey(), log });
    const { value } = await worker[Symbol.asyncIterator]().next();
    assert.deepEqual([value.type, value.error.code, worker.status().error.code], ["unlinked", "EAUTH", "EAUTH"]);
    assert.match(await logged, /secret/);
    worker.setSecret(LINK.secret);
    for await (const { type } of worker) if (type === "linked") break;
});

test("a thread may end with its worker open", async () => {
    const code = `import(${JSON.stringify(new URL("support.mjs", import.meta.url))}).then(async ({ open }) => {
        for await (const event of open({ after() {} })) require("node:worker_threads").parentPort.postMessage(event);
    })`;
    const thread = new Thread(code, { eval: true });
    assert.equal((await once(thread, "message"))[0].type, "linked");
    await thread.terminate();
});
