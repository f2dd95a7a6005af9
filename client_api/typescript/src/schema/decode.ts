// Bytes to values, as proto/schema/decode.c does it.
import { AmbitError } from "../error.js";
import { Reader } from "../wire/reader.js";
import type { Item } from "./schema.js";
import { Trail } from "./trail.js";
import { axesOf, defaultSteps, elementOf, required, wholeBytes, type Type } from "./types.js";

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

class Decoder {
    private readonly reader: Reader;
    private readonly trail: Trail;
    private readonly fixed: boolean;
    /** An older sender's members have ended, and every further code is 0. */
    private defaults = false;

    constructor(
        private readonly item: Item,
        bytes: Uint8Array,
    ) {
        this.reader = new Reader(bytes);
        this.trail = new Trail(item, "EVALUE");
        this.fixed = item.section === "field";
    }

    /** What follows the known members of an input, a message or an event is a newer sender's. */
    takeItem(): unknown {
        const { item, reader, trail } = this;
        try {
            if (this.isFromClient && reader.u8() !== item.id) throw trail.error("does not start with its id");
            const value = this.fixed ? this.take(item.type) : this.takeStruct(item.type, true);
            if (this.fixed && reader.left) throw trail.error("is too long");
            return value;
        } catch (error) {
            throw error instanceof AmbitError && error.code === "EPROTOCOL" ? trail.error("is cut short") : error;
        }
    }

    private get isFromClient(): boolean {
        return this.item.section === "input" || this.item.section === "message";
    }

    private take(type: Type): unknown {
        switch (type.form) {
            case "bool":
                return this.takeCode(1) === 1;
            case "int":
                return this.steps(type, this.takeCode(type.bits));
            case "enum":
                return this.takeEnum(type);
            case "float":
                return this.takeFloat(type);
            case "vec2":
            case "vec3":
                return Object.fromEntries(axesOf(type).map((axis) => [axis, this.takeFloat(type)]));
            case "angle": {
                const turns = this.takeCode(type.bits) / 2 ** type.bits;
                return (turns < 0.5 ? turns : turns - 1) * (2 * Math.PI);
            }
            case "quaternion":
                return this.takeQuaternion(type);
            case "entity":
                return this.defaults
                    ? 0n
                    : this.fixed
                      ? BigInt.asUintN(64, this.reader.i64())
                      : this.reader.bigVarint();
            case "string":
                return this.takeString(type);
            case "bytes":
                return Uint8Array.from(this.takeBytes(type));
            case "struct":
                return this.takeStruct(type, false);
            case "map":
                return this.takeMap(type);
            default:
                return this.takeElements(type);
        }
    }

    private takeCode(bits: number): number {
        if (this.defaults) return 0;
        const width = this.fixed ? 8 * wholeBytes(bits) : bits;
        const low = this.reader.bits(Math.min(width, 32));
        const code = width > 32 ? low + this.reader.bits(width - 32) * 2 ** 32 : low;
        if (code >= 2 ** bits) throw this.trail.error("is out of its range");
        return code;
    }

    /** A field leaves out the unused room at its end. */
    private skipPadding(bytes: number): void {
        if (this.fixed) this.reader.span(Math.min(bytes, this.reader.left));
    }

    private steps(type: Type, code: number): number {
        if (code > type.most - type.least) throw this.trail.error("is out of its range");
        const steps = code + defaultSteps(type);
        return steps > type.most ? steps - (type.most - type.least + 1) : steps;
    }

    private takeEnum(type: Type): string {
        const value = type.members[this.takeCode(type.bits)];
        if (!value && this.isFromClient) throw this.trail.error("is not a value of its enum");
        return value?.key ?? "?";
    }

    private takeFloat(type: Type): number {
        const steps = this.steps(type, this.takeCode(type.bits));
        const perUnit = Math.floor(1 / type.step + 0.5);
        return Math.min(Math.max(1 / perUnit === type.step ? steps / perUnit : steps * type.step, type.min), type.max);
    }

    private takeQuaternion(type: Type): number[] {
        const code = this.takeCode(2 + 3 * type.bits);
        const q = [0, 1, 2].map((place) => {
            const own = Math.floor(code / 2 ** (2 + place * type.bits)) % 2 ** type.bits;
            return this.steps(type, own) / (Math.SQRT2 * type.most);
        });
        const squares = q.reduce((sum, component) => sum + component * component, 0);
        if (squares > 1) throw this.trail.error("is not a rotation");
        q.splice(3 - (code % 4), 0, Math.sqrt(1 - squares));
        return q;
    }

    private takeLength(type: Type): number {
        const length = this.takeCode(type.bits);
        if (length > type.count) throw this.trail.error(`has a length of ${length}, but may have ${type.count}`);
        return length;
    }

    private takeBytes(type: Type): Uint8Array {
        const bytes = this.reader.span(this.takeLength(type));
        this.skipPadding(type.count - bytes.length);
        return bytes;
    }

    private takeString(type: Type): string {
        const bytes = this.takeBytes(type);
        if (bytes.includes(0)) throw this.trail.error("holds a zero byte");
        try {
            return utf8.decode(bytes);
        } catch {
            throw this.trail.error("is not UTF-8");
        }
    }

    private takeStruct(type: Type, mayEndEarly: boolean): Record<string, unknown> {
        const value: Record<string, unknown> = {};
        type.members.forEach(({ name, key }, place) => {
            this.defaults ||= mayEndEarly && this.reader.hasOnlyPadding;
            value[key] = this.trail.within(name, () => this.take(required(type.parts[place])));
        });
        return value;
    }

    private takeElements(type: Type): unknown[] {
        const element = elementOf(type);
        const length = type.form === "array" ? type.count : this.takeLength(type);
        const elements = Array.from({ length }, (_, index) => this.trail.within(index, () => this.take(element)));
        this.skipPadding((type.count - length) * element.fixedBytes);
        return elements;
    }

    /** Several keys that only a newer worker's enum knows would all be "?", so those entries are left out. */
    private takeMap(type: Type): Map<unknown, unknown> {
        const hasEnumKeys = elementOf(type).parts[0]?.form === "enum";
        const entries = (this.takeElements(type) as { key: unknown; value: unknown }[]).filter(
            ({ key }) => !hasEnumKeys || key !== "?",
        );
        const map = new Map(entries.map(({ key, value }) => [key, value]));
        if (map.size < entries.length) throw this.trail.error("has a key twice");
        return map;
    }
}

/** Throws EVALUE. */
export function decode(item: Item, bytes: Uint8Array): unknown {
    return new Decoder(item, bytes).takeItem();
}
