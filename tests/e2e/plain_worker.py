"""The least of the worker protocol, encoded by hand, for a worker that behaves as the library never would."""

import hashlib
import hmac
import itertools
import struct

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

RESPONSE, DECLARE, RESYNC, PING, HELLO = 1, 2, 4, 9, 11
VERSION, RECORD_BYTES = 2, 16384


def field(number, body):
    """A length-delimited one, of less than 128 bytes."""
    return bytes([number << 3 | 2, len(body)]) + body


def frame(number, body=b""):
    return struct.pack("<I", 2 + len(body)) + field(number, body)


def read_frame(connection):
    with connection.makefile("rb", buffering=0) as source:
        return source.read(struct.unpack("<I", source.read(4))[0])


def link(connection, secret, name, world):
    """Proves the secret, declares the world, and returns what seals more frames. It reads only the challenge."""
    secret, theirs, private_key = bytes.fromhex(secret), read_frame(connection)[-32:], X25519PrivateKey.generate()
    ours = private_key.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw)
    proof = hmac.digest(secret, b"ambit worker" + struct.pack("<I32sI32s", VERSION, theirs, VERSION, ours), "sha256")
    session_keys = hashlib.blake2b(private_key.exchange(X25519PublicKey.from_public_bytes(theirs)) + ours + theirs)
    cipher = ChaCha20Poly1305(hmac.digest(secret, b"ambit key" + session_keys.digest()[32:], "sha256"))
    numbers = itertools.count()

    def seal(frames):
        records = (cipher.encrypt(struct.pack("<IQ", 0, next(numbers)), frames[at:at + RECORD_BYTES], None)
                   for at in range(0, len(frames), RECORD_BYTES))
        return b"".join(struct.pack("<I", len(record)) + record for record in records)

    connection.sendall(frame(RESPONSE, bytes([8, VERSION]) + field(4, ours) + field(5, proof))
                       + seal(frame(HELLO, field(1, name)) + frame(DECLARE, field(1, field(1, world)))))
    return seal
