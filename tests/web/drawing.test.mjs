// Frames and hidden tabs, against a scripted gateway on a fake clock.
import assert from "node:assert/strict";
import { test } from "node:test";
import { bytes, connected, EPOCH_NS, fixed, item, TICK_MS } from "./support/scripted.mjs";

const FRAMES_PER_TICK = 4;
const FRAME_S = TICK_MS / FRAMES_PER_TICK / 1000;
const secondsOf = (timeNs) => Number(timeNs - EPOCH_NS) / 1e9;
const stepsOf = (xs) => xs.slice(1).map((x, at) => x - xs[at]);

/** Calls `onTick(seconds, tick)` and draws between the ticks. Returns copies of the frames. */
function play({ client, clock }, ticks, onTick, camera) {
    const frames = [];
    for (let tick = 0; tick < ticks; tick++) {
        onTick(clock.nowMs / 1000, tick);
        for (let n = 0; n < FRAMES_PER_TICK; n++) {
            frames.push(structuredClone(client.draw(camera)));
            clock.pass(FRAME_S * 1000);
        }
    }
    return frames;
}

function assertSteady(xs, speed) {
    for (const step of stepsOf(xs)) assert.ok(Math.abs(step / FRAME_S / speed - 1) <= 0.101, `${step / FRAME_S} m/s`);
}

test("a mover at the Moon is drawn on its path, at the reported time, to a tenth of a millimetre", async (t) => {
    const staged = await connected(t);
    const path = (seconds) => 384_400_000 + 1000 * seconds;
    staged.gateway.state({ handle: 0, x: path(1) });
    const frames = play(staged, 100, (seconds) => staged.gateway.move(path(seconds)), { entity: 1n });
    for (const { origin, positions, timesNs } of frames)
        assert.ok(Math.abs(origin.x + positions[0] - path(secondsOf(timesNs[0]))) < 1e-4);
    assertSteady(
        frames.slice(10).map(({ absolute }) => absolute[0]),
        1000,
    );
    const changes = frames.slice(1).filter(({ originChanged }) => originChanged);
    assert.ok(changes.length >= 4 && changes.every(({ originShift }) => originShift.x === 1024));
});

test("without an origin, the same mover is drawn in steps of 32 m", async (t) => {
    const staged = await connected(t, { origin: { mode: "none" } });
    staged.gateway.state({ handle: 0, x: 384_400_005 });
    assert.equal(staged.client.draw({ entity: 1n }).positions[0], 384_400_000);
    staged.client.setOrigin({ mode: "camera" });
    assert.equal(staged.client.draw({ entity: 1n }).positions[0], 0);
});

test("a teleport is never drawn as travel", async (t) => {
    const staged = await connected(t);
    const onTick = (_, tick) =>
        staged.gateway.state({ handle: 0, x: tick < 10 ? -45 : 45, teleports: Number(tick >= 10) });
    assert.deepEqual(new Set(play(staged, 20, onTick).map(({ absolute }) => absolute[0])), new Set([-45, 45]));
});

test("a sampled field is drawn at the time of the pose, and in one jump across a teleport", async (t) => {
    const staged = await connected(t);
    const { client, clock, gateway } = staged;
    const drawn = [];
    for (let tick = 0; tick < 30; tick++) {
        const x = tick < 15 ? tick : tick + 100;
        gateway.state({ handle: 0, x, teleports: Number(tick >= 15), sampled: [x] });
        for (let n = 0; n < FRAMES_PER_TICK; n++, clock.pass(FRAME_S * 1000)) {
            const [position] = client.draw().absolute;
            const { from, to, fraction } = client.drawField(1n, 0);
            drawn.push([position, from[0] + (to[0] - from[0]) * fraction]);
        }
    }
    const [before, after] = [drawn.filter(([x]) => x < 100), drawn.filter(([x]) => x > 100)];
    assert.ok(before.length > 50 && after.length > 50);
    // The pose may be extrapolated up to the teleport, and the field never is.
    for (const [x, value] of before) assert.ok(Math.abs(Math.min(x, 14) - value) < 1e-6, `${value} at ${x}`);
    for (const [x, value] of after) assert.ok(Math.abs(x - value) < 1e-6, `${value} at ${x}`);
    assert.deepEqual([...client.field(1n, 0)], [129]);
    assert.equal(client.drawField(1n, 1), undefined);
});

test("a start from rest whose first updates are lost is not overshot", async (t) => {
    const staged = await connected(t);
    staged.gateway.state({ handle: 0, x: 0, resting: true });
    const frames = play(staged, 30, (_, tick) => {
        if (tick < 16) staged.gateway.payload([]);
        else if (tick === 20) staged.gateway.move(1.5);
    });
    assert.equal(Math.max(...frames.map(({ absolute }) => absolute[0])), 1.5);
});

test("an entity of a slow worker leaves rest when it did, at its true speed", async (t) => {
    const staged = await connected(t);
    staged.gateway.state({ handle: 0, x: 0, resting: true, intervalUs: 4000 * TICK_MS });
    let leftS;
    const frames = play(staged, 40, (seconds, tick) => {
        if (tick === 16) leftS = seconds;
        if (tick < 20) staged.gateway.payload([]);
        else if (tick === 20) staged.gateway.setOff(seconds - leftS, 4000 * TICK_MS);
        else if (tick % 4 === 0) staged.gateway.move(seconds - leftS);
    });
    for (const { absolute, timesNs } of frames)
        assert.ok(Math.abs(absolute[0] - Math.max(secondsOf(timesNs[0]) - leftS, 0)) < 1e-6);
    assert.ok(frames.at(-1).absolute[0] > 0.9);
});

for (const parent of [undefined, 1])
    test(`a rest that ends with an entity record ends one interval earlier (parent ${parent})`, async (t) => {
        const staged = await connected(t);
        const intervalUs = 4000 * TICK_MS;
        staged.gateway.state({ handle: 0, x: 0, resting: true, intervalUs });
        staged.gateway.state({ handle: 1, x: 0, resting: true, intervalUs });
        let leftS;
        const frames = play(staged, 40, (seconds, tick) => {
            if (tick === 16) leftS = seconds;
            if (tick < 20) staged.gateway.payload([]);
            else if (tick % 4 === 0) staged.gateway.state({ handle: 0, x: seconds - leftS, parent, intervalUs });
        });
        for (const { absolute, timesNs } of frames)
            assert.ok(Math.abs(absolute[0] - Math.max(secondsOf(timesNs[0]) - leftS, 0)) < 1e-6);
        assert.ok(frames.at(-1).absolute[0] > 0.9);
    });

test("a rider that gets off its carrier stays where it is", async (t) => {
    const staged = await connected(t);
    staged.gateway.state({ handle: 0, x: 5000, resting: true });
    const onTick = (_, tick) =>
        staged.gateway.state(tick < 10 ? { handle: 1, x: 1, parent: 0 } : { handle: 1, x: 5001 });
    assert.deepEqual(new Set(play(staged, 20, onTick).map(({ absolute }) => absolute[3])), new Set([5001]));
});

test("a destroyed projectile is drawn all the way to its end", async (t) => {
    const staged = await connected(t);
    staged.gateway.state({ handle: 0, x: 0 });
    const frames = play(staged, 20, (_, tick) => {
        if (tick <= 10) staged.gateway.move(5 * tick);
        if (tick === 10) staged.gateway.leave(0, 1);
    });
    assert.equal(frames.findLast(({ count }) => count).absolute[0], 50);
    assert.equal(frames.at(-1).count, 0);
});

test("an entity that is sent every fourth tick is drawn at a steady speed", async (t) => {
    const staged = await connected(t);
    staged.gateway.state({ handle: 0, x: 5 });
    const frames = play(staged, 120, (seconds, tick) =>
        tick % 4 ? staged.gateway.payload() : staged.gateway.move(5 * seconds),
    );
    assertSteady(
        frames.slice(80).map(({ absolute }) => absolute[0]),
        5,
    );
    assert.ok(frames.at(-1).timeNs - frames.at(-1).timesNs[0] >= 149_000_000n);
});

test("a tab that is hidden for 120 s stays connected, jumps once to the present, and is smooth", async (t) => {
    const staged = await connected(t);
    const { client, clock, gateway } = staged;
    const onTick = (seconds) => gateway.move(5 * seconds);
    gateway.state({ handle: 0, x: 5 });
    const before = play(staged, 20, onTick).at(-1).absolute[0];
    staged.heard();

    clock.timersRun = false;
    for (let tick = 0; tick < 2400; tick++, clock.pass(TICK_MS)) {
        if (tick % 2 === 0) gateway.sections.length = 0;
        onTick(clock.nowMs / 1000);
        if (tick % 2) assert.equal(gateway.received(1).length, 1, "every second tick is acknowledged, without a timer");
    }
    clock.timersRun = true;

    assert.deepEqual(
        [...client.events()].map(({ type }) => type),
        ["update", "snapshot"],
    );
    const xs = play(staged, 20, onTick).map(({ absolute }) => absolute[0]);
    assert.ok(Math.abs(xs[0] - before - 5 * 120) < 0.5);
    assertSteady(xs, 5);
    assert.deepEqual([client.state, staged.gateways.length], ["connected", 1]);
});

test("a page that is frozen for 120 s does not blame the gateway, nor take its backlog for jitter", async (t) => {
    const staged = await connected(t);
    const { client, clock, gateway } = staged;
    const onTick = (seconds) => gateway.move(5 * seconds);
    gateway.state({ handle: 0, x: 5 });
    play(staged, 20, onTick);

    // The gateway sends for a second more, and then waits for an acknowledgement.
    const [backlog, deliver] = [[], gateway.deliver];
    gateway.deliver = (message) => backlog.push(message);
    clock.timersRun = false;
    for (let tick = 0; tick < 20; tick++, clock.pass(TICK_MS)) onTick(clock.nowMs / 1000);
    clock.pass(119_000);
    clock.timersRun = true;
    clock.pass(TICK_MS);
    backlog.forEach((gateway.deliver = deliver));

    const frames = play(staged, 40, onTick).slice(2 * FRAMES_PER_TICK);
    assertSteady(
        frames.map(({ absolute }) => absolute[0]),
        5,
    );
    assert.ok(clock.nowMs / 1000 - secondsOf(frames.at(-1).timesNs[0]) < 0.1);
    assert.deepEqual([client.state, staged.gateways.length, client.stats.jitterS < 0.001], ["connected", 1, true]);
});

test("with too many events unread the client stops acknowledging, and loses none", async (t) => {
    const { client, clock, gateway, heard, warnings } = await connected(t, { maxEvents: 10 });
    const emit = (n) => gateway.say(item(6, [0, n], fixed(8, 0), [0], bytes("boom")));
    for (let n = 0; n < 20; n++) emit(n);
    gateway.sections.length = 0;
    emit(20);
    clock.pass(200);
    assert.deepEqual(
        [gateway.sections.length, warnings.length, client.stats.payloadsUnacknowledgedTotal > 10],
        [0, 1, true],
    );
    assert.deepEqual(
        heard("event").map(({ kind }) => Number(kind)),
        [...Array(21).keys()],
    );
    clock.pass(50);
    assert.deepEqual([gateway.received(1).length, gateway.received(2).length], [1, 1]);
});

test("a slow first update does not keep an entity behind the others", async (t) => {
    const staged = await connected(t);
    staged.gateway.state({ handle: 0, x: 0 });
    const frames = play(staged, 16, (seconds, tick) =>
        tick < 8 ? staged.gateway.payload() : staged.gateway.move(seconds),
    );
    assert.equal(frames.at(-1).timesNs[0], frames.at(-1).timeNs);
});

/** Stages a mover at 5 m/s and an entity at rest. The workers' clock is `skew.ms` ahead. */
async function skewed(t) {
    const staged = await connected(t);
    const { clock, gateway } = staged;
    const [skew, trueNs] = [{ ms: 0 }, clock.workersNs];
    clock.workersNs = () => trueNs() + BigInt(skew.ms) * 1_000_000n;
    gateway.state({ handle: 0, x: 5 });
    play(staged, 40, (seconds) => gateway.move(5 * seconds));
    gateway.state({ handle: 1, x: 7, resting: true });
    return { ...staged, skew };
}

// For longer than the client remembers jitter, so that a late correction would show.
function assertSmoothWithinTwoSeconds(staged, passedS = 0) {
    const frames = play(staged, 160, (seconds) => staged.gateway.move(5 * seconds)).slice((2 - passedS) / FRAME_S);
    assertSteady(
        frames.map(({ absolute }) => absolute[0]),
        5,
    );
    assert.ok(staged.clock.nowMs / 1000 - frames.at(-1).absolute[0] / 5 < 0.4);
    for (const { timeNs, timesNs } of frames) assert.ok(timesNs[1] <= timeNs, "what rests lies in the future");
}

for (const stepMs of [300, 450, 700, 1200, 2200, 4000, 20_000, 3_600_000].flatMap((ms) => [ms, -ms])) {
    test(`drawing is smooth within 2 s of a step of ${stepMs} ms in the workers' clock`, async (t) => {
        const staged = await skewed(t);
        staged.skew.ms = stepMs;
        assertSmoothWithinTwoSeconds(staged);
    });
}

for (const stallMs of [100, 200, 350, 600, 1500, 2400]) {
    test(`drawing is smooth within 2 s of a stall of ${stallMs} ms that the clock does not make up for`, async (t) => {
        const staged = await skewed(t);
        const stalled = play(staged, stallMs / TICK_MS, () => {
            staged.skew.ms -= TICK_MS;
            staged.gateway.payload();
        });
        const frames = [...stalled, ...play(staged, 20, (seconds) => staged.gateway.move(5 * seconds))];
        for (const stepNs of stepsOf(frames.map(({ timesNs }) => timesNs[0]))) assert.ok(stepNs >= 0n);
        assertSmoothWithinTwoSeconds(staged, 1);
    });
}

test("two steps forward in a row are no reason to draw an entity later", async (t) => {
    const staged = await skewed(t);
    const frames = play(staged, 12, (seconds, tick) => {
        if (tick === 0 || tick === 2) staged.skew.ms += 5000;
        staged.gateway.move(5 * seconds);
    });
    assert.equal(frames.at(-1).timesNs[0], frames.at(-1).timeNs);
});

test("small steps forward that add up bring no late jump", async (t) => {
    const staged = await skewed(t);
    play(staged, 20, (seconds, tick) => {
        if (tick % 10 === 0) staged.skew.ms += 350;
        staged.gateway.move(5 * seconds);
    });
    assertSmoothWithinTwoSeconds(staged);
});

for (const lateMs of [800, 1800]) {
    test(`one payload that is ${lateMs} ms late before a long rest brings no jump after it`, async (t) => {
        const staged = await skewed(t);
        staged.skew.ms = -lateMs;
        play(staged, 400, () => {
            staged.gateway.payload();
            staged.skew.ms -= TICK_MS; // the payloads of a rest all name the same time
        });
        staged.skew.ms = 0;
        assertSmoothWithinTwoSeconds(staged);
    });
}

test("an enter from before a step back does not stay in the future", async (t) => {
    const staged = await skewed(t);
    staged.gateway.state({ handle: 2, x: 9, resting: true, ageNs: -3_600_000_000_000n });
    const frame = play(staged, 10, (seconds) => staged.gateway.move(5 * seconds)).at(-1);
    assert.deepEqual([frame.absolute[6], frame.timesNs[2]], [9, frame.timeNs]);
});

test("an entity whose worker was behind the others is soon drawn with them again", async (t) => {
    const staged = await skewed(t);
    const state = (seconds, ageNs) => staged.gateway.state({ handle: 0, x: 5 * seconds, ageNs });
    play(staged, 30, () => staged.gateway.payload());
    play(staged, 10, (seconds) => state(seconds, 1_500_000_000n));
    const frame = play(staged, 10, (seconds) => state(seconds, 0n)).at(-1);
    assert.equal(frame.timesNs[0], frame.timeNs);
});

for (const behindMs of [1500, 3_600_000]) {
    test(`a resume to a gateway whose time is ${behindMs} ms behind freezes nothing`, async (t) => {
        const staged = await skewed(t);
        staged.gateway.hangUp();
        while (staged.gateways.length < 2) staged.clock.pass(TICK_MS);
        staged.skew.ms = -behindMs;
        const gateway = (staged.gateway = staged.gateways[1]);
        await gateway.welcome();
        gateway.state({ handle: 1, x: 7, resting: true });
        play(staged, 16, () => gateway.payload());
        gateway.state({ handle: 0, x: staged.clock.nowMs / 200 });
        assertSmoothWithinTwoSeconds(staged, 1.5);
    });
}

/** The chords of a shot by id, in seconds: drawn, from and to. */
function targetsOf({ shownNs, targets = [] }) {
    const numbers = [];
    let [value, scale] = [0, 1];
    for (const byte of targets) {
        value += (byte & 127) * scale;
        scale *= 128;
        if (byte > 127) continue;
        numbers.push(value);
        [value, scale] = [0, 1];
    }
    const signed = (zigzag = numbers.shift()) => (zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2);
    const chords = new Map();
    for (let id = 0; numbers.length;) {
        const drawn = secondsOf(shownNs) - signed() * 25e-6;
        const from = drawn - signed() * 25e-6;
        const to = from + numbers.shift() * 25e-6;
        for (let count = numbers.shift() / 2; count; count--) chords.set((id += signed()), [drawn, from, to]);
    }
    return chords;
}

test("a shot's times give the place that was drawn, between samples and beyond the last", async (t) => {
    const { client, clock, gateway } = await connected(t);
    const path = (seconds) => 10 * Math.sin(7 * seconds);
    gateway.state({ handle: 0, x: path(clock.nowMs / 1000) });
    let extrapolated = 0;
    for (let tick = 0; tick < 60; tick++) {
        const [x] = client.draw().absolute;
        clock.pass(TICK_MS);
        if (tick % 3 === 0 && tick % 30 !== 27) gateway.move(path(clock.nowMs / 1000));
        else gateway.payload();
        const number = client.sendShot(bytes("x"), [1n, 99n]);
        gateway.payload(item(5, fixed(4, number)));
        const [drawn, from, to] = targetsOf(gateway.inputs().at(-1)).get(1);
        const fraction = to > from ? (drawn - from) / (to - from) : 0;
        assert.ok(Math.abs(path(from) + (path(to) - path(from)) * fraction - x) < 0.02, `tick ${tick}`);
        extrapolated += fraction > 1;
    }
    assert.ok(extrapolated > 0);
});

test("a shot picks the nearest movers with their ancestors, and has limits", async (t) => {
    const staged = await connected(t);
    const { client, clock, gateway } = staged;
    for (let handle = 0; handle < 4; handle++) gateway.state({ handle, x: 10 * handle });
    gateway.state({ handle: 4, x: 1, resting: true });
    gateway.state({ handle: 5, x: -28, parent: 3, resting: true });
    play(staged, 10, (seconds) => gateway.move(seconds, 10 + seconds, 20 + seconds, 30 + seconds), { entity: 1n });
    const named = (targets) => {
        const number = client.sendShot(bytes("x"), targets);
        return [...targetsOf(gateway.inputs().find((input) => input.number === number)).keys()].sort();
    };
    assert.deepEqual([named(0), named(1), named(2), named([5n])], [[], [4, 6], [2, 4, 6], [5]]);
    assert.throws(() => named(65), { code: "ELIMIT" });
    assert.throws(() => named(1.5), { code: "EINVAL" });
    assert.throws(() => named([5]), /must be a bigint/);
    clock.pass(300);
    assert.deepEqual(named(2), []);
});
