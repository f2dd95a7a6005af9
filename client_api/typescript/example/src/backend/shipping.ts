// Ships for the generated planet: crowds around its harbours, and others strung out on the lanes between them.
import { between, HARBOURS, hash, isSea, type Place } from "../page/seas/planet.js";

const LEG_S = 240;
const LEG_M = 2400;
const SHARE_ON_LANES = 0.45;

const step = ({ x, z }: Place, angle: number, distanceM: number): Place => ({
    x: x + distanceM * Math.cos(angle),
    z: z + distanceM * Math.sin(angle),
});

/** Where a ship may sail to and fro. It may lie on land. */
function leg(attempt: number): [Place, Place] {
    const random = (which: number) => hash(attempt, which, 200);
    const harbour = (share: number) => HARBOURS[Math.floor(share * HARBOURS.length)] ?? { x: 0, z: 0 };
    const [home, angle] = [harbour(random(0) ** 2), 2 * Math.PI * random(1)];
    if (random(2) > SHARE_ON_LANES) {
        const start = step(home, angle, 1000 * 300 ** random(3));
        return [start, step(start, 2 * Math.PI * random(4), LEG_M * (0.3 + 0.7 * random(5)))];
    }
    const away = harbour(random(3) ** 2);
    const start = step(between(home, away, random(4)), angle, 60_000 * random(5));
    return [start, step(start, Math.atan2(away.z - home.z, away.x - home.x), LEG_M)];
}

/** A table for `ambit replay --loop`. */
export function shippingTable(ships: number): string {
    const legs: [Place, Place][] = [];
    for (let attempt = 0; legs.length < ships; attempt++) {
        const [from, to] = leg(attempt);
        if ([0, 0.25, 0.5, 0.75, 1].every((share) => isSea(between(from, to, share)))) legs.push([from, to]);
    }
    const rows = [0, 1, 2].flatMap((turn) =>
        legs.map(([from, to], at) => {
            const { x, z } = turn === 1 ? to : from;
            return `${turn * LEG_S},${at + 1},${x.toFixed(1)},0,${z.toFixed(1)}\n`;
        }),
    );
    return `time,id,x,y,z\n${rows.join("")}`;
}
