// The time that a client shows: the workers' clock as payloads reveal it, held back by enough to cover the
// jitter of the last few seconds. It runs a little slow or fast to get there, and steps back only when the
// workers' clock has.

/** Shown time runs at most this much slow, and this much fast. */
export const SLOWEST_SHARE = 1 / 10;
export const FASTEST_SHARE = 1 / 20;

const SPANS = 16;
const SPAN_MS = 250;
const SETTLING_MS = 1000; // a small error closes gently, over about this long
const LEAP_MS = 500; // too far to catch up by running fast
const FAR_BEHIND_TO_BELIEVE = 3;

export const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

// An offset is the workers' time minus the local time, so a later payload has a smaller one.
interface OffsetSpan {
    leastMs: number;
    mostMs: number;
}

export class Clock {
    observations = 0;
    jitterMs = 0;
    delayMs = 0;
    advancedMs = 0;
    private spans: OffsetSpan[] = [];
    private span: OffsetSpan = { leastMs: 0, mostMs: 0 };
    private spanBeganMs = 0;
    private quickestMs = 0;
    private farBehind = 0; // observations in a row
    private targetMs = 0;
    private offsetMs = 0;

    constructor(
        private readonly periodMs: number,
        private readonly minDelayMs: number,
        readonly maxDelayMs: number,
    ) {}

    /** Whether a payload with this time would be later than all the recent ones. */
    isUnusuallyLate(workersMs: number, nowMs: number): boolean {
        return this.observations > 0 && workersMs - nowMs < this.quickestMs - this.jitterMs;
    }

    observe(workersMs: number, nowMs: number): void {
        this.advance(nowMs);
        const offsetMs = workersMs - nowMs;
        const latenessMs = this.quickestMs - offsetMs;
        const farMs = this.maxDelayMs + LEAP_MS;
        if (!this.observations || (latenessMs > farMs && ++this.farBehind >= FAR_BEHIND_TO_BELIEVE)) {
            this.restart(offsetMs, nowMs);
            this.offsetMs = this.targetMs;
        } else if (latenessMs < -farMs || (this.observations === 1 && latenessMs < 0)) {
            // The first payload may name a commit that was made long before it was sent.
            this.restart(offsetMs, nowMs);
            this.offsetMs = Math.max(this.offsetMs, this.targetMs);
        } else if (latenessMs <= farMs) {
            this.record(offsetMs, nowMs);
        }
        this.observations++;
    }

    /** Returns the time to show. */
    advance(nowMs: number): number {
        const elapsedMs = clamp(nowMs - this.advancedMs, 0, SETTLING_MS);
        const errorMs = this.targetMs - this.offsetMs;
        const stepMs = (errorMs * elapsedMs) / SETTLING_MS;
        this.offsetMs +=
            errorMs > LEAP_MS ? errorMs : clamp(stepMs, -elapsedMs * SLOWEST_SHARE, elapsedMs * FASTEST_SHARE);
        this.advancedMs = nowMs;
        return this.observations ? nowMs + this.offsetMs : 0;
    }

    private restart(offsetMs: number, nowMs: number): void {
        this.spans = [];
        this.record(offsetMs, nowMs);
    }

    // Spans turn over only while payloads come, so a world at rest does not make the clock forget.
    private record(offsetMs: number, nowMs: number): void {
        if (!this.spans.length || nowMs - this.spanBeganMs >= SPAN_MS) {
            this.span = { leastMs: offsetMs, mostMs: offsetMs };
            this.spans = [...this.spans.slice(1 - SPANS), this.span];
            this.spanBeganMs = nowMs;
        }
        this.span.leastMs = Math.min(this.span.leastMs, offsetMs);
        this.span.mostMs = Math.max(this.span.mostMs, offsetMs);
        this.farBehind = 0;
        this.aim();
    }

    // The next sample must have arrived when the one before it is shown: a period, a quarter to spare, and jitter.
    private aim(): void {
        this.quickestMs = Math.max(...this.spans.map((span) => span.mostMs));
        this.jitterMs = this.quickestMs - Math.min(...this.spans.map((span) => span.leastMs));
        this.delayMs = clamp(this.jitterMs + this.periodMs * 1.25, this.minDelayMs, this.maxDelayMs);
        this.targetMs = this.quickestMs - this.delayMs;
    }
}
