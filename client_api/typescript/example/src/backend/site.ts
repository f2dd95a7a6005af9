// What a game's own backend does: it serves the page, decides who a player is, and asks a gateway for a token.
import { randomInt } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { extname } from "node:path";
import { MAX_RADIUS_M } from "../page/seas/planet.js";

const PACKAGE = new URL("../../../", import.meta.url);
const FOLDERS = { page: "example/dist/page", ambit: "dist", three: "node_modules/three/build" };
const TYPES: Record<string, string> = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
const MAX_NAME_BYTES = 15;
const TEAMS = new Map([
    ["red", 1],
    ["blue", 2],
]);

interface Answer {
    readonly status: number;
    readonly type: string;
    readonly body: string;
}

const refusal = (status: number, body: string): Answer => ({ status, type: "text/plain", body });

let guests = 0;

/** As many whole letters as fit, each with its accents. */
function fitName(name: string): string {
    let fitting = "";
    for (const { segment } of new Intl.Segmenter().segment(name.trim().normalize())) {
        if (Buffer.byteLength(fitting + segment) > MAX_NAME_BYTES) break;
        fitting += segment;
    }
    return fitting;
}

// A real backend would take these from its login, not from the query.
function claimsFor(query: URLSearchParams): object {
    const player = Number(query.get("player")) || randomInt(1, 2 ** 47);
    if (query.get("world") === "moon") return { player, world: "moon", free_focus: true };
    if (query.get("world") === "seas")
        return { player, world: "seas", free_focus: true, counts: true, max_radius_m: MAX_RADIUS_M };
    const name = fitName(query.get("name") ?? "") || `Guest ${++guests}`;
    const team = TEAMS.get(query.get("team")?.toLowerCase() ?? ""); // without one, the worker picks the smaller
    return { player, groups: team ? [team] : [], data: Buffer.from(name).toString("base64") };
}

async function grant(gateway: string, query: URLSearchParams): Promise<Answer> {
    const response = await fetch(`http://${gateway}/v1/tokens`, {
        method: "POST",
        headers: { Authorization: "Bearer dev" },
        body: JSON.stringify(claimsFor(query)),
    });
    return { status: response.status, type: "application/json", body: await response.text() };
}

async function file(path: string): Promise<Answer> {
    const type = TYPES[extname(path)];
    const mount = Object.entries(FOLDERS).find(([name]) => path.startsWith(`/${name}/`));
    const place = mount ? mount[1] + path.slice(mount[0].length + 1) : `example/public${path}`;
    const body = await readFile(new URL(place, PACKAGE), "utf8").catch(() => undefined);
    return type && body !== undefined ? { status: 200, type, body } : refusal(404, "there is no such file");
}

type Prepare = (world: string | null) => void;

async function answer(gateway: string, prepare: Prepare, { method, url = "/" }: IncomingMessage): Promise<Answer> {
    const { pathname, searchParams } = new URL(url, "http://localhost"); // which resolves every ".."
    if (method !== "POST" || pathname !== "/token") return file(pathname === "/" ? "/arena.html" : pathname);
    prepare(searchParams.get("world"));
    return grant(gateway, searchParams);
}

/** `gateway` is the address of a gateway's HTTP port. `prepare` is called before each token is asked for. */
export function createSite(gateway: string, prepare: Prepare): Server {
    return createServer((request, response) => {
        void answer(gateway, prepare, request)
            .catch((error: unknown) => refusal(500, String(error)))
            .then(({ status, type, body }) => {
                response.writeHead(status, { "Content-Type": `${type}; charset=utf-8` }).end(body);
            });
    });
}
