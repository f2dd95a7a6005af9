// One connection to one gateway: its transport, the two reliable streams and acks.
import { clamp } from "../drawing/clock.js";
import { AmbitError, errorFromWire } from "../error.js";
import type { Stats } from "../stats.js";
import type { Foci } from "../view/foci.js";
import { writeHello, type Hello } from "../wire/messages.js";
import { MoveCause, ClientMessage, Section, type Item } from "../wire/protocol.js";
import type { Reader } from "../wire/reader.js";
import { StreamReceiver, StreamSender } from "../wire/stream.js";
import { Writer } from "../wire/writer.js";
import { Acks } from "./acks.js";
import type { Transport } from "./transport.js";
import type { Inputs } from "./inputs.js";

const MAX_PAYLOADS_PER_FLUSH = 8;
const MIN_RETRY_MS = 200;
const MAX_RETRY_MS = 1000;

export class Connection {
    readonly incoming = new StreamReceiver();
    readonly acks = new Acks();
    readonly outgoing = new StreamSender();
    /** The session's, from the first SEAT on. */
    inputs: Inputs | undefined;
    /** Its gateway has sent SEAT since its latest WORLD. */
    hasSeat = false;
    /** Its gateway has sent a copy of the search's token, and the search has taken it. */
    hasPassedOn = false;
    askedToMove = false;
    moveCause: number = MoveCause.DRAIN;
    /** From the latest URLS, which goes with the RESUME_TOKEN behind it. */
    poolUrls: readonly string[] = [];
    private sentFoci = { version: 0, jump: 0, end: 0, sentMs: 0 };
    private roundTripMs = 0;
    private unansweredSinceMs = Infinity;

    constructor(
        readonly transport: Transport,
        private readonly stats: Stats,
        hello: Hello,
        public heardMs: number,
    ) {
        this.outgoing.write(ClientMessage.HELLO, writeHello(hello));
    }

    takeMoveOn(body: Reader): void {
        this.askedToMove = true;
        this.moveCause = body.left ? Math.min(body.u8(), MoveCause.PLACEMENT) : MoveCause.DRAIN;
    }

    get mayStay(): boolean {
        return this.moveCause !== MoveCause.DRAIN;
    }

    /** Takes STREAM_ACK, INPUT_ACK and CLOSE, and skips other types. */
    takeSection({ type, body }: Item, nowMs: number): void {
        if (type === Section.STREAM_ACK) {
            const sentMs = this.outgoing.takeAck(body);
            if (sentMs !== undefined) this.noteAnswer(sentMs, nowMs);
        } else if (type === Section.INPUT_ACK) {
            const input = this.inputs?.confirm(body.u32());
            if (input) this.noteAnswer(input.sentMs, nowMs);
        } else if (type === Section.CLOSE) {
            const number = body.u8();
            this.transport.error ??= number ? errorFromWire(number, body.text()) : new AmbitError("ESHUTDOWN");
        }
    }

    askForResumeToken(): void {
        this.outgoing.write(ClientMessage.RENEW, new Writer());
    }

    /** Queues FOCI if that is due: at once after a jump, and otherwise once a period. */
    queueFoci(foci: Foci, periodMs: number, nowMs: number): void {
        const { outgoing, sentFoci: last } = this;
        if (this.transport.stage !== "admitted" || last.version === foci.version || outgoing.sent < last.end) return;
        if (last.jump === foci.jump && nowMs < last.sentMs + periodMs) return;
        outgoing.write(ClientMessage.FOCI, foci.write());
        this.sentFoci = { version: foci.version, jump: foci.jump, end: outgoing.written, sentMs: nowMs };
    }

    /** Sends what is due, as one WebSocket message. */
    flush(nowMs: number, acknowledging: boolean): void {
        const message = new Writer();
        for (let count = 0; count < MAX_PAYLOADS_PER_FLUSH && this.transport.canSend; count++) {
            const payload = this.nextPayload(nowMs, acknowledging);
            if (!payload.size) break;
            message.u16(payload.size).append(payload.bytes);
        }
        if (message.size) this.transport.send(message.bytes);
        this.stats.bytesSentTotal += message.size;
        const awaitsAnswer = this.inputs?.awaitAck === true || this.outgoing.delivered < this.outgoing.sent;
        this.unansweredSinceMs = awaitsAnswer ? Math.min(this.unansweredSinceMs, nowMs) : Infinity;
    }

    /** Whether either direction shows no life. An ack takes a round trip, so it gets twice as long. */
    isStalled(silenceMs: number, nowMs: number): boolean {
        return nowMs - this.heardMs >= silenceMs || nowMs - this.unansweredSinceMs >= 2 * silenceMs;
    }

    private nextPayload(nowMs: number, acknowledging: boolean): Writer {
        const payload = new Writer();
        if (acknowledging && (this.acks.isDue(nowMs) || this.incoming.ackDue)) {
            this.acks.write(payload, nowMs);
            if (this.incoming.ackDue) this.incoming.writeAck(payload);
        }
        this.inputs?.fill(payload, this.roundTripMs, nowMs);
        this.outgoing.fill(payload, nowMs, clamp(2 * this.roundTripMs, MIN_RETRY_MS, MAX_RETRY_MS));
        return payload;
    }

    private noteAnswer(sentMs: number | undefined, nowMs: number): void {
        this.unansweredSinceMs = Infinity;
        if (sentMs === undefined) return;
        this.roundTripMs += (nowMs - sentMs - this.roundTripMs) / (this.roundTripMs ? 8 : 1);
        this.stats.roundTripS = this.roundTripMs / 1000;
    }
}
