// players.c over WebSocket: web_players.mjs HTTP WORLD FIRST_ID COUNT TIMEOUT_S GATEWAYS...
// Tokens come from the gateway at HTTP. SIGUSR2 prints every view, with null for one that is not complete.
import { Client } from "../../client_api/typescript/dist/index.js";
import { dependency } from "../web/support/programs.mjs";
import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";

const [http, world, firstId, count, timeoutS, ...lists] = process.argv.slice(2);
const WebSocket = dependency("ws");

async function grant(number) {
    const gateways = lists[number % lists.length].split(",");
    const order = { player: Number(firstId) + number, world, gateways, timeout_s: Number(timeoutS) };
    const options = { method: "POST", headers: { Authorization: "Bearer dev" } };
    const [response] = await once(request(`http://${http}/v1/tokens`, options).end(JSON.stringify(order)), "response");
    return { token: (await json(response)).token, urls: gateways.map((address) => `ws://${address}`) };
}

async function play(client, number) {
    for await (const event of client) if (event.type === "needToken") client.setToken(await grant(number));
    if (client.error) throw client.error;
}

function view(client) {
    if (!client.viewIsComplete) return null;
    const { ids, positions } = client.poses();
    return Array.from(ids, (id, at) => [Number(id), ...positions.subarray(3 * at, 3 * at + 3)]);
}

const grants = await Promise.all(Array.from({ length: Number(count) }, (_, number) => grant(number)));
const clients = grants.map((granted) => new Client({ ...granted, WebSocket, history: false }));
process.on("SIGUSR2", () => console.log(JSON.stringify({ views: clients.map(view) })));
process.on("SIGTERM", () => clients.forEach((client) => client.close()));
console.error("started");
await Promise.all(clients.map(play));
