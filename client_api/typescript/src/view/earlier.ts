// What the view held at the game's events that are still to be handled. The view runs ahead of the queue of events,
// so a field that changes, or an entity that leaves, behind such an event is kept here for its handler.
import type { RotationKind } from "../space/pose.js";
import { MAX_FIELDS } from "../wire/protocol.js";
import type { Entity, HeldEntity } from "./entity.js";

const OVERHEAD_BYTES = 128; // about what keeping a value costs, beside a field's data

// A value as it was before its first change behind one event.
interface Kept<Value> {
    readonly value: Value;
    readonly bytes: number;
    /** The value that was kept under the same key for a later event. */
    later?: Kept<Value>;
}

// Events are numbered in the order of the queue, and are released in that order.
class Values<Key, Value> {
    bytes = 0;
    private readonly chains = new Map<Key, { oldest: Kept<Value>; newest: Kept<Value> }>();
    private readonly keysByEvent = new Map<number, Set<Key>>();

    keep(event: number, key: Key, value: Value, dataBytes: number): void {
        const keys = this.keysByEvent.get(event) ?? new Set();
        if (keys.has(key)) return;
        this.keysByEvent.set(event, keys.add(key));
        const kept = { value, bytes: dataBytes + OVERHEAD_BYTES };
        const chain = this.chains.get(key);
        if (chain) chain.newest.later = kept;
        this.chains.set(key, { oldest: chain?.oldest ?? kept, newest: kept });
        this.bytes += kept.bytes;
    }

    /** What held at the oldest event that is not released, unless it still holds. */
    find(key: Key): Kept<Value> | undefined {
        return this.chains.get(key)?.oldest;
    }

    release(event: number): void {
        for (const key of this.keysByEvent.get(event) ?? []) {
            const chain = this.chains.get(key);
            this.bytes -= chain?.oldest.bytes ?? 0;
            if (chain?.oldest.later) chain.oldest = chain.oldest.later;
            else this.chains.delete(key);
        }
        this.keysByEvent.delete(event);
    }
}

// To a handler, a stale entity has no fields, since they may be older than the event.
function readable(entity: HeldEntity | undefined, index: number): Uint8Array | undefined {
    return entity?.handle === undefined ? undefined : entity.field(index);
}

export class Earlier {
    private readonly fields = new Values<string, Uint8Array | undefined>();
    private readonly entities = new Values<bigint, Entity>();
    private queued = 0;
    private handled = 0;
    private isHandling = false;

    get bytes(): number {
        return this.fields.bytes + this.entities.bytes;
    }

    get awaitsHandler(): boolean {
        return this.queued > this.handled;
    }

    noteQueued(): void {
        this.queued++;
    }

    beginHandler(): void {
        this.isHandling = true;
    }

    endHandler(): void {
        if (!this.isHandling) return;
        this.isHandling = false;
        this.handled++;
        this.fields.release(this.handled);
        this.entities.release(this.handled);
    }

    /** Call it before a field changes, comes or goes. */
    keepField(id: bigint, index: number, value: Uint8Array | undefined): void {
        if (this.awaitsHandler) this.fields.keep(this.queued, `${id}/${index}`, value, value?.length ?? 0);
    }

    /** Call it before an entity goes stale or is restated. */
    keepFields(entity: HeldEntity): void {
        if (!this.awaitsHandler) return;
        for (const index of entity.fields.keys()) this.keepField(entity.id, index, readable(entity, index));
    }

    /** Call it before an entity leaves, while an event awaits its handler. */
    keepEntity(entity: HeldEntity, rotation: RotationKind): void {
        this.keepFields(entity);
        this.entities.keep(this.queued, entity.id, { ...entity.describe(rotation), fields: new Map() }, 0);
    }

    /** The field as of the event that is being handled. Outside a handler, that is what `held` has. */
    field(id: bigint, index: number, held: HeldEntity | undefined): Uint8Array | undefined {
        if (!this.isHandling) return held?.field(index);
        const kept = this.fields.find(`${id}/${index}`);
        return kept ? kept.value : readable(held, index);
    }

    /** Likewise for an entity and its fields. */
    entity(id: bigint, held: HeldEntity | undefined, rotation: RotationKind): Entity | undefined {
        const present = held?.describe(rotation);
        if (!this.isHandling || (!this.bytes && held?.handle !== undefined)) return present;
        const entity = this.entities.find(id)?.value ?? present;
        const fields = new Map<number, Uint8Array>();
        let differs = entity !== present;
        for (let index = 0; index < MAX_FIELDS; index++) {
            const value = this.field(id, index, held);
            if (value) fields.set(index, value);
            differs ||= value !== present?.fields.get(index);
        }
        return entity && differs ? { ...entity, fields } : entity;
    }
}
