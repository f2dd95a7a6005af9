// The example, played in Chromium through a real gateway over TLS.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage, requireChromium } from "./support/chromium.mjs";
import { startExample } from "./support/example.mjs";
import { selfSigned, waitFor } from "./support/programs.mjs";

requireChromium();

// Draws in software, so the window is small.
async function visit(t, path, ...flags) {
    const tls = selfSigned(t);
    const site = await startExample(t, ...flags, ...Object.entries(tls).flatMap((pair) => ["--set", pair.join("=")]));
    const page = await openPage(t, { certificate: tls["websocket.cert_file"], viewport: { width: 480, height: 320 } });
    const [socket] = await Promise.all([page.waitForEvent("websocket"), page.goto(site + path)]);
    assert.match(socket.url(), /^wss:/);
    const read = (id) => page.textContent(`#${id}`);
    const shows = (id, check) =>
        waitFor(
            async () => check(await read(id)),
            async () => `#${id}, which is ${await read(id)}`,
        );
    return { page, read, shows };
}

test("keys move the fighter and fire its gun", async (t) => {
    const { page, shows } = await visit(t, "?name=Ada&team=red", "--bots", 0);
    await shows("position", (text) => parseInt(text) === -44);
    await shows("health", (text) => text === "100");
    await page.keyboard.down("d");
    await shows("position", (text) => parseInt(text) > -42);
    await page.keyboard.up("d");
    await page.keyboard.press("Space");
    await shows("ammo", (text) => Number(text) < 20);
});

test("at the Moon the ship is drawn within a millimetre, and metres off without the origin", async (t) => {
    const { page, read, shows } = await visit(t, "moon.html", "--flight-from", 40);
    await shows("from-earth", (text) => Number(text.replace(/\D/g, "")) > 300_000);
    assert.match(await read("error"), /^0\.\d+ mm$/);
    await page.dispatchEvent("#origin", "click");
    await shows("step", (text) => text === "32.00 m");
    await shows("error", (text) => text.endsWith(" m") && parseFloat(text) > 1);
});
