// The numbers of docs/client-protocol.md, and the outside of a payload: its header and its sections.
// Each number mirrors one of the C sources, and tests/web/names.test.mjs compares the two.
import { Reader } from "./reader.js";

export const VERSION = 2;
export const PAYLOAD_BYTES = 1200;
export const MAX_HANDLES = 2 ** 22;
export const MAX_KIND = 65535;
export const MAX_FIELDS = 32;
export const MAX_FIELD_BYTES = 65536;
export const MAX_CHANGES = 1024;
export const FIELD_IS_PATCH = 128;
export const MAX_DEPTH = 16;
export const MAX_FOCI = 8;
export const MAX_KIND_RUNS = 16;
export const MAX_INTERVAL = 64;
export const MAX_COUNTS = 16384;
export const MAX_COUNT_LEVEL = 25;
export const MAX_INPUT_BYTES = 256;
export const MAX_MESSAGE_BYTES = 65536;
export const MAX_STREAM_MESSAGE_BYTES = 72 * 2 ** 20;
export const MAX_PENDING_INPUTS = 128;
export const MAX_UNAPPLIED_INPUTS = 512;
export const MAX_TARGETS = 64;
export const MAX_TARGET_BYTES = 768;
export const MAX_QUEUED_BYTES = 2 ** 20;
export const MESSAGE_OVERHEAD_BYTES = 32;
export const MAX_CURSORS = 1024;
export const MAX_INSTANCE_SCHEMAS = 16;
export const UNKNOWN_TAG = 2;
export const ACK_WINDOW = 32;
export const STREAM_WINDOW = 64;
export const SEGMENT_BYTES = 1100;
export const TOKEN_BYTES = 2048;
export const KEY_BYTES = 32;
export const MAX_ADDRESSES = 32;
/** A tick this far before another counts as newer: the counter has wrapped. */
export const PAST_TICKS = 2 ** 20;

// Poses.
export const MIN_ROTATION_BITS = 4;
export const MAX_ROTATION_BITS = 16;
export const MAX_VERTICAL_DROP = 3;
export const TAG_BITS = 3;
export const RUN_COUNT_BITS = 10;
export const LISTED_TIMES = 8;
export const FIRST_LAYER_BITS = 5;
export const LAYER_BITS = 3;
export const Tag = { OPERATION: 0, SKIP: 1, FIRST_LAYERED: 2, WHOLE: 7 };
export const Operation = { END: 0, SEEK: 1, NEW_TIME: 2, LISTED_TIME: 3, RESTING: 4, GUARD: 5, RUN: 6, EXTRA: 7 };
export const EXTRA_BITS = 2;
export const Extra = { MASK: 0, LEAD: 1, REFINEMENT: 2 };
export const MAX_SAMPLED_BYTES = 64;
export const Trait = { RESTING: 1, OWNED: 2, CHILD: 4, SAMPLED: 8, REFINED: 16, SLOW: 32 };

// A name's index is its number.
export const PROFILES = ["any", "large", "compact"] as const;
export const CODECS = ["cell", "exact", "source"] as const;
export const ROTATIONS = [undefined, "none", "yaw", "look", "quaternion"] as const;
export const FOCUS_KINDS = [undefined, "disc", "follow", "box"] as const;
export const LEAVE_CAUSES = [undefined, "destroyed", "outOfRange", "hidden", undefined, undefined, "occluded"] as const;

export const Section = {
    ACK: 1,
    STREAM_ACK: 2,
    SEGMENT: 3,
    INPUT: 4,
    INPUT_ACK: 5,
    EVENT: 6,
    CONTROL: 7,
    CLOSE: 8,
    POSES: 9,
} as const;

export const ClientMessage = { HELLO: 1, FOCI: 2, MESSAGE: 3, RENEW: 4, HEARD: 5 } as const;

export const GatewayMessage = {
    WORLD: 1,
    SEAT: 2,
    ENTITIES: 3,
    LEAVES: 4,
    FIELD: 5,
    EVENT: 6,
    VIEW: 7,
    NOTICE: 8,
    RESUME_TOKEN: 9,
    MOVE_ON: 10,
    RECEIPT: 11,
    CURSORS: 12,
    MISSED: 13,
    SCHEMA: 14,
    COUNTS: 15,
    URLS: 20,
} as const;

/** Why MOVE_ON asks the client to resume elsewhere. */
export const MoveCause = { DRAIN: 0, LOST_HOLDER: 1, PLACEMENT: 2 } as const;

export interface Header {
    readonly lastOfTick: boolean;
    readonly sequence: number;
    readonly tick: number;
    readonly worldSerial: number;
    readonly timeNs: bigint;
}

/** A section or a message. */
export interface Item {
    readonly type: number;
    readonly body: Reader;
}

export function readHeader(payload: Reader): Header {
    return {
        lastOfTick: (payload.u8() & 1) === 1,
        sequence: payload.u16(),
        tick: payload.u32(),
        worldSerial: payload.u8(),
        timeNs: payload.i64(),
    };
}

export function readSection(payload: Reader): Item {
    const type = payload.u8();
    return { type, body: new Reader(payload.span(type === Section.POSES ? payload.left : payload.varint())) };
}

/** For 32-bit counters that wrap: ticks and input numbers. */
export const isNewer = (a: number, b: number): boolean => ((a - b) | 0) > 0;

/** How far a 16-bit counter is ahead of another; negative if it is behind. */
export const ahead16 = (a: number, b: number): number => ((a - b) << 16) >> 16;
