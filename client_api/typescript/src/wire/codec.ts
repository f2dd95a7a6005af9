// The three codecs and the four rotations, from bits to poses.
import { malformed } from "../error.js";
import type { Pose, Profile, RotationKind } from "../space/pose.js";
import { FLOAT_MAX } from "../space/precision.js";
import type { Rotation } from "../space/quaternion.js";
import { scale, type Vec3 } from "../space/vec3.js";
import { CODECS, FIRST_LAYER_BITS, LAYER_BITS } from "./protocol.js";
import type { Reader } from "./reader.js";

export type Codec = (typeof CODECS)[number];

export interface PoseFormat {
    readonly profile: Profile;
    readonly codec: Codec;
    readonly resolutionM: number;
    readonly rotation: RotationKind;
    readonly rotationBits: number;
    /** How many fewer bits y has than x and z in a layered record. */
    readonly verticalDrop: number;
}

/** Its position counts steps of the resolution; for the `exact` codec, metres. */
export interface CodedPose {
    readonly steps: Vec3;
    readonly rotation: Rotation;
}

const MAX_STEPS = 2 ** 51;
const EYE_HEIGHT_BITS = 16;
const REFINEMENT_BITS = 16;
const SOURCE_WHOLE_BITS = 14;
const SOURCE_FRACTION_BITS = 5;
const ROTATION_FLOATS = { none: 0, yaw: 1, look: 3, quaternion: 4 };
const NO_ROTATION: Rotation = Object.freeze([0, 0, 0, 0] as const);

export function decodePose(format: PoseFormat, { steps, rotation }: CodedPose): Pose {
    return { position: format.codec === "exact" ? steps : scale(steps, format.resolutionM), rotation };
}

/** Fractions of a step, to add to the numbers of a rotation that turn children. */
export type Refinement = readonly number[];

export function readRefinement(reader: Reader, { codec, rotation }: PoseFormat): Refinement {
    const length = codec === "exact" || rotation === "none" ? 0 : rotation === "quaternion" ? 3 : 1;
    return Array.from({ length }, () => reader.signedBits(REFINEMENT_BITS) / (1 << REFINEMENT_BITS));
}

function readAngle(reader: Reader, width: number, fraction = 0): number {
    return Math.fround(((reader.signedBits(width) + fraction) * 2 * Math.PI) / (1 << width));
}

function readQuaternion(reader: Reader, width: number, refinement?: Refinement): Rotation {
    const largest = reader.bits(2);
    const step = Math.SQRT1_2 / ((1 << (width - 1)) - 1);
    const quaternion: [number, number, number, number] = [0, 0, 0, 0];
    let squares = 0;
    for (let at = 0; at < 4; at++) {
        const fraction = refinement?.[at < largest ? at : at - 1] ?? 0;
        const component = at === largest ? 0 : (reader.signedBits(width) + fraction) * step;
        squares += component * component;
        quaternion[at] = Math.fround(component);
    }
    quaternion[largest] = Math.fround(Math.sqrt(Math.max(1 - squares, 0)));
    return quaternion;
}

export function readRotation(
    reader: Reader,
    { rotation, rotationBits }: PoseFormat,
    refinement?: Refinement,
): Rotation {
    if (rotation === "none") return NO_ROTATION;
    if (rotation === "quaternion") return readQuaternion(reader, rotationBits, refinement);
    const yaw = readAngle(reader, rotationBits, refinement?.[0]);
    if (rotation === "yaw") return [yaw, 0, 0, 0];
    return [yaw, readAngle(reader, rotationBits), Math.fround(reader.signedBits(EYE_HEIGHT_BITS) / 1000), 0];
}

function within(limit: number, value: number): number {
    if (!(Math.abs(value) <= limit)) throw malformed(`a pose holds ${value}`);
    return value;
}

export function readSteps(reader: Reader): Vec3 {
    const axis = () => within(MAX_STEPS, reader.svarint());
    return { x: axis(), y: axis(), z: axis() };
}

export function readExactPose(reader: Reader, format: PoseFormat): Pose {
    const axis = () => within(FLOAT_MAX, format.profile === "compact" ? reader.f32() : reader.f64());
    const float = (at: number) => (at < ROTATION_FLOATS[format.rotation] ? within(FLOAT_MAX, reader.f32()) : 0);
    return { position: { x: axis(), y: axis(), z: axis() }, rotation: [float(0), float(1), float(2), float(3)] };
}

export function readWholePose(reader: Reader, format: PoseFormat, refinement?: Refinement): CodedPose {
    if (format.codec !== "exact")
        return { steps: readSteps(reader), rotation: readRotation(reader, format, refinement) };
    const { position, rotation } = readExactPose(reader, format);
    return { steps: position, rotation };
}

function readSourceCoordinate(reader: Reader): number {
    const hasWhole = reader.bits(1);
    const hasFraction = reader.bits(1);
    const negative = (hasWhole || hasFraction) && reader.bits(1);
    const whole = hasWhole ? reader.bits(SOURCE_WHOLE_BITS) + 1 : 0;
    const steps = (whole << SOURCE_FRACTION_BITS) + (hasFraction ? reader.bits(SOURCE_FRACTION_BITS) : 0);
    return negative ? -steps : steps;
}

/** A Source-engine vector coordinate, in steps of 1/32. */
export function readSourceSteps(reader: Reader): Vec3 {
    const present = reader.bits(3);
    const axis = (bit: number) => (present & bit ? readSourceCoordinate(reader) : 0);
    return { x: axis(1), y: axis(2), z: axis(4) };
}

// `latest` may be beyond 32 bits; the shifts keep only its low ones, which is all that the difference needs.
function nearestWith(latest: number, low: number, width: number): number {
    return latest + (((low - latest) << (32 - width)) >> (32 - width));
}

/** The steps with a layered record's low bits that are nearest to the latest ones. */
export function readLayers(reader: Reader, layers: number, verticalDrop: number, latest: Vec3): Vec3 {
    let width = FIRST_LAYER_BITS;
    let x = reader.bits(width);
    let y = reader.bits(width - verticalDrop);
    let z = reader.bits(width);
    for (let layer = 1; layer < layers; layer++, width += LAYER_BITS) {
        x |= reader.bits(LAYER_BITS) << width;
        y |= reader.bits(LAYER_BITS) << (width - verticalDrop);
        z |= reader.bits(LAYER_BITS) << width;
    }
    return {
        x: nearestWith(latest.x, x, width),
        y: nearestWith(latest.y, y, width - verticalDrop),
        z: nearestWith(latest.z, z, width),
    };
}
