// A game's schema, read from the descriptor that generated code embeds or that a gateway sends.
import { AmbitError } from "../error.js";
import { Reader } from "../wire/reader.js";
import { decode } from "./decode.js";
import { malformedDescriptor, readName, readType, required, type Member, type Type } from "./types.js";

const SCHEMA_VERSION = 1;
const SECTIONS = ["field", "input", "message", "event"] as const;
const SAMPLED_FLAG = 4;

export type Section = (typeof SECTIONS)[number];

/** A field, an input, a message or an event. */
export interface Item extends Member {
    readonly section: Section;
    readonly id: number;
    readonly sampled: boolean;
    readonly type: Type;
}

export interface Kind {
    readonly name: string;
    readonly id: number;
    /** How many ids from `id` on have this name. */
    readonly count: number;
    /** By index. */
    readonly fields: ReadonlyMap<number, Item>;
}

// FNV-1a.
function hashOf(bytes: Uint8Array): bigint {
    return bytes.reduce(
        (hash, byte) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n),
        0xcbf29ce484222325n,
    );
}

function repeat<T>(count: number, read: (earlier: readonly T[]) => T): T[] {
    const records: T[] = [];
    while (records.length < count) records.push(read(records));
    return records;
}

function readItem(reader: Reader, types: readonly Type[]): Item {
    const section = required(SECTIONS[reader.u8()]);
    const sampled = (reader.u8() & SAMPLED_FLAG) !== 0;
    return { section, sampled, ...readName(reader), id: reader.varint(), type: required(types[reader.varint()]) };
}

function readTables(reader: Reader): { items: Item[]; kinds: Kind[] } {
    const counts = { types: reader.varint(), items: reader.varint(), sets: reader.varint(), kinds: reader.varint() };
    const types = repeat<Type>(counts.types, (earlier) => readType(reader, earlier));
    const items = repeat(counts.items, () => readItem(reader, types));
    const sets = repeat(counts.sets, () => {
        const fields = repeat(reader.varint(), () => required(items[reader.varint()]));
        return new Map(fields.map((field) => [field.id, field]));
    });
    const kinds = repeat(counts.kinds, () => ({
        name: readName(reader).name,
        id: reader.varint(),
        count: reader.varint(),
        fields: required(sets[reader.varint()]),
    }));
    if (reader.left) throw malformedDescriptor();
    return { items, kinds };
}

/** The indices whose bytes mean something else once an entity goes from one kind to the other. */
export function retypedFields(schema: Schema | undefined, oldKind: number, newKind: number): number[] {
    if (!schema || oldKind === newKind) return [];
    const [before, after] = [oldKind, newKind].map((id) => schema.kind(id)?.fields);
    const declared = new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])]);
    return [...declared].filter((index) => before?.get(index) !== after?.get(index));
}

export class Schema {
    readonly hash: bigint;
    readonly items: readonly Item[];
    /** By ascending id. */
    readonly kinds: readonly Kind[];
    private readonly index = new Map<string, Item>();

    /** Throws ESCHEMA. */
    constructor(readonly descriptor: Uint8Array) {
        if (descriptor[0] !== SCHEMA_VERSION)
            throw new AmbitError(
                "ESCHEMA",
                `the descriptor has version ${descriptor[0]}, and this release reads version ${SCHEMA_VERSION}`,
            );
        try {
            ({ items: this.items, kinds: this.kinds } = readTables(new Reader(descriptor.subarray(1))));
        } catch {
            throw malformedDescriptor();
        }
        this.hash = hashOf(descriptor);
        for (const item of this.items) {
            this.index.set(`${item.section} ${item.name}`, item);
            if (item.section !== "field") this.index.set(`${item.section} ${item.id}`, item);
        }
    }

    /** White space is skipped. */
    static fromHex(text: string): Schema {
        return new Schema(Uint8Array.from(text.match(/\S\S/g) ?? [], (pair) => parseInt(pair, 16)));
    }

    /** By its name in snake_case, or except for a field, by its id. */
    item(section: Section, nameOrId: string | number): Item | undefined {
        return this.index.get(`${section} ${nameOrId}`);
    }

    kind(id: number): Kind | undefined {
        for (let low = 0, high = this.kinds.length; low < high;) {
            const middle = (low + high) >> 1;
            const kind = required(this.kinds[middle]);
            if (id < kind.id) high = middle;
            else if (id >= kind.id + kind.count) low = middle + 1;
            else return kind;
        }
        return undefined;
    }

    /** For tools: the name and the value of an entity's field, or undefined if it is not declared. Throws EVALUE. */
    readField(kind: number, index: number, bytes: Uint8Array): { name: string; value: unknown } | undefined {
        const field = this.kind(kind)?.fields.get(index);
        return field && { name: field.name, value: decode(field, bytes) };
    }
}
