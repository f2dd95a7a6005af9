// A bad network between a client and its WebSockets. TCP loses and reorders nothing, and the gateway relies on that.
// So a lost message is sent again, and every message behind it waits.
import type { SimulatedNetwork } from "../options.js";

/** In one direction of one socket. With one more, the oldest arrives early. */
const MAX_DELAYED_MESSAGES = 4096;
// The message after a lost one shows the gap, and the report of the gap takes a round trip.
const GAP_NOTICED_MS = 50;
// SYN, its answer, and the request for the upgrade.
const TRIPS_TO_OPEN = 3;

type Direction = "up" | "down";

interface Delayed {
    readonly arrive: () => void;
    readonly draw: () => number;
    tripsLeft: number;
    /** When its current trip ends, or a lost one is repeated. */
    dueMs: number;
}

function mix32(value: number): number {
    const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return (twice ^ (twice >>> 16)) >>> 0;
}

/** The conditions and the random numbers, which all of a client's sockets share. */
export class Network {
    private counts = { up: 0, down: 0 };

    constructor(public conditions: Required<SimulatedNetwork>) {}

    get isPerfect(): boolean {
        const { roundTripS, jitterS, loss } = this.conditions;
        return !roundTripS && !jitterS && !loss;
    }

    /** Only another seed starts the random numbers again. */
    configure(conditions: Required<SimulatedNetwork>): void {
        if (conditions.seed !== this.conditions.seed) this.counts = { up: 0, down: 0 };
        this.conditions = conditions;
    }

    /** Numbers from 0 up to 1. Each message has its own, so the fate of the nth depends on the seed alone. */
    drawsOfNextMessage(direction: Direction): () => number {
        let state = mix32(mix32(this.conditions.seed) + 2 * ++this.counts[direction] + Number(direction === "up"));
        return () => mix32((state = (state + 0x9e3779b9) >>> 0)) / 2 ** 32;
    }
}

/** One direction of one socket. */
export class DelayLine {
    private readonly queue: Delayed[] = [];
    private timer: ReturnType<typeof setTimeout> | undefined;

    constructor(
        private readonly network: Network,
        private readonly direction: Direction,
    ) {}

    /** Calls `arrive` when the message has crossed the network. */
    carry(arrive: () => void, trips = 1): void {
        if (this.network.isPerfect && !this.queue.length) {
            arrive();
            return;
        }
        const draw = this.network.drawsOfNextMessage(this.direction);
        const message = { arrive, draw, tripsLeft: trips, dueMs: performance.now() };
        this.travel(message);
        this.queue.push(message);
        if (this.queue.length > MAX_DELAYED_MESSAGES) this.queue.shift()?.arrive();
        this.release(); // a hidden tab's timers hardly run
    }

    carryOpening(open: () => void): void {
        this.carry(open, TRIPS_TO_OPEN);
    }

    /** Empties the line, and returns the `arrive` of each message that was under way. */
    clear(): (() => void)[] {
        clearTimeout(this.timer);
        return this.queue.splice(0).map(({ arrive }) => arrive);
    }

    private travel(message: Delayed): void {
        const { roundTripS, jitterS, loss } = this.network.conditions;
        if (message.draw() < loss) {
            message.dueMs += 1000 * roundTripS + GAP_NOTICED_MS;
        } else {
            message.dueMs += 1000 * (roundTripS / 2 + message.draw() * jitterS);
            message.tripsLeft--;
        }
    }

    private release(): void {
        const nowMs = performance.now();
        for (let first; (first = this.queue[0]) && first.dueMs <= nowMs;) {
            if (first.tripsLeft) this.travel(first);
            else this.queue.shift()?.arrive();
        }
        clearTimeout(this.timer);
        const [next] = this.queue;
        if (next) this.timer = setTimeout(this.release.bind(this), Math.ceil(next.dueMs - nowMs));
    }
}
