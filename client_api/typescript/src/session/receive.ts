// From a WebSocket message to the replica: payloads, their sections, and the messages that segments complete.
import { errorFromWire, malformed } from "../error.js";
import type { Replica } from "../view/replica.js";
import { readWorld, type WorldMessage } from "../wire/messages.js";
import {
    GatewayMessage,
    readHeader,
    readSection,
    Section,
    TOKEN_BYTES,
    type Header,
    type Item,
} from "../wire/protocol.js";
import { Reader } from "../wire/reader.js";
import { readToken, type Token } from "../wire/token.js";
import type { Connection } from "./connection.js";
import type { Outbox } from "./outbox.js";
import type { WorldSchemas } from "./schemas.js";
import { readUrls } from "./urls.js";

/** What receiving needs of the session. */
export interface Recipient {
    readonly current: Connection | undefined;
    readonly outbox: Outbox;
    readonly schemas: WorldSchemas;
    takeToken(connection: Connection, token: Token): void;
    /** Call it once the replica has taken SEAT. */
    noteSeat(connection: Connection): void;
    /** Makes the connection the current one. */
    takeWorld(connection: Connection, world: WorldMessage): void;
}

export interface Arrival {
    readonly session: Recipient;
    readonly replica: Replica;
    readonly connection: Connection;
    /** On the session's clock. */
    readonly awakeMs: number;
}

function readResumeToken(body: Reader): Token {
    if (body.left > TOKEN_BYTES) throw malformed(`a resume token has ${body.left} bytes`);
    const bytes = new Uint8Array(TOKEN_BYTES);
    bytes.set(body.span());
    return readToken(bytes);
}

function takeFromCurrent({ session, replica, connection }: Arrival, message: Item, header: Header): void {
    if (message.type === GatewayMessage.RECEIPT) session.outbox.takeReceipt(message.body);
    else replica.takeMessage(message, header);
    if (message.type === GatewayMessage.SEAT) session.noteSeat(connection);
}

function takeMessage(arrival: Arrival, message: Item, header: Header): void {
    const { session, replica, connection } = arrival;
    const { type, body } = message;
    if (type === GatewayMessage.WORLD) session.takeWorld(connection, readWorld(body));
    else if (type === GatewayMessage.RESUME_TOKEN) session.takeToken(connection, readResumeToken(body));
    else if (type === GatewayMessage.URLS) connection.poolUrls = readUrls(body);
    else if (type === GatewayMessage.MOVE_ON) connection.takeMoveOn(body);
    else if (type === GatewayMessage.SCHEMA) session.schemas.take(body);
    else if (type === GatewayMessage.NOTICE)
        replica.events.push({ type: "notice", error: errorFromWire(body.u8(), body.text()) });
    else if (connection === session.current) takeFromCurrent(arrival, message, header);
    else if (type > GatewayMessage.WORLD && type <= GatewayMessage.VIEW)
        throw malformed(`a message of type ${type} came before WORLD`);
}

function takeSection(arrival: Arrival, section: Item, header: Header): void {
    const { session, replica, connection } = arrival;
    if (section.type === Section.SEGMENT) {
        connection.incoming.takeSegment(section.body);
        for (let message; (message = connection.incoming.nextMessage());) takeMessage(arrival, message, header);
        return;
    }
    connection.takeSection(section, arrival.awakeMs);
    if (connection === session.current) replica.takeSection(section, header);
}

export function takePayload(arrival: Arrival, payload: Reader): void {
    const { session, replica, connection } = arrival;
    const header = readHeader(payload);
    while (payload.left) takeSection(arrival, readSection(payload), header);
    if (connection === session.current) replica.takeHeader(header);
    connection.acks.note(header, arrival.awakeMs);
}

export function* payloadsOf(message: Uint8Array): Generator<Reader> {
    for (const reader = new Reader(message); reader.left;) yield new Reader(reader.span(reader.u16()));
}
