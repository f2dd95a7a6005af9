// Fields as they arrive: listed in an entity record, or in a message, whole or as a patch, and perhaps in parts.
import { malformed } from "../error.js";
import type { EventQueue } from "../events.js";
import { retypedFields, type Schema } from "../schema/schema.js";
import { applyPatch, changedSpan, type ChangedValue } from "../wire/patch.js";
import { FIELD_IS_PATCH, MAX_FIELD_BYTES, MAX_FIELDS } from "../wire/protocol.js";
import type { Reader } from "../wire/reader.js";
import { Writer } from "../wire/writer.js";
import type { HeldEntity } from "./entity.js";

export class FieldReceiver {
    private partial: { entity: HeldEntity; tag: number; size: number; parts: Writer } | undefined;

    constructor(
        private readonly events: EventQueue,
        private readonly schema: Schema | undefined,
    ) {}

    /** Removes the fields that another kind gives another meaning. Except across a resume, the gateway does that. */
    retype(entity: HeldEntity, kind: number): void {
        for (const index of retypedFields(this.schema, entity.kind, kind))
            if (entity.fields.has(index)) this.change(entity, index);
    }

    /** With `replace`, the entity loses the fields that are not listed. */
    takeList(entity: HeldEntity, listed: ReadonlyMap<number, Uint8Array>, replace: boolean): void {
        for (const [index, value] of listed) this.set(entity, index, value);
        if (replace) for (const index of entity.fields.keys()) if (!listed.has(index)) this.change(entity, index);
    }

    /** A FIELD message, after its handle. */
    takeMessage(entity: HeldEntity, body: Reader): void {
        const tag = body.u8(); // the index, and whether this is a patch
        const size = body.varint() - 1;
        const offset = body.varint();
        if ((size < 0 ? tag : tag % FIELD_IS_PATCH) >= MAX_FIELDS) throw malformed("a field's index is out of range");
        if (size < 0) this.change(entity, tag);
        else if (size > MAX_FIELD_BYTES || offset + body.left > size) throw malformed("a field overruns its size");
        else if (body.left === size) this.takeWhole(entity, tag, body.span());
        else this.takePart(entity, tag, size, offset, body.span());
    }

    private takePart(entity: HeldEntity, tag: number, size: number, offset: number, bytes: Uint8Array): void {
        if (offset === 0) this.partial = { entity, tag, size, parts: new Writer() };
        const { partial } = this;
        if (partial?.entity !== entity || partial.tag !== tag || partial.size !== size || partial.parts.size !== offset)
            throw malformed("a part of a field is out of turn");
        if (partial.parts.append(bytes).size < size) return;
        this.partial = undefined;
        this.takeWhole(entity, tag, partial.parts.bytes);
    }

    private takeWhole(entity: HeldEntity, tag: number, bytes: Uint8Array): void {
        if (tag < FIELD_IS_PATCH) this.set(entity, tag, bytes);
        else this.patch(entity, tag - FIELD_IS_PATCH, bytes);
    }

    private set(entity: HeldEntity, index: number, value: Uint8Array): void {
        const old = entity.fields.get(index);
        const span = old ? changedSpan(old, value) : { offset: 0, size: value.length, oldSize: 0 };
        if (!old || span.size || span.oldSize) this.change(entity, index, { data: value.slice(), changes: [span] });
    }

    private patch(entity: HeldEntity, index: number, patch: Uint8Array): void {
        const base = entity.fields.get(index);
        if (!base) throw malformed("a patch is for a field that does not exist");
        const value = applyPatch(base, patch);
        if (value) this.change(entity, index, value);
    }

    /** Without a value, the field goes. */
    private change(entity: HeldEntity, index: number, value?: ChangedValue): void {
        if (!value && !entity.fields.has(index)) return;
        this.events.earlier.keepField(entity.id, index, entity.fields.get(index));
        if (value) entity.fields.set(index, value.data);
        else entity.fields.delete(index);
        this.events.push({
            type: "field",
            entity: entity.id,
            kind: entity.kind,
            index,
            data: value?.data,
            changes: value?.changes ?? [],
        });
    }
}
