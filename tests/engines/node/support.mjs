// For the tests that test_package.py runs in its project, beside a gateway.
import { setTimeout as sleep } from "node:timers/promises";
import { DEV_SECRET, Worker } from "ambit-worker";
import { schema } from "./sample_schema.js";

export const LINK = { gateways: process.env.WORKERS, secret: DEV_SECRET, schema, log() {} };
export const at = (x, y = 0, z = 0) => ({ position: { x, y, z } });

export function open(t, options) {
    const worker = new Worker({ ...LINK, ...options });
    t.after(() => worker.close());
    return worker;
}

export async function waitFor(condition) {
    for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(5)) {
        const result = condition();
        if (result) return result;
    }
    throw new Error(`gave up waiting for ${condition}`);
}
