"""The client of tests/engines/shop.py."""

import json
import sys
import time

import ambit
import shop_schema as shop
from ambit import client_events as events

PLAYER, STALL = 7, 1000
receipts, sent, last = [], 0, None


def say(**line):
    print(json.dumps(line), flush=True)


def step():
    global last
    time.sleep(0.01)
    client.poll()
    for event in client.events():
        match event:
            case events.Event(shop.ReceiptEvent() as receipt):
                receipts.append(receipt)
                if len(receipts) == 20:
                    say(halfway=True)
            case events.Resumed() if last is None and len(receipts) >= 20:
                last = sent + 21


with ambit.Client(sys.stdin.read(), schema=shop.schema, connect_timeout_s=60) as client:
    while not (client.entity(PLAYER) and client.get(STALL, shop.fields.name)):
        step()
    stall = client.entity(STALL)
    say(kind=stall.kind, position=stall.absolute.position, name=client.get(STALL, shop.fields.name),
        phase=client.get(STALL, shop.fields.phase))
    client.send_input(shop.WalkInput(3))
    while sent != last:
        sent += 1
        client.send_message(shop.BuyMessage(sent, "tea"))
        step()
    while len(receipts) < sent:
        step()
    say(sent=sent, receipts=[each.number for each in receipts], items=sorted({each.item for each in receipts}),
        purchases=client.get(PLAYER, shop.fields.purchases), avatar_x=client.entity(PLAYER).absolute.position.x)
