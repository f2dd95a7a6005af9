// The bodies of HELLO and WORLD, and the entity record.
import { malformed } from "../error.js";
import type { Profile } from "../space/pose.js";
import { ZERO, type Vec3 } from "../space/vec3.js";
import { readRefinement, readSteps, readWholePose, type CodedPose, type PoseFormat } from "./codec.js";
import {
    CODECS,
    MAX_FIELD_BYTES,
    MAX_FIELDS,
    MAX_HANDLES,
    MAX_KIND,
    MAX_ROTATION_BITS,
    MAX_VERTICAL_DROP,
    MIN_ROTATION_BITS,
    PROFILES,
    ROTATIONS,
    Trait,
    VERSION,
} from "./protocol.js";
import type { Reader } from "./reader.js";
import { Sampled } from "./sampled.js";
import { Writer } from "./writer.js";

export interface WorldMessage extends PoseFormat {
    readonly serial: number;
    readonly name: string;
    readonly player: bigint;
    readonly tickRate: number;
    readonly jumpDistanceM: number;
    /** The seat has ended: only the events that the client missed follow, and then a CLOSE or another WORLD. */
    readonly hasEnded: boolean;
}

export interface SchemaRequest {
    /** Those of its worlds, also if one is its own. */
    readonly wantsSchemas: boolean;
    /** Of its own, or 0n. */
    readonly schemaHash: bigint;
    /** Of the latest schema that it has found to suit its own, or 0n. */
    readonly checkedHash: bigint;
}

export interface Hello {
    readonly profile: Profile | "any";
    /** The client has been in a world before. */
    readonly isReturning: boolean;
    /** Random, and the same on all of a client's connections. */
    readonly sender: bigint;
    /** Rises with each of them. */
    readonly attempt: number;
    readonly schemas?: SchemaRequest;
}

export interface EntityRecord {
    readonly handle: number;
    readonly id: bigint;
    readonly birth: number;
    readonly kind: number;
    readonly flags: number;
    readonly teleports: number;
    readonly resting: boolean;
    readonly owned: boolean;
    readonly parentHandle: number | undefined;
    readonly timeNs: bigint;
    readonly pose: CodedPose;
    readonly anchor: Vec3;
    /** Between its poses, if that is longer than a tick; or 0. */
    readonly intervalMs: number;
    readonly sampled: Sampled | undefined;
    readonly fields: ReadonlyMap<number, Uint8Array>;
}

export function writeHello({ profile, isReturning, sender, attempt, schemas }: Hello): Writer {
    const body = new Writer().varint(VERSION).u8(PROFILES.indexOf(profile)).u8(CODECS.length);
    for (const codec of CODECS) body.text(codec);
    body.u8(Number(isReturning)).i64(sender).varint(attempt);
    return schemas ? body.u8(Number(schemas.wantsSchemas)).i64(schemas.schemaHash).i64(schemas.checkedHash) : body;
}

function between(name: string, value: number, least: number, most: number): number {
    if (!(value >= least && value <= most)) throw malformed(`${name} is ${value}, not ${least} to ${most}`);
    return value;
}

function known<T>(name: string, value: T | undefined | "any"): T {
    if (value === undefined || value === "any") throw malformed(`the world has an unknown ${name}`);
    return value;
}

export function readWorld(body: Reader): WorldMessage {
    const codecNamed = (name: string) => CODECS.find((codec) => codec === name);
    return {
        serial: body.u8(),
        name: body.text(),
        player: body.bigVarint(),
        profile: known("profile", PROFILES[body.u8()]),
        codec: known("codec", codecNamed(body.text())),
        resolutionM: between("the resolution", body.f64(), Number.MIN_VALUE, 1e12),
        rotation: known("rotation", ROTATIONS[body.u8()]),
        rotationBits: between("the number of rotation bits", body.u8(), MIN_ROTATION_BITS, MAX_ROTATION_BITS),
        verticalDrop: between("the vertical drop", body.u8(), 0, MAX_VERTICAL_DROP),
        tickRate: between("the tick rate", body.f64(), 0.001, 1000),
        jumpDistanceM: between("the jump distance", body.f64(), 0, Infinity),
        hasEnded: body.u8() !== 0,
    };
}

const readFieldIndex = (body: Reader): number => between("a field's index", body.u8(), 0, MAX_FIELDS - 1);

function readFieldList(body: Reader): Map<number, Uint8Array> {
    const fields = new Map<number, Uint8Array>();
    for (let count = body.u8(); count > 0; count--)
        fields.set(readFieldIndex(body), body.span(between("a field's size", body.varint(), 0, MAX_FIELD_BYTES)));
    return fields;
}

export function readEntityRecord(body: Reader, format: PoseFormat, previousTimeNs: bigint): EntityRecord {
    const handle = between("a handle", body.varint(), 0, MAX_HANDLES - 1);
    const [id, birth] = [body.bigVarint(), body.u16()];
    if (!id) throw malformed("an entity has the id 0");
    const kind = between("a kind", body.varint(), 0, MAX_KIND);
    const [flags, teleports, traits] = [body.u8(), body.u8(), body.u8()];
    const [resting, owned] = [(traits & Trait.RESTING) !== 0, (traits & Trait.OWNED) !== 0];
    const parentHandle = traits & Trait.CHILD ? body.varint() : undefined;
    const timeNs = BigInt.asIntN(64, previousTimeNs + body.bigSvarint());
    const pose = readWholePose(body, format, traits & Trait.REFINED ? readRefinement(body, format) : undefined);
    body.align();
    const anchor = format.codec === "source" ? readSteps(body) : ZERO;
    const intervalMs = traits & Trait.SLOW ? between("an interval", body.varint(), 0, 2 ** 32 - 1) / 1000 : 0;
    const sampled = traits & Trait.SAMPLED ? Sampled.read(body) : undefined;
    const fields = readFieldList(body);
    const state = { resting, timeNs, pose, anchor, intervalMs, sampled, fields };
    return { handle, id, birth, kind, flags, teleports, owned, parentHandle, ...state };
}
