// How far behind the clock each track is drawn. A family is drawn at one time, and a lag changes so
// gradually that speeds stay steady.
import { clamp, FASTEST_SHARE, SLOWEST_SHARE } from "./clock.js";
import type { Track } from "./track.js";

export interface Step {
    /** The clock's time for this frame. */
    readonly timeMs: number;
    /** Since the last frame, on the local clock; and how much more than that the shown time has moved. */
    readonly elapsedMs: number;
    readonly gainedMs: number;
    readonly periodMs: number;
    readonly maxLagMs: number;
}

interface Leeway {
    readonly growMs: number;
    readonly shrinkMs: number;
}

function paceRoot(track: Track, step: Step, leeway: Leeway): void {
    const wantedMs = Math.min(Math.max(track.wantedPeriods, track.familyPeriods) * step.periodMs, step.maxLagMs);
    // One that stood waiting for a sample goes on from where it stands.
    const growMs = Math.max(leeway.growMs, track.held ? step.timeMs - track.shownMs - track.lagMs : 0);
    track.previousLagMs = track.lagMs;
    // The first wait may have been the enter's fault. Making up for that slowly would keep the entity apart from
    // its companions for seconds.
    const startsAfresh = !track.lastFrame || (track.waits === 2 && wantedMs < track.lagMs);
    track.lagMs = startsAfresh ? wantedMs : track.lagMs + clamp(wantedMs - track.lagMs, -leeway.shrinkMs, growMs);
    track.familyPeriods = 0;
}

// A child has its root's time. One that has just got on comes to it gradually.
function paceChild(track: Track, leeway: Leeway): void {
    const { root } = track;
    const apartMs = track.lastFrame ? track.lagMs - (root.lastFrame ? root.previousLagMs : root.lagMs) : 0;
    track.lagMs = root.lagMs + (apartMs - clamp(apartMs, -leeway.growMs, leeway.shrinkMs));
    root.familyPeriods = Math.max(root.familyPeriods, track.wantedPeriods);
}

export function paceTracks(tracks: readonly Track[], step: Step): void {
    const leeway = {
        growMs: Math.max(step.elapsedMs * SLOWEST_SHARE + Math.min(step.gainedMs, 0), 0),
        shrinkMs: Math.max(step.elapsedMs * FASTEST_SHARE - Math.max(step.gainedMs, 0), 0),
    };
    for (const track of tracks) if (!track.parent) paceRoot(track, step, leeway);
    for (const track of tracks) if (track.parent) paceChild(track, leeway);
}
