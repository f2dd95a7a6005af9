// The COUNTS message, and where its cells lie.
import { malformed } from "../error.js";
import type { Box, Vec3 } from "../space/vec3.js";
import { MAX_COUNT_LEVEL, MAX_COUNTS, MAX_FOCI, MAX_KIND } from "./protocol.js";
import type { Reader } from "./reader.js";

/** The world's grid, and the level of a focus's cells in it. */
export interface CountCells {
    readonly level: number;
    readonly planar: boolean;
    readonly edge: Vec3;
    readonly offset: Vec3;
}

export type CountsHead =
    | { readonly focus: number; readonly form: "changes" | "ended"; readonly cells?: never }
    | { readonly focus: number; readonly form: "whole"; readonly cells: CountCells };

export interface CountRow {
    readonly place: bigint;
    readonly kind: number;
    readonly count: number;
}

const FORMS = ["changes", "whole", "ended"] as const;
const TILE_BITS = 19;

function readVec3(body: Reader): Vec3 {
    return { x: body.f64(), y: body.f64(), z: body.f64() };
}

export function readCountsHead(body: Reader): CountsHead {
    const [focus, form] = [body.u8(), FORMS[body.u8()]];
    if (focus >= 2 * MAX_FOCI || !form) throw malformed("counts have an unknown focus or form");
    if (form !== "whole") return { focus, form };
    const cells = { level: body.u8(), planar: body.u8() !== 0, edge: readVec3(body), offset: readVec3(body) };
    const { level, planar, edge, offset } = cells;
    const isFinite = [edge, offset].flatMap(({ x, y, z }) => [x, y, z]).every(Number.isFinite);
    if (level > MAX_COUNT_LEVEL || !isFinite || edge.x <= 0 || edge.z <= 0 || (!planar && edge.y <= 0))
        throw malformed("counts have an invalid level or grid");
    return { focus, form, cells };
}

export function readCountRows(body: Reader): CountRow[] {
    const rows: CountRow[] = [];
    for (let previous: CountRow | undefined; body.left; rows.push(previous)) {
        const [step, kind, count] = [body.bigVarint(), body.varint(), body.varint()];
        const place = (previous?.place ?? 0n) + step;
        const isInOrder = !previous || step || kind > previous.kind;
        if (!isInOrder || place >> 63n || kind > MAX_KIND || count >= 2 ** 32 || rows.length >= 2 * MAX_COUNTS)
            throw malformed("a count is out of order or over a limit");
        previous = { place, kind, count };
    }
    return rows;
}

export function cellBounds({ level, planar, edge, offset }: CountCells, place: bigint): Box {
    const [bits, cell] = [planar ? 3 : 2, Number(place & 63n)];
    const side = (axis: keyof Vec3, field: number, within: number): [number, number] => {
        const tile = Number(BigInt.asUintN(TILE_BITS, place >> BigInt(6 + field * TILE_BITS))) - 2 ** (TILE_BITS - 1);
        const index = tile * 2 ** bits + (within % 2 ** bits);
        return [offset[axis] + index * 2 ** level * edge[axis], offset[axis] + (index + 1) * 2 ** level * edge[axis]];
    };
    const [x, z] = [side("x", 2, cell >> (6 - bits)), side("z", 0, cell)];
    const y: [number, number] = planar ? [-Infinity, Infinity] : side("y", 1, cell >> 2);
    return { min: { x: x[0], y: y[0], z: z[0] }, max: { x: x[1], y: y[1], z: z[1] } };
}
