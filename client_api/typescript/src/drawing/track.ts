// One entity's recent past, as legs: runs of samples under one parent with no teleport among them.
import { poseCompose, poseMix, type Pose, type RotationKind } from "../space/pose.js";
import { clamp } from "./clock.js";
import { Samples, type Sample } from "./samples.js";

const MAX_LEGS = 64; // one more drops the oldest
const MAX_VISITS = 256; // to legs, for one pose: old legs may name parents in a circle
const RECENT_WAITS = 8;
const MAX_PERIODS = 255;

/** What all the tracks of a world have in common. */
export interface TrackRules {
    readonly rotation: RotationKind;
    readonly periodMs: number;
    readonly maxExtrapolationMs: number;
    /** Nothing before it will be drawn. */
    horizonMs: number;
}

/** An absolute pose, and the time that was asked for or the nearest one that the samples reach. */
export interface Placing {
    readonly pose: Pose;
    readonly timeMs: number;
}

interface Leg {
    readonly samples: Samples;
    readonly parent: Track | undefined;
    readonly teleported: boolean; // to its first sample
    resting: boolean; // at its last
    before: Leg | undefined;
}

interface Visits {
    count: number;
}

function secondLargest(values: readonly number[]): number {
    let [largest, second] = [0, 0];
    for (const value of values) {
        second = Math.max(second, Math.min(value, largest));
        largest = Math.max(largest, value);
    }
    return second;
}

export class Track {
    /** The next sample starts a leg. */
    teleportDue = false;
    /** The delay that its rate asks for, beyond the clock's. */
    wantedPeriods = 0;
    /** Between samples, so far. */
    waits = 0;

    // The scene's.
    kind = 0;
    familyPeriods = 0; // the most that a descendant asks for
    lagMs = 0; // behind the clock
    previousLagMs = 0;
    shownMs = 0;
    held = false; // in its last frame, for want of a sample
    lastFrame = 0; // 0 until it is drawn
    finished = false; // gone from frames too
    ending: { readonly timeMs: number; readonly noticedMs: number } | undefined; // it is gone from the view
    predecessor: Track | undefined; // had the same id, and is still being drawn

    private leg: Leg;
    private readonly recentPeriods: number[] = [];

    constructor(
        readonly id: bigint,
        private readonly rules: TrackRules,
        parent: Track | undefined,
        sample: Sample,
    ) {
        const samples = new Samples(sample);
        this.leg = { samples, parent, teleported: false, resting: sample.resting, before: undefined };
    }

    get parent(): Track | undefined {
        return this.leg.parent;
    }

    get root(): Track {
        return this.leg.parent?.root ?? this;
    }

    get lastMs(): number {
        return this.leg.samples.last.timeMs;
    }

    /** Starts a leg. */
    turn(parent: Track | undefined, teleported: boolean, sample: Sample): void {
        teleported ||= this.teleportDue;
        this.leg = { samples: new Samples(sample), parent, teleported, resting: sample.resting, before: this.leg };
        this.teleportDue = false;
        this.forget();
    }

    /** `newestMs` is the newest time that the sample's payload knew of. */
    move(sample: Sample, newestMs: number): void {
        const { leg, lastMs, rules } = this;
        if (this.teleportDue) {
            this.turn(leg.parent, true, sample);
            return;
        }
        if (!leg.resting && !sample.resting && sample.timeMs > lastMs)
            this.noteWait(Math.max(newestMs, sample.timeMs) - lastMs);
        leg.samples.forget(rules.horizonMs);
        // An entity at rest was still in its place one tick before it moved.
        const restedMs = sample.timeMs - rules.periodMs;
        if (leg.resting && restedMs > lastMs) leg.samples.push({ ...leg.samples.last, timeMs: restedMs });
        leg.samples.push(sample);
        leg.resting = sample.resting;
    }

    /** No later sample will come to correct an extrapolation. */
    halt(): void {
        this.leg.resting = true;
    }

    /** Drops the legs that lie before the horizon. */
    forget(): void {
        let leg = this.leg;
        for (let count = 1; leg.before && leg.samples.first.timeMs > this.rules.horizonMs && count < MAX_LEGS; count++)
            leg = leg.before;
        leg.before = undefined;
    }

    place(timeMs: number, visits: Visits = { count: 0 }): Placing {
        let leg = this.leg;
        let next: Leg | undefined;
        for (; leg.before && timeMs < leg.samples.first.timeMs; leg = leg.before) next = leg;
        return next ? this.placeBetween(leg, next, timeMs, visits) : this.placeOn(leg, timeMs, visits);
    }

    // The wait is from the sample before to the newest time known when this one came; the clock's delay covers
    // a period and a quarter of it. Whole periods keep entities of one rate at exactly one time, and the second
    // largest keeps one long wait from changing the pace.
    private noteWait(waitMs: number): void {
        const periods = clamp(Math.ceil(waitMs / this.rules.periodMs - 1.25), 0, MAX_PERIODS);
        this.recentPeriods.push(periods);
        if (this.recentPeriods.length > RECENT_WAITS) this.recentPeriods.shift();
        this.wantedPeriods = this.waits++ ? secondLargest(this.recentPeriods) : periods;
    }

    private placeOn({ samples, parent, resting }: Leg, timeMs: number, visits: Visits): Placing {
        const { rotation, maxExtrapolationMs } = this.rules;
        const reachMs = samples.last.timeMs + (!resting && samples.count > 1 ? maxExtrapolationMs : 0);
        const reachedMs = clamp(timeMs, samples.first.timeMs, reachMs);
        const pose = samples.poseAt(rotation, reachedMs);
        if (!parent || ++visits.count > MAX_VISITS)
            return { pose, timeMs: resting ? Math.max(timeMs, reachedMs) : reachedMs };
        const carrier = parent.place(timeMs, visits);
        return { pose: poseCompose(rotation, carrier.pose, pose), timeMs: carrier.timeMs };
    }

    // Two parents' spaces have nothing in common, so the step from one to the other is made in absolute space.
    private placeBetween(leg: Leg, next: Leg, timeMs: number, visits: Visits): Placing {
        const [lastMs, arrivedMs] = [leg.samples.last.timeMs, next.samples.first.timeMs];
        // Its local pose may be old; its parent has moved it since.
        const leftMs = leg.resting ? Math.max(lastMs, arrivedMs - this.rules.periodMs) : lastMs;
        if (next.teleported || timeMs <= leftMs) return this.placeOn(leg, timeMs, visits);
        const from = this.placeOn(leg, leftMs, visits).pose;
        const to = this.placeOn(next, arrivedMs, visits).pose;
        return { pose: poseMix(this.rules.rotation, from, to, (timeMs - leftMs) / (arrivedMs - leftMs)), timeMs };
    }
}
