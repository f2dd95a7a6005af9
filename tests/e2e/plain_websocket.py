"""A WebSocket client that takes each step of Ambit's handshake by hand, so that a test can take a wrong one."""

import base64
import contextlib
import hmac
import http.client
import json
import os
import socket
import ssl
import struct
import subprocess

from harness import PATIENCE_S

CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10


def upgrade_request(origin=None, protocol="ambit.1", **others):
    headers = {"Host": "gateway", "Upgrade": "websocket", "Connection": "Upgrade", "Origin": origin,
               "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==", "Sec-WebSocket-Version": 13,
               "Sec-WebSocket-Protocol": protocol, **others}
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value)
    return f"GET /any/path HTTP/1.1\r\n{lines}\r\n".encode()


def frame(data, opcode=BINARY, final=True, mask=bytes(4)):
    """An empty mask makes an unmasked frame."""
    masked = 0x80 if mask else 0
    length = bytes([masked | len(data)]) if len(data) < 126 else struct.pack(">BH", masked | 126, len(data))
    if any(mask):
        data = bytes(byte ^ mask[at % 4] for at, byte in enumerate(data))
    return bytes([final << 7 | opcode]) + length + mask + data


def certify(certificate, key, *algorithm):
    """Writes a new pair, and returns a client's context that trusts only it."""
    subprocess.run(["openssl", "req", "-x509", "-nodes", "-newkey", *algorithm, "-subj", "/CN=localhost",
                    "-addext", "subjectAltName=DNS:localhost", "-out", certificate, "-keyout", key],
                   check=True, capture_output=True)
    return ssl.create_default_context(cafile=certificate)


def client_hello():
    written = ssl.MemoryBIO()
    with contextlib.suppress(ssl.SSLWantReadError):
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_bio(ssl.MemoryBIO(), written, server_hostname="a").do_handshake()
    return written.read()


def dial(address, receive_bytes=None):
    host, port = address.rsplit(":", 1)
    connection = socket.socket(socket.AF_INET6 if "[" in host else socket.AF_INET)
    if receive_bytes:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_bytes)
    connection.settimeout(PATIENCE_S)
    connection.connect((host.strip("[]"), int(port)))
    return connection


def read_to_end(connection):
    received = b""
    try:
        while part := connection.recv(65536):
            received += part
    except ConnectionResetError:
        pass
    return received


def mint(gateway, bearer="dev", **claims):
    body = json.dumps({"player": 1, "lifetime_s": 300, "timeout_s": 120, **claims}).encode()
    status, text = gateway.request("/v1/tokens", body, {"Authorization": f"Bearer {bearer}"})
    assert status == 200, text
    return base64.b64decode(json.loads(text)["token"])


def first_message(token, nonce):
    """netcode's request packet and the proof."""
    key_at = 1093
    for _ in range(struct.unpack_from("<I", token, 1089)[0]):
        key_at += 7 if token[key_at] == 1 else 19  # an IPv4 or an IPv6 address
    proof = hmac.digest(token[key_at:key_at + 32], b"ambit websocket" + nonce, "sha256")
    return b"\0" + token[:21] + token[29:1085] + proof


def hello_and_focus(radius):
    """A message with the stream's first segment: HELLO, and FOCI with one disc at the origin."""
    hello = b"\x02\x00\x02\x04cell\x05exact\x00" + os.urandom(8) + b"\x01"
    foci = b"\x01\x01\x01" + struct.pack("<4d", 0, 0, 0, radius)
    segment = struct.pack("<H", 0) + bytes([1, len(hello)]) + hello + bytes([2, len(foci)]) + foci
    payload = bytes([3, len(segment)]) + segment
    return struct.pack("<H", len(payload)) + payload


class WebSocket:
    def __init__(self, connection, **headers):
        self.connection = connection
        self._input = connection.makefile("rb")
        connection.sendall(upgrade_request(**headers))
        self.status = int(self._input.readline().split()[1])
        self.headers = http.client.parse_headers(self._input)
        self.nonce = self.receive()[1] if self.status == 101 else None

    def close(self):
        self._input.close()
        self.connection.close()

    def send(self, data, opcode=BINARY, final=True):
        self.connection.sendall(frame(data, opcode, final))

    def receive(self):
        """(opcode, data) of the next frame; (None, b"") once the connection has ended."""
        try:
            head = self._input.read(2)
        except ConnectionResetError:
            head = b""
        if len(head) < 2:
            return None, b""
        length = head[1] if head[1] < 126 else int.from_bytes(self._input.read(2 if head[1] == 126 else 8), "big")
        return head[0] & 15, self._input.read(length)

    def rest(self):
        """Every frame up to the end of the connection, but for keep-alives."""
        return [got for got in iter(self.receive, (None, b"")) if got not in ((BINARY, b""), (PING, b""))]

    def present(self, token):
        self.send(first_message(token, self.nonce))
        return self

    def join(self, token):
        answer = self.present(token).receive()
        assert answer == (BINARY, b""), f"not accepted: {answer}"
        self.send(hello_and_focus(100))
        return self

    def acknowledge(self, message):
        """Sends an ACK section for each payload of a message, and returns their sequence numbers."""
        sequences = []
        while message:
            length, _flags, sequence = struct.unpack_from("<HBH", message)
            self.send(struct.pack("<HBBHIB", 9, 1, 7, sequence, 0, 0))
            sequences.append(sequence)
            message = message[2 + length:]
        return sequences

    def ending(self):
        """(status, reason) of the close frame, skipping what comes before; None if there is no such frame."""
        while True:
            opcode, data = self.receive()
            if opcode is None:
                return None
            if opcode == CLOSE:
                return int.from_bytes(data[:2], "big"), data[2:].decode()
