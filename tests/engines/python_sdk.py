"""Runs the Python SDK from the checkout, with the C library of this build."""

import functools
import os
from pathlib import Path

from harness import BIN, ROOT
from toolchains import host_build, toolchain

SDK = ROOT / "sdk/python"


@functools.cache
def library() -> Path:
    host_build("ambit_native")
    return BIN.parent / "lib/libambit_native.so"


def python() -> Path:
    return toolchain("pip") / "bin/python"


def in_place(*folders: Path) -> dict[str, str]:
    """The environment for a program that imports the SDK from the checkout."""
    return {"AMBIT_LIBRARY": str(library()), "PYTHONPATH": os.pathsep.join(map(str, (SDK, *folders))),
            "PYTHONDONTWRITEBYTECODE": "1", "OPENBLAS_NUM_THREADS": "1"}
