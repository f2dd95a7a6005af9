// The arena's measures and rule of movement, as worker_api/examples/arena/arena.h has them.
import type { Client, Vec3 } from "ambit-client";
import { fields, type Badge, type StepInput } from "./arena_schema.js";

export const HALF_WIDTH_M = 48;
export const HALF_DEPTH_M = 20;
export const STEP_MS = 50;
export const SHOT_RANGE_M = 30;
export const FULL_HEALTH = 100;
export const FULL_STICK = 127;

/** Each runs along z: its x, its middle's z, and half its length. */
export const WALLS = [
    [-35, -10, 6],
    [-28, 6, 9],
    [-17, -17, 5],
    [0, -16, 6],
    [17, -17, 5],
    [28, 6, 9],
    [35, -10, 6],
] as const;
export const WALL_THICKNESS_M = 0.8;
export const WALL_HEIGHT_M = 4;
const WALL_CLEARANCE_M = 1.2;

const isWalled = (x: number, z: number) =>
    WALLS.some(
        ([wallX, wallZ, halfM]) =>
            Math.abs(x - wallX) < WALL_CLEARANCE_M && Math.abs(z - wallZ) < halfM + WALL_CLEARANCE_M,
    );

/** Where one input takes a fighter or a vehicle. It slides along walls. */
export function step(position: Vec3, input: StepInput, driving: boolean): Vec3 {
    const scale = ((driving ? 15 : 6) * STEP_MS) / 1000 / Math.max(FULL_STICK, Math.hypot(input.x, input.z));
    const confine = (value: number, limit: number) => Math.max(-limit, Math.min(limit, value));
    let { x, z } = position;
    const isStuck = isWalled(x, z);
    if (isStuck || !isWalled(x + input.x * scale, z)) x += input.x * scale;
    if (isStuck || !isWalled(x, z + input.z * scale)) z += input.z * scale;
    return { x: confine(x, HALF_WIDTH_M), y: 0, z: confine(z, HALF_DEPTH_M) };
}

export function badgeOf(client: Client, id: bigint): Badge {
    return fields.badge.get(client, id) ?? { team: "none", name: "Somebody" };
}
