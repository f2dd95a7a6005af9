// The public interface: one player's view of a world. It works from the socket's own events, so there is
// nothing to poll. Times are nanoseconds on the workers' clock.
import { Session, type ClientState, type CloseResult } from "./session/session.js";
import { FrameMaker, type Camera, type Frame } from "./drawing/frame.js";
import { AmbitError, requireId, requireLength } from "./error.js";
import type { ClientEvent } from "./events.js";
import { settingsFrom, type ClientOptions, type Grant, type Settings } from "./options.js";
import type { OriginSettings } from "./space/origin.js";
import type { Profile, RotationKind } from "./space/pose.js";
import { zeroStats, type Stats } from "./stats.js";
import type { Entity } from "./view/entity.js";
import { hasFloats, type Focus } from "./view/foci.js";
import { Replica } from "./view/replica.js";
import type { Codec } from "./wire/codec.js";
import { MAX_INPUT_BYTES, MAX_MESSAGE_BYTES } from "./wire/protocol.js";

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
    private readonly counts = zeroStats();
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
        this.replica = new Replica(this.settings, this.counts);
        this.frames = new FrameMaker(this.settings.origin);
        this.session = new Session(options, this.settings, this.replica, this.counts, {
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
        return { ...this.counts, jitterS: (this.replica.view.scene?.clock.jitterMs ?? 0) / 1000 };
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

    // Events

    /**
     * Takes the waiting events, in order. The view already includes them all. But from when you take an `event` until
     * you take the next one, leave the loop or await, `field` and `entity` answer as of that event.
     */
    *events(): Generator<ClientEvent, void> {
        try {
            for (let event; (event = this.replica.events.next());) yield event;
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

    get viewIsComplete(): boolean {
        return this.replica.complete;
    }

    get entityCount(): number {
        return this.replica.view.entities.size;
    }

    entity(id: bigint): Entity | undefined {
        const { view, events } = this.replica;
        return events.earlier.entity(id, view.entities.get(id)?.describe(view.rotation));
    }

    /** In no order. */
    entities(): Entity[] {
        const { view } = this.replica;
        return Array.from(view.entities.values(), (entity) => entity.describe(view.rotation));
    }

    field(id: bigint, index: number): Uint8Array | undefined {
        const { view, events } = this.replica;
        return events.earlier.field(id, index, view.entities.get(id)?.fields.get(index));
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
        checkSending("an input", entity, data, MAX_INPUT_BYTES);
        const number = (this.inputNumber % LAST_INPUT_NUMBER) + 1;
        const shownNs = this.replica.shownNs(performance.now());
        return this.session.sendInput({ number, entity, shownNs, data }) ? (this.inputNumber = number) : undefined;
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
