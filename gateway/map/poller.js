// Asks the gateway again and again, one request at a time, and not at all while the tab is hidden.
const RETRY_MS = 2000;
const MIN_GAP_MS = 60;
const REST_PER_WAIT = 4; // an answer that took long is asked for less often, since it holds up the gateway's loop

export async function fetchJson(path, query = {}) {
    const response = await fetch(`${path}?${new URLSearchParams(query)}`, { signal: AbortSignal.timeout(10_000) });
    const answer = await response.json();
    if (!response.ok) throw new RangeError(answer.error);
    return answer;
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
            const restMs = Math.min(REST_PER_WAIT * (performance.now() - started), RETRY_MS);
            await Promise.all([sleep(Math.max(restMs, MIN_GAP_MS)), Promise.race([hurried, sleep(intervalMs)])]);
        }
    })();
    return () => hurry?.();
}
