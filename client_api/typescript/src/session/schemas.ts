// The schemas that gateways send: each is checked against the client's own, and kept only for a tool that wants them.
import type { Settings } from "../options.js";
import { requireCompatible } from "../schema/compare.js";
import { Schema } from "../schema/schema.js";
import type { SchemaRequest } from "../wire/messages.js";
import { MAX_INSTANCE_SCHEMAS } from "../wire/protocol.js";
import type { Reader } from "../wire/reader.js";

export class WorldSchemas {
    /** Newest first. */
    kept: readonly Schema[] = [];
    private checkedHash = 0n;

    constructor(private readonly settings: Settings) {}

    /** For HELLO. */
    get request(): SchemaRequest | undefined {
        const { schema, wantWorldSchemas } = this.settings;
        if (!schema && !wantWorldSchemas) return undefined;
        return { wantsSchemas: wantWorldSchemas, schemaHash: schema?.hash ?? 0n, checkedHash: this.checkedHash };
    }

    /** A SCHEMA message. Throws ESCHEMA. */
    take(body: Reader): void {
        if (!body.left) {
            this.kept = [];
            return;
        }
        const schema = new Schema(body.span());
        if (this.settings.schema) requireCompatible(this.settings.schema, schema);
        this.checkedHash = schema.hash;
        if (this.settings.wantWorldSchemas) this.kept = [schema, ...this.kept].slice(0, MAX_INSTANCE_SCHEMAS);
    }
}
