// A free return: from the Earth around the far side of the Moon and back, under the gravity of both.
// It is computed in the frame that turns with the Moon, where both bodies rest on the X axis.
import { EARTH_RADIUS_M, ESCORTS, MOON_DISTANCE_M, MOON_RADIUS_M, SHIP } from "../page/moon/system.js";

const EARTH_GM = 3.986004418e14;
const MOON_GM = 4.9028e12;
const TURN_RATE = Math.sqrt((EARTH_GM + MOON_GM) / MOON_DISTANCE_M ** 3);
const BARYCENTER_M = (MOON_DISTANCE_M * MOON_GM) / (EARTH_GM + MOON_GM);
const CLOSEST_TO_EARTH_M = EARTH_RADIUS_M + 4_000_000;
const CLOSEST_TO_MOON_M = MOON_RADIUS_M + 2_000_000;
// A step covers this share of the way to the nearer body, and plays for ROW_S: time runs slower near both.
const STEP_SHARE = 0.008;
const ROW_S = 0.05;
const MAX_STEPS = 5000;

type State = readonly [x: number, z: number, vx: number, vz: number];

const fromEarth = ([x, z]: State) => Math.hypot(x, z);
const fromMoon = ([x, z]: State) => Math.hypot(x - MOON_DISTANCE_M, z);

function slope(state: State): State {
    const [x, z, vx, vz] = state;
    const [earth, moon] = [EARTH_GM / fromEarth(state) ** 3, MOON_GM / fromMoon(state) ** 3];
    const ax = -earth * x - moon * (x - MOON_DISTANCE_M) + TURN_RATE * (TURN_RATE * (x - BARYCENTER_M) + 2 * vz);
    const az = -earth * z - moon * z + TURN_RATE * (TURN_RATE * z - 2 * vx);
    return [vx, vz, ax, az];
}

function along(a: State, b: State, by: number): State {
    return [a[0] + b[0] * by, a[1] + b[1] * by, a[2] + b[2] * by, a[3] + b[3] * by];
}

// Runge-Kutta of the fourth order.
function step(state: State): State {
    const seconds = (STEP_SHARE * Math.min(fromEarth(state), fromMoon(state))) / Math.hypot(state[2], state[3]);
    const k1 = slope(state);
    const k2 = slope(along(state, k1, seconds / 2));
    const k3 = slope(along(state, k2, seconds / 2));
    const k4 = slope(along(state, k3, seconds));
    return along(state, along(along(along(k1, k2, 2), k3, 2), k4, 1), seconds / 6);
}

// From behind the Moon to the closest approach to the Earth.
function homeward(speed: number): { path: State[]; end: State } {
    let end: State = [MOON_DISTANCE_M + CLOSEST_TO_MOON_M, 0, 0, -speed];
    const path = [end];
    const isPastEarth = ([x, z, vx, vz]: State) => Math.hypot(x, z) < MOON_DISTANCE_M / 2 && x * vx + z * vz > 0;
    while (path.length < MAX_STEPS && !isPastEarth(end)) path.push((end = step(end)));
    return { path, end };
}

// Bisects for the speed behind the Moon. The distance at the Earth is signed by the side that is passed.
function freeReturn(): State[] {
    let [slow, fast] = [1850, 2150];
    while (fast - slow > 0.001) {
        const speed = (slow + fast) / 2;
        const { end } = homeward(speed);
        if (Math.sign(end[0] * end[3] - end[1] * end[2]) * fromEarth(end) > CLOSEST_TO_EARTH_M) slow = speed;
        else fast = speed;
    }
    const { path } = homeward(slow);
    const outward = path.slice(1).map(([x, z, vx, vz]): State => [x, -z, -vx, vz]); // the mirror image
    return [...outward.reverse(), ...path];
}

/** A table for `ambit replay`: the ship, and small craft that circle it. */
export function flightTable(): string {
    const rows = freeReturn().flatMap(([x, z], row) => {
        const time = row * ROW_S;
        const escorts = ESCORTS.map((id, n) => {
            const [angle, radius] = [time * 0.25 + n * 2.1, 13 + 3 * n];
            return [id, x + radius * Math.cos(angle), 5 * Math.sin(angle + 2 * n), z + radius * Math.sin(angle)];
        });
        return [[SHIP, x, 0, z], ...escorts].map((cells) => `${time.toFixed(2)},${cells.join()}\n`);
    });
    return `time,id,x,y,z\n${rows.join("")}`;
}
