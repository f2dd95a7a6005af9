// The counts by cell that the client holds for its foci. Those from an earlier connection stay, as stale ones, until
// the new gateway replaces them or says that the view is complete.
import { malformed } from "../error.js";
import type { EventQueue } from "../events.js";
import type { Box } from "../space/vec3.js";
import { cellBounds, readCountsHead, readCountRows, type CountCells } from "../wire/counts.js";
import { MAX_COUNTS, MAX_FOCI } from "../wire/protocol.js";
import type { Reader } from "../wire/reader.js";

/** How many entities of one kind are in one cell of a focus. */
export interface Count {
    /** Absolute. On a planar grid it runs from -Infinity to Infinity on y. */
    readonly cell: Box;
    /** Never 0. */
    readonly count: number;
    readonly kind: number;
    /** The focus's place in the client's list, or with `fromWorker` in the worker's. */
    readonly focus: number;
    readonly fromWorker: boolean;
}

interface FocusCounts {
    readonly cells: CountCells;
    readonly rows: Map<bigint, Count>; // by place and kind
    isStale: boolean;
}

export class Counts {
    private readonly foci = new Map<number, FocusCounts>();
    private listed: readonly Count[] | undefined;

    constructor(private readonly events: EventQueue) {}

    list(): readonly Count[] {
        return (this.listed ??= [...this.foci.values()].flatMap(({ rows }) => [...rows.values()]));
    }

    /** Takes the body of a COUNTS. */
    take(body: Reader): void {
        const head = readCountsHead(body);
        if (head.form === "ended") {
            this.close(head.focus);
            return;
        }
        const rows = readCountRows(body);
        const old = this.foci.get(head.focus);
        const held = head.form === "whole" ? { cells: head.cells, rows: new Map(), isStale: false } : old;
        if (!held || held.isStale) throw malformed("counts change before they have come");
        const hadRows = old?.rows.size;
        const [focus, fromWorker] = [head.focus % MAX_FOCI, head.focus >= MAX_FOCI];
        for (const { place, kind, count } of rows) {
            const key = (place << 16n) | BigInt(kind);
            if (count) held.rows.set(key, { cell: cellBounds(held.cells, place), count, kind, focus, fromWorker });
            else held.rows.delete(key);
        }
        if (held.rows.size > MAX_COUNTS) throw malformed(`a focus has more than ${MAX_COUNTS} counts`);
        this.foci.set(head.focus, held);
        if (hadRows || held.rows.size) this.tellOfChange();
    }

    markStale(): void {
        for (const held of this.foci.values()) held.isStale = true;
    }

    dropStale(): void {
        for (const [focus, { isStale }] of this.foci) if (isStale) this.close(focus);
    }

    private close(focus: number): void {
        if (this.foci.get(focus)?.rows.size) this.tellOfChange();
        this.foci.delete(focus);
    }

    private tellOfChange(): void {
        this.listed = undefined;
        this.events.push({ type: "counts" });
    }
}
