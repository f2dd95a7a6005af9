// How far the client has heard each source's numbered events. A source is one worker in one world. A gateway that
// takes the client over starts from these.
import { malformed } from "../error.js";
import { MAX_CURSORS } from "../wire/protocol.js";
import type { Reader } from "../wire/reader.js";
import { Writer } from "../wire/writer.js";

export class Cursors {
    // By source, in the order in which they were last named. When the map is full, the first makes room.
    private readonly cursors = new Map<bigint, { number: bigint }>();
    private named: { number: bigint } | undefined; // the one that numbered events count for

    /** Takes the body of CURSORS. */
    take(body: Reader): void {
        while (body.left) {
            const [source, number] = [body.i64(), body.bigVarint()];
            this.named = this.cursors.get(source) ?? { number };
            this.advance(number);
            this.cursors.delete(source);
            this.cursors.set(source, this.named);
            const [oldest = source] = this.cursors.keys();
            if (this.cursors.size > MAX_CURSORS) this.cursors.delete(oldest);
        }
    }

    /** Moves the cursor that was named last to a numbered event. Returns whether that event is new. */
    advance(number: bigint): boolean {
        if (!this.named) throw malformed("a numbered event came before CURSORS");
        if (number <= this.named.number) return false;
        this.named.number = number;
        return true;
    }

    /** The body of HEARD. */
    write(): Writer {
        const body = new Writer();
        for (const [source, { number }] of this.cursors) body.i64(source).varint(number);
        return body;
    }
}
