// The inputs of the last seconds, oldest first. Those of the last second are delivered: a gateway that acknowledges
// one may still die with it, so each new connection carries them all again. Older ones are kept for replay.
import type { Stats } from "../stats.js";
import { writeInputs, type Input } from "../wire/input.js";
import { isNewer, MAX_PENDING_INPUTS, MAX_UNAPPLIED_INPUTS, PAYLOAD_BYTES, Section } from "../wire/protocol.js";
import type { Writer } from "../wire/writer.js";

const LIFE_MS = 1000;
const REPLAY_LIFE_MS = 3000;
// A WebSocket loses nothing, but the gateway skips payloads over the upload rate. So an input is sent again if its
// ack is overdue.
const REPEAT_MS = 100;
const MAX_ACK_WAIT_MS = 900;
const SECTION_HEADER_BYTES = 3;

export interface UnappliedInput {
    readonly number: number;
    /** The time that was being drawn. */
    readonly timeNs: bigint;
    readonly data: Uint8Array;
}

interface Kept extends Input {
    /** The player's, at the time. */
    readonly avatar: bigint;
    readonly localMs: number;
    /** Undefined once it has had to wait for a connection, since its ack then measures no round trip. */
    sentMs: number | undefined;
    /** When the current connection first carried it. */
    carriedMs: number | undefined;
    /** On the current connection. */
    progress: "unsent" | "sent" | "acked";
    /** On any connection. */
    wasAcked: boolean;
    /** By the latest `control` event of its entity that the game has taken. */
    isApplied: boolean;
}

// An input for the avatar goes to whichever entity that is when the input reaches the gateway.
function isFor(input: Kept, entity: bigint, avatar: bigint): boolean {
    return input.entity ? input.entity === entity : entity === input.avatar || entity === avatar;
}

/** Inputs age on the local clock, also while the page stands still. `awakeMs` is the session's clock. */
export class Inputs {
    private readonly kept: Kept[] = [];
    /** The newest of `kept`, which have not expired. */
    private readonly recent: Kept[] = [];
    private seatTag: number | undefined;
    private repeatMs = 0;

    constructor(private readonly stats: Stats) {}

    get awaitAck(): boolean {
        return this.recent.some(({ progress }) => progress !== "acked");
    }

    add(input: Input, avatar: bigint, localMs: number, awakeMs: number): void {
        const { buffer, byteOffset, length } = input.data;
        const kept: Kept = {
            ...input,
            data: new Uint8Array(buffer, byteOffset, length).slice(),
            avatar,
            localMs,
            sentMs: awakeMs,
            carriedMs: undefined,
            progress: "unsent",
            wasAcked: false,
            isApplied: false,
        };
        if (this.kept.push(kept) > MAX_UNAPPLIED_INPUTS) this.kept.shift();
        if (this.recent.push(kept) > MAX_PENDING_INPUTS) this.expireFirst();
    }

    expire(localMs: number): void {
        while (this.recent[0] && localMs >= this.recent[0].localMs + LIFE_MS) this.expireFirst();
        while (this.kept[0] && localMs >= this.kept[0].localMs + REPLAY_LIFE_MS) this.kept.shift();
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
            input.sentMs = input.carriedMs = undefined;
        }
    }

    /** Notes an ack up to `number`. Returns the newest input that it is the first ack of. */
    confirm(number: number): { readonly sentMs: number | undefined } | undefined {
        const acked = this.recent.filter(
            (input) => input.progress !== "acked" && input.carriedMs !== undefined && !isNewer(input.number, number),
        );
        for (const input of acked) {
            input.progress = "acked";
            input.wasAcked = true;
        }
        return acked.at(-1);
    }

    /** Adds as many unsent inputs as fit. */
    fill(payload: Writer, roundTripMs: number, awakeMs: number): void {
        const unacked = this.recent.filter(({ progress }) => progress !== "acked");
        const waitMs = Math.min(REPEAT_MS + 1.25 * roundTripMs, MAX_ACK_WAIT_MS);
        if (awakeMs >= Math.max((unacked[0]?.carriedMs ?? Infinity) + waitMs, this.repeatMs)) {
            for (const input of unacked) input.progress = "unsent";
            this.repeatMs = awakeMs + REPEAT_MS;
        }
        const unsent = unacked.filter(({ progress }) => progress === "unsent");
        if (!unsent.length) return;
        const roomBytes = PAYLOAD_BYTES - payload.size - SECTION_HEADER_BYTES;
        const { body, count } = writeInputs(unsent, unsent.length < unacked.length, roomBytes);
        if (count) payload.item(Section.INPUT, body);
        for (const input of unsent.slice(0, count)) {
            input.progress = "sent";
            input.carriedMs ??= awakeMs;
        }
    }

    /**
     * A gateway that trails the previous one may report an earlier number, so an input can be unapplied again. A number
     * that this client has yet to use is from an earlier login of the player, and covers nothing.
     */
    noteApplied(entity: bigint, avatar: bigint, number: number): void {
        const isOwn = !isNewer(number, this.kept.at(-1)?.number ?? 0);
        for (const input of this.kept)
            if (isFor(input, entity, avatar)) input.isApplied = isOwn && !isNewer(input.number, number);
    }

    unapplied(entity: bigint, avatar: bigint): UnappliedInput[] {
        return this.kept
            .filter((input) => !input.isApplied && isFor(input, entity, avatar))
            .map(({ number, shownNs, data }) => ({ number, timeNs: shownNs, data: data.slice() }));
    }

    private expireFirst(): void {
        if (!this.recent.shift()?.wasAcked) this.stats.inputsExpiredTotal++;
    }
}
