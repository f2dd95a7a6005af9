// The POSES section: a cursor over handles, a current time, and records.
import { malformed } from "../error.js";
import { add, ZERO, type Vec3 } from "../space/vec3.js";
import { readLayers, readRefinement, readRotation, readSourceSteps, readWholePose } from "./codec.js";
import type { CodedPose, PoseFormat, Refinement } from "./codec.js";
import { Extra, EXTRA_BITS, LISTED_TIMES, MAX_HANDLES, Operation, RUN_COUNT_BITS, Tag, TAG_BITS } from "./protocol.js";
import type { Reader } from "./reader.js";
import type { Sampled } from "./sampled.js";

/** The state that a handle's records are decoded against. */
export interface Baseline {
    readonly steps: Vec3;
    readonly anchor: Vec3;
    readonly sampled: Sampled | undefined;
}

function placesOf(mask: bigint): number[] {
    const places = [];
    for (let place = 0; mask; place++, mask >>= 1n) if (mask & 1n) places.push(place);
    return places;
}

/** After `next` has returned a pose, the public fields describe its record. */
export class PoseSection {
    handle = 0;
    resting = false;
    guard: number | undefined;
    /** How long before its time the entity left rest, if that is not one tick. */
    leadMs: number | undefined;
    sampled: Sampled | undefined;
    private refinement: Refinement | undefined;
    private places: number[] = []; // of the sampled bytes that follow each record
    private cursor = 0;
    private runTag = 0;
    private runLeft = 0;
    private runMap: number[] | undefined; // from the last handle to the next
    private readonly timesNs: bigint[];

    constructor(
        private readonly bits: Reader,
        private readonly format: PoseFormat,
        private readonly baselines: readonly (Baseline | undefined)[],
        public timeNs: bigint,
    ) {
        this.timesNs = [timeNs];
    }

    next(): CodedPose | undefined {
        this.resting = false;
        this.guard = this.leadMs = this.refinement = undefined;
        let tag;
        while ((tag = this.nextTag()) < Tag.FIRST_LAYERED) {
            if (tag === Tag.SKIP) this.cursor++;
            else if (!this.operate()) return undefined;
        }
        this.handle = this.cursor++;
        const pose = tag === Tag.WHOLE ? this.readWhole() : this.readLayered(tag - Tag.FIRST_LAYERED + 1);
        if (this.handle >= MAX_HANDLES) throw malformed(`a pose has the handle ${this.handle}`);
        const bytes = this.places.map(() => this.bits.u8());
        this.sampled = this.baselines[this.handle]?.sampled?.changed(this.places, bytes);
        return pose;
    }

    private nextTag(): number {
        if (this.runLeft === 0) return this.bits.bits(TAG_BITS);
        this.runLeft--;
        return this.runMap?.pop() === 0 ? Tag.SKIP : this.runTag;
    }

    // False at the end.
    private operate(): boolean {
        const operation = this.bits.bits(TAG_BITS);
        if (operation === Operation.SEEK) this.cursor += this.bits.varint();
        else if (operation === Operation.NEW_TIME) this.addTime();
        else if (operation === Operation.LISTED_TIME) this.recallTime();
        else if (operation === Operation.RESTING) this.resting = true;
        else if (operation === Operation.GUARD) this.guard = this.bits.u16();
        else if (operation === Operation.RUN) this.beginRun();
        else if (operation === Operation.EXTRA) this.readExtra();
        return operation !== Operation.END;
    }

    private readExtra(): void {
        const extra = this.bits.bits(EXTRA_BITS);
        if (extra === Extra.MASK) this.places = placesOf(this.bits.bigVarint());
        else if (extra === Extra.LEAD) this.leadMs = this.readLeadMs();
        else if (extra === Extra.REFINEMENT) this.refinement = readRefinement(this.bits, this.format);
        else throw malformed(`a pose has the unknown extra ${extra}`);
    }

    private readLeadMs(): number | undefined {
        const leadUs = this.bits.varint();
        if (leadUs >= 2 ** 32) throw malformed(`a pose has a lead of ${leadUs} microseconds`);
        return leadUs ? leadUs / 1000 : undefined;
    }

    private beginRun(): void {
        this.runTag = this.bits.bits(TAG_BITS);
        this.runLeft = this.bits.bits(RUN_COUNT_BITS) + 1;
        if (this.runTag < Tag.FIRST_LAYERED) throw malformed(`a run of poses has the tag ${this.runTag}`);
        const hasMap = this.bits.bits(1) === 1;
        this.runMap = hasMap ? Array.from({ length: this.runLeft }, () => this.bits.bits(1)).reverse() : undefined;
    }

    private addTime(): void {
        this.timeNs = BigInt.asIntN(64, this.timeNs + this.bits.bigSvarint());
        if (this.timesNs.length < LISTED_TIMES) this.timesNs.push(this.timeNs);
    }

    private recallTime(): void {
        const timeNs = this.timesNs[this.bits.bits(TAG_BITS)];
        if (timeNs === undefined) throw malformed("a pose names a time that is not listed");
        this.timeNs = timeNs;
    }

    private readLayered(layers: number): CodedPose {
        const { bits, format } = this;
        if (format.codec !== "cell") throw malformed(`the ${format.codec} codec has no layered records`);
        const rotation = readRotation(bits, format, this.refinement);
        const latest = this.baselines[this.handle]?.steps ?? ZERO;
        return { steps: readLayers(bits, layers, format.verticalDrop, latest), rotation };
    }

    private readWhole(): CodedPose {
        const { bits, format } = this;
        if (format.codec === "cell") return readWholePose(bits, format, this.refinement);
        if (format.codec === "source") {
            const anchor = this.baselines[this.handle]?.anchor ?? ZERO;
            return { steps: add(anchor, readSourceSteps(bits)), rotation: readRotation(bits, format, this.refinement) };
        }
        // Kind and flags repeat the entity record, which is restated whenever they change.
        this.handle = bits.u32();
        bits.u8();
        const pose = readWholePose(bits, format);
        bits.u8();
        return pose;
    }
}
