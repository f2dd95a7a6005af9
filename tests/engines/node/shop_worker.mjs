// The worker of tests/engines/shop.py.
import { DEV_SECRET, Worker } from "ambit-worker";
import { dispatchInWorker, events, fields, kinds, schema } from "./shop_schema.js";

const STALL = 1000n;
const worker = new Worker({ gateways: process.argv.at(-1), secret: DEV_SECRET, schema });
worker.spawn(STALL, { position: { x: 384400010.25, y: 0, z: 5 } }, kinds.stall);
worker.set(fields.name, STALL, "Crêpes");
worker.set(fields.phase, STALL, 0.625);

const handlers = {
    onWalk({ metres }, { entity }) {
        const { position } = worker.entity(entity).pose;
        worker.move(entity, { position: { ...position, x: position.x + metres } });
    },
    onBuy(purchase, { player }) {
        worker.set(fields.purchases, player, purchase.number);
        worker.emit(events.receipt, purchase, { to: "player", player });
    },
    otherwise({ type, player }) {
        if (type !== "playerJoined") return;
        worker.spawn(player, { position: { x: 384400000, y: 0, z: 0 } }, kinds.shopper);
        worker.setAvatar(player, player);
    },
};

for (const ticks = worker.ticks(50); !(await ticks.next()).done; worker.commit())
    for (const event of worker.events()) dispatchInWorker(worker, event, handlers);
