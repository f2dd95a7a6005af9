// Asks the gateway again and again, one request at a time, and not at all while the tab is hidden.
const RETRY_MS = 2000;
const MIN_GAP_MS = 60;
const MAX_REST_MS = 1000; // well short of the age at which status.js calls an answer stale
const REST_PER_WAIT = 4; // an answer that took long is asked for less often, since it holds up the gateway's loop

export async function fetchJson(path, query = {}) {
    const response = await fetch(`${path}?${new URLSearchParams(query)}`, { signal: AbortSignal.timeout(10_000) });
    if (response.ok) return response.json();
    const refusal = await response.json().catch(() => undefined); // a proxy's is not JSON
    throw new RangeError(refusal?.error ?? `The request failed with HTTP status ${response.status}`);
}

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function untilVisible() {
    while (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
}

/** Runs `look` for good. Returns a function that asks for the next look to come early. */
export function poll(look, intervalMs, onError) {
    let hurry;
    (async () => {
        for (;;) {
            await untilVisible();
            const hurried = new Promise((resolve) => (hurry = resolve));
            const started = performance.now();
            try {
                await look();
            } catch (error) {
                onError(error);
                await sleep(RETRY_MS);
            }
            const restMs = Math.min(REST_PER_WAIT * (performance.now() - started), MAX_REST_MS);
            await Promise.all([sleep(Math.max(restMs, MIN_GAP_MS)), Promise.race([hurried, sleep(intervalMs)])]);
        }
    })();
    return () => hurry?.();
}
