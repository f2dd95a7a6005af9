// What a client tells its application, and the queue in which the events wait.
import type { AmbitError } from "./error.js";
import type { Pose } from "./space/pose.js";
import { Earlier } from "./view/earlier.js";
import type { FieldChange } from "./wire/patch.js";

/** `missing`: the entity was gone after a resume, for a reason that the client missed. */
export type LeaveCause = "destroyed" | "outOfRange" | "hidden" | "occluded" | "missing" | "worldChanged";

export interface EntityState {
    entity: bigint;
    /** Or 0n. */
    parent: bigint;
    kind: number;
    flags: number;
    timeNs: bigint;
    /** Relative to the parent, if there is one. */
    pose: Pose;
}

/** A message that the client has given up on. It may or may not have arrived. */
export interface LostMessage {
    readonly number: number;
    readonly entity: bigint;
    readonly data: Uint8Array;
    /**
     * ENOTFOUND: its entity is gone or not in view. ESEAT: its seat has ended. ETIMEOUT: its worker is lost, or
     * `close` ran out of time. EVALUE: the worker's schema does not allow it, and a `notice` says why.
     * Or the error that closed the client.
     */
    readonly error: AmbitError;
}

export type ClientEvent =
    /** Connected, or moved to another world. */
    | { type: "world"; name: string }
    | { type: "seat"; avatar: bigint }
    /** Its `field` events follow. */
    | ({ type: "enter" } & EntityState)
    /** An entity has at most one unread update, with its latest state. A change of parent gets its own. */
    | ({ type: "update" } & EntityState)
    | ({ type: "leave"; cause: LeaveCause } & EntityState)
    /** `kind` is the entity's. Without data, the field is gone. Outside `changes`, which are in order, the bytes are as before. */
    | {
          type: "field";
          entity: bigint;
          kind: number;
          index: number;
          data: Uint8Array | undefined;
          changes: readonly FieldChange[];
      }
    /** The game's own. `entity` may be 0n. Its handler reads `field` and `entity` as of this event. */
    | { type: "event"; entity: bigint; kind: number; timeNs: bigint; data: Uint8Array }
    /** A tick's last payload has arrived. Only the newest unread one is kept. */
    | { type: "snapshot"; tick: number; timeNs: bigint }
    | { type: "viewComplete" }
    | { type: "viewIncomplete" }
    /** Something was refused or cut down. */
    | { type: "notice"; error: AmbitError }
    /** The last input applied, and the exact pose. Only an entity's newest unread one is kept. */
    | { type: "control"; entity: bigint; input: number; timeNs: bigint; pose: Pose }
    /** On another connection. `unconfirmedMessages` is 0, since a resume loses no message. */
    | { type: "resumed"; unconfirmedMessages: number }
    /** Answer with `setToken`. */
    | { type: "needToken"; error: AmbitError }
    | ({ type: "messageLost" } & LostMessage)
    /** Reliable events may have been missed: the client was away for too long, or has logged in anew. */
    | { type: "eventsMissed" }
    /** What `counts` gives has changed. Only the newest unread one is kept. */
    | { type: "counts" }
    /** The last event. It has no error after `close`. */
    | { type: "closed"; error: AmbitError | undefined };

export type EventType = ClientEvent["type"];

/** In the order of their numbers in ambit/client.h. */
export const EVENT_TYPES: readonly EventType[] = [
    "world",
    "seat",
    "enter",
    "update",
    "leave",
    "field",
    "event",
    "snapshot",
    "viewComplete",
    "viewIncomplete",
    "notice",
    "control",
    "resumed",
    "needToken",
    "closed",
    "messageLost",
    "eventsMissed",
    "counts",
];

/** An event's place in the queue. It is empty once the event has been read or superseded. */
export interface Slot {
    event: ClientEvent | undefined;
}

const MAX_BYTES = 16 * 2 ** 20;
const SPARE_SLOTS = 256;

const bytesOf = (event: ClientEvent): number => ("data" in event ? (event.data?.length ?? 0) : 0);

// Events with the same key supersede each other.
function keyOf(event: ClientEvent): bigint | string | undefined {
    if (event.type === "control") return event.entity;
    return event.type === "snapshot" || event.type === "counts" ? event.type : undefined;
}

export class EventQueue {
    readonly earlier = new Earlier();
    count = 0;
    private hasEnded = false;
    private bytes = 0;
    private slots: Slot[] = [];
    private read = 0;
    private readonly newest = new Map<bigint | string, Slot>();

    constructor(
        private readonly limit: number,
        private readonly ignored: ReadonlySet<EventType>,
    ) {}

    /** A full queue still takes events; it is for the caller to stop their source. */
    get isFull(): boolean {
        return !this.hasEnded && (this.count >= this.limit || this.bytes + this.earlier.bytes >= MAX_BYTES);
    }

    wants(type: EventType): boolean {
        return !this.hasEnded && !this.ignored.has(type);
    }

    push(event: ClientEvent): Slot | undefined {
        if (!this.wants(event.type)) return undefined;
        const slot = { event };
        const key = keyOf(event);
        if (key !== undefined) {
            this.empty(this.newest.get(key));
            this.newest.set(key, slot);
        }
        if (this.slots.length > 2 * this.count + SPARE_SLOTS) this.compact();
        this.slots.push(slot);
        this.count++;
        this.bytes += bytesOf(event);
        if (event.type === "event") this.earlier.noteQueued();
        return slot;
    }

    /** Queues `closed`, and takes no event after it. */
    end(error: AmbitError | undefined): void {
        this.push({ type: "closed", error });
        this.hasEnded = true;
    }

    next(): ClientEvent | undefined {
        this.earlier.endHandler();
        while (this.read < this.slots.length) {
            const event = this.empty(this.slots[this.read++]);
            if (event?.type === "event") this.earlier.beginHandler();
            if (event) return event;
        }
        return undefined;
    }

    private empty(slot: Slot | undefined): ClientEvent | undefined {
        const event = slot?.event;
        if (!event) return undefined;
        slot.event = undefined;
        this.count--;
        this.bytes -= bytesOf(event);
        const key = keyOf(event);
        if (key !== undefined) this.newest.delete(key);
        return event;
    }

    private compact(): void {
        this.slots = this.slots.filter((slot) => slot.event);
        this.read = 0;
    }
}
