"""The C# row of sdks.py, on .NET."""

from pathlib import Path

from dotnet import build, dotnet, lay_out
from sdks import Row


def prepare(folder: Path) -> Row:
    return Row("C#", [dotnet(), lay_out(build(folder), folder / "app", "linux-x64")])
