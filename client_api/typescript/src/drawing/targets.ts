// What a shot says of the latest frame: the samples that each of its targets was drawn from.
import type { Vec3 } from "../space/vec3.js";
import { MAX_TARGET_BYTES, MAX_TARGETS } from "../wire/protocol.js";
import { writeTargets, type DrawnTarget } from "../wire/targets.js";
import type { Drawn, Sight } from "./scene.js";
import type { Track } from "./track.js";

/** The tracks and their ancestors, or undefined if they do not fit. */
function write({ number, timeMs }: Sight, drawn: readonly Drawn[]): Uint8Array | undefined {
    const targets = new Map<bigint, DrawnTarget>();
    for (const entry of drawn) {
        for (let track: Track | undefined = entry.track; track?.lastFrame === number; track = track.parent) {
            // A child that has just entered may be drawn at its root's time, before its own first sample.
            const { chord } = track;
            targets.set(track.id, { ...chord, drawnMs: Math.max(track.shownMs, chord.fromMs) });
        }
    }
    const list = writeTargets(targets, timeMs);
    return targets.size <= MAX_TARGETS && list.length <= MAX_TARGET_BYTES ? list : undefined;
}

export function nameTargets(sight: Sight, ids: readonly bigint[]): Uint8Array | undefined {
    const wanted = new Set(ids);
    return write(
        sight,
        sight.drawn.filter(({ track }) => wanted.has(track.id)),
    );
}

// An entity that has only just entered or stopped is held at a sample, but may be moving in truth.
function isMoving({ chord, resting, shownMs, lastMs, parent }: Track): boolean {
    return chord.fromMs !== chord.toMs || !resting || shownMs <= lastMs || (parent !== undefined && isMoving(parent));
}

/** The moving entities that are nearest to the camera: `count`, or as many as fit. */
export function pickTargets(
    sight: Sight,
    camera: { entity: bigint | undefined; position: Vec3 },
    count: number,
): Uint8Array {
    const { x, y, z } = camera.position;
    const distance = ({ pose: { position } }: Drawn) => Math.hypot(position.x - x, position.y - y, position.z - z);
    const nearest = sight.drawn
        .filter(({ track }) => track.id !== camera.entity && isMoving(track))
        .sort((a, b) => distance(a) - distance(b));
    for (; ; count--) {
        const list = write(sight, nearest.slice(0, count));
        if (list) return list;
    }
}
