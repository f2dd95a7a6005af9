// The search for a gateway: which URL to try next, how long to wait for it, and what to say when none will do.
import { AmbitError, type ErrorCode } from "../error.js";
import type { Token } from "../wire/token.js";
import { distinct } from "./urls.js";

const FIRST_URL_TIMEOUT_MS = 1000; // TCP, TLS, the upgrade and the proof take a round trip each
const ROUND_PAUSE_MS = 250;
const LONGEST_PASSING_MS = 30_000; // of a resume; a login goes round until some gateway has a worker
const LAST_PASSING_ROUND = 2; // while gateways pass the search on, the wait for a URL doubles only this often
const MAX_URLS = 96;
const PERMANENT_ERRORS: readonly ErrorCode[] = ["ETOKEN", "EAUTH", "EEXPIRED", "EVERSION", "EADDRESS"];

export class Search {
    /** The game's token, in a login. Without it, the search uses the session's resume token. */
    loginToken: Token | undefined;
    /** If the current connection recovers first, the search is cancelled. */
    causedByStall = false;
    /** The URL of the gateway that a resume leaves, unless that one would take the player again. */
    hopelessUrl: string | undefined;
    /** The page has stood still during this search. */
    wasPaused = false;
    /** A gateway was lost after it had been sent the token, which it takes only once. */
    tokenMayBeSpent = false;
    /** Until then, a resume takes the tokens of gateways that pass it on. */
    passingEndMs: number;
    private readonly failures = new Map<string, AmbitError>();
    private readonly passers = new Set<string>(); // whose latest failure was to pass the search on
    private untried: string[];
    private round = 0;
    private dialMs = 0;
    private giveUpMs = 0;

    constructor(
        private urls: readonly string[],
        private readonly timeoutMs: number,
        nowMs: number,
    ) {
        this.untried = [...this.urls];
        this.passingEndMs = nowMs + LONGEST_PASSING_MS;
        this.restartTimeout(nowMs);
    }

    /** How long to wait for one URL. It doubles with each round, for slow networks. */
    get urlTimeoutMs(): number {
        return this.urls.length > 1 ? FIRST_URL_TIMEOUT_MS * 2 ** this.round : this.timeoutMs;
    }

    /** How long to wait for a gateway that has the token. It takes it only once, so a resume's last hope gets longer. */
    get patienceMs(): number {
        const hasChoice = this.untried.some((url) => url !== this.hopelessUrl && !this.failures.has(url));
        return hasChoice || this.loginToken ? this.urlTimeoutMs : Math.max(this.urlTimeoutMs, this.timeoutMs);
    }

    /** Starts the timeout afresh. It is long enough to try every URL once. */
    restartTimeout(nowMs: number): void {
        this.giveUpMs =
            nowMs + Math.max(this.timeoutMs, (this.urls.length - 1) * FIRST_URL_TIMEOUT_MS + ROUND_PAUSE_MS);
    }

    /** For another token, with which every URL is worth trying. */
    startAgain(urls: readonly string[], nowMs: number): void {
        this.urls = urls;
        this.failures.clear();
        this.untried = [...this.urls];
        this.dialMs = nowMs;
        this.restartTimeout(nowMs);
    }

    /** A gateway that passes the search on may know of others. */
    addUrls(urls: readonly string[]): void {
        const added = distinct([...this.urls, ...urls]).slice(distinct(this.urls).length, MAX_URLS);
        this.urls = [...this.urls, ...added];
        this.untried.push(...added);
    }

    nextUrl(nowMs: number): string | undefined {
        return nowMs >= this.dialMs ? this.untried.shift() : undefined;
    }

    noteFailure(url: string, error: AmbitError, nowMs: number): void {
        // A gateway refuses a token that it has already used, so keep the message of its first answer.
        const before = this.failures.get(url);
        const keepsCause = before && before.code !== "ETIMEOUT" && error.code === "ETOKEN";
        this.failures.set(url, keepsCause ? new AmbitError(error.code, before.message) : error);
        this.passers.delete(url);
        this.continueRound(nowMs);
    }

    /** The gateway lacks a worker, and has given a fresh token, with which it is worth asking again after the others. */
    notePassingOn(url: string, error: AmbitError, nowMs: number): void {
        for (const [other, { code }] of this.failures) if (code === "ETOKEN") this.failures.delete(other);
        this.failures.set(url, error);
        this.passers.add(url);
        this.tokenMayBeSpent = false;
        this.round = Math.min(this.round, LAST_PASSING_ROUND - 1);
        const longestRoundMs = (this.urls.length - 1) * FIRST_URL_TIMEOUT_MS * 2 ** LAST_PASSING_ROUND;
        this.giveUpMs = nowMs + longestRoundMs + ROUND_PAUSE_MS + this.timeoutMs;
        this.continueRound(nowMs);
    }

    /** Why the search is over, if it is. A gateway's own answer says more than silence. */
    finalError(nowMs: number): AmbitError | undefined {
        if (nowMs < this.giveUpMs && this.urls.some((url) => this.isWorthRetrying(url))) return undefined;
        const failures = [...this.failures.values()];
        const { code, message } =
            failures.find((error) => error.code !== "ETIMEOUT") ??
            failures[0] ??
            new AmbitError("ETIMEOUT", `no gateway at ${this.urls[0] ?? ""} answers`);
        const others = this.urls.length > 1 ? ` (and no luck at ${this.urls.length - 1} more)` : "";
        return new AmbitError(code, message + others);
    }

    /** Whether a pause of the page may have cost a login its token. A new token would then succeed. */
    pauseMayHaveCostToken(error: AmbitError): boolean {
        return this.loginToken !== undefined && this.wasPaused && (this.tokenMayBeSpent || error.code === "EEXPIRED");
    }

    private continueRound(nowMs: number): void {
        if (this.untried.length) return;
        this.untried = this.urls.filter((other) => this.isWorthRetrying(other));
        this.round++;
        this.dialMs = nowMs + ROUND_PAUSE_MS;
    }

    // While resuming, a URL may lead to a gateway's successor in a moment.
    private isWorthRetrying(url: string): boolean {
        const code = this.failures.get(url)?.code;
        if (!code || this.passers.has(url)) return true;
        return !(PERMANENT_ERRORS.includes(code) || (code === "EFULL" && this.loginToken));
    }
}

export const isRefusalOfToken = (error: AmbitError): boolean => PERMANENT_ERRORS.includes(error.code);
