// A fake clock, and gateways that a test speaks for. The encoder follows docs/client-protocol.md.
import { setImmediate as nextTurn } from "node:timers/promises";
import { Client } from "../../../client_api/typescript/dist/index.js";
import { cleanUp } from "./programs.mjs";

export const TICK_MS = 50;
export const EPOCH_NS = 1_800_000_000_000_000_000n;

export const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
export const fixed = (size, value) =>
    Array.from({ length: size }, (_, n) => Number((BigInt(value) >> BigInt(8 * n)) & 255n));
export const varint = (value) =>
    value < 128 ? [Number(value)] : [Number(BigInt(value) & 127n) | 128, ...varint(BigInt(value) >> 7n)];
export const item = (type, ...parts) => bytes([type], varint(bytes(...parts).length), ...parts);
export const text = (value) => bytes([value.length], value);
export const f64 = (...values) => new Uint8Array(Float64Array.from(values).buffer);
const svarint = (value) => varint(value < 0n ? -2n * value - 1n : 2n * value);

export function token(mark = 0) {
    const made = Buffer.alloc(2048);
    bytes("NETCODE 1.02\0AMBIT\0\0\0").copy(made);
    made[37] = mark; // the first byte of its nonce
    bytes(fixed(4, 10), fixed(4, 1), [1, 127, 0, 0, 1, 0, 0]).copy(made, 1085);
    return made;
}

/** Replaces performance.now and setInterval for one test. */
function fakeClock(t) {
    const timers = new Set();
    const clock = { nowMs: 1000, timersRun: true };
    const real = { setInterval, clearInterval };
    Object.defineProperty(performance, "now", { value: () => clock.nowMs, configurable: true });
    globalThis.setInterval = (action) => timers.add(action) && action;
    globalThis.clearInterval = (action) => timers.delete(action);
    cleanUp(t, () => {
        delete performance.now;
        Object.assign(globalThis, real);
    });
    clock.pass = (ms) => {
        for (let left = ms; left > 0; left -= TICK_MS) {
            clock.nowMs += Math.min(left, TICK_MS);
            if (clock.timersRun) for (const action of [...timers]) action();
        }
    };
    clock.workersNs = () => EPOCH_NS + BigInt(Math.round(clock.nowMs * 1e6));
    return clock;
}

function* itemsOf(buffer) {
    for (let at = 0; at < buffer.length;) {
        const type = buffer[at++];
        let size = 0;
        for (let shift = 0, more = true; more; shift += 7)
            [size, more] = [size | ((buffer[at] & 127) << shift), buffer[at++] > 127];
        if (at + size <= buffer.length) yield { type, body: buffer.subarray(at, at + size) };
        at += size;
    }
}

/** The inputs of an INPUT section whose data is whole or repeated. */
function* inputsOf(body) {
    let at = 4;
    const number = () => {
        let value = 0n;
        for (let shift = 0n, byte = 128; byte > 127; shift += 7n) value |= BigInt((byte = body[at++]) & 127) << shift;
        return value;
    };
    const sized = (size = Number(number())) => body.subarray(at, (at += size));
    for (let input = { number: body.readUInt32LE(0) - 1, shownNs: 0n }; at < body.length;) {
        const [flags, zigzag] = [body[at++], number()];
        yield (input = {
            number: input.number + 1,
            hasEarlier: Boolean(flags & 1),
            shownNs: input.shownNs + ((zigzag >> 1n) ^ -(zigzag & 1n)),
            entity: flags & 2 ? number() : input.entity,
            data: flags & 4 ? sized() : input.data,
            targets: flags & 16 ? sized() : undefined,
        });
    }
}

/** The client's socket, and the gateway behind it. Its world has the `exact` codec and no rotation. */
class Gateway extends EventTarget {
    bufferedAmount = 0;
    sections = [];
    segments = [];
    answersSegments = true;
    #counters = { sequence: 0, segment: 0, tick: 0 };

    constructor(clock, url) {
        super();
        Object.assign(this, { clock, url });
    }

    send(data) {
        const message = Buffer.from(data);
        if (!this.request) return void (this.request = message);
        for (let at = 0; at < message.length; at += 2 + message.readUInt16LE(at))
            this.sections.push(...itemsOf(message.subarray(at + 2, at + 2 + message.readUInt16LE(at))));
        for (const { body } of this.received(3)) this.segments[body.readUInt16LE(0)] = body.subarray(2);
    }

    close(status) {
        this.closedWith = status;
    }

    received = (type) => this.sections.filter((section) => section.type === type);
    inputs = () => this.received(4).flatMap(({ body }) => [...inputsOf(body)]);
    messages = (type) => [...itemsOf(bytes(...this.segments))].filter((message) => message.type === type);
    deliver = (data) => this.dispatchEvent(Object.assign(new Event("message"), { data: Uint8Array.from(data).buffer }));
    deliverPayload = (payload) => this.deliver(bytes(fixed(2, payload.length), payload));
    hangUp = (code = 1006, reason = "") => this.dispatchEvent(Object.assign(new Event("close"), { code, reason }));

    async challenge(nonce = Buffer.alloc(32)) {
        this.deliver(nonce);
        while (!this.request) await nextTurn();
    }

    async admit() {
        await this.challenge();
        this.deliver([]);
    }

    async welcome(world) {
        await this.admit();
        this.greet(world);
    }

    /** Sends WORLD and, unless the seat has ended, a resume token and SEAT. A `tag` of 0 leaves out SEAT. */
    greet({ name = "default", profile = 1, hasEnded = false, tag = 5 } = {}) {
        const format = bytes([1, profile], text("exact"), f64(0.001), [1, 12, 0]);
        const world = item(1, [0], text(name), format, f64(20, 32), [Number(hasEnded)]);
        this.say(world, hasEnded ? [] : item(9, token(7).subarray(0, 1101)));
        if (tag && !hasEnded) this.seat(tag);
    }

    /** Gives a copy of the token, with this mark, and closes as a gateway without a worker does. */
    passOn(mark) {
        this.say(item(9, token(mark).subarray(0, 1101)));
        this.closeWith(22, "no worker of the world is linked to this gateway");
    }

    /** One tick's payload. */
    payload(...sections) {
        const { sequence, tick } = this.#counters;
        Object.assign(this.#counters, { sequence: sequence + 1, tick: tick + 1 });
        const header = bytes([1], fixed(2, sequence), fixed(4, tick), [0], fixed(8, this.clock.workersNs()));
        const ack = this.answersSegments ? item(2, fixed(2, this.segments.length), fixed(8, 0)) : [];
        this.deliverPayload(bytes(header, ack, ...sections));
    }

    say(...messages) {
        for (let rest = bytes(...messages); rest.length; rest = rest.subarray(1100))
            this.payload(item(3, fixed(2, this.#counters.segment++), rest.subarray(0, 1100)));
    }

    state({
        handle,
        id = handle + 1,
        x,
        parent,
        birth = 0,
        kind = 1,
        teleports = 0,
        resting = false,
        fields = [],
        ageNs = 0n,
        sampled,
        intervalUs,
    }) {
        const traits = (resting ? 1 : 0) | (parent === undefined ? 0 : 4) | (sampled ? 8 : 0) | (intervalUs ? 32 : 0);
        const extras = bytes(intervalUs ? varint(intervalUs) : [], sampled ? [1, 0, sampled.length, ...sampled] : []);
        const head = bytes(
            [handle],
            varint(id),
            fixed(2, birth),
            [kind, 0, teleports, traits],
            traits & 4 ? [parent] : [],
        );
        const listed = fields.map(([index, value]) => bytes([index], text(value)));
        const timeNs = svarint(this.clock.workersNs() - ageNs);
        this.say(
            item(3, fixed(4, this.#counters.tick), head, timeNs, f64(x, 0, 0), extras, [fields.length], ...listed),
        );
    }

    /** Moves the handles from 0 on to these x. */
    move(...xs) {
        const records = xs.map((x, handle) => bytes(fixed(4, handle), [1], f64(x, 0, 0), [0]).reverse());
        const bits = records.reduceRight(
            (rest, record) => (((rest << 240n) | BigInt(`0x${record.toString("hex")}`)) << 3n) | 7n,
            0n,
        );
        this.payload(bytes([9], fixed(Math.ceil((243 * xs.length + 6) / 8), bits)));
    }

    /** Moves the handle 0 to x, and says how long ago it left rest. */
    setOff(x, leadUs) {
        const parts = [
            [0o70n, 6],
            [1n, 2],
            ...[...varint(leadUs)].map((byte) => [BigInt(byte), 8]),
            [7n, 3],
            ...[...bytes(fixed(4, 0), [1], f64(x, 0, 0), [0])].map((byte) => [BigInt(byte), 8]),
        ];
        const bits = parts.reduceRight((rest, [value, width]) => (rest << BigInt(width)) | value, 0n);
        this.payload(bytes([9], fixed(40, bits)));
    }

    seat = (tag) => this.say(item(2, [0], f64(0), [1], fixed(4, tag)));
    receipt = (number, error = 0) => this.say(item(11, varint(number), [error]));
    leave = (handle, cause) => this.say(item(4, fixed(8, this.clock.workersNs()), [handle, cause]));
    complete = (jump = 0) => this.say(item(7, [1, jump]));
    closeWith = (error, reason = "") => this.payload(item(8, [error], text(reason)));
}

/** A client on the fake clock. `gateways` gains one for each socket that it opens. */
export function stage(t, options = {}) {
    const clock = fakeClock(t);
    const gateways = [];
    const warnings = [];
    function WebSocket(url) {
        gateways.push(new Gateway(clock, url));
        return gateways.at(-1);
    }
    const log = (level, message) => level === "warning" && warnings.push(message);
    const client = new Client({ token: token(), urls: ["wss://a", "wss://b"], WebSocket, log, ...options });
    const heard = (...types) => [...client.events()].filter(({ type }) => types.includes(type));
    return { clock, client, gateways, warnings, heard };
}

export async function connected(t, options) {
    const staged = stage(t, options);
    await staged.gateways[0].welcome();
    return { ...staged, gateway: staged.gateways[0] };
}
