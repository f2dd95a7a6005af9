// What a client draws in one world: a track for each entity of the view, and for each destroyed one until it
// has been drawn to its end. Its times are milliseconds since the first time that it heard of, because a
// double cannot hold nanoseconds since 1970.
import type { Settings } from "../options.js";
import type { Pose, RotationKind } from "../space/pose.js";
import type { Sampled } from "../wire/sampled.js";
import { Clock } from "./clock.js";
import { updateLags } from "./lag.js";
import type { Blend, Sample } from "./samples.js";
import { Track, type TrackRules } from "./track.js";

const NS_PER_MS = 1e6;
const CLEANUP_INTERVAL_MS = 250;
const FRAME_LIFE_MS = 250;
const PAUSE_MS = 250;
const CATCH_UP_MS = 500;
const UNDRAWN_GRACE_MS = 1000;
const FUTURE_MS = 250;

export interface PoseState {
    readonly pose: Pose;
    readonly timeNs: bigint;
    readonly resting: boolean;
    readonly sampled?: Sampled | undefined;
    readonly leadMs?: number | undefined;
}

export interface Drawn {
    readonly track: Track;
    readonly pose: Pose;
}

export interface Sight {
    readonly number: number;
    readonly timeMs: number;
    readonly drawn: readonly Drawn[];
}

export class Scene {
    readonly clock: Clock;
    private readonly rules: TrackRules;
    private tracks: Track[] = [];
    private readonly destroyed = new Map<bigint, Track>(); // by id, the newest track of a destroyed entity
    private epochNs = 0n;
    private converted = { timeNs: 0n, timeMs: 0 }; // a tick's poses mostly share one time
    private longestLagMs = 0;
    private cleanedMs = 0;
    private pausedMs = -Infinity;
    private frame = { number: 0, timeMs: 0, localMs: -Infinity, drawn: [] as Drawn[] };

    constructor(settings: Settings, rotation: RotationKind, periodMs: number) {
        const maxExtrapolationMs = settings.maxExtrapolationS * 1000;
        this.clock = new Clock(periodMs, settings.minDelayS * 1000, settings.maxDelayS * 1000, maxExtrapolationMs);
        this.rules = { rotation, periodMs, maxExtrapolationMs, horizonMs: -Infinity, nowMs: 0 };
    }

    toMs(timeNs: bigint): number {
        if (timeNs !== this.converted.timeNs) {
            this.epochNs ||= timeNs;
            this.converted = { timeNs, timeMs: timeNs ? Number(timeNs - this.epochNs) / NS_PER_MS : 0 };
        }
        return this.converted.timeMs;
    }

    toNs(timeMs: number): bigint {
        return this.epochNs + BigInt(Math.round(timeMs * NS_PER_MS));
    }

    sampleOf({ pose, timeNs, resting, sampled, leadMs }: PoseState): Sample {
        return { timeMs: this.toMs(timeNs), pose, resting, sampled, leadMs };
    }

    add(id: bigint, parent: Track | undefined, state: PoseState): Track {
        const track = new Track(id, this.rules, parent, this.sampleOf(state));
        track.predecessor = this.destroyed.get(id);
        this.tracks.push(track);
        return track;
    }

    remove(track: Track, destroyed: boolean, timeNs: bigint): void {
        const timeMs = timeNs ? Math.max(this.toMs(timeNs), track.lastMs) : track.lastMs;
        track.ending = { timeMs, noticedMs: this.clock.advancedMs };
        track.finished = !destroyed;
        if (!destroyed) return;
        track.stopExtrapolating();
        this.destroyed.set(track.id, track);
    }

    /** Call it before each round of new samples: it moves the horizon, before which samples may be dropped. */
    advance(nowMs: number): void {
        const timeMs = this.advanceClock(nowMs);
        this.rules.nowMs = nowMs;
        // A shot names the samples that the last frame was drawn from.
        const neededMs = Math.min(timeMs - 2 * this.rules.periodMs, this.sight(nowMs)?.timeMs ?? Infinity);
        if (this.clock.observations) this.rules.horizonMs = neededMs - this.longestLagMs;
        if (nowMs - this.cleanedMs >= CLEANUP_INTERVAL_MS) this.freeUnused(nowMs);
    }

    /** Returns whether the drawn time has stepped back. */
    observe(workersNs: bigint, nowMs: number): boolean {
        const workersMs = this.toMs(workersNs);
        // Payloads that lay waiting while the page was frozen or busy tell nothing of the network.
        if (nowMs - this.pausedMs <= CATCH_UP_MS && this.clock.isUnusuallyLate(workersMs, nowMs)) return false;
        const stepsBack = this.clock.observe(workersMs, nowMs);
        if (stepsBack) for (const track of this.tracks) this.bringBack(track);
        return stepsBack;
    }

    /** Whether a time is so far ahead of the workers' that it must date from before a step back. */
    isFuture(timeMs: number): boolean {
        return this.clock.observations > 0 && timeMs > this.clock.presentMs + FUTURE_MS;
    }

    /** The last frame, if it is recent enough to be what the player sees. */
    sight(nowMs: number): Sight | undefined {
        return nowMs - this.frame.localMs <= FRAME_LIFE_MS ? this.frame : undefined;
    }

    /** The last frame's time or, for an application that is not drawing, the time that a frame would have. */
    shownNs(nowMs: number): bigint {
        const timeMs = this.sight(nowMs)?.timeMs ?? this.advanceClock(nowMs);
        return this.clock.observations ? this.toNs(timeMs) : 0n;
    }

    /** Every track that is due, with its absolute pose; its `shownMs` is the time of that pose. */
    draw(nowMs: number): Drawn[] {
        const { clock, frame: last } = this;
        const timeMs = this.advanceClock(nowMs);
        const elapsedMs = last.number ? nowMs - last.localMs : 0;
        const gainedMs = timeMs - last.timeMs - elapsedMs;
        const maxLagMs = clock.maxDelayMs - clock.delayMs;
        updateLags(this.tracks, { timeMs, elapsedMs, gainedMs, periodMs: this.rules.periodMs, maxLagMs });
        this.frame = { number: last.number + 1, timeMs, localMs: nowMs, drawn: [] };
        this.longestLagMs = 0;
        const { drawn } = this.frame;
        for (const track of this.tracks) if (this.isDue(track)) drawn.push({ track, pose: this.drawTrack(track) });
        return drawn;
    }

    /** A sampled field where the last frame drew this id, or its latest value if no frame has. `track` is that of the id in the view. */
    blend(id: bigint, track: Track | undefined, index: number): Blend | undefined {
        const drawn = this.drawnTrack(id, track);
        return drawn ? drawn.blendAt(index, drawn.shownMs) : track?.blendAt(index, track.lastMs);
    }

    /** The track that the last frame drew under this id. */
    drawnTrack(id: bigint, track: Track | undefined): Track | undefined {
        let drawn = track ?? this.destroyed.get(id);
        while (drawn && (!drawn.lastFrame || drawn.lastFrame !== this.frame.number)) drawn = drawn.predecessor;
        return drawn;
    }

    // Pauses in quick succession do not count, so an application that is always slow gets a longer delay.
    private advanceClock(nowMs: number): number {
        if (nowMs - this.clock.advancedMs > PAUSE_MS && nowMs - this.pausedMs > 2 * CATCH_UP_MS) this.pausedMs = nowMs;
        return this.clock.advance(nowMs);
    }

    // An id is in a frame once, so a new entity waits until the destroyed one that had its id is finished.
    private isDue({ finished, predecessor }: Track): boolean {
        return !finished && (!predecessor || (predecessor.finished && predecessor.lastFrame !== this.frame.number));
    }

    private drawTrack(track: Track): Pose {
        // Before the workers have given a time, there is only the latest state to show.
        let timeMs = this.clock.observations ? this.frame.timeMs - track.lagMs : track.lastMs;
        if (track.ending && timeMs >= track.ending.timeMs) {
            timeMs = track.ending.timeMs;
            track.finished = true;
        }
        const drawn = track.poseAt(timeMs);
        track.shownMs = drawn.timeMs;
        track.noteDrawing(timeMs);
        track.starved = drawn.timeMs !== timeMs;
        track.lastFrame = this.frame.number;
        this.longestLagMs = Math.max(this.longestLagMs, track.lagMs);
        return drawn.pose;
    }

    private bringBack(track: Track): void {
        const { newestMs } = this.clock;
        if (this.isFuture(track.lastMs)) track.bringBack(newestMs);
        if (track.ending && this.isFuture(track.ending.timeMs))
            track.ending = { ...track.ending, timeMs: Math.max(newestMs, track.lastMs) };
    }

    private freeUnused(nowMs: number): void {
        for (const track of this.tracks) {
            // The reliable stream may bring a time from before a step back long after the step.
            if (this.clock.observations > 1 || track.resting) this.bringBack(track);
            track.dropOldLegs();
            // An application that has stopped drawing would keep the tracks of destroyed entities for ever.
            if (track.ending && nowMs - track.ending.noticedMs > this.clock.maxDelayMs + UNDRAWN_GRACE_MS)
                track.finished = true;
            if (track.predecessor?.finished) track.predecessor = undefined;
            if (track.finished && this.destroyed.get(track.id) === track) this.destroyed.delete(track.id);
        }
        this.tracks = this.tracks.filter((track) => !track.finished);
        this.cleanedMs = nowMs;
    }
}
