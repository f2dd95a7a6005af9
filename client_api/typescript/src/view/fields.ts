// Fields as they arrive: listed in an entity record, whole in a message, or in parts.
import { malformed } from "../error.js";
import type { EventQueue } from "../events.js";
import { readFieldIndex } from "../wire/messages.js";
import { MAX_FIELD_BYTES } from "../wire/protocol.js";
import type { Reader } from "../wire/reader.js";
import { Writer } from "../wire/writer.js";
import type { HeldEntity } from "./entity.js";

function areEqual(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
    return a && b ? a.length === b.length && a.every((byte, at) => byte === b[at]) : a === b;
}

export class FieldReceiver {
    private partial: { entity: HeldEntity; index: number; size: number; parts: Writer } | undefined;

    constructor(private readonly events: EventQueue) {}

    /** With `replace`, the entity loses the fields that are not listed. */
    takeList(entity: HeldEntity, listed: ReadonlyMap<number, Uint8Array>, replace: boolean): void {
        for (const [index, value] of listed) this.set(entity, index, value);
        if (replace) for (const index of entity.fields.keys()) if (!listed.has(index)) this.set(entity, index);
    }

    /** A FIELD message, after its handle. */
    takeMessage(entity: HeldEntity, body: Reader): void {
        const index = readFieldIndex(body);
        const size = body.varint() - 1;
        const offset = body.varint();
        if (size < 0) this.set(entity, index);
        else if (size > MAX_FIELD_BYTES || offset + body.left > size) throw malformed("a field overruns its size");
        else if (body.left === size) this.set(entity, index, body.span());
        else this.takePart(entity, index, size, offset, body.span());
    }

    private takePart(entity: HeldEntity, index: number, size: number, offset: number, bytes: Uint8Array): void {
        if (offset === 0) this.partial = { entity, index, size, parts: new Writer() };
        const { partial } = this;
        if (
            partial?.entity !== entity ||
            partial.index !== index ||
            partial.size !== size ||
            partial.parts.size !== offset
        )
            throw malformed("a part of a field is out of turn");
        if (partial.parts.append(bytes).size < size) return;
        this.partial = undefined;
        this.set(entity, index, partial.parts.bytes);
    }

    private set(entity: HeldEntity, index: number, value?: Uint8Array): void {
        if (areEqual(entity.fields.get(index), value)) return;
        this.events.earlier.keepField(entity.id, index, entity.fields.get(index));
        const data = value?.slice();
        if (data) entity.fields.set(index, data);
        else entity.fields.delete(index);
        this.events.push({ type: "field", entity: entity.id, index, data });
    }
}
