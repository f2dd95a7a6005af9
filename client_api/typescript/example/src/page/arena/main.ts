// The arena in a browser. Its form loads the page again as ?name=Ada&team=blue.
// With ?round-trip=0.15&loss=0.05 it plays on a simulated network.
import type { ClientEvent, Frame } from "ambit-client";
import * as THREE from "three";
import { element, show } from "../panels.js";
import { discard, glowing } from "../parts.js";
import { createRenderer, join } from "../shell.js";
import { dispatch, fields, schema, type KillEvent, type ShotEvent } from "./arena_schema.js";
import { arenaScene, modelOf, swingLegs, teamColor, tracer } from "./models.js";
import { Player } from "./player.js";
import { badgeOf } from "./rules.js";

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
const { client, takeEvents } = await join(query, {
    schema,
    origin: { mode: "none" }, // the arena is small, so render space can be its own
    ignoredEvents: ["update", "snapshot"],
    simulatedNetwork: { roundTripS: Number(query.get("round-trip")), loss: Number(query.get("loss")) },
});
// The form keeps the network when it loads the page again.
for (const [name, value] of query)
    if (name === "round-trip" || name === "loss")
        element("badge").append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));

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

function showShot(shooter: bigint, shot: ShotEvent, firedMs: number): void {
    const material = Object.assign(glowing(teamColor(badgeOf(client, shooter).team)), { transparent: true });
    const model = tracer(shot, material);
    scene.add(model);
    tracers.add({ model, material, firedMs });
}

function listKill(kill: KillEvent): void {
    const [shooter = "", victim = ""] = [kill.shooter, kill.victim].map((id) => {
        const { team, name } = badgeOf(client, id);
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
    if (event.type === "control") player.reconcile(event.entity, event.pose.position);
    dispatch(event, {
        onKill: listKill,
        onShot(shot, { entity, timeNs }) {
            // A tab that was hidden has old shots waiting.
            if (frame.timeNs - timeNs < 1_000_000_000n) showShot(entity, shot, nowMs);
        },
    });
}

function placeModels(frame: Frame): void {
    const drawn = new Set(frame.ids);
    for (const id of models.keys()) if (!drawn.has(id)) dropModel(id);
    frame.ids.forEach((id, at) => {
        const entity = models.has(id) ? undefined : client.entity(id);
        const model = entity ? modelOf(client, entity) : models.get(id);
        if (!model) return;
        models.set(id, model);
        if (!model.parent) scene.add(model);
        model.position.fromArray(frame.positions, 3 * at);
        model.rotation.y = frame.rotations[4 * at] ?? 0;
        swingLegs(model, fields.gait.draw(client, id) ?? 0);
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
    const bag = fields.inventory.get(client, player.avatar);
    show("health", fields.health.get(client, player.avatar) ?? "-");
    show("ammo", bag?.ammo ?? "-");
    show("medkits", bag?.medkits ?? "-");
    show("ping", `${Math.round(client.stats.roundTripS * 1000)} ms`);
    const position = client.entity(player.avatar)?.absolute.position;
    if (position) show("position", `${Math.round(position.x)}, ${Math.round(position.z)}`);
}

// Writes to the form only when the badge changes, since the player may be typing in it.
function showBadge(): void {
    const { team, name } = badgeOf(client, player.avatar);
    if (team === "none" || shownBadge === `${team} ${name}`) return;
    shownBadge = `${team} ${name}`;
    (element("name") as HTMLInputElement).value = name;
    (element("team") as HTMLSelectElement).value = team;
}

addEventListener("pointermove", ({ clientX, clientY }) => {
    pointer = new THREE.Vector2((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight);
});

renderer.setAnimationLoop((nowMs) => {
    const frame = client.draw({ entity: player.avatar });
    player.frame = frame;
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
