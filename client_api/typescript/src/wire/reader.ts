// Reads the protocol's numbers at any bit position. Running past the end throws EPROTOCOL.
import { malformed } from "../error.js";

const scratch = new DataView(new ArrayBuffer(8));
const utf8 = new TextDecoder();

export class Reader {
    private bit = 0;

    constructor(private readonly bytes: Uint8Array) {}

    /** How many whole bytes remain. */
    get left(): number {
        return this.bytes.length - Math.ceil(this.bit / 8);
    }

    /** Whether nothing remains but the zeros that fill the last byte. */
    get hasOnlyPadding(): boolean {
        return !this.left && !((this.bytes[this.bit >>> 3] ?? 0) >>> (this.bit & 7));
    }

    /** Up to 32 bits, unsigned. */
    bits(width: number): number {
        let value = 0;
        for (let done = 0; done < width;) {
            const byte = this.bytes[this.bit >>> 3];
            if (byte === undefined) throw malformed("a value is cut short");
            const skipped = this.bit & 7;
            const taken = Math.min(8 - skipped, width - done);
            value |= ((byte >>> skipped) & ((1 << taken) - 1)) << done;
            done += taken;
            this.bit += taken;
        }
        return value >>> 0;
    }

    signedBits(width: number): number {
        return (this.bits(width) << (32 - width)) >> (32 - width);
    }

    u8(): number {
        return this.bits(8);
    }

    u16(): number {
        return this.bits(16);
    }

    u32(): number {
        return this.bits(32);
    }

    i64(): bigint {
        return this.eightBytes().getBigInt64(0, true);
    }

    f32(): number {
        scratch.setUint32(0, this.u32());
        return scratch.getFloat32(0);
    }

    f64(): number {
        return this.eightBytes().getFloat64(0, true);
    }

    /** A varint that a double holds exactly. */
    varint(): number {
        for (let value = 0, weight = 1; weight <= 2 ** 63; weight *= 128) {
            const byte = this.u8();
            value += (byte & 127) * weight;
            if (byte < 128 && value <= Number.MAX_SAFE_INTEGER) return value;
            if (byte < 128) break;
        }
        throw malformed("a number is too large");
    }

    svarint(): number {
        const zigzag = this.varint();
        return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
    }

    bigVarint(): bigint {
        for (let value = 0n, shift = 0n; shift < 64n; shift += 7n) {
            const byte = this.u8();
            value |= BigInt(byte & 127) << shift;
            if (byte < 128 && value >> 64n === 0n) return value;
        }
        throw malformed("a number has more than 64 bits");
    }

    bigSvarint(): bigint {
        const zigzag = this.bigVarint();
        return (zigzag >> 1n) ^ -(zigzag & 1n);
    }

    align(): void {
        this.bit = Math.ceil(this.bit / 8) * 8;
    }

    /** Bytes from the next byte boundary. The result shares the reader's memory. */
    span(size = this.left): Uint8Array {
        if (size > this.left) throw malformed("a run of bytes is cut short");
        const start = Math.ceil(this.bit / 8);
        this.bit = (start + size) * 8;
        return this.bytes.subarray(start, start + size);
    }

    text(): string {
        return utf8.decode(this.span(this.varint()));
    }

    private eightBytes(): DataView {
        scratch.setUint32(0, this.u32(), true);
        scratch.setUint32(4, this.u32(), true);
        return scratch;
    }
}
