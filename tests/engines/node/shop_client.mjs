// The client of tests/engines/shop.py. After the token, its standard input has the gateways' URLs.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "ambit-client";
import WebSocket from "ws";
import { dispatch, fields, inputs, messages, schema } from "./shop_schema.js";

const STALL = 1000n;
const [token, ...urls] = readFileSync(0, "utf8").split(" ");
const client = new Client({ token, urls, schema, WebSocket, silenceS: 20, connectTimeoutS: 60 });
const print = (value) => console.log(JSON.stringify(value));
const receipts = [];
let hasResumed = false;

async function step() {
    await sleep(10);
    for (const event of client.events()) {
        if (event.type === "closed" || event.type === "messageLost") throw event.error;
        hasResumed ||= event.type === "resumed";
        dispatch(event, { onReceipt: (receipt) => receipts.push(receipt) === 20 && print({ halfway: true }) });
    }
}

const avatar = () => client.entity(client.world?.avatar ?? 0n);
while (!avatar() || fields.phase.get(client, STALL) === undefined || !fields.name.get(client, STALL)) await step();
const { kind, absolute } = client.entity(STALL);
const [name, phase] = [fields.name, fields.phase].map((field) => field.get(client, STALL));
print({ kind, position: Object.values(absolute.position), name, phase });

inputs.walk.send(client, { metres: 3 });
let sent = 0;
for (let left = 20; left; await step()) {
    if (!messages.buy.send(client, { number: sent + 1, item: "tea" })) continue;
    sent++;
    if (hasResumed) left--;
}
while (receipts.length < sent) await step();
print({
    sent,
    receipts: receipts.map(({ number }) => number),
    items: [...new Set(receipts.map(({ item }) => item))],
    purchases: fields.purchases.get(client, avatar().id),
    avatar_x: avatar().absolute.position.x,
});
await client.close();
