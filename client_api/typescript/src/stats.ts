// What a client counts.

export interface Stats {
    resumesTotal: number;
    /** Poses decoded and applied. */
    updatesTotal: number;
    entersTotal: number;
    leavesTotal: number;
    snapshotsTotal: number;
    /** Of WebSocket messages, without their framing. */
    bytesReceivedTotal: number;
    bytesSentTotal: number;
    payloadsReceivedTotal: number;
    /** Left unacknowledged for a while, because `maxEvents` were unread. */
    payloadsUnacknowledgedTotal: number;
    /** Never acknowledged. */
    inputsExpiredTotal: number;
    /** Accepted by `sendMessage`. This is also the latest message's number. */
    messagesSentTotal: number;
    messagesLostTotal: number;
    roundTripS: number;
    /** How much later than the quickest a recent snapshot may come. */
    jitterS: number;
    /** The longest silence around a resume. */
    longestGapS: number;
    /** The URL in use, or being tried. */
    gateway: string;
}

export function zeroStats(): Stats {
    return {
        resumesTotal: 0,
        updatesTotal: 0,
        entersTotal: 0,
        leavesTotal: 0,
        snapshotsTotal: 0,
        bytesReceivedTotal: 0,
        bytesSentTotal: 0,
        payloadsReceivedTotal: 0,
        payloadsUnacknowledgedTotal: 0,
        inputsExpiredTotal: 0,
        messagesSentTotal: 0,
        messagesLostTotal: 0,
        roundTripS: 0,
        jitterS: 0,
        longestGapS: 0,
        gateway: "",
    };
}
