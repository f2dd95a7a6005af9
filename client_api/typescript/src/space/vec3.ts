// Points and directions in double. Metres; Y up, right-handed, -Z forward.
import { AmbitError } from "../error.js";

export interface Vec3 {
    readonly x: number;
    readonly y: number;
    readonly z: number;
}

export interface Box {
    readonly min: Vec3;
    readonly max: Vec3;
}

export const ZERO: Vec3 = Object.freeze({ x: 0, y: 0, z: 0 });

export const add = (a: Vec3, b: Vec3): Vec3 => ({ x: a.x + b.x, y: a.y + b.y, z: a.z + b.z });
export const subtract = (a: Vec3, b: Vec3): Vec3 => ({ x: a.x - b.x, y: a.y - b.y, z: a.z - b.z });
export const scale = (v: Vec3, by: number): Vec3 => ({ x: v.x * by, y: v.y * by, z: v.z * by });
export const map = (v: Vec3, f: (value: number) => number): Vec3 => ({ x: f(v.x), y: f(v.y), z: f(v.z) });
export const narrow = (v: Vec3): Vec3 => ({ x: Math.fround(v.x), y: Math.fround(v.y), z: Math.fround(v.z) });
export const dot = (a: Vec3, b: Vec3): number => a.x * b.x + a.y * b.y + a.z * b.z;
export const length = (v: Vec3): number => Math.sqrt(dot(v, v));
export const distance = (a: Vec3, b: Vec3): number => length(subtract(a, b));
export const largest = (v: Vec3): number => Math.max(Math.abs(v.x), Math.abs(v.y), Math.abs(v.z));
export const equals = (a: Vec3, b: Vec3): boolean => a.x === b.x && a.y === b.y && a.z === b.z;

export function cross(a: Vec3, b: Vec3): Vec3 {
    return { x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x };
}

export function mix(a: Vec3, b: Vec3, share: number): Vec3 {
    return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share, z: a.z + (b.z - a.z) * share };
}

export function requireFinite(name: string, v: Vec3): void {
    if (!Number.isFinite(largest(v)))
        throw new AmbitError("ENOTFINITE", `${name} is (${v.x}, ${v.y}, ${v.z}) but must be finite`);
}
