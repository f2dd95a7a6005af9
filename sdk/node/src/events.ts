// What a worker tells its game. Each event is a new object, which you may keep.
import type { AmbitError } from "ambit-client";
import type { Claims, Rewound } from "./types.js";

interface OfPlayer {
    world: string;
    player: bigint;
}

interface OfSeat extends OfPlayer {
    /** The avatar, or what an input or a message is for. It may be 0n. */
    entity: bigint;
}

interface OfHandover {
    world: string;
    entity: bigint;
    /** The other worker's name. */
    peer: string;
}

export type WorkerEvent =
    /** `peer` is a gateway's address. */
    | { type: "linked"; peer: string }
    /** With `permanent`, trying again will not help until a setting changes at one end. */
    | { type: "unlinked"; peer: string; error: AmbitError; permanent: boolean }
    /** A bad row, or a value that a gateway refused. */
    | { type: "rejected"; world: string; entity: bigint; error: AmbitError }
    /** With `moved`, the data is that of `movePlayer`. */
    | ({ type: "playerJoined"; claims: Claims; moved: boolean; data: Uint8Array } & OfPlayer)
    /** The seat is kept for `seatGraceS`. */
    | ({ type: "playerLost" } & OfSeat)
    | ({ type: "playerResumed" } & OfSeat)
    /** The seat is gone, and the avatar is yours to destroy. With `moved`, the player went to another world. */
    | ({ type: "playerLeft"; moved: boolean; error?: AmbitError } & OfSeat)
    /** `timeNs` is what the client was showing, and `targets` is for `rewind`. */
    | ({ type: "input"; input: number; timeNs: bigint; data: Uint8Array; targets: Uint8Array } & OfSeat)
    | ({ type: "message"; trusted: boolean; data: Uint8Array } & OfSeat)
    | ({ type: "moveResult"; error?: AmbitError } & OfPlayer)
    /** It goes with the next commit. Before then, call `handOver` to send data along, or `keep`. */
    | ({ type: "handoverDue" } & OfHandover)
    /** Stop simulating the family. The error is EREPLACED if another worker has it with a higher epoch. */
    | ({ type: "entityDeparted"; family: bigint[]; error?: AmbitError } & OfHandover)
    /** Simulate the family from now on. With an error, this is your own handover coming back. */
    | ({ type: "entityArrived"; family: bigint[]; data: Uint8Array; timeNs: bigint; error?: AmbitError } & OfHandover)
    | ({ type: "playerDeparted"; peer: string } & OfSeat)
    | ({ type: "playerArrived"; peer: string; claims: Claims } & OfSeat)
    /** Answers `requestToken`. A Client takes the data as its token. */
    | { type: "token"; world: string; data: Uint8Array; error?: AmbitError }
    /** Answers `rewind`. With an error, some entities may be missing. */
    | ({
          type: "rewound";
          input: number;
          timeNs: bigint;
          data: Uint8Array;
          rewound: Rewound[];
          error?: AmbitError;
      } & OfSeat)
    /** The schema does not allow an input, or a message (`input` is 0), so it was dropped. */
    | ({ type: "invalid"; input: number; error: AmbitError } & OfSeat)
    /** After `retire`: closing the worker now loses nothing. */
    | { type: "retired" };

export type WorkerEventOf<Name extends WorkerEvent["type"]> = Extract<WorkerEvent, { type: Name }>;
