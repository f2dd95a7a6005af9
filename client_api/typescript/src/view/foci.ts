// The foci that the application wants, and whether a change to them is a move or a jump.
import { AmbitError, requireChoice, requireId, requireLength } from "../error.js";
import { distance, largest, requireFinite, subtract, ZERO, type Vec3 } from "../space/vec3.js";
import { FOCUS_KINDS, MAX_FOCI } from "../wire/protocol.js";
import { Writer } from "../wire/writer.js";
import {
    isSameNarrowing,
    narrowingOf,
    partsOf,
    writeNarrowing,
    type Narrowing,
    type NarrowingOptions,
} from "./narrowing.js";

/** An absolute position. As a Float32Array of three it falls under the float policy. */
export type Point = Vec3 | Float32Array;

export type Focus = NarrowingOptions &
    (
        | { readonly kind: "disc"; readonly center: Point; readonly radiusM: number }
        /** Without an entity it follows the avatar. */
        | { readonly kind: "follow"; readonly entity?: bigint; readonly radiusM: number }
        | { readonly kind: "box"; readonly min: Point; readonly max: Point }
    );

// Any kind of focus, with zero for what the kind does not use.
interface Shape {
    readonly kind: Focus["kind"];
    readonly entity: bigint;
    readonly radiusM: number;
    readonly position: Vec3; // a disc's centre, or a box's least corner
    readonly max: Vec3;
    readonly narrowing: Narrowing;
}

// Moving a box rounds its corners, which changes its size by up to about this fraction of their coordinates.
const CORNER_ROUNDING = 1e-15;

export function hasFloats(focus: Focus): boolean {
    return Object.values(focus).some((value) => value instanceof Float32Array);
}

function copyPoint(name: string, point: Point): Vec3 {
    const [x = NaN, y = NaN, z = NaN] = point instanceof Float32Array ? point : [point.x, point.y, point.z];
    requireFinite(name, { x, y, z });
    return { x, y, z };
}

function shapeOf(focus: Focus): Shape {
    requireChoice(
        "a focus's kind",
        focus.kind,
        FOCUS_KINDS.filter((kind) => kind !== undefined),
    );
    const blank = {
        kind: focus.kind,
        entity: 0n,
        radiusM: 0,
        position: ZERO,
        max: ZERO,
        narrowing: narrowingOf(focus.kind, focus),
    };
    if (focus.kind === "box") {
        const [min, max] = [copyPoint("a box's min", focus.min), copyPoint("a box's max", focus.max)];
        if (min.x > max.x || min.y > max.y || min.z > max.z)
            throw new AmbitError("EINVAL", "a box's min is above its max on some axis");
        return { ...blank, position: min, max };
    }
    const { radiusM } = focus;
    requireLength("a focus's radiusM", radiusM);
    if (focus.kind === "disc") return { ...blank, radiusM, position: copyPoint("a disc's center", focus.center) };
    const { entity = 0n } = focus;
    requireId("the followed entity", entity);
    return { ...blank, radiusM, entity };
}

function isSameSize(a: Shape, b: Shape): boolean {
    if (a.kind !== "box") return a.radiusM === b.radiusM;
    const growth = subtract(subtract(a.max, a.position), subtract(b.max, b.position));
    return largest(growth) <= CORNER_ROUNDING * (largest(a.position) + largest(a.max));
}

// Whether `after` has the same foci as `before`, each moved by at most `distanceM`.
function isNear(before: readonly Shape[], after: readonly Shape[], distanceM: number): boolean {
    const isMove = (a: Shape, b: Shape | undefined) =>
        a.kind === b?.kind &&
        a.entity === b.entity &&
        isSameSize(a, b) &&
        isSameNarrowing(a.narrowing, b.narrowing) &&
        distance(a.position, b.position) <= distanceM;
    return before.length === after.length && before.every((shape, at) => isMove(shape, after[at]));
}

function pointAlike(before: readonly Shape[], after: readonly Shape[]): boolean {
    return before.every(
        ({ narrowing }, at) => largest(subtract(narrowing.direction, after[at]?.narrowing.direction ?? ZERO)) === 0,
    );
}

export class Foci {
    /** Rises with each jump; 0 while the world's default applies. */
    jump = 0;
    /** Rises with each change. */
    version = 0;
    private wanted: readonly Shape[] = [];
    private sent: readonly Shape[] = [];

    /** Returns whether this is a jump. */
    set(foci: readonly Focus[], jumpDistanceM: number): boolean {
        if (foci.length > MAX_FOCI)
            throw new AmbitError("ELIMIT", `there are ${foci.length} foci but a client may have ${MAX_FOCI}`);
        const wanted = foci.map(shapeOf);
        if (this.jump && isNear(this.wanted, wanted, 0) && pointAlike(this.wanted, wanted)) return false;
        const jumped = !this.jump || [this.wanted, this.sent].some((old) => !isNear(old, wanted, jumpDistanceM));
        this.wanted = wanted;
        this.version++;
        if (jumped) this.jump++;
        return jumped;
    }

    /** The body of a FOCI message. */
    write(): Writer {
        const body = new Writer().varint(this.jump).u8(this.wanted.length);
        for (const { kind, entity, radiusM, position, max, narrowing } of this.wanted) {
            body.u8(FOCUS_KINDS.indexOf(kind) | partsOf(narrowing));
            if (kind === "disc") body.vec3(position).f64(radiusM);
            else if (kind === "follow") body.varint(entity).f64(radiusM);
            else body.vec3(position).vec3(max);
            writeNarrowing(body, narrowing);
        }
        this.sent = this.wanted;
        return body;
    }
}
