// The addon's worker, with what waits and what is typed. All waiting is done by timers, between polls.
import { AmbitError, type Field, type GameEvent, type Input, type Message } from "ambit-client";
import type { SampledField, Schema } from "ambit-client";
import { setTimeout as sleep } from "node:timers/promises";
import { addon } from "./addon.js";
import type { WorkerEvent } from "./events.js";
import type { Emission, LogLevel, ManyIds, WorkerOptions } from "./types.js";
import { bindingOf, bindingOfKey } from "./values.js";

type AnyField<T> = Field<T> | SampledField<T>;
type Handler = (...values: unknown[]) => void;

function logToConsole(level: LogLevel, message: string): void {
    if (level === "warning" || level === "error") console.warn(`ambit: ${message}`);
}

function requireRange(name: string, value: unknown, least: number, most: number): void {
    if (typeof value !== "number" || !(value >= least && value <= most))
        throw new AmbitError("EINVAL", `${name} is ${String(value)} but must be a number from ${least} to ${most}`);
}

const isSent = ({ type }: WorkerEvent): boolean => type === "input" || type === "message";

/**
 * Publishes a simulation's entities, and serves its players, through a fleet of gateways. It links by itself,
 * also to gateways that start later, and keeps the process alive until it is closed.
 */
export class Worker extends addon.Worker {
    readonly #log: (level: LogLevel, message: string) => void;
    readonly #pollIntervalMs: number;
    readonly #poller: ReturnType<typeof setInterval>;
    readonly #waker = new AbortController();
    #closing: Promise<{ flushed: boolean }> | undefined;
    #isReleased = false;
    #lastTicksRunning = 0;

    constructor({ log = logToConsole, pollIntervalS = 0.005, ...options }: WorkerOptions = {}) {
        requireRange("options.pollIntervalS", pollIntervalS, 0.001, 1);
        if (typeof log !== "function") throw new AmbitError("EINVAL", "options.log must be a function");
        super(options);
        this.#log = log;
        this.#pollIntervalMs = 1000 * pollIntervalS;
        this.#poller = setInterval(() => {
            this.poll();
            this.#passOnLog();
        }, this.#pollIntervalMs);
    }

    /** Whether `close` has been called. */
    get closed(): boolean {
        return this.#closing !== undefined;
    }

    /** The events that have come. Take them all every tick: no player is seated until you do. */
    *events(): Generator<WorkerEvent, void> {
        this.poll();
        for (let event = this.nextEvent(); event; event = this.nextEvent()) yield event;
    }

    /** Waits for each event in turn, until the worker is closed and none is left. */
    async *[Symbol.asyncIterator](): AsyncGenerator<WorkerEvent, void> {
        while (!this.#isReleased) {
            const event = this.nextEvent();
            if (event) yield event;
            else if (this.closed) return;
            else await this.#rest(this.#pollIntervalMs);
        }
    }

    /**
     * Yields a tick's length in seconds, `rateHz` times a second, until the worker is closed. A late tick delays
     * no later one, and ticks that were missed altogether are skipped. A close between ticks brings a last one at
     * once, for the messages that have been confirmed since the one before.
     */
    async *ticks(rateHz: number): AsyncGenerator<number, void> {
        requireRange("rateHz", rateHz, 0.001, 1000);
        const periodMs = 1000 / rateHz;
        for (let dueMs = performance.now(); !this.closed; dueMs = Math.max(dueMs + periodMs, performance.now())) {
            await this.#rest(Math.max(0, dueMs - performance.now()));
            const isLast = Number(this.closed);
            this.#lastTicksRunning += isLast;
            try {
                yield 1 / rateHz;
            } finally {
                this.#lastTicksRunning -= isLast;
            }
        }
    }

    /**
     * Resolves once all that was committed is written to the gateways that are linked, if any, and every handover
     * is answered. Rejects with ETIMEOUT.
     */
    async flush(timeoutS = 5): Promise<void> {
        requireRange("timeoutS", timeoutS, 0, Infinity);
        const deadlineMs = performance.now() + 1000 * timeoutS;
        while (!this.tryFlush()) {
            if (performance.now() >= deadlineMs)
                throw new AmbitError(
                    "ETIMEOUT",
                    `after ${timeoutS} s a gateway has not read everything, or a handover has no answer`,
                );
            await sleep(Math.min(this.#pollIntervalMs, deadlineMs - performance.now()));
        }
    }

    /**
     * Ends the loops over `ticks` and events, flushes for up to `timeoutS`, and closes the links. Gateways keep the
     * entities for their `worker_grace`; to remove them at once, destroy them and commit first.
     */
    close(timeoutS = 2): Promise<{ flushed: boolean }> {
        requireRange("timeoutS", timeoutS, 0, Infinity);
        return (this.#closing ??= this.#finish(timeoutS));
    }

    /** `group` is for a field whose audience is a group. Throws EVALUE for a value that the schema does not allow. */
    set<T>(field: AnyField<T>, id: bigint, value: NoInfer<T>, group?: bigint): void {
        const binding = bindingOf(field, "field");
        if (typeof id !== "bigint") throw new AmbitError("EINVAL", "id must be a bigint; for many ids, use setMany");
        this.setValues(id, binding.key, binding.write(value), group);
    }

    /** One value for each id. */
    setMany<T>(field: AnyField<T>, ids: ManyIds, values: readonly NoInfer<T>[], group?: bigint): void {
        const binding = bindingOf(field, "field");
        if (!Array.isArray(ids) && !(ids instanceof BigUint64Array))
            throw new AmbitError("EINVAL", "ids must be an array or a BigUint64Array");
        this.setValues(ids, binding.key, binding.writeMany(values, ids.length), group);
    }

    /** Undefined if the field is not set, or the entity is not held. */
    get<T>(field: AnyField<T>, id: bigint): T | undefined {
        const binding = bindingOf(field, "field");
        return binding.read((memory) => this.getValue(id, binding.key, memory)) as T | undefined;
    }

    remove<T>(field: AnyField<T>, id: bigint): void {
        this.removeValue(id, bindingOf(field, "field").key);
    }

    /** It goes with the next commit. */
    emit<T>(event: GameEvent<T>, value: NoInfer<T>, emission: Emission): void {
        const binding = bindingOf(event, "event");
        this.emitValue(binding.key, binding.write(value), emission);
    }

    /** Undefined unless the event holds this input or message. */
    read<T>(sent: Input<T> | Message<T>, event: WorkerEvent): T | undefined {
        const binding = bindingOf(sent, "input", "message");
        if (!isSent(event)) return undefined;
        return binding.read((memory) => this.readValue(event, binding.key, memory)) as T | undefined;
    }

    /** For the `dispatchInWorker` of generated code. */
    dispatch(schema: Schema, event: WorkerEvent, handlers: object): boolean {
        const named = handlers as Record<string, Handler | undefined>;
        const binding = isSent(event) ? bindingOfKey(schema, this.eventKey(event)) : undefined;
        const handler = binding && named[binding.handlerName];
        const value = handler && binding.read((memory) => this.readValue(event, binding.key, memory));
        if (value === undefined) named.otherwise?.(event);
        else handler?.call(handlers, value, event);
        return value !== undefined;
    }

    async #finish(timeoutS: number): Promise<{ flushed: boolean }> {
        const deadlineMs = performance.now() + 1000 * timeoutS;
        this.#waker.abort();
        // The last tick may yet commit.
        do await sleep(0);
        while (this.#lastTicksRunning && performance.now() < deadlineMs);
        const flushed = await this.flush(Math.max(0, deadlineMs - performance.now()) / 1000).then(
            () => true,
            () => false,
        );
        clearInterval(this.#poller);
        this.release();
        this.#isReleased = true;
        if (!flushed) this.#log("warning", `closed after ${timeoutS} s, before all was flushed`);
        this.#passOnLog();
        return { flushed };
    }

    /** A close cuts it short. */
    #rest(durationMs: number): Promise<void> {
        return sleep(durationMs, undefined, { signal: this.#waker.signal }).catch(() => undefined);
    }

    #passOnLog(): void {
        for (const { level, text } of this.takeLog() ?? []) this.#log(level, text);
    }
}
