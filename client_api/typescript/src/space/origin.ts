// Where the render origin is, and when it moves. No origin ever reaches the wire or affects interest.
import { requireChoice, requireLength } from "../error.js";
import { equals, largest, map, requireFinite, subtract, ZERO, type Vec3 } from "./vec3.js";

export interface OriginSettings {
    /** Always zero; the camera itself; or the camera rounded to the nearest multiple of `cellM`. */
    readonly mode: "none" | "camera" | "cell";
    /** 1,024 if left out or 0. */
    readonly cellM?: number;
    /** How far the camera may stray on any one axis. Three quarters of a cell if left out or 0. */
    readonly hysteresisM?: number;
}

const DEFAULT_CELL_M = 1024;
const DEFAULT_HYSTERESIS_CELLS = 0.75;

function complete({ mode, cellM = 0, hysteresisM = 0 }: OriginSettings): Required<OriginSettings> {
    requireChoice("the origin's mode", mode, ["none", "camera", "cell"]);
    requireLength("cellM", cellM);
    requireLength("hysteresisM", hysteresisM);
    cellM ||= DEFAULT_CELL_M;
    return { mode, cellM, hysteresisM: hysteresisM || DEFAULT_HYSTERESIS_CELLS * cellM };
}

// Halves go away from zero, as in C. Adding 0 turns -0 into 0.
function roundToCell(point: Vec3, cellM: number): Vec3 {
    return map(point, (value) => Math.sign(value) * Math.round(Math.abs(value) / cellM) * cellM + 0);
}

export class RenderOrigin {
    /** This frame's origin. */
    current = ZERO;
    /** The last frame's, for motion vectors. */
    previous = ZERO;
    private settings: Required<OriginSettings>;

    constructor(settings: OriginSettings = { mode: "cell" }) {
        this.settings = complete(settings);
    }

    /** Takes effect in the next update. */
    configure(settings: OriginSettings): void {
        this.settings = complete(settings);
    }

    /** `current - previous`: subtract it from whatever you keep in render space. */
    get shift(): Vec3 {
        return subtract(this.current, this.previous);
    }

    /** Call once a frame. Returns whether the origin changed. */
    update(camera: Vec3): boolean {
        requireFinite("the camera", camera);
        const next = this.next(camera);
        requireFinite("the origin", next);
        this.previous = this.current;
        this.current = next;
        return !equals(next, this.previous);
    }

    private next(camera: Vec3): Vec3 {
        const { mode, cellM, hysteresisM } = this.settings;
        if (mode === "none") return ZERO;
        if (mode === "camera") return { x: camera.x, y: camera.y, z: camera.z };
        // Per axis: a cell's corner is 0.87 cells from its middle, so a sphere would leave no slack there.
        const strayed = largest(subtract(camera, this.current)) > hysteresisM;
        const settingsChanged = !equals(roundToCell(this.current, cellM), this.current);
        return strayed || settingsChanged ? roundToCell(camera, cellM) : this.current;
    }
}
