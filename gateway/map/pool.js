// The gateways of the pool, from /stats: their table, and the outlines of their areas on the map.
import { count } from "./text.js";

const OWN_COLOUR = "#6cb8ff";
const OTHER_COLOUR = "#98a6ba";
const MARGIN_PX = 10;
const ROOM_M = 10; // the area of a single client is a point

const byAddress = (a, b) => a.address.localeCompare(b.address, "en", { numeric: true });

function project(plane, { min, max }) {
    if (plane === "top") return [min[0], min[2], max[0], max[2]];
    const across = plane === "front" ? 0 : 2;
    return [min[across], -max[1], max[across], -min[1]];
}

/** Where each gateway's clients are in this world. A gateway that is alone has no area to tell apart. */
export function areasOf(pool = [], world, plane) {
    const live = pool.filter(({ state }) => state !== "lost");
    // A gateway without clients has no world of its own to show.
    world ||= live.flatMap(({ areas }) => areas).sort((a, b) => b.clients - a.clients)[0]?.world;
    return (live.length > 1 ? live : []).flatMap(({ address, self, areas }) =>
        areas.filter((area) => area.world === world).map((area) => ({ address, self, sides: project(plane, area) })));
}

export function joinBounds(bounds, areas) {
    const all = [...(bounds ? [bounds] : []), ...areas.map(({ sides }) => sides.map((side, at) => side + (at < 2 ? -ROOM_M : ROOM_M)))];
    return all.length ? [0, 1, 2, 3].map((at) => (at < 2 ? Math.min : Math.max)(...all.map((sides) => sides[at]))) : undefined;
}

export function drawAreas(context, camera, areas) {
    // Dashing a line of millions of pixels would hang the page.
    const clamp = (px, size) => Math.min(Math.max(px, -2), size + 2);
    context.save();
    context.setLineDash([6, 4]);
    context.font = "12px system-ui, sans-serif";
    for (const { address, self, sides: [left, top, right, bottom] } of areas) {
        const [x0, x1] = [camera.x(left) - MARGIN_PX, camera.x(right) + MARGIN_PX].map((x) => clamp(x, camera.width));
        const [y0, y1] = [camera.y(top) - MARGIN_PX, camera.y(bottom) + MARGIN_PX].map((y) => clamp(y, camera.height));
        if (x0 === x1 || y0 === y1) continue;
        context.strokeStyle = context.fillStyle = self ? OWN_COLOUR : OTHER_COLOUR;
        context.strokeRect(x0, y0, x1 - x0, y1 - y0);
        context.fillText(address, x0 + 2, Math.max(y0 - 4, 14));
    }
    context.restore();
}

function addRow(body) {
    const row = body.insertRow();
    row.appendChild(document.createElement("th")).append(document.createElement("a"), document.createElement("small"));
    row.cells[0].scope = "row";
    for (let column = 0; column < 3; column++) row.insertCell();
    return row;
}

// Rows are kept and only their text changes, so that a link stays under the user's hand.
export function showPool(pool = []) {
    document.getElementById("pool-section").hidden = pool.length < 2;
    const body = document.getElementById("pool").tBodies[0];
    while (body.rows.length > pool.length) body.deleteRow(-1);
    [...pool].sort(byAddress).forEach(({ address, http, self, state, clients, entities, busy }, at) => {
        const [head, ...figures] = (body.rows[at] ?? addRow(body)).cells;
        const [link, note] = head.children;
        if (self) link.removeAttribute("href");
        else link.href = `http://${http}/`;
        const texts = [address, self ? `${state}, this one` : state, count(clients), count(entities), `${count(100 * busy)}%`];
        [link, note, ...figures].forEach((cell, column) => {
            if (cell.textContent !== texts[column]) cell.textContent = texts[column];
        });
    });
}
