// Node's own clients, which send a body of unknown length in chunks: node backend.mjs HTTP_URL
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";

const url = `${process.argv[2]}/v1/tokens`;
const order = '{"player": 1}';
const options = { method: "POST", headers: { Authorization: "Bearer dev" } };

for (const body of [order, new Blob([order]).stream()]) {
  process.stdout.write(await (await fetch(url, { ...options, body, duplex: "half" })).text());
}
for (const expects of [false, true]) {
  const request = http.request(url, { ...options, headers: { ...options.headers, ...(expects && { Expect: "100-continue" }) } });
  if (expects) await once(request, "continue");
  request.write(order);
  request.end();
  process.stdout.write(await text((await once(request, "response"))[0]));
}
