// The example, played in Chromium through a real gateway over TLS.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "../../client_api/typescript/dist/index.js";
import { events, fields, inputs, schema } from "../../client_api/typescript/example/dist/page/arena/arena_schema.js";
import { openPage, requireChromium } from "./support/chromium.mjs";
import { startExample } from "./support/example.mjs";
import { cleanUp, dependency, selfSigned, start, startGateway, waitFor } from "./support/programs.mjs";

requireChromium();

// Chromium draws in software, so windows are small.
const SMALL = { width: 480, height: 320 };

function reading(page) {
    const read = (id) =>
        page
            .evaluate((id) => {
                const element = document.getElementById(id);
                return element?.value ?? element?.textContent ?? "";
            }, id)
            .catch(() => ""); // between two documents
    const shows = (id, check) =>
        waitFor(
            async () => check(await read(id)),
            async () => `#${id}, which is ${await read(id)}`,
        );
    const plays = () => shows("status", (text) => /^[1-9]\d* entities in view/.test(text));
    return { page, read, shows, plays };
}

async function visit(t, path, ...flags) {
    const tls = selfSigned(t);
    const { site } = await startExample(
        t,
        ...flags,
        ...Object.entries(tls).flatMap((pair) => ["--set", pair.join("=")]),
    );
    const page = await openPage(t, { certificate: tls["websocket.cert_file"], viewport: SMALL });
    const [socket] = await Promise.all([page.waitForEvent("websocket"), page.goto(site + path)]);
    assert.match(socket.url(), /^wss:/);
    return reading(page);
}

/** The shares of the window's width and height between which the next frame has pure white: one's own ring and name. */
const whiteExtent = (page) =>
    page.evaluate(async () => {
        await new Promise(requestAnimationFrame);
        const { width, height } = document.querySelector("canvas");
        const pen = new OffscreenCanvas(width, height).getContext("2d");
        pen.drawImage(document.querySelector("canvas"), 0, 0);
        const { data } = pen.getImageData(0, 0, width, height);
        const shares = [];
        for (let at = 0; at < width * height; at++)
            if (Math.min(...data.subarray(4 * at, 4 * at + 3)) > 235)
                shares.push((at % width) / width, at / width / height);
        return { least: Math.min(...shares), most: Math.max(...shares), pixels: shares.length / 2 };
    });

async function assertLooksLikeAnError(page, text) {
    await page.locator("#problem", { hasText: text }).waitFor();
    const colour = await page.evaluate(() => getComputedStyle(document.getElementById("status")).color);
    const [red, green] = colour.match(/\d+/g).map(Number);
    assert.ok(red > 2 * green, `the status is ${colour}`);
    assert.equal(await page.textContent("#status"), "not playing");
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

test("the address gives the page a simulated round trip, which the form keeps", async (t) => {
    const { site } = await startExample(t, "--bots", 0);
    const { page, shows } = reading(await openPage(t, { viewport: { width: 240, height: 160 } }));
    await page.goto(`${site}?team=red&round-trip=1.5&loss=0.01`); // more than a slow frame adds
    await shows("ping", (text) => parseInt(text) >= 1400);
    await page.press("#name", "Enter");
    await page.waitForURL(/name=.*&round-trip=1.5&loss=0.01$/);
});

test("in Node, a shot at where a walker is drawn hits at a round trip of 150 ms", async (t) => {
    const gateway = await startGateway(t);
    start(t, "ambit-arena-worker", "--dev", "--gateway", gateway.workers, "--bots", 0);
    async function fighter(player, place, roundTripS) {
        const grant = await gateway.grant({ player, groups: [player], start: place });
        const patience = { connectTimeoutS: 60, silenceS: 20 };
        const client = new Client({
            ...grant,
            ...patience,
            schema,
            WebSocket: dependency("ws"),
            simulatedNetwork: { roundTripS },
        });
        cleanUp(t, () => client.close());
        await waitFor(() => client.world?.avatar, "a seat");
        return client;
    }
    const [shooter, walker] = [await fighter(1, [-12, 0, 0], 0.15), await fighter(2, [12, 0, -8], 0)];
    const still = { x: 0, z: 0, aim: 0, fire: false, use: false };
    const victims = [];
    let steps = 0;
    const timer = setInterval(() => {
        inputs.step.send(walker, { ...still, z: steps++ % 140 < 70 ? 127 : -127 });
        const frame = shooter.draw({ entity: 1n });
        const at = frame.ids.indexOf(2n);
        const [x, , z] = frame.positions.subarray(3 * at);
        const aim = Math.atan2(-12 - frame.origin.x - x, -frame.origin.z - z);
        if (steps >= 20 && at >= 0) inputs.step.shoot(shooter, { ...still, aim, fire: true }, [2n]);
        for (const shot of [...shooter.events()].map((event) => events.shot.read(event)))
            if (shot) victims.push(shot.victim);
    }, 50);
    cleanUp(t, () => clearInterval(timer));
    await waitFor(() => victims.length >= 3, "three shots");
    assert.deepEqual(victims.slice(0, 3), [2n, 2n, 2n]);
});

test("in Node, an enemy is not sent while a wall hides it, and leaves as occluded", async (t) => {
    const gateway = await startGateway(t);
    start(t, "ambit-arena-worker", "--dev", "--gateway", gateway.workers, "--bots", 0);
    async function fighter(player, team, place) {
        const grant = await gateway.grant({ player, groups: [team], start: place });
        const client = new Client({ ...grant, schema, WebSocket: dependency("ws"), connectTimeoutS: 60, silenceS: 20 });
        cleanUp(t, () => client.close());
        await waitFor(() => client.entity(BigInt(player)), "a fighter");
        return client;
    }
    const enemy = await fighter(2, 2, [-25, 0, 6]);
    const watcher = await fighter(1, 1, [-32, 0, 6]);
    const why = await (await fetch(`http://${gateway.http}/v1/explain?player=1&entity=2`)).json();
    assert.deepEqual([why.rule, why.occluder, watcher.entity(2n)], ["occluded", "2", undefined]);

    const scout = await fighter(3, 1, [-20, 0, 6]);
    await waitFor(() => watcher.entity(2n) && watcher.entity(3n), "what the team sees");
    scout.close();
    const leave = await waitFor(
        () => [...watcher.events()].find(({ type, entity }) => type === "leave" && entity === 2n),
        "the leave",
    );
    assert.equal(leave.cause, "occluded");
    assert.equal(enemy.entity(1n), undefined);
});

test("at the Moon the ship is drawn within a millimetre, and metres off without the origin", async (t) => {
    const { page, read, shows } = await visit(t, "moon.html", "--flight-from", 40);
    await shows("from-earth", (text) => Number(text.replace(/\D/g, "")) > 300_000);
    assert.match(await read("error"), /^0\.\d+ mm$/);
    await page.dispatchEvent("#origin", "click");
    await shows("step", (text) => text === "32.00 m");
    await shows("error", (text) => text.endsWith(" m") && parseFloat(text) > 1);
});

test("the seas turn from counts into ships, need no WebGL, play after Back, and show a lost backend", async (t) => {
    const backend = await startExample(t, "--bots", 0, "--ships", 1500);
    const options = { viewport: SMALL, flags: ["--disable-3d-apis"], backForwardCache: true };
    const { page, read, shows } = reading(await openPage(t, options));
    await page.goto(`${backend.site}seas.html`);
    await shows("ships", (text) => text === "1,500");
    await shows("form", (text) => /^\d+ cells of 2,100 km$/.test(text));
    await page.click("#harbour");
    await shows("form", (text) => text === "entities");
    assert.match(await read("status"), /^[1-9]\d* entities in view/);
    await page.keyboard.press("-");
    await shows("form", (text) => /^\d+ cells of 1.02 km$/.test(text));

    await page.goto(`${backend.site}style.css`);
    await page.evaluate(() => history.back());
    await shows("ships", (text) => text === "1,500");
    await backend.stop();
    await assertLooksLikeAnError(page, /Not connected to the game|backend does not answer/);
});

test("two narrow windows are opponents who see themselves, and can change name and team", async (t) => {
    const { site } = await startExample(t, "--bots", 0);
    const first = reading(await openPage(t, { viewport: { width: 360, height: 420 } }));
    const second = reading(await first.page.context().newPage());
    for (const { page, shows } of [first, second]) {
        await page.goto(site);
        await shows("team", Boolean);
        const { least, most, pixels } = await whiteExtent(page);
        assert.ok(pixels > 0 && least > 0.1 && most < 0.9, `${pixels} white pixels, from ${least} to ${most}`);
    }
    assert.deepEqual([await first.read("team"), await second.read("team")].sort(), ["blue", "red"]);
    assert.notEqual(await first.read("name"), await second.read("name"));

    const team = await first.read("team");
    await first.page.close();
    await second.page.fill("#name", "Александра");
    await second.page.selectOption("#team", team);
    await second.page.press("#name", "Enter");
    await second.shows("name", (name) => name === "Алексан");
    await second.shows("position", (text) => parseInt(text) === (team === "red" ? -44 : 44));
});

test("the arena's worker evens out the teams, and cuts a name between letters", async (t) => {
    const gateway = await startGateway(t);
    start(t, "ambit-arena-worker", "--dev", "--gateway", gateway.workers, "--bots", 1);
    const badges = [];
    for (const player of [1, 3]) {
        const grant = await gateway.grant({ player, data: Buffer.from("Александра").toString("base64") });
        const client = new Client({ ...grant, schema, WebSocket: dependency("ws"), connectTimeoutS: 60, silenceS: 20 });
        cleanUp(t, () => client.close());
        const badge = await waitFor(() => fields.badge.get(client, BigInt(player)), `the badge of player ${player}`);
        badges.push(`${badge.team} ${badge.name}`);
    }
    assert.deepEqual(badges, ["red Алексан", "blue Алексан"]);
});

test("a fighter walks 6 m a second at 7 frames a second, and not while its name is typed", async (t) => {
    const { site } = await startExample(t, "--bots", 0);
    const { page, read, shows } = reading(await openPage(t, { viewport: { width: 240, height: 160 } }));
    // Only the test moves the page's clock: pausing one that runs can step it backwards.
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(3_600_000);
    const playUntil = (id, check) => shows(id, (text) => check(text) || page.clock.fastForward(16).then(() => false));
    await page.goto(`${site}?team=red`);
    await playUntil("position", (text) => parseInt(text) === -44);
    // As in a slow frame, each timer fires at most once in a jump of the clock.
    async function hold(key, frames) {
        await page.keyboard.down(key);
        for (let frame = 0; frame < frames; frame++) await page.clock.fastForward(143);
        await page.keyboard.up(key);
    }
    await page.focus("#name");
    await hold("d", 3);
    await page.locator("#name").blur();
    await hold("d", 7);
    await page.keyboard.press("Space"); // inputs keep their order, so the shot shows that the walk is over
    await playUntil("ammo", (text) => text === "19");
    await playUntil("position", (text) => parseInt(text) >= -38);
    assert.equal(parseInt(await read("position")), -38);
});

test("both pages play after Back, from the back-forward cache", async (t) => {
    const { site } = await startExample(t, "--bots", 0);
    const viewport = { width: 240, height: 160 };
    const { page, plays } = reading(await openPage(t, { viewport, backForwardCache: true }));
    await page.addInitScript(() =>
        addEventListener("pageshow", ({ persisted }) => {
            if (!persisted) return;
            document.getElementById("status").textContent = ""; // what it said before it was left proves nothing
            sessionStorage.restored = location.pathname;
        }),
    );
    for (const path of ["/arena.html", "/moon.html"]) {
        await page.goto(new URL(path, site).href);
        await plays();
        await page.goto(`${site}style.css`);
        await page.evaluate(() => history.back());
        const restored = () => page.evaluate(() => sessionStorage.restored).catch(() => "");
        await waitFor(async () => (await restored()) === path, `${path} to come from the cache`);
        await plays();
    }
});

test("without WebGL, both pages say so and take no seat", async (t) => {
    const { site } = await startExample(t, "--bots", 0);
    const page = await openPage(t, { viewport: SMALL, flags: ["--disable-3d-apis"] });
    const logins = [];
    page.on("request", (request) => request.method() === "POST" && logins.push(request.url()));
    for (const path of ["arena.html", "moon.html"]) {
        await page.goto(site + path);
        await assertLooksLikeAnError(page, "it needs WebGL 2");
    }
    assert.deepEqual(logins, []);
});

test("a backend that refuses or stops is shown as an error, for as long as it lasts", async (t) => {
    const backend = await startExample(t, "--bots", 0);
    const { page, plays } = reading(await openPage(t, { viewport: { width: 240, height: 160 } }));
    await page.route(/\/token\?/, (route) => route.fulfill({ status: 500, body: "out of order" }));
    await page.goto(backend.site);
    await assertLooksLikeAnError(page, "gives no token: out of order");
    await page.unrouteAll();
    await plays();
    assert.ok(await page.isHidden("#problem"));
    await backend.stop();
    await assertLooksLikeAnError(page, /Not connected to the game|backend does not answer/);
});
