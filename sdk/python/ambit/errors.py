"""What a call raises when the C library refuses it."""

from ._library import lib
from .enums import ErrorCode


class AmbitError(Exception):
    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return f"{self.message} ({self.code.name})"


class InvalidError(AmbitError, ValueError):
    """An argument is malformed, or beyond a limit."""


class NotFoundError(AmbitError, LookupError):
    """There is no such entity, player, world or worker."""


_CLASSES: dict[ErrorCode, type[AmbitError]] = {
    ErrorCode.ENOTFOUND: NotFoundError,
    **dict.fromkeys((ErrorCode.EINVAL, ErrorCode.ENOTFINITE, ErrorCode.ERANGE, ErrorCode.ELIMIT, ErrorCode.EFLOAT,
                     ErrorCode.EADDRESS, ErrorCode.EKEY, ErrorCode.ETOKEN, ErrorCode.EVALUE), InvalidError),
}


def error_of(result: int, cause: bytes = b"") -> AmbitError:
    code = ErrorCode(result)
    return _CLASSES.get(code, AmbitError)(code, (cause or lib.ambit_strerror(result)).decode(errors="replace"))


def check(result: int, cause: bytes = b"") -> int:
    if result < 0:
        raise error_of(result, cause)
    return result
