// An entity's sampled fields: one block of bytes, in the order of their indices.
import { malformed } from "../error.js";
import { MAX_FIELDS, MAX_SAMPLED_BYTES } from "./protocol.js";
import type { Reader } from "./reader.js";

/** It never changes, so a sample can keep it. */
export class Sampled {
    private constructor(
        private readonly spans: ReadonlyMap<number, readonly [number, number]>,
        private readonly block: Uint8Array,
    ) {}

    /** As an entity record lists them. */
    static read(body: Reader): Sampled {
        const spans = new Map<number, [number, number]>();
        const block: number[] = [];
        for (let count = body.u8(), least = 0; count > 0; count--) {
            const [index, size] = [body.u8(), body.u8()];
            if (index < least || index >= MAX_FIELDS || !size || block.length + size > MAX_SAMPLED_BYTES)
                throw malformed("a sampled field is out of order, empty or too large");
            spans.set(index, [block.length, block.push(...body.span(size))]);
            least = index + 1;
        }
        return new Sampled(spans, Uint8Array.from(block));
    }

    get indices(): number[] {
        return [...this.spans.keys()];
    }

    get(index: number): Uint8Array | undefined {
        const span = this.spans.get(index);
        return span && this.block.subarray(...span);
    }

    entries(): [number, Uint8Array][] {
        return Array.from(this.spans, ([index, span]) => [index, this.block.subarray(...span)]);
    }

    without(indices: readonly number[]): Sampled {
        return new Sampled(new Map([...this.spans].filter(([index]) => !indices.includes(index))), this.block);
    }

    /** With these bytes at these places. A place beyond the block is ignored. */
    changed(places: readonly number[], bytes: readonly number[]): Sampled {
        if (!places.length) return this;
        const block = this.block.slice();
        places.forEach((place, at) => (block[place] = bytes[at] ?? 0));
        return new Sampled(this.spans, block);
    }
}
