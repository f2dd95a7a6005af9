// The arena in a browser. Its form loads the page again as ?name=Ada&team=blue.
import type { ClientEvent, Frame } from "ambit-client";
import * as THREE from "three";
import { element, show } from "../panels.js";
import { discard, glowing } from "../parts.js";
import { createRenderer, join } from "../shell.js";
import { arenaScene, modelOf, teamColor, tracer } from "./models.js";
import { Player } from "./player.js";
import { badgeOf, Field, GameEvent, readKill, readShot } from "./rules.js";

const TRACER_MS = 450;
const LISTED_KILLS = 4;
const EASING_MS = 45;
const TELEPORT_M = 8;
const CAMERA_OFFSET = new THREE.Vector3(0, 21, 27);
const NARROWEST_ASPECT = 1.3; // a narrower window zooms out, to show as much from side to side
const MAX_LEAN_M_PER_ASPECT = 6; // about half way to the side of the window
const AIMING_PLANE = new THREE.Plane(new THREE.Vector3(0, 1, 0), -1.3);

const camera = new THREE.PerspectiveCamera(45, 1, 1, 200);
const renderer = createRenderer(camera);
renderer.shadowMap.enabled = true;
const scene = arenaScene();

const query = new URLSearchParams(location.search);
// The arena is small, so render space can be its own.
const { client, takeEvents } = await join(query, { origin: { mode: "none" }, ignoredEvents: ["update", "snapshot"] });

const player = new Player(client, renderer.domElement);
const models = new Map<bigint, THREE.Object3D>();
const tracers = new Set<{ model: THREE.Object3D; material: THREE.Material; firedMs: number }>();
const ownPosition = new THREE.Vector3();
let pointer: THREE.Vector2 | undefined;
let drawnMs = 0;
let shownBadge: string | undefined;

function dropModel(id: bigint): void {
    const model = models.get(id);
    if (model) discard(model);
    models.delete(id);
}

function showShot(shooter: bigint, data: Uint8Array, firedMs: number): void {
    const { from, to, hit } = readShot(data);
    const material = Object.assign(glowing(teamColor(badgeOf(client.entity(shooter)).team)), { transparent: true });
    const model = tracer(from, to, hit, material);
    scene.add(model);
    tracers.add({ model, material, firedMs });
}

function listKill(data: Uint8Array): void {
    const [shooter = "", victim = ""] = readKill(data).map((id) => {
        const { team, name } = badgeOf(client.entity(id));
        const tag = Object.assign(document.createElement("b"), { textContent: name });
        tag.style.color = teamColor(team);
        return tag;
    });
    const line = document.createElement("li");
    line.append(shooter, " sent home ", victim);
    element("kills").prepend(line);
    element("kills").children[LISTED_KILLS]?.remove();
}

function handle(event: ClientEvent, frame: Frame, nowMs: number): void {
    if (event.type === "field") dropModel(event.entity); // it is made again, with its new label
    if (event.type === "control") player.reconcile(event.entity, event.input, event.pose.position);
    if (event.type !== "event") return;
    if (event.kind === GameEvent.KILL) listKill(event.data);
    // A tab that was hidden has old shots waiting.
    const isRecent = frame.timeNs - event.timeNs < 1_000_000_000n;
    if (event.kind === GameEvent.SHOT && isRecent) showShot(event.entity, event.data, nowMs);
}

function placeModels(frame: Frame): void {
    const drawn = new Set(frame.ids);
    for (const id of models.keys()) if (!drawn.has(id)) dropModel(id);
    frame.ids.forEach((id, at) => {
        const entity = models.has(id) ? undefined : client.entity(id);
        const model = entity ? modelOf(entity) : models.get(id);
        if (!model) return;
        models.set(id, model);
        if (!model.parent) scene.add(model);
        model.position.fromArray(frame.positions, 3 * at);
        model.rotation.y = frame.rotations[4 * at] ?? 0;
    });
}

// Everybody else is drawn a little in the past; the player is drawn where the keys have taken it.
function placePlayer(elapsedMs: number): void {
    const goal = player.predicted ?? models.get(player.mover)?.position ?? ownPosition;
    ownPosition.lerp(goal, ownPosition.distanceTo(goal) > TELEPORT_M ? 1 : 1 - Math.exp(-elapsedMs / EASING_MS));
    for (const id of [player.avatar, player.mover]) {
        models.get(id)?.position.setX(ownPosition.x).setZ(ownPosition.z);
        models.get(id)?.rotation.set(0, player.yaw, 0);
    }
}

// Near a wall the camera leans towards the middle, where there is something to see, but never so far that the
// player nears the edge of the window.
function placeCamera(): void {
    const aspect = Math.max(camera.aspect, NARROWEST_ASPECT);
    camera.zoom = camera.aspect / aspect;
    camera.updateProjectionMatrix();
    const maxLeanM = MAX_LEAN_M_PER_ASPECT * aspect;
    const leanM = THREE.MathUtils.clamp(ownPosition.x * 0.35, -maxLeanM, maxLeanM);
    const middle = new THREE.Vector3(ownPosition.x - leanM, 0, ownPosition.z * 0.75);
    camera.position.addVectors(middle, CAMERA_OFFSET);
    camera.lookAt(middle);
}

function aim(): void {
    if (!pointer) return;
    const sight = new THREE.Raycaster();
    sight.setFromCamera(pointer, camera);
    const target = sight.ray.intersectPlane(AIMING_PLANE, new THREE.Vector3());
    if (target) player.yaw = Math.atan2(ownPosition.x - target.x, ownPosition.z - target.z);
}

function fadeTracers(nowMs: number): void {
    for (const shot of tracers) {
        shot.material.opacity = 1 - (nowMs - shot.firedMs) / TRACER_MS;
        if (shot.material.opacity > 0) continue;
        discard(shot.model);
        tracers.delete(shot);
    }
}

function showFigures(): void {
    const [ammo = "-", medkits = "-"] = client.field(player.avatar, Field.INVENTORY) ?? [];
    show("health", client.field(player.avatar, Field.HEALTH)?.[0] ?? "-");
    show("ammo", ammo);
    show("medkits", medkits);
    const position = client.entity(player.avatar)?.absolute.position;
    if (position) show("position", `${Math.round(position.x)}, ${Math.round(position.z)}`);
}

// Writes to the form only when the badge changes, since the player may be typing in it.
function showBadge(): void {
    const { team, name } = badgeOf(client.entity(player.avatar));
    if (!team || shownBadge === `${team} ${name}`) return;
    shownBadge = `${team} ${name}`;
    (element("name") as HTMLInputElement).value = name;
    (element("team") as HTMLSelectElement).selectedIndex = team;
}

addEventListener("pointermove", ({ clientX, clientY }) => {
    pointer = new THREE.Vector2((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight);
});

renderer.setAnimationLoop((nowMs) => {
    const frame = client.draw({ entity: player.avatar });
    takeEvents((event) => {
        handle(event, frame, nowMs);
    });
    placeModels(frame);
    placePlayer(nowMs - drawnMs);
    placeCamera();
    aim();
    fadeTracers(nowMs);
    showFigures();
    showBadge();
    renderer.render(scene, camera);
    drawnMs = nowMs;
});
