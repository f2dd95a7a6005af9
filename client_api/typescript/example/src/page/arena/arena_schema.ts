// Written by `ambit generate`; edit the schema instead. docs/schema.md describes these names.
import * as ambit from "ambit-client";

export const kinds = {
    fighter: 1,
    vehicle: 2,
    crate: 3,
} as const;

/** "?" is a value that only a newer worker knows. */
export type Team =
    | "none"
    | "red"
    | "blue"
    | "?";

/** -80 to 80 in steps of 0.01 */
export type Point = ambit.Vec2;

export interface Badge {
    team: Team;
    /** up to 15 bytes */
    name: string;
}

export interface Inventory {
    /** 0 to 20 */
    ammo: number;
    /** 0 to 3, clamped */
    medkits: number;
}

export interface StepInput {
    /** -127 to 127 */
    x: number;
    /** -127 to 127 */
    z: number;
    /** radians */
    aim: number;
    fire: boolean;
    use: boolean;
}

export type HealMessage = globalThis.Record<string, never>;

export interface HitMessage {
    shooter: bigint;
}

export interface ShotEvent {
    /** -80 to 80 in steps of 0.01 */
    from: Point;
    /** -80 to 80 in steps of 0.01 */
    to: Point;
    victim: bigint;
}

export interface KillEvent {
    shooter: bigint;
    victim: bigint;
}

/** For the option `schema` of a client or a worker. */
export const schema = ambit.Schema.fromHex(`
    011709020302000803046e6f6e650372656404626c7565040100000000000054c000000000000054407b14ae47e17a843f09
    000f0b0002047465616d00046e616d6502010000c80101000028010400060b000204616d6d6f05076d65646b697473060602
    080100fd01fe010100fd01fe0106020e000000000b0005017809017a0a0361696d0b04666972650c037573650d0b00000800
    0b00010773686f6f7465721008000b00030466726f6d0102746f010676696374696d12080008000b00020773686f6f746572
    140676696374696d15000005626164676500030001066865616c74680104000209696e76656e746f72790207000404676169
    74030801000473746570010e0200046865616c010f020003686974021103000473686f7401130300046b696c6c0216040001
    02030007666967687465720101000776656869636c65020101056372617465030101
`);

export const fields = {
    badge: new ambit.Field<Badge>(schema, "badge"),
    /** 0 to 100 */
    health: new ambit.Field<number>(schema, "health"),
    inventory: new ambit.Field<Inventory>(schema, "inventory"),
    /** radians */
    gait: new ambit.SampledField<number>(schema, "gait"),
} as const;

export const inputs = {
    step: new ambit.Input<StepInput>(schema, "step"),
} as const;

export const messages = {
    heal: new ambit.Message<HealMessage>(schema, "heal"),
    hit: new ambit.Message<HitMessage>(schema, "hit"),
} as const;

export const events = {
    shot: new ambit.GameEvent<ShotEvent>(schema, "shot"),
    kill: new ambit.GameEvent<KillEvent>(schema, "kill"),
} as const;

/** The value of a field that is gone is undefined. */
export interface Handlers {
    onBadgeChanged?(value: Badge | undefined, event: ambit.EventOf<"field">): void;
    onHealthChanged?(value: number | undefined, event: ambit.EventOf<"field">): void;
    onInventoryChanged?(value: Inventory | undefined, event: ambit.EventOf<"field">): void;
    onShot?(value: ShotEvent, event: ambit.EventOf<"event">): void;
    onKill?(value: KillEvent, event: ambit.EventOf<"event">): void;
}

/** Calls the event's handler. False if it has none. */
export function dispatch(event: ambit.ClientEvent, handlers: Handlers): boolean {
    return ambit.dispatch(schema, event, handlers);
}

/** `$Event` is the `WorkerEvent` of ambit-worker. */
export interface WorkerHandlers<$Event> {
    onStep?(value: StepInput, event: $Event & { type: "input" }): void;
    onHeal?(value: HealMessage, event: $Event & { type: "message" }): void;
    onHit?(value: HitMessage, event: $Event & { type: "message" }): void;
    /** For every event that none of the others takes. */
    otherwise?(event: $Event): void;
}

/** Calls the handler of an input or a message. False if the event has none. */
export function dispatchInWorker<$Event>(
    worker: { dispatch(schema: ambit.Schema, event: $Event, handlers: object): boolean },
    event: $Event,
    handlers: WorkerHandlers<$Event>,
): boolean {
    return worker.dispatch(schema, event, handlers);
}
