"""The addon, packaged and unpacked in an empty Godot project outside the checkout."""

import shutil
import subprocess
from pathlib import Path

from commands import output_of
from harness import BIN, ROOT
from toolchains import host_build, toolchain

SDK = ROOT / "sdk/godot"


def godot():
    return toolchain("godot") / "bin/godot"


def library():
    godot()
    host_build("ambit_godot")
    return BIN.parent / "lib/ambit_godot.so"


def make_project(folder: Path, scripts, schemas=()):
    """Returns the command that runs a script, whose name is to follow."""
    output_of(SDK / "package.sh", folder / "ambit.zip", library())
    shutil.unpack_archive(folder / "ambit.zip", folder)
    (folder / "project.godot").write_text("config_version=5\n")
    (folder / ".godot").mkdir(exist_ok=True)
    (folder / ".godot/extension_list.cfg").write_text("res://addons/ambit/ambit.gdextension\n")
    for script in scripts:
        shutil.copy(script, folder)
    for schema in schemas:
        output_of(BIN / "ambit", "generate", schema, "--language", "gdscript", "--out", folder)
    command = [godot(), "--headless", "--no-header", "--path", folder]
    imported = subprocess.run([*command, "--import"], text=True, capture_output=True)
    assert imported.returncode == 0 and "SCRIPT ERROR" not in imported.stderr, imported.stderr
    return [*command, "--script"]
