// Loads the page that <html data-page> names, and says why if it cannot run.
import { showProblem } from "./panels.js";

function fail(error: unknown): void {
    showProblem("page", `The page cannot run: ${error instanceof Error ? error.message : String(error)}.`);
}

// A page closes its client as it is left, so one that the back-forward cache brings back must start again.
addEventListener("pageshow", ({ persisted }) => {
    if (persisted) location.reload();
});
addEventListener("error", ({ message }) => {
    fail(message);
});
import(`./${document.documentElement.dataset.page ?? ""}/main.js`).catch(fail);
