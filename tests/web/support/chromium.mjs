// Real Chromium, from the PATH or from AMBIT_CHROMIUM.
import { createHash, X509Certificate } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { cleanUp, dependency, PACKAGE, PATIENCE_MS } from "./programs.mjs";

const QUIET_FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update"];
const SOFTWARE_WEBGL_FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];

/** Call it at the top of a file: without Chromium, it reports the whole file as skipped. */
export function requireChromium() {
    const folders = process.env.PATH.split(delimiter);
    const candidates = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name)));
    const path = process.env.AMBIT_CHROMIUM ?? candidates.find(existsSync);
    if (path) return path;
    console.log("SKIPPED: there is no chromium on the PATH");
    process.exit(77);
}

function trustFlag(certificateFile) {
    const key = new X509Certificate(readFileSync(certificateFile)).publicKey.export({ type: "spki", format: "der" });
    return `--ignore-certificate-errors-spki-list=${createHash("sha256").update(key).digest("base64")}`;
}

/**
 * A page in a browser of its own, which also trusts one certificate. An error in the page fails the test, as does one
 * in a page from `page.context().newPage()`.
 */
export async function openPage(t, options = {}) {
    const { certificate, httpCredentials, viewport = { width: 1280, height: 720 }, flags = [] } = options;
    const browser = await dependency("playwright-core").chromium.launch({
        ignoreDefaultArgs: options.backForwardCache ? ["--disable-back-forward-cache"] : [],
        executablePath: requireChromium(),
        args: [...QUIET_FLAGS, ...SOFTWARE_WEBGL_FLAGS, ...flags, ...(certificate ? [trustFlag(certificate)] : [])],
    });
    const errors = [];
    cleanUp(t, async () => {
        await browser.close();
        if (errors.length) throw errors[0];
    });
    const context = await browser.newContext({ viewport, httpCredentials });
    context.setDefaultTimeout(PATIENCE_MS);
    context.on("weberror", (failure) => errors.push(failure.error()));
    return context.newPage();
}

/** A blank page that can import the package from /index.js. */
export async function openPackagePage(t, options) {
    const server = createServer(async ({ url }, response) => {
        const script = url.endsWith(".js") && (await readFile(join(PACKAGE, "dist", url)));
        response.writeHead(200, { "Content-Type": script ? "text/javascript" : "text/html" }).end(script || "");
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    cleanUp(t, () => server.close());
    const page = await openPage(t, options);
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    return page;
}
