"""Puts the C library into the wheel: the one that AMBIT_LIBRARY names, or else one that is built from this checkout."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py
from wheel.bdist_wheel import bdist_wheel

ROOT = Path(__file__).resolve().parents[2]
LINKED_PACKAGES = ("libprotobuf-c-dev", "libsodium-dev", "libxxhash-dev")


def version() -> str:
    project = ROOT / "CMakeLists.txt"
    found = re.search(r"project\(ambit VERSION (\S+)", project.read_text()) if project.exists() else None
    if not found:
        raise SystemExit("sdk/python needs the rest of Ambit's checkout; build the wheel with `pip wheel sdk/python`")
    return found[1]


def build_library(folder: str) -> Path:
    options = [f"-DAMBIT_{part}=OFF" for part in ("PROGRAMS", "EXAMPLES", "INSTALL")]
    try:
        subprocess.run(["cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *options], check=True,
                       env={"CMAKE_BUILD_TYPE": "Release", **os.environ})
        subprocess.run(["cmake", "--build", folder, "--target", "ambit_native"], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"cannot build Ambit's C library: {error}\nIt needs a C compiler, CMake, Ninja, pkg-config, "
                         f"protoc-c, and what Debian calls {', '.join(LINKED_PACKAGES)}") from error
    return next(path for path in Path(folder).glob("*/*ambit_native.*") if path.suffix in (".so", ".dll"))


class BuildWithLibrary(build_py):  # type: ignore[misc]
    def run(self) -> None:
        package = Path(self.build_lib, "ambit")
        shutil.rmtree(package, ignore_errors=True)  # it may hold the library of another platform
        super().run()
        with tempfile.TemporaryDirectory() as folder:
            library = Path(os.environ.get("AMBIT_LIBRARY") or build_library(folder))
            shutil.copy(library, package / ("ambit_native.dll" if library.suffix == ".dll" else "libambit_native.so"))
        (package / "licences").mkdir()
        notices = {name: Path("/usr/share/doc", name, "copyright") for name in LINKED_PACKAGES}
        for name, notice in {"ambit": ROOT / "LICENSE", **notices}.items():
            if notice.exists():
                shutil.copy(notice, package / "licences" / name.removesuffix("-dev"))


class WithLibrary(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


class WheelForAnyPython(bdist_wheel):  # type: ignore[misc]
    """ctypes ties the wheel to a platform, but not to a version of Python."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(version=version(), distclass=WithLibrary,
      cmdclass={"build_py": BuildWithLibrary, "bdist_wheel": WheelForAnyPython})
