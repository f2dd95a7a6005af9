// World, view and combined matrices. Positions are subtracted before anything multiplies them.
// A camera is an absolute transform that looks along its -Z; its scale is ignored.
import { inverse, load, NO_TURN, rotate, type Quaternion } from "./quaternion.js";
import type { Transform } from "./shapes.js";
import { scale, subtract, type Vec3 } from "./vec3.js";

/** 16 numbers that act on column vectors and are stored by column: a translation is at 12, 13 and 14. */
export type Matrix = ArrayLike<number>;

const SIDE = 4;
const UNIT_SCALE = { x: 1, y: 1, z: 1 };

function multiply(a: Matrix, b: Matrix): number[] {
    return Array.from({ length: SIDE * SIDE }, (_, at) => {
        const row = at % SIDE;
        let sum = 0;
        for (let k = 0; k < SIDE; k++) sum += (a[k * SIDE + row] ?? NaN) * (b[at - row + k] ?? NaN);
        return sum;
    });
}

function affine(turn: Quaternion, size: Vec3, move: Vec3): Matrix {
    const x = rotate(turn, { x: size.x, y: 0, z: 0 });
    const y = rotate(turn, { x: 0, y: size.y, z: 0 });
    const z = rotate(turn, { x: 0, y: 0, z: size.z });
    return [x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, move.x, move.y, move.z, 1];
}

const translation = (move: Vec3): Matrix => affine(NO_TURN, UNIT_SCALE, move);

function world(origin: Vec3, object: Transform): Matrix {
    return affine(load(object.rotation), object.scale ?? UNIT_SCALE, subtract(object.position, origin));
}

function view(origin: Vec3, camera: Transform): Matrix {
    const back = inverse(load(camera.rotation));
    return affine(back, UNIT_SCALE, rotate(back, subtract(origin, camera.position)));
}

function worldView(object: Transform, camera: Transform): Matrix {
    return multiply(view(camera.position, camera), world(camera.position, object));
}

/** For an engine that has its own world matrices in double. */
export function matrixToRender(origin: Vec3, absolute: Matrix): Float32Array {
    return Float32Array.from(multiply(translation(scale(origin, -1)), absolute));
}

export function matrixFromRender(origin: Vec3, render: Matrix): Float64Array {
    return Float64Array.from(multiply(translation(origin), render));
}

/** From the object's space to render space. */
export function worldMatrix(origin: Vec3, object: Transform): Float32Array {
    return Float32Array.from(world(origin, object));
}

/** From render space to the camera's. */
export function viewMatrix(origin: Vec3, camera: Transform): Float32Array {
    return Float32Array.from(view(origin, camera));
}

export function viewProjectionMatrix(origin: Vec3, camera: Transform, projection: Matrix): Float32Array {
    return Float32Array.from(multiply(projection, view(origin, camera)));
}

/** The origin cancels out. */
export function worldViewMatrix(object: Transform, camera: Transform): Float32Array {
    return Float32Array.from(worldView(object, camera));
}

export function worldViewProjectionMatrix(object: Transform, camera: Transform, projection: Matrix): Float32Array {
    return Float32Array.from(multiply(projection, worldView(object, camera)));
}
