// The arena's kinds, bytes and rule of movement, as worker_api/examples/arena/arena.h has them.
import type { Entity, Vec3 } from "ambit-client";

export const HALF_WIDTH_M = 48;
export const HALF_DEPTH_M = 20;
export const STEP_MS = 50;
export const FULL_HEALTH = 100;
export const Kind = { FIGHTER: 1, VEHICLE: 2, CRATE: 3 };
export const Field = { BADGE: 0, HEALTH: 1, INVENTORY: 2 };
export const Button = { FIRE: 1, USE: 2 };
export const GameEvent = { SHOT: 1, KILL: 2 };
export const HEAL_MESSAGE = Uint8Array.of(1);
export const FULL_STICK = 127;

export interface Input {
    readonly x: number;
    readonly z: number;
    readonly yaw: number;
    readonly buttons: number;
}

export function encodeInput({ x, z, yaw, buttons }: Input): Uint8Array {
    return Uint8Array.of(x, z, Math.round((yaw * 128) / Math.PI), buttons);
}

/** Where one input takes a fighter or a vehicle. */
export function step(position: Vec3, input: Input, driving: boolean): Vec3 {
    const scale = ((driving ? 15 : 6) * STEP_MS) / 1000 / Math.max(FULL_STICK, Math.hypot(input.x, input.z));
    const confine = (value: number, limit: number) => Math.max(-limit, Math.min(limit, value));
    const [x, z] = [position.x + input.x * scale, position.z + input.z * scale];
    return { x: confine(x, HALF_WIDTH_M), y: 0, z: confine(z, HALF_DEPTH_M) };
}

export function badgeOf(entity: Entity | undefined): { team: number; name: string } {
    const badge = entity?.fields.get(Field.BADGE);
    return { team: badge?.[0] ?? 0, name: badge ? new TextDecoder().decode(badge.subarray(1)) : "Somebody" };
}

const viewOf = (data: Uint8Array) => new DataView(data.buffer, data.byteOffset, data.byteLength);

export function readShot(data: Uint8Array): { from: Vec3; to: Vec3; hit: boolean } {
    const view = viewOf(data);
    const point = (at: number) => ({ x: view.getFloat32(at, true), y: 1.3, z: view.getFloat32(at + 4, true) });
    return { from: point(0), to: point(8), hit: view.getBigUint64(16, true) !== 0n };
}

export function readKill(data: Uint8Array): [shooter: bigint, victim: bigint] {
    return [viewOf(data).getBigUint64(0, true), viewOf(data).getBigUint64(8, true)];
}
