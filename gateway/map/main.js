// The live map: what the user has chosen, how input changes it, and what is asked of the gateway as a result.
import { Camera } from "./camera.js";
import { freshContext } from "./canvas.js";
import { readId, showId, showIdProblem } from "./id_field.js";
import { element, forgetAnswers, showCamera, showExplanation, showScene, showStats } from "./panel.js";
import { fetchJson, poll } from "./poller.js";
import { areasOf, drawAreas, joinBounds, showPool } from "./pool.js";
import { reachOf, Scene } from "./scene.js";
import { Feed } from "./status.js";

const KEY_PAN_PX = 80;
const ZOOM_STEP = 1.6;
const DRAG_PX = 4;
const MAX_WAITING_STEPS = 4; // or a key that was held down would go on stepping

const canvas = element("map");
const camera = new Camera();
// `frame` is what the camera is still to fit: "everything" until the user moves it, or "client" once.
// `steps` is how many clients on, or back if negative, the keys have asked to go.
const chosen = { world: "", plane: "top", player: "", entity: "", frame: "everything", steps: 0, serial: 0 };
const [sceneFeed, statsFeed] = [new Feed(), new Feed()];
let scene = new Scene(camera);
let why, stats, drawPending;

const poolAreas = () => areasOf(stats?.pool, scene.world, chosen.plane);

function redraw() {
    drawPending ??= requestAnimationFrame(() => {
        drawPending = undefined;
        const [x, y, z] = why?.position ?? [];
        const at = { top: [x, z], front: [x, -y], side: [z, -y] }[chosen.plane];
        const context = freshContext(canvas);
        scene.draw(context, why?.position && { at, visible: why.visible, occluder: why.occluder });
        drawAreas(context, camera, poolAreas());
        showCamera(camera, chosen.plane);
    });
}

function aimCamera(followed) {
    const bounds = joinBounds(scene.bounds, poolAreas());
    if (chosen.frame === "client" && scene.picked?.foci.length) {
        camera.fit(reachOf(scene.picked.foci[0]), 1.9);
        chosen.frame = "";
        hurry();
    } else if (chosen.frame && bounds && !camera.frames(bounds)) {
        camera.fit(bounds, 1.12);
        hurry();
    } else if (followed && element("follow").checked) {
        camera.center(scene.window);
    }
}

// The gateway names each client's neighbours, since an answer lists only the clients in the window.
function stepThroughClients() {
    const player = chosen.steps > 0 ? scene.next_player : scene.previous_player;
    if (player) choose({ player, frame: "client", steps: chosen.steps - Math.sign(chosen.steps) });
    else chosen.steps = 0;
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
    [scene, why] = [new Scene(camera, { world, ...answer }), explanation];
    if (scene.picked && scene.world !== world) aimAt("client"); // the player has changed world
    chosen.world = scene.world;
    aimCamera(follow);
    showScene(scene, player);
    showExplanation(why);
    sceneFeed.answered();
    redraw();
    if (chosen.steps) stepThroughClients();
}

async function lookAtStats() {
    const before = stats;
    stats = await fetchJson("stats");
    showStats(stats, before);
    showPool(stats.pool);
    statsFeed.answered((stats.draining && "Draining") || (stats.overloaded && "Overloaded"));
}

function aimAt(frame) {
    chosen.frame = frame;
    element("follow").checked = frame === "client";
}

/** `typed` leaves the fields as the user wrote them. */
function choose(changes, { typed = false } = {}) {
    const differs = (key) => key in changes && changes[key] !== chosen[key];
    if (differs("player") || differs("entity")) {
        why = undefined;
        forgetAnswers({ ofPlayer: differs("player") });
        redraw();
    }
    Object.assign(chosen, { steps: 0 }, changes, { serial: chosen.serial + 1 });
    for (const id of ["player", "entity"]) if (id in changes && !typed) showId(id, chosen[id]);
    if (changes.frame) aimAt(changes.frame);
    hurry();
}

function moveCamera(move, { keepsFollowing = false } = {}) {
    move();
    Object.assign(chosen, { frame: "", steps: 0 }); // a step that still waits would take the camera back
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

const step = (by) => Math.abs(chosen.steps + by) <= MAX_WAITING_STEPS && choose({ steps: chosen.steps + by });

function ask() {
    const [player, entity] = [readId("player"), readId("entity")];
    if (player === "" && entity) showIdProblem("player", "Say whose view to ask about.");
    // A camera that is following this player keeps its zoom.
    const isOnPlayer = player === chosen.player && element("follow").checked;
    const frame = player && !isOnPlayer && { frame: "client" };
    choose({ player: player ?? "", entity: entity ?? "", ...frame }, { typed: true });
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
    "]": () => step(1),
    "[": () => step(-1),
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
        ask();
    };
}

function resize() {
    Object.assign(camera, { width: canvas.clientWidth || 1, height: canvas.clientHeight || 1 });
    redraw();
}

resize();
new ResizeObserver(resize).observe(canvas);
const hurry = poll(lookAtWorld, 200, (error) => sceneFeed.failed(error));
poll(lookAtStats, 1000, (error) => statsFeed.failed(error));
watchPointer();
watchControls();
