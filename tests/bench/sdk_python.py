"""Python's row in sdks.py."""

from pathlib import Path

from python_sdk import in_place, python
from sdks import Row


def prepare(_folder: Path) -> Row:
    return Row("Python", [python(), Path(__file__).with_name("python_jobs.py")], env=in_place())
