"""The one build of C#: the SDK, its packages, and the program of csharp/Checks. Its analyzers are the linter."""

import contextlib
import json
import shutil
import unittest
import zipfile
from pathlib import Path

from commands import output_of
from harness import BIN, ROOT
from toolchains import cross_build, host_build, toolchain

SCHEMAS = ("engines/shop.yaml", "schema/sample.yaml", "schema/awkward.yaml", "engines/csharp/taken.yaml")
OTHER_PLATFORMS = {"windows": ("WinX64", "bin/ambit_native.dll"), "arm64": ("LinuxArm64", "lib/libambit_native.so")}
RUNTIME = {"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"},
                              "configProperties": {"System.Globalization.Invariant": True}}}


def dotnet() -> Path:
    return toolchain("dotnet") / "bin/dotnet"


def build(folder: Path, platforms=()) -> Path:
    """Returns the NuGet package. A platform whose toolchain cannot be had is left out of it."""
    program = dotnet()
    host_build("ambit_native")
    libraries = {"LinuxX64": BIN.parent / "lib/libambit_native.so", "LinuxArm64": "", "WinX64": ""}
    for platform in platforms:
        with contextlib.suppress(unittest.SkipTest):
            name, path = OTHER_PLATFORMS[platform]
            libraries[name] = cross_build(platform, "ambit_native") / path
    shutil.rmtree(folder / "packages", ignore_errors=True)
    for schema in SCHEMAS:
        output_of(BIN / "ambit", "generate", ROOT / "tests" / schema, "--language", "csharp", "--out",
                  folder / "generated")
    output_of(program, "build", ROOT / "tests/engines/csharp/Checks", "-c", "Release", f"-p:ArtifactsPath={folder}",
              *(f"-p:{name}={path}" for name, path in libraries.items()))
    return next((folder / "packages").glob("Ambit.*.nupkg"))


def lay_out(package: Path, folder: Path, *runtimes: str) -> Path:
    """Puts the program into a folder, with the package's assembly and these of its native libraries."""
    folder.mkdir()
    with zipfile.ZipFile(package) as archive:
        for name in archive.namelist():
            if name.startswith(("lib/", *(f"runtimes/{runtime}/" for runtime in runtimes))):
                (folder / Path(name).name).write_bytes(archive.read(name))
    (folder / "Checks.runtimeconfig.json").write_text(json.dumps(RUNTIME))
    return Path(shutil.copy(package.parents[1] / "bin/Checks/release/Checks.dll", folder))
