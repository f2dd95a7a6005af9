// Runs Ambit's real programs on loopback and on free ports. Whatever a test starts is stopped after it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const PACKAGE = join(ROOT, "client_api/typescript");
export const BIN = resolve(process.env.AMBIT_BIN ?? join(ROOT, "build/bin"));
export const PATIENCE_MS = 60_000; // only a failing test waits this long

/** Loads one of the TypeScript package's development dependencies. */
export const dependency = createRequire(join(PACKAGE, "package.json"));

const cleanups = new WeakMap();

/** Like t.after, but the last comes first, and all run even if one throws. */
export function cleanUp(t, action) {
    if (!cleanups.has(t)) {
        cleanups.set(t, []);
        t.after(async () => {
            const errors = [];
            for (const next of cleanups.get(t).reverse())
                await Promise.resolve()
                    .then(next)
                    .catch((e) => errors.push(e));
            if (errors.length) throw errors[0];
        });
    }
    cleanups.get(t).push(action);
}

/** Returns the first true result of `condition`. `what` is text, or a function that makes it on failure. */
export async function waitFor(condition, what) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
        const result = await condition();
        if (result) return result;
    }
    throw new Error(`gave up waiting for ${typeof what === "function" ? await what() : what}`);
}

export function temporaryFolder(t) {
    const folder = mkdtempSync(join(tmpdir(), "ambit-test-"));
    cleanUp(t, () => rmSync(folder, { recursive: true, force: true }));
    return folder;
}

/** Starts a program, named within BIN or by its path. */
export function start(t, program, ...words) {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("AMBIT_"));
    const env = { ...Object.fromEntries(inherited), AMBIT_BIN: BIN };
    const child = spawn(resolve(BIN, program), words.map(String), { env, stdio: ["ignore", "pipe", "pipe"] });
    const running = { child, stdout: "", stderr: "", ended: once(child, "close") };
    child.stdout.on("data", (text) => (running.stdout += text));
    child.stderr.on("data", (text) => (running.stderr += text));
    running.says = (pattern) =>
        waitFor(() => {
            const found = pattern.exec(running.stdout + running.stderr);
            if (!found && child.exitCode !== null) throw new Error(`${program} ended early:\n${running.stderr}`);
            return found;
        }, `${pattern} from ${program}`);
    running.stop = (signal = "SIGINT") => {
        child.kill(signal);
        return running.ended;
    };
    cleanUp(t, async () => {
        const patience = setTimeout(() => child.kill("SIGKILL"), 5000);
        await running.stop();
        clearTimeout(patience);
    });
    return running;
}

/** A gateway under --dev, with settings such as {"world.codec": "exact"}. It has its addresses as fields. */
export async function startGateway(t, settings = {}) {
    const ports = Object.fromEntries(["clients", "workers", "http"].map((name) => [`listen.${name}`, "127.0.0.1:0"]));
    const all = Object.entries({ ...ports, "gateway.threads": 1, ...settings });
    const running = start(t, "ambit-gateway", "--dev", ...all.flatMap(([key, value]) => ["--set", `${key}=${value}`]));
    const [, clients, websocket, workers, http] = await running.says(
        /ready: clients=(\S+) websocket=(\S+) workers=(\S+) http=(\S+)/,
    );
    const ask = async (path, request) => {
        const response = await fetch(`http://${http}${path}`, { ...request, headers: { Authorization: "Bearer dev" } });
        if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
        return response.json();
    };
    return Object.assign(running, {
        clients,
        websocket,
        workers,
        http,
        stats: () => ask("/stats"),
        grant: (claims = {}) =>
            ask("/v1/tokens", { method: "POST", body: JSON.stringify({ player: 1, lifetime_s: 300, ...claims }) }),
    });
}

/** Plays rows of [time, id, x, y, z] to gateways, and then holds the world at rest. */
export function replay(t, gateways, rows, ...flags) {
    const table = join(temporaryFolder(t), "table.csv");
    writeFileSync(table, ["time,id,x,y,z", ...rows].join("\n") + "\n");
    const addresses = gateways.flatMap((gateway) => ["--gateway", gateway.workers]);
    return start(t, "ambit", "replay", table, "--dev", "--hold", ...addresses, ...flags);
}

/** The settings that give a gateway a fresh self-signed certificate for 127.0.0.1. */
export function selfSigned(t) {
    const folder = temporaryFolder(t);
    const [certificate, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
    const flags = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=ambit-test";
    const files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key];
    execFileSync("openssl", [...flags.split(" "), ...files], { stdio: "pipe" });
    return { "websocket.cert_file": certificate, "websocket.key_file": key };
}
