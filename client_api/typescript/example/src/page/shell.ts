// What the pages share: a client with tokens from the backend, and a renderer.
import { Client, type ClientEvent, type ClientOptions, type Grant } from "ambit-client";
import { ACESFilmicToneMapping, WebGLRenderer, type PerspectiveCamera } from "three";
import { showProblem, showStatus } from "./panels.js";

const RETRY_MS = 2000;
const TOKEN_TIMEOUT_MS = 5000;

/** A grant, or a sentence that says why there is none. */
async function requestGrant(query: URLSearchParams): Promise<Grant | string> {
    try {
        const request = { method: "POST", signal: AbortSignal.timeout(TOKEN_TIMEOUT_MS) };
        const response = await fetch(`/token?${query.toString()}`, request);
        if (response.ok) return (await response.json()) as Grant;
        return `The example's backend gives no token: ${(await response.text()).trim()}.`;
    } catch {
        return "The example's backend does not answer. Is it still running?";
    }
}

async function fetchGrant(query: URLSearchParams): Promise<Grant> {
    for (;;) {
        const answer = await requestGrant(query);
        showProblem("token", typeof answer === "string" ? `${answer} Trying again.` : "");
        if (typeof answer !== "string") return answer;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
}

function describeConnection({ state, error }: Client): string {
    if (state === "connected" || !error) return "";
    return `Not connected to the game: ${error.message}. ${state === "closed" ? "Reload the page" : "Trying again"}.`;
}

export interface Game {
    readonly client: Client;
    /** Call it every frame. It answers the events about the connection, and passes the others to `handle`. */
    readonly takeEvents: (handle?: (event: ClientEvent) => void) => void;
}

export async function join(query: URLSearchParams, options: Partial<ClientOptions>): Promise<Game> {
    const client = new Client({ ...options, ...(await fetchGrant(query)) });
    addEventListener("pagehide", () => {
        void client.close();
    });
    async function logInAgain() {
        if (client.world) query.set("player", String(client.world.player));
        const grant = await fetchGrant(query);
        if (client.state !== "closed") client.setToken(grant);
    }
    // Each event is handled as it is taken, so that its handler reads the fields as of that event.
    function takeEvents(handle?: (event: ClientEvent) => void) {
        for (const event of client.events()) {
            if (event.type === "needToken") void logInAgain();
            else handle?.(event);
        }
        showProblem("connection", describeConnection(client));
        const held = client.counts().length ? `${client.counts().length} counts` : `${client.entityCount} entities`;
        showStatus(client.state === "connected" ? `${held} in view` : "connecting");
    }
    return { client, takeEvents };
}

/** Throws without WebGL. Call it before `join`, so that a page that cannot draw takes no seat. */
export function createRenderer(...cameras: PerspectiveCamera[]): WebGLRenderer {
    const canvas = document.querySelector("canvas");
    const context = canvas?.getContext("webgl2", { antialias: true });
    if (!canvas || !context) throw new Error("it needs WebGL 2, which this browser lacks or has turned off");
    canvas.addEventListener("webglcontextlost", () => {
        showProblem("drawing", "The browser has stopped this page's WebGL. Reload the page.");
    });
    canvas.addEventListener("webglcontextrestored", () => {
        showProblem("drawing", "");
    });
    const renderer = new WebGLRenderer({ canvas, context });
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
