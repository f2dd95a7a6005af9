// Loads the addon that lies beside this file.
import { AmbitError } from "ambit-client";
import { createRequire } from "node:module";
import type { WorkerCalls } from "./calls.js";
import type { TokenOptions } from "./types.js";

interface Addon {
    readonly Worker: typeof WorkerCalls;
    readonly setErrorClass: (errors: typeof AmbitError) => void;
    readonly makeToken: (options: TokenOptions) => string;
    readonly generateKey: () => string;
    readonly devKey: () => string;
    readonly devSecret: () => string;
    readonly ownGroup: (player: bigint) => bigint;
}

function load(platform: string): Addon {
    try {
        return createRequire(import.meta.url)(`./ambit-${platform}.node`) as Addon;
    } catch (error) {
        const [cause] = String(error).split("\n");
        throw new AmbitError(
            "ESYSTEM",
            `ambit-worker cannot load its addon for ${platform} (${String(cause)}); ` +
                "build the package on such a machine, with `npm pack` in Ambit's sdk/node",
        );
    }
}

export const addon = load(`${process.platform}-${process.arch}`);
addon.setErrorClass(AmbitError);
