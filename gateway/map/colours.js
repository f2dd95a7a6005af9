// Each worker's colour, which it keeps by name for as long as the page is open.
const PALETTE = ["#56c8f5", "#ffb454", "#6fdc9c", "#ff7f9f", "#c7a4ff", "#f0e36b", "#4fd8c8", "#ff9066"];
const MAX_REMEMBERED = 4096;

const colours = new Map(); // by name, the longest unseen first

/** The one that the fewest of these workers have; of equals, the one that the fewest absent workers have. */
function rarestColour(workers) {
    const [present, known] = [workers.map(({ name }) => colours.get(name)), [...colours.values()]];
    const uses = (list, colour) => list.filter((other) => other === colour).length;
    return [...PALETTE].sort((a, b) => uses(present, a) - uses(present, b) || uses(known, a) - uses(known, b))[0];
}

/** Sets `colour` on each. */
export function colourWorkers(workers) {
    for (const worker of [...workers].sort((a, b) => (a.name < b.name ? -1 : 1))) {
        worker.colour = colours.get(worker.name) ?? rarestColour(workers);
        colours.delete(worker.name);
        colours.set(worker.name, worker.colour);
        if (colours.size > MAX_REMEMBERED) colours.delete(colours.keys().next().value);
    }
}
