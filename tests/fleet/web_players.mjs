// players.c over WebSocket: web_players.mjs HTTP WORLD FIRST_ID COUNT TIMEOUT_S GATEWAYS...
// Tokens come from the gateway at HTTP. Its signals, reports and journal are those of players.c.
import { Client } from "../../client_api/typescript/dist/index.js";
import { dependency } from "../web/support/programs.mjs";
import { once } from "node:events";
import { existsSync, openSync, writeSync } from "node:fs";
import { request } from "node:http";
import { json } from "node:stream/consumers";

const GROUPS = 4;
const SEND_PERIOD_MS = 200;
const NOTABLE_GAP_S = 0.3;

const [http, world, firstId, count, timeoutS, ...lists] = process.argv.slice(2);
const { FLEET_JOURNALS: folder, FLEET_PARTNERS: partners } = process.env;
const WebSocket = dependency("ws");
const journal = folder && openSync(`${folder}/${process.pid}.journal`, "w");

const nowS = () => Number(process.hrtime.bigint()) / 1e9;
const write = (...words) => journal && writeSync(journal, `${nowS().toFixed(6)} ${words.join(" ")}\n`);
const text = (data) => Buffer.from(data).toString();
const newTally = () => ({ longest_gap_s: 0, resumes: 0, logins: 0, avatar_leaves: 0 });
let tally = newTally();

async function grant(number) {
    const gateways = lists[number % lists.length].split(",");
    const player = Number(firstId) + number;
    const order = { player, world, gateways, groups: [1 + (player % GROUPS)], timeout_s: Number(timeoutS) };
    const options = { method: "POST", headers: { Authorization: "Bearer dev" } };
    const [response] = await once(request(`http://${http}/v1/tokens`, options).end(JSON.stringify(order)), "response");
    return { token: (await json(response)).token, urls: gateways.map((address) => `ws://${address}`) };
}

// A record that only says "at rest", or repeats the last, has no new time and ends no gap.
function noteUpdate(player, { type, timeNs }) {
    if (type === "update" && timeNs === player.poseTimeNs) return;
    player.poseTimeNs = timeNs;
    const gapS = nowS() - player.updatedS;
    if (gapS > NOTABLE_GAP_S) write("gap", player.id, player.updatedS);
    tally.longest_gap_s = Math.max(tally.longest_gap_s, gapS);
    player.updatedS = nowS();
}

async function play(player, number) {
    const { client, id } = player;
    for await (const event of client) {
        if (event.type === "event") write("heard", id, text(event.data));
        else if (event.type === "messageLost") write("lost", id, event.entity, text(event.data));
        else if (event.type === "eventsMissed") write("missed", id);
        else if (event.type === "resumed") tally.resumes++;
        else if (event.entity === id && ["enter", "update"].includes(event.type)) noteUpdate(player, event);
        else if (event.entity === id && event.type === "leave") tally.avatar_leaves++;
        else if (event.type === "needToken") {
            console.error(`player ${id} logs in again: ${event.error.message}`);
            tally.logins++;
            client.setToken(await grant(number));
        }
    }
    if (client.error) throw client.error;
}

function sendNumbered(player, number) {
    const { client, id } = player;
    const data = Buffer.from(`${++player.sends}`);
    const target = [0n, id, BigInt(partners.split(" ")[number])][player.sends % 3];
    if (client.sendInput(data)) write("sent_input", id, data);
    if ((!target || client.entity(target)) && client.sendMessage(data, target)) write("sent_message", id, target, data);
}

function view({ client }) {
    if (!client.viewIsComplete) return null;
    const { ids, positions } = client.poses();
    return Array.from(ids, (id, at) => [Number(id), ...positions.subarray(3 * at, 3 * at + 3)]);
}

function report(views) {
    const oldestS = Math.min(...players.map((player) => player.updatedS));
    console.log(JSON.stringify({ oldest_update_s: oldestS, ...tally, views }));
    tally = newTally();
}

const grants = await Promise.all(Array.from({ length: Number(count) }, (_, number) => grant(number)));
const players = grants.map((granted, number) => ({
    id: BigInt(firstId) + BigInt(number),
    client: new Client({ ...granted, WebSocket, history: false }),
    updatedS: 0,
    sends: 0,
}));
const sending = setInterval(() => {
    if (journal && existsSync(`${folder}/traffic`)) players.forEach(sendNumbered);
}, SEND_PERIOD_MS);
process.on("SIGHUP", () => report([]));
process.on("SIGUSR2", () => report(players.map(view)));
process.on("SIGTERM", () => {
    clearInterval(sending);
    players.forEach(({ client }) => client.close());
});
console.error("started");
await Promise.all(players.map(play));
