// A growing run of bytes, written in the protocol's forms and consumed from its front.
import type { Vec3 } from "../space/vec3.js";

const scratch = new DataView(new ArrayBuffer(8));
const scratchBytes = new Uint8Array(scratch.buffer);
const utf8 = new TextEncoder();

export class Writer {
    private memory = new Uint8Array(64);
    private start = 0;
    private end = 0;

    get size(): number {
        return this.end - this.start;
    }

    /** A view of the writer's memory. Later writes do not change it. */
    get bytes(): Uint8Array<ArrayBuffer> {
        return this.memory.subarray(this.start, this.end);
    }

    /** Removes up to `size` bytes from the front. */
    take(size: number): Uint8Array {
        const taken = this.bytes.subarray(0, size);
        this.start += taken.length;
        return taken;
    }

    append(bytes: Uint8Array): this {
        this.reserve(bytes.length);
        this.memory.set(bytes, this.end);
        this.end += bytes.length;
        return this;
    }

    u8(value: number): this {
        this.reserve(1);
        this.memory[this.end++] = value;
        return this;
    }

    u16(value: number): this {
        return this.u8(value).u8(value >>> 8);
    }

    u32(value: number): this {
        return this.u16(value).u16(value >>> 16);
    }

    i64(value: bigint): this {
        scratch.setBigInt64(0, value, true);
        return this.append(scratchBytes);
    }

    f64(value: number): this {
        scratch.setFloat64(0, value, true);
        return this.append(scratchBytes);
    }

    vec3({ x, y, z }: Vec3): this {
        return this.f64(x).f64(y).f64(z);
    }

    varint(value: number | bigint): this {
        let rest = BigInt(value);
        for (; rest > 127n; rest >>= 7n) this.u8(Number(rest & 127n) | 128);
        return this.u8(Number(rest));
    }

    /** Takes the value as a signed 64-bit one. */
    svarint(value: number | bigint): this {
        const signed = BigInt.asIntN(64, BigInt(value));
        return this.varint(BigInt.asUintN(64, (signed << 1n) ^ (signed >> 63n)));
    }

    text(value: string): this {
        const bytes = utf8.encode(value);
        return this.varint(bytes.length).append(bytes);
    }

    /** A section of a payload, or a message of a stream. */
    item(type: number, body: Writer): this {
        return this.u8(type).varint(body.size).append(body.bytes);
    }

    private reserve(extra: number): void {
        if (this.end + extra <= this.memory.length) return;
        const grown = new Uint8Array(2 * (this.size + extra));
        grown.set(this.bytes);
        this.end = this.size;
        this.start = 0;
        this.memory = grown;
    }
}
