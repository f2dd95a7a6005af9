// The player's keys, and prediction: they act at once, and the worker's `control` echo corrects them.
import type { Client, Frame, Vec3 } from "ambit-client";
import { inputs, kinds, messages } from "./arena_schema.js";
import { FULL_STICK, SHOT_RANGE_M, step, STEP_MS } from "./rules.js";

const MAX_TARGETS = 8;
const NEAR_MISS_M = 2;
const MAX_CATCH_UP_MS = 1000; // a page that stood still for longer does not walk the rest

export class Player {
    yaw = -Math.PI / 2;
    /** Of the fighter, or of the vehicle that it drives. */
    predicted: Vec3 | undefined;
    /** The latest, which is what shots aim at. */
    frame: Frame | undefined;
    private readonly held = new Set<string>();
    private readonly tapped = new Set<string>(); // kept until the next step, however short the tap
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
    reconcile(entity: bigint, position: Vec3): void {
        if (entity !== this.mover) return;
        this.predicted = position;
        for (const { data } of this.client.unapplied(entity)) {
            const input = inputs.step.decode(data);
            if (input) this.predicted = step(this.predicted, input, entity !== this.avatar);
        }
    }

    private press(code: string, atMs: number): void {
        this.stepUntil(atMs);
        this.held.add(code);
        this.tapped.add(code);
        if (code === "KeyH") messages.heal.send(this.client, {}, this.avatar);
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

    // A shot also says how the frame drew its targets, and the worker rewinds them to exactly that. Each costs a few
    // bytes, so it names only the fighters near the line of fire.
    private targets(): bigint[] {
        const { frame, yaw } = this;
        const from = this.predicted ?? frame?.camera;
        if (!frame || !from) return [];
        const near = [...frame.ids].filter((id, at) => {
            const [drawnX = 0, , drawnZ = 0] = frame.positions.subarray(3 * at);
            const [x, z] = [drawnX - from.x, drawnZ - from.z];
            const alongM = -x * Math.sin(yaw) - z * Math.cos(yaw);
            const asideM = Math.abs(x * Math.cos(yaw) - z * Math.sin(yaw));
            const isOther = frame.kinds[at] === kinds.fighter && id !== this.avatar;
            return isOther && alongM >= 0 && alongM < SHOT_RANGE_M && asideM < NEAR_MISS_M;
        });
        return near.slice(0, MAX_TARGETS);
    }

    private sendStep(): void {
        if (!this.avatar || document.hidden) return;
        const pull = (...codes: string[]) => (codes.some((code) => this.held.has(code)) ? FULL_STICK : 0);
        const input = {
            x: pull("KeyD", "ArrowRight") - pull("KeyA", "ArrowLeft"),
            z: pull("KeyS", "ArrowDown") - pull("KeyW", "ArrowUp"),
            aim: this.yaw,
            fire: this.tapped.has("Space") || this.held.has("Space"),
            use: this.tapped.has("KeyE"),
        };
        this.tapped.clear();
        const number = input.fire
            ? inputs.step.shoot(this.client, input, this.targets(), this.mover)
            : inputs.step.send(this.client, input, this.mover);
        if (!number) return;
        this.predicted &&= step(this.predicted, input, this.mover !== this.avatar);
    }
}
