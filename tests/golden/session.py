"""One session from its token to its end, with all that the files of poses leave out. It follows netcode 1.02,
docs/tokens.md and docs/client-protocol.md. A PATTERN is hex in which ? is any digit and * is any digits.

For both clients:
    token HEX                          open with it
    payload HEX                        give it to the client
    do foci [disc X Y Z RADIUS | follow ID RADIUS | box X Y Z X Y Z]...
        each followed by any of: cone HALF_ANGLE X Y Z, kinds COUNT KIND..., interval TICKS
    do input|message ENTITY HEX
    said section|message TYPE PATTERN  the client sends this within 200 ms
    stops TYPE                         it sends no more sections of this type
    world NAME PLAYER RESOLUTION TICK_RATE AVATAR MAX_RADIUS FREE_FOCUS
    owns ID
    heard notice|closed ERROR TEXT
    heard event ENTITY KIND HEX        this is the next event of its type, as are the two below
    heard lost NUMBER ENTITY ERROR HEX
    heard missed
    counts [FOCUS KIND COUNT X Y Z X Y Z]...   it holds exactly these, with their cells. The worker's foci are from 8
    unconfirmed [NUMBER]...            exactly these messages are
    dials HEX                          it shows a gateway this request
    moves HEX                          that gateway admits it with this token; the lines after this are about that one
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
FIRST_INPUT = struct.pack("<IB", 1, 6).hex() + "?" * 18 + (varint(AVATAR) + sized(b"up")).hex()
ADDRESSES = struct.pack("<IB4BHB8HH", 2, 1, 10, 0, 0, 1, 7400, 2, 0x2001, 0xDB8, 0, 0, 0, 0, 0, 5, 7400)
HELLO = varint(2) + b"\0\3" + sized(b"cell") + sized(b"exact") + sized(b"source")
FOCI = (varint(1) + b"\5" + struct.pack("<B4d", 1, 1000.5, -2, 3, 40) + b"\2" + varint(AVATAR) + struct.pack("<d", 7)
        + struct.pack("<B6d", 3, -1, -2, -3, 4, 5, 6)
        + struct.pack("<2B5dB4HB", 2 | 16 | 32 | 64, 0, 90, 0.125, 0, 0, 0, 2, 1, 3, 700, 700, 5)
        + struct.pack("<B8d", 1 | 16, 7, 8, 9, 20, 0.5, 1, 0, -2))
SEAT_TAG, BIRTH, ENOTFOUND = 0x89ABCDEF, 0x1234, 7
SOURCE, OTHER_SOURCE = 2**63 + 11, 12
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


def world(serial, has_ended=False):
    return typed(1, bytes([serial]) + sized(b"default") + varint(PLAYER) + b"\1" + sized(b"cell")
                 + struct.pack("<d3B2dB", 0.01, 1, 12, 0, 30, 32, has_ended))


def seat():
    return typed(2, varint(AVATAR) + struct.pack("<dBI", 150.5, 1, SEAT_TAG) + LATER)


def message(number, entity, data, serial=SERIAL, tag=0):
    return varint(number) + varint(entity) + bytes([serial]) + varint(tag) + data


def cursor(source, number):
    return struct.pack("<Q", source) + varint(number)


def event(number, data):
    return typed(6, varint(AVATAR) + varint(7) + struct.pack("<q", UNIX_S * 10**9) + varint(number) + data)


def counts(focus, form, rows, level=None, planar=None):
    """`rows` are (cell, kind, count). The grid has edges of 64, 32 and 16, and is offset by 0.5 along x."""
    def place(x, y, z):
        width = 8 if planar else 4
        tile = sum(index // width + 2**18 << shift for index, shift in ((x, 38), (y, 19), (z, 0)))
        return tile * 64 + (x % 8 * 8 + z % 8 if planar else x % 4 * 16 + y % 4 * 4 + z % 4)

    body, previous = bytes([focus, form]), 0
    if form == 1:
        body += struct.pack("<2B6d", level, planar, 64, 32, 16, 0.5, 0, 0)
    for at, kind, count in sorted((place(*cell), kind, count) for cell, kind, count in rows):
        body, previous = body + varint(at - previous) + varint(kind) + varint(count), at
    return typed(15, body)


def admit(session, token, attempt):
    challenge = arbitrary(f"challenge {attempt}", 308)
    session.say("datagram", seal(2, 2**63 + 1, challenge, token.down_key))
    session.say("said packet", 3, challenge)
    session.say("datagram", seal(4, 0, struct.pack("<II", 0, 1), token.down_key))
    session.say("said message", 1, (HELLO + bytes([attempt > 1])).hex() + "?" * 16 + varint(attempt).hex() + "*")


def handshake(session):
    token, nonce = session.token, arbitrary("nonce", 32)
    session.say("token", token.bytes)
    session.say("proof", nonce, token.request + hmac.digest(token.up_key, b"ambit websocket" + nonce, "sha256"))
    session.say("said packet", 0, token.request)
    admit(session, token, attempt=1)


def join(session):
    session.say("# Segment 1 is late, and payload 11 is lost")
    traits = 2 | 128  # owned, and one that nobody knows yet
    avatar = (struct.pack("<I", 10) + varint(0) + varint(AVATAR) + struct.pack("<H4B", BIRTH, 0, 0, 0, traits)
              + svarint(UNIX_S * 10**9) + svarint(0) * 3 + b"\0")
    session.deliver(10, typed(2, struct.pack("<HQ", 1, 0) + LATER), segment(0, world(SERIAL)))
    session.deliver(12, segment(2, typed(8, b"\5" + sized("zu_groß".encode()) + LATER)))
    session.say("said section", 1, struct.pack("<HI", 12, 0b10).hex() + "??*")
    session.say("said section", 2, struct.pack("<HQ", 1, 1).hex() + "*")
    session.deliver(13, segment(1, seat() + typed(3, avatar)))
    session.say("world", "default", PLAYER, 0.01, 30, AVATAR, 150.5, 1)
    session.say("owns", AVATAR)
    session.say("heard notice", "ELIMIT", "zu_groß")


def speak(session):
    session.say("do foci disc 1000.5 -2 3 40 follow", AVATAR, "7 box -1 -2 -3 4 5 6",
                "follow 0 90 cone 0.125 0 0 0 kinds 4 700 3 1 2 interval 5 disc 7 8 9 20 cone 0.5 1 0 -2")
    session.say("said message", 2, FOCI.hex() + "*")
    for number, (entity, data) in enumerate([(AVATAR, b"use"), (0, b"buy"), (41, b"open"), (AVATAR, b"eat"),
                                             (0, b"sell"), (42, b"shut")], 1):
        session.say("do message", entity, data)
        session.say("said message", 3, message(number, entity, data))
    session.say("do input", AVATAR, b"up")
    session.say("said section", 4, FIRST_INPUT)
    session.deliver(14, typed(2, struct.pack("<HQ", 8, 0)), typed(5, struct.pack("<I", 1) + LATER))
    session.say("stops", 3)
    session.say("stops", 4)


def confirm(session):
    session.say("# Messages to different targets are settled in any order")
    session.say("unconfirmed 1 2 3 4 5 6")
    receipts = [varint(2) + b"\0" + LATER, varint(3) + bytes([ENOTFOUND]), varint(1) + b"\0"]
    session.deliver(15, segment(3, b"".join(typed(11, receipt) for receipt in receipts)))
    session.say("heard lost", 3, 41, "ENOTFOUND", b"open")
    session.say("unconfirmed 4 5 6")


def hear(session):
    session.say("# Numbered events count for the source that was named last. One that is not new is dropped")
    session.deliver(16, segment(4, typed(12, cursor(OTHER_SOURCE, 500) + cursor(SOURCE, 7)) + event(7, b"old")
                                + event(200, b"one") + event(200, b"again") + event(0, b"two") + typed(13, LATER)))
    session.say("heard event", AVATAR, 7, b"one")
    session.say("heard event", AVATAR, 7, b"two")
    session.say("heard missed")


def resume(session):
    session.say("# The gateway drains. The next one is told the cursors, and after SEAT gets what is unconfirmed")
    token = Token("resume", 99)
    messages = typed(20, sized(b"wss://next.example/play") + sized(b"ws://[::1]:7400"))
    messages += typed(9, token.bytes.rstrip(b"\0")) + typed(10, b"")
    session.deliver(17, segment(5, messages[:1100]))
    session.say("do input", 0, b"on")
    session.deliver(18, typed(5, struct.pack("<I", 2)), segment(6, messages[1100:]))
    session.say("dials", token.request)
    session.say("moves", token.bytes)
    admit(session, token, attempt=2)
    session.deliver(0, segment(0, world(SERIAL + 1)))
    session.say("said message", 5, cursor(OTHER_SOURCE, 500) + cursor(SOURCE, 200))
    session.deliver(1, segment(1, seat()))
    for number, entity, tag, data in (4, AVATAR, 2**16 + BIRTH, b"eat"), (5, 0, SEAT_TAG, b"sell"), (6, 42, 2, b"shut"):
        session.say("said message", 3, message(number, entity, data, SERIAL + 1, tag))
    session.say("said section", 4, FIRST_INPUT + "06*" + (varint(0) + sized(b"on")).hex())
    session.deliver(2, segment(2, typed(11, varint(4) + b"\0") + typed(11, varint(6) + b"\0")
                               + typed(12, cursor(SOURCE, 150)) + event(200, b"one") + event(201, b"three")))
    session.say("heard event", AVATAR, 7, b"three")
    session.say("unconfirmed 5")


def count(session):
    session.say("# Counts come whole, change and end")
    ships, planes = "1 3 {} -255.5 -Infinity 576 0.5 Infinity 640", "1 700 1 -255.5 -Infinity 576 0.5 Infinity 640"
    far = f"8 0 {2**32 - 1} {5 * 2**26}.5 {-6 * 2**25} {7 * 2**24} {6 * 2**26}.5 {-5 * 2**25} {8 * 2**24}"
    session.deliver(3, segment(3, counts(1, 1, [((-1, 0, 9), 3, 200), ((-1, 0, 9), 700, 1)], 2, planar=True)
                               + counts(8, 1, [((5, -6, 7), 0, 2**32 - 1)], 20, planar=False)))
    session.say("counts", ships.format(200), planes, far)
    changes = [((-1, 0, 9), 3, 199), ((-1, 0, 9), 700, 0), ((8, 0, -1), 3, 2)]
    session.deliver(4, segment(4, counts(1, 0, changes, planar=True) + counts(8, 2, [])))
    session.say("counts", ships.format(199), "1 3 2 2048.5 -Infinity -64 2304.5 Infinity 0")


def part(session):
    session.say("# The player is kicked")
    session.deliver(5, typed(8, bytes([24]) + sized(b"idle") + LATER))
    session.say("heard lost", 5, 0, "EKICKED", b"sell")
    session.say("heard closed", "EKICKED", "idle")


def upstream(session):
    session.say("# What a later client might say: new codecs, sections and messages, and longer bodies")
    hello = varint(2) + b"\1\2" + sized(b"future") + sized(b"cell") + struct.pack("<BQ", 0, 77) + varint(1)
    hello += struct.pack("<BQQ", 0, 0, 0) + LATER
    payloads = [typed(77, b"??") + segment(0, typed(1, hello) + typed(99, b"?")),
                segment(1, typed(2, FOCI + LATER) + typed(3, message(1, 0, b"use", serial=0)))
                + typed(4, struct.pack("<IB", 9, 4) + svarint(-7) + sized(b"up") + b"\x08" + svarint(2) + b"\2s"),
                segment(2, typed(4, LATER))]
    for number, payload in enumerate(payloads):
        session.say("upstream", seal(5, 2**63 + number, payload, session.token.up_key))


def session_text():
    session = Session()
    session.say("# Made by generate.py. session.py describes the format")
    for scene in handshake, join, speak, confirm, hear, resume, count, part, upstream:
        scene(session)
    return "\n".join(session.lines) + "\n"
