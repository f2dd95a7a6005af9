// How much a float can hold, and two ways to make floats hold more.
import { AmbitError, requireLength } from "../error.js";
import type { Transform } from "./shapes.js";
import { add, largest, narrow, requireFinite, scale, subtract, type Vec3 } from "./vec3.js";

export const FLOAT_MAX = (2 - 2 ** -23) * 2 ** 127;
const FLOAT_MIN = 2 ** -126;
const FLOAT_EPSILON = 2 ** -23;

/** The position is `cell * cellM + local`, with whole cells and `0 <= local < cellM`. */
export interface CellOffset {
    readonly cell: Vec3;
    readonly local: Vec3;
}

/** In a shader, `(a.high - b.high) + (a.low - b.low)` is `a - b`, from about 48 bits of each. */
export function pointSplit(absolute: Vec3): { high: Vec3; low: Vec3 } {
    const high = narrow(absolute);
    return { high, low: narrow(subtract(absolute, high)) };
}

function cellAxis(absolute: number, cellM: number): { cell: number; local: number } {
    const cell = Math.floor(absolute / cellM);
    const local = Math.fround(Math.max(absolute - cell * cellM, 0));
    // Just below a border the offset rounds up to a whole cell, which is the start of the next.
    return local >= cellM ? { cell: cell + 1, local: 0 } : { cell, local };
}

export function pointToCell(absolute: Vec3, cellM: number): CellOffset {
    requireFinite("the point", absolute);
    requireLength("cellM", cellM);
    if (cellM < FLOAT_MIN || cellM > FLOAT_MAX)
        throw new AmbitError("EINVAL", `cellM is ${cellM} but must be a positive float`);
    if (largest(absolute) / cellM > 2 ** 53)
        throw new AmbitError("ELIMIT", `the point is more than 2^53 cells of ${cellM} m away; use larger cells`);
    const [x, y, z] = [cellAxis(absolute.x, cellM), cellAxis(absolute.y, cellM), cellAxis(absolute.z, cellM)];
    return { cell: { x: x.cell, y: y.cell, z: z.cell }, local: { x: x.local, y: y.local, z: z.local } };
}

export function pointFromCell({ cell, local }: CellOffset, cellM: number): Vec3 {
    return add(scale(cell, cellM), local);
}

// The largest power of two that is not above a positive value. The logarithm may round up to the next.
function powerBelow(value: number): number {
    const power = 2 ** Math.round(Math.log2(value));
    return power > value ? power / 2 : power;
}

/** The gap between neighbouring floats at a distance: 8 mm at 100 km, 32 m at the Moon. */
export function floatStep(distanceM: number): number {
    const magnitude = Math.abs(distanceM);
    return magnitude > FLOAT_MAX ? Infinity : powerBelow(Math.max(magnitude, FLOAT_MIN)) * FLOAT_EPSILON;
}

/** The budget for a precision: nearer to the origin than this, floats are at most `stepM` apart. */
export function floatBudget(stepM: number): number {
    return stepM >= FLOAT_MIN * FLOAT_EPSILON ? Math.min((2 * powerBelow(stepM)) / FLOAT_EPSILON, FLOAT_MAX) : 0;
}

/** Whether all of a sphere lies nearer to the origin than `budgetM` on every axis. NaN is never safe. */
export function objectIsSafe(origin: Vec3, center: Vec3, radiusM: number, budgetM: number): boolean {
    return largest(subtract(center, origin)) + Math.abs(radiusM) < budgetM;
}

/** The same for all that a camera sees up to `farM`. */
export function viewIsSafe(origin: Vec3, camera: Transform, farM: number, budgetM: number): boolean {
    return objectIsSafe(origin, camera.position, farM, budgetM);
}
