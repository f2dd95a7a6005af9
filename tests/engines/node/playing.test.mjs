// Workers and the TypeScript client, through a gateway.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "ambit-client";
import { DEV_KEY, makeToken, ownGroup, rewoundValue } from "ambit-worker";
import WebSocket from "ws";
import { events, fields, inputs, kinds, schema } from "./sample_schema.js";
import { at, open, waitFor } from "./support.mjs";

/** A worker that commits by itself. `next` takes its first unread event of a type. */
async function serve(t, options) {
    const worker = open(t, options);
    const unread = [];
    void (async () => {
        for (const ticks = worker.ticks(50); !(await ticks.next()).done; worker.commit())
            unread.push(...worker.events());
    })();
    const next = async (type) => {
        const event = await waitFor(() => unread.find((each) => each.type === type));
        return unread.splice(unread.indexOf(event), 1)[0];
    };
    await next("linked");
    return [worker, next];
}

function connect(t, claims, token = makeToken({ key: DEV_KEY, gateways: process.env.CLIENTS, ...claims })) {
    const urls = [`ws://${process.env.CLIENTS}`];
    const client = new Client({ token, urls, schema, WebSocket, silenceS: 20, connectTimeoutS: 60, log() {} });
    t.after(() => client.close(0));
    return client;
}

async function seated(t, world, options) {
    const [worker, next] = await serve(t, { world, ...options });
    const client = connect(t, { player: 7n, world });
    await next("playerJoined");
    worker.spawn(1n, at(0), kinds.player);
    worker.setAvatar(7n, 1n);
    await waitFor(() => client.entity(1n));
    return [worker, next, client];
}

test("a token's claims reach the worker, which decides who joins", async (t) => {
    const world = "default/claims";
    const [worker, next] = await serve(t, { world, gameDecidesJoins: true });
    const { rotation, grid } = worker.terms();
    assert.deepEqual([rotation, grid.planar], ["quaternion", true]);
    const claims = { player: 2n ** 63n - 1n, world, groups: [5n, 2n ** 40n], start: { x: 1.5, y: 2, z: -3 } };
    Object.assign(claims, { maxRadiusM: 40, freeFocus: true, trusted: false, counts: true, data: Uint8Array.of(1, 2) });
    const [client, { player }] = [connect(t, claims), claims];
    assert.deepEqual((await next("playerJoined")).claims, claims);
    worker.setGroups(player, [6n]);
    worker.setMaxRadius(player, 50);
    worker.setFreeFocus(player, false);
    worker.setCounts(player, false);
    worker.accept(player);
    const changes = { groups: [6n], maxRadiusM: 50, freeFocus: false, counts: false };
    assert.deepEqual(worker.player(player), { connected: true, avatar: 0n, claims: { ...claims, ...changes } });
    await waitFor(() => client.world);
    worker.kick(player, "rude");
    assert.match((await waitFor(() => client.error)).message, /rude/);
    assert.equal((await next("playerLeft")).error.code, "EKICKED");

    const refused = connect(t, { player: 8n, world });
    worker.refuse((await next("playerJoined")).player, "full");
    assert.match((await waitFor(() => refused.error)).message, /full/);
});

test("rules, groups, pins, cones and occluders decide what is seen", async (t) => {
    const [worker, , client] = await seated(t, "default/sight");
    const sees = (id, expected) => waitFor(() => Boolean(client.entity(id)) === expected);
    const changes = async (id, ...steps) => {
        await sees(id, true);
        for (const [i, step] of steps.entries()) {
            step();
            await sees(id, i % 2 === 1);
        }
    };
    worker.spawn(2n, at(30), kinds.crate);
    const cone = (x) => [{ kind: "disc", center: at(9000).position, radiusM: 60, cone: aim(x), kinds: [4] }];
    const aim = (x) => ({ halfAngleRad: 0.5, direction: { x, y: 0, z: 0 } });
    const box = { shape: "box", position: at(15).position, halfSize: { x: 1, y: 200, z: 200 } };
    const vertices = Float32Array.of(15, -300, -300, 15, -300, 300, 15, 600, 0);
    const hill = { shape: "heights", position: at(5, 0, -100).position, columns: 3, rows: 41, spacingM: 5 };
    hill.heights = Array.from({ length: 3 * 41 }, (_, i) => (i % 3 === 1 ? 200 : -1));
    worker.setKindRules([kinds.crate], { needsSight: true });
    await changes(
        2n,
        () => worker.setHiddenGroups(2n, [ownGroup(7n)]),
        () => worker.setHiddenGroups(2n, []),
        () => worker.setOnlyGroups(2n, [5n]),
        () => worker.setGroups(7n, [5n]),
        () => worker.setOccluder(1n, box),
        () => worker.openOccluder(1n, true),
        () => worker.setOccluder(2n, { shape: "mesh", vertices, indices: [0, 1, 2] }),
        () => worker.removeOccluder(2n),
        () => worker.setOccluder(3n, hill),
        () => worker.setTeam(2n, 5n),
        () => worker.setTeam(2n, 0n),
        () => worker.clearOccluders(),
        () => worker.teleport(2n, at(9030)),
        () => worker.setFoci(7n, cone(1)),
        () => worker.setFoci(7n, cone(-1)),
        () => worker.setPins(7n, [2n]),
    );
});

test("a shot is rewound, with its sampled fields, and answered", async (t) => {
    const [worker, next, client] = await seated(t, "default/range", { maxRewindS: 5 });
    worker.spawn(2n, at(10), kinds.bot);
    worker.set(fields.phase, 2n, 200);
    await waitFor(() => client.draw().ids.includes(2n));
    const move = { stick: { x: 0, y: 1 }, yaw: 0, jump: true, weapon: "rocketLauncher" };
    inputs.move.shoot(client, move, [2n]);
    const shot = await next("input");
    assert.deepEqual([worker.read(inputs.move, shot), worker.read(inputs.reload, shot)], [move, undefined]);
    worker.rewind(shot, { data: Uint8Array.of(9) });
    const { rewound, data, input } = await next("rewound");
    const [{ id, named, pose }] = rewound;
    assert.deepEqual([id, named, Math.round(pose.position.x), data[0], input], [2n, true, 10, 9, shot.input]);
    assert.deepEqual(
        [fields.phase, fields.motion].map((field) => rewoundValue(field, rewound[0])),
        [200, undefined],
    );

    const hit = { victim: 2n, damage: 30, with: "rifle" };
    worker.emit(events.hit, hit, { to: "viewers", entity: 2n });
    worker.emit(events.siren, {}, { to: "disc", center: at(0).position, radiusM: 50 });
    worker.emitBytes(99, Uint8Array.of(4), { to: "world" });
    const got = [];
    await waitFor(() => got.push(...[...client.events()].filter(({ type }) => type === "event")) === 3);
    assert.deepEqual([events.hit.read(got[0]), events.siren.read(got[1]), got[2].kind], [hit, {}, 99]);
    client.sendMessage(Uint8Array.of(77));
    assert.equal((await next("invalid")).error.code, "EVALUE");
});

test("a player moves to another world, and a worker gets a token", async (t) => {
    const [worker, next, client] = await seated(t, "default/hall");
    const [other, otherNext] = await serve(t, { world: "default/attic" });
    other.declare({ name: "cellar", schema });
    await waitFor(() => other.terms("cellar")?.grid.edge.x === 32);
    worker.movePlayer(7n, "default/attic", at(5).position, Uint8Array.of(3));
    const { moved, data, world } = await otherNext("playerJoined");
    assert.deepEqual([moved, data, world], [true, Uint8Array.of(3), "default/attic"]);
    assert.deepEqual(await next("moveResult"), { type: "moveResult", world: "default/hall", player: 7n });
    await waitFor(() => client.world.name === world);
    worker.requestToken();
    const trusted = connect(t, {}, (await next("token")).data);
    await waitFor(() => trusted.world?.name === "default/hall");
});

test("a family is handed over, and comes back with its seat when its taker retires", async (t) => {
    const world = "default/border";
    const [west, westNext] = await seated(t, world, { name: "west" });
    const [east, eastNext] = await serve(t, { world, name: "east" });
    await waitFor(() => west.status().peers && east.status().peers);
    west.spawn(2n, at(1));
    west.setParent(2n, 1n);
    west.set(fields.name, 1n, "Ada");
    west.handOver(1n, "east", Uint8Array.of(5));
    const { family, peer, data } = await eastNext("entityArrived");
    assert.deepEqual([family, peer, data, east.get(fields.name, 1n)], [[1n, 2n], "west", Uint8Array.of(5), "Ada"]);
    assert.equal((await eastNext("playerArrived")).claims.player, 7n);
    assert.deepEqual((await westNext("entityDeparted")).family, [1n, 2n]);
    east.retire("west");
    assert.equal((await westNext("playerArrived")).entity, 1n);
    await eastNext("retired");
    assert.equal(east.status().retirement, "done");
});

test("a close lets either loop take the messages that were confirmed", async (t) => {
    const loops = {
        async ticks(worker, take) {
            for (const ticks = worker.ticks(0.001); !(await ticks.next()).done; worker.commit()) {
                if (worker.closed) await sleep(20); // as for a database
                [...worker.events()].forEach(take);
            }
        },
        async events(worker, take) {
            for await (const event of worker) take(event);
        },
    };
    for (const [name, loop] of Object.entries(loops)) {
        const world = `default/last-${name}`;
        const worker = open(t, { world });
        const step = (condition) => waitFor(() => (worker.commit(), condition()));
        await step(() => worker.terms());
        const client = connect(t, { player: 7n, world });
        await step(() => (Array.from(worker.events()), client.world));
        const taken = [];
        const start = () => loop(worker, ({ type, data }) => type === "message" && taken.push(data[1]));
        const ticking = name === "ticks" && start();
        await sleep(5); // past the first tick
        client.sendMessage(Uint8Array.of(0, 5));
        client.sendMessage(Uint8Array.of(0, 6));
        await client.flush(60);
        await Promise.all([ticking || start(), worker.close(60)]);
        assert.deepEqual(taken, [5, 6], name);
    }
});

test("the event loop runs while a flush and a close wait for a stalled gateway", async (t) => {
    const world = "default/stall";
    const [[giver], [taker]] = [await serve(t, { world }), await serve(t, { world })];
    giver.spawn(1n, at(0));
    await waitFor(() => {
        try {
            giver.handOver(1n, taker.name());
            return true;
        } catch (error) {
            assert.equal(error.code, "ENOTFOUND"); // they have yet to meet
        }
    }).then(() => giver.keep(1n, true));
    const gateway = Number(process.env.GATEWAY_PID);
    process.kill(gateway, "SIGSTOP");
    t.after(() => process.kill(gateway, "SIGCONT"));
    await waitFor(() => readFileSync(`/proc/${gateway}/status`, "utf8").includes("State:\tT"));
    giver.handOver(1n, taker.name());
    giver.commit();

    const order = [];
    setImmediate(() => order.push("loop"));
    await giver.flush(0.2).catch(({ code }) => order.push(code));
    const closing = giver.close(0.2);
    setTimeout(() => order.push("loop"), 20);
    order.push(await closing);
    assert.deepEqual(order, ["loop", "ETIMEOUT", "loop", { flushed: false }]);
});
