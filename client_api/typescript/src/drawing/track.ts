// One entity's recent past, as a list of legs. A leg is a run of samples under one parent, without a teleport.
import { poseCompose, poseMix, type Pose, type RotationKind } from "../space/pose.js";
import { clamp } from "./clock.js";
import { Samples, type Sample } from "./samples.js";

const MAX_LEGS = 64; // one more drops the oldest
const MAX_PARENT_STEPS = 256; // for one pose: the parents of old legs may form a cycle
const RECENT_WAITS = 8;
const MAX_PERIODS = 255;
const CAUGHT_UP_MS = 200; // a sample that is less late than the last by more has a corrected clock
const STEP_MS = 400; // samples that are further apart than their arrivals by more lie on two sides of a step

/** What all the tracks of a world have in common. */
export interface TrackRules {
    readonly rotation: RotationKind;
    readonly periodMs: number;
    readonly maxExtrapolationMs: number;
    /** Nothing before it will be drawn. */
    horizonMs: number;
    /** The local time of this round of samples. */
    nowMs: number;
}

/** An absolute pose, and the time that was asked for or the nearest one that the samples reach. */
export interface TimedPose {
    readonly pose: Pose;
    readonly timeMs: number;
}

interface Leg {
    readonly samples: Samples;
    readonly parent: Track | undefined;
    readonly teleported: boolean; // the entity teleported to the first sample
    resting: boolean; // the entity is at rest at the last sample
    before: Leg | undefined;
}

interface ParentSteps {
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
    /** The lag, in tick periods beyond the clock's delay, that the entity's update rate needs. */
    wantedPeriods = 0;
    /** How many waits between samples have been measured. */
    waitCount = 0;

    // The scene owns these.
    kind = 0;
    familyPeriods = 0; // the largest wantedPeriods among the descendants
    lagMs = 0; // how far behind the clock the track is drawn
    previousLagMs = 0;
    shownMs = 0; // the time at which the track was last drawn
    starved = false; // in its last frame, the samples did not reach the time to draw
    lastFrame = 0; // 0 until it is drawn
    finished = false; // the track is in no further frame
    ending: { readonly timeMs: number; readonly noticedMs: number } | undefined; // set when the entity leaves
    predecessor: Track | undefined; // of a destroyed entity with the same id, which is drawn to its end first

    private leg: Leg;
    private lateMs = 0; // how far the last sample was behind its payload's time
    private addedMs: number; // the local time at which it came
    private readonly recentPeriods: number[] = [];

    constructor(
        readonly id: bigint,
        private readonly rules: TrackRules,
        parent: Track | undefined,
        sample: Sample,
    ) {
        this.addedMs = rules.nowMs;
        const samples = new Samples(sample);
        this.leg = { samples, parent, teleported: false, resting: sample.resting, before: undefined };
    }

    get parent(): Track | undefined {
        return this.leg.parent;
    }

    get root(): Track {
        return this.leg.parent?.root ?? this;
    }

    get resting(): boolean {
        return this.leg.resting;
    }

    get lastMs(): number {
        return this.leg.samples.last.timeMs;
    }

    addLeg(parent: Track | undefined, teleported: boolean, sample: Sample): void {
        teleported ||= this.teleportDue;
        this.leg = { samples: new Samples(sample), parent, teleported, resting: sample.resting, before: this.leg };
        this.teleportDue = false;
        [this.lateMs, this.addedMs] = [0, this.rules.nowMs];
        this.dropOldLegs();
    }

    /** `newestMs` is the time in the header of the sample's payload. */
    addSample(sample: Sample, newestMs: number): void {
        const { leg, lastMs, rules } = this;
        if (this.teleportDue) {
            this.addLeg(leg.parent, true, sample);
            return;
        }
        if (sample.timeMs > lastMs) this.noteArrival(sample, Math.max(newestMs, sample.timeMs));
        leg.samples.dropBefore(rules.horizonMs);
        // An entity at rest was still in its place one tick before it moved.
        const restedMs = sample.timeMs - rules.periodMs;
        if (leg.resting && restedMs > lastMs) leg.samples.push({ ...leg.samples.last, timeMs: restedMs });
        leg.samples.push(sample);
        leg.resting = sample.resting;
    }

    /** Keeps only the latest pose, as of an earlier time. */
    bringBack(timeMs: number): void {
        this.leg = { ...this.leg, samples: new Samples({ ...this.leg.samples.last, timeMs }), before: undefined };
    }

    /** No later sample will come to correct an extrapolation. */
    stopExtrapolating(): void {
        this.leg.resting = true;
    }

    /** Drops the legs that lie before the horizon. */
    dropOldLegs(): void {
        let leg = this.leg;
        for (let count = 1; leg.before && leg.samples.first.timeMs > this.rules.horizonMs && count < MAX_LEGS; count++)
            leg = leg.before;
        leg.before = undefined;
    }

    poseAt(timeMs: number, steps: ParentSteps = { count: 0 }): TimedPose {
        let leg = this.leg;
        let next: Leg | undefined;
        for (; leg.before && timeMs < leg.samples.first.timeMs; leg = leg.before) next = leg;
        return next ? this.poseBetweenLegs(leg, next, timeMs, steps) : this.poseOnLeg(leg, timeMs, steps);
    }

    private noteArrival({ timeMs, resting }: Sample, newestMs: number): void {
        const lateMs = newestMs - timeMs;
        const hasStepped = timeMs - this.lastMs > this.rules.nowMs - this.addedMs + STEP_MS;
        // The waits so far came from a worker that was behind the others, and the lag starts afresh.
        if (this.lateMs > lateMs + CAUGHT_UP_MS) this.recentPeriods.length = this.waitCount = 0;
        else if (!this.leg.resting && !resting && !hasStepped) this.noteWait(newestMs - this.lastMs);
        this.lateMs = lateMs;
        this.addedMs = this.rules.nowMs;
    }

    // `waitMs` runs from the previous sample to the newest worker time known when this sample came. The clock's delay
    // covers 1.25 periods, and the lag must cover the rest. Whole periods keep entities of one update rate at exactly
    // the same time. Taking the second largest keeps one long wait from changing the lag.
    private noteWait(waitMs: number): void {
        const periods = clamp(Math.ceil(waitMs / this.rules.periodMs - 1.25), 0, MAX_PERIODS);
        this.recentPeriods.push(periods);
        if (this.recentPeriods.length > RECENT_WAITS) this.recentPeriods.shift();
        this.wantedPeriods = this.waitCount++ ? secondLargest(this.recentPeriods) : periods;
    }

    private poseOnLeg({ samples, parent, resting }: Leg, timeMs: number, steps: ParentSteps): TimedPose {
        const { rotation, maxExtrapolationMs } = this.rules;
        const reachMs = samples.last.timeMs + (!resting && samples.count > 1 ? maxExtrapolationMs : 0);
        const reachedMs = clamp(timeMs, samples.first.timeMs, reachMs);
        const pose = samples.poseAt(rotation, reachedMs);
        if (!parent || ++steps.count > MAX_PARENT_STEPS)
            return { pose, timeMs: resting ? Math.max(timeMs, reachedMs) : reachedMs };
        const parentPose = parent.poseAt(timeMs, steps);
        return { pose: poseCompose(rotation, parentPose.pose, pose), timeMs: parentPose.timeMs };
    }

    // Two legs may be relative to different parents, so the pose between them is interpolated in absolute space.
    private poseBetweenLegs(leg: Leg, next: Leg, timeMs: number, steps: ParentSteps): TimedPose {
        const [lastMs, arrivedMs] = [leg.samples.last.timeMs, next.samples.first.timeMs];
        // A resting child's last sample may be old, while its parent has carried it on until the next leg began.
        const leftMs = leg.resting ? Math.max(lastMs, arrivedMs - this.rules.periodMs) : lastMs;
        if (next.teleported || timeMs <= leftMs) return this.poseOnLeg(leg, timeMs, steps);
        const from = this.poseOnLeg(leg, leftMs, steps).pose;
        const to = this.poseOnLeg(next, arrivedMs, steps).pose;
        return { pose: poseMix(this.rules.rotation, from, to, (timeMs - leftMs) / (arrivedMs - leftMs)), timeMs };
    }
}
