// The inputs of the last second, oldest first. A gateway that acknowledges one may still die with it, so each new
// connection carries them all again.
import type { Stats } from "../stats.js";
import { isNewer, MAX_PENDING_INPUTS, PAYLOAD_BYTES, Section } from "../wire/protocol.js";
import { Writer } from "../wire/writer.js";

const LIFE_MS = 1000;
const REPEAT_MS = 100; // a WebSocket loses nothing, but the gateway skips payloads over the upload rate

export interface Input {
    readonly number: number;
    readonly entity: bigint;
    readonly shownNs: bigint;
    readonly data: Uint8Array;
}

interface Recent {
    readonly number: number;
    readonly section: Uint8Array;
    readonly expiresMs: number;
    /** Undefined once it has had to wait for a connection, since its ack then measures no round trip. */
    sentMs: number | undefined;
    /** On the current connection. */
    progress: "unsent" | "sent" | "acked";
    /** On any connection. */
    wasAcked: boolean;
}

/** Inputs age on the local clock, also while the page stands still. `awakeMs` is the session's clock. */
export class Inputs {
    private readonly recent: Recent[] = [];
    private seatTag: number | undefined;
    private dueMs = 0;

    constructor(private readonly stats: Stats) {}

    get awaitAck(): boolean {
        return this.recent.some(({ progress }) => progress !== "acked");
    }

    add({ number, entity, shownNs, data }: Input, localMs: number, awakeMs: number): void {
        const body = new Writer().u32(number).varint(entity).i64(shownNs).append(data);
        const section = new Writer().item(Section.INPUT, body).bytes;
        const expiresMs = localMs + LIFE_MS;
        this.recent.push({ number, section, expiresMs, sentMs: awakeMs, progress: "unsent", wasAcked: false });
        if (this.recent.length > MAX_PENDING_INPUTS) this.dropFirst();
        this.dueMs = 0;
    }

    expire(localMs: number): void {
        while (this.recent[0] && localMs >= this.recent[0].expiresMs) this.dropFirst();
    }

    clear(): void {
        this.expire(Infinity);
    }

    /** Inputs for an earlier seat may have reached it, so another seat gets none of them. */
    noteSeat(tag: number): void {
        if (tag !== (this.seatTag ?? tag)) this.clear();
        this.seatTag = tag;
    }

    /** For a new connection. */
    restart(): void {
        for (const input of this.recent) {
            input.progress = "unsent";
            input.sentMs = undefined;
        }
        this.dueMs = 0;
    }

    /** Notes an ack up to `number`. Returns the newest input that it is the first ack of. */
    confirm(number: number): { readonly sentMs: number | undefined } | undefined {
        const acked = this.recent.filter((input) => input.progress === "sent" && !isNewer(input.number, number));
        for (const input of acked) {
            input.progress = "acked";
            input.wasAcked = true;
        }
        return acked.at(-1);
    }

    /** Adds the unacknowledged inputs if due. If not all fit, leaves out the oldest sent ones, or else the newest. */
    fill(payload: Writer, awakeMs: number): void {
        if (awakeMs < this.dueMs) return;
        const unacked = this.recent.filter(({ progress }) => progress !== "acked");
        let size = unacked.reduce((sum, { section }) => sum + section.length, 0);
        for (const input of unacked) {
            const room = PAYLOAD_BYTES - payload.size;
            if (input.progress === "unsent" && input.section.length > room) return;
            if (input.progress === "unsent" || size <= room) payload.append(input.section);
            input.progress = "sent";
            size -= input.section.length;
        }
        this.dueMs = awakeMs + REPEAT_MS;
    }

    private dropFirst(): void {
        if (!this.recent.shift()?.wasAcked) this.stats.inputsExpiredTotal++;
    }
}
