// A player's stay in a world, across connections. `playing` is the link whose gateway feeds the replica;
// `dialing` is the one that will take over once it has sent WORLD. A hidden tab's timers hardly run, so every
// message and every close drives the session too.
import { AmbitError, type ErrorCode } from "../error.js";
import type { Grant, Settings } from "../options.js";
import type { Stats } from "../stats.js";
import type { Replica } from "../view/replica.js";
import type { WorldMessage } from "../wire/messages.js";
import { readToken, type Token } from "../wire/token.js";
import { payloadsOf, takePayload, type Recipient } from "./arrival.js";
import { Channel } from "./channel.js";
import type { Input } from "./inputs.js";
import { Link } from "./link.js";
import { checkUrls, isRefusalOfToken, Search } from "./search.js";

/** The view stays while resuming and while a token is needed; once closed, the last one can still be read. */
export type ClientState = "connecting" | "connected" | "resuming" | "needsToken" | "closed";

export interface SessionHooks {
    /** May throw, to close the client. */
    readonly judgeWorld: (world: WorldMessage) => void;
    readonly afterTurn: () => void;
}

const TIMER_MS = 50;
// A page that takes longer between turns was not listening, and that time does not count against a gateway.
const MAX_TURN_GAP_MS = 250;
const WORTH_RESUMING: readonly ErrorCode[] = ["ESHUTDOWN", "EFULL", "ESLOW", "ETIMEOUT"];

export class Session implements Recipient {
    state: ClientState = "connecting";
    error: AmbitError | undefined;
    playing: Link | undefined;
    resumeToken: Token | undefined;
    private dialing: Link | undefined;
    private search: Search | undefined;
    private urls: readonly string[] = [];
    private lastResort = ""; // the URL that failed last
    private presented = false; // a token has left since the playing link took over, and may have replaced it
    private unconfirmed = 0; // messages that went down with a link
    private turnedMs = performance.now();
    private awakeMs = 0; // the clock for timeouts, which stands still while the page does
    private lastPlayedMs = 0; // on the local clock
    private warnedOfEvents = false;
    private readonly timer: ReturnType<typeof setInterval>;

    constructor(
        grant: Grant,
        private readonly settings: Settings,
        private readonly replica: Replica,
        private readonly stats: Stats,
        private readonly hooks: SessionHooks,
    ) {
        this.logIn(grant);
        this.timer = setInterval(this.turn.bind(this), TIMER_MS);
    }

    logIn(grant: Grant): void {
        const token = readToken(grant.token);
        this.urls = checkUrls(grant.urls);
        this.tick();
        this.dropDialing();
        this.startSearch().loginToken = token;
        if (this.replica.world) this.setState("resuming", undefined);
        this.pursueSearch();
    }

    /** False if there is no link to take it. */
    sendInput(input: Input): boolean {
        this.tick();
        this.playing?.inputs.add(input, this.awakeMs);
        this.sendDue();
        return this.playing !== undefined;
    }

    sendDue(): void {
        const { replica } = this;
        for (const link of [this.playing, this.dialing]) {
            link?.queueFoci(replica.foci, replica.periodMs, this.awakeMs);
            link?.flush(this.awakeMs, !replica.events.isFull);
        }
    }

    /** For good: the player quits. */
    close(error: AmbitError | undefined): void {
        if (this.state === "closed") return;
        clearInterval(this.timer);
        this.setState("closed", error);
        this.dropPlaying(true);
        this.dropDialing(true);
        this.search = undefined;
        this.replica.events.push({ type: "closed", error });
        this.hooks.afterTurn();
    }

    takeWorld(link: Link, world: WorldMessage): void {
        this.hooks.judgeWorld(world);
        const resumed = link === this.dialing && this.replica.world !== undefined;
        if (link === this.dialing) {
            this.dropPlaying();
            [this.playing, this.dialing] = [link, undefined];
            this.settle();
        }
        this.replica.enterWorld(world);
        if (resumed) this.noteResume();
    }

    // The turn

    private tick(): void {
        const nowMs = performance.now();
        this.awakeMs += Math.min(nowMs - this.turnedMs, MAX_TURN_GAP_MS);
        this.turnedMs = nowMs;
    }

    private turn(news?: { link: Link; message: Uint8Array }): void {
        this.tick();
        this.replica.advance(this.turnedMs);
        try {
            if (news) this.receive(news.link, news.message);
        } catch (error) {
            if (!(error instanceof AmbitError)) throw error;
            this.close(error);
        }
        this.presented ||= this.dialing?.channel.stage === "presented" || this.dialing?.channel.stage === "admitted";
        if (this.playing) this.judgePlaying(this.playing);
        if (this.dialing && this.search) this.judgeDialing(this.dialing, this.search);
        this.pursueSearch();
        this.sendDue();
        this.hooks.afterTurn();
    }

    private receive(link: Link, message: Uint8Array): void {
        const { replica, stats } = this;
        link.heardMs = this.awakeMs;
        stats.bytesReceivedTotal += message.length;
        const arrival = { session: this, replica, link, awakeMs: this.awakeMs };
        for (const payload of payloadsOf(message)) {
            takePayload(arrival, payload);
            stats.payloadsReceivedTotal++;
            if (replica.events.isFull) this.noteHeldPayload();
            else if (link.acks.isUrgent) link.flush(this.awakeMs, true);
        }
        if (link === this.playing) this.lastPlayedMs = this.turnedMs;
    }

    private noteHeldPayload(): void {
        this.stats.payloadsUnacknowledgedTotal++;
        if (this.warnedOfEvents) return;
        this.warnedOfEvents = true;
        this.settings.log(
            "warning",
            `${this.replica.events.count} events are waiting and maxEvents is ${this.settings.maxEvents}, so the ` +
                "view will stand still until they are read; read them all, or set ignoredEvents",
        );
    }

    // The playing link

    private judgePlaying(link: Link): void {
        const { url, error } = link.channel;
        const ailing = link.isAiling(this.settings.silenceS * 1000, this.awakeMs);
        if (error) {
            this.losePlaying(url, error);
        } else if (this.state === "connected" && link.askedToMove && this.settings.resume) {
            const why = link.mayStay ? "has lost the player's worker" : "is draining";
            this.startResuming(url, new AmbitError("ESHUTDOWN", `the gateway at ${url} ${why}`));
        } else if (this.state === "connected" && ailing && this.settings.resume) {
            this.startResuming(url, new AmbitError("ETIMEOUT", `the gateway at ${url} is not answering`));
        } else if (this.awakeMs - link.heardMs >= this.timeoutMs && !this.settings.resume) {
            this.close(new AmbitError("ETIMEOUT", `the gateway at ${url} stopped answering`));
        } else if (this.search?.forHealth && !ailing && !this.presented) {
            this.dropDialing();
            this.settle();
        }
    }

    private losePlaying(url: string, error: AmbitError): void {
        const replacedByUs = error.code === "EREPLACED" && this.presented;
        if (!replacedByUs && !WORTH_RESUMING.includes(error.code) && error.code !== "ESEAT") {
            this.close(error);
            return;
        }
        this.dropPlaying();
        if (this.state !== "connected") return;
        if (error.code === "ESEAT") this.failSearch(error);
        else this.startResuming(url, error);
    }

    private dropPlaying(quit = false): void {
        this.unconfirmed += this.playing?.messageEnds.length ?? 0;
        this.playing?.inputs.expire(Infinity);
        this.playing?.channel.drop(quit);
        this.playing = undefined;
    }

    private noteResume(): void {
        const { stats } = this;
        stats.resumesTotal++;
        stats.longestGapS = Math.max(stats.longestGapS, (this.turnedMs - this.lastPlayedMs) / 1000);
        this.replica.events.push({ type: "resumed", unconfirmedMessages: this.unconfirmed });
        this.unconfirmed = 0;
        this.settings.log("info", `resumed at ${stats.gateway}`);
    }

    // The search

    private get timeoutMs(): number {
        return this.settings.connectTimeoutS * 1000;
    }

    private startSearch(): Search {
        return (this.search = new Search(this.urls, this.lastResort, this.timeoutMs, this.awakeMs));
    }

    private startResuming(failedUrl: string, error: AmbitError): void {
        if (!this.settings.resume) {
            this.close(error);
            return;
        }
        this.lastResort = failedUrl;
        this.setState("resuming", error);
        this.settings.log("info", `resuming: ${error.message}`);
        this.startSearch().forHealth = this.playing !== undefined && error.code === "ETIMEOUT";
        if (!this.resumeToken && !this.playing) this.failSearch(error);
    }

    private pursueSearch(): void {
        const { search } = this;
        if (!search) return;
        // Each new gateway would add its first view to a queue that nobody reads.
        if (this.replica.events.isFull && !this.dialing) {
            search.prolong(this.awakeMs);
            return;
        }
        const verdict = search.verdict(this.awakeMs);
        const token = search.loginToken ?? this.resumeToken;
        if (verdict) this.failSearch(verdict);
        else if (token && !this.dialing) this.dial(search.nextUrl(this.awakeMs), token);
    }

    private dial(url: string | undefined, token: Token): void {
        if (!url) return;
        const channel = new Channel(this.settings.WebSocket, url, token, (message) => {
            this.turn(message && { link, message });
        });
        const isReturning = this.replica.world !== undefined;
        const link: Link = new Link(channel, this.stats, this.settings.profile, isReturning, this.awakeMs);
        this.dialing = link;
        if (!this.playing) this.stats.gateway = url;
    }

    private judgeDialing(link: Link, search: Search): void {
        const { url, stage, error } = link.channel;
        const silentMs = this.awakeMs - link.heardMs;
        const admitted = stage === "admitted";
        if (error?.code === "ESEAT") {
            this.failSearch(error);
        } else if (error && !WORTH_RESUMING.includes(error.code) && (admitted || !isRefusalOfToken(error))) {
            this.close(error);
        } else if (error || silentMs >= search.patienceMs) {
            this.dropDialing();
            search.noteFailure(url, error ?? new AmbitError("ETIMEOUT", `no gateway at ${url} answers`), this.awakeMs);
        } else if (admitted) {
            search.prolong(link.heardMs); // it may wait as long as it likes for a worker to answer
        }
    }

    private failSearch(error: AmbitError): void {
        const draining = this.search?.forHealth ? undefined : this.playing;
        const mayStay = draining?.mayStay && !this.search?.loginToken;
        this.search = undefined;
        this.dropDialing();
        if (this.replica.world && this.settings.askForTokens && !mayStay) {
            this.setState("needsToken", error);
            this.replica.events.push({ type: "needToken", error });
        } else if (draining) {
            draining.askedToMove = false; // with nowhere to send us, it still serves until it goes
            if (this.presented) draining.askForResumeToken(); // the last may be spent
            this.settle();
        } else {
            this.close(error);
        }
    }

    private dropDialing(quit = false): void {
        this.dialing?.channel.drop(quit);
        this.dialing = undefined;
    }

    private settle(): void {
        this.search = undefined;
        this.presented = false;
        this.stats.gateway = this.playing?.channel.url ?? "";
        this.setState("connected", undefined);
    }

    private setState(state: ClientState, error: AmbitError | undefined): void {
        this.state = state;
        this.error = error;
    }
}
