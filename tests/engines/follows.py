"""Holds an SDK to the public C headers: it names each function, value and member, or says why it does not."""

import fnmatch
import re
import unittest
from pathlib import Path

import headers
from harness import ROOT


def declarations(interface):
    """Each name that a binding must follow, with the word that shows it in a source."""
    members = {f"{struct}.{name}": name for struct, members in interface.structs.items() for name in members}
    return {name: name for name in (*interface.functions, *interface.values())} | members


def left_out(sdk):
    """left_out.txt has a pattern on each line, such as ambit_frames_* or ambit_focusf_t.*, and then the reason."""
    lines = (ROOT / "sdk" / sdk / "left_out.txt").read_text().splitlines()
    rows = [line.split(maxsplit=1) for line in lines if line and not line.startswith("#")]
    assert all(len(row) == 2 for row in rows), "every pattern needs a reason"
    return [pattern for pattern, _ in rows]


class FollowsTest(unittest.TestCase):
    def assert_follows(self, sdk, *source_patterns, generated=(), generates_values=False):
        """`generated` are files that name everything anyway. With `generates_values`, users get their enums."""
        folder, interface = ROOT / "sdk" / sdk, headers.read()
        sources = {path for pattern in source_patterns for path in folder.glob(pattern)}
        words = set(re.findall(r"\w+", "".join(map(Path.read_text, sources - {folder / name for name in generated}))))
        words |= set(interface.values() if generates_values else ())
        unnamed = {name for name, word in declarations(interface).items() if word not in words}
        excused = {pattern: fnmatch.filter(unnamed, pattern) for pattern in left_out(sdk)}
        self.assertEqual(sorted(unnamed.difference(*excused.values())), [],
                         f"bind these in sdk/{sdk}, or give the reason in its left_out.txt")
        self.assertEqual([pattern for pattern, names in excused.items() if not names], [],
                         f"these lines of sdk/{sdk}/left_out.txt excuse nothing")
