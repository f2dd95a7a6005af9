"""Written by sdk/bindings/write_python.py from the C headers."""

from enum import IntEnum


class Profile(IntEnum):
    ANY = 0
    LARGE = 1
    COMPACT = 2


class Rotation(IntEnum):
    ANY = 0
    NONE = 1
    YAW = 2
    LOOK = 3
    QUATERNION = 4


class FocusKind(IntEnum):
    DISC = 1
    FOLLOW = 2
    BOX = 3


class LeaveCause(IntEnum):
    DESTROYED = 1
    OUT_OF_RANGE = 2
    HIDDEN = 3
    MISSING = 4
    WORLD_CHANGED = 5
    OCCLUDED = 6


class FloatPolicy(IntEnum):
    WARN = 0
    ALLOW = 1
    ERROR = 2


class LogLevel(IntEnum):
    DEBUG = 0
    INFO = 1
    WARNING = 2
    ERROR = 3


class ErrorCode(IntEnum):
    OK = 0
    ENOMEM = -1
    EINVAL = -2
    ENOTFINITE = -3
    ERANGE = -4
    ELIMIT = -5
    ECAPACITY = -6
    ENOTFOUND = -7
    EEXISTS = -8
    ECYCLE = -9
    EGRID = -10
    EPROFILE = -11
    EFLOAT = -12
    EADDRESS = -13
    EKEY = -14
    EAUTH = -15
    ETOKEN = -16
    EEXPIRED = -17
    EPROTOCOL = -18
    EVERSION = -19
    ETIMEOUT = -20
    ENOTCONNECTED = -21
    EFULL = -22
    EREFUSED = -23
    EKICKED = -24
    EREPLACED = -25
    ESEAT = -26
    ESLOW = -27
    EDENIED = -28
    EBUSY = -29
    ESYSTEM = -30
    ESHUTDOWN = -31
    ESIZE = -32
    ESCHEMA = -33
    EVALUE = -34
    ERULES = -35


class Coding(IntEnum):
    COORD = 0
    COORD_MP = 1
    COORD_MP_LOW_PRECISION = 2
    COORD_MP_INTEGRAL = 3
    NORMAL = 4
    VEC3_COORD = 5
    VEC3_NORMAL = 6


class FramesEventType(IntEnum):
    FRAME_ADDED = 1
    FRAME_REMOVED = 2
    FRAME_GRAVITY = 3
    BODY_JOINED = 4
    BODY_MIGRATED = 5


class OriginMode(IntEnum):
    NONE = 0
    CAMERA = 1
    CELL = 2


class OccluderShape(IntEnum):
    BOX = 1
    MESH = 2
    HEIGHTS = 3


class SchemaSection(IntEnum):
    FIELD = 0
    INPUT = 1
    MESSAGE = 2
    EVENT = 3


class SchemaForm(IntEnum):
    BOOL = 0
    INT = 1
    ENUM = 2
    FLOAT = 3
    VEC2 = 4
    VEC3 = 5
    ANGLE = 6
    QUATERNION = 7
    ENTITY = 8
    STRING = 9
    BYTES = 10
    STRUCT = 11
    ARRAY = 12
    LIST = 13
    MAP = 14


class SchemaDraw(IntEnum):
    STEP = 0
    LINEAR = 1
    ANGLE = 2


class WorkerEventType(IntEnum):
    LINKED = 1
    UNLINKED = 2
    REJECTED = 3
    PLAYER_JOINED = 4
    PLAYER_LOST = 5
    PLAYER_RESUMED = 6
    PLAYER_LEFT = 7
    INPUT = 8
    MESSAGE = 9
    MOVE_RESULT = 10
    HANDOVER_DUE = 11
    ENTITY_DEPARTED = 12
    ENTITY_ARRIVED = 13
    PLAYER_DEPARTED = 14
    PLAYER_ARRIVED = 15
    TOKEN = 16
    REWOUND = 17
    INVALID = 18
    RETIRED = 19


class Audience(IntEnum):
    EVERYONE = 0
    GROUP = 1
    OWNER = 2


class Target(IntEnum):
    WORLD = 0
    PLAYER = 1
    VIEWERS = 2
    DISC = 3


class Retirement(IntEnum):
    NONE = 0
    HANDING_OVER = 1
    NO_TAKER = 2
    LINGERING = 3
    DONE = 4


class ClientState(IntEnum):
    CONNECTING = 0
    CONNECTED = 1
    RESUMING = 2
    NEEDS_TOKEN = 3
    CLOSED = 4


class ClientEventType(IntEnum):
    WORLD = 1
    SEAT = 2
    ENTER = 3
    UPDATE = 4
    LEAVE = 5
    FIELD = 6
    EVENT = 7
    SNAPSHOT = 8
    VIEW_COMPLETE = 9
    VIEW_INCOMPLETE = 10
    NOTICE = 11
    CONTROL = 12
    RESUMED = 13
    NEED_TOKEN = 14
    CLOSED = 15
    MESSAGE_LOST = 16
    EVENTS_MISSED = 17
    COUNTS = 18
