"""The least of the worker protocol, encoded by hand, for a worker that behaves as the library never would."""

import hmac
import struct

HELLO, DECLARE, RESYNC, PING = 1, 2, 4, 9


def field(number, body):
    """A length-delimited one, of less than 128 bytes."""
    return bytes([number << 3 | 2, len(body)]) + body


def frame(number, body=b""):
    return struct.pack("<I", 2 + len(body)) + field(number, body)


def link(connection, secret, name, world):
    """Proves the secret and declares the world. It reads the challenge, and nothing after it."""
    with connection.makefile("rb", buffering=0) as source:
        challenge = source.read(struct.unpack("<I", source.read(4))[0])[-32:]
    nonce = bytes(32)
    proof = hmac.digest(bytes.fromhex(secret), b"ambit worker" + challenge + nonce, "sha256")
    connection.sendall(frame(HELLO, b"\x08\x01" + field(2, name) + field(4, nonce) + field(5, proof))
                       + frame(DECLARE, field(1, field(1, world))))
