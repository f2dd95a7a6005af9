// All that a client knows of its world, kept up to date from what gateways send. It outlives connections, and has
// no socket and no clock.
import { clamp } from "../drawing/clock.js";
import { Scene } from "../drawing/scene.js";
import { EventQueue, type ClientEvent } from "../events.js";
import type { Settings } from "../options.js";
import type { Stats } from "../stats.js";
import { readExactPose, type PoseFormat } from "../wire/codec.js";
import type { WorldMessage } from "../wire/messages.js";
import { GatewayMessage, isNewer, PAST_TICKS, Section, type Header, type Item } from "../wire/protocol.js";
import type { Reader } from "../wire/reader.js";
import { Foci, type Focus } from "./foci.js";
import { View } from "./view.js";

const TRAILING_WAIT_MS = 2000; // for a gateway that trails the previous one
const DUPLICATE_WINDOW_MS = 10_000; // twice the silence that ends a worker's link
const NO_SEAT = { avatar: 0n, maxRadiusM: 0, freeFocus: false };

// Another pose format counts as another world, because the coded poses in the view mean nothing in it.
function isSameWorld(a: WorldMessage, b: WorldMessage): boolean {
    const settings = ["name", "profile", "codec", "resolutionM", "rotation", "rotationBits"] as const;
    return settings.every((name) => a[name] === b[name]);
}

type GameEvent = Extract<ClientEvent, { type: "event" }>;

function readGameEvent(body: Reader): GameEvent {
    const [entity, kind, timeNs] = [body.bigVarint(), body.varint(), body.i64()];
    return { type: "event", entity, kind, timeNs, data: body.span().slice() };
}

export class Replica {
    readonly events: EventQueue;
    readonly foci = new Foci();
    view: View;
    world: WorldMessage | undefined;
    seat = NO_SEAT;
    complete = false;
    periodMs = 0;
    private ticks: { timed?: number; snapshot?: number; control?: number } = {}; // the newest, of one gateway
    private newestTimeNs = 0n;
    private nowMs = 0;
    private waitUntilMs = 0;
    private eventTimeNs = 0n; // of the game's newest event
    private previousWorld = { name: "", eventTimeNs: 0n, leftMs: 0 }; // a resume or another move may lead back to it
    private duplicates = { upToNs: 0n, endMs: -Infinity };

    constructor(
        private readonly settings: Settings,
        private readonly stats: Stats,
    ) {
        this.events = new EventQueue(settings.maxEvents, new Set(settings.ignoredEvents));
        this.view = new View(this.events, stats, settings.maxEntities, undefined);
    }

    /** Call it before each round of payloads, and now and then without any. */
    advance(nowMs: number): void {
        this.nowMs = nowMs;
        this.view.scene?.advance(nowMs);
        if (!this.view.behind.size) this.waitUntilMs = nowMs + TRAILING_WAIT_MS;
        else if (nowMs >= this.waitUntilMs) this.view.stopWaiting(true);
    }

    shownNs(nowMs: number): bigint {
        return this.view.scene?.shownNs(nowMs) ?? this.newestTimeNs;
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
        if (!this.world || !isSameWorld(this.world, world)) this.changeWorld(world);
        this.world = world;
        this.ticks = {};
        this.duplicates = {
            upToNs: this.eventTimeNs,
            endMs: this.eventTimeNs ? this.nowMs + DUPLICATE_WINDOW_MS : -Infinity,
        };
    }

    /** Skips the types that are not about the world. */
    takeMessage({ type, body }: Item, header: Header): void {
        if (!this.world) return;
        if (type === GatewayMessage.SEAT) this.takeSeat(body);
        else if (type === GatewayMessage.ENTITIES) this.view.takeEntities(body, this.world, header.timeNs);
        else if (type === GatewayMessage.LEAVES) this.view.takeLeaves(body);
        else if (type === GatewayMessage.FIELD) this.view.takeField(body);
        else if (type === GatewayMessage.EVENT) this.pushGameEvent(readGameEvent(body));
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

    private changeWorld({ name, rotation, tickRate }: WorldMessage): void {
        const { settings } = this;
        this.view.dropStale("worldChanged");
        this.seat = NO_SEAT;
        this.newestTimeNs = 0n;
        const left = this.previousWorld;
        this.previousWorld = { name: this.world?.name ?? "", eventTimeNs: this.eventTimeNs, leftMs: this.nowMs };
        this.eventTimeNs = left.name === name && this.nowMs - left.leftMs < DUPLICATE_WINDOW_MS ? left.eventTimeNs : 0n;
        this.periodMs = clamp(1000 / tickRate, 1, 60_000);
        const scene = settings.history ? new Scene(settings, rotation, this.periodMs) : undefined;
        this.view = new View(this.events, this.stats, settings.maxEntities, scene);
        this.events.push({ type: "world", name });
    }

    private setComplete(complete: boolean): void {
        if (complete !== this.complete) this.events.push({ type: complete ? "viewComplete" : "viewIncomplete" });
        this.complete = complete;
    }

    private takeSeat(body: Reader): void {
        this.seat = { avatar: body.bigVarint(), maxRadiusM: body.f64(), freeFocus: body.u8() !== 0 };
        this.events.push({ type: "seat", avatar: this.seat.avatar });
    }

    private takeView(body: Reader): void {
        const complete = body.u8() !== 0;
        if (body.varint() !== this.foci.jump && complete) return;
        if (complete) this.view.dropStale("missing");
        this.setComplete(complete);
    }

    private takeUnreliableEvent(body: Reader, tick: number): void {
        const event = readGameEvent(body);
        const entity = this.view.entities.get(event.entity);
        const hasEntered = entity?.handle !== undefined && (entity.enteredTick - tick - 1) >>> 0 >= PAST_TICKS;
        if (!event.entity || hasEntered) this.pushGameEvent(event);
    }

    // After a resume, a gateway that trails the previous one may send events that the game has had already.
    private pushGameEvent(event: GameEvent): void {
        if (this.nowMs < this.duplicates.endMs && event.timeNs <= this.duplicates.upToNs) return;
        if (event.timeNs > this.eventTimeNs) this.eventTimeNs = event.timeNs;
        this.events.push(event);
    }

    private takeControl(body: Reader, format: PoseFormat, tick: number): void {
        const [entity, input, timeNs, pose] = [body.bigVarint(), body.u32(), body.i64(), readExactPose(body, format)];
        if (isNewer(this.ticks.control ?? tick, tick)) return;
        this.ticks.control = tick;
        this.events.push({ type: "control", entity, input, timeNs, pose });
    }
}
