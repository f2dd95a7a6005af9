// The job `publish` of sdks.py. Node tells only the whole process's CPU, so its other threads count too.
import { setTimeout as sleep } from "node:timers/promises";
import { DEV_SECRET, PoseArray, Worker } from "ambit-worker";

const [COUNT, ROW, WARM, TIMED] = [50_000, 224, 20, 40];
const worker = new Worker({ gateways: process.argv.at(-1), secret: DEV_SECRET });
const ids = BigUint64Array.from({ length: COUNT }, (_, i) => BigInt(i + 1));
const poses = new PoseArray(COUNT);
for (let i = 0; i < COUNT; i++) poses.setPosition(i, (i % ROW) * 3, 2000, Math.floor(i / ROW) * 3);
worker.spawn(ids, poses);

const timesNs = [];
for (let number = 0; timesNs.length < WARM + TIMED; number++) {
    const before = worker.status().posesSentTotal;
    await sleep(25);
    Array.from(worker.events());
    for (let i = 0; i < COUNT; i++) poses.doubles[5 * i] += Math.floor(number / 40) % 2 ? -0.125 : 0.125;
    const began = process.cpuUsage();
    worker.move(ids, poses);
    worker.commit();
    const { user, system } = process.cpuUsage(began);
    await worker.flush(10);
    if (worker.status().posesSentTotal - before === COUNT) timesNs.push(1000 * (user + system));
}
console.log(JSON.stringify(timesNs.slice(WARM)));
await worker.close();
