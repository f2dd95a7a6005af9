"""The toolchains of deploy/toolchains, and builds of this checkout for other platforms."""

import atexit
import fcntl
import functools
import os
import subprocess
from pathlib import Path

from commands import output_of, skip
from harness import BIN, ROOT, SHARED

UNAVAILABLE = 77


@functools.cache
def toolchain(name: str) -> Path:
    """Its folder. Skips the test, naming the toolchain, if that cannot be had."""
    result = subprocess.run([ROOT / "deploy/toolchain.sh", name], text=True, capture_output=True)
    if result.returncode == UNAVAILABLE:
        skip(result.stderr.strip().splitlines()[-1])
    assert result.returncode == 0, f"the toolchain {name} could not be made:\n{result.stderr}"
    return Path(result.stdout.strip())


@functools.cache
def wine() -> Path:
    """Keeps Wine's services up until the tests end. Else each program would wait seconds for them to stop."""
    program = toolchain("wine") / "bin/wine"
    shell = subprocess.Popen([program, "cmd"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    shell.stdout.readline()
    atexit.register(shell.communicate)
    return program


def host_build(target: str) -> None:
    """Builds a target in the folder of the programs under test, where other tests may be building too."""
    with (BIN.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        output_of("cmake", "--build", BIN.parent, "--parallel", os.cpu_count(), "--target", target)


def cross_build(platform: str, *targets: str) -> Path:
    """Builds the targets, or the four shared libraries, for "windows" or "arm64". Returns the build's folder."""
    toolchain(platform)
    folder = ROOT / f"build-{platform}"
    folder.mkdir(exist_ok=True)
    targets = targets or tuple(f"ambit_{name}_shared" for name in ("grid", "token", "worker", "client"))
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "build.ninja").exists():
            output_of("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", "--toolchain",
                      ROOT / f"deploy/cmake/{platform}.cmake", "-DAMBIT_TESTS=ON", "-DAMBIT_WERROR=ON",
                      f"-DAMBIT_SHARED={SHARED}", "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=-O1")
        output_of("cmake", "--build", folder, "--parallel", os.cpu_count(), "--target", *targets)
    return folder


def suites_of(*folders: str) -> list[str]:
    """The names of the Check suites in these folders of tests/."""
    return sorted(f"{folder}_{path.stem}" for folder in folders for path in (ROOT / "tests" / folder).glob("*_test.c"))
