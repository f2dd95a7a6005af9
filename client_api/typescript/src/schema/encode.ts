// Inputs and messages to bytes, as proto/schema/encode.c packs them. The values come from the game, so each is
// checked for its type too.
import { Writer } from "../wire/writer.js";
import type { Item } from "./schema.js";
import { Trail } from "./trail.js";
import { axesOf, defaultSteps, elementOf, required, type Type } from "./types.js";

const utf8 = new TextEncoder();

function describe(value: unknown): string {
    if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
    return typeof value === "object" && value ? "an object" : String(value);
}

class Encoder {
    private readonly bytes: number[];
    private freeBits = 0; // in the last byte
    private readonly trail: Trail;

    constructor(item: Item) {
        this.bytes = [item.id];
        this.trail = new Trail(item, "EVALUE");
    }

    get result(): Uint8Array {
        return Uint8Array.from(this.bytes);
    }

    put(type: Type, value: unknown): void {
        const { form } = type;
        if (form === "bool") this.putCode(Number(this.expect(value, typeof value === "boolean", "true or false")), 1);
        else if (form === "int") this.putInt(type, this.finite(value));
        else if (form === "enum") this.putEnum(type, value);
        else if (form === "float") this.putFloat(type, this.finite(value));
        else if (form === "vec2" || form === "vec3") this.putVector(type, this.object(value));
        else if (form === "angle") this.putAngle(type, this.finite(value));
        else if (form === "quaternion") this.putQuaternion(type, value);
        else if (form === "entity") this.putEntity(value);
        else if (form === "string") this.putString(type, value);
        else if (form === "bytes")
            this.putBytes(type, this.expect(value, value instanceof Uint8Array, "a Uint8Array") as Uint8Array);
        else if (form === "struct") this.putStruct(type, this.object(value));
        else if (form === "map") this.putMap(type, value);
        else this.putElements(type, this.expect(value, Array.isArray(value), "an array") as unknown[]);
    }

    private expect(value: unknown, isRight: boolean, wanted: string): unknown {
        if (!isRight) throw this.trail.error(`is ${describe(value)}, but must be ${wanted}`);
        return value;
    }

    private finite(value: unknown): number {
        return this.expect(value, Number.isFinite(value), "a finite number") as number;
    }

    private object(value: unknown): Record<string, unknown> {
        return this.expect(value, typeof value === "object" && value !== null, "an object") as Record<string, unknown>;
    }

    private putCode(code: number, bits: number): void {
        for (let rest = code, left = bits; left > 0;) {
            const free = this.freeBits || 8;
            const taken = Math.min(free, left);
            const begun = this.freeBits ? required(this.bytes.pop()) : 0;
            this.bytes.push(begun | ((rest % 2 ** taken) << (8 - free)));
            this.freeBits = free - taken;
            rest = Math.floor(rest / 2 ** taken);
            left -= taken;
        }
    }

    private putSteps(type: Type, steps: number): void {
        const code = Math.min(Math.max(steps, type.least), type.most) - defaultSteps(type);
        this.putCode(code < 0 ? code + (type.most - type.least + 1) : code, type.bits);
    }

    private putInt(type: Type, value: number): void {
        const isWithin = type.clamps || (value >= type.least && value <= type.most);
        this.expect(value, isWithin && Number.isInteger(value), `a whole number from ${type.least} to ${type.most}`);
        this.putSteps(type, value);
    }

    private putEnum(type: Type, value: unknown): void {
        const code = type.members.findIndex(({ key }) => key === value);
        this.expect(value, code >= 0, "a value of its enum");
        this.putCode(code, type.bits);
    }

    private putFloat(type: Type, value: number): void {
        const { min, max, step } = type;
        const isWithin = type.clamps || (value >= min - step / 2 && value <= max + step / 2);
        this.expect(value, isWithin || type.draw === "angle", `from ${min} to ${max}`); // which wraps round
        const turns = (value - min) / (max - min);
        const within = isWithin ? value : min + (turns - Math.floor(turns)) * (max - min);
        this.putSteps(type, Math.floor(within / step + 0.5));
    }

    private putVector(type: Type, vector: Record<string, unknown>): void {
        for (const axis of axesOf(type))
            this.trail.within(axis, () => {
                this.putFloat(type, this.finite(vector[axis]));
            });
    }

    private putAngle({ bits }: Type, radians: number): void {
        const turns = radians / (2 * Math.PI);
        this.putCode(Math.floor((turns - Math.floor(turns)) * 2 ** bits + 0.5), bits);
    }

    /** The largest component is left out, and made positive: q and -q are one rotation. */
    private putQuaternion(type: Type, value: unknown): void {
        const q = this.expect(value, Array.isArray(value) && value.length === 4, "[x, y, z, w]") as number[];
        const length = this.finite(Math.sqrt(q.reduce((sum, each) => sum + this.finite(each) * each, 0)));
        const sizes = q.map(Math.abs);
        const largest = sizes[3] === Math.max(...sizes) ? 3 : sizes.indexOf(Math.max(...sizes));
        const divisor = (required(q[largest]) < 0 ? -length : length) || 1;
        this.putCode(3 - largest, 2);
        for (const each of q.filter((_, place) => place !== largest))
            this.putSteps(type, Math.floor((each / divisor) * Math.SQRT2 * type.most + 0.5));
    }

    private putEntity(value: unknown): void {
        const isId = typeof value === "bigint" && BigInt.asUintN(64, value) === value;
        const id = this.expect(value, isId, "a bigint from 0n to 2^64 - 1") as bigint;
        for (const byte of new Writer().varint(id).bytes) this.putCode(byte, 8);
    }

    private putString(type: Type, value: unknown): void {
        const isText = typeof value === "string" && !value.includes("\0");
        this.putBytes(type, utf8.encode(this.expect(value, isText, "a string without a zero byte") as string));
    }

    private putBytes(type: Type, bytes: Uint8Array): void {
        if (bytes.length > type.count) throw this.trail.error(`has more than ${type.count} bytes`);
        this.putCode(bytes.length, type.bits);
        this.freeBits = 0;
        for (const byte of bytes) this.bytes.push(byte);
    }

    private putStruct(type: Type, value: Record<string, unknown>): void {
        type.members.forEach(({ name, key }, place) => {
            this.trail.within(name, () => {
                this.put(required(type.parts[place]), value[key]);
            });
        });
    }

    private putElements(type: Type, elements: readonly unknown[]): void {
        const isArray = type.form === "array";
        if (isArray ? elements.length !== type.count : elements.length > type.count)
            throw this.trail.error(
                `has ${elements.length} elements, but ${isArray ? "must" : "may"} have ${type.count}`,
            );
        this.putCode(elements.length, type.bits);
        for (const [index, element] of elements.entries())
            this.trail.within(index, () => {
                this.put(elementOf(type), element);
            });
    }

    private putMap(type: Type, map: unknown): void {
        const entries = [...(this.expect(map, map instanceof Map, "a Map") as Map<unknown, unknown>)];
        this.putElements(
            type,
            entries.map(([key, value]) => ({ key, value })),
        );
    }
}

/** Throws EVALUE. */
export function encode(item: Item, value: unknown): Uint8Array {
    const encoder = new Encoder(item);
    encoder.put(item.type, value);
    return encoder.result;
}
