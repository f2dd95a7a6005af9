// The live map, in real Chromium, on a real gateway.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "../../client_api/typescript/dist/index.js";
import { openPage, requireChromium } from "./support/chromium.mjs";
import { cleanUp, dependency, replay, start, startGateway, waitFor } from "./support/programs.mjs";

requireChromium();

const MOON_X = 384_400_000;
const EAST_M = { 1: 30, 2: -45, 3: 60 }; // from the client, whose radius is 50

const says = (page, selector, text) => page.locator(selector, { hasText: text }).waitFor();

async function openMap(t, gateway, viewport) {
    const page = await openPage(t, { viewport });
    page.requests = [];
    page.complaints = [];
    page.on("request", (request) => page.requests.push(request.url()));
    page.on("console", (message) => message.type() === "error" && page.complaints.push(message.text()));
    await page.goto(`http://${gateway.http}/`);
    return page;
}

/** Entities and a client at the Moon's distance. Returns the client's player id. */
async function populate(t, gateway) {
    replay(
        t,
        [gateway],
        Object.entries(EAST_M).flatMap(([id, east]) => [0, 1].map((time) => [time, id, MOON_X + east, 0, 0])),
    );
    const focus = ["--at", `${MOON_X},0,0`, "--radius", 50];
    await start(t, "ambit", "watch", "--dev", "--json", "--wait", 60, "--gateway", gateway.clients, ...focus).says(
        /"id": 2/,
    );
    return (await (await fetch(`http://${gateway.http}/v1/map?window=0,-1,1e9,1`)).json()).clients[0].player;
}

/** A worker with one entity at x = `eastM`. */
function host(t, gateway, world, eastM, name = world) {
    const id = 1 + Math.abs(eastM);
    return replay(
        t,
        [gateway],
        [0, 1].map((time) => [time, id, eastM, 0, 0]),
        "--world",
        world,
        "--name",
        name,
    );
}

/** A client that looks 50 m around x = `eastM`, once it sees an entity. */
async function watch(t, gateway, world, player, eastM) {
    const focus = ["--world", world, "--player", player, "--at", `${eastM},0,0`, "--radius", 50];
    const client = start(t, "ambit", "watch", "--dev", "--json", "--wait", 60, "--gateway", gateway.clients, ...focus);
    await client.says(/"id": /);
    return client;
}

async function ask(page, player, entity = "") {
    await page.fill("#player", String(player));
    await page.fill("#entity", String(entity));
    await page.press("#entity", "Enter");
}

const SMALL = { width: 800, height: 500 };
const TWO_WORLDS = { "world.east.radius": 100, "world.west.radius": 100 };
const LAST_PLAYER = 2n ** 63n - 1n;

/** Where the page draws a place, by its own scale bar, when the client is in the middle. */
async function pixelOf(page, eastM) {
    await page.locator("#scale").waitFor(); // the first frame
    const [map, bar] = await Promise.all(["#map", "#scale"].map((selector) => page.locator(selector).boundingBox()));
    const barM = parseFloat(await page.textContent("#scale"));
    return { x: Math.round(map.width / 2 + (eastM * bar.width) / barM), y: Math.round(map.height / 2) };
}

const brightness = (page, { x, y }) =>
    page.evaluate(([x, y]) => document.getElementById("map").getContext("2d").getImageData(x, y, 1, 1).data[1], [x, y]);

test("outside --dev, the page and its data come with the HTTP token as the password", async (t) => {
    const password = "a-token-0123456789";
    const settings = [
        ...["clients", "workers", "http"].map((name) => `listen.${name}=127.0.0.1:0`),
        `auth.key=${"a".repeat(64)}`,
        `auth.worker_secret=${"b".repeat(64)}`,
        `auth.http_token=${password}`,
    ];
    const gateway = start(t, "ambit-gateway", ...settings.flatMap((setting) => ["--set", setting]));
    const [, http] = await gateway.says(/ready: .* http=(\S+)/);
    assert.equal((await fetch(`http://${http}/`)).status, 401);
    const page = await openPage(t, { httpCredentials: { username: "anyone", password } });
    const data = page.waitForResponse((response) => response.url().includes("/v1/map") && response.ok());
    await page.goto(`http://${http}/`);
    assert.ok(Array.isArray((await (await data).json()).worlds));
});

test("a cone is drawn where it points, and an entity behind it is explained", async (t) => {
    const gateway = await startGateway(t);
    const grant = await gateway.grant({ player: 7, free_focus: true });
    const client = new Client({ ...grant, WebSocket: dependency("ws"), connectTimeoutS: 60 });
    cleanUp(t, () => client.close());
    const cone = { halfAngleRad: 0.4, direction: { x: 1, y: 0, z: 0 } };
    client.setFoci([{ kind: "disc", center: { x: 32, y: 0, z: 32 }, radiusM: 30, cone }]);
    replay(
        t,
        [gateway],
        [0, 1].map((time) => [time, 1, 5, 0, 32]),
    );
    const page = await openMap(t, gateway, SMALL);
    await waitFor(() => client.viewIsComplete, "the client's view");
    await ask(page, 7);
    await says(page, "#picked", "Player 7 sees 0 entities");
    await waitFor(async () => {
        const [ahead, behind] = [await pixelOf(page, 18), await pixelOf(page, -18)];
        return (await brightness(page, ahead)) > (await brightness(page, behind)) + 3;
    }, "the cone to be filled ahead of its tip only");
    await ask(page, 7, 1);
    await says(page, "#answer", /180.00 degrees off the cone's axis/);
    assert.deepEqual(page.complaints, []);
});

test("the wall that hides an entity is drawn and named", async (t) => {
    const gateway = await startGateway(t);
    start(t, "ambit-arena-worker", "--dev", "--gateway", gateway.workers, "--bots", 0);
    for (const [player, x] of [
        [1, -40],
        [2, -20],
    ]) {
        const grant = await gateway.grant({ player, groups: [player], start: [x, 0, 6] });
        const client = new Client({ ...grant, WebSocket: dependency("ws"), connectTimeoutS: 60, silenceS: 20 });
        cleanUp(t, () => client.close());
        await waitFor(() => client.entity(BigInt(player)), "a fighter");
    }
    const page = await openMap(t, gateway, SMALL);
    await page.evaluate(() => {
        const { fillText } = CanvasRenderingContext2D.prototype;
        CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
            if (this.canvas.id === "map") document.body.dataset.label = `${Math.round(x)} ${text}`;
            fillText.call(this, text, x, y);
        };
    });
    await ask(page, 1, 2);
    await says(page, "#answer", /behind occluder 2,/);
    await waitFor(async () => {
        const wall = await pixelOf(page, 12);
        const label = (await page.getAttribute("body", "data-label")) ?? "";
        const isNamed = label.endsWith(" occluder 2") && Math.abs(parseInt(label) - 8 - wall.x) <= 2;
        return isNamed && (await brightness(page, { x: wall.x, y: wall.y + 5 })) > 120;
    }, "the wall and its name, 12 m east of the client");
    assert.deepEqual(page.complaints, []);
});

test("a click picks a client and shows its view, and another explains an entity", async (t) => {
    const gateway = await startGateway(t);
    const page = await openMap(t, gateway);
    await says(page, "#notice", "No client is looking yet");
    const player = await populate(t, gateway);
    await says(page, "#where", "x 384,400,005");
    await waitFor(async () => {
        await page.click("#map");
        return page.inputValue("#player");
    }, "a client under the pointer");
    await says(page, "#picked", `Player ${player} sees 2 entities`);
    await says(page, "#where", "x 384,400,000 ");

    const [near, far] = [await pixelOf(page, EAST_M[1]), await pixelOf(page, EAST_M[3])];
    await waitFor(async () => (await brightness(page, near)) > 180, "the entity in view to be bright");
    assert.ok((await brightness(page, far)) < 130, "the entity out of view is dim");
    await page.click("#map", { position: far });
    await says(page, "#answer", /Does not see entity 3.*60.00 m from the focus, and the radius is 50 m/);
    await says(page, "#tick-chart b", "ms");
    assert.deepEqual(
        page.requests.filter((url) => !url.startsWith(`http://${gateway.http}/`)),
        [],
    );
    assert.deepEqual(page.complaints, []);

    await page.evaluate(() => Object.defineProperty(document, "hidden", { value: true }));
    await waitFor(async () => {
        const before = page.requests.length;
        await sleep(1500);
        return page.requests.length === before;
    }, "a hidden page to stop asking");
});

test("a picked client's counts are drawn and added up", async (t) => {
    const gateway = await startGateway(t);
    await populate(t, gateway);
    const grant = await gateway.grant({ player: 5, counts: true, free_focus: true });
    const client = new Client({ ...grant, WebSocket: dependency("ws"), connectTimeoutS: 60, silenceS: 20 });
    cleanUp(t, () => client.close());
    client.setFoci([{ kind: "disc", center: { x: MOON_X, y: 0, z: 0 }, radiusM: 20_000 }]);
    const page = await openMap(t, gateway, { width: 900, height: 600 });
    await ask(page, 5, 1);
    await says(page, "#picked", "Player 5 sees 0 entities, and counts 3 by cell.");
    await says(page, "#rule", /^counted$/);
    const window = [MOON_X - 1e4, -1e4, MOON_X + 1e4, 1e4];
    const { picked } = await (await fetch(`http://${gateway.http}/v1/map?window=${window}&player=5`)).json();
    assert.deepEqual(
        picked.counts.map((cell) => cell[4]).sort(),
        client
            .counts()
            .map(({ count }) => count)
            .sort(),
    );
});

test("a schema names kinds and fields, and their values stay text", async (t) => {
    const gateway = await startGateway(t);
    start(t, "../tests/schema-sample-worker", gateway.workers);
    const focus = ["--at", "0,0,0", "--radius", 50, "--player", 1];
    await start(t, "ambit", "watch", "--dev", "--json", "--wait", 60, "--gateway", gateway.clients, ...focus).says(
        /"id": 2/,
    );
    const page = await openMap(t, gateway);
    await says(page, "#kinds", "door1player1rock1");
    await page.fill("#player", "1");
    await page.fill("#entity", "1");
    await page.press("#entity", "Enter");
    await says(page, "#contents", 'kinddoor (3)is_opentruename"<b>');
    await page.fill("#entity", "101");
    await page.press("#entity", "Enter");
    await says(page, "#contents", /^kindplayer \(1\)health73inventory.*phase200$/);
    assert.deepEqual(page.complaints, []);
});

test("it works by keyboard in a narrow window, and names stay text", async (t) => {
    const gateway = await startGateway(t);
    const player = await populate(t, gateway);
    const page = await openMap(t, gateway, { width: 360, height: 640 });
    await says(page, "#where", "x 384,400,005");
    await page.focus("#map");
    await waitFor(async () => {
        await page.keyboard.press("]");
        return (await page.inputValue("#player")) === player;
    }, "the client to be picked");
    await says(page, "#where", "x 384,400,000 ");
    await page.keyboard.press("ArrowRight");
    await says(page, "#where", "x 384,400,04");
    for (let press = 0; press < 14; press++) await page.keyboard.press("+");
    await says(page, "#scale", " mm");
    await page.focus("#entity");
    await page.keyboard.type("1\n");
    await says(page, "#answer", /Sees entity 1\s*in_range/);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);

    // The gateway accepts no such name, so it is put into the answer on the way.
    const markup = "<img src=x>";
    await page.route("**/v1/map*", (route) =>
        route.fulfill({
            json: {
                window: [0, 0, 1, 1],
                steps: 1,
                worlds: [markup],
                world: markup,
                workers: [{ name: markup, entities: 0 }],
            },
        }),
    );
    await says(page, "#workers", markup);
    assert.equal(await page.locator("img").count(), 0);
    await gateway.stop();
    await says(page, "#status", "The gateway does not answer");
});

test("the chosen world stays while it is empty and through a restart, and totals say what they count", async (t) => {
    const gateway = await startGateway(t, TWO_WORLDS);
    host(t, gateway, "west", -1000);
    host(t, gateway, "east", 1000);
    const [eastern] = await Promise.all([
        watch(t, gateway, "east", 1, 1000),
        watch(t, gateway, "west", 2, -1000),
        watch(t, gateway, "west", 3, -1000),
    ]);
    const page = await openMap(t, gateway, SMALL);
    await page.selectOption("#world", "east");
    await says(page, "#world-totals", /^This world11\d+1$/);
    await says(page, "#gateway-totals", /^All worlds32\d+2$/);

    await eastern.stop();
    await says(page, "#world-totals", "–"); // the gateway has let go of the world
    await says(page, "#notice", "The world east is empty");
    assert.equal(await page.inputValue("#world"), "east");

    await gateway.stop("SIGKILL");
    await says(page, "#stale", "Not live");
    const again = await startGateway(t, { ...TWO_WORLDS, "listen.http": gateway.http });
    host(t, again, "west", -1000);
    await watch(t, again, "west", 2, -1000);
    await says(page, "#gateway-totals", /^All worlds11\d+1$/);
    await says(page, "#notice", "The world east is empty: this gateway has no client in it. The World list has others");
    host(t, again, "east", 1000);
    await watch(t, again, "east", 1, 1000);
    await says(page, "#workers", "east");
    assert.equal(await page.inputValue("#world"), "east");
});

test("a bad id is refused at its field, and frozen data is marked within 3 s", async (t) => {
    const gateway = await startGateway(t);
    host(t, gateway, "default", 0);
    await watch(t, gateway, "default", LAST_PLAYER, 0);
    const page = await openPage(t, { viewport: SMALL });
    const waiting = new Set();
    page.on("request", (request) => waiting.add(request));
    for (const end of ["requestfinished", "requestfailed"]) page.on(end, (request) => waiting.delete(request));
    await page.clock.install();
    await page.goto(`http://${gateway.http}/`);
    for (const [field, player, entity] of [
        ["entity", LAST_PLAYER, 2n ** 64n],
        ["entity", LAST_PLAYER, 0],
        ["player", "9".repeat(20), 1],
        ["player", "Ada", 1],
        ["player", "", 1],
    ]) {
        await ask(page, LAST_PLAYER, 1);
        await says(page, "#answer", "Sees entity 1");
        assert.equal(await page.locator(".problem:visible").count(), 0);
        await ask(page, player, entity);
        assert.ok(await page.isVisible(`#${field}-problem`), `${player}, ${entity}`);
        assert.ok(await page.isHidden("#answer"));
    }
    await ask(page, LAST_PLAYER, 1);
    await says(page, "#answer", "Sees entity 1");
    await says(page, "#hint", "Shift-click another client");
    assert.ok(await page.$eval("#player", (field) => field.scrollWidth <= field.clientWidth), "the id is whole");
    await says(page, "#status", "Live");

    // The page's clock stands still from here, so the 3 s are the page's own.
    await page.clock.pauseAt(await page.evaluate(() => Date.now() + 60_000));
    await waitFor(async () => {
        await page.clock.runFor(200);
        await waitFor(() => !waiting.size, "the answers");
        return (await page.textContent("#status")) === "Live";
    }, "the page to be live after the jump");
    gateway.child.kill("SIGSTOP");
    cleanUp(t, () => gateway.child.kill("SIGCONT"));
    await page.clock.runFor(3000);
    assert.equal(await page.textContent("#status"), "The gateway does not answer");
    assert.match(await page.innerText("#stale"), /^Not live/);
    assert.ok((await page.$eval("#answer", (answer) => getComputedStyle(answer).opacity)) < 0.5);
    gateway.child.kill("SIGCONT");
    await page.clock.resume();
    await page.locator("#stale").waitFor({ state: "hidden" });
});

test("the camera goes to a player that is shown again, stepped to, or in another world", async (t) => {
    const gateway = await startGateway(t, TWO_WORLDS);
    const places = [1000, 3000, 5000];
    for (const eastM of places) host(t, gateway, "east", eastM, `at${eastM}`);
    host(t, gateway, "west", -7000);
    const clients = await Promise.all(places.map((eastM, at) => watch(t, gateway, "east", at + 1, eastM)));
    const page = await openMap(t, gateway, SMALL);
    const isAt = (x) => says(page, "#where", `x ${x} `);
    async function panAway() {
        const before = await page.textContent("#where");
        await page.press("#map", "ArrowRight");
        await waitFor(async () => (await page.textContent("#where")) !== before, "the camera to move");
    }
    await ask(page, 1);
    await isAt("1,000");
    await panAway();
    await ask(page, 1);
    await isAt("1,000");
    for (const [key, x] of [
        ["]", "3,000"],
        ["]", "5,000"],
        ["]", "1,000"],
        ["[", "5,000"],
    ]) {
        await page.press("#map", key);
        await isAt(x);
    }
    await panAway();
    await clients[2].stop();
    await watch(t, gateway, "west", 3, -7000);
    await isAt("-7,000");
    assert.equal(await page.inputValue("#world"), "west");
});

test("a worker keeps its colour as others link and are lost", async (t) => {
    const gateway = await startGateway(t);
    host(t, gateway, "default", 0, "m");
    await watch(t, gateway, "default", 1, 0);
    const page = await openMap(t, gateway, SMALL);
    const coloursOf = (...names) =>
        waitFor(async () => {
            const rows = await page.$$eval("#workers i", (dots) =>
                dots.map((dot) => [dot.nextSibling.textContent, dot.style.background]),
            );
            return String(rows.map(([name]) => name)) === String(names) && Object.fromEntries(rows);
        }, `the workers ${names}`);
    const { m } = await coloursOf("m");
    const first = host(t, gateway, "default", 10, "a");
    const { a } = await coloursOf("a", "m");
    await first.stop();
    host(t, gateway, "default", 20, "b");
    const { b } = await coloursOf("b", "m");
    host(t, gateway, "default", 10, "a");
    assert.deepEqual(await coloursOf("a", "b", "m"), { a, b, m });
    assert.equal(new Set([a, b, m]).size, 3);
});

test("the pool's gateways are listed, and a question about another's player names it", async (t) => {
    const [here, there] = [await startGateway(t), await startGateway(t)];
    replay(
        t,
        [here, there],
        [0, 1].map((time) => [time, 1, 500, 0, 0]),
    );
    await watch(t, there, "default", 7, 500);
    const page = await openMap(t, here, SMALL);
    await says(page, "#pool tr", new RegExp(`${here.clients}ready, this one00`));
    await says(page, "#pool tr", new RegExp(`${there.clients}ready11`));
    assert.equal(await page.getAttribute("#pool a[href]", "href"), `http://${there.http}/`);
    await says(page, "#where", /^x 500\b/); // the camera has gone to the other gateway's area
    await ask(page, 7, 1);
    await says(page, "#reason", there.http);
    assert.deepEqual(page.complaints, []);
});
