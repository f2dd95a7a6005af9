// One answer of /v1/map, and how it looks through the camera.
import { colourWorkers } from "./colours.js";
import { drawOccluders } from "./occluders.js";

const LOST_COLOUR = "#8b97a8";
const [IDLE_RGB, BUSY_RGB] = [[17, 25, 38], [62, 58, 128]]; // as the ramp in style.css
const PICK_PX = 14;
const MAX_OUTLINES = 400;

const isBox = (focus) => focus.length === 4;

export const middleOf = (focus) =>
    isBox(focus) ? [(focus[0] + focus[2]) / 2, (focus[1] + focus[3]) / 2] : focus.slice(0, 2);

export const reachOf = (focus) =>
    isBox(focus) ? focus : [focus[0] - focus[2], focus[1] - focus[2], focus[0] + focus[2], focus[1] + focus[2]];

/** A cone in the map's plane. One that points out of the plane looks shorter and wider, and in the end round. */
function sectorOf([, , lengthM, across, down, halfAngle]) {
    const level = Math.min(Math.hypot(across, down), 1);
    const narrow = Math.sin(halfAngle) < level ? Math.asin(Math.sin(halfAngle) / level) : Math.PI;
    return {
        radiusM: lengthM * Math.cos(Math.max(Math.acos(level) - halfAngle, 0)),
        heading: Math.atan2(down, across),
        spread: halfAngle < Math.PI / 2 ? narrow : Math.acos(Math.max(Math.cos(halfAngle) / level, -1)),
    };
}

/** The regions of a volumetric grid that lie behind one another become one cell. */
function cellsOf(regions) {
    const cells = new Map();
    for (const [left, top, right, bottom, entities, foci] of regions) {
        const key = `${left},${top},${right}`;
        cells.set(key, { left, top, right, bottom, load: entities * foci + (cells.get(key)?.load ?? 0) });
    }
    return [...cells.values()].sort((a, b) => a.load - b.load);
}

function nearest(items, placeOf, x, y, withinPx) {
    let best;
    for (const item of items) {
        const [itemX, itemY] = placeOf(item);
        const distance = Math.hypot(itemX - x, itemY - y);
        if (distance < withinPx) [best, withinPx] = [item, distance];
    }
    return best;
}

export class Scene {
    constructor(camera, answer = { window: [0, 0, 1, 1], steps: 1 }) {
        Object.assign(this, { worlds: [], workers: [], regions: [], entities: [], clients: [] }, answer);
        this.occluders ??= [];
        this.camera = camera;
        this.cells = cellsOf(this.regions);
        this.topLoad = this.cells.at(-1)?.load ?? 0;
        colourWorkers(this.workers);
    }

    entityAt(x, y) {
        const all = [...this.entities, ...(this.picked?.view ?? [])];
        return nearest(all, ([, across, down]) => [this.#x(across), this.#y(down)], x, y, PICK_PX)?.[0];
    }

    playerNearest(x, y) {
        const foci = this.clients.flatMap(({ player, foci }) => foci.map((focus) => ({ player, at: middleOf(focus) })));
        return nearest(foci, ({ at }) => [this.camera.x(at[0]), this.camera.y(at[1])], x, y, Infinity)?.player;
    }

    /** `asked` is the place of the entity in question, if there is one. */
    draw(context, asked) {
        context.save();
        this.#drawRegions(context);
        drawOccluders(context, this.camera, this.occluders, asked?.occluder);
        context.globalAlpha = this.picked ? 0.4 : 1;
        this.#drawEntities(context, this.entities);
        this.#drawClients(context);
        context.globalAlpha = 1;
        if (this.picked) this.#drawPicked(context);
        if (asked) this.#drawAsked(context, asked);
        context.restore();
    }

    #x(steps) {
        return this.camera.x(this.window[0] + ((this.window[2] - this.window[0]) * steps) / this.steps);
    }

    #y(steps) {
        return this.camera.y(this.window[1] + ((this.window[3] - this.window[1]) * steps) / this.steps);
    }

    #drawRegions(context) {
        for (const { left, top, right, bottom, load } of this.cells) {
            const share = Math.sqrt(load / (this.topLoad || 1));
            const [x0, y0, x1, y1] = [this.#x(left), this.#y(top), this.#x(right), this.#y(bottom)].map(Math.round);
            const gap = this.#x(right) - this.#x(left) > 14 ? 1 : 0;
            context.fillStyle = `rgb(${IDLE_RGB.map((idle, at) => Math.round(idle + (BUSY_RGB[at] - idle) * share))})`;
            context.fillRect(x0, y0, Math.max(x1 - x0 - gap, 1), Math.max(y1 - y0 - gap, 1));
        }
    }

    #drawEntities(context, entities, extraPx = 0) {
        const roomPx = Math.sqrt((this.camera.width * this.camera.height) / (this.entities.length + 1));
        const radius = Math.min(Math.max(roomPx / 9, 0.7), 3.5) + extraPx;
        let drawing;
        for (const [, across, down, worker] of entities) {
            if (worker !== drawing) context.fillStyle = this.workers[(drawing = worker)]?.colour ?? LOST_COLOUR;
            if (radius < 1.5) {
                context.fillRect(this.#x(across) - radius, this.#y(down) - radius, 2 * radius, 2 * radius);
            } else {
                context.beginPath();
                context.arc(this.#x(across), this.#y(down), radius, 0, 2 * Math.PI);
                context.fill();
            }
        }
    }

    #traceFocus(context, focus) {
        const { camera } = this;
        const [x, y] = [camera.x(focus[0]), camera.y(focus[1])];
        context.beginPath();
        if (isBox(focus)) return context.rect(x, y, camera.x(focus[2]) - x, camera.y(focus[3]) - y);
        const { radiusM = focus[2], heading = 0, spread = Math.PI } = focus.length === 6 ? sectorOf(focus) : {};
        if (spread < Math.PI) context.moveTo(x, y);
        context.arc(x, y, radiusM / camera.metresPerPixel, heading - spread, heading + spread);
        context.closePath();
    }

    #traceMarker(context, focus, size) {
        const [u, v] = middleOf(focus);
        const [x, y] = [this.camera.x(u), this.camera.y(v)];
        context.beginPath();
        for (const [right, down] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) context.lineTo(x + right * size, y + down * size);
        context.closePath();
    }

    // The more there are, the fainter each is, so that a crowd's outlines do not hide its entities.
    #drawClients(context) {
        const foci = this.clients.flatMap((client) => client.foci);
        context.strokeStyle = `rgb(255 255 255 / ${Math.min(0.5, 1.2 / Math.sqrt(foci.length))})`;
        context.fillStyle = "white";
        for (const focus of foci) {
            if (foci.length <= MAX_OUTLINES) {
                this.#traceFocus(context, focus);
                context.stroke();
            }
            this.#traceMarker(context, focus, foci.length > MAX_OUTLINES ? 2 : 4.5);
            context.fill();
        }
    }

    // Cells that lie behind one another are added up.
    #drawCounts(context) {
        const cells = cellsOf((this.picked.counts ?? []).map((cell) => [...cell, 1]));
        Object.assign(context, { font: "11px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
        for (const { left, top, right, bottom, load } of cells) {
            const [x, y] = [this.#x(left), this.#y(top)];
            const [width, height] = [this.#x(right) - x, this.#y(bottom) - y];
            context.fillStyle = `rgb(94 234 212 / ${0.12 + 0.4 * Math.sqrt(load / cells.at(-1).load)})`;
            context.fillRect(x, y, Math.max(width - 1, 1), Math.max(height - 1, 1));
            context.fillStyle = "white";
            if (height > 12 && context.measureText(load).width < width) context.fillText(load, x + width / 2, y + height / 2);
        }
    }

    #drawPicked(context) {
        this.#drawCounts(context);
        Object.assign(context, { strokeStyle: "white", fillStyle: "#ffffff0d", lineWidth: 1.5 });
        for (const focus of this.picked.foci) {
            this.#traceFocus(context, focus);
            context.fill();
            context.stroke();
        }
        context.strokeStyle = "#ffffff66";
        for (const range of this.picked.ranges) {
            this.#traceFocus(context, range);
            context.stroke();
        }
        this.#drawEntities(context, this.picked.view, 0.7);
        Object.assign(context, { strokeStyle: "#0b1017", fillStyle: "white" });
        for (const focus of this.picked.foci) {
            this.#traceMarker(context, focus, 8);
            context.fill();
            context.stroke();
        }
    }

    #drawAsked(context, { at: [u, v], visible }) {
        const { camera } = this;
        Object.assign(context, { strokeStyle: visible ? "#6fdc9c" : "#ffb86b", lineWidth: 2 });
        context.beginPath();
        context.arc(camera.x(u), camera.y(v), 9, 0, 2 * Math.PI);
        context.stroke();
        const from = nearest(this.picked?.foci.map(middleOf) ?? [], (middle) => middle, u, v, Infinity);
        if (!from) return;
        // Dashing a line of millions of pixels would hang the page.
        if (Math.hypot(from[0] - u, from[1] - v) < 5000 * camera.metresPerPixel) context.setLineDash([5, 5]);
        context.beginPath();
        context.moveTo(camera.x(from[0]), camera.y(from[1]));
        context.lineTo(camera.x(u), camera.y(v));
        context.stroke();
    }
}
