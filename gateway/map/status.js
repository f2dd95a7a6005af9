// Whether what the page shows is live. It is only while every feed's last request succeeded, a short time ago.
import { element, say } from "./panel.js";

const STALE_MS = 2500;
const NO_ANSWER = "The gateway does not answer";

const feeds = [];

function show() {
    const failed = feeds.filter((feed) => feed.failure);
    const warning = feeds.find((feed) => feed.warning)?.warning;
    const isLive = !failed.length && feeds.every((feed) => feed.answeredAt);
    const shownAt = Math.min(...failed.map((feed) => feed.answeredAt ?? Infinity));
    const isStale = Number.isFinite(shownAt);
    say("status", failed[0]?.failure || warning || (isLive ? "Live" : "Connecting"));
    element("status").classList.toggle("well", isLive && !warning);
    document.body.classList.toggle("stale", isStale);
    element("stale").hidden = !isStale;
    if (isStale) say("stale", `Not live. This is how things stood at ${new Date(shownAt).toLocaleTimeString()}.`);
}

/** One request that the page repeats. A timer watches it, since a stopped gateway leaves a request hanging. */
export class Feed {
    #timer;

    constructor() {
        feeds.push(this);
        this.#watch();
    }

    /** `warning` is what the answer says is wrong with the gateway, if anything. */
    answered(warning) {
        Object.assign(this, { answeredAt: Date.now(), failure: undefined, warning });
        this.#watch();
        show();
    }

    /** A RangeError holds the reason for a refusal. */
    failed(error) {
        clearTimeout(this.#timer);
        this.failure = error instanceof RangeError ? error.message : NO_ANSWER;
        show();
    }

    #watch() {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.failed(), STALE_MS);
    }
}
