// All that a client knows of its world, kept up to date from what gateways send. It outlives connections, and has
// no socket and no clock.
import { clamp } from "../drawing/clock.js";
import { Scene } from "../drawing/scene.js";
import { EventQueue, type ClientEvent, type LeaveCause } from "../events.js";
import type { Settings } from "../options.js";
import type { Stats } from "../stats.js";
import { readExactPose, type PoseFormat } from "../wire/codec.js";
import type { WorldMessage } from "../wire/messages.js";
import { GatewayMessage, isNewer, PAST_TICKS, Section, UNKNOWN_TAG, type Header, type Item } from "../wire/protocol.js";
import type { Reader } from "../wire/reader.js";
import { Counts } from "./counts.js";
import { Cursors } from "./cursors.js";
import { Foci, type Focus } from "./foci.js";
import { View } from "./view.js";

const TRAILING_WAIT_MS = 2000; // for a gateway that trails the previous one
const ENTITY_TAG = 2 ** 16; // plus the entity's birth
const NO_SEAT = { avatar: 0n, maxRadiusM: 0, freeFocus: false, tag: UNKNOWN_TAG };

// Another pose format counts as another world, because the coded poses in the view mean nothing in it.
function isSameWorld(a: WorldMessage, b: WorldMessage): boolean {
    const settings = ["name", "profile", "codec", "resolutionM", "rotation", "rotationBits"] as const;
    return settings.every((name) => a[name] === b[name]);
}

type GameEvent = Extract<ClientEvent, { type: "event" }>;

function readGameEvent(body: Reader): { event: GameEvent; number: bigint } {
    const [entity, kind, timeNs, number] = [body.bigVarint(), body.varint(), body.i64(), body.bigVarint()];
    return { event: { type: "event", entity, kind, timeNs, data: body.span().slice() }, number };
}

export class Replica {
    readonly events: EventQueue;
    readonly foci = new Foci();
    readonly cursors = new Cursors();
    readonly counts: Counts;
    /** Rises with each change of world. */
    stay = 0;
    view: View;
    world: WorldMessage | undefined;
    seat = NO_SEAT;
    complete = false;
    periodMs = 0;
    private ticks: { timed?: number; snapshot?: number; control?: number } = {}; // the newest, of one gateway
    private newestTimeNs = 0n;
    private nowMs = 0;
    private waitUntilMs = 0;

    constructor(
        private readonly settings: Settings,
        private readonly stats: Stats,
    ) {
        this.events = new EventQueue(settings.maxEvents, new Set(settings.ignoredEvents));
        this.counts = new Counts(this.events);
        this.view = new View(this.events, stats, settings.maxEntities, "none", undefined);
    }

    /** Call it before each round of payloads, and now and then without any. */
    advance(nowMs: number): void {
        this.nowMs = nowMs;
        this.events.earlier.endHandler();
        this.view.scene?.advance(nowMs);
        if (!this.view.behind.size) this.waitUntilMs = nowMs + TRAILING_WAIT_MS;
        else if (nowMs >= this.waitUntilMs) this.view.stopWaiting(true);
    }

    shownNs(nowMs: number): bigint {
        return this.view.scene?.shownNs(nowMs) ?? this.newestTimeNs;
    }

    /** What tells an entity from others that have had its id, or the seat (0n) from the player's other seats. */
    tagOf(id: bigint): number {
        const entity = this.view.entities.get(id);
        return entity ? ENTITY_TAG + entity.birth : id ? UNKNOWN_TAG : this.seat.tag;
    }

    setFoci(foci: readonly Focus[]): void {
        // Stale entities leave only once the view is complete. Until then no move is a jump, or a fast focus would
        // keep the view incomplete for ever.
        const jumpDistanceM = this.view.stale.size ? Infinity : (this.world?.jumpDistanceM ?? 0);
        if (this.foci.set(foci, jumpDistanceM)) this.setComplete(false);
    }

    /** If the client is already in this world, its entities stay, as stale ones. Otherwise they all leave. */
    enterWorld(world: WorldMessage): void {
        this.setComplete(false);
        this.view.markStale();
        this.counts.markStale();
        if (!this.world || !isSameWorld(this.world, world)) this.changeWorld(world);
        // No state will come, and the handlers of its events must not read old fields.
        else if (world.hasEnded) this.dropStale("missing");
        this.world = world;
        this.ticks = {};
    }

    /** Skips the types that are not about the world. */
    takeMessage({ type, body }: Item, header: Header): void {
        // While the view is coming in, an old pose may be that of a missed event, whose entity is about to leave.
        if (!this.complete) this.waitUntilMs = this.nowMs + TRAILING_WAIT_MS;
        if (!this.world) return;
        if (type === GatewayMessage.SEAT) this.takeSeat(body);
        else if (type === GatewayMessage.ENTITIES) this.view.takeEntities(body, this.world, header.timeNs);
        else if (type === GatewayMessage.LEAVES) this.view.takeLeaves(body);
        else if (type === GatewayMessage.FIELD) this.view.takeField(body);
        else if (type === GatewayMessage.EVENT) this.takeReliableEvent(body);
        else if (type === GatewayMessage.CURSORS) this.cursors.take(body);
        else if (type === GatewayMessage.MISSED) this.events.push({ type: "eventsMissed" });
        else if (type === GatewayMessage.COUNTS) this.counts.take(body);
        else if (type === GatewayMessage.VIEW) this.takeView(body);
    }

    /** Skips the types that are not about the world. */
    takeSection({ type, body }: Item, header: Header): void {
        if (header.worldSerial !== this.world?.serial) return;
        if (type === Section.POSES) this.view.takePoses(body, this.world, header);
        else if (type === Section.EVENT) this.takeUnreliableEvent(body, header.tick);
        else if (type === Section.CONTROL) this.takeControl(body, this.world, header.tick);
    }

    /** Call it after taking the payload's sections. */
    takeHeader({ worldSerial, tick, timeNs, lastOfTick }: Header): void {
        if (worldSerial !== this.world?.serial) return;
        const { ticks } = this;
        if (timeNs && !isNewer(ticks.timed ?? tick, tick)) {
            ticks.timed = tick;
            if (timeNs !== this.newestTimeNs && this.view.scene?.observe(timeNs, this.nowMs))
                this.view.stopWaiting(false);
            this.newestTimeNs = timeNs;
        }
        if (lastOfTick && isNewer(tick, ticks.snapshot ?? tick - 1)) {
            ticks.snapshot = tick;
            this.stats.snapshotsTotal++;
            this.events.push({ type: "snapshot", tick, timeNs });
        }
    }

    private dropStale(cause: LeaveCause): void {
        this.view.dropStale(cause);
        this.counts.dropStale();
    }

    private changeWorld({ name, rotation, tickRate }: WorldMessage): void {
        const { settings } = this;
        this.dropStale("worldChanged");
        this.seat = NO_SEAT;
        this.newestTimeNs = 0n;
        this.stay++;
        this.periodMs = clamp(1000 / tickRate, 1, 60_000);
        const scene = settings.history ? new Scene(settings, rotation, this.periodMs) : undefined;
        this.view = new View(this.events, this.stats, settings.maxEntities, rotation, scene, settings.schema);
        this.events.push({ type: "world", name });
    }

    private setComplete(complete: boolean): void {
        if (complete !== this.complete) this.events.push({ type: complete ? "viewComplete" : "viewIncomplete" });
        this.complete = complete;
    }

    private takeSeat(body: Reader): void {
        this.seat = { avatar: body.bigVarint(), maxRadiusM: body.f64(), freeFocus: body.u8() !== 0, tag: body.u32() };
        this.events.push({ type: "seat", avatar: this.seat.avatar });
    }

    private takeView(body: Reader): void {
        const complete = body.u8() !== 0;
        if (body.varint() !== this.foci.jump && complete) return;
        if (complete) this.dropStale("missing");
        this.setComplete(complete);
    }

    private takeUnreliableEvent(body: Reader, tick: number): void {
        const { event } = readGameEvent(body);
        const entity = this.view.entities.get(event.entity);
        const hasEntered = entity?.handle !== undefined && (entity.enteredTick - tick - 1) >>> 0 >= PAST_TICKS;
        if (!event.entity || hasEntered) this.events.push(event);
    }

    private takeReliableEvent(body: Reader): void {
        const { event, number } = readGameEvent(body);
        if (!number || this.cursors.advance(number)) this.events.push(event);
    }

    private takeControl(body: Reader, format: PoseFormat, tick: number): void {
        const [entity, input, timeNs, pose] = [body.bigVarint(), body.u32(), body.i64(), readExactPose(body, format)];
        if (isNewer(this.ticks.control ?? tick, tick)) return;
        this.ticks.control = tick;
        this.events.push({ type: "control", entity, input, timeNs, pose });
    }
}
