// Everything around the canvas. Whatever comes from the gateway is set as text, never as markup.
import { Chart } from "./chart.js";
import { coordinate, count, length, milliseconds, scaled } from "./text.js";

export const element = (id) => document.getElementById(id);

// Writing the same text again would make a screen reader repeat it.
export function say(id, text) {
    if (element(id).textContent !== text) element(id).textContent = text;
}

const updatesChart = new Chart(element("updates-chart"), (rate) => `${count(rate)} /s`);
const bytesChart = new Chart(element("bytes-chart"), (rate) => scaled(rate, "B/s"));
const tickChart = new Chart(element("tick-chart"), milliseconds);

function showTotals(row, totals) {
    ["clients", "entities", "regions", "workers"].forEach((kind, at) => {
        element(row).cells[at + 1].textContent = totals ? count(totals[kind]) : "–";
    });
}

export function showStats(stats, before) {
    showTotals("gateway-totals", stats);
    const elapsed = stats.uptime_seconds - before?.uptime_seconds;
    if (!(elapsed > 0)) return; // the first look, or the gateway has restarted
    updatesChart.add(Math.max(stats.updates_sent_total - before.updates_sent_total, 0) / elapsed);
    bytesChart.add(Math.max(stats.client_bytes_sent_total - before.client_bytes_sent_total, 0) / elapsed);
    const ticks = stats.tick_seconds.count - before.tick_seconds.count;
    tickChart.add(ticks > 0 ? (stats.tick_seconds.sum - before.tick_seconds.sum) / ticks : 0);
}

function showWorlds({ worlds, world }) {
    const select = element("world");
    const names = [...new Set(world ? [...worlds, world] : worlds)].sort();
    // Replacing the options would close the list under the user's hand.
    if (String(names) !== String([...select.options].map((option) => option.value)))
        select.replaceChildren(...names.map((name) => new Option(name, name)));
    if (select.value !== world) select.value = world;
}

function countRow({ name, entities, colour }) {
    const [row, dot, total] = ["li", "i", "b"].map((tag) => document.createElement(tag));
    dot.style.background = colour ?? "";
    total.textContent = count(entities);
    row.append(dot, name, total);
    return row;
}

function describePicked({ picked }, player) {
    if (!player) return "";
    if (!picked) return `Player ${player} is not playing on this gateway.`;
    const entities = `${count(picked.visible)} ${picked.visible === 1 ? "entity" : "entities"}`;
    const transport = picked.transport === "udp" ? "UDP" : "WebSocket";
    const counts = picked.counts ? `, and counts ${count(picked.counted)} by cell` : "";
    return `Player ${player} sees ${entities}${counts}. ${transport}, round trip ${milliseconds(picked.round_trip)}.`;
}

function describeSampling(scene) {
    const kinds = ["entities", "regions", "clients", "occluders"];
    const thinned = kinds.filter((kind) => scene[kind].length < scene.in_window?.[kind]);
    const shares = thinned.map((kind) => `${count(scene[kind].length)} of ${count(scene.in_window[kind])} ${kind}`);
    return shares.length ? `Showing ${shares.join(", ")}; zoom in for all` : "";
}

function describeEmptiness({ world, worlds, workers, in_world: totals }) {
    if (!world) return "No client is looking yet. A gateway holds only what its clients can see.";
    if (totals && !workers.length) return `No worker of the world ${world} is linked yet.`;
    const others = worlds.some((name) => name !== world) ? " The World list has others." : "";
    const why = totals?.clients ? "none of its clients has a focus" : "this gateway has no client in it";
    return `The world ${world} is empty: ${why}.${others}`;
}

/** Takes away what was said of an earlier question. */
export function forgetAnswers({ ofPlayer }) {
    showExplanation(undefined);
    if (ofPlayer) say("picked", "");
}

export function showScene(scene, player) {
    showTotals("world-totals", scene.in_world && { ...scene.in_world, workers: scene.workers.length });
    showWorlds(scene);
    element("workers").replaceChildren(...[...scene.workers].sort((a, b) => (a.name < b.name ? -1 : 1)).map(countRow));
    element("by-kind").hidden = !scene.kinds?.length;
    element("kinds").replaceChildren(...(scene.kinds ?? []).map(countRow));
    say("top-load", count(scene.topLoad));
    say("picked", describePicked(scene, player));
    say("hint", scene.picked
        ? "Click an entity to ask about it. Shift-click another client to pick it, or press ] on the map."
        : "Click a client to see exactly its view, then an entity to ask about it.");
    say("sampling", describeSampling(scene));
    element("follow-label").hidden = !scene.picked;
    element("notice").hidden = Boolean(scene.bounds);
    say("notice", describeEmptiness(scene));
}

// Only rows that differ are written, so that the list keeps its scrolling and the user's selection.
function showContents({ kind, kind_name: name, fields = {} }) {
    const rows = Object.entries(fields).map(([field, value]) => [field, JSON.stringify(value)]);
    const texts = kind === undefined ? [] : [["kind", name ? `${name} (${kind})` : String(kind)], ...rows].flat();
    const list = element("contents");
    while (list.children.length > texts.length) list.lastChild.remove();
    texts.forEach((text, at) => {
        const cell = list.children[at] ?? list.appendChild(document.createElement(at % 2 ? "dd" : "dt"));
        if (cell.textContent !== text) cell.textContent = text;
    });
}

export function showExplanation(why) {
    element("answer").hidden = !why;
    if (!why) return;
    element("answer").classList.toggle("visible", why.visible);
    say("verdict", why.gateway ? "On another gateway" : `${why.visible ? "Sees" : "Does not see"} entity ${why.entity}`);
    say("rule", why.rule);
    say("reason", why.text);
    showContents(why);
}

export function showCamera({ u, v, metresPerPixel }, plane) {
    const power = 10 ** Math.floor(Math.log10(160 * metresPerPixel));
    const bar = [5, 2, 1].map((digit) => digit * power).find((metres) => metres <= 160 * metresPerPixel) ?? power;
    element("scale").style.width = `${bar / metresPerPixel}px`;
    say("scale", length(bar));
    const [across, down] = [u, plane === "top" ? v : -v].map((metres) => coordinate(metres, metresPerPixel));
    say("where", `${plane === "side" ? "z" : "x"} ${across} · ${plane === "top" ? "z" : "y"} ${down}`);
}
