import { AmbitError, type Pose } from "ambit-client";
import type { Placement } from "./types.js";

const DOUBLES = 5;
const FLOATS = 2 * DOUBLES;
const FIRST_ROTATION_FLOAT = 6;

/** Poses in the library's own layout, so that it reads them in place. All start as zeros. */
export class PoseArray {
    /** The position of pose i is at 5 * i, 5 * i + 1 and 5 * i + 2. */
    readonly doubles: Float64Array;
    /** The same memory. The rotation of pose i is the four numbers from 10 * i + 6. */
    readonly floats: Float32Array;

    constructor(readonly length: number) {
        if (!Number.isInteger(length) || length < 0)
            throw new AmbitError("EINVAL", `the length is ${length} but must be a whole number from 0`);
        this.doubles = new Float64Array(DOUBLES * length);
        this.floats = new Float32Array(this.doubles.buffer);
    }

    setPosition(index: number, x: number, y: number, z: number): void {
        const at = DOUBLES * this.checked(index);
        this.doubles[at] = x;
        this.doubles[at + 1] = y;
        this.doubles[at + 2] = z;
    }

    /** What the numbers mean is the world's `rotation`. */
    setRotation(index: number, a: number, b = 0, c = 0, d = 0): void {
        const at = FLOATS * this.checked(index) + FIRST_ROTATION_FLOAT;
        this.floats[at] = a;
        this.floats[at + 1] = b;
        this.floats[at + 2] = c;
        this.floats[at + 3] = d;
    }

    set(index: number, { position: { x, y, z }, rotation = [0, 0, 0, 0] }: Placement): void {
        this.setPosition(index, x, y, z);
        this.setRotation(index, ...rotation);
    }

    get(index: number): Pose {
        const [x = 0, y = 0, z = 0] = this.doubles.subarray(DOUBLES * this.checked(index));
        const [a = 0, b = 0, c = 0, d = 0] = this.floats.subarray(FLOATS * index + FIRST_ROTATION_FLOAT);
        return { position: { x, y, z }, rotation: [a, b, c, d] };
    }

    private checked(index: number): number {
        if (index >>> 0 === index && index < this.length) return index;
        throw new AmbitError("EINVAL", `the index is ${index} but must be a whole number below ${this.length}`);
    }
}
