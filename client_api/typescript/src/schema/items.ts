// The typed fields, inputs, messages and events that generated code makes. Each is the codec and then a raw call of
// the client, or the other way round. A call throws ESCHEMA if the client has another schema, and EVALUE for a value
// that the schema does not allow.
import type { Client } from "../client.js";
import type { Blend } from "../drawing/samples.js";
import { AmbitError } from "../error.js";
import type { ClientEvent, EventType } from "../events.js";
import { decode } from "./decode.js";
import { encode } from "./encode.js";
import { mix } from "./mix.js";
import type { Item, Schema, Section } from "./schema.js";
import { wholeBytes, type Type } from "./types.js";

export interface Vec2 {
    readonly x: number;
    readonly y: number;
}

export type EventOf<Name extends EventType> = Extract<ClientEvent, { type: Name }>;

/** What names a part of a value: an element's index, or a member and, for one with elements, perhaps an index. */
export type PartOf<T> = T extends readonly unknown[] | Map<unknown, unknown>
    ? [index: number]
    : [member: keyof T & string, index?: number];

function itemOf(schema: Schema, event: ClientEvent): Item | undefined {
    if (event.type === "field") return schema.kind(event.kind)?.fields.get(event.index);
    return event.type === "event" ? schema.item("event", event.kind) : undefined;
}

/** Bytes that a worker has set with a raw call may be no value. */
function decodeIfValid(item: Item, bytes: Uint8Array | undefined): unknown {
    try {
        return bytes && decode(item, bytes);
    } catch (error) {
        if (error instanceof AmbitError) return undefined;
        throw error;
    }
}

abstract class Declared {
    /** For raw calls: a field's index, an event's kind, or the first byte of an input or a message. */
    readonly id: number;
    readonly item: Item;

    constructor(
        readonly schema: Schema,
        section: Section,
        name: string,
    ) {
        const item = schema.item(section, name);
        if (!item) throw new AmbitError("ESCHEMA", `the schema has no ${section} ${name}`);
        this.item = item;
        this.id = item.id;
    }

    protected check(client: Client): void {
        if (client.schema?.hash !== this.schema.hash)
            throw new AmbitError(
                "ESCHEMA",
                "set the client's option `schema` to the one that this code was generated from",
            );
    }
}

abstract class AnyField<T> extends Declared {
    constructor(schema: Schema, name: string) {
        super(schema, "field", name);
    }

    /** The latest value, or undefined if the entity is not in view or lacks the field. */
    get(client: Client, entity: bigint): T | undefined {
        return this.isOf(client, client.entity(entity)?.kind)
            ? (decodeIfValid(this.item, client.field(entity, this.id)) as T)
            : undefined;
    }

    /** Another kind may have another field at this index. */
    protected isOf(client: Client, kind: number | undefined): boolean {
        this.check(client);
        return this.schema.kind(kind ?? -1)?.fields.get(this.id) === this.item;
    }
}

type Span = readonly [start: number, end: number];

/** The bytes that hold a part, and those that hold the count of the innermost list or map around it. */
function findPart(
    whole: Type,
    path: readonly (string | number | undefined)[],
): { span: Span; count?: Span } | undefined {
    let [type, start] = [whole, 0];
    let count: Span | undefined;
    for (const step of path.filter((each) => each !== undefined)) {
        const place = typeof step === "number" ? step : type.members.findIndex(({ key }) => key === step);
        const part = type.parts[type.form === "struct" ? place : 0];
        if (!part || !(place >= 0 && place < type.count)) return undefined;
        if (type.bits) count = [start, (start += wholeBytes(type.bits))];
        if (type.form === "struct") start += type.parts.slice(0, place).reduce((sum, each) => sum + each.fixedBytes, 0);
        else start += place * part.fixedBytes;
        type = part;
    }
    return { span: [start, start + type.fixedBytes], count };
}

// A part has a fixed place, so bytes that an insertion or a removal has moved count as changed.
function touches({ changes, data }: EventOf<"field">, [start, end]: Span): boolean {
    let [shift, settled] = [0, 0];
    for (const { offset, size, oldSize } of changes) {
        if (start < offset + size && end > (shift ? settled : offset)) return true;
        settled = offset + size;
        shift += size - oldSize;
    }
    return !data || (shift !== 0 && start < data.length - Math.min(shift, 0) && end > settled);
}

export class Field<T> extends AnyField<T> {
    /** The new value, if the event gives this field one. */
    read(event: ClientEvent): T | undefined {
        const isOwn = event.type === "field" && itemOf(this.schema, event) === this.item;
        return isOwn ? (decodeIfValid(this.item, event.data) as T) : undefined;
    }

    /** Whether the event may have changed that part of this field. A map's entries count in their order. */
    changed(event: ClientEvent, ...path: PartOf<T>): boolean {
        if (event.type !== "field" || itemOf(this.schema, event) !== this.item) return false;
        const part = findPart(this.item.type, path);
        if (!part || touches(event, part.span)) return part !== undefined;
        // An element of zeros may take the place of unused room, which changes only the count.
        const bytes = event.data?.subarray(...part.span) ?? [];
        return part.count !== undefined && touches(event, part.count) && bytes.length > 0 && !bytes.some(Boolean);
    }
}

export class SampledField<T> extends AnyField<T> {
    /** The value at the time at which the latest frame drew the entity. */
    draw(client: Client, entity: bigint): T | undefined {
        const blend = this.isOf(client, client.drawnKind(entity)) ? client.drawField(entity, this.id) : undefined;
        return blend && this.mix(blend);
    }

    mix(blend: Blend): T | undefined {
        const { item } = this;
        const { fraction } = blend;
        const from = decodeIfValid(item, fraction >= 1 ? blend.to : blend.from);
        if (from === undefined || !(fraction > 0 && fraction < 1)) return from as T | undefined;
        const to = decodeIfValid(item, blend.to);
        return to === undefined ? undefined : (mix(item.type, from, to, fraction) as T);
    }
}

abstract class Sent<T> extends Declared {
    encode(value: T): Uint8Array {
        return encode(this.item, value);
    }

    /** The value as the worker gets it, or undefined for the bytes of something else. */
    decode(bytes: Uint8Array): T | undefined {
        return decodeIfValid(this.item, bytes) as T | undefined;
    }
}

export class Input<T> extends Sent<T> {
    constructor(schema: Schema, name: string) {
        super(schema, "input", name);
    }

    /** As the client's `sendInput`. */
    send(client: Client, value: T, entity = 0n): number | undefined {
        this.check(client);
        return client.sendInput(this.encode(value), entity);
    }

    /** As the client's `sendShot`. */
    shoot(client: Client, value: T, targets?: readonly bigint[] | number, entity = 0n): number | undefined {
        this.check(client);
        return client.sendShot(this.encode(value), targets, entity);
    }
}

export class Message<T> extends Sent<T> {
    constructor(schema: Schema, name: string) {
        super(schema, "message", name);
    }

    /** As the client's `sendMessage`. */
    send(client: Client, value: T, entity = 0n): boolean {
        this.check(client);
        return client.sendMessage(this.encode(value), entity);
    }
}

export class GameEvent<T> extends Declared {
    constructor(schema: Schema, name: string) {
        super(schema, "event", name);
    }

    /** Undefined for any other event. */
    read(event: ClientEvent): T | undefined {
        return event.type === "event" && event.kind === this.id
            ? (decodeIfValid(this.item, event.data) as T)
            : undefined;
    }
}

/** Calls `onName` for an event, or `onNameChanged` for a field. False if there is no such handler. */
export function dispatch(schema: Schema, event: ClientEvent, handlers: object): boolean {
    const item = itemOf(schema, event);
    if (!item || item.sampled || !("data" in event)) return false;
    const name = `on${item.key.replace(/^./, (letter) => letter.toUpperCase())}${item.section === "field" ? "Changed" : ""}`;
    const handler = (handlers as Record<string, ((value: unknown, event: ClientEvent) => void) | undefined>)[name];
    const value = handler && decodeIfValid(item, event.data);
    if (!handler || (event.data && value === undefined)) return false;
    handler.call(handlers, value, event);
    return true;
}
