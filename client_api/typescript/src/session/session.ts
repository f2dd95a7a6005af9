// A player's stay in a world, across connections. `current` is the connection whose gateway feeds the replica.
// `candidate` is the one that takes over once its gateway has sent WORLD. A hidden tab's timers hardly run, so
// every WebSocket message and close also polls the session.
import { AmbitError, type ErrorCode } from "../error.js";
import type { LostMessage } from "../events.js";
import { conditionsFrom, type Grant, type Settings } from "../options.js";
import type { Stats } from "../stats.js";
import type { Replica } from "../view/replica.js";
import type { WorldMessage } from "../wire/messages.js";
import { ClientMessage, MoveCause } from "../wire/protocol.js";
import { readToken, type Token } from "../wire/token.js";
import { payloadsOf, takePayload, type Recipient } from "./receive.js";
import { Transport } from "./transport.js";
import { Flushes } from "./flushes.js";
import { Inputs } from "./inputs.js";
import { Outbox } from "./outbox.js";
import type { Input } from "../wire/input.js";
import { Connection } from "./connection.js";
import { WorldSchemas } from "./schemas.js";
import { isRefusalOfToken, Search } from "./search.js";
import { Network } from "./simulated_network.js";
import { isUnloading, watchUnload } from "./unload.js";
import { Urls } from "./urls.js";

/** The view stays while resuming and while a token is needed; once closed, the last one can still be read. */
export type ClientState = "connecting" | "connected" | "resuming" | "needsToken" | "closed";

export interface CloseResult {
    /** Whether workers have all the messages that were unconfirmed when the client closed. */
    readonly delivered: boolean;
    /** The others. */
    readonly lost: readonly LostMessage[];
}

export interface SessionHooks {
    /** May throw, to close the client. */
    readonly checkWorld: (world: WorldMessage) => void;
    readonly afterPoll: () => void;
}

const TIMER_MS = 50;
// Time between two polls beyond this is a pause of the page, and counts towards no timeout.
const MAX_POLL_GAP_MS = 250;
const MOVE_CAUSES = ["is draining", "has lost the player's worker", "has found a better one for the player"];
const WORTH_RESUMING: readonly ErrorCode[] = ["ESHUTDOWN", "EFULL", "ESLOW", "ETIMEOUT"];

// Node 18 has no global WebCrypto. A sender need only differ from the same player's others, and is no secret.
const random32 = (): bigint => BigInt(Math.floor(Math.random() * 2 ** 32));

export class Session implements Recipient {
    state: ClientState = "connecting";
    error: AmbitError | undefined;
    current: Connection | undefined;
    readonly outbox: Outbox;
    readonly schemas: WorldSchemas;
    readonly network: Network;
    /** The game has closed the client. Unless the state is closed, the session goes on for its messages' sake. */
    hasQuit = false;
    readonly inputs: Inputs;
    private readonly flushes = new Flushes();
    private readonly sender = (random32() << 32n) | random32();
    private attempt = 0;
    private resumeToken: Token | undefined;
    private resumeTokenStay = 0;
    private candidate: Connection | undefined;
    private search: Search | undefined;
    private readonly urls = new Urls();
    private tokenSent = false; // by a candidate, whose gateway may therefore have taken the seat
    private unreportedGapS: number | undefined; // of a resume that has not yet led to a seat
    private quitByMs = Infinity;
    private readonly lostInClosing: LostMessage[] = [];
    private reportClosed: ((result: CloseResult) => void) | undefined;
    private readonly closed = new Promise<CloseResult>((resolve) => (this.reportClosed = resolve));
    private polledMs = performance.now();
    private awakeMs = 0; // the clock for timeouts, which stands still while the page does
    private lastHeardMs = 0; // from the current connection, on the local clock
    private warnedOfEvents = false;
    private readonly timer: ReturnType<typeof setInterval>;
    private readonly unwatchUnload: () => void;

    constructor(
        grant: Grant,
        private readonly settings: Settings,
        private readonly replica: Replica,
        private readonly stats: Stats,
        private readonly hooks: SessionHooks,
    ) {
        this.inputs = new Inputs(stats);
        this.schemas = new WorldSchemas(settings);
        this.outbox = new Outbox(replica, stats, this.noteSettled.bind(this));
        this.network = new Network(conditionsFrom(settings.simulatedNetwork));
        this.logIn(grant);
        this.timer = setInterval(this.poll.bind(this), TIMER_MS);
        this.unwatchUnload = watchUnload(this.continueQuitting.bind(this));
    }

    logIn(grant: Grant): void {
        const token = readToken(grant.token);
        this.urls.grant(grant.urls);
        this.advanceClock();
        this.dropCandidate();
        this.startSearch(this.urls.forLogin()).loginToken = token;
        this.setState(this.replica.world ? "resuming" : "connecting", undefined);
        this.continueSearch();
    }

    // Sending

    /** False if the session takes no more. */
    sendInput(input: Input): boolean {
        if (!this.takesMore) return false;
        this.advanceClock();
        this.inputs.add(input, this.replica.seat.avatar, this.polledMs, this.awakeMs);
        this.sendDue();
        return true;
    }

    /** False if the session takes no more, or the outbox is full. */
    sendMessage(entity: bigint, data: Uint8Array): boolean {
        if (!this.takesMore || !this.outbox.add(entity, data)) return false;
        this.advanceClock();
        this.sendDue();
        return true;
    }

    flush(timeoutMs: number): Promise<void> {
        this.advanceClock();
        return this.flushes.add(this.stats.messagesSentTotal, this.outbox.count, this.awakeMs + timeoutMs);
    }

    sendDue(): void {
        const { replica } = this;
        for (const connection of [this.current, this.candidate]) {
            connection?.queueFoci(replica.foci, replica.periodMs, this.awakeMs);
            if (connection?.hasSeat) this.outbox.send(connection.outgoing, this.polledMs);
            connection?.flush(this.awakeMs, !replica.events.isFull);
        }
    }

    // While it resumes, the session keeps what the game sends for the next gateway.
    private get takesMore(): boolean {
        return !this.hasQuit && (this.current !== undefined || this.state === "resuming");
    }

    private noteSettled(number: number, lost: LostMessage | undefined): void {
        this.flushes.noteSettled(number, lost?.error);
        if (lost && (this.hasQuit || this.state === "closed")) this.lostInClosing.push(lost);
    }

    // Closing

    /** Ends the game's events at once, and closes when no message is left to wait for. */
    quit(): Promise<CloseResult> {
        if (this.hasQuit || this.state === "closed") return this.closed;
        this.hasQuit = true;
        this.replica.events.end(undefined);
        this.advanceClock();
        this.quitByMs = this.awakeMs + this.settings.closeTimeoutS * 1000;
        this.sendDue();
        this.continueQuitting();
        this.hooks.afterPoll();
        return this.closed;
    }

    private continueQuitting(): void {
        if (!this.hasQuit) return;
        if (!this.outbox.count || isUnloading())
            this.close(new AmbitError("ESHUTDOWN", "the page or program ended first"));
        else if (this.awakeMs >= this.quitByMs)
            this.close(new AmbitError("ETIMEOUT", `closeTimeoutS, ${this.settings.closeTimeoutS} s, has passed`));
        else if (this.state === "needsToken" && !this.current) this.close(this.error ?? new AmbitError("ESEAT"));
    }

    /** Closes for good, and tells the gateways that the player has quit. The unconfirmed messages get the error. */
    private close(error: AmbitError): void {
        if (this.state === "closed") return;
        clearInterval(this.timer);
        this.unwatchUnload();
        this.setState("closed", error);
        this.dropCurrent(true);
        this.dropCandidate(true);
        this.search = undefined;
        this.inputs.clear();
        this.outbox.abandon(error);
        this.replica.events.end(error);
        const [first] = this.lostInClosing;
        if (first && this.hasQuit)
            this.settings.log("warning", `closing without word that every message has arrived: ${first.error.message}`);
        this.reportClosed?.({ delivered: !first, lost: this.lostInClosing });
    }

    // What gateways say about the session

    takeWorld(connection: Connection, world: WorldMessage): void {
        this.hooks.checkWorld(world);
        const { replica } = this;
        const { stay } = replica;
        const isLogin = this.search?.loginToken !== undefined;
        const resumed = connection === this.candidate && replica.world !== undefined;
        if (connection === this.candidate) {
            this.dropCurrent();
            [this.current, this.candidate] = [connection, undefined];
            this.outbox.restart(isLogin);
            this.setConnected();
        }
        replica.enterWorld(world);
        connection.hasSeat = false;
        if (replica.stay !== stay) this.inputs.clear();
        if (resumed) this.unreportedGapS = (this.polledMs - this.lastHeardMs) / 1000;
        if (!world.hasEnded) this.reportResume();
        if (resumed && isLogin) replica.events.push({ type: "eventsMissed" });
        // The old connection is gone, so the cursors cannot move any more.
        if (resumed) connection.outgoing.write(ClientMessage.HEARD, replica.cursors.write());
    }

    // From here on the connection carries inputs and messages.
    noteSeat(connection: Connection): void {
        this.inputs.noteSeat(this.replica.seat.tag);
        if (!connection.inputs) this.inputs.restart();
        connection.inputs = this.inputs;
        connection.hasSeat = true;
    }

    // A gateway that sends a token before WORLD is passing the search on, with a copy of the token that it took.
    takeToken(connection: Connection, token: Token): void {
        const search = connection === this.candidate ? this.search : undefined;
        if (search) search.addUrls(connection.poolUrls);
        else this.noteNewToken(connection);
        if (search?.loginToken) search.loginToken = token;
        else if (!search || this.awakeMs < search.passingEndMs) this.resumeToken = token;
        else return;
        connection.hasPassedOn = search !== undefined;
    }

    private noteNewToken(connection: Connection): void {
        this.urls.takePool(connection.poolUrls, connection.transport.url);
        // After a move, a candidate with the earlier token would resume the seat that the player has left. That seat
        // does not know which messages the new one takes once this token is acknowledged.
        const isForAnotherStay = this.resumeTokenStay !== this.replica.stay;
        // A draining gateway sends another token when it hears of another member, and when it asks again.
        const mayNameBetter = connection.askedToMove && !connection.mayStay && !this.candidateHasShownToken;
        if (this.search && !this.search.loginToken && (isForAnotherStay || mayNameBetter)) {
            this.dropCandidate();
            this.search.startAgain(this.urls.forResume(), this.awakeMs);
        }
        this.resumeTokenStay = this.replica.stay;
    }

    // Polling

    private advanceClock(): void {
        const nowMs = performance.now();
        this.awakeMs += Math.min(nowMs - this.polledMs, MAX_POLL_GAP_MS);
        if (this.search && nowMs - this.polledMs > MAX_POLL_GAP_MS) this.search.wasPaused = true;
        this.polledMs = nowMs;
        this.inputs.expire(nowMs);
    }

    private poll(received?: { connection: Connection; message: Uint8Array }): void {
        this.advanceClock();
        this.replica.advance(this.polledMs);
        try {
            if (received) this.receive(received.connection, received.message);
        } catch (error) {
            if (!(error instanceof AmbitError)) throw error;
            this.close(error);
        }
        this.tokenSent ||= this.candidateHasShownToken;
        if (this.current) this.checkCurrent(this.current);
        if (this.candidate && this.search) this.checkCandidate(this.candidate, this.search);
        this.continueSearch();
        this.sendDue();
        this.flushes.expire(this.awakeMs);
        this.continueQuitting();
        this.hooks.afterPoll();
    }

    private receive(connection: Connection, message: Uint8Array): void {
        const { replica, stats } = this;
        connection.heardMs = this.awakeMs;
        stats.bytesReceivedTotal += message.length;
        const arrival = { session: this, replica, connection, awakeMs: this.awakeMs };
        for (const payload of payloadsOf(message)) {
            takePayload(arrival, payload);
            stats.payloadsReceivedTotal++;
            if (replica.events.isFull) this.noteUnackedPayload();
            else if (connection.acks.isUrgent) connection.flush(this.awakeMs, true);
        }
        if (connection === this.current) this.lastHeardMs = this.polledMs;
    }

    private noteUnackedPayload(): void {
        this.stats.payloadsUnacknowledgedTotal++;
        if (this.warnedOfEvents) return;
        this.warnedOfEvents = true;
        this.settings.log(
            "warning",
            `${this.replica.events.count} events are waiting and maxEvents is ${this.settings.maxEvents}, so the ` +
                "view will stand still until they are read; read them all, or set ignoredEvents",
        );
    }

    // The current connection

    private checkCurrent(connection: Connection): void {
        const { url, error } = connection.transport;
        const stalled = connection.isStalled(this.settings.silenceS * 1000, this.awakeMs);
        if (this.search?.causedByStall) {
            const isSound = this.awakeMs - connection.heardMs < this.settings.silenceS * 1000;
            this.search.hopelessUrl = isSound && (connection.mayStay || !connection.askedToMove) ? undefined : url;
        }
        if (error) {
            this.loseCurrent(url, error);
        } else if (this.state === "connected" && connection.askedToMove && this.settings.resume) {
            const why = MOVE_CAUSES[connection.moveCause] ?? "";
            this.startResuming(url, new AmbitError("ESHUTDOWN", `the gateway at ${url} ${why}`));
        } else if (this.state === "connected" && stalled && this.settings.resume) {
            this.startResuming(url, new AmbitError("ETIMEOUT", `the gateway at ${url} is not answering`));
        } else if (this.awakeMs - connection.heardMs >= this.timeoutMs && !this.settings.resume) {
            this.close(new AmbitError("ETIMEOUT", `the gateway at ${url} stopped answering`));
        } else if (this.search?.causedByStall && !stalled && !this.tokenSent) {
            this.dropCandidate();
            this.setConnected();
        }
    }

    private loseCurrent(url: string, error: AmbitError): void {
        const replacedByCandidate = error.code === "EREPLACED" && this.tokenSent;
        if (!replacedByCandidate && !WORTH_RESUMING.includes(error.code) && error.code !== "ESEAT") {
            this.close(error);
            return;
        }
        this.dropCurrent();
        if (!this.search?.loginToken) this.search?.restartTimeout(this.awakeMs);
        if (this.state !== "connected") return;
        if (error.code === "ESEAT") this.failSearch(error);
        else this.startResuming(url, error);
    }

    private dropCurrent(quit = false): void {
        this.current?.transport.drop(quit);
        this.current = undefined;
    }

    private reportResume(): void {
        const { stats } = this;
        if (this.unreportedGapS === undefined) return;
        stats.resumesTotal++;
        stats.longestGapS = Math.max(stats.longestGapS, this.unreportedGapS);
        this.unreportedGapS = undefined;
        this.replica.events.push({ type: "resumed", unconfirmedMessages: 0 });
        this.settings.log("info", `resumed at ${stats.gateway}`);
    }

    // The search

    private get timeoutMs(): number {
        return this.settings.connectTimeoutS * 1000;
    }

    private get candidateHasShownToken(): boolean {
        return this.candidate?.transport.stage === "tokenSent" || this.candidate?.transport.stage === "admitted";
    }

    private startSearch(urls: readonly string[]): Search {
        return (this.search = new Search(urls, this.timeoutMs, this.awakeMs));
    }

    private startResuming(failedUrl: string, error: AmbitError): void {
        if (!this.settings.resume) {
            this.close(error);
            return;
        }
        this.urls.failed = failedUrl;
        this.setState("resuming", error);
        this.settings.log("info", `resuming: ${error.message}`);
        const isPlaced = this.current?.askedToMove && this.current.moveCause === MoveCause.PLACEMENT;
        const search = this.startSearch(isPlaced ? this.urls.forPlacement() : this.urls.forResume());
        search.causedByStall = this.current !== undefined && error.code === "ETIMEOUT";
        if (this.current?.mayStay) search.passingEndMs = this.awakeMs;
        else search.hopelessUrl = failedUrl;
        if (!this.resumeToken && !this.current) this.failSearch(error);
    }

    private continueSearch(): void {
        const { search } = this;
        if (!search) return;
        // Each new gateway would add its first view to a queue that nobody reads.
        if (this.replica.events.isFull && !this.candidate) {
            search.restartTimeout(this.awakeMs);
            return;
        }
        const error = search.finalError(this.awakeMs);
        const token = search.loginToken ?? this.resumeToken;
        if (error) this.failSearch(error);
        else if (token && !this.candidate) this.dial(search.nextUrl(this.awakeMs), token);
    }

    private dial(url: string | undefined, token: Token): void {
        if (!url) return;
        const transport = new Transport(this.settings.WebSocket, this.network, url, token, (message) => {
            this.poll(message && { connection, message });
        });
        const isReturning = this.replica.world !== undefined;
        const hello = {
            profile: this.settings.profile,
            isReturning,
            sender: this.sender,
            attempt: ++this.attempt,
            schemas: this.schemas.request,
        };
        const connection: Connection = new Connection(transport, this.stats, hello, this.awakeMs);
        this.candidate = connection;
        if (!this.current) this.stats.gateway = url;
    }

    private checkCandidate(connection: Connection, search: Search): void {
        const { url, stage, error } = connection.transport;
        const silentMs = this.awakeMs - connection.heardMs;
        const admitted = stage === "admitted";
        if (error?.code === "ESEAT") {
            this.failSearch(error);
        } else if (error && !WORTH_RESUMING.includes(error.code) && (admitted || !isRefusalOfToken(error))) {
            // The worker no longer has the seat that ended, so no WORLD and no events have come before the kick.
            if (error.code === "EKICKED" && this.replica.world) this.replica.events.push({ type: "eventsMissed" });
            this.close(error);
        } else if (error || silentMs >= (this.candidateHasShownToken ? search.patienceMs : search.urlTimeoutMs)) {
            const refused = error !== undefined && (isRefusalOfToken(error) || error.code === "EFULL");
            search.tokenMayBeSpent ||= admitted || (stage === "tokenSent" && !refused);
            this.dropCandidate();
            const failure = error ?? new AmbitError("ETIMEOUT", `no gateway at ${url} answers`);
            if (connection.hasPassedOn) search.notePassingOn(url, failure, this.awakeMs);
            else search.noteFailure(url, failure, this.awakeMs);
        } else if (admitted) {
            search.restartTimeout(connection.heardMs); // the gateway may wait for a worker without limit
        }
    }

    // A move that fails is no reason to leave a gateway that serves the player.
    private mayStayAfter({ code }: AmbitError): boolean {
        const { current, search } = this;
        if (!current || search?.loginToken) return false;
        if (!search?.causedByStall) return current.mayStay || code !== "ESEAT";
        return code !== "ESEAT" && !current.isStalled(this.settings.silenceS * 1000, this.awakeMs);
    }

    private failSearch(cause: AmbitError): void {
        const interrupted = this.search?.pauseMayHaveCostToken(cause) ?? false;
        const error = interrupted
            ? new AmbitError(
                  cause.code,
                  `${cause.message}; the page was suspended during the login, so get a new token`,
              )
            : cause;
        const mayStay = this.mayStayAfter(cause);
        const serving = mayStay || !this.search?.causedByStall ? this.current : undefined;
        this.search = undefined;
        this.dropCandidate();
        if ((this.replica.world || interrupted) && this.settings.askForTokens && !mayStay) {
            this.setState("needsToken", error);
            this.replica.events.push({ type: "needToken", error });
        } else if (serving) {
            serving.askedToMove = false; // no other gateway takes the player, so stay while this one serves
            if (this.tokenSent) serving.askForResumeToken(); // a candidate may have used up the last one
            this.setConnected();
        } else {
            this.close(error);
        }
    }

    private dropCandidate(quit = false): void {
        this.candidate?.transport.drop(quit);
        this.candidate = undefined;
    }

    private setConnected(): void {
        this.search = undefined;
        this.tokenSent = false;
        this.stats.gateway = this.current?.transport.url ?? "";
        this.setState("connected", undefined);
    }

    private setState(state: ClientState, error: AmbitError | undefined): void {
        this.state = state;
        this.error = error;
    }
}
