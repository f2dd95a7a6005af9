// Unit quaternions.
import { add, cross, dot, length, scale, ZERO, type Vec3 } from "./vec3.js";

/** x, y, z, w; or the four numbers of another kind of rotation. */
export type Rotation = readonly [number, number, number, number];

export interface Quaternion {
    readonly axis: Vec3;
    readonly w: number;
}

export const NO_TURN: Quaternion = { axis: ZERO, w: 1 };

/** Normalises. All zeros, as in a pose that was never given a rotation, is no turn. */
export function load([x, y, z, w]: Rotation): Quaternion {
    const norm = Math.sqrt(x * x + y * y + z * z + w * w);
    return norm ? { axis: scale({ x, y, z }, 1 / norm), w: w / norm } : NO_TURN;
}

export const store = ({ axis, w }: Quaternion): Rotation => [axis.x, axis.y, axis.z, w];
export const inverse = ({ axis, w }: Quaternion): Quaternion => ({ axis: scale(axis, -1), w });

export function turnAbout(axis: Vec3, angle: number): Quaternion {
    return { axis: scale(axis, Math.sin(angle / 2)), w: Math.cos(angle / 2) };
}

/** Turns by b first, then by a. */
export function multiply(a: Quaternion, b: Quaternion): Quaternion {
    const sum = add(scale(b.axis, a.w), scale(a.axis, b.w));
    return { axis: add(sum, cross(a.axis, b.axis)), w: a.w * b.w - dot(a.axis, b.axis) };
}

export function rotate(q: Quaternion, v: Vec3): Vec3 {
    const twice = scale(cross(q.axis, v), 2);
    return add(v, add(scale(twice, q.w), cross(q.axis, twice)));
}

export function slerp(from: Quaternion, to: Quaternion, share: number): Quaternion {
    const step = multiply(inverse(from), to);
    const sine = length(step.axis);
    if (sine === 0) return from;
    // q and -q are the same rotation; the one with w >= 0 is the short way.
    const axis = scale(step.axis, (step.w < 0 ? -1 : 1) / sine);
    return multiply(from, turnAbout(axis, 2 * Math.atan2(sine, Math.abs(step.w)) * share));
}
