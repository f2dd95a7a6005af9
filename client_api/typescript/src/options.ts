// A client's options, their defaults and their checks.
import { AmbitError, requireChoice } from "./error.js";
import { EVENT_TYPES, type EventType } from "./events.js";
import { Schema } from "./schema/schema.js";
import type { OriginSettings } from "./space/origin.js";
import type { Profile } from "./space/pose.js";
import { PROFILES } from "./wire/protocol.js";

/** As much of the standard WebSocket as the client uses. The `ws` package has it too. */
export interface Socket {
    binaryType: string;
    readonly bufferedAmount: number;
    send(data: Uint8Array<ArrayBuffer>): void;
    close(code: number): void;
    addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
    addEventListener(type: "close", listener: (event: { code: number; reason: string }) => void): void;
    addEventListener(type: "error", listener: (event: object) => void): void;
}

export type SocketConstructor = new (url: string, protocol: string) => Socket;

/** What `POST /v1/tokens` answers. */
export interface Grant {
    /** Base64, or the 2,048 bytes. */
    readonly token: string | Uint8Array;
    /** The `wss://` or `ws://` URLs of the token's gateways, tried in order. */
    readonly urls: readonly string[];
}

/** A bad network, for trying a game on. It adds to what the real one does. A member that is left out is 0. */
export interface SimulatedNetwork {
    /** Up to 10; half of it each way. */
    readonly roundTripS?: number;
    /** Up to 10: each message takes up to this much longer. None overtakes another. */
    readonly jitterS?: number;
    /** From 0 to 1, each way. A lost message comes a round trip and 50 ms late, and holds up those behind it. */
    readonly loss?: number;
    /** From 0 to 2^32 - 1: decides which messages are lost, and the jitter of each. */
    readonly seed?: number;
}

export interface Settings {
    /** By default the global one. Node has none before version 22. */
    readonly WebSocket: SocketConstructor;
    /** `any`; otherwise a world of the other profile closes the client with EPROFILE. */
    readonly profile: Profile | "any";
    /** None; from generated code. A world whose schema conflicts with it closes the client with ESCHEMA. */
    readonly schema: Schema | undefined;
    /** False. For tools: fills the client's `worldSchemas`. */
    readonly wantWorldSchemas: boolean;
    /** `warn`, once: what happens when absolute positions pass as a Float32Array in a large world. */
    readonly floatPolicy: "warn" | "allow" | "error";
    /** By default, warnings go to the console. */
    readonly log: (level: "info" | "warning", message: string) => void;
    /** Events of these types are not queued. */
    readonly ignoredEvents: readonly EventType[];
    /** 65,536. With this many events unread, the client stops acknowledging, and so the gateway stops sending. */
    readonly maxEvents: number;
    /** 1,048,576. A larger view closes the client with ELIMIT. */
    readonly maxEntities: number;
    /** True. Without it, a lost connection closes the client. */
    readonly resume: boolean;
    /** True. Without it, the client closes instead of raising `needToken`. */
    readonly askForTokens: boolean;
    /** 1: resume after this long without a word from the gateway. */
    readonly silenceS: number;
    /** 5: give up when none of the URLs has answered for this long. */
    readonly connectTimeoutS: number;
    /** 2: how long `close` waits for unconfirmed messages. */
    readonly closeTimeoutS: number;
    /** True. Without it no samples are kept, and there is no drawing. */
    readonly history: boolean;
    /** 0: the least delay of frames behind the newest state. */
    readonly minDelayS: number;
    /** 2: the longest delay. */
    readonly maxDelayS: number;
    /** 0.25: how far a moving entity is drawn beyond its last sample. */
    readonly maxExtrapolationS: number;
    /** Cells of 1,024 m. */
    readonly origin: OriginSettings;
    /** None. */
    readonly simulatedNetwork: SimulatedNetwork;
}

export type ClientOptions = Grant & Partial<Settings>;

const MAX_SETTING_S = 3600;
const MAX_SIMULATED_DELAY_S = 10;

const DEFAULTS: Omit<Settings, "WebSocket"> = {
    profile: "any",
    schema: undefined,
    wantWorldSchemas: false,
    floatPolicy: "warn",
    log(level, message) {
        if (level === "warning") console.warn(`ambit: ${message}`);
    },
    ignoredEvents: [],
    maxEvents: 65536,
    maxEntities: 2 ** 20,
    resume: true,
    askForTokens: true,
    silenceS: 1,
    connectTimeoutS: 5,
    closeTimeoutS: 2,
    history: true,
    minDelayS: 0,
    maxDelayS: 2,
    maxExtrapolationS: 0.25,
    origin: { mode: "cell" },
    simulatedNetwork: {},
};

function requireWithin(name: string, value: number, least: number, most: number): void {
    if (!(typeof value === "number" && value >= least && value <= most))
        throw new AmbitError("EINVAL", `the option ${name} is ${value}, but must be from ${least} to ${most}`);
}

// The ranges are the C library's.
function check(settings: Settings): void {
    if (typeof settings.WebSocket !== "function")
        throw new AmbitError("EINVAL", 'there is no global WebSocket; pass one, such as the "ws" package\'s');
    if (settings.schema !== undefined && !(settings.schema instanceof Schema))
        throw new AmbitError("EINVAL", "the option schema must be the `schema` that generated code exports");
    requireChoice("profile", settings.profile, PROFILES);
    requireChoice("floatPolicy", settings.floatPolicy, ["warn", "allow", "error"]);
    for (const type of settings.ignoredEvents) requireChoice("an ignored event", type, EVENT_TYPES);
    requireWithin("maxEvents", settings.maxEvents, 1, 2 ** 24);
    requireWithin("maxEntities", settings.maxEntities, 1, 2 ** 32 - 1);
    requireWithin("silenceS", settings.silenceS, 0.2, MAX_SETTING_S);
    requireWithin("connectTimeoutS", settings.connectTimeoutS, 0.2, MAX_SETTING_S);
    requireWithin("closeTimeoutS", settings.closeTimeoutS, 0, MAX_SETTING_S);
    requireWithin("maxDelayS", settings.maxDelayS, 0, MAX_SETTING_S);
    requireWithin("minDelayS", settings.minDelayS, 0, settings.maxDelayS);
    requireWithin("maxExtrapolationS", settings.maxExtrapolationS, 0, MAX_SETTING_S);
}

export function conditionsFrom(network: SimulatedNetwork): Required<SimulatedNetwork> {
    for (const key of Object.keys(network))
        requireChoice("a key of simulatedNetwork", key, ["roundTripS", "jitterS", "loss", "seed"]);
    const { roundTripS = 0, jitterS = 0, loss = 0, seed = 0 } = network;
    requireWithin("simulatedNetwork.roundTripS", roundTripS, 0, MAX_SIMULATED_DELAY_S);
    requireWithin("simulatedNetwork.jitterS", jitterS, 0, MAX_SIMULATED_DELAY_S);
    requireWithin("simulatedNetwork.loss", loss, 0, 1);
    requireWithin("simulatedNetwork.seed", seed, 0, 2 ** 32 - 1);
    return { roundTripS, jitterS, loss, seed };
}

export function settingsFrom(options: Partial<Settings>): Settings {
    const given = Object.entries<unknown>(options).filter(([, value]) => value !== undefined);
    const settings = { ...DEFAULTS, WebSocket: globalThis.WebSocket, ...Object.fromEntries(given) };
    check(settings);
    return settings;
}
