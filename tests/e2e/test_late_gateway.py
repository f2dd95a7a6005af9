"""A gateway that gets little CPU blames no WebSocket client. The simulation shows the same for UDP."""

import contextlib
import signal
import threading
import time

from harness import PATIENCE_S, ProgramTest
from plain_websocket import BINARY, PING, PONG, WebSocket, dial, mint

PATH_DELAY_S = 0.03


class LateGateway(ProgramTest):
    def join(self, gateway, **claims):
        client = WebSocket(dial(gateway.clients)).join(mint(gateway, player=999999, **claims))
        self.addCleanup(client.close)
        return client

    def test_acks_that_it_reads_late_put_no_pose_off(self):
        gateway = self.gateway({"gateway.overload_after": 0})
        load = self.start("ambit", "load", "--dev", "--scenario", "crowd", "--clients", 1, "--wait", PATIENCE_S,
                          "--gateway", gateway.clients, "--worker-gateway", gateway.workers)
        load.wait_for_log("measuring")
        client = self.join(gateway, trusted=True)
        self.addCleanup(gateway.kill)  # which ends the thread that reads the client
        self.addCleanup(load.kill)
        answered = []

        def answer():
            with contextlib.suppress(OSError, ValueError):  # the test ends by closing the socket
                while (frame := client.receive())[0] is not None:
                    if frame[0] == BINARY and frame[1]:
                        threading.Timer(PATH_DELAY_S, acknowledge, [frame[1]]).start()

        def acknowledge(message):
            with contextlib.suppress(OSError):
                answered.append(client.acknowledge(message))

        threading.Thread(target=answer, daemon=True).start()
        gateway.wait_until(lambda: len(answered) > 20, "snapshots")
        deferred, before = gateway.stats()["updates_deferred_total"], len(answered)
        for _ in range(16):
            gateway.popen.send_signal(signal.SIGSTOP)
            time.sleep(0.3)
            gateway.popen.send_signal(signal.SIGCONT)
            time.sleep(0.015)
        self.assertEqual(gateway.stats()["updates_deferred_total"], deferred)
        self.assertGreater(len(answered), before)

    def test_an_idle_client_outlasts_a_stall_that_is_longer_than_its_timeout(self):
        gateway = self.gateway()
        client = self.join(gateway, timeout_s=2, trusted=True)
        for pings in range(4):
            while (frame := client.receive())[0] != PING:
                self.assertIsNotNone(frame[0], "the gateway closed the connection")
            with gateway.frozen() if pings == 0 else contextlib.nullcontext():
                client.send(frame[1], PONG)
                time.sleep(0 if pings else 2.5)
