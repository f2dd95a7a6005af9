// What both pages have: a client with tokens from the backend, a renderer, and figures on the screen.
import { Client, type ClientEvent, type ClientOptions, type Grant } from "ambit-client";
import { ACESFilmicToneMapping, WebGLRenderer, type PerspectiveCamera } from "three";

const RETRY_MS = 2000;

export function element(id: string): HTMLElement {
    const found = document.getElementById(id);
    if (!found) throw new Error(`the page has no #${id}`);
    return found;
}

export function show(id: string, value: string | number): void {
    if (element(id).textContent !== String(value)) element(id).textContent = String(value);
}

async function fetchGrant(query: URLSearchParams): Promise<Grant> {
    for (;;) {
        const response = await fetch(`/token?${query.toString()}`, { method: "POST" }).catch(() => undefined);
        if (response?.ok) return (await response.json()) as Grant;
        show("status", "the backend gives no token");
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
}

export interface Game {
    readonly client: Client;
    /** Call it every frame: it takes the events, and answers those about the connection. */
    readonly events: () => ClientEvent[];
}

export async function join(query: URLSearchParams, options: Partial<ClientOptions>): Promise<Game> {
    const client = new Client({ ...options, ...(await fetchGrant(query)) });
    addEventListener("pagehide", () => {
        client.close();
    });
    async function logInAgain() {
        query.set("player", String(client.world?.player));
        const grant = await fetchGrant(query);
        if (client.state !== "closed") client.setToken(grant);
    }
    function events() {
        const taken = [...client.events()];
        if (taken.some(({ type }) => type === "needToken")) void logInAgain();
        const playing = `${client.entityCount} entities in view`;
        show("status", client.state === "connected" ? playing : (client.error?.message ?? client.state));
        return taken;
    }
    return { client, events };
}

export function createRenderer(...cameras: PerspectiveCamera[]): WebGLRenderer {
    const renderer = new WebGLRenderer({ canvas: document.querySelector("canvas") ?? undefined, antialias: true });
    renderer.toneMapping = ACESFilmicToneMapping;
    function fit() {
        renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
        renderer.setSize(innerWidth, innerHeight, false);
        for (const camera of cameras) {
            camera.aspect = innerWidth / innerHeight;
            camera.updateProjectionMatrix();
        }
    }
    addEventListener("resize", fit);
    fit();
    return renderer;
}
