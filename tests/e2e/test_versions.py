"""Peers of release 0.1 are refused in words that they can read, and that name both releases.

The bytes here are those of 0.1's protocols, so they stay as they are whatever later versions change.
"""

import socket
import struct

from harness import PATIENCE_S, ProgramTest
from plain_websocket import BINARY, WebSocket, dial, mint, read_to_end
from plain_worker import read_frame

HELLO_OF_A_WORKER = bytes.fromhex(
    "580000000a5608011205666972737419848b9299a0a7aeb52220848b9299a0a7aeb5bcc3cad1d8dfe6edf4fb020910171e252c333a41484f"
    "565d2a2067b450596518d0b2e4204f0f2d2c7ccddfb958b41be1e4578f8ff9617fadf019")
CHALLENGE_OF_A_GATEWAY = bytes.fromhex(
    "260000000a2408011220040b121920272e353c434a51585f666d747b828990979ea5acb3bac1c8cfd6dd")
FIRST_MESSAGE_OF_A_CLIENT = b"\x14\x00\x03\x12\x00\x00\x01\x0e\x01\x00\x02\x04cell\x05exact"

REFUSAL_TO_WORKER, REFUSAL_TO_GATEWAY = 14, 10
EVERSION = 19
PAYLOAD_HEADER_BYTES, CLOSE_SECTION = 16, 8


def take_sized(data):
    """What follows a varint length, and the rest."""
    size, start = (data[0], 1) if data[0] < 128 else (data[0] & 127 | data[1] << 7, 2)
    return data[start:start + size], data[start + size:]


def mismatch(peer, peer_version, gateway_version, older):
    return (f"the {peer} is of Ambit 0.{peer_version} (protocol version {peer_version}), but the gateway is of "
            f"Ambit 0.{gateway_version} (protocol version {gateway_version}); upgrade the {older}")


class Versions(ProgramTest):
    def refusal_text(self, message, field):
        self.assertEqual(message[0], field << 3 | 2)
        refusal, _ = take_sized(message[1:])
        self.assertEqual(refusal[:3], bytes([8, 2 * EVERSION - 1, 18]))
        return take_sized(refusal[3:])[0].decode()

    def test_a_gateway_refuses_a_0_1_worker(self):
        gateway, expected = self.gateway(), mismatch("worker", 1, 2, "worker")
        with dial(gateway.workers) as connection:
            self.assertEqual(read_frame(connection)[:-32], b"\x0a\x24\x08\x02\x12\x20", "0.1 needs 32 bytes there")
            connection.sendall(HELLO_OF_A_WORKER)
            self.assertEqual(self.refusal_text(read_to_end(connection)[4:], REFUSAL_TO_WORKER), expected)
        gateway.wait_until(lambda: expected in gateway.stderr, "the refusal in the log")

    def test_a_worker_refuses_a_0_1_gateway_and_tells_it_why(self):
        expected = mismatch("worker", 2, 1, "gateway")
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(PATIENCE_S)
            worker = self.start("ambit-arena-worker", "--dev", "--gateway", f"127.0.0.1:{listener.getsockname()[1]}")
            with listener.accept()[0] as connection:
                connection.sendall(CHALLENGE_OF_A_GATEWAY)
                self.assertIn(expected, self.refusal_text(read_to_end(connection)[4:], REFUSAL_TO_GATEWAY))
        self.assertIn(expected, worker.wait(1).stderr)

    def test_a_gateway_refuses_a_0_1_client(self):
        gateway, expected = self.gateway(), mismatch("client", 1, 2, "client")
        client = WebSocket(dial(gateway.clients))
        self.addCleanup(client.close)
        self.assertEqual(client.present(mint(gateway)).receive(), (BINARY, b""))
        client.send(FIRST_MESSAGE_OF_A_CLIENT)
        sections = {}
        while CLOSE_SECTION not in sections:
            opcode, message = client.receive()
            self.assertEqual(opcode, BINARY)
            rest = message[2:2 + struct.unpack_from("<H", message)[0]][PAYLOAD_HEADER_BYTES:]
            while rest:
                number = rest[0]
                sections[number], rest = take_sized(rest[1:])
        close = sections[CLOSE_SECTION]
        self.assertEqual((close[0], take_sized(close[1:])[0].decode()), (EVERSION, expected))
        gateway.wait_until(lambda: expected in gateway.stderr, "the refusal in the log")
