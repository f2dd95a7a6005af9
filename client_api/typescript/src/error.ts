// The errors of ambit/error.h, with the same names and meanings.

// In the order of their numbers on the wire, from 1.
const MEANINGS = {
    ENOMEM: "out of memory",
    EINVAL: "invalid argument",
    ENOTFINITE: "a value is NaN or infinite",
    ERANGE: "a position lies beyond the far band",
    ELIMIT: "a size or count is over its limit",
    ECAPACITY: "the result does not fit in the given capacity",
    ENOTFOUND: "no such entity, player, world or worker",
    EEXISTS: "it exists already",
    ECYCLE: "an entity cannot be its own ancestor",
    EGRID: "the grids do not match",
    EPROFILE: "the coordinate profiles or rotations do not match",
    EFLOAT: "an absolute position was passed as floats in a large world",
    EADDRESS: "not a usable address; write HOST:PORT or [IPV6]:PORT",
    EKEY: "the key or secret is missing or malformed; make one with `ambit keygen`",
    EAUTH: "the other end does not hold the same secret",
    ETOKEN: "the connect token is malformed",
    EEXPIRED: "the connect token has expired",
    EPROTOCOL: "the other end broke the protocol",
    EVERSION: "the other end speaks a protocol version or codec that this one does not",
    ETIMEOUT: "no answer in time",
    ENOTCONNECTED: "not connected",
    EFULL: "the gateway is full or draining",
    EREFUSED: "refused by the game",
    EKICKED: "kicked by the game",
    EREPLACED: "replaced by a newer login or worker of the same name",
    ESEAT: "the player's seat is gone; a new token is needed",
    ESLOW: "the receiver fell too far behind",
    EDENIED: "not permitted",
    EBUSY: "a handover or move is in progress",
    ESYSTEM: "a system call failed",
    ESHUTDOWN: "the other end is shutting down",
    ESIZE: "a struct's size is not the library's; rebuild against this release's headers",
    ESCHEMA: "the schemas do not match, or one is malformed",
    EVALUE: "a value is not one that the schema allows",
    ERULES: "the workers' rules by kind do not match",
    EUNKNOWN: "an error that is newer than this library",
} as const;

export type ErrorCode = keyof typeof MEANINGS;

export class AmbitError extends Error {
    override readonly name = "AmbitError";

    constructor(
        readonly code: ErrorCode,
        message: string = MEANINGS[code],
    ) {
        super(message);
    }
}

// An older gateway's refusal gives only the protocol's numbers.
const VERSION_LEGEND = "this client is of Ambit 0.2 (protocol version 2), and protocol version 1 is Ambit 0.1";

export function errorFromWire(number: number, text: string): AmbitError {
    const code = (Object.keys(MEANINGS) as ErrorCode[])[number - 1] ?? "EUNKNOWN";
    if (!text) return new AmbitError(code);
    const message = `${MEANINGS[code]}: ${text}`;
    return new AmbitError(code, code === "EVERSION" ? `${message}; ${VERSION_LEGEND}` : message);
}

export function malformed(what: string): AmbitError {
    return new AmbitError("EPROTOCOL", `the gateway broke the protocol: ${what}`);
}

export function requireLength(name: string, value: number): void {
    if (!Number.isFinite(value)) throw new AmbitError("ENOTFINITE", `${name} is ${value} but must be finite`);
    if (value < 0) throw new AmbitError("EINVAL", `${name} is ${value} but must not be negative`);
}

export function requireChoice(name: string, value: string, choices: readonly string[]): void {
    if (!choices.includes(value))
        throw new AmbitError("EINVAL", `${name} is "${value}" but must be one of ${choices.join(", ")}`);
}

export function requireId(name: string, id: bigint): void {
    if (typeof id !== "bigint" || BigInt.asUintN(64, id) !== id)
        throw new AmbitError("EINVAL", `${name} is ${String(id)} but must be a bigint from 0n to 2^64 - 1`);
}
