// The browser example's backend, with all the programs that it starts.
import { join } from "node:path";
import { PACKAGE, start } from "./programs.mjs";

/** The running backend. Its `site` is the address of its pages, which ends in a slash. */
export async function startExample(t, ...flags) {
    const backend = start(t, process.execPath, join(PACKAGE, "example/dist/backend/main.js"), "--port", 0, ...flags);
    return Object.assign(backend, { site: (await backend.says(/Open (\S+)/))[1] });
}
