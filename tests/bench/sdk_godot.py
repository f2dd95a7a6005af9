"""The Godot addon's row: a frame in which 1,000 nodes move."""

import sys
from pathlib import Path

from harness import ROOT
from sdks import Row

sys.path.append(str(ROOT / "tests/engines/godot"))
from godot_project import make_project  # noqa: E402


def prepare(folder: Path) -> Row:
    script = Path(__file__).with_suffix(".gd")
    return Row("Godot, moving nodes", [*make_project(folder, [script]), script.name, "--"], jobs=["draw"])
