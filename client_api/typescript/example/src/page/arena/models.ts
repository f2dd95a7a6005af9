// How the arena and the things in it look. Models face -Z.
import type { Client, Entity } from "ambit-client";
import * as THREE from "three";
import { box, drawnTexture, glowing, painted, part } from "../parts.js";
import { fields, kinds, type ShotEvent, type Team } from "./arena_schema.js";
import { badgeOf, FULL_HEALTH, HALF_DEPTH_M, HALF_WIDTH_M, WALL_HEIGHT_M, WALL_THICKNESS_M, WALLS } from "./rules.js";

const [RED, BLUE, MINT, NIGHT] = ["#ff5468", "#45a6ff", "#5eead4", "#070b16"];
const PIXELS_PER_M = 20;
const GUN_HEIGHT_M = 1.3;
const LEG_SWING_RAD = 0.8;
const LEGS = { leftLeg: -1, rightLeg: 1 };

export const teamColor = (team: Team): string => (team === "red" ? RED : team === "blue" ? BLUE : MINT);

function paintFloor(pen: CanvasRenderingContext2D): void {
    const [width, depth] = [HALF_WIDTH_M + 2, HALF_DEPTH_M + 2];
    pen.setTransform(PIXELS_PER_M, 0, 0, PIXELS_PER_M, width * PIXELS_PER_M, depth * PIXELS_PER_M);
    const wash = pen.createLinearGradient(-width, 0, width, 0);
    ["#6b2c47", "#303a5c", "#2b3a5e", "#1f5590"].forEach((color, at) => {
        wash.addColorStop(at / 3, color);
    });
    pen.fillStyle = wash;
    pen.fillRect(-width, -depth, 2 * width, 2 * depth);
    pen.lineWidth = 0.07;
    pen.strokeStyle = "#a9c1ff30";
    for (let x = -HALF_WIDTH_M - 4; x < width; x += 4)
        for (let z = -HALF_DEPTH_M - 4; z < depth; z += 4) pen.strokeRect(x, z, 4, 4);
    pen.lineWidth = 0.2;
    for (const [x, radius, color] of [
        [0, 7, MINT],
        [0, 1, MINT],
        [-width, 14, RED],
        [width, 14, BLUE],
    ] as const) {
        pen.strokeStyle = color;
        pen.beginPath();
        pen.arc(x, 0, radius, 0, 2 * Math.PI);
        pen.stroke();
    }
    pen.fillStyle = `${MINT}80`;
    pen.fillRect(-0.08, -depth, 0.16, 2 * depth);
}

function fence(): THREE.Object3D[] {
    const [width, depth, stone] = [HALF_WIDTH_M + 2, HALF_DEPTH_M + 2, painted("#222c48")];
    return [-1, 1].flatMap((side) => {
        const light = glowing(side < 0 ? RED : BLUE);
        const towers = [6, 18, 30, 42].flatMap((x) => [
            box([2, 6, 2], stone, [side * x, 3, -depth - 1]),
            box([0.3, 4, 0.1], light, [side * x, 3.4, -depth + 0.05]),
        ]);
        return [
            box([2 * width, 1.4, 1], stone, [0, 0.7, side * depth]),
            box([1, 1.4, 2 * depth], stone, [side * width, 0.7, 0]),
            box([0.2, 0.1, 2 * depth], light, [side * width, 1.45, 0]),
            ...[-depth, depth].map((z) => box([width, 0.1, 0.2], light, [(side * width) / 2, 1.45, z])),
            ...towers,
        ];
    });
}

// The gateway sends nothing of an enemy that these hide from the whole team.
function walls(): THREE.Object3D[] {
    return WALLS.flatMap(([x, z, halfM]) => [
        box([WALL_THICKNESS_M, WALL_HEIGHT_M, 2 * halfM], painted("#39466e"), [x, WALL_HEIGHT_M / 2, z]),
        box([0.2, 0.1, 2 * halfM], glowing(MINT), [x, WALL_HEIGHT_M, z]),
    ]);
}

export function arenaScene(): THREE.Scene {
    const [width, depth] = [2 * HALF_WIDTH_M + 4, 2 * HALF_DEPTH_M + 4];
    const map = drawnTexture(width * PIXELS_PER_M, depth * PIXELS_PER_M, paintFloor);
    const floor = part(new THREE.PlaneGeometry(width, depth), new THREE.MeshLambertMaterial({ map }));
    floor.rotateX(-Math.PI / 2).castShadow = false;
    const sun = new THREE.DirectionalLight("#fff4e6", 2.6);
    sun.position.set(-20, 45, 22);
    sun.castShadow = true;
    sun.shadow.mapSize.set(2048, 2048);
    sun.shadow.normalBias = 0.08;
    Object.assign(sun.shadow.camera, { left: -58, right: 58, top: 50, bottom: -50 });
    const scene = new THREE.Scene().add(floor, sun, new THREE.HemisphereLight("#b9ccff", "#202840", 1.5), ...fence());
    scene.add(...walls());
    scene.background = new THREE.Color(NIGHT);
    scene.fog = new THREE.Fog(NIGHT, 45, 110);
    return scene;
}

// Only team mates are sent a fighter's health, so only they have a bar.
function label(name: string, color: string, health: number | undefined): THREE.Sprite {
    const map = drawnTexture(256, 64, (pen) => {
        Object.assign(pen, { font: "600 34px system-ui, sans-serif", textAlign: "center", fillStyle: "#fff" });
        pen.fillText(name, 128, 36, 250);
        if (health === undefined) return;
        pen.fillStyle = "#0009";
        pen.fillRect(68, 48, 120, 10);
        pen.fillStyle = color;
        pen.fillRect(68, 48, (120 * health) / FULL_HEALTH, 10);
    });
    const sprite = new THREE.Sprite(new THREE.SpriteMaterial({ map, toneMapped: false, depthWrite: false }));
    sprite.position.y = 3.3;
    sprite.scale.set(5, 1.25, 1);
    return sprite;
}

// Each turns about its hip.
function legs(material: THREE.Material): THREE.Object3D[] {
    return Object.entries(LEGS).map(([name, side]) => {
        const hip = Object.assign(new THREE.Group(), { name });
        hip.position.set(0.27 * side, 0.85, 0);
        return hip.add(box([0.32, 0.85, 0.36], material, [0, -0.42, 0]));
    });
}

export function swingLegs(model: THREE.Object3D, gait: number): void {
    for (const [name, side] of Object.entries(LEGS))
        model.getObjectByName(name)?.rotation.set(side * LEG_SWING_RAD * Math.sin(gait), 0, 0);
}

function fighter(client: Client, entity: Entity): THREE.Object3D[] {
    const { team, name } = badgeOf(client, entity.id);
    const color = teamColor(team);
    const [armour, dark] = [painted(color, 0.35), painted("#1a2033")];
    const ring = new THREE.RingGeometry(0.95, entity.owned ? 1.2 : 1.05, 32).rotateX(-Math.PI / 2);
    return [
        ...legs(armour),
        part(new THREE.CapsuleGeometry(0.48, 0.15, 6, 16), armour, [0, 1.25, 0]),
        part(new THREE.SphereGeometry(0.42, 16, 12), painted("#eef2fb", 0.3), [0, 2.05, 0]),
        box([0.56, 0.18, 0.3], glowing(color), [0, 2.08, -0.3]),
        box([1.45, 0.35, 0.55], armour, [0, 1.5, 0]),
        box([0.65, 0.8, 0.35], dark, [0, 1.25, 0.55]),
        box([0.22, 0.26, 1.5], painted("#c9d2e6"), [0.55, 1.25, -0.7]),
        part(ring, glowing(entity.owned ? "#fff" : color), [0, 0.03, 0]),
        label(name, color, fields.health.get(client, entity.id)),
    ];
}

function vehicle(): THREE.Object3D[] {
    const wheel = () => new THREE.CylinderGeometry(0.55, 0.55, 0.5, 16).rotateZ(Math.PI / 2);
    const corners = [-1.25, 1.25].flatMap((x) => [-1.3, 1.3].map((z) => [x, 0.55, z] as const));
    return [
        box([2.1, 0.6, 3.9], painted("#ffb938", 0.35), [0, 0.8, 0]),
        box([1.7, 0.55, 0.15], painted("#16203a", 0.1), [0, 1.35, -0.9]),
        box([2.4, 0.1, 0.6], painted("#e8eefb"), [0, 1.5, 1.7]),
        box([1.7, 0.16, 0.1], glowing("#fff7d6"), [0, 0.85, -1.98]),
        ...corners.map((corner) => part(wheel(), painted("#11141f", 0.9), corner)),
    ];
}

function crate(): THREE.Object3D[] {
    return [
        box([1.2, 1, 1.2], painted("#1d7f72"), [0, 0.5, 0]),
        box([0.85, 0.04, 0.26], glowing(MINT), [0, 1.02, 0]),
        box([0.26, 0.04, 0.85], glowing(MINT), [0, 1.02, 0]),
    ];
}

export function modelOf(client: Client, entity: Entity): THREE.Group {
    const { kind } = entity;
    return new THREE.Group().add(
        ...(kind === kinds.fighter ? fighter(client, entity) : kind === kinds.vehicle ? vehicle() : crate()),
    );
}

export function tracer({ from, to, victim }: ShotEvent, material: THREE.Material): THREE.Object3D {
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    const shot = new THREE.Group().add(box([0.1, 0.1, length], material, [0, 0, length / 2]));
    if (victim)
        shot.add(part(new THREE.TorusGeometry(0.9, 0.07, 6, 24).rotateX(Math.PI / 2), material, [0, 0, length]));
    shot.position.set(from.x, GUN_HEIGHT_M, from.y);
    shot.lookAt(to.x, GUN_HEIGHT_M, to.y);
    return shot;
}
