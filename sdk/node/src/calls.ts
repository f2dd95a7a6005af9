// The class that addon/ defines. It is only declared here.
import type { Focus, Vec3 } from "ambit-client";
import type { WorkerEvent, WorkerEventOf } from "./events.js";
import type { PoseArray } from "./pose_array.js";
import type { Audience, Emission, HeldEntity, Ids, KindRules, LinkOptions, LogLevel, ManyIds } from "./types.js";
import type { Occluder, Placement, Player, Rewind, Status, Terms, World } from "./types.js";

/** As a client's, but no point may be a Float32Array. */
export type WorkerFocus = WithDoubles<Focus>;
type WithDoubles<Each> = { [Key in keyof Each]: Exclude<Each[Key], Float32Array> };

/**
 * The calls of ambit/worker.h, where each is described in full. None waits. A wrong one throws an AmbitError.
 * `world` is the worker's own if it is left out.
 */
export declare class WorkerCalls {
    protected constructor(options: LinkOptions);

    name(): string;
    status(): Status;
    /** A world's settings, as agreed with the gateways. Undefined until the first link. */
    terms(world?: string): Terms | undefined;
    /** Unix time as read at the start, plus the monotonic time since. */
    timeNs(): bigint;
    /** Serves one more world. For a name that is declared already it changes the area, and nothing else. */
    declare(world: World): void;
    /** For new links. */
    setSecret(secret: string): void;
    /** Replaces these kinds' rules. A world's workers that state any must state the same. */
    setKindRules(kinds: readonly number[], rules: KindRules, world?: string): void;

    /** Publishes every change since the last commit as one tick. Call it every tick, also when nothing changed. */
    commit(timeNs?: bigint): void;

    /** Ids are not 0n. If a row is bad, the others still apply, and the call then throws the first error. */
    spawn(id: bigint, pose: Placement, kind?: number, world?: string): void;
    spawn(ids: ManyIds, poses: PoseArray, kinds?: number | readonly number[] | Uint16Array, world?: string): void;
    /** Unchanged poses cost no bytes. Quickest when the ids come in the same order as last time. */
    move(id: bigint, pose: Placement): void;
    move(ids: ManyIds, poses: PoseArray): void;
    /** A move that clients never draw as travel. */
    teleport(id: bigint, pose: Placement): void;
    teleport(ids: ManyIds, poses: PoseArray): void;
    /** With their descendants. */
    destroy(ids: Ids): void;
    holds(id: bigint): boolean;
    entity(id: bigint): HeldEntity | undefined;

    setKind(id: bigint, kind: number): void;
    setFlags(id: bigint, flags: number): void;
    /** The owner always sees the entity, and may send it input. 0n is nobody. */
    setOwner(id: bigint, player: bigint): void;
    /** 0n is no parent. The pose is relative to the parent; without one, the entity stays where it is. */
    setParent(id: bigint, parent: bigint, pose?: Placement): void;
    /** It is seen from this far, whatever a focus's radius. 0 turns that off. */
    setRange(id: bigint, rangeM: number): void;
    setGlobal(id: bigint, global: boolean): void;
    /** Its weight when a client's budget is too small for every update; 1 by default. */
    setPriority(id: bigint, priority: number): void;
    /** If it has any, only members of one of them see it. */
    setOnlyGroups(id: bigint, groups: ManyIds): void;
    setHiddenGroups(id: bigint, groups: ManyIds): void;

    /** Raw bytes, at an index from 0 to 31. With a schema, use `set`. */
    setField(id: bigint, index: number, value: Uint8Array, audience?: Audience, group?: bigint): void;
    /** Raw bytes that travel with the pose. `values` holds as many for each id. */
    setSampled(ids: Ids, index: number, values: Uint8Array, audience?: Audience, group?: bigint): void;
    removeField(id: bigint, index: number): void;
    field(id: bigint, index: number): Uint8Array | undefined;
    /** A raw event, which goes with the next commit. With a schema, use `emit`. */
    emitBytes(kind: number, data: Uint8Array, emission: Emission): void;

    player(player: bigint, world?: string): Player | undefined;
    /** With `gameDecidesJoins`. */
    accept(player: bigint, world?: string): void;
    /** With `gameDecidesJoins`. The client is shown the reason. */
    refuse(player: bigint, reason?: string, world?: string): void;
    /** The client gets this tick's reliable events first. */
    kick(player: bigint, reason?: string, world?: string): void;
    /** Also makes the player its owner. The default focus follows the avatar. 0n is none. */
    setAvatar(player: bigint, id: bigint, world?: string): void;
    /** Replaces the token's. */
    setGroups(player: bigint, groups: ManyIds, world?: string): void;
    /** Up to 64 entities, of any worker, that the player sees at any distance. */
    setPins(player: bigint, ids: ManyIds, world?: string): void;
    setFreeFocus(player: bigint, freeFocus: boolean, world?: string): void;
    /** Whether a focus that is too wide for entities gets counts by cell. */
    setCounts(player: bigint, counts: boolean, world?: string): void;
    /** 0 stands for the world's default radius. */
    setMaxRadius(player: bigint, radiusM: number, world?: string): void;
    /** The foci that the worker gives the player: 8 at most. */
    setFoci(player: bigint, foci: readonly WorkerFocus[], world?: string): void;
    /** Lets the client make one cone this long, if it is this narrow. A length of 0 takes the right back. */
    setMaxCone(player: bigint, lengthM: number, halfAngleRad: number, world?: string): void;
    /** Sends the player to another world or instance, whose worker gets the data. `moveResult` answers. */
    movePlayer(player: bigint, toWorld: string, start: Vec3, data?: Uint8Array, world?: string): void;
    /** With `gameMarksInputs`: the entity's pose in the next commit is the result of inputs up to this one. */
    markApplied(id: bigint, input: number): void;

    /** Adds or replaces it with the next commit. `world` may be a declared pattern. */
    setOccluder(id: bigint, occluder: Occluder, world?: string): void;
    /** Opens or closes it, as a door. */
    openOccluder(id: bigint, open: boolean, world?: string): void;
    removeOccluder(id: bigint, world?: string): void;
    /** Call it when a match ends: an instance that has occluders is kept in memory. */
    clearOccluders(world?: string): void;
    /** Members of the group `team` are sent the entity through occluders; with `lookout`, also what it sees. */
    setTeam(id: bigint, team: bigint, lookout?: boolean): void;

    /** Asks where entities were as the player drew them. It needs `maxRewindS`, and `rewound` answers. */
    rewind(input: WorkerEventOf<"input">, rewind?: Rewind): void;

    /** Gives a root entity, its descendants and their seats to the worker of that name, with the next commit. */
    handOver(id: bigint, to: string, data?: Uint8Array): void;
    /** Whether the entity stays here when it leaves the area. */
    keep(id: bigint, keep: boolean): void;
    /** Asks for a trusted client's token, with which to look across the border. `token` answers. */
    requestToken(world?: string): void;
    /** Starts to hand everything to other workers. Stop spawning, and go on ticking until `retired`. */
    retire(successor?: string): void;

    protected poll(): void;
    protected nextEvent(): WorkerEvent | undefined;
    protected takeLog(): { level: LogLevel; text: string }[] | undefined;
    protected tryFlush(): boolean;
    protected release(): void;
    protected setValues(ids: Ids, key: bigint, values: Uint8Array, group: bigint | undefined): void;
    protected removeValue(id: bigint, key: bigint): void;
    protected getValue(id: bigint, key: bigint, value: Uint8Array): boolean;
    protected emitValue(key: bigint, value: Uint8Array, emission: Emission): void;
    protected eventKey(event: WorkerEvent): bigint;
    protected readValue(event: WorkerEvent, key: bigint, value: Uint8Array): boolean;
}
