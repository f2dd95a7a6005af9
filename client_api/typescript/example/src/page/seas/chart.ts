// Draws the land, the counts and the ships.
import type { Count, Frame } from "ambit-client";
import type { Window } from "./camera.js";
import { altitude } from "./planet.js";

// The land is computed coarsely while the camera moves, and again once it rests.
const [MOVING_SAMPLES, RESTING_SAMPLES] = [20_000, 300_000];
const REST_MS = 150;

const brief = new Intl.NumberFormat("en", { notation: "compact" });

function penOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
    const pen = canvas.getContext("2d");
    if (!pen) throw new Error("it needs a 2D canvas, which this browser lacks or has turned off");
    return pen;
}

export class Chart {
    private readonly pen: CanvasRenderingContext2D;
    private readonly land = penOf(document.createElement("canvas"));
    private window: Window | undefined;
    private refineAtMs = Infinity;

    constructor(canvas: HTMLCanvasElement) {
        this.pen = penOf(canvas);
    }

    draw(window: Window, counts: readonly Count[], ships: Frame): void {
        const { pen } = this;
        if (window !== this.window) {
            this.window = window;
            this.paintLand(window, MOVING_SAMPLES);
            this.refineAtMs = performance.now() + REST_MS;
        } else if (performance.now() > this.refineAtMs) {
            this.paintLand(window, RESTING_SAMPLES);
            this.refineAtMs = Infinity;
        }
        const [width, height] = [Math.round(innerWidth * devicePixelRatio), Math.round(innerHeight * devicePixelRatio)];
        if (pen.canvas.width !== width || pen.canvas.height !== height) Object.assign(pen.canvas, { width, height });
        pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, width / 2, height / 2);
        pen.drawImage(this.land.canvas, -innerWidth / 2, -innerHeight / 2, innerWidth, innerHeight);
        this.drawCounts(window, counts);
        this.drawShips(window, ships);
    }

    private paintLand({ x, z, metresPerPixel }: Window, samples: number): void {
        const pixels = Math.max(Math.sqrt((innerWidth * innerHeight) / samples), 1);
        const [width, height] = [Math.ceil(innerWidth / pixels), Math.ceil(innerHeight / pixels)];
        const [widthM, heightM] = [innerWidth * metresPerPixel, innerHeight * metresPerPixel];
        const relief = (widthM / 4e7) ** 0.8; // the altitudes that a window of this size spans
        const image = new ImageData(width, height);
        for (let at = 0; at < width * height; at++) {
            const across = ((at % width) + 0.5) / width - 0.5;
            const down = (Math.floor(at / width) + 0.5) / height - 0.5;
            const level = altitude(x + across * widthM, z + down * heightM, widthM / width / 2) / relief;
            const shade = Math.tanh(1.5 * level);
            image.data[4 * at] = level < 0 ? 16 + 9 * shade : 52 + 30 * shade;
            image.data[4 * at + 1] = level < 0 ? 40 + 22 * shade : 68 + 20 * shade;
            image.data[4 * at + 2] = level < 0 ? 74 + 34 * shade : 58 + 14 * shade;
            image.data[4 * at + 3] = 255;
        }
        Object.assign(this.land.canvas, { width, height });
        this.land.putImageData(image, 0, 0);
    }

    private drawCounts({ x, z, metresPerPixel }: Window, counts: readonly Count[]): void {
        const { pen } = this;
        const most = counts.reduce((most, { count }) => Math.max(most, count), 2);
        Object.assign(pen, { font: "600 12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
        for (const { cell, count } of counts) {
            const [left, top] = [(cell.min.x - x) / metresPerPixel, (cell.min.z - z) / metresPerPixel];
            const size = (cell.max.x - cell.min.x) / metresPerPixel;
            pen.fillStyle = `rgb(255 150 50 / ${0.1 + 0.65 * (Math.log(count) / Math.log(most)) ** 2})`;
            pen.fillRect(left + 1, top + 1, size - 2, size - 2);
            pen.fillStyle = "#fff";
            if (size >= 28) pen.fillText(brief.format(count), left + size / 2, top + size / 2);
        }
    }

    private drawShips({ x, z, metresPerPixel }: Window, { count, absolute, rotations }: Frame): void {
        const { pen } = this;
        pen.fillStyle = "#ffb45e";
        for (let at = 0; at < count; at++) {
            const [shipX = 0, , shipZ = 0] = absolute.subarray(3 * at, 3 * at + 3);
            pen.save();
            pen.translate((shipX - x) / metresPerPixel, (shipZ - z) / metresPerPixel);
            pen.rotate(-(rotations[4 * at] ?? 0));
            pen.beginPath();
            pen.moveTo(0, -7);
            pen.lineTo(3.5, 5);
            pen.lineTo(-3.5, 5);
            pen.fill();
            pen.restore();
        }
    }
}
