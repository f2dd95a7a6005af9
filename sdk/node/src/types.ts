// What calls take and give. addon/ has a table for each, with the same names.
import type { AmbitError, Blend, Box, Pose, Profile, Rotation, RotationKind, Schema, Vec3 } from "ambit-client";

/** One id, or many. A BigUint64Array is not copied. */
export type Ids = bigint | ManyIds;
export type ManyIds = readonly bigint[] | BigUint64Array;

/** Absolute for a root, and relative to the parent for a child. Without a rotation, it is not turned. */
export interface Placement {
    readonly position: Vec3;
    readonly rotation?: Rotation;
}

export interface Grid {
    readonly edge: Vec3;
    readonly offset?: Vec3;
    /** Regions are columns: `y` is not used. */
    readonly planar: boolean;
}

export interface WorldOptions {
    /** Must match the gateways' grid. By default the worker takes theirs. */
    readonly grid?: Grid;
    /** `any`; otherwise it must match. */
    readonly profile?: Profile | "any";
    /** `any`; otherwise it must match. */
    readonly rotation?: RotationKind | "any";
    /** What this worker simulates. Sides may be infinite. */
    readonly area?: Box;
    /** From generated code. Without one, all of the world's bytes are raw. */
    readonly schema?: Schema;
}

export interface World extends WorldOptions {
    /** Such as `arena` or `dungeon/42`. A world's name, a slash and a star stand for every instance. */
    readonly name: string;
}

export interface LinkOptions extends WorldOptions {
    /** `HOST:PORT,...`, by default `127.0.0.1:7401`. Every address of every name is dialled. */
    readonly gateways?: string;
    /** 1 to 4 keys of 64 hex digits, with commas. By default the process's AMBIT_AUTH_WORKER_SECRET. */
    readonly secret?: string;
    /** Unique in the fleet. By default one is made up. */
    readonly name?: string;
    /** `default`. Calls that name no world mean this one. */
    readonly world?: string;
    /** False: a player is accepted once you have taken its `playerJoined`. */
    readonly gameDecidesJoins?: boolean;
    /** False: an input counts as applied in the commit after you have taken its event. */
    readonly gameMarksInputs?: boolean;
    /** True. */
    readonly handOverByArea?: boolean;
    /** 4: how far outside the area an entity goes before it is handed over. */
    readonly hysteresisM?: number;
    /** 30: how long a lost player may take to resume. */
    readonly seatGraceS?: number;
    /** 1: between two lookups of a gateway's name. */
    readonly lookupPeriodS?: number;
    /** 32 MiB: of reliable events for one gateway, and of your unread events. */
    readonly maxQueuedBytes?: number;
    /** 60: how long reliable events are kept for clients that miss them. */
    readonly eventHistoryS?: number;
    /** 32 MiB, which is also the most. */
    readonly eventHistoryBytes?: number;
    /** 0, and up to 5: how far back `rewind` reaches. */
    readonly maxRewindS?: number;
    /** 0.4: the most between the samples that a shot's target is mixed from. */
    readonly maxChordS?: number;
}

export type LogLevel = "debug" | "info" | "warning" | "error";

export interface WorkerOptions extends LinkOptions {
    /** By default, warnings and errors go to the console. */
    readonly log?: (level: LogLevel, message: string) => void;
    /** 0.005, from 0.001 to 1: how often the links are read and written between your calls. */
    readonly pollIntervalS?: number;
}

/** A member that is left out changes nothing. docs/interest.md and docs/line-of-sight.md explain them. */
export interface KindRules {
    readonly rangeM?: number;
    readonly priority?: number;
    readonly maxVisible?: number;
    /** Up to 8, by rising distance. */
    readonly tiers?: readonly { readonly distanceM: number; readonly interval: number }[];
    readonly needsSight?: boolean;
    readonly hearingM?: number;
    readonly bodyRadiusM?: number;
    readonly bodyHeightM?: number;
    readonly bodyDepthM?: number;
    readonly speedMps?: number;
    readonly verticalSpeedMps?: number;
    readonly eyeHeightM?: number;
    readonly eyeReachM?: number;
}

export type Audience = "everyone" | "group" | "owner";

export interface HeldEntity {
    readonly world: string;
    readonly kind: number;
    readonly flags: number;
    readonly global: boolean;
    readonly pose: Pose;
    /** Or 0n. */
    readonly owner: bigint;
    /** Or 0n. */
    readonly parent: bigint;
    readonly epoch: bigint;
    readonly rangeM: number;
    readonly priority: number;
    /** Bit i is set if field i exists. */
    readonly fields: number;
    readonly appliedInput: number;
}

/** Who gets an event. */
export type Emission = {
    /** Only members of this group get it. */
    readonly group?: bigint;
    /** True. */
    readonly reliable?: boolean;
} & (
    | { readonly to: "world"; readonly world?: string }
    | { readonly to: "player"; readonly player: bigint; readonly world?: string }
    | { readonly to: "viewers"; readonly entity: bigint }
    /** Clients with a focus whose centre is within it. */
    | { readonly to: "disc"; readonly center: Vec3; readonly radiusM: number; readonly world?: string }
);

/** Who a player is and what it may see. The world's name, the groups and the data share 207 bytes. */
export interface Claims {
    /** From 1n to 2^63 - 1. */
    readonly player: bigint;
    /** `default`. */
    readonly world: string;
    /** Up to 16. */
    readonly groups: readonly bigint[];
    /** The focus is leashed to it until there is an avatar. */
    readonly start: Vec3;
    /** 0 stands for the world's default radius. */
    readonly maxRadiusM: number;
    /** It may look anywhere. */
    readonly freeFocus: boolean;
    /** A worker that looks across its border: it sees all, and has no seat. */
    readonly trusted: boolean;
    /** A focus that is too wide for entities gets counts by cell. */
    readonly counts: boolean;
    /** The game's own, for its workers. */
    readonly data: Uint8Array;
}

export interface TokenOptions extends Partial<Claims> {
    readonly player: bigint;
    /** The gateways' `auth.key`: 64 hex digits. */
    readonly key: string;
    /** Numeric addresses, tried in order: `203.0.113.5:7400,[2001:db8::5]:7400`. */
    readonly gateways: string;
    /** 30: the time that the player has to connect. */
    readonly lifetimeS?: number;
    /** 10: the silence that ends the connection. */
    readonly timeoutS?: number;
}

export interface Player {
    readonly connected: boolean;
    /** Or 0n. */
    readonly avatar: bigint;
    /** The token's, with this worker's changes. */
    readonly claims: Claims;
}

export type Occluder = {
    /** Absolute. The rest is relative to it. */
    readonly position?: Vec3;
    /** Eyes and bodies may pass through it, as through smoke. */
    readonly passable?: boolean;
    /** An open occluder hides nothing. */
    readonly open?: boolean;
} & (
    | { readonly shape: "box"; readonly halfSize: Vec3; readonly rotation?: Rotation }
    /** Three numbers for each vertex, and three indices for each triangle. */
    | {
          readonly shape: "mesh";
          readonly vertices: Float32Array | readonly number[];
          readonly indices: Uint32Array | readonly number[];
          readonly rotation?: Rotation;
      }
    /** `heights[row * columns + column]` is the ground at x = column * spacingM and z = row * spacingM. */
    | {
          readonly shape: "heights";
          readonly heights: Float32Array | readonly number[];
          readonly columns: number;
          readonly rows: number;
          readonly spacingM: number;
      }
);

/** Which entities to rewind: `ids`, or those that were drawn in a sphere. With neither, the shot's targets. */
export interface Rewind {
    readonly ids?: ManyIds;
    readonly center?: Vec3;
    readonly radiusM?: number;
    /** If there are any, other kinds are left out. */
    readonly kinds?: readonly number[];
    /** Up to 1,024 bytes, which come back in the answer. */
    readonly data?: Uint8Array;
}

/** An entity as a player drew it. */
export interface Rewound {
    readonly id: bigint;
    readonly owner: bigint;
    readonly kind: number;
    readonly timeNs: bigint;
    /** Absolute. */
    readonly pose: Pose;
    /** The shot said how it was drawn. Otherwise it is rewound to the input's one time. */
    readonly named: boolean;
    /** A time was beyond `maxRewindS` or in the future, or a chord was not allowed. */
    readonly clamped: boolean;
    /** Since. */
    readonly destroyed: boolean;
    /** By this worker, as you take the event. */
    readonly held: boolean;
    /** Its sampled fields, by index. `rewoundValue` reads one of a schema. */
    readonly sampled: readonly (Blend | undefined)[];
}

export interface Terms {
    readonly grid: Required<Grid>;
    readonly profile: Profile;
    readonly rotation: RotationKind;
    readonly tickRate: number;
}

/** The members of ambit_worker_status_t. */
export interface Status {
    /** Addresses being dialled. */
    readonly gateways: number;
    /** Gateways that have agreed on every world. */
    readonly linked: number;
    /** Gateways whose last failure was permanent. */
    readonly refused: number;
    /** A permanent failure if there is one, else any other that still stands. */
    readonly error?: AmbitError;
    readonly permanent: boolean;
    /** Other workers. */
    readonly peers: number;
    readonly players: number;
    readonly handoversPending: number;
    readonly retirement: "none" | "handingOver" | "noTaker" | "lingering" | "done";
    readonly entities: number;
    readonly queuedBytes: number;
    readonly commitsTotal: number;
    readonly commitsSkippedTotal: number;
    readonly bytesSentTotal: number;
    readonly posesSentTotal: number;
    readonly entitiesSentTotal: number;
    readonly rejectionsTotal: number;
    readonly eventsDroppedTotal: number;
    readonly linksLostTotal: number;
    readonly gridMismatchesTotal: number;
    readonly resyncsTotal: number;
    readonly handoversGivenTotal: number;
    readonly handoversTakenTotal: number;
    readonly handoversReturnedTotal: number;
    readonly relaysDroppedTotal: number;
    readonly invalidTotal: number;
}
