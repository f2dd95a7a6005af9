"""A UDP proxy on loopback that drops, doubles and reorders datagrams both ways, by a seeded chance."""

import contextlib
import heapq
import itertools
import random
import selectors
import socket
import threading
import time


class LossyProxy:
    def __init__(self, target, loss=0.2, delay_s=(0, 0.08), doubled=0.05, seed=1):
        host, port = target.rsplit(":", 1)
        self._target = (host, int(port))
        self._loss, self._delay_s, self._doubled, self._random = loss, delay_s, doubled, random.Random(seed)
        self._selector = selectors.DefaultSelector()
        self._front = self._open(None)
        self._backs = {}  # a socket towards the gateway for each client
        self._held, self._serial, self._newest_sent = [], itertools.count(), {}
        self._running = True
        self.address = f"127.0.0.1:{self._front.getsockname()[1]}"
        self.dropped = self.reordered = 0
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def close(self):
        self._running = False
        self._thread.join()
        self._selector.close()
        for each in (self._front, *self._backs.values()):
            each.close()

    def _open(self, client):
        opened = socket.socket(type=socket.SOCK_DGRAM)
        opened.bind(("127.0.0.1", 0))
        self._selector.register(opened, selectors.EVENT_READ, client)
        return opened

    def _receive(self, source, client):
        datagram, sender = source.recvfrom(2048)
        if not client and sender not in self._backs:
            self._backs[sender] = self._open(sender)
        route = (self._front, client) if client else (self._backs[sender], self._target)
        if self._random.random() < self._loss:
            self.dropped += 1
            return
        for _ in range(2 if self._random.random() < self._doubled else 1):
            due = time.monotonic() + self._random.uniform(*self._delay_s)
            heapq.heappush(self._held, (due, next(self._serial), datagram, route))

    def _send(self, serial, datagram, route):
        self.reordered += serial < self._newest_sent.get(route, 0)
        self._newest_sent[route] = max(serial, self._newest_sent.get(route, 0))
        with contextlib.suppress(OSError):
            route[0].sendto(datagram, route[1])

    def _run(self):
        while self._running:
            for key, _ in self._selector.select(0.005):
                self._receive(key.fileobj, key.data)
            while self._held and self._held[0][0] <= time.monotonic():
                self._send(*heapq.heappop(self._held)[1:])
