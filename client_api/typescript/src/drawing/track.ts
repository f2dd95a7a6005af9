// One entity's recent past, as a list of legs. A leg is a run of samples under one parent, without a teleport.
import { poseCompose, poseMix, type Pose, type RotationKind } from "../space/pose.js";
import type { Chord } from "../wire/targets.js";
import { clamp } from "./clock.js";
import { Samples, type Blend, type Sample } from "./samples.js";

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
    readonly leadMs?: number | undefined; // of the sample that began the leg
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

// After a loss, the entity may in truth have moved by the time of the copy that ends its rest.
function chordBetween(from: Sample, to = from): Chord {
    if (to.copiedMs !== undefined) return { fromMs: to.copiedMs, toMs: to.copiedMs, restedMs: 0 };
    return { fromMs: from.timeMs, toMs: to.timeMs, restedMs: from.timeMs - (from.copiedMs ?? from.timeMs) };
}

// The time of a copy is a guess. If the first moves after a rest were lost, the speed from it is far too high.
function extrapolates({ samples, resting }: Leg): boolean {
    return !resting && samples.count > 1 && samples.penultimate.copiedMs === undefined;
}

export class Track {
    /** The next sample starts a leg. */
    teleportDue = false;
    /** The lag, in tick periods beyond the clock's delay, that the entity's update rate needs. */
    wantedPeriods = 0;
    /** Its record expected more than a tick between samples. */
    isSlow = false;
    /** How many waits between samples have been measured. */
    waitCount = 0;

    // The scene owns these.
    kind = 0;
    familyPeriods = 0; // the largest wantedPeriods among the descendants
    carries = false; // it had a descendant in the last frame
    lagMs = 0; // how far behind the clock the track is drawn
    previousLagMs = 0;
    shownMs = 0; // the time at which the track was last drawn
    private askedMs = 0; // the time that the frame then asked for
    private carriedFrom: Sample | undefined; // if it was drawn past its last sample: the two that gave its velocity
    private carriedTo: Sample | undefined;
    starved = false; // in its last frame, the samples did not reach the time to draw
    lastFrame = 0; // 0 until it is drawn
    finished = false; // the track is in no further frame
    ending: { readonly timeMs: number; readonly noticedMs: number } | undefined; // set when the entity leaves
    predecessor: Track | undefined; // of a destroyed entity with the same id, which is drawn to its end first

    private leg: Leg;
    private kindSinceMs = -Infinity;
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
        const { resting, leadMs } = sample;
        this.leg = { samples: new Samples(sample), parent, teleported, leadMs, resting, before: this.leg };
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
        const heldMs = this.heldUntilMs(leg, sample);
        if (heldMs > lastMs) leg.samples.push({ ...leg.samples.last, timeMs: heldMs, copiedMs: lastMs });
        leg.samples.push(sample);
        leg.resting = sample.resting;
    }

    /** The time between samples that the gateway expects. It counts until a wait has been measured. */
    expect(intervalMs: number): void {
        if (this.waitCount) return;
        this.wantedPeriods = this.periodsFor(intervalMs);
        this.isSlow = this.wantedPeriods > 0;
    }

    /** Another kind's sampled fields may be of other types, so their history starts afresh. */
    setKind(kind: number, timeMs: number): void {
        if (kind !== this.kind) this.kindSinceMs = timeMs;
        this.kind = kind;
    }

    /** Keeps only the latest pose, as of an earlier time. */
    bringBack(timeMs: number): void {
        this.kindSinceMs = -Infinity;
        this.leg = {
            ...this.leg,
            samples: new Samples({ ...this.leg.samples.last, timeMs, copiedMs: timeMs }),
            before: undefined,
        };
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
        const [leg, next] = this.legsAt(timeMs);
        return next ? this.poseBetweenLegs(leg, next, timeMs, steps) : this.poseOnLeg(leg, timeMs, steps);
    }

    /** Call it when the track is drawn for `timeMs`. It notes only what later samples would hide from a shot. */
    noteDrawing(timeMs: number): void {
        const { samples } = this.leg;
        this.askedMs = timeMs;
        this.carriedTo = timeMs >= samples.last.timeMs ? samples.last : undefined;
        this.carriedFrom = this.carriedTo && (extrapolates(this.leg) ? samples.penultimate : samples.last);
    }

    /** The samples that the track was last drawn from. This follows `poseAt`. */
    get chord(): Chord {
        const timeMs = this.askedMs;
        if (this.carriedFrom) return chordBetween(this.carriedFrom, this.carriedTo);
        const [leg, next] = this.legsAt(timeMs);
        if (next && !next.teleported && timeMs > this.leftMs(leg, next))
            return { fromMs: this.leftMs(leg, next), toMs: next.samples.first.timeMs, restedMs: 0 };
        const { samples } = leg;
        const isBeyond = timeMs >= samples.last.timeMs && extrapolates(leg);
        const [from, to] = isBeyond ? [samples.penultimate, samples.last] : samples.around(timeMs);
        return chordBetween(from, to);
    }

    /** The fields that the next sample has at these indices are new, although their sizes may be the same. */
    forgetSampled(indices: readonly number[]): void {
        for (let leg: Leg | undefined = this.leg; leg && indices.length; leg = leg.before)
            leg.samples.forgetSampled(indices);
    }

    /** Values are not extrapolated. A field that is new, or of a new size, has always had its latest value. */
    blendAt(index: number, drawnMs: number): Blend | undefined {
        const timeMs = Math.max(drawnMs, this.kindSinceMs);
        const latest = this.leg.samples.last.sampled?.get(index);
        if (!latest) return undefined;
        const valueOf = ({ sampled }: Sample) => {
            const value = sampled?.get(index);
            return value?.length === latest.length ? value : latest;
        };
        const [leg, next] = this.legsAt(timeMs);
        let [from, to] = leg.samples.around(timeMs);
        if (next && !next.teleported && from === leg.samples.last) {
            to = next.samples.first;
            from = { ...from, timeMs: this.leftMs(leg, next) };
        }
        if (!to || timeMs <= from.timeMs) return { from: valueOf(from), to: valueOf(from), fraction: 0 };
        return { from: valueOf(from), to: valueOf(to), fraction: (timeMs - from.timeMs) / (to.timeMs - from.timeMs) };
    }

    // The leg that has begun by this time, or else the oldest; and the one after it.
    private legsAt(timeMs: number): [Leg, Leg | undefined] {
        let leg = this.leg;
        let next: Leg | undefined;
        for (; leg.before && timeMs < leg.samples.first.timeMs; leg = leg.before) next = leg;
        return [leg, next];
    }

    // Until when the entity stayed as the leg's last sample has it, given the next.
    private heldUntilMs({ samples: { last }, resting }: Leg, { timeMs, leadMs = this.rules.periodMs }: Sample): number {
        return resting ? Math.max(last.timeMs, timeMs - leadMs) : last.timeMs;
    }

    private noteArrival(sample: Sample, newestMs: number): void {
        const { timeMs, resting, leadMs } = sample;
        const lateMs = newestMs - timeMs;
        const hasStepped = timeMs - this.lastMs > this.rules.nowMs - this.addedMs + STEP_MS;
        // The waits so far came from a worker that was behind the others, and the lag starts afresh.
        if (this.lateMs > lateMs + CAUGHT_UP_MS) this.recentPeriods.length = this.waitCount = 0;
        else if ((!this.leg.resting || leadMs) && !resting && !hasStepped)
            this.noteWait(newestMs - this.heldUntilMs(this.leg, sample));
        this.lateMs = lateMs;
        this.addedMs = this.rules.nowMs;
    }

    // `waitMs` runs from the previous sample to the newest worker time known when this sample came. The clock's delay
    // covers 1.25 periods, and the lag must cover the rest. Whole periods keep entities of one update rate at exactly
    // the same time.
    private periodsFor(waitMs: number): number {
        return clamp(Math.ceil(waitMs / this.rules.periodMs - 1.25), 0, MAX_PERIODS);
    }

    // Taking the second largest keeps one long wait from changing the lag.
    private noteWait(waitMs: number): void {
        const periods = this.periodsFor(waitMs);
        this.recentPeriods.push(periods);
        if (this.recentPeriods.length > RECENT_WAITS) this.recentPeriods.shift();
        this.wantedPeriods = this.waitCount++ ? secondLargest(this.recentPeriods) : periods;
    }

    private poseOnLeg(leg: Leg, timeMs: number, steps: ParentSteps): TimedPose {
        const { samples, parent, resting } = leg;
        const { rotation, maxExtrapolationMs } = this.rules;
        const reachMs = samples.last.timeMs + (extrapolates(leg) ? maxExtrapolationMs : 0);
        const reachedMs = clamp(timeMs, samples.first.timeMs, reachMs);
        const pose = samples.poseAt(rotation, reachedMs);
        if (!parent || ++steps.count > MAX_PARENT_STEPS)
            return { pose, timeMs: resting ? Math.max(timeMs, reachedMs) : reachedMs };
        const parentPose = parent.poseAt(timeMs, steps);
        return { pose: poseCompose(rotation, parentPose.pose, pose), timeMs: parentPose.timeMs };
    }

    // A resting child's last sample may be old, while its parent has carried it on until the next leg began.
    private leftMs(leg: Leg, next: Leg): number {
        return this.heldUntilMs(leg, { ...next.samples.first, leadMs: next.leadMs });
    }

    // Two legs may be relative to different parents, so the pose between them is interpolated in absolute space.
    private poseBetweenLegs(leg: Leg, next: Leg, timeMs: number, steps: ParentSteps): TimedPose {
        const [leftMs, arrivedMs] = [this.leftMs(leg, next), next.samples.first.timeMs];
        if (next.teleported || timeMs <= leftMs) return this.poseOnLeg(leg, timeMs, steps);
        const from = this.poseOnLeg(leg, leftMs, steps).pose;
        const to = this.poseOnLeg(next, arrivedMs, steps).pose;
        return { pose: poseMix(this.rules.rotation, from, to, (timeMs - leftMs) / (arrivedMs - leftMs)), timeMs };
    }
}
