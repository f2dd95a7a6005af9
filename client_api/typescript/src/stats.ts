// What a client counts.

export interface Stats {
    resumes: number;
    /** Poses decoded and applied. */
    updates: number;
    enters: number;
    leaves: number;
    snapshots: number;
    /** Of WebSocket messages, without their framing. */
    bytesReceived: number;
    bytesSent: number;
    payloadsReceived: number;
    /** Left unacknowledged for a while, because `maxEvents` were unread. */
    payloadsUnacknowledged: number;
    /** Never acknowledged. */
    inputsExpired: number;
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
        resumes: 0,
        updates: 0,
        enters: 0,
        leaves: 0,
        snapshots: 0,
        bytesReceived: 0,
        bytesSent: 0,
        payloadsReceived: 0,
        payloadsUnacknowledged: 0,
        inputsExpired: 0,
        roundTripS: 0,
        jitterS: 0,
        longestGapS: 0,
        gateway: "",
    };
}
