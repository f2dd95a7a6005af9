// A descriptor's types, as proto/schema/layout.c lays them out. docs/schema-format.md has the bytes.
import { AmbitError } from "../error.js";
import { MAX_FIELD_BYTES } from "../wire/protocol.js";
import type { Reader } from "../wire/reader.js";

// A name's index is its number.
const FORMS = [
    "bool",
    "int",
    "enum",
    "float",
    "vec2",
    "vec3",
    "angle",
    "quaternion",
    "entity",
    "string",
    "bytes",
    "struct",
    "array",
    "list",
    "map",
] as const;
const DRAWS = ["step", "linear", "angle"] as const;
const CLAMP_FLAG = 4;
const MAX_TYPE_DEPTH = 8;
const STEP_TOLERANCE = 2 ** -10;

export interface Member {
    /** As in the descriptor, in snake_case. */
    readonly name: string;
    /** As in values, in camelCase. */
    readonly key: string;
}

export interface Type {
    readonly form: (typeof FORMS)[number];
    readonly draw: (typeof DRAWS)[number];
    readonly clamps: boolean;
    min: number;
    max: number;
    step: number;
    /** Of a number, in steps. */
    least: number;
    most: number;
    /** Of a number's code, of one component's, or of a length. */
    bits: number;
    /** Of an enum's values or a struct's members; or the bound on elements or bytes. */
    count: number;
    /** A struct's members, or an enum's values. */
    readonly members: Member[];
    /** The types of a struct's members, or the one of the elements. A map's is a struct of a key and a value. */
    readonly parts: Type[];
    fixedBytes: number;
    depth: number;
}

export const malformedDescriptor = (): AmbitError => new AmbitError("ESCHEMA", "the descriptor is malformed");

export function required<T>(value: T | undefined): T {
    if (value === undefined) throw malformedDescriptor();
    return value;
}

export const axesOf = ({ form }: Type): readonly string[] => (form === "vec2" ? ["x", "y"] : ["x", "y", "z"]);
export const elementOf = (type: Type): Type => required(type.parts[0]);
export const wholeBytes = (bits: number): number => Math.ceil(bits / 8);
const bitsFor = (highest: number): number => highest.toString(2).length;

/** No name can be `__proto__`, since each starts with a letter. */
export function readName(reader: Reader): Member {
    const name = reader.text();
    if (!/^[a-z][a-z0-9_]*$/.test(name)) throw malformedDescriptor();
    return { name, key: name.replace(/_+(.?)/g, (_, letter: string) => letter.toUpperCase()) };
}

function readRange(reader: Reader, type: Type): void {
    if (type.form === "int") {
        type.least = Number(reader.bigSvarint());
        type.most = Number(reader.bigSvarint());
    } else {
        type.min = reader.f64();
        type.max = reader.f64();
        type.step = reader.f64();
        type.least = Math.ceil(type.min / type.step - STEP_TOLERANCE) + 0;
        type.most = Math.floor(type.max / type.step + STEP_TOLERANCE);
    }
    if (!Number.isSafeInteger(type.most - type.least) || type.most < type.least) throw malformedDescriptor();
    type.bits = bitsFor(type.most - type.least);
}

function readMembers(reader: Reader, type: Type, earlier: readonly Type[]): void {
    type.count = reader.varint();
    while (type.members.length < type.count) {
        type.members.push(readName(reader));
        if (type.form === "struct") type.parts.push(required(earlier[reader.varint()]));
    }
}

/** Returns the most bytes that the type takes in a field. */
function readParameters(reader: Reader, type: Type, earlier: readonly Type[]): number {
    switch (type.form) {
        case "bool":
            return (type.bits = 1);
        case "int":
        case "float":
            readRange(reader, type);
            return wholeBytes(type.bits);
        case "vec2":
        case "vec3":
            readRange(reader, type);
            return axesOf(type).length * wholeBytes(type.bits);
        case "enum":
            type.bits = reader.varint();
            readMembers(reader, type, earlier);
            return wholeBytes(type.bits);
        case "angle":
            return wholeBytes((type.bits = reader.varint()));
        case "quaternion":
            type.bits = reader.varint();
            type.most = 2 ** (type.bits - 1) - 1;
            type.least = -type.most;
            return wholeBytes(2 + 3 * type.bits);
        case "entity":
            return 8;
        case "struct":
            readMembers(reader, type, earlier);
            return type.parts.reduce((sum, part) => sum + part.fixedBytes, 0);
        default:
            type.count = reader.varint();
            type.bits = type.form === "array" ? 0 : bitsFor(type.count);
            if (type.form !== "string" && type.form !== "bytes") type.parts.push(required(earlier[reader.varint()]));
            return wholeBytes(type.bits) + type.count * (type.parts[0]?.fixedBytes ?? 1);
    }
}

/** It checks only what keeps the codec's work bounded: `ambit generate` and gateways have checked the rest. */
export function readType(reader: Reader, earlier: readonly Type[]): Type {
    const form = required(FORMS[reader.u8()]);
    const flags = reader.u8();
    const numbers = { min: 0, max: 0, step: 0, least: 0, most: 0, bits: 0, count: 0, fixedBytes: 0, depth: 0 };
    const draw = required(DRAWS[flags & ~CLAMP_FLAG]);
    const type: Type = { form, draw, clamps: (flags & CLAMP_FLAG) !== 0, members: [], parts: [], ...numbers };
    type.fixedBytes = readParameters(reader, type, earlier);
    type.depth = type.parts.reduce((depth, part) => Math.max(depth, part.depth + 1), 0);
    if (type.fixedBytes > MAX_FIELD_BYTES || type.depth > MAX_TYPE_DEPTH || type.parts.some((part) => !part.fixedBytes))
        throw malformedDescriptor();
    return type;
}

/** Codes count upwards from the number nearest to 0, and go on from the least. */
export const defaultSteps = ({ least, most }: Type): number => Math.min(Math.max(0, least), most);
