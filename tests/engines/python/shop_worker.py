"""The worker of tests/engines/shop.py."""

import sys
import time

import ambit
import shop_schema as shop
from ambit import worker_events as events

with ambit.Worker(sys.argv[-1], secret=ambit.DEV_SECRET, schema=shop.schema) as worker:
    worker.spawn(1000, (384400010.25, 0, 5), shop.kinds.STALL)
    worker.set(1000, shop.fields.name, "Crêpes")
    worker.set(1000, shop.fields.phase, 0.625)
    while True:
        worker.poll()
        for event in worker.events():
            match event:
                case events.PlayerJoined(player):
                    worker.spawn(player, (384400000, 0, 0), shop.kinds.SHOPPER)
                    worker.set_avatar(player, player)
                case events.Input(shop.WalkInput(metres), entity=avatar):
                    x, y, z = worker.entity(avatar).pose.position
                    worker.move(avatar, (x + metres, y, z))
                case events.Message(shop.BuyMessage(number, item), player):
                    worker.set(player, shop.fields.purchases, number)
                    worker.emit(shop.ReceiptEvent(number, item), player=player)
        worker.commit()
        time.sleep(0.05)
