// The two ends of a reliable stream of messages. At most STREAM_WINDOW segments are outstanding.
import { malformed } from "../error.js";
import {
    ahead16,
    MAX_STREAM_MESSAGE_BYTES,
    PAYLOAD_BYTES,
    Section,
    SEGMENT_BYTES,
    STREAM_WINDOW,
    type Item,
} from "./protocol.js";
import { Reader } from "./reader.js";
import { Writer } from "./writer.js";

const SEGMENT_OVERHEAD_BYTES = 5;
const LONGEST_HEAD_BYTES = 11;

interface Segment {
    readonly number: number;
    readonly bytes: Uint8Array;
    readonly firstSentMs: number;
    sentMs: number;
    acked: boolean;
}

/** Offsets count the stream's bytes from its start: delivered <= sent <= written. */
export class StreamSender {
    delivered = 0;
    sent = 0;
    private readonly unsent = new Writer();
    private readonly window: Segment[] = [];
    private next = 0;

    get written(): number {
        return this.sent + this.unsent.size;
    }

    write(type: number, body: Writer): void {
        this.unsent.item(type, body);
    }

    /** Adds what fits of the segments that are unanswered for `retryMs`, and then of new ones. */
    fill(payload: Writer, nowMs: number, retryMs: number): void {
        const room = () => PAYLOAD_BYTES - SEGMENT_OVERHEAD_BYTES - payload.size;
        const send = (segment: Segment) => {
            segment.sentMs = nowMs;
            payload.item(Section.SEGMENT, new Writer().u16(segment.number).append(segment.bytes));
        };
        for (const segment of this.window)
            if (!segment.acked && nowMs - segment.sentMs >= retryMs && segment.bytes.length <= room()) send(segment);
        while (this.unsent.size && this.window.length < STREAM_WINDOW && room() > 0) {
            const bytes = this.unsent.take(Math.min(room(), SEGMENT_BYTES));
            const segment = { number: this.next++, bytes, firstSentMs: nowMs, sentMs: nowMs, acked: false };
            this.window.push(segment);
            this.sent += bytes.length;
            send(segment);
        }
    }

    /** Returns when the newest segment that this acknowledges first left. The ack may be older than a repeat. */
    takeAck(body: Reader): number | undefined {
        const missing = body.u16();
        const mask = body.i64();
        if (ahead16(missing, this.next) > 0) throw malformed("it acknowledged a segment that was never sent");
        for (const segment of this.window) {
            const ahead = ahead16(segment.number, missing);
            segment.acked ||= ahead < 0 || (ahead > 0 && ((mask >> BigInt(ahead - 1)) & 1n) === 1n);
        }
        const firstOpen = this.window.findIndex((segment) => !segment.acked);
        const done = this.window.splice(0, firstOpen < 0 ? STREAM_WINDOW : firstOpen);
        for (const segment of done) this.delivered += segment.bytes.length;
        return done.at(-1)?.firstSentMs;
    }
}

export class StreamReceiver {
    ackDue = false;
    private next = 0;
    private readonly early = new Map<number, Uint8Array>();
    private readonly unread = new Writer();

    takeSegment(body: Reader): void {
        const ahead = ahead16(body.u16(), this.next);
        if (!body.left || body.left > SEGMENT_BYTES || ahead >= STREAM_WINDOW)
            throw malformed("a segment is out of bounds");
        this.ackDue = true;
        if (ahead >= 0) this.early.set(this.next + ahead, body.span());
        for (let bytes; (bytes = this.early.get(this.next)); this.early.delete(this.next++)) this.unread.append(bytes);
    }

    /** The next message, if all of it has arrived. */
    nextMessage(): Item | undefined {
        const head = this.unread.bytes.subarray(0, LONGEST_HEAD_BYTES);
        if (head.length < LONGEST_HEAD_BYTES && head.subarray(1).every((byte) => byte >= 128)) return undefined;
        const reader = new Reader(head);
        const type = reader.u8();
        const size = reader.varint();
        if (size > MAX_STREAM_MESSAGE_BYTES) throw malformed(`a message has ${size} bytes`);
        const headSize = head.length - reader.left;
        if (this.unread.size < headSize + size) return undefined;
        return { type, body: new Reader(this.unread.take(headSize + size).subarray(headSize)) };
    }

    writeAck(payload: Writer): void {
        let mask = 0n;
        for (const number of this.early.keys()) mask |= 1n << BigInt(number - this.next - 1);
        payload.item(Section.STREAM_ACK, new Writer().u16(this.next).i64(mask));
        this.ackDue = false;
    }
}
