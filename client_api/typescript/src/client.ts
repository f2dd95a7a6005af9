// The public interface: one player's view of a world. It works from the socket's own events, so there is
// nothing to poll. Times are nanoseconds on the workers' clock.
import { Session, type ClientState, type CloseResult } from "./session/session.js";
import type { UnappliedInput } from "./session/inputs.js";
import { FrameMaker, type Camera, type Frame } from "./drawing/frame.js";
import type { Blend } from "./drawing/samples.js";
import { nameTargets, pickTargets } from "./drawing/targets.js";
import { AmbitError, requireId, requireLength } from "./error.js";
import type { ClientEvent } from "./events.js";
import {
    conditionsFrom,
    settingsFrom,
    type ClientOptions,
    type Grant,
    type Settings,
    type SimulatedNetwork,
} from "./options.js";
import type { Schema } from "./schema/schema.js";
import type { OriginSettings } from "./space/origin.js";
import type { Profile, RotationKind } from "./space/pose.js";
import { zeroStats, type Stats } from "./stats.js";
import type { Count } from "./view/counts.js";
import type { Entity } from "./view/entity.js";
import { hasFloats, type Focus } from "./view/foci.js";
import { Replica } from "./view/replica.js";
import type { Codec } from "./wire/codec.js";
import { MAX_INPUT_BYTES, MAX_MESSAGE_BYTES, MAX_TARGETS } from "./wire/protocol.js";

export interface World {
    readonly name: string;
    readonly profile: Profile;
    readonly codec: Codec;
    readonly rotation: RotationKind;
    readonly resolutionM: number;
    readonly tickRate: number;
    readonly player: bigint;
    /** Or 0n. */
    readonly avatar: bigint;
    readonly maxRadiusM: number;
    readonly freeFocus: boolean;
}

/** Parallel arrays, in no order: three numbers for each position, and four for each rotation. */
export interface Poses<Positions> {
    readonly ids: BigUint64Array;
    readonly positions: Positions;
    readonly rotations: Float32Array;
}

const LAST_INPUT_NUMBER = 2 ** 32 - 1;

function checkSending(what: string, entity: bigint, data: Uint8Array, limit: number): void {
    requireId(`the entity of ${what}`, entity);
    if (!ArrayBuffer.isView(data) || data.length !== data.byteLength)
        throw new AmbitError("EINVAL", `${what} must be a Uint8Array`);
    if (data.length > limit) throw new AmbitError("ELIMIT", `${what} has ${data.length} bytes but may have ${limit}`);
}

export class Client {
    private readonly settings: Settings;
    private readonly totals = zeroStats();
    private readonly replica: Replica;
    private readonly frames: FrameMaker;
    private readonly session: Session;
    private readonly waiters = new Set<() => void>();
    private inputNumber = 0;
    private fociHaveFloats = false;
    private warnedOfFloats = false;

    /** Starts to connect. Throws EINVAL, ENOTFINITE, EADDRESS, ETOKEN or EVERSION. */
    constructor(options: ClientOptions) {
        this.settings = settingsFrom(options);
        this.replica = new Replica(this.settings, this.totals);
        this.frames = new FrameMaker(this.settings.origin, this.settings.log);
        this.session = new Session(options, this.settings, this.replica, this.totals, {
            checkWorld: this.checkWorld.bind(this),
            afterPoll: this.wakeWaiters.bind(this),
        });
    }

    get state(): ClientState {
        return this.session.hasQuit ? "closed" : this.session.state;
    }

    /** Why the client closed, needs a token or is resuming. */
    get error(): AmbitError | undefined {
        return this.session.hasQuit ? undefined : this.session.error;
    }

    get stats(): Stats {
        return { ...this.totals, jitterS: (this.replica.view.scene?.clock.jitterMs ?? 0) / 1000 };
    }

    /** Logs in afresh and reconciles the view: call it after `needToken`, or in any state but closed. */
    setToken(grant: Grant): void {
        if (this.state === "closed") throw new AmbitError("ENOTCONNECTED", "the client has closed; make a new one");
        this.session.logIn(grant);
    }

    /**
     * The state is closed at once. The client then waits up to `closeTimeoutS` for its unconfirmed messages, and tells
     * the gateway that the player has quit; until then it keeps a Node program running. It does not wait while the
     * page is being unloaded or Node is exiting. The promise never rejects, so you need not await it.
     */
    close(): Promise<CloseResult> {
        return this.session.quit();
    }

    /** Changes the option `simulatedNetwork`; without an argument there is none. Throws EINVAL. */
    simulateNetwork(network: SimulatedNetwork = {}): void {
        this.session.network.configure(conditionsFrom(network));
    }

    // Events

    /**
     * Takes the waiting events, in order. The view already includes them all. But from when you take an `event` until
     * you take the next one, leave the loop or await, `field` and `entity` answer as of that event.
     */
    *events(): Generator<ClientEvent, void> {
        try {
            for (let event; (event = this.replica.events.next());) {
                if (event.type === "control")
                    this.session.inputs.noteApplied(event.entity, this.replica.seat.avatar, event.input);
                yield event;
            }
        } finally {
            this.replica.events.earlier.endHandler();
        }
    }

    /** For a program without frames: `for await` takes each event as it comes, until the client has closed. */
    async *[Symbol.asyncIterator](): AsyncGenerator<ClientEvent, void> {
        while (this.state !== "closed" || this.replica.events.count) {
            if (!this.replica.events.count) await new Promise<void>((resolve) => this.waiters.add(resolve));
            yield* this.events();
        }
    }

    // The view

    /** Undefined before the first `world` event. */
    get world(): World | undefined {
        if (!this.replica.world) return undefined;
        const { name, profile, codec, rotation, resolutionM, tickRate, player } = this.replica.world;
        const { avatar, maxRadiusM, freeFocus } = this.replica.seat;
        return { name, profile, codec, rotation, resolutionM, tickRate, player, avatar, maxRadiusM, freeFocus };
    }

    /** The client's own, from its options. */
    get schema(): Schema | undefined {
        return this.settings.schema;
    }

    /** With `wantWorldSchemas`: those of the world's workers, newest first. There are several during an update. */
    get worldSchemas(): readonly Schema[] {
        return this.session.schemas.kept;
    }

    get viewIsComplete(): boolean {
        return this.replica.complete;
    }

    get entityCount(): number {
        return this.replica.view.entities.size;
    }

    entity(id: bigint): Entity | undefined {
        requireId("the entity", id);
        const { view, events } = this.replica;
        return events.earlier.entity(id, view.entities.get(id), view.rotation);
    }

    /** In no order. */
    entities(): Entity[] {
        const { view } = this.replica;
        return Array.from(view.entities.values(), (entity) => entity.describe(view.rotation));
    }

    field(id: bigint, index: number): Uint8Array | undefined {
        requireId("the entity", id);
        const { view, events } = this.replica;
        return events.earlier.field(id, index, view.entities.get(id));
    }

    /** By cell and kind, for the foci that are too wide for entities, in no order. The token must allow counts. */
    counts(): readonly Count[] {
        return this.replica.counts.list();
    }

    /** Every entity's latest absolute pose. */
    poses(): Poses<Float64Array> {
        const entities = this.entities();
        const positions = entities.flatMap(({ absolute: { position } }) => [position.x, position.y, position.z]);
        return {
            ids: BigUint64Array.from(entities, ({ id }) => id),
            positions: Float64Array.from(positions),
            rotations: Float32Array.from(entities.flatMap(({ absolute }) => absolute.rotation)),
        };
    }

    /** Like `poses`, with floats. The float policy applies, and may throw EFLOAT. */
    posesAsFloats(): Poses<Float32Array> {
        this.checkFloatPolicy("posesAsFloats", this.replica.world?.profile);
        const poses = this.poses();
        return { ...poses, positions: Float32Array.from(poses.positions) };
    }

    /**
     * Replaces all the foci, up to 8; until the first call, the world's default applies. You may call it
     * before the connection is up, and every frame. If the gateway reduces or refuses a focus, a `notice` says so.
     * Throws ELIMIT, ENOTFINITE, EINVAL or EFLOAT.
     */
    setFoci(foci: readonly Focus[]): void {
        const floats = foci.some(hasFloats);
        if (floats) this.checkFloatPolicy("setFoci", this.replica.world?.profile);
        if (this.state === "closed") return;
        this.replica.setFoci(foci);
        this.fociHaveFloats = floats;
        this.session.sendDue();
    }

    // Drawing

    /** Interpolates every entity for this moment. Throws ENOTFINITE, or EINVAL without `history`. */
    draw(camera: Camera = {}): Frame {
        if (!this.settings.history) throw new AmbitError("EINVAL", "drawing needs the history option");
        return this.frames.make(this.replica.view.scene, camera, performance.now());
    }

    /** A sampled field at the time at which the latest frame drew the entity. Beyond the last sample it stays as it is. Throws EINVAL without `history`. */
    drawField(id: bigint, index: number): Blend | undefined {
        requireId("the entity", id);
        if (!this.settings.history) throw new AmbitError("EINVAL", "drawing needs the history option");
        const { scene, entities } = this.replica.view;
        return scene?.blend(id, entities.get(id)?.track, index);
    }

    /** The kind of the entity that `drawField` answers for. That may be a destroyed one whose id is in use again. */
    drawnKind(id: bigint): number | undefined {
        requireId("the entity", id);
        const { scene, entities } = this.replica.view;
        const held = entities.get(id);
        return (scene?.drawnTrack(id, held?.track) ?? held)?.kind;
    }

    /** Takes effect in the next frame, and never affects interest. */
    setOrigin(origin: OriginSettings): void {
        this.frames.origin.configure(origin);
    }

    // Sending

    /**
     * Up to 256 bytes for the avatar (0n) or an owned entity. It goes out at once, stamped with the time being
     * shown. Returns its number, which comes back in `control` events, or undefined while neither connected nor
     * resuming. It is repeated for a second, also through another gateway, and arrives at most once.
     */
    sendInput(data: Uint8Array, entity = 0n): number | undefined {
        return this.send(data, entity, undefined, performance.now());
    }

    /**
     * An input that also says how the latest frame drew some entities, so that the worker can rewind them exactly. With
     * a number for `targets`, the library picks up to that many: the moving entities nearest to the camera. A frame
     * that is over 0.25 s old names none. Throws ELIMIT past 64 targets, which counts ancestors, or 768 bytes, which
     * 24 entities never need.
     */
    sendShot(data: Uint8Array, targets: readonly bigint[] | number = 16, entity = 0n): number | undefined {
        const count = typeof targets === "number" ? targets : targets.length;
        if (!Number.isInteger(count) || count < 0) throw new AmbitError("EINVAL", "targets must be ids or a count");
        if (count > MAX_TARGETS)
            throw new AmbitError("ELIMIT", `a shot has ${count} targets but may have ${MAX_TARGETS}`);
        if (typeof targets !== "number") for (const id of targets) requireId("a target", id);
        const nowMs = performance.now();
        const sight = this.replica.view.scene?.sight(nowMs);
        if (!sight) return this.send(data, entity, undefined, nowMs);
        const list =
            typeof targets === "number" ? pickTargets(sight, this.frames.camera, count) : nameTargets(sight, targets);
        if (!list) throw new AmbitError("ELIMIT", "the shot's targets and their ancestors are too many; name fewer");
        return this.send(data, entity, list, nowMs);
    }

    /**
     * The inputs for an entity (0n: the avatar) that its latest `control` event, of those that you have taken, does not
     * cover. Apply them in order to that event's pose to predict the entity. The latest 512 are kept, for 3 s.
     */
    unapplied(entity = 0n): UnappliedInput[] {
        requireId("the entity", entity);
        const { avatar } = this.replica.seat;
        return this.session.inputs.unapplied(entity || avatar, avatar);
    }

    /**
     * Up to 64 KiB for the worker of an entity or of the player's seat (0n). It arrives once, and in order with the
     * other messages to that target, whatever happens to gateways; or else `messageLost` names it. Its number is
     * `stats.messagesSentTotal` after the call. Returns false, and sends nothing, while neither connected nor resuming,
     * or while 1 MiB is unconfirmed.
     */
    sendMessage(data: Uint8Array, entity = 0n): boolean {
        checkSending("a message", entity, data, MAX_MESSAGE_BYTES);
        return this.session.sendMessage(entity, data);
    }

    /** The numbers of the messages that no worker is known to have yet, oldest first. */
    unconfirmed(): number[] {
        return this.session.outbox.numbers;
    }

    /**
     * Waits until workers have the messages that are unconfirmed at this call. Rejects with the error of the first of
     * them that is lost, or with ETIMEOUT, after which the client keeps trying to deliver them.
     */
    async flush(timeoutS = Infinity): Promise<void> {
        if (timeoutS !== Infinity) requireLength("timeoutS", timeoutS);
        await this.session.flush(timeoutS * 1000);
    }

    private send(data: Uint8Array, entity: bigint, targets: Uint8Array | undefined, nowMs: number): number | undefined {
        checkSending("an input", entity, data, MAX_INPUT_BYTES);
        const number = (this.inputNumber % LAST_INPUT_NUMBER) + 1;
        const input = { number, entity, shownNs: this.replica.shownNs(nowMs), data, targets };
        return this.session.sendInput(input) ? (this.inputNumber = number) : undefined;
    }

    private wakeWaiters(): void {
        for (const wake of this.waiters) wake();
        this.waiters.clear();
    }

    private checkWorld({ profile }: { profile: Profile }): void {
        const wanted = this.settings.profile;
        if (wanted !== "any" && wanted !== profile)
            throw new AmbitError("EPROFILE", `the client asks for the ${wanted} profile, but the world is ${profile}`);
        if (this.fociHaveFloats) this.checkFloatPolicy("setFoci", profile);
    }

    private checkFloatPolicy(call: string, profile: Profile | undefined): void {
        const { floatPolicy, log } = this.settings;
        if (profile !== "large" || floatPolicy === "allow") return;
        const message = `${call} passes absolute positions as floats in a large world; use doubles, or floatPolicy`;
        if (floatPolicy === "error") throw new AmbitError("EFLOAT", message);
        if (!this.warnedOfFloats) log("warning", message);
        this.warnedOfFloats = true;
    }
}
