// The way from an item down to the part that is being looked at, so that an error can name the part.
import { AmbitError, type ErrorCode } from "../error.js";
import type { Item } from "./schema.js";

export class Trail {
    private readonly steps: (string | number)[] = [];

    constructor(
        private readonly item: Item,
        private readonly code: ErrorCode,
    ) {}

    /** `step` is a member's name or an element's index; -1 stands for every element. */
    within<T>(step: string | number, look: () => T): T {
        this.steps.push(step);
        const result = look();
        this.steps.pop();
        return result;
    }

    error(cause: string): AmbitError {
        const path = this.steps.map((step) => (typeof step === "string" ? `.${step}` : `[${step < 0 ? "" : step}]`));
        return new AmbitError(this.code, `the ${this.item.section} ${this.item.name}${path.join("")} ${cause}`);
    }
}
