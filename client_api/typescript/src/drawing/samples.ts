// A run of timed poses, oldest first and never empty, and the interpolation between them.
import { poseMix, type Pose, type RotationKind } from "../space/pose.js";
import type { Sampled } from "../wire/sampled.js";

const MAX_SAMPLES = 512; // one more drops the oldest

export interface Sample {
    readonly timeMs: number;
    readonly pose: Pose;
    readonly resting: boolean;
    /** If it is the client's own copy that ends a rest: the time of the original. */
    readonly copiedMs?: number | undefined;
    readonly sampled?: Sampled | undefined;
    /** How long before its time the entity left rest, if it was at rest and that is not one tick. */
    readonly leadMs?: number | undefined;
}

/** A sampled field between two of its samples. To draw it in steps, take `from`. */
export interface Blend {
    readonly from: Uint8Array;
    readonly to: Uint8Array;
    /** Of the way from one to the other: 0 to 1. */
    readonly fraction: number;
}

export class Samples {
    private readonly older: Sample[] = [];

    constructor(public last: Sample) {}

    get first(): Sample {
        return this.older[0] ?? this.last;
    }

    /** Or the last, if that is the only one. */
    get penultimate(): Sample {
        return this.older.at(-1) ?? this.last;
    }

    get count(): number {
        return this.older.length + 1;
    }

    /** Adds a sample, replacing any of the same or a later time. */
    push(sample: Sample): void {
        const { older } = this;
        older.push(this.last);
        while ((older.at(-1)?.timeMs ?? -Infinity) >= sample.timeMs) older.pop();
        if (older.length === MAX_SAMPLES) older.shift();
        this.last = sample;
    }

    forgetSampled(indices: readonly number[]): void {
        const without = (sample: Sample): Sample => ({ ...sample, sampled: sample.sampled?.without(indices) });
        this.older.splice(0, Infinity, ...this.older.map(without));
        this.last = without(this.last);
    }

    /** Drops the samples that no time from the horizon on needs, but keeps two for a velocity. */
    dropBefore(horizonMs: number): void {
        while ((this.older[1]?.timeMs ?? Infinity) <= horizonMs) this.older.shift();
    }

    /** The last sample that is not after this time, or else the first; and the one after it, if the time is between them. */
    around(timeMs: number): [Sample, Sample?] {
        if (timeMs >= this.last.timeMs) return [this.last];
        let to = this.last;
        for (let at = this.older.length - 1, from; (from = this.older[at]); at--, to = from)
            if (from.timeMs <= timeMs) return [from, to];
        return [to];
    }

    /** Before the first sample, the pose is that sample. After the last, it is extrapolated in a straight line. */
    poseAt(kind: RotationKind, timeMs: number): Pose {
        if (timeMs === this.last.timeMs) return this.last.pose;
        let to = this.last;
        for (let at = this.older.length - 1, from; (from = this.older[at]); at--, to = from)
            if (from.timeMs <= timeMs)
                return poseMix(kind, from.pose, to.pose, (timeMs - from.timeMs) / (to.timeMs - from.timeMs));
        return to.pose;
    }
}
