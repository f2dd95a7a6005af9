"""One session from its token to its end, with all that the files of poses leave out. It follows netcode 1.02,
docs/tokens.md and docs/client-protocol.md. A PATTERN is hex in which ? is any digit and * is any rest.

For both clients:
    token HEX                          open with it
    payload HEX                        give it to the client
    do foci [disc X Y Z RADIUS | follow ID RADIUS | box X Y Z X Y Z]...
    do input|message ENTITY HEX
    said section|message TYPE PATTERN  the client sends this within 200 ms
    stops TYPE                         it sends no more sections of this type
    world NAME PLAYER RESOLUTION TICK_RATE AVATAR MAX_RADIUS FREE_FOCUS
    owns ID
    heard notice|closed ERROR TEXT
    dials HEX                          it shows a gateway this request
Over UDP:
    datagram HEX                       give it to the client
    said packet TYPE PATTERN
Over WebSocket:
    proof NONCE MESSAGE                the client answers the nonce with the message, and is admitted
For a gateway, which also takes the token and the proof:
    upstream HEX                       a datagram from the client
"""

import ctypes
import hashlib
import hmac
import struct

from wire import sized, svarint, typed, varint

SODIUM = ctypes.CDLL("libsodium.so.23")
VERSION_AND_PROTOCOL = b"NETCODE 1.02\0" + struct.pack("<Q", 0x5449424D41)
DEV_KEY = b"ambit development key, not safe!"
UNIX_S, PLAYER, AVATAR, SERIAL = 1_800_000_000, 2**62 + 7, 300, 5
ADDRESSES = struct.pack("<IB4BHB8HH", 2, 1, 10, 0, 0, 1, 7400, 2, 0x2001, 0xDB8, 0, 0, 0, 0, 0, 5, 7400)
HELLO = varint(2) + b"\0\3" + sized(b"cell") + sized(b"exact") + sized(b"source")
FOCI = (varint(1) + b"\3" + struct.pack("<B4d", 1, 1000.5, -2, 3, 40) + b"\2" + varint(AVATAR) + struct.pack("<d", 7)
        + struct.pack("<B6d", 3, -1, -2, -3, 4, 5, 6))
LATER = bytes(3) + b"later"  # what a later release might add to a body


def arbitrary(name, size):
    return hashlib.shake_128(name.encode()).digest(size)


def encrypt(cipher, plain, covered, nonce, key):
    sealed, length = ctypes.create_string_buffer(len(plain) + 16), ctypes.c_ulonglong
    getattr(SODIUM, f"crypto_aead_{cipher}_ietf_encrypt")(sealed, None, plain, length(len(plain)), covered,
                                                          length(len(covered)), None, nonce, key)
    return sealed.raw


def seal(kind, sequence, body, key):
    number = struct.pack("<Q", sequence)[:max(1, (sequence.bit_length() + 7) // 8)]
    prefix = bytes([len(number) << 4 | kind])
    return prefix + number + encrypt("chacha20poly1305", body, VERSION_AND_PROTOCOL + prefix,
                                     struct.pack("<IQ", 0, sequence), key)


class Token:
    def __init__(self, name, seat):
        claims = (struct.pack("<BBQQf3d", 1, 1, PLAYER, seat, 200, 1, -2, 0.5) + sized(b"default")
                  + b"\2" + varint(1) + varint(300) + sized(b"hi"))
        self.up_key, self.down_key = arbitrary(name + " up", 32), arbitrary(name + " down", 32)
        terms = struct.pack("<i", 10) + ADDRESSES + self.up_key + self.down_key
        expiry, nonce = struct.pack("<Q", UNIX_S + 30), arbitrary(name + " nonce", 24)
        private = (arbitrary(name + " id", 8) + terms + claims).ljust(1008, b"\0")
        passed_on = expiry + nonce + encrypt("xchacha20poly1305", private, VERSION_AND_PROTOCOL + expiry, nonce,
                                             DEV_KEY)
        self.request = b"\0" + VERSION_AND_PROTOCOL + passed_on
        self.bytes = (VERSION_AND_PROTOCOL + struct.pack("<Q", UNIX_S) + passed_on + terms).ljust(2048, b"\0")


class Session:
    def __init__(self):
        self.lines, self.token = [], Token("login", 0)

    def say(self, *words):
        self.lines.append(" ".join(w.hex() if isinstance(w, bytes) else str(w) for w in words))

    def deliver(self, sequence, *sections):
        self.say("payload", struct.pack("<BHIBq", 1, sequence, sequence, SERIAL, UNIX_S * 10**9) + b"".join(sections))


def segment(number, data):
    return typed(3, struct.pack("<H", number) + data)


def handshake(session):
    token, challenge, nonce = session.token, arbitrary("challenge", 308), arbitrary("nonce", 32)
    session.say("token", token.bytes)
    session.say("proof", nonce, token.request + hmac.digest(token.up_key, b"ambit websocket" + nonce, "sha256"))
    session.say("said packet", 0, token.request)
    session.say("datagram", seal(2, 2**63 + 1, challenge, token.down_key))
    session.say("said packet", 3, challenge)
    session.say("datagram", seal(4, 0, struct.pack("<II", 0, 1), token.down_key))
    session.say("said message", 1, HELLO.hex() + "*")


def join(session):
    session.say("# Segment 1 is late, and payload 11 is lost")
    world = (bytes([SERIAL]) + sized(b"default") + varint(PLAYER) + b"\1" + sized(b"cell")
             + struct.pack("<d3B2d", 0.01, 1, 12, 0, 30, 32))
    traits = 2 | 128  # owned, and one that nobody knows yet
    avatar = (struct.pack("<I", 10) + varint(0) + varint(AVATAR) + struct.pack("<H4B", 0, 0, 0, 0, traits)
              + svarint(UNIX_S * 10**9) + svarint(0) * 3 + b"\0")
    session.deliver(10, typed(2, struct.pack("<HQ", 1, 0) + LATER), segment(0, typed(1, world)))
    session.deliver(12, segment(2, typed(8, b"\5" + sized("zu_groß".encode()) + LATER)))
    session.say("said section", 1, struct.pack("<HI", 12, 0b10).hex() + "??*")
    session.say("said section", 2, struct.pack("<HQ", 1, 1).hex() + "*")
    session.deliver(13, segment(1, typed(2, varint(AVATAR) + struct.pack("<dB", 150.5, 1) + LATER) + typed(3, avatar)))
    session.say("world", "default", PLAYER, 0.01, 30, AVATAR, 150.5, 1)
    session.say("owns", AVATAR)
    session.say("heard notice", "ELIMIT", "zu_groß")


def speak(session):
    session.say("do foci disc 1000.5 -2 3 40 follow", AVATAR, "7 box -1 -2 -3 4 5 6")
    session.say("said message", 2, FOCI.hex() + "*")
    session.say("do message", AVATAR, b"use")
    session.say("said message", 3, varint(AVATAR) + b"use")
    session.say("do input", AVATAR, b"up")
    session.say("said section", 4, (struct.pack("<I", 1) + varint(AVATAR)).hex() + "?" * 16 + b"up".hex())
    session.deliver(14, typed(2, struct.pack("<HQ", 3, 0)), typed(5, struct.pack("<I", 1) + LATER))
    session.say("stops", 3)
    session.say("stops", 4)


def part(session):
    session.say("# The gateway drains, and then the player is kicked")
    token = Token("resume", 99)
    messages = typed(9, token.bytes.rstrip(b"\0")) + typed(10, b"")
    session.deliver(15, segment(3, messages[:1100]))
    session.deliver(16, segment(4, messages[1100:]))
    session.say("dials", token.request)
    session.deliver(17, typed(8, bytes([24]) + sized(b"idle") + LATER))
    session.say("heard closed", "EKICKED", "idle")


def upstream(session):
    session.say("# What a later client might say: new codecs, sections and messages, and longer bodies")
    hello = varint(2) + b"\1\2" + sized(b"future") + sized(b"cell") + LATER
    payloads = [typed(77, b"??") + segment(0, typed(1, hello) + typed(99, b"?")),
                segment(1, typed(2, FOCI + LATER) + typed(3, varint(0) + b"use"))
                + typed(4, struct.pack("<I", 9) + varint(0) + struct.pack("<q", -7) + b"up"),
                segment(2, typed(4, LATER))]
    for number, payload in enumerate(payloads):
        session.say("upstream", seal(5, 2**63 + number, payload, session.token.up_key))


def session_text():
    session = Session()
    session.say("# Made by generate.py. session.py describes the format")
    for scene in handshake, join, speak, part, upstream:
        scene(session)
    return "\n".join(session.lines) + "\n"
