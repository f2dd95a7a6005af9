// The text over the canvas: figures, the status, and whatever keeps the page from playing.

// Of several problems, the one whose source comes first is shown.
const problems = { page: "", drawing: "", token: "", connection: "" };

export function element(id: string): HTMLElement {
    const found = document.getElementById(id);
    if (!found) throw new Error(`the page has no #${id}`);
    return found;
}

export function show(id: string, value: string | number): void {
    if (element(id).textContent !== String(value)) element(id).textContent = String(value);
}

/** A problem overrides it. */
export function showStatus(text: string): void {
    show("status", element("problem").hidden ? text : "not playing");
}

/** An empty `text` ends that source's problem. */
export function showProblem(source: keyof typeof problems, text: string): void {
    if (problems[source] === text) return;
    problems[source] = text;
    const first = Object.values(problems).find(Boolean);
    show("problem", first ?? "");
    element("problem").hidden = !first;
    document.body.classList.toggle("failing", Boolean(first));
    showStatus("connecting");
}
