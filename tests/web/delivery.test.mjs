// Messages, inputs, reliable events and closing, against scripted gateways on a fake clock.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { bytes, connected, fixed, item, stage, token, varint } from "./support/scripted.mjs";

const Wire = { ENOTFOUND: 7, ETOKEN: 16, EKICKED: 24, ESEAT: 26 };
const [QUIT, MESSAGE, HEARD] = [1000, 3, 5];

const bodies = (gateway, type) => gateway.messages(type).map(({ body }) => body);
const message = (number, entity, tag, data) => bytes([number, entity, 0], varint(tag), data);
const inputsAt = (gateway) => [...new Set(gateway.inputs().map(({ number }) => number))];
const losses = (lost) => lost.map(({ number, data, error }) => `${number} ${Buffer.from(data)} ${error.code}`);
const types = (events) => events.map(({ type }) => type);
const cursor = (source, number) => bytes(fixed(8, source), varint(number));
const event = (kind, { number = 0, entity = 0 } = {}) => item(6, [entity, kind], fixed(8, 1000), varint(number));
const field = (handle, index, value) => item(5, [handle, index, value.length + 1, 0], value);
const outcomeOf = (promise) => Promise.race([promise.catch(({ code }) => code), nextTurn("pending")]);

// Messages and inputs

test("every connection names the same sender and a later attempt, and another client is another sender", async (t) => {
    const { gateway, gateways } = await connected(t);
    gateway.hangUp();
    await gateways[1].welcome();
    const hellos = [...gateways, (await connected(t)).gateway].map((each) => bodies(each, 1)[0]);
    const senders = hellos.map((hello) => hello.readBigUInt64LE(hello.length - 9));
    assert.deepEqual([senders[1] === senders[0], senders[2] === senders[0]], [true, false]);
    assert.deepEqual(
        hellos.map((hello) => hello.at(-1)),
        [1, 2, 1],
    );
});

test("after SEAT, a new connection carries what is unconfirmed, with the tags of its first targets", async (t) => {
    const { client, gateway, gateways } = await connected(t);
    gateway.state({ handle: 0, id: 9, x: 0, birth: 3 });
    const reused = Buffer.from("a");
    for (const entity of [0n, 9n, 8n, 0n]) client.sendMessage(reused, entity);
    reused.fill("z");
    gateway.receipt(4);
    gateway.hangUp();
    assert.ok(client.sendMessage(bytes("b")));
    await gateways[1].welcome({ tag: 0 });
    assert.deepEqual([bodies(gateways[1], MESSAGE), client.unconfirmed()], [[], [1, 2, 3, 5]]);
    gateways[1].seat(5);
    const expected = [
        message(1, 0, 5, "a"),
        message(2, 9, 2 ** 16 + 3, "a"),
        message(3, 8, 2, "a"),
        message(5, 0, 0, "b"),
    ];
    assert.deepEqual(bodies(gateways[1], MESSAGE), expected);
});

test("nothing is accepted before the first connection, without a seat to resume, or after closing", async (t) => {
    const { client, gateways } = stage(t);
    const refuses = () =>
        assert.deepEqual([client.sendMessage(bytes("a")), client.sendInput(bytes("a"))], [false, undefined]);
    refuses();
    await gateways[0].welcome();
    gateways[0].closeWith(Wire.ESEAT);
    refuses();
    client.setToken({ token: token(), urls: ["wss://a"] });
    await gateways[1].welcome();
    client.sendMessage(bytes("keeps the connection open"));
    client.close();
    refuses();
});

test("the outbox counts 32 bytes for each message, and a receipt makes room", async (t) => {
    const { client, gateway } = await connected(t);
    gateway.bufferedAmount = Infinity;
    while (client.sendMessage(Buffer.alloc(992)));
    assert.equal(client.stats.messagesSentTotal, 1024);
    gateway.receipt(1);
    assert.deepEqual([client.sendMessage(Buffer.alloc(993)), client.sendMessage(Buffer.alloc(992))], [false, true]);
});

test("a new login gives up the messages that were sent, keeps the others, and says that events are missed", async (t) => {
    const { client, gateway, gateways, heard } = await connected(t);
    client.sendMessage(bytes("old"));
    gateway.closeWith(Wire.ESEAT);
    client.setToken({ token: token(9), urls: ["wss://a"] });
    client.sendMessage(bytes("new"));
    await gateways[1].welcome({ tag: 7 });
    const events = heard("messageLost", "resumed", "eventsMissed");
    assert.deepEqual(types(events), ["messageLost", "resumed", "eventsMissed"]);
    assert.deepEqual([losses([events[0]]), client.stats.messagesLostTotal], [["1 old ESEAT"], 1]);
    assert.deepEqual(bodies(gateways[1], MESSAGE), [message(2, 0, 0, "new")]);
});

for (const [why, code, name, awayMs] of [
    ["in another world", "ENOTFOUND", "dungeon", 0],
    ["after two minutes", "ETIMEOUT", "default", 121_000],
])
    test(`a message to an entity is not repeated ${why}, but one to the seat is`, async (t) => {
        const { client, clock, gateway, gateways, heard } = await connected(t);
        client.sendMessage(bytes("entity"), 9n);
        client.sendMessage(bytes("seat"));
        clock.nowMs += awayMs;
        gateway.hangUp();
        await gateways[1].welcome({ name });
        assert.deepEqual(losses(heard("messageLost")), [`1 entity ${code}`]);
        assert.deepEqual(bodies(gateways[1], MESSAGE), [message(2, 0, 5, "seat")]);
    });

test("a receipt for no message, or a numbered event from no source, breaks the protocol", async (t) => {
    for (const said of [item(11, [1, 0]), event(1, { number: 1 })]) {
        const { client, gateway } = await connected(t);
        gateway.say(said);
        assert.equal(client.error.code, "EPROTOCOL");
    }
});

test("flush waits for the messages before it, and rejects on a loss or when its time is up", async (t) => {
    const { client, clock, gateway } = await connected(t, { silenceS: 60 });
    assert.equal(await outcomeOf(client.flush()), undefined);
    assert.equal(await outcomeOf(client.flush(NaN)), "ENOTFINITE");
    client.sendMessage(bytes("a"));
    const [first, hasty] = [client.flush(), client.flush(1)];
    client.sendMessage(bytes("b"), 9n);
    const both = client.flush();
    const outcomes = () => Promise.all([first, hasty, both].map(outcomeOf));
    clock.pass(950);
    assert.deepEqual(await outcomes(), ["pending", "pending", "pending"]);
    clock.pass(50);
    assert.deepEqual(await outcomes(), ["pending", "ETIMEOUT", "pending"]);
    gateway.receipt(1);
    assert.deepEqual(await outcomes(), [undefined, "ETIMEOUT", "pending"]);
    gateway.receipt(2, Wire.ENOTFOUND);
    assert.equal(await outcomeOf(both), "ENOTFOUND");
});

test("a new connection carries the last second's inputs, acknowledged or not, in order", async (t) => {
    const { client, clock, gateway, gateways } = await connected(t, { silenceS: 60 });
    const send = () => client.sendInput(Buffer.alloc(256));
    send();
    clock.pass(900);
    for (let count = 0; count < 10; count++) send();
    gateway.payload(item(5, fixed(4, 6)));
    gateway.hangUp();
    send();
    clock.pass(100);
    await gateways[1].welcome({ tag: 0 });
    assert.deepEqual(inputsAt(gateways[1]), []);
    gateways[1].seat(5);
    assert.deepEqual(inputsAt(gateways[1]), [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
    assert.equal(client.stats.inputsExpiredTotal, 0);
});

for (const [why, world, frozenMs] of [
    ["for another seat", { tag: 7 }, 0],
    ["in another world", { name: "dungeon" }, 0],
    ["after the page has stood still for a second", {}, 1000],
])
    test(`inputs are not repeated ${why}`, async (t) => {
        const { client, clock, gateway, gateways } = await connected(t);
        client.sendInput(bytes("a"));
        clock.nowMs += frozenMs;
        gateway.hangUp();
        await gateways[1].welcome(world);
        assert.deepEqual([inputsAt(gateways[1]), client.stats.inputsExpiredTotal], [[], 1]);
    });

// Events

test("events of one time from two sources all come, and the next gateway is told both cursors", async (t) => {
    const { gateway, gateways, heard } = await connected(t);
    gateway.say(item(12, cursor(1, 10)), event(1, { number: 11 }), item(12, cursor(2, 0)));
    gateway.hangUp();
    await gateways[1].welcome();
    assert.deepEqual([bodies(gateway, HEARD), bodies(gateways[1], HEARD)], [[], [bytes(cursor(1, 11), cursor(2, 0))]]);
    gateways[1].say(item(12, cursor(1, 5)), event(1, { number: 11 }), event(2, { number: 12 }));
    gateways[1].say(item(12, cursor(2, 0)), event(3, { number: 1 }), event(4), item(13));
    assert.deepEqual(
        heard("event", "eventsMissed").map(({ kind, type }) => kind ?? type),
        [1, 2, 3, 4, "eventsMissed"],
    );
});

test("of more than 1,024 sources, the one that was named longest ago is forgotten", async (t) => {
    const { clock, gateway, gateways } = await connected(t);
    const cursors = Array.from({ length: 1025 }, (_, source) => cursor(source, 1));
    gateway.say(item(12, ...cursors.slice(0, -1), cursors[0], cursors[1024]));
    gateway.hangUp();
    await gateways[1].welcome();
    clock.pass(50);
    assert.deepEqual(bodies(gateways[1], HEARD), [bytes(...cursors.slice(2, -1), cursors[0], cursors[1024])]);
});

test("a seat that has ended gives its last events and its end, and is no resume", async (t) => {
    const { client, gateway, gateways, heard } = await connected(t);
    gateway.hangUp();
    client.sendMessage(bytes("late"));
    await gateways[1].welcome({ hasEnded: true });
    gateways[1].say(event(1));
    gateways[1].closeWith(Wire.EKICKED, "idle");
    assert.deepEqual(types(heard("resumed", "event", "messageLost", "closed")), ["event", "messageLost", "closed"]);
    assert.deepEqual([bodies(gateways[1], HEARD).length, bodies(gateways[1], MESSAGE)], [1, []]);
    assert.deepEqual(losses((await client.close()).lost), ["1 late EKICKED"]);
});

test("a seat that has moved gives its last events, and then the next world and the resume", async (t) => {
    const { gateway, gateways, heard } = await connected(t);
    heard();
    gateway.hangUp();
    await gateways[1].welcome({ hasEnded: true });
    gateways[1].say(event(1));
    gateways[1].greet({ name: "dungeon" });
    assert.deepEqual(types(heard("resumed", "event", "world")), ["event", "world", "resumed"]);
    assert.equal(bodies(gateways[1], HEARD).length, 1);
});

test("a handler reads the fields of its event, also of an entity that has left or whose id is reused", async (t) => {
    const { client, gateway } = await connected(t);
    const asText = (value) => (value ? String(Buffer.from(value)) : "-");
    function read() {
        const entity = client.entity(1n);
        const fields = [0, 1].map((index) => asText(client.field(1n, index)));
        assert.deepEqual(
            [0, 1].map((index) => asText(entity?.fields.get(index))),
            fields,
        );
        return `${entity?.absolute.position.x} ${fields}`;
    }
    gateway.state({ handle: 0, x: 1, fields: [[0, "a"]] });
    gateway.say(event(1), event(2), field(0, 0, "b"), field(0, 0, "c"), field(0, 1, "d"), event(3));
    gateway.leave(0, 1);
    gateway.state({ handle: 0, x: 2, birth: 1, fields: [[1, "e"]] });
    gateway.say(event(4));
    gateway.leave(0, 1);
    gateway.say(event(5));
    assert.equal(read(), "undefined -,-");
    const seen = [];
    for (const { type } of client.events()) if (type === "event") seen.push(read());
    assert.deepEqual(seen, ["1 a,-", "1 a,-", "1 c,d", "2 -,e", "undefined -,-"]);
});

test("a handler reads no field from before a resume, unless its event is from before it too", async (t) => {
    const { client, gateway, gateways } = await connected(t);
    const asText = (value) => (value ? String(Buffer.from(value)) : "-");
    const read = (id) => asText(client.field(id, 0)) + asText(client.entity(id)?.fields.get(0));
    gateway.state({ handle: 0, id: 1, x: 1, fields: [[0, "a"]] });
    gateway.state({ handle: 1, id: 2, x: 1, fields: [[0, "b"]] });
    gateway.say(event(1));
    gateway.hangUp();
    await gateways[1].welcome();
    gateways[1].say(event(2));
    gateways[1].state({ handle: 0, id: 1, x: 1, fields: [[0, "c"]] });
    gateways[1].say(event(3));
    const seen = [];
    for (const { type } of client.events()) if (type === "event") seen.push(`${read(1n)} ${read(2n)}`);
    assert.deepEqual(seen, ["aa bb", "-- --", "cc --"]);
    assert.equal(read(2n), "bb");
});

test("the view is the present one again when a handler leaves its loop or awaits", async (t) => {
    const { client, clock, gateway } = await connected(t);
    const value = () => String(Buffer.from(client.field(1n, 0)));
    gateway.state({ handle: 0, x: 1, fields: [[0, "a"]] });
    gateway.say(event(1), field(0, 0, "b"), event(2), field(0, 0, "c"));
    for (const { type } of client.events()) if (type === "event") break;
    assert.equal(value(), "c");
    for await (const { type } of client) {
        if (type !== "event") continue;
        assert.equal(value(), "b");
        clock.pass(50);
        assert.equal(value(), "c");
        break;
    }
});

test("values that are kept for handlers count towards the 16 MiB of unread events", async (t) => {
    const { client, gateway, heard, warnings } = await connected(t, { ignoredEvents: ["field"] });
    const size = 2 ** 16;
    gateway.state({ handle: 0, x: 1 });
    for (let count = 0; count <= 256; count++) {
        assert.equal(warnings.length, 0);
        gateway.sections.length = 0;
        gateway.say(item(5, [0, 0], varint(size + 1), [0], Buffer.alloc(size, count)), event(1));
    }
    assert.deepEqual([warnings.length, heard("event").length], [1, 257]);
    const before = client.stats.payloadsUnacknowledgedTotal;
    gateway.payload();
    assert.equal(client.stats.payloadsUnacknowledgedTotal, before);
});

// Gateways that pass the client on

// Each gateway that the client dials for `ms` takes the token once, and passes the client on. Returns their URLs.
async function passOnFor(ms, { client, clock, gateways }, isDead = () => false) {
    const [spent, urls] = [new Set(), []];
    for (const endMs = clock.nowMs + ms; clock.nowMs < endMs && client.state !== "needsToken"; clock.pass(500)) {
        const gateway = gateways.at(-1);
        if (gateway.request || gateway.closedWith || isDead(gateway.url)) continue;
        await gateway.challenge();
        const use = `${gateway.url} ${gateway.request[30]}`;
        if (spent.has(use)) {
            gateway.hangUp(4000 + Wire.ETOKEN, "spent");
            continue;
        }
        spent.add(use);
        gateway.deliver([]);
        gateway.passOn(10 + urls.push(gateway.url));
    }
    return urls;
}

for (const [urls, dead] of [[["wss://a"]], [["wss://a", "wss://b"]], [["wss://a", "wss://b", "wss://c"], /b|c/]])
    test(`a login goes round ${urls.length} URLs${dead ? ", two of them dead," : ""} until one has a worker`, async (t) => {
        const staged = stage(t, { urls });
        const { client, clock, gateways } = staged;
        const passers = await passOnFor(60_000, staged, (url) => dead?.test(url));
        assert.equal(client.state, "connecting");
        assert.deepEqual(passers.slice(0, 3), ["wss://a", dead ? "wss://a" : urls.at(-1), "wss://a"]);
        while (gateways.at(-1).closedWith && client.state === "connecting") clock.pass(50);
        await gateways.at(-1).welcome();
        assert.deepEqual([client.state, gateways.at(-1).request[30]], ["connected", 10 + passers.length]);
    });

test("a resume goes round for 30 s, and then the client asks for a token", async (t) => {
    const staged = await connected(t);
    staged.gateway.hangUp();
    const beganMs = staged.clock.nowMs;
    await passOnFor(60_000, staged);
    assert.equal(staged.client.state, "needsToken");
    assert.match(staged.client.error.message, /no worker of the world/);
    assert.equal(Math.floor((staged.clock.nowMs - beganMs) / 5000), 6);
});

// Closing

test("with nothing unconfirmed, close says goodbye before it returns", async (t) => {
    const { client, gateway } = await connected(t);
    const closing = client.close();
    assert.deepEqual([gateway.closedWith, await closing], [QUIT, { delivered: true, lost: [] }]);
});

test("close looks immediate, and delivers through another gateway before it says goodbye", async (t) => {
    const { client, gateway, gateways, heard } = await connected(t, { maxEvents: 3 });
    client.sendMessage(bytes("save"));
    const closing = client.close();
    assert.deepEqual([client.state, client.error, gateway.closedWith], ["closed", undefined, undefined]);
    gateway.hangUp();
    await gateways[1].welcome();
    assert.deepEqual([bodies(gateways[1], MESSAGE), await outcomeOf(closing)], [[message(1, 0, 5, "save")], "pending"]);
    gateways[1].receipt(1);
    assert.deepEqual([gateways[1].closedWith, await closing], [QUIT, { delivered: true, lost: [] }]);
    assert.deepEqual(heard("resumed", "closed"), [{ type: "closed", error: undefined }]);
    assert.equal(client.close(), closing);
});

test("close gives up after closeTimeoutS, and names what is lost", async (t) => {
    const { client, clock, gateway, warnings } = await connected(t, { silenceS: 60 });
    for (const data of ["a", "b", "c"]) client.sendMessage(bytes(data));
    const closing = client.close();
    gateway.receipt(1);
    gateway.receipt(2, Wire.ESEAT);
    clock.pass(1950);
    assert.equal(gateway.closedWith, undefined);
    clock.pass(50);
    const { delivered, lost } = await closing;
    assert.deepEqual([delivered, losses(lost), gateway.closedWith], [false, ["2 b ESEAT", "3 c ETIMEOUT"], QUIT]);
    assert.match(warnings.join(), /without word that every message has arrived/);
});

test("close does not wait for a seat that is gone", async (t) => {
    const { client, gateway } = await connected(t);
    client.sendMessage(bytes("a"));
    gateway.closeWith(Wire.ESEAT);
    assert.deepEqual(losses((await outcomeOf(client.close())).lost), ["1 a ESEAT"]);
});
