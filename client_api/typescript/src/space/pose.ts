// Arithmetic on poses, for any of the rotation kinds.
import { inverse, load, multiply, rotate, slerp, store, turnAbout } from "./quaternion.js";
import type { Quaternion, Rotation } from "./quaternion.js";
import { add, mix, subtract, type Vec3 } from "./vec3.js";

/** The precision of a world's positions: f64 or f32. */
export type Profile = "large" | "compact";

/**
 * What a rotation's four numbers mean; unused ones are 0. `yaw` is about +Y, and 0 faces -Z. `look` is yaw,
 * pitch and eye height, and children turn with the yaw alone. `quaternion` is x, y, z, w.
 */
export type RotationKind = "none" | "yaw" | "look" | "quaternion";

export interface Pose {
    readonly position: Vec3;
    readonly rotation: Rotation;
}

const FULL_TURN = 2 * Math.PI;
const UP = { x: 0, y: 1, z: 0 };
const RIGHT = { x: 1, y: 0, z: 0 };

const wrapAngle = (angle: number): number => angle - FULL_TURN * Math.round(angle / FULL_TURN);

// The turn that a parent gives its children.
function carryingTurn(kind: RotationKind, rotation: Rotation): Quaternion {
    return kind === "quaternion" ? load(rotation) : turnAbout(UP, kind === "none" ? 0 : rotation[0]);
}

/** The same turn as a unit quaternion. `look` pitches about +X, upwards, and then yaws. */
export function rotationToQuaternion(kind: RotationKind, rotation: Rotation): Rotation {
    const turn = carryingTurn(kind, rotation);
    return store(kind === "look" ? multiply(turn, turnAbout(RIGHT, rotation[1])) : turn);
}

// `turn` and `yaw` are one rotation, in the two forms that the kinds need.
function turnRotation(kind: RotationKind, turn: Quaternion, yaw: number, rotation: Rotation): Rotation {
    if (kind === "none") return rotation;
    if (kind === "quaternion") return store(multiply(turn, load(rotation)));
    return [wrapAngle(yaw + rotation[0]), rotation[1], rotation[2], 0];
}

/** A child's pose in the space that its parent is in. */
export function poseCompose(kind: RotationKind, parent: Pose, local: Pose): Pose {
    const turn = carryingTurn(kind, parent.rotation);
    return {
        position: add(parent.position, rotate(turn, local.position)),
        rotation: turnRotation(kind, turn, parent.rotation[0], local.rotation),
    };
}

/** The way back from `poseCompose`. */
export function poseRelative(kind: RotationKind, parent: Pose, absolute: Pose): Pose {
    const back = inverse(carryingTurn(kind, parent.rotation));
    return {
        position: rotate(back, subtract(absolute.position, parent.position)),
        rotation: turnRotation(kind, back, -parent.rotation[0], absolute.rotation),
    };
}

// Measures from the nearer end, so that both ends come out exactly.
function mixAngle(from: number, to: number, share: number): number {
    const change = wrapAngle(to - from);
    return share < 0.5 ? from + change * share : to - change * (1 - share);
}

/** Turns the short way round from `from` (0) to `to` (1); `share` may pass 1. */
export function rotationMix(kind: RotationKind, from: Rotation, to: Rotation, share: number): Rotation {
    if (kind === "none") return from;
    if (kind === "quaternion") return store(slerp(load(from), load(to), share));
    const eyeHeight = from[2] + (to[2] - from[2]) * share;
    return [mixAngle(from[0], to[0], share), mixAngle(from[1], to[1], share), eyeHeight, 0];
}

export function poseMix(kind: RotationKind, from: Pose, to: Pose, share: number): Pose {
    return {
        position: mix(from.position, to.position, share),
        rotation: rotationMix(kind, from.rotation, to.rotation, share),
    };
}
