// One frame: the scene's absolute poses, the camera, and last of all the step to render space.
import { RenderOrigin, type OriginSettings } from "../space/origin.js";
import { pointsToRender } from "../space/shapes.js";
import { requireFinite, ZERO, type Vec3 } from "../space/vec3.js";
import type { Drawn, Scene } from "./scene.js";

export interface Camera {
    /** The camera is where this entity is drawn, or was last. */
    readonly entity?: bigint;
    /** Absolute; with an entity, used only until that is first drawn. */
    readonly position?: Vec3;
}

/**
 * The arrays are parallel, and the next draw overwrites them. They also hold destroyed entities that have not
 * yet been drawn to their end.
 */
export interface Frame {
    readonly count: number;
    readonly ids: BigUint64Array;
    /** 255 stands for 255 or more. */
    readonly kinds: Uint8Array;
    /** The whole kinds. */
    readonly wideKinds: Uint16Array;
    /** x, y and z of each, relative to `origin`. */
    readonly positions: Float32Array;
    /** Four numbers each. */
    readonly rotations: Float32Array;
    /** x, y and z of each. */
    readonly absolute: Float64Array;
    /** The time at which each entity is drawn. */
    readonly timesNs: BigInt64Array;
    /** The time at which entities that are updated every tick are drawn. */
    readonly timeNs: bigint;
    /** Absolute. */
    readonly camera: Vec3;
    readonly origin: Vec3;
    readonly previousOrigin: Vec3;
    /** `origin - previousOrigin`: subtract it from what you keep in render space. */
    readonly originShift: Vec3;
    readonly originChanged: boolean;
}

function allocate(capacity: number) {
    return {
        ids: new BigUint64Array(capacity),
        kinds: new Uint8Array(capacity),
        wideKinds: new Uint16Array(capacity),
        positions: new Float32Array(3 * capacity),
        rotations: new Float32Array(4 * capacity),
        absolute: new Float64Array(3 * capacity),
        timesNs: new BigInt64Array(capacity),
    };
}

export class FrameMaker {
    readonly origin: RenderOrigin;
    /** Of the last frame. */
    camera: { entity: bigint | undefined; position: Vec3 } = { entity: undefined, position: ZERO };
    private arrays = allocate(0);
    private followed: Camera = {};
    private toldOfWideKinds = false;

    constructor(
        origin: OriginSettings,
        private readonly log: (level: "warning", message: string) => void,
    ) {
        this.origin = new RenderOrigin(origin);
    }

    make(scene: Scene | undefined, wanted: Camera, nowMs: number): Frame {
        requireFinite("the camera's position", wanted.position ?? ZERO);
        const drawn = scene?.draw(nowMs) ?? [];
        if (scene) this.fill(scene, drawn);
        const camera = this.placeCamera(wanted, drawn);
        this.camera = { entity: wanted.entity, position: camera };
        const { arrays, origin } = this;
        const originChanged = origin.update(camera);
        const count = drawn.length;
        const absolute = arrays.absolute.subarray(0, 3 * count);
        return {
            count,
            ids: arrays.ids.subarray(0, count),
            kinds: arrays.kinds.subarray(0, count),
            wideKinds: arrays.wideKinds.subarray(0, count),
            positions: pointsToRender(origin.current, absolute, arrays.positions.subarray(0, 3 * count)),
            rotations: arrays.rotations.subarray(0, 4 * count),
            absolute,
            timesNs: arrays.timesNs.subarray(0, count),
            timeNs: scene?.shownNs(nowMs) ?? 0n,
            camera,
            origin: origin.current,
            previousOrigin: origin.previous,
            originShift: origin.shift,
            originChanged,
        };
    }

    private fill(scene: Scene, drawn: readonly Drawn[]): void {
        if (drawn.length > this.arrays.ids.length) this.arrays = allocate(2 * drawn.length);
        const { ids, kinds, wideKinds, rotations, absolute, timesNs } = this.arrays;
        let shown = { timeMs: NaN, timeNs: 0n };
        drawn.forEach(({ track, pose }, at) => {
            if (track.shownMs !== shown.timeMs) shown = { timeMs: track.shownMs, timeNs: scene.toNs(track.shownMs) };
            ids[at] = track.id;
            kinds[at] = Math.min(track.kind, 255);
            wideKinds[at] = track.kind;
            if (track.kind > 255) this.tellOfWideKinds();
            timesNs[at] = shown.timeNs;
            absolute[3 * at] = pose.position.x;
            absolute[3 * at + 1] = pose.position.y;
            absolute[3 * at + 2] = pose.position.z;
            rotations.set(pose.rotation, 4 * at);
        });
    }

    private tellOfWideKinds(): void {
        if (this.toldOfWideKinds) return;
        this.toldOfWideKinds = true;
        this.log("warning", "this world has kinds above 255, which a frame's `kinds` gives as 255; read `wideKinds`");
    }

    private placeCamera({ entity, position = ZERO }: Camera, drawn: readonly Drawn[]): Vec3 {
        if (!entity) return position;
        const found = drawn.find(({ track }) => track.id === entity);
        if (found) this.followed = { entity, position: found.pose.position };
        return (this.followed.entity === entity ? this.followed.position : undefined) ?? position;
    }
}
