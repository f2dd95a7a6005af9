// All that the package offers. docs/node.md is the guide.
import { addon } from "./addon.js";

export { AmbitError } from "ambit-client";
export type { WorkerCalls, WorkerFocus } from "./calls.js";
export type { WorkerEvent, WorkerEventOf } from "./events.js";
export { PoseArray } from "./pose_array.js";
export type * from "./types.js";
export { rewoundValue } from "./values.js";
export { Worker } from "./worker.js";

/** A connect token, in base64. It is a secret, and works once. */
export const makeToken = addon.makeToken;
/** A new token key or worker secret: 64 hex digits. */
export const generateKey = addon.generateKey;
/** The group that holds one player and nobody else. */
export const ownGroup = addon.ownGroup;
/** What a gateway uses under `--dev`. Everybody knows it, so it is for loopback only. */
export const DEV_KEY = addon.devKey();
/** Likewise. */
export const DEV_SECRET = addon.devSecret();
