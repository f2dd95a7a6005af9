// The player's keys, and prediction: they act at once, and the worker's `control` echo corrects them.
import type { Client, Vec3 } from "ambit-client";
import { Button, encodeInput, FULL_STICK, HEAL_MESSAGE, step, STEP_MS, type Input } from "./rules.js";

const MAX_UNCONFIRMED = 40;
const MAX_CATCH_UP_MS = 1000; // a page that stood still for longer does not walk the rest

export class Player {
    yaw = -Math.PI / 2;
    /** Of the fighter, or of the vehicle that it drives. */
    predicted: Vec3 | undefined;
    private readonly held = new Set<string>();
    private tapped = 0; // buttons, kept until the next step however short the tap
    private unconfirmed: { number: number; input: Input }[] = [];
    private steppedMs = performance.now(); // the time that the steps sent so far account for

    constructor(
        private readonly client: Client,
        canvas: HTMLElement,
    ) {
        addEventListener("keydown", ({ code, repeat, target, timeStamp }) => {
            const isTyping = target instanceof Element && target.closest("form");
            if (!repeat && !isTyping) this.press(code, timeStamp);
        });
        addEventListener("keyup", ({ code, timeStamp }) => {
            this.release(code, timeStamp);
        });
        canvas.addEventListener("pointerdown", ({ timeStamp }) => {
            this.press("Space", timeStamp);
        });
        addEventListener("pointerup", ({ timeStamp }) => {
            this.release("Space", timeStamp);
        });
        addEventListener("blur", this.held.clear.bind(this.held));
        setInterval(() => {
            this.stepUntil(performance.now());
        }, STEP_MS / 2);
    }

    get avatar(): bigint {
        return this.client.world?.avatar ?? 0n;
    }

    /** The entity that the keys move. */
    get mover(): bigint {
        return this.client.entity(this.avatar)?.parent || this.avatar;
    }

    /** Starts from the worker's exact position, and replays the inputs that it has not yet applied. */
    reconcile(entity: bigint, applied: number, position: Vec3): void {
        if (entity !== this.mover) return;
        this.unconfirmed = this.unconfirmed.filter(({ number }) => number > applied);
        this.predicted = this.unconfirmed.reduce((at, { input }) => step(at, input, entity !== this.avatar), position);
    }

    private press(code: string, atMs: number): void {
        this.stepUntil(atMs);
        this.held.add(code);
        if (code === "Space") this.tapped |= Button.FIRE;
        if (code === "KeyE") this.tapped |= Button.USE;
        if (code === "KeyH") this.client.sendMessage(HEAL_MESSAGE, this.avatar);
    }

    private release(code: string, atMs: number): void {
        this.stepUntil(atMs);
        this.held.delete(code);
    }

    // Steps follow the clock, not the timer, which fires only between frames.
    private stepUntil(nowMs: number): void {
        this.steppedMs = Math.max(this.steppedMs, nowMs - MAX_CATCH_UP_MS);
        for (; this.steppedMs + STEP_MS <= nowMs; this.steppedMs += STEP_MS) this.sendStep();
    }

    private sendStep(): void {
        if (!this.avatar || document.hidden) return;
        const pull = (...codes: string[]) => (codes.some((code) => this.held.has(code)) ? FULL_STICK : 0);
        const input = {
            x: pull("KeyD", "ArrowRight") - pull("KeyA", "ArrowLeft"),
            z: pull("KeyS", "ArrowDown") - pull("KeyW", "ArrowUp"),
            yaw: this.yaw,
            buttons: this.tapped | (this.held.has("Space") ? Button.FIRE : 0),
        };
        this.tapped = 0;
        const number = this.client.sendInput(encodeInput(input), this.mover);
        if (!number) return;
        this.unconfirmed = [...this.unconfirmed.slice(1 - MAX_UNCONFIRMED), { number, input }];
        this.predicted &&= step(this.predicted, input, this.mover !== this.avatar);
    }
}
