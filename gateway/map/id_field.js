// The fields that take a player's or an entity's id, and the message under each.
import { element, say } from "./panel.js";

const MAX_ID = 2n ** 64n - 1n;

/** An empty `problem` takes the message away. */
export function showIdProblem(field, problem) {
    say(`${field}-problem`, problem);
    element(field).setAttribute("aria-invalid", Boolean(problem));
}

export function showId(field, id) {
    element(field).value = id;
    showIdProblem(field, "");
}

/** The id without leading zeros, or "" for an empty field. Anything else gets a message, and gives undefined. */
export function readId(field) {
    const text = element(field).value.trim();
    const isId = /^\d+$/.test(text) && BigInt(text) > 0n && BigInt(text) <= MAX_ID;
    showIdProblem(field, isId || !text ? "" : `An id is a whole number from 1 to ${MAX_ID}.`);
    if (!text) return "";
    return isId ? String(BigInt(text)) : undefined;
}
