"""The client protocol's smallest parts."""


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def svarint(value):
    return varint(2 * value if value >= 0 else -2 * value - 1)


def sized(data):
    return varint(len(data)) + data


def typed(kind, body):
    return bytes([kind]) + sized(body)
