// All that the package offers. docs/browser.md is the guide.
export { Client, type Poses, type World } from "./client.js";
export type { ClientState, CloseResult } from "./session/session.js";
export type { Camera, Frame } from "./drawing/frame.js";
export type { Blend } from "./drawing/samples.js";
export { AmbitError, type ErrorCode } from "./error.js";
export type { ClientEvent, EntityState, EventType, LeaveCause, LostMessage } from "./events.js";
export type { ClientOptions, Grant, Settings, SimulatedNetwork, Socket, SocketConstructor } from "./options.js";
export { dispatch, Field, GameEvent, Input, Message, SampledField } from "./schema/items.js";
export type { EventOf, PartOf, Vec2 } from "./schema/items.js";
export { Schema } from "./schema/schema.js";
export type { Stats } from "./stats.js";
export type { Count } from "./view/counts.js";
export type { Entity } from "./view/entity.js";
export type { Focus, Point } from "./view/foci.js";
export type { Cone, NarrowingOptions } from "./view/narrowing.js";
export type { Codec } from "./wire/codec.js";

export * from "./space/matrices.js";
export * from "./space/origin.js";
export * from "./space/pose.js";
export * from "./space/shapes.js";
export { floatBudget, floatStep, objectIsSafe, viewIsSafe } from "./space/precision.js";
export { pointFromCell, pointSplit, pointToCell, type CellOffset } from "./space/precision.js";
export type { Rotation } from "./space/quaternion.js";
export type { Box, Vec3 } from "./space/vec3.js";
export type { UnappliedInput } from "./session/inputs.js";
export type { FieldChange } from "./wire/patch.js";
