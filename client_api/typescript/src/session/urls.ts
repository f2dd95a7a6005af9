// The URLs that a session knows, and the order in which a search tries them. The game gives some with each login,
// and a gateway gives those of its pool with each resume token.
import { AmbitError, malformed } from "../error.js";
import { MAX_ADDRESSES } from "../wire/protocol.js";
import type { Reader } from "../wire/reader.js";

const isUrl = (url: string): boolean => /^wss?:\/\/./i.test(url);
const plain = (url: string): string => url.toLowerCase().replace(/\/$/, "");

export function checkUrls(urls: unknown): string[] {
    if (!Array.isArray(urls) || urls.length < 1 || urls.length > MAX_ADDRESSES)
        throw new AmbitError(
            "EADDRESS",
            `urls must list 1 to ${MAX_ADDRESSES} gateways, such as "wss://example.com:7400"`,
        );
    return urls.map(String).map((url) => {
        if (!isUrl(url)) throw new AmbitError("EADDRESS", `the URL "${url}" must start with wss:// or ws://`);
        return url;
    });
}

export function readUrls(body: Reader): string[] {
    const urls: string[] = [];
    while (body.left && urls.length <= MAX_ADDRESSES) urls.push(body.text());
    if (urls.length > MAX_ADDRESSES || !urls.every(isUrl))
        throw malformed(`URLS must list up to ${MAX_ADDRESSES} WebSocket URLs`);
    return urls;
}

/** Keeps the first of each. */
export function distinct(urls: readonly string[]): string[] {
    return urls.filter((url, at) => urls.findIndex((other) => plain(other) === plain(url)) === at);
}

export class Urls {
    private granted: readonly string[] = [];
    private pool: readonly string[] = [];
    private poolFitsClient = false;
    /** The URL that failed last. */
    failed = "";

    grant(urls: unknown): void {
        this.granted = checkUrls(urls);
    }

    /** A gateway that does not list the URL at which it was reached may be wrong about its pool's too. */
    takePool(urls: readonly string[], reachedAt: string): void {
        this.pool = urls;
        this.poolFitsClient = urls.some((url) => plain(url) === plain(reachedAt));
    }

    /** The game's, from the one after the failed one. */
    forLogin(): string[] {
        const first = this.granted.indexOf(this.failed) + 1;
        return [...this.granted.slice(first), ...this.granted.slice(0, first)];
    }

    /** The game's URLs that the pool lacks are probably gone, so they come after even the failed one. */
    forResume(): string[] {
        const isOther = (url: string): boolean => plain(url) !== plain(this.failed);
        const [pool, granted] = [this.pool.filter(isOther), this.forLogin().filter(isOther)];
        const failed = this.failed ? [this.failed] : [];
        return distinct(this.poolFitsClient ? [...pool, ...failed, ...granted] : [...granted, ...pool, ...failed]);
    }

    /** The gateway that the player is sent to, and then the one that it is on. */
    forPlacement(): string[] {
        return distinct([...this.pool.slice(0, 1), this.failed, ...this.forResume()]);
    }
}
