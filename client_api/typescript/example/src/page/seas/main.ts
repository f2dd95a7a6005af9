// A tracking map. Its one focus is the window, at any zoom: the gateway answers with ships or with counts.
import { element, show } from "../panels.js";
import { join } from "../shell.js";
import { Camera, wholePlanet, type Window } from "./camera.js";
import { Chart } from "./chart.js";
import { HARBOURS, MAX_RADIUS_M } from "./planet.js";

const canvas = element("chart") as HTMLCanvasElement;
const chart = new Chart(canvas);
const camera = new Camera(canvas);
const { client, takeEvents } = await join(new URLSearchParams({ world: "seas" }), { ignoredEvents: ["update"] });

for (const [id, factor] of Object.entries({ closer: 0.5, further: 2 }))
    element(id).addEventListener("click", () => {
        camera.zoom(factor);
    });
element("planet").addEventListener("click", () => {
    camera.flyTo(wholePlanet());
});
element("harbour").addEventListener("click", () => {
    const metresPerPixel = (1.5 * MAX_RADIUS_M) / Math.hypot(innerWidth, innerHeight);
    camera.flyTo({ x: 0, z: 0, ...HARBOURS[0], metresPerPixel });
});

function lookThrough({ x, z, metresPerPixel }: Window): void {
    const [across, down] = [(innerWidth / 2) * metresPerPixel, (innerHeight / 2) * metresPerPixel];
    const [min, max] = [
        { x: x - across, y: -1, z: z - down },
        { x: x + across, y: 1, z: z + down },
    ];
    if (client.state !== "closed") client.setFoci([{ kind: "box", min, max }]);
}

const kilometres = (metres: number) => `${(metres / 1000).toLocaleString("en", { maximumSignificantDigits: 3 })} km`;

function showFigures(): void {
    const counts = client.counts();
    const cell = counts[0]?.cell;
    const ships = cell ? counts.reduce((sum, { count }) => sum + count, 0) : client.entityCount;
    show("width", kilometres(innerWidth * camera.window.metresPerPixel));
    show("ships", ships.toLocaleString("en"));
    const form = cell ? `${counts.length} cells of ${kilometres(cell.max.x - cell.min.x)}` : ships ? "entities" : "-";
    show("form", client.viewIsComplete ? form : "updating");
}

function drawFrame(): void {
    takeEvents();
    camera.update();
    lookThrough(camera.window);
    const { x, z } = camera.window;
    chart.draw(camera.window, client.counts(), client.draw({ position: { x, y: 0, z } }));
    showFigures();
    requestAnimationFrame(drawFrame);
}

drawFrame();
