// The time that a client draws. It is the workers' clock, estimated from payload headers, minus a delay that
// covers the jitter of the last few seconds. It runs a little slow or fast to reach that target, and steps back
// only when payloads stay too late for it, as when the workers' clock has stepped back or stalled.

/** The fractions by which drawn time may run slow and fast. */
export const MAX_SLOWDOWN = 1 / 10;
export const MAX_SPEEDUP = 1 / 20;

const SPANS = 16;
const SPAN_MS = 250;
const SETTLING_MS = 1000; // a small error closes gently, over about this long
const LEAP_MS = 500; // too far to catch up by running fast
const EARLY_MS = 400; // earlier than jitter explains
const LATE_MS = 50; // too late to wait for by running slow
const REST_MS = 1000;
const LATE_RUN_MS = 500;
const LATE_RUN_PAYLOADS = 3;
const LEVEL_SPANS = 4; // a step forward is measured from the largest offset in these, the newest spans
const FALL_MS = 10_000; // no gateway trails another by more, so the clock has stepped

export const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

// An offset is a payload's worker time minus the local time of its arrival, so a slower payload has a smaller one.
interface OffsetSpan {
    minMs: number;
    maxMs: number;
}

// Payloads in a row that came well after their time had been drawn, and are not catching up.
interface LateRun extends OffsetSpan {
    readonly firstMs: number;
    readonly beganMs: number;
    count: number;
}

function widen(span: OffsetSpan, offsetMs: number): void {
    span.minMs = Math.min(span.minMs, offsetMs);
    span.maxMs = Math.max(span.maxMs, offsetMs);
}

export class Clock {
    observations = 0;
    jitterMs = 0;
    delayMs = 0;
    advancedMs = 0;
    /** The latest time observed. */
    newestMs = 0;
    private spans: OffsetSpan[] = [];
    private span: OffsetSpan = { minMs: 0, maxMs: 0 };
    private spanBeganMs = 0;
    private quickestMs = 0;
    private rise = { totalMs: 0, lastAtMs: 0 }; // how far the largest offset has leapt up within the spans
    private late: LateRun | undefined;
    private holdMs = -Infinity; // after a step back, the drawn time stands here until it has caught up
    private targetMs = 0;
    private offsetMs = 0;

    constructor(
        private readonly periodMs: number,
        private readonly minDelayMs: number,
        readonly maxDelayMs: number,
        private readonly maxExtrapolationMs: number,
    ) {}

    /** The workers' present time, as the quickest recent payload has it. */
    get presentMs(): number {
        return this.advancedMs + this.quickestMs;
    }

    /** Whether a payload with this time would be later than all the recent ones. */
    isUnusuallyLate(workersMs: number, nowMs: number): boolean {
        return this.observations > 0 && workersMs - nowMs < this.quickestMs - this.jitterMs;
    }

    /** Returns whether the clock has stepped back. */
    observe(workersMs: number, nowMs: number): boolean {
        const drawnMs = this.advance(nowMs);
        const offsetMs = workersMs - nowMs;
        const latenessMs = this.quickestMs - offsetMs;
        const only = { minMs: offsetMs, maxMs: offsetMs };
        const fell = !this.observations || workersMs < this.newestMs - FALL_MS;
        const late = fell ? only : this.staysLate(offsetMs, nowMs);
        if (late) {
            // Entities stand where extrapolation has left them, and would be seen to go back from there.
            this.holdMs = fell ? -Infinity : Math.min(drawnMs, workersMs + this.maxExtrapolationMs);
            // A payload of the run that was much later still is a stall, and one that was much earlier is from
            // before a further step. Neither is jitter to come.
            const minMs = Math.max(late.minMs, offsetMs - EARLY_MS);
            this.restart({ minMs, maxMs: Math.min(late.maxMs, minMs + EARLY_MS) }, nowMs);
            this.offsetMs = this.targetMs;
        } else if (this.isEarly(offsetMs, nowMs) || (this.observations === 1 && latenessMs < 0)) {
            // The first payload may name a commit that was made long before it was sent.
            this.restart(only, nowMs);
            this.offsetMs = Math.max(this.offsetMs, this.targetMs);
        } else if (latenessMs <= this.maxDelayMs + LEAP_MS) {
            this.record(offsetMs, nowMs);
        }
        this.newestMs = workersMs;
        return this.observations++ > 0 && late !== undefined;
    }

    /** Returns the time to show. */
    advance(nowMs: number): number {
        const elapsedMs = clamp(nowMs - this.advancedMs, 0, SETTLING_MS);
        const errorMs = this.targetMs - this.offsetMs;
        const stepMs = (errorMs * elapsedMs) / SETTLING_MS;
        // Running slow for one stall loses less than a leap. A small step forward on top of that must not bring one.
        const leaps = errorMs > LEAP_MS + this.rise.totalMs;
        this.offsetMs += leaps ? errorMs : clamp(stepMs, -elapsedMs * MAX_SLOWDOWN, elapsedMs * MAX_SPEEDUP);
        this.advancedMs = nowMs;
        return this.observations ? Math.max(nowMs + this.offsetMs, this.holdMs) : 0;
    }

    // A backlog does not count, because each of its payloads is less late than the last.
    private staysLate(offsetMs: number, nowMs: number): OffsetSpan | undefined {
        if (offsetMs >= this.offsetMs - LATE_MS) return (this.late = undefined);
        if (!this.late || offsetMs - this.late.firstMs > 2 * LATE_MS)
            this.late = { minMs: offsetMs, maxMs: offsetMs, firstMs: offsetMs, beganMs: nowMs, count: 0 };
        widen(this.late, offsetMs);
        const stays = ++this.late.count >= LATE_RUN_PAYLOADS && nowMs - this.late.beganMs >= LATE_RUN_MS;
        return stays ? this.late : undefined;
    }

    // Steps forward add up. Taken for jitter, they would bring a jump seconds later, when the spans forget them.
    private isEarly(offsetMs: number, nowMs: number): boolean {
        const riseMs = offsetMs - Math.max(...this.spans.slice(-LEVEL_SPANS).map((span) => span.maxMs));
        if (riseMs <= LATE_MS) return false;
        const isRemembered = nowMs - this.rise.lastAtMs < SPANS * SPAN_MS;
        this.rise = { totalMs: riseMs + (isRemembered ? this.rise.totalMs : 0), lastAtMs: nowMs };
        const wouldLeap = riseMs > 2 * LATE_MS && offsetMs - this.periodMs - this.offsetMs > LEAP_MS;
        return this.rise.totalMs > EARLY_MS || wouldLeap;
    }

    private restart(offsets: OffsetSpan, nowMs: number): void {
        this.spans = [(this.span = offsets)];
        this.spanBeganMs = nowMs;
        this.late = undefined;
        this.rise.totalMs = 0;
        this.updateTarget();
    }

    // A new span begins only when a payload comes, so the estimate survives while the world is at rest.
    private record(offsetMs: number, nowMs: number): void {
        // A stall before a rest says nothing of the network after it, and would bring a jump when it is forgotten.
        if (nowMs - this.spanBeganMs >= REST_MS + this.periodMs) {
            for (const span of this.spans) span.minMs = Math.max(span.minMs, this.quickestMs - EARLY_MS);
            this.updateTarget();
            this.offsetMs = Math.max(this.offsetMs, this.targetMs);
        }
        if (nowMs - this.spanBeganMs >= SPAN_MS) {
            this.span = { minMs: offsetMs, maxMs: offsetMs };
            this.spans = [...this.spans.slice(1 - SPANS), this.span];
            this.spanBeganMs = nowMs;
        }
        widen(this.span, offsetMs);
        this.updateTarget();
    }

    // A sample must have arrived by the time that the sample before it is drawn. So the delay is the jitter, one
    // period, and a quarter of a period to spare.
    private updateTarget(): void {
        this.quickestMs = Math.max(...this.spans.map((span) => span.maxMs));
        this.jitterMs = this.quickestMs - Math.min(...this.spans.map((span) => span.minMs));
        this.delayMs = clamp(this.jitterMs + this.periodMs * 1.25, this.minDelayMs, this.maxDelayMs);
        this.targetMs = this.quickestMs - this.delayMs;
    }
}
