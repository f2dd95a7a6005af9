// How far behind the clock each track is drawn. A family is drawn at one time, and a lag changes so
// gradually that speeds stay steady.
import { clamp, MAX_SPEEDUP, MAX_SLOWDOWN } from "./clock.js";
import type { Track } from "./track.js";

export interface Step {
    /** The clock's time for this frame. */
    readonly timeMs: number;
    /** Since the last frame, on the local clock. */
    readonly elapsedMs: number;
    /** How much further than `elapsedMs` the drawn time has moved. */
    readonly gainedMs: number;
    readonly periodMs: number;
    readonly maxLagMs: number;
}

interface LagLimits {
    readonly growMs: number;
    readonly shrinkMs: number;
}

function updateRootLag(track: Track, step: Step, limits: LagLimits): void {
    const wantedMs = Math.min(Math.max(track.wantedPeriods, track.familyPeriods) * step.periodMs, step.maxLagMs);
    // A track that stood waiting for a sample goes on from where it stands, however much lag that adds. One at
    // rest can wait unseen.
    const stands = track.starved || (track.resting && !track.carries && track.shownMs >= track.lastMs);
    const growMs = Math.max(limits.growMs, stands ? step.timeMs - track.shownMs - track.lagMs : 0);
    track.previousLagMs = track.lagMs;
    // The first wait may be long only because the enter came late. If the second shows that, the lag drops at once:
    // shrinking slowly would keep the entity behind its neighbours for seconds. For a slow entity, a small difference is
    // only jitter.
    const usualMs = track.isSlow ? wantedMs * 1.5 + step.periodMs : wantedMs;
    const startsAfresh = !track.lastFrame || (track.waitCount === 2 && usualMs < track.lagMs);
    track.lagMs = startsAfresh ? wantedMs : track.lagMs + clamp(wantedMs - track.lagMs, -limits.shrinkMs, growMs);
    track.familyPeriods = 0;
    track.carries = false;
}

// A child is drawn at its root's time. A child that has just been attached reaches that time gradually.
function updateChildLag(track: Track, limits: LagLimits): void {
    const { root } = track;
    const apartMs = track.lastFrame ? track.lagMs - (root.lastFrame ? root.previousLagMs : root.lagMs) : 0;
    track.lagMs = Math.max(root.lagMs + (apartMs - clamp(apartMs, -limits.growMs, limits.shrinkMs)), 0);
    root.carries = true;
    root.familyPeriods = Math.max(root.familyPeriods, track.wantedPeriods);
}

export function updateLags(tracks: readonly Track[], step: Step): void {
    const limits = {
        growMs: Math.max(step.elapsedMs * MAX_SLOWDOWN + Math.min(step.gainedMs, 0), 0),
        shrinkMs: Math.max(step.elapsedMs * MAX_SPEEDUP - Math.max(step.gainedMs, 0), 0),
    };
    for (const track of tracks) if (!track.parent) updateRootLag(track, step, limits);
    for (const track of tracks) if (track.parent) updateChildLag(track, limits);
}
