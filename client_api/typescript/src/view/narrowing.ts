// What narrows a focus to a cone, to some kinds or to a lower rate, and its bytes in a FOCI message.
import { AmbitError, requireLength } from "../error.js";
import { largest, requireFinite, ZERO, type Vec3 } from "../space/vec3.js";
import { MAX_INTERVAL, MAX_KIND, MAX_KIND_RUNS } from "../wire/protocol.js";
import type { Writer } from "../wire/writer.js";

export interface Cone {
    /** Above 0, and up to pi. */
    readonly halfAngleRad: number;
    /** Of any length. A focus that follows an entity may leave it out, and then points where the entity aims. */
    readonly direction?: Vec3;
}

export interface NarrowingOptions {
    /** Not for a box. Its tip is the focus's centre, and its length the radius. */
    readonly cone?: Cone;
    /** The focus sees only families whose root has one of these. They make at most 16 runs of consecutive numbers. */
    readonly kinds?: readonly number[];
    /** What only this focus sees is sent every so many ticks, up to 64. */
    readonly interval?: number;
}

/** With zero, or no runs, for what is not narrowed. */
export interface Narrowing {
    readonly halfAngleRad: number;
    readonly direction: Vec3;
    readonly runs: readonly number[]; // pairs of a first and a last kind, rising
    readonly interval: number;
}

const [HAS_CONE, HAS_KINDS, HAS_INTERVAL] = [16, 32, 64];

function requireWhole(name: string, value: number, most: number): void {
    if (!Number.isInteger(value) || value < 0 || value > most)
        throw new AmbitError("EINVAL", `${name} is ${value} but must be a whole number from 0 to ${most}`);
}

function runsOf(kinds: readonly number[]): number[] {
    if (!kinds.length) throw new AmbitError("EINVAL", "a focus's kinds are empty; leave them out to see every kind");
    const runs: number[] = [];
    for (const kind of [...new Set(kinds)].sort((a, b) => a - b)) {
        requireWhole("one of a focus's kinds", kind, MAX_KIND);
        if (runs[runs.length - 1] === kind - 1) runs[runs.length - 1] = kind;
        else runs.push(kind, kind);
    }
    if (runs.length > 2 * MAX_KIND_RUNS)
        throw new AmbitError(
            "ELIMIT",
            `a focus's kinds make ${runs.length / 2} runs of consecutive numbers but may make ${MAX_KIND_RUNS}`,
        );
    return runs;
}

function copyCone(focusKind: string, { halfAngleRad, direction }: Cone): Required<Cone> {
    if (focusKind === "box") throw new AmbitError("EINVAL", "a box cannot be a cone");
    requireLength("a cone's halfAngleRad", halfAngleRad);
    if (halfAngleRad === 0 || halfAngleRad > Math.fround(Math.PI))
        throw new AmbitError("EINVAL", `a cone's halfAngleRad is ${halfAngleRad} but must be above 0 and at most pi`);
    const { x, y, z } = direction ?? ZERO;
    requireFinite("a cone's direction", { x, y, z });
    if (largest({ x, y, z }) === 0 && focusKind === "disc")
        throw new AmbitError("EINVAL", "a cone needs a direction that is not zero, unless it follows an entity");
    return { halfAngleRad, direction: { x, y, z } };
}

export function narrowingOf(focusKind: string, { cone, kinds, interval = 0 }: NarrowingOptions): Narrowing {
    requireWhole("a focus's interval", interval, MAX_INTERVAL);
    const angles = cone ? copyCone(focusKind, cone) : { halfAngleRad: 0, direction: ZERO };
    return { ...angles, runs: kinds ? runsOf(kinds) : [], interval };
}

/** But for where a cone points. */
export function isSameNarrowing(a: Narrowing, b: Narrowing): boolean {
    return a.halfAngleRad === b.halfAngleRad && a.interval === b.interval && a.runs.join() === b.runs.join();
}

/** The bits that go with the focus's kind. */
export function partsOf({ halfAngleRad, runs, interval }: Narrowing): number {
    return (halfAngleRad ? HAS_CONE : 0) | (runs.length ? HAS_KINDS : 0) | (interval ? HAS_INTERVAL : 0);
}

export function writeNarrowing(body: Writer, { halfAngleRad, direction, runs, interval }: Narrowing): void {
    if (halfAngleRad) body.f64(halfAngleRad).vec3(direction);
    if (runs.length) body.u8(runs.length / 2);
    for (const kind of runs) body.u16(kind);
    if (interval) body.u8(interval);
}
