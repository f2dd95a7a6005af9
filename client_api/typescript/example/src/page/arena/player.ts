// The player's keys, and prediction: they act at once, and the worker's `control` echo corrects them.
import type { Client, Vec3 } from "ambit-client";
import { Button, encodeInput, FULL_STICK, HEAL_MESSAGE, step, STEP_MS, type Input } from "./rules.js";

const MAX_UNCONFIRMED = 40;

export class Player {
    yaw = -Math.PI / 2;
    /** Of the fighter, or of the vehicle that it drives. */
    predicted: Vec3 | undefined;
    private readonly held = new Set<string>();
    private tapped = 0; // buttons, kept until the next step however short the tap
    private unconfirmed: { number: number; input: Input }[] = [];

    constructor(
        private readonly client: Client,
        canvas: HTMLElement,
    ) {
        const hold = (code: string) => {
            this.press(code);
        };
        addEventListener("keydown", ({ code, repeat }) => {
            if (!repeat) hold(code);
        });
        canvas.addEventListener("pointerdown", hold.bind(this, "Space"));
        addEventListener("keyup", ({ code }) => this.held.delete(code));
        addEventListener("pointerup", () => this.held.delete("Space"));
        addEventListener("blur", this.held.clear.bind(this.held));
        setInterval(this.sendStep.bind(this), STEP_MS);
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

    private press(code: string): void {
        this.held.add(code);
        if (code === "Space") this.tapped |= Button.FIRE;
        if (code === "KeyE") this.tapped |= Button.USE;
        if (code === "KeyH") this.client.sendMessage(HEAL_MESSAGE, this.avatar);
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
