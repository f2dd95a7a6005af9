// Points, boxes, planes and transforms, to and from render space, which has the render origin at zero.
// Every helper subtracts in double and rounds to float last, so a Float32Array holds its result exactly.
import type { Pose } from "./pose.js";
import type { Rotation } from "./quaternion.js";
import { add, dot, map, narrow, subtract, type Box, type Vec3 } from "./vec3.js";

/** The points p with `normal . p + d = 0`. */
export interface Plane {
    readonly normal: Vec3;
    readonly d: number;
}

export type Frustum = readonly Plane[];

/** Scales (by 1 if left out), then turns by the quaternion, then moves. */
export interface Transform {
    readonly position: Vec3;
    readonly rotation: Rotation;
    readonly scale?: Vec3;
}

export const pointToRender = (origin: Vec3, absolute: Vec3): Vec3 => narrow(subtract(absolute, origin));
export const pointFromRender = (origin: Vec3, render: Vec3): Vec3 => add(origin, render);

/** For runs of x, y and z. */
export function pointsToRender(
    origin: Vec3,
    absolute: Float64Array,
    render: Float32Array = new Float32Array(absolute.length),
): Float32Array {
    absolute.forEach((value, at) => {
        render[at] = value - (at % 3 === 0 ? origin.x : at % 3 === 1 ? origin.y : origin.z);
    });
    return render;
}

function narrowDown(value: number): number {
    const nearest = Math.fround(value);
    if (!(nearest > value)) return nearest;
    const float = new DataView(Float32Array.of(0).buffer);
    float.setFloat32(0, nearest);
    float.setUint32(0, float.getUint32(0) + (nearest > 0 ? -1 : 1));
    return float.getFloat32(0);
}

/** Rounds outwards, so that culling never drops what the absolute box holds. */
export function boxToRender(origin: Vec3, { min, max }: Box): Box {
    return {
        min: map(subtract(min, origin), narrowDown),
        max: map(subtract(max, origin), (value) => -narrowDown(-value)),
    };
}

export function boxFromRender(origin: Vec3, { min, max }: Box): Box {
    return { min: add(origin, min), max: add(origin, max) };
}

/** For clip planes: `d' = d + normal . origin`. */
export function planeToRender(origin: Vec3, { normal, d }: Plane): Plane {
    return { normal: narrow(normal), d: Math.fround(d + dot(normal, origin)) };
}

export function planeFromRender(origin: Vec3, { normal, d }: Plane): Plane {
    return { normal, d: d - dot(normal, origin) };
}

export function frustumToRender(origin: Vec3, absolute: Frustum): Frustum {
    return absolute.map((plane) => planeToRender(origin, plane));
}

export function frustumFromRender(origin: Vec3, render: Frustum): Frustum {
    return render.map((plane) => planeFromRender(origin, plane));
}

export function transformToRender(origin: Vec3, absolute: Transform): Transform {
    return { ...absolute, position: pointToRender(origin, absolute.position) };
}

export function transformFromRender(origin: Vec3, render: Transform): Transform {
    return { ...render, position: add(origin, render.position) };
}

/** The camera in render space, for lighting and fog. */
export const eyePosition = (origin: Vec3, camera: Transform): Vec3 => pointToRender(origin, camera.position);

/** The absolute pose of something placed in a chunk or a station. If that turns, use `poseCompose`. */
export function poseFromContainer(center: Vec3, local: Pose): Pose {
    return { position: add(center, local.position), rotation: local.rotation };
}
