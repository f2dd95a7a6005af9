// The package as a user gets it.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PACKAGE, temporaryFolder } from "./support/programs.mjs";

const GAME = `
import { AmbitError, Client, floatStep, type Frame } from "ambit-client";

export const firstId = (frame: Frame): bigint | undefined => frame.ids[0];
// @ts-expect-error ids are bigints
export const wrong = (client: Client) => client.entity(7);
try {
    new Client({ token: "AAAA", urls: ["wss://gateway.invalid"], WebSocket: globalThis.WebSocket ?? class {} });
} catch (error) {
    console.log(floatStep(384_400_000), error instanceof AmbitError && error.code);
}
`;

test("it installs from npm pack into an empty project, with types and nothing else", (t) => {
    const project = temporaryFolder(t);
    const npm = (cwd, ...words) => execFileSync("npm", [...words, "--silent"], { cwd, encoding: "utf8" }).trim();
    const archive = npm(PACKAGE, "pack", "--pack-destination", project);
    writeFileSync(join(project, "package.json"), '{"type": "module"}');
    npm(project, "install", "--offline", "--no-audit", `./${archive}`);
    assert.deepEqual(
        readdirSync(join(project, "node_modules")).filter((name) => name[0] !== "."),
        ["ambit-client"],
    );

    writeFileSync(join(project, "game.ts"), GAME);
    const node = (...words) => spawnSync(process.execPath, words, { cwd: project, encoding: "utf8" }).stdout;
    const flags = "--strict --target es2022 --module nodenext --skipDefaultLibCheck game.ts".split(" ");
    assert.equal(node(join(PACKAGE, "node_modules/typescript/bin/tsc"), ...flags), "");
    assert.equal(node("game.js"), "32 ETOKEN\n");
});

test("the lock file names no registry", () => {
    assert.doesNotMatch(readFileSync(join(PACKAGE, "package-lock.json"), "utf8"), /"resolved"/);
});
