// How a client drew the targets of a shot. Targets that were drawn alike form a group, and share their times.
import { Writer } from "./writer.js";

const STEPS_PER_MS = 40;
const MAX_STEPS = 2 ** 30 - 1;

/** The two samples that an entity was mixed from. They are the same if it was held at one. */
export interface Chord {
    readonly fromMs: number;
    readonly toMs: number;
    /** For an entity that leaves rest: the first sample repeats one from this much earlier. */
    readonly restedMs: number;
}

export interface DrawnTarget extends Chord {
    readonly drawnMs: number;
}

/** `shownMs` is the input's time. */
export function writeTargets(targets: ReadonlyMap<bigint, DrawnTarget>, shownMs: number): Uint8Array {
    const before = (timeMs: number) =>
        Math.min(Math.max(Math.round((shownMs - timeMs) * STEPS_PER_MS), -MAX_STEPS), MAX_STEPS);
    const groups = new Map<string, { lag: number; from: number; to: number; rested: number; ids: bigint[] }>();
    for (const [id, { drawnMs, fromMs, toMs, restedMs }] of targets) {
        const times = {
            lag: before(drawnMs),
            from: before(fromMs),
            to: before(toMs),
            rested: before(shownMs - restedMs),
        };
        const key = Object.values(times).join();
        groups.set(key, { ...times, ids: [...(groups.get(key)?.ids ?? []), id] });
    }
    const list = new Writer();
    let previous = 0n;
    for (const { lag, from, to, rested, ids } of groups.values()) {
        list.svarint(lag)
            .svarint(from - lag)
            .varint(from - to)
            .varint(2 * ids.length + Math.sign(rested));
        if (rested) list.varint(rested);
        for (const id of ids) {
            list.svarint(id - previous);
            previous = id;
        }
    }
    return list.bytes;
}
