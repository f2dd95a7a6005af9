"""Finds and loads the C library."""

import ctypes
import os
import sys
from pathlib import Path

from . import _c


def load() -> ctypes.CDLL:
    carried = Path(__file__).with_name("ambit_native.dll" if sys.platform == "win32" else "libambit_native.so")
    path = os.environ.get("AMBIT_LIBRARY") or str(carried)
    try:
        library = ctypes.CDLL(path)
        for name, (result, parameters) in _c.FUNCTIONS.items():
            function = getattr(library, name)
            function.restype, function.argtypes = result, [ctype for _, ctype in parameters]
    except (OSError, AttributeError) as error:
        raise ImportError(f"cannot load Ambit's C library from {path}: {error}. Install the wheel for this platform, "
                          "or set AMBIT_LIBRARY to the ambit_native library of this release", path=path) from error
    return library


lib = load()
