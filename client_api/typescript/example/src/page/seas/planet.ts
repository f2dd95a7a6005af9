// A generated planet, as a flat map around the origin. The backend puts ships on its seas and the page draws its land.

export const WIDTH_M = 40_000_000;
export const HEIGHT_M = 20_000_000;
/** The widest focus that is sent ships, and the edge of the finest cells. */
export const MAX_RADIUS_M = 12_000;
export const REGION_EDGE_M = 1024;

const CONTINENT_M = 7_000_000;
const FINEST_M = 100;
const ROUGHNESS = 0.56;

export interface Place {
    readonly x: number;
    readonly z: number;
}

/** From 0 up to 1, and always the same for the same whole numbers. */
export function hash(a: number, b: number, c: number): number {
    let bits = Math.imul(a, 0x27d4eb2d) ^ Math.imul(b, 0x165667b1) ^ Math.imul(c + 11, 0x9e3779b1);
    bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

const ease = (share: number) => share * share * (3 - 2 * share);
const mix = (a: number, b: number, share: number) => a + (b - a) * share;

function noise(x: number, z: number, octave: number): number {
    const [left, top] = [Math.floor(x), Math.floor(z)];
    const across = ease(x - left);
    const near = mix(hash(left, top, octave), hash(left + 1, top, octave), across);
    const far = mix(hash(left, top + 1, octave), hash(left + 1, top + 1, octave), across);
    return 2 * mix(near, far, ease(z - top)) - 1;
}

/** Land is above 0. Features that are smaller than `detailM` are left out. */
export function altitude(x: number, z: number, detailM = 0): number {
    let sum = -0.22 - ((2 * x) / WIDTH_M) ** 12 - ((2 * z) / HEIGHT_M) ** 12;
    for (let octave = 0, sizeM = CONTINENT_M, weight = 1; sizeM > Math.max(detailM, FINEST_M); octave++) {
        sum += weight * noise(x / sizeM + 0.37 * octave, z / sizeM + 0.61 * octave, octave);
        sizeM /= 2;
        weight *= ROUGHNESS;
    }
    return sum;
}

export const isSea = ({ x, z }: Place): boolean => altitude(x, z) < 0;

export const between = (a: Place, b: Place, share: number): Place => ({
    x: mix(a.x, b.x, share),
    z: mix(a.z, b.z, share),
});

function shore(land: Place, sea: Place): Place {
    for (let step = 0; step < 20; step++) {
        const middle = between(land, sea, 0.5);
        if (isSea(middle)) sea = middle;
        else land = middle;
    }
    return sea;
}

function findHarbours(count: number): Place[] {
    const anywhere = (n: number, which: number) => ({
        x: (hash(n, which, 100) - 0.5) * WIDTH_M,
        z: (hash(n, which, 101) - 0.5) * HEIGHT_M,
    });
    const found: Place[] = [];
    for (let n = 0; found.length < count; n++) {
        const [land, sea] = [anywhere(n, 0), anywhere(n, 1)];
        if (!isSea(land) && isSea(sea)) found.push(shore(land, sea));
    }
    return found;
}

/** The first is the busiest. */
export const HARBOURS: readonly Place[] = findHarbours(60);
