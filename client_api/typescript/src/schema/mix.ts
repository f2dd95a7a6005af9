// A sampled field's value between two samples, as proto/schema/mix.c gives it.
import { load, slerp, store, type Rotation } from "../space/quaternion.js";
import { axesOf, elementOf, required, type Type } from "./types.js";

type Parts = Record<string, unknown>;

// Goes the shorter way round a circle that starts at `start`.
function mixAround(from: number, to: number, fraction: number, start: number, period: number): number {
    const turns = (to - from) / period;
    const mixed = from + (turns - Math.floor(turns + 0.5)) * period * fraction;
    return mixed < start ? mixed + period : mixed >= start + period ? mixed - period : mixed;
}

function mixNumber(type: Type, from: unknown, to: unknown, fraction: number): number {
    const [a, b] = [from as number, to as number];
    if (type.draw === "linear") return a + (b - a) * fraction;
    if (type.form === "angle") return mixAround(a, b, fraction, -Math.PI, 2 * Math.PI);
    if (type.form === "int") return mixAround(a, b, fraction, type.least - 0.5, type.most - type.least + 1);
    return mixAround(a, b, fraction, type.min, type.max - type.min);
}

/** `fraction` is above 0 and below 1. */
export function mix(type: Type, from: unknown, to: unknown, fraction: number): unknown {
    const [a, b] = [from as Parts, to as Parts];
    if (type.form === "struct")
        return Object.fromEntries(
            type.members.map(({ key }, place) => [key, mix(required(type.parts[place]), a[key], b[key], fraction)]),
        );
    if (type.form === "array")
        return (from as unknown[]).map((each, index) => mix(elementOf(type), each, b[index], fraction));
    if (type.draw === "step") return from;
    if (type.form === "quaternion") return store(slerp(load(from as Rotation), load(to as Rotation), fraction));
    if (type.form === "vec2" || type.form === "vec3")
        return Object.fromEntries(axesOf(type).map((axis) => [axis, mixNumber(type, a[axis], b[axis], fraction)]));
    const mixed = mixNumber(type, from, to, fraction);
    return type.form === "int" ? Math.min(Math.max(Math.floor(mixed + 0.5), type.least), type.most) : mixed;
}
