// The TypeScript client has the names and numbers of the C headers. Each list of exceptions is all that differs.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { errorFromWire } from "../../client_api/typescript/dist/error.js";
import { EVENT_TYPES } from "../../client_api/typescript/dist/events.js";
import * as ambit from "../../client_api/typescript/dist/index.js";
import { settingsFrom } from "../../client_api/typescript/dist/options.js";
import * as protocol from "../../client_api/typescript/dist/wire/protocol.js";
import { ROOT } from "./support/programs.mjs";
import { connected } from "./support/scripted.mjs";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const camel = (name) => name.toLowerCase().replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const shout = (name) => name.replace(/[A-Z]/g, "_$&").toUpperCase();
const missing = (wanted, present) => wanted.filter((name) => !present.includes(name)).join(" ");

function assertMembers(struct, object, onlyInC, onlyHere = "") {
    const header = read("client_api/include/ambit/client.h").replace(/\/\/.*/g, "");
    const [body] = matches(header, new RegExp(`{([^{}]*)} ${struct};`, "g"));
    const declarators = body.replace(/\(\*(\w+)\)\(.*?\)/gs, "$1").replace(/\[.*?]/g, "");
    const members = matches(declarators, /\b(?!size;|reserved;)(\w+)[,;]/g).map(camel);
    assert.equal(missing(members, Object.keys(object)), onlyInC, struct);
    assert.equal(missing(Object.keys(object), members), onlyHere, struct);
}

test("errors have the same names, numbers and meanings", () => {
    const rows = [...read("base/include/ambit/error.h").matchAll(/X\((E\w+), -(\d+), "(.*)"\)/g)];
    assert.ok(rows.length > 30);
    for (const [, name, number, meaning] of rows) {
        const { code, message } = errorFromWire(Number(number), "");
        assert.deepEqual([code, message], [name, meaning]);
    }
});

const HEADERS = [
    "proto/messages/targets.h",
    "proto/messages/session.h",
    "proto/count_tiles.h",
    "base/include/ambit/types.h",
    "proto/include/ambit/kind_rules.h",
    "proto/include/ambit/narrow_focus.h",
    "proto/include/ambit/token.h",
    "client_api/include/ambit/client.h",
    "proto/versions.h",
    ...["limits", "payload", "stream", "pose_codec", "pose_section", "tags", "messages/view", "patches/patch"].map(
        (name) => `proto/${name}.h`,
    ),
];

// The enumerators of those headers. Their initializers are also valid JavaScript.
function constantsOfC() {
    const constants = {};
    const text = HEADERS.map(read)
        .join("")
        .replace(/\/\/.*/g, "");
    for (const body of matches(text, /\benum(?: \w+)? {(.*?)}/gs)) {
        let next = 0;
        for (const [, name, initializer] of body.matchAll(/(\w+)(?:\s*=([^,]+))?/g)) {
            // A name from a header that is not listed gives NaN, which equals no mirror.
            const numeric = initializer?.replace(/AMB\w+/g, (other) => constants[other] ?? NaN);
            constants[name] = numeric ? runInNewContext(numeric) : next;
            next = constants[name] + 1;
        }
    }
    return constants;
}

test("every number and list of the protocol is the one in C", () => {
    const constants = constantsOfC();
    const inC = {
        VERSION: "AMB_CLIENT_PROTOCOL_VERSION",
        MAX_PENDING_INPUTS: "AMBIT_CLIENT_MAX_PENDING_INPUTS",
        MAX_UNAPPLIED_INPUTS: "AMBIT_CLIENT_MAX_UNAPPLIED_INPUTS",
        MAX_TARGETS: "AMBIT_MAX_TARGETS",
        MAX_QUEUED_BYTES: "AMBIT_CLIENT_MAX_QUEUED_BYTES",
        MAX_KIND: "AMBIT_MAX_KIND",
        MAX_KIND_RUNS: "AMBIT_MAX_KIND_RUNS",
        MAX_INTERVAL: "AMBIT_MAX_TIER_INTERVAL",
        MAX_SAMPLED_BYTES: "AMBIT_MAX_SAMPLED_BYTES",
        TOKEN_BYTES: "AMBIT_TOKEN_BYTES",
        KEY_BYTES: "AMBIT_KEY_BYTES",
        MAX_ADDRESSES: "AMBIT_TOKEN_MAX_GATEWAYS",
        ClientMessage: "AMB_MESSAGE",
        GatewayMessage: "AMB_MESSAGE",
        MoveCause: "AMB_MOVE",
        PROFILES: "AMBIT_PROFILE",
        CODECS: "AMB_CODEC",
        ROTATIONS: "AMBIT_ROTATION",
        FOCUS_KINDS: "AMBIT_FOCUS",
        LEAVE_CAUSES: "AMBIT_LEAVE",
    };
    const mirrored = {};
    for (const [name, value] of Object.entries(protocol)) {
        const prefix = inC[name] ?? `AMB_${name.toUpperCase()}`;
        if (typeof value === "number") mirrored[prefix] = value;
        else if (Array.isArray(value)) value.forEach((item, at) => item && (mirrored[`${prefix}_${shout(item)}`] = at));
        else for (const [key, number] of Object.entries(value)) mirrored[`${prefix}_${key}`] = number;
    }
    for (const [name, number] of Object.entries(mirrored)) assert.equal(number, constants[name], name);
    const listed = /^AMB(IT)?_(SECTION|MESSAGE|TAG|OPERATION|TRAIT|PROFILE|CODEC|ROTATION|FOCUS|LEAVE)_/;
    assert.equal(
        missing(
            Object.keys(constants).filter((name) => listed.test(name)),
            Object.keys(mirrored),
        ),
        "AMBIT_ROTATION_ANY AMBIT_LEAVE_MISSING AMBIT_LEAVE_WORLD_CHANGED", // never on the wire
    );
});

test("events have the same names", () => {
    const [list] = matches(read("client_api/include/ambit/client.h"), /enum ambit_client_event_type {(.*?)}/gs);
    assert.deepEqual(EVENT_TYPES, matches(list, /AMBIT_CLIENT_(\w+) =/g).map(camel));
});

test("options, statistics, worlds, entities and frames have the same members", async (t) => {
    const { client, gateway } = await connected(t);
    gateway.state({ handle: 0, x: 1 });
    assertMembers(
        "ambit_client_options_t",
        settingsFrom({ token: "", WebSocket: class {} }),
        "tokenSize logContext socketOpened socketContext originMode originCellM originHysteresisM",
        "origin WebSocket",
    );
    assertMembers("ambit_client_stats_t", client.stats, "payloadsMissing datagramsDroppedTotal sendFailuresTotal loss");
    assertMembers("ambit_client_world_t", client.world, "");
    assertMembers("ambit_client_entity_t", client.entity(1n), "wideKind"); // `kind` is whole here
    assertMembers("ambit_client_frame_t", client.draw(), "render", "positions rotations");
});

test("the helpers for poses and render space have the same names", () => {
    const headers = read("grid/include/ambit/render.h") + read("grid/include/ambit/pose.h");
    const functions = matches(headers, /^AMBIT_API [^(]*\bambit_(\w+)\(/gm).map(camel);
    assert.equal(missing(functions, Object.keys(ambit)), "originUpdate rotationFloats");
});
