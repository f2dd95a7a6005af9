// Ambit's programs, as children of the backend. When one ends, so does everything.
import { spawn, type ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const BIN = process.env.AMBIT_BIN ?? fileURLToPath(new URL("../../../../../build/bin", import.meta.url));
const children: ChildProcess[] = [];

process.on("exit", () => {
    for (const child of children) child.kill("SIGINT");
});

export function fail(message: string): never {
    console.error(`example: ${message}`);
    process.exit(1);
}

/** Returns the lines of its log, which also go to ours. */
export function run(program: string, words: readonly string[]) {
    const path = join(BIN, program);
    if (!existsSync(path)) fail(`there is no ${path}; build Ambit first, or set AMBIT_BIN`);
    const child = spawn(path, words, { stdio: ["ignore", "ignore", "pipe"] });
    children.push(child);
    child.on("close", () => fail(`${program} has ended`));
    return createInterface(child.stderr).on("line", (line) => {
        console.error(line);
    });
}

/** On free loopback ports. */
export function runGateway(settings: readonly string[]): Promise<{ workers: string; http: string }> {
    const ports = ["clients", "workers", "http"].map((name) => `listen.${name}=127.0.0.1:0`);
    const log = run("ambit-gateway", ["--dev", ...[...ports, ...settings].flatMap((setting) => ["--set", setting])]);
    return new Promise((resolve) => {
        log.on("line", (line) => {
            const [, workers, http] = /ready: .* workers=(\S+) http=(\S+)/.exec(line) ?? [];
            if (workers && http) resolve({ workers, http });
        });
    });
}
