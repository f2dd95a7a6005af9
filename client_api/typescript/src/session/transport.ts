// One WebSocket to one gateway. It does the handshake, then carries messages, and records why it ended.
import { AmbitError, errorFromWire, malformed } from "../error.js";
import type { Socket, SocketConstructor } from "../options.js";
import { answerNonce, type Token } from "../wire/token.js";
import { DelayLine, type Network } from "./simulated_network.js";

const SUBPROTOCOL = "ambit.1";
const NONCE_BYTES = 32;
const Status = { QUIT: 1000, MAY_RESUME: 3000, FIRST_REFUSAL: 4001, REFUSAL_BASE: 4000 };
const MAX_BUFFERED_BYTES = 64 * 1024;

/** From `tokenSent` on, the gateway may have admitted the client. */
export type Stage = "opening" | "proving" | "tokenSent" | "admitted";

export class Transport {
    stage: Stage = "opening";
    /** Why the WebSocket ended. */
    error: AmbitError | undefined;
    private socket: Socket | undefined;
    private readonly up: DelayLine;
    private readonly down: DelayLine;
    private dropped = false;
    private detail = ""; // Node says why a socket failed; browsers do not

    /** `wake` gets each message after the handshake, and is called without one when the WebSocket ends. */
    constructor(
        WebSocket: SocketConstructor,
        network: Network,
        readonly url: string,
        private readonly token: Token,
        private readonly wake: (message?: Uint8Array) => void,
    ) {
        this.up = new DelayLine(network, "up");
        this.down = new DelayLine(network, "down");
        this.up.carryOpening(() => {
            if (!this.dropped) this.open(WebSocket);
        });
    }

    /** Whether a message would leave soon. Once in the socket's buffer, it cannot be replaced by a newer one. */
    get canSend(): boolean {
        return this.stage === "admitted" && !this.error && (this.socket?.bufferedAmount ?? 0) < MAX_BUFFERED_BYTES;
    }

    send(message: Uint8Array<ArrayBuffer>): void {
        this.up.carry(() => this.socket?.send(message));
    }

    /** With `quit`, tells the gateway that the player will not be back. */
    drop(quit: boolean): void {
        this.dropped = true;
        this.down.clear();
        for (const send of this.up.clear()) send(); // at once, since the page may be ending
        this.socket?.close(quit ? Status.QUIT : Status.MAY_RESUME);
    }

    private open(WebSocket: SocketConstructor): void {
        try {
            this.socket = new WebSocket(this.url, SUBPROTOCOL);
        } catch (error) {
            this.error = new AmbitError("EADDRESS", `cannot dial ${this.url}: ${String(error)}`);
            return;
        }
        this.socket.binaryType = "arraybuffer";
        this.socket.addEventListener("message", ({ data }) => {
            if (this.dropped) return;
            this.down.carry(() => {
                if (!this.error) this.receive(data);
            });
        });
        this.socket.addEventListener("error", (event) => {
            if ("message" in event && typeof event.message === "string") this.detail = ` (${event.message})`;
        });
        this.socket.addEventListener("close", ({ code, reason }) => {
            if (this.dropped) return;
            this.down.carry(() => {
                this.fail(this.errorOfClose(code, reason));
            });
        });
    }

    private receive(data: unknown): void {
        const message = typeof data === "string" ? undefined : new Uint8Array(data as ArrayBuffer);
        if (message && this.stage === "admitted") {
            this.wake(message);
        } else if (message?.length === NONCE_BYTES && this.stage === "opening") {
            void this.sendToken(message);
        } else if (message?.length === 0 && this.stage === "tokenSent") {
            this.stage = "admitted";
            this.wake(message);
        } else {
            this.fail(malformed(`${this.url} does not speak ${SUBPROTOCOL}`));
        }
    }

    private async sendToken(nonce: Uint8Array): Promise<void> {
        this.stage = "proving";
        try {
            const answer = await answerNonce(this.token, nonce);
            if (this.dropped || this.error) return;
            this.stage = "tokenSent";
            this.send(answer);
        } catch (error) {
            this.fail(error instanceof AmbitError ? error : new AmbitError("ESYSTEM", String(error)));
        }
    }

    private errorOfClose(status: number, reason: string): AmbitError {
        if (status >= Status.FIRST_REFUSAL) {
            const { code, message } = errorFromWire(status - Status.REFUSAL_BASE, "");
            return new AmbitError(code, `the gateway at ${this.url} refused: ${reason || message}`);
        }
        if (this.stage !== "opening") return new AmbitError("ESHUTDOWN", `the gateway at ${this.url} hung up`);
        const advice = this.detail || ": check the address, its certificate and its websocket.origins";
        return new AmbitError("ETIMEOUT", `no gateway at ${this.url}${advice}`);
    }

    private fail(error: AmbitError): void {
        this.error ??= error;
        if (!this.dropped) this.wake();
    }
}
