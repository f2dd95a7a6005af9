"""There is no Godot for Windows to be had, so this only looks at the DLL."""

import re
import unittest

from commands import output_of
from godot_project import SDK, godot
from toolchains import cross_build


class WindowsTest(unittest.TestCase):
    def test_the_dll_exports_its_entry_alone_and_needs_only_windows(self):
        godot()
        dll = cross_build("windows", "ambit_godot") / "lib/ambit_godot.dll"
        headers = output_of("x86_64-w64-mingw32-objdump", "-p", dll)
        manifest = (SDK / "addons/ambit/ambit.gdextension").read_text()
        self.assertIn(f'"bin/{dll.name}"', manifest)
        self.assertEqual(re.findall(r"^\t\[ *\d+\] (\w+)$", headers, re.MULTILINE),
                         re.findall(r'entry_symbol = "(\w+)"', manifest))
        needed = {name.lower() for name in re.findall(r"DLL Name: (\S+)\.dll", headers)}
        self.assertIn("ws2_32", needed)
        self.assertLessEqual(needed, {"advapi32", "kernel32", "msvcrt", "ws2_32"})
