// A patch turns one value of a field, its base, into another.
import { malformed } from "../error.js";
import { MAX_CHANGES, MAX_FIELD_BYTES } from "./protocol.js";
import { Reader } from "./reader.js";

/**
 * A part of a field's value that has changed: `size` bytes at `offset` of the new value stand where `oldSize` bytes
 * stood. The sizes differ for an insertion or a removal, which moves the bytes behind it.
 */
export interface FieldChange {
    readonly offset: number;
    readonly size: number;
    readonly oldSize: number;
}

export interface ChangedValue {
    readonly data: Uint8Array;
    readonly changes: readonly FieldChange[];
}

/** Undefined if the patch only writes the bytes that are there. The base stays as it is, since a game may keep it. */
export function applyPatch(base: Uint8Array, patch: Uint8Array): ChangedValue | undefined {
    const reader = new Reader(patch);
    const changes: FieldChange[] = [];
    const pieces: Uint8Array[] = [];
    let [baseAt, offset, isIdle] = [0, 0, true];
    while (reader.left) {
        const [kept, head] = [reader.varint(), reader.varint()];
        const size = Math.floor(head / 2);
        const oldSize = head % 2 ? reader.varint() : size;
        const [bytes, start] = [reader.span(size), baseAt + kept];
        if (start + oldSize > base.length || changes.length === MAX_CHANGES)
            throw malformed("a patch does not fit its field");
        isIdle &&= size === oldSize && bytes.every((byte, at) => byte === base[start + at]);
        pieces.push(base.subarray(baseAt, start), bytes);
        changes.push({ offset: offset + kept, size, oldSize });
        baseAt = start + oldSize;
        offset += kept + size;
    }
    if (isIdle) return undefined;
    const size = offset + base.length - baseAt;
    if (size > MAX_FIELD_BYTES) throw malformed("a patch makes its field too large");
    const data = new Uint8Array(size);
    let at = 0;
    for (const piece of [...pieces, base.subarray(baseAt)]) {
        data.set(piece, at);
        at += piece.length;
    }
    return { data, changes };
}

/** The one change that spans all differences. */
export function changedSpan(old: Uint8Array, value: Uint8Array): FieldChange {
    let [offset, oldEnd, end] = [0, old.length, value.length];
    while (offset < Math.min(oldEnd, end) && old[offset] === value[offset]) offset++;
    for (; offset < Math.min(oldEnd, end) && old[oldEnd - 1] === value[end - 1]; end--) oldEnd--;
    return { offset, size: end - offset, oldSize: oldEnd - offset };
}
