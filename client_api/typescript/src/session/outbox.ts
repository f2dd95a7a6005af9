// The game's messages, from when the client accepts them until a worker has them or they are given up. They outlast
// connections: each new one carries all that are unconfirmed, oldest first.
import { AmbitError, errorFromWire, malformed } from "../error.js";
import type { LostMessage } from "../events.js";
import type { Stats } from "../stats.js";
import type { Replica } from "../view/replica.js";
import { ClientMessage, MAX_QUEUED_BYTES, MESSAGE_OVERHEAD_BYTES } from "../wire/protocol.js";
import type { Reader } from "../wire/reader.js";
import type { StreamSender } from "../wire/stream.js";
import { Writer } from "../wire/writer.js";

const LONGEST_REPEAT_MS = 120_000; // workers remember for five minutes what an entity has taken

interface Outgoing {
    readonly number: number;
    readonly entity: bigint;
    readonly data: Uint8Array;
    /** In which it was accepted. */
    readonly stay: number;
    /** When it was first sent, and the tag that its target had then. */
    first?: { readonly sentMs: number; readonly tag: number };
}

export class Outbox {
    private readonly unconfirmed = new Map<number, Outgoing>();
    private unsent: Outgoing[] = []; // on the current connection
    private bytes = 0;

    constructor(
        private readonly replica: Replica,
        private readonly stats: Stats,
        private readonly onSettled: (number: number, lost: LostMessage | undefined) => void,
    ) {}

    get count(): number {
        return this.unconfirmed.size;
    }

    get numbers(): number[] {
        return [...this.unconfirmed.keys()];
    }

    /** False while the outbox is full. */
    add(entity: bigint, data: Uint8Array): boolean {
        if (this.bytes + data.length + MESSAGE_OVERHEAD_BYTES > MAX_QUEUED_BYTES) return false;
        const number = ++this.stats.messagesSentTotal;
        const message = { number, entity, data: new Uint8Array(data), stay: this.replica.stay };
        this.unconfirmed.set(number, message);
        this.unsent.push(message);
        this.bytes += data.length + MESSAGE_OVERHEAD_BYTES;
        return true;
    }

    /** Writes what the current connection has not been given. Its gateway must have sent SEAT. */
    send(stream: StreamSender, nowMs: number): void {
        for (const message of this.unsent.splice(0)) {
            const { number, entity, data, first } = message;
            const error = this.obstacleTo(message, nowMs);
            if (error) {
                this.settle(message, error);
                continue;
            }
            const head = new Writer().varint(number).varint(entity);
            head.u8(this.replica.world?.serial ?? 0).varint(first?.tag ?? 0);
            stream.write(ClientMessage.MESSAGE, head.append(data));
            message.first ??= { sentMs: nowMs, tag: this.replica.tagOf(entity) };
        }
    }

    takeReceipt(body: Reader): void {
        const [number, error] = [body.varint(), body.u8()];
        const message = this.unconfirmed.get(number);
        if (!message?.first) throw malformed(`message ${number} awaits no receipt`);
        this.settle(message, error ? errorFromWire(error, "") : undefined);
    }

    /** For a new connection. A new login gives up the messages that were sent under the old one. */
    restart(isLogin: boolean): void {
        for (const message of this.unconfirmed.values())
            if (isLogin && message.first)
                this.settle(message, new AmbitError("ESEAT", "the message was sent before the player's new login"));
        this.unsent = [...this.unconfirmed.values()];
    }

    abandon(error: AmbitError): void {
        for (const message of this.unconfirmed.values()) this.settle(message, error);
        this.unsent = [];
    }

    private obstacleTo({ entity, stay, first }: Outgoing, nowMs: number): AmbitError | undefined {
        if (entity && stay !== this.replica.stay)
            return new AmbitError("ENOTFOUND", `entity ${entity} is in a world that the player has left`);
        if (entity && first && nowMs - first.sentMs > LONGEST_REPEAT_MS)
            return new AmbitError("ETIMEOUT", `the message was first sent over ${LONGEST_REPEAT_MS / 1000} s ago`);
        return undefined;
    }

    private settle({ number, entity, data }: Outgoing, error: AmbitError | undefined): void {
        this.unconfirmed.delete(number);
        this.bytes -= data.length + MESSAGE_OVERHEAD_BYTES;
        const lost = error && { number, entity, data, error };
        if (lost) {
            this.stats.messagesLostTotal++;
            this.replica.events.push({ type: "messageLost", ...lost });
        }
        this.onSettled(number, lost);
    }
}
