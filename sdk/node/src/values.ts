// The items of generated code, as the library knows them: by a key, and with values in its memory layout.
import { AmbitError, type SampledField, type Schema } from "ambit-client";
import { layoutOf, Mismatch, sequence, type Layout } from "./layout.js";
import type { Rewound } from "./types.js";

type Item = Schema["items"][number];

/** A field, an input, a message or an event of generated code. */
export interface Declared {
    readonly schema: Schema;
    readonly item: Item;
}

const PLACE_BITS = 0xffffn;

export class Binding {
    readonly handlerName: string;
    private readonly layout: Layout;

    constructor(
        readonly key: bigint,
        private readonly item: Item,
    ) {
        this.handlerName = `on${item.key.replace(/^./, (letter) => letter.toUpperCase())}`;
        this.layout = layoutOf(item.type);
    }

    write(value: unknown): Uint8Array {
        return this.writeAs(this.layout, value);
    }

    writeMany(values: unknown, count: number): Uint8Array {
        return this.writeAs(sequence(this.layout, count), values);
    }

    /** Undefined unless `fill` returns true. */
    read(fill: (memory: Uint8Array) => boolean): unknown {
        const buffer = new ArrayBuffer(this.layout.size);
        return fill(new Uint8Array(buffer)) ? this.layout.read(new DataView(buffer), 0) : undefined;
    }

    private writeAs(layout: Layout, value: unknown): Uint8Array {
        const buffer = new ArrayBuffer(layout.size);
        try {
            layout.write(new DataView(buffer), 0, value);
        } catch (error) {
            if (!(error instanceof Mismatch)) throw error;
            const { section, name } = this.item;
            throw new AmbitError("EVALUE", `the ${section} ${name}${error.path} must be ${error.message}`);
        }
        return new Uint8Array(buffer);
    }
}

const bindings = new WeakMap<Item, Binding>();

function bind(schema: Schema, item: Item): Binding {
    let binding = bindings.get(item);
    if (!binding) {
        const key = (schema.hash & ~PLACE_BITS) | BigInt(schema.items.indexOf(item) + 1);
        bindings.set(item, (binding = new Binding(key, item)));
    }
    return binding;
}

export function bindingOf(declared: Partial<Declared> | undefined, ...sections: Item["section"][]): Binding {
    if (declared?.schema && declared.item && sections.includes(declared.item.section))
        return bind(declared.schema, declared.item);
    const lists = sections.map((section) => `\`${section}s\``).join(" or ");
    throw new AmbitError("EINVAL", `the first argument must be one of the ${lists} of generated code`);
}

/** Undefined for a key of another schema. */
export function bindingOfKey(schema: Schema, key: bigint): Binding | undefined {
    const item = schema.items[Number(key & PLACE_BITS) - 1];
    const binding = item && bind(schema, item);
    return binding?.key === key ? binding : undefined;
}

/** A sampled field as the player drew it, or undefined if the entity had none. */
export function rewoundValue<T>(field: SampledField<T>, { kind, sampled }: Rewound): T | undefined {
    const blend = field.schema.kind(kind)?.fields.get(field.id) === field.item ? sampled[field.id] : undefined;
    return blend && field.mix(blend);
}
