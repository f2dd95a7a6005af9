// The arena's measures and rule of movement, as worker_api/examples/arena/arena.h has them.
import type { Client, Vec3 } from "ambit-client";
import { fields, type Badge, type StepInput } from "./arena_schema.js";

export const HALF_WIDTH_M = 48;
export const HALF_DEPTH_M = 20;
export const STEP_MS = 50;
export const SHOT_RANGE_M = 30;
export const FULL_HEALTH = 100;
export const FULL_STICK = 127;

/** Where one input takes a fighter or a vehicle. */
export function step(position: Vec3, input: StepInput, driving: boolean): Vec3 {
    const scale = ((driving ? 15 : 6) * STEP_MS) / 1000 / Math.max(FULL_STICK, Math.hypot(input.x, input.z));
    const confine = (value: number, limit: number) => Math.max(-limit, Math.min(limit, value));
    const [x, z] = [position.x + input.x * scale, position.z + input.z * scale];
    return { x: confine(x, HALF_WIDTH_M), y: 0, z: confine(z, HALF_DEPTH_M) };
}

export function badgeOf(client: Client, id: bigint): Badge {
    return fields.badge.get(client, id) ?? { team: "none", name: "Somebody" };
}
