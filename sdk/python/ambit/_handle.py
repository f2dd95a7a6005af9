"""Owns a worker or a client of the C library, which takes one call at a time and none after it is closed."""

import ctypes
import functools
import logging
import threading
from typing import Any, Callable, Concatenate, NoReturn, ParamSpec, TypeVar

from . import _to_c
from .enums import LogLevel
from .errors import check

LOGGER = logging.getLogger("ambit")
LEVELS = {LogLevel.DEBUG: logging.DEBUG, LogLevel.INFO: logging.INFO, LogLevel.WARNING: logging.WARNING,
          LogLevel.ERROR: logging.ERROR}
LogFunction = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int32, ctypes.c_char_p)

Self = TypeVar("Self", bound="Handle")
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class Handle:
    def __init__(self) -> None:
        self._pointer = ctypes.c_void_p()
        self._lock = threading.RLock()
        self._busy = False
        latest = self._latest_log = [b""]

        def log(_context: None, level: LogLevel, message: bytes) -> None:
            latest[0] = message
            if b"`wide_kind`" not in message:  # that warning is for C programs: the SDK reads only the wide kinds
                LOGGER.log(LEVELS[level], "%s", message.decode(errors="replace"))

        self._log = LogFunction(log)

    def _open(self, function: Any, options: ctypes.Structure) -> None:
        _to_c.fill(options, log=ctypes.cast(self._log, ctypes.c_void_p).value)
        result = function(ctypes.byref(options), ctypes.byref(self._pointer))
        check(result, self._latest_log[0])

    def _call(self, function: Any, *arguments: Any) -> Any:
        return _to_c.call(function, self._pointer, *arguments)

    def _free(self, pointer: int) -> None:
        raise NotImplementedError

    def _refuse(self) -> NoReturn:
        name = type(self).__name__
        if self._busy:
            raise RuntimeError(f"this {name} was called from inside one of its own calls; "
                               "let a signal handler or a log handler only set a flag")
        raise ValueError(f"this {name} is closed")

    @property
    def closed(self) -> bool:
        return not self._pointer

    def close(self) -> None:
        """Closing again does nothing."""
        with self._lock:
            if self._busy:
                self._refuse()
            pointer, self._pointer.value = self._pointer.value, None
            if pointer:
                self._free(pointer)

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        if getattr(self, "_pointer", None):  # it is missing after a TypeError from the constructor's call
            self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled; open one in each process")


def exclusive(
    method: Callable[Concatenate[Self, Parameters], Result]
) -> Callable[Concatenate[Self, Parameters], Result]:
    """Other threads wait. The library's pointers stay good until the method returns."""

    @functools.wraps(method)
    def guarded(self: Self, /, *arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        with self._lock:
            if self._busy or not self._pointer:
                self._refuse()
            try:
                self._busy = True
                return method(self, *arguments, **keywords)
            finally:
                self._busy = False

    return guarded
