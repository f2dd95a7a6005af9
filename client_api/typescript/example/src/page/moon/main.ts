// A flight around the Moon. The craft are placed by the frame's floats, as any engine would place them; the
// switch changes only the origin that those floats are relative to.
import { floatStep, type Frame } from "ambit-client";
import * as THREE from "three";
import { element, show } from "../panels.js";
import { createRenderer, join } from "../shell.js";
import { escort, ship } from "./craft.js";
import { METRES_PER_UNIT, skyScene, TO_SUN } from "./sky.js";
import { EARTH_RADIUS_M, ESCORTS, MOON_DISTANCE_M, MOON_RADIUS_M, SHIP } from "./system.js";

const MOON = new THREE.Vector3(MOON_DISTANCE_M, 0, 0);
const UP = new THREE.Vector3(0, 1, 0);
const CAMERA_DISTANCE_M = 36;

const camera = new THREE.PerspectiveCamera(45, 1, 1, 500);
const skyCamera = new THREE.PerspectiveCamera(45, 1, 0.2, 50_000);
const renderer = createRenderer(camera, skyCamera);
renderer.autoClear = false;

const { client, takeEvents } = await join(new URLSearchParams({ world: "moon" }), { ignoredEvents: ["update"] });
client.setFoci([{ kind: "disc", center: { x: 0, y: 0, z: 0 }, radiusM: 1.2 * MOON_DISTANCE_M }]);

const originSwitch = element("origin") as HTMLInputElement;
const models = new Map([[BigInt(SHIP), ship()], ...ESCORTS.map((id) => [BigInt(id), escort()] as const)]);
const sun = new THREE.DirectionalLight("#fff6e8", 3.2);
sun.position.copy(TO_SUN);
const nearby = new THREE.Scene().add(sun, new THREE.HemisphereLight("#9db8ff", "#4a4d58", 0.9), ...models.values());
const sky = skyScene();

// The camera looks past the ship at the Earth, and from half way on at the Moon.
function placeCameras(frame: Frame, at: THREE.Vector3): void {
    const earthYaw = Math.atan2(at.x, at.z);
    const moonYaw = Math.atan2(at.x - MOON.x, at.z);
    const turn = THREE.MathUtils.euclideanModulo(moonYaw - earthYaw, 2 * Math.PI);
    const yaw = earthYaw + turn * THREE.MathUtils.smoothstep(at.length() / MOON_DISTANCE_M, 0.35, 0.6);
    const shipInRenderSpace = at.clone().sub(frame.origin);
    const back = new THREE.Vector3(0, 0.22, 1).applyAxisAngle(UP, yaw + 0.42).setLength(CAMERA_DISTANCE_M);
    camera.position.addVectors(shipInRenderSpace, back);
    camera.lookAt(shipInRenderSpace);
    camera.rotateY(-0.12);
    skyCamera.position.copy(at).divideScalar(METRES_PER_UNIT);
    skyCamera.quaternion.copy(camera.quaternion);
}

function inUnits(metres: number): string {
    const [unit, size] = metres >= 1000 ? ["km", 1000] : metres >= 0.1 ? ["m", 1] : ["mm", 0.001];
    const digits =
        metres >= 1000 ? { maximumFractionDigits: 0 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
    return `${(metres / size).toLocaleString("en", digits)} ${unit}`;
}

function showFigures(frame: Frame, at: THREE.Vector3, drawnAt: THREE.Vector3): void {
    show("from-earth", inUnits(at.length() - EARTH_RADIUS_M));
    show("above-moon", inUnits(at.distanceTo(MOON) - MOON_RADIUS_M));
    show("step", inUnits(floatStep(Math.max(...drawnAt.toArray().map(Math.abs)))));
    show("error", inUnits(at.clone().sub(frame.origin).distanceTo(drawnAt)));
}

renderer.setAnimationLoop(() => {
    takeEvents();
    client.setOrigin({ mode: originSwitch.checked ? "cell" : "none" });
    const frame = client.draw({ entity: BigInt(SHIP), position: { x: 3 * EARTH_RADIUS_M, y: 0, z: 0 } });
    const at = new THREE.Vector3().copy(frame.camera);
    for (const [id, model] of models) {
        const place = frame.ids.indexOf(id);
        model.visible = place >= 0;
        if (!model.visible) continue;
        model.position.fromArray(frame.positions, 3 * place);
        model.rotation.y = frame.rotations[4 * place] ?? 0;
        if (id === BigInt(SHIP)) showFigures(frame, at, model.position);
    }
    placeCameras(frame, at);
    renderer.clear();
    renderer.render(sky, skyCamera);
    renderer.clearDepth();
    renderer.render(nearby, camera);
});
