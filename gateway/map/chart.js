// The last minute of one figure, as a line from zero up to its peak.
import { freshContext } from "./canvas.js";

const KEPT = 60;
const MIN_SPAN = 10;

export class Chart {
    #values = [];

    constructor(figure, format) {
        this.canvas = figure.querySelector("canvas");
        this.label = figure.querySelector("b");
        this.format = format;
    }

    add(value) {
        this.#values = [...this.#values, value].slice(-KEPT);
        const peak = Math.max(...this.#values);
        this.label.textContent = this.format(value);
        this.canvas.title = `Peak: ${this.format(peak)}`;
        this.#draw(peak * 1.15 || 1);
    }

    #draw(top) {
        const context = freshContext(this.canvas);
        const { clientWidth: width, clientHeight: height } = this.canvas;
        const x = (at) => width - ((this.#values.length - 1 - at) * width) / Math.max(this.#values.length - 1, MIN_SPAN);
        context.fillStyle = "#273244";
        context.fillRect(0, height - 1, width, 1);
        context.beginPath();
        this.#values.forEach((value, at) => context.lineTo(x(at), (height - 1) * (1 - value / top)));
        Object.assign(context, { strokeStyle: "#6cb8ff", fillStyle: "#6cb8ff22", lineWidth: 1.5, lineJoin: "round" });
        context.stroke();
        context.lineTo(width, height);
        context.lineTo(x(0), height);
        context.fill();
    }
}
