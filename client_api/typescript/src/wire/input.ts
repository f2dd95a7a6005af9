// The INPUT section: inputs with consecutive numbers, each written as its difference from the one before.
import { Writer } from "./writer.js";

export interface Input {
    readonly number: number;
    readonly entity: bigint;
    readonly shownNs: bigint;
    readonly data: Uint8Array;
    /** Of a shot, as `writeTargets` gives them. */
    readonly targets?: Uint8Array | undefined;
}

const Flag = { EARLIER: 1, ENTITY: 2, WHOLE: 4, TARGETS: 16 } as const;
const NO_INPUT: Input = { number: 0, entity: 0n, shownNs: 0n, data: new Uint8Array() };

// A WebSocket seldom carries two inputs together, so the form for a few changed bytes is not used.
function writeInput({ entity, shownNs, data, targets }: Input, previous: Input, flags: number): Uint8Array {
    const isSame = data.length === previous.data.length && data.every((byte, i) => byte === previous.data[i]);
    const hasEntity = entity !== previous.entity;
    const record = new Writer()
        .u8(flags | (hasEntity ? Flag.ENTITY : 0) | (isSame ? 0 : Flag.WHOLE) | (targets?.length ? Flag.TARGETS : 0))
        .svarint(shownNs - previous.shownNs);
    if (hasEntity) record.varint(entity);
    if (!isSame) record.varint(data.length).append(data);
    if (targets?.length) record.varint(targets.length).append(targets);
    return record.bytes;
}

/** The body of a section with as many as fit. With `hasEarlier`, the gateway must not skip to these inputs. */
export function writeInputs(
    inputs: readonly Input[],
    hasEarlier: boolean,
    roomBytes: number,
): { body: Writer; count: number } {
    const body = new Writer().u32(inputs[0]?.number ?? 0);
    let count = 0;
    for (const input of inputs) {
        const record = writeInput(input, inputs[count - 1] ?? NO_INPUT, hasEarlier && !count ? Flag.EARLIER : 0);
        if (body.size + record.length > roomBytes) break;
        body.append(record);
        count++;
    }
    return { body, count };
}
