// WebSocket clients beside a run of `ambit load`, each following an entity, until a signal:
// node web_clients.mjs HTTP_ADDRESS COUNT
import { createRequire } from "node:module";
import { Client } from "../../client_api/typescript/dist/index.js";

const WebSocket = createRequire(new URL("../../client_api/typescript/", import.meta.url))("ws");
const [http, count] = process.argv.slice(2);
const clients = [];
for (let n = 1; n <= Number(count); n++) {
    const answer = await fetch(`http://${http}/v1/tokens`, {
        method: "POST",
        headers: { Authorization: "Bearer dev" },
        body: JSON.stringify({ player: 1_000_000 + n, free_focus: true, groups: [1, 2, 3, 4] }),
    });
    const client = new Client({ ...(await answer.json()), WebSocket, history: false });
    client.setFoci([{ kind: "follow", entity: BigInt(n), radiusM: 120 }]);
    clients.push(client);
}

let announced = false;
setInterval(() => {
    for (const client of clients) Array.from(client.events());
    if (!announced && (announced = clients.every((client) => client.viewIsComplete))) console.error("all complete");
}, 50);
process.on("SIGTERM", () => process.exit(0));
