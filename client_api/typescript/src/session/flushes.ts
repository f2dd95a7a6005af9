// The promises that wait for messages to be confirmed.
import { AmbitError } from "../error.js";

interface Flush {
    readonly lastNumber: number;
    readonly deadlineMs: number;
    readonly resolve: () => void;
    readonly reject: (error: AmbitError) => void;
    unconfirmed: number;
    /** Of the first message that was lost. */
    error?: AmbitError | undefined;
}

export class Flushes {
    private readonly waiting = new Set<Flush>();

    /** Waits for the messages up to `lastNumber`, of which `unconfirmed` are left. */
    add(lastNumber: number, unconfirmed: number, deadlineMs: number): Promise<void> {
        return new Promise((resolve, reject) => {
            if (unconfirmed) this.waiting.add({ lastNumber, unconfirmed, deadlineMs, resolve, reject });
            else resolve();
        });
    }

    noteSettled(number: number, error: AmbitError | undefined): void {
        for (const flush of this.waiting) {
            if (number > flush.lastNumber) continue;
            flush.error ??= error;
            if (--flush.unconfirmed) continue;
            this.waiting.delete(flush);
            if (flush.error) flush.reject(flush.error);
            else flush.resolve();
        }
    }

    expire(nowMs: number): void {
        for (const flush of this.waiting) {
            if (nowMs < flush.deadlineMs) continue;
            this.waiting.delete(flush);
            flush.reject(new AmbitError("ETIMEOUT", `the time is up, with ${flush.unconfirmed} unconfirmed`));
        }
    }
}
