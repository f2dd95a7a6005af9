// The entities that a client holds in one world. A parent enters before its children, and leaves after them.
// A resume voids the handles: every entity is then stale until the new gateway restates it.
import type { PoseState, Scene } from "../drawing/scene.js";
import { AmbitError, malformed } from "../error.js";
import type { EventQueue, LeaveCause } from "../events.js";
import { retypedFields, type Schema } from "../schema/schema.js";
import type { RotationKind } from "../space/pose.js";
import type { Stats } from "../stats.js";
import { decodePose, type PoseFormat } from "../wire/codec.js";
import { readEntityRecord, type EntityRecord } from "../wire/messages.js";
import { PoseSection } from "../wire/pose_section.js";
import { LEAVE_CAUSES, MAX_DEPTH, PAST_TICKS, type Header } from "../wire/protocol.js";
import type { Reader } from "../wire/reader.js";
import { HeldEntity } from "./entity.js";
import { FieldReceiver } from "./fields.js";

// While a family is rearranged record by record, it may for a moment be deeper than the limit.
const MAX_TRANSIENT_DEPTH = 2 * MAX_DEPTH;

// An entity record, with what its message and its payload add.
interface IncomingRecord {
    readonly record: EntityRecord;
    readonly state: PoseState;
    readonly parent: HeldEntity | undefined;
    readonly tick: number;
    readonly headerTimeNs: bigint;
}

function mayBeParent(parent: HeldEntity | undefined, child: HeldEntity | undefined): boolean {
    for (let depth = 1; parent; parent = parent.parent, depth++)
        if (parent === child || depth > MAX_TRANSIENT_DEPTH) return false;
    return true;
}

export class View {
    readonly entities = new Map<bigint, HeldEntity>();
    readonly stale = new Set<HeldEntity>();
    /** Entities whose latest pose, kept here, is older than the previous gateway's, which they show instead. */
    readonly behind = new Map<HeldEntity, PoseState>();
    private handles: (HeldEntity | undefined)[] = [];
    private readonly fields: FieldReceiver;

    constructor(
        private readonly events: EventQueue,
        private readonly stats: Stats,
        private readonly maxEntities: number,
        readonly rotation: RotationKind,
        readonly scene: Scene | undefined,
        private readonly schema?: Schema,
    ) {
        this.fields = new FieldReceiver(events, schema);
    }

    takeEntities(body: Reader, format: PoseFormat, headerTimeNs: bigint): void {
        const tick = body.u32();
        for (let timeNs = 0n; body.left;) {
            const record = readEntityRecord(body, format, timeNs);
            timeNs = record.timeNs;
            const state = {
                pose: decodePose(format, record.pose),
                timeNs,
                resting: record.resting,
                sampled: record.sampled,
                leadMs: record.intervalMs || undefined,
            };
            const parent = record.parentHandle === undefined ? undefined : this.at(record.parentHandle);
            this.takeRecord({ record, state, parent, tick, headerTimeNs });
        }
    }

    takeLeaves(body: Reader): void {
        const timeNs = body.i64();
        while (body.left) {
            const entity = this.at(body.varint());
            const cause = LEAVE_CAUSES[body.u8()];
            if (!cause) throw malformed("a leave has an unknown cause");
            this.leave(entity, cause, timeNs);
        }
    }

    takeField(body: Reader): void {
        this.fields.takeMessage(this.at(body.varint()), body);
    }

    takePoses(body: Reader, format: PoseFormat, { tick, timeNs }: Header): void {
        const section = new PoseSection(body, format, this.handles, timeNs);
        for (let coded; (coded = section.next());) {
            const entity = this.handles[section.handle];
            if (!entity || (entity.tick - tick) >>> 0 < PAST_TICKS) continue;
            if (section.guard !== undefined && section.guard !== entity.guard) continue;
            const { resting, sampled, leadMs } = section;
            entity.steps = coded.steps;
            entity.sampled = sampled;
            entity.tick = tick;
            this.stats.updatesTotal++;
            const state = { pose: decodePose(format, coded), timeNs: section.timeNs, resting, sampled, leadMs };
            const shownNs = entity.shown.timeNs;
            const trails = state.timeNs < shownNs;
            if (trails && this.behind.has(entity)) this.behind.set(entity, state);
            // Gateways date a rest from when they first saw it. After a resume the time that is shown may so be the
            // later one, and it stays, unless the clock has stepped back.
            else if (trails && resting && shownNs <= timeNs) this.show(entity, { ...state, timeNs: shownNs }, timeNs);
            else this.show(entity, state, timeNs);
        }
    }

    markStale(): void {
        for (const entity of this.entities.values()) {
            this.events.earlier.keepFields(entity);
            entity.handle = undefined;
            this.stale.add(entity);
        }
        this.handles = [];
        this.behind.clear();
    }

    dropStale(cause: LeaveCause): void {
        for (const entity of this.stale) this.leave(entity, cause, 0n);
    }

    /** Shows the gateway's pose of entities that are behind: all, or those shown before a step back of the clock. */
    stopWaiting(timedOut: boolean): void {
        // The gateway's pose counts as the present one, but the time that the application sees must not go back.
        for (const [entity, state] of this.behind) {
            const hasSteppedBack = this.scene?.isFuture(this.scene.toMs(entity.shown.timeNs));
            const { timeNs } = hasSteppedBack ? state : entity.shown;
            if (timedOut || hasSteppedBack) this.show(entity, { ...state, timeNs }, timeNs);
        }
    }

    private at(handle: number): HeldEntity {
        const entity = this.handles[handle];
        if (!entity) throw malformed(`the handle ${handle} is not in use`);
        return entity;
    }

    private takeRecord(incoming: IncomingRecord): void {
        const { id, handle, birth } = incoming.record;
        const entity = this.entities.get(id);
        if (this.handles[handle] !== (entity?.handle === undefined ? undefined : entity))
            throw malformed(`entity ${id} does not have the handle ${handle}`);
        if (!mayBeParent(incoming.parent, entity)) throw malformed(`entity ${id} has a circle or too many ancestors`);
        if (entity && (!this.stale.has(entity) || entity.birth === birth)) {
            entity.birth = birth;
            this.restate(entity, incoming);
            return;
        }
        if (entity) this.leave(entity, "destroyed", 0n);
        this.enter(incoming);
    }

    private enter(incoming: IncomingRecord): void {
        const { record, state, parent, tick } = incoming;
        if (this.entities.size - this.stale.size >= this.maxEntities)
            throw new AmbitError(
                "ELIMIT",
                `the view has outgrown maxEntities, which is ${this.maxEntities}; raise it or shrink the foci`,
            );
        const entity = new HeldEntity(record.id, record.birth, state);
        entity.enteredTick = tick;
        entity.track = this.scene?.add(record.id, parent?.track, state);
        this.entities.set(record.id, entity);
        this.applyRecord(entity, incoming);
        this.stats.entersTotal++;
        this.events.push({ type: "enter", ...entity.state() });
        this.fields.takeList(entity, record.fields, false);
    }

    private restate(entity: HeldEntity, incoming: IncomingRecord): void {
        const { record, state, parent } = incoming;
        const resumed = this.stale.delete(entity);
        const reparented = parent !== entity.parent;
        const teleported = record.teleports !== entity.teleports;
        if (resumed) {
            this.events.earlier.keepFields(entity);
            entity.enteredTick = incoming.tick;
            this.fields.retype(entity, record.kind);
        }
        entity.track?.forgetSampled(retypedFields(this.schema, entity.kind, record.kind));
        if (reparented) entity.update = undefined;
        this.applyRecord(entity, incoming);

        // After a resume, a gateway that trails the previous one must not move an entity back in time.
        const { timeNs: shownNs } = entity.shown;
        const trails = state.timeNs < shownNs && !this.scene?.isFuture(this.scene.toMs(shownNs));
        if ((resumed || this.behind.has(entity)) && !reparented && trails) {
            this.behind.set(entity, state);
            if (entity.track && teleported) entity.track.teleportDue = true;
            this.queueUpdate(entity);
        } else {
            if (this.scene && (reparented || teleported))
                entity.track?.addLeg(parent?.track, teleported, this.scene.sampleOf(state));
            this.show(entity, trails ? { ...state, timeNs: shownNs } : state, incoming.headerTimeNs);
        }
        if (reparented) entity.update = undefined;
        this.fields.takeList(entity, record.fields, resumed);
    }

    private applyRecord(entity: HeldEntity, { record, state, parent, tick }: IncomingRecord): void {
        this.handles[record.handle] = entity;
        entity.handle = record.handle;
        entity.kind = record.kind;
        entity.flags = record.flags;
        entity.teleports = record.teleports;
        entity.owned = record.owned;
        entity.steps = record.pose.steps;
        entity.anchor = record.anchor;
        entity.sampled = record.sampled;
        entity.tick = tick;
        entity.guard = tick & 0xffff;
        entity.setParent(parent);
        if (this.scene) entity.track?.setKind(record.kind, this.scene.toMs(state.timeNs));
        entity.track?.expect(record.intervalMs);
    }

    private show(entity: HeldEntity, state: PoseState, headerTimeNs: bigint): void {
        this.behind.delete(entity);
        entity.shown = state;
        if (this.scene) entity.track?.addSample(this.scene.sampleOf(state), this.scene.toMs(headerTimeNs));
        this.queueUpdate(entity);
    }

    private queueUpdate(entity: HeldEntity): void {
        if (!this.events.wants("update")) return;
        const event = { type: "update" as const, ...entity.state() };
        if (entity.update?.event) entity.update.event = event;
        else entity.update = this.events.push(event);
    }

    private leave(entity: HeldEntity, cause: LeaveCause, timeNs: bigint): void {
        // The gateway knows nothing of stale children, so the client drops those itself.
        for (const child of entity.children) {
            if (!this.stale.has(child)) throw malformed(`entity ${entity.id} left before its children`);
            this.leave(child, cause === "worldChanged" ? cause : "missing", 0n);
        }
        if (this.events.earlier.awaitsHandler) this.events.earlier.keepEntity(entity, this.rotation);
        this.events.push({ type: "leave", cause, ...entity.state() });
        this.stats.leavesTotal++;
        if (entity.track) this.scene?.remove(entity.track, cause === "destroyed", timeNs);
        if (entity.handle !== undefined) this.handles[entity.handle] = undefined;
        entity.setParent(undefined);
        this.stale.delete(entity);
        this.behind.delete(entity);
        this.entities.delete(entity.id);
    }
}
