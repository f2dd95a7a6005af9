// Numbers as people read them.
const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const count = (number) => whole.format(Math.round(number));

/** 1500000 and "B/s" give "1.5 MB/s". */
export function scaled(number, unit) {
    const power = Math.min(Math.max(Math.floor(Math.log10(number) / 3), 0), 3);
    return `${short.format(number / 1000 ** power)} ${["", "k", "M", "G"][power]}${unit}`;
}

export const milliseconds = (seconds) => `${short.format(seconds * 1000)} ms`;

export function length(metres) {
    if (metres >= 1000) return `${short.format(metres / 1000)} km`;
    return metres >= 1 ? `${short.format(metres)} m` : `${short.format(metres * 1000)} mm`;
}

/** With as many decimals as one pixel shows. */
export function coordinate(metres, metresPerPixel) {
    const maximumFractionDigits = Math.min(Math.max(Math.ceil(-Math.log10(metresPerPixel)), 0), 4);
    return metres.toLocaleString("en", { maximumFractionDigits }).replace(/^-0$/, "0");
}
