// One entity of the view: as the application reads it, and as the library holds it.
import type { PoseState } from "../drawing/scene.js";
import type { Track } from "../drawing/track.js";
import type { EntityState, Slot } from "../events.js";
import { poseCompose, type Pose, type RotationKind } from "../space/pose.js";
import { ZERO } from "../space/vec3.js";
import type { Sampled } from "../wire/sampled.js";

/** An entity's latest state. */
export interface Entity {
    readonly id: bigint;
    /** Or 0n. */
    readonly parent: bigint;
    readonly kind: number;
    readonly flags: number;
    readonly owned: boolean;
    readonly resting: boolean;
    readonly timeNs: bigint;
    /** Relative to the parent, if there is one. */
    readonly local: Pose;
    /** Composed with its ancestors. */
    readonly absolute: Pose;
    /** By index. Unless the entity has sampled fields, the map goes on changing with the entity. */
    readonly fields: ReadonlyMap<number, Uint8Array>;
    /** The indices of those that are sampled. */
    readonly sampledFields: readonly number[];
}

export class HeldEntity {
    /** Undefined while it is stale: a resume has voided the handles, and the new gateway has not restated the entity. */
    handle: number | undefined;
    parent: HeldEntity | undefined;
    readonly children = new Set<HeldEntity>();
    readonly fields = new Map<number, Uint8Array>();
    kind = 0;
    flags = 0;
    teleports = 0;
    owned = false;
    track: Track | undefined;
    update: Slot | undefined;

    // The state that pose records are decoded and checked against.
    steps = ZERO;
    anchor = ZERO;
    sampled: Sampled | undefined;
    tick = 0;
    guard = 0;
    enteredTick = 0;

    constructor(
        readonly id: bigint,
        public birth: number,
        public shown: PoseState,
    ) {}

    setParent(parent: HeldEntity | undefined): void {
        this.parent?.children.delete(this);
        parent?.children.add(this);
        this.parent = parent;
    }

    absolutePose(kind: RotationKind): Pose {
        let { pose } = this.shown;
        for (let ancestor = this.parent; ancestor; ancestor = ancestor.parent)
            pose = poseCompose(kind, ancestor.shown.pose, pose);
        return pose;
    }

    field(index: number): Uint8Array | undefined {
        return this.shown.sampled?.get(index) ?? this.fields.get(index);
    }

    state(): EntityState {
        const { id, kind, flags, shown } = this;
        return { entity: id, parent: this.parent?.id ?? 0n, kind, flags, timeNs: shown.timeNs, pose: shown.pose };
    }

    describe(rotation: RotationKind): Entity {
        const { id, kind, flags, owned } = this;
        const { pose: local, timeNs, resting, sampled } = this.shown;
        const fields = sampled ? new Map([...this.fields, ...sampled.entries()]) : this.fields;
        const sampledFields = sampled?.indices ?? [];
        const [parent, absolute] = [this.parent?.id ?? 0n, this.absolutePose(rotation)];
        return { id, parent, kind, flags, owned, resting, timeNs, local, absolute, fields, sampledFields };
    }
}
