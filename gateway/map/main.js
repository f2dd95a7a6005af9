// The live map: what the user has chosen, how input changes it, and what is asked of the gateway as a result.
import { Camera } from "./camera.js";
import { freshContext } from "./canvas.js";
import { element, showCamera, showExplanation, showScene, showStats, showStatus } from "./panel.js";
import { fetchJson, poll } from "./poller.js";
import { reachOf, Scene } from "./scene.js";

const KEY_PAN_PX = 80;
const ZOOM_STEP = 1.6;
const DRAG_PX = 4;

const canvas = element("map");
const camera = new Camera();
// `frame` is what the camera is still to fit: "everything" until the user moves it, or "client" once.
const chosen = { world: "", plane: "top", player: "", entity: "", frame: "everything", serial: 0 };
let scene = new Scene(camera);
let why, stats, drawPending;

function redraw() {
    drawPending ??= requestAnimationFrame(() => {
        drawPending = undefined;
        const [x, y, z] = why?.position ?? [];
        const at = { top: [x, z], front: [x, -y], side: [z, -y] }[chosen.plane];
        scene.draw(freshContext(canvas), why?.position && { at, visible: why.visible });
        showCamera(camera, chosen.plane);
    });
}

function aimCamera(followed) {
    if (chosen.frame === "client" && scene.picked?.foci.length) {
        camera.fit(reachOf(scene.picked.foci[0]), 1.9);
        chosen.frame = "";
        hurry();
    } else if (chosen.frame === "everything" && scene.bounds && !camera.frames(scene.bounds)) {
        camera.fit(scene.bounds, 1.12);
        hurry();
    } else if (followed && element("follow").checked) {
        camera.center(scene.window);
    }
}

async function lookAtWorld() {
    const { world, plane, player, entity, serial } = chosen;
    const follow = element("follow").checked;
    const query = { window: camera.window, plane, ...(world && { world }), ...(player && { player }), ...(follow && { follow: 1 }) };
    const [answer, explanation] = await Promise.all([
        fetchJson("v1/map", query),
        player && entity ? fetchJson("v1/explain", { player, entity }) : undefined,
    ]);
    if (serial !== chosen.serial) return; // an answer to an earlier choice
    [scene, why] = [new Scene(camera, answer), explanation];
    chosen.world = scene.world ?? world;
    aimCamera(follow);
    showScene(scene, player);
    showExplanation(why);
    redraw();
}

async function lookAtStats() {
    const before = stats;
    stats = await fetchJson("stats");
    showStats(stats, before);
}

const report = (error) => showStatus(error instanceof RangeError ? error.message : "The gateway does not answer", false);

function choose(changes) {
    Object.assign(chosen, changes, { serial: chosen.serial + 1 });
    if ("player" in changes) element("player").value = chosen.player;
    if ("entity" in changes) element("entity").value = chosen.entity;
    if (changes.frame) element("follow").checked = changes.frame === "client";
    hurry();
}

function moveCamera(move, { keepsFollowing = false } = {}) {
    move();
    chosen.frame = "";
    element("follow").checked &&= keepsFollowing;
    redraw();
    hurry();
}

const pan = (right, down) => moveCamera(() => camera.pan(right, down));
const zoom = (factor, ...at) =>
    moveCamera(() => camera.zoom(factor, ...(element("follow").checked ? [] : at)), { keepsFollowing: true });
const pick = (player) => player && choose({ player, entity: "", frame: "client" });
const fit = () => choose({ frame: "everything" });
const clear = () => choose({ player: "", entity: "", frame: "everything" });

function stepThroughClients(step) {
    const players = scene.clients.map((client) => client.player).sort((a, b) => (BigInt(a) < BigInt(b) ? -1 : 1));
    const player = players.at((Math.max(players.indexOf(chosen.player), step < 0 ? 0 : -1) + step) % players.length);
    // The camera stays, or the list of clients in sight would change with each step.
    element("follow").checked = false;
    if (player) choose({ player });
}

const KEYS = new Map(Object.entries({
    ArrowLeft: () => pan(-KEY_PAN_PX, 0),
    ArrowRight: () => pan(KEY_PAN_PX, 0),
    ArrowUp: () => pan(0, -KEY_PAN_PX),
    ArrowDown: () => pan(0, KEY_PAN_PX),
    "+": () => zoom(ZOOM_STEP),
    "=": () => zoom(ZOOM_STEP),
    "-": () => zoom(1 / ZOOM_STEP),
    0: fit,
    "]": () => stepThroughClients(1),
    "[": () => stepThroughClients(-1),
    Escape: clear,
}));

function onClick({ offsetX: x, offsetY: y, shiftKey }) {
    if (!scene.picked || shiftKey) return pick(scene.playerNearest(x, y));
    choose({ entity: scene.entityAt(x, y) ?? "" });
}

function watchPointer() {
    let press;
    canvas.onpointerdown = (event) => {
        if (event.button || !event.isPrimary) return;
        canvas.setPointerCapture(event.pointerId);
        press = { x: event.clientX, y: event.clientY, dragged: false };
    };
    canvas.onpointermove = ({ clientX: x, clientY: y, isPrimary }) => {
        if (!press || !isPrimary || (!press.dragged && Math.hypot(x - press.x, y - press.y) < DRAG_PX)) return;
        pan(press.x - x, press.y - y);
        press = { x, y, dragged: true };
    };
    canvas.onpointerup = (event) => {
        if (press && !press.dragged) onClick(event);
        press = undefined;
    };
    canvas.onpointercancel = () => (press = undefined);
    canvas.onwheel = (event) => {
        event.preventDefault();
        zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.06 : 0.002)), event.offsetX, event.offsetY);
    };
}

function watchControls() {
    canvas.onkeydown = (event) => {
        // Ctrl with Alt is how some keyboards type a bracket.
        if (!KEYS.has(event.key) || event.metaKey || (event.ctrlKey && !event.altKey)) return;
        event.preventDefault();
        KEYS.get(event.key)();
    };
    element("zoom-in").onclick = () => zoom(ZOOM_STEP);
    element("zoom-out").onclick = () => zoom(1 / ZOOM_STEP);
    element("fit").onclick = fit;
    element("clear").onclick = clear;
    element("follow").onchange = () => choose({ frame: "" });
    element("world").onchange = ({ target }) => choose({ world: target.value, player: "", entity: "", frame: "everything" });
    element("plane").onchange = ({ target }) => choose({ plane: target.value, frame: chosen.player ? "client" : "everything" });
    element("question").onsubmit = (event) => {
        event.preventDefault();
        const [player, entity] = ["player", "entity"].map((id) => element(id).value.trim().replace(/^0+/, ""));
        choose({ player, entity, ...(player && player !== chosen.player && { frame: "client" }) });
    };
}

function resize() {
    Object.assign(camera, { width: canvas.clientWidth || 1, height: canvas.clientHeight || 1 });
    redraw();
}

resize();
new ResizeObserver(resize).observe(canvas);
const hurry = poll(lookAtWorld, 200, report);
poll(lookAtStats, 1000, report);
watchPointer();
watchControls();
