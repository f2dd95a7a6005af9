// Notices that the page is being unloaded, or that Node is exiting. No timer or socket event comes after that, so a
// client cannot wait for its messages and must say goodbye at once.

interface Host {
    addEventListener?: (type: string, listener: () => void) => void;
    process?: { on?: (type: string, listener: () => void) => void };
}

const watchers = new Set<() => void>();
let isListening = false;
let unloading = false;

function noteUnload(): void {
    unloading = true;
    for (const watcher of watchers) watcher();
}

export const isUnloading = (): boolean => unloading;

/** Returns the function that ends the watch. Call this early: a listener added during an event misses that event. */
export function watchUnload(watcher: () => void): () => void {
    if (!isListening) {
        const host = globalThis as Host;
        host.addEventListener?.("pagehide", noteUnload);
        host.addEventListener?.("pageshow", () => (unloading = false));
        host.process?.on?.("exit", noteUnload);
        isListening = true;
    }
    watchers.add(watcher);
    return () => watchers.delete(watcher);
}
