// A schema's values as the C codec holds them in memory: docs/schema-format.md has the layout. This checks what
// memory cannot hold, such as a wrong type. The codec checks the rest, and makes the bytes.
import type { Schema } from "ambit-client";

type Type = Schema["items"][number]["type"];

export interface Layout {
    readonly size: number;
    readonly alignment: number;
    /** Into zeros. Throws a Mismatch. */
    write(memory: DataView, at: number, value: unknown): void;
    read(memory: DataView, at: number): unknown;
}

/** A part of a value that is not what `message` says it must be. */
export class Mismatch extends Error {
    path = "";
}

const LITTLE_ENDIAN = new Uint8Array(Uint16Array.of(1).buffer)[0] === 1;
const COUNT_BYTES = 4;
const UTF8 = { encoder: new TextEncoder(), decoder: new TextDecoder("utf-8", { ignoreBOM: true }) };

const roundUp = (size: number, alignment: number): number => Math.ceil(size / alignment) * alignment;
const bytesAt = (memory: DataView, at: number, size: number) => new Uint8Array(memory.buffer, at, size);

function expect(condition: boolean, wanted: string): asserts condition {
    if (!condition) throw new Mismatch(wanted);
}

function writePart(part: Layout, memory: DataView, at: number, value: unknown, step: string | number): void {
    try {
        part.write(memory, at, value);
    } catch (error) {
        if (error instanceof Mismatch) error.path = (typeof step === "number" ? `[${step}]` : `.${step}`) + error.path;
        throw error;
    }
}

const BOOL: Layout = {
    size: 1,
    alignment: 1,
    write(memory, at, value) {
        expect(typeof value === "boolean", "a boolean");
        memory.setUint8(at, Number(value));
    },
    read: (memory, at) => memory.getUint8(at) !== 0,
};

const DOUBLE: Layout = {
    size: 8,
    alignment: 8,
    write(memory, at, value) {
        expect(typeof value === "number", "a number");
        memory.setFloat64(at, value, LITTLE_ENDIAN);
    },
    read: (memory, at) => memory.getFloat64(at, LITTLE_ENDIAN),
};

const ENTITY: Layout = {
    size: 8,
    alignment: 8,
    write(memory, at, value) {
        expect(typeof value === "bigint" && BigInt.asUintN(64, value) === value, "a bigint from 0n to 2^64 - 1");
        memory.setBigUint64(at, value, LITTLE_ENDIAN);
    },
    read: (memory, at) => memory.getBigUint64(at, LITTLE_ENDIAN),
};

// The range is checked here, since a number beyond it may not fit.
function integer({ least, most, clamps }: Type): Layout {
    const size = least < -(2 ** 31) || most >= 2 ** 31 ? 8 : 4;
    const wanted = `a whole number from ${least} to ${most}`;
    return {
        size,
        alignment: size,
        write(memory, at, value) {
            expect(typeof value === "number", wanted);
            const number = Math.min(Math.max(value, least), most);
            expect(Number.isInteger(number) && (clamps || number === value), wanted);
            if (size === 4) memory.setInt32(at, number, LITTLE_ENDIAN);
            else memory.setBigInt64(at, BigInt(number), LITTLE_ENDIAN);
        },
        read: (memory, at) =>
            size === 4 ? memory.getInt32(at, LITTLE_ENDIAN) : Number(memory.getBigInt64(at, LITTLE_ENDIAN)),
    };
}

function enumeration({ members }: Type): Layout {
    const numbers = new Map<unknown, number>(members.map(({ key }, number) => [key, number]));
    return {
        size: 4,
        alignment: 4,
        write(memory, at, value) {
            const number = numbers.get(value);
            expect(number !== undefined, "a value of its enum");
            memory.setInt32(at, number, LITTLE_ENDIAN);
        },
        read: (memory, at) => members[memory.getInt32(at, LITTLE_ENDIAN)]?.key ?? "?",
    };
}

function text(most: number): Layout {
    const wanted = `a string of up to ${most} bytes, none of them zero`;
    return {
        size: most + 1,
        alignment: 1,
        write(memory, at, value) {
            expect(typeof value === "string" && !value.includes("\0"), wanted);
            expect(UTF8.encoder.encodeInto(value, bytesAt(memory, at, most)).read === value.length, wanted);
        },
        read(memory, at) {
            const bytes = bytesAt(memory, at, most + 1);
            return UTF8.decoder.decode(bytes.subarray(0, bytes.indexOf(0)));
        },
    };
}

function bytes(most: number): Layout {
    const wanted = `a Uint8Array of up to ${most} bytes`;
    return {
        size: roundUp(COUNT_BYTES + most, COUNT_BYTES),
        alignment: COUNT_BYTES,
        write(memory, at, value) {
            expect(value instanceof Uint8Array && value.length <= most, wanted);
            memory.setUint32(at, value.length, LITTLE_ENDIAN);
            bytesAt(memory, at + COUNT_BYTES, most).set(value);
        },
        read: (memory, at) => bytesAt(memory, at + COUNT_BYTES, memory.getUint32(at, LITTLE_ENDIAN)).slice(),
    };
}

function struct(parts: readonly (readonly [key: string, part: Layout])[]): Layout {
    let [end, alignment] = [0, 1];
    const members = parts.map(([key, part]) => {
        const offset = roundUp(end, part.alignment);
        [end, alignment] = [offset + part.size, Math.max(alignment, part.alignment)];
        return { key, part, offset };
    });
    return {
        size: roundUp(end, alignment),
        alignment,
        write(memory, at, value) {
            expect(typeof value === "object" && value !== null, "an object");
            for (const { key, part, offset } of members)
                writePart(part, memory, at + offset, (value as Record<string, unknown>)[key], key);
        },
        read(memory, at) {
            const value: Record<string, unknown> = {};
            for (const { key, part, offset } of members) value[key] = part.read(memory, at + offset);
            return value;
        },
    };
}

/** With `isCounted` it holds up to `most` elements, and otherwise exactly so many. */
export function sequence(element: Layout, most: number, isCounted = false): Layout {
    const alignment = Math.max(element.alignment, isCounted ? COUNT_BYTES : 1);
    const start = isCounted ? alignment : 0;
    const wanted = `an array of ${isCounted ? "up to " : ""}${most} elements`;
    return {
        size: roundUp(start + most * element.size, alignment),
        alignment,
        write(memory, at, value) {
            expect(Array.isArray(value) && (isCounted ? value.length <= most : value.length === most), wanted);
            if (isCounted) memory.setUint32(at, value.length, LITTLE_ENDIAN);
            for (let i = 0; i < value.length; i++)
                writePart(element, memory, at + start + i * element.size, value[i], i);
        },
        read(memory, at) {
            const length = isCounted ? memory.getUint32(at, LITTLE_ENDIAN) : most;
            return Array.from({ length }, (_, i) => element.read(memory, at + start + i * element.size));
        },
    };
}

function map(entry: Type, most: number): Layout {
    const entries = sequence(layoutOf(entry), most, true);
    const hasEnumKeys = entry.parts[0]?.form === "enum";
    return {
        ...entries,
        write(memory, at, value) {
            expect(value instanceof Map && value.size <= most, `a Map of up to ${most} entries`);
            const pairs = Array.from(value as Map<unknown, unknown>, ([key, value]) => ({ key, value }));
            entries.write(memory, at, pairs);
        },
        // As in the client, keys that only a newer worker's enum knows are left out.
        read(memory, at) {
            const pairs = entries.read(memory, at) as { key: unknown; value: unknown }[];
            return new Map(
                pairs.filter(({ key }) => !hasEnumKeys || key !== "?").map(({ key, value }) => [key, value]),
            );
        },
    };
}

export function layoutOf(type: Type): Layout {
    const part = (place: number) => type.parts[place] as Type;
    switch (type.form) {
        case "bool":
            return BOOL;
        case "int":
            return integer(type);
        case "enum":
            return enumeration(type);
        case "float":
        case "angle":
            return DOUBLE;
        case "vec2":
            return struct(["x", "y"].map((axis) => [axis, DOUBLE]));
        case "vec3":
            return struct(["x", "y", "z"].map((axis) => [axis, DOUBLE]));
        case "quaternion":
            return sequence(DOUBLE, 4);
        case "entity":
            return ENTITY;
        case "string":
            return text(type.count);
        case "bytes":
            return bytes(type.count);
        case "struct":
            return struct(type.members.map(({ key }, place) => [key, layoutOf(part(place))]));
        case "array":
        case "list":
            return sequence(layoutOf(part(0)), type.count, type.form === "list");
        case "map":
            return map(part(0), type.count);
    }
}
