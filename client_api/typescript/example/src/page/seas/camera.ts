// What part of the planet the window shows, and the pointer and the keys that change it.
import { between, HEIGHT_M, WIDTH_M, type Place } from "./planet.js";

const NARROWEST_M = 1500;
const FLIGHT_MS = 2500;
const KEY_STEP_PX = 80;
const ARROWS: Record<string, [number, number] | undefined> = {
    ArrowLeft: [-1, 0],
    ArrowRight: [1, 0],
    ArrowUp: [0, -1],
    ArrowDown: [0, 1],
};

export interface Window extends Place {
    readonly metresPerPixel: number;
}

const within = (value: number, most: number) => Math.max(-most, Math.min(value, most));

export const wholePlanet = (): Window => ({
    x: 0,
    z: 0,
    metresPerPixel: 1.04 * Math.max(WIDTH_M / innerWidth, HEIGHT_M / innerHeight),
});

export class Camera {
    /** A new object whenever it changes. */
    window = wholePlanet();
    private flight: { from: Window; to: Window; startMs: number } | undefined;

    constructor(canvas: HTMLCanvasElement) {
        canvas.addEventListener("wheel", (event) => {
            event.preventDefault();
            const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
            this.zoom(2 ** (pixels / 240), event.clientX - innerWidth / 2, event.clientY - innerHeight / 2);
        });
        let last = { clientX: 0, clientY: 0 };
        canvas.addEventListener("pointerdown", (event) => {
            if (!event.isPrimary) return;
            canvas.setPointerCapture(event.pointerId);
            last = event;
        });
        canvas.addEventListener("pointermove", (event) => {
            if (!canvas.hasPointerCapture(event.pointerId) || !event.isPrimary) return;
            this.pan(last.clientX - event.clientX, last.clientY - event.clientY);
            last = event;
        });
        addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
            if (ctrlKey || metaKey || altKey) return;
            const arrow = ARROWS[key];
            if (arrow) this.pan(arrow[0] * KEY_STEP_PX, arrow[1] * KEY_STEP_PX);
            else if (["+", "=", "-"].includes(key)) this.zoom(key === "-" ? 2 : 0.5);
        });
        addEventListener("resize", () => {
            this.show(this.window);
        });
    }

    /** Keeps in its place the point that is so many pixels from the middle. */
    zoom(factor: number, across = 0, down = 0): void {
        const { x, z, metresPerPixel: before } = this.window;
        const after = this.allowed(before * factor);
        this.flight = undefined;
        this.show({ x: x + across * (before - after), z: z + down * (before - after), metresPerPixel: after });
    }

    flyTo(to: Window): void {
        this.flight = { from: this.window, to, startMs: performance.now() };
    }

    /** A flight goes by the clock, so it takes as long at any frame rate. */
    update(): void {
        if (!this.flight) return;
        const { from, to, startMs } = this.flight;
        const share = Math.min((performance.now() - startMs) / FLIGHT_MS, 1);
        const metresPerPixel = from.metresPerPixel * (to.metresPerPixel / from.metresPerPixel) ** share;
        // Panning in step with the scale keeps the goal in the window all the way in.
        const range = to.metresPerPixel - from.metresPerPixel;
        const panned = Math.abs(range) > 1e-6 ? (metresPerPixel - from.metresPerPixel) / range : share;
        this.show({ ...between(from, to, panned), metresPerPixel });
        if (share === 1) this.flight = undefined;
    }

    private pan(across: number, down: number): void {
        const { x, z, metresPerPixel } = this.window;
        this.flight = undefined;
        this.show({ x: x + across * metresPerPixel, z: z + down * metresPerPixel, metresPerPixel });
    }

    private allowed(metresPerPixel: number): number {
        return Math.max(NARROWEST_M / innerWidth, Math.min(metresPerPixel, wholePlanet().metresPerPixel));
    }

    private show({ x, z, metresPerPixel }: Window): void {
        this.window = {
            x: within(x, WIDTH_M / 2),
            z: within(z, HEIGHT_M / 2),
            metresPerPixel: this.allowed(metresPerPixel),
        };
    }
}
